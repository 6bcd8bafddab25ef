"""The replies for a page's HTML. Runs in a worker."""

from toolcrib.access.worker import Job
from toolcrib.core.encoding import byte_size
from toolcrib.core.tool import Result
from toolcrib.modules.sensory.bodies import Body, html_in
from toolcrib.modules.sensory.document import Document

_LITTLE_TEXT_CHARS = 100
_LINK_BYTES = 12_000


def scraped(job: Job, body: Body, mode: str, focus: str | None, whole_page: bool) -> Result:
    if mode == "html":
        return {"content": html_in(body)}
    document = _noted(job, Document(html_in(body), body.url, whole_page=whole_page))
    if mode in ("links", "tables"):
        return {"title": document.title, "content": document.links() if mode == "links" else document.tables()}
    reply = {"title": document.title} | _text_reply(job, document, mode == "markdown", focus)
    if len(reply["content"]) < _LITTLE_TEXT_CHARS and document.has_scripts and not focus:
        job.notice("The page has scripts and little text. If they build it, use read_sensory_browse.")
    return reply


def given(job: Job, html: str, mode: str) -> Result:
    document = _noted(job, Document(html, whole_page=mode in ("soup", "tables")))
    if mode == "tables":
        return {"tables": document.tables()}
    reply: Result = {"title": document.title, "content": document.markdown() if mode == "markdown" else document.text()}
    return reply | {"links": document.links()} if mode == "soup" else reply


def rendered(job: Job, html: str, url: str, mode: str, focus: str | None, whole_page: bool) -> Result:
    """The mode `bare` gives the text with no links and no notices."""
    document = Document(html, url, whole_page=whole_page, rendered=True)
    if mode == "bare":
        return {"content": document.text()}
    if mode == "metadata":
        return {"content": document.metadata(), "links": []}
    if mode == "links":
        return {"content": "", "links": document.links()}
    reply = _text_reply(job, _noted(job, document), mode == "markdown", focus)
    if not reply["content"]:
        job.notice("The page shows no text. read_sensory_screenshot shows how it looks.")
    return reply


def _noted(job: Job, document: Document) -> Document:
    for notice in document.omissions():
        job.notice(notice)
    return document


def _text_reply(job: Job, document: Document, markdown: bool, focus: str | None) -> Result:
    """`content`, and as many of the page's links as leave room for it."""
    content = document.markdown() if markdown else document.text()
    links = document.links()
    if focus and focus.strip():
        from toolcrib.modules.sensory.focus import narrowed  # it brings numpy

        content = narrowed(job, content, focus, document.headings(), document.code())
        links = [link for link in links if link["text"] and link["text"] in content]
    room = _LINK_BYTES
    shown = [link for link in links if room > 0 and (room := room - byte_size(link)) > 0]
    if len(shown) < len(links):
        job.notice(f"`links` has the first {len(shown)} of {len(links)}. The mode `links` gives them all.")
    return {"content": content, "links": shown}
