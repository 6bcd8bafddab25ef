"""Works out what is known about an expression, from the variables that have been bound so far."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cached_property

from toolcrib.core.shipped import load_data
from toolcrib.modules.coder.review.scopes import Scopes
from toolcrib.modules.coder.review.value import (
    EXTERNAL,
    HARMLESS,
    HOLE,
    LIST,
    PLACES,
    UNKNOWN,
    Value,
    either,
    joined,
    literal,
)
from toolcrib.modules.coder.syntax import kinds
from toolcrib.modules.coder.syntax.imports import read_imports
from toolcrib.modules.coder.syntax.names import name_pattern
from toolcrib.modules.coder.syntax.shapes import (
    Call,
    dotted,
    read_call,
    unwrap,
)
from toolcrib.modules.coder.syntax.tree import Node, Tree

_MAX_DEPTH = 40
_CONSTANT = re.compile(r"(?:^|\.)(?:_*[A-Z][A-Z0-9_]+|__\w+__|__tablename__|db_table|table_name|length|\$wpdb\.\w+)$")
_QUOTES = re.compile(r"""^(?:[a-zA-Z@$]{0,3}\#*("{3}|'{3}|["'`]))(.*?)\1\#*$""", re.DOTALL)
_RUST_SLOT = re.compile(r"\{([A-Za-z_]\w*)(?::[^{}]*)?\}")
_RUST_CALL = re.compile(r"[\w:.]{1,100}(?=\()")
_PRINTF_SLOT = re.compile(r"%[-+ #0-9.]*(?:ll?|z|h)?([a-zA-Z%])")
_STRING_PARTS = ("content", "fragment", "escape_sequence", "nowdoc_body")
_STRING_MARKS = ("_start", "_end", "_quote", "_delimiter")
_TYPED = {"go", "rust", "java", "c", "cpp", "csharp", "php"}  # where a declared type is enforced


class Evaluator:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._rules = load_data("coder", "flow.toml")
        family = "javascript" if tree.language == "typescript" else tree.language
        self._external = re.compile("|".join(self._rules["external"].get(family, ["(?!)"])))
        self._imported = {local: name for item in read_imports(tree) for local, name in item.names.items()}
        self._scopes = Scopes()
        self._values: dict[Node, Value] = {}
        self.calls = {node: read_call(node) for node in tree.of_kind(kinds.CALLS)}

    def names(self, *nodes: Node) -> list[str]:
        """A name with its import spelt out, then with its first variable replaced by what that came from."""
        head, dot, rest = dotted(*nodes).partition(".")
        variable = head.rstrip("()[]")
        tail = head[len(variable) :] + dot + rest
        names = [self._imported.get(variable, variable) + tail]
        held = self._scopes.look_up(variable, nodes[0]) if nodes else None
        if held and held.origin and variable not in self._imported:
            names.append(held.origin + tail)
        return names

    def value(self, node: Node, depth: int = 0) -> Value:
        if node not in self._values:
            self._values[node] = UNKNOWN if depth > _MAX_DEPTH else self._evaluate(unwrap(node), depth + 1)
        return self._values[node]

    def written_value(self, node: Node) -> Node:
        """The list that a variable was last given, or else the node itself."""
        held = self._scopes.look_up(node.brief(), node) if node.kind in kinds.NAMES else None
        return held.items if held and held.items else node

    def _is(self, role: str, name: str) -> bool:
        return bool(name_pattern(self._rules[role]).search(name))

    def _cleans(self, name: str) -> frozenset[str]:
        if re.search("(?i)un(?:quote|escape)", name):
            return frozenset()
        places = {place for place, names in self._rules["cleans"].items() if name_pattern(names).search(name)}
        return PLACES if "all" in places else frozenset(places)

    def _is_numeric(self, declared: Node | None, holder: Node, enforced: bool = False) -> bool:
        if not declared or not (enforced or self.tree.language in _TYPED):
            return False
        is_pointer = holder.child("pointer_declarator", "array_declarator")
        return not is_pointer and bool(re.match(self._rules["numeric_type"], declared.brief()))

    def _evaluate(self, node: Node, depth: int) -> Value:
        kind, parts = node.kind, node.parts

        def values(nodes: list[Node]) -> list[Value]:
            return [self.value(part, depth) for part in nodes] or [Value()]

        if kind in kinds.SCALARS or (kind in ("unary_expression", "unary_operator") and len(node.brief()) < 4):
            return literal(node.brief())
        if kind in kinds.STRINGS or kind == "preproc_arg":
            return self._string(node, depth)
        if kind == "heredoc_beginning":
            return self.value(body, depth) if (body := self._heredocs.get(node)) else UNKNOWN
        if kind in ("concatenated_string", "concatenation", "chained_string"):
            return joined(values(parts), node.line)
        if kind in kinds.BINARY and len(parts) == 2:
            return self._binary(node, depth)
        if kind in kinds.TERNARIES and len(parts) == 3:
            return either(values(parts[::2] if self.tree.language == "python" else parts[1:]))
        if kind in kinds.LISTS or kind in ("argument_list", "sequence_expression"):
            items = either(values([part for part in parts if not kinds.is_type(part.kind)]))
            return items if kind == "argument_list" else replace(items, origin=LIST, items=node)
        if kind in kinds.MAPS:
            return either(values([part.field("value") or part for part in parts]))
        if kind in kinds.LAMBDAS or kind in ("generator_expression", "list_comprehension"):
            return self.value(body, depth) if (body := node.field("body")) else UNKNOWN
        if kind == "cast_expression" and parts:
            return HARMLESS if self._is_numeric(parts[0], node) else self.value(parts[-1], depth)
        if kind in ("expansion", "command_substitution") and parts:
            return self.value(parts[0], depth)
        if node in self.calls:
            return self._call(self.calls[node], depth)
        if kind in kinds.NAMES or kind in kinds.MEMBERS or kind in kinds.SUBSCRIPTS:
            return self._named(node, depth)
        return UNKNOWN

    @cached_property
    def _heredocs(self) -> dict[Node, Node]:
        """Ruby puts a heredoc's body after the statement that opens it."""
        return dict(zip(self.tree.of_kind(["heredoc_beginning"]), self.tree.of_kind(["heredoc_body"]), strict=False))

    def _string(self, node: Node, depth: int) -> Value:
        inner = [part for part in node.parts if not part.kind.endswith(_STRING_MARKS)]
        if all(part.kind.endswith(_STRING_PARTS) for part in inner):
            text = node.text.strip()
            return literal(quoted[2] if (quoted := _QUOTES.match(text)) else text)
        pieces = [literal(self.tree.text[node.start : inner[0].start])] if node.kind == "heredoc_body" else []
        pieces += [literal(p.text) if p.kind.endswith(_STRING_PARTS) else self.value(p, depth) for p in inner]
        return joined(pieces, node.line)

    def _binary(self, node: Node, depth: int) -> Value:
        left, right = node.parts
        if node.child("+") and right.kind in kinds.SCALARS and left.kind in kinds.NAMES:
            return HARMLESS
        if node.child("+", "."):
            return joined([self.value(part, depth) for part in operands(node, {"+", "."})], node.line)
        if node.child("%") and self.tree.language in ("python", "ruby"):
            return self._formatted([left, *(right.parts if right.kind in ("tuple", "array") else [right])], node, depth)
        if node.child("or", "and", "||", "&&", "??"):
            return either([self.value(left, depth), self.value(right, depth)])
        if node.child("*") and self.tree.language in ("python", "ruby"):
            return self.value(right if right.kind in ("string", "list") else left, depth)
        if node.child("/") and self.tree.language == "python":  # pathlib's join
            return replace(
                UNKNOWN, external=(self.value(left, depth).external | self.value(right, depth).external) & {"path"}
            )
        return UNKNOWN if node.child("/", "<<", "|") else HARMLESS

    def _formatted(self, pieces: list[Node], at: Node, depth: int) -> Value:
        """A template and what fills it. A slot such as %d takes only a number."""
        values = [self.value(piece, depth) for piece in pieces] or [Value()]
        slots = [letter for letter in _PRINTF_SLOT.findall(values[0].text) if letter != "%"]
        if len(slots) == len(values) - 1:
            harmless = "diufxXgeqQ" if "sqlite3_mprintf" in at.brief(30) else "diufxXge"
            values[1:] = [HARMLESS if slot in harmless else v for slot, v in zip(slots, values[1:], strict=True)]
        if at.kind == "macro_invocation":
            for index, piece in enumerate(pieces):
                if called := _RUST_CALL.match(self.tree.text, piece.start):
                    values[index] = values[index].cleaned(self._cleans(called[0].replace("::", ".")))
            values += [self._variable(name, at) for name in _RUST_SLOT.findall(values[0].text)]
        return joined(values, at.line)

    def _call(self, call: Call, depth: int) -> Value:
        names = self.names(*call.callee)
        name, origin = names[0], names[-1][-200:] + "()"
        receiver = self.value(call.receiver, depth) if call.receiver else None
        # `strings.Join` and `String.format` have a namespace where `text.format` has a value.
        if receiver and not receiver.external and receiver.text == HOLE and _is_namespace(name):
            receiver = None
        arguments = [*call.arguments, *call.keywords.values()]
        cleans = self._cleans(name)
        if cleans == PLACES:
            return HARMLESS
        if cleans:
            given = either([self.value(part, depth) for part in arguments[:1]] or [receiver or UNKNOWN])
            return replace(given, text=HOLE, built_at=0, origin=origin).cleaned(cleans)
        if self._is("combines", name):
            filled = self._formatted(arguments, call.node, depth)
            return joined([receiver, filled], call.node.line) if receiver else filled
        if self._is("yields", name) and (block := call.node.field("block") or next(reversed(arguments), None)):
            body = block.field("body") if block.kind == "block" else None
            return self.value(body.parts[-1] if body and body.parts else block, depth)
        if self._is("wraps", name) and arguments:
            return replace(UNKNOWN, origin=self.names(arguments[0])[0])
        if self._is("keeps", name):
            return replace(receiver or (self.value(arguments[0], depth) if arguments else Value()), origin=origin)
        if any(self._external.search(f"{one}()") for one in names):
            return EXTERNAL
        if name.endswith(".get") and receiver and not receiver.unsafe:
            return either([receiver, *(self.value(part, depth) for part in arguments[1:])])
        return replace(UNKNOWN, origin=origin, external=receiver.external if receiver else frozenset())

    def _named(self, node: Node, depth: int) -> Value:
        name = dotted(node)
        if node.kind in kinds.NAMES or self._scopes.look_up(name, node):
            return self._variable(name, node)
        names = self.names(node)
        if any(self._external.search(one) for one in names):
            return EXTERNAL
        owner = self.value(node.parts[0], depth) if node.parts else UNKNOWN
        if _CONSTANT.search(name) or (not owner.unsafe and owner.text.strip(HOLE)):
            return HARMLESS
        return replace(UNKNOWN, origin=names[-1][-200:], external=owner.external)

    def _variable(self, name: str, at: Node) -> Value:
        if held := self._scopes.look_up(name, at):
            return held
        if self._external.search(name):
            return EXTERNAL
        # Capitals mean a constant, except in shell, where they mean the environment.
        if self.tree.language != "shell" and _CONSTANT.search(name) and name != "length":
            return replace(HARMLESS, origin=self._imported.get(name, name))
        return replace(UNKNOWN, origin=self._imported.get(name, name))


def _is_namespace(name: str) -> bool:
    head, _, rest = name.partition(".")
    return "." not in rest and (head[:1].isupper() or head in _NAMESPACES)


_NAMESPACES = {
    "fmt",
    "strings",
    "std",
    "string",
    "textwrap",
    "sqlalchemy",
    "base64",
    "absl",
    "util",
    "path",
    "filepath",
}


def operands(node: Node, operators: set[str]) -> list[Node]:
    """The terms of `a + b + c`, without recursion: such chains can be long."""
    terms = []
    while node.kind in kinds.BINARY and node.child(*operators) and len(parts := node.parts) == 2:
        terms.append(parts[1])
        node = parts[0]
    return [node, *reversed(terms)]
