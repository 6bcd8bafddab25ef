"""Finds what a long query asks. The model reads only its start, and its other words outweigh the question's."""

from toolcrib.core.patterns import lazy_pattern
from toolcrib.recall.passages import PASSAGE_CHARS

_SENTENCE_END = lazy_pattern(r"(?<=[.?!])\s+|(?<=[。？！])|\n+")
_PLAIN_WORD = lazy_pattern(r"[^\W\d_]+(?:['’-][^\W\d_]+)*[.,:;?!]?")
_LONGEST_CHARS = 300
_MOST_QUESTIONS = 2
_PROSE = 0.6  # the share of plain words that tells a sentence from a line of a log


def questions_in(text: str) -> list[str]:
    """Its last sentences that end in a question mark, and its closing one, which is often a request."""
    if len(text) <= PASSAGE_CHARS:
        return []
    sentences = [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]
    chosen = [at for at, sentence in enumerate(sentences) if is_question(sentence)][-_MOST_QUESTIONS:]
    if sentences and not (chosen and chosen[-1] >= len(sentences) - 2) and _is_prose(sentences[-1]):
        chosen = [*chosen[-1:], len(sentences) - 1]
    return [sentences[at][-_LONGEST_CHARS:] for at in reversed(chosen) if sentences[at] != text.strip()]


def is_question(sentence: str) -> bool:
    return sentence.endswith(("?", "？"))


def _is_prose(sentence: str) -> bool:
    found = sentence[-_LONGEST_CHARS:].split()
    return len(found) > 1 and sum(bool(_PLAIN_WORD.fullmatch(word)) for word in found) >= _PROSE * len(found)
