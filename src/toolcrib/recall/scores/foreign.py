"""Scores for texts in a language that an English model can't read. It finds any two of them alike."""

import numpy as np

from toolcrib.recall.embedders.base import Model
from toolcrib.recall.languages import ENGLISH, UNKNOWN, language_of
from toolcrib.recall.scores.calibration import by_terms_alone, calibrate

# The similarity that unrelated texts reach by chance, by how many tokens the model needs for a word.
_CHANCE_BY_TOKENS = (1.5, 2.0, 3.0), (0.35, 0.45, 0.62)
_UNREADABLE_TOKENS = 2.0  # English needs about 1.2
_TERMS_AGAINST_MEANING = 0.8


def foreign_score(model: Model, query_language: str, text: str, coverage: float, similarity: float) -> float | None:
    """None where the usual score holds: the model knows other languages, or the query or the text is English."""
    if not model.tokens_per_word or query_language == ENGLISH or np.isnan(similarity):
        return None
    language = language_of(text)
    if language == ENGLISH:
        return None
    tokens = model.tokens_per_word(text)
    if query_language == language == UNKNOWN and tokens < _UNREADABLE_TOKENS:
        return None
    chance, covered = np.interp(tokens, *_CHANCE_BY_TOKENS), np.array(coverage)
    by_meaning = calibrate(covered, covered, np.array((similarity - chance) / (1 - chance)))
    return float(max(by_meaning, _TERMS_AGAINST_MEANING * by_terms_alone(covered)))
