"""A laptop's requests to the team's server. The token goes to that URL alone, and into no message.

It uses the standard library's client, since importing httpx would double a hook's time.
"""

import http.client
import ipaddress
import json
import re
import selectors
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from toolcrib.core.environment import variables
from toolcrib.core.errors import ErrorCode, ToolError
from toolcrib.core.settings import Settings
from toolcrib.core.waits import Awaited
from toolcrib.server.team import ROUTE
from toolcrib.store.secrets import redact_text

_REUSED_WITHIN_S = 30  # the server keeps a connection for longer
_CONNECTING_S = 10.0
_ANSWER_BYTES = 256_000_000
_CAUSE_CHARS = 300


class LinkError(ToolError):
    """`awaited` is what stands in the way. A request that `may_have_run` got no answer that says how it ended."""

    def __init__(
        self,
        code: ErrorCode,
        message: str,
        awaited: Awaited = "server",
        may_have_run: bool = False,
        retry_after_s: int = 0,
    ) -> None:
        super().__init__(code, message)
        self.awaited, self.may_have_run, self.retry_after_s = awaited, may_have_run, retry_after_s


def token_of(settings: Settings) -> str:
    """Its file is read each time, so that a running process takes up a new token.

    That may be for another server than the process started with, so `toolcrib install` writes the URL below it.
    """
    token = settings.token or ""
    if settings.token_file:
        try:
            token = (settings.home / Path(settings.token_file).expanduser()).read_text(encoding="utf-8-sig")
        except (OSError, ValueError, RuntimeError) as problem:
            cause = getattr(problem, "strerror", None) or "it is not UTF-8 text"
            raise _no_token(settings, f"The token's file can't be read: {cause}.") from None
    token, _, meant_for = map(str.strip, token.strip().partition("\n"))
    if not token:
        raise _no_token(settings, f"No token is set for {settings.server}.")
    if not re.fullmatch(r"[!-~]{1,500}", token) or (meant_for and not meant_for.startswith(("http://", "https://"))):
        raise _no_token(settings, "The token is not one word of ASCII, so it was not sent.")
    if meant_for not in ("", settings.server):
        message = f"The saved token is not for {settings.server}. If you have changed servers, restart your client."
        raise LinkError("permission_denied", message, "token")
    return token


def _no_token(settings: Settings, cause: str) -> LinkError:
    return LinkError("permission_denied", f"{cause} {_way_to_a_token(settings)}", "token")


def _way_to_a_token(settings: Settings) -> str:
    ask = "Get one from whoever runs the server, and"
    if settings.token and variables().get("TOOLCRIB_TOKEN"):
        return f"{ask} put it in TOOLCRIB_TOKEN."
    return f"{ask} run `toolcrib install --server {settings.server}`."


def is_exposed(server: str) -> bool:
    """Whether a request would cross a network unencrypted."""
    url = urlsplit(server)
    with suppress(ValueError):
        return url.scheme == "http" and not ipaddress.ip_address(url.hostname or "").is_loopback
    return url.scheme == "http" and url.hostname != "localhost"


def refuse_exposure(settings: Settings) -> None:
    if is_exposed(settings.server or "") and not settings.plain_http:
        raise LinkError(
            "permission_denied",
            f"{settings.server} is plain HTTP, so the token and your prompts were not sent. Use https, or on a "
            "network that you trust, give `toolcrib install` --plain-http or set `plain_http = true` in config.toml.",
            "token",
        )


