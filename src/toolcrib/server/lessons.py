"""`toolcrib lessons approve`, `correct` and `retire`. They overrule the evidence, so no tool offers them."""

import time

from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.kinds.lesson import review
from toolcrib.server.runtime import Runtime
from toolcrib.store import audit
from toolcrib.store.changes import open_change
from toolcrib.store.records import Record, Scope


def decide(
    runtime: Runtime, caller: Caller, action: str, name: str, words: str = "", expected_version: int = 0
) -> tuple[Record, str | None]:
    """The lesson as it now stands, and the change's id if anything changed."""
    if not caller.person:
        raise ToolError("permission_denied", f"Only a person may {action} a lesson. Run this in your own terminal.")
    if caller.mode == "auto" and not caller.approved:
        raise ToolError("permission_denied", "Auto mode changes no lesson. A person can pass --mode interactive.")
    started, tool = time.perf_counter(), f"lessons {action}"
    with open_change(runtime.database, Scope(caller.project, caller.author, caller.session), tool) as change:
        # Its evidence grows without a version in its history, and only a person's decision can clash with another.
        if expected_version and change.history(lesson := change.get(name), most=1)[-1].version > expected_version:
            message = f"{lesson.id} was changed meanwhile, so it was left as it is. Read it again."
            raise ToolError("invalid_arguments", message, current_version=lesson.version)
        if action == "correct":
            record = review.correct(change, name, words)
        else:
            record = {"approve": review.approve, "retire": review.retire}[action](change, name)
    audit.append(runtime.database, caller, tool, "allowed", time.perf_counter() - started, change_id=change.id)
    return record, change.id
