"""Problems in where control goes: switches, loops, `finally`, accessors and constructors."""

import re
from itertools import pairwise

from toolcrib.modules.coder.review.javascript.nodes import Problems, inner, operator, own_code
from toolcrib.modules.coder.syntax import kinds
from toolcrib.modules.coder.syntax.tree import Node, Tree

_EXITS = ("return_statement", "throw_statement", "break_statement", "continue_statement")
_LOOPS = {"for_statement", "for_in_statement", "while_statement", "do_statement"}
_MEANT = re.compile(r"(?i)fall(?:s|ing)?[ -]?thr|no[ -]?break")
_DEEPEST = 100


def problems(tree: Tree) -> Problems:
    for body in tree.of_kind(["switch_body"]):
        for case, following in pairwise(body.parts):
            if (statements := case.fields("body")) and not any(map(_may_always_leave, statements)):
                code = [one for one in case.walk() if not one.children and one.kind not in ("comment", "}", ";")]
                if not _MEANT.search(tree.text, code[-1].end, following.start):
                    yield "no-fallthrough", following
    for clause in tree.of_kind(["finally_clause"]):
        yield from (("no-unsafe-finally", node) for node in own_code(clause) if _leaves(node, clause))
    for loop in tree.of_kind(["for_statement"]):
        if _runs_away(loop):
            yield "for-direction", loop
    for loop in tree.of_kind(["while_statement", "do_statement"]):
        # `while (match = next())` is an idiom. A literal there is a slip.
        condition = loop.field("condition")
        test = condition.parts[0] if condition and condition.parts else None
        if test and test.kind == "assignment_expression" and test.parts[-1].kind in kinds.SCALARS | kinds.STRINGS:
            yield "no-cond-assign", test
    for method in tree.of_kind(["method_definition"]):
        if (block := method.field("body")) and (name := method.field("name")):
            if method.child("get"):
                if not any(node.kind in _EXITS[:2] and node.parts for node in own_code(block)):
                    yield "getter-return", name
            elif method.child("set"):
                yield from (("no-setter-return", n) for n in own_code(block) if n.kind == _EXITS[0] and n.parts)
            elif name.text == "constructor" and method.parent and method.parent.kind == "class_body":
                yield from _constructor(method, block)


def _may_always_leave(node: Node | None, depth: int = 0) -> bool:
    """False only where control plainly can reach the end of a statement."""
    if not node or node.kind in _EXITS or depth > _DEEPEST:
        return bool(node)

    def leaves(part: Node | None) -> bool:
        return _may_always_leave(part, depth + 1)

    if node.kind == "if_statement":
        return leaves(node.field("consequence")) and leaves(node.field("alternative"))
    if node.kind == "try_statement":
        handler = node.field("handler")
        return leaves(node.field("finalizer")) or (leaves(node.field("body")) and (not handler or leaves(handler)))
    if node.kind in ("statement_block", "else_clause", "catch_clause", "finally_clause", "labeled_statement"):
        return any(map(leaves, node.parts))
    if node.kind == "switch_statement":
        body = node.field("body")
        return bool(body and body.child("switch_default") and any(_leaves(one, node) for one in own_code(body)))
    if node.kind in ("while_statement", "for_statement", "do_statement"):
        condition = node.field("condition")
        return not condition or inner(condition).brief() in ("true", "1", ";")
    return node.brief(20).startswith("process.exit(")


def _leaves(node: Node, region: Node) -> bool:
    """Whether a node is a jump to somewhere outside a region."""
    if node.kind not in _EXITS[2:]:
        return node.kind in _EXITS
    label = node.field("label")
    for outer in node.ancestors():
        if label:
            if outer.kind == "labeled_statement" and outer.parts[0].text == label.text:
                return False
        elif outer.kind in _LOOPS or (outer.kind, node.kind) == ("switch_statement", "break_statement"):
            return False
        if outer is region:
            break
    return True


def _runs_away(loop: Node) -> bool:
    condition, step = loop.field("condition"), loop.field("increment")
    if not (condition and step and (counter := step.field("argument", "left"))):
        return False
    amount = step.field("right")
    direction = {"++": "<", "+=": "<", "--": ">", "-=": ">"}.get(operator(step))
    if not direction or (amount and amount.kind != "number") or operator(condition) not in ("<", "<=", ">", ">="):
        return False
    sides = [part.text for part in condition.parts]
    return counter.text in sides and operator(condition).startswith(direction) != (counter.text == sides[0])


def _constructor(method: Node, body: Node) -> Problems:
    owner = method.parent.parent if method.parent else None
    heritage = owner.child("class_heritage") if owner else None
    is_derived = heritage and heritage.brief().startswith("extends") and heritage.brief() != "extends null"
    calls = [node for node in body.walk(lambda one: one.kind == "class_body") if _calls_super(node)]
    if not calls:
        if is_derived and not any(node.kind in _EXITS[:2] and node.parts for node in own_code(body)):
            yield "constructor-super", method
    elif is_derived:
        early = (node for node in own_code(body) if node.kind == "this" and node.start < calls[0].end)
        yield from (("no-this-before-super", node) for node in early)


def _calls_super(node: Node) -> bool:
    return node.kind in kinds.CALLS and node.children[0].kind == "super"
