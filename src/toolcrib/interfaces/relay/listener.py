"""The server's side of the relay: it listens, keeps its note in place, and writes what hooks have left in the spool."""

import hmac
import logging
import os
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Listener
from pathlib import Path
from typing import Any

from toolcrib.interfaces.relay.channel import note_prefix, pack, private_folder
from toolcrib.server.hooks import catch_up, deliver_waiting
from toolcrib.server.runtime import Runtime

_log = logging.getLogger("toolcrib")
_CHORES_EVERY_S = 1.0
_DELIVERY_EVERY_S, _LONGEST_PAUSE_S = 2.0, 30.0  # to a team's server
_PASSWORD_S = 2.0
_EVENT_S = 10.0
_MOST_BYTES = 256 * 1024 * 1024


class Relay:
    """Start it with `runtime.shared(Relay)`. Where it can't listen, hook commands do the work themselves."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._theirs, self._ours = os.urandom(16).hex(), os.urandom(16).hex()
        self._files: list[Path] = []
        self._listener: Listener | None = None
        self._changing = threading.Lock()
        self._closed = threading.Event()
        try:
            self._listen()
        except OSError as problem:
            _log.warning("Hook commands can't reach this server, and will be slower: %s", problem)
        threading.Thread(target=self._do_chores, name="toolcrib-chores", daemon=True).start()
        if runtime.settings.server:
            threading.Thread(target=self._keep_delivering, name="toolcrib-delivery", daemon=True).start()

    def _listen(self) -> None:
        folder = Path(private_folder(create=True))
        _sweep(folder)
        note = folder / f"{note_prefix()}{os.getpid()}-{os.urandom(4).hex()}.note"
        socket, draft = note.with_suffix(".socket"), note.with_suffix(".draft")
        address = rf"\\.\pipe\toolcrib-{os.urandom(16).hex()}" if sys.platform == "win32" else str(socket)
        self._files = [note] if sys.platform == "win32" else [note, socket]
        self._listener = Listener(address, backlog=64)
        draft.write_bytes(pack([str(self._runtime.place.root), address, self._theirs, self._ours]))
        for path in (draft, *self._files[1:]):
            path.chmod(0o600)
        draft.replace(note)
        threading.Thread(target=self._accept, args=[self._listener], name="toolcrib-relay", daemon=True).start()

    def _accept(self, listener: Listener) -> None:
        while listener is self._listener:
            try:
                threading.Thread(target=self._serve, args=[listener.accept()], daemon=True).start()
            except OSError:  # such as too many open files
                self._closed.wait(0.1)

    def _serve(self, line: Any) -> None:
        with line, suppress(OSError, EOFError):
            if not (line.poll(_PASSWORD_S) and hmac.compare_digest(line.recv_bytes(100), self._theirs.encode())):
                return
            line.send_bytes(self._ours.encode())
            if line.poll(_EVENT_S):
                request = line.recv_bytes(_MOST_BYTES)
                from toolcrib.interfaces.relay.answering import answer

                if not self._closed.is_set() and (answered := answer(self._runtime, request)):
                    line.send_bytes(answered)

    def _do_chores(self) -> None:
        while not self._closed.wait(_CHORES_EVERY_S):
            catch_up(self._runtime, for_s=_CHORES_EVERY_S)
            with self._changing, suppress(OSError):
                if not all(path.exists() for path in self._files):  # systems clear old files out of /tmp
                    self._stop_listening()
                    self._listen()

    def _keep_delivering(self) -> None:
        pause_s = _DELIVERY_EVERY_S
        while not self._closed.wait(pause_s):
            is_well = deliver_waiting(self._runtime, _DELIVERY_EVERY_S)
            pause_s = _DELIVERY_EVERY_S if is_well else min(2 * pause_s, _LONGEST_PAUSE_S)

    def _stop_listening(self) -> None:
        listener, self._listener = self._listener, None
        if listener:
            with suppress(OSError):
                listener.close()
        for path in self._files:
            with suppress(OSError):
                path.unlink()
        self._files = []

    def close(self) -> None:
        with self._changing:
            self._closed.set()
            self._stop_listening()


def _sweep(folder: Path) -> None:
    """Remove what servers that were killed have left."""
    for path in folder.glob("*-*-*.*"):
        with suppress(OSError, ValueError, OverflowError):
            if _has_ended(int(path.name.split("-")[1])):
                path.unlink()


def _has_ended(process: int) -> bool:
    if sys.platform == "win32":  # there, `os.kill` would end it
        import _winapi

        try:
            _winapi.CloseHandle(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, process))
        except OSError as problem:
            return not isinstance(problem, PermissionError)
    else:
        try:
            os.kill(process, 0)
        except ProcessLookupError:
            return True
    return False
