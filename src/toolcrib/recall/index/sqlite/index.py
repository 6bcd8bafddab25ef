"""Gives each scope an index of its own."""

from collections.abc import Callable, Sequence
from pathlib import Path

from toolcrib.recall.embedders.base import Embedder
from toolcrib.recall.embedders.queue import EmbeddingQueue
from toolcrib.recall.index.sqlite.view import SqliteView
from toolcrib.recall.query import SearchedKind
from toolcrib.store.database import Database
from toolcrib.store.records import Records, Scope


class SqliteIndex:
    local = True

    def __init__(
        self, database: Database, kinds: Sequence[SearchedKind], home: Path, ask_to_save: Callable[[], None]
    ) -> None:
        self._database, self._home, self._ask_to_save = database, home, ask_to_save
        self._sequential = frozenset(kind.name for kind in kinds if kind.sequential)

    def view(self, scope: Scope) -> SqliteView:
        return SqliteView(self._database, scope, self._sequential, self._home, self._ask_to_save)

    def embedding_queue(self, scope: Scope, embedder: Embedder, kinds: frozenset[str]) -> EmbeddingQueue:
        return EmbeddingQueue(self._database, embedder, Records(self._database, scope), kinds)

    def optimise(self) -> None:
        """The views share nothing."""

    def close(self) -> None:
        """The views hold all that there is."""
