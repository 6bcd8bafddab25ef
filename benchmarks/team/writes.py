"""How many writes a second a team's store takes, in one project and in many.

    python benchmarks/team/writes.py

Clients call `write_memory_add` through two HTTP servers, with no embedder. A few cores are busy before any lock is, so
each load is also run with a delay between the servers and the database, during which a lock is held and no core works.
"""

import argparse
import random
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from harness import new_tokens, own_postgres, print_table, serving
from stores import project_notes

from tests.support.hooks import Gateway
from tests.support.http import HttpClient
from tests.support.postgres import PostgresServer

CLIENTS = (8, 48)
ROUND_TRIPS_MS = (0, 5, 20)
WARMING_S, WARMING_ROUND_TRIPS = 3, 300  # a server opens its connections one after another


def writes_a_second(clients: list[HttpClient], warming_s: float, seconds: float) -> float:
    """Counts those that end within the time, after the warming up."""
    notes, start = project_notes()[0].texts, time.monotonic() + warming_s

    def work(number: int) -> int:
        chance, counted = random.Random(number), 0
        for attempt in count():
            clients[number].call("write_memory_add", text=f"Job j{number}x{attempt} found: {chance.choice(notes)}")
            if (now := time.monotonic()) > start + seconds:
                break
            counted += now > start
        return counted

    with ThreadPoolExecutor(len(clients)) as threads:
        return sum(threads.map(work, range(len(clients)))) / seconds


def measure(postgres: PostgresServer, round_trip_ms: int, seconds: float) -> list[list[object]]:
    url, rows = postgres.empty_store(), []
    new_tokens(url, ["unused"])  # a server needs one to start
    warming_s = max(WARMING_S, WARMING_ROUND_TRIPS * round_trip_ms / 1000)
    with Gateway(postgres.port, round_trip_ms / 1000) as gateway:
        reached = url.replace(f":{postgres.port}/", f":{gateway.port}/") if round_trip_ms else url
        with serving(reached, TOOLCRIB_EMBEDDER="none") as one, serving(reached, TOOLCRIB_EMBEDDER="none") as other:
            for size in CLIENTS:
                rates = []
                for projects in ([f"shared-{size}"] * size, [f"own-{size}-{number}" for number in range(size)]):
                    secrets = new_tokens(url, projects)
                    clients = [(one, other)[number % 2].client(secret) for number, secret in enumerate(secrets)]
                    for client in clients[:2]:
                        client.call("write_memory_add", text="This loads the server's code.")
                    rates.append(writes_a_second(clients, warming_s, seconds))
                together, apart = rates
                delay = f"{round_trip_ms} ms" if round_trip_ms else "None"
                rows.append([delay, size, f"{together:.0f}", f"{apart:.0f}", f"{apart / together:.1f}×"])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=8, help="how long each load is measured")
    args = parser.parse_args()
    with own_postgres() as postgres:
        rows = [row for delay in ROUND_TRIPS_MS for row in measure(postgres, delay, args.seconds)]
    print_table(
        ["Added round trip", "Clients", "Writes a second, all in one project", "Each in its own", "Ratio"], *rows
    )


if __name__ == "__main__":
    main()
