"""Finds a page's own content among its navigation, and puts its code blocks in one plain form."""

import re
from itertools import islice

from lxml import etree

from toolcrib.modules.sensory.markup import Element, has_class, is_named, line_of, remove, text_of

_LANDMARKS = ".//nav | .//*[@role='navigation' or @role='search' or @role='banner' or @role='contentinfo']"
_MARGINS = (
    "(.//header | .//footer | .//aside | .//*[@role='complementary'])[not(ancestor::article or ancestor::section)]"
)
_IN_MARGIN = "ancestor::*[self::nav or self::aside or self::header or self::footer or @role='complementary']"
_NEIGHBOURS = (
    f".//dialog | .//*[@role='dialog' or @role='alertdialog' or @role='alert'] | .//article[not({_IN_MARGIN})]"
)
_CONTAINERS = ("div", "ul", "ol", "table", "section", "aside", "header", "footer", "p")
_PERMALINK_TEXTS = ("¶", "#", "§", "🔗", "\uf0c1", "\u200b")
_LANGUAGE = re.compile(r"(?:^|\s)(?:language|lang|highlight-source|highlight|sourceCode)[- ]([\w+#]{1,20})")


def main_content(body: Element) -> Element:
    """The element that holds the content, with the navigation taken out of it."""
    main = _main_element(body)
    if main is not body:
        _take_in_neighbours(main, body)
    chrome = main.xpath(_LANDMARKS) + (main.xpath(_MARGINS) if main is body else [])
    chrome = [each for each in _outermost(chrome, levels=2) if _is_margin(each)]
    named = [each for each in main.iterdescendants(*_CONTAINERS) if each.attrib and _has_menu_name(each, main is body)]
    chrome += [each for each in _outermost(named, levels=4) if _is_menu(each, main is body)]
    size = _size(main)
    # A page that is nothing but a menu, such as an index, keeps it.
    if sum(_size(each) for each in _outermost(chrome)) < size:
        remove(main, chrome)
    permalinks = [
        link for link in main.iter("a") if "#" in link.get("href", "") and text_of(link).strip() in _PERMALINK_TEXTS
    ]
    remove(
        main, [*permalinks, *main.xpath(".//pre//button | .//select | .//rustdoc-toolbar | .//button[@id='copy-path']")]
    )
    return main


def prose_outside(main: Element) -> int:
    """The size of the paragraphs that are neither in the main element nor in the page's margins."""
    body = next(main.iterancestors("body"), main)
    inside = set(main.iter("p"))
    return sum(_prose_size(each) for each in body.xpath(f".//p[not({_IN_MARGIN})]") if each not in inside)


def _take_in_neighbours(main: Element, body: Element) -> None:
    """An open dialog, an alert or another article is content too, wherever it stands."""
    around = set(main.iterancestors())
    found = _outermost([main, *(each for each in body.xpath(_NEIGHBOURS) if each not in around)])
    kept = {each for each in found if each is main or _prose_size(each) > _size(each) / 2}
    ordered = [each for each in body.iter(*{each.tag for each in kept}) if each in kept]
    place = ordered.index(main)
    for each in reversed(ordered[:place]):
        each.tail, main.text = main.text, None
        main.insert(0, each)
    for each in ordered[place + 1 :]:
        each.tail = None
        main.append(each)


def _main_element(body: Element) -> Element:
    marked = _outermost(body.xpath(".//main | .//*[@role='main']"))
    if len(marked) == 1 and _size(marked[0]):
        return marked[0]
    named = [each for each in body.iter("div", "article", "section") if each.tag == "article" or is_named(each, "main")]
    # A name is only a hint: it must account for all the code and tables, and most of the prose.
    wanted = (body.xpath("count(.//pre | .//th)"), _prose_size(body) * 0.8)
    best = body
    for each in named[:10]:
        if each.xpath("count(.//pre | .//th)") == wanted[0] and _prose_size(each) > wanted[1]:
            best = each
            break
    return best if best.find(".//h1") is not None or body.find(".//h1") is None else body


def _outermost(elements: list[Element], levels: int = 1) -> list[Element]:
    """Those inside fewer than `levels` of the others. Measuring every level of a deep nest would be quadratic."""
    chosen = set(elements)
    inside: dict[Element, int] = {None: 0}

    def count(element: Element) -> int:
        path = []
        while element not in inside:
            path.append(element)
            element = element.getparent()
        total = inside[element]
        for step in reversed(path):
            total = inside[step] = total + (step in chosen)
        return total

    return [each for each in dict.fromkeys(elements) if count(each.getparent()) < levels]


def _size(element: Element) -> int:
    return len("".join(text_of(element).split()))


def _prose_size(element: Element) -> int:
    return _size(element) - sum(_size(link) for link in element.iter("a") if link.get("href"))


def _holds(element: Element, *tags: str) -> bool:
    return next(element.iter(*tags), None) is not None


