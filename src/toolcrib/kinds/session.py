"""Sessions: what was asked, concluded, edited and left failing. All of it is quoted; `capture/` writes it."""

import bisect
import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, Required, TypedDict

from toolcrib.core.patterns import lazy_pattern
from toolcrib.core.shipped import load_data
from toolcrib.kinds.fields import Count, Stamp
from toolcrib.kinds.kind import Kind
from toolcrib.store import links, listing
from toolcrib.store.layouts import Link
from toolcrib.store.records import Record, Records

_TITLE_CHARS = 120
_OUTCOME_CHARS = 300
_SEARCHED_FILES = 20
_TAKE_BACK = (
    r"(?i)(?:.{0,120}?[.,!:;] +)?(?:(?:no|ok|please|just|actually|let'?s|can you|can we) )*"
    r"(?:(?:revert|undo|roll ?back) (?:that|this|it|those|these|all|everything|your|the (?:last|change|edit))"
    r"|roll (?:that|it) back)"
)
_HEADING = lazy_pattern(r"^#{1,6} +(.*[^\n:.?! ])[: ]*$", re.MULTILINE)
# Fences, rules, bold type and a link's local target. `**` inside a word is an operator.
_MARKUP = lazy_pattern(
    r"^[ \t]*+(?:#{1,6} |```\w*|[-=|: ]{3,}+$)|(?<![\w)])\*\*([^*\n]++)\*\*|\[([^][\n]++)\]\(/[^()\s]++\)", re.MULTILINE
)


class Turn(TypedDict, total=False):
    at: Required[Stamp]
    prompt: Required[str]  # empty for work whose prompt was not seen
    conclusion: str  # the agent's last words before the next prompt
    concluded_at: Stamp
    unfinished: bool  # the agent was still at work after those words
    files: list[str]
    mark: str  # knows the prompt in a transcript that is read again; one that only a hook reported has none


class Failure(TypedDict, total=False):
    command: Required[str]
    error: Required[str]
    at: Required[Stamp]
    check: str  # with `targets`, tells which later run would settle it; see capture/checks.py
    targets: list[str]


class Session(TypedDict, total=False):
    client: str
    session_id: str  # the client's own
    cwd: str
    branch: str
    commit: str
    started_at: Stamp
    ended_at: Stamp
    edited_at: Stamp | None
    forked_from: str  # the client's id of the session that has its earlier turns
    turns: list[Turn]
    omitted_turns: Count  # from the middle of a very long session
    files: list[str]  # from the project's root, with forward slashes; the last edited comes last
    failing: list[Failure]


def session_key(client: str, session_id: str) -> str:
    return hashlib.sha256(f"{client}\n{session_id}".encode(errors="replace")).hexdigest()[:32]


def session_ids(records: Iterable[Record]) -> set[str]:
    """The clients' own ids of the sessions among these records, by which errors and lessons name them."""
    return {SESSION.fields(record)["session_id"] for record in records if record.kind == SESSION.name} - {""}


def flat(text: str, most: int) -> str:
    """The start of a Markdown text on one line, cut between words."""
    line = " ".join(_MARKUP.sub(r"\1\2", _HEADING.sub(r"\1:", text[: 4 * most])).split())
    if len(line) <= most and len(text) <= 4 * most:
        return line
    start = line[: most - 1]
    return f"{start[: space if (space := start.rfind(' ')) > most // 2 else None]}…"


def has_subject(prompt: str) -> bool:
    """False for "continue", "yes, go ahead" and other prompts that are about nothing."""
    filler = load_data("prompt-filler.toml")["words"].split()
    return not set(re.findall(r"[^\W\d_]{2,}", prompt[:2000].lower())) <= set(filler)


def opening_turn(fields: Session) -> Turn | None:
    """The first turn that says what the session is about."""
    asked = [turn for turn in fields["turns"] if turn["prompt"]]
    return next((turn for turn in asked if has_subject(turn["prompt"])), asked[0] if asked else None)


def title(fields: Session, most: int = _TITLE_CHARS) -> str:
    turn = opening_turn(fields)
    return flat(turn["prompt"], most) if turn else "(no prompt was seen)"


def outcome(fields: Session, most: int = _OUTCOME_CHARS) -> str:
    return flat(next((said for turn in reversed(fields["turns"]) if (said := turn.get("conclusion"))), ""), most)


def was_active(fields: Session, start: str | None, end: str | None) -> bool:
    """A session that was resumed after a week was not at work during that week."""
    if not fields["turns"] or fields["omitted_turns"]:
        return (start or "") <= fields["ended_at"] and fields["started_at"] <= (end or "~")
    return bool(turns_within(fields, start, end)) or (start or "") <= fields["ended_at"] <= (end or "~")


