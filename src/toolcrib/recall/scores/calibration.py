"""Maps keyword coverage and vector similarity onto one scale, which means the same in any store."""

import numpy as np

from toolcrib.recall.arrays import Array
from toolcrib.recall.query.parsing import ParsedQuery

SAME_WORD_SIMILARITY = 0.75  # about what the model gives the same word in another sentence
_CHANCE_WORD_SIMILARITY = 0.25

_UBIQUITOUS_TERM = 0.3
_ASSUMED_RECORDS = 30  # added to a store's size, since a few records say little about which terms are rare
_CHANCE_GROWS_FROM = 20  # informative terms: a query this long shares some with anything

# Points of two curves, set so that unrelated prompts seldom reach 0.4.
_BY_TERMS = (0, 0.2, 0.52, 0.9, 1.5), (0, 0.08, 0.4, 0.8, 1)
_BY_MEANING = (0.1, 0.22, 0.425, 0.75, 1.3), (0, 0.1, 0.4, 0.8, 1)
_TERMS_BESIDE_MEANING = 0.25
_TERMS_AGAINST_MEANING = 0.55  # what is left of a match, such as a tag's or an id's, that the model can't see


def coverage(parsed: ParsedQuery, matches: Array) -> Array:
    """How much of the query each text holds. `matches` has a row for each term, and a column for each text."""
    records = parsed.statistics.records + 1
    # A term tells as much as it narrows the store down: 1 when only one record holds it.
    narrowing = (parsed.idfs + np.log1p(_ASSUMED_RECORDS / records)) / np.log(records + _ASSUMED_RECORDS)
    information = _UBIQUITOUS_TERM + (1 - _UBIQUITOUS_TERM) * np.minimum(narrowing, 1)
    information *= parsed.specificity
    asked = max(float(information.sum()), 1)
    covered: Array = information @ matches / (asked**0.5 * (1 + asked / _CHANCE_GROWS_FROM))
    return covered


def soft_matches(word_similarities: Array) -> Array:
    """Similarities of words as degrees of matching: 1 for the word itself, less for one like it."""
    scale = SAME_WORD_SIMILARITY - _CHANCE_WORD_SIMILARITY
    return np.clip((word_similarities - _CHANCE_WORD_SIMILARITY) / scale, 0, 1)


def by_terms_alone(exact: Array) -> Array:
    scores: Array = np.interp(exact, *_BY_TERMS)
    return scores


def calibrate(exact: Array, soft: Array, similarities: Array) -> Array:
    """Scores, from the `coverage` by exact and by soft matches and the vectors' similarity (NaN without one)."""
    by_terms = by_terms_alone(exact)
    by_meaning = np.interp(similarities + _TERMS_BESIDE_MEANING * soft, *_BY_MEANING)
    return np.where(np.isnan(similarities), by_terms, np.maximum(by_meaning, _TERMS_AGAINST_MEANING * by_terms))
