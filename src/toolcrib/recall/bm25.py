"""BM25. Both indexes pick their candidates with it, and the ranking weighs it."""

import math
from collections.abc import Sequence

import numpy as np

from toolcrib.recall.analysis import COUNT_SHIFT, IN_HEADING, IN_LABEL
from toolcrib.recall.arrays import Array

_K1 = 1.5
_B = 0.75
_PRESENCE = 0.5  # counts by itself, or a long record would never be a candidate


def idf(frequency: float, records: int) -> float:
    """Inverse document frequency, in the form that stays positive in a store of any size."""
    return math.log((records + 1) / max(frequency, 0.5))


def saturation(postings: Array, lengths: Array, mean_length: float) -> Array:
    """Term frequency, saturated and normalised by the length of the record that each posting belongs to."""
    counts = (postings >> COUNT_SHIFT).astype(np.float32)
    saturated: Array = counts * (_K1 + 1) / (counts + (lengths * (_K1 * _B / mean_length) + _K1 * (1 - _B)))
    return saturated


def boosted(postings: Array, lengths: Array, mean_length: float) -> Array:
    """What picks candidates: the saturation, with 1 more for a term in a heading and 2 more for one in a label."""
    total = saturation(postings, lengths, mean_length)
    total += postings & (IN_HEADING | IN_LABEL)  # the flags' own values, which spares a look-up
    total += _PRESENCE
    return total


def score_each(documents: Sequence[Sequence[str]], query: Sequence[str]) -> list[float]:
    """Without an index, for a few documents that are given as their terms."""
    lengths, scores = np.array([len(terms) for terms in documents]), np.zeros(len(documents))
    for term in query:
        counts = np.array([terms.count(term) for terms in documents])
        if frequency := int(np.count_nonzero(counts)):
            scores += idf(frequency, len(documents)) * saturation(counts << COUNT_SHIFT, lengths, lengths.mean())
    return list(scores.tolist())
