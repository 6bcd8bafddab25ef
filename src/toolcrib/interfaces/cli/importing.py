"""`toolcrib import` and `toolcrib init`."""

import argparse
import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from toolcrib.context import Control
from toolcrib.core.errors import ToolError
from toolcrib.core.gate import judge
from toolcrib.core.inventory import inventory
from toolcrib.interfaces.cli.common import Terminal, add_common_flags, confirm, open_terminal, print_result, printable
from toolcrib.kinds import KINDS

_TOOL = "write_memory_import"
_REPLACED = {
    "superseded": "Superseded by their new wording",
    "withdrawn": "Withdrawn, since their file no longer says them",
    "updated": "Decisions brought up to date",
}
_WORTH_INDEXING = 1000
_REDRAW_S = 0.2
_LINE_EVERY = 10  # redraws, where there is no terminal to redraw


def add_import(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", nargs="?", help="a file or folder; the format is told from the content")
    parser.add_argument("--dry-run", action="store_true", help="only count")
    parser.add_argument("--scope", choices=("project", "global"), help="of the memories; global for lme, else project")
    parser.add_argument("--adopt", action="store_true", help="put an export's records in this project, as yours")
    parser.add_argument("--mend", action="store_true", help="give the notes that version 0.1 imported their headings")
    parser.add_argument("--allow-path", action="append", metavar="D", help="a folder that counts as the project's")
    add_common_flags(parser)
    parser.set_defaults(run=_import)


def add_init(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", "-y", action="store_true", help="don't ask first")
    parser.add_argument("--dry-run", action="store_true", help="only say what there is to learn")
    add_common_flags(parser)
    parser.set_defaults(run=_init)


def _import(args: argparse.Namespace) -> None:
    if not (args.path or args.mend):
        raise ToolError("invalid_arguments", "Name a file or a folder to import.")
    options = {name: getattr(args, name) for name in ("dry_run", "scope", "adopt", "mend")}
    with open_terminal(args) as terminal:
        result = _run(terminal, file_path=args.path or str(terminal.caller.root), **options)
    verb = "Would import" if args.dry_run else "Imported"
    print_result(args, result, "\n".join([f"{verb} {_counts(result)} ({result['format']}).", *_details(result)]))


def _init(args: argparse.Namespace) -> int:
    with open_terminal(args) as terminal:
        # Refused here, or the look ahead would wait as a proposal.
        verdict = judge(inventory()[_TOOL], terminal.caller.mode, terminal.runtime.settings.rules)
        if verdict.action == "propose":
            raise ToolError("permission_denied", "Auto mode stores nothing. A person can pass --mode interactive.")
        if args.dry_run or not args.yes:
            found = _run(terminal, file_path=".", history=True, dry_run=True)
            report = "\n".join([f"Found {_counts(found)}.", *_details(found)])
            if args.dry_run or not any(found[key] for key in ("imported", "updated_sessions", *_REPLACED)):
                print_result(args, found, report)
                return 0
            print(printable(report), file=sys.stderr if args.json else sys.stdout, flush=True)
            if not confirm("Learn this? Secrets are redacted, and it can be undone."):
                print("\ntoolcrib: nothing was learned. Pass --yes to go ahead unasked.", file=sys.stderr)
                return 1
        result = _run(terminal, file_path=".", history=True)
    print_result(args, result, "\n".join([f"Learned {_counts(result)}.", *_details(result)]))
    return 0


def _run(terminal: Terminal, **arguments: Any) -> dict[str, Any]:
    with _watched() as control:
        result = terminal.call(_TOOL, control, **arguments)
    # Sessions are left to the first search or server, so that memory stays flat however many there are.
    is_large = result["imported"] - result["by_kind"].get("session", 0) >= _WORTH_INDEXING
    if is_large and not (result["dry_run"] or terminal.runtime.settings.server):
        terminal.runtime.recall.index_now()
    return result


@contextmanager
def _watched() -> Iterator[Control]:
    """Shows a call's progress. Ctrl-C asks it to stop, so that it can say what it kept; a second one doesn't ask."""
    control, finished = Control(), threading.Event()

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, earlier)
        control.cancelled.set()

    earlier = signal.signal(signal.SIGINT, interrupt)
    painter = threading.Thread(target=_paint, args=(control, finished), daemon=True)
    painter.start()
    try:
        yield control
    except ToolError as problem:
        if not control.cancelled.is_set():
            raise
        kept = problem.details.get("change_id")
        what = f"What was learned is kept: run it again to go on, or `toolcrib undo {kept}`." if kept else ""
        print(f"\ntoolcrib: stopped. {what or 'Nothing was stored.'}", file=sys.stderr)
        raise KeyboardInterrupt from problem
    finally:
        finished.set()
        painter.join()
        signal.signal(signal.SIGINT, earlier)


def _paint(control: Control, finished: threading.Event) -> None:
    in_place, line, ticks = sys.stderr.isatty(), "", 0
    while not finished.wait(_REDRAW_S):
        done, total, what = control.progress
        ticks += 1
        if (total or what) and (in_place or not ticks % _LINE_EVERY):
            said = f"Reading {what or 'records'}: {done:,.0f} of {total:,.0f}" if total else what
            line = said.ljust(len(line))
            print(line, end="\r" if in_place else "\n", file=sys.stderr, flush=True)
    if in_place and line:
        print(" " * len(line), end="\r", file=sys.stderr, flush=True)


def _counts(result: Mapping[str, Any]) -> str:
    counts = [f"{count:,} {kind if count == 1 else KINDS[kind].plural}" for kind, count in result["by_kind"].items()]
    counts += [f"{result['synonyms']:,} synonyms"] * bool(result["synonyms"])
    if updated := result.get("updated_sessions"):
        counts.append(f"more of {updated:,} known session{'s' * (updated > 1)}")
    return ", ".join(counts) or "nothing new"


def _details(result: Mapping[str, Any]) -> Iterator[str]:
    for key, label in (("transcripts", "Transcripts"), ("note_files", "Files of notes")):
        if counted := result.get(key):
            yield f"{label}: {', '.join(f'{count:,} ({name})' for name, count in counted.items())}."
    yield from (f"{label}: {result[key]:,}." for key, label in _REPLACED.items() if result[key])
    if result["already_present"]:
        yield f"Already here: {result['already_present']:,}."
    if lines := result.get("skipped_lines"):
        yield f"Skipped lines that are torn or of an unknown kind: {lines:,}."
        yield from (f"  {count:,} in {file}" for file, count in result["skipped_lines_by_file"].items())
    for each in result["skipped"]:
        yield f"Skipped {each['where']}: {each['reason']}"
    if unlisted := result["skipped_count"] - len(result["skipped"]):
        yield f"Skipped {unlisted:,} more."
    if "change_id" in result:
        yield f"To revert it: toolcrib undo {result['change_id']}"
