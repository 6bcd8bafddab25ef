"""One scope's index, which follows the store and is kept on disk between processes."""

import hashlib
import math
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from toolcrib.recall.analysis import TERMS_FORMAT
from toolcrib.recall.arrays import Array
from toolcrib.recall.background import Background
from toolcrib.recall.embedders import allocator
from toolcrib.recall.embedders.base import Model
from toolcrib.recall.index.sqlite import snapshot
from toolcrib.recall.index.sqlite.keyword_index import NOWHERE, KeywordIndex
from toolcrib.recall.index.sqlite.searcher import SqliteSearcher
from toolcrib.recall.index.sqlite.vector_index import VectorIndex
from toolcrib.recall.query import Notice
from toolcrib.store import indexing, vectors
from toolcrib.store.checkpoints import (
    Checkpoint,
    VectorCheckpoint,
    checkpoint_now,
    leads_to,
    vector_checkpoint_now,
    vectors_lead_to,
)
from toolcrib.store.database import Database, Reader
from toolcrib.store.purge import index_folder
from toolcrib.store.records import Records, Scope

_LAYOUT = 4  # raise it when a snapshot's arrays change
_UNSAVED_CHARS = 30_000  # about as much as a starting process can index unnoticed
_UNSAVED_VECTORS = 1000
_SAVES_APART_S = 30
_LARGE = 100_000  # records; each so many make a snapshot dearer to write, and so let it fall further behind
_TURN_S = 0.25  # of indexing, after which another thread may have the index
_LEAST_WAIT_S = 2.0


