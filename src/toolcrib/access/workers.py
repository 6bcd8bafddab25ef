"""Runs parsers in worker processes, which can be timed out, capped and killed while the server goes on answering."""

import atexit
import pickle
import queue
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Protocol, cast

import psutil

from toolcrib.access.deadline import Deadline
from toolcrib.access.environment import minimal_environment
from toolcrib.access.worker import Job
from toolcrib.core.errors import ToolError
from toolcrib.core.extras import missing_extra
from toolcrib.core.limits import PARSER_BYTES, PARSER_SECONDS
from toolcrib.core.packed import Packed

IDLE_SECONDS = 120.0
_GROWN_BYTES = 250_000_000
_AT_ONCE = 3
_WATCH_SECONDS = 0.05
_HEARTBEAT_SECONDS = 2
# -I keeps the project's folder and PYTHON* variables out of the imports. The path is the server's own instead.
_START = "import sys; sys.path[:] = sys.argv[1:]; from toolcrib.access.worker import main; main()"


class Call(Job, Protocol):
    def check_cancelled(self) -> None: ...


def isolated(call: Call, parser: str, *arguments: Any) -> Any:
    """The result of `function(job, *arguments)` in a worker, where `parser` is "module:function".

    It goes by name so that the server never imports the parser's libraries. Give it content, never a path or a URL:
    the gate is on this side. It returns plain data, whose very long texts and lists come back `Packed`.
    """
    deadline = Deadline(PARSER_SECONDS, "Parsing", call.check_cancelled)
    while not _POOL.slots.acquire(timeout=deadline.next_wait()):
        pass
    try:
        worker = _POOL.take()
        try:
            kind, *told = worker.run(call, deadline, parser, arguments)
        except BaseException:
            worker.end()
            raise
        if kind in ("result", "refusal") and worker.memory() < _GROWN_BYTES:
            _POOL.keep(worker)
        else:
            worker.end()
    finally:
        _POOL.slots.release()
    if kind == "result":
        return told[0]
    raise _failure(parser, kind, told)


def _failure(parser: str, kind: str, told: list[Any]) -> Exception:
    if kind == "refusal":
        return ToolError(told[0], told[1], **told[2])
    if kind == "missing":
        extra = parser.removeprefix("toolcrib.modules.").partition(".")[0]
        return missing_extra(extra, ImportError(told[0], name=told[1]))
    if kind == "exhausted":
        return ToolError("too_large", "The system ran out of memory while parsing that. Try a smaller part of it.")
    if kind == "ended":
        return ToolError(
            "unsupported", f"The parser crashed on that input, or ran out of memory (exit status {told[0]})."
        )
    return RuntimeError(f"in the worker: {told[0]}")


class _PlainDataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """A worker that its input took over must not be able to make the server run anything."""
        if (module, name) != (Packed.__module__, Packed.__name__):
            raise pickle.UnpicklingError(f"{module}.{name} is not plain data")
        return Packed


