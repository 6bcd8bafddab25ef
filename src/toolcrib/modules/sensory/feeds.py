"""The tool that reads a news feed."""

import io
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any

import feedparser

from toolcrib.access.transport import Fetched
from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import MARKUP_BYTES
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.sensory.document import Document
from toolcrib.modules.sensory.downloads import download, holds_html
from toolcrib.modules.sensory.markup import decode
from toolcrib.modules.sensory.waiting import patiently

_SUMMARY_CHARS = 2000


@tool(outside=True)
def read_sensory_fetch_rss(
    ctx: ReadContext,
    feed_url: Annotated[str, Arg("An RSS or Atom feed, or a page that links to its feed", max_length=16_000)],
    max_items: Annotated[int, Arg("How many, from the top", minimum=1, maximum=1000)] = 50,
) -> Result:
    """Read a feed, such as a project's releases. Each item has its title, link, date, author and summary."""
    fetched = download(ctx, feed_url)
    feed = patiently(ctx, partial(_parsed, fetched))
    if not feed.get("version") and holds_html(fetched):
        page = Document(decode(fetched.content, fetched.charset, is_html=True), fetched.url)
        if linked := page.metadata().get("feed"):
            fetched = download(ctx, linked)
            feed = patiently(ctx, partial(_parsed, fetched))
    if not feed.get("version") and not feed.entries:
        raise ToolError("unsupported", "That is not an RSS or Atom feed. Use read_sensory_scrape.")
    harmless = (feedparser.CharacterEncodingOverride, feedparser.NonXMLContentType)
    if feed.bozo and not isinstance(feed.bozo_exception, harmless):
        ctx.notice("The feed is not well-formed XML, so items may be missing or cut short.")
    return {
        "url": fetched.url,
        "title": _text(feed.feed.get("title_detail")),
        "total": len(feed.entries),
        "items": [_item(entry) for entry in feed.entries[:max_items]],
    }


def _parsed(fetched: Fetched) -> Any:
    if len(fetched.content) > MARKUP_BYTES:
        raise ToolError("too_large", f"The feed has {len(fetched.content):,} bytes; the limit is {MARKUP_BYTES:,}.")
    kind = "application/xml" + (f"; charset={fetched.charset}" if fetched.charset else "")
    try:
        # Given anything but a stream, feedparser may take it for a path or a URL, and open that.
        return feedparser.parse(
            io.BytesIO(fetched.content.lstrip()),
            response_headers={"content-location": fetched.url, "content-type": kind},
            sanitize_html=False,  # it would strip the styles that mark text as hidden
            resolve_relative_uris=False,
        )
    except (ValueError, OverflowError, LookupError, RecursionError) as problem:
        raise ToolError("unsupported", f"The feed can't be parsed: {str(problem)[:200]}") from problem


def _item(entry: Any) -> Result:
    summary = _text(entry.get("summary_detail") or next(iter(entry.get("content", [])), None))
    published = None
    with suppress(TypeError, ValueError):
        # Asked of the plain dict, because feedparser warns when `updated` stands in for `published`.
        moment: Any = entry.get("published_parsed") or dict(entry).get("updated_parsed")
        published = datetime(*moment[:6]).replace(tzinfo=UTC).isoformat()
    return {
        "title": _text(entry.get("title_detail")),
        "link": entry.get("link"),
        "published": published,
        "author": entry.get("author"),
        "summary": summary if len(summary) <= _SUMMARY_CHARS else summary[:_SUMMARY_CHARS] + "…",
    }


def _text(detail: Any) -> str:
    if not detail:
        return ""
    return Document(detail.value, whole_page=True).text() if "html" in detail.type else str(detail.value).strip()
