"""The text of a download that is not a page. Runs in a worker."""

from toolcrib.access.worker import Job
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Result
from toolcrib.modules.sensory.bodies import Body, text_in

_PDF_PAGES = 50


def of_body(job: Job, body: Body, focus: str | None) -> Result:
    text = _text(job, body)
    if focus and focus.strip():
        from toolcrib.modules.sensory.focus import narrowed  # it brings numpy

        text = narrowed(job, text, focus, set(), [])
    return {"content": text}


def _text(job: Job, body: Body) -> str:
    if body.content.startswith(b"%PDF-"):
        from toolcrib.modules.sensory.pdf_text import read_pdf

        return str(read_pdf(job, body.content, _PDF_PAGES)["full_text"])
    text = text_in(body)
    if text is None:
        hint = " read_sensory_extract_image takes its URL." if body.media_type.startswith("image/") else ""
        kind = body.media_type[:100] or "binary data"
        raise ToolError("unsupported", f"That URL gives {len(body.content):,} bytes of {kind}, not text.{hint}")
    return text
