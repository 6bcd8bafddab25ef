"""The process in which parsers run. It does one job at a time, and is handed only that job's arguments."""

import faulthandler
import importlib
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Protocol

from toolcrib.core.errors import ToolError
from toolcrib.core.packed import packed

_GRACE_SECONDS = 5
_PR_SET_PDEATHSIG = 1


class Job(Protocol):
    """All that a parser is handed besides its input. It is given no way to files, the network or the store."""

    def notice(self, text: str) -> None: ...

    def progress(self, done: float, total: float | None = None, message: str = "") -> None: ...


class _Reporter:
    def __init__(self, replies: BinaryIO) -> None:
        self._replies = replies

    def send(self, *message: Any) -> None:
        self._replies.write(pickle.dumps(message))
        self._replies.flush()

    def notice(self, text: str) -> None:
        self.send("notice", text)

    def progress(self, done: float, total: float | None = None, message: str = "") -> None:
        self.send("progress", done, total, message)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server to act on
    _tie_to_parent()
    requests, reporter = os.fdopen(os.dup(0), "rb"), _Reporter(os.fdopen(os.dup(1), "wb"))
    # A library that prints or reads must not touch the pipes.
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    while True:
        _work(reporter, *jobs.get())


def _tie_to_parent() -> None:
    """Linux can end this process with its parent whatever it is doing, and take it first when memory runs out."""
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            Path("/proc/self/oom_score_adj").write_bytes(b"1000")


def _listen(requests: BinaryIO, jobs: queue.SimpleQueue[Any]) -> None:
    try:
        while True:
            jobs.put(pickle.load(requests))
    finally:  # the server is gone
        os._exit(0)


def _work(reporter: _Reporter, parser: str, arguments: tuple[Any, ...], seconds: float) -> None:
    # Native code can keep the listener from seeing that the server is gone. This timer needs no Python to fire.
    faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True)
    module, _, name = parser.partition(":")
    try:
        try:
            function = getattr(importlib.import_module(module), name)
        except OSError as problem:  # a native library that won't load
            raise ImportError(str(problem)) from problem
        reporter.send("result", packed(function(reporter, *arguments)))
    except ToolError as problem:
        reporter.send("refusal", problem.code, problem.message, problem.details)
    except ImportError as problem:
        reporter.send("missing", str(problem), problem.name)
    except MemoryError:
        reporter.send("exhausted")
    except BaseException:  # a native library's panic is no Exception
        reporter.send("fault", traceback.format_exc())
    faulthandler.cancel_dump_traceback_later()
