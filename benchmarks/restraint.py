"""Whether the prompt hook shows the session that a prompt is linked to, and keeps silent at unrelated prompts.

python benchmarks/restraint.py TRANSCRIPTS QUESTIONS UNRELATED WORK [--filler FILE ...] [--half even|odd] [--only ...]

TRANSCRIPTS is a folder of transcripts, and QUESTIONS a JSON list of {"text", "evidence"}, where the evidence is session
ids. UNRELATED is a folder of another project's transcripts, whose prompts are sent too. Each FILE is a JSON list of
{"memories": [{"text"}]}: those texts, and then their sentences, fill the large store. WORK keeps the embedded stores
between runs. `notes` sends the prompts of prompts.json too, to stores that hold its notes.
Every prompt goes through dispatch to the hook, in a session of its own.
"""

import argparse
import json
import random
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from uuid import uuid4

from isolation import isolate

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from benchmarks.recall.stores import PROJECT, fill
from tests.support.crib import Crib
from tests.support.kinds import records_of
from toolcrib.clients import transcripts_at
from toolcrib.core.events import Prompt
from toolcrib.kinds.session import SESSION

SMALL, LARGE = 20, 20_000
LINKED_IN_SMALL = 10
SHOWN = re.compile(r"^- \[([a-z]+[-_]\d+),", re.MULTILINE)
Question = Note = dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("transcripts", "questions", "unrelated", "work"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    parser.add_argument("--filler", nargs="+", type=Path, default=[])
    parser.add_argument("--half", choices=("even", "odd"), help="only every other prompt")
    parser.add_argument("--only", nargs="+", choices=[*STORES, "notes"], default=[*STORES, "notes"])
    parser.add_argument("--embedders", nargs="+", default=["default", "none"])
    args = parser.parse_args()
    if {"large", "notes"} & {*args.only} and not args.filler:
        parser.error("the large stores need --filler; or leave them out with --only small sessions")
    half = slice(args.half == "odd", None, 2 if args.half else 1)
    questions, unrelated = json.loads(args.questions.read_bytes())[half], prompts_in(args.unrelated)[half]
    (args.work / "project").mkdir(parents=True, exist_ok=True)
    print("| Records | Embedder | Linked session shown | Shown sessions that are linked | Unrelated prompts answered |")
    print("| --- " * 5 + "|")
    for name in filter(STORES.__contains__, args.only):
        stores = list(STORES[name](args, questions))
        for embedder in args.embedders:
            print(f"| {measure(args.work, stores, unrelated, embedder)} |", flush=True)
    if "notes" in args.only:
        print("\n| The notes are | Embedder | Relevant prompts served | Unrelated prompts answered |")
        print("| --- " * 4 + "|")
        for name, stores in stores_with_notes(args):
            for embedder in args.embedders:
                print(f"| {name} | {embedder} | {measure_notes(args.work, stores, unrelated, embedder)} |", flush=True)


def prompts_in(folder: Path) -> list[str]:
    events = (event for transcript in transcripts_at(folder) for event in transcript.read(None))
    return sorted({event.text for event in events if isinstance(event, Prompt) and not event.subagent})


def filler(files: list[Path], count: int) -> list[str]:
    texts = [memory["text"] for file in files for each in json.loads(file.read_bytes()) for memory in each["memories"]]
    parts = {part.strip() for text in texts for part in re.split(r"(?<=[.?!])\s+|\n", text)} - {*texts}
    sentences = sorted(part for part in parts if 4 <= len(part.split()) <= 30 and len(part) <= 200)
    random.Random(0).shuffle(sentences)
    return [*dict.fromkeys(texts), *sentences][:count]


def all_sessions(args: argparse.Namespace, questions: list[Question]) -> Iterator[tuple[Path, list[Question]]]:
    with opened(args.work, args.work / "sessions", "default") as crib:
        crib.call("write_memory_import", file_path=str(args.transcripts))
        crib.runtime.recall.embed_pending(lambda *_: None)
    yield args.work / "sessions", questions


def large(args: argparse.Namespace, questions: list[Question]) -> Iterator[tuple[Path, list[Question]]]:
    [(sessions, _)] = all_sessions(args, questions)
    if not (home := args.work / "large").exists():
        shutil.copytree(sessions, home)
    with opened(args.work, home, "none") as crib:
        room = LARGE - records_of(crib).count(SESSION.name)
    fill(home, filler(args.filler, room))
    yield home, questions


def small(args: argparse.Namespace, questions: list[Question]) -> Iterator[tuple[Path, list[Question]]]:
    """A store for each few questions: their linked sessions, and others by lot."""
    [(sessions, _)] = all_sessions(args, questions)
    for start in range(0, len(questions), LINKED_IN_SMALL):
        asked, home = questions[start : start + LINKED_IN_SMALL], args.work / f"small-{start}"
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(sessions, home)
        linked = {name for question in asked for name in question["evidence"]}
        with opened(args.work, home, "none") as crib:
            ids = session_ids(crib)
            drawn = sorted(random.Random(start).sample(sorted(ids), len(ids)), key=lambda name: ids[name] not in linked)
            crib.call("mutate_memory_forget", ids=drawn[SMALL:])
        yield home, asked


STORES = {"small": small, "sessions": all_sessions, "large": large}


def stores_with_notes(args: argparse.Namespace) -> Iterator[tuple[str, list[tuple[Path, list[Note]]]]]:
    sets = json.loads(Path(__file__).with_name("prompts.json").read_bytes())["sets"]
    for name, labelled in sets.items():
        fill(args.work / f"alone-{name}", [note["text"] for note in labelled["notes"]])
    yield "Alone", [(args.work / f"alone-{name}", labelled["notes"]) for name, labelled in sets.items()]
    notes = [note for labelled in sets.values() for note in labelled["notes"]]
    texts = [note["text"] for note in notes]
    [(crowded, _)] = large(args, [])
    if not (apart := args.work / "apart").exists():
        with opened(args.work, shutil.copytree(crowded, apart), "default") as crib:
            for text in texts:
                crib.call("write_memory_add", text=text)
            crib.runtime.recall.embed_pending(lambda *_: None)
    yield "Added one by one, after an import of 20,000", [(apart, notes)]
    others = filler(args.filler, LARGE - len(texts))
    for name, crowd in (("500", others[::40]), ("20,000", others)):
        fill(home := args.work / f"among-{len(crowd)}", [*crowd, *texts], [crowded])
        yield f"Imported with {name} others", [(home, notes)]


def opened(work: Path, home: Path, embedder: str) -> Crib:
    flags = {"home": str(home), "mode": "permissive", "project": PROJECT}
    return Crib(work / "project", flags | ({} if embedder == "default" else {"embedder": embedder}))


def session_ids(crib: Crib) -> dict[str, str]:
    return {record.id: SESSION.fields(record)["session_id"] for record in records_of(crib).each(SESSION.name)}


def said(crib: Crib, prompt: str) -> str:
    output = crib.call("read_session_hook", hook_event_name="UserPromptSubmit", session_id=str(uuid4()), prompt=prompt)
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")


def measure(work: Path, stores: list[tuple[Path, list[Question]]], unrelated: list[str], embedder: str) -> str:
    served, linked, answered = [], [], []
    for number, (home, questions) in enumerate(stores):
        with opened(work, home, embedder) as crib:
            ids, size = session_ids(crib), sum(records_of(crib).count(kind) for kind in ("session", "memory"))
            crib.runtime.recall.warm()
            for question in questions:
                shown = [name for name in SHOWN.findall(said(crib, question["text"])) if name in ids]
                linked += (right := [ids[name] in question["evidence"] for name in shown])
                served.append(any(right))
            answered += [bool(said(crib, prompt)) for prompt in unrelated[number :: len(stores)]]
    return " | ".join([f"{size:,}", embedder, *map(share, (served, linked, answered))])


def measure_notes(work: Path, stores: list[tuple[Path, list[Note]]], unrelated: list[str], embedder: str) -> str:
    served, answered = [], []
    for home, notes in stores:
        with opened(work, home, embedder) as crib:
            crib.runtime.recall.warm()
            served += [note["text"][:40] in said(crib, prompt) for note in notes for prompt in note["prompts"]]
            answered += [bool(said(crib, prompt)) for prompt in unrelated]
    return f"{share(served)} | {share(answered)}"


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes) / max(len(outcomes), 1):.3f} ({sum(outcomes)} of {len(outcomes)})"


if __name__ == "__main__":
    isolate()
    main()
