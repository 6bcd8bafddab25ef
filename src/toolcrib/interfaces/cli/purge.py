"""`toolcrib purge`."""

import argparse
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial

from toolcrib.core.errors import ToolError
from toolcrib.interfaces.cli.common import add_common_flags, can_ask, confirm, counted, print_result, say
from toolcrib.server.purge import Report, purge_records, purge_text
from toolcrib.server.runtime import Runtime
from toolcrib.store import jobs

_IDS_SHOWN = 20


def add_purge(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID")
    parser.add_argument("--forgotten", action="store_true", help="every forgotten record of this project")
    parser.add_argument("--matching", metavar="TEXT", help="this text, wherever it is, in every project; - reads stdin")
    parser.add_argument("--dry-run", action="store_true", help="only say what would be erased")
    parser.add_argument("--yes", "-y", action="store_true", help="don't ask")
    add_common_flags(parser)
    parser.set_defaults(run=_purge)


def _purge(args: argparse.Namespace) -> int:
    is_text = args.matching is not None
    if is_text == bool(args.ids or args.forgotten):
        raise ToolError("invalid_arguments", "Name the records to erase or pass --forgotten, or else use --matching.")
    with Runtime.start(vars(args)) as runtime:
        caller = runtime.local_caller("cli", person=True)
        for notice in jobs.recover(runtime.database):
            say(f"toolcrib: {notice}")
        run: Callable[[bool], Report] = partial(purge_records, runtime, caller, args.ids, args.forgotten)
        if is_text:
            run = partial(purge_text, runtime, caller, sys.stdin.read() if args.matching == "-" else args.matching)
        if not (args.yes or args.dry_run) and can_ask():
            preview = _sentences(run(True), is_text, dry_run=True)
            if not confirm("\n".join([*preview, "This takes in all history, and has no undo. Go on?"])):
                return 1
        report = run(args.dry_run)
    result = {name: value for name, value in asdict(report).items() if value or name == "purged"}
    print_result(
        args, result | ({"dry_run": True} if args.dry_run else {}), "\n".join(_sentences(report, is_text, args.dry_run))
    )
    return 0


def _sentences(report: Report, is_text: bool, dry_run: bool) -> Iterator[str]:
    more = len(report.purged) - _IDS_SHOWN
    places = report.purged[:_IDS_SHOWN] + [f"{more:,} more records"] * (more > 0)
    places += [
        f"{table} ({counted(rows, 'row')})"
        for table, rows in report.rows.items()
        if table not in ("records", "versions")
    ]
    if is_text:
        places += report.files + [counted(len(report.backups), "backup")] * bool(report.backups)
    verb = "Would erase" if dry_run else "Erased"
    yield f"{verb} {'the text from ' * is_text}{', '.join(places)}." if places else "Nothing to erase."
    for path in report.deleted_backups:
        yield f"Deleted the backup {path}, which could not be purged."
    if report.remains:
        yield f"It stays where it is part of a name, an id or a setting: {', '.join(report.remains)}."
