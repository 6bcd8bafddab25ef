"""How the review's time grows with a file, and what it reports on folders of real code.

python benchmarks/review.py                    5,000 lines against 500, in every language
python benchmarks/review.py FOLDER... [--show] findings per rule; --show prints each security and bug finding
"""

import argparse
import gc
import os
import time
from collections import Counter
from pathlib import Path
from statistics import mean

from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data
from toolcrib.modules.coder.review.reviewer import Review, review
from toolcrib.modules.coder.review.rules import load_rules
from toolcrib.modules.coder.source import MAX_CODE, Source, language_of
from toolcrib.modules.coder.syntax.tree import Tree

LANGUAGES = load_data("coder", "languages.toml")
SKIPPED_FOLDERS = {"test", "tests", "testdata", "__tests__"}


def run(text: str, language: str, path: str | None = None) -> Review:
    return review(Source(text, Tree(text + "\n", language), path))


def sample(language: str, lines: int) -> str:
    """The language's rule examples, good and bad, over and over: far more findings than real code has."""
    examples = [
        code
        for rule in load_rules()
        if language in rule["languages"]
        for code in rule["bad"] + rule["good"]
        if "<?" not in code and "<div" not in code
    ]
    pieces, count = [], 0
    while count < lines:
        pieces.append(examples[len(pieces) % len(examples)])
        count += pieces[-1].count("\n") + 1
    return "\n".join(pieces)


def cpu_seconds(text: str, language: str) -> float:
    def used() -> float:
        return time.process_time() + sum(os.times()[2:4])

    gc.collect()
    before = used()
    run(text, language)
    return used() - before


def growth(rounds: int) -> None:
    print("| Language | 500 lines | 5,000 lines | Ratio |\n" + "| --- " * 4 + "|")
    for language in LANGUAGES:
        short, long = sample(language, 500), sample(language, 5000)
        run(sample(language, 100), language)
        times = [[cpu_seconds(text, language) for text in (short, long, short)] for _ in range(rounds)]
        small = mean(before + after for before, _, after in times) / 2
        large = mean(middle for _, middle, _ in times)
        print(f"| {language} | {small:.2f} s | {large:.2f} s | {large / small:.1f} |")


def survey(folder: Path, show: bool, every: int) -> None:
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if language_of(path.name)
        and path.is_file()
        and path.stat().st_size <= MAX_CODE
        and not SKIPPED_FOLDERS & set(path.relative_to(folder).parts)
        and not path.stem.endswith("_test")
    ]
    totals: Counter[str] = Counter()
    rules: Counter[str] = Counter()
    for path in paths[::every]:
        try:
            text = path.read_text(encoding="utf-8-sig")
            found = run(text, language_of(path.name), str(path))
        except (ToolError, UnicodeDecodeError):
            totals["refused"] += 1
            continue
        lines = text.split("\n")
        totals.update(files=1, lines=len(lines), unparsed=bool(found.syntax_errors))
        for finding in found.findings:
            totals[finding.category] += 1
            rules[finding.rule] += 1
            if show and finding.category != "style":
                print(
                    f"{finding.rule} {path.relative_to(folder)}:{finding.line} {lines[finding.line - 1].strip()[:110]}"
                )
    print(folder, dict(totals), dict(rules.most_common()), sep="\n  ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--show", action="store_true")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth file")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    for folder in options.folders:
        survey(folder, options.show, options.every)
    if not options.folders:
        growth(options.rounds)
