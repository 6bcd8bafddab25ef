"""The text of a file that is not a page. Runs in a worker."""

from toolcrib.access.worker import Job
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Result
from toolcrib.modules.sensory.bodies import Body, is_pdf, text_in
from toolcrib.modules.sensory.office.reader import is_office_file, read_document

_PDF_PAGES = 50


def of_body(job: Job, body: Body, focus: str | None) -> Result:
    return {"content": _narrowed(job, _text(job, body), focus)}


def of_document(job: Job, content: bytes, focus: str | None) -> Result:
    kind, markdown = read_document(job, content)
    return {"format": kind, "content": _narrowed(job, markdown, focus)}


def _narrowed(job: Job, text: str, focus: str | None) -> str:
    if not (focus and focus.strip()):
        return text
    from toolcrib.modules.sensory.focus import narrowed  # it brings numpy

    return narrowed(job, text, focus, set(), [])


def _text(job: Job, body: Body) -> str:
    if is_pdf(body.content):
        from toolcrib.modules.sensory.pdf.reader import read_pdf

        return str(read_pdf(job, body.content, _PDF_PAGES)["full_text"])
    if is_office_file(body.content):
        return read_document(job, body.content)[1]
    text = text_in(body)
    if text is None:
        hint = " read_sensory_extract_image takes its URL." if body.media_type.startswith("image/") else ""
        kind = body.media_type[:100] or "binary data"
        raise ToolError("unsupported", f"That URL gives {len(body.content):,} bytes of {kind}, not text.{hint}")
    return text