class SqliteView:
    def __init__(
        self, database: Database, scope: Scope, sequential: Collection[str], home: Path, background: Background
    ) -> None:
        self._lock = threading.RLock()
        self._database = database
        self._scope, self._sequential, self._background = scope, sequential, background
        self._format = "/".join([str(_LAYOUT), str(TERMS_FORMAT), *sorted(sequential)])
        # Without the home's own path, so that a home that was moved or copied keeps its snapshots.
        self._name = f"{database.label.removeprefix(str(home))}\n{scope.project}\n{scope.author}"
        self._folder = index_folder(home)
        self._opened = False
        self._next_save = 0.0
        self._left_over: list[Model | None] = []  # the model of a search that could not wait for the index
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._keywords, self._checkpoint, self._unsaved_chars = KeywordIndex(self._sequential), Checkpoint(), 0
        self._model: str | None = None
        self._vectors: VectorIndex | None = None
        self._vector_checkpoint, self._unsaved_vectors = VectorCheckpoint(), 0

    @contextmanager
    def searcher(self, model: Model | None, wait_s: float, notice: Notice) -> Iterator[SqliteSearcher]:
        # Once one search has waited in vain, the next ones don't.
        deadline = time.monotonic() + (0 if self._left_over and wait_s < math.inf else max(wait_s, _LEAST_WAIT_S))
        while True:
            with self._turn(model) as (reader, done):
                if done or time.monotonic() >= deadline:
                    self._left_over = [] if done else [model]
                    if not done and self._checkpoint != checkpoint_now(reader):
                        notice("Some records are still being indexed, and were not searched. Try again shortly.")
                    if not done and model:
                        notice("Matched by keywords only, not by meaning, until the index is complete.")
                    yield SqliteSearcher(self._keywords, self._vectors if model and done else None)
                    break
        if self._left_over or self._worth_saving():
            self._background.wake()

    def unembedded(self, kinds: Collection[str], model: Model) -> tuple[Checkpoint, list[int]] | None:
        """A moment, and the records that then had no vectors. None when that can't be told quickly."""
        with self._turn(model) as (_, done):
            if not (done and self._vectors):
                return None
            records = self._keywords.records
            lacking = self._keywords.of_kinds(kinds) & ~self._vectors.current(records["digest"])
            return self._checkpoint, records["seq"][lacking].tolist()

    @contextmanager
    def _turn(self, model: Model | None) -> Iterator[tuple[Reader, bool]]:
        """Hold the index, follow the store and this model's vectors for a while, and say whether that caught up."""
        with self._lock, self._database.reading(snapshot=True) as reader:
            try:
                done = self._follow_records(reader) and (not model or self._follow_vectors(reader, model))
            except BaseException:
                self._opened = False  # half a batch may be in
                self._start_afresh()
                raise
            yield reader, done
        if not done:
            allocator.trim()
            time.sleep(0.001)  # or this thread would win the lock again

    def _follow_records(self, reader: Reader) -> bool:
        if not self._opened and (saved := self._load(None)):
            self._checkpoint, self._keywords = (
                Checkpoint(*saved[0]["checkpoint"]),
                KeywordIndex(self._sequential, saved[1]),
            )
        self._opened = True
        now, view = checkpoint_now(reader), Records(reader, self._scope)
        if now == self._checkpoint:
            return True
        if not (leads_to(reader, self._checkpoint, now) and self._take_in_revisions(view)):
            self._start_afresh()
            for stale in self._folder.glob(f"{self._path(None).stem}*"):
                snapshot.discard(stale)
        deadline = time.monotonic() + _TURN_S
        for batch in indexing.documents_after(view, self._checkpoint.last_seq):
            self._put(batch)
            if time.monotonic() >= deadline and batch[-1].seq < now.last_seq:
                self._checkpoint = now._replace(last_seq=batch[-1].seq)
                return False
        self._checkpoint = now
        return True

    def _take_in_revisions(self, view: Records) -> bool:
        """False when records have moved between projects, which calls for a fresh start."""
        if not self._checkpoint.last_seq:
            return True
        revised = indexing.revised_since(view, self._checkpoint.revision, self._checkpoint.last_seq)
        known = self._keywords.slots_of([seq for seq, _ in revised]) != NOWHERE
        if known.tolist() != [in_view for _, in_view in revised]:
            return False
        for batch in indexing.documents(view.reader, sorted(seq for seq, in_view in revised if in_view)):
            self._put(batch)
        return True

    def _put(self, batch: list[indexing.Document]) -> None:
        self._keywords.put(batch)
        if self._vectors:
            self._vectors.note_new_texts()
        self._unsaved_chars += sum(len(document.text) for document in batch)

    def _follow_vectors(self, reader: Reader, model: Model) -> bool:
        if model.key != self._model or self._vectors is None:
            self._model = model.key
            self._vectors, self._vector_checkpoint = self._saved_vectors(reader, model.key, model.dimensions)
        now, view = vector_checkpoint_now(reader), Records(reader, self._scope)
        if now != self._vector_checkpoint and (
            not vectors_lead_to(reader, self._vector_checkpoint, now) or self._vectors.is_wasteful()
        ):
            self._vectors, self._vector_checkpoint = VectorIndex(model.dimensions), VectorCheckpoint()
        self._vectors.cover(self._keywords.records.size)
        number, deadline = self._vector_checkpoint.number, time.monotonic() + _TURN_S
        while number < now.number and (rows := vectors.stored_after(view, model.key, model.dimensions, number)):
            self._vectors.put(self._keywords.slots_of([row.record for row in rows]), rows)
            self._unsaved_vectors += len(rows)
            number = rows[-1].number
            if time.monotonic() >= deadline and number < now.number:
                self._vector_checkpoint = VectorCheckpoint(number, rows[-1].record)
                return False
        self._vector_checkpoint = now
        return True

    def _saved_vectors(self, reader: Reader, model: str, dimensions: int) -> tuple[VectorIndex, VectorCheckpoint]:
        if saved := self._load(model):
            facts, arrays = saved
            seqs = arrays["seq"]
            same_slots = np.array_equal(seqs, self._keywords.records["seq"][: len(seqs)])
            if same_slots and leads_to(reader, Checkpoint(*facts["checkpoint"]), self._checkpoint):
                return VectorIndex(dimensions, arrays), VectorCheckpoint(*facts["vector_checkpoint"])
        return VectorIndex(dimensions), VectorCheckpoint()

    def _allowance(self) -> int:
        return 1 + self._keywords.records.size // _LARGE

    def _worth_saving(self) -> bool:
        behind = max(self._unsaved_chars / _UNSAVED_CHARS, self._unsaved_vectors / _UNSAVED_VECTORS)
        return behind >= self._allowance() and time.monotonic() >= self._next_save

    def save(self, closing: bool) -> None:
        """Finish the indexing that a search left over, and write the snapshots that have fallen well behind."""
        while (left_over := self._left_over) and not (closing or self._background.stopped()):
            with self._turn(left_over[0]) as (_, done):
                self._left_over = [] if done else left_over
        if not (closing or self._worth_saving()):
            return
        due: list[tuple[Path, dict[str, Array]]] = []
        with self._lock:
            checkpoint = self._checkpoint
            facts = {"format": self._format, "checkpoint": checkpoint, "vector_checkpoint": self._vector_checkpoint}
            if self._unsaved_chars >= _UNSAVED_CHARS * self._allowance():
                due.append((self._path(None), self._keywords.saved()))
                self._unsaved_chars = 0
            if self._vectors and self._unsaved_vectors >= _UNSAVED_VECTORS * self._allowance():
                arrays = self._vectors.saved()
                arrays["seq"] = self._keywords.records["seq"][: len(arrays["count"])]
                due.append((self._path(self._model), arrays))
                self._unsaved_vectors = 0
        for path, arrays in due:
            self._next_save = time.monotonic() + _SAVES_APART_S
            if checkpoint_now(self._database).epoch == checkpoint.epoch:
                snapshot.save(path, facts, arrays)
                # A purge empties the folder after it commits, so only one that came during the write is missed.
                if checkpoint_now(self._database).epoch != checkpoint.epoch:
                    snapshot.discard(path)

    def _load(self, model: str | None) -> tuple[dict[str, Any], dict[str, Array]] | None:
        saved = snapshot.load(self._path(model))
        return saved if saved and saved[0]["format"] == self._format else None

    def _path(self, model: str | None) -> Path:
        return self._folder / (f"{_hashed(self._name)}.{_hashed(model) if model else 'terms'}")


def _hashed(name: str) -> str:
    return hashlib.sha256(name.encode("utf-8", "surrogatepass")).hexdigest()[:16]
