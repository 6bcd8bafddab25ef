"""Fetching without a browser."""

from collections.abc import Mapping

from toolcrib.access.network import Network
from toolcrib.access.transport import Fetched
from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.modules.sensory.bodies import Body
from toolcrib.modules.sensory.waiting import heartbeat


def network(ctx: ReadContext) -> Network:
    return Network(ctx.reach, heartbeat(ctx, "Waiting for the server"))


def download(ctx: ReadContext, url: str, headers: Mapping[str, str] | None = None, timeout: float = 30) -> Fetched:
    """GET a URL. An HTTP error is an error here."""
    fetched = network(ctx).request("GET", url, headers=headers, timeout=timeout)
    if not fetched.ok:
        raise ToolError(
            "not_found" if fetched.status_code in (404, 410) else "upstream_error",
            f"{fetched.url[:300]} answered HTTP {fetched.status_code}. read_sensory_api_request shows the answer.",
            status_code=fetched.status_code,
        )
    return fetched


def bytes_of(ctx: ReadContext, place: str) -> bytes:
    """A file's content, from a path or a URL."""
    is_url = place.lower().startswith(("http://", "https://"))
    return download(ctx, place, timeout=60).content if is_url else ctx.files.read_bytes(place)


def body_of(fetched: Fetched) -> Body:
    return Body(fetched.url, fetched.content, fetched.media_type, fetched.charset)
