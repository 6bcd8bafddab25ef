"""One ranking for every kind of record. Importing this is cheap: numpy comes with the first search."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from toolcrib.core.errors import ToolError
from toolcrib.core.settings import Settings
from toolcrib.recall.background import Background
from toolcrib.recall.embedders.base import UNTIL_DONE, waiting
from toolcrib.recall.query import RELEVANT, Hit, IndexStatus, Notice, Query, SearchedKind
from toolcrib.store import uses
from toolcrib.store.database import Database
from toolcrib.store.records import Record, Records, Scope

if TYPE_CHECKING:
    from toolcrib.recall.engine import Engine

__all__ = ["RELEVANT", "Hit", "IndexStatus", "Notice", "Query", "Recall", "SearchedKind"]

_BLAS_THREADS = "OPENBLAS_NUM_THREADS"


class Recall:
    """The process's index and embedder. A degraded answer is reported through `notice`."""

    def __init__(
        self, database: Database, settings: Settings, kinds: Sequence[SearchedKind], own_scope: Callable[[], Scope]
    ) -> None:
        """`own_scope` gives the project and author that this process prepares for, before anyone searches."""
        self._database, self._settings, self._kinds, self._own_scope = database, settings, kinds, own_scope
        self._background = Background(lambda: self.engine.maintain())
        self._engine: Engine | None = None
        self._starting = threading.Lock()

    @property
    def engine(self) -> Engine:
        with self._starting:
            if self._engine is None:
                _import_numpy()
                from toolcrib.recall.engine import Engine

                self._engine = Engine(self._database, self._settings, self._kinds, self._own_scope, self._background)
            return self._engine

    def search(self, records: Records, query: Query, notice: Notice) -> list[Hit]:
        """The best live records in this view, best first. Their scores need not descend."""
        return self.engine.search(records, query, notice)

    def nearest(self, records: Records, text: str, limit: int) -> list[Record]:
        """The records of the default kinds with the best BM25 for a text. It needs no model, ranking or passages."""
        query = Query(text, fuzzy_threshold=1.0, with_copies=True, keywords_only=True)
        found = self.engine.features(records, query, lambda _: None)
        ranked = sorted(zip(found.bm25.tolist(), found.candidates.seqs.tolist(), strict=True)) if found else []
        return list(records.by_seq(seq for score, seq in ranked[-limit:] if score > 0).values())

    def relevance(self, query: str, texts: Sequence[str], notice: Notice, keywords_only: bool = False) -> list[float]:
        """How much each of these texts, stored or not, bears on the query, on the scale of `Hit.score`."""
        return self.engine.relevance(query, texts, notice, keywords_only)

    def note_written(self) -> None:
        """Records were written: have their vectors filled in, without making the writer wait for a model."""
        if self._engine:
            with suppress(ToolError):  # the write stands, and the next search reports this
                self._engine.embed_latest()
        self._background.wake()

    def note_used(self, records: Sequence[Record]) -> None:
        """These were shown to an agent, which strengthens them."""
        with suppress(ToolError):  # a full disk must not fail the search that found them
            uses.note(self._database, [record.seq for record in records])

    def use_counts(self, records: Sequence[Record]) -> list[int]:
        """How often each has been recalled."""
        known = uses.of(self._database, [record.seq for record in records])
        return [known[record.seq].times if record.seq in known else 0 for record in records]

    def embed_pending(
        self, progress: Callable[[int, int], None], on_pause: Callable[[float], None] = lambda seconds: None
    ) -> None:
        """Fill in every missing vector now, fetching the model and waiting for a busy endpoint. Can be interrupted."""
        with waiting(UNTIL_DONE._replace(on_pause=on_pause)):
            self.engine.embed_pending(progress)

    def status(self, records: Records) -> IndexStatus:
        return self.engine.status(records)

    def warm(self) -> None:
        """Load the index and the model ahead of the first search. It blocks, and leaves failures to that search."""
        with suppress(ToolError):
            self.engine.warm()
        self._background.wake()

    def index_now(self) -> None:
        """After a bulk write: index it now, without the model, so that the next process starts at once."""
        self.engine.follow()

    def optimise(self) -> None:
        """After a store is copied: finish the part of its index that all projects share."""
        self.engine.index.optimise()

    def close(self) -> None:
        self._background.close()
        if self._engine:
            self._engine.close()


def _import_numpy() -> None:
    """With one BLAS thread. A pool of them slows the start, and on a busy machine every small product too."""
    if _BLAS_THREADS not in os.environ:
        os.environ[_BLAS_THREADS] = "1"
        try:
            import numpy  # noqa: F401
        finally:
            os.environ.pop(_BLAS_THREADS, None)
