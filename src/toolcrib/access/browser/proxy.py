"""The proxy that is a browser's only way out.

Playwright's own interception misses redirect hops, workers and beacons. A proxy sees them all, and by
ending TLS itself it also sees the method and the size of an https exchange.
"""

import re
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from itertools import chain
from socketserver import ThreadingTCPServer
from typing import Any

import httpcore2
import httpx2

from toolcrib.access.browser.certificate import proxy_tls_context
from toolcrib.access.browser.guard import Guard, WriteBlocked
from toolcrib.access.transport import DEFAULT_HEADERS
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import REQUEST_BYTES

BLANK_PATH = "/.toolcrib-blank"  # answered by the proxy itself, on any host
_BLANK = b"<!doctype html><link rel=icon href=data:,>"
_TLS_HANDSHAKE = b"\x16"
_NOT_SENT_ON = ("proxy-connection", "proxy-authorization", "accept-encoding")
# A tab is reused, and a page under development must never come from its cache.
_NOT_SENT_BACK = (b"content-length", b"content-encoding", b"transfer-encoding", b"cache-control", b"alt-svc")
_UNLABELLED_TEXT = re.compile(r"text/(html|plain|markdown)", re.IGNORECASE)
_RELAY_POLL_SECONDS = 0.01


class Proxy(ThreadingTCPServer):
    """Listens on loopback, and serves a request only while a call or a named tab has set `guard`."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Connection)
        self.guard: Guard | None = None
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self._serve, name="toolcrib-proxy", daemon=True).start()

    def _serve(self) -> None:
        with self:
            self.serve_forever()

    def stop(self) -> None:
        self.guard = None
        threading.Thread(target=self.shutdown, daemon=True).start()  # it waits for the next poll


class _Connection(BaseHTTPRequestHandler):
    """A refused or failed request has its connection dropped, which a page sees as a network error."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 120
    server: Proxy
    _origin = ""  # inside a tunnel, where requests name only a path

    def handle(self) -> None:
        with suppress(OSError, ValueError, httpx2.InvalidURL, ToolError, WriteBlocked):
            super().handle()

    def finish(self) -> None:
        super().finish()
        self.connection.close()

    def do_CONNECT(self) -> None:
        if self._origin:
            raise ConnectionAbortedError
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        secure = self.connection.recv(1, socket.MSG_PEEK) == _TLS_HANDSHAKE  # ws:// is tunnelled too
        self._origin = f"{'https' if secure else 'http'}://{self.path}"
        self.close_connection = False
        if secure:
            super().finish()
            self.request = proxy_tls_context().wrap_socket(self.connection, server_side=True)
            self.setup()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("do_"):
            return self._forward
        raise AttributeError(name)

    def _forward(self) -> None:
        if self.path.endswith(BLANK_PATH):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(_BLANK), _BLANK))
            return
        guard, length = self.server.guard, int(self.headers.get("content-length", 0))
        if not guard or not 0 <= length <= REQUEST_BYTES or "transfer-encoding" in self.headers:
            raise ConnectionAbortedError
        # The request line's own target: `self.path` has had a leading // collapsed.
        url = httpx2.URL(self._origin + self.requestline.split()[1])
        if url.scheme not in ("http", "https"):
            raise ConnectionAbortedError
        headers = [
            (name.encode("latin-1"), value.encode("latin-1"))
            for name, value in self.headers.items()
            if name.lower() not in _NOT_SENT_ON
        ]
        headers.append((b"Accept-Encoding", DEFAULT_HEADERS["Accept-Encoding"].encode()))
        request = httpx2.Request(self.command, url, headers=headers, content=self.rfile.read(length))
        try:
            with guard.send(request) as response:
                self._answer(response, guard)
        except WriteBlocked:
            if "upgrade-insecure-requests" not in self.headers:
                raise
            # That header marks a navigation. "No content" leaves the page that sent the form in place.
            self.wfile.write(b"HTTP/1.1 204 No Content\r\n\r\n")

    def _answer(self, response: httpx2.Response, guard: Guard) -> None:
        status = response.status_code
        has_body = self.command != "HEAD" and status not in (101, 204, 304)
        chunks = guard.body(response) if has_body else iter(())
        if _UNLABELLED_TEXT.fullmatch(kind := response.headers.get("content-type", "")):
            # Browsers take such text for windows-1252. Today it is UTF-8, unless it says or shows otherwise.
            start = next(chunks, b"")
            if (
                not ("html" in kind and b"charset" in start.lower())
                and "\ufffd" not in start.decode(errors="replace")[:-1]
            ):
                response.headers["content-type"] = f"{kind}; charset=utf-8"
            chunks = chain([start] if start else [], chunks)
        lines = [
            b"HTTP/1.1 %d %s" % (status, response.extensions.get("reason_phrase", b"")),
            *(b"%s: %s" % pair for pair in response.headers.raw if pair[0].lower() not in _NOT_SENT_BACK),
            b"Cache-Control: no-store",
            *([b"Transfer-Encoding: chunked"] if has_body else []),
        ]
        self.wfile.write(b"\r\n".join(lines) + b"\r\n\r\n")
        if status == 101:
            self.close_connection = True
            self._relay(response.extensions["network_stream"], guard)
            return
        for chunk in chunks:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        if has_body:
            self.wfile.write(b"0\r\n\r\n")

    def _relay(self, site: httpcore2.NetworkStream, guard: Guard) -> None:
        """Carry a WebSocket. One thread takes turns, because a TLS socket can't be used by two."""
        while guard.deadline.remaining():
            self.connection.settimeout(_RELAY_POLL_SECONDS)
            with suppress(TimeoutError):
                if not (sent := self.connection.recv(65536)):
                    return
                site.write(sent)
            self.connection.settimeout(self.timeout)
            with suppress(httpcore2.ReadTimeout):
                if not (received := site.read(65536, _RELAY_POLL_SECONDS)):
                    return
                guard.count(len(received))
                self.wfile.write(received)

    def log_message(self, format: str, *args: Any) -> None:
        """URLs can hold what the user typed, so nothing is logged."""