def turns_within(fields: Session, start: str | None, end: str | None) -> list[Turn]:
    return [
        turn
        for turn in fields["turns"]
        if (start or "") <= turn.get("concluded_at", turn["at"]) and turn["at"] <= (end or "~")
    ]


def path_names(paths: Iterable[str]) -> set[str]:
    """What a file is found by: its path, its bare name, and each folder above it."""
    split = [path.split("/") for path in paths]
    return {"/".join(parts[:end]) for parts in split for end in range(1, len(parts) + 1)} | {
        parts[-1] for parts in split
    }


def latest_first(
    records: Records, since: str = "", relation: str = "", targets: Collection[str] = ()
) -> Iterator[Record]:
    """By when they ended. That is when the store last changed them too, except after an undo.

    With a `relation`, only those that link to one of its `targets`.
    """
    if relation:
        last_changed_first = links.holders_by_time(records, SESSION.name, relation, targets, "updated_at", since)
    else:
        last_changed_first = listing.changed_since(records, SESSION.name, since)
    waiting: list[Record] = []
    for session in last_changed_first:
        while waiting and SESSION.dated(waiting[-1]) >= session.updated_at:
            yield waiting.pop()
        bisect.insort_left(waiting, session, key=SESSION.dated)
    yield from reversed(waiting)


def reversals(fields: Session) -> list[tuple[Turn, Turn]]:
    """Each turn that edited files, with the next one if the person then asked to take that back."""
    turns = pairwise(fields.get("turns", ()))
    return [(work, then) for work, then in turns if work.get("files") and re.match(_TAKE_BACK, then["prompt"])]


def _reverted(fields: Session) -> list[str]:
    return [path for work, _ in reversals(fields) for path in work["files"]]


def _passages(fields: Session) -> list[str]:
    """Long sessions change subject, so each turn is found alone. It is on one line, since search would otherwise take
    a prompt's first line for a title."""
    turns = (
        (turn["prompt"], turn.get("conclusion"), " ".join(turn.get("files", ())[:_SEARCHED_FILES]))
        for turn in fields["turns"]
    )
    failing = ((each["command"], each["error"]) for each in fields["failing"])
    return [" ".join(" → ".join(filter(None, parts)).split()) for parts in (*turns, *failing)]


def _line(session: Record) -> str:
    fields = SESSION.fields(session)
    return " → ".join(filter(None, (title(fields), outcome(fields, 160))))


def at_passage(record: Record, position: int) -> Record:
    """A session with only the turn that a search matched, for its one-line form. Any other record stays as it is."""
    turns = SESSION.fields(record)["turns"] if record.kind == SESSION.name else []
    if position >= len(turns) or not has_subject(turns[position]["prompt"]):
        return record
    return replace(record, fields=record.fields | {"turns": [turns[position]]})


def _view(_: Records, session: Record) -> dict[str, Any]:
    fields = SESSION.fields(session)
    turns = [
        {name: value for name, value in turn.items() if value and name not in ("mark", "concluded_at")}
        for turn in fields["turns"]
    ]
    failing = [{"command": each["command"], "error": each["error"], "at": each["at"]} for each in fields["failing"]]
    apart = ("session_id", "turns", "failing", "edited_at")
    facts = {name: value for name, value in fields.items() if value and name not in apart}
    return {"session_id": fields["session_id"], "text": title(fields), **facts, "failing": failing, "turns": turns}


def _outline(_: Records, session: Record) -> list[str]:
    fields = SESSION.fields(session)
    lines = [f"{fields['client']} session {fields['session_id']}"]
    for turn in fields["turns"]:
        said = (("Asked", turn["prompt"]), ("Answered", turn.get("conclusion")))
        lines += [f"- {label}: {' '.join(text.split())}" for label, text in said if text]
    lines += [f"- Edited: {', '.join(fields['files'])}"] * bool(fields["files"])
    return lines + [f"- Still failing: {each['command']} → {each['error']}" for each in fields["failing"]]


PATHS = Link("paths", "name", read=lambda fields: path_names(fields.get("files", ())))

SESSION: Kind[Session] = Kind(
    name="session",
    plural="sessions",
    id_format="ses-{:03d}",
    order=70,
    schema=Session,
    required=("client", "session_id", "started_at", "ended_at"),
    passages=_passages,
    links=(Link("files", "name"), PATHS, Link("branch", "name"), Link("reverted", "name", read=_reverted)),
    private=True,
    on_prompt=True,
    captured=True,
    embedded_later=True,
    word_vectors=False,
    running=tuple(name for name in Session.__annotations__ if name not in ("client", "session_id")),
    identity=("client", "session_id"),
    line=_line,
    dated=lambda session: SESSION.fields(session)["ended_at"],
    about="What was asked, concluded and edited, quoted from each session. Only its author sees one.",
    details=("client", "branch", "files"),
    facets=("client", "branch"),
    timeline="ended_at",
    bulky=("turns",),
    outline=_outline,
    view=_view,
)
