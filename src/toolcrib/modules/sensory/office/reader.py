"""Tells a file's format by its content, and checks its size before any library unpacks it."""

import importlib
import io
import re
import warnings
from contextlib import suppress
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from toolcrib.access.worker import Job
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import FILE_BYTES, MARKUP_BYTES

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Each format's module in this package, by a part that only it has.
_FORMATS = {
    "docx": re.compile(r"word/document\d*\.xml"),
    "xlsx": re.compile(r"xl/workbook\.xml"),
    "pptx": re.compile(r"ppt/presentation\.xml"),
    "epub": re.compile(r"META-INF/container\.xml"),
}
_PARTS = 20_000
_UNPACKED_BYTES = 3 * FILE_BYTES
_SHEET_BYTES = FILE_BYTES  # a sheet is read a row at a time, and the others whole
_SUSPECT_BYTES, _SUSPECT_RATIO = 5_000_000, 200
_MARKUP = re.compile(r"(?i)\.(xml|rels|x?html?|opf)$")
_WANTED = "docx, xlsx, pptx or epub"


def is_office_file(content: bytes) -> bool:
    with suppress(BadZipFile, ValueError, NotImplementedError):
        return content.startswith(_ZIP) and _format_of(ZipFile(io.BytesIO(content))) is not None
    return False


def read_document(job: Job, content: bytes) -> tuple[str, str]:
    """The format, and the Markdown."""
    if not content.startswith(_ZIP):
        raise ToolError("unsupported", _what_else(content))
    kind = None
    try:
        archive = ZipFile(io.BytesIO(content))
        if not (kind := _format_of(archive)):
            hint = " Save an OpenDocument file in one of those formats." if "content.xml" in archive.namelist() else ""
            raise ToolError("unsupported", f"That is a zip archive, but no {_WANTED} file.{hint}")
        _check_size(archive, _SHEET_BYTES if kind == "xlsx" else MARKUP_BYTES)
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which hold no text
            markdown = importlib.import_module(f"{__package__}.{kind}").to_markdown(job, archive, io.BytesIO(content))
    except (ToolError, ImportError, MemoryError):
        raise
    except Exception as problem:  # a damaged part can make these libraries raise nearly anything
        cause = f"{type(problem).__name__}: {problem}"[:200]
        raise ToolError("unsupported", f"The {kind or 'zip'} file is damaged or incomplete ({cause}).") from problem
    if not markdown.strip():
        job.notice("The file holds no text.")
    return kind, markdown


def _format_of(archive: ZipFile) -> str | None:
    return next((kind for kind, part in _FORMATS.items() if any(map(part.fullmatch, archive.namelist()))), None)


def _what_else(content: bytes) -> str:
    if content.startswith(_OLE):
        if "EncryptedPackage".encode("utf-16-le") in content:
            return "The file is locked (encrypted). Save a copy without its password."
        return "That is an old Office file (doc, xls or ppt). Save it as docx, xlsx or pptx."
    if b"%PDF-" in content[:1024]:
        return "That is a PDF. Use read_sensory_extract_pdf."
    return f"That is no {_WANTED} file. For text, use read_sensory_read_file." if content else "The file is empty."


def _check_size(archive: ZipFile, markup_bytes: int) -> None:
    parts = archive.infolist()
    if len(parts) > _PARTS:
        raise ToolError("too_large", f"The file has {len(parts):,} parts; the limit is {_PARTS:,}.")
    markup = [part for part in parts if _MARKUP.search(part.filename)]
    for what, counted, limit in (("", parts, _UNPACKED_BYTES), (" of markup", markup, markup_bytes)):
        if (size := sum(part.file_size for part in counted)) > limit:
            raise ToolError("too_large", f"The file unpacks to {size:,} bytes{what}; the limit is {limit:,}.")
    for part in markup:
        if part.file_size > max(_SUSPECT_BYTES, _SUSPECT_RATIO * part.compress_size):
            raise ToolError(
                "too_large",
                f"{part.filename[:100]} unpacks to over {_SUSPECT_RATIO} times its size, as a zip bomb does.",
            )
    for part in parts:
        if part.flag_bits & 1:
            raise ToolError("unsupported", "The file is locked (encrypted). Save a copy without its password.")
        if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise ToolError("unsupported", f"{part.filename[:100]} is compressed in a way that the format forbids.")
        with archive.open(part) as unpacked:
            _verify(unpacked)


def _verify(unpacked: IO[bytes]) -> None:
    """Read in pieces, a part that understates its size fails its checksum before it can fill the memory."""
    while unpacked.read(1_000_000):
        pass
