"""`toolcrib purge`. It has no undo, so it is a person's command and no tool."""

import time

from toolcrib.capture.storing import bar_from_return
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.kinds import follow
from toolcrib.server.hooks import empty_spool
from toolcrib.server.runtime import Runtime
from toolcrib.store import audit
from toolcrib.store.changes import open_change
from toolcrib.store.purge import clear_derived_files, erase
from toolcrib.store.records import Scope


def purge(runtime: Runtime, caller: Caller, ids: list[str], forgotten: bool) -> list[str]:
    if caller.mode == "auto":
        raise ToolError("permission_denied", "Auto mode erases nothing. A person can pass --mode interactive.")
    started = time.perf_counter()
    empty_spool(runtime)
    with open_change(runtime.database, Scope(caller.project, caller.author, caller.session), "purge") as change:
        records = [change.get(name, forgotten=True) for name in ids]
        records += change.forgotten() if forgotten else []
        records += follow(change, records, erasing=True)
        erase(change, records)
        bar_from_return(change, records)
    clear_derived_files(runtime.settings.home)
    runtime.database.scrub()
    audit.append(runtime.database, caller, "purge", "allowed", time.perf_counter() - started)
    return list(dict.fromkeys(record.id for record in records))
