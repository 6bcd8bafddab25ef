"""A query as the terms that it asks for, with the synonyms and spelling corrections that expand them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from toolcrib.recall.analysis import heading
from toolcrib.recall.arrays import Array
from toolcrib.recall.bm25 import idf
from toolcrib.recall.index.protocol import Statistics
from toolcrib.recall.languages import ENGLISH, UNKNOWN, is_common, language_of, other_forms, stop_terms
from toolcrib.recall.literals import asked_literals, held_literals, is_emphasis, is_literal
from toolcrib.recall.query.synonyms import Phrase, Table, shipped_table
from toolcrib.recall.words import spellings, stem, terms, word_terms, words

_MOST_TERMS = 80
_MOST_CORRECTED = 8
_CORRECTIONS_A_WORD = 3
_MOST_EXPANSIONS = 24
_OWN_SYNONYM = 0.9
_SHIPPED_SYNONYM = 0.7
_CORRECTION = 0.9
_SHORT_CORRECTION = 0.7
_DISTINCT_LETTERS = 6  # a shorter word is often one letter away from another real one
_COMMON_TERM = 0.35
_FOREIGN_STOP_TERM = 0.1  # not 0, since those lists hold a few words such as "Suche" and "valor"
_OTHER_FORM = 0.9
_MOST_INFLECTED = 24
_HEADING_REPEATS = 2
_REPEAT_SATURATION = 3
_SHORT, _LONG = 10, 30  # in terms: a question, and a pasted document
_ASKS_WHEN = re.compile(r"\W*(?:when|how long|how often)\b|.*\b(?:what|which) (?:year|month|day|date|time)\b", re.I)

Expansions = dict[str, dict[Phrase, float]]  # by term, each with the confidence that it means the same


@dataclass(frozen=True)
class ParsedQuery:
    terms: list[str]  # the weightiest first
    weights: Array  # idf, times how much the query dwells on the term
    idfs: Array
    specificity: Array  # low for an everyday word, however rare it is in this store
    expansions: Expansions
    index_terms: dict[str, float]  # the terms and their expansions' terms, as far as any record holds them
    statistics: Statistics
    asks_when: bool
    verbosity: float  # from 0 for a question to 1 for a document
    language: str

    def terms_of(self, text: str) -> set[str]:
        """A text's terms, as far as this query could ask for them."""
        return {*terms(text), *(held_literals(text) if self._has_literals else ())}

    @cached_property
    def _has_literals(self) -> bool:
        return any(map(is_literal, self.index_terms))

    def per_query_term(self, table: Array) -> Array:
        """From a row for each of `index_terms` to a row for each of `terms`, with expansions at their discount."""
        rows = {term: row for row, term in enumerate(self.index_terms)}
        combined = np.zeros((len(self.terms), table.shape[1]), np.float32)
        for own, term in zip(combined, self.terms, strict=True):
            if term in rows:
                own[:] = table[rows[term]]
            for phrase, confidence in self.expansions.get(term, {}).items():
                np.maximum(own, confidence * table[[rows[part] for part in phrase]].min(axis=0), out=own)
        return combined

    def matches_in(self, texts: Sequence[Collection[str]]) -> Array:
        """For each of `terms` (rows), how surely each text holds it. A text is given by its terms."""
        table = np.array([[term in text for text in texts] for term in self.index_terms], np.float32)
        return self.per_query_term(table.reshape(len(self.index_terms), len(texts)))


def parse_query(
    text: str,
    statistics: Callable[[Collection[str]], Statistics],
    known_spellings: Callable[[str], Collection[str]],
    own_synonyms: Table,
    fuzzy_threshold: float,
) -> ParsedQuery:
    sequence, language = terms(text), language_of(text)
    stopped = stop_terms(text, language)
    repeats = Counter(sequence)
    for term in filter(repeats.__contains__, terms(heading(text))):
        repeats[term] += _HEADING_REPEATS
    expansions = _synonyms_and_compounds(text, sequence, own_synonyms)
    if language != ENGLISH and (language != UNKNOWN or not text.isascii()):
        for word in _spelled(text, stopped)[:_MOST_INFLECTED]:
            for form in other_forms(word, known_spellings(word[0])):
                expansions[stem(word)][stem(form),] = _OTHER_FORM

    literals = asked_literals(text) if len(repeats) <= _SHORT else set()
    counted = statistics(repeats.keys() | literals | _terms_in(expansions))
    held = dict(counted.frequencies)  # by how many records
    # Beside words, capitals may be mere emphasis, so a literal is asked for only if some record holds it.
    literals = {literal for literal in literals if held[literal]}
    only_literals = bool(literals) and not any(map(word_terms, words(text)))
    repeats = Counter(sorted(literals)) + (Counter() if only_literals else repeats)

    if fuzzy_threshold < 1:
        unknown = [word for word in _spelled(text, stopped) if held.get(stem(word)) == 0]
        for word in unknown[:_MOST_CORRECTED]:
            confidence = _CORRECTION if len(word) >= _DISTINCT_LETTERS else _SHORT_CORRECTION
            for corrected, similarity in _corrections(word, known_spellings, fuzzy_threshold):
                expansions[stem(word)].setdefault((stem(corrected),), confidence * similarity)
        if uncounted := _terms_in(expansions) - held.keys():
            held |= statistics(uncounted).frequencies
    expansions = {term: _usable(phrases, held) for term, phrases in expansions.items()}

    def frequency(term: str) -> int:
        # A rare word that expands to a common one has become common.
        return max([held[term], *(min(held[part] for part in phrase) for phrase in expansions.get(term, ()))])

    idfs = {term: idf(frequency(term), counted.records) for term in repeats}
    weights = {
        term: idfs[term] * count * (_REPEAT_SATURATION + 1) / (count + _REPEAT_SATURATION)
        for term, count in repeats.items()
    }
    weights |= {term: _FOREIGN_STOP_TERM * weights[term] for term in stopped & weights.keys()}

    def specificity(term: str) -> float:
        if term in stopped:
            return _FOREIGN_STOP_TERM
        return _COMMON_TERM if is_common(term, language) or (is_emphasis(term) and not only_literals) else 1

    kept = sorted(weights, key=lambda term: (not frequency(term), -weights[term]))[:_MOST_TERMS]
    return ParsedQuery(
        terms=kept,
        weights=np.array([weights[term] for term in kept], np.float32),
        idfs=np.array([idfs[term] for term in kept], np.float32),
        specificity=np.array(list(map(specificity, kept)), np.float32),
        expansions=expansions,
        index_terms=_index_terms({term: weights[term] for term in kept}, expansions, held),
        statistics=counted,
        asks_when=bool(_ASKS_WHEN.match(text[:200])),
        verbosity=min(max((len(repeats) - _SHORT) / (_LONG - _SHORT), 0), 1),
        language=language,
    )


