"""Measures how consolidation and adding grow with the store.

    python benchmarks/consolidate.py TEXTS.json [--sizes 10000,100000]

TEXTS.json is a list of {"memories": [{"text": ...}]}. Each made-up memory is a run of words from one text and
a run from another. One in fifty is then repeated in other case and punctuation, which should merge, and one
in fifty with a "not" or a number, which must not. Times are CPU time, without an embedder.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from toolcrib.server.dispatch import dispatch
from toolcrib.server.runtime import Runtime

ADDS = 200


def made_up(texts: list[list[str]], count: int, chance: random.Random) -> list[str]:
    def run() -> list[str]:
        words = chance.choice(texts)
        start = chance.randrange(len(words) - 8)
        return words[start : start + 9]

    return [" ".join(["see", *run(), *run(), "here"]) for _ in range(count)]


def measure(texts: list[list[str]], size: int, folder: Path) -> dict[str, float]:
    chance = random.Random(size)
    notes = made_up(texts, size - 2 * (size // 50), chance)
    repeats = [{"text": f"S{note[1:]}.", "source": "repeat"} for note in notes[: size // 50]]
    traps = [{"text": f"{chance.choice(['not', '42'])} {note}", "source": "trap"} for note in notes[: size // 50]]
    entries = [{"text": note} for note in notes] + repeats + traps
    (folder / "notes.json").write_text(json.dumps(entries), encoding="utf-8")
    with Runtime.start({"home": folder / "home", "mode": "permissive", "embedder": "none"}, folder) as runtime:

        def timed(tool: str, clock: Callable[[], float] = time.process_time, **arguments: Any) -> tuple[float, Any]:
            began = clock()
            reply = dispatch(runtime, tool, arguments, runtime.local_caller("api"), whole=True)
            if reply.is_error:
                raise SystemExit(reply.text)
            return clock() - began, reply.body

        seconds = {"import": timed("write_memory_import", file_path="notes.json")[0]}
        seconds["preview"], _ = timed("mutate_memory_consolidate", dry_run=True)
        seconds["consolidate"], merged = timed("mutate_memory_consolidate")
        wrong = runtime.database.rows("SELECT COUNT(*) FROM records WHERE fields LIKE '%\"trap\"%merged%'")[0][0]
        print(f"{size:,} memories: {merged['removed']:,} merged away of {len(repeats):,} repeats; {wrong} traps merged")
        seconds["undo"], _ = timed("mutate_memory_undo", change_id=merged["change_id"])
        adds = [timed("write_memory_add", time.thread_time, text=note)[0] for note in made_up(texts, ADDS, chance)]
        return seconds | {"add (median)": statistics.median(adds)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--sizes", default="10000,100000")
    args = parser.parse_args()
    collections = json.loads(args.texts.read_text(encoding="utf-8"))
    texts = [words for each in collections for memory in each["memories"] if len(words := memory["text"].split()) > 9]
    results = []
    for size in map(int, args.sizes.split(",")):
        with tempfile.TemporaryDirectory() as folder:
            results.append(measure(texts, size, Path(folder)))
    for step in results[0]:
        times = "  ".join(f"{result[step] * 1000:9.1f} ms" for result in results)
        print(f"{step:14}{times}  last/first {results[-1][step] / results[0][step]:.1f}")


if __name__ == "__main__":
    main()
