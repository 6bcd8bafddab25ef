"""Measures redaction: what it catches, what it wrongly takes, and what it costs.

    python benchmarks/redaction.py [TRANSCRIPTS] [--misses] [--show]

It scores the made-up forms of tests/store/secret_forms.txt, each filled in with ten sets of values. The rules were
fitted on them.
TRANSCRIPTS is a folder of .jsonl files. Every string in them is redacted, and the time is set against parsing them.
"""

import argparse
import json
import re
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.store.secret_forms import HOSTILE, forms
from toolcrib.store.secrets import redact_text, secret_spans

SEEDS = range(10)


def score(list_misses: bool) -> None:
    secrets, twins = ([form for seed in SEEDS for form in forms(seed)[side]] for side in (0, 1))
    leaks = [form for form in secrets if form.leaks_in(redact_text(form.text))]
    eaten = [form for form in twins if redact_text(form.text) != form.text]
    caught, wrongly = 1 - len(leaks) / len(secrets), len(eaten) / len(twins)
    print(f"{len(secrets) // len(SEEDS)} pairs, fitted on: {caught:.3f} caught, {wrongly:.3f} wrongly redacted")
    if list_misses:
        for form in {form.text[:8]: form for form in leaks + eaten}.values():
            print(f"  {form.text!r} -> {redact_text(form.text)!r}")


def cpu_seconds(work, items) -> float:
    start = time.process_time()
    for item in items:
        work(item)
    return time.process_time() - start


def growth() -> None:
    times = {unit: [cpu_seconds(redact_text, [unit * (n // len(unit))]) for n in (20_000, 200_000)] for unit in HOSTILE}
    unit, (small, large) = max(times.items(), key=lambda item: item[1][1])
    print(f"slowest hostile text, {unit!r} repeated: {large:.2f} s for 200 kB, {large / small:.0f} times that of 20 kB")


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def parse(line: bytes):
    with suppress(ValueError):  # a torn line
        return json.loads(line)


def transcripts(folder: Path, show: bool) -> None:
    lines = [line for path in sorted(folder.rglob("*.jsonl")) for line in path.read_bytes().splitlines()]
    texts = [text for line in lines for text in strings(parse(line))]
    parsing, redacting = cpu_seconds(parse, lines), cpu_seconds(redact_text, texts)
    size = sum(map(len, texts)) / 1e6
    print(f"{size:.0f} million characters: {size / redacting:.0f} a second, {redacting / parsing:.1f} times the parse")
    found = Counter(
        (kind, re.split("[\r\n]", text[max(0, start - 50) : start])[-1], text[start:end][:80])
        for text in texts
        for start, end, kind in secret_spans(text)
    )
    print(f"{found.total()} redactions of {len({value for _, _, value in found})} different values")
    for (kind, before, value), times in sorted(found.items()) if show else ():
        print(f"{times:4} {kind}: {before}«{value!r}»")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("transcripts", nargs="?", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the forms that are judged wrongly")
    parser.add_argument("--show", action="store_true", help="print what is redacted in the transcripts")
    args = parser.parse_args()
    score(args.misses)
    growth()
    if args.transcripts:
        transcripts(args.transcripts, args.show)
