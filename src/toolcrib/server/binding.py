"""Ties a call to what it is meant for, so that an approval can't land on something else.

A proposal's *basis* notes the records that it names with their versions, the step that it completes and the file that
it reads. One that is meant for a goal or a step which is itself only proposed *needs* that proposal instead.
"""

import hashlib
import os
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NotRequired, TypedDict, cast

from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.core.inventory import ToolSpec
from toolcrib.core.tool import EXPECTED_VERSION
from toolcrib.kinds.goal import GOAL, current_goal
from toolcrib.kinds.kind import ACTIVE
from toolcrib.store import proposals
from toolcrib.store.database import Connection, Reader
from toolcrib.store.proposals import Proposal
from toolcrib.store.records import Record, Records, Scope, Version

SET_GOAL = "write_goal_registry_init"
ADD_STEP = "write_goal_registry_add_subgoal"
COMPLETE_STEP = "write_goal_registry_complete_subgoal"
GOAL_ARGUMENT = "goal_id"
_FILES_COMPARED = 20_000


class Target(TypedDict):
    uuid: str  # empty when there was no such record
    version: int
    status: NotRequired[str]


class Basis(TypedDict, total=False):
    records: dict[str, Target]  # by the argument that names each
    step: str  # the description of the step that it completes
    file: str  # see `file_state`
    start: str  # the folder where its relative paths begin
    owner: str  # the worktree or session, where the same call from another means something else
    displaces: str  # the goal that was current when this one was proposed
    made: Target  # the goal that its approval set


@dataclass
class Binding:
    basis: Basis = field(default_factory=Basis)
    needs: str = ""


def basis_of(proposal: Proposal) -> Basis:
    return cast(Basis, proposal.basis or {})


def records_of(reader: Reader, who: Caller | Proposal) -> Records:
    return Records(reader, Scope(who.project, who.author, who.session))


def target_of(record: Record | None) -> Target:
    if record is None:
        return {"uuid": "", "version": 0}
    return {"uuid": record.uuid, "version": record.version, "status": record.status}


def named_records(
    records: Records, caller: Caller, spec: ToolSpec, arguments: dict[str, Any]
) -> dict[str, Record | None]:
    """The records that a call names now, by argument. The first is the one that it changes."""
    if not (kind := spec.edits or spec.adds_to):
        return {}
    if kind == GOAL.name:
        name = arguments.get(GOAL_ARGUMENT, "").strip()
        return {GOAL_ARGUMENT: records.find(name, kind) if name else current_goal(records, caller)}
    given = [name for name in ("id", "superseded_by") if arguments.get(name, "").strip()]
    return {name: records.find(arguments[name], kind) for name in given}


def check_version(records: Records, caller: Caller, spec: ToolSpec, arguments: dict[str, Any]) -> None:
    """Refuse an edit that expects another version than the record has."""
    if (expected := arguments.get(EXPECTED_VERSION)) is None:
        return
    record = next(iter(named_records(records, caller, spec, arguments).values()), None)
    if record and record.version != expected:
        message = f"{record.id} is at version {record.version}, not {expected}, so it was left as it is. Read it again."
        raise ToolError("invalid_arguments", message, current_version=record.version)


def propose(connection: Connection, caller: Caller, spec: ToolSpec, arguments: dict[str, Any], file: str) -> str | None:
    """Keep a call that auto mode refused. `file` is its `file_state`, taken before the store was locked."""
    check_version(records_of(connection, caller), caller, spec, arguments)
    binding = bind(connection, caller, spec, arguments, file)
    # Of edits to one thing the last wins, so A, B, A are three proposals.
    rivals = [
        each.number
        for each in (proposals.of_tool(connection, caller, spec.name) if spec.edits or spec.name == SET_GOAL else [])
        if each.is_waiting and (each.basis, each.needs) == (binding.basis, binding.needs)
    ]
    basis, later_than = dict(binding.basis), max(rivals, default=1) - 1
    return proposals.propose(
        connection, caller, spec.name, arguments, "denied in auto mode", basis, binding.needs, later_than
    )


