"""How well earlier sessions are found, beside bm25s, and what importing them costs.

python benchmarks/sessions.py TRANSCRIPTS QUESTIONS WORK [--only finding,cost,scale]

TRANSCRIPTS is a folder of Claude Code's transcripts, and QUESTIONS a JSON list of {"text", "evidence"}, where the
evidence is session ids. The ranking was fitted on the questions at even places in that list, counting from 0, so the
odd ones are also scored apart. WORK keeps the embedded store between runs; empty it after changing what a session
holds. Costs are CPU time and peak resident memory of whole processes, so they need a POSIX system.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import bm25s
import Stemmer
from isolation import isolate

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.support.crib import Crib
from tests.support.programs import TOOLCRIB
from toolcrib.kinds.session import SESSION
from toolcrib.store.records import Records, Scope

BARE_PARSE = """
import contextlib, json, pathlib, sys
for file in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    for line in file.open("rb"):
        with contextlib.suppress(ValueError):
            json.loads(line)
"""
# Runs toolcrib, and says how many transcripts it opened.
COUNTING_OPENS = """
import atexit, runpy, sys
opened = set()
sys.addaudithook(lambda event, args: event == "open" and str(args[0]).endswith(".jsonl") and opened.add(str(args[0])))
atexit.register(lambda: print(len(opened)))
runpy.run_module("toolcrib", run_name="__main__")
"""
# Runs a command and prints its cost. A child's peak memory starts at its parent's, so the parent has to be small.
MEASURING = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(status, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""
UUID_START = re.compile(rb"[0-9a-f]{4}(?=[0-9a-f]{4}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
LARGE_BYTES = 200_000_000
ROUNDS = 3


class Cost(NamedTuple):
    seconds: float
    peak_mb: float
    output: str


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("transcripts", "questions", "work"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    parser.add_argument("--only", default="finding,cost,scale")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    if "finding" in args.only:
        finding(args.transcripts, json.loads(args.questions.read_bytes()), args.work)
    for part in (cost, scale):
        if part.__name__ in args.only:
            with tempfile.TemporaryDirectory(dir=args.work) as scratch:
                print("\n| | Measured | Target |\n| --- | --- | --- |")
                for row in part(args.transcripts, Path(scratch)):
                    print(f"| {' | '.join(row)} |", flush=True)


def finding(transcripts: Path, questions: list[dict[str, Any]], work: Path) -> None:
    (project := work / "project").mkdir(exist_ok=True)
    flags = {"home": str(work / "embedded"), "mode": "permissive", "project": "benchmark"}
    print("| | Questions | Whole: first | in the top 3 | First line: first | in the top 3 |")
    print("| --- " * 6 + "|")
    with Crib(project, flags) as crib:
        crib.call("write_memory_import", file_path=str(transcripts))
        crib.runtime.recall.embed_pending(lambda *_: None)
        _score("toolcrib", questions, _asking(crib))
        records = list(_records(crib))
    grown = _size(work / "embedded") / _size(transcripts)
    with Crib(project, flags | {"embedder": "none"}) as crib:
        _score("toolcrib, no embedder", questions, _asking(crib))
    _score("bm25s, on the same records", questions, _asking_bm25s(records))
    print(f"\nStore and index, with vectors, over what was read: {grown:.3f}")


def _records(crib: Crib) -> Iterator[tuple[str, str]]:
    records = Records(crib.runtime.database, Scope(crib.caller.project, crib.caller.author, ""))
    return ((SESSION.fields(record)["session_id"], record.text) for record in records.each(SESSION.name))


def _asking(crib: Crib) -> Callable[[str], list[str]]:
    return lambda text: [each["session_id"] for each in crib.call("read_session_history", query=text)["results"]]


def _asking_bm25s(records: list[tuple[str, str]]) -> Callable[[str], list[str]]:
    """With its own tokeniser, English stemmer and stop words, and its default scoring."""
    words = partial(
        bm25s.tokenize, stopwords="en", stemmer=Stemmer.Stemmer("english"), return_ids=False, show_progress=False
    )
    index, names = bm25s.BM25(), [name for name, _ in records]
    index.index(words([text for _, text in records]), show_progress=False)
    return lambda text: index.retrieve(words([text]), names, k=3, show_progress=False).documents[0].tolist()


def _score(name: str, questions: list[dict[str, Any]], ask: Callable[[str], list[str]]) -> None:
    columns = []
    for form in (str, lambda text: text.strip().splitlines()[0]):
        answers = [(ask(form(question["text"])), set(question["evidence"])) for question in questions]
        columns += [[bool(linked & {*found[:top]}) for found, linked in answers] for top in (1, 3)]
    for row_name, label, part in ((name, "All {}", slice(None)), ("", "The {} held back", slice(1, None, 2))):
        shares = " | ".join(f"{mean(column[part]):.2f}" for column in columns)
        print(f"| {row_name} | {label.format(len(questions[part]))} | {shares} |", flush=True)


def cost(transcripts: Path, scratch: Path) -> Iterator[tuple[str, str, str]]:
    bare, imported = [], []
    for number in range(ROUNDS):
        bare.append(_run(scratch, "bare", sys.executable, "-c", BARE_PARSE, transcripts).seconds)
        imported.append(_run(scratch, f"store{number}", *TOOLCRIB, "import", transcripts).seconds)
    times = f"{min(imported) / min(bare):.1f} ({min(imported):.2f} s, {min(bare):.2f} s)"
    yield "Time to import, over that of only parsing each line as JSON", times, "at most 15"
    _run(scratch, "empty", *TOOLCRIB, "sessions")
    _run(scratch, "store0", *TOOLCRIB, "sessions", "error")  # which writes the keyword index
    grown, read = _size(scratch / "store0") - _size(scratch / "empty"), _size(transcripts)
    yield (
        "Size of the store, its index and one daily backup, over that of the transcripts",
        f"{grown / read:.3f} ({read / 1e6:.0f} MB read)",
        "at most 0.2",
    )

    (folder := scratch / "user" / ".claude" / "projects" / "project").mkdir(parents=True)
    cwd = b'"cwd":' + json.dumps(str(scratch / "project")).encode()
    for file in transcripts.glob("*.jsonl"):
        (folder / file.name).write_bytes(re.sub(rb'"cwd": ?"[^"]*"', lambda _: cwd, file.read_bytes()))
    init = (sys.executable, "-c", COUNTING_OPENS, "init", "--yes")
    first, second = (_run(scratch, "init", *init).output.split()[-1] for _ in range(2))
    yield "Transcripts that a second `init` opens", f"{second} (the first: {first})", "0"


def scale(transcripts: Path, scratch: Path) -> Iterator[tuple[str, str, str]]:
    files = sorted(transcripts.glob("*.jsonl"))
    (many := scratch / "many").mkdir()
    for copy in range(10):
        for file in files:
            (many / _renamed(file.name.encode(), copy).decode()).write_bytes(_renamed(file.read_bytes(), copy))
    one, ten = (_run(scratch, f"of-{folder.name}", *TOOLCRIB, "import", folder) for folder in (transcripts, many))
    assert f"{10 * len(files):,} sessions" in ten.output, ten.output
    yield "Time for ten times the transcripts, over that for these", f"{ten.seconds / one.seconds:.1f}", "at most 12"
    yield "Peak memory for ten times the transcripts", f"{ten.peak_mb:.0f} MB, against {one.peak_mb:.0f} MB", "flat"
    shutil.rmtree(many)
    with (large := scratch / "large.jsonl").open("wb") as joined:
        copies = (_renamed(file.read_bytes(), copy) for copy in range(1000) for file in files)
        while joined.tell() < LARGE_BYTES:
            joined.write(next(copies))
    streamed = _run(scratch, "of-large", *TOOLCRIB, "import", large)
    yield "Peak memory for one transcript of 200 MB", f"{streamed.peak_mb:.0f} MB", "flat"


def _renamed(content: bytes, copy: int) -> bytes:
    """With other ids, or a copy would count as a fork."""
    return UUID_START.sub(lambda start: b"%04x" % ((int(start[0], 16) + copy) % 0x10000), content)


def _run(scratch: Path, store: str, *command: object) -> Cost:
    (project := scratch / "project").mkdir(exist_ok=True)
    environment = {"PATH": os.environ["PATH"], "HOME": str(scratch / "user")}
    environment |= {"TOOLCRIB_HOME": str(scratch / store), "TOOLCRIB_EMBEDDER": "none", "TOOLCRIB_PROJECT": "benchmark"}
    words = [sys.executable, "-c", MEASURING, *map(str, command)]
    printed = subprocess.run(words, cwd=project, env=environment, capture_output=True, text=True, check=True).stdout
    *output, cost = printed.splitlines()
    status, seconds, peak = cost.split()
    assert status == "0", command
    return Cost(float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e3), "\n".join(output))


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


if __name__ == "__main__":
    isolate()
    main()
