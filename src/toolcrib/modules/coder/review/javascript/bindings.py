"""Problems that depend on which declaration a name refers to."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from toolcrib.modules.coder.review.javascript.nodes import Problems, inner
from toolcrib.modules.coder.syntax import kinds
from toolcrib.modules.coder.syntax.tree import Node, Tree

_FUNCTIONS = kinds.SCOPES | {"program", "class_static_block", "internal_module", "module"}
_BLOCKS = _FUNCTIONS | {"statement_block", "switch_body", "for_statement", "for_in_statement"}
_NAMES = ("identifier", "shorthand_property_identifier_pattern")
_READ_ONLY = {
    "const": "no-const-assign",
    "class": "no-class-assign",
    "function": "no-func-assign",
    "import": "no-import-assign",
    "caught": "no-ex-assign",
}
_NOT_CALLABLE = {"Math", "JSON", "Reflect", "Atomics", "Intl"}
_Declared = dict[tuple[Node, str], tuple[str, Node]]  # by scope and name: how it was declared, and where


def problems(tree: Tree) -> Problems:
    declared: _Declared = {}
    for scope, how, pattern in _declarations(tree):
        for name in _names_in(pattern):
            earlier, _ = declared.get((scope, name.text), ("", name))
            if how == earlier == "parameter":
                yield "no-dupe-args", name
            elif earlier and _is_redeclared(scope, {earlier, how}, tree.language):
                yield "no-redeclare", name
            if earlier not in ("parameter", "var"):
                declared[scope, name.text] = (how, name)

    def declared_as(name: Node) -> str:
        text = name.text
        return next((declared[scope, text][0] for scope in name.ancestors() if (scope, text) in declared), "")

    for node in tree.of_kind(["assignment_expression", "augmented_assignment_expression", "update_expression"]):
        for name in _names_in(node.field("left", "argument")):
            if rule := _READ_ONLY.get(declared_as(name)):
                yield rule, name
    for loop in tree.of_kind(["for_in_statement"]):
        for name in () if loop.field("kind") else _names_in(loop.field("left")):
            if rule := _READ_ONLY.get(declared_as(name)):
                yield rule, name
    for call in tree.of_kind(["call_expression", "new_expression"]):
        if (callee := call.field("function", "constructor")) and callee.kind == "identifier":
            if callee.text in _NOT_CALLABLE and not declared_as(callee):
                yield "no-obj-calls", callee
            elif call.kind == "new_expression" and callee.text in ("Symbol", "BigInt") and not declared_as(callee):
                yield "no-new-native-nonconstructor", callee
    yield from _unused(tree, declared)


def _is_redeclared(scope: Node, ways: set[str], language: str) -> bool:
    """A second `var` is harmless, and a function's parameters and variables may hide its own name."""
    if ways == {"function"}:
        return scope.kind not in kinds.SCOPES
    return ways <= {"let", "const", "class"} | ({"import"} if language == "javascript" else set()) and ways != {
        "import"
    }


def _declarations(tree: Tree) -> Iterator[tuple[Node, str, Node | None]]:
    def around(node: Node, scopes: frozenset[str] | set[str]) -> Node:
        return next((one for one in node.ancestors() if one.kind in scopes), tree.root)

    for function in tree.of_kind(kinds.SCOPES):
        if name := function.field("name"):
            yield around(function, _BLOCKS) if function.kind.endswith("_declaration") else function, "function", name
        yield function, "parameter", function.field("parameters", "parameter")
    for node in tree.of_kind(["class_declaration", "abstract_class_declaration", "class"]):
        yield node if node.kind == "class" else around(node, _BLOCKS), "class", node.field("name")
    for node in tree.of_kind(["lexical_declaration", "variable_declaration"]):
        how = node.children[0].kind
        for declarator in node.parts:
            yield around(node, _FUNCTIONS if how == "var" else _BLOCKS), how, declarator.field("name")
    for loop in tree.of_kind(["for_in_statement"]):
        if word := loop.field("kind"):
            yield around(loop, _FUNCTIONS) if word.kind == "var" else loop, word.kind, loop.field("left")
    for clause in tree.of_kind(["catch_clause"]):
        yield clause, "caught", clause.field("parameter")
    for clause in tree.of_kind(["import_clause"]):
        yield tree.root, "import", clause


def _names_in(pattern: Node | None) -> Iterator[Node]:
    """The names that a pattern binds, without its keys, defaults and types."""
    pending = [pattern]
    while pending:
        if not (node := pending.pop()):
            continue
        node = inner(node)
        if node.kind in _NAMES or node.kind == "type_identifier":
            yield node
        elif node.kind == "pair_pattern":
            pending.append(node.field("value"))
        elif node.kind.endswith(("assignment_pattern", "_parameter", "import_specifier")):
            pending.append(node.field("left", "pattern", "alias", "name"))
        elif node.kind.endswith(("_pattern", "parameters")) or "import" in node.kind:
            pending += reversed(node.parts)


def _unused(tree: Tree, declared: _Declared) -> Problems:
    """Declarations whose name never occurs again in their scope. Other files may use the top level of a script."""
    places = defaultdict(list)
    for node in tree.of_kind([*_NAMES, "shorthand_property_identifier", "type_identifier"]):
        places[node.text].append(node.start)
    comments = " ".join(comment.text for comment in tree.of_kind(["comment"]) if "@" in comment.text)
    is_module = bool(tree.root.child("export_statement")) or "module.exports" in tree.text
    has_markup = tree.of_kind(["jsx_element", "jsx_self_closing_element"])
    for (scope, text), (how, name) in declared.items():
        is_checked = how == "import" or (how in ("const", "let", "var") and _is_private(name, is_module))
        if not is_checked or text.startswith("_") or (has_markup and text in ("React", "h")):
            continue
        if bisect_left(places[text], scope.end) - bisect_left(places[text], scope.start) == 1:
            pattern = next((one for one in name.ancestors() if one.kind == "object_pattern"), None)
            is_omitted = pattern and pattern.child("rest_pattern")  # named only to keep it out of the rest
            if not is_omitted and not (how == "import" and text in comments):
                yield "no-unused-vars", name


def _is_private(name: Node, is_module: bool) -> bool:
    around = {one.kind for one in name.ancestors()}
    if around & kinds.SCOPES:
        return True
    declarator = next((one for one in name.ancestors() if one.kind == "variable_declarator"), None)
    value = declarator.field("value") if declarator else None
    is_required = bool(value and value.brief(20).startswith("require("))
    return bool(value) and (is_module or is_required) and not around & {"export_statement", "ambient_declaration"}
