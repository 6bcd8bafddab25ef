"""Small questions about JavaScript's nodes."""

from collections.abc import Iterator

from toolcrib.modules.coder.syntax import kinds
from toolcrib.modules.coder.syntax.tree import Node

Problems = Iterator[tuple[str, Node]]  # a rule, and the node that breaks it


def inner(node: Node) -> Node:
    """An expression without its parentheses."""
    while node.kind == "parenthesized_expression" and node.parts:
        node = node.parts[0]
    return node


def operator(node: Node) -> str:
    return found.kind if (found := node.field("operator")) else ""


def tokens(node: Node) -> tuple[str, ...]:
    """What makes two expressions the same, whatever their layout and quotation marks."""
    leaves = (one for one in inner(node).walk() if not one.children and one.kind != "comment")
    return tuple('"' if leaf.kind == "'" else leaf.text for leaf in leaves)


def own_code(node: Node) -> Iterator[Node]:
    """The nodes that run as part of this one: not those of the functions and classes inside it."""
    return node.walk(skip=lambda one: one.kind in kinds.SCOPES or one.kind == "class_body")
