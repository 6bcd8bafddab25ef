"""How often an unrelated prompt reaches the prompt hook's threshold, in each language and for its English twin.

python benchmarks/recall/languages.py LOCALES [--notes git,…] [--prompts gtk30-properties,…]

LOCALES is a folder of gettext catalogs, such as /usr/share/locale. Some programs' messages are stored as notes, and
those of programs about something else are the prompts.
"""

import argparse
import gettext
import random
import re
import tempfile
from pathlib import Path

from stores import fill, open_store

from toolcrib.recall.query import Query

THRESHOLD = 0.4
SAMPLE = 40


def sentences(locales: Path, language: str, programs: list[str]) -> list[tuple[str, str]]:
    """A seeded sample of whole sentences without placeholders, each in English and translated."""
    found = {}
    for program in programs:
        catalog = getattr(gettext.translation(program, locales, [language], fallback=True), "_catalog", {})
        for english, translated in catalog.items():
            is_sentence = isinstance(english, str) and 5 <= len(english.split()) <= 30
            if is_sentence and translated != english and not re.search(r"[%<{_|]|--", english):
                found[english] = " ".join(translated.split())
    return random.Random(language).sample(sorted(found.items()), min(SAMPLE, len(found)))


def served(notes: list[str], prompts: list[str]) -> int:
    with tempfile.TemporaryDirectory() as home:
        fill(Path(home), notes)
        runtime, records = open_store(Path(home))
        with runtime:
            searches = [runtime.recall.search(records, Query(prompt), print) for prompt in prompts]
    return sum(any(hit.score >= THRESHOLD for hit in hits) for hits in searches)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locales", type=Path)
    parser.add_argument("--languages", default="de,fr,es,pl,tr,fi,it,sv,pt,nl,id,cs")
    parser.add_argument("--notes", default="git,coreutils,apt,dpkg,bash")
    parser.add_argument("--prompts", default="gtk30-properties")
    args = parser.parse_args()
    print("| Language | Prompts | Served | Served in English |\n| --- | --- | --- | --- |")
    for language in args.languages.split(","):
        notes, prompts = (sentences(args.locales, language, names.split(",")) for names in (args.notes, args.prompts))
        english, translated = (served([n[side] for n in notes], [p[side] for p in prompts]) for side in (0, 1))
        print(f"| {language} | {len(prompts)} | {translated} | {english} |", flush=True)


if __name__ == "__main__":
    main()
