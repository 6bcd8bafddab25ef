"""The items of an RSS or Atom feed. Runs in a worker."""

import io
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import feedparser

from toolcrib.access.worker import Job
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import MARKUP_BYTES
from toolcrib.core.text import shortened
from toolcrib.core.tool import Result
from toolcrib.modules.sensory.bodies import Body, holds_html, html_in
from toolcrib.modules.sensory.document import Document

_SUMMARY_CHARS = 2000


def items(job: Job, body: Body, max_items: int, may_link: bool) -> Result:
    """With `may_link`, a page that names its feed gives only that address, as `linked`."""
    feed = _parsed(body)
    is_page = may_link and not feed.get("version") and holds_html(body)
    if is_page and (linked := Document(html_in(body), body.url).metadata().get("feed")):
        return {"linked": linked}
    if not feed.get("version") and not feed.entries:
        raise ToolError("unsupported", "That is not an RSS or Atom feed. Use read_sensory_scrape.")
    harmless = (feedparser.CharacterEncodingOverride, feedparser.NonXMLContentType)
    if feed.bozo and not isinstance(feed.bozo_exception, harmless):
        job.notice("The feed is not well-formed XML, so items may be missing or cut short.")
    return {
        "url": body.url,
        "title": _text(feed.feed.get("title_detail")),
        "total": len(feed.entries),
        "items": [_item(entry) for entry in feed.entries[:max_items]],
    }


def _parsed(body: Body) -> Any:
    if len(body.content) > MARKUP_BYTES:
        raise ToolError("too_large", f"The feed has {len(body.content):,} bytes; the limit is {MARKUP_BYTES:,}.")
    kind = "application/xml" + (f"; charset={body.charset}" if body.charset else "")
    try:
        # Given anything but a stream, feedparser may take it for a path or a URL, and open that.
        return feedparser.parse(
            io.BytesIO(body.content.lstrip()),
            response_headers={"content-location": body.url, "content-type": kind},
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
        "summary": shortened(summary, _SUMMARY_CHARS),
    }


def _text(detail: Any) -> str:
    if not detail:
        return ""
    return Document(detail.value, whole_page=True).text() if "html" in detail.type else str(detail.value).strip()
