"""Runs a search: parse and embed the query, have the index find candidates, and rank them."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, cast

from toolcrib.core.errors import ToolError
from toolcrib.core.settings import DEFAULT_MODEL, Settings
from toolcrib.recall.background import Background
from toolcrib.recall.embedders import allocator
from toolcrib.recall.embedders.base import IN_THE_BACKGROUND, Embedder, Embedding, Model, Patience, waiting
from toolcrib.recall.embedders.queue import EmbeddingQueue
from toolcrib.recall.embedders.queues import Queues
from toolcrib.recall.index.protocol import CandidateRequest, Index, Searcher, View
from toolcrib.recall.query import Hit, IndexStatus, Notice, Query, SearchedKind
from toolcrib.recall.query.parsing import parse_query
from toolcrib.recall.query.question import questions_in
from toolcrib.recall.query.synonyms import OwnSynonyms
from toolcrib.recall.query.vectors import QueryVectors
from toolcrib.recall.ranking.breadth import breadth_for
from toolcrib.recall.ranking.features import Features
from toolcrib.recall.ranking.ranker import rank
from toolcrib.recall.ranking.reranking import rerank, with_answers
from toolcrib.recall.ranking.shortlist import Shortlist
from toolcrib.recall.scores.texts import TextScorer
from toolcrib.store import vectors
from toolcrib.store.database import Database
from toolcrib.store.records import Records, Scope

if TYPE_CHECKING:
    from toolcrib.store.postgres.database import PostgresDatabase

_LEAST_WAIT_S = 1.0  # for a second search, after the first has used up the time
_ANSWERS = 2  # to each question inside a long query
_SCOPES_KEPT = 16
_WRITERS_PATIENCE_S = 0.005  # no passage is begun after this


@dataclass(frozen=True)
class _OpenScope:
    """What is kept for one project and author."""

    view: View
    queues: Queues  # none without an embedder

    def searcher(self, model: Model | None) -> AbstractContextManager[Searcher]:
        return self.view.searcher(model, Query.wait_s, lambda _: None)


class Engine:
    def __init__(
        self,
        database: Database,
        settings: Settings,
        kinds: Sequence[SearchedKind],
        own_scope: Callable[[], Scope],
        background: Background,
    ) -> None:
        self._database, self._own_scope, self._background = database, own_scope, background
        self._kinds = kinds
        self._default_kinds = [kind.name for kind in kinds if kind.by_default]
        self.index = _index(database, settings, kinds, background)
        self._embedder = _embedder(settings)
        self._synonyms = OwnSynonyms(settings.home)
        self._scopes: dict[tuple[str, str], _OpenScope] = {}  # the one last used comes last
        self._opening = threading.Lock()
        self._threads = ThreadPoolExecutor(4, "toolcrib-query")
        self._text_scorer = TextScorer()

    def search(self, records: Records, query: Query, notice: Notice) -> list[Hit]:
        query = self._with_kinds(query)
        deadline, answers = time.monotonic() + query.wait_s, []
        hits = self._search(records, query, notice)
        for question in () if query.as_document else questions_in(query.text):
            wait_s = max(deadline - time.monotonic(), min(query.wait_s, _LEAST_WAIT_S))
            asked = replace(query, text=question, limit=_ANSWERS, wait_s=wait_s)
            answers.append(self._search(records, asked, lambda _: None))
        return with_answers(hits, answers, query.limit) if answers else hits

    def _search(self, records: Records, query: Query, notice: Notice) -> list[Hit]:
        features = self.features(records, query, notice)
        return rerank(records, query, features, rank(records.reader, query, features)) if features else []

    def features(self, records: Records, query: Query, notice: Notice) -> Features | None:
        """The candidates with their features, or None when there are none."""
        query, scope = self._with_kinds(query), self._open(records.scope)
        with waiting(_patience(query)):
            begun = None if query.keywords_only else self._begin_embedding(query.text, notice)
            if begun and (left := scope.queues.catch_up(query.kinds, query.wait_s, notice)):
                self._background.wake()
                notice(f"Records with no vectors yet were searched by keywords only: {left:,}. See `toolcrib embed`.")
        model, embedding = begun or (None, None)
        synonyms, query_vectors = self._synonyms.table(notice), None
        with scope.view.searcher(model, query.wait_s, notice) as searcher:
            parsed = parse_query(query.text, searcher.statistics, searcher.spellings, synonyms, query.fuzzy_threshold)
            parsed = replace(parsed, verbosity=1) if query.as_document else parsed
            size = breadth_for(parsed.statistics.records).candidates
            request = CandidateRequest(query, parsed.index_terms, max(size, query.limit + size // 2))
            shortlist = Shortlist(request, searcher.fingerprints)
            shortlist.add(searcher.by_keywords(request))  # while the model is at work
            if model and embedding:
                try:
                    query_vectors = QueryVectors.of(embedding.result()[0], model, parsed)
                except ToolError as problem:
                    self._degrade(problem, notice)
            if query_vectors:
                shortlist.add(searcher.by_vector(request, query_vectors.vector))
            candidates = searcher.candidates(request, shortlist.keys, query_vectors.vector if query_vectors else None)
        return Features(parsed, query_vectors, candidates) if len(candidates.seqs) else None

    def _with_kinds(self, query: Query) -> Query:
        return query if query.kinds else replace(query, kinds=self._default_kinds)

    def _begin_embedding(self, text: str, notice: Notice) -> tuple[Model, Future[list[Embedding]]] | None:
        """A local model embeds the query on another core. An endpoint is waited for, so that no lock is held."""
        if not self._embedder or not text.strip():
            return None
        try:
            text, model = self._embedder.readable(text), self._embedder.model()
            if self._embedder.local:
                return model, self._threads.submit(self._embedder.embed, [text])
            embedding: Future[list[Embedding]] = Future()
            embedding.set_result(self._embedder.embed([text]))
        except ToolError as problem:
            self._degrade(problem, notice)
            return None
        return model, embedding

    def relevance(self, query: str, texts: Sequence[str], notice: Notice, keywords_only: bool) -> list[float]:
        synonyms = self._synonyms.table(notice)
        if not self._embedder and not keywords_only:
            notice("Matched by keywords only, not by meaning, because the embedder is `none`.")
        elif self._embedder and texts and query.strip() and not keywords_only:
            try:
                return self._text_scorer.relevance(query, texts, synonyms, self._embedder)
            except ToolError as problem:
                self._degrade(problem, notice)
        return self._text_scorer.relevance(query, texts, synonyms, None)

    def _degrade(self, problem: ToolError, notice: Notice) -> None:
        self._background.wake()
        notice(f"Matched by keywords only, not by meaning. {problem.message}")

    def status(self, records: Records) -> IndexStatus:
        scope = self._open(records.scope)
        with scope.searcher(None) as searcher:
            unique_terms = searcher.unique_terms()
        if not self._embedder:
            return IndexStatus(unique_terms, "none", 0)
        kinds = {kind.name for kind in self._kinds}
        try:
            unembedded = len(vectors.lacking(records.reader, self._embedder.model().key, records, kinds))
            scope.queues.refresh(everything=unembedded > len(scope.queues))
        except ToolError:
            model = vectors.latest_model(records.reader, f"{self._embedder.name}#") or ""
            unembedded = len(vectors.lacking(records.reader, model, records, kinds))
        if unembedded:
            self._background.wake()
        return IndexStatus(unique_terms, self._embedder.name, unembedded)

    def warm(self) -> None:
        scope, model = self._open(self._own_scope()), None
        if self._embedder and self._embedder.local:
            with suppress(ToolError):
                model = self._embedder.model()
                scope.queues.refresh()
        self.follow(model)

    def follow(self, model: Model | None = None) -> None:
        """Bring this project's index up to date, and with it the snapshot that is written at the end."""
        with self._open(self._own_scope()).view.searcher(model, math.inf, lambda _: None):
            pass

    def embed_latest(self) -> None:
        """Embed a lone write at once if that is quick, which spares every process's next search the work."""
        if not (self.index.local and self._embedder and self._embedder.is_loaded):
            return
        deadline = time.monotonic() + _WRITERS_PATIENCE_S
        for scope in self._open_scopes()[:1]:
            scope.queues.embed_lone_write(lambda: time.monotonic() > deadline)

    def maintain(self) -> None:
        """The background thread's work: fetch the model, fill in vectors, and keep the snapshots fresh."""
        self._open(self._own_scope())
        for scope in self._open_scopes():
            scope.view.save(closing=False)
        if not self._embedder:
            return
        try:
            self._background.on_network = True
            self._embedder.fetch()
            self._background.on_network = not self._embedder.local
            with waiting(IN_THE_BACKGROUND):
                for scope in self._open_scopes():
                    self._fill_in(scope, self._embedder)
        finally:
            self._background.on_network = False
            allocator.trim()

    def _fill_in(self, scope: _OpenScope, embedder: Embedder) -> None:
        batches = 0
        while not self._background.stopped() and scope.queues.work(self._background.stopped):
            batches += 1
        if batches > 1 and not self._background.stopped():
            with scope.searcher(embedder.model()):
                pass  # or the next search, or the next process, would have all those records to take in

    def embed_pending(self, progress: Callable[[int, int], None]) -> None:
        if not self._embedder:
            return
        self._embedder.fetch()
        queue = EmbeddingQueue(self._database, self._embedder, None, None)
        total = len(queue.refresh())
        progress(0, total)
        while queue.work(lambda: False, patient=True):
            progress(total - len(queue), total)
        self.index.optimise()
        self.follow(self._embedder.model())
        if queue.refused:
            raise ToolError(
                "upstream_error", f"The embedder refused {len(queue.refused):,} records; the rest are done."
            )

    def close(self) -> None:
        self.index.close()
        self._threads.shutdown(wait=False)
        if self._embedder:
            self._embedder.close()
        for scope in self._open_scopes():
            scope.view.save(closing=True)

    def _open_scopes(self) -> list[_OpenScope]:
        with self._opening:
            return list(reversed(self._scopes.values()))

    def _open(self, scope: Scope) -> _OpenScope:
        key = scope.project, scope.author
        with self._opening:
            if key not in self._scopes:
                self._scopes[key] = _OpenScope(self.index.view(scope), self._new_queues(scope))
            opened = self._scopes[key] = self._scopes.pop(key)
            if len(self._scopes) > _SCOPES_KEPT:
                del self._scopes[next(iter(self._scopes))]
            return opened

    def _new_queues(self, scope: Scope) -> Queues:
        embedder = cast(Embedder, self._embedder)
        return Queues(self._kinds if self._embedder else (), partial(self.index.embedding_queue, scope, embedder))


def _patience(query: Query) -> Patience:
    """A search that is in a hurry, as a hook's is, asks an endpoint once and briefly."""
    usual = Patience()
    return usual if query.wait_s >= usual.answer_s else Patience(max(query.wait_s, 0.1), 0, pause_s=0, tries=1)


def _index(database: Database, settings: Settings, kinds: Sequence[SearchedKind], background: Background) -> Index:
    """The one place that tells the back ends apart. Each is imported only where it is used."""
    if database.shared:
        from toolcrib.recall.index.postgres.index import PostgresIndex

        return PostgresIndex(cast("PostgresDatabase", database), kinds)
    from toolcrib.recall.index.sqlite.index import SqliteIndex

    return SqliteIndex(database, kinds, settings.home, background)


def _embedder(settings: Settings) -> Embedder | None:
    name = (settings.embedder or "").strip()
    if name.lower() == "none":
        return None
    # Imported here because the one brings an HTTP client that the other doesn't need.
    if settings.embed_url:
        from toolcrib.recall.embedders.remote import RemoteEmbedder

        return RemoteEmbedder(settings, settings.embed_url)
    from toolcrib.recall.embedders.local import LocalEmbedder

    return LocalEmbedder(name or DEFAULT_MODEL, settings.offline)
