"""Expressions that can't mean what they say."""

import re
from itertools import pairwise

from toolcrib.modules.coder.review.javascript.nodes import Problems, inner, operator, tokens
from toolcrib.modules.coder.syntax.tree import Node, Tree

_OBJECTS = {"object", "array", "arrow_function", "function_expression", "class", "regex"}
_LITERALS = _OBJECTS | {"string", "number", "true", "false", "null"}
_CHAIN = ("member_expression", "subscript_expression", "call_expression")
_LOGICAL = ("&&", "||", "??")
_CHARACTER_CLASS = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]")


def problems(tree: Tree) -> Problems:
    for node in tree.of_kind(["binary_expression"]):
        if len(node.parts) != 2:
            continue
        sign, (left, right) = operator(node), map(inner, node.parts)
        if sign in ("in", "instanceof") and node.parts[0].kind == "unary_expression" and operator(left) == "!":
            yield "no-unsafe-negation", node
        elif sign in ("==", "===", "!=", "!==", "<", "<=", ">", ">=") and "-0" in (left.brief(3), right.brief(3)):
            yield "no-compare-neg-zero", node
        elif (
            (sign in ("===", "!==") and {left.kind, right.kind} & _OBJECTS)
            or (sign in _LOGICAL and left.kind in _LITERALS)
            or (sign == "??" and _is_never_nullish(left))
        ):
            yield "no-constant-binary-expression", node
    for node in tree.of_kind(["if_statement", "ternary_expression"]):
        if (condition := node.field("condition")) and _is_constant(inner(condition)):
            yield "no-constant-condition", condition
    for node in tree.of_kind(["assignment_expression"]):
        target, value = node.field("left"), node.field("right")
        if target and value and target.kind == value.kind and target.kind in ("identifier", *_CHAIN[:2]):
            written = tokens(target)
            if not {"(", "++", "--"} & set(written) and written == tokens(value):
                yield "no-self-assign", target
    for node in tree.of_kind(["array"]):
        marks = [child.kind for child in node.children if child.kind != "comment"]
        if any(first in ("[", ",") and second == "," for first, second in pairwise(marks)):
            yield "no-sparse-arrays", node
    for node in tree.of_kind(["object_pattern", "array_pattern"]):
        if (
            not node.parts
            and not node.child(",")
            and not any(one.kind == "formal_parameters" for one in node.ancestors())
        ):
            yield "no-empty-pattern", node
    for node in tree.of_kind(["number"]):
        if len(digits := node.text.replace("_", "")) > 15 and digits.isdecimal() and _loses_digits(digits):
            yield "no-loss-of-precision", node
    for node in tree.of_kind(["regex_pattern"]):
        if "[]" in _CHARACTER_CLASS.findall(node.text):
            yield "no-empty-character-class", node
    for node in tree.of_kind(["new_expression"]):
        callee, arguments = node.field("constructor"), node.field("arguments")
        if callee and callee.brief() == "Promise" and arguments and any(a.child("async") for a in arguments.parts[:1]):
            yield "no-async-promise-executor", node
    for node in tree.of_kind(_CHAIN):
        base, opening = node.parts[0], node.field("arguments") or node.child("[")
        if not _is_optional(node):
            if base.kind == "parenthesized_expression" and _may_stop_short(inner(base)):
                yield "no-unsafe-optional-chaining", base
            if (
                opening
                and opening.line > base.end_line
                and opening.brief() != "()"
                and not node.field("type_arguments")
            ):
                yield "no-unexpected-multiline", opening
    for node in tree.of_kind(["variable_declarator", "for_in_statement", "spread_element"]):
        is_unpacked = {
            "variable_declarator": node.parts[0].kind.endswith("_pattern"),
            "for_in_statement": operator(node) == "of",
            "spread_element": node.parent and node.parent.kind != "object",
        }[node.kind]
        value = node.parts[0] if node.kind == "spread_element" else node.field("value", "right")
        if is_unpacked and value and _may_stop_short(inner(value)):
            yield "no-unsafe-optional-chaining", value


def _is_never_nullish(node: Node) -> bool:
    if node.kind == "unary_expression":
        return operator(node) != "void"
    return node.kind == "template_string" or (node.kind == "binary_expression" and operator(node) not in _LOGICAL)


def _is_constant(node: Node) -> bool:
    """Literals alone, or `anything || "text"`."""
    while node.kind == "binary_expression" and operator(node) == "||":
        node = inner(node.parts[-1])
        if node.brief() in ("false", "null", "0", '""', "''"):
            return False
    if node.kind == "binary_expression":
        return all(inner(part).kind in _LITERALS for part in node.parts) and operator(node) not in ("in", "instanceof")
    return node.kind in _LITERALS or (node.kind == "unary_expression" and operator(node) == "typeof")


def _loses_digits(digits: str) -> bool:
    written = digits.strip("0")
    return bool(written) and not f"{float(digits):.{len(written) - 1}e}".replace(".", "").startswith(written)


def _is_optional(node: Node) -> bool:
    return bool(node.child("optional_chain", "?."))


def _may_stop_short(node: Node) -> bool:
    while node.kind in _CHAIN and not _is_optional(node):
        node = node.parts[0]
    return node.kind in _CHAIN
