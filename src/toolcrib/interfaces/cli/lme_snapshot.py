"""Brings in lme's snapshot, the first time that toolcrib starts with `--compat lme`."""

import hashlib
from contextlib import suppress

from toolcrib.core.gate import judge
from toolcrib.core.inventory import inventory
from toolcrib.core.lme_settings import snapshot_path
from toolcrib.interfaces.cli.common import say
from toolcrib.server.dispatch import dispatch
from toolcrib.server.runtime import Runtime

_TOOL = "write_memory_import"


def import_snapshot_once(runtime: Runtime) -> None:
    settings = runtime.settings
    if "lme" not in settings.compat or not (path := snapshot_path()):
        return
    # Without this mark, a memory that was purged since would come back at the next start.
    mark = settings.home / "imported" / hashlib.sha256(ascii((path, settings.store)).encode()).hexdigest()[:16]
    if mark.exists():
        return
    if judge(inventory()[_TOOL], settings.mode, settings.rules).action not in ("run", "warn"):
        _say(f"{path} was not imported, because this mode doesn't allow the write. Run `toolcrib import` on it.")
        return
    reply = dispatch(
        runtime, _TOOL, {"file_path": str(path), "scope": "global"}, runtime.local_caller("cli"), whole=True
    )
    if reply.is_error:
        _say(f"lme's snapshot was not imported: {reply.body['message']}")
        return
    _say(f"imported {reply.body['imported']} memories from {path}, and skipped {reply.body['skipped_count']} entries.")
    with suppress(OSError):  # the import is then repeated, and adds nothing
        mark.parent.mkdir(exist_ok=True)
        mark.touch()


def _say(text: str) -> None:
    say(f"toolcrib: {text}")
