"""Finds the article in a page. Runs in a worker."""

import warnings

from toolcrib.access.worker import Job
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Result
from toolcrib.modules.sensory.bodies import Body, html_in
from toolcrib.modules.sensory.document import Document

with warnings.catch_warnings(action="ignore"):  # its downloader, which is never used, misses SOCKS support
    import trafilatura

_LONGEST_ARTICLE_CHARS = 2_000_000  # of HTML; trafilatura's time grows faster than the page
_LITTLE_TEXT_CHARS = 300
_METADATA_CHARS = 300_000


def article(job: Job, body: Body) -> Result:
    document = Document(html_in(body), body.url)
    html = document.visible_html()
    # The extensive search would take any year in the text for the date.
    facts = trafilatura.extract_metadata(html[:_METADATA_CHARS], body.url, extensive=False)
    content = None
    # trafilatura drops or reflows code, so a post with code is read as a docs page is.
    if not document.code() and len(html) < _LONGEST_ARTICLE_CHARS:
        content = trafilatura.extract(
            html, body.url, include_comments=False, output_format="markdown", include_links=True
        )
    content = content or document.markdown()
    if len(content) < _LITTLE_TEXT_CHARS:
        for notice in document.omissions():
            job.notice(notice)
    if not content:
        raise ToolError("not_found", "The page has no text. If scripts build it, use read_sensory_browse.")
    return {
        "url": body.url,
        "title": facts.title or document.title,
        "author": facts.author,
        "date": facts.date,
        "content": content,
    }