def _index_terms(weights: Mapping[str, float], expansions: Expansions, held: Mapping[str, int]) -> dict[str, float]:
    found = {term: weight for term, weight in weights.items() if held[term]}
    for term, weight in weights.items():
        for phrase, confidence in expansions.get(term, {}).items():
            for part in phrase:
                found.setdefault(part, weight * confidence / len(phrase))
    return found


def _spelled(text: str, stopped: Collection[str]) -> list[str]:
    """The words whose spelling may be varied, in a fixed order."""
    return sorted(word for word in spellings(text) if not stopped or stem(word) not in stopped)


def _synonyms_and_compounds(text: str, sequence: Sequence[str], own_synonyms: Table) -> Expansions:
    expansions: Expansions = defaultdict(dict)
    for table, confidence in ((shipped_table(), _SHIPPED_SYNONYM), (own_synonyms, _OWN_SYNONYM)):
        for term, phrase in _synonyms(sequence, table):
            expansions[term][phrase] = confidence
    for term, phrase in _compounds(words(text)[:_MOST_TERMS]):
        expansions[term][phrase] = 1
    return expansions


def _synonyms(sequence: Sequence[str], table: Table) -> Iterator[tuple[str, Phrase]]:
    for at, first in enumerate(sequence):
        for phrase, others in table.get(first, ()):
            if tuple(sequence[at : at + len(phrase)]) == phrase:
                yield from ((term, other) for term in phrase for other in others if term not in other)


def _compounds(sequence: Sequence[str]) -> Iterator[tuple[str, Phrase]]:
    """One word for two: "github" for the parts of "GitHub", and "rollback" for "roll back"."""
    for word in sequence:
        *parts, whole = word_terms(word) or ("",)
        if "." not in word:
            yield from ((part, (whole,)) for part in parts)
    for first, second in pairwise(sequence):
        if (first + second).isalpha() and (first + second).isascii() and len(first + second) >= _DISTINCT_LETTERS:
            yield from ((term, (stem(first + second),)) for term in word_terms(first) + word_terms(second))


def _corrections(word: str, known: Callable[[str], Collection[str]], threshold: float) -> list[tuple[str, float]]:
    """The stored words that this may be a slip for. A slip seldom spoils both of the first two letters."""
    near = [other for initial in set(word[: 2 if len(word) >= _DISTINCT_LETTERS else 1]) for other in known(initial)]
    if not near:
        return []
    from rapidfuzz import distance, process

    similarity: dict[str, float] = {}
    # One measure forgives swapped letters, and the other a missing or doubled one.
    for measure in (distance.OSA.normalized_similarity, distance.Indel.normalized_similarity):
        for other, score, _ in process.extract(word, near, scorer=measure, score_cutoff=threshold, limit=None):
            similarity[other] = max(score, similarity.get(other, 0))
    return sorted(similarity.items(), key=lambda pair: (-pair[1], pair[0]))[:_CORRECTIONS_A_WORD]


def _terms_in(expansions: Expansions) -> set[str]:
    return {term for phrases in expansions.values() for phrase in phrases for term in phrase}


def _usable(phrases: Mapping[Phrase, float], held: Mapping[str, int]) -> dict[Phrase, float]:
    found = [phrase for phrase in phrases if all(held[term] for term in phrase)]
    return {phrase: phrases[phrase] for phrase in sorted(found, key=lambda phrase: -phrases[phrase])[:_MOST_EXPANSIONS]}
