"""`toolcrib approvals`, `halt`, `release` and `log`."""

import argparse
import json
import sys
from dataclasses import replace
from typing import Any

from toolcrib.core.errors import ToolError
from toolcrib.core.settings import load_settings
from toolcrib.interfaces.cli.common import (
    Terminal,
    add_common_flags,
    can_ask,
    confirm,
    open_terminal,
    print_result,
    print_rows,
    result_of,
    say,
)
from toolcrib.server import approvals
from toolcrib.store import audit, proposals
from toolcrib.store.clock import parse_moment
from toolcrib.store.layouts import number_in

_NONE_WAITING = "No proposal is waiting."


def add_approvals(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="list", choices=("list", "show", "approve", "reject"))
    parser.add_argument("ids", nargs="*", metavar="ID")
    parser.add_argument("--all", action="store_true", help="decide on all that `list` shows")
    parser.add_argument(
        "--seen", metavar="CODE", help="approve a stale proposal, as `show` described it with this code"
    )
    add_common_flags(parser)
    parser.set_defaults(run=_approvals)


def _approvals(args: argparse.Namespace) -> int:
    with open_terminal(args) as terminal:
        runtime, caller = terminal.runtime, terminal.caller
        # A user's own store lists all their projects, so that nothing waits unseen; a team's lists this one.
        project = caller.project if args.project or runtime.database.shared else None
        if args.action == "list":
            rows = approvals.waiting(runtime, caller, project)
            shown = rows if args.json else [row | {"state": _state(row)} for row in rows]
            elsewhere = ("project",) * any(row["project"] != caller.project for row in rows)
            print_rows(args, shown, ("id", "created_at", *elsewhere, "state", "summary"), _NONE_WAITING)
            return 0
        if bool(args.ids) == args.all:
            raise ToolError("invalid_arguments", f"Name the proposals to {args.action}, or pass --all.")
        names = args.ids or [each.id for each in proposals.waiting(runtime.database, project)]
        if args.action == "show":
            rows = [approvals.describe(runtime, name, caller) for name in names]
            # Scripts read this command's JSON without asking for it.
            as_json = json.dumps(rows, indent=2, ensure_ascii=False)
            in_words = "\n\n".join(map(_in_full, rows)) or _NONE_WAITING
            print_result(args, rows, in_words if sys.stdout.isatty() else as_json)
            return 0
        outcomes: list[dict[str, Any]] = []
        decided: set[int | None] = set()  # a rejection may take later ones with it
        # Oldest first, since a later call may build on an earlier one.
        for name in sorted(names, key=lambda name: number_in("proposal", name) or 0):
            if (number_in("proposal", name) or 0) not in decided:
                outcomes += (latest := _decide(terminal, args, name))
                decided |= {number_in("proposal", each["id"]) for each in latest}
    print_rows(args, outcomes, ("id", "status", "change_id"), _NONE_WAITING)
    return int(any(outcome["status"] == "failed" for outcome in outcomes))


def _state(row: dict[str, Any]) -> str:
    if row["needs"]:
        return f"after {row['needs'][-1]}"
    return "blocked" if row["blocked"] else "stale" if row["stale"] else "ready"


def _in_full(row: dict[str, Any]) -> str:
    lines = [
        f"{row['id']}: {row['summary']}",
        f"Proposed by {row['author']} in {row['project']} at {row['created_at']} ({row['reason']}).",
        f"{row['tool']} {json.dumps(row['arguments'], indent=2, ensure_ascii=False)}",
        row["blocked"],
    ]
    if row["stale"]:
        accept = f"To run it all the same: toolcrib approvals approve {row['id']} --seen {row['seen']}"
        lines += [f"Stale: {row['stale']}", row["diff"], accept]
    return "\n".join(filter(None, lines))


def _decide(terminal: Terminal, args: argparse.Namespace, proposal_id: str) -> list[dict[str, Any]]:
    runtime, caller = terminal.runtime, terminal.caller
    try:
        if args.action == "reject":
            first, *fallen = approvals.reject(runtime, proposal_id, caller)
            for name in fallen:
                print(f"toolcrib: {name} builds on {first}, and is rejected with it.", file=sys.stderr)
            return [{"id": name, "status": "rejected"} for name in (first, *fallen)]
        reply = approvals.approve(runtime, proposal_id, caller, args.seen or _accepted(terminal, proposal_id))
        # An old tool name answers in plain text.
        result = result_of(reply) if reply.text.startswith("{") else {"text": reply.text}
    except ToolError as problem:
        told = f"toolcrib: {proposal_id}: {problem.message}\n{problem.details.get('diff', '')}"
        say(told.rstrip())
        failure = {"id": proposal_id, "status": "failed", "error": problem.code, "message": problem.message}
        return [problem.details | failure]
    return [{"id": proposal_id, "status": "approved", "change_id": result.get("change_id"), "result": result}]


def _accepted(terminal: Terminal, proposal_id: str) -> str | None:
    """At a terminal, a stale proposal is shown and asked again."""
    if not can_ask():
        return None
    row = approvals.describe(terminal.runtime, proposal_id, terminal.caller)
    if row["blocked"] or not row["stale"]:
        return None
    question = (f"{row['id']}: {row['summary']}", row["stale"], row["diff"], "Run it all the same?")
    if not confirm("\n".join(filter(None, question))):
        raise ToolError("invalid_arguments", "It was not run, and keeps waiting.")
    return str(row["seen"])


def add_halt(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", help="a tool's name or a glob, such as 'mutate_*'")
    parser.add_argument("--reason", help="shown to the agents that run into it")
    add_common_flags(parser)
    parser.set_defaults(run=_halt)


def _halt(args: argparse.Namespace) -> None:
    correction = {"reason": args.reason} if args.reason else {}
    result = _signal(args, "write_verifier_renudge", strategy="halt", correction=correction)
    where = " on this machine, and not for the team" if load_settings(vars(args)).server else ""
    print_result(args, result, f"Halted {args.target} in every server{where}. `toolcrib release` lifts it.")


def add_release(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", help="as it was given to halt")
    add_common_flags(parser)
    parser.set_defaults(run=_release)


def _release(args: argparse.Namespace) -> None:
    print_result(args, _signal(args, "write_verifier_clear_renudge"), f"Released {args.target}.")


def _signal(args: argparse.Namespace, tool: str, **arguments: Any) -> dict[str, Any]:
    with open_terminal(args) as terminal:
        # The brake must work for a person whose config says auto.
        person = Terminal(terminal.runtime, replace(terminal.caller, approved=True))
        return person.call(tool, target=args.target, **arguments)


def add_log(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--limit", type=int, default=50)
    parser.add_argument("--tool", help="a name, in which * stands for anything")
    parser.add_argument("--verdict", choices=audit.VERDICTS)
    parser.add_argument("--since", metavar="DATE")
    parser.add_argument("--all-projects", action="store_true")
    add_common_flags(parser)
    parser.set_defaults(run=_log)


def _log(args: argparse.Namespace) -> None:
    if not 0 < args.limit < 2**31:
        raise ToolError("invalid_arguments", "--limit must be a positive number.")
    with open_terminal(args) as terminal:
        rows = audit.entries(
            terminal.runtime.database,
            None if args.all_projects else terminal.caller.project,
            args.limit,
            tool=args.tool,
            verdict=args.verdict,
            since=args.since and parse_moment(args.since, "--since"),
        )
    columns = ("id", "at", "tool", "verdict", "error", "duration_ms", "change_id", "via", "decided_by")
    print_rows(args, rows, columns + ("project",) * args.all_projects, "No calls are logged for this project.")
