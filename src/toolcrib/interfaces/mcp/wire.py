"""The process's stdin and stdout, taken for the protocol alone.

The SDK's own claim ends before the process does, so a buffered `print` would still reach the client, and its
reader can't be interrupted. These stand in for its two files.
"""

import asyncio
import json
import os
import re
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import suppress

from pydantic_core import from_json

from toolcrib.core.arguments import well_formed
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import NESTING_DEPTH, REQUEST_BYTES
from toolcrib.server.replies import error_reply

# Escapes can make a line several times as long as the arguments in it, which dispatch measures exactly.
_LINE_BYTES = 4 * REQUEST_BYTES
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_REQUEST_ID = rb'"id"\s*:\s*(-?\d{1,19}|"[\w.:-]{1,200}")'


class Wire:
    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        with open(os.devnull, "rb") as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        self._writing = threading.Lock()

    async def __aiter__(self) -> AsyncIterator[str]:
        lines: asyncio.Queue[str | None] = asyncio.Queue()
        threading.Thread(target=self._read, args=(asyncio.get_running_loop(), lines), daemon=True).start()
        while (line := await lines.get()) is not None:
            yield line

    async def write(self, text: str) -> None:
        self._send(text)

    async def flush(self) -> None:
        """Each write is flushed already."""

    def _send(self, text: str) -> None:
        with self._writing, suppress(OSError):  # the client is gone, and stdin is about to end
            self._output.write(text.encode())
            self._output.flush()

    def _read(self, loop: asyncio.AbstractEventLoop, lines: "asyncio.Queue[str | None]") -> None:
        with suppress(OSError):
            while line := self._input.readline(_LINE_BYTES):
                if len(line) == _LINE_BYTES and not line.endswith(b"\n"):
                    self._refuse(line, f"A request may take {REQUEST_BYTES:,} bytes.")
                elif _is_too_deep_to_parse(line):
                    self._refuse(line, f"The arguments are nested more than {NESTING_DEPTH} deep.")
                elif line.strip():
                    loop.call_soon_threadsafe(lines.put_nowait, _readable(line.decode("utf-8-sig", "replace")))
        loop.call_soon_threadsafe(lines.put_nowait, None)

    def _refuse(self, start: bytes, limit: str) -> None:
        head, tail = start[:300].split(b'"params"')[0], start[-300:]
        while not tail.endswith(b"\n") and (more := self._input.readline(1 << 20)):
            tail = (tail + more)[-300:]
        # Clients put the id before the parameters or last.
        if found := re.search(_REQUEST_ID, head) or re.search(_REQUEST_ID + rb"[^{}]*\}\s*$", tail):
            text = error_reply(ToolError("too_large", limit)).text
            result = {"content": [{"type": "text", "text": text}], "isError": True, "resultType": "complete"}
            self._send(f'{{"jsonrpc":"2.0","id":{found[1].decode()},"result":{json.dumps(result)}}}\n')


def _is_too_deep_to_parse(line: bytes) -> bool:
    """The SDK's parse error would not say why, and may lack the id that the client waits for."""
    try:
        if line.count(b"{") + line.count(b"[") > NESTING_DEPTH:
            from_json(line)
    except ValueError as problem:
        return "recursion limit" in str(problem)
    return False


def _readable(line: str) -> str:
    """Mend half a surrogate pair, as left by a client that cut an emoji in two. The SDK would refuse the call."""
    if _SURROGATE_ESCAPE.search(line):
        with suppress(ValueError, RecursionError):
            return well_formed(json.dumps(json.loads(line), ensure_ascii=False))
    return line
