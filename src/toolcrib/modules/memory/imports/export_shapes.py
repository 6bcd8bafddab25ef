"""What a line of an export must look like, so that an edited one can't break the tools that read records."""

from typing import Annotated, Any, NotRequired, Required, TypedDict

from toolcrib.core.limits import MEMORY_CHARS
from toolcrib.kinds import KINDS
from toolcrib.kinds.fields import Common, Count, Stamp, Uuid, mismatch
from toolcrib.modules.memory.imports.batch import Unusable
from toolcrib.store.records import PRIVATE_SIGN

_Text = Annotated[str, lambda text: len(text) <= 20 * MEMORY_CHARS]


class _Change(TypedDict):
    uuid: Uuid
    tool: str
    project: str
    author: str
    session: str
    at: Stamp
    undone_by: NotRequired[Uuid | None]


class _Version(TypedDict, total=False):
    change: Required[_Change]
    status: str
    key: str
    text: _Text
    fields: dict[str, Any]


class _Uses(TypedDict):
    times: Count
    last: Stamp


class _Entry(TypedDict):
    uuid: Uuid
    kind: Annotated[str, KINDS.__contains__]
    project: Annotated[str, lambda project: PRIVATE_SIGN not in project]
    author: str
    session: str
    status: str
    key: str
    created_at: Stamp
    updated_at: Stamp
    text: _Text
    fields: dict[str, Any]
    history: list[_Version]
    uses: NotRequired[_Uses]


def check_record(entry: dict[str, Any]) -> None:
    _check(entry, _Entry, "")
    if not entry["history"]:
        raise Unusable("its history is empty")
    kind = KINDS[entry["kind"]]
    for version in (version for version in (entry, *entry["history"]) if "fields" in version):
        if missing := [name for name in kind.required if name not in version["fields"]]:
            raise Unusable(f"it has no 'fields.{missing[0]}'")
        for schema in (Common, kind.schema):
            _check(version["fields"], schema, "fields.")


def _check(value: Any, hint: Any, path: str) -> None:
    if problem := mismatch(value, hint, path):
        raise Unusable(problem)