class _Worker:
    def __init__(self) -> None:
        self.idle_since = 0.0
        self._requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._process: subprocess.Popen[bytes] | None = None
        self._members: list[psutil.Process] = []
        self._has_answered = False
        self._started = threading.Event()
        self._thread = threading.Thread(target=self._run_process, daemon=True, name="toolcrib-worker")
        self._thread.start()
        self._started.wait()
        if not self._process:
            raise ToolError("upstream_error", f"Can't start a process for the parser: {self._replies.get()}")
        _RUNNING.add(self)

    def run(self, call: Call, deadline: Deadline, parser: str, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        """The job's last message."""
        self._requests.put((parser, arguments, deadline.remaining()))
        began = watched = beaten = time.monotonic()
        reports_progress = False
        while True:
            with suppress(queue.Empty):
                message: tuple[Any, ...] = self._replies.get(timeout=_WATCH_SECONDS)
                if message[0] == "notice":
                    call.notice(message[1])
                elif message[0] == "progress":
                    reports_progress = True
                    call.progress(*message[1:])
                else:
                    with suppress(psutil.Error):
                        self._processes()
                    self._has_answered = True
                    return message
            deadline.remaining()
            if (now := time.monotonic()) - watched >= _WATCH_SECONDS:
                watched = now
                if self.memory() > PARSER_BYTES:
                    limit = f"{PARSER_BYTES // 1_000_000:,} MB"
                    raise ToolError(
                        "too_large", f"Parsing that takes over {limit} of memory. Try a smaller part of it."
                    )
            if not reports_progress and now - beaten >= _HEARTBEAT_SECONDS:
                beaten = now
                call.progress(round(now - began, 1), message="Parsing")

    def is_alive(self) -> bool:
        return bool(self._process and self._process.poll() is None)

    def memory(self) -> int:
        with suppress(psutil.Error):
            return sum(int(each.memory_info().rss) for each in self._processes())
        return 0

    def end(self) -> None:
        with suppress(psutil.Error):
            for each in reversed(self._processes()):
                each.kill()
        self._requests.put(None)
        self._thread.join(5)
        _RUNNING.discard(self)

    def _processes(self) -> list[psutil.Process]:
        if not (self._process and self.is_alive()):
            return []
        if not self._members:
            self._members = [psutil.Process(self._process.pid)]
        if sys.platform == "win32" and not self._has_answered:
            # A virtual environment's python.exe only starts the real one. Looking for that is slow.
            self._members[1:] = self._members[0].children()
        return self._members

    def _run_process(self) -> None:
        """Does all that can block. It also starts the process, since Linux kills a worker when that thread ends."""
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-c", _START, *(str(Path(entry).absolute()) for entry in sys.path if entry)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=Path(sys.executable).anchor,
                env=minimal_environment() | {"OPENBLAS_NUM_THREADS": "1"},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as problem:
            self._replies.put(problem)
            return
        finally:
            self._started.set()
        with suppress(OSError), self._process as process:
            try:
                while self._relay(cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)):
                    pass
            except (OSError, EOFError):
                self._replies.put(("ended", process.wait()))
            except Exception as problem:  # a reply that can't be read, perhaps because the worker died in it
                try:
                    self._replies.put(("ended", process.wait(0.2)))
                except subprocess.TimeoutExpired:
                    self._replies.put(("fault", repr(problem)))

    def _relay(self, requests: IO[bytes], replies: IO[bytes]) -> bool:
        if (request := self._requests.get()) is None:
            return False
        pickle.dump(request, requests)
        requests.flush()
        while True:
            self._replies.put(message := _PlainDataUnpickler(replies).load())
            if message[0] not in ("notice", "progress"):
                return True


class _Pool:
    """Keeps one worker warm. It holds nothing of a caller's, so the whole process shares it."""

    def __init__(self) -> None:
        self.slots = threading.Semaphore(_AT_ONCE)
        self._changed = threading.Condition()
        self._warm: _Worker | None = None
        self._watched = False

    def take(self) -> _Worker:
        with self._changed:
            worker, self._warm = self._warm, None
        if worker and worker.is_alive():
            return worker
        if worker:
            worker.end()
        return _Worker()

    def keep(self, worker: _Worker) -> None:
        worker.idle_since = time.monotonic()
        with self._changed:
            spare, self._warm = self._warm, worker
            if not self._watched:
                self._watched = True
                threading.Thread(target=self._retire_when_idle, daemon=True).start()
        if spare:
            spare.end()

    def retire(self) -> None:
        with self._changed:
            if self._warm:
                self._warm.end()
            self._warm = None
            self._changed.notify_all()

    def _retire_when_idle(self) -> None:
        with self._changed:
            while self._warm and (left := self._warm.idle_since + IDLE_SECONDS - time.monotonic()) > 0:
                self._changed.wait(left)
            self.retire()
            self._watched = False


_POOL = _Pool()
_RUNNING: set[_Worker] = set()


@atexit.register
def end_all() -> None:
    """End the warm worker, and those at work."""
    _POOL.retire()
    for worker in _RUNNING.copy():
        worker.end()