class Link:
    def __init__(self) -> None:
        self._idle: list[tuple[float, http.client.HTTPConnection]] = []

    def request(self, settings: Settings, project: str, body: bytes, timeout_s: float) -> dict[str, Any]:
        if settings.offline:
            message = f"The team's server {settings.server} is not contacted, because `offline` is set."
            raise LinkError("permission_denied", message, "network")
        refuse_exposure(settings)
        token, server = token_of(settings), settings.server or ""
        headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": "application/json",
            "X-Toolcrib-Project": " ".join(project.splitlines()).encode(errors="replace").decode("latin-1"),
        }
        ended: list[Any] = []
        connected = threading.Event()

        def exchange() -> None:
            try:
                connection = self._reusable() or _connected(server, min(timeout_s, _CONNECTING_S))
                connected.set()
                ended.append(self._exchange(connection, urlsplit(server).path + ROUTE, headers, body, timeout_s))
            except (OSError, ValueError, http.client.HTTPException) as problem:
                ended.append(problem)

        # A socket's timeout covers neither the look-up of a name nor an answer that trickles.
        (waiting := threading.Thread(target=exchange, daemon=True)).start()
        waiting.join(timeout_s)
        may_have_run = not ended or connected.is_set()
        if not ended or isinstance(ended[0], TimeoutError):
            raise LinkError("timeout", f"The team's server {server} is not answering.", may_have_run=may_have_run)
        if isinstance(problem := ended[0], Exception):
            cause = _told(getattr(problem, "strerror", None) or str(problem).rstrip(".") or "it gave no answer", token)
            message = f"The team's server {server} can't be reached: {cause}."
            raise LinkError("upstream_error", message, may_have_run=may_have_run)
        return _answer(settings, project, token, *ended[0])

    def _exchange(
        self, connection: http.client.HTTPConnection, path: str, headers: dict[str, str], body: bytes, timeout_s: float
    ) -> tuple[int, str, bytes]:
        try:
            connection.sock.settimeout(timeout_s)
            with suppress(BrokenPipeError, ConnectionResetError):  # a refusal may come before the body is sent
                connection.request("POST", path, body, headers)
            response = connection.getresponse()
            answer = response.status, response.getheader("Retry-After", ""), response.read(_ANSWER_BYTES)
        except BaseException:
            connection.close()
            raise
        if response.status == http.client.OK and response.isclosed():
            self._idle.append((time.time(), connection))
        else:
            connection.close()
        return answer

    def _reusable(self) -> http.client.HTTPConnection | None:
        with suppress(IndexError):
            while True:
                since, connection = self._idle.pop()
                if (
                    connection.sock
                    and abs(time.time() - since) < _REUSED_WITHIN_S
                    and not _has_hung_up(connection.sock)
                ):
                    return connection
                connection.close()
        return None

    def close(self) -> None:
        while connection := self._reusable():
            connection.close()


def _has_hung_up(idle: socket.socket) -> bool:
    with selectors.DefaultSelector() as selector:
        selector.register(idle, selectors.EVENT_READ)
        return bool(selector.select(0))


def _connected(server: str, timeout_s: float) -> http.client.HTTPConnection:
    connection = _connection(server)
    connection.timeout = timeout_s
    try:
        connection.connect()
    except BaseException:
        connection.close()
        raise
    return connection


def _connection(server: str) -> http.client.HTTPConnection:
    url = urlsplit(server)
    if url.scheme == "http":  # never through a proxy, which would see the token
        return http.client.HTTPConnection(url.netloc)
    from urllib.request import getproxies, proxy_bypass

    if not (named := getproxies().get("https")) or proxy_bypass(url.netloc):
        return http.client.HTTPSConnection(url.netloc)
    proxy = urlsplit(named if "//" in named else f"//{named}")
    connection = http.client.HTTPSConnection(proxy.hostname or "", proxy.port or 80)
    connection.set_tunnel(url.hostname or "", url.port or 443)
    return connection


def _answer(settings: Settings, project: str, token: str, status: int, retry: str, body: bytes) -> dict[str, Any]:
    answer: Any = None
    with suppress(ValueError, RecursionError):
        answer = json.loads(body)
    if status == http.client.OK and isinstance(answer, dict) and "toolcrib" in answer:
        return answer
    server, said = f"The team's server {settings.server}", ""
    with suppress(TypeError, LookupError):
        said = _told(answer["error"]["message"], token)
    if status == http.client.UNAUTHORIZED:
        message = f"{server} refused the token: it is revoked, or wrong. {_way_to_a_token(settings)}"
        raise LinkError("permission_denied", message, "token")
    if status == http.client.FORBIDDEN and said:
        ask = "Ask for a token that has it, or set TOOLCRIB_STORE here to a file of your own."
        raise LinkError("permission_denied", f"{server} refused the project {project}. {said} {ask}", "project")
    if status == http.client.REQUEST_ENTITY_TOO_LARGE:
        raise LinkError("too_large", f"{server}, or a proxy before it, takes no request of this size.")
    if status in range(300, 400):
        said = "A redirect is never followed with a token. Set the URL that it leads to."
    elif status in (http.client.OK, http.client.NOT_FOUND, http.client.METHOD_NOT_ALLOWED):
        said = "Check the URL, and that the server runs this release of toolcrib."
    wait_s = int(retry) if re.fullmatch("[0-9]{1,4}", retry) and status == http.client.TOO_MANY_REQUESTS else 0
    message = f"{server} answered HTTP {status}. {said}".strip()
    raise LinkError("upstream_error", message, may_have_run=status not in range(300, 500), retry_after_s=wait_s)


def _told(text: object, token: str) -> str:
    return "".join(filter(str.isprintable, redact_text(str(text)[:10_000].replace(token, "…"))))[:_CAUSE_CHARS]
