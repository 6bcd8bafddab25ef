"""Telling which kind of picture a description asks for."""

import re
from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.art.chart_data import parse_chart
from toolcrib.modules.art.charts import COLORS, draw_bars, draw_lines, draw_pie
from toolcrib.modules.art.diagram import checked_label, unquote
from toolcrib.modules.art.diagram_text import has_arrow, parse_diagram
from toolcrib.modules.art.flowchart import draw_flowchart
from toolcrib.modules.art.ornaments import draw_badge, draw_pattern, pattern_named
from toolcrib.modules.art.preview import attach_preview
from toolcrib.modules.art.sequence import Message, parse_sequence
from toolcrib.modules.art.sequence_chart import draw_sequence
from toolcrib.modules.art.svg import Drawing
from toolcrib.modules.art.theme_words import read_wishes

_FORMS = (
    "flowchart with 4 steps: input, process, decision, output",
    "start -> valid?\nvalid? -> save: yes\nvalid? -> start: no",
    "sequenceDiagram\nWeb->>API: POST /orders\nAPI-->>Web: 201",
    "bar chart of Sales: Q1 120, Q2 -15, Q3 90",
    "line chart of Users: 2021 1.2k, 2022 3k, 2024 8k",
    "pie chart: Rent 50, Food 30, Other 20",
    "badge: build | passing",
    "pattern: teal hexagons on cream",
)
_KIND = re.compile(
    r"(?i)(?P<before>(?:[#\w,'-]+ ){0,8}?)(?:"
    r"(?P<chart>bar|column|line|pie|donut|doughnut)"
    r"(?:[ -]?(?:chart|graph|plot|diagram)\b|(?=:)|(?<=^pie)(?= title | showData|$))"
    r"|(?P<flowchart>flow[ -]?chart|diagram|workflow|state machine|(?:process|user|data) flow|flow(?=:)"
    r"|graph (?:TD|TB|BT|LR|RL))\b"
    r"|(?P<badge>badge)\b)"
)
_SEQUENCE = re.compile(r"(?i)(?:\w+ ){0,3}sequence ?diagram\b[:; ]*(?:(?:of|for|showing) (?P<title>[^:]+):?)?")
_MERMAID_PIE = re.compile(r"pie(?: showData)?(?:\s+title:? (?P<title>.+))?\n")
_OTHER_DIAGRAM = re.compile(
    r"(?i)(?:\w+ ){0,3}(?:class|venn|er|gantt) ?diagram|stateDiagram|digraph\b.*\{|@start\w+"
    r"|(?:\w+-beta|xychart|quadrantChart|requirementDiagram|zenuml)(?: horizontal)?$"
)
# Mermaid's settings and its description for screen readers, both of which may span lines.
_UNDRAWN_BLOCK = re.compile(r"(?m)^[ \t]*(?:%%\{[^%]*\}%%|accDescr *\{[^{}]*\})")


def _lines(description: str) -> list[str]:
    """The lines that say something. Tabs stay, since they may separate a table's cells."""
    text = _UNDRAWN_BLOCK.sub("", re.sub("[\x00-\x08\x0e-\x1f\ufeff]", "", description))
    if "\n" not in text:  # a caller that escaped its line breaks twice
        text = re.sub(r"\\n(?=[^\\]{1,200}->)", "\n", text)
    lines = (re.sub(r"[^\S\t]+", " ", line).strip(" ") for line in text.splitlines())
    return [line for line in lines if line.strip() and not line.lstrip().startswith(("```", "%%"))] or [""]


def _without_tabs(lines: list[str]) -> list[str]:
    return [" ".join(line.split()) for line in lines]


def _without_front_matter(lines: list[str]) -> tuple[list[str], str]:
    """Mermaid's block between two `---` lines is dropped, but for its title."""
    bare = _without_tabs(lines)
    if bare[0] != "---" or "---" not in bare[1:-1]:
        return lines, ""
    end = bare.index("---", 1)
    titles = [line.removeprefix("title:") for line in bare[1:end] if line.startswith("title:")]
    return lines[end + 1 :], checked_label(unquote("".join(titles[:1])))


def _sequence(ctx: ReadContext, lines: list[str], title: str) -> tuple[Drawing, Result]:
    sequence = parse_sequence(lines)
    sequence.title = sequence.title or title
    for notice in sequence.notices:
        ctx.notice(notice)
    messages = sum(isinstance(step, Message) for step in sequence.steps)
    return draw_sequence(sequence), {
        "kind": "sequence",
        "participants": len(sequence.participants),
        "messages": messages,
    }


