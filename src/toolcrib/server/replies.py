"""The one place that shapes a reply."""

import json
from typing import Any

from toolcrib.context import Extras
from toolcrib.core.arguments import well_formed
from toolcrib.core.encoding import byte_size, encode
from toolcrib.core.errors import ToolError
from toolcrib.core.frozen import frozen
from toolcrib.core.limits import REPLY_BYTES
from toolcrib.server.paging import Pager

_MESSAGE_CHARS = 4_000
_NOTICE_CHARS = 600
_NOTICES = 10
_PAGING_NOTICE = "This reply is one page. For the next, repeat the call with offset={}."


@frozen()
class Reply:
    text: str
    error: str | None = None
    images: tuple[bytes, ...] = ()
    paged: bool = False

    @property
    def is_error(self) -> bool:
        return self.error is not None

    @property
    def body(self) -> Any:
        return json.loads(self.text)


def error_reply(problem: ToolError, extras: Extras | None = None) -> Reply:
    """An old tool name may keep its own error code, by giving `error` among the details."""
    body = {"error": problem.code, "message": _shortened(problem.message, _MESSAGE_CHARS)} | problem.details
    if extras and extras.notices:
        body["notices"] = _notices(extras.notices)
    part = body if byte_size(body) <= REPLY_BYTES else Pager(body).page(0, REPLY_BYTES - 100)[0]
    return Reply(well_formed(encode(part)), problem.code)


def result_reply(pager: Pager, extras: Extras, offset: int = 0, capped: bool = True) -> Reply:
    result, images = pager.result, () if offset else tuple(extras.images)
    if not isinstance(result, dict):
        return _bare_reply(result)
    added: dict[str, Any] = {"change_id": extras.change_id} if extras.change_id else {}
    if extras.warnings:
        added["warning"] = _shortened(" ".join(extras.warnings), _MESSAGE_CHARS // 2)
    if extras.notices:
        added["notices"] = _notices(extras.notices)
    if not capped or pager.size(result) + byte_size(added) <= REPLY_BYTES:
        if offset:
            raise ToolError("invalid_arguments", "This result has one page. Leave out 'offset'.")
        return Reply(well_formed(encode(result | added)), images=images)
    part, next_offset = pager.page(offset, REPLY_BYTES - byte_size(added) - 300)
    if next_offset is not None:
        added |= {
            "next_offset": next_offset,
            "notices": [*added.get("notices", ()), _PAGING_NOTICE.format(next_offset)],
        }
    return Reply(well_formed(encode(part | added)), images=images, paged=True)


def _bare_reply(result: Any) -> Reply:
    """An old tool name answers in its old shape, which has no place for warnings or pages."""
    if isinstance(result, str):
        text = well_formed(result)
        if len(text.encode()) > REPLY_BYTES:
            text = text.encode()[: REPLY_BYTES - 100].decode(errors="ignore") + "\n(cut at the reply limit)"
        return Reply(text)
    return Reply(well_formed(encode(Pager(result).page(0, REPLY_BYTES)[0])))


def _notices(notices: list[str]) -> list[str]:
    shown = [_shortened(notice, _NOTICE_CHARS) for notice in notices[:_NOTICES]]
    return shown + [f"{len(notices) - _NOTICES} more notices were left out."] * (len(notices) > _NOTICES)


def _shortened(text: str, most: int) -> str:
    """Cut by encoded size, so that no script or control character can push a reply past its limit."""
    return text if byte_size(text) <= most else Pager(text).page(0, most)[0] + "…"
