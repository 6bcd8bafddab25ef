"""Measures how importing, consolidating, exporting and adding grow with the store.

    python benchmarks/consolidate.py TEXTS.json [--sizes 10000,100000]

TEXTS.json is a list of {"memories": [{"text": ...}]}. Each made-up memory is a run of words from one text and
a run from another. One in fifty is then repeated in other case and punctuation, which should merge, and one
in fifty with a "not" or a number, which must not. Each step runs in a new process, without an embedder,
and the table gives its CPU time and peak memory.
"""

import argparse
import json
import random
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from isolation import isolate

from toolcrib.server.dispatch import dispatch
from toolcrib.server.runtime import Runtime
from toolcrib.store.export import exported

ADDS = 200


def made_up(source: Path, count: int, chance: random.Random) -> list[str]:
    collections = json.loads(source.read_text(encoding="utf-8"))
    texts = [words for each in collections for memory in each["memories"] if len(words := memory["text"].split()) > 9]

    def run() -> list[str]:
        words = chance.choice(texts)
        start = chance.randrange(len(words) - 8)
        return words[start : start + 9]

    return [" ".join(["see", *run(), *run(), "here"]) for _ in range(count)]


def write_notes(folder: Path, source: Path, size: int) -> None:
    chance = random.Random(size)
    notes = made_up(source, size - 2 * (size // 50), chance)
    repeats = [{"text": f"S{note[1:]}.", "source": "repeat"} for note in notes[: size // 50]]
    traps = [{"text": f"{chance.choice(['not', '42'])} {note}", "source": "trap"} for note in notes[: size // 50]]
    (folder / "notes.json").write_text(json.dumps([{"text": note} for note in notes] + repeats + traps), "utf-8")
    (folder / "rules.md").write_text("".join(f"- {note}\n" for note in made_up(source, 20, chance)), "utf-8")


def call(runtime: Runtime, tool: str, **arguments: Any) -> Any:
    reply = dispatch(runtime, tool, arguments, runtime.local_caller("api"), whole=True)
    if reply.is_error:
        raise RuntimeError(reply.text)
    return reply.body


def bring(runtime: Runtime, name: str) -> None:
    call(runtime, "write_memory_import", file_path=name)


def consolidate(runtime: Runtime, size: int) -> None:
    removed = call(runtime, "mutate_memory_consolidate")["removed"]
    [(wrong,)] = runtime.database.rows("SELECT COUNT(*) FROM records WHERE fields LIKE '%\"trap\"%merged%'")
    print(f"Of {size:,}: {removed:,} merged away; {size // 50:,} repeats were planted; {wrong} traps merged.\n")


def export(runtime: Runtime, path: Path) -> None:
    with runtime.database.reading(snapshot=True) as reader, path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(entry) + "\n" for entry in exported(reader))


def index(runtime: Runtime, _: None) -> None:
    runtime.recall.index_now()


def add(runtime: Runtime, source: Path) -> float:
    seconds = []
    for note in made_up(source, ADDS, random.Random(0)):
        began = time.thread_time()
        call(runtime, "write_memory_add", text=note)
        seconds.append(time.thread_time() - began)
    return statistics.median(seconds)


def cost(folder: Path, home: str, step: Callable[[Runtime, Any], float | None], argument: Any) -> tuple[float, float]:
    """CPU seconds, unless the step times itself, and the process's peak megabytes."""
    with Runtime.start({"home": folder / home, "mode": "permissive", "embedder": "none"}, folder) as runtime:
        began = time.process_time()
        seconds = step(runtime, argument) or time.process_time() - began
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(source: Path, size: int, folder: Path) -> dict[str, tuple[float, float]]:
    steps = {
        "Import of another tool's file": ("home", bring, "notes.json"),
        "Indexing it": ("home", index, None),
        "Import of 20 more notes": ("home", bring, "rules.md"),
        "One add with its conflict check (median)": ("home", add, source),
        "Consolidation": ("home", consolidate, size),
        "Export": ("home", export, folder / "export.jsonl"),
        "Import of that export": ("second-home", bring, "export.jsonl"),
    }
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        processes.submit(write_notes, folder, source, size).result()
        return {name: processes.submit(cost, folder, *step).result() for name, step in steps.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--sizes", default="10000,100000")
    args = parser.parse_args()
    results = {}
    for size in map(int, args.sizes.split(",")):
        with tempfile.TemporaryDirectory() as folder:
            results[size] = measure(args.texts, size, Path(folder))
    print(f"| Step | {' | '.join(f'{size:,} memories' for size in results)} | Ratio of the times |")
    print("| --- |" + " ---: |" * (len(results) + 1))
    for step in results[size]:
        costs = [result[step] for result in results.values()]
        cells = [
            f"{f'{time_s * 1000:.0f} ms' if time_s < 1 else f'{time_s:.1f} s'}, {mb:.0f} MB" for time_s, mb in costs
        ]
        print(f"| {step} | {' | '.join(cells)} | {costs[-1][0] / costs[0][0]:.1f} |")


if __name__ == "__main__":
    isolate()
    main()
