"""`toolcrib trace`: the trace tools for people. Each subcommand's flags come from its tool's schema."""

import argparse
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from toolcrib.core.errors import ToolError
from toolcrib.core.inventory import inventory
from toolcrib.core.tool import Result
from toolcrib.interfaces.cli.common import add_common_flags, open_terminal, print_result, print_rows

Show = Callable[[argparse.Namespace, Result], None]

_FROM_STDIN = ("error_output", "keyword")
_ALL_DECISIONS = 100


@dataclass(frozen=True)
class _Command:
    tool: str
    summary: str
    show: Show
    bare: str | None = None  # the argument that may also be given without its flag


def add_trace(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, command in _COMMANDS.items():
        child = commands.add_parser(name, help=command.summary, description=f"{command.summary}.")
        for argument, schema in _arguments(command).items():
            _add_flag(child, argument, schema)
        if command.bare:
            child.add_argument("bare", nargs="*", metavar=command.bare.upper(), help="the same as its flag")
        add_common_flags(child)
        child.set_defaults(run=_run, trace_command=name)


def _arguments(command: _Command) -> dict[str, Any]:
    properties = inventory()[command.tool].schema["properties"]
    return {name: schema for name, schema in properties.items() if name != "offset"}


def _add_flag(parser: argparse.ArgumentParser, name: str, schema: dict[str, Any]) -> None:
    meaning = schema.get("description", "").replace("%", "%%")
    meaning += f": {', '.join(schema['enum'])}" if "enum" in schema else ""
    meaning += "; - reads stdin" if name in _FROM_STDIN else ""
    several: dict[str, Any] = {"nargs": "+", "action": "extend"} if schema["type"] == "array" else {}
    spellings = dict.fromkeys([f"--{name.replace('_', '-')}", f"--{name}"])
    # The prefix keeps a tool's argument from being read as a setting of the same name.
    parser.add_argument(*spellings, dest=f"tool_{name}", metavar=name.upper(), help=meaning, **several)


def _run(args: argparse.Namespace) -> None:
    command = _COMMANDS[args.trace_command]
    given = {name: getattr(args, f"tool_{name}") for name in _arguments(command)}
    if command.bare and args.bare:
        if given[command.bare] is not None:
            raise ToolError("invalid_arguments", f"'{args.bare[0]}' is extra. Quote a value that holds spaces.")
        given[command.bare] = " ".join(args.bare)
    for name, value in given.items():
        if name in _FROM_STDIN and value == "-":
            given[name] = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
        elif isinstance(value, list) and len(value) == 1 and value[0].startswith('["'):
            given[name] = value[0]  # a JSON list, which dispatch reads
        elif isinstance(value, list) and name == "files":
            given[name] = [file for item in value for file in item.split(",")]
    if args.trace_command == "decision-by-file" and not given["file"]:
        raise ToolError("invalid_arguments", "Name the file with --file.")
    if args.trace_command == "decision-status":
        given["limit"] = given["limit"] or _ALL_DECISIONS
    with open_terminal(args) as terminal:
        result = terminal.call(command.tool, **given)
    command.show(args, result)


def _sentence(template: str) -> Show:
    return lambda args, result: print_result(args, result, template.format_map(result))


def _table(key: str, columns: str, empty: str) -> Show:
    return lambda args, result: print_rows(args, result[key], columns.split(), empty)


def _known_about(error: Result) -> list[str]:
    lines = [f"  Cause: {error['root_cause']}"] if error.get("root_cause") else []
    lines += [f"  Fix:   {error['resolution']}"] if error.get("resolution") else []
    for attempt in error.get("attempts", ()):
        lines.append(f"  Tried: {attempt['fix']} ({attempt.get('result') or 'no result noted'})")
    return lines


def _show_logged(args: argparse.Namespace, error: Result) -> None:
    head = f"Logged {error['id']} (occurrence {error['occurrence_count']}): {error['signature']}"
    print_result(args, error, "\n".join([head, *_known_about(error)]))


def _show_errors(args: argparse.Namespace, result: Result) -> None:
    lines = []
    for error in result["results"]:
        facts = f"{error['match']}, {error['status']}, seen {error['occurrence_count']}×"
        lines += [f"{error['id']} ({facts}): {error['signature']}", *_known_about(error)]
    print_result(args, result["results"], "\n".join(lines) or "No error matches.")


def _show_error_status(args: argparse.Namespace, result: Result) -> None:
    counts = "Errors: {total}. Resolved: {resolved} ({recurring} recurring). Unresolved: {unresolved}."
    counts += " Archived: {archived}." if result["archived"] else ""
    print_result(args, result, counts.format_map(result))
    if result["top_frequent"] and not args.json:
        print_rows(args, result["top_frequent"], ("id", "occurrence_count", "status", "signature"), "")


def _show_decision_status(args: argparse.Namespace, result: Result) -> None:
    rows = result["results"]
    by_status = Counter(row["status"] for row in rows)
    counts = ", ".join(f"{count} {status}" for status, count in by_status.most_common())
    scope = f"; of the {len(rows)} listed" if len(rows) < result["total"] else ""
    sentence = f"Decisions: {result['total']}" + (f"{scope} ({counts})." if rows else ".")
    print_result(args, result | {"by_status": by_status}, sentence)
    if rows and not args.json:
        print_rows(args, rows, ("id", "status", "superseded_by", "category", "title"), "")


def _show_goal(args: argparse.Namespace, result: Result) -> None:
    if result["goal"] is None:
        lines = ["There is no current goal."]
    else:
        lines = ["{goal_id} ({status}, {pct_complete:g}% done): {goal}".format_map(result)]
    for subgoal in result["subgoals"]:
        mark = "x" if subgoal["status"] == "completed" else " "
        lines.append(f"  [{mark}] {subgoal['id']}. {subgoal['description']}")
    lines += [f"Set aside: {goal['goal_id']} {goal['goal']}" for goal in result.get("set_aside", ())]
    print_result(args, result, "\n".join(lines))


def _show_alignment(args: argparse.Namespace, result: Result) -> None:
    verdict = "Aligned" if result["aligned"] else "Not aligned"
    print_result(args, result, f"{verdict} (score {result['score']}). {result['reason']}")


_show_decisions = _table("results", "id status title decision rationale", "No decision matches.")
_show_commitments = _table("commitments", "id due next_verify text", "There are no commitments.")
_show_status = _sentence("{id} is {status}.")

_COMMANDS = {
    "error-log": _Command("write_xtrace_log_error", "Log a failed command", _show_logged),
    "error-attempt": _Command(
        "write_xtrace_log_attempt", "Record a fix that was tried", _sentence("Noted on {id}."), "id"
    ),
    "error-resolve": _Command("write_xtrace_resolve", "Record an error's cause and fix", _show_status, "id"),
    "error-search": _Command("read_xtrace_search", "Find errors by a word or a log", _show_errors, "keyword"),
    "error-status": _Command("read_xtrace_status", "Count errors", _show_error_status),
    "decision-add": _Command("write_dtrace_add", "Record a decision", _show_status),
    "decision-update": _Command("write_dtrace_update", "Revise or supersede a decision", _show_status, "id"),
    "decision-search": _Command("read_dtrace_search", "Find decisions by topic", _show_decisions, "keyword"),
    "decision-by-file": _Command("read_dtrace_search", "Find a file's decisions", _show_decisions, "file"),
    "decision-status": _Command("read_dtrace_search", "Count and list decisions", _show_decision_status),
    "goal-init": _Command("write_goal_registry_init", "Set the current goal", _show_goal, "goal"),
    "goal-add-subgoal": _Command("write_goal_registry_add_subgoal", "Add a step", _show_goal, "description"),
    "goal-complete": _Command("write_goal_registry_complete_subgoal", "Complete a step", _show_goal, "id"),
    "goal-close": _Command("write_goal_registry_close", "Close the goal", _show_goal),
    "goal-check": _Command(
        "read_goal_registry_check_alignment", "Check an action for drift", _show_alignment, "current_action"
    ),
    "goal-status": _Command("read_goal_registry_status", "Show the goal and its progress", _show_goal),
    "commitment-add": _Command("write_commitment_checker_add", "Add a commitment", _show_status, "text"),
    "commitment-retire": _Command("write_commitment_checker_retire", "Retire a commitment", _show_status, "id"),
    "commitment-list": _Command("read_commitment_checker_list", "List commitments", _show_commitments),
    "commitment-verify": _Command("mutate_commitment_checker_verify", "Mark one as kept", _show_status, "id"),
}
