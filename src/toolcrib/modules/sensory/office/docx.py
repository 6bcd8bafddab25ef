"""Word documents."""

import html
import io
import re
from typing import Any, BinaryIO
from zipfile import ZipFile

import mammoth
from lxml import etree

from toolcrib.access.worker import Job
from toolcrib.modules.sensory.office.equations import write_out_equations
from toolcrib.modules.sensory.office.parts import CHARTS, SMART_ART, count_parts, from_html, note_left_out

# Beyond mammoth's own: the styles that Word, LibreOffice and pandoc give titles, quotations and code.
_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='Intense Quote'] => blockquote > p:fresh
p[style-name='Block Text'] => blockquote > p:fresh
p[style-name='Quotations'] => blockquote > p:fresh
p[style-name='Block Quotation'] => blockquote > p:fresh
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='Code'] => pre:separator('\\n')
p[style-name='Preformatted Text'] => pre:separator('\\n')
p[style-name='HTML Preformatted'] => pre:separator('\\n')
r[style-name='Verbatim Char'] => code
r[style-name='Source Text'] => code
r[style-name='HTML Code'] => code
comment-reference => sup
"""
_EQUATION = re.compile(rb"oMath[ >]")
_NOTE_MARK = re.compile(r'<sup><a href="#(?:footnote|endnote|comment)-[^>]*>(\[[^<]*\])</a></sup>')
_WAY_BACK = re.compile(r' ?<a href="#(?:footnote|endnote|comment)-ref-[^>]*>↑</a>')


def to_markdown(job: Job, archive: ZipFile, file: BinaryIO) -> str:
    converted = mammoth.convert_to_html(
        _with_plain_equations(archive) or file,
        style_map=_STYLES,
        include_embedded_style_map=False,
        external_file_access=False,
        convert_image=mammoth.images.img_element(_without_pixels),
    )
    names = archive.namelist()
    body = b"".join(archive.read(name) for name in names if re.fullmatch(r"word/document\d*\.xml", name))
    if re.search(rb"<w:(ins|del) ", body):
        job.notice("The document has tracked changes. This is its text with all of them accepted.")
    left_out = {
        "chart": count_parts(names, CHARTS),
        "SmartArt diagram": count_parts(names, SMART_ART),
        "embedded document": len(re.findall(rb"<w:(altChunk|object)[ >]", body)),
    }
    note_left_out(job, left_out)
    return from_html(_NOTE_MARK.sub(r"\1", _WAY_BACK.sub("", converted.value)) + _margins(archive))


def _with_plain_equations(archive: ZipFile) -> BinaryIO | None:
    """A copy without the pictures, if there are any equations."""
    parts = {name: archive.read(name) for name in archive.namelist() if name.endswith((".xml", ".rels"))}
    if not any(map(_EQUATION.search, parts.values())):
        return None
    with ZipFile(file := io.BytesIO(), "w") as copy:
        for name, xml in parts.items():
            if _EQUATION.search(xml):
                root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
                write_out_equations(root, etree.QName(root).namespace)
                xml = etree.tostring(root)
            copy.writestr(name, xml)
    return file


def _without_pixels(picture: Any) -> dict[str, str]:
    return {"alt": picture.alt_text or ""}


def _margins(archive: ZipFile) -> str:
    """The pages' headers and footers, each once, unless they only number the pages."""
    lines: dict[str, None] = {}
    for name in archive.namelist():
        if part := re.fullmatch(r"word/(header|footer)\d*\.xml", name):
            xml = re.sub(r"</w:p>|<w:tab/>", "<w:t> <", archive.read(name).decode("utf-8", "replace"))
            text = html.unescape("".join(re.findall(r"<w:t(?: [^<>]*)?>([^<]*)", xml))).strip()
            if any(map(str.isalpha, text)):
                lines[f"<p>Page {part[1]}: {html.escape(text)}</p>"] = None
    return "<hr>" + "".join(lines) if lines else ""
