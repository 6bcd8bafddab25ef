"""Tools that read HTML without a browser."""

from typing import Annotated, Literal

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import REQUEST_BYTES
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.sensory.bodies import holds_html
from toolcrib.modules.sensory.downloads import body_of, download
from toolcrib.modules.sensory.reading import Focus, Headers, Timeout, Url, WholePage, file_text, parsed


@tool(outside=True)
def read_sensory_scrape(
    ctx: ReadContext,
    url: Url,
    mode: Annotated[
        Literal["text", "markdown", "html", "links", "tables", "json"], Arg("markdown suits docs: links stay in place")
    ] = "text",
    headers: Headers = None,
    focus: Focus = None,
    whole_page: WholePage = False,
    timeout: Timeout = 30,
) -> Result:
    """Fetch a page, a text file or a PDF, without a browser.

    Gives the content with its code and tables but no navigation or hidden text. Scripts don't run: for a
    page that they build, use read_sensory_browse.
    """
    fetched = download(ctx, url, headers, timeout)
    reply: Result = {"url": fetched.url, "status_code": fetched.status_code}
    body = body_of(fetched)
    if mode == "json":
        return reply | parsed(ctx, "bodies:as_json", body)
    if holds_html(body):
        return reply | parsed(ctx, "pages:scraped", body, mode, focus, whole_page)
    if mode in ("links", "tables"):
        raise ToolError("unsupported", f"That URL gives no HTML, so it has no {mode}. Try the mode `text`.")
    return reply | file_text(ctx, body, focus)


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
    return parsed(ctx, "pages:given", html_content, mode)
