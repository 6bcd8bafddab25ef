"""Whether a laptop leaves the same records on a team's server as in a store of its own, and what its hooks cost.

python benchmarks/laptops.py TRANSCRIPTS WORK [--only import,hooks,speed] [--sessions N]

TRANSCRIPTS is a folder of any clients' transcripts. `import` learns them all, and `hooks` plays N of them through the
hooks, with the server out for a part of every second one. The server is a real process on loopback, with no embedder.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from isolation import isolate

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.support.hooks import failure, prompt, told
from tests.support.http import HttpServer
from tests.support.programs import make_repository
from tests.support.stdio import StdioServer
from tests.support.team import Laptop, Proxy
from toolcrib.clients import transcripts_at
from toolcrib.core.events import Command, Event, FileEdit, Prompt, Reply
from toolcrib.server.hooks import deliver_waiting
from toolcrib.server.runtime import open_database
from toolcrib.store import tokens

# What differs between any two runs, of hooks alone.
TIMES = {"at", "concluded_at", "started_at", "ended_at", "edited_at", "first_seen", "last_seen", "met_in"}
MOST_EVENTS = 300


class Pair:
    """One clone, used with a store of its own and then with the team's server."""

    def __init__(self, work: Path, name: str, store: str, url: str) -> None:
        self.project, self.store = f"example.com/{name}", store
        with closing(open_database(store)) as database:
            token = tokens.create(database, "ana", [self.project], "permissive", 1_000_000)[1]
        self.laptop = Laptop(work / name, work / "origin", f"https://{self.project}", url, token)
        self.own = str(work / name / "own.db")

    def use(self, is_remote: bool) -> Laptop:
        alone = {} if is_remote else {"server": None, "store": self.own}
        self.laptop.flags = {"author": "ana", "mode": "permissive", "hook_wait_ms": 20_000} | alone
        return self.laptop

    def compare(self, title: str, ignored: set[str]) -> None:
        local, remote = (self._records(store, ignored) for store in (self.own, self.store))
        for kind in sorted({kind for kind, _ in local | remote}):
            ours, theirs = ({key: value for key, value in each.items() if key[0] == kind} for each in (local, remote))
            print(
                f"| {title} | {kind} | {len(ours)} | {len(theirs)} | {len(ours.items() & theirs.items())} |", flush=True
            )
        different = {str(key): [local.get(key), remote.get(key)] for key, _ in local.items() ^ remote.items()}
        (self.laptop.home.parent / "different.json").write_text(json.dumps(different), encoding="utf-8")

    def _records(self, store: str, ignored: set[str]) -> dict[tuple[str, str], str]:
        with closing(open_database(store)) as database:
            sql = "SELECT kind, key, status, text, fields FROM records WHERE project LIKE ?"
            rows = database.rows(sql, (f"{self.project}%",))
        return {
            (kind, key): json.dumps([status, text, without(json.loads(fields), ignored)], sort_keys=True)
            for kind, key, status, text, fields in rows
        }


def without(value: Any, ignored: set[str]) -> Any:
    if isinstance(value, dict):
        return {name: without(each, ignored) for name, each in value.items() if name not in ignored}
    return [without(each, ignored) for each in value] if isinstance(value, list) else value


def payloads(event: Event, cwd: str, clone: Path) -> Iterator[dict[str, Any]]:
    """What Claude Code's hooks would have reported."""
    if isinstance(event, Prompt):
        yield {"hook_event_name": "UserPromptSubmit", "prompt": event.text}
    elif isinstance(event, Reply):
        yield {"hook_event_name": "Stop", "last_assistant_message": event.text}
    elif isinstance(event, FileEdit):
        path = event.path.replace(cwd, str(clone))
        yield {"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": {"file_path": path}}
    elif isinstance(event, Command) and not event.unfinished:
        ran = {"tool_name": "Bash", "tool_input": {"command": event.command}}
        if event.exit_code:
            yield ran | {
                "hook_event_name": "PostToolUseFailure",
                "error": f"Exit code {event.exit_code}\n{event.output}",
            }
        else:
            yield ran | {"hook_event_name": "PostToolUse", "tool_response": {"stdout": event.output}}


def compare_imports(pair: Pair, transcripts: Path) -> None:
    for is_remote in (False, True):
        pair.use(is_remote).call("write_memory_import", file_path=str(transcripts))
    pair.compare("Import", set())


