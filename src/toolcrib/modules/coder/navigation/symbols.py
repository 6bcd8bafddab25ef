"""What one file defines, and the names that it uses.

This reads ast-grep's own nodes and touches few of them. Building a `Tree` would take several times as long.
"""

from __future__ import annotations

import re
import sys
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from ast_grep_py import SgNode

from toolcrib.core.shipped import load_data
from toolcrib.core.text import shortened
from toolcrib.modules.coder.syntax import kinds

CALLABLE = frozenset({"function", "method", "constructor", "property"})
NAMESPACES = frozenset({"module", "namespace"})
_SIGNATURE_CHARS = 160
_DEEPEST = 100  # definitions inside each other
_NAME_FIELDS = ("name", "declarator", "left", "key", "property")
_SEVERAL = {"pattern_list", "tuple_pattern", "list_pattern", "left_assignment_list", "array_pattern", "object_pattern"}
_OTHER_NAMES = {"string", "operator", "operator_name", "destructor_name", "primitive_type"}
_CLOSURES = kinds.LAMBDAS | {"do_block", "static_initializer", "class_static_block"}
_LEADING = {"decorator", "attribute_list", "annotation", "marker_annotation"}
_DECLARATORS = {"variable_declarator", "const_element", "property_element", "type_spec", "type_alias"}
_COMMENT = re.compile(r"""("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|/\*.*?\*/|(?<=\s)(?://|#)\s[^\n]*""", re.DOTALL)
_IMPORTED = re.compile(r"(?:await )?(?:__importDefault\(|__importStar\()?(?:require|import)\(")
_WORD = re.compile(r"[^\W\d]\w*")


@dataclass(frozen=True, slots=True, eq=False)
class Symbol:
    name: str
    kind: str
    line: int
    end_line: int
    signature: str
    parent: Symbol | None  # the definition that it stands inside
    owner: str  # the dotted name of what it belongs to, which Go and C++ write beside it

    @property
    def full_name(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name

    @property
    def is_local(self) -> bool:
        return bool(self.parent and (self.parent.kind in CALLABLE or self.parent.is_local))


@dataclass(frozen=True)
class FileSymbols:
    definitions: list[Symbol]
    counts: Counter[str]  # how often each name is used
    uses: tuple[str, ...]  # every use, in order
    use_lines: array[int]
    parsed_whole: bool

    @cached_property
    def defined(self) -> dict[str, list[Symbol]]:
        by_name: dict[str, list[Symbol]] = {}
        for symbol in self.definitions:
            if symbol.kind != "impl":
                by_name.setdefault(symbol.name, []).append(symbol)
        return by_name

    def lines_using(self, name: str) -> list[int]:
        lines, position = [], -1
        for _ in range(self.counts[name]):
            position = self.uses.index(name, position + 1)
            lines.append(self.use_lines[position])
        return sorted(set(lines))


def span(node: SgNode) -> tuple[int, int]:
    """A node's offsets in characters. `range()` also counts columns, which is slow."""
    edit = node.replace("")
    return edit.start_pos, edit.end_pos


def line_starts(text: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in text.split("\n"))]


def read_symbols(root: SgNode, text: str, language: str) -> FileSymbols:
    reader = _Reader(root, text, language)
    definitions = list(reader.definitions())
    uses, lines = [], array("I")
    for name, offset in reader.names():
        if offset not in reader.defined_at:
            uses.append(sys.intern(name))
            lines.append(bisect_right(reader.line_starts, offset))
    is_whole = root.find(kind="ERROR") is None and not reader.nests_too_deep
    return FileSymbols(definitions, Counter(uses), tuple(uses), lines, is_whole)


