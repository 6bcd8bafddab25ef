"""What a proposal would do if it were approved now, in words, and whether its basis still holds."""

import difflib
import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toolcrib.core.caller import Caller
from toolcrib.core.inventory import ToolSpec
from toolcrib.core.tool import EXPECTED_VERSION
from toolcrib.kinds import kind_of
from toolcrib.kinds.goal import COMPLETED, GOAL, SET_ASIDE, current_goal
from toolcrib.kinds.kind import ACTIVE
from toolcrib.server import binding
from toolcrib.server.binding import GOAL_ARGUMENT, SET_GOAL, Target, basis_of
from toolcrib.store import proposals, tokens
from toolcrib.store.database import Reader
from toolcrib.store.proposals import Proposal
from toolcrib.store.records import Record, Records, Version

_QUOTED_CHARS = 200
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Review:
    summary: str
    arguments: dict[str, Any]  # to run it with: they name the very goal and step that it is bound to
    needs: list[str]  # the proposals to approve first
    blocked: str  # why it can't be approved now
    stale: str  # what has changed since it was proposed
    diff: str
    seen: str  # a code for all this, by which a person accepts a stale proposal as it was shown
    headline: str = ""  # the summary without its list of further arguments


def proposer_of(proposal: Proposal, approver: Caller) -> Caller:
    """Whom the call runs as."""
    remote = tokens.is_holders(proposal.session)
    return Caller(
        mode=approver.mode,
        project=proposal.project,
        author=proposal.author,
        session=proposal.session,
        worktree=proposal.worktree,
        root=None if remote else Path(proposal.worktree),
        start=None if remote else Path(basis_of(proposal).get("start", proposal.worktree)),
        via=approver.via,
        approved=True,
        remote=remote,
    )


def review(reader: Reader, proposal: Proposal, spec: ToolSpec, proposer: Caller, file: str) -> Review:
    """`file` is the call's `binding.file_state` now."""
    records, basis = binding.records_of(reader, proposal), basis_of(proposal)
    arguments = {name: value for name, value in proposal.arguments.items() if name != EXPECTED_VERSION}
    chain = binding.prerequisites(reader, proposal)
    needs = [each.id for each in reversed(chain) if each and each.is_waiting]
    labels = {GOAL_ARGUMENT: "the current goal"}
    for each in chain:
        if each and each.tool == SET_GOAL and each.is_waiting:
            labels[GOAL_ARGUMENT] = f"the proposed goal {_quoted(each.arguments['goal'])}"
    stale: list[str] = []
    diff: list[str] = []
    states: list[object] = []

    named = binding.named_records(records, proposer, spec, arguments)
    for name, target in binding.bound_records(reader, proposal).items():
        record = named[name] = records.find(target["uuid"]) if target["uuid"] else named.get(name)
        if record is None:
            continue
        if name == GOAL_ARGUMENT:
            arguments[name] = record.id
        labels[name] = _label(record)
        expected, now = _expected_and_actual(records, record, target, proposal, spec)
        states.append(now)
        if expected != now:
            stale.append(f"{record.id} {'has changed' if expected else 'has appeared'} since this was proposed.")
            diff += _diff(expected, now, f"{record.id} when proposed", f"{record.id} now")
            if name == "id" and (text := arguments.get("text")):
                diff += _diff(record.text.splitlines(), text.splitlines(), "its text now", "its text if approved")
    blocked = f"It needs {' and '.join(needs)} to be approved first." if needs else ""
    if any(each is None or each.status == proposals.REJECTED for each in chain):
        blocked = "The proposal that it builds on is gone. Reject it."
    if "step" in basis:
        number = _step_number(named.get(GOAL_ARGUMENT), basis["step"], arguments["id"])
        labels["id"] = _quoted(basis["step"]) if basis["step"] else str(arguments["id"])
        arguments["id"] = number
        blocked = blocked or ("" if number else "The goal does not have the step that it was meant for. Reject it.")
    sentence, rest = _summary(spec, proposal.arguments, labels)
    ending = "."
    if spec.name == SET_GOAL and (displaced := _displaced(records, proposer, arguments["goal"])):
        ending += f" This sets aside {_label(displaced)}."
        states.append(displaced.uuid)
        since = proposals.by_change(reader, binding.activation(records, displaced).change_id)
        if displaced.uuid != basis.get("displaces") and not (since and since.number < proposal.number):
            stale.append(f"{displaced.id} has become the current goal since this was proposed.")
    if file != basis.get("file", ""):
        stale.append("The file or folder has changed since this was proposed.")
    if proposal.status == proposals.RUNNING and not spec.built_in:
        stale.append("An earlier approval was interrupted or is still running, so the call may have had its effect.")
    shown = [proposal.key, proposal.status, proposal.attempts, arguments, states, file]
    seen = hashlib.sha256(json.dumps(shown, sort_keys=True).encode()).hexdigest()[:8]
    summary, headline = f"{sentence}{rest}{ending}", f"{sentence}{ending}"
    return Review(summary, arguments, needs, blocked, " ".join(stale), "\n".join(diff), seen, headline)


