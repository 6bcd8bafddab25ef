"""An HTML tree as Markdown."""

import re
from collections.abc import Callable
from copy import deepcopy
from functools import partial

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert
from lxml import etree

from toolcrib.modules.sensory.content import table_to_blocks
from toolcrib.modules.sensory.markup import Element, absolute, is_followable, remove

_MARKDOWN = ConversionOptions(
    extract_metadata=False,
    compact_tables=True,
    inline_data_media="alt_text_only",
    sup_symbol="^",
    preprocessing=PreprocessingOptions(enabled=False),
)
_MARKDOWN_DEPTH = 100
_WEB_ADDRESS = re.compile("https?:|mailto:", re.IGNORECASE)
_ROWS_AT_ONCE = 2000
_ROWS = "./thead/tr | ./tr | ./tbody/tr | ./tfoot/tr"
_LONG_TABLES = f"descendant::table[count({_ROWS}) > {_ROWS_AT_ONCE}][not(ancestor::table or .//pre)]"
_TABLE_MARK = re.compile("\ue001([0-9]{1,4})\ue001")


def markdown(content: Element, base: str, only_web_addresses: bool) -> str:
    """The tree is left as it was. A long table is converted a part at a time, or it would take gigabytes."""
    converted = partial(_converted, base=base, only_web_addresses=only_web_addresses)
    tables, marks = content.xpath(_LONG_TABLES), []
    for number, table in enumerate(tables):
        marks.append(mark := etree.Element("p"))
        mark.text, mark.tail = f"\ue001{number}\ue001", table.tail
        table.getparent().replace(table, mark)
    text = converted(deepcopy(content))
    for mark, table in zip(marks, tables, strict=True):
        mark.getparent().replace(mark, table)
    written = {str(number): _long_table(table, converted) for number, table in enumerate(tables)}
    return _TABLE_MARK.sub(lambda mark: written.pop(mark[1], ""), text) if tables else text


def _long_table(table: Element, converted: Callable[[Element], str]) -> str:
    rows = table.xpath(_ROWS)
    parts: list[str] = []
    for start in range(1, len(rows), _ROWS_AT_ONCE):
        part = etree.SubElement(holder := etree.Element("div"), "table")
        captions = [] if parts else table.findall("caption")
        part.extend(map(deepcopy, [*captions, rows[0], *rows[start : start + _ROWS_AT_ONCE]]))
        text = converted(holder)
        parts.append(text.split("\n", 2)[-1] if parts else text)  # the header stands once
    return "\n".join(parts)


def _converted(content: Element, base: str, only_web_addresses: bool) -> str:
    content.tag = "div"
    remove(content, list(content.iter("code-link")))
    for table in content.xpath(".//table[.//pre]"):  # a Markdown cell can't hold lines of code
        table_to_blocks(table)
    for element in content.iter("a", "img"):
        name = "href" if element.tag == "a" else "src"
        target = element.get(name)
        element.attrib.pop("title", None)
        url = absolute(base, target or "")
        if target and (_WEB_ADDRESS.match(url) if only_web_addresses else is_followable(url)):
            element.set(name, url)
        elif element.tag == "a":
            element.tag = "span"
        elif only_web_addresses:
            words = " ".join(element.get("alt", "").split())
            element.tag, element.text = "span", f"[picture: {words}]" if words else "[picture]"
    _flatten(content)
    html = etree.tostring(content, method="html", encoding="unicode", with_tail=False)
    return (convert(html, _MARKDOWN).content or "").strip("\n")


def _flatten(root: Element) -> None:
    """Keep only the text of very deep elements, which the converter would drop."""
    depth = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        if event == "start" and depth > _MARKDOWN_DEPTH and element.tag not in ("pre", "code"):
            element.tag = "too-deep"
    etree.strip_tags(root, "too-deep")
