"""Counts how much of real docs pages survives extraction.

    python benchmarks/page_fidelity.py FOLDER=XPATH ... [--pages 40] [--seed 1]

XPATH names the content element of that site's pages, and is the yardstick: the product is not told it.
Code blocks, table cells, headings and links to other pages are counted inside it.
 `extra` is the share of the text's words that
are not in it, which is the navigation that got through.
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
    parser.add_argument("sites", nargs="+", metavar="FOLDER=XPATH")
    parser.add_argument("--pages", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="list what was lost")
    options = parser.parse_args()
    for site in options.sites:
        folder, _, xpath = site.partition("=")
        paths = sorted(path for path in Path(folder).rglob("*.html") if path.is_file())
        tally: Counter[str] = Counter()
        for path in random.Random(options.seed).sample(paths, min(options.pages, len(paths))):
            measure(path, xpath, tally, options.verbose)
        kept = "  ".join(
            f"{kind} {tally[f'{kind} kept']}/{tally[kind]}" for kind in ("code", "cells", "headings", "links")
        )
        print(
            f"{folder}: {tally['pages']} pages  {kept}  extra {tally['extra'] / max(tally['words'], 1):.2%}", flush=True
        )


if __name__ == "__main__":
    main()
