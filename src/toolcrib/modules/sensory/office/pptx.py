"""PowerPoint presentations: each slide's title, text, tables, charts' data and notes."""

import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from itertools import zip_longest
from typing import Any, BinaryIO
from zipfile import ZipFile

from pptx.package import Package

from toolcrib.access.worker import Job
from toolcrib.modules.sensory.office.equations import write_out_equations
from toolcrib.modules.sensory.office.parts import SMART_ART, count_parts, from_html, note_left_out

_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"
_REPEATED = ("sldNum", "dt", "ftr", "hdr", "sldImg")
_BULLETED = ("body", "obj")
_STRUCK = ("sngStrike", "dblStrike")
_COMMENT = re.compile(rb"<\w+:cm[ >]")


def to_markdown(job: Job, archive: ZipFile, file: BinaryIO) -> str:
    # Presentation() refuses a template or a slide show, whose parts are the same.
    part: Any = Package.open(file).main_document_part
    slides = part.presentation.slides
    names = archive.namelist()
    comments = (_COMMENT.findall(archive.read(name)) for name in names if name.startswith("ppt/comments/"))
    left_out = Counter({"SmartArt diagram": count_parts(names, SMART_ART), "comment": sum(map(len, comments))})
    html = "".join(piece for number, slide in enumerate(slides, 1) for piece in _slide(number, slide, left_out))
    note_left_out(job, left_out)
    return from_html(html)


def _slide(number: int, slide: Any, left_out: Counter[str]) -> Iterator[str]:
    # A shape with a formula is wrapped, together with a picture of it, in an element that the library skips.
    for wrapper in slide.element.xpath("(.//p:spTree | .//p:grpSp)/*[local-name()='AlternateContent']"):
        if len(wrapper) and len(wrapper[0]):
            wrapper.getparent().replace(wrapper, wrapper[0][0])
    write_out_equations(slide.element, _DRAWING)
    title = slide.shapes.title
    words = " ".join(title.text_frame.text.split()) if title is not None and title.has_text_frame else ""
    hidden = " (hidden)" if slide.element.get("show") in ("0", "false") else ""
    yield f"<h2>Slide {number}{hidden}{': ' if words else ''}{escape(words)}</h2>"
    yield from _shapes([shape for shape in slide.shapes if shape != title], left_out)
    notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    if notes is not None and notes.text.strip():
        yield "<h3>Notes</h3>" + _paragraphs(notes, bulleted=False)


def _shapes(shapes: list[Any], left_out: Counter[str]) -> Iterator[str]:
    """In the slide's reading order, which is the one that a screen reader follows."""
    for shape in shapes:
        role = next((mark.get("type", "obj") for mark in shape.element.xpath("./*/p:nvPr/p:ph")), None)
        if role in _REPEATED:
            continue
        if hasattr(shape, "shapes"):
            yield from _shapes(list(shape.shapes), left_out)
        elif shape.has_text_frame:
            yield _paragraphs(shape.text_frame, role in _BULLETED)
        elif getattr(shape, "has_table", False):
            yield _table([[cell.text for cell in row.cells] for row in shape.table.rows])
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart, left_out)
        elif shape.element.xpath(".//p:oleObj"):
            left_out["embedded document"] += 1
        elif shape.element.tag.endswith("}pic"):
            yield f'<p><img alt="{escape(shape.element.xpath("string(./*/p:cNvPr/@descr)"))}"></p>'


def _paragraphs(frame: Any, bulleted: bool) -> str:
    html = ""
    lists: list[tuple[int, str]] = []  # the depth and the tag of each open list; a slide may skip a depth
    for paragraph in frame.paragraphs:
        if not paragraph.text.strip():
            continue
        marks = {each.tag.rpartition("}")[2] for each in paragraph._p.xpath("./a:pPr/*")}
        is_item = bool(marks & {"buChar", "buAutoNum", "buBlip"}) or (bulleted and "buNone" not in marks)
        kind, depth = "ol" if "buAutoNum" in marks else "ul", paragraph.level + 1 if is_item else 0
        while lists and lists[-1][0] >= depth and lists[-1] != (depth, kind):
            html += f"</li></{lists.pop()[1]}>"
        if (depth, kind) in lists:
            html += "</li><li>"
        elif is_item:
            lists.append((depth, kind))
            html += f"<{kind}><li>"
        html += _words(paragraph) if is_item else f"<p>{_words(paragraph)}</p>"
    return html + "".join(f"</li></{kind}>" for _, kind in reversed(lists))


def _words(paragraph: Any) -> str:
    runs, html = {run._r: run for run in paragraph.runs}, ""
    for child in paragraph._p.content_children:
        text = escape(child.text).replace("\v", "<br>")
        if run := runs.get(child):
            style = run.font._rPr
            height = int(style.get("baseline", "0").rstrip("%").partition(".")[0])
            tags = {"b": run.font.bold, "i": run.font.italic, "del": style.get("strike") in _STRUCK}
            for tag, applies in (tags | {"sup": height > 0, "sub": height < 0}).items():
                text = f"<{tag}>{text}</{tag}>" if applies else text
            if child.xpath("string(./a:rPr/a:hlinkClick/@r:id)") and run.hyperlink.address:
                text = f'<a href="{escape(run.hyperlink.address)}">{text}</a>'
        html += text
    return html


def _table(rows: list[list[Any]]) -> str:
    lines = ("".join(f"<td>{escape(_cell(cell))}</td>" for cell in row) for row in rows)
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def _cell(value: Any) -> str:
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


def _chart(chart: Any, left_out: Counter[str]) -> Iterator[str]:
    try:
        plots = [(plot.categories.flattened_labels, list(plot.series)) for plot in chart.plots]
    except (ValueError, NotImplementedError):  # a type of chart that the library doesn't know
        plots = []
    if not (plots and all(labels for labels, _ in plots)):
        left_out["chart"] += 1
        return
    title = chart.chart_title.text_frame.text if chart.has_title else ""
    yield f"<p>Chart{': ' if title else ''}{escape(title)}</p>"
    for labels, series in plots:
        columns = [[" / ".join(label) for label in labels], *(each.values for each in series)]
        yield _table([["", *(each.name for each in series)], *map(list, zip_longest(*columns))])
