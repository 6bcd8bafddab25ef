"""What the benchmarks of a team's store share: a database of their own, and HTTP servers in front of it."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "recall"))
sys.path.insert(0, str(Path(__file__).parents[2]))

from benchmarks.isolation import isolate
from tests.support.http import HttpServer
from tests.support.postgres import PostgresServer
from tests.support.programs import run_toolcrib
from toolcrib.server.runtime import open_database
from toolcrib.store import tokens


@contextmanager
def own_postgres() -> Iterator[PostgresServer]:
    """On loopback, with fsync on. toolcrib gets an empty home and none of the user's settings."""
    initdb = shutil.which("initdb") or sys.exit("PostgreSQL's initdb is not on PATH.")
    isolate()
    with PostgresServer(initdb, ("shared_buffers=1GB",)) as postgres:
        yield postgres


def copied(source: Path, postgres: PostgresServer) -> str:
    run_toolcrib("store", "copy", source, url := postgres.blank_database(), timeout=3600, check=True)
    return url


def serving(url: str, **env: str) -> HttpServer:
    return HttpServer(Path.cwd(), "--mode", "permissive", env={"TOOLCRIB_STORE": url} | env)


def new_tokens(url: str, projects: Sequence[str]) -> list[str]:
    """One member's for each item."""
    with closing(open_database(url)) as database:
        return [
            tokens.create(database, f"member-{number}", [project], "permissive", 1_000_000)[1]
            for number, project in enumerate(projects)
        ]


def print_table(header: Sequence[object], *rows: Sequence[object]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)