def _is_margin(element: Element) -> bool:
    if _holds(element, "pre", "main"):
        return False
    if element.tag == "aside":  # also used for notes and warnings
        return _prose_size(element) <= _size(element) / 2 or is_named(element, "navigation")
    return not (element.tag == "header" and _holds(element, "h1"))


def _has_menu_name(element: Element, at_page_level: bool) -> bool:
    # A section's id is its heading's anchor, as in <section id="navigation">.
    named = has_class if element.tag == "section" else is_named
    return _turns_pages(element) or named(element, "navigation") or (at_page_level and named(element, "margin"))


def _turns_pages(element: Element) -> bool:
    return has_class(element, "page_turner") or str(element.get("summary", "")).startswith("Navigation ")


def _is_menu(element: Element, at_page_level: bool) -> bool:
    if _holds(element, "pre", "h1"):
        return False
    if _turns_pages(element):
        return True
    if at_page_level and "footer" in (element.get("id"), element.get("class")):
        return True
    size = _size(element)
    links = [link.get("href") for link in element.iter("a") if link.get("href")]
    if "toc" in f"{element.get('class')} {element.get('id')}".lower():  # a book's contents page is content
        return bool(links) and len({link.partition("#")[0] for link in links}) == 1
    return bool(links) and _prose_size(element) <= size / 2


def remove_furniture(root: Element) -> None:
    remove(root, [each for each in root.xpath(".//*[@class]") if has_class(each, "furniture")])


def normalise_code(root: Element) -> None:
    """Give every <pre> one <code> child with its exact text, and free it from a table that only lays it out."""
    _gather_code_lines(root)
    for block in _outermost(list(root.iter("pre"))):
        flavours = block.findall("code")
        if (
            len(flavours) > 1
            and not "".join(block.xpath("text()")).strip()
            and all(each.get("class") for each in flavours)
        ):
            block.tag = "div"  # one sample in several languages
            for each in flavours:
                _rewrite_code(each)
        else:
            _rewrite_code(block)
    for table in list(root.iter("table")):
        has_headers = table.find("tr/th") is not None or table.find("*/tr/th") is not None
        holds_blocks = _holds(table, "pre") or table.find(".//table") is not None
        if table.get("role") == "presentation" or _holds(table, "h1", "h2") or (holds_blocks and not has_headers):
            table_to_blocks(table)


def _gather_code_lines(root: Element) -> None:
    """Doxygen, gists and editors have no <pre>, but an element for each line."""
    blocks: dict[Element, Element] = {}
    for line in [each for each in root.xpath(".//div[@class] | .//td[@class]") if has_class(each, "code_line")]:
        near = list(islice(line.iterancestors(), 6))
        box = next((each for each in near if has_class(each, "code_box")), None)
        if box is None or any(each.tag == "pre" for each in near):
            continue
        if box not in blocks:
            blocks[box] = etree.Element("pre")
            [line, *near][near.index(box)].addprevious(blocks[box])
        line.tag, line.tail = "span", "" if text_of(line).endswith("\n") else "\n"
        blocks[box].append(line)


def table_to_blocks(table: Element) -> None:
    """Turn a table into plain blocks."""
    parts = [table]
    while parts:
        part = parts.pop()
        if part.tag not in ("td", "th"):
            parts += part.iterchildren("thead", "tbody", "tfoot", "tr", "td", "th", "caption")
        part.tag = "div"


def _rewrite_code(block: Element) -> None:
    nearby = [*block.iter("code"), block, *block.xpath(".. | ../..")]
    hints = " ".join(
        f"{each.get('class', '')} ; lang-{each.get('data-language') or each.get('data-lang', '')}"
        for each in nearby[:5]
    )
    language = next((name for name in _LANGUAGE.findall(hints) if name not in ("default", "none", "text")), None)
    lines = [
        each
        for each in block.iter("div", "p")
        if each is not block and each.find("div") is None and each.find("p") is None
    ]
    for line in lines:
        previous = line.getprevious()
        before = (line.getparent().text if previous is None else previous.tail) or ""
        if before.rpartition("\n")[2].strip():  # a block that follows text starts a line, as rustdoc's `where` does
            line.text = "\n" + (line.text or "")
        ended = text_of(line).endswith("\n") or (line.tail or "").startswith("\n") or _holds(line, "br")
        line.tail = ("" if ended else "\n") + (line.tail or "")
    for line_break in block.iter("br"):
        line_break.text = "\n"
    links = {link.get("href"): line_of(link) for link in block.iter("a") if link.get("href")}
    source = text_of(block).replace("\xa0", " ").strip("\n").rstrip()
    block.clear(keep_tail=True)
    block.tag = "pre"
    code = etree.SubElement(block, "code", {"class": f"language-{language}"} if language else {})
    code.text = source
    for target, label in links.items():  # they stay in the list of links, but not in the code
        etree.SubElement(block, "code-link", href=target, label=label)