def _expected_and_actual(
    records: Records, record: Record, target: Target, proposal: Proposal, spec: ToolSpec
) -> tuple[list[str], list[str]]:
    """The proposer counted on what it saw, and then on what its own earlier proposals would make of that."""
    if not spec.edits and target.get("status") == record.status:
        return [record.status], [record.status]  # without reading a history that grows with every step
    expected: list[str] = []
    before: list[str] = []
    for version in records.history(record):
        content = _content(record, version, spec)
        follows = target["uuid"] and before == expected != content
        if version.version <= target["version"] or (follows and _foreseen(records, version, proposal)):
            expected = content
        before = content
    return expected, before


def _foreseen(records: Records, version: Version, proposal: Proposal) -> bool:
    """Two sessions that make the same kind of edit are rivals, even under one name."""
    earlier = proposals.by_change(records.reader, version.change_id)
    if not earlier or earlier.number > proposal.number or earlier.author != proposal.author:
        return False
    return earlier.session == proposal.session or earlier.tool != proposal.tool


def _content(record: Record, state: Version, spec: ToolSpec) -> list[str]:
    """What matters to a call, as lines. One that only adds to a record minds nothing but its status."""
    kind = kind_of(record)
    # A goal that another has set aside is still the same goal.
    lines = [f"status: {ACTIVE if state.status == SET_ASIDE else state.status}"]
    if not spec.edits:
        return lines
    bookkeeping = (*kind.running, "contradicts")
    for name, value in sorted(state.fields.items()):
        if name not in bookkeeping and value not in (None, "", [], {}):
            items = value if isinstance(value, list) else [value]
            lines += [f"{name}: {json.dumps(item, ensure_ascii=False)}" for item in items]
    return lines + ([] if kind.text else state.text.splitlines())


def _diff(before: list[str], after: list[str], old: str, new: str) -> list[str]:
    return list(difflib.unified_diff(before, after, old, new, n=1, lineterm=""))


def _step_number(goal: Record | None, description: str, proposed: int) -> int:
    steps = [each for each in (GOAL.fields(goal)["subgoals"] if goal else []) if each["description"] == description]
    steps.sort(key=lambda each: (each["id"] != proposed, each["status"] == COMPLETED))
    return steps[0]["id"] if steps else 0


def _displaced(records: Records, proposer: Caller, goal: str) -> Record | None:
    current = current_goal(records, proposer)
    return current if current and GOAL.fields(current)["goal"] != goal.strip() else None


def _summary(spec: ToolSpec, arguments: dict[str, Any], labels: dict[str, str]) -> tuple[str, str]:
    """The tool's own sentence, and then every argument that it leaves out."""
    sentence = spec.says or f"Call {spec.name}"
    defaults = {name: each.get("default") for name, each in spec.schema["properties"].items()}
    told = {name: labels.get(name) or _quoted(value) for name, value in (defaults | arguments).items()}
    untold = [name for name in arguments if name not in (*_PLACEHOLDER.findall(sentence), EXPECTED_VERSION)]
    rest = ", ".join(f"{name.replace('_', ' ')} {told[name]}" for name in untold)
    return _PLACEHOLDER.sub(lambda found: told.get(found[1], found[0]), sentence), rest and f", with {rest}"


def _label(record: Record) -> str:
    return f"{record.id} {_quoted(record.fields.get(kind_of(record).title) or record.text)}"


def _quoted(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _QUOTED_CHARS else f"{text[:_QUOTED_CHARS]}… ({len(text):,} characters)"
