"""Markdown notes, such as CLAUDE.md. A list item, a paragraph or a table row is one memory."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from toolcrib.core.errors import ToolError
from toolcrib.kinds.memory import TAG_CHARS, memory_fields
from toolcrib.modules.memory.imports.batch import Batch, Unusable

FORMAT = "markdown"
_MOST_CHARS = 1_000_000
_LEAD_CHARS = 200
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:).*?\n---[ \t]*(?=\n|$)", re.DOTALL)
_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s*")
_TURNS_MEANING = re.compile(
    r"\b(?:don['’]?ts?|not|never|avoid|deprecated|forbidden|obsolete|anti-?patterns?|to-?do)\b", re.I
)
_CODE = ("fence", "code_block")
_LISTS = ("bullet_list", "ordered_list")


@dataclass
class _Note:
    line: int
    text: str
    headings: tuple[str, ...]


def read(text: str, name: str, batch: Batch) -> None:
    if len(text) > _MOST_CHARS:
        raise ToolError("too_large", f"{name} has {len(text):,} characters; the limit for notes is {_MOST_CHARS:,}.")
    if front := _FRONT_MATTER.match(text):
        batch.skip(f"{name} line 1", "front matter is no note")
        text = "\n" * front[0].count("\n") + text[front.end() :]
    for note in _notes(text):
        with batch.entry(f"{name} line {note.line}"):
            if re.fullmatch(r"@\S+", note.text):
                raise Unusable(f"it only includes {note.text[1:]}; import that file too")
            # Under "Never" or "Deprecated", a line means the opposite of what it says alone.
            turning = [heading.rstrip(":") for heading in note.headings[-2:] if _TURNS_MEANING.search(heading)]
            tags = [heading[:TAG_CHARS] for heading in note.headings[-2:] if not heading.lower().endswith(".md")]
            fields = memory_fields(name, tags, metadata={"section": " > ".join(note.headings)} if note.headings else {})
            batch.add("memory", ": ".join([*turning, note.text]), fields, None)


def _notes(text: str) -> list[_Note]:
    lines = text.split("\n")
    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    notes: list[_Note] = []
    headings: dict[str, str] = {}
    before = ""
    for block in SyntaxTreeNode(parser.parse(text)).children:
        path = tuple(headings.values())
        source = _source(block, lines)
        if block.type == "heading":
            headings = {tag: title for tag, title in headings.items() if tag < block.tag}
            headings[block.tag] = block.children[0].content[:TAG_CHARS]
        elif block.type in _CODE and before in ("paragraph", *_LISTS) and notes:
            notes[-1].text += f"\n{source}"
        elif block.type in (*_LISTS, "table"):
            leads = (
                before == "paragraph"
                and notes[-1].text.rstrip("*_").endswith(":")
                and len(notes[-1].text) <= _LEAD_CHARS
            )
            lead = f"{notes.pop().text} " if leads else ""
            notes += [_Note(line, lead + part, path) for line, part in _parts(block, lines) if part]
        elif block.type != "hr" and not (source.startswith("<!--") and source.endswith("-->")):
            notes.append(_Note(_line(block), source, path))
        before = block.type
    return notes


def _parts(block: SyntaxTreeNode, lines: list[str]) -> Iterator[tuple[int, str]]:
    if block.type == "ordered_list":  # steps mean little apart
        yield _line(block), _source(block, lines)
    elif block.type == "bullet_list":
        for item in block.children:
            first, _, rest = _source(item, lines).partition("\n")
            yield _line(item), f"{_MARKER.sub('', first, 1)}\n{textwrap.dedent(rest)}".strip()
    else:
        header, *rows = (row for part in block.children for row in part.children)
        for row in rows:
            cells = zip(_cells(header), _cells(row), strict=False)
            yield _line(row), "; ".join(f"{title}: {cell}" if title else cell for title, cell in cells if cell)


def _cells(row: SyntaxTreeNode) -> list[str]:
    return [cell.children[0].content for cell in row.children]


def _source(node: SyntaxTreeNode, lines: list[str]) -> str:
    start, end = node.map or (0, 0)
    return "\n".join(line.rstrip() for line in lines[start:end]).strip()


def _line(node: SyntaxTreeNode) -> int:
    return (node.map or (0, 0))[0] + 1
