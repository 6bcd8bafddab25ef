"""`toolcrib project list` and `project merge`."""

import argparse
from dataclasses import asdict

from toolcrib.core.errors import ToolError
from toolcrib.interfaces.cli.common import add_common_flags, counted, print_result, print_rows, say
from toolcrib.knowledge.relatives import advice
from toolcrib.server.projects import merge
from toolcrib.server.runtime import Runtime
from toolcrib.store import jobs, relatives
from toolcrib.store.records import Records, Scope

_PROJECT = "a name from `toolcrib project list`, or a folder such as ."


def add_project(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(metavar="ACTION", required=True)
    listing = commands.add_parser("list", help="the store's projects; * marks this folder's")
    listing.set_defaults(run=_list)
    merging = commands.add_parser("merge", help="move everything of one project into another, or rename it")
    merging.add_argument("source", metavar="FROM", help=_PROJECT)
    merging.add_argument("target", metavar="INTO", help=_PROJECT)
    merging.set_defaults(run=_merge)
    for command in (listing, merging):
        add_common_flags(command)


def _list(args: argparse.Namespace) -> None:
    with Runtime.start(vars(args)) as runtime:
        caller = runtime.local_caller("cli", person=True)
        related = relatives.relatives(Records(runtime.database, Scope(caller.project, caller.author, "")))
        reasons = {each.project: each.reason for each in related}
        rows = list(relatives.overview(runtime.database, caller.author, caller.project))
    if args.json:
        print_result(args, [row | {"related": reasons.get(row["project"])} for row in rows], "")
        return
    shown = [row | {"": "*" * row["current"], "folders": ", ".join(row["folders"])} for row in rows]
    print_rows(args, shown, ("", "project", "records", "last_change", "folders"), "", whole="project")
    for relative in related:
        say(advice(relative))


def _merge(args: argparse.Namespace) -> None:
    source, target = (_project_named(args, name) for name in (args.source, args.target))
    with Runtime.start(vars(args)) as runtime:
        for notice in jobs.recover(runtime.database):
            say(f"toolcrib: {notice}")
        merged = merge(runtime, runtime.local_caller("cli", person=True), source, target)
    lines = [f"Moved {counted(merged.records, 'record')} from {merged.source} into {merged.target}."]
    if merged.duplicates:
        lines.append(f"Forgot {len(merged.duplicates):,} that both had; --json lists them.")
    if merged.set_aside:
        lines.append(f"Set aside {', '.join(merged.set_aside)}, since another was active.")
    if merged.backup:
        lines.append(f"To go back: toolcrib restore {merged.backup}")
    result = asdict(merged)
    print_result(args, {"from": result.pop("source"), "into": result.pop("target")} | result, "\n".join(lines))


def _project_named(args: argparse.Namespace, name: str) -> str:
    if not name.strip():
        raise ToolError("invalid_arguments", f"FROM and INTO are each {_PROJECT}")
    with Runtime.start(vars(args) | {"project": name}) as runtime:
        return runtime.project
