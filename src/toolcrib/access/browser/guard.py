"""The rules for a page's requests, and the record of what they stopped."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import httpx2

from toolcrib.access.deadline import Deadline
from toolcrib.access.network import Network, writing_method
from toolcrib.access.reach import Reach
from toolcrib.access.routing import Route, require_web_scheme, site_of
from toolcrib.access.transport import Transport
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import FILE_BYTES, MARKUP_BYTES

OPEN_ENDED_SECONDS = 7 * 86_400  # for a guard that lasts until it is closed
_EXAMPLES = 3
_FAILURES_KEPT = 1000


class WriteBlocked(Exception):
    """A page under a read_ tool tried to write."""


class Guard:
    """Used by the proxy's threads at once. Closing it ends whatever they still have under way."""

    def __init__(self, reach: Reach, seconds: float) -> None:
        self.deadline = Deadline(seconds, "The request", self._check_open)
        self._reach = reach
        self._transport = Transport(max_connections=256, max_keepalive=64)
        self._routes: dict[tuple[str, bytes], Route] = {}
        self._failures: dict[str, ToolError] = {}
        self._sending: list[str] = []
        self._blocked: dict[str, None] = {}
        self._bytes = 0
        self._closed = False
        self._lock = threading.Lock()
        self._in_call = threading.Event()
        self._in_call.set()

    def pause(self) -> None:
        """Between a named tab's calls, its page may go on reading. A write waits for the next call."""
        self._in_call.clear()
        self._reach = replace(self._reach, warnings=[], check_cancelled=lambda: None)
        self._routes, self._failures, self._bytes = {}, {}, 0

    def resume(self, reach: Reach) -> None:
        reach.warnings.extend(warning for warning in self._reach.warnings if warning not in reach.warnings)
        self._reach, self._routes, self._bytes = reach, {}, 0
        self._in_call.set()

    def route(self, url: httpx2.URL, deadline: Deadline) -> Route:
        origin, routes = (url.scheme, url.netloc), self._routes
        if origin not in routes:
            routes[origin] = Network(self._reach).route(url, deadline)
        return routes[origin]

    @contextmanager
    def send(self, request: httpx2.Request) -> Iterator[httpx2.Response]:
        """Send a request if it may be sent. A failure, also one inside the block, is recorded."""
        kind = "WebSocket" if "upgrade" in request.headers else None
        kind = kind or writing_method(request.method, request.headers, request.url)
        if kind and not self._reach.may_write:
            self._blocked[f"{kind} {_short(request.url)}"] = None
            raise WriteBlocked
        while kind and not self._in_call.wait(self.deadline.next_wait()):
            pass
        self._check_open()
        self._failures.pop(_key(request.url), None)  # the browser may be trying again
        self._sending.append(_key(request.url))
        try:
            with self._transport.open(request, self.route(request.url, self.deadline), self.deadline) as response:
                if response.has_redirect_location:
                    require_web_scheme(response.headers["location"])
                yield response
        except ToolError as failure:
            with self._lock:
                failures = self._failures
                failures[_key(request.url)] = failure
                if len(failures) > _FAILURES_KEPT:
                    failures.pop(next(iter(failures.copy())), None)
            raise
        finally:
            self._sending.remove(_key(request.url))
            if self._closed:  # this exchange may have opened a connection since
                self._transport.close()

    def body(self, response: httpx2.Response) -> Iterator[bytes]:
        """The decompressed body, within the limits for one document and for everything that the call loads."""
        markup = "html" in response.headers.get("content-type", "html")
        size = 0
        for chunk in response.iter_bytes():
            size += len(chunk)
            self.count(len(chunk))
            if markup and size > MARKUP_BYTES:
                raise ToolError("too_large", f"The page's HTML is over the limit of {MARKUP_BYTES:,} bytes.")
            yield chunk

    def count(self, size: int) -> None:
        self.deadline.remaining()
        with self._lock:
            self._bytes += size
        if self._bytes > FILE_BYTES:
            raise ToolError("too_large", f"The page loads more than the limit of {FILE_BYTES:,} bytes.")

    def failure_of(self, url: str) -> ToolError | None:
        try:
            return self._failures.get(_key(httpx2.URL(url))) if self._failures else None
        except (httpx2.InvalidURL, ValueError):
            return None

    def is_sending(self, url: str) -> bool:
        try:
            return _key(httpx2.URL(url)) in self._sending
        except (httpx2.InvalidURL, ValueError):
            return False

    def why_stopped(self, method: str, url: str) -> str | None:
        """The cause of what the browser sees only as a dropped connection."""
        with suppress(httpx2.InvalidURL, ValueError):
            if f"{method} {_short(httpx2.URL(url))}" in self._blocked:
                return "Blocked under a read_ tool."
        failure = self.failure_of(url)
        return failure.message if failure else None

    def report(self) -> None:
        """Tell the caller what the page did not get."""
        if blocked := list(self._blocked):
            self._reach.notice(
                f"Blocked under a read_ tool: {_some(blocked)}. If the page needs them, "
                "use mutate_sensory_interact, which takes an empty list of actions too."
            )
        failures = [failure for url, failure in self._failures.copy().items() if not url.endswith("/favicon.ico")]
        for refused, opening in ((True, "Blocked some"), (False, "Could not load some")):
            reasons = [each.message for each in failures if (each.code == "permission_denied") == refused]
            if reasons:
                self._reach.notice(f"{opening} of the page's requests: {_some(list(dict.fromkeys(reasons)))}")

    def close(self) -> None:
        self._closed = True
        self._transport.close()

    def _check_open(self) -> None:
        if self._closed:
            raise ToolError("timeout", "The call is over.")


def _key(url: httpx2.URL) -> str:
    return site_of(url) + url.raw_path.decode("ascii").removesuffix("?")


def _short(url: httpx2.URL) -> str:
    return f"{url.netloc.decode('ascii')}{url.raw_path.decode('ascii').partition('?')[0]}"[:100]


def _some(items: list[str]) -> str:
    more = f" (and {len(items) - _EXAMPLES} more)" if len(items) > _EXAMPLES else ""
    return "; ".join(item[:250] for item in items[:_EXAMPLES]) + more
