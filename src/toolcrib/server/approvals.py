"""A person's decision on a proposal. No tool leads here, so no agent can approve over MCP."""

from dataclasses import replace
from pathlib import Path

from toolcrib.core.caller import Caller
from toolcrib.server.dispatch import dispatch
from toolcrib.server.replies import Reply
from toolcrib.server.runtime import Runtime
from toolcrib.store import proposals, tokens


def approve(runtime: Runtime, proposal_id: str, approver: Caller) -> Reply:
    """Run the call once, as its proposer and in its own project. If it fails, it keeps waiting."""
    proposal = proposals.claim(runtime.database, proposal_id)
    remote = tokens.is_holders(proposal.session)
    folder = None if remote else Path(proposal.worktree)
    proposer = replace(
        approver,
        project=proposal.project,
        author=proposal.author,
        session=proposal.session,
        worktree=proposal.worktree,
        root=folder,
        start=folder,
        remote=remote,
        person=False,
        approved=True,
    )
    reply = dispatch(runtime, proposal.tool, proposal.arguments, proposer)
    (proposals.put_back if reply.is_error else proposals.remove)(runtime.database, proposal_id)
    return reply


def reject(runtime: Runtime, proposal_id: str) -> proposals.Proposal:
    return proposals.remove(runtime.database, proposal_id)