class _Reader:
    def __init__(self, root: SgNode, text: str, language: str) -> None:
        self._root, self._text, self._language = root, text, language
        self._facts = load_data("coder", "symbols.toml")[language]
        self.line_starts = line_starts(text)
        self.defined_at: set[int] = set()
        self.nests_too_deep = False

    def _of_kind(self, names: Iterable[str]) -> list[SgNode]:
        return self._root.find_all(any=[{"kind": name} for name in names])

    def names(self) -> Iterator[tuple[str, int]]:
        for node in self._of_kind(self._facts["names"]):
            start, end = span(node)
            yield self._text[start:end].lstrip(":@#"), start
        if self._language in ("c", "cpp"):  # the grammar leaves a macro's body as text
            for body in self._of_kind(["preproc_arg"]):
                code = _COMMENT.sub(lambda found: " " * len(found[0]), body.text())
                yield from ((word[0], span(body)[0] + word.start()) for word in _WORD.finditer(code))

    def definitions(self) -> Iterator[Symbol]:
        defines = self._facts["defines"]
        enclosing: list[tuple[int, Symbol]] = []
        for node in self._of_kind(defines):
            start, end = span(node)
            while enclosing and enclosing[-1][0] <= start:
                enclosing.pop()
            if len(enclosing) >= _DEEPEST:
                self.nests_too_deep = True
                continue
            parent = enclosing[-1][1] if enclosing else None
            if not node.is_named() or not (kind := self._kind(node, defines[node.kind()], parent)):
                continue
            symbol = None
            for name_node, qualifier in self._names_of(node, kind):
                offset, name = span(name_node)[0], name_node.text().strip("\"'").lstrip(":@#")
                if offset in self.defined_at or name in ("", "_"):
                    continue
                owner = ".".join(filter(None, [parent.full_name[-200:] if parent else "", qualifier]))
                is_member = qualifier or (parent and parent.kind not in CALLABLE | NAMESPACES)
                symbol = Symbol(
                    sys.intern(name),
                    {"function": "method", "variable": "field"}.get(kind, kind) if is_member else kind,
                    bisect_right(self.line_starts, offset),
                    bisect_right(self.line_starts, max(offset, end - 1 - (self._text[end - 1 : end] == "\n"))),
                    self._signature(node, offset),
                    parent,
                    owner,
                )
                if kind != "impl":  # which uses its type's name
                    self.defined_at.add(offset)
                yield symbol
            # A C struct's fields belong to the struct, not to the variable or typedef that is declared with it.
            if symbol and not (node.kind() == "assignment" or (kind == "variable" and node.field("declarator"))):
                enclosing.append((end, symbol))

    def _kind(self, node: SgNode, kind: str, parent: Symbol | None) -> str | None:
        """The kind of symbol that a node defines where it stands, if any."""
        if kind == "attribute":
            method = node.field("method")
            return "variable" if method and method.text().startswith("attr_") else None
        if node.kind().endswith("_specifier") or node.kind() == "mod_item":
            return kind if node.field("body") or node.kind() == "mod_item" else None
        if node.kind() == "type_spec" and (shape := node.field("type")):
            return {"struct_type": "struct", "interface_type": "interface"}.get(shape.kind(), kind)
        if kind not in ("variable", "constant", "binding"):
            return kind
        value = node.field("value") or node.field("right")
        if value and self._language in ("javascript", "typescript"):
            if value.kind() in kinds.LAMBDAS or value.kind() == "class":
                return "class" if value.kind() == "class" else "function"
            if _IMPORTED.match(self._text, span(value)[0]):
                return None
        if kind == "binding":
            target = node.field("left")
            is_export = target and target.text().startswith(("exports.", "module.exports."))
            return (
                "variable" if is_export and value and value.kind() not in ("identifier", "unary_expression") else None
            )
        if self._is_local(node, parent):
            return None
        return "declaration" if _declares_function(node) else kind

    def _is_local(self, node: SgNode, parent: Symbol | None) -> bool:
        if parent and parent.kind in CALLABLE:
            return True
        holder = node.parent()
        if holder and holder.kind() == "command":  # a shell variable that is set for one command
            return True
        while holder and holder.kind() not in kinds.TYPES:
            if holder.kind() in _CLOSURES or holder.kind() in kinds.LOOPS or holder.kind() in kinds.FUNCTIONS:
                return True
            holder = holder.parent()
        return False

    def _names_of(self, node: SgNode, kind: str) -> Iterator[tuple[SgNode, str]]:
        """Each name that a node defines, with the type that it is written as a member of."""
        if node.kind() == "call":
            arguments = node.field("arguments")
            yield from ((one, "") for one in (arguments.find_all(kind="simple_symbol") if arguments else ()))
            return
        fields = ("type",) if kind == "impl" else _NAME_FIELDS
        targets = next((found for name in fields if (found := node.field_children(name))), [])
        if node.kind() == "const_element":
            targets = node.named_children()[:1]
        receiver = node.field("receiver")
        receiver_type = receiver.find(kind="type_identifier") if receiver else None
        while targets:
            target, qualifier = targets.pop(0), receiver_type.text() if receiver_type else ""
            if target.kind() in _SEVERAL:
                targets += [part.field("value") or part for part in target.named_children()]
                continue
            while inner := _inner_name(target):
                if scope := target.field("scope") or target.field("object"):
                    path = _WORD.findall(scope.text().partition("<")[0])
                    words = [word for word in path if word not in ("prototype", "module", "exports", "this")]
                    qualifier = ".".join(filter(None, [qualifier, *words]))
                target = inner
            is_name = target.kind() in self._facts["names"] or target.kind() in _OTHER_NAMES
            if is_name and target.text() != "exports":
                yield target, qualifier

    def _signature(self, node: SgNode, name_at: int) -> str:
        """The header on one line, without decorators and comments."""
        start, end = span(node)
        if node.kind() in _DECLARATORS or node.kind().endswith("_spec"):
            line_start = self._text.rfind("\n", 0, name_at) + 1
            start = line_start if name_at - line_start < _SIGNATURE_CHARS / 2 else start
        elif self._text[start] in "@[#":
            for part in (inner for child in node.children() for inner in (child, *_modifiers(child))):
                if part.kind() in _LEADING and span(part)[1] <= name_at:
                    start = span(part)[1]
        value = node.field("value") or node.field("right")
        body = node.field("body") or (value.field("body") if value and value.kind() in _CLOSURES | {"class"} else None)
        if body:
            end = span(body)[0]
        elif node.kind() not in kinds.FUNCTIONS | kinds.SIGNATURES and not _declares_function(node):
            end = min(end, self.line_starts[bisect_right(self.line_starts, name_at)])
        written = self._text[start : min(end, start + 2000)]
        shape = node.field("type") if node.kind() == "type_definition" else None
        if shape and (members := shape.field("body")):  # C names such a type after its members
            written = f"{self._text[start : span(members)[0]]}{{…}}{self._text[span(members)[1] : end]}"[:2000]
        header = _COMMENT.sub(lambda found: found[1] or "", written.replace("\\\n", " "))
        header = re.sub(r"(?<=[(\[]) |,? (?=[)\]])", "", " ".join(header.split())).rstrip(" :{;\\")
        if node.kind() in ("type_spec", "type_alias") and not header.startswith("type "):
            header = f"type {header}"
        return shortened(header, _SIGNATURE_CHARS)


def _modifiers(node: SgNode) -> list[SgNode]:
    return node.children() if node.kind() == "modifiers" else []


def _inner_name(node: SgNode) -> SgNode | None:
    """One step from a declarator such as `*A::names[4]` towards its name."""
    kind = node.kind()
    if kind.endswith("_declarator"):
        return node.field("declarator") or next(iter(node.named_children()), None)
    if kind in ("qualified_identifier", "scope_resolution", "scoped_type_identifier", "setter") or "template_" in kind:
        return node.field("name")
    if kind in ("generic_type", "reference_type"):
        return node.field("type")
    if kind == "member_expression":
        return node.field("property")
    if kind in ("type", "variable_name"):
        return next(iter(node.named_children()), None)
    return None


def _declares_function(node: SgNode) -> bool:
    """Whether this is a C prototype, and not a pointer to a function."""
    declarator = node.field("declarator")
    while declarator and declarator.kind() in ("pointer_declarator", "reference_declarator"):
        declarator = _inner_name(declarator)
    inner = declarator.field("declarator") if declarator and declarator.kind() == "function_declarator" else None
    return bool(inner and inner.kind() != "parenthesized_declarator")
