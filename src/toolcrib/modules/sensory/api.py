"""Tools that call an HTTP API."""

import json
import re
from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import urlencode

from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import REQUEST_BYTES
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.sensory.bodies import as_data
from toolcrib.modules.sensory.downloads import body_of, network
from toolcrib.modules.sensory.reading import Headers, Timeout, Url, parsed

Params = Annotated[dict[str, Any] | None, Arg("Added to the URL's query")]
Data = Annotated[str | None, Arg("The body. JSON is sent as application/json", max_length=REQUEST_BYTES)]

_BULK_BYTES = 500_000  # less JSON than this is parsed in milliseconds, whatever it holds
_FORM = "application/x-www-form-urlencoded"


@tool(outside=True)
def read_sensory_api_request(
    ctx: ReadContext,
    url: Url,
    method: Annotated[str, Arg("GET, HEAD or OPTIONS", max_length=20)] = "GET",
    headers: Headers = None,
    params: Params = None,
    data: Data = None,
    timeout: Timeout = 30,
) -> Result:
    """Send a GET, HEAD or OPTIONS request. Gives status_code, headers and data (parsed, if it is JSON).

    For any other method, use mutate_sensory_api_request.
    """
    return _call(ctx, method.strip() or "GET", url, headers or {}, params or {}, data, timeout)


@tool(outside=True)
def mutate_sensory_api_request(
    ctx: WriteContext,
    url: Url,
    method: Annotated[str, Arg("POST, PUT, PATCH, DELETE or any other", max_length=20)],
    headers: Headers = None,
    params: Params = None,
    data: Data = None,
    timeout: Timeout = 30,
) -> Result:
    """Send a request that may change something. Gives status_code, headers and data (parsed, if it is JSON)."""
    if not re.fullmatch(r"[A-Za-z-]+", method.strip()) or method.strip().upper() == "CONNECT":
        raise ToolError("invalid_arguments", f"{method!r} is not a method to send. Use one such as POST or DELETE.")
    return _call(ctx, method, url, headers or {}, params or {}, data, timeout)


def _call(
    ctx: ReadContext,
    method: str,
    url: str,
    headers: dict[str, str],
    params: dict[str, Any],
    data: str | None,
    timeout: float,
) -> Result:
    content = None
    if data:
        given = next((value for name, value in headers.items() if name.lower() == "content-type"), None)
        content, media_type = _body(data, given)
        headers = headers if given is not None else headers | {"Content-Type": media_type}
    fetched = network(ctx).request(
        method, url, headers=headers, params=_fields(params), content=content, timeout=timeout
    )
    reply = {"status_code": fetched.status_code, "url": fetched.url, "headers": dict(fetched.headers)}
    body = body_of(fetched)
    return reply | (as_data(ctx, body) if len(body.content) < _BULK_BYTES else parsed(ctx, "bodies:as_data", body))


def _body(data: str, media_type: str | None) -> tuple[bytes, str]:
    """The bytes to send, and their type if the caller names none."""
    value = None
    with suppress(ValueError, RecursionError):
        value = json.loads(data)
    if isinstance(value, dict) and (media_type or "").lower().startswith(_FORM):
        data = urlencode(_fields(value), doseq=True, errors="replace")
    if isinstance(value, dict | list):
        guessed = "application/json"
    else:
        guessed = _FORM if re.fullmatch(r"[\w.%\[\]-]+=\S*", data) else "text/plain; charset=utf-8"
    return data.encode("utf-8", "replace"), guessed


def _fields(values: dict[str, Any]) -> dict[str, list[str]]:
    """Query or form fields. A list repeats its name, null is left out, and other values are spelt as in JSON."""
    return {
        name: [
            item if isinstance(item, str) else json.dumps(item, separators=(",", ":"))
            for item in (value if isinstance(value, list) else [value])
        ]
        for name, value in values.items()
        if value is not None
    }
