"""One process's share in keeping the database's index up to date. It holds nothing of any record."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from toolcrib.core import waits
from toolcrib.core.errors import ToolError
from toolcrib.core.turns import Turns
from toolcrib.recall.background import Background
from toolcrib.recall.embedders.base import Embedder, Model
from toolcrib.recall.embedders.queue import EmbeddingQueue
from toolcrib.recall.index.postgres import entries
from toolcrib.recall.index.postgres.searcher import PostgresSearcher
from toolcrib.recall.query import Notice, SearchedKind
from toolcrib.store.database import Unreachable
from toolcrib.store.postgres import search_writes
from toolcrib.store.postgres.search_schema import owner, partition, vector_space
from toolcrib.store.records import GLOBAL, Records, Scope
from toolcrib.store.vectors import AllAuthors

if TYPE_CHECKING:
    from toolcrib.store.postgres.database import PostgresDatabase

GRAPH_FROM = 20_000  # passages; below this, comparing them all is as quick as walking a graph
_QUEUES_KEPT = 256


class PostgresIndex:
    local = False

    def __init__(self, database: PostgresDatabase, kinds: Sequence[SearchedKind]) -> None:
        self._database, self._kinds = database, kinds
        self._sequential = {kind.name for kind in kinds if kind.sequential}
        self._background = Background(self._maintain)
        self._indexing = Turns()
        self._behind: set[int] = set()  # owners whose queue a search could not finish
        self._graphs_to_build: dict[int, int] = {}  # by vector space, its dimensions
        self._graphs_asked_for: set[int] = set()
        self._project_queue = lru_cache(_QUEUES_KEPT)(self._new_queue)

    def view(self, scope: Scope) -> _View:
        return _View(self, scope)

    def embedding_queue(self, scope: Scope, embedder: Embedder, kinds: frozenset[str]) -> EmbeddingQueue:
        """One for all who work on a project, or each of them would list and embed the same records."""
        if any(kind.private and kind.name in kinds for kind in self._kinds):
            return EmbeddingQueue(self._database, embedder, Records(self._database, scope), kinds)
        return self._project_queue(scope.project, embedder, kinds)

    def _new_queue(self, project: str, embedder: Embedder, kinds: frozenset[str]) -> EmbeddingQueue:
        return EmbeddingQueue(self._database, embedder, AllAuthors(project), kinds)

    @contextmanager
    def searcher(self, scope: Scope, model: Model | None, wait_s: float, notice: Notice) -> Iterator[PostgresSearcher]:
        projects, deadline = (scope.project, scope.private_project, GLOBAL), time.monotonic() + wait_s
        owners = [owner(project, scope.author) for project in projects]
        try:
            hindrance = None if self._catch_up(owners, lambda: time.monotonic() >= deadline) else "Try again shortly."
        except Unreachable:
            raise
        except ToolError as problem:  # a full disk must not stop a search of the rest
            hindrance = problem.message
        if hindrance:
            self._behind.update(owners)
            self._background.wake()
            notice(f"Some records are still being indexed, and were not searched. {hindrance}")
        kinds = {partition(project, scope.author, kind.name): kind.name for project in projects for kind in self._kinds}
        with self._database.reading(snapshot=True) as reader:
            searcher = PostgresSearcher(reader, kinds, model.key if model else "")
            if model:
                self._ask_for_graphs(searcher.large_partitions(GRAPH_FROM), model)
            yield searcher

    def optimise(self) -> None:
        """Index every project's records now, and build the graphs that their vectors call for."""
        self._catch_up(None, lambda: False)
        search_writes.vacuum(self._database)
        for space, dimensions in search_writes.large_spaces(self._database, GRAPH_FROM).items():
            search_writes.build_graph(self._database, space, dimensions)

    def _catch_up(self, owners: list[int] | None, stopped: Callable[[], bool]) -> bool:
        """Index what was written before this call, one batch of each owner at least. False when stopped short."""
        waiting = entries.waiting(self._database, owners)
        # One at a time, so that a project's long queue never holds the global records, which others search too.
        finished = [self._work_off(each, waiting.revision, stopped) for each in waiting.owners]
        return all(finished)

    def _work_off(self, owner: int, revision: int, stopped: Callable[[], bool]) -> bool:
        while True:
            queued = self._indexing.is_taken(owner)
            with self._indexing.taken(owner, waits.longest("store", threading.TIMEOUT_MAX)) as in_time:
                if not in_time:
                    return False
                if queued and not search_writes.any_left(self._database, owner, revision):
                    return True  # another thread's batch took them along
                with self._database.writing(durable=False) as connection:
                    if not entries.index_batch(connection, owner, revision, self._sequential):
                        return True
            if stopped():
                return False

    def _ask_for_graphs(self, partitions: list[int], model: Model) -> None:
        if spaces := {vector_space(each, model.key) for each in partitions} - self._graphs_asked_for:
            self._graphs_to_build.update(dict.fromkeys(spaces, model.dimensions))
            self._graphs_asked_for |= spaces
            self._background.wake()

    def _maintain(self) -> None:
        if owners := list(self._behind):
            self._catch_up(owners, self._background.stopped)
            self._behind.difference_update(owners)
        self._background.on_network = True  # the server finishes a build by itself
        try:
            for space, dimensions in list(self._graphs_to_build.items()):
                if not search_writes.build_graph(self._database, space, dimensions):
                    raise ToolError("timeout", "Another process is building a graph.")  # so, later again
                del self._graphs_to_build[space]
        finally:
            self._background.on_network = False

    def close(self) -> None:
        self._background.close()


@dataclass(frozen=True)
class _View:
    index: PostgresIndex
    scope: Scope

    def searcher(self, model: Model | None, wait_s: float, notice: Notice) -> AbstractContextManager[PostgresSearcher]:
        return self.index.searcher(self.scope, model, wait_s, notice)

    def save(self, closing: bool) -> None:
        """All of it is in the database already."""
