"""The parts of Mermaid's flowchart syntax that plain arrow lines lack: statements, links, shapes and subgraphs."""

import re
from typing import NamedTuple

from toolcrib.core.errors import ToolError
from toolcrib.modules.art.diagram import MAX_GROUPS, QUOTED, Diagram, Group, mermaid_label, unquote

# Longer brackets come first. After each shape stand its names in the form `id@{ shape: name }`.
_SHAPES = {
    ("(((", ")))"): ("double circle", "dbl-circ", "double-circle"),
    ("((", "))"): ("circle", "circ", "sm-circ", "start"),
    ("([", "])"): ("terminal", "stadium", "pill"),
    ("[(", ")]"): ("database", "cyl", "cylinder", "db"),
    ("[[", "]]"): ("subroutine", "fr-rect", "subproc", "subprocess"),
    ("{{", "}}"): ("hexagon", "hex", "prepare"),
    ("[/", "/]"): ("lean right", "lean-r", "lean-right", "in-out"),
    ("[\\", "\\]"): ("lean left", "lean-l", "lean-left", "out-in"),
    ("[/", "\\]"): ("trapezoid", "trap-b", "priority"),
    ("[\\", "/]"): ("funnel", "trap-t", "inv-trapezoid", "manual"),
    ("[", "]"): ("step", "rect", "rectangle", "proc", "process"),
    ("(", ")"): ("rounded", "event"),
    ("{", "}"): ("decision", "diam", "diamond", "question"),
    (">", "]"): ("flag", "odd"),
}
_NAMED_SHAPES = {name: names[0] for names in _SHAPES.values() for name in names}
_CLASS = re.compile(r":::[\w-]+$")
_SUBGRAPH = re.compile(r"subgraph (?:(?P<key>[\w.-]+) ?\[(?P<title>.*)\]|(?P<both>.+))")

# Text in quotes or brackets is a label, whatever marks it holds.
ENCLOSED = "|".join(
    [QUOTED, *(rf"\{a}(?:{QUOTED}|[^\{a}\{b}]){{0,400}}+\{b}" for a, b in ("[]", "()", "{}"))],
)
_TIP = r"(?:>>?|[ox](?=[\ |A-Z]))"
_SOLID = rf"-{{2,20}}{_TIP}|-{{3,20}}|={{2,20}}{_TIP}|={{3,20}}"
_DOTTED = rf"\.{{1,20}}-{_TIP}?"
# For a verbose pattern: a link marked at both ends, a bare link, and a link around its text.
LINK = rf"""(?<=\ )[ox](?:-{{2,20}}|={{2,20}}|-\.{{1,20}}-)[ox](?=[\ |])
    | <?(?:{_SOLID}|-{_DOTTED}|~{{3,20}})
    | <?(?:--|==|-\.)(?P<text>(?>{QUOTED}|.){{1,200}}?)(?:{_SOLID}|-?{_DOTTED})"""


def split_statements(lines: list[str]) -> list[str]:
    """Statements end at a line's end or a `;`, but a quoted label may run over several lines."""
    text = re.sub(r'(?<=[\[({])"[^"]{1,400}"(?=[\])}])', lambda label: label[0].replace("\n", "<br>"), "\n".join(lines))
    pieces = (
        found[1] or ""
        for line in text.split("\n")
        for found in re.finditer(rf"%%.*|((?:{ENCLOSED}|\|[^|]{{0,200}}\||&#?\w{{1,8}};|(?!%%)[^;])+)", line)
    )
    return [piece.strip() for piece in pieces if piece.strip()]


class ShapedNode(NamedTuple):
    key: str
    label: str
    shape: str
    opening: str


def shaped_node(text: str) -> ShapedNode | None:
    if not (found := re.fullmatch(r"([\w.-]{1,60}) ?([\[({>].{2,})", _CLASS.sub("", text))):
        return None
    for (opening, closing), (shape, *_) in _SHAPES.items():
        inside = found[2][len(opening) : -len(closing)]
        if inside and found[2].startswith(opening) and found[2].endswith(closing):
            return ShapedNode(found[1], mermaid_label(inside), shape, opening)
    return None


class Subgraphs:
    """Follows a flowchart's statements, and puts each node in the first subgraph to close that mentions it."""

    def __init__(self, diagram: Diagram, statements: list[str]) -> None:
        """An arrow may name a subgraph before it opens, so all are made first."""
        self._diagram = diagram
        self._named: dict[str, Group] = {}
        parents: list[Group | None] = [None]
        for statement in statements:
            if opened := _SUBGRAPH.fullmatch(statement):
                group = Group(mermaid_label(opened["both"] or opened["title"]), parents[-1])
                self._named.setdefault(unquote(opened["both"] or opened["key"]), group)
                diagram.groups.append(group)
                parents.append(group)
            elif statement == "end" and not parents.pop():
                raise ToolError("invalid_arguments", "An `end` closes no subgraph. As a node's name, write End.")
        if unclosed := parents[-1]:
            raise ToolError("invalid_arguments", f"The subgraph {unclosed.title!r} has no `end`.")
        if len(diagram.groups) > MAX_GROUPS:
            raise ToolError("too_large", f"A flowchart can have {MAX_GROUPS} subgraphs. Split it.")
        self._unopened = iter(diagram.groups)
        self._open: list[tuple[Group, list[int]]] = []

    def follow(self, statement: str) -> bool:
        """Whether the statement opened or closed a subgraph."""
        if statement == "end":
            group, mentioned = self._open.pop()
            for node in (self._diagram.nodes[number] for number in mentioned):
                node.group = node.group or group
        elif _SUBGRAPH.fullmatch(statement):
            self._open.append((next(self._unopened), []))
        else:
            return False
        return True

    def mention(self, text: str) -> int | Group:
        key = unquote(_CLASS.sub("", text))
        if shaped := shaped_node(text) or self._described_node(key):
            number = self._diagram.node(shaped.key, shaped.label, shaped.shape)
        elif key in self._named:
            return self._named[key]
        elif re.search(r"--|[|\[\](){}]", re.sub(ENCLOSED, "", text)):
            raise ToolError(
                "invalid_arguments",
                f'Can\'t read {text[:80]!r} as a node. Close each bracket and arrow, or quote the label: A["text"].',
            )
        else:
            number = self._diagram.node(key)
        if self._open:
            self._open[-1][1].append(number)
        return number

    def _described_node(self, text: str) -> ShapedNode | None:
        if not (found := re.fullmatch(r"([\w.-]{1,60})@\{(.*)\}", text)):
            return None
        given = {name: unquote(value) for name, value in re.findall(r'(\w+): ?("[^"]*"|[^,]+)', found[2])}
        if (name := given.get("shape", "rect")) not in _NAMED_SHAPES:
            self._diagram.notices.append(f"The shape {name[:40]!r} is drawn as a box.")
        return ShapedNode(found[1], mermaid_label(given.get("label", found[1])), _NAMED_SHAPES.get(name, "step"), "@")

    def finish(self) -> None:
        diagram = self._diagram
        for place, group in reversed(list(enumerate(diagram.groups))):
            if not diagram.members(group):  # an empty one still needs room
                diagram.nodes[diagram.node(f"\0{place}", "", "blank")].group = group
        for edge in list(diagram.edges):
            groups = [end for end in (edge.source, edge.target) if isinstance(end, Group)]
            if groups and set(diagram.members(edge.source)) & set(diagram.members(edge.target)):
                diagram.edges.remove(edge)
                diagram.notices.append(f"An arrow between the group {groups[0].title!r} and its inside is left out.")
