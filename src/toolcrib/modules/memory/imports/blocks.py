"""Markdown's blocks, read as a person reads them where CommonMark would hide a label."""

import re
import textwrap
from dataclasses import dataclass, field
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.tree import SyntaxTreeNode

CODE = ("fence", "code_block")
LISTS = ("bullet_list", "ordered_list")

_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])(?:[ \t]|$)")
_EMPHASISED = re.compile(r"[^\w*`]{0,6}(\*{1,3}|_{1,3})(?=\S)(?:(?!\1).)+\1(?: ?\(.*\))?\W{0,6}")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_TAG = re.compile(r"<(/?)([^\W\d][\w-]*)(?:\s[^<>]*)?(?<!/)>")
_SUMMARY = re.compile(r"(<details[^<>]*>)?\s*<summary[^<>]*>(.*)</summary>", re.IGNORECASE)
_HTML_HEADING = re.compile(r"<h([1-6])[^<>]*>(.*)</h\1>", re.IGNORECASE)
_NO_SECTION = {"br", "hr", "img", "input", "link", "meta", "pre", "script", "source", "style", "table", "ol", "ul"}
_LABEL_CHARS = 120
_BARE_LABEL_CHARS = 30
_INTERRUPTS = ["paragraph", "blockquote"]  # the second is what ends a table


@dataclass
class Block:
    """`type` is markdown-it's, or `opening`, `closing` or `summary` for a line that is only an HTML or XML tag."""

    type: str
    line: int
    text: str  # as it was typed; an item's lacks its marker, and a heading's its signs
    level: int = 0  # of a heading
    marker: str = ""  # of a numbered item
    children: list["Block"] = field(default_factory=list)  # of a list, an item, a table or a row


def parse(text: str) -> list[Block]:
    lines = text.split("\n")
    return [_block(node, lines) for node in SyntaxTreeNode(_parser().parse(text)).children]


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text)


def is_emphasised(text: str) -> bool:
    return len(text) <= _LABEL_CHARS and _EMPHASISED.fullmatch(text) is not None


def announces(text: str) -> bool:
    return text.rstrip("*_ ").endswith((":", "："))


def is_label(text: str) -> bool:
    """Whether it can only be the title of what follows, such as `**Don't**` or `❌ Wrong`."""
    if text.rstrip("*_ ").endswith((".", "!", "?", "。", "！")):
        return False
    return is_emphasised(text) or (len(text) <= _BARE_LABEL_CHARS and len(text.split()) <= 3 and "\n" not in text)


def plain(text: str) -> str:
    """On one line, without bold signs or a closing colon."""
    flat = " ".join(re.sub(r"(?m)^[ \t]*>+", "", text).split())
    flat = re.sub(r"(?<![\w/`*])(\*\*|__)(?=[^\s/*])([^`]{1,200}?)\1(?![\w/`])", r"\2", flat)
    return flat.rstrip(":： ")


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])
    parser.block.ruler.before("html_block", "tag", _tag_line, {"alt": _INTERRUPTS})
    parser.block.ruler.before("paragraph", "label", _label_line, {"alt": _INTERRUPTS})
    return parser


def _line_at(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip()


def _label_line(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Ends a list or a table at a label. To CommonMark, `**Don't**` right under an item is more of that item."""
    if not silent or not (state.sCount[line] < state.blkIndent or state.parentType in ("table", "blockquote")):
        return False
    text = _line_at(state, line)
    heads_a_list = line + 1 < end and _MARKER.match(_line_at(state, line + 1))
    if text[:1].islower() or "|" in text:
        return False
    return is_emphasised(text) or announces(text) or bool(heads_a_list and is_label(text))


def _tag_line(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """To CommonMark, `<avoid>` begins raw HTML that ends at a blank line, not at `</avoid>`."""
    text = _line_at(state, line)
    if state.is_code_block(line) or not text.startswith("<") or len(text) > 4 * _LABEL_CHARS:
        return False
    if heading := _HTML_HEADING.fullmatch(text):
        found = [("html_heading", f"h{heading[1]}", heading[2])]
    elif summary := _SUMMARY.fullmatch(text):
        found = [("opening", "", "details")] * bool(summary[1]) + [("summary", "", summary[2])]
    elif (tag := _TAG.fullmatch(text)) and tag[2].lower() not in _NO_SECTION:
        found = [("closing" if tag[1] else "opening", "", text.strip("</>"))]
    else:
        return False
    for kind, level, content in () if silent else found:
        token = state.push(kind, level, 0)
        token.content, token.map = _TAG.sub("", content).strip(), [line, line + 1]
        state.line = line + 1
    return True


def _block(node: SyntaxTreeNode, lines: list[str], in_item: int = -1) -> Block:
    """`in_item` is the line of the marker of the item that holds it."""
    start, end = node.map or (0, 0)
    if node.type in ("heading", "html_heading"):
        return Block("heading", start + 1, (node.children or [node])[0].content, int(node.tag[1]))
    if node.type in ("opening", "closing", "summary"):
        return Block(node.type, start + 1, node.content)
    own = [line.rstrip() for line in lines[start:end]]
    if own and (node.type == "list_item" or start == in_item) and (marker := _MARKER.match(own[0])):
        own = [own[0][marker.end() :], textwrap.dedent("\n".join(own[1:]))]
    block = Block(node.type, start + 1, textwrap.dedent("\n".join(own)).strip())
    if node.type == "list_item":
        block.marker = f"{node.info}. " if node.info else ""
        block.children = [_block(child, lines, start) for child in node.children]
    elif node.type in LISTS:
        block.children = [_block(child, lines) for child in node.children]
    elif node.type == "table":
        block.children = [_block(row, lines) for part in node.children for row in part.children]
    elif node.type == "tr":
        block.children = [Block("cell", start + 1, cell.children[0].content) for cell in node.children]
    return block
