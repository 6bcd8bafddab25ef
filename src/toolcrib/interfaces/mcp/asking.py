"""Takes an `ask` rule to a person, through elicitation, in either protocol era."""

import hashlib
import secrets
from collections import OrderedDict
from typing import Any

import anyio.from_thread
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from toolcrib.core.caller import Caller
from toolcrib.core.encoding import encode
from toolcrib.server.admission import Ask, AwaitingAnswer
from toolcrib.store.secrets import redact

_NO_FIELDS: dict[str, Any] = {"type": "object", "properties": {}}
_KEY = "approval"
_OPEN_QUESTIONS = 1000
_SHOWN_CHARS = 600


class QuestionPending(AwaitingAnswer):
    def __init__(self, result: types.InputRequiredResult) -> None:
        self.result = result


class Questions:
    def __init__(self) -> None:
        # Each nonce is bound to one caller, tool and set of final arguments, and is spent by its first answer.
        self._open: OrderedDict[str, tuple[Caller, str]] = OrderedDict()

    def asker(
        self, ctx: ServerRequestContext[Any, Any], params: types.CallToolRequestParams, caller: Caller
    ) -> Ask | None:
        """How this client can be asked, if at all. The result is called on the worker thread."""
        capabilities = ctx.session.client_capabilities
        offered = capabilities.elicitation if capabilities else None
        if offered is None or (offered.form is None and offered.url is not None):
            return None
        if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS:
            return lambda tool, arguments: self._by_round_trip(params, caller, tool, arguments)
        return lambda tool, arguments: _by_request(ctx, tool, arguments)

    def _by_round_trip(
        self, params: types.CallToolRequestParams, caller: Caller, tool: str, arguments: dict[str, Any]
    ) -> bool:
        subject = (caller, hashlib.sha256(encode([tool, sorted(arguments.items())]).encode()).hexdigest())
        if self._open.pop(params.request_state or "", None) == subject:
            answer = (params.input_responses or {}).get(_KEY)
            return isinstance(answer, types.ElicitResult) and answer.action == "accept"
        nonce = secrets.token_urlsafe()
        self._open[nonce] = subject
        if len(self._open) > _OPEN_QUESTIONS:
            self._open.popitem(last=False)
        form = types.ElicitRequestFormParams(message=_question(tool, arguments), requested_schema=_NO_FIELDS)
        raise QuestionPending(
            types.InputRequiredResult(input_requests={_KEY: types.ElicitRequest(params=form)}, request_state=nonce)
        )


def _by_request(ctx: ServerRequestContext[Any, Any], tool: str, arguments: dict[str, Any]) -> bool:
    try:
        answer = anyio.from_thread.run(ctx.session.elicit_form, _question(tool, arguments), _NO_FIELDS, ctx.request_id)
    except (MCPError, ValueError):  # no answer, or a malformed one
        return False
    return answer.action == "accept"


def _question(tool: str, arguments: dict[str, Any]) -> str:
    """Every argument is shown, each cut on its own, so that a long one can't hide the others."""
    lines = [f"Let the agent run {tool}, once?"]
    for name, value in redact(arguments).items():
        shown = encode(value)
        more = f"… ({len(shown) - _SHOWN_CHARS:,} more characters)" * (len(shown) > _SHOWN_CHARS)
        lines.append(f"{name}: {shown[:_SHOWN_CHARS]}{more}")
    return "\n".join(lines)
