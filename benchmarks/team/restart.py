"""32 clients write and search through a restart of the database and a crash of it. Is anything lost?

    python benchmarks/team/restart.py DATA WORK

DATA holds conversations.json and bug-reports.json. WORK keeps the store of 10,000 records that the run starts from.
The exit status is 1 if an acknowledged write is missing, or a call fails while the database is up.
"""

import argparse
import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import NamedTuple

from harness import copied, new_tokens, own_postgres, print_table, serving
from speed import sized_stores
from stores import PROJECT, load_sets

from tests.support.http import HttpClient
from tests.support.postgres import PostgresServer
from toolcrib.server.runtime import STORE_FILE, open_database
from toolcrib.store import integrity

RECORDS, CLIENTS, WRITE_SHARE = 10_000, 32, 0.5
PROJECTS = (PROJECT, "second", "third", "fourth")  # the first holds the records
STOPS = ("fast", "immediate")  # pg_ctl's words for a clean stop and for a crash, after which the log is replayed
OUTAGE_S, PAUSE_S, RETRIES = 3, 0.25, 1000


class Call(NamedTuple):
    client: int
    is_write: bool
    text: str
    began: float
    ended: float
    body: dict

    @property
    def failed(self) -> bool:
        return "error" in self.body


class Outage(NamedTuple):
    began: float
    ended: float


def run_load(
    postgres: PostgresServer, clients: list[tuple[HttpClient, HttpClient]], questions: list[str], calls_each: int
) -> tuple[list[Call], list[Outage]]:
    """Each client goes to the two servers by turns. The database stops after each third of the answers."""
    calls, outages = [], []

    def work(number: int) -> None:
        chance, answered = random.Random(number), 0
        for attempt in range(calls_each + RETRIES):
            client, text, began = clients[number][attempt % 2], chance.choice(questions), time.monotonic()
            if is_write := chance.random() < WRITE_SHARE:
                text = f"Job j{number}x{attempt} found: {text}"
                body = client.reply("write_memory_add", {"text": text}).body
            else:
                body = client.reply("read_memory_search", {"query": text}).body
            calls.append(call := Call(number, is_write, text, began, time.monotonic(), body))
            if call.failed:
                time.sleep(PAUSE_S)
            elif (answered := answered + 1) == calls_each:
                return
        raise RuntimeError(f"Client {number} never recovered: {body}")

    with ThreadPoolExecutor(CLIENTS) as threads:
        running = [threads.submit(work, number) for number in range(CLIENTS)]
        for number, mode in enumerate(STOPS, 1):
            due = CLIENTS * calls_each * number / (len(STOPS) + 1)
            while sum(not call.failed for call in calls) < due and not all(each.done() for each in running):
                time.sleep(0.1)
            began = time.monotonic()
            postgres.stop(mode)
            time.sleep(OUTAGE_S)
            postgres.start()
            outages.append(Outage(began, time.monotonic()))
        for each in running:
            each.result()
    return calls, outages


def checked_writes(url: str, calls: list[Call]) -> tuple[int, int, int]:
    """The acknowledged writes that are lost, those that search can't find, and the failed ones that were stored."""
    with closing(open_database(url)) as database:
        if fault := integrity.first_fault(database):
            sys.exit(f"The store is damaged: {fault}.")
        rows = database.rows(
            "SELECT id, project, author, v.text, EXISTS (SELECT 1 FROM recall_entries WHERE record = seq) "
            "FROM records r JOIN versions v ON v.record = seq AND v.text = r.text WHERE author LIKE 'member-%'"
        )
    stored, texts = {row[:4]: row[4] for row in rows}, {row[3] for row in rows}
    acknowledged = [
        (call.body["memory_id"], PROJECTS[call.client % len(PROJECTS)], f"member-{call.client}", call.text)
        for call in calls
        if call.is_write and not call.failed
    ]
    lost = sum(each not in stored for each in acknowledged)
    unindexed = sum(not stored.get(each) for each in acknowledged)
    return lost, unindexed, sum(call.is_write and call.failed and call.text in texts for call in calls)


def report(url: str, calls: list[Call], outages: list[Outage]) -> bool:
    """Prints the figures, and says whether all is well."""
    answered, failed = [call for call in calls if not call.failed], [call for call in calls if call.failed]
    stray = [call for call in failed if not any(call.ended > out.began and call.began < out.ended for out in outages)]
    lost, unindexed, stored_anyway = checked_writes(url, calls)
    uncertain = sum(call.is_write and "may or may not" in call.body["message"] for call in failed)
    back = [min(call.ended for call in answered if call.began > out.ended) - out.ended for out in outages]
    steady = [call for call in answered if call.ended < outages[0].began]
    search_s, write_s = (median(c.ended - c.began for c in steady if c.is_write == kind) for kind in (False, True))
    rate = len(steady) / (outages[0].began - min(call.began for call in steady))
    print_table(
        [f"{CLIENTS} clients on two servers, in {len(PROJECTS)} projects", ""],
        ["Calls answered", f"{len(answered):,}"],
        ["Acknowledged writes lost", f"{lost} of {sum(call.is_write for call in answered):,}"],
        ["Acknowledged writes missing from the search index", unindexed],
        ["Errors while the database was up", len(stray)],
        ["Errors during the two outages", f"{len(failed):,}"],
        ["Failed writes that were stored all the same", f"{stored_anyway}; {uncertain} had said that they might be"],
        ["First answer after the restart, and after the crash", " and ".join(f"{each:.1f} s" for each in back)],
        ["Before the restart", f"{rate:.0f} calls a second; median search {search_s:.2f} s, write {write_s:.2f} s"],
    )
    for (code, message), times in Counter((c.body["error"], c.body["message"]) for c in stray or failed).most_common():
        print(f"{times} × {code}: {message}", file=sys.stderr)
    return not (lost or unindexed or stray)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--calls", type=int, default=100, help="how many answers each client gets")
    args = parser.parse_args()
    sets, work = load_sets(args.data), args.work.absolute()
    questions = [question for each in sets["conversations"] for question, _ in each.questions]
    with own_postgres() as postgres:
        sized_stores(sets, work, [RECORDS])
        url = copied(work / "stores" / f"sized-{RECORDS}" / STORE_FILE, postgres)
        secrets = new_tokens(url, [PROJECTS[number % len(PROJECTS)] for number in range(CLIENTS)])
        with serving(url) as one, serving(url) as other:
            clients = [(one.client(secret), other.client(secret)) for secret in secrets]
            for client in (client for pair in clients for client in pair):
                client.post()  # a server that has never seen a token answers 503 while the database is down
            for client in clients[0]:
                client.call("read_memory_search", query=questions[0])
            calls, outages = run_load(postgres, clients, questions, args.calls)
            for client, _ in clients[: len(PROJECTS)]:
                client.call("read_memory_search", query=questions[0])  # which indexes its project's latest writes
        sys.exit(not report(url, calls, outages))


if __name__ == "__main__":
    main()
