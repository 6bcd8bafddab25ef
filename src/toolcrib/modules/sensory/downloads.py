"""Fetching without a browser, and reading what came."""

import io
import re
from collections.abc import Mapping
from typing import Any

from toolcrib.access.network import Network
from toolcrib.access.transport import Fetched
from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import NESTING_DEPTH
from toolcrib.modules.sensory.markup import decode
from toolcrib.modules.sensory.waiting import heartbeat

_HTML_START = re.compile(rb"\s*<(!doctype html|html|head|body|meta|title|div|p|h1)\b", re.IGNORECASE)
_PDF_PAGES = 50


def network(ctx: ReadContext) -> Network:
    return Network(ctx.reach, heartbeat(ctx, "Waiting for the server"))


def download(ctx: ReadContext, url: str, headers: Mapping[str, str] | None = None, timeout: float = 30) -> Fetched:
    """GET a URL. An HTTP error is an error here."""
    fetched = network(ctx).request("GET", url, headers=headers, timeout=timeout)
    if not fetched.ok:
        raise ToolError(
            "not_found" if fetched.status_code in (404, 410) else "upstream_error",
            f"{fetched.url[:300]} answered HTTP {fetched.status_code}. read_sensory_api_request shows the answer.",
            status_code=fetched.status_code,
        )
    return fetched


def bytes_of(ctx: ReadContext, place: str) -> bytes:
    """A file's content, from a path or a URL."""
    is_url = place.lower().startswith(("http://", "https://"))
    return download(ctx, place, timeout=60).content if is_url else ctx.files.read_bytes(place)


def is_html(media_type: str) -> bool:
    return media_type in ("text/html", "application/xhtml+xml")


def holds_html(fetched: Fetched) -> bool:
    if fetched.media_type in ("", "application/octet-stream"):
        return bool(_HTML_START.match(fetched.content[:1024]))
    return is_html(fetched.media_type) and not fetched.content.startswith(b"%PDF-")


def text_in(fetched: Fetched) -> str | None:
    """The body as text, or None if it is binary."""
    text = decode(fetched.content, fetched.charset, holds_html(fetched))
    return None if "\0" in text[:8192] or text.startswith("%PDF-") else text


def text_of_file(ctx: ReadContext, fetched: Fetched) -> str:
    """The text of something that is not a page."""
    if fetched.content.startswith(b"%PDF-"):
        from toolcrib.modules.sensory.pdf_text import read_pdf  # most calls never need pypdf

        return str(read_pdf(ctx, io.BytesIO(fetched.content), max_pages=_PDF_PAGES)["full_text"])
    text = text_in(fetched)
    if text is None:
        hint = " read_sensory_extract_image takes its URL." if fetched.media_type.startswith("image/") else ""
        kind = fetched.media_type[:100] or "binary data"
        raise ToolError("unsupported", f"That URL gives {len(fetched.content):,} bytes of {kind}, not text.{hint}")
    return text


def json_in(fetched: Fetched) -> Any:
    """The parsed body. Raises ValueError if it is not JSON, or too deep for a reply."""
    level = [value := fetched.json()]
    for _ in range(NESTING_DEPTH):
        inner = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        if not (level := [item for items in inner for item in items]):
            return value
    raise ValueError(f"it is nested more than {NESTING_DEPTH} deep")
