"""Removes what a reader would not see, as far as the HTML itself tells. A browser uses snapshot.js instead."""

import re

from toolcrib.modules.sensory.markup import Element, has_class, remove, text_of

_NEVER_SHOWN = ("script", "style", "template", "noscript", "svg", "canvas", "iframe", "object", "datalist", "title")
_ZERO = re.compile(r"0*\.?0+(px|pt|r?em|%)?|[01](\.\d+)?px")
_FAR_OFF = re.compile(r"-\d{4,}(\.\d+)?(px|pt)|-999px|-\d{3,}r?em")
_SIMPLE_SELECTOR = re.compile(r"([a-z][a-z\d]*)?([.#][\w-]+)")
_COLOUR_NAMES = {"white": "#fff", "#ffffff": "#fff", "black": "#000", "#000000": "#000"}
_NO_COLOUR = ("inherit", "initial", "unset", "revert", "revert-layer", "none")  # each means two different colours

Style = dict[str, str]


def remove_hidden(body: Element) -> None:
    rules = _style_rules("\n".join(sheet.text or "" for sheet in body.getparent().iter("style")))
    controlled = {name for names in body.xpath(".//@aria-controls") for name in names.split()}
    remove(body, list(body.iter(*_NEVER_SHOWN)))
    candidates = body.xpath(".//*[@hidden or @aria-hidden or @style or @class or @id or self::dialog]")
    remove(body, [each for each in candidates if _is_hidden(each, rules) and not _opens_on_click(each, controlled)])


def _opens_on_click(element: Element, controlled: set[str]) -> bool:
    other_flavour = element.tag == "code" and element.getparent().tag == "pre"
    return bool(
        element.get("role") == "tabpanel"
        or element.get("hidden") == "until-found"
        or element.get("id") in controlled
        or has_class(element, "panel")
        or other_flavour
    )


def _is_hidden(element: Element, rules: dict[str, Style]) -> bool:
    if element.get("hidden") is not None or (element.tag == "dialog" and element.get("open") is None):
        return True
    # A page with a dialog open marks all the rest of itself so.
    if element.get("aria-hidden") == "true" and next(element.iter("main", "h1", "pre"), None) is None:
        return True
    if has_class(element, "shown_on_wide_screens"):
        return False
    style: Style = {}
    if rules:
        for name in (*(f".{name}" for name in element.get("class", "").split()), f"#{element.get('id')}"):
            style |= rules.get(name, {}) | rules.get(element.tag + name, {})
    style |= _declarations(element.get("style", ""))
    return has_class(element, "hidden") or (bool(style) and _hides(style, element))


def _hides(style: Style, element: Element) -> bool:
    def zero(*names: str) -> bool:
        return any(_ZERO.fullmatch(style.get(name, "")) for name in names)

    colour = style.get("color", "none")
    is_padded = any(name in style and not zero(name) for name in ("padding-top", "padding-bottom"))
    behind = style.get("background-color") or style.get("background") or "none"
    fades_in = any(name.startswith(("transform", "transition", "animation")) for name in style)
    return (
        style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or (zero("opacity") and not fades_in)
        or (zero("font-size") and not any(text_of(child).strip() and child.attrib for child in element))
        or (zero("width", "height", "max-height") and style.get("overflow") == "hidden" and not is_padded)
        or any(_FAR_OFF.fullmatch(style.get(name, "")) for name in ("left", "top", "text-indent", "margin-left"))
        or style.get("clip", "").startswith(("rect(0", "rect(1px"))
        or (colour == "transparent" and "text" not in style.values())
        or (colour not in _NO_COLOUR and _COLOUR_NAMES.get(colour, colour) == _COLOUR_NAMES.get(behind, behind))
    )


def _declarations(block: str) -> Style:
    pairs = (declaration.partition(":") for declaration in block.lower().split(";"))
    return {name.strip(): value.partition("!")[0].strip()[:60] for name, _, value in pairs if value}


def _style_rules(sheet: str) -> dict[str, Style]:
    """The sheet's unconditional rules for a single class or id."""
    rules: dict[str, Style] = {}
    shown_somewhere: set[str] = set()
    opened: list[str] = []
    pieces = re.split(r"([{}])", re.sub(r"(?s)/\*.*?(?:\*/|\Z)", "", sheet))
    for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
        if brace == "{":
            opened.append(text.rpartition(";")[2])
        elif opened:
            selectors, style = opened.pop(), _declarations(text)
            for selector in map(str.strip, selectors.split(",")):
                if not opened and _SIMPLE_SELECTOR.fullmatch(selector):
                    rules.setdefault(selector, {}).update(style)
                elif style.get("display", "none") != "none" or style.get("visibility") == "visible":
                    shown_somewhere.update(re.findall(r"[.#][\w-]+", "".join(selector.split()[-1:])))
    # `.step {display: none}` with `.step.active {display: block}` can't be decided here, so the text stays.
    return {name: style for name, style in rules.items() if name not in shown_somewhere}
