"""Reading a flowchart from a list of steps, arrow lines or plain Mermaid."""

import re
from collections import Counter

from toolcrib.core.errors import ToolError
from toolcrib.modules.art.diagram import Diagram, Edge, Group, checked_label, mermaid_label, unquote
from toolcrib.modules.art.mermaid import Subgraphs, shaped_node

_QUOTED = r'"[^"\n]{1,400}"'
_BRACKETED = r"\([^()]{0,200}\)|(?<=\w)\[[^\[\]]{0,200}\]|(?<=\w)\{[^{}]{0,200}\}"
_HEAD = r"(?:-{1,4}>>?|={1,3}>|[→⟶⇒➔➜])"
_ARROW = re.compile(
    rf"""{_QUOTED} | (?<=\w)\[[^\[\]\n>]{{0,200}}\]
    | (?P<arrow><(?:-{{1,3}}|==|-\.-)> | ↔ | -\.{{1,3}}-> | {_HEAD} | (?<=\ )(?:-\.-|===|~~~|--[ox])(?=[ |])
        | (?<=\ )<-{{1,2}}(?=\ ) | ← | (?<!-)---(?=[\w |])
        | (?:--|(?<=\ )-(?=\S)|(?<=\ )==(?=\ )|-\.)(?P<inline>[^-=>\n](?:[^->\n]|-(?=\w)){{0,200}}?)(?:-{{1,3}}>|==>)
      )(?:\ ?\|(?P<piped>[^|\n]{{0,200}})\|)?""",
    re.X,
)
_HEADER = re.compile(
    r"(?i)(?P<mermaid>(?:graph|flowchart) (?:TD|TB|BT|LR|RL)\b)[ ;:]*"
    r"|(?:[\w-]+ ){0,6}?(?:flow ?chart|flow-chart|diagram|workflow|state machine"
    r"|(?:process|user|data) flow|flow(?=:))\b"
    r"(?P<about>(?:[^:\n>→←]){0,200})(?::|$)"
    r"|(?:\w+ ){0,6}?flow ?chart (?:(?:of|for|showing|with) )?(?=\w)"
)
_EDGE_NOTE = re.compile(r"""(?:: (?P<a>.+)| \[(?:label ?= ?)?(?P<b>[^\[\]]+)\]| \((?P<c>(?i:yes|no|true|false))\))$""")
_STYLING = re.compile(r"(?:classDef|class|style|linkStyle|click|direction) |acc(?:Title|Descr)\b")


def split_list(text: str, separators: str = ",;，、；") -> list[str]:
    """Split at separators outside quotes and brackets. The `;` that ends an entity such as `&amp;` is none."""
    pieces = re.findall(rf"(?:{_QUOTED}|{_BRACKETED}|&#?\w{{1,8}};|[^{separators}])+", text)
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
    mermaid = bool(header and header["mermaid"]) or ("end" in lines and any(map(_opens_subgraph, lines)))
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
    steps = [unquote(re.sub(r"^(?:[-*•]|\d{1,3}[.)]) ", "", line)) for line in lines]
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


def _cut(statement: str) -> tuple[list[str], list[re.Match[str]]]:
    """The text between a statement's arrows, and the arrows."""
    arrows = [found for found in _ARROW.finditer(statement) if found["arrow"]]
    starts, ends = [0, *(a.end() for a in arrows)], [*(a.start() for a in arrows), len(statement)]
    return [statement[start:end].strip() for start, end in zip(starts, ends, strict=True)], arrows


def _read_arrows(diagram: Diagram, lines: list[str], mermaid: bool) -> None:
    statements = []
    for line in lines:
        line = re.sub(r"^(?:[-*•]|\d{1,3}[.)]) ", "", line)
        parts = [line] if not mermaid and not all(map(has_arrow, split_list(line, ";"))) else split_list(line, ";")
        statements += [([part], []) if mermaid and _opens_subgraph(part) else _cut(part) for part in parts]
    subgraphs = Subgraphs(diagram, [names[0] for names, arrows in statements if not arrows]) if mermaid else None
    mentions = Counter(
        name.partition(": ")[0].casefold() for names, _ in statements for text in names for name in split_list(text)
    )
    for names, arrows in statements:
        if subgraphs and not arrows and subgraphs.follow(names[0]):
            continue
        if mermaid and not arrows and _STYLING.match(names[0]):
            diagram.notices.append("Mermaid's styles, links and the directions of single subgraphs are not applied.")
            continue
        if not arrows and (title := re.fullmatch(r"(?i)title: ?(.+)|(.+):", names[0])):
            diagram.title = checked_label(unquote(title[1] or title[2]))
            continue
        if not all(map(unquote, names)):
            raise ToolError("invalid_arguments", f"An arrow needs a node at each end: {' -> '.join(names)[:80]!r}.")
        sources = _nodes(diagram, names[0], subgraphs)
        for place, arrow in enumerate(arrows, 1):
            name, following = names[place], None
            # In "a -> b, b -> c" the comma starts a new statement; in "a -> wash, rinse -> b" it doesn't.
            pieces = split_list(name)
            if (
                place < len(arrows)
                and len(pieces) == 2
                and any(mentions[p.partition(": ")[0].casefold()] > 1 for p in pieces)
            ):
                name, following = pieces
            label = (arrow["piped"] or arrow["inline"] or "").strip(" .")
            ends_here = following or place == len(arrows)
            names_hold_colons = ": " in names[0] and not names[0].startswith('"')  # "Step 1: mix -> Step 2: bake"
            if ends_here and not (label or mermaid or names_hold_colons) and (note := _edge_note(name)):
                name, label = note
            targets = _nodes(diagram, name, subgraphs)
            _join(
                diagram,
                sources,
                targets,
                arrow["arrow"],
                mermaid_label(label) if mermaid else checked_label(unquote(label)),
            )
            sources = _nodes(diagram, following, subgraphs) if following else targets
    if subgraphs:
        subgraphs.finish()


def _edge_note(text: str) -> tuple[str, str] | None:
    """Split 'target: label' or 'target [label]'."""
    shielded = re.match(rf"{_QUOTED}|\w+[\[{{].*?[\]}}]|.", text)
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
    heads = 0 if arrow in ("---", "-.-", "===", "~~~") else 2 if re.fullmatch("<[-=.]+>|↔", arrow) else 1
    if arrow in ("<-", "<--", "←"):
        sources, targets = targets, sources
    if arrow in ("--o", "--x"):
        diagram.notices.append("An arrow's circle or cross is drawn as an ordinary head.")
    style = arrow.lstrip("<")[:2]
    for source in sources:
        for target in targets:
            diagram.connect(Edge(source, target, label, style == "-.", heads, style == "==", style == "~~"))
