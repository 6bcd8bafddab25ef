"""Recall in a project of 100,000 records, with the search's shortcuts and without them, on both back ends.

    python benchmarks/recall/haystack.py DATA WORK PROSE [PROSE ...] [--half even|odd] [--sqlite-only]

DATA holds conversations.json and bug-reports.json. Each PROSE is a folder of transcripts, documentation or Python
source, whose sentences bury those collections. WORK keeps the sentences and the SQLite stores for the next run.
PostgreSQL's `initdb` must be on PATH: the benchmark starts a server of its own on loopback.
"""

import argparse
import json
import random
import shutil
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from prose import sentences
from quality import plain_words
from stores import PROJECT, Collection, fill, load_sets

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.support.postgres import PostgresServer
from tests.support.programs import run_toolcrib
from toolcrib.recall.arrays import best_first, unit
from toolcrib.recall.index.postgres import searcher as postgres_searcher
from toolcrib.recall.index.sqlite.searcher import SqliteSearcher
from toolcrib.recall.query import Query
from toolcrib.recall.ranking import breadth
from toolcrib.server.runtime import STORE_FILE, Runtime
from toolcrib.store.records import Records, Scope

SENTENCES, COPIES = 95_000, 100_000
WIDER = 500  # candidates a side, and compared word by word


class Question(NamedTuple):
    text: str
    evidence: list[str]  # texts
    wanted: int  # how many were labelled; a few labels name no record


def questions_of(collections: Sequence[Collection]) -> list[Question]:
    return [
        Question(asked, [text for name, text in zip(each.ids, each.texts, strict=True) if name in names], len(names))
        for each in collections
        for asked, names in each.questions
    ]


def small_stores(sets: dict[str, list[Collection]], work: Path) -> list[Path]:
    homes = {
        work / "stores" / f"{name}-{number}": collection
        for name in ("conversations", "bug reports")
        for number, collection in enumerate(sets[name])
    }
    for home, collection in homes.items():
        fill(home, collection.texts)
    return list(homes)


