"""How a search on PostgreSQL grows from 10,000 records to 100,000, and what the larger store fills.

    python benchmarks/team/growth.py DATA WORK

DATA holds conversations.json and bug-reports.json. WORK keeps the SQLite stores that are copied, for the next run; it
can be the one that benchmarks/recall/run.py uses.
"""

import argparse
import random
import shutil
import sqlite3
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

import numpy as np
import psutil
from harness import copied, new_tokens, own_postgres, print_table, serving
from speed import sized_stores
from stores import PROJECT, load_sets

from toolcrib.server.runtime import STORE_FILE, open_database

SIZES = (10_000, 100_000)
WARMING_QUESTIONS, TIMED_QUESTIONS = 5, 100


def searched(crib, question: str) -> list[str]:
    """The ids found. A degraded answer would be quick for the wrong reason."""
    body = crib.call("read_memory_search", query=question)
    if any("keywords only" in notice or "indexed" in notice for notice in body.get("notices", ())):
        raise RuntimeError(body["notices"])
    return [hit["id"] for hit in body["results"]]


def distinct_copy(home: Path, scratch: Path) -> Path:
    """The sized stores repeat 2,760 vectors, which would flatter a graph. Here each leans towards two others."""
    path = shutil.copy(home / STORE_FILE, scratch / f"{home.name}.db")
    with closing(sqlite3.connect(path)) as connection, connection:
        numbers, stored = zip(*connection.execute("SELECT number, vector FROM vectors"), strict=True)
        own = np.frombuffer(b"".join(stored), np.int8).reshape(len(stored), -1)
        chance = np.random.default_rng(1)
        blend = own * np.float32(0.6) + sum(chance.permutation(own) * np.float32(0.2) for _ in range(2))
        rows = zip(map(bytes, np.rint(blend).astype(np.int8)), numbers, strict=True)
        connection.executemany("UPDATE vectors SET vector = ? WHERE number = ?", rows)
    return path


def measure_search(urls: list[str], questions: list[str]) -> tuple[list[float], list[float]]:
    """The median milliseconds and the server's megabytes. The sizes take turns, so that other load falls on both."""
    secrets = [new_tokens(url, [PROJECT])[0] for url in urls]
    with ExitStack() as stack:
        servers = [stack.enter_context(serving(url)) for url in urls]
        times = [[] for _ in urls]
        for question in questions[: WARMING_QUESTIONS + TIMED_QUESTIONS]:
            for server, secret, own in zip(servers, secrets, times, strict=True):
                began = time.perf_counter()
                searched(server.client(secret), question)
                own.append(1000 * (time.perf_counter() - began))
        resident = [psutil.Process(server.process.pid).memory_info().rss / 1e6 for server in servers]
    return [median(own[WARMING_QUESTIONS:]) for own in times], resident


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    sets, work = load_sets(args.data), args.work.absolute()
    questions = [question for each in sets["conversations"] for question, _ in each.questions]
    random.Random(2).shuffle(questions)
    urls, copying_s, megabytes = [], [], []
    with own_postgres() as postgres:
        sized_stores(sets, work, SIZES)
        for size in SIZES:
            source, began = distinct_copy(work / "stores" / f"sized-{size}", postgres.folder), time.monotonic()
            urls.append(copied(source, postgres))
            copying_s.append(time.monotonic() - began)
            with closing(open_database(urls[-1])) as database:
                megabytes.append(database.size_bytes() / 1e6)
        (small_ms, large_ms), resident = measure_search(urls, questions)
    print_table(
        ["One client over HTTP", *(f"{size:,} records" for size in SIZES)],
        [
            f"Median search, of {TIMED_QUESTIONS}",
            f"{small_ms:.0f} ms",
            f"{large_ms:.0f} ms ({large_ms / small_ms:.1f}×)",
        ],
        ["The server's resident memory", *(f"{each:.0f} MB" for each in resident)],
        ["The database's size", *(f"{each:.0f} MB" for each in megabytes)],
        ["`store copy` from SQLite, with indexing", *(f"{each:.0f} s" for each in copying_s)],
    )


if __name__ == "__main__":
    main()
