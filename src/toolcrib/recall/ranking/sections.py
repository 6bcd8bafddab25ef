"""Narrows a record of several sections down to its best one, which is ranked and scored as if it stood alone."""

from collections import defaultdict

import numpy as np

from toolcrib.recall.analysis import analyse_section
from toolcrib.recall.arrays import Array, best, unit
from toolcrib.recall.copies import FINGERPRINT_WORDS
from toolcrib.recall.index.protocol import Candidates
from toolcrib.recall.passages import passages_by_section, sections
from toolcrib.recall.query import stored_tags
from toolcrib.recall.ranking.features import Features
from toolcrib.store import indexing, vectors
from toolcrib.store.database import Reader

_TIE_BREAK = 0.02  # what the best BM25 adds to a section's score


def narrowed(reader: Reader, features: Features, rank_values: Array, count: int) -> tuple[Features, dict[int, int]]:
    """The features anew, and by seq the section chosen. Of such records only the best `count` are read, and stay."""
    is_divided = features.candidates.text_feature("sections") > 1
    divided = np.flatnonzero(is_divided)
    kept = np.union1d(np.flatnonzero(~is_divided), divided[best(rank_values[divided], count)])
    candidates = features.candidates.subset(kept)
    row_of = {int(candidates.seqs[row]): row for row in np.flatnonzero(is_divided[kept]).tolist()}
    documents = [document for batch in indexing.documents(reader, sorted(row_of)) for document in batch]
    stored = defaultdict(list)
    if features.query_vectors:
        digests = {document.seq: vectors.digest(document.text) for document in documents}
        for each in vectors.of_records(reader, features.query_vectors.model.key, digests):
            stored[each.record].append(each)
    chosen = {}
    for document in documents:
        own = _as_candidates(document, stored[document.seq], features)
        weighed, row = Features(features.parsed, features.query_vectors, own), row_of[document.seq]
        values = weighed.scores(np.arange(len(own.seqs))) + _TIE_BREAK * weighed.bm25 / max(weighed.bm25.max(), 1e-9)
        at = chosen[document.seq] = int(best(values, 1)[0])
        candidates.text_features[row], candidates.postings[:, row] = own.text_features[at], own.postings[:, at]
        candidates.cosines[row], candidates.passages[row] = own.cosines[at], own.passages[at]
    return Features(features.parsed, features.query_vectors, candidates), chosen


def _as_candidates(document: indexing.Document, stored: list[vectors.PassageVector], features: Features) -> Candidates:
    """A candidate for each of a record's sections."""
    tags = tuple(stored_tags(document.fields))
    analysed = [analyse_section(section, tags) for section in sections(document.text)]
    asked, size = features.parsed.index_terms, len(analysed)
    postings = np.array([[each.postings.get(term, 0) for each in analysed] for term in asked], np.uint16)
    nearest_cosines, numbers = np.full(size, np.nan, np.float32), np.zeros(size, np.int64)
    section_of = [number for number, _ in passages_by_section(document.text)] if stored else []
    if features.query_vectors and stored and len(stored) == len(section_of):
        units = unit(np.array([np.frombuffer(each.vector, np.int8) for each in stored]))
        cosines = units @ features.query_vectors.vector
        for at in np.argsort(cosines).tolist():
            section = section_of[stored[at].passage]
            nearest_cosines[section], numbers[section] = cosines[at], stored[at].number
    return Candidates(
        seqs=np.full(size, document.seq),
        positions=np.arange(size),
        text_features=np.array([each.text_features for each in analysed], np.float32),
        fingerprints=np.zeros((size, FINGERPRINT_WORDS), np.uint64),
        postings=postings.reshape(len(asked), size),
        cosines=nearest_cosines,
        passages=numbers,
    )
