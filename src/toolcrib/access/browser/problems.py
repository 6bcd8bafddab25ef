"""What went wrong in a page since it was last asked: console errors and warnings, and failed requests."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from playwright.async_api import BrowserContext, ConsoleMessage, Request, Response, WebError

from toolcrib.core.text import both_ends

_TEXT_CHARS = 500
_URL_CHARS = 300
_FRAMES = 6
_OWN_FRAMES = ("toolcrib-watch.js", "UtilityScript.")
_CANCELLED = ("net::ERR_ABORTED", "NS_BINDING_ABORTED")  # by the page itself, or by leaving it


class Tally:
    """Distinct entries with their counts. Past the limit it keeps the first, often the cause, and the latest."""

    def __init__(self, what: str, limit: int) -> None:
        self._what, self._limit = what, limit
        self._counts: Counter[tuple[tuple[str, object], ...]] = Counter()
        self._dropped = 0
        self._lock = threading.Lock()  # a call that timed out takes the entries from its own thread

    def add(self, **entry: object) -> None:
        with self._lock:
            self._counts[tuple(entry.items())] += 1
            if len(self._counts) > self._limit:
                self._dropped += self._counts.pop(list(self._counts)[self._limit // 2])

    def take(self, notice: Callable[[str], None]) -> list[dict[str, Any]]:
        with self._lock:
            counts, dropped, self._counts, self._dropped = self._counts, self._dropped, Counter(), 0
        if dropped:
            notice(f"Left out {dropped:,} more {self._what}, between the first and the latest.")
        return [dict(entry) | ({"count": count} if count > 1 else {}) for entry, count in counts.items()]


class Problems:
    def __init__(self, context: BrowserContext, why_stopped: Callable[[Request], str | None]) -> None:
        self._why_stopped = why_stopped
        self._errors = Tally("console errors", 10)
        self._warnings = Tally("console warnings", 5)
        self._requests = Tally("failed requests", 15)
        context.on("console", self._logged)
        context.on("weberror", self._thrown)
        context.on("response", self._answered)
        context.on("requestfailed", self._failed)

    def take(self, notice: Callable[[str], None]) -> dict[str, Any]:
        return {
            "console": self._errors.take(notice) + self._warnings.take(notice),
            "failed_requests": self._requests.take(notice),
        }

    def _logged(self, message: ConsoleMessage) -> None:
        if message.type not in ("error", "assert", "warning") or message.text.startswith("Failed to load resource:"):
            return
        text, frames = _split(message.text)  # a logged Error brings its stack along
        level, tally = ("warning", self._warnings) if message.type == "warning" else ("error", self._errors)
        tally.add(level=level, text=text, stack=frames or _place(message.location))

    def _thrown(self, thrown: WebError) -> None:
        error = thrown.error
        text = f"Uncaught {error.name}: {error.message}" if error.name else f"Uncaught {error.message}"
        stack = _split(error.stack or "")[1] or _place(thrown.location)
        self._errors.add(level="error", text=_cut(text, _TEXT_CHARS), stack=stack)

    def _answered(self, response: Response) -> None:
        if response.status >= 400:
            self._add(response.request, status=response.status)

    def _failed(self, request: Request) -> None:
        if request.failure not in (*_CANCELLED, "net::ERR_HTTP_RESPONSE_CODE_FAILURE"):
            self._add(request, status=None, error=_cut(self._why_stopped(request) or request.failure or "", _URL_CHARS))

    def _add(self, request: Request, **outcome: object) -> None:
        if not request.url.endswith("/favicon.ico"):
            self._requests.add(method=request.method[:20], url=_cut(request.url, _URL_CHARS), **outcome)


def _split(text: str) -> tuple[str, str]:
    """A message, and the top of the stack that follows it."""
    message, *frames = text.split("\n    at ")
    shown = [frame for frame in frames if not any(own in frame for own in _OWN_FRAMES)][:_FRAMES]
    return _cut(message, _TEXT_CHARS), "\n".join(f"at {_cut(frame, _URL_CHARS)}" for frame in shown)


def _place(location: Mapping[str, Any]) -> str:
    if not location.get("url"):
        return ""
    return f"at {_cut(location['url'], _URL_CHARS)}:{location['line'] + 1}:{location['column'] + 1}"


def _cut(text: str, most: int) -> str:
    """From the middle, since a frame ends with its line number."""
    return both_ends(text, most, tail=40)
