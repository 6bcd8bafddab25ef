"""One scope's index, which follows the store and is kept on disk between processes."""

import hashlib
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from toolcrib.core.version import __version__
from toolcrib.recall.analysis import TERMS_FORMAT
from toolcrib.recall.arrays import Array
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

_LAYOUT = 2  # raise it when a snapshot's arrays change
_UNSAVED_CHARS = 30_000  # about as much as a starting process can index unnoticed
_UNSAVED_VECTORS = 1000
_SAVES_APART_S = 30


class SqliteView:
    def __init__(
        self, database: Database, scope: Scope, sequential: Collection[str], home: Path, ask_to_save: Callable[[], None]
    ) -> None:
        self._lock = threading.RLock()
        self._database = database
        self._scope, self._sequential, self._ask_to_save = scope, sequential, ask_to_save
        self._format = "/".join([__version__, str(_LAYOUT), str(TERMS_FORMAT), *sorted(sequential)])
        # Without the home's own path, so that a home that was moved or copied keeps its snapshots.
        self._name = f"{database.label.removeprefix(str(home))}\n{scope.project}\n{scope.author}"
        self._folder = index_folder(home)
        self._opened = False
        self._next_save = 0.0
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._keywords, self._checkpoint, self._unsaved_chars = KeywordIndex(self._sequential), Checkpoint(), 0
        self._model: str | None = None
        self._vectors: VectorIndex | None = None
        self._vector_checkpoint, self._unsaved_vectors = VectorCheckpoint(), 0

    @contextmanager
    def searcher(self, model: Model | None, wait_s: float, notice: Notice) -> Iterator[SqliteSearcher]:
        with self._lock:
            self._follow(model)
            yield SqliteSearcher(self._keywords, self._vectors)
        if self._worth_saving():
            self._ask_to_save()

    def _follow(self, model: Model | None) -> None:
        """Catch up with the store, and with this model's vectors."""
        try:
            with self._database.reading(snapshot=True) as reader:
                self._follow_records(reader)
                if model:
                    self._follow_vectors(reader, model.key, model.dimensions)
        except BaseException:
            self._opened = False  # half a batch may be in
            self._start_afresh()
            raise

    def _follow_records(self, reader: Reader) -> None:
        if not self._opened and (saved := self._load(None)):
            self._checkpoint, self._keywords = (
                Checkpoint(*saved[0]["checkpoint"]),
                KeywordIndex(self._sequential, saved[1]),
            )
        self._opened = True
        now = checkpoint_now(reader)
        if now == self._checkpoint:
            return
        if not (leads_to(reader, self._checkpoint, now) and self._take_in_writes(reader)):
            self._start_afresh()
            for stale in self._folder.glob(f"{self._path(None).stem}*"):
                snapshot.discard(stale)
            self._take_in_writes(reader)
        self._checkpoint = now

    def _take_in_writes(self, reader: Reader) -> bool:
        """False when records have moved between projects, which calls for a fresh start."""
        written = indexing.written_since(Records(reader, self._scope), self._checkpoint.revision)
        old = [(seq, in_view) for seq, in_view in written if seq <= self._checkpoint.last_seq]
        known = self._keywords.slots_of([seq for seq, _ in old]) != NOWHERE
        if known.tolist() != [in_view for _, in_view in old]:
            return False
        for batch in indexing.documents(reader, sorted(seq for seq, in_view in written if in_view)):
            self._keywords.put(batch)
            self._unsaved_chars += sum(len(document.text) for document in batch)
        return True

    def _follow_vectors(self, reader: Reader, model: str, dimensions: int) -> None:
        if model != self._model or self._vectors is None:
            self._model = model
            self._vectors, self._vector_checkpoint = self._saved_vectors(reader, model, dimensions)
        now = vector_checkpoint_now(reader)
        if now != self._vector_checkpoint and not vectors_lead_to(reader, self._vector_checkpoint, now):
            self._vectors, self._vector_checkpoint = VectorIndex(dimensions), VectorCheckpoint()
        self._vectors.cover(self._keywords.records.size)
        view, number = Records(reader, self._scope), self._vector_checkpoint.number
        while number < now.number and (rows := vectors.stored_after(view, model, dimensions, number)):
            self._vectors.put(self._keywords.slots_of([row.record for row in rows]), rows)
            self._unsaved_vectors += len(rows)
            number = rows[-1].number
        self._vector_checkpoint = now

    def _saved_vectors(self, reader: Reader, model: str, dimensions: int) -> tuple[VectorIndex, VectorCheckpoint]:
        if saved := self._load(model):
            facts, arrays = saved
            seqs = arrays["seq"]
            same_slots = np.array_equal(seqs, self._keywords.records["seq"][: len(seqs)])
            if same_slots and leads_to(reader, Checkpoint(*facts["checkpoint"]), self._checkpoint):
                return VectorIndex(dimensions, arrays), VectorCheckpoint(*facts["vector_checkpoint"])
        return VectorIndex(dimensions), VectorCheckpoint()

    def _worth_saving(self) -> bool:
        behind = self._unsaved_chars >= _UNSAVED_CHARS or self._unsaved_vectors >= _UNSAVED_VECTORS
        return behind and time.monotonic() >= self._next_save

    def save(self, closing: bool) -> None:
        """Write the snapshots that have fallen well behind."""
        if not (closing or self._worth_saving()):
            return
        due: list[tuple[Path, dict[str, Array]]] = []
        with self._lock:
            checkpoint = self._checkpoint
            facts = {"format": self._format, "checkpoint": checkpoint, "vector_checkpoint": self._vector_checkpoint}
            if self._unsaved_chars >= _UNSAVED_CHARS:
                due.append((self._path(None), self._keywords.saved()))
                self._unsaved_chars = 0
            if self._vectors and self._unsaved_vectors >= _UNSAVED_VECTORS:
                arrays = self._vectors.saved()
                arrays["seq"] = self._keywords.records["seq"][: len(arrays["count"])].copy()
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
