"""`toolcrib import` and `toolcrib export`."""

import argparse
import json
import re
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from toolcrib.interfaces.cli.common import add_common_flags, open_terminal, print_result, printable
from toolcrib.kinds import KINDS, descriptions, kind_of
from toolcrib.kinds.kind import common_fields
from toolcrib.store import tokens
from toolcrib.store.clock import local_date
from toolcrib.store.database import Reader
from toolcrib.store.export import Extent, batches, count, exported
from toolcrib.store.records import FORGOTTEN, Record, Records, Scope

_OPENS_TAG = re.compile(r"\\*+<(?=[A-Za-z/!?])|\\++")
_WORTH_INDEXING = 1000


def add_import(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a file or folder; the format is told from the content")
    parser.add_argument("--dry-run", action="store_true", help="only count")
    parser.add_argument("--scope", choices=("project", "global"), help="of the memories; global for lme, else project")
    parser.add_argument("--adopt", action="store_true", help="put an export's records in this project, as yours")
    parser.add_argument("--allow-path", action="append", metavar="D", help="a folder that counts as the project's")
    add_common_flags(parser)
    parser.set_defaults(run=_import)


def _import(args: argparse.Namespace) -> None:
    with open_terminal(args) as terminal:
        result = terminal.call(
            "write_memory_import", file_path=args.path, dry_run=args.dry_run, scope=args.scope, adopt=args.adopt
        )
        if sum(result["by_kind"].values()) >= _WORTH_INDEXING and not args.dry_run:
            terminal.runtime.recall.index_now()
    print_result(args, result, "\n".join(_report(result)))


def _report(result: Mapping[str, Any]) -> Iterator[str]:
    counts = [f"{many:,} {kind if many == 1 else KINDS[kind].plural}" for kind, many in result["by_kind"].items()]
    counts += [f"{result['synonyms']:,} synonyms"] * bool(result["synonyms"])
    verb = "Would import" if result["dry_run"] else "Imported"
    yield f"{verb} {', '.join(counts) or 'nothing new'} ({result['format']})."
    if result["already_present"]:
        yield f"Already here: {result['already_present']:,}."
    for each in result["skipped"]:
        yield f"Skipped {each['where']}: {each['reason']}"
    if unlisted := result["skipped_count"] - len(result["skipped"]):
        yield f"Skipped {unlisted:,} more."
    if "change_id" in result:
        yield f"To revert it: toolcrib undo {result['change_id']}"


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
    with open_terminal(args) as terminal, terminal.runtime.database.reading(snapshot=True) as reader:
        caller = terminal.caller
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
                print(json.dumps(entry, ensure_ascii=False, separators=(",", ":")))
        else:
            for line in _markdown(reader, (record for batch in batches(reader, extent) for record in batch)):
                print(printable(line))


def _markdown(reader: Reader, records: Iterable[Record]) -> Iterator[str]:
    projects: dict[str, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    ids = {}
    for record in records:
        ids[record.uuid] = record.id
        if record.status != FORGOTTEN:
            projects[record.project or f"Global, of {record.author}"][record.kind].append(record)
    for project, kinds in projects.items():
        yield f"# {project}\n"
        for kind in (kind for kind in dict.fromkeys([*KINDS, *kinds]) if kind in kinds):
            yield f"## {kind_of(kinds[kind][0]).plural.capitalize()}\n"
            for record in kinds[kind]:
                # A tag in a note must stay text when the page is rendered.
                body = _OPENS_TAG.sub(_escaped, f"*{_facts(record, ids)}:* {_body(reader, record).strip()}")
                yield f"- {textwrap.indent(body, '  ').lstrip()}"
            yield ""


def _escaped(match: re.Match[str]) -> str:
    """Backslashes before a tag are escaped too, or one of them would cancel its escape."""
    return "".join(f"\\{character}" for character in match[0]) if match[0].endswith("<") else match[0]


def _body(reader: Reader, record: Record) -> str:
    kind, records = kind_of(record), Records(reader, Scope(record.project, record.author, ""))
    return "\n".join(kind.outline(records, record) if kind.outline else kind.plain_outline(record))


def _facts(record: Record, ids: Mapping[str, str]) -> str:
    facts = [record.id, str(local_date(record.created_at))]
    if successor := ids.get(common_fields(record)["superseded_by"] or ""):
        facts.append(f"{record.status} by {successor}")
    elif record.status != "active":
        facts.append(record.status.replace("_", " "))
    return ", ".join([*facts, *(f"#{tag}" for tag in common_fields(record)["tags"])])
