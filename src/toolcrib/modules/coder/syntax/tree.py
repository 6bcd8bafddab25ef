"""A parsed source, as plain nodes whose parent, place and text cost nothing to ask for."""

from __future__ import annotations

import gc
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from ast_grep_py import Config, SgNode, SgRoot

from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data
from toolcrib.core.text import shortened

MAX_DEPTH = 1000
# ast-grep rescans the line for each node's column, so a minified file would cost its length squared.
_COLUMN_BUDGET = 60_000_000
_PHP_OPEN = re.compile(r"<\?(?:php\b|=)", re.IGNORECASE)
_PHP_TOKEN = re.compile(
    r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|/\*.*?(?:\*/|\Z)|(?://|\#)(?:(?!\?>)[^\n])*+"""
    r"""|<<<[ \t]*+['"]?(\w++).*?(?:\n[ \t]*+\1\b|\Z)|\?>""",
    re.DOTALL,
)


@contextmanager
def collector_paused() -> Iterator[None]:
    """A tree is many objects and no garbage, which the cycle collector would scan again and again as it grows."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Node:
    __slots__ = ("_raw", "_tree", "children", "end", "end_line", "kind", "line", "named", "parent", "start")

    def __init__(self, tree: Tree, raw: SgNode, parent: Node | None) -> None:
        place = raw.range()
        start, end = place.start, place.end
        self._tree, self._raw, self.parent = tree, raw, parent
        self.kind, self.named = raw.kind(), raw.is_named()
        self.start, self.end = start.index, end.index
        self.line, self.end_line = start.line + 1, end.line + 1
        self.children: list[Node] = []
        tree.columns += start.column

    @property
    def text(self) -> str:
        return self._tree.text[self.start : self.end]

    def brief(self, width: int = 80) -> str:
        """The text on one line, cut to a width."""
        text = " ".join(self._tree.text[self.start : min(self.end, self.start + 8 * width)].split())
        return shortened(text, width)

    @property
    def parts(self) -> list[Node]:
        """The named children, without comments."""
        return [child for child in self.children if child.named and not child.kind.endswith("comment")]

    def field(self, *names: str) -> Node | None:
        """The child in the first of these fields that is filled."""
        for name in names:
            if raw := self._raw.field(name):
                return self._tree.node_of[raw]
        return None

    def fields(self, name: str) -> list[Node]:
        return [self._tree.node_of[raw] for raw in self._raw.field_children(name)]

    def child(self, *kinds: str) -> Node | None:
        return next((child for child in self.children if child.kind in kinds), None)

    def ancestors(self) -> Iterator[Node]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def walk(self, skip: Callable[[Node], bool] | None = None) -> Iterator[Node]:
        """This node and those below it, in source order, less the subtrees that `skip` picks."""
        pending = [self]
        while pending:
            node = pending.pop()
            if node is self or not (skip and skip(node)):
                yield node
                pending.extend(reversed(node.children))

    def contains(self, other: Node) -> bool:
        return self.start <= other.start and other.end <= self.end


class Tree:
    def __init__(self, text: str, language: str) -> None:
        self.language = language
        self.text = without_markup(text) if language == "php" else text
        self.node_of: dict[SgNode, Node] = {}
        self.columns = 0
        self.added: Node | None = None  # the class or function that was put around an excerpt
        self._by_kind: dict[str, list[Node]] = defaultdict(list)
        self._raw = parse(self.text, language)
        self.root = Node(self, self._raw, None)
        self._build()

    @collector_paused()
    def _build(self) -> None:
        pending = [(self._raw, self.root, 0)]
        while pending:
            raw, node, depth = pending.pop()
            if depth > MAX_DEPTH:
                raise ToolError("too_large", f"The code nests over {MAX_DEPTH:,} deep at line {node.line}.")
            self.node_of[raw] = node
            if node.named:
                self._by_kind[node.kind].append(node)
            for raw_child in raw.children():
                child = Node(self, raw_child, node)
                if self.columns > _COLUMN_BUDGET:
                    raise ToolError(
                        "too_large", f"Line {child.line} is so long that it looks minified. Format it first."
                    )
                node.children.append(child)
                pending.append((raw_child, child, depth + 1))

    def of_kind(self, kinds: Iterable[str]) -> list[Node]:
        """The named nodes of these kinds, in source order."""
        found = [node for kind in kinds for node in self._by_kind.get(kind, ())]
        return sorted(found, key=lambda node: (node.start, -node.end))

    def matches(self, rule: dict[str, Any]) -> Iterator[tuple[Node, Node]]:
        """Each match of an ast-grep rule, with its `$VALUE` or else itself."""
        for raw in self._raw.find_all(cast(Config, {"rule": rule})):
            yield self.node_of[raw], self.node_of[raw.get_match("VALUE") or raw]

    def errors(self) -> list[dict[str, Any]]:
        """Where the grammar gave up or had to assume a token, once a line."""
        found: dict[int, str] = {}
        for node in self.root.walk(skip=lambda node: bool(node.parent and node.parent.kind == "ERROR")):
            if node.kind == "ERROR":
                found.setdefault(node.line, f"Can't parse `{node.brief(40)}`.")
            elif node.start == node.end and node.parent and node.kind not in _MAY_BE_EMPTY:
                found.setdefault(node.line, f"Expected `{node.kind}`.")
        return [{"line": line, "message": message} for line, message in sorted(found.items())]


_MAY_BE_EMPTY = {
    "block", "heredoc_body", "heredoc_content", "raw_string_literal_content", "raw_string_content",
    "string_content", "doc_comment", "nowdoc_body", "\n", "\0",
}  # fmt: skip


def parse(text: str, language: str) -> SgNode:
    grammars = load_data("coder", "languages.toml")[language].get("grammars", [language])
    attempts = []
    for grammar in grammars:
        root = SgRoot(text, grammar).root()
        attempts.append((len(root.find_all(kind="ERROR")), root))
        if attempts[-1][0] == 0:
            break
    return min(attempts, key=lambda attempt: attempt[0])[1]


def without_markup(page: str) -> str:
    """Only the code of a PHP page, on its own lines: the grammar knows nothing of the HTML around it."""
    pieces, position = [], 0
    while opening := _PHP_OPEN.search(page, position):
        pieces.append("\n" * page.count("\n", position, opening.start()))
        closing = next((t for t in _PHP_TOKEN.finditer(page, opening.end()) if t[0] == "?>"), None)
        code = page[opening.end() : closing.start() if closing else None]
        pieces.append(("echo " if opening[0] == "<?=" else " ") + code + (";" if closing else ""))
        position = closing.end() if closing else len(page)
    return "".join(pieces) or page
