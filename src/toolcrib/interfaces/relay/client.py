"""The thin side of a hook command. It may take little longer than Python's own start, so it imports next to nothing."""

import os
import sys
import time

from toolcrib.interfaces.relay.channel import note_prefix, pack, private_folder, unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ID_VARIABLE = "TOOLCRIB_HOOK_ATTEMPT"  # by which the launcher passes its attempt on
_GREETING_S = 0.25  # for all servers together; one that takes longer is stopped or overloaded
_ANSWER_S = 5.0


class Attempt:
    """One run of the command. Its id keeps the event from being written twice, if a server dies while handling it."""

    def __init__(self) -> None:
        self.began = time.monotonic()
        self.id = os.environ.get(ID_VARIABLE) or f"{os.getpid()}-{time.time_ns()}"
        self.read: bytes | None = None

    def stdin(self) -> bytes:
        if self.read is None:
            self.read = sys.stdin.buffer.read()
        return self.read

    def hand_over(self, words: "list[str]") -> bool:
        """Have a server answer `toolcrib hook WORDS`. False when none did, and the event is still to be handled."""
        if ID_VARIABLE in os.environ or "-h" in words or "--help" in words:
            return False
        greeting_left_s = _GREETING_S
        for _, address, ours, theirs in _servers():
            asked, line = time.monotonic(), None
            try:
                line = _connect(address)
                line.send_bytes(ours.encode())
                # The event is sent only to a server that is awake, so that none finds it later and handles it too.
                if line.poll(greeting_left_s) and line.recv_bytes() == theirs.encode() and self._ask(line, words):
                    return True
            except (OSError, EOFError, ValueError):
                pass
            finally:
                if line:
                    line.close()
            if (greeting_left_s := greeting_left_s - (time.monotonic() - asked)) <= 0:
                break
        return False

    def _ask(self, line: "Any", words: "list[str]") -> bool:
        variables = [f"{name}={value}" for name, value in os.environ.items()]
        line.send_bytes(pack([self.id, os.getcwd(), str(len(words)), *words, *variables], self.stdin()))
        if not line.poll(_ANSWER_S):
            return False
        complaints, output = unpack(line.recv_bytes())  # a server that isn't the right one hangs up
        for stream, text in ((sys.stdout, output), (sys.stderr, "\n".join(complaints).encode("utf-8", "replace"))):
            if text:
                stream.buffer.write(text + b"\n")
                stream.flush()
        return True


def _servers() -> "list[list[str]]":
    """Their notes. Those whose project holds this folder come first, though the event may name another."""
    try:
        folder, prefix, here = private_folder(), note_prefix(), os.getcwd() + os.sep
        names = [name for name in os.listdir(folder) if name.startswith(prefix) and name.endswith(".note")]
    except OSError:
        return []
    notes = []
    for name in sorted(names):
        try:
            with open(os.path.join(folder, name), "rb") as file:
                notes.append(unpack(file.read())[0])
        except (OSError, ValueError):
            continue
    return sorted((note for note in notes if len(note) == 4), key=lambda note: not here.startswith(note[0] + os.sep))


def _connect(address: str) -> "Any":
    if sys.platform == "win32":
        from multiprocessing.connection import Client

        return Client(address)
    else:  # noqa: RET505 - for mypy, which checks each platform's branch alone
        return _UnixLine(address)


if sys.platform != "win32":
    import _socket

    class _UnixLine:
        """Speaks as `multiprocessing.connection` does. Importing that would take as long as the whole hook."""

        def __init__(self, address: str) -> None:
            self._socket = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
            try:
                self._socket.settimeout(_GREETING_S)
                self._socket.connect(address)
            except OSError:
                self.close()
                raise

        def send_bytes(self, message: bytes) -> None:
            self._socket.settimeout(_ANSWER_S)
            self._socket.sendall(len(message).to_bytes(4, "big") + message)

        def poll(self, seconds: float) -> bool:
            """The wait itself is left to `recv_bytes`."""
            self._socket.settimeout(seconds)
            return True

        def recv_bytes(self) -> bytes:
            return self._exactly(int.from_bytes(self._exactly(4), "big"))

        def _exactly(self, count: int) -> bytes:
            received = b""
            while len(received) < count:
                if not (part := self._socket.recv(count - len(received))):
                    raise EOFError
                received += part
            return received

        def close(self) -> None:
            self._socket.close()
