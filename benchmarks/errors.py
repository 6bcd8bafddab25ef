"""Measures the error registry's signatures on recorded failures.

    python benchmarks/errors.py FAILURES.jsonl [--verbose] [--reverse] [--growth]
    python benchmarks/errors.py TRANSCRIPT_FOLDER [--verbose]

Each line is {"cause", "command", "exit_code", "output"}. Lines with one cause should get one id, and
no two causes should share one. The exit status is 1 when either fails.

A folder of transcripts has no labels. Its failures are counted, and --verbose lists their ids for review.
"""

import argparse
import json
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

from toolcrib.clients import transcripts_at
from toolcrib.core.events import Command
from toolcrib.kinds.error import ERROR, is_in_progress, learning, times_seen
from toolcrib.kinds.error.identity import sight
from toolcrib.kinds.error.outcome import outcome
from toolcrib.kinds.error.registry import log_sighting
from toolcrib.store.changes import open_change
from toolcrib.store.records import Scope
from toolcrib.store.sqlite.database import SqliteDatabase


def score(rows: list[dict], verbose: bool) -> bool:
    """Log every run, in order, to one new registry."""
    by_cause = defaultdict(dict)
    by_id = defaultdict(set)
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(SqliteDatabase(Path(folder, "store.db"))) as database,
        open_change(database, Scope("benchmark", "benchmark", "benchmark"), "benchmark") as change,
    ):
        for row in rows:
            error = log_sighting(change, sight(row["command"], row["output"], row["exit_code"]))
            by_cause[row["cause"]][error.id] = error.fields["signature"]
            by_id[error.id].add(row["cause"])
    split = [cause for cause, found in by_cause.items() if len(found) > 1]
    merged = {tuple(sorted(causes)) for causes in by_id.values() if len(causes) > 1}
    print(f"{len(rows)} runs of {len(by_cause)} causes")
    print(f"causes with one id: {len(by_cause) - len(split)}; split: {', '.join(split) or 'none'}")
    print(f"wrong merges: {len(merged)} {'; '.join(' = '.join(causes) for causes in sorted(merged))}")
    for cause, found in by_cause.items() if verbose else ():
        for signature in found.values():
            print(f"{cause:24} {signature}")
    return not split and not merged


def replay(folder: Path, verbose: bool) -> None:
    """Log the failures in real sessions, and judge each command a second time without its exit code."""
    counts: Counter[str] = Counter()
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(SqliteDatabase(Path(scratch, "store.db"))) as database,
        open_change(database, Scope("benchmark", "benchmark", "benchmark"), "benchmark") as change,
    ):
        for transcript in transcripts_at(folder):
            reading = transcript.read()
            events = list(reading)
            learner = learning.Learner(reading.source)
            for event in events:
                judged = outcome(event) if isinstance(event, Command) else ""
                learner.feed(event, judged)
                if judged in ("passed", "failed"):
                    known = "failed with exit code 0" if judged == "failed" and not event.exit_code else judged
                    counts[known] += 1
                    counts[f"{known}, and without its code {outcome(replace(event, exit_code=None))}"] += 1
            learning.store(change, reading.source, learner.findings())
        errors = list(change.each(ERROR.name))
    for name, number in sorted(counts.items()):
        print(f"{number:6} {name}")
    shared = [error for error in errors if error.fields["session_count"] > 1]
    print(f"{sum(map(times_seen, errors))} runs of {len(errors)} errors")
    print(f"in several sessions: {len(shared)}, with {sum(map(times_seen, shared))} runs")
    print(f"work in progress: {sum(map(is_in_progress, errors))}")
    for error in sorted(errors, key=lambda each: each.fields["signature"]) if verbose else ():
        print(f"{error.id} {times_seen(error):4} {error.fields['signature']}")


def growth(rows: list[dict]) -> None:
    """CPU time on 1 MB against 100 kB of the same logs, each line made distinct. Linear is 10."""
    lines = [line for row in rows for line in row["output"].splitlines()]
    text = "\n".join(f"{lines[number % len(lines)]} {number}" for number in range(100_000))
    seconds = {}
    rounds = count(1)
    for size in (100_000, 1_000_000) * 3:
        # Verdicts on lines are remembered, so each round needs lines of its own.
        fresh = text.replace("\n", f" {'x' * next(rounds)}\n")[:size]
        began = time.process_time()
        sight("make", fresh)
        seconds[size] = min(time.process_time() - began, seconds.get(size, float("inf")))
    print(f"1 MB: {seconds[1_000_000]:.2f} s, {seconds[1_000_000] / seconds[100_000]:.1f} times 100 kB")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--verbose", action="store_true", help="print every signature")
    parser.add_argument("--reverse", action="store_true", help="log the runs from last to first")
    parser.add_argument("--growth", action="store_true", help="also show how time grows with size")
    options = parser.parse_args()
    if options.path.is_dir():
        replay(options.path, options.verbose)
        return 0
    rows = [json.loads(line) for line in options.path.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
    passed = score(rows[:: -1 if options.reverse else 1], options.verbose)
    if options.growth:
        growth(rows)
    return 0 if passed else 1


if __name__ == "__main__":
    raise SystemExit(main())
