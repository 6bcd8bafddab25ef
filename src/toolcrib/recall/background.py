"""One thread for work that no caller should wait for."""

import threading
from collections.abc import Callable

from toolcrib.core.errors import ToolError

_FIRST_DELAY_S = 0.5  # a command or a hook has ended by then, and leaves the work to the next search
_DELAY_S = 0.05  # gathers a burst of writes into one batch
_LONGEST_RETRY_S = 60.0
_CLOSING_S = 3.0


class Background:
    def __init__(self, chore: Callable[[], None]) -> None:
        """`chore` runs after each `wake`, and again later while it raises `ToolError`."""
        self._chore = chore
        self._woken = threading.Event()
        self._closed = threading.Event()
        self._starting = threading.Lock()
        self._thread: threading.Thread | None = None
        self.on_network = False  # set by the chore: an exit doesn't wait for it then

    def wake(self) -> None:
        self._woken.set()
        with self._starting:
            if not self._thread and not self.stopped():
                self._thread = threading.Thread(target=self._run, name="toolcrib-recall", daemon=True)
                self._thread.start()

    def stopped(self) -> bool:
        return self._closed.is_set()

    def _run(self) -> None:
        delay, retry = _FIRST_DELAY_S, None
        while not self._closed.wait(delay):
            self._woken.clear()
            try:
                self._chore()
                delay, retry = _DELAY_S, None
            except ToolError:  # the next search meets it too, and reports it
                delay, retry = 1.0, min(2 * (retry or 0.5), _LONGEST_RETRY_S)
            except Exception:
                import logging  # slow to import, and seldom needed

                logging.getLogger("toolcrib").exception("Embedding in the background failed")
            if not self.stopped():
                self._woken.wait(retry)

    def close(self) -> None:
        self._closed.set()
        self._woken.set()
        # Python must not shut down under a thread that is inside the model.
        if self._thread and not self.on_network:
            self._thread.join(_CLOSING_S)
