"""Hook events in Claude Code's shape, and services that fall silent."""

import json
import queue
import socket
import threading
import time
from contextlib import suppress


def failure(cwd, error="KeyError: 'cents'", session="s1"):
    output = f"Exit code 1\nTraceback (most recent call last):\n{error}"
    ran = {"tool_name": "Bash", "tool_input": {"command": "python app.py"}, "error": output}
    return {"hook_event_name": "PostToolUseFailure", "session_id": session, "cwd": str(cwd)} | ran


def prompt(cwd, text, session="s1"):
    return {"hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": str(cwd), "prompt": text}


def told(output):
    """What the model reads, from a hook's stdout or a hook tool's result."""
    body = json.loads(output or "{}") if isinstance(output, str) else output
    return body.get("hookSpecificOutput", {}).get("additionalContext", "")


def occurrences(crib):
    """How often each logged error has happened."""
    rows = crib.runtime.database.rows("SELECT fields FROM records WHERE kind = 'error'")
    return [json.loads(fields)["occurrence_count"] for (fields,) in rows]


class Gateway:
    """Forwards a loopback port to another. While `flowing` is clear, it takes everything and passes nothing on."""

    def __init__(self, port, round_trip_s=0.0):
        self.round_trip_s = round_trip_s
        self.round_trips, self._asking = 0, set()
        self._target, self._open = ("127.0.0.1", port), []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.flowing = threading.Event()
        self.flowing.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = [self._listener.accept()[0], socket.create_connection(self._target)]
                self._open += ends
                for end in ends:
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                time.sleep(2 * self.round_trip_s)  # for TCP's handshake and TLS's
                for way in ((*ends, True), (*ends[::-1], False)):
                    threading.Thread(target=self._forward, args=way, daemon=True).start()

    def _forward(self, source, sink, is_request):
        """Each piece is delayed from its own arrival, so that several can be on their way."""
        pieces = queue.SimpleQueue()
        threading.Thread(target=self._deliver, args=(pieces, sink), daemon=True).start()
        with suppress(OSError):
            while (data := source.recv(65536)) and self.flowing.wait():
                if not is_request and sink in self._asking:
                    self._asking.discard(sink)
                    self.round_trips += 1
                elif is_request:
                    self._asking.add(source)
                pieces.put((time.monotonic() + self.round_trip_s / 2, data))
        pieces.put(None)

    def _deliver(self, pieces, sink):
        with suppress(OSError):
            for due, data in iter(pieces.get, None):
                time.sleep(max(due - time.monotonic(), 0))
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.flowing.set()
        for each in (self._listener, *self._open):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()