def bind(
    reader: Reader, caller: Caller, spec: ToolSpec, arguments: dict[str, Any], file: str, old: Proposal | None = None
) -> Binding:
    """`old` is a proposal that an earlier release kept without a basis. It is bound as of the time when it was made."""
    records, binding = records_of(reader, caller), Binding()
    basis = binding.basis
    if spec.name == SET_GOAL:
        current = current_goal(records, caller)
        was_current = current and not (old and activation(records, current).at > old.created_at)
        basis.update({"owner": caller.worktree, "displaces": current.uuid if current and was_current else ""})
    elif spec.module == "verifier":
        basis["owner"] = caller.session
    if caller.start and (spec.reads_file or not spec.built_in):
        basis["start"] = str(caller.start)
    if file:
        basis["file"] = file
    named = named_records(records, caller, spec, arguments)
    if GOAL_ARGUMENT in named and not arguments.get(GOAL_ARGUMENT, "").strip():
        binding.needs = _proposed_goal(records, caller, named[GOAL_ARGUMENT], old)
    if named and not binding.needs:
        basis["records"] = {name: _as_of(records, record, old) for name, record in named.items()}
    if spec.name == COMPLETE_STEP:
        _bind_step(reader, caller, None if binding.needs else named[GOAL_ARGUMENT], arguments["id"], binding, old)
    return binding


def _as_of(records: Records, record: Record | None, old: Proposal | None) -> Target:
    if not (record and old):
        return target_of(record)
    earlier = [each.version for each in records.history(record) if each.at <= old.created_at]
    return {"uuid": record.uuid, "version": earlier[-1]} if earlier else target_of(None)


def _earlier(reader: Reader, caller: Caller, tool: str, old: Proposal | None) -> list[Proposal]:
    return [each for each in proposals.of_tool(reader, caller, tool) if not old or each.number < old.number]


def _proposed_goal(records: Records, caller: Caller, current: Record | None, old: Proposal | None) -> str:
    """The key of the proposal whose goal the agent takes for the current one, if the store's is not that one."""
    own = [each for each in _earlier(records.reader, caller, SET_GOAL, old) if each.worktree == caller.worktree]
    if not own or (latest := own[-1]).status == proposals.APPROVED:
        return ""
    same_session = latest.session == caller.session
    if latest.is_waiting:
        if current and GOAL.fields(current)["goal"] == latest.arguments["goal"].strip():
            return ""
        overtaken = current and not same_session and activation(records, current).at > latest.created_at
        return "" if overtaken else latest.key
    if same_session:
        raise ToolError("not_found", f"A person rejected the goal of {latest.id}. For another goal, pass its goal_id.")
    return ""


def _bind_step(
    reader: Reader, caller: Caller, goal: Record | None, number: int, binding: Binding, old: Proposal | None
) -> None:
    """A step is known by its description, since its number depends on which of the proposed steps are approved."""
    steps = [(each["description"], binding.needs) for each in (GOAL.fields(goal)["subgoals"] if goal else [])]
    for each in _earlier(reader, caller, ADD_STEP, old):
        if each.is_waiting and _is_for(reader, each, goal, binding.needs):
            steps.append((each.arguments["description"], each.key))
    binding.basis["step"], binding.needs = steps[number - 1] if 0 < number <= len(steps) else ("", binding.needs)


def _is_for(reader: Reader, step: Proposal, goal: Record | None, proposed_goal: str) -> bool:
    if goal is None:
        return bool(proposed_goal) and step.needs == proposed_goal
    return bound_records(reader, step).get(GOAL_ARGUMENT, target_of(None))["uuid"] == goal.uuid


def prerequisites(reader: Reader, proposal: Proposal) -> list[Proposal | None]:
    """What it needs, then what that needs. The last is None if that one has been erased."""
    if not proposal.needs:
        return []
    needed = proposals.by_key(reader, proposal.needs)
    return [needed, *(prerequisites(reader, needed) if needed else [])]


def bound_records(reader: Reader, proposal: Proposal) -> dict[str, Target]:
    """The records of its basis, or else the goal that a proposal which it needs has set."""
    if named := basis_of(proposal).get("records"):
        return named
    for needed in prerequisites(reader, proposal):
        if needed and needed.status == proposals.APPROVED and (made := basis_of(needed).get("made")):
            return {GOAL_ARGUMENT: made}
    return {}


def activation(records: Records, goal: Record) -> Version:
    """The version in which an active goal last became so."""
    history = records.history(goal)
    while len(history) > 1 and history[-2].status == ACTIVE:
        history.pop()
    return history[-1]


def file_state(spec: ToolSpec, arguments: dict[str, Any], caller: Caller) -> str:
    """A mark that differs once the file or folder that a call reads has changed. Nothing is opened for it."""
    if not (spec.reads_file and caller.start) or caller.remote:
        return ""
    try:
        path = (caller.start / Path(arguments[spec.reads_file]).expanduser()).resolve()
        inside = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
        files = sorted(islice(inside, _FILES_COMPARED)) if path.is_dir() else [path]
        facts = [(str(each), (stat := each.lstat()).st_size, stat.st_mtime_ns) for each in files]
    except (OSError, ValueError, RuntimeError):
        return "absent"
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
