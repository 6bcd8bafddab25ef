"""Gives each scope an index of its own."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

from toolcrib.recall.background import Background
from toolcrib.recall.embedders.base import Embedder
from toolcrib.recall.embedders.queue import EmbeddingQueue
from toolcrib.recall.index.sqlite.view import SqliteView
from toolcrib.recall.query import SearchedKind
from toolcrib.store.database import Database
from toolcrib.store.records import Records, Scope


class SqliteIndex:
    local = True

    def __init__(self, database: Database, kinds: Sequence[SearchedKind], home: Path, background: Background) -> None:
        self._database, self._home, self._background = database, home, background
        self._sequential = frozenset(kind.name for kind in kinds if kind.sequential)
        self._views: WeakValueDictionary[Scope, SqliteView] = WeakValueDictionary()

    def view(self, scope: Scope) -> SqliteView:
        fresh = SqliteView(self._database, scope, self._sequential, self._home, self._background)
        return self._views.setdefault(scope, fresh)

    def embedding_queue(self, scope: Scope, embedder: Embedder, kinds: frozenset[str]) -> EmbeddingQueue:
        listed = partial(self.view(scope).unembedded, kinds)
        return EmbeddingQueue(self._database, embedder, Records(self._database, scope), kinds, listed)

    def optimise(self) -> None:
        """The views share nothing."""

    def close(self) -> None:
        """The views hold all that there is."""
