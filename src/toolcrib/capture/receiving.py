"""Checks the digests and commits that a laptop sends. They are stored by the code that stores a local one's."""

import json
from typing import Annotated, Any, Literal, TypedDict

from toolcrib.capture.digest import CONCLUSION_CHARS, MOST_FAILURES, MOST_FILES, NAME_CHARS, PROMPT_CHARS, Digest
from toolcrib.capture.quoting import quote
from toolcrib.clients import NAMES
from toolcrib.core.errors import ToolError
from toolcrib.kinds.commit import Commit
from toolcrib.kinds.error import learning as errors
from toolcrib.kinds.fields import Stamp, mismatch
from toolcrib.kinds.lesson import learning as lessons

_ITEM_BYTES = 200_000  # of one commit, failure or finding


def _is_small(value: Any) -> bool:
    return len(json.dumps(value, ensure_ascii=False)) <= _ITEM_BYTES


Name = Annotated[str, lambda text: len(text) <= NAME_CHARS]
_Moment = Stamp | Literal[""]


class _Dated(TypedDict):
    at: Stamp


class _Findings(TypedDict, total=False):
    lessons: list[Annotated[lessons.Finding, _is_small, lambda each: not mismatch(each.get("trial", each), _Dated)]]
    errors: list[Annotated[errors.Finding, _is_small]]


class _Turn(TypedDict, total=False):
    mark: Name
    files: Annotated[list[Name], lambda paths: len(paths) <= MOST_FILES]


class _Bounds(TypedDict):
    """What a digest must be besides, beyond the types that mypy knows."""

    client: Annotated[str, NAMES.__contains__]
    session_id: Annotated[Name, bool]
    cwd: Name
    branch: Name
    commit: Name
    forked_from: Name
    started_at: _Moment
    ended_at: _Moment
    edited_at: _Moment
    turns: list[Annotated[_Turn, lambda turn: ("conclusion" in turn) == ("concluded_at" in turn)]]
    runs: list[_Dated]
    failing: Annotated[list[Any], _is_small, lambda failing: len(failing) <= MOST_FAILURES]
    findings: _Findings


class SentCommit(TypedDict):
    identity: Name
    at: Stamp
    fields: Annotated[Commit, _is_small, lambda fields: 0 < len(fields.get("sha", "")) <= 64]


def checked(value: Any, hint: Any, what: str) -> Any:
    if problem := mismatch(value, hint):
        cause = problem.replace("is not as an export has it", "is not valid").replace("its ''", "it")
        raise ToolError("invalid_arguments", f"The laptop's {what} can't be read: {cause}.")
    return value


def received_digest(sent: Any) -> Digest:
    digest: Digest = checked(checked(sent, Digest, "digest"), _Bounds, "digest")
    if digest["turns"] and not (digest["started_at"] and digest["ended_at"]):
        raise ToolError("invalid_arguments", "The laptop's digest can't be read: it has turns and no times.")
    for turn in digest["turns"]:
        turn["prompt"] = quote(turn["prompt"], PROMPT_CHARS)
        if not digest["live"] and turn["prompt"]:
            turn.setdefault("mark", "")
        if "conclusion" in turn:
            turn["conclusion"] = quote(turn["conclusion"], CONCLUSION_CHARS)
    return digest
