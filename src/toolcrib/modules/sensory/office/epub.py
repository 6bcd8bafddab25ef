"""EPUB books: the chapters, in the order of the spine."""

import posixpath
import re
from typing import BinaryIO
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from toolcrib.access.worker import Job
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import MARKUP_BYTES
from toolcrib.modules.sensory.bodies import decode
from toolcrib.modules.sensory.markup import Element
from toolcrib.modules.sensory.office.parts import from_html, note_left_out

# XHTML may close any element at once, and to HTML a <title/> or a <script/> would hold the rest of the chapter.
_SELF_CLOSED = re.compile(r"<(?!(?:br|hr|img|link|meta|col)\b)([\w:]+)((?:\s[^<>]*)?)/>")


def to_markdown(job: Job, archive: ZipFile, _: BinaryIO) -> str:
    package_name = _xml(archive, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package = _xml(archive, package_name)
    items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
    names, locked = set(archive.namelist()), _locked(archive)
    chapters, missing, room = [], 0, MARKUP_BYTES
    for identifier in dict.fromkeys(entry.get("idref") for entry in package.iterfind(".//{*}itemref")):
        item = items.get(identifier, {})
        name = posixpath.normpath(posixpath.join(posixpath.dirname(package_name), unquote(item.get("href", ""))))
        if name in locked:
            raise ToolError("unsupported", "The book is locked (encrypted) by DRM.")
        if name not in names or "html" not in item.get("media-type", "html"):
            missing += 1
            continue
        if (room := room - archive.getinfo(name).file_size) < 0:
            raise ToolError("too_large", f"The chapters come to more than {MARKUP_BYTES:,} bytes.")
        chapters.append(from_html(_SELF_CLOSED.sub(r"<\1\2></\1>", decode(archive.read(name), None, is_html=False))))
    note_left_out(job, {"missing or drawn chapter": missing})
    text = "\n\n".join(filter(None, chapters))
    title = " ".join((package.findtext(".//{*}title") or "").split())
    return f"# {title}\n\n{text}" if title and title not in text[:500] else text


def _xml(archive: ZipFile, name: str) -> Element:
    return etree.fromstring(archive.read(name).lstrip(), etree.XMLParser(resolve_entities=False, recover=True))


def _locked(archive: ZipFile) -> set[str]:
    """Many open books list their fonts here."""
    if "META-INF/encryption.xml" not in archive.namelist():
        return set()
    return {
        unquote(each.get("URI", "")) for each in _xml(archive, "META-INF/encryption.xml").iter("{*}CipherReference")
    }
