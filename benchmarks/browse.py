"""Times a warm read_sensory_browse, over stdio, against bare Playwright on the same pages and browser.

    python benchmarks/browse.py [PAGE.html ...] [--root FOLDER] [--rounds 15]

It times a small page and one built by script, and then each PAGE, which is served from --root on loopback.
Bare Playwright opens a page, loads the URL, reads the body's text and closes the page. A second column
shows the least that it could do: load and read in a page that stays open.
"""

import argparse
import functools
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from isolation import isolate
from playwright.sync_api import Browser, Page, sync_playwright

SAMPLES = {
    "small.html": "<title>Small</title><h1>Small</h1><p>One paragraph.</p>",
    "scripted.html": "<main id=root></main><script>for (let n = 0; n < 500; n++) "
    "root.insertAdjacentHTML('beforeend', `<p>Paragraph ${n} has <a href=/${n}>a link</a>.`)</script>",
}


class QuietHandler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if html := SAMPLES.get(self.path[1:]):
            head = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: {len(html)}"
            self.wfile.write(f"{head}\r\n\r\n{html}".encode())
        else:
            super().do_GET()

    def log_message(self, *_: object) -> None:
        pass


class Server:
    def __init__(self, home: str, program: str) -> None:
        self.ids = itertools.count()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "toolcrib", "--allow-host", "127.0.0.1"],
            env=os.environ | {"TOOLCRIB_HOME": home, "TOOLCRIB_EMBEDDER": "none", "TOOLCRIB_BROWSER": program},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            bufsize=1,
        )
        client = {"name": "benchmark", "version": "1"}
        self.ask("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=self.process.stdin)

    def ask(self, method: str, params: dict[str, object]) -> dict[str, object]:
        message = {"jsonrpc": "2.0", "id": next(self.ids), "method": method, "params": params}
        print(json.dumps(message), file=self.process.stdin)
        return json.loads(self.process.stdout.readline())["result"]

    def browse(self, url: str) -> None:
        result = self.ask("tools/call", {"name": "read_sensory_browse", "arguments": {"url": url}})
        if result.get("isError"):
            sys.exit(str(result))


def read_in(page: Page, url: str) -> None:
    page.goto(url)
    page.title()
    page.inner_text("body")


def read_in_new_page(browser: Browser, url: str) -> None:
    page = browser.new_page()
    read_in(page, url)
    page.close()


def median_times(sides: list[Callable[[str], None]], url: str, rounds: int) -> list[float]:
    """The sides take turns, so that a busy machine slows them alike. The first round only warms up."""
    times: list[list[float]] = [[] for _ in sides]
    for _ in range(rounds + 1):
        for side, taken in zip(sides, times, strict=True):
            began = time.perf_counter()
            side(url)
            taken.append(time.perf_counter() - began)
    return [statistics.median(taken[1:]) for taken in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", nargs="*", help="relative to --root")
    parser.add_argument("--root", type=Path, default=Path())
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--browser", default=shutil.which("chromium"), help="the path of a Chromium")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        site = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=options.root))
        site.handle_error = lambda *_: None
        threading.Thread(target=site.serve_forever, daemon=True).start()
        program = options.browser or playwright.chromium.executable_path
        # Use pages that load nothing from the web: this side can reach only loopback.
        browser = playwright.chromium.launch(
            executable_path=program, args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )
        server = Server(home, program)
        sides = [
            functools.partial(read_in_new_page, browser),
            server.browse,
            functools.partial(read_in, browser.new_page()),
        ]
        with server.process:
            print("| Page | Against a new page for each URL | Against one page kept open |\n| --- | --- | --- |")
            for name in [*SAMPLES, *options.pages]:
                bare, ours, reused = median_times(sides, f"http://127.0.0.1:{site.server_port}/{name}", options.rounds)
                print(f"| `{Path(name).name}` | {ours / bare:.2f} | {ours / reused:.2f} |", flush=True)


if __name__ == "__main__":
    isolate(keep_home=True)
    main()
