"""Measures the dashboard's first view, and its list of memories, as the store grows.

    python benchmarks/dashboard.py [--sizes 1000,100000] [--runs 15]

The records are made up: 80% memories, 15% errors and 5% decisions, all in one project and in the last 30 days,
each with a change and an audit entry of its own. A run opens the printed URL in a new Chromium tab, and ends when
the overview has been painted. Then the list is opened, and the run waits for its filters. The sizes
take turns, so that a busy machine slows them alike.
"""

import argparse
import json
import statistics
import sys
import tempfile
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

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
OPEN_LIST = """async () => {
    const start = performance.now();
    history.pushState(null, "", "#/memories");
    await navigate();
    const shown = performance.now() - start;
    while (busy.size) await new Promise((resolve) => setTimeout(resolve, 20));
    return [shown, performance.now() - start];
}"""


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
    parser.add_argument("--sizes", default="1000,100000")
    parser.add_argument("--runs", type=int, default=15)
    args = parser.parse_args()
    times: dict[int, list[float]] = {int(size): [] for size in args.sizes.split(",")}
    lists: dict[int, list[list[float]]] = {size: [] for size in times}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        urls = {}
        for size in times:
            fill(folder / str(size), size)
            urls[size] = stack.enter_context(dashboard(folder / str(size), folder, "--project", PROJECT)).url
        context = stack.enter_context(chromium()).new_context()
        context.add_init_script(WHEN_PAINTED)
        context.new_page()  # the browser's own start belongs to no size
        for _ in range(args.runs):
            for size, url in urls.items():
                with context.new_page() as page:
                    page.goto(url)
                    times[size].append(page.evaluate("window.firstView"))
                    lists[size].append(page.evaluate(OPEN_LIST))
    base = statistics.median(times[min(times)])
    list_medians = {size: statistics.median(shown for shown, _ in runs) for size, runs in lists.items()}
    for size, runs in times.items():
        median = statistics.median(runs)
        figures = {"first_ms": round(runs[0]), "median_ms": round(median), "ratio": round(median / base, 2)}
        figures |= {"first_list_ms": round(lists[size][0][0]), "first_filters_ms": round(lists[size][0][1])}
        figures |= {"list_ms": round(list_medians[size])}
        figures |= {"list_ratio": round(list_medians[size] / list_medians[min(times)], 2)}
        print(json.dumps({"records": size} | figures))


if __name__ == "__main__":
    main()
