"""The text of a PDF's pages, and a page as a picture."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfDocument, PdfiumError

from toolcrib.access.worker import Job
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Result
from toolcrib.modules.sensory.pdf.fields import filled_in
from toolcrib.modules.sensory.pdf.layout import as_written, in_reading_order
from toolcrib.modules.sensory.pdf.phrases import phrases_by_turn

if TYPE_CHECKING:
    from PIL.Image import Image

_SECONDS = 45
_PAGE_CHARS = 500_000
_STAMP_CHARS = 250  # a Bates number, a court's header or a scanner's advertisement
_OCR_SCALE = 300 / 72
_OCR_PIXELS = 25_000_000
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_NO_LETTER = re.compile("[\x7f-\x9f\ue000-\uf8ff\ufffd]")
_VOWEL_MARK = re.compile("[\u05b0-\u05bd\u064b-\u0652]")
_BY_OCR = "read_sensory_extract_image reads a page by OCR; give it this file and `page`."
_NOTICES = {
    "scanned": "Scanned, with pictures but no text: page {}. " + _BY_OCR,
    "stamped": "Likely scanned, since a picture fills the page and there is little text: page {}. " + _BY_OCR,
    "garbled": "The fonts don't say which letters they draw, so the text is wrong: page {}. " + _BY_OCR,
    "pointed": "Hebrew or Arabic with vowel marks, some of which may stand by the wrong letter: page {}.",
    "unreadable": "Damaged or too complex to read: page {}.",
}


def read_pdf(
    job: Job, content: bytes, max_pages: int, first_page: int = 1, password: str = "", layout: bool = True
) -> Result:
    with closing(_open(content, password)) as pdf:
        total = len(pdf)
        if first_page > total:
            raise ToolError("invalid_arguments", f"`first_page` is {first_page}, but the PDF has {total} pages.")
        if pdf.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
            job.notice("This is a dynamic XFA form, whose content can't be read. These pages only stand in for it.")
        texts, faults = _read(job, pdf, range(first_page, min(total, first_page + max_pages - 1) + 1), layout)
        title = _title(pdf)
    for fault, numbers in faults.items():
        job.notice(_NOTICES[fault].format(_listed(numbers)))
    if not (faults or any(texts.values())):
        job.notice(f"These pages hold no text. They are blank, or their letters are drawn as shapes. {_BY_OCR}")
    reply: Result = {"title": title, "total_pages": total, "pages_extracted": len(texts)}
    if (following := first_page + len(texts)) <= total:
        reply["next_page"] = following
        job.notice(f"The PDF has {total} pages. Go on with read_sensory_extract_pdf and `first_page` {following}.")
    pages = (f"[page {number}]\n{text}" for number, text in texts.items() if text)
    return reply | {"scanned": "scanned" in faults or "stamped" in faults, "full_text": "\n\n".join(pages)}


def page_picture(content: bytes, number: int, password: str) -> tuple["Image", int]:
    """The page as a viewer shows it, and the number of pages. A scan keeps its own resolution."""
    with closing(_open(content, password)) as pdf:
        if number > len(pdf):
            raise ToolError("invalid_arguments", f"`page` is {number}, but the PDF has {len(pdf)} pages.")
        try:
            page = pdf[number - 1]
            area = max(math.prod(page.get_size()), 1)
            scales = [math.sqrt(pixels / covered) for covered, pixels in _pictures(page) if covered > area / 2]
            scale = min(max(scales, default=_OCR_SCALE), math.sqrt(_OCR_PIXELS / area))
            # A size is rounded up, and one pixel more would blur a scan.
            return page.render(scale * 0.99999, grayscale=True).to_pil().copy(), len(pdf)
        except (PdfiumError, ValueError) as problem:
            raise ToolError("unsupported", f"Page {number} is damaged: {problem}"[:300]) from problem


def _open(content: bytes, password: str) -> Any:
    if b"%PDF-" not in content[:1024]:
        raise ToolError("unsupported", "That is not a PDF. For a text file, use read_sensory_read_file.")
    for attempt in dict.fromkeys([password, ""]):
        try:
            pdf = PdfDocument(content, attempt)
            if pdf.get_formtype() in (pdfium.FORMTYPE_ACRO_FORM, pdfium.FORMTYPE_XFA_FOREGROUND):
                pdf.init_forms()
            return pdf
        except PdfiumError as problem:
            if problem.err_code == pdfium.FPDF_ERR_SECURITY:
                raise ToolError("unsupported", "The PDF is locked (encrypted) by a certificate or by DRM.") from problem
            if problem.err_code != pdfium.FPDF_ERR_PASSWORD:
                raise ToolError("unsupported", "The PDF is damaged or incomplete, or has no pages.") from problem
    if password:
        raise ToolError("unsupported", "The PDF is locked (encrypted). The password is wrong.")
    remedy = "Give its `password` to read_sensory_extract_pdf or read_sensory_extract_image."
    raise ToolError("unsupported", f"The PDF is locked (encrypted). {remedy}")


def _title(pdf: Any) -> str | None:
    try:
        return str(pdf.get_metadata_value("Title"))[:500] or None
    except UnicodeDecodeError:
        return None


def _read(job: Job, pdf: Any, numbers: range, layout: bool) -> tuple[dict[int, str], dict[str, list[int]]]:
    texts: dict[int, str] = {}
    faults: dict[str, list[int]] = defaultdict(list)
    began = time.monotonic()
    for number in numbers:
        job.progress(len(texts), len(numbers), f"Page {number}")
        try:
            with closing(pdf[number - 1]) as page:
                texts[number] = _page_text(page, layout)
                fault = _fault(page, texts[number])
        except PdfiumError:
            texts[number], fault = "", "unreadable"
        if fault:
            faults[fault].append(number)
        if time.monotonic() - began > _SECONDS:
            break
    return texts, faults


def _page_text(page: Any, layout: bool) -> str:
    text_page = page.get_textpage()
    if text_page.count_chars() > _PAGE_CHARS:
        raise PdfiumError("too many letters")
    found = defaultdict(list, phrases_by_turn(text_page))
    turns = sorted(found, key=lambda turn: (turn < 0, -sum(len(phrase.text) for phrase in found[turn])))
    if not turns or turns[0] < 0:
        turns.insert(0, page.get_rotation() // 90)
    found[turns[0]] += list(filled_in(page, turns[0], found[turns[0]]))
    arrange = in_reading_order if layout else as_written
    return "\n\n".join(arrange(found[turn]) for turn in turns if found[turn]).translate(_LIGATURES)


def _fault(page: Any, text: str) -> str | None:
    letters = len("".join(text.split()))
    if letters > 20 and len(_NO_LETTER.findall(text)) > letters / 5:
        return "garbled"
    if len(_VOWEL_MARK.findall(text)) > 5:
        return "pointed"
    if letters > _STAMP_CHARS:
        return None
    areas = [area for area, _ in _pictures(page)]
    if not letters:
        return "scanned" if areas else None
    return "stamped" if sum(areas) > math.prod(page.get_size()) / 2 and not _has_ocr_layer(page) else None


def _has_ocr_layer(page: Any) -> bool:
    modes = map(pdfium.FPDFTextObj_GetTextRenderMode, page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT]))
    return pdfium.FPDF_TEXTRENDERMODE_INVISIBLE in modes


def _pictures(page: Any) -> Iterator[tuple[float, int]]:
    """Each picture's area on the page, and its number of pixels."""
    for picture in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]):
        area, holder = 1.0, picture
        while holder:
            matrix = holder.get_matrix()
            area, holder = area * abs(matrix.a * matrix.d - matrix.b * matrix.c), holder.container
        yield area, math.prod(picture.get_px_size())


def _listed(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers[:20])) + (f" and {len(numbers) - 20} more" if len(numbers) > 20 else "")
