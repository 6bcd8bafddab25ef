"""`toolcrib sessions`."""

import argparse
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from toolcrib.core.errors import ToolError
from toolcrib.core.text import some_of
from toolcrib.interfaces.cli.common import Terminal, add_common_flags, local_time, open_terminal, print_result

_ID = re.compile(r"ses-\d+", re.IGNORECASE)
_FILES = 6
_RECORDS = 8
_MOST_LISTED = 1000


def add_sessions(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="words to look for, or an id to read that session")
    parser.add_argument("--since", metavar="WHEN", help="a date, or words such as yesterday or '3 days ago'")
    parser.add_argument("--until", metavar="WHEN", help="likewise")
    parser.add_argument("--file", metavar="PATH", help="only those that edited this file")
    parser.add_argument("--branch", metavar="B", help="only those on this branch")
    parser.add_argument("--limit", type=int, default=10, metavar="N", help="most sessions; 10 by default")
    parser.add_argument("--shown", action="store_true", help="list what the hooks told the latest sessions, and why")
    add_common_flags(parser)
    parser.set_defaults(run=_sessions)


def _sessions(args: argparse.Namespace) -> None:
    if not 0 < args.limit <= _MOST_LISTED:
        raise ToolError("invalid_arguments", f"--limit must be from 1 to {_MOST_LISTED:,}.")
    query = " ".join(args.query)
    with open_terminal(args) as terminal:
        if args.shown and not query:  # a session that was not captured has no record, but was told things too
            told = terminal.view("latest_showings", most=args.limit)
            lines = [line for each in told for line in _told(each, f" to {each['session_id']}")]
            print_result(args, told, "\n".join(lines) or "The hooks have shown nothing in the last 30 days.")
            return
        if _ID.fullmatch(query):
            [session] = _with_shown(terminal, [terminal.call("read_memory_get", id=query)])
            print_result(args, session, "\n".join(_whole(session)))
            return
        filters = {name: getattr(args, name) for name in ("since", "until", "file", "branch", "limit")}
        found = terminal.call("read_session_history", query=query, **filters)
        found["results"] = _with_shown(terminal, found["results"])
    blocks = ["\n".join(_summary(session)) for session in found["results"]] or ["No session was found."]
    commits = [
        f"{each['sha'][:8]}  {local_time(each['at'])}  {each['authored_by']}: {each['subject']}"
        for each in found.get("commits", ())
    ]
    if commits:
        blocks.append("\n".join(["Commits:", *commits]))
    print_result(args, found["results"], "\n\n".join(blocks))


def _with_shown(terminal: Terminal, sessions: list[dict[str, Any]]) -> list[dict[str, Any]]:
    told = terminal.view("showings", sessions=[session["session_id"] for session in sessions])
    return [session | {"shown": shown} for session, shown in zip(sessions, told, strict=True)]


def _told(showing: Mapping[str, Any], session: str = "") -> Iterator[str]:
    listener = session + " (a subagent)" * bool(showing["subagent"])
    yield f"{local_time(showing['at'])}  {showing['occasion']}{listener}, {showing['chars']:,} characters"
    yield from (f"  {name}: {why}" for name, why in showing["reasons"].items())


def _all_told(told: list[dict[str, Any]]) -> str:
    names = list(dict.fromkeys(name for showing in told for name in showing["reasons"]))
    listed = some_of(names, _RECORDS)
    return f"{listed} ({sum(showing['chars'] for showing in told):,} characters)".strip() if told else ""


def _heading(session: Mapping[str, Any]) -> str:
    return "  ".join(
        [session["id"], local_time(session["started_at"]), session["client"], session.get("branch", "")]
    ).strip()


def _summary(session: Mapping[str, Any]) -> Iterator[str]:
    rows = [
        ("Asked", session["title"]),
        *(("Later", prompt) for prompt in session.get("asked", ()) if prompt[:80] != session["title"][:80]),
        ("Match", session.get("match")),
        ("Midway" if session.get("unfinished") else "Ended", session["outcome"]),
        ("Edited", some_of(session["files"], _FILES, session.get("file_count", 0))),
        *(("Failing", command) for command in session.get("failing", ())),
        ("Shown", _all_told(session["shown"])),
        ("Resume", session.get("resume")),
    ]
    yield _heading(session)
    yield from (f"  {label + ':':<9}{text}" for label, text in rows if text)


def _whole(session: Mapping[str, Any]) -> Iterator[str]:
    yield _heading(session)
    for turn in session["turns"]:
        yield f"\n{local_time(turn['at'])}"
        yield textwrap.indent(turn.get("prompt", "(not seen)"), "> ", lambda _: True)
        said = turn.get("conclusion")
        yield f"\n{'(still at work) ' * turn.get('unfinished', False)}{said}" if said else "\n(no answer)"
    if omitted := session.get("omitted_turns"):
        yield f"\n{omitted:,} turns from the middle were not kept."
    if files := session.get("files"):
        yield f"\nEdited: {', '.join(files)}"
    yield from (f"Failing: {each['command']} → {each['error']}" for each in session["failing"])
    if session["shown"]:
        yield "\nWhat the hooks showed it:"
        yield from (line for showing in session["shown"] for line in _told(showing))
