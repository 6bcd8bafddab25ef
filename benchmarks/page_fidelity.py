"""Counts how much of real docs pages survives extraction.

    python benchmarks/page_fidelity.py [DOCS] [--pages 20] [--seed 3]

DOCS is /usr/share/doc with the Debian 12 packages python3.11-doc, postgresql-doc-15, mkdocs-doc, git-doc, nodejs-doc,
valgrind and rust-doc, or that folder of the same packages unpacked elsewhere.

Each manual has an XPath for its content element, which the product is not told. Code blocks, table cells, headings and
links to other pages are counted inside that element. Extracted words that it lacks are navigation that got through.
"""

import argparse
import random
import re
from collections import Counter
from pathlib import Path
from urllib.parse import urljoin

import lxml.html

from toolcrib.modules.sensory.bodies import decode
from toolcrib.modules.sensory.document import Document

BASE = "https://docs.example/site/page.html"
MANUALS = {
    "Python": ("python3.11/html", "//div[@class='body']"),
    "PostgreSQL": ("postgresql-doc-15/html", "//body/div[not(starts-with(@class, 'nav'))]"),
    "MkDocs": ("mkdocs/html", "//div[@role='main']"),
    "Git": ("git-doc", "//div[@id='header' or @id='content']"),
    "Node.js": ("nodejs/api", "//div[@id='apicontent']"),
    "Valgrind": ("valgrind/html", "//body/div[@class]"),
    "The Rust book": ("rust-doc/html/book", "//main"),
    "Rust's standard library": ("rust-doc/html/std", "//section[@id='main-content']"),
}


def squeezed(text: str) -> str:
    return re.sub(r"\W+", "", text)


def measure(path: Path, xpath: str, tally: Counter[str], verbose: bool) -> None:
    html = decode(path.read_bytes(), None, is_html=True)
    regions = lxml.html.fromstring(html.encode(), parser=lxml.html.HTMLParser(encoding="utf-8")).xpath(xpath)
    if not regions:
        return
    document = Document(html, BASE)
    text, markdown = document.text(), document.markdown()
    found_links = {link["url"] for link in document.links()}
    bare_text, bare_markdown = squeezed(text), squeezed(markdown)

    def count(kind: str, kept: bool, item: str) -> None:
        tally[kind] += 1
        tally[f"{kind} kept"] += kept
        if verbose and not kept:
            print(f"  {path}: {kind} lost: {item[:100]!r}")

    tally["pages"] += 1
    for region in regions:
        for block in region.xpath("descendant-or-self::pre[not(ancestor::td[contains(@class, 'linenos')])]"):
            for button in block.findall(".//button"):
                button.drop_tree()
            samples = block.findall("code") if len(block.findall("code")) > 1 and not block.text else [block]
            for code in (sample.text_content().replace("\xa0", " ").strip() for sample in samples):
                # Exact in the text, unless tags make its line breaks; Markdown may indent it.
                tagged = block.xpath(".//br | .//div")
                exact = squeezed(code) in bare_text if tagged else code.replace("\r\n", "\n") in text
                count("code", exact and squeezed(code) in bare_markdown, code)
        for cell in region.xpath("descendant-or-self::*[self::td or self::th][not(.//ol | .//img | .//table)]"):
            count("cells", squeezed(cell.text_content()) in bare_text, cell.text_content())
        for heading in region.xpath("descendant-or-self::*[self::h1 or self::h2 or self::h3 or self::h4]"):
            title = max(heading.itertext(), key=len, default="")
            count("headings", squeezed(title) in bare_text, title)
        for link in region.xpath("descendant-or-self::a[@href]"):
            if not link.get("href").startswith(("#", f"{path.name}#", "javascript:")):
                count("links", urljoin(BASE, link.get("href").strip()) in found_links, link.get("href"))
    inside = {
        word
        for region in regions
        for word in re.findall(r"[^\W\d]+", f"{' '.join(region.itertext())} {region.text_content()}")
    }
    words = re.findall(r"[^\W\d]+", text)
    extra = [word for word in words if word not in inside]
    tally.update(words=len(words), extra=len(extra))
    if verbose and extra:
        print(f"  {path}: extra: {' '.join(extra)[:100]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("docs", nargs="?", type=Path, default=Path("/usr/share/doc"))
    parser.add_argument("--pages", type=int, default=20)
    parser.add_argument("--seed", type=int, default=3)
    parser.add_argument("--verbose", action="store_true", help="list what was lost")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    print("| Manual | Pages | Code blocks | Table cells | Headings | Links | Words from outside |")
    print("| --- " * 7 + "|")
    for name, (folder, xpath) in MANUALS.items():
        paths = sorted(path for path in (options.docs / folder).rglob("*.html") if path.is_file())
        tally: Counter[str] = Counter()
        for path in random.Random(options.seed).sample(paths, min(options.pages, len(paths))):
            measure(path, xpath, tally, options.verbose)
        print_row(name, tally)
        total += tally
    print_row("All", total)


def print_row(name: str, tally: Counter[str]) -> None:
    kept = " | ".join(
        f"{tally[f'{kind} kept']:,} of {tally[kind]:,}" for kind in ("code", "cells", "headings", "links")
    )
    print(f"| {name} | {tally['pages']} | {kept} | {tally['extra'] / max(tally['words'], 1):.2%} |", flush=True)


if __name__ == "__main__":
    main()
