"""The profile: an author's lasting preferences in one project, in the words of their memories."""

from typing import Any, NotRequired, TypedDict

from toolcrib.core.caller import Caller
from toolcrib.core.frozen import frozen
from toolcrib.kinds.fields import Uuid
from toolcrib.kinds.kind import ACTIVE, Kind, Line, Section
from toolcrib.store.layouts import Link
from toolcrib.store.records import Record, Records


class StoredStatement(TypedDict):
    text: str
    sources: list[Uuid]  # memories
    quotes: NotRequired[list[str]]  # each source's own words


class Profile(TypedDict, total=False):
    statements: list[StoredStatement]


@frozen()
class Statement:
    text: str
    sources: list[str]  # short ids of memories


def profile_record(records: Records) -> Record | None:
    """This author's profile in this project."""
    return next(reversed(records.by_key(PROFILE.name, records.scope.author)), None)


def profile_text(fields: Profile) -> str:
    return "\n".join(statement["text"] for statement in fields["statements"])


def current_statements(records: Records) -> list[Statement]:
    profile = profile_record(records)
    return standing_statements(records, profile) if profile else []


def standing_statements(records: Records, profile: Record) -> list[Statement]:
    """The statements that a memory still makes.

    Sources are checked on reading, because a memory can be forgotten, reworded or undone from any project.
    `quotes` holds each source's own words, so a statement never outlives the memory that worded it.
    """
    fields = PROFILE.fields(profile)
    live = {uuid: memory for uuid, memory in records.by_uuid(_sources(fields)).items() if memory.status == ACTIVE}
    standing = []
    for statement in fields["statements"]:
        quotes = statement.get("quotes") or [statement["text"]] * len(statement["sources"])
        said = [
            (live[uuid].id, quote)
            for uuid, quote in zip(statement["sources"], quotes, strict=False)
            if uuid in live and quote in " ".join(live[uuid].text.split())
        ]
        if said:
            standing.append(Statement(said[0][1], [source for source, _ in said]))
    return standing


def _sources(fields: Profile) -> list[str]:
    return [uuid for statement in PROFILE.filled(fields)["statements"] for uuid in statement["sources"]]


def _brief(records: Records, _: Caller) -> list[Line]:
    statements = current_statements(records)
    return [Line(each.text, after=f" ({', '.join(each.sources[:3])})", covers=each.sources) for each in statements]


def _view(records: Records, profile: Record) -> dict[str, Any]:
    standing = standing_statements(records, profile)
    return {"text": "\n".join(each.text for each in standing), "statements": [vars(each) for each in standing]}


def _outline(records: Records, profile: Record) -> list[str]:
    return [f"Of {profile.author}", *(f"- {each.text}" for each in standing_statements(records, profile))]


PROFILE: Kind[Profile] = Kind(
    name="profile",
    plural="profiles",
    id_format="profile-{:03d}",
    order=60,
    schema=Profile,
    required=("statements",),
    text=profile_text,
    keyed_by="author",
    links=(Link("sources", "record", read=_sources, quotes_target=True),),
    searched=False,  # its stored text may quote a memory that has been forgotten since
    brief=Section("Profile", 40, _brief),
    about="Lasting preferences, in the words of the memories that state them.",
    outline=_outline,
    view=_view,
)
