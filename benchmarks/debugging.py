"""One debugging job over stdio, with toolcrib and with playwright-mcp, and the size of what each makes the agent read.

    npm install --prefix FOLDER @playwright/mcp
    python benchmarks/debugging.py FOLDER/node_modules/@playwright/mcp/cli.js [--brief] [--show]

The app is an order list on loopback. Adding an order fails, since the page sends a field that the server doesn't know.
Each step names the facts that its replies must hold, and the run stops if one is missing. playwright-mcp puts page
snapshots and console logs into files and replies with their paths. A file is counted only when a fact is in no reply.
"""

import argparse
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

PAGE = """<!doctype html><title>Orders</title><link rel=icon href=data:,>
<nav><a href=/>Orders</a> <a href=/help>Help</a></nav><main><h1>Orders</h1>
<table><thead><tr><th>Id<th>Item<th>State<tbody id=rows></table>
<button id=new onclick=editor.showModal()>New order</button>
<dialog id=editor><label>Item <input id=item></label><button id=save>Save</button></dialog></main>
<script src=/app.js></script>"""
SCRIPT = """const show = order => rows.insertAdjacentHTML("beforeend", `<tr><td>${order.id}<td>${order.item}<td>open`);
fetch("/api/orders").then(answer => answer.json()).then(orders => orders.forEach(show));
save.onclick = async function saveOrder() {
  const answer = await fetch("/api/orders", {method: "POST", body: JSON.stringify({FIELD: item.value})});
  window.lastAnswer = await answer.json();
  show(lastAnswer.order);
  editor.close();
};"""
Call = tuple[str, dict[str, Any]]


class App(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    field = "name"
    orders = 10

    def do_GET(self) -> None:
        if self.path == "/app.js":
            self.answer(SCRIPT.replace("FIELD", App.field), "text/javascript")
        elif self.path == "/api/orders":
            self.answer(json.dumps([{"id": number, "item": f"Part {number}"} for number in range(App.orders)]))
        else:
            self.answer(PAGE, "text/html")

    def do_POST(self) -> None:
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "item" in sent:
            self.answer(json.dumps({"order": sent | {"id": App.orders}}))
        else:
            self.answer(json.dumps({"error": "KeyError: item"}), status=500)

    def answer(self, text: str, kind: str = "application/json", status: int = 200) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_: object) -> None:
        pass


class Server:
    def __init__(self, command: list[str], folder: str, env: dict[str, str]) -> None:
        self.ids = itertools.count()
        self.process = subprocess.Popen(
            command, cwd=folder, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", bufsize=1
        )
        client = {"name": "benchmark", "version": "1"}
        self.ask("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=self.process.stdin)

    def ask(self, method: str, params: dict[str, object]) -> dict[str, Any]:
        number = next(self.ids)
        print(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}), file=self.process.stdin)
        return next(
            message["result"] for message in map(json.loads, self.process.stdout) if message.get("id") == number
        )

    def call(self, name: str, arguments: dict[str, Any]) -> str:
        result = self.ask("tools/call", {"name": name, "arguments": arguments})
        if result.get("isError"):
            sys.exit(str(result))
        return "".join(part.get("text", "") for part in result["content"])


def steps(url: str) -> list[tuple[str, list[str], dict[str, Any], list[Call]]]:
    """Each step's name and facts, toolcrib's one call, and playwright-mcp's calls."""
    new, save = {"type": "click", "selector": "#new"}, {"type": "click", "selector": "#save"}
    fill = {"type": "type", "selector": "#item", "value": "Gasket"}
    their_new, their_save = ("browser_click", {"target": "#new"}), ("browser_click", {"target": "#save"})
    their_fill, their_open = ("browser_type", {"target": "#item", "text": "Gasket"}), ("browser_navigate", {"url": url})
    return [
        ("Open the app", ["Part 9", "New order"], {"url": url}, [their_open]),
        ("Open the form", ["Save"], {"actions": [new]}, [their_new]),
        (
            "Save, and see the error, its line and the request",
            ["TypeError", "app.js:6", "/api/orders", "500"],
            {"actions": [fill, save]},
            [their_fill, their_save],
        ),
        (
            "Read the server's answer from the page",
            ["KeyError: item"],
            {"actions": [{"type": "evaluate", "value": "lastAnswer"}]},
            [("browser_evaluate", {"function": "() => lastAnswer"})],
        ),
        (
            "After the fix, reload and save again",
            ["Gasket", "Part 9"],
            {"url": url, "actions": [new, fill, save]},
            [their_open, their_new, their_fill, their_save],
        ),
    ]


def read(server: Server, calls: list[Call], facts: list[str], folder: str, show: bool) -> tuple[int, int, int]:
    """The calls and file reads, the bytes of the replies, and those of the files that had to be read."""
    replies = "\n".join(server.call(*call) for call in calls)
    files: list[str] = []
    for path in reversed(re.findall(r"\.playwright-mcp/[\w.-]+", replies)):
        text = Path(folder, path).read_text(encoding="utf-8")
        if any(fact in text and fact not in replies + "".join(files) for fact in facts):
            files.append(text)
    if show:
        print(replies, *files, sep="\n", end="\n\n")
    if missing := [fact for fact in facts if fact not in replies + "".join(files)]:
        sys.exit(f"Missing {missing} in:\n{replies}")
    return len(calls) + len(files), len(replies.encode()), len("".join(files).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer", type=Path, help="playwright-mcp's cli.js")
    parser.add_argument("--browser", default=shutil.which("chromium"), help="the path of a Chromium")
    parser.add_argument("--brief", action="store_true", help="set show_page to false where no fact is on the page")
    parser.add_argument("--show", action="store_true", help="print every reply")
    options = parser.parse_args()
    site = ThreadingHTTPServer(("127.0.0.1", 0), App)
    site.handle_error = lambda *_: None
    threading.Thread(target=site.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        env = {"PATH": os.environ["PATH"], "HOME": folder}
        settings = {"TOOLCRIB_HOME": folder, "TOOLCRIB_EMBEDDER": "none", "TOOLCRIB_BROWSER": options.browser}
        ours = Server([sys.executable, "-m", "toolcrib", "--allow-host", "127.0.0.1"], folder, env | settings)
        flags = ["--headless", "--isolated", "--no-sandbox", "--executable-path", options.browser]
        theirs = Server(["node", str(options.peer.resolve()), *flags], folder, env)
        rows = {}
        with ours.process, theirs.process:
            for name, facts, arguments, calls in steps(f"http://127.0.0.1:{site.server_port}/"):
                App.field = "item" if name.startswith("After the fix") else "name"
                brief = {"show_page": False} if options.brief and name.startswith(("Save", "Read")) else {}
                own = [("mutate_sensory_interact", {"tab": "app"} | arguments | brief)]
                rows[name] = (
                    *read(ours, own, facts, folder, options.show)[:2],
                    *read(theirs, calls, facts, folder, options.show),
                )
    rows["All"] = tuple(map(sum, zip(*rows.values(), strict=True)))
    print("| Step | toolcrib: calls | Bytes | playwright-mcp: calls | Bytes in replies | Bytes in files |")
    print("| --- " * 6 + "|")
    for name, row in rows.items():
        print(f"| {name} | {' | '.join(f'{cell:,}' for cell in row)} |")


if __name__ == "__main__":
    main()
