"""A query as the embedder sees it: one vector for the whole, and one for each term."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from toolcrib.recall.arrays import Array, lanes, unit
from toolcrib.recall.embedders.base import Embedding, Model
from toolcrib.recall.query.parsing import ParsedQuery
from toolcrib.recall.words import word_terms

MOST_COMPARED_TERMS = 24  # word by word, the weightiest of a query

_RARE_WORDS_SHARE = 0.5
_AGREEMENT_TO_COSINE = 0.89  # for normally distributed values


@dataclass(frozen=True)
class QueryVectors:
    model: Model
    vector: Array
    term_rows: list[int]  # which of the query's terms have a vector
    term_vectors: Array

    @classmethod
    def of(cls, embedding: Embedding, model: Model, parsed: ParsedQuery) -> "QueryVectors":
        if embedding.word_vectors is None:
            return cls(model, embedding.vector, [], np.zeros((0, model.dimensions), np.float32))
        word_of = {term: at for at, word in enumerate(embedding.words) for term in word_terms(word)}
        rows = [row for row, term in enumerate(parsed.terms) if term in word_of]
        vectors = embedding.word_vectors[[word_of[parsed.terms[row]] for row in rows]]
        # The model's own average gives a name that fills the store as much say as the word that matters.
        rare_words = unit(parsed.weights[rows] @ vectors)
        vector = unit((1 - _RARE_WORDS_SHARE) * embedding.vector + _RARE_WORDS_SHARE * rare_words)
        return cls(model, vector, rows[:MOST_COMPARED_TERMS], vectors[:MOST_COMPARED_TERMS])

    def rescaled(self, cosines: Array) -> Array:
        """Cosines on one scale for all models: 0 for unrelated texts, 1 for the same."""
        return (cosines - self.model.baseline) / (1 - self.model.baseline)

    def max_similarities(self, word_signs: Sequence[bytes]) -> Array:
        """Late interaction: for each term with a vector (rows) and each passage, its nearest word's similarity."""
        sizes = np.array([len(signs) for signs in word_signs], np.int64) // -(-self.model.dimensions // 8)
        nearest = np.zeros((len(self.term_rows), len(sizes)), np.float32)
        if not (sizes.any() and self.term_rows):
            return nearest
        words = lanes(np.frombuffer(b"".join(word_signs), np.uint8).reshape(sizes.sum(), -1))
        # Only a term's strong dimensions are compared, by counting the signs that differ: nearly a dot product.
        magnitudes = np.abs(self.term_vectors)
        strong = magnitudes > magnitudes.mean(axis=1, keepdims=True)
        signs, masks = (lanes(np.packbits(bits, axis=1))[:, :, None] for bits in (self.term_vectors > 0, strong))
        differing = np.bitwise_count((words[:, None] ^ signs) & masks).sum(axis=0, dtype=np.uint16)
        fewest = np.minimum.reduceat(differing, (np.cumsum(sizes) - sizes)[sizes > 0], axis=1)
        agreement = 1 - 2 * fewest / np.maximum(strong.sum(axis=1, keepdims=True), 1)
        nearest[:, sizes > 0] = self.rescaled(_AGREEMENT_TO_COSINE * agreement)
        return nearest
