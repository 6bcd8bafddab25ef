"""A team's store on PostgreSQL: recall beside SQLite's, search as it grows, and 32 clients through a restart.

    python benchmarks/team.py DATA WORK

DATA holds conversations.json and bug-reports.json. WORK keeps the SQLite stores that everything is copied from, for
the next run; it can be the one that benchmarks/recall/run.py uses. PostgreSQL's `initdb` must be on PATH: the
benchmark starts a server of its own on loopback, with fsync on.
"""

import argparse
import json
import os
import random
import shutil
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import mean, median, quantiles
from typing import NamedTuple

import numpy as np
import psutil

sys.path.insert(0, str(Path(__file__).parent / "recall"))
sys.path.insert(0, str(Path(__file__).parents[1]))

from speed import sized_stores
from stores import PROJECT, Collection, fill, load_sets

from tests.support.crib import Crib
from tests.support.http import HttpServer
from tests.support.postgres import PostgresServer
from tests.support.programs import run_toolcrib
from toolcrib.server.runtime import STORE_FILE, open_database
from toolcrib.store import tokens, vectors
from toolcrib.store.changes import open_change
from toolcrib.store.records import Records, Scope

SMALL, LARGE = 10_000, 100_000
CLIENTS, WRITE_SHARE = 32, 0.25
OUTAGE_S, RETRIES = 3, 500
TIMED_QUESTIONS = 100


class Call(NamedTuple):
    kind: str
    began: float
    ended: float
    body: dict
    text: str


def open_crib(store: str | Path, project: str = PROJECT) -> Crib:
    return Crib(Path.cwd(), {"store": str(store), "project": project, "mode": "permissive"})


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


def copied(source: Path, server: PostgresServer) -> str:
    run_toolcrib("store", "copy", source, url := server.blank_database(), timeout=3600, check=True)
    return url


def add_project(donor: Path, url: str, project: str) -> None:
    """A SQLite store's memories, with their vectors, as one more project."""
    with open_crib(donor) as source, closing(open_database(url)) as target:
        database, scope = source.runtime.database, Scope(PROJECT, source.caller.author, "one")
        with open_change(target, Scope(project, scope.author, "one"), "write_memory_add") as change:
            for memory in Records(database, scope).each("memory"):
                twin = change.create("memory", memory.text, memory.fields, key=memory.key)
                sql = "SELECT model, vector, words FROM vectors WHERE record = ? ORDER BY passage"
                rows = database.rows(sql, (memory.seq,))
                fresh = vectors.Unembedded(twin.seq, twin.version, twin.text, None)
                for statement in vectors.replacing(rows[0][0], fresh, [vectors.StoredVector(*row[1:]) for row in rows]):
                    change.connection.run(*statement)


def shares(store: str | Path, project: str, collection: Collection) -> list[float]:
    """For each question, the share of its evidence among the first ten."""
    with open_crib(store, project) as crib:
        records = Records(crib.runtime.database, Scope(project, crib.caller.author, ""))
        name_of = {memory.id: name for memory, name in zip(records.each("memory"), collection.ids, strict=True)}
        return [
            len({name_of[found] for found in searched(crib, question)} & evidence) / len(evidence)
            for question, evidence in collection.questions
        ]


def measure_recall(sets: dict[str, list[Collection]], work: Path, scratch: Path, large_url: str) -> dict:
    figures = {}
    for name in ("conversations", "bug reports"):
        in_sqlite, in_postgres = [], []
        for number, collection in enumerate(sets[name]):
            project = f"{name}-{number}"
            fill(work / "stores" / project, collection.texts)
            donor = shutil.copy(work / "stores" / project / STORE_FILE, scratch / f"{project}.db")
            with closing(sqlite3.connect(donor)) as connection, connection:
                connection.execute("DELETE FROM uses")
            add_project(donor, large_url, project)
            in_sqlite += shares(donor, PROJECT, collection)
            in_postgres += shares(large_url, project, collection)
        figures[name] = {"sqlite": mean(in_sqlite), "postgres, beside 100,000 others": mean(in_postgres)}
    return figures


def measure_large_recall(conversations: list[Collection], texts: list[str], stores: dict[str, str | Path]) -> dict:
    """Where long posting lists are cut and a graph is walked: how often any copy of the evidence is in the top ten."""
    asked = [
        (question, tuple(text for name, text in zip(each.ids, each.texts, strict=True) if name in evidence))
        for each in conversations
        for question, evidence in each.questions
    ]
    figures = {}
    for name, store in stores.items():
        with open_crib(store) as crib:
            figures[name] = mean(
                any(texts[int(found.removeprefix("mem_")) - 1].startswith(turns) for found in searched(crib, question))
                for question, turns in asked
            )
    return figures


def measure_search(urls: dict[int, str], questions: list[str]) -> dict:
    """One client and one HTTP server for each size. They take turns, so that the machine's load falls on both."""
    secrets = {size: new_token(url, "timer") for size, url in urls.items()}
    with ExitStack() as stack:
        servers = {size: stack.enter_context(serving(url)) for size, url in urls.items()}
        clients = {size: server.client(secrets[size]) for size, server in servers.items()}
        times = {size: [] for size in urls}
        for question in questions[: TIMED_QUESTIONS + 5]:
            for size, client in clients.items():
                began = time.perf_counter()
                searched(client, question)
                times[size].append(1000 * (time.perf_counter() - began))
        medians = {size: median(own[5:]) for size, own in times.items()}
        resident = {size: psutil.Process(each.process.pid).memory_info().rss / 1e6 for size, each in servers.items()}
    return {"median_ms": medians, "ratio": medians[LARGE] / medians[SMALL], "server_resident_mb": resident}


