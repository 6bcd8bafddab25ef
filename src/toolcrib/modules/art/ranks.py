"""The first step of a layered layout: which rank each node gets, and which arrows have to run upwards."""

from graphlib import TopologicalSorter
from itertools import product
from typing import NamedTuple

Nodes = tuple[int, ...]  # an arrow's end: one node, or all those of a group


class Span(NamedTuple):
    upper: int
    lower: int
    upwards: bool


def rank(count: int, links: list[tuple[Nodes, Nodes]], groups: list[Nodes]) -> tuple[list[int], list[Span]]:
    """Each node's rank, and the two nodes between which each link runs. Inner groups come first."""
    plain = [(source[0], target[0]) for source, target in links if len(source) == len(target) == 1]
    closing = _closing_links(count, plain)
    below: list[list[int]] = [[] for _ in range(count)]
    for one, other in plain:
        upper, lower = (other, one) if (one, other) in closing else (one, other)
        below[upper].append(lower)
    ends = [_ordered(below, source, target) for source, target in links]
    ranks = _ranks(below)
    linked = {node for node, lowers in enumerate(below) if lowers}.union(*below)
    for members in groups:  # a node without arrows stays beside the rest of its group
        if placed := linked.intersection(members):
            for node in set(members) - linked:
                ranks[node] = min(ranks[member] for member in placed)
            linked.update(members)
    spans = []
    for (uppers, lowers), (_, target) in zip(ends, links, strict=True):
        upper, lower = max(uppers, key=ranks.__getitem__), min(lowers, key=ranks.__getitem__)
        spans.append(Span(upper, lower, upper in target))
    return ranks, spans


def _ordered(below: list[list[int]], source: Nodes, target: Nodes) -> tuple[Nodes, Nodes]:
    """Puts one end wholly above the other, or where other arrows forbid that, one node of each."""
    for uppers, lowers in ((source, target), (target, source), (source[:1], target[:1]), (target[:1], source[:1])):
        if _reached(below, lowers).isdisjoint(uppers):
            break
    for upper, lower in product(uppers, lowers):
        if lower not in below[upper]:
            below[upper].append(lower)
    return uppers, lowers


def _reached(below: list[list[int]], starts: Nodes) -> set[int]:
    seen, waiting = set(starts), list(starts)
    while waiting:
        fresh = set(below[waiting.pop()]) - seen
        seen |= fresh
        waiting += fresh
    return seen


def _closing_links(count: int, links: list[tuple[int, int]]) -> set[tuple[int, int]]:
    """The links that close a cycle, reading from the first node on."""
    closing, seen = set(), set()

    def visit(node: int, trail: set[int]) -> None:
        seen.add(node)
        for source, target in links:
            if source == node and target in trail:
                closing.add((source, target))
            elif source == node and target not in seen:
                visit(target, trail | {target})

    for node in range(count):
        if node not in seen:
            visit(node, {node})
    return closing


def _ranks(below: list[list[int]]) -> list[int]:
    parents: dict[int, list[int]] = {node: [] for node in range(len(below))}
    for upper, lowers in enumerate(below):
        for lower in lowers:
            parents[lower].append(upper)
    order = list(TopologicalSorter(parents).static_order())
    ranks = [0] * len(below)
    for node in order:
        ranks[node] = max((ranks[parent] + 1 for parent in parents[node]), default=0)
    for node in reversed(order):  # a late input belongs just above what it feeds
        if len(below[node]) > len(parents[node]):
            ranks[node] = min(ranks[child] for child in below[node]) - 1
    return ranks
