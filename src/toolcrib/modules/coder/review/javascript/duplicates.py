"""Keys, members, cases and conditions that repeat an earlier one."""

from collections import defaultdict

from toolcrib.modules.coder.review.javascript.nodes import Problems, tokens
from toolcrib.modules.coder.syntax.tree import Node, Tree

_MEMBERS = ("pair", "method_definition", "field_definition", "public_field_definition", "shorthand_property_identifier")


def problems(tree: Tree) -> Problems:
    for holder in tree.of_kind(["object", "class_body"]):
        taken: dict[tuple[bool, str], set[str]] = defaultdict(set)
        for member in (part for part in holder.parts if part.kind in _MEMBERS):
            key = member.field("key", "name", "property") or member
            if (name := _key_name(key)) is not None:
                roles = {word.kind for word in member.children} & {"get", "set"} or {"get", "set"}
                earlier = taken[bool(member.child("static", "static get")), name]
                if roles & earlier:
                    yield "no-dupe-keys" if holder.kind == "object" else "no-dupe-class-members", key
                earlier |= roles
    for body in tree.of_kind(["switch_body"]):
        yield from _repeats("no-duplicate-case", [case.field("value") for case in body.parts])
    for first in tree.of_kind(["if_statement"]):
        if first.parent and first.parent.kind != "else_clause":
            chain = [first]
            while (otherwise := chain[-1].field("alternative")) and (following := otherwise.child("if_statement")):
                chain.append(following)
            if chain[1:]:
                yield from _repeats("no-dupe-else-if", [link.field("condition") for link in chain])


def _key_name(key: Node) -> str | None:
    if key.kind == "computed_property_name":
        return _key_name(key.parts[0]) if key.parts and key.parts[0].kind in ("string", "number") else None
    return key.text[1:-1] if key.kind == "string" else key.text


def _repeats(rule: str, expressions: list[Node | None]) -> Problems:
    seen = set()
    for expression in filter(None, expressions):
        written = tokens(expression)
        if written in seen and not {"++", "--"} & set(written):
            yield rule, expression
        seen.add(written)
