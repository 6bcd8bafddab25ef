"""Runs a search: embed the query, have a finder fill a pool, rank it, and shape the hits."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from toolcrib.core.errors import ToolError
from toolcrib.core.settings import DEFAULT_MODEL, Settings
from toolcrib.recall import allocator
from toolcrib.recall.background import Background
from toolcrib.recall.backlog import Backlog
from toolcrib.recall.catalogue import Catalogue
from toolcrib.recall.embedder import Embedder, Embedding, Model
from toolcrib.recall.evidence import Evidence
from toolcrib.recall.index import Index
from toolcrib.recall.meaning import Meaning
from toolcrib.recall.passing import PassingTexts
from toolcrib.recall.pool import Finder, Request
from toolcrib.recall.query import Hit, IndexStatus, Notice, Query
from toolcrib.recall.ranking import rank
from toolcrib.recall.shaping import shape
from toolcrib.recall.synonyms import OwnSynonyms
from toolcrib.recall.wanted import understand
from toolcrib.store import vectors
from toolcrib.store.projects import current_name
from toolcrib.store.records import Records, Scope

if TYPE_CHECKING:
    from toolcrib.server.runtime import Runtime

_POOL = 50
_VIEWS_KEPT = 16
_WRITERS_PATIENCE_S = 0.005  # no passage is begun after this


class _View:
    """What is kept for one project and author."""

    def __init__(self, runtime: Runtime, embedder: Embedder | None, scope: Scope) -> None:
        database = runtime.database
        self.scope = scope
        if database.shared:  # its index is in the database
            self.index = None
            self.backlog = runtime.shared(Catalogue).backlog(scope.project, embedder) if embedder else None
        else:
            self.index = Index(database, runtime.settings.home, scope)
            self.backlog = Backlog(database, embedder, Records(database, scope)) if embedder else None


class Engine:
    def __init__(self, runtime: Runtime, background: Background) -> None:
        self._runtime = runtime
        self._background = background
        self._embedder = _embedder(runtime.settings)
        self._synonyms = OwnSynonyms(runtime.settings.home)
        self._views: dict[tuple[str, str], _View] = {}  # the one last used comes last
        self._opening = threading.Lock()
        self._helpers = ThreadPoolExecutor(4, "toolcrib-query")
        self._passing = PassingTexts()

    def search(self, records: Records, query: Query, notice: Notice) -> list[Hit]:
        evidence = self.evidence(records, query, notice)
        if evidence is None:
            return []
        return shape(records, query, evidence.wanted, rank(records.reader, query, evidence))

    def evidence(self, records: Records, query: Query, notice: Notice) -> Evidence | None:
        """The candidates with what speaks for them, or None when there are none."""
        view = self._view(records.scope)
        model, embedding = (None if query.keywords_only else self._begin_embedding(query.text, notice)) or (None, None)
        if model:
            self._catch_up(view, query.wait_s, notice)
        synonyms, meaning = self._synonyms.table(notice), None
        with self._finder(view, model, query.wait_s, notice) as finder:
            wanted = understand(query.text, finder.statistics, finder.spellings, synonyms, query.fuzzy_threshold)
            request = Request(query, wanted.looked_for, None, None, max(_POOL, query.limit + _POOL // 2))
            if model and embedding:
                if view.index:
                    view.index.matches(request)  # while the model is at work
                try:
                    meaning = Meaning.of(embedding.result()[0], model, wanted)
                    request = replace(request, model=model.key, vector=meaning.vector)
                except ToolError as problem:
                    self._degrade(problem, notice)
            pool = finder.find(request)
        return Evidence(wanted, meaning, pool) if len(pool.seqs) else None

    @contextmanager
    def _finder(
        self, view: _View, model: Model | None, wait_s: float = Query.wait_s, notice: Notice = lambda _: None
    ) -> Iterator[Finder]:
        if view.index is None:
            with self._runtime.shared(Catalogue).finder(view.scope, model, wait_s, notice) as finder:
                yield finder
            return
        with view.index.lock:
            view.index.follow(model)
            yield view.index
        if view.index.worth_saving:
            self._background.wake()

    def _begin_embedding(self, text: str, notice: Notice) -> tuple[Model, Future[list[Embedding]]] | None:
        """A local model embeds the query on another core. An endpoint is waited for, so that no lock is held."""
        if not self._embedder or not text.strip():
            return None
        try:
            text, model = self._embedder.legible(text), self._embedder.model()
            if self._embedder.local:
                return model, self._helpers.submit(self._embedder.embed, [text])
            embedding: Future[list[Embedding]] = Future()
            embedding.set_result(self._embedder.embed([text]))
        except ToolError as problem:
            self._degrade(problem, notice)
            return None
        return model, embedding

    def _catch_up(self, view: _View, wait_s: float, notice: Notice) -> None:
        if view.backlog is None:
            return
        try:
            view.backlog.catch_up(wait_s)
        except ToolError as problem:
            notice(problem.message)
        if waiting := len(view.backlog):
            self._background.wake()
            notice(f"Records with no vectors yet were searched by keywords only: {waiting:,}. See `toolcrib embed`.")

    def relevance(self, query: str, texts: Sequence[str], notice: Notice, keywords_only: bool) -> list[float]:
        synonyms = self._synonyms.table(notice)
        if not self._embedder and not keywords_only:
            notice("Matched by keywords only, not by meaning, because the embedder is `none`.")
        elif self._embedder and texts and query.strip() and not keywords_only:
            try:
                return self._passing.relevance(query, texts, synonyms, self._embedder)
            except ToolError as problem:
                self._degrade(problem, notice)
        return self._passing.relevance(query, texts, synonyms, None)

    def _degrade(self, problem: ToolError, notice: Notice) -> None:
        self._background.wake()
        notice(f"Matched by keywords only, not by meaning. {problem.message}")

    def status(self, records: Records) -> IndexStatus:
        view = self._view(records.scope)
        with self._finder(view, None) as finder:
            unique_terms = finder.unique_terms()
        if not self._embedder or view.backlog is None:
            return IndexStatus(unique_terms, "none", 0)
        try:
            model = self._embedder.model().key
            unembedded = len(vectors.lacking(records.reader, model, records))
            view.backlog.refresh(everything=unembedded > len(view.backlog))
        except ToolError:
            model = vectors.latest_model(records.reader, f"{self._embedder.name}#") or ""
            unembedded = len(vectors.lacking(records.reader, model, records))
        if unembedded:
            self._background.wake()
        return IndexStatus(unique_terms, self._embedder.name, unembedded)

    def warm(self) -> None:
        view, model = self._own_view(), None
        if self._embedder and self._embedder.local and view.backlog is not None:
            with suppress(ToolError):
                model = self._embedder.model()
                view.backlog.refresh()
        self.follow(model)

    def follow(self, model: Model | None = None) -> None:
        """Bring this project's index up to date, and with it the snapshot that is written at the end."""
        with self._finder(self._own_view(), model):
            pass

    def embed_latest(self) -> None:
        """Embed a lone write at once if that is quick, which spares every process's next search the work."""
        if not (self._embedder and self._embedder.is_loaded):
            return
        deadline = time.monotonic() + _WRITERS_PATIENCE_S
        for view in self._open_views()[:1]:
            if view.index and view.backlog is not None and view.backlog.refresh() and len(view.backlog) == 1:
                view.backlog.work(lambda: time.monotonic() > deadline, wait_s=0)

    def tidy(self) -> None:
        """The background thread's work: fetch the model, fill in vectors, and keep the snapshots fresh."""
        self._own_view()
        for view in self._open_views():
            if view.index and view.index.worth_saving:
                view.index.save()
        if not self._embedder:
            return
        try:
            self._background.on_network = True
            self._embedder.fetch()
            self._background.on_network = not self._embedder.local
            for view in self._open_views():
                self._fill_in(view, self._embedder)
        finally:
            self._background.on_network = False
            allocator.trim()

    def _fill_in(self, view: _View, embedder: Embedder) -> None:
        batches = 0
        while view.backlog is not None and not self._background.stopped():
            view.backlog.refresh()
            if not view.backlog.work(self._background.stopped):
                break
            batches += 1
        if batches > 1 and view.index and not self._background.stopped():
            with self._finder(view, embedder.model()):
                pass  # or the next search, or the next process, would have all those vectors to read

    def embed_pending(self, progress: Callable[[int, int], None]) -> None:
        if not self._embedder:
            return
        self._embedder.fetch()
        backlog = Backlog(self._runtime.database, self._embedder, None)
        total = len(backlog.refresh())
        progress(0, total)
        while backlog.work(lambda: False, patient=True):
            progress(total - len(backlog), total)
        if self._runtime.database.shared:
            self._runtime.shared(Catalogue).complete()
        self.follow(self._embedder.model())
        if backlog.refused:
            raise ToolError(
                "upstream_error", f"The embedder refused {len(backlog.refused):,} records; the rest are done."
            )

    def close(self) -> None:
        self._helpers.shutdown(wait=False)
        if self._embedder:
            self._embedder.close()
        for view in self._open_views():
            if view.index:
                view.index.save()

    def _open_views(self) -> list[_View]:
        with self._opening:
            return list(reversed(self._views.values()))

    def _own_view(self) -> _View:
        caller = self._runtime.local_caller("api")
        return self._view(Scope(current_name(self._runtime.database, caller.project), caller.author, ""))

    def _view(self, scope: Scope) -> _View:
        key = scope.project, scope.author
        with self._opening:
            view = self._views.pop(key) if key in self._views else _View(self._runtime, self._embedder, scope)
            self._views[key] = view
            if len(self._views) > _VIEWS_KEPT:
                del self._views[next(iter(self._views))]
            return view


def _embedder(settings: Settings) -> Embedder | None:
    name = (settings.embedder or "").strip()
    if name.lower() == "none":
        return None
    # Imported here because the one brings an HTTP client that the other doesn't need.
    if settings.embed_url:
        from toolcrib.recall.remote_embedder import RemoteEmbedder

        return RemoteEmbedder(settings, settings.embed_url)
    from toolcrib.recall.local_embedder import LocalEmbedder

    return LocalEmbedder(name or DEFAULT_MODEL, settings.offline)
