"""What a flowchart holds: nodes, the arrows between them, and groups."""

import re
from dataclasses import dataclass, field, replace
from html import unescape

from toolcrib.core.errors import ToolError

MAX_NODES, MAX_EDGES, MAX_GROUPS, MAX_LABEL = 100, 200, 30, 200
QUOTED = r'"[^"\n]{1,400}"'

_ENDS = {"start", "begin", "end", "stop", "done", "finish"}


@dataclass(frozen=True, eq=False)
class Group:
    title: str
    parent: "Group | None" = None

    def holds(self, inner: "Group | None") -> bool:
        return inner is self or (inner is not None and self.holds(inner.parent))


@dataclass
class Node:
    label: str
    shape: str | None = None
    group: Group | None = None

    @property
    def kind(self) -> str:
        word = self.label.lower()
        asks = word.endswith(("?", "？")) or word in ("decision", "decide")
        return self.shape or ("decision" if asks else "terminal" if word in _ENDS else "step")


@dataclass(frozen=True)
class Edge:
    source: int | Group
    target: int | Group
    label: str = ""
    dashed: bool = False
    heads: int = 1
    thick: bool = False
    hidden: bool = False  # it only places one end after the other


@dataclass
class Diagram:
    title: str = ""
    sideways: bool | None = None
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)  # an outer one before those in it
    notices: list[str] = field(default_factory=list)
    _numbers: dict[str, int] = field(default_factory=dict)

    def node(self, key: str, label: str | None = None, shape: str | None = None) -> int:
        """The number of the node with this key, which is added if it is new."""
        number = self._numbers.setdefault(key, len(self.nodes))
        if number == len(self.nodes):
            self.nodes.append(Node(checked_label(key if label is None else label), shape))
        elif shape:
            self.nodes[number] = replace(self.nodes[number], label=checked_label(label or key), shape=shape)
        if len(self.nodes) > MAX_NODES:
            raise ToolError("too_large", f"A flowchart can have {MAX_NODES} nodes. Split it.")
        return number

    def members(self, end: int | Group) -> tuple[int, ...]:
        if isinstance(end, int):
            return (end,)
        return tuple(number for number, node in enumerate(self.nodes) if end.holds(node.group))

    def connect(self, edge: Edge) -> None:
        if edge not in self.edges:
            self.edges.append(edge)
        if len(self.edges) > MAX_EDGES:
            raise ToolError("too_large", f"A flowchart can have {MAX_EDGES} arrows. Split it.")


def checked_label(text: str) -> str:
    if len(text) > MAX_LABEL:
        raise ToolError("too_large", f"The label {text[:40]!r}… is over {MAX_LABEL} characters. Shorten it.")
    return text


def unquote(text: str) -> str:
    text = text.strip()
    return text[1:-1].strip() if re.fullmatch(r'"[^"]*"|\'[^\']*\'|“[^”]*”', text) else text


def mermaid_label(text: str) -> str:
    """Mermaid's quotes, line breaks and `#35;` entities, as plain text."""
    text = re.sub(r"(?i)<br ?/?>", "\n", re.sub(r"^`(.*)`$", r"\1", unquote(text)))
    return checked_label(re.sub(r"(?<!&)#(\d{1,7}|[a-z]{2,8});", _entity, text))


def _entity(found: re.Match[str]) -> str:
    written = f"&{'#' * found[1].isdigit()}{found[1]};"
    return found[0] if (character := unescape(written)) == written else character
