"""Stores of any size, with a vocabulary that grows and a different vector for every memory.

Embedding a million texts takes hours, so each memory joins two real sentences, and its vector is made from theirs.
"""

import json
import random
import re
import shutil
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from stores import Collection, open_store

from toolcrib.core.settings import DEFAULT_MODEL
from toolcrib.kinds.memory import DEFAULT_IMPORTANCE, memory_fields, memory_key
from toolcrib.recall.arrays import unit
from toolcrib.recall.embedders.local import LocalEmbedder
from toolcrib.recall.embedders.queue import quantised
from toolcrib.store import vectors
from toolcrib.store.changes import Change, encode_fields, open_change
from toolcrib.store.clock import stamp
from toolcrib.store.database import placeholders
from toolcrib.store.layouts import short_id
from toolcrib.store.records import COLUMNS

TAGS = ("backend", "frontend", "deploy", "tests", "docs", "billing", "search", "mobile")
_FIRST_DAY, _SPAN = datetime(2023, 1, 1, tzinfo=UTC), timedelta(days=3 * 365)
_SYLLABLES = [first + vowel for first in "bcdfghjklmnprstvwz" for vowel in "aeiou"]
_ZIPF = 1.2  # the exponent by which the invented words are drawn
_NOISE = 0.5  # the length of the random part of a vector, beside 1 for the sentences' part
_SESSION = 20  # memories
_BATCH = 1000


class Memory(NamedTuple):
    text: str
    tags: list[str]
    sentences: tuple[int, int]


def sentences_of(sets: dict[str, list[Collection]]) -> list[list[str]]:
    """Those of the conversations, and those of the bug reports."""
    texts = ("\n".join(text for each in sets[name] for text in each.texts) for name in ("conversations", "bug reports"))
    found = (sorted({part.strip() for part in re.split(r"(?<=[.!?])\s+|\n", text)}) for text in texts)
    return [[each for each in own if len(each) <= 200 and len(each.split()) >= 5] for own in found]


def memories(sentences: list[list[str]]) -> Iterator[Memory]:
    """Without end, and the same each time. Each has three invented words, and one in three has a ticket's number."""
    chance, every = random.Random(1), [each for own in sentences for each in own]
    sources = range(len(sentences[0])), range(len(sentences[0]), len(every))
    while True:
        first, second = chance.sample(chance.choice(sources), 2)
        invented = [_invented_word(int(chance.paretovariate(_ZIPF - 1)) % 10**9) for _ in range(3)]
        ticket = [f"#{chance.randrange(10**6)}"] if chance.random() < 1 / 3 else []
        text = " ".join([every[first], every[second], *invented, *ticket])
        yield Memory(text, chance.sample(TAGS, chance.randrange(3)), (first, second))


def _invented_word(rank: int) -> str:
    word, rank = "", rank + len(_SYLLABLES)
    while rank:
        rank, digit = divmod(rank, len(_SYLLABLES))
        word += _SYLLABLES[digit]
    return word


def synthetic_store(sentences: list[list[str]], work: Path, size: int) -> Path:
    """The home of a store of the first `size` memories. It is made unless an earlier run left it."""
    home = work / "stores" / f"synthetic-{size}"
    if not (home / "filled").exists():
        shutil.rmtree(home, ignore_errors=True)
        model, embedded, words = _embedded([each for own in sentences for each in own], work)
        runtime, records = open_store(home, "none")
        with runtime, open_change(runtime.database, records.scope, "write_memory_add") as change:
            change.begin()
            source = memories(sentences)
            for start in range(0, size, _BATCH):
                batch = list(islice(source, min(_BATCH, size - start)))
                _insert_records(change, batch, start, size)
                _insert_vectors(change, batch, start, model, embedded, words)
            change.connection.run(
                "INSERT INTO versions SELECT seq, 1, ?, status, key, fields, text FROM records", (change.number,)
            )
            change.connection.run("INSERT INTO counters VALUES ('memory', ?)", (size,))
        (home / "filled").touch()
    return home


def _embedded(sentences: list[str], work: Path) -> tuple[str, np.ndarray, list[bytes]]:
    """The model's key, and each sentence's vector and word vectors."""
    path = work / "sentences.npz"
    if not path.exists():
        embedder = LocalEmbedder(DEFAULT_MODEL, offline=False)
        embedder.fetch()
        model = embedder.model().key
        stored = [quantised(embedder.embed([each])[0]) for each in sentences]
        np.savez(
            path,
            model=json.dumps(model),
            vectors=[np.frombuffer(each.vector, np.int8) for each in stored],
            words=np.frombuffer(b"".join(each.words for each in stored), np.uint8),
            ends=np.cumsum([len(each.words) for each in stored]),
        )
    with np.load(path) as saved:
        words = [each.tobytes() for each in np.split(saved["words"], saved["ends"][:-1])]
        return json.loads(str(saved["model"])), unit(saved["vectors"].astype(np.float32)), words


def _insert_records(change: Change, batch: list[Memory], start: int, size: int) -> None:
    """Straight into the table, which is many times quicker than `Change.create`."""
    project, author, rows = change.scope.project, change.scope.author, []
    for seq, (text, tags, _) in enumerate(batch, start + 1):
        at = stamp(_FIRST_DAY + _SPAN * (seq / size))
        fields = encode_fields(memory_fields("manual", tags, DEFAULT_IMPORTANCE, None))
        names = str(uuid.uuid4()), short_id("memory", seq), "memory", project, author, f"session-{seq // _SESSION}"
        rows.append((seq, *names, "active", memory_key(text), 1, change.revision, at, at, fields, text))
    _insert(change, f"records ({COLUMNS})", rows)


def _insert_vectors(
    change: Change, batch: list[Memory], start: int, model: str, embedded: np.ndarray, words: list[bytes]
) -> None:
    # The difference of two real vectors is noise that varies in the directions in which real vectors do.
    one, other = embedded[np.random.default_rng(start).integers(len(embedded), size=(2, len(batch)))]
    mixed = unit(embedded[[each.sentences for each in batch]].sum(axis=1)) + _NOISE * unit(one - other)
    scaled = np.rint(mixed * (127 / np.abs(mixed).max(axis=1, keepdims=True))).astype(np.int8)
    rows = [
        (seq, 1, model, 0, vectors.digest(text), vector.tobytes(), words[first] + words[second])
        for seq, ((text, _, (first, second)), vector) in enumerate(zip(batch, scaled, strict=True), start + 1)
    ]
    _insert(change, "vectors (record, version, model, passage, digest, vector, words)", rows)


def _insert(change: Change, table: str, rows: list[tuple[object, ...]]) -> None:
    values = ", ".join([f"({placeholders(rows[0])})"] * len(rows))
    change.connection.run(f"INSERT INTO {table} VALUES {values}", [value for row in rows for value in row])
