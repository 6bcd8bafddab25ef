"""Tagging and restoring many records as one change, for a person.

No tool offers these. Each passes the gate as the tool that does the same to one record, so a rule or a halt holds.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from toolcrib.context import Extras
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.kinds import follow, kind_of
from toolcrib.kinds.memory import MEMORY, MOST_TAGS, clean_tags
from toolcrib.server.admission import Request, admit, judged, served
from toolcrib.server.runtime import Runtime
from toolcrib.store import audit
from toolcrib.store.changes import Change, open_change
from toolcrib.store.records import FORGOTTEN, Record, Scope

MOST_RECORDS = 10_000


def tag(
    runtime: Runtime, caller: Caller, ids: Sequence[str], add: Sequence[str], remove: Sequence[str]
) -> dict[str, Any]:
    """Each memory keeps its other tags, even one that an agent gave it a moment ago."""
    added, removed = clean_tags(add), {each.casefold() for each in clean_tags(remove)}
    if not (added or removed):
        raise ToolError("invalid_arguments", "Give a tag to add or to remove.")

    def retag(change: Change, name: str) -> Record | None:
        memory = change.get(name, MEMORY.name)
        before = MEMORY.fields(memory)["tags"]
        tags = clean_tags([*(each for each in before if each.casefold() not in removed), *added])
        if len(tags) > MOST_TAGS:
            raise ToolError("too_large", f"{memory.id} would have over {MOST_TAGS} tags, so nothing was changed.")
        return MEMORY.revise(change, memory, {"tags": tags}) if tags != before else None

    return _as_one_change(runtime, caller, "records tag", ("write_memory_update", {"id": "many"}), ids, retag)


def restore(runtime: Runtime, caller: Caller, ids: Sequence[str]) -> dict[str, Any]:
    """Bring forgotten records back, whichever changes forgot them."""
    gated_as = ("mutate_memory_undo", {"change_id": "many"})
    return _as_one_change(runtime, caller, "records restore", gated_as, ids, _restored)


def _restored(change: Change, name: str) -> Record | None:
    record = change.get(name, forgotten=True)
    if record.status != FORGOTTEN:
        return None
    kind = kind_of(record)
    earlier = (version.status for version in reversed(change.history(record, first=0)))
    status = next((each for each in earlier if each != FORGOTTEN), kind.statuses[0])
    if kind.displaced and status in kind.current and any(map(kind.is_current, change.by_key(kind.name, record.key))):
        status = kind.displaced
    fields = {name: value for name, value in record.fields.items() if name != "merged_into"}
    return change.put(replace(record, status=status, fields=fields), record)


def _as_one_change(
    runtime: Runtime,
    caller: Caller,
    name: str,
    gated_as: tuple[str, dict[str, str]],
    ids: Sequence[str],
    edit: Callable[[Change, str], Record | None],
) -> dict[str, Any]:
    started, extras = time.perf_counter(), Extras()
    request = Request(served(runtime, gated_as[0], caller), gated_as[1], caller)
    verdict = admit(runtime, judged(runtime, request, extras, can_ask=False), extras, None)
    with open_change(runtime.database, Scope(caller.project, caller.author, caller.session), name) as change:
        edited = [record for each in dict.fromkeys(ids) if (record := edit(change, each))]
        follow(change, edited)
    runtime.recall.note_written()
    audit.append(runtime.database, caller, name, verdict, time.perf_counter() - started, change_id=change.id)
    return {"changed": [record.id for record in edited], "change_id": change.id}
