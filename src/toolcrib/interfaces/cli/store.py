"""`toolcrib store copy FROM TO`."""

import argparse
import sys
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from toolcrib.core.errors import ToolError
from toolcrib.interfaces.cli.common import print_result
from toolcrib.server.runtime import STORE_FILE, Runtime, open_database
from toolcrib.store import jobs, listing
from toolcrib.store.copy import copy_store

_LOCATION = "a postgresql:// URL, a SQLite file, or a home folder"


def add_store(parser: argparse.ArgumentParser) -> None:
    copy = parser.add_subparsers(metavar="ACTION", required=True).add_parser(
        "copy", help="copy everything into a store that holds no records, and check it"
    )
    copy.add_argument("source", metavar="FROM", help=_LOCATION)
    copy.add_argument("target", metavar="TO", help=_LOCATION)
    copy.add_argument("--json", action="store_true", help="print JSON, for scripts")
    copy.set_defaults(run=_copy)


def _copy(args: argparse.Namespace) -> None:
    with closing(open_database(_store_at(args.source), create=False)) as source:
        listing.total(source)  # so that no target is made for a source that can't be read
        with Runtime.start({"store": _store_at(args.target)}) as runtime:
            target = runtime.database
            with tqdm(desc="Copying", unit=" rows", disable=args.json or None, leave=False) as bar:
                tallies = copy_store(source, target, bar.update)
            jobs.recover(target)
            if target.shared:
                _index(runtime)
    counts = ", ".join(f"{name} {tally.rows:,}" for name, tally in tallies.items() if tally.rows)
    print_result(
        args,
        {
            "from": source.label,
            "to": target.label,
            "records": tallies["records"].rows,
            "tables": {name: tally._asdict() for name, tally in tallies.items()},
        },
        f"Copied {source.label} to {target.label}, and checked each table's count and hash: {counts or 'no rows'}.",
    )


def _store_at(location: str) -> str:
    """A path that isn't there yet is a home folder, unless it has a suffix."""
    if not location.strip():
        raise ToolError("invalid_arguments", f"FROM and TO are each {_LOCATION}, and one is empty.")
    if "://" in location:
        return location
    path = Path(location).expanduser()
    is_home = path.is_dir() or location.endswith("/") or not (path.exists() or path.suffix)
    return str(path / STORE_FILE) if is_home else location


def _index(runtime: Runtime) -> None:
    if sys.stderr.isatty():
        print("Copied and checked. Indexing…", file=sys.stderr)
    try:
        runtime.recall.optimise()
    except ToolError as problem:
        print(f"toolcrib: the copy is whole, but searches must finish indexing it. {problem.message}", file=sys.stderr)
