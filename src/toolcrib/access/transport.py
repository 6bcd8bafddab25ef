"""The HTTP exchange under both clients: it dials only checked addresses, within a deadline and a size."""

import ssl
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any, cast

import httpcore2
import httpx2

from toolcrib.access.addresses import authority
from toolcrib.access.deadline import Deadline
from toolcrib.access.routing import Route, host_and_port
from toolcrib.core.encoding import decode_json
from toolcrib.core.errors import ToolError
from toolcrib.core.version import __version__

DEFAULT_HEADERS = {
    "User-Agent": f"toolcrib/{__version__}",
    "Accept": "*/*",
    "Accept-Encoding": "gzip, deflate",
}

# A pooled connection outlives the exchange that opened it, so it finds the current terms here.
_exchange: ContextVar[tuple[Route, Deadline]] = ContextVar("exchange")


@dataclass(frozen=True)
class Fetched:
    """A whole response, decompressed."""

    url: str  # after redirects, without credentials
    status_code: int
    headers: httpx2.Headers
    content: bytes
    charset: str | None  # as the Content-Type header names it

    @property
    def ok(self) -> bool:
        return 200 <= self.status_code < 300

    @property
    def media_type(self) -> str:
        return str(self.headers.get("content-type", "")).partition(";")[0].strip().lower()

    @property
    def text(self) -> str:
        with suppress(LookupError, ValueError):
            return self.content.decode(self.charset or "utf-8", "replace").removeprefix("\ufeff")
        return self.content.decode("utf-8-sig", "replace")

    def json(self) -> Any:
        """The parsed body. Raises ValueError if it is not JSON."""
        return decode_json(self.text)


@cache
def tls_context() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


class Transport:
    """Connection pools, one for each proxy. Safe to share between threads."""

    def __init__(self, max_connections: int = 10, max_keepalive: int = 10, connect_timeout: float = 10) -> None:
        self._sizes = (max_connections, max_keepalive)
        self._connect_timeout = connect_timeout
        self._pools: dict[str, httpcore2.ConnectionPool] = {}
        self._lock = threading.Lock()

    @contextmanager
    def open(self, request: httpx2.Request, route: Route, deadline: Deadline) -> Iterator[httpx2.Response]:
        """Send one request. Inside the block, `read_body` reads the answer."""
        place = authority(*host_and_port(request.url))
        if route.proxy:
            place += f" through the proxy {route.proxy.url.netloc.decode('ascii')}"
        token = _exchange.set((route, deadline))
        try:
            with self._pool(route.proxy).stream(
                request.method,
                _core_url(request.url),
                headers=request.headers.raw,
                content=request.read(),
                extensions={"timeout": {"connect": self._connect_timeout, "pool": deadline.remaining()}},
            ) as answer:
                body = _Body(answer.iter_stream())
                yield httpx2.Response(
                    answer.status,
                    headers=answer.headers,
                    stream=body,
                    request=request,
                    extensions=dict(answer.extensions),
                )
        except httpcore2.ConnectTimeout as problem:
            raise ToolError("timeout", f"Connecting to {place} timed out.") from problem
        except httpcore2.TimeoutException as problem:
            raise deadline.passed() from problem
        except (httpcore2.ConnectError, httpcore2.ProxyError) as problem:
            raise ToolError("upstream_error", f"Can't connect to {place}: {problem}") from problem
        except httpcore2.LocalProtocolError as problem:
            # The library's message would quote the header, which may be a key.
            raise ToolError("invalid_arguments", "A header's name or value is not valid in HTTP.") from problem
        except (httpcore2.NetworkError, httpcore2.ProtocolError, httpx2.DecodingError) as problem:
            raise ToolError("upstream_error", f"The answer from {place} is broken: {problem}"[:400]) from problem
        finally:
            _exchange.reset(token)

    def _pool(self, proxy: httpx2.Proxy | None) -> httpcore2.ConnectionPool:
        key = str(proxy.url) if proxy else ""
        with self._lock:
            if key not in self._pools:
                self._pools[key] = httpcore2.ConnectionPool(
                    ssl_context=tls_context(),
                    proxy=httpcore2.Proxy(_core_url(proxy.url), auth=proxy.raw_auth) if proxy else None,
                    max_connections=self._sizes[0],
                    max_keepalive_connections=self._sizes[1],
                    keepalive_expiry=4,  # under the 5 s after which uvicorn and Node hang up
                    network_backend=_CheckedBackend(),
                )
            return self._pools[key]

    def close(self) -> None:
        with self._lock:
            for pool in self._pools.values():
                pool.close()


def build_request(method: str, url: httpx2.URL, headers: httpx2.Headers, **body: Any) -> httpx2.Request:
    merged = httpx2.Headers(DEFAULT_HEADERS)
    merged.update(headers)
    merged["Accept-Encoding"] = DEFAULT_HEADERS["Accept-Encoding"]  # only what can be unpacked within a limit
    for framing in ("content-length", "transfer-encoding"):
        merged.pop(framing, None)
    request = httpx2.Request(method, url, headers=merged, **body)
    if url.userinfo and "authorization" not in merged:
        return next(httpx2.BasicAuth(url.username, url.password).auth_flow(request))
    return request


def read_body(response: httpx2.Response, max_bytes: int, deadline: Deadline) -> Fetched:
    """Read to the end. The size limit counts decompressed bytes, which arrive a megabyte at a time."""
    too_large = ToolError("too_large", f"The response is larger than the limit of {max_bytes:,} bytes.")
    declared = response.headers.get("content-length", "")
    if response.request.method != "HEAD" and declared.isdecimal() and float(declared) > max_bytes:
        raise too_large
    content = bytearray()
    for chunk in response.iter_bytes():
        deadline.remaining()
        content += chunk
        if len(content) > max_bytes:
            raise too_large
    url = str(response.url.copy_with(userinfo=b""))
    return Fetched(url, response.status_code, response.headers, bytes(content), response.charset_encoding)


def _core_url(url: httpx2.URL) -> httpcore2.URL:
    return httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)


class _Body(httpx2.SyncByteStream):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks

    def __iter__(self) -> Iterator[bytes]:
        return self._chunks


class _CheckedBackend(httpcore2.NetworkBackend):
    """Dials the addresses that were checked, so a second DNS answer can't lead elsewhere."""

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore2.NetworkStream:
        route, deadline = _exchange.get()
        *first, last = [host] if route.proxy else map(str, route.addresses)
        dial = httpcore2.SyncBackend().connect_tcp
        for address in first:
            with suppress(httpcore2.ConnectError, httpcore2.ConnectTimeout):
                return _TimedStream(dial(address, port, min(3, deadline.remaining())))
        return _TimedStream(dial(last, port, min(cast(float, timeout), deadline.remaining())))


class _TimedStream(httpcore2.NetworkStream):
    """Holds every read to the deadline. A timeout per read would let a trickle last for ever."""

    def __init__(self, stream: httpcore2.NetworkStream) -> None:
        self._stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        if timeout is not None:  # only the relay of a WebSocket gives one
            return self._stream.read(max_bytes, timeout)
        while True:
            with suppress(httpcore2.ReadTimeout):
                return self._stream.read(max_bytes, _exchange.get()[1].next_wait())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        for start in range(0, len(buffer), 65536):
            self._stream.write(buffer[start : start + 65536], _exchange.get()[1].remaining())

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore2.NetworkStream:
        seconds = min(timeout or 10, _exchange.get()[1].remaining())
        return _TimedStream(self._stream.start_tls(ssl_context, server_hostname, seconds))

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