def compare_hooks(pair: Pair, proxy: Proxy, transcripts: Path, count: int) -> None:
    found = list(transcripts_at(transcripts))
    sessions = []
    for transcript in found[:: max(1, len(found) // count)][:count]:
        reading = transcript.read()
        steps = [each for event in reading for each in payloads(event, reading.source.cwd, pair.laptop.clone)]
        common = {"session_id": reading.source.session_id, "cwd": str(pair.laptop.clone)}
        sessions.append([common | each for each in ({"hook_event_name": "SessionStart"}, *steps[:MOST_EVENTS])])
    said: dict[bool, list[str]] = {False: [], True: []}
    for is_remote, answers in said.items():
        laptop = pair.use(is_remote)
        for number, session in enumerate(sessions):
            for step, payload in enumerate(session):
                proxy.fault = {3: 503, 4: "deaf"}.get(10 * step // len(session)) if number % 2 else None
                output = laptop.hook(payload)
                # The server numbers the records of all its projects together.
                answers += [re.sub(r"\b([a-z]{3}[-_])\d+", r"\1", told(output))] * (not number % 2)
    with laptop.crib() as crib:
        deliver_waiting(crib.runtime, 600)
    pair.compare(f"{sum(map(len, sessions)):,} hooks", TIMES)
    same = sum(bool(ours) and ours == theirs for ours, theirs in zip(*said.values(), strict=True))
    print(
        f"| | answers, outside outages | {' | '.join(str(sum(map(bool, each))) for each in said.values())} | {same} |"
    )
    (laptop.home.parent / "said.json").write_text(json.dumps(list(said.values())), encoding="utf-8")


def time_hooks(pair: Pair, proxy: Proxy, port: int) -> None:
    laptop, direct = pair.laptop, f"http://127.0.0.1:{port}"
    alone = {"TOOLCRIB_SERVER": "", "TOOLCRIB_STORE": pair.own}
    events = {
        "Start": {"hook_event_name": "SessionStart", "session_id": "s1", "cwd": str(laptop.clone)},
        "Prompt": prompt(laptop.clone, "How are invoice totals rounded?"),
        "Failure": failure(laptop.clone),
    }

    def median_ms(payload: Any, env: dict[str, str], is_first: bool = False) -> float:
        took = []
        for _ in range(7):
            for note in laptop.home.glob("spool/server-*") if is_first else ():
                note.unlink()
            began = time.perf_counter()
            laptop.run("hook", "claude-code", stdin=json.dumps(payload), env=env)
            took.append(1000 * (time.perf_counter() - began))
        return statistics.median(took)

    rows = {}
    for env in (alone, {"TOOLCRIB_SERVER": direct}):
        laptop.run("remember", "Invoice totals are rounded once, at the end", env=env)
    rows["Its own store, cold"] = [median_ms(each, alone) for each in events.values()]
    rows["The team's server, cold"] = [median_ms(each, {"TOOLCRIB_SERVER": direct}) for each in events.values()]
    running = {"TOOLCRIB_HOME": str(laptop.home), "TOOLCRIB_SERVER": direct, "TOOLCRIB_TOKEN": laptop.token}
    with StdioServer([], laptop.clone, env=running):
        rows["The team's server, relayed"] = [median_ms(each, running) for each in events.values()]
    proxy.fault = "silent"
    rows["A silent server, cold"] = [median_ms(each, {}, is_first=True) for each in events.values()]
    rows["The same, just after"] = [median_ms(each, {}) for each in events.values()]
    print(f"\n| Milliseconds | {' | '.join(events)} |\n{'| --- ' * 4}|")
    for title, times in rows.items():
        print(f"| {title} | {' | '.join(f'{each:.0f}' for each in times)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", default="import,hooks,speed")
    parser.add_argument("--sessions", type=int, default=20)
    args = parser.parse_args()
    shutil.rmtree(work := args.work.resolve() / "laptops", ignore_errors=True)
    make_repository(work / "origin")
    os.environ.update(TOOLCRIB_HOME=str(work / "server"), TOOLCRIB_EMBEDDER="none", HOME=str(work / "user"))
    with closing(open_database(store := str(work / "server" / "toolcrib.db"))) as database:
        tokens.create(database, "nobody", ["none"], "auto", 1)
    with HttpServer(work) as server, Proxy(server.port) as proxy:
        print(f"| Learned by | Kind | Records in its own store | On the server | Identical |\n{'| --- ' * 5}|")
        if "import" in args.only:
            compare_imports(Pair(work, "import", store, proxy.url), args.transcripts.resolve())
        if "hooks" in args.only:
            compare_hooks(Pair(work, "hooks", store, proxy.url), proxy, args.transcripts, args.sessions)
        if "speed" in args.only:
            time_hooks(Pair(work, "speed", store, proxy.url), proxy, server.port)


if __name__ == "__main__":
    isolate()
    main()
