"""Measures how long a write takes while an import, a consolidation or an undo runs in the same project.

    python benchmarks/long_jobs.py [--sizes 5000,100000] [--back-ends sqlite,postgres] [--pause 0.02]

The job runs in a server. The writer adds a memory, pauses, and adds the next, through a second server or through the
job's own. Its wait is the time of its slowest call, less that of a usual call just before the job. Every second made-up
memory repeats another in other case, so consolidation rewrites them all. There is no embedder. For PostgreSQL, `initdb`
must be on PATH: the benchmark starts a server of its own on loopback, with fsync on.
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
import threading
import time
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any

from isolation import isolate

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.postgres import PostgresServer
from tests.support.stdio import StdioServer

WRITERS = ("none", "another server", "the same server")
_NUMBERS = count()


class Client:
    """Has several calls under way in one server."""

    def __init__(self, server: StdioServer) -> None:
        self._server, self._sending = server, threading.Lock()
        self._pending: dict[int, Future[tuple[float, Any]]] = {}
        threading.Thread(target=self._listen, daemon=True).start()

    def begin(self, tool: str, **arguments: Any) -> Future[tuple[float, Any]]:
        """Ends with the moment of the reply, and its body."""
        with self._sending:
            request = self._server.begin("tools/call", {"name": tool, "arguments": arguments})
            return self._pending.setdefault(request, Future())

    def add(self) -> float:
        began = time.perf_counter()
        return self.begin("write_memory_add", text=f"Build {next(_NUMBERS)} was kept").result()[0] - began

    def _listen(self) -> None:
        with suppress(EOFError, ValueError):
            while message := self._server.receive():
                with self._sending:
                    reply = self._pending.pop(message.get("id"), None)
                if reply:
                    text = message["result"]["content"][0]["text"]
                    if message["result"].get("isError"):
                        reply.set_exception(RuntimeError(text))
                    else:
                        reply.set_result((time.perf_counter(), json.loads(text)))


def write_notes(path: Path, size: int) -> None:
    chance = random.Random(size)
    words = ["".join(chance.choices("bdfgklmprt", k=3)) + "".join(chance.choices("aeiou", k=2)) for _ in range(5000)]
    notes = [" ".join(chance.choices(words, k=14)) for _ in range(size // 2)]
    entries = [{"text": text} for note in notes for text in (note, f"{note.capitalize()}.")]
    path.write_text(json.dumps(entries), encoding="utf-8")


def measure(folder: Path, store: str, writer: str, pause_s: float) -> dict[str, tuple[float, float]]:
    """For each job, its time and the longest wait."""
    env = {"TOOLCRIB_HOME": str(folder / "home"), "TOOLCRIB_STORE": store, "TOOLCRIB_EMBEDDER": "none"}
    env |= {"TOOLCRIB_BACKUPS": "0", "HOME": str(folder), "USERPROFILE": str(folder)}
    results = {}
    with ExitStack() as stack:

        def start() -> Client:
            return Client(stack.enter_context(StdioServer(("--mode", "permissive"), folder, env)))

        worker = start()
        adder = start() if writer == "another server" else worker

        def run(name: str, tool: str, **arguments: Any) -> str:
            usual = median(adder.add() for _ in range(9))
            began, longest = time.perf_counter(), usual
            job = worker.begin(tool, **arguments)
            while writer != "none" and not job.done():
                longest = max(longest, adder.add())
                time.sleep(pause_s)
            ended, body = job.result()
            results[name] = ended - began, longest - usual
            return str(body["change_id"])

        imported = run("Import", "write_memory_import", file_path="notes.json")
        merged = run("Consolidation", "mutate_memory_consolidate")
        run("Undo of the consolidation", "mutate_memory_undo", change_id=merged)
        run("Undo of the import", "mutate_memory_undo", change_id=imported)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", default="5000,100000")
    parser.add_argument("--back-ends", default="sqlite,postgres")
    parser.add_argument("--pause", type=float, default=0.02, help="seconds between two writes")
    args = parser.parse_args()
    print("| Store | Records | Job | Its time alone | Longest wait in another server | In the same server |")
    print("| --- | ---: | --- | ---: | ---: | ---: |")
    for back_end in args.back_ends.split(","):
        with ExitStack() as stack:
            if back_end == "postgres":
                initdb = shutil.which("initdb") or sys.exit("PostgreSQL's `initdb` is not on PATH.")
                postgres = stack.enter_context(PostgresServer(initdb, ("shared_buffers=1GB",)))
            for size in map(int, args.sizes.split(",")):
                runs = []
                for writer in WRITERS:
                    with tempfile.TemporaryDirectory() as scratch:
                        write_notes(Path(scratch, "notes.json"), size)
                        store = postgres.empty_store() if back_end == "postgres" else str(Path(scratch, "store.db"))
                        runs.append(measure(Path(scratch), store, writer, args.pause))
                for job, (alone_s, _) in runs[0].items():
                    waits = (f"{wait * 1000:,.0f} ms, {wait / whole:.1%}" for whole, wait in (r[job] for r in runs[1:]))
                    name = "SQLite" if back_end == "sqlite" else "PostgreSQL"
                    print(f"| {name} | {size:,} | {job} | {alone_s:.1f} s | {' | '.join(waits)} |", flush=True)


if __name__ == "__main__":
    isolate()
    main()
