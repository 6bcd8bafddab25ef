"""The text of a PDF's pages."""

import io
import logging
import re
import textwrap
import time
from typing import Any, BinaryIO

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError, LimitReachedError

from toolcrib.access.worker import Job
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Result

_SECONDS = 45
_PAGE_DRAWING_BYTES = 5_000_000  # pypdf parses about a megabyte of drawing commands a second
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\0": ""})

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it warns of every oddity that it copes with


def read_pdf(
    job: Job, content: bytes, max_pages: int, first_page: int = 1, password: str = "", layout: bool = True
) -> Result:
    reader, total, title = _open(io.BytesIO(content), password)
    if first_page > total:
        raise ToolError("invalid_arguments", f"`first_page` is {first_page}, but the PDF has {total} pages.")
    numbers = range(first_page, min(total, first_page + max_pages - 1) + 1)
    texts: dict[int, str] = {}
    scanned, unreadable = [], []
    began = time.monotonic()
    for number in numbers:
        job.progress(len(texts), len(numbers), f"Page {number}")
        try:
            page = reader.pages[number - 1]
            texts[number] = _page_text(page, layout)
            if not texts[number] and len(page.images):
                scanned.append(number)
        except Exception:  # a damaged page can make pypdf raise nearly anything
            texts[number] = ""
            unreadable.append(number)
        if time.monotonic() - began > _SECONDS:
            break
    if scanned:
        job.notice(
            f"Scanned, with pictures but no text: page {_listed(scanned)}. "
            "read_sensory_extract_image reads a scanned page by OCR; give it this file and `page`."
        )
    if unreadable:
        job.notice(f"Damaged or too complex to read: page {_listed(unreadable)}.")
    if not (scanned or unreadable or any(texts.values())):
        job.notice("These pages hold no text. They are blank, or their letters are drawn as shapes.")
    reply: Result = {"title": title, "total_pages": total, "pages_extracted": len(texts)}
    if (following := first_page + len(texts)) <= total:
        reply["next_page"] = following
        job.notice(f"The PDF has {total} pages. Go on with read_sensory_extract_pdf and `first_page` {following}.")
    pages = (f"[page {number}]\n{text}" for number, text in texts.items() if text)
    return reply | {"scanned": bool(scanned), "full_text": "\n\n".join(pages)}


def page_picture(file: BinaryIO, number: int) -> bytes:
    """The largest picture on a page, which for a scan is the page."""
    reader, total, _ = _open(file, "")
    if number > total:
        raise ToolError("invalid_arguments", f"`page` is {number}, but the PDF has {total} pages.")
    try:
        pictures = [picture.data or b"" for picture in reader.pages[number - 1].images[:20]]
    except Exception as problem:
        raise ToolError("unsupported", f"The picture on page {number} can't be decoded: {problem}"[:300]) from problem
    if not pictures:
        raise ToolError("unsupported", f"Page {number} holds no picture. Use read_sensory_extract_pdf.")
    return max(pictures, key=len)


def _open(file: BinaryIO, password: str) -> tuple[PdfReader, int, str | None]:
    if b"%PDF-" not in file.read(1024):
        raise ToolError("unsupported", "That is not a PDF. For a text file, use read_sensory_read_file.")
    try:
        reader = PdfReader(file)
        if reader.is_encrypted and not (reader.decrypt(password) or reader.decrypt("")):
            reason = "The password is wrong." if password else "Give its `password`."
            raise ToolError("unsupported", f"The PDF is locked (encrypted). {reason}")
        title = reader.metadata and reader.metadata.title
        return reader, len(reader.pages), str(title)[:500] if title else None
    except ToolError:
        raise
    except DependencyError as problem:
        raise ToolError("missing_dependency", f"This PDF needs more: {problem}") from problem
    except Exception as problem:
        raise ToolError("unsupported", f"The PDF is damaged or incomplete: {str(problem)[:200]}") from problem


def _page_text(page: PageObject, layout: bool) -> str:
    contents = page.get_contents()
    if contents is None:
        return ""
    objects: Any = page.get("/Resources", {})
    objects = objects.get_object() if objects else {}
    drawn = [each.get_object() for each in objects["/XObject"].values()] if "/XObject" in objects else []
    forms = [each for each in drawn if each.get("/Subtype") == "/Form"]
    if sum(len(each.get_data()) for each in (contents, *forms)) > _PAGE_DRAWING_BYTES:
        raise LimitReachedError
    text = page.extract_text(extraction_mode="layout", layout_mode_strip_rotated=False) if layout else ""
    if forms or not text.strip() or page.rotation:
        # The layout mode does not look inside embedded forms, where stamped and merged files keep their text.
        flowing = page.extract_text()
        text = flowing if page.rotation or len("".join(flowing.split())) > len("".join(text.split())) else text
    lines = "\n".join(_unstretched(line.rstrip()) for line in text.translate(_LIGATURES).splitlines())
    return re.sub(r"\n{3,}", "\n\n", textwrap.dedent(lines)).strip("\n")


def _unstretched(line: str) -> str:
    """The layout mode writes each space of a justified or monospaced line as two. Wider gaps are columns."""
    return line if re.search(r"\S \S", line) else re.sub(r"(?<=\S)  (?=\S)", " ", line)


def _listed(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers[:20])) + (f" and {len(numbers) - 20} more" if len(numbers) > 20 else "")
