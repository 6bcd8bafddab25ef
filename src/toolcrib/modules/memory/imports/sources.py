"""Finds the files to import, and tells the format of each from its content."""

import json
import re
from pathlib import Path
from typing import Any

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.modules.memory.imports import ai_memory_core, knowledge_graph, lme, markdown
from toolcrib.modules.memory.imports.batch import Batch, File, NoRecord
from toolcrib.modules.memory.imports.entries import json_lines
from toolcrib.modules.memory.imports.folders import Listing, listing
from toolcrib.modules.memory.imports.origins import origin_of
from toolcrib.store import export

_FORMATS = (
    "a transcript, ai-memory-core's files, lme's brain.json, the MCP memory server's file, an export, or Markdown"
)
_NOTE_SUFFIXES = (".md", ".markdown", ".mdc", ".txt", "")
_OPENS_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:\{\s*"|\]\s*$))')  # but Markdown may open with `[[_TOC_]]`
_HAS_MARKUP = re.compile(r"^(?:#{1,6}|[-*]) \S", re.MULTILINE)
_LINES_SNIFFED = 20


def read_path(ctx: ReadContext, path: Path, scope: str | None) -> Batch:
    if path.is_dir():
        return read_files(ctx, listing(path), [path], scope)
    batch = Batch(root=ctx.caller.root)
    _read_file(ctx, path, path.name, batch, scope)
    return _scoped(batch, scope)


def read_files(ctx: ReadContext, found: Listing, folders: list[Path], scope: str | None = None) -> Batch:
    """What came from a file that is no longer in one of `folders` is withdrawn."""
    batch = Batch(root=ctx.caller.root)
    batch.folders = [origin_of(folder.resolve(), None if scope == "global" else batch.root) for folder in folders]
    for done, file in enumerate(found.files):
        ctx.check_cancelled()
        ctx.progress(done, len(found.files), "files")
        base = next(
            (folder for folder in (*folders, batch.root) if folder and file.is_relative_to(folder)), file.parent
        )
        name = file.relative_to(base).as_posix()
        with batch.entry(name):
            _read_file(ctx, file, name, batch, scope)
    for where, reason in found.left_out:
        batch.skip(where, reason)
    return _scoped(batch, scope)


def _scoped(batch: Batch, scope: str | None) -> Batch:
    batch.is_global = scope == "global" if scope else batch.is_global
    return batch


def _read_file(ctx: ReadContext, path: Path, name: str, batch: Batch, scope: str | None) -> None:
    batch.origin = ""
    real = ctx.files.resolve(str(path))
    # A global memory is seen from every project, each of which has a CLAUDE.md of its own.
    batch.origin = origin_of(real, None if scope == "global" or path.name == "brain.json" else batch.root)
    if batch.origin in batch.files:
        raise NoRecord(f"it is the same file as {batch.origin}")
    text = ctx.files.read_text(str(path))
    if "\0" in text:
        raise ToolError("unsupported", f"{name} is not UTF-8 text: it holds NUL bytes.")
    suffix, source = path.suffix.lower(), ""
    if not text.strip():
        batch.skip(name, "it is empty")
        batch.damaged |= {batch.origin} if suffix.startswith(".json") else set()
    elif _OPENS_JSON.match(text) or (suffix in (".json", ".jsonl") and not text.lstrip().startswith(("# ", "- "))):
        _read_json(text, name, batch)
        source = batch.format
    elif suffix in _NOTE_SUFFIXES or _HAS_MARKUP.match(text.lstrip()):
        batch.format = markdown.FORMAT
        markdown.read(text, name, path, batch)
    else:
        raise ToolError("unsupported", f"{name} is in no format that can be imported: {_FORMATS}.")
    batch.files[batch.origin] = File(real, text, source)


def _read_json(text: str, name: str, batch: Batch) -> None:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as problem:
        if not any(map(knowledge_graph.is_node, _first_values(text))):
            raise ToolError("invalid_arguments", f"{name} is not valid JSON: {problem}.") from problem
        batch.format = knowledge_graph.FORMAT
        # Not `splitlines`, which also cuts at characters that JSON leaves unescaped.
        knowledge_graph.read_nodes(json_lines(text.split("\n"), name, batch), batch)
        return
    match document:
        case [{"format": export.FORMAT}, *_]:
            raise ToolError(
                "unsupported", f"{name} is an export made into one array. It needs one record on each line."
            )
    for reader in (lme, knowledge_graph, ai_memory_core) if isinstance(document, dict | list) else ():
        if reader.recognises(document):
            batch.format = reader.FORMAT
            reader.read(document, name, batch)
            return
    raise ToolError("unsupported", f"{name} is JSON, but in no format that can be imported: {_FORMATS}.")


def _first_values(text: str) -> list[Any]:
    head = text.lstrip().split("\n", _LINES_SNIFFED)[:_LINES_SNIFFED]
    return [value for _, value in json_lines(head, "", Batch())]
