"""The tool that finds an article in a page."""

import warnings

from toolcrib.access.transport import Fetched
from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Result, tool
from toolcrib.modules.sensory.document import Document
from toolcrib.modules.sensory.downloads import download, holds_html
from toolcrib.modules.sensory.markup import decode
from toolcrib.modules.sensory.reading import Url
from toolcrib.modules.sensory.waiting import patiently

with warnings.catch_warnings(action="ignore"):  # its downloader, which is never used, misses SOCKS support
    import trafilatura

_LONGEST_ARTICLE_CHARS = 2_000_000  # of HTML; trafilatura's time grows faster than the page
_METADATA_CHARS = 300_000


@tool(outside=True)
def read_sensory_extract_article(ctx: ReadContext, url: Url) -> Result:
    """Get a news story or blog post: its title, author, date and text, without comments or promotions."""
    fetched = download(ctx, url)
    if not holds_html(fetched):
        raise ToolError("unsupported", "That URL gives no HTML. Use read_sensory_scrape.")
    return patiently(ctx, lambda: _article(fetched))


def _article(fetched: Fetched) -> Result:
    document = Document(decode(fetched.content, fetched.charset, is_html=True), fetched.url)
    html = document.visible_html()
    # The extensive search would take any year in the text for the date.
    facts = trafilatura.extract_metadata(html[:_METADATA_CHARS], fetched.url, extensive=False)
    content = None
    # trafilatura drops or reflows code, so a post with code is read as a docs page is.
    if not document.code() and len(html) < _LONGEST_ARTICLE_CHARS:
        content = trafilatura.extract(
            html, fetched.url, include_comments=False, output_format="markdown", include_links=True
        )
    content = content or document.markdown()
    if not content:
        raise ToolError("not_found", "The page has no text. If scripts build it, use read_sensory_browse.")
    return {
        "url": fetched.url,
        "title": facts.title or document.title,
        "author": facts.author,
        "date": facts.date,
        "content": content,
    }
