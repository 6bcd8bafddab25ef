"""An HTML tree as plain text, with its code exactly as written."""

import re

from lxml import etree

from toolcrib.modules.sensory.markup import Element, text_of

# The line breaks that stand before and after an element.
_BREAKS = dict.fromkeys(["p", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "table", "blockquote", "dl", "hr"], 2)
_BREAKS |= dict.fromkeys(["div", "ul", "ol", "li", "dt", "dd", "tr", "caption", "figure", "figcaption", "form"], 1)
_BREAKS |= dict.fromkeys(["section", "article", "main", "aside", "header", "footer", "nav", "address", "center"], 1)
_BREAKS |= dict.fromkeys(["details", "summary", "fieldset", "legend", "option", "textarea", "dialog"], 1)
_SET_APART = ("button", "label", "select", "input", "img")
_STRUCK = ("del", "s", "strike")
_MARKED = (*_STRUCK, "sup", "rt")
_SPACES = re.compile(r"[ \t\r\n\xa0]+")


def plain_text(root: Element) -> str:
    return _Writer(root).write()


def _marks(element: Element) -> tuple[str, str]:
    """What stands before and after text that would otherwise run into its neighbour, as in 2^8 or ~~30~~5."""
    text = text_of(element).strip() if len(element) < 20 else "…"
    if not text:
        return "", ""
    if element.tag in _STRUCK:
        return "~~", "~~"
    if element.tag == "rt":
        return ("(", ")") if element.getparent().find("rp") is None else ("", "")
    if text.lstrip("-−").isalnum():
        return "^", ""
    return ("^(", ")") if text.lstrip("-−")[:1].isalnum() else ("", "")


def _number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 9 else default


class _Writer:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._pieces: list[str] = []
        self._breaks = 0  # owed before the next text
        self._gap = ""  # likewise: a space, or the marks of a list item or of table cells
        self._numbers: list[int | None] = []  # of the open lists
        self._open_cells = 0

    def write(self) -> str:
        for event, element in etree.iterwalk(self._root, events=("start", "end")):
            if event == "start":
                self._open(element)
            else:
                self._close(element)
                if element.tail and element is not self._root:
                    self._words(element.tail)
        return "".join(self._pieces).strip("\n")

    def _open(self, element: Element) -> None:
        tag = element.tag
        if tag in _BREAKS:
            self._break(_BREAKS[tag])
        if tag == "code" and element.getparent().tag == "pre":
            self._breaks = 2 if self._open_cells else self._breaks
            self._put(text_of(element))
            self._breaks = 2
            return
        if tag in ("ul", "ol"):
            self._numbers.append(_number(element.get("start", ""), 1) if tag == "ol" else None)
        elif tag == "li":
            if self._numbers and self._numbers[-1] is not None:
                self._numbers[-1] = _number(element.get("value", ""), self._numbers[-1])
            self._gap = "  " * min(len(self._numbers) - 1, 8) + self._next_marker()
        elif tag in ("td", "th"):
            self._open_cells += 1
            if element.getprevious() is not None and element is not self._root:
                self._gap = self._gap.rstrip() + " | "
        elif tag == "br":
            self._break(min(self._breaks + 1, 2))
        elif tag in _MARKED and (opening := _marks(element)[0]):
            self._put(opening)
        elif tag == "input" and element.get("type") == "checkbox" and element.getparent().tag == "li":  # a task list
            self._words(" [ ] " if element.get("checked") is None else " [x] ")
        elif tag in _SET_APART:
            self._words(f" {element.get('alt', '')} ")
        if element.text:
            self._words(element.text)

    def _close(self, element: Element) -> None:
        tag = element.tag
        if tag in ("ul", "ol"):
            self._numbers.pop()
        elif tag in ("td", "th"):
            self._open_cells -= 1
        elif tag in ("li", "tr") and not self._open_cells:
            self._gap = ""
        elif tag in _SET_APART:
            self._words(" ")
        elif tag in _MARKED and self._pieces:
            self._pieces[-1] += _marks(element)[1]
        if tag in _BREAKS:
            self._break(_BREAKS[tag])

    def _next_marker(self) -> str:
        if not self._numbers or (number := self._numbers[-1]) is None:
            return "- "
        self._numbers[-1] = number + 1
        return f"{number}. "

    def _break(self, count: int) -> None:
        if self._open_cells:  # a row stays on one line
            self._gap = self._gap or " "
        elif not self._gap.strip():
            self._breaks = max(self._breaks, count)

    def _words(self, text: str) -> None:
        text = _SPACES.sub(" ", text)
        if text.startswith(" "):
            self._gap = self._gap or " "
        if words := text.strip(" "):
            self._put(words)
            self._gap = " " if text.endswith(" ") else ""

    def _put(self, text: str) -> None:
        at_line_start = self._breaks or not self._pieces
        gap = "" if at_line_start and self._gap == " " else self._gap
        self._pieces.append("\n" * self._breaks + gap + text)
        self._breaks, self._gap = 0, ""
