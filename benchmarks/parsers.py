"""What heavy parsing costs the server: its memory, and the wait of a memory search that runs meanwhile.

    python benchmarks/parsers.py [--table-mb 24] [--log-mb 92]

Also compares a small page in the warm worker with the same parser called in this process (the best of 100).
"""

import argparse
import statistics
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import psutil
from isolation import isolate

from toolcrib.access.workers import isolated
from toolcrib.server.dispatch import dispatch
from toolcrib.server.runtime import Runtime


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def write_inputs(folder: Path, table_mb: float, log_mb: float) -> None:
    with (folder / "table.html").open("w", encoding="utf-8") as file:
        file.write("<table><tr><th>Id<th>Name<th>City<th>Sum<th>State")
        while (n := file.tell()) < table_mb * 1e6:
            file.write(
                f"<tr><td>{n}</td><td>name {n % 977}</td><td>city {n % 89}</td><td>{n % 9973}</td><td>ok</td></tr>\n"
            )
    with (folder / "big.log").open("w", encoding="utf-8") as file:
        for n in range(int(log_mb * 1e6 / 71)):
            file.write(f"2026-01-01T00:{n % 60:02}:00 INFO request {n * 7919 % 10**9:09} ")
            file.write(f"served /items/{n % 9973:04} in {n % 89:02} ms\n")


def heavy(folder: Path, url: str, log_mb: float) -> None:
    runtime = Runtime.start({"home": folder / "home", "mode": "permissive"}, folder)
    call = partial(dispatch, runtime, caller=runtime.local_caller("api"))
    for number in range(50):
        added = call("write_memory_add", {"text": f"Service {number} listens on port {8000 + number}."})
        if added.is_error:
            raise SystemExit(added.text)

    def search() -> float:
        time.sleep(0.05)
        return seconds(lambda: call("read_memory_search", {"query": "which port does service 7 use"}))

    call("read_sensory_scrape", {"url": url})
    alone = statistics.median(search() for _ in range(40))
    server = psutil.Process()
    jobs = {
        f"HTML table, `{mode}`": ("read_sensory_scrape", {"url": f"{url}table.html", "mode": mode}) for mode in MODES
    }
    jobs["Log"] = ("read_sensory_read_file", {"file_path": "big.log", "max_size_kb": int(log_mb * 1100)})
    print(f"A search alone takes {alone * 1000:.1f} ms. Below are multiples of that, and of the memory before.")
    print("\n| Input | Median search | Slowest search | Server's peak | Server afterwards | Worker's peak, MB |")
    print("| --- " * 6 + "|")
    for name, job in jobs.items():
        before, replies, waits, peak, worker_peak = server.memory_info().rss, [], [], 0, 0
        thread = threading.Thread(target=lambda job=job, replies=replies: replies.append(call(*job)))
        thread.start()
        while thread.is_alive():
            waits.append(search())
            peak = max(peak, server.memory_info().rss)
            worker_peak = max(worker_peak, children_memory(server))
        after = server.memory_info().rss
        if replies[0].is_error:
            raise SystemExit(replies[0].text)
        print(
            f"| {name} | {statistics.median(waits) / alone:.1f} | {max(waits) / alone:.0f} | "
            f"{peak / before:.2f} | {after / before:.2f} | {worker_peak / 1e6:.0f} |"
        )
    runtime.close()


def children_memory(server: psutil.Process) -> int:
    try:
        return sum(child.memory_info().rss for child in server.children(recursive=True))
    except psutil.Error:
        return 0


def small() -> None:
    from toolcrib.modules.sensory.pages import given

    def nothing(*_, **__):
        pass

    job = SimpleNamespace(notice=nothing, progress=nothing, check_cancelled=nothing)
    for paragraphs in (10, 1000):
        html = "<h1>Title</h1>" + "<p>Some <b>words</b> and <a href='/a'>a link</a>.</p>" * paragraphs
        here = partial(given, job, html, "markdown")
        there = partial(isolated, job, "toolcrib.modules.sensory.pages:given", html, "markdown")
        inline, worker = map(min, zip(*((seconds(here), seconds(there)) for _ in range(100)), strict=True))
        print(f"{len(html):,} bytes: {worker / inline:.2f} times in the worker ({(worker - inline) * 1000:+.2f} ms)")


MODES = ("text", "markdown", "tables")

if __name__ == "__main__":
    isolate(keep_home=True)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table-mb", type=float, default=24)
    parser.add_argument("--log-mb", type=float, default=92)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        write_inputs(Path(name), options.table_mb, options.log_mb)
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=name)) as site:
            threading.Thread(target=site.serve_forever, daemon=True).start()
            heavy(Path(name), f"http://127.0.0.1:{site.server_port}/", options.log_mb)
            site.shutdown()
    print()
    small()
