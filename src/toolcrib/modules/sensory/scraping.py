"""Tools that read HTML without a browser."""

from typing import Annotated, Literal

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import REQUEST_BYTES
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.sensory.document import Document
from toolcrib.modules.sensory.downloads import download, holds_html, json_in, text_of_file
from toolcrib.modules.sensory.markup import decode
from toolcrib.modules.sensory.reading import Focus, Url, WholePage, narrowed, text_reply
from toolcrib.modules.sensory.waiting import patiently

_LITTLE_TEXT_CHARS = 100


@tool(outside=True)
def read_sensory_scrape(
    ctx: ReadContext,
    url: Url,
    mode: Annotated[
        Literal["text", "markdown", "html", "links", "tables", "json"], Arg("markdown suits docs: links stay in place")
    ] = "text",
    headers: Annotated[dict[str, str] | None, Arg("Request headers")] = None,
    focus: Focus = None,
    whole_page: WholePage = False,
    timeout: Annotated[float, Arg("Seconds", minimum=0.1, maximum=300)] = 30,
) -> Result:
    """Fetch a page, a text file or a PDF, without a browser.

    Gives the content with its code and tables but no navigation or hidden text. Scripts don't run: for a
    page that they build, use read_sensory_browse.
    """
    fetched = download(ctx, url, headers, timeout)
    reply: Result = {"url": fetched.url, "status_code": fetched.status_code}
    if mode == "json":
        try:
            return reply | {"content": json_in(fetched)}
        except ValueError as problem:
            raise ToolError(
                "unsupported", f"The answer is not usable as JSON: {problem}. Try the mode `text`."
            ) from None
    if not holds_html(fetched):
        if mode in ("links", "tables"):
            raise ToolError("unsupported", f"That URL gives no HTML, so it has no {mode}. Try the mode `text`.")
        return reply | {"content": narrowed(ctx, text_of_file(ctx, fetched), focus)}
    html = decode(fetched.content, fetched.charset, is_html=True)
    if mode == "html":
        return reply | {"content": html}
    return reply | patiently(
        ctx, lambda: _scraped(ctx, Document(html, fetched.url, whole_page=whole_page), mode, focus)
    )


def _scraped(ctx: ReadContext, document: Document, mode: str, focus: str | None) -> Result:
    if mode in ("links", "tables"):
        return {"title": document.title, "content": document.links() if mode == "links" else document.tables()}
    reply = {"title": document.title} | text_reply(ctx, document, mode == "markdown", focus)
    if len(reply["content"]) < _LITTLE_TEXT_CHARS and document.has_scripts and not focus:
        ctx.notice("The page has scripts and little text. If they build it, use read_sensory_browse.")
    return reply


@tool(outside=True)
def read_sensory_extract_html(
    ctx: ReadContext,
    html_content: Annotated[str, Arg("The HTML itself", max_length=REQUEST_BYTES)],
    mode: Annotated[
        Literal["clean", "soup", "tables", "markdown"],
        Arg("clean is the main text; soup is all visible text, and the links"),
    ] = "clean",
) -> Result:
    """Get the text or the tables out of HTML that you already have. Nothing is fetched."""
    return patiently(ctx, lambda: _extracted(Document(html_content, whole_page=mode in ("soup", "tables")), mode))


def _extracted(document: Document, mode: str) -> Result:
    if mode == "tables":
        return {"tables": document.tables()}
    reply: Result = {"title": document.title, "content": document.markdown() if mode == "markdown" else document.text()}
    return reply | {"links": document.links()} if mode == "soup" else reply
