"""The keyword stage beside bm25s: the same texts, terms, k1, b and number of results."""

import random
import time
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

import bm25s
from stores import Collection, open_store
from synthetic import memories, sentences_of, synthetic_store

from toolcrib.recall.bm25 import idf
from toolcrib.recall.index.protocol import CandidateRequest, Searcher
from toolcrib.recall.query import Query
from toolcrib.recall.words import terms

SIZES = (1000, 100_000, 1_000_000)
_RESULTS = 50
_QUERIES = 100


def indexed_by_bm25s(texts: Iterable[list[str]]) -> bm25s.BM25:
    """BM25+ with no delta is plain BM25 with toolcrib's form of the inverse document frequency."""
    numbers: dict[str, int] = {}
    numbered = [[numbers.setdefault(term, len(numbers)) for term in text] for text in texts]
    index = bm25s.BM25(k1=1.5, b=0.75, method="bm25+", delta=0)
    index.index(bm25s.tokenization.Tokenized(numbered, numbers), show_progress=False)
    return index


def measure_keywords(sets: dict[str, list[Collection]], work: Path) -> dict[str, dict[str, float]]:
    questions = [text for collection in sets["conversations"] for text, _ in collection.questions]
    queries = {
        "question": random.Random(2).sample(questions, _QUERIES),
        "report": [text for text, _ in sets["bug reports"][0].questions],
    }
    sentences = sentences_of(sets)
    samples: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for size in SIZES:
        theirs = saved_bm25s(sentences, work, size)
        runtime, records = open_store(synthetic_store(sentences, work, size), "none")
        with runtime:
            view = runtime.recall.engine.index.view(records.scope)
            runtime.recall.index_now()
            for name, texts in queries.items():
                for text in texts:
                    asked = list(dict.fromkeys(terms(text)))
                    with view.searcher(None, Query.wait_s, print) as searcher:
                        sides = {
                            f"{name}_ms": partial(_ours, searcher),
                            f"bm25s_{name}_ms": partial(_retrieved, theirs),
                            f"scored_{name}_ms": theirs.get_scores,
                        }
                        for measure, side in sides.items():
                            started = time.thread_time()
                            side(asked)
                            samples[measure][str(size)].append(1000 * (time.thread_time() - started))
    return {name: {size: median(values) for size, values in by_size.items()} for name, by_size in samples.items()}


def _retrieved(index: bm25s.BM25, asked: list[str]) -> None:
    index.retrieve([asked], k=_RESULTS, show_progress=False, backend_selection="numpy")


def _ours(searcher: Searcher, asked: list[str]) -> None:
    counted = searcher.statistics(asked)
    weights = {term: idf(holders, counted.records) for term, holders in counted.frequencies.items() if holders}
    searcher.by_keywords(CandidateRequest(Query("", ("memory",)), weights, _RESULTS))(_RESULTS)


def saved_bm25s(sentences: list[list[str]], work: Path, size: int) -> bm25s.BM25:
    folder = work / f"bm25s-{size}"
    if not folder.exists():
        texts = (" ".join([each.text, *each.tags]) for each in islice(memories(sentences), size))
        indexed_by_bm25s(map(terms, texts)).save(folder, show_progress=False)
    index = bm25s.BM25.load(folder)
    index.nonoccurrence_array = None  # all zeros, and adding them would cost it time
    return index
