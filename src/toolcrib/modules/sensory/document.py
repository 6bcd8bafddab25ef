"""A page, in each of the forms that the tools give."""

import re
from collections.abc import Iterator
from copy import deepcopy
from functools import cached_property
from typing import Any

from lxml import etree

from toolcrib.modules.sensory.content import main_content, normalise_code, prose_outside, remove_furniture
from toolcrib.modules.sensory.hidden import remove_hidden
from toolcrib.modules.sensory.markdown import markdown
from toolcrib.modules.sensory.markup import Element, absolute, is_followable, line_of, parse
from toolcrib.modules.sensory.notation import linearise_notation
from toolcrib.modules.sensory.plain import plain_text
from toolcrib.modules.sensory.streamed import put_in_place, with_marked_fallbacks
from toolcrib.modules.sensory.tables import tables_in

_NOTABLE_CHARS = 300
_KEEP_ALL = "`whole_page`, or the mode `soup`, keeps them."
_REFRESH = re.compile(r"""\s*[\d.]*\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.IGNORECASE)


class Document:
    def __init__(self, html: str, url: str = "", *, whole_page: bool = False, rendered: bool = False) -> None:
        """`rendered` says that a browser has already left out what is hidden."""
        self._root = parse(with_marked_fallbacks(html))
        self._is_complete = rendered or put_in_place(self._root.find("body"))
        self._whole_page = whole_page
        self._rendered = rendered
        self._base = absolute(url, self._root.xpath("string(head/base/@href)"))
        self.title = " ".join(self._root.xpath("string((//title[not(ancestor::svg)])[1])").split())
        self._frames = self._root.xpath("//frame/@src | //iframe[not(ancestor::noscript)]/@src")
        self.has_scripts = self._root.find(".//script") is not None

    @cached_property
    def _content(self) -> Element:
        body = self._root.find("body")
        if not self._rendered:
            remove_hidden(body)
        if not self._whole_page:
            remove_furniture(body)
            body = main_content(body)
        normalise_code(body)
        linearise_notation(body)
        return body

    def omissions(self) -> Iterator[str]:
        """A notice for each thing that a reader of the page would get, and that the content lacks."""
        if not self._whole_page and (size := prose_outside(self._content)) > _NOTABLE_CHARS:
            yield f"About {size:,} characters of text outside the main content are left out. {_KEEP_ALL}"
        if self._rendered:
            return
        if not self._is_complete:
            yield "The page has hidden parts that its scripts put in place. read_sensory_browse runs them."
        for meta in self._root.xpath("//meta[not(ancestor::noscript)]"):
            target = _REFRESH.match(meta.get("content", ""))
            if target and meta.get("http-equiv", "").strip().lower() == "refresh":
                yield f"The page sends its reader on to {absolute(self._base, target[1])[:400]} (a meta refresh)."
                break
        frames = [url for url in dict.fromkeys(absolute(self._base, src) for src in self._frames) if is_followable(url)]
        if frames and (self._root.find(".//frame") is not None or len(line_of(self._content)) < _NOTABLE_CHARS):
            listed = " ".join(url[:150] for url in frames[:5])
            yield f"The page's frames are left out. read_sensory_browse shows them, or read each one: {listed}"

    def text(self) -> str:
        return plain_text(self._content)

    def headings(self) -> set[str]:
        return set(map(line_of, self._content.iter("h1", "h2", "h3", "h4", "h5", "h6")))

    def code(self) -> list[str]:
        return [source for block in self._content.iter("pre") if (source := block.findtext("code", "")).strip()]

    def tables(self) -> list[dict[str, Any]]:
        return tables_in(self._content)

    def links(self) -> list[dict[str, str]]:
        """Each address once, in the page's order."""
        labels: dict[str, str] = {}
        for link in self._content.iter("a", "area", "code-link"):
            if (target := link.get("href")) and not labels.get(target):
                label = link.get("label") or line_of(link) or link.xpath("string(.//@alt | @aria-label | @title)")
                labels[target] = label[:200]
        found: dict[str, str] = {}
        for target, label in labels.items():
            if is_followable(url := absolute(self._base, target)):
                found[url] = found.get(url) or label
        return [{"text": label, "url": url} for url, label in found.items()]

    def markdown(self, only_web_addresses: bool = False) -> str:
        return markdown(self._content, self._base, only_web_addresses)

    def metadata(self) -> dict[str, str]:
        found = {"title": self.title, "language": self._root.get("lang", "")}
        for meta in self._root.iter("meta"):
            if name := meta.get("name") or meta.get("property"):
                found.setdefault(name.lower()[:100], meta.get("content", ""))
        for link in self._root.iter("link"):
            if link.get("rel") == "canonical":
                found["canonical"] = absolute(self._base, link.get("href", ""))
            elif link.get("type") in ("application/rss+xml", "application/atom+xml"):
                found.setdefault("feed", absolute(self._base, link.get("href", "")))
        return {name: value for name, value in found.items() if value}

    def visible_html(self) -> str:
        """The whole document without its hidden text."""
        root = deepcopy(self._root)
        body = root.find("body")
        facts = body.xpath(".//script[@type='application/ld+json']")  # an article's author and date
        root.extend(map(deepcopy, facts))
        remove_hidden(body)
        linearise_notation(body)
        return str(etree.tostring(root, method="html", encoding="unicode"))
