"""Reading a flowchart from a list of steps, arrow lines or plain Mermaid."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from toolcrib.core.errors import ToolError
from toolcrib.modules.art.diagram import QUOTED, Diagram, Edge, Group, checked_label, mermaid_label, unquote
from toolcrib.modules.art.mermaid import ENCLOSED, LINK, Subgraphs, shaped_node, split_statements

_BRACKETED = r"\([^()]{0,200}\)|(?<=\w)\[[^\[\]]{0,200}\]|(?<=\w)\{[^{}]{0,200}\}"
_HEAD = r"(?:-{1,4}>>?|={1,3}>|[→⟶⇒➔➜])"
_PLAIN_ARROW = rf"""<(?:-{{1,3}}|==|-\.-)> | ↔ | -\.{{1,3}}-> | {_HEAD} | (?<=\ )(?:-\.-|===|~~~|--[ox])(?=[ |])
    | (?<=\ )<-{{1,2}}(?=\ ) | ← | (?<!-)---(?=[\w |])
    | (?:--|(?<=\ )-(?=\S)|(?<=\ )==(?=\ )|-\.)(?P<inline>[^-=>\n](?:[^->\n]|-(?=\w)){{0,200}}?)(?:-{{1,3}}>|==>)"""
_PIPED = r"(?:\ ?\|(?P<piped>[^|\n]{0,200})\|)?"
# Both first match the text in which an arrow is no arrow, and then leave the group `arrow` empty.
_ARROW = re.compile(rf"{QUOTED} | (?<=\w)\[[^\[\]\n>]{{0,200}}\] | (?P<arrow>{_PLAIN_ARROW}){_PIPED}", re.X)
_MERMAID_ARROW = re.compile(rf"{ENCLOSED} | (?:(?<=\ )\w{{1,60}}@)?(?P<arrow>{LINK} | {_PLAIN_ARROW}){_PIPED}", re.X)
_HEADER = re.compile(
    r"(?i)(?P<mermaid>(?:graph|flowchart) (?:TD|TB|BT|LR|RL)\b|graph(?=;?$))[ ;:]*"
    r"|(?:[\w-]+ ){0,6}?(?:flow ?chart|flow-chart|diagram|workflow|state machine"
    r"|(?:process|user|data) flow|flow(?=:))\b"
    r"(?P<about>(?:[^:\n>→←]){0,200})(?::|$)"
    r"|(?:\w+ ){0,6}?flow ?chart (?:(?:of|for|showing|with) )?(?=\w)"
)
_EDGE_NOTE = re.compile(r"""(?:: (?P<a>.+)| \[(?:label ?= ?)?(?P<b>[^\[\]]+)\]| \((?P<c>(?i:yes|no|true|false))\))$""")
_STYLING = re.compile(
    r"(?:classDef|class|style|linkStyle|click|direction) |acc(?:Title|Descr)\b|\w+@\{ ?(?:animat|curve)"
)
_ONLY_IN_MERMAID = re.compile(r"(?:classDef|style|linkStyle) \S+ [\w-]+:\S")
_BULLET = re.compile(r"^(?:[-*•]|\d{1,3}[.)]) ")


def split_list(text: str, separators: str = ",;，、；") -> list[str]:
    """Split at separators outside quotes and brackets. The `;` that ends an entity such as `&amp;` is none."""
    pieces = re.findall(rf"(?:{QUOTED}|{_BRACKETED}|&#?\w{{1,8}};|[^{separators}])+", text)
    return [piece.strip() for piece in pieces if piece.strip()]


def has_arrow(text: str) -> bool:
    return any(found["arrow"] for found in _ARROW.finditer(text))


def parse_diagram(lines: list[str]) -> Diagram:
    diagram = Diagram()
    lines = [line for line in lines if not line.startswith(("%%", "//"))] or [""]
    header = _HEADER.match(lines[0])
    if header:
        _read_header(diagram, header)
        lines = [line for line in (lines[0][header.end() :].strip(), *lines[1:]) if line]
    has_subgraph = "end" in lines and any(map(_opens_subgraph, lines))
    mermaid = bool(header and header["mermaid"]) or has_subgraph or any(map(_ONLY_IN_MERMAID.match, lines))
    if mermaid or any(map(has_arrow, lines)):
        _read_arrows(diagram, lines, mermaid)
    else:
        _read_steps(diagram, lines, header[0] if header else "")
    if not diagram.nodes:
        raise ToolError(
            "invalid_arguments",
            "The flowchart has no steps. Write 'flowchart: plan, build, ship', or lines such as 'a -> b: label'.",
        )
    return diagram


def _opens_subgraph(line: str) -> bool:
    return line.startswith("subgraph ")


def _read_header(diagram: Diagram, header: re.Match[str]) -> None:
    if re.search(r"(?i)\b(LR|RL|left[ -]to[ -]right|horizontal(ly)?)\b", header[0]):
        diagram.sideways = True
    elif re.search(r"(?i)\b(TD|TB|BT|top[ -](to[ -]bottom|down)|vertical(ly)?)\b", header[0]):
        diagram.sideways = False
    if header["mermaid"] and header["mermaid"][-2:].upper() in ("RL", "BT"):
        diagram.notices.append("Flowcharts run downwards or to the right, so the direction was reversed.")
    if title := re.search(r'"([^"]+)"|\b(?:titled|called) (.+)', header["about"] or ""):
        diagram.title = unquote(title[1] or title[2])


def _read_steps(diagram: Diagram, lines: list[str], header: str) -> None:
    if not lines and (
        inline := re.search(r"(?i)\b(?:steps|stages|with|of|for) ((?:(?!steps|stages)[^,])+,.+)", header)
    ):
        lines = [inline[1]]
    if len(lines) == 1:
        lines = split_list(re.sub(r"(?i),? (?:and )?then |, and ", ", ", lines[0].removesuffix(".")))
    steps = [unquote(_BULLET.sub("", line)) for line in lines]
    stated = re.search(r"(?i)\b([0-9]{1,4})[ -](?:step|stage|node)", header)
    if stated and not steps:
        steps = [f"Step {place}" for place in range(1, int(stated[1]) + 1)]
        diagram.notices.append("The steps have no names, so they are numbered. List them after a colon.")
    if stated and int(stated[1]) == len(steps) + 1 and steps:
        steps[-1:] = steps[-1].rsplit(" and ", 1)
    if stated and steps and int(stated[1]) != len(steps):
        diagram.notices.append(f"The description says {stated[1]} steps but lists {len(steps)}; those are drawn.")
    for place, step in enumerate(filter(None, steps)):
        diagram.node(str(place), step)
        if place:
            diagram.connect(Edge(place - 1, place))


class _Statement(NamedTuple):
    names: list[str]  # the text before, between and after the arrows
    arrows: list[re.Match[str]]


def _statements(lines: list[str], mermaid: bool) -> Iterator[_Statement]:
    lines = [_BULLET.sub("", line) for line in lines]
    for text in split_statements(lines) if mermaid else chain.from_iterable(map(_plain_statements, lines)):
        found = () if mermaid and _opens_subgraph(text) else (_MERMAID_ARROW if mermaid else _ARROW).finditer(text)
        arrows = [each for each in found if each["arrow"]]
        starts, ends = [0, *(a.end() for a in arrows)], [*(a.start() for a in arrows), len(text)]
        yield _Statement([text[start:end].strip() for start, end in zip(starts, ends, strict=True)], arrows)


def _plain_statements(line: str) -> list[str]:
    """A `;` is part of a label unless there is an arrow on each side of it."""
    parts = split_list(line, ";")
    return parts if all(map(has_arrow, parts)) else [line]


def _read_arrows(diagram: Diagram, lines: list[str], mermaid: bool) -> None:
    statements = list(_statements(lines, mermaid))
    subgraphs = Subgraphs(diagram, [names[0] for names, arrows in statements if not arrows]) if mermaid else None
    mentions = Counter(_name_of(item) for names, _ in statements for text in names for item in split_list(text))
    for statement in statements:
        alone = "" if statement.arrows else statement.names[0]
        if subgraphs and subgraphs.follow(alone):
            continue
        if mermaid and _STYLING.match(alone):
            diagram.notices.append("Mermaid's styles, links and the directions of single subgraphs are not applied.")
        elif title := re.fullmatch(r"(?i)title: ?(.+)|(.+):", alone):
            diagram.title = checked_label(unquote(title[1] or title[2]))
        else:
            _read_chain(diagram, statement, subgraphs, mentions)
    if subgraphs:
        subgraphs.finish()


def _name_of(text: str) -> str:
    return text.partition(": ")[0].casefold()


def _read_chain(diagram: Diagram, statement: _Statement, subgraphs: Subgraphs | None, mentions: Counter[str]) -> None:
    """Adds the nodes and arrows of 'a -> b -> c'. Only Mermaid has `subgraphs`."""
    names, arrows = statement
    if not all(map(unquote, names)):
        raise ToolError("invalid_arguments", f"An arrow needs a node at each end: {' -> '.join(names)[:80]!r}.")
    names_hold_colons = ": " in names[0] and not names[0].startswith('"')  # "Step 1: mix -> Step 2: bake"
    sources = _nodes(diagram, names[0], subgraphs)
    for place, arrow in enumerate(arrows, 1):
        name, following, pieces = names[place], None, split_list(names[place])
        # In "a -> b, b -> c" the comma starts a new statement; in "a -> wash, rinse -> b" it doesn't.
        if place < len(arrows) and len(pieces) == 2 and any(mentions[_name_of(piece)] > 1 for piece in pieces):
            name, following = pieces
        label = (arrow["piped"] or arrow["inline"] or arrow.groupdict().get("text") or "").strip(" .")
        ends_here = following or place == len(arrows)
        if ends_here and not (label or subgraphs or names_hold_colons) and (note := _edge_note(name)):
            name, label = note
        label = mermaid_label(label) if subgraphs else checked_label(unquote(label))
        targets = _nodes(diagram, name, subgraphs)
        _join(diagram, sources, targets, arrow["arrow"], label)
        sources = _nodes(diagram, following, subgraphs) if following else targets


def _edge_note(text: str) -> tuple[str, str] | None:
    """Split 'target: label' or 'target [label]'."""
    shielded = re.match(rf"{QUOTED}|\w+[\[{{].*?[\]}}]|.", text)
    note = _EDGE_NOTE.search(text, shielded.end() if shielded else 0)
    return (text[: note.start()].strip(), note["a"] or note["b"] or note["c"]) if note else None


def _nodes(diagram: Diagram, text: str, subgraphs: Subgraphs | None) -> list[int | Group]:
    if subgraphs:
        return list(dict.fromkeys(map(subgraphs.mention, split_list(text, "&"))))
    if shaped := shaped_node(text):
        # Outside Mermaid, parse(input) and rows[0] are labels, while A(go) and start[Begin] name a node.
        is_code = shaped.opening == "(" or (shaped.opening == "[" and not re.search(r'\[[A-Z"]|\[.* ', text))
        spaced = text[len(shaped.key)] in " >"
        if re.fullmatch(r"[A-Z]\d{0,3}", shaped.key) or not (is_code or spaced):
            return [diagram.node(shaped.key.casefold(), shaped.label, shaped.shape)]
    return [diagram.node(unquote(text).casefold(), unquote(text))]


def _join(diagram: Diagram, sources: list[int | Group], targets: list[int | Group], arrow: str, label: str) -> None:
    at_start, at_end = arrow[0] in "<ox←↔", arrow[-1] not in "-=~←"
    if at_start and not at_end:
        sources, targets = targets, sources
    if arrow[-1] in "ox":
        diagram.notices.append("An arrow's circle or cross is drawn as an ordinary head.")
    heads, style = at_start + at_end, arrow.lstrip("<ox")[:2]
    for source in sources:
        for target in targets:
            diagram.connect(Edge(source, target, label, style == "-.", heads, style == "==", style == "~~"))
