"""The numbers that ranking weighs for each candidate: of its terms, its vectors, its neighbours and its form."""

from functools import cached_property

import numpy as np

from toolcrib.recall.analysis import COUNT_SHIFT, IN_HEADING, IN_LABEL
from toolcrib.recall.arrays import Array
from toolcrib.recall.bm25 import saturation
from toolcrib.recall.index.protocol import Candidates
from toolcrib.recall.passages import PASSAGE_CHARS
from toolcrib.recall.query.parsing import ParsedQuery
from toolcrib.recall.query.vectors import MOST_COMPARED_TERMS, QueryVectors
from toolcrib.recall.scores.calibration import SAME_WORD_SIMILARITY, calibrate, coverage, soft_matches

_WINDOW = 6  # neighbours on each side
_DECAY = 0.9 ** np.abs(np.arange(-_WINDOW, _WINDOW + 1), dtype=np.float32)
_CLOSE_MATCH = 0.6
_COHERENT_EXCESS = 0.08  # how much more alike than any two notes neighbours are, when they share their subject
_PRIOR_COHERENCE = 0.5
_PRIOR_PAIRS = 8  # the weight of that prior
_SELF_CONTAINED_TERMS = PASSAGE_CHARS / 10  # from this length on a note needs no neighbour to explain it


