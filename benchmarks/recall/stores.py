"""Test collections, and stores that hold them."""

import json
import random
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from toolcrib.core.settings import DEFAULT_MODEL
from toolcrib.kinds.memory import DEFAULT_IMPORTANCE, memory_fields, memory_key
from toolcrib.server.runtime import STORE_FILE, Runtime
from toolcrib.store import vectors
from toolcrib.store.changes import open_change
from toolcrib.store.records import Records, Scope

PROJECT = "benchmark"
PROJECT_NOTES = Path(__file__).parents[2] / "tests/recall/data/project-notes.toml"


@dataclass(frozen=True)
class Collection:
    texts: list[str]
    questions: list[tuple[str, set[str]]]  # each with the ids of its evidence
    ids: list[str]

    def shuffled(self, seed: int) -> "Collection":
        order = random.Random(seed).sample(range(len(self.texts)), len(self.texts))
        return replace(self, texts=[self.texts[at] for at in order], ids=[self.ids[at] for at in order])


def load_sets(data: Path) -> dict[str, list[Collection]]:
    conversations = _collections(data / "conversations.json")
    return {
        "conversations": conversations,
        "shuffled": [each.shuffled(seed) for seed, each in enumerate(conversations)],
        "bug reports": _collections(data / "bug-reports.json"),
    }


def _collections(path: Path) -> list[Collection]:
    return [
        Collection(
            [memory["text"] for memory in each["memories"]],
            [(question["text"], set(question["evidence"])) for question in each["questions"]],
            [memory["id"] for memory in each["memories"]],
        )
        for each in json.loads(path.read_bytes())
    ]


def project_notes() -> tuple[Collection, list[str]]:
    """Notes of a software project, and prompts that none of them bears on."""
    parsed = tomllib.loads(PROJECT_NOTES.read_text(encoding="utf-8"))
    texts = [note["text"] for note in parsed["notes"]]
    questions = [(asked, {note["text"]}) for note in parsed["notes"] for asked in note["asked"]]
    return Collection(texts, questions, texts), parsed["unrelated"]


def open_store(home: Path, embedder: str = DEFAULT_MODEL) -> tuple[Runtime, Records]:
    runtime = Runtime.start({"home": home, "store": str(home / STORE_FILE), "project": PROJECT, "embedder": embedder})
    caller = runtime.local_caller("api")
    return runtime, Records(runtime.database, Scope(caller.project, caller.author, caller.session))


def fill(home: Path, texts: Sequence[str], donors: Sequence[Path] = (), like: Sequence[str] | None = None) -> None:
    """Make a store of these memories, unless it is there from an earlier run.

    To save time, a memory takes the vectors that a donor store holds for its text, or for its entry in `like`.
    """
    runtime, records = open_store(home)
    with runtime:
        if not records.count("memory"):
            known = {text: rows for donor in donors for text, rows in _vectors_by_text(donor).items()}
            with open_change(runtime.database, records.scope, "write_memory_add") as change:
                for text, twin in zip(texts, like or texts, strict=True):
                    fields = memory_fields("manual", (), DEFAULT_IMPORTANCE, None)
                    record = change.create("memory", text, fields, key=memory_key(text))
                    if twin in known:
                        model, stored = known[twin]
                        fresh = vectors.Unembedded(record.seq, record.version, record.text, None)
                        for statement in vectors.replacing(model, fresh, stored):
                            change.connection.run(*statement)
        runtime.recall.embed_pending(lambda done, total: None)


def _vectors_by_text(home: Path) -> dict[str, tuple[str, list[vectors.StoredVector]]]:
    runtime, _ = open_store(home)
    with runtime:
        found: dict[str, tuple[str, list[vectors.StoredVector]]] = {}
        for text, model, passage, *stored in runtime.database.rows(
            "SELECT text, model, passage, vector, words FROM vectors JOIN records ON seq = record ORDER BY number"
        ):
            if passage == 0:
                found[text] = model, []
            found[text][1].append(vectors.StoredVector(*stored))
        return found
