"""`toolcrib approvals`, `halt`, `release` and `log`."""

import argparse
import json
import sys
from dataclasses import asdict, replace
from typing import Any

from toolcrib.core.errors import ToolError
from toolcrib.interfaces.cli.common import (
    Terminal,
    add_common_flags,
    open_terminal,
    print_result,
    print_rows,
    result_of,
)
from toolcrib.server import approvals
from toolcrib.store import audit, proposals
from toolcrib.store.clock import parse_moment


def add_approvals(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="list", choices=("list", "show", "approve", "reject"))
    parser.add_argument("ids", nargs="*", metavar="ID")
    parser.add_argument("--all", action="store_true", help="decide on all that `list` shows")
    add_common_flags(parser)
    parser.set_defaults(run=_approvals)


def _approvals(args: argparse.Namespace) -> int:
    with open_terminal(args) as terminal:
        database = terminal.runtime.database
        # A user's own store lists all their projects, so that nothing waits unseen; a team's lists this one.
        waiting = proposals.waiting(database, terminal.caller.project if args.project or database.shared else None)
        if args.action == "list":
            rows = [asdict(proposal) for proposal in waiting]
            print_rows(args, rows, ("id", "created_at", "project", "tool", "arguments"), "No proposal is waiting.")
            return 0
        if bool(args.ids) == args.all:
            raise ToolError("invalid_arguments", f"Name the proposals to {args.action}, or pass --all.")
        if args.action == "show":
            rows = [asdict(each) for each in [proposals.get(database, name) for name in args.ids] or waiting]
            print_result(args, rows, json.dumps(rows, indent=2, ensure_ascii=False))
            return 0
        outcomes = [_decide(terminal, args.action, name) for name in args.ids or [each.id for each in waiting]]
    print_rows(args, outcomes, ("id", "status", "change_id"), "No proposal is waiting.")
    return int(any(outcome["status"] == "failed" for outcome in outcomes))


def _decide(terminal: Terminal, action: str, proposal_id: str) -> dict[str, Any]:
    try:
        if action == "reject":
            return {"id": approvals.reject(terminal.runtime, proposal_id).id, "status": "rejected"}
        reply = approvals.approve(terminal.runtime, proposal_id, terminal.caller)
        # An old tool name answers in plain text.
        result = result_of(reply) if reply.text.startswith("{") else {"text": reply.text}
    except ToolError as problem:
        print(f"toolcrib: {proposal_id}: {problem.message}", file=sys.stderr)
        return {"id": proposal_id, "status": "failed", "error": problem.code, "message": problem.message}
    return {"id": proposal_id, "status": "approved", "change_id": result.get("change_id"), "result": result}


def add_halt(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", help="a tool's name or a glob, such as 'mutate_*'")
    parser.add_argument("--reason", help="shown to the agents that run into it")
    add_common_flags(parser)
    parser.set_defaults(run=_halt)


def _halt(args: argparse.Namespace) -> None:
    correction = {"reason": args.reason} if args.reason else {}
    result = _signal(args, "write_verifier_renudge", strategy="halt", correction=correction)
    print_result(args, result, f"Halted {args.target} in every server. `toolcrib release` lifts it.")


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
    columns = ("id", "at", "tool", "verdict", "error", "duration_ms", "change_id", "via")
    print_rows(args, rows, columns + ("project",) * args.all_projects, "No calls are logged for this project.")
