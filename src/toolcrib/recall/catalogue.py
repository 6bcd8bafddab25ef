"""The index of a shared store, which lives in the database. store/postgres/catalogue.py describes its tables."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, cast

from toolcrib.core.errors import ToolError
from toolcrib.recall import catalogue_entries
from toolcrib.recall.background import Background
from toolcrib.recall.backlog import Backlog
from toolcrib.recall.catalogue_finder import CatalogueFinder, sign_bits
from toolcrib.recall.embedder import Embedder, Model
from toolcrib.recall.pool import Finder
from toolcrib.recall.query import Notice
from toolcrib.store.database import Unreachable
from toolcrib.store.postgres.catalogue import GRAPH_LOCK, hashed, owner
from toolcrib.store.records import GLOBAL, Records, Scope

if TYPE_CHECKING:
    from toolcrib.server.runtime import Runtime
    from toolcrib.store.postgres.database import PostgresDatabase

GRAPH_FROM = 20_000  # passages; below this, comparing them all is as quick as walking a graph
_BACKLOGS_KEPT = 256


class Catalogue:
    """One process's share in keeping the index up to date. It holds nothing of any record."""

    def __init__(self, runtime: Runtime) -> None:
        self._database = cast("PostgresDatabase", runtime.database)
        self._background = Background(self._tidy)
        self._filing = threading.Lock()
        self._behind: set[int] = set()  # owners whose queue a search could not finish
        self._graphs: dict[int, int] = {}  # the spaces that should have one, with their dimensions
        self._graphed: set[int] = set()
        self.backlog = lru_cache(_BACKLOGS_KEPT)(self._backlog)

    def _backlog(self, project: str, embedder: Embedder) -> Backlog:
        """One for all who work on a project, or each of them would list and embed the same records."""
        return Backlog(self._database, embedder, _Everyones(self._database, Scope(project, "", "")))

    @contextmanager
    def finder(self, scope: Scope, model: Model | None, wait_s: float, notice: Notice) -> Iterator[Finder]:
        owners, deadline = [owner(scope.project, scope.author), owner(GLOBAL, scope.author)], time.monotonic() + wait_s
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
        with self._database.reading(snapshot=True) as reader:
            finder = CatalogueFinder(reader, scope)
            if model and self._want_graphs(finder.large_shelves(GRAPH_FROM), model):
                self._background.wake()
            yield finder

    def complete(self) -> None:
        """Index every project's records now, and build the graphs that their vectors call for."""
        self._catch_up(None, lambda: False)
        with self._database.maintaining() as connection:
            connection.run("VACUUM (ANALYZE, SKIP_LOCKED) records, vectors, recall_pending, recall_entries")
            connection.run("VACUUM (ANALYZE, SKIP_LOCKED) recall_postings, recall_words, recall_signs")
        sql = "SELECT space, MAX(length(signs)) FROM recall_signs GROUP BY 1 HAVING COUNT(*) >= ?"
        for space, dimensions in self._database.rows(sql, (GRAPH_FROM,)):
            self._build_graph(space, dimensions)

    def _catch_up(self, owners: list[int] | None, stopped: Callable[[], bool]) -> bool:
        """File what was written before this call, one batch at least. False when stopped short of that."""
        waiting, revision = catalogue_entries.waiting(self._database, owners)
        while waiting:
            queued = self._filing.locked()
            with self._filing:
                if queued and not catalogue_entries.any_left(self._database, owners, revision):
                    break  # another thread's batch took them along
                with self._database.writing(durable=False) as connection:
                    waiting = catalogue_entries.file_batch(connection, owners, revision)
            if waiting and stopped():
                return False
        return True

    def _want_graphs(self, shelves: list[int], model: Model) -> bool:
        spaces = {shelf ^ hashed(model.key) for shelf in shelves} - self._graphed
        self._graphs.update(dict.fromkeys(spaces, model.dimensions))
        self._graphed |= spaces
        return bool(spaces)

    def _tidy(self) -> None:
        if owners := list(self._behind):
            self._catch_up(owners, self._background.stopped)
            self._behind.difference_update(owners)
        self._background.on_network = True  # the server finishes a build by itself
        try:
            for space, dimensions in list(self._graphs.items()):
                if not self._build_graph(space, dimensions):
                    raise ToolError("timeout", "Another process is building a graph.")  # so, later again
                del self._graphs[space]
        finally:
            self._background.on_network = False

    def _build_graph(self, space: int, dimensions: int) -> bool:
        """An HNSW graph for each large space, so that no filter by project can starve a walk through one."""
        name = f"recall_graph_{space % 2**64:016x}"
        is_ready = ("SELECT 1 FROM pg_index WHERE indexrelid = to_regclass(?) AND indisvalid", (name,))
        if self._database.rows(*is_ready):
            return True
        with self._database.maintaining() as connection:
            # Not waited for: a concurrent build would in turn wait for this statement.
            if connection.rows(f"SELECT pg_try_advisory_lock({GRAPH_LOCK})") != [(True,)]:
                return False
            if not connection.rows(*is_ready):
                connection.run("SET maintenance_work_mem = '256MB'")
                connection.run(f"DROP INDEX CONCURRENTLY IF EXISTS {name}")  # what an interrupted build left
                connection.run(
                    f"CREATE INDEX CONCURRENTLY {name} ON recall_signs "
                    f"USING hnsw ((signs::bit({sign_bits(dimensions)})) bit_hamming_ops) "
                    f"WHERE space = '{space}'::bigint"
                )
                connection.run("ANALYZE recall_signs")
        return True

    def close(self) -> None:
        self._background.close()


class _Everyones(Records):
    """A project's records, and every author's global ones. Only for making vectors."""

    def visible(self, table: str = "records") -> tuple[str, tuple[str, ...]]:
        return f"{table}.project IN (?, '')", (self.scope.project,)
