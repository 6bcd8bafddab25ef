"""What a server sent, as text or as JSON."""

import codecs
import re
from contextlib import suppress
from typing import Any, NamedTuple

from toolcrib.access.worker import Job
from toolcrib.core.encoding import decode_json
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import NESTING_DEPTH
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Result

_HTML_START = re.compile(rb"\s*<(!doctype html|html|head|body|meta|title|div|p|h1)\b", re.IGNORECASE)
_PDF_START = re.compile(rb"(?:\xef\xbb\xbf|\s)*%PDF-")  # a script that serves one may print a BOM or blank lines first


class Body(NamedTuple):
    """The part of a response that a parser is handed."""

    url: str
    content: bytes
    media_type: str
    charset: str | None


def decode(content: bytes, charset: str | None, is_html: bool) -> str:
    """By the BOM, else the HTTP header, else the document's own declaration, else UTF-8."""
    from bs4.dammit import EncodingDetector  # slow to import, and the server seldom needs it

    content, marked = EncodingDetector.strip_byte_order_mark(content)
    name = marked or charset or EncodingDetector.find_declared_encoding(content[:65536], is_html) or "utf-8"
    if not (marked or charset) and name.startswith(("utf-16", "utf-32")):
        name = "utf-8"  # the declaration could be read as ASCII, so it is untrue
    with suppress(LookupError, ValueError):
        name = codecs.lookup(name).name
        return content.decode(load_data("sensory", "page-parts.toml")["supersets"].get(name, name), "replace")
    return content.decode("utf-8", "replace")


def is_html(media_type: str) -> bool:
    return media_type in ("text/html", "application/xhtml+xml")


def is_pdf(content: bytes) -> bool:
    return bool(_PDF_START.match(content[:1024]))


def holds_html(body: Body) -> bool:
    if body.media_type in ("", "application/octet-stream"):
        return bool(_HTML_START.match(body.content[:1024]))
    return is_html(body.media_type) and not is_pdf(body.content)


def html_in(body: Body) -> str:
    return decode(body.content, body.charset, is_html=True)


def text_in(body: Body) -> str | None:
    """The body as text, or None if it is binary."""
    text = decode(body.content, body.charset, holds_html(body))
    return None if "\0" in text[:8192] or is_pdf(body.content) else text


def as_json(_: Job, body: Body) -> Result:
    try:
        return {"content": _json_in(decode(body.content, body.charset, is_html=False))}
    except ValueError as problem:
        raise ToolError("unsupported", f"The answer is not usable as JSON: {problem}. Try the mode `text`.") from None


def as_data(job: Job, body: Body) -> Result:
    """An API's answer: parsed if it is JSON, or else its text."""
    text = text_in(body)
    if text is None:
        job.notice(f"The body is {len(body.content):,} bytes of binary data, and is left out.")
    elif "json" in body.media_type or text.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return {"data": _json_in(text)}
    return {"data": text}


def _json_in(text: str) -> Any:
    """Raises ValueError if it is not JSON, or too deep for a reply."""
    level = [value := decode_json(text)]
    for _ in range(NESTING_DEPTH):
        inner = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        if not (level := [item for items in inner for item in items]):
            return value
    raise ValueError(f"it is nested more than {NESTING_DEPTH} deep")