def serving(url: str) -> HttpServer:
    return HttpServer(Path.cwd(), "--mode", "permissive", env={"TOOLCRIB_STORE": url})


def new_token(url: str, name: str) -> str:
    with closing(open_database(url)) as database:
        return tokens.create(database, name, [PROJECT], "permissive", 100_000)[1]


def measure_load(postgres: PostgresServer, url: str, questions: list[str], calls_each: int) -> dict:
    """Each client goes to the two servers by turns. Halfway through, the database is stopped and started again."""
    calls: list[Call] = []

    def work(number: int) -> None:
        chance, done = random.Random(number), 0
        for attempt in range(calls_each + RETRIES):
            client, writes = clients[number][attempt % 2], chance.random() < WRITE_SHARE
            text = f"Job j{number}x{attempt} found: {chance.choice(questions)}" if writes else chance.choice(questions)
            began = time.monotonic()
            tool, arguments = (
                ("write_memory_add", {"text": text}) if writes else ("read_memory_search", {"query": text})
            )
            body = client.reply(tool, arguments).body
            calls.append(Call("add" if writes else "search", began, time.monotonic(), body, text))
            if "error" in body:
                time.sleep(0.25)
            elif (done := done + 1) == calls_each:
                return
        raise RuntimeError(f"Client {number} never recovered: {body}")

    secrets = [new_token(url, f"member-{number}") for number in range(CLIENTS)]
    with serving(url) as one, serving(url) as other, ThreadPoolExecutor(CLIENTS) as pool:
        clients = [(one.client(secret), other.client(secret)) for secret in secrets]
        for client in (client for pair in clients for client in pair):
            client.post()
        for client in clients[0]:
            searched(client, questions[0])
        started, running = time.monotonic(), [pool.submit(work, number) for number in range(CLIENTS)]
        while len(calls) < CLIENTS * calls_each / 2 and not all(each.done() for each in running):
            time.sleep(0.05)
        stopped = time.monotonic()
        postgres.stop()
        time.sleep(OUTAGE_S)
        postgres.start()
        back = time.monotonic()
        for each in running:
            each.result()
    with closing(open_database(url)) as database:
        stored = dict(database.rows("SELECT id, text FROM records WHERE author LIKE 'member-%'"))
    failed = [call for call in calls if "error" in call.body]
    added = [call for call in calls if call.kind == "add" and "error" not in call.body]
    steady = [call for call in calls if call.ended < stopped]
    return {
        "answered": len(calls) - len(failed),
        "errors_outside_the_outage": sum(call.ended < stopped or call.began > back for call in failed),
        "errors_during_it": Counter(f"{call.body['error']}: {call.body['message']}" for call in failed),
        "median_failure_s": median([call.ended - call.began for call in failed] or [0]),
        "first_answer_after_restart_s": min(call.ended for call in calls if call.began > back) - back,
        "acknowledged_writes": len(added),
        "lost_writes": sum(stored.get(call.body["memory_id"]) != call.text for call in added),
        "calls_a_second": len(steady) / (stopped - started),
        "ms": {kind: _spread([call for call in steady if call.kind == kind]) for kind in ("search", "add")},
    }


def _spread(calls: list[Call]) -> dict[str, float]:
    cuts = quantiles([1000 * (call.ended - call.began) for call in calls], n=20)
    return {"median": cuts[9], "95th": cuts[18]}


def report(name: str, figures: object) -> None:
    print(f"{name}:", json.dumps(json.loads(json.dumps(figures), parse_float=lambda x: round(float(x), 3))), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--calls", type=int, default=50, help="how many answers each client of the load test gets")
    args = parser.parse_args()
    initdb = shutil.which("initdb") or parser.error("PostgreSQL's initdb is not on PATH")
    sets, work = load_sets(args.data), args.work.absolute()
    questions = [question for each in sets["conversations"] for question, _ in each.questions]
    random.Random(2).shuffle(questions)
    for name in [name for name in os.environ if name.startswith("TOOLCRIB_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as scratch, PostgresServer(initdb, ("shared_buffers=1GB",)) as postgres:
        os.environ["TOOLCRIB_HOME"] = scratch
        texts = sized_stores(sets, work)[LARGE]
        files = {size: distinct_copy(work / "stores" / f"sized-{size}", Path(scratch)) for size in (SMALL, LARGE)}
        urls = {SMALL: copied(files[SMALL], postgres)}
        began = time.monotonic()
        urls[LARGE] = copied(files[LARGE], postgres)
        with closing(open_database(urls[LARGE])) as database:
            report("copy", {"seconds": time.monotonic() - began, "mb": database.size_bytes() / 1e6})
        report("search", measure_search(urls, questions))
        stores = {"sqlite": files[LARGE], "postgres": urls[LARGE]}
        report("recall in one project of 100,000", measure_large_recall(sets["conversations"], texts, stores))
        report("recall", measure_recall(sets, work, Path(scratch), urls[LARGE]))
        report("load", measure_load(postgres, urls[LARGE], questions, args.calls))


if __name__ == "__main__":
    main()
