"""Measures the dashboard's first view, and its list of memories, as the store grows.

    python benchmarks/dashboard.py WORK [--sizes 1000,100000] [--runs 9]

The records are made up: 80% memories, 15% errors and 5% decisions, all in one project and in the 30 days before WORK
was filled, each with a change and an audit entry of its own. WORK keeps the stores for the next run.

A run opens the printed URL in a new Chromium tab and waits until the overview is painted. Then it opens the list, waits
for its filters, and searches it. The sizes take turns, so that a busy machine slows them alike.
"""

import argparse
import statistics
import sys
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

from isolation import isolate

from toolcrib.core.limits import AUDIT_ENTRIES
from toolcrib.server.runtime import Runtime
from toolcrib.store.changes import Change
from toolcrib.store.clock import stamp
from toolcrib.store.records import Scope

sys.path[0] = str(Path(__file__).resolve().parents[1])

from tests.interfaces.dashboard.running import chromium, dashboard  # noqa: E402

PROJECT = "example.com/benchmark"
WHEN_PAINTED = """window.firstView = new Promise((resolve) => new MutationObserver((_, observer) => {
    if (!document.querySelector("#body .tiles")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
}).observe(document, { childList: true, subtree: true }));"""
VISIT_LIST = """async () => {
    let start = performance.now();
    history.pushState(null, "", "#/memories");
    await navigate();
    const shown = performance.now() - start;
    while (isScanning || $("main").ariaBusy) await new Promise((resolve) => setTimeout(resolve, 10));
    const filtered = performance.now() - start;
    start = performance.now();
    history.pushState(null, "", "#/memories?q=note+77");
    await navigate();
    return [shown, filtered, performance.now() - start];
}"""
STEPS = ("The first view", "Opening the memories", "Their filters", "Searching them")


def fill(home: Path, size: int) -> None:
    start = datetime.now(UTC) - timedelta(days=29)
    with Runtime.start({"home": home}, home.parent) as runtime, runtime.database.writing() as connection:
        for number in range(size):
            change = Change(connection, Scope(PROJECT, "dev", "benchmark"), "write_memory_add")
            change.at = stamp(start + timedelta(days=29) * number / size)
            text = f"Note {number}: the worker retries a failed job with a longer pause each time"
            if number % 20 < 16:
                change.create("memory", text, {"source": "benchmark", "tags": [], "importance": 7})
            elif number % 20 < 19:
                change.create("error", text, {"signature": text, "occurrence_count": number % 7 + 1}, "unresolved")
            else:
                change.create("decision", text, {"title": text})
        connection.run(
            "INSERT INTO audit (at, tool, verdict, duration_ms, arguments_hash, violations, mode, via, project, "
            "author, session) SELECT at, tool, 'allowed', 1, '', 0, 'permissive', 'api', project, author, session "
            "FROM changes WHERE number > ? ORDER BY number",
            (size - AUDIT_ENTRIES,),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sizes", default="1000,100000")
    parser.add_argument("--runs", type=int, default=9)
    args = parser.parse_args()
    runs: dict[int, list[list[float]]] = {int(size): [] for size in args.sizes.split(",")}
    with ExitStack() as stack:
        urls = {}
        for size in runs:
            home = args.work.absolute() / str(size)
            if not (home / "filled").exists():
                home.mkdir(parents=True, exist_ok=True)
                fill(home, size)
                (home / "filled").touch()
            urls[size] = stack.enter_context(dashboard(home, home.parent, "--project", PROJECT)).url
        context = stack.enter_context(chromium()).new_context()
        context.add_init_script(WHEN_PAINTED)
        context.new_page()  # the browser's own start belongs to no size
        for _ in range(args.runs):
            for size, url in urls.items():
                with context.new_page() as page:
                    page.goto(url)
                    runs[size].append([page.evaluate("window.firstView"), *page.evaluate(VISIT_LIST)])
    print(f"| | {' | '.join(f'{size:,} records' for size in runs)} | Ratio |\n| --- |{' ---: |' * (len(runs) + 1)}")
    for index, step in enumerate(STEPS):
        medians = [statistics.median(run[index] for run in each) / 1000 for each in runs.values()]
        print(f"| {step} | {' | '.join(f'{each:.2f} s' for each in medians)} | {medians[-1] / medians[0]:.1f} |")


if __name__ == "__main__":
    isolate(keep_home=True)
    main()
