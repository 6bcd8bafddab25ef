"""`toolcrib export`."""

import argparse
import json
import re
import sys
import textwrap
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator

from toolcrib.interfaces.cli.common import Terminal, open_terminal, printable
from toolcrib.interfaces.dashboard.derived import with_derived
from toolcrib.kinds import KINDS, descriptions, kind_of
from toolcrib.kinds.kind import common_fields
from toolcrib.store import jobs, tokens
from toolcrib.store.clock import local_date
from toolcrib.store.database import Reader
from toolcrib.store.export import Extent, again, batches, count, exported
from toolcrib.store.records import FORGOTTEN, Record, Records, Scope
from toolcrib.store.restore import stored_as

_OPENS_TAG = re.compile(r"\\*+<(?=[A-Za-z/!?])|\\++")


def add_export(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=("jsonl", "markdown"),
        default="jsonl",
        help="jsonl holds everything; markdown is for people",
    )
    parser.add_argument(
        "--project", metavar="P", help="only this project (./ for this folder's), and your global records"
    )
    parser.set_defaults(run=_export)


def _export(args: argparse.Namespace) -> None:
    with open_terminal(args) as terminal:
        jobs.recover(terminal.runtime.database)
        _print_export(args, terminal)


def _print_export(args: argparse.Namespace, terminal: Terminal) -> None:
    with terminal.runtime.database.reading(snapshot=True) as reader:
        caller = terminal.caller
        if jobs.unfinished(reader):
            print("Left out: an import, consolidation or undo that has not finished.", file=sys.stderr)
        extent: Extent = None
        if args.project:
            extent = Scope(caller.project, caller.author, caller.session)
        elif terminal.runtime.database.shared or tokens.were_issued(reader):  # a team's store
            extent = caller.author
            if withheld := count(reader) - count(reader, extent):
                note = f"Left out: {withheld:,} private to other authors. `toolcrib store copy` backs up everything."
                print(note, file=sys.stderr)
        if args.format == "jsonl":
            for entry in exported(reader, extent, kinds=descriptions()):
                print(json.dumps(with_derived(reader, entry), ensure_ascii=False, separators=(",", ":")))
        else:
            for line in _markdown(reader, (record for batch in batches(reader, extent) for record in batch)):
                print(printable(line))


def _markdown(reader: Reader, records: Iterable[Record]) -> Iterator[str]:
    """Only the records' numbers are held while they are grouped, so a store of any size can be printed."""
    projects: dict[str, dict[str, array[int]]] = defaultdict(lambda: defaultdict(lambda: array("q")))
    for record in records:
        if record.status != FORGOTTEN:
            projects[record.project or f"Global, of {record.author}"][record.kind].append(record.seq)
    for project, kinds in projects.items():
        yield f"# {project}\n"
        for kind in (kind for kind in dict.fromkeys([*KINDS, *kinds]) if kind in kinds):
            for place, record in enumerate(again(reader, kinds[kind])):
                if not place:
                    yield f"## {kind_of(record).plural.capitalize()}\n"
                # A tag in a note must stay text when the page is rendered.
                body = _OPENS_TAG.sub(_escaped, f"*{_facts(reader, record)}:* {_body(reader, record).strip()}")
                yield f"- {textwrap.indent(body, '  ').lstrip()}"
            yield ""


def _escaped(match: re.Match[str]) -> str:
    """Backslashes before a tag are escaped too, or one of them would cancel its escape."""
    return "".join(f"\\{character}" for character in match[0]) if match[0].endswith("<") else match[0]


def _body(reader: Reader, record: Record) -> str:
    kind, records = kind_of(record), Records(reader, Scope(record.project, record.author, ""))
    return "\n".join(kind.outline(records, record) if kind.outline else kind.plain_outline(record))


def _facts(reader: Reader, record: Record) -> str:
    facts = [record.id, str(local_date(record.created_at))]
    if (link := common_fields(record)["superseded_by"]) and (successor := stored_as(reader, link)):
        facts.append(f"{record.status} by {successor.id}")
    elif record.status != "active":
        facts.append(record.status.replace("_", " "))
    return ", ".join([*facts, *(f"#{tag}" for tag in common_fields(record)["tags"])])
