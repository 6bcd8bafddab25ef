"""Finds the files to import, and tells the format of each from its content."""

import json
import re
from pathlib import Path
from typing import Any

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.modules.memory.imports import ai_memory_core, knowledge_graph, lme, markdown
from toolcrib.modules.memory.imports.batch import Batch
from toolcrib.modules.memory.imports.entries import json_lines

_FORMATS = (
    "a transcript, ai-memory-core's files, lme's brain.json, the MCP memory server's file, an export, or Markdown"
)
_REGISTRIES = ("error-registry", "decision-registry", "goal-registry", "commitments", "synonyms")
_CORE_FILES = (
    *(f"{folder}memories.json" for folder in (".memory/*/", ".memory/", "ne/", "")),
    *(f"{folder}{name}.json" for folder in ("data/", "") for name in _REGISTRIES),
)
_NOTE_SUFFIXES = (".md", ".markdown", ".mdc", ".txt", "")
_OPENS_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[{"\]])')
_HAS_MARKUP = re.compile(r"^(?:#{1,6}|[-*]) \S", re.MULTILINE)
_MOST_FILES = 1000
_LINES_SNIFFED = 20


def read_path(ctx: ReadContext, path: Path) -> Batch:
    batch = Batch()
    if not path.is_dir():
        _read_file(ctx, path, path.name, batch)
        return batch
    if not (files := files_in(path)):
        held = "no transcripts, no ai-memory-core files and no .md files"
        raise ToolError("not_found", f"{path} holds {held}. Name the file itself.")
    for file in files:
        ctx.check_cancelled()
        name = file.relative_to(path).as_posix()
        with batch.entry(name):
            _read_file(ctx, file, name, batch)
    return batch


def files_in(folder: Path) -> list[Path]:
    files = [file for pattern in _CORE_FILES for file in sorted(folder.glob(pattern))]
    files = files or sorted([*folder.glob("brain.json"), *folder.glob("*.md")])
    if len(files) > _MOST_FILES:
        raise ToolError("too_large", f"{folder} holds {len(files):,} files to import; the limit is {_MOST_FILES:,}.")
    return files


def _read_file(ctx: ReadContext, path: Path, name: str, batch: Batch) -> None:
    text = ctx.files.read_text(str(path))
    if not text.strip():
        raise ToolError("invalid_arguments", f"{name} is empty.")
    if "\0" in text:
        raise ToolError("unsupported", f"{name} is not UTF-8 text: it holds NUL bytes.")
    suffix = path.suffix.lower()
    if _OPENS_JSON.match(text) or (suffix in (".json", ".jsonl") and not text.lstrip().startswith(("# ", "- "))):
        _read_json(text, name, batch)
    elif suffix in _NOTE_SUFFIXES or _HAS_MARKUP.match(text.lstrip()):
        batch.format = markdown.FORMAT
        markdown.read(text, name, batch)
    else:
        raise ToolError("unsupported", f"{name} is in no format that can be imported: {_FORMATS}.")


def _read_json(text: str, name: str, batch: Batch) -> None:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as problem:
        if not any(map(knowledge_graph.is_node, _first_values(text))):
            raise ToolError("invalid_arguments", f"{name} is not valid JSON: {problem}.") from problem
        batch.format = knowledge_graph.FORMAT
        knowledge_graph.read_nodes(json_lines(text, name, batch), batch)
        return
    for reader in (lme, knowledge_graph, ai_memory_core) if isinstance(document, dict | list) else ():
        if reader.recognises(document):
            batch.format = reader.FORMAT
            reader.read(document, name, batch)
            return
    raise ToolError("unsupported", f"{name} is JSON, but in no format that can be imported: {_FORMATS}.")


def _first_values(text: str) -> list[Any]:
    head = "\n".join(text.lstrip().split("\n", _LINES_SNIFFED)[:_LINES_SNIFFED])
    return [value for _, value in json_lines(head, "", Batch())]
