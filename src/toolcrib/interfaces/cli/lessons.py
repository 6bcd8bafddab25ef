"""`toolcrib lessons`."""

import argparse
from typing import Any

from toolcrib.clients import session_in_environment
from toolcrib.core.errors import ToolError
from toolcrib.interfaces.cli.common import add_common_flags, can_ask, open_terminal, print_result, print_rows
from toolcrib.kinds.kind import ACTIVE
from toolcrib.kinds.lesson import HELD
from toolcrib.kinds.lesson.reports import report
from toolcrib.server.lessons import decide
from toolcrib.store.clock import local_date

_ARGUMENTS = {"list": (), "show": ("ID",), "approve": ("ID",), "retire": ("ID",), "correct": ("ID", "WORDS")}


def add_lessons(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="list", choices=_ARGUMENTS)
    parser.add_argument("id", nargs="?", metavar="ID", help="such as les-001")
    parser.add_argument("words", nargs="?", metavar="WORDS", help="for `correct`: what the cure should put in")
    parser.add_argument("--all", action="store_true", help="also list unproven, faded and retired lessons")
    add_common_flags(parser)
    parser.set_defaults(run=_lessons)


def _lessons(args: argparse.Namespace) -> None:
    wanted = _ARGUMENTS[args.action]
    if sum(each is not None for each in (args.id, args.words)) != len(wanted):
        raise ToolError("invalid_arguments", f"Use it as: toolcrib lessons {' '.join([args.action, *wanted])}")
    in_agents_shell = bool(session_in_environment()) and not can_ask()
    with open_terminal(args, person=not in_agents_shell) as terminal:
        if args.action == "list":
            _list(args, terminal.view("lessons", every=args.all))
        elif args.action == "show":
            _show(args, terminal.view("lesson", lesson_id=args.id))
        elif terminal.runtime.settings.server:
            why = "A token doesn't prove that a person holds it"
            raise ToolError("permission_denied", f"{why}, so {args.action} a lesson in the team's dashboard.")
        else:
            record, change_id = decide(terminal.runtime, terminal.caller, args.action, args.id, args.words or "")
            result = report(record) | {"change_id": change_id}
            risks = f" Mind that {' and '.join(result['risks'])}." if result["risks"] and result["approved_by"] else ""
            change = f" (change {change_id})" if change_id else ""
            print_result(args, result, f"{record.id} is {record.status}{change}: {result['lesson']}{risks}")


def _list(args: argparse.Namespace, rows: list[Any]) -> None:
    rows.sort(key=lambda row: (row["status"] != HELD, row["status"] != ACTIVE, -row["worked"]))
    shown = rows if args.json else [row | {"after": next(iter(row["symptoms"]), "")} for row in rows]
    empty = "No lessons yet. They come from watching sessions, and from `toolcrib init`."
    print_rows(args, shown, ("id", "status", "worked", "failed", "helped", "lesson", "after"), empty)
    if not args.json and any(row["status"] == HELD for row in rows):
        print("\nA held lesson goes round a safeguard. It is offered only after `toolcrib lessons approve ID`.")


def _show(args: argparse.Namespace, lesson: Any) -> None:
    lines = [f"{lesson['id']} ({lesson['status']}): {lesson['lesson']}"]
    lines += [f"Risk: {risk}." for risk in lesson["risks"]]
    lines += [f"Approved by {lesson['approved_by']}."] if lesson["approved_by"] else []
    lines.append(f"Sessions: worked in {lesson['worked']}, failed in {lesson['failed']}, helped {lesson['helped']}.")
    lines += [
        f"  {local_date(trial['at'])}  {trial['verdict']:6}  {trial['machine']}  {trial['symptom']}".rstrip()
        for trial in lesson["trials"]
    ]
    print_result(args, lesson, "\n".join(lines))
