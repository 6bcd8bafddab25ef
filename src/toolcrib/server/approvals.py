"""A person's decision on a proposal. No tool leads here, so no agent can approve over MCP."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.kinds.goal import current_goal
from toolcrib.server import binding
from toolcrib.server.dispatch import Approval, dispatch
from toolcrib.server.replies import Reply
from toolcrib.server.review import Review, proposer_of, review
from toolcrib.server.runtime import Runtime
from toolcrib.store import audit, proposals
from toolcrib.store.changes import Change
from toolcrib.store.database import Connection, Reader
from toolcrib.store.proposals import Proposal

_LISTED = ("id", "status", "tool", "arguments", "reason", "project", "author", "session", "worktree", "created_at")


def waiting(runtime: Runtime, viewer: Caller, project: str | None, limit: int | None = None) -> list[dict[str, Any]]:
    """Oldest first, each as `describe` gives it; of every project unless one is named."""
    _bind_released(runtime, viewer)
    return [_described(runtime, each, viewer) for each in proposals.waiting(runtime.database, project)[:limit]]


def describe(runtime: Runtime, proposal_id: str, viewer: Caller) -> dict[str, Any]:
    """A proposal with what it would change now: `summary`, `needs`, `blocked`, `stale`, `diff` and `seen`."""
    _bind_released(runtime, viewer)
    return _described(runtime, proposals.get(runtime.database, proposal_id), viewer)


def _described(runtime: Runtime, proposal: Proposal, viewer: Caller) -> dict[str, Any]:
    try:
        found = _Decision(runtime, proposal, viewer).reviewed
    except ToolError as problem:  # such as a tool whose extension is gone
        found = Review(f"Call {proposal.tool}.", proposal.arguments, [], problem.message, "", "", "")
    told = {name: value for name, value in vars(found).items() if name != "arguments"}
    return {name: getattr(proposal, name) for name in _LISTED} | told


def approve(runtime: Runtime, proposal_id: str, approver: Caller, seen: str | None = None) -> Reply:
    """Run the call once, as its proposer and in its own project. If it fails, it keeps waiting.

    A stale proposal runs only with the `seen` code of its present state.
    """
    _bind_released(runtime, approver)
    decision = _Decision(runtime, proposals.get(runtime.database, proposal_id), approver)
    found = decision.reviewed
    if found.blocked:
        raise ToolError("invalid_arguments", found.blocked, needs=found.needs)
    if found.stale and seen != found.seen:
        accept = f"`toolcrib approvals approve {decision.proposal.id} --seen {found.seen}`"
        message = f"It is stale, and was not run. {found.stale} To run it all the same: {accept}."
        raise ToolError("invalid_arguments", message, stale=found.stale, diff=found.diff, seen=found.seen)
    return decision.run()


def reject(runtime: Runtime, proposal_id: str, decider: Caller) -> list[str]:
    """Returns its id, and those of the proposals that fall with it."""
    _bind_released(runtime, decider)
    with runtime.database.writing_in(proposals.get(runtime.database, proposal_id).project) as connection:
        fallen = proposals.reject(connection, proposals.get(connection, proposal_id))
    for each in fallen:
        proposer = proposer_of(each, decider)
        audit.append(
            runtime.database, proposer, each.tool, "rejected", 0, proposal_id=each.id, decided_by=decider.author
        )
    return [each.id for each in fallen]


class _Decision:
    """One attempt to approve a proposal.

    A call that changes records checks its basis and leaves the queue inside its own transaction. So it runs once
    whoever else approves, and a kill leaves it either done or waiting.
    """

    def __init__(self, runtime: Runtime, proposal: Proposal, approver: Caller) -> None:
        if (spec := runtime.settings.tools.find(proposal.tool)) is None:
            raise ToolError("not_found", runtime.settings.tools.why_unknown(proposal.tool))
        self.proposal = proposal
        self._runtime, self._spec, self._approver = runtime, spec, approver
        self._proposer = proposer_of(proposal, approver)
        self._file = binding.file_state(spec, proposal.arguments, self._proposer)
        self._change_id: str | None = None
        self._left_the_queue = False
        with runtime.database.reading(snapshot=True) as reader:
            self.reviewed = review(reader, proposal, spec, self._proposer, self._file)

    def run(self) -> Reply:
        database, proposal = self._runtime.database, self.proposal
        if not self._spec.built_in:  # no transaction covers what an extension does, so it is claimed beforehand
            with database.writing_in(proposal.project) as connection:
                self._confirm(connection)
                proposals.mark_running(connection, proposal)
        approval = Approval(proposal.id, self._approver.author, self._guard)
        reply = dispatch(self._runtime, proposal.tool, self.reviewed.arguments, self._proposer, approval=approval)
        if not self._left_the_queue:
            with database.writing_in(proposal.project) as connection:
                if reply.is_error:
                    proposals.put_back(connection, proposal)
                else:
                    self._settle(connection)
        return reply

    @contextmanager
    def _guard(self, change: Change) -> Iterator[None]:
        if self._spec.built_in and not self._left_the_queue:
            self._confirm(change.connection)
        yield
        if change.is_partial:
            return
        self._change_id = change.id or self._change_id
        # An import may take several transactions, and adds nothing twice, so it waits until it is whole.
        if self._spec.built_in and not self._spec.reads_file:
            self._settle(change.connection)
            self._left_the_queue = True

    def _confirm(self, reader: Reader) -> None:
        latest = review(reader, proposals.get(reader, self.proposal.id), self._spec, self._proposer, self._file)
        if latest.blocked or latest.seen != self.reviewed.seen:
            raise ToolError("invalid_arguments", f"{self.proposal.id} or its target changed just now. Look again.")

    def _settle(self, connection: Connection) -> None:
        if self.proposal.tool == binding.SET_GOAL:
            goal = current_goal(binding.records_of(connection, self.proposal), self._proposer)
            basis = {**binding.basis_of(self.proposal), "made": binding.target_of(goal)}
            proposals.set_basis(connection, self.proposal, basis, "")
        proposals.mark_approved(connection, self.proposal, self._change_id)


def _bind_released(runtime: Runtime, viewer: Caller) -> None:
    """Give a basis to the proposals that an earlier release left waiting."""
    if not proposals.unbound(runtime.database):
        return
    with runtime.database.writing() as connection:
        for each in proposals.unbound(connection):
            bound = binding.Binding()
            if spec := runtime.settings.tools.find(each.tool):
                proposer = proposer_of(each, viewer)
                file = binding.file_state(spec, each.arguments, proposer)
                bound = binding.bind(connection, proposer, spec, each.arguments, file, each)
            proposals.set_basis(connection, each, dict(bound.basis), bound.needs)
