"""Parses HTML into a tree, and holds the helpers that the passes over that tree share."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any
from urllib.parse import urljoin

from lxml import etree

from toolcrib.core.errors import ToolError
from toolcrib.core.limits import MARKUP_BYTES
from toolcrib.core.shipped import load_data

Element = Any  # lxml ships no types
# lxml reads these from a document, but refuses them in any text that is set later.
_UNFIT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_UNFIT_REFERENCE = re.compile(
    r"&#(?:0*(?:[1-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d)|x0*(?:[1-8bcef]|1[\da-f]|fff[ef])(?![\da-f]));?", re.IGNORECASE
)
_HEAD_TAGS = ("title", "meta", "link", "base", "style", "script", "noscript", "template")
_TABLE_FRAME = ("table", "thead", "tbody", "tfoot", "tr")


def parse(html: str) -> Element:
    """The <html> element, which always has a <body>."""
    source = _UNFIT.sub(" ", _UNFIT_REFERENCE.sub(" ", html.removeprefix("\ufeff"))).encode()
    if len(source) > MARKUP_BYTES:
        raise ToolError("too_large", f"The HTML has {len(source):,} bytes; the limit is {MARKUP_BYTES:,}.")
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    # Browsers keep what follows these two, and libxml2 would not.
    source = re.sub(rb"(?i)</(?:body|html)\s*>", b"", source) or b" "
    try:
        root = etree.fromstring(source, parser)
    except etree.XMLSyntaxError as problem:
        if problem.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from problem
        raise
    if any("depth" in entry.message.lower() for entry in parser.error_log):
        raise ToolError("too_large", "The HTML is nested more than 2,048 elements deep.")
    root = etree.Element("html") if root is None else root
    body = root.find("body")
    if body is None:
        body = etree.SubElement(root, "body")
    # Without a <body> tag, libxml2 leaves the elements that HTML5 added in the head.
    if strays := [each for each in root.iterfind("head/*") if each.tag not in _HEAD_TAGS]:
        strays[-1].tail, body.text = (strays[-1].tail or "") + (body.text or ""), None
        body[:0] = strays
    # Old pages put a <form> around a table's rows or cells. Browsers leave them in the table, and libxml2 does not.
    for form in [each for each in body.iter("form") if each.getparent().tag in _TABLE_FRAME]:
        form.tag = "unwrapped-"
    etree.strip_tags(body, "unwrapped-")
    return root


def text_of(element: Element) -> str:
    return str(etree.tostring(element, method="text", encoding="unicode", with_tail=False))


def line_of(element: Element) -> str:
    return " ".join(text_of(element).split())


def remove(root: Element, elements: list[Element]) -> None:
    """Take elements out, and keep the text that follows each."""
    for element in elements:
        element.tag = "removed-"
    etree.strip_elements(root, "removed-", with_tail=False)


def absolute(base: str, link: str) -> str:
    try:
        return urljoin(base, link.strip())
    except ValueError:
        return link


def is_followable(url: str) -> bool:
    return not url.lower().startswith(("javascript:", "data:", "blob:", "vbscript:"))


def is_named(element: Element, part: str) -> bool:
    """Whether the element's id or one of its classes marks it as that part of a page."""
    matches = _matcher(part)
    return matches(element.get("class", "")) or matches(element.get("id", ""))


def has_class(element: Element, part: str) -> bool:
    return _matcher(part)(element.get("class", ""))


@cache
def _matcher(part: str) -> Callable[[str], bool]:
    pattern = re.compile(load_data("sensory", "page-parts.toml")[part], re.IGNORECASE)
    return lru_cache(4096)(lambda names: any(pattern.fullmatch(name[:100]) for name in names.split()))
