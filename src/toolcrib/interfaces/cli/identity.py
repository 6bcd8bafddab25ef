"""`toolcrib identity`: the profile drawn from a person's memories."""

import argparse
from collections.abc import Mapping
from typing import Any

from toolcrib.interfaces.cli.common import add_common_flags, local_time, open_terminal, print_result

_EMPTY = "The profile is empty. Preferences enter it at `toolcrib identity consolidate`, once they recur."


def add_identity(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, run, summary in (
        ("consolidate", _consolidate, "Redraw the profile, as a new version"),
        ("show", _show, "List its statements and their memories"),
        ("history", _history, "List its versions and their diffs"),
        ("render", _render, "Print it as Markdown, for a prompt or an AGENTS.md"),
    ):
        command = commands.add_parser(name, help=summary, description=f"{summary}.")
        if run is _consolidate:
            command.add_argument("--dry-run", action="store_true", help="only show the diff")
        add_common_flags(command)
        command.set_defaults(run=run)


def _consolidate(args: argparse.Namespace) -> None:
    with open_terminal(args) as terminal:
        result = terminal.call("write_memory_profile", dry_run=args.dry_run)
    if "change_id" in result:
        outcome = f"Saved version {result['version']}. To revert it: toolcrib undo {result['change_id']}"
    elif result["statements"] or result["removed"]:
        outcome = "Nothing was changed."
    else:
        outcome = "No preference has recurred or been recalled often enough yet."
    print_result(args, result, "\n".join([*_diff_lines(result), outcome]))


def _show(args: argparse.Namespace) -> None:
    profile = _read(args)
    lines = [f"{each['text']}  [{', '.join(each['sources'])}]" for each in profile["statements"]]
    print_result(args, profile, "\n".join(lines) or _EMPTY)


def _history(args: argparse.Namespace) -> None:
    versions = _read(args, history=True)["history"]
    lines = []
    for version in versions:
        lines.append(f"version {version['version']}  {local_time(version['at'])}  {version['change_id']}")
        lines += [f"  {line}" for line in _diff_lines(version) or ["(only sources or order changed)"]]
    print_result(args, versions, "\n".join(lines) or _EMPTY)


def _render(args: argparse.Namespace) -> None:
    items = [f"- {each['text']} ({', '.join(each['sources'])})" for each in _read(args)["statements"]]
    markdown = "\n".join(["## Preferences and habits", "", *items]) if items else ""
    print_result(args, {"markdown": markdown}, markdown)


def _read(args: argparse.Namespace, history: bool = False) -> dict[str, Any]:
    with open_terminal(args) as terminal:
        return terminal.call("read_memory_profile", history=history)


def _diff_lines(diff: Mapping[str, Any]) -> list[str]:
    return [f"- {line}" for line in diff["removed"]] + [f"+ {line}" for line in diff["added"]]
