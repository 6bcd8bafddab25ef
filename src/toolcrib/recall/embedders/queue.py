"""The records that have no vectors yet, and the work of making them."""

import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice

import numpy as np

from toolcrib.recall.embedders.base import Embedder, Embedding, Model, TextRefused
from toolcrib.recall.passages import passages
from toolcrib.store import vectors
from toolcrib.store.checkpoints import Checkpoint, leads_to, now_and_settled
from toolcrib.store.database import Database
from toolcrib.store.layouts import LAYOUTS
from toolcrib.store.vectors import Statement, StoredVector, Unembedded

_BATCH = 32  # records
_WORTH_WAITING_FOR = 5000  # more take minutes, so searches go on without them
_ALWAYS_AWAITED = 8


class EmbeddingQueue:
    """Of some kinds in one view, or of the whole store. A search or the background works it off, newest first."""

    def __init__(
        self,
        database: Database,
        embedder: Embedder,
        view: vectors.Selection | None,
        kinds: Collection[str] | None,
        listed: Callable[[Model], tuple[Checkpoint, list[int]] | None] = lambda model: None,
    ) -> None:
        """`listed` may know which records lacked vectors at some moment, which saves looking at every record."""
        self._listed = listed
        self._database = database
        self._embedder = embedder
        self._view, self._kinds = view, kinds
        self._model = ""
        self._checkpoint = Checkpoint()
        self._waiting: dict[int, None] = {}  # by seq, in order
        self._too_long = False
        self._in_progress = 0
        self._deferred: list[int] = []  # embedded, while another writer held the store
        self.refused: set[int] = set()
        self._listing = threading.Lock()
        self._working = threading.Lock()

    def __len__(self) -> int:
        return len(self._waiting) + self._in_progress + len(self._deferred) + len(self.refused)

    def refresh(self, everything: bool = False) -> list[int]:
        """List what was written since the last look, and return it."""
        model = self._embedder.model().key
        with self._listing:
            now, settled = now_and_settled(self._database)
            if now == self._checkpoint and model == self._model and not everything:
                return []
            fresh: list[int] = []
            if everything or model != self._model or not leads_to(self._database, self._checkpoint, now):
                listed = None if everything else self._listed(self._embedder.model())
                self._model, (self._checkpoint, fresh) = model, listed or (Checkpoint(), [])
                self._waiting, self._deferred, self.refused = {}, [], set()
            fresh += vectors.lacking(self._database, model, self._view, self._kinds, self._checkpoint.revision)
            self._checkpoint = settled
            self._waiting.update(dict.fromkeys(fresh))
            self.refused.difference_update(fresh)
            self._too_long |= len(self._waiting) > _WORTH_WAITING_FOR
            return fresh

    def catch_up(self, wait_s: float) -> None:
        """Work for a search that is about to run: all of a short queue, and the newest of a long one."""
        if self._deferred:
            self._write([], (), patient=False)
        fresh = self.refresh()
        deadline = time.monotonic() + wait_s

        def late() -> bool:
            return time.monotonic() >= deadline

        if self._too_long and self._waiting:
            if fresh:
                self._embed_and_store(fresh[-_ALWAYS_AWAITED:], late, patient=False)
            return
        while not late() and self.work(late, wait_s=max(deadline - time.monotonic(), 0)):
            pass

    def work(self, stopped: Callable[[], bool], wait_s: float = -1, patient: bool = False) -> bool:
        """Embed one batch, and say whether there was one. Only a `patient` caller waits for other writers."""
        if not self._working.acquire(timeout=wait_s):
            return False
        try:
            with self._listing:
                batch = [self._waiting.popitem()[0] for _ in range(min(_BATCH, len(self._waiting)))]
                self._in_progress = len(batch)
                self._too_long &= bool(batch)
            left = set(batch)
            try:
                left = self._embed_and_store(batch, stopped, patient) if batch else left
            finally:
                with self._listing:
                    self._waiting.update(dict.fromkeys(sorted(left)))
                    self._in_progress = 0
            return bool(batch)
        finally:
            self._working.release()

    def _embed_and_store(self, seqs: Sequence[int], stopped: Callable[[], bool], patient: bool) -> set[int]:
        """Embed and store these, and return the ones that a stop left undone."""
        model = self._embedder.model().key
        lacking = vectors.still_lacking(self._database, model, seqs)
        changed = [record for record in lacking if record.earlier_digest != vectors.digest(record.text)]
        left = {record.seq for record in changed}
        statements = [vectors.renewing(model, record) for record in lacking if record.seq not in left]
        revised = [record.seq for record in changed if record.earlier_digest is not None]
        try:
            for record, stored in self._embedded(changed, vectors.reusable(self._database, model, revised), stopped):
                statements += vectors.replacing(model, record, stored)
                left.remove(record.seq)
        finally:
            self._write(statements, [record.seq for record in changed if record.seq not in left], patient)
        return left - self.refused

    def _embedded(
        self, records: Sequence[Unembedded], known: dict[int, StoredVector], stopped: Callable[[], bool]
    ) -> Iterator[tuple[Unembedded, list[StoredVector]]]:
        """A passage whose digest is `known` keeps its vector, so a record that grows costs only what it gained."""
        pieces = [[(vectors.passage_digest(text), text) for text in passages(record.text)] for record in records]
        unknown = iter({digest: text for own in pieces for digest, text in own if digest not in known}.items())
        for at, (record, own) in enumerate(zip(records, pieces, strict=True)):
            try:
                for needed, _ in own:
                    while needed not in known:
                        if stopped():
                            return
                        batch = dict(islice(unknown, self._embedder.batch_size))
                        for digest, embedding in zip(batch, self._embedder.embed(list(batch.values())), strict=True):
                            known[digest] = quantised(embedding)._replace(passage_digest=digest)
            except TextRefused:  # one record must not hold up the rest
                if len(records) == 1:
                    self.refused.add(record.seq)
                else:
                    for alone in records[at:]:
                        yield from self._embedded([alone], known, stopped)
                return
            stored = [known[digest] for digest, _ in own]
            if record.kind in LAYOUTS and not LAYOUTS[record.kind].word_vectors:
                stored = [each._replace(words=b"") for each in stored]
            yield record, stored

    def _write(self, statements: list[Statement], seqs: Sequence[int], patient: bool) -> None:
        if patient:
            vectors.write(self._database, statements)
            return
        self._database.defer(*statements)
        if written := [*self._deferred, *seqs][-_WORTH_WAITING_FOR:]:
            self._deferred = [record.seq for record in vectors.still_lacking(self._database, self._model, written)]


def quantised(embedding: Embedding) -> StoredVector:
    vector = embedding.vector
    scaled = np.rint(vector * (127 / max(float(np.abs(vector).max()), 1e-9))).astype(np.int8)
    words = b"" if embedding.word_vectors is None else np.packbits(embedding.word_vectors > 0, axis=1).tobytes()
    return StoredVector(scaled.tobytes(), words)