def _flowchart(
    ctx: ReadContext, lines: list[str], title: str, width: int | None, height: int | None
) -> tuple[Drawing, Result]:
    diagram = parse_diagram(lines)
    diagram.title = diagram.title or title
    drawing = draw_flowchart(diagram, width, height)
    for notice in diagram.notices:
        ctx.notice(notice)
    nodes = sum(node.kind != "blank" for node in diagram.nodes)
    return drawing, {"kind": "flowchart", "nodes": nodes, "edges": len(diagram.edges), "groups": len(diagram.groups)}


def _chart(
    ctx: ReadContext, kind: re.Match[str], lines: list[str], title: str, width: int, height: int
) -> tuple[Drawing, Result]:
    text = "\n".join(_without_tabs(lines))
    if pie := _MERMAID_PIE.match(text):
        data = parse_chart(["", *text[pie.end() :].split("\n")])
        title = checked_label(unquote(pie["title"] or title))
    else:
        data = parse_chart([kind.string[kind.end() :], *lines[1:]])
    data.title = data.title or title
    shape, before = kind["chart"].lower(), kind["before"].lower()
    colors = [*read_wishes(before).named, *COLORS]
    if "stacked" in before and shape == "line":
        ctx.notice("Only bars are stacked; each line is drawn at its own values.")
    for notice in data.notices:
        ctx.notice(notice)
    if shape in ("bar", "column"):
        drawing, shape = draw_bars(data, width, height, colors, "horizontal" in before, "stacked" in before), "bar"
    elif shape == "line":
        drawing = draw_lines(data, width, height, colors)
    else:
        drawing, shape = draw_pie(data, width, height, donut=shape != "pie"), "pie"
    return drawing, {"kind": shape, "labels": data.labels, "series": data.series}


def _draw(ctx: ReadContext, description: str, width: int | None, height: int | None) -> tuple[Drawing, Result]:
    with_tabs, title = _without_front_matter(_lines(description))
    lines = _without_tabs(with_tabs)
    if header := _SEQUENCE.match(lines[0]):
        body = [*lines[0][header.end() :].split(";"), *lines[1:]]
        return _sequence(ctx, body, title or checked_label(unquote(header["title"] or "")))
    kind = _KIND.match(with_tabs[0].strip())
    arrows = any(map(has_arrow, lines))
    if kind and kind["chart"] and not has_arrow(lines[0].partition(":")[0]):
        across = width or (round(height * 1.6) if height else 720)
        down = height or round(across / 1.6)
        # Text has a fixed size, so a very small or large chart is laid out at a usual size and scaled.
        zoom = max(420 / across, min(1, 1400 / max(across, down)))
        return _chart(ctx, kind, with_tabs, title, round(across * zoom), round(down * zoom))
    if kind and kind["badge"] and not arrows:
        return draw_badge(kind["before"], " ".join([kind.string[kind.end() :], *lines[1:]])), {"kind": "badge"}
    if (arrows or (kind and kind["flowchart"])) and not _OTHER_DIAGRAM.match(lines[0]):
        return _flowchart(ctx, lines, title, width, height)
    brief = lines[0][:400]
    is_pattern = re.search(r"(?i)\b(pattern|background|texture|wallpaper|checkerboard|stripes|polka)", brief)
    if is_pattern and (name := pattern_named(brief)):
        return draw_pattern(name, brief, width or height or 480, height or width or 320), {"kind": "pattern"}
    raise ToolError(
        "unsupported",
        "This draws flowcharts, sequence diagrams, bar, line and pie charts, badges, and patterns (dots, stripes, "
        "checkerboard, grid, waves, zigzag, triangles, diamonds, hexagons). Use one of the `forms`, or "
        "write the SVG yourself.",
        forms=list(_FORMS),
    )


@tool()
def read_art_generate_svg(
    ctx: ReadContext,
    description: Annotated[
        str,
        Arg(
            "'flowchart: plan, build, ship'; lines of 'a -> b: label', or Mermaid; 'bar chart of Sales: Q1 12, "
            "Q2 -3' (or line, pie; a CSV table for several series); 'badge: build | passing'; 'pattern: blue dots'",
            max_length=20_000,
        ),
    ],
    width: Annotated[int | None, Arg("Pixels; by default what the content needs", minimum=16, maximum=8_000)] = None,
    height: Annotated[int | None, Arg("Pixels", minimum=16, maximum=8_000)] = None,
) -> Result:
    """Draw a flowchart, sequence diagram, bar, line or pie chart, badge or pattern as SVG. No free-form art."""
    drawing, facts = _draw(ctx, description, width, height)
    width, height = drawing.shown_size(width, height)
    if (scale := min(width / drawing.width, height / drawing.height)) < 0.6:
        ctx.notice(f"To fit, the drawing is shown at {scale:.0%}. Leave out width and height for full-size text.")
    svg = drawing.markup(width, height)
    attach_preview(ctx, drawing, width, height)
    saved_to = str(ctx.files.save(svg.encode(), ".svg"))
    return facts | {"width": width, "height": height, "saved_to": saved_to, "svg": svg}
