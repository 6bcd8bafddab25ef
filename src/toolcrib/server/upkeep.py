"""The daily backup, which servers and a person's commands take. A hook never does."""

import sqlite3
import sys
import threading
import time

from toolcrib.core.errors import ToolError
from toolcrib.server.runtime import Runtime
from toolcrib.store.backups import Backups

_FIRST_LOOK_S = 3  # after a session's first hooks
_LOOKS_APART_S = 600


def keep_backups(runtime: Runtime) -> None:
    try:
        if runtime.settings.server:
            return
        if not runtime.store_file or runtime.store_file.exists():
            Backups(runtime.database, runtime.settings).keep_up()
    except (ToolError, OSError, sqlite3.Error) as problem:
        print(f"toolcrib: today's backup failed. {getattr(problem, 'message', problem)}", file=sys.stderr)


def keep_backups_while_serving(runtime: Runtime) -> None:
    def look() -> None:
        time.sleep(_FIRST_LOOK_S)
        while True:
            keep_backups(runtime)
            time.sleep(_LOOKS_APART_S)

    threading.Thread(target=look, name="backups", daemon=True).start()