def haystack(sets: dict[str, list[Collection]], work: Path, folders: Sequence[Path]) -> Path:
    """Each collection whole and in its order, between stretches of other sentences. Every vector is the model's."""
    if not (kept := work / "sentences.json").exists():
        kept.write_text(json.dumps(sentences(folders, SENTENCES)), encoding="utf-8")
    hay, collections = json.loads(kept.read_bytes()), sets["conversations"] + sets["bug reports"]
    fill(work / "stores" / "sentences", hay)
    stretch = -(-len(hay) // len(collections))
    texts = [text for at, each in enumerate(collections) for text in each.texts + hay[at * stretch :][:stretch]]
    fill(home := work / "stores" / "haystack", texts, [*small_stores(sets, work), work / "stores" / "sentences"])
    return home


def copies(sets: dict[str, list[Collection]], work: Path) -> Path:
    """Turns drawn at random, each with three more words and a number. Its vector leans towards two other turns'."""
    if not (home := work / "stores" / "copies").exists():
        turns = [text for each in sets["conversations"] for text in each.texts]
        words = sorted({word for text in sets["bug reports"][0].texts for word in plain_words(text)})
        chance, begun = random.Random(1), home.with_name("copies-unblended")
        drawn = chance.choices(turns, k=COPIES)
        texts = [f"{turn} {' '.join(chance.choices(words, k=3))} {number}" for number, turn in enumerate(drawn)]
        fill(begun, texts, small_stores(sets, work), drawn)
        shutil.rmtree(begun / "index", ignore_errors=True)
        with closing(sqlite3.connect(begun / STORE_FILE)) as connection, connection:
            numbers, stored = zip(*connection.execute("SELECT number, vector FROM vectors"), strict=True)
            own, mixer = np.frombuffer(b"".join(stored), np.int8).reshape(len(stored), -1), np.random.default_rng(1)
            blend = own * np.float32(0.6) + sum(mixer.permutation(own) * np.float32(0.2) for _ in range(2))
            rows = zip(map(bytes, np.rint(blend).astype(np.int8)), numbers, strict=True)
            connection.executemany("UPDATE vectors SET vector = ? WHERE number = ?", rows)
        begun.rename(home)
    return home


@contextmanager
def opened(home: Path, url: str | None = None) -> Iterator[tuple[Runtime, Records]]:
    with Runtime.start({"home": home, "store": url or str(home / STORE_FILE), "project": PROJECT}) as runtime:
        caller = runtime.local_caller("api")
        yield runtime, Records(runtime.database, Scope(caller.project, caller.author, caller.session))


@contextmanager
def without_shortcuts(runtime: Runtime, wider: int = WIDER) -> Iterator[None]:
    """Every posting is read and every vector compared, and the ranking gets far more candidates."""
    seqs, stored = zip(*runtime.database.rows("SELECT record, vector FROM vectors"), strict=True)
    owners, vectors = np.array(seqs), unit(np.frombuffer(b"".join(stored), np.int8).reshape(len(stored), -1))

    def by_vector(searcher, _request, vector):
        cosines = vectors @ vector

        def nearest(count):
            found = list(dict.fromkeys(owners[best_first(cosines, 4 * count)].tolist()))[:count]
            return searcher._keywords.slots_of(found) if isinstance(searcher, SqliteSearcher) else np.array(found)

        return nearest

    with (
        patch.object(SqliteSearcher, "by_vector", by_vector),
        patch.object(postgres_searcher.PostgresSearcher, "by_vector", by_vector),
        patch.object(postgres_searcher, "POSTINGS_READ", 10**9),
        patch.object(breadth, "WIDE", breadth.Breadth(wider, wider)),
    ):
        yield


def shares(runtime: Runtime, records: Records, questions: Sequence[Question], **options: bool) -> list[float]:
    """For each question, the share of its evidence of which some copy is among the first ten."""

    def refuse(notice: str) -> None:
        raise RuntimeError(f"Not a full search: {notice}")

    found = []
    for text, evidence, wanted in questions:
        hits = runtime.recall.search(records, Query(text, wait_s=3600, **options), refuse)
        found.append(sum(any(hit.record.text.startswith(each) for hit in hits) for each in evidence) / wanted)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("prose", type=Path, nargs="+")
    parser.add_argument("--half", choices=("even", "odd"), help="ask only every other question")
    parser.add_argument("--sqlite-only", action="store_true")
    args = parser.parse_args()
    sets, work = load_sets(args.data), args.work.absolute()
    work.mkdir(parents=True, exist_ok=True)
    half = slice(args.half == "odd", None, 2 if args.half else 1)
    talk, bugs = (questions_of(sets[name])[half] for name in ("conversations", "bug reports"))
    rows = {
        haystack(sets, work, args.prose): [
            ("Conversations in the haystack", talk, {}),
            ("Bug reports in the haystack", bugs, {}),
        ],
        copies(sets, work): [
            ("Copies of the turns", talk, {}),
            ("The same, if near-copies keep their places", talk, {"with_copies": True}),
        ],
    }
    with ExitStack() as stack:
        names, postgres = ["SQLite"], None
        if not args.sqlite_only:
            initdb = shutil.which("initdb") or parser.error("PostgreSQL's initdb is not on PATH")
            names, postgres = [*names, "PostgreSQL"], stack.enter_context(PostgresServer(initdb))
        print("| Evidence in the top 10 |", *(f"{name} | without shortcuts |" for name in names))
        print("| --- " * (1 + 2 * len(names)) + "|")
        for home, asked in rows.items():
            urls, columns = [None], []
            if postgres:
                urls.append(postgres.blank_database())
                run_toolcrib("store", "copy", home, urls[-1], timeout=3600, check=True)
            for url in urls:
                with opened(home, url) as (runtime, records):
                    for way in (nullcontext(), without_shortcuts(runtime)):
                        with way:
                            columns.append([mean(shares(runtime, records, own, **how)) for _, own, how in asked])
            for (name, *_), figures in zip(asked, zip(*columns, strict=True), strict=True):
                print(f"| {name} |", *(f"{figure:.3f} |" for figure in figures), flush=True)


if __name__ == "__main__":
    main()