class Features:
    def __init__(self, parsed: ParsedQuery, query_vectors: QueryVectors | None, candidates: Candidates) -> None:
        self.parsed, self.query_vectors, self.candidates = parsed, query_vectors, candidates
        lengths, postings = candidates.text_feature("length"), candidates.postings
        layers = [
            saturation(postings, lengths, parsed.statistics.mean_length),
            postings >> COUNT_SHIFT > 0,
            postings & IN_HEADING > 0,
            postings & IN_LABEL > 0,
        ]
        table = parsed.per_query_term(np.concatenate(layers, axis=1, dtype=np.float32))
        by_layer = table.reshape(len(table), len(layers), len(lengths)).swapaxes(0, 1)
        saturated, self._matches, self._in_heading, self._in_label = by_layer
        self.bm25: Array = parsed.weights @ saturated
        # For each term, the similarity of each candidate's nearest word. Only the term itself counts until
        # `add_late_interaction` is called.
        self._word_similarities: Array = SAME_WORD_SIMILARITY * self._matches
        self.similarities: Array = query_vectors.rescaled(candidates.cosines) if query_vectors else candidates.cosines

    def add_late_interaction(self, chosen: Array, word_signs: list[bytes]) -> None:
        """Compare the query with these candidates word by word."""
        if self.query_vectors:
            cells = np.array(self.query_vectors.term_rows)[:, None], chosen
            nearest = self.query_vectors.max_similarities(word_signs)
            self._word_similarities[cells] = np.maximum(self._word_similarities[cells], nearest)

    def scores(self, chosen: Array) -> Array:
        """Their scores, which rest on their own texts alone."""
        return calibrate(*self.coverages(chosen), self.similarities[chosen])

    def coverages(self, chosen: Array) -> tuple[Array, Array]:
        """How much of the query they hold: by its very terms, and by words like them as well."""
        exact = self._matches[:, chosen]
        soft = np.maximum(exact, soft_matches(self._word_similarities[:, chosen]))
        return coverage(self.parsed, exact), coverage(self.parsed, soft)

    def by_name(self) -> dict[str, Array]:
        """data/recall/weights.toml says what each means."""
        own = self._word_similarities[:MOST_COMPARED_TERMS]
        share = self.parsed.specificity[:MOST_COMPARED_TERMS]
        share = share / max(float(share.sum()), 1e-9)
        line = np.zeros((len(own), self._positions.max() + _WINDOW + 1), np.float32)
        line[:, self._positions] = own
        around = line.take(self._positions + np.arange(-_WINDOW, _WINDOW + 1)[:, None], axis=1)
        from_neighbours = share @ ((around * _DECAY[:, None]).max(axis=1) - own)
        from_previous = share @ np.maximum(around[:, _WINDOW - 1] - own, 0)
        return self._fixed | {
            "late_interaction": own.sum(axis=0) / max(len(own), 1),
            "neighbour_words": from_neighbours * self._dependence * self._coherence,
            "question_words": from_previous * self.answers * self._coherence,
        }

    @cached_property
    def answers(self) -> Array:
        """Above 0 for a note that directly follows a question."""
        answering: Array = self.of_previous(self.candidates.text_feature("question") > 0) * self._dependence
        return answering

    @cached_property
    def _fixed(self) -> dict[str, Array]:
        """The features that late interaction doesn't change."""
        of_text, weights = self.candidates.text_feature, self.parsed.weights
        bm25, headed = _share_of_best(self.bm25), of_text("headed") > 0
        opening = np.where(headed, weights @ self._in_heading, weights @ self._matches * self._dependence)
        similarities = self._imputed_similarities(bm25)
        above_average = np.maximum(similarities - similarities.mean(), 0)
        return {
            "bm25": bm25,
            "heading": np.where(headed, _share_of_best(opening), bm25),
            "label": np.minimum(self._in_label.sum(axis=0) / np.maximum(of_text("label_terms"), 1), 1),
            "similarity": similarities,
            "question_similarity": self.of_previous(above_average) * self.answers * self._coherence,
            "dated": of_text("dated") * self.parsed.asks_when,
            "names": np.log1p(np.minimum(of_text("names"), 3)),
            "is_question": of_text("question"),
        }

    def _imputed_similarities(self, bm25: Array) -> Array:
        """A record that awaits its vector is taken to be as similar as its keywords suggest."""
        missing = np.isnan(self.similarities)
        if missing.all():
            return np.zeros(len(missing), np.float32)
        return np.where(missing, np.nanmax(self.similarities, initial=_CLOSE_MATCH) * bm25, self.similarities)

    @cached_property
    def _coherence(self) -> float:
        """Whether neighbours here share their subject: near 1 in a conversation, near 0 in a list of facts."""
        candidates = self.candidates
        order = np.argsort(candidates.positions)
        order = order[candidates.passages[order] > 0]
        pairs = np.flatnonzero(np.diff(candidates.positions[order]) == 1)
        if candidates.vectors is None or not len(pairs):
            return _PRIOR_COHERENCE
        earlier, later = candidates.vectors[order[pairs]], candidates.vectors[order[pairs + 1]]
        evenly = np.full(len(pairs), 1 / len(pairs), np.float32)
        by_chance = float((evenly @ earlier) @ (evenly @ later))
        excess = (float(np.vdot(earlier, later)) / len(pairs) - by_chance) / max(1 - by_chance, 1e-3)
        measured = min(max(excess / _COHERENT_EXCESS, 0), 1)
        return (measured * len(pairs) + _PRIOR_COHERENCE * _PRIOR_PAIRS) / (len(pairs) + _PRIOR_PAIRS)

    @cached_property
    def _dependence(self) -> Array:
        """How much each candidate needs its neighbours to be understood."""
        dependence: Array = np.clip(3 - 3 * self.candidates.text_feature("length") / _SELF_CONTAINED_TERMS, 0, 1)
        return dependence

    @cached_property
    def _positions(self) -> Array:
        """Each candidate's position on one short line, on which only neighbours share a window."""
        order = np.argsort(self.candidates.positions)
        gaps = np.minimum(np.diff(self.candidates.positions[order], prepend=-(2**40)), _WINDOW + 1)
        positions = np.empty(len(order), np.int64)
        positions[order] = np.cumsum(gaps)
        return positions

    def of_previous(self, values: Array) -> Array:
        """For each candidate, the value of the neighbour before it, or 0."""
        line = np.zeros(self._positions.max() + 1, np.float32)
        line[self._positions] = values
        previous: Array = line[self._positions - 1]
        return previous


def _share_of_best(values: Array) -> Array:
    return values / max(float(values.max()), 1e-9)
