"""What a kind of record declares. docs/kinds.md walks through it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import field
from datetime import UTC, datetime, timedelta
from typing import Any, Generic, NamedTuple, TypeVar, cast

from toolcrib.core.caller import Caller
from toolcrib.core.frozen import frozen
from toolcrib.kinds.fields import Common, blanks
from toolcrib.store import links
from toolcrib.store.changes import Change
from toolcrib.store.layouts import PASSAGE_BREAK, Layout
from toolcrib.store.records import FORGOTTEN, Record, Records

ACTIVE = "active"
SUPERSEDED = "superseded"
PER_SECTION = 12  # the most lines that a section of the brief gets

Fields = TypeVar("Fields", bound=Mapping[str, Any])


class Line(NamedTuple):
    """A line of the brief. The brief flattens and shortens `text`, which is the only part that may quote a record."""

    text: str
    before: str = ""
    after: str = ""
    covers: Sequence[str] = ()  # the ids of records that later sections need not repeat


class Section(NamedTuple):
    """A kind's part of the brief. A record among its lines is shown in its one-line form, if it is current."""

    title: str
    place: int  # lower comes first; what bears on the task has 20
    lines: Callable[[Records, Caller], Sequence[Line | Record]]


@frozen(kw_only=True, eq=False)
class Kind(Layout, Generic[Fields]):
    """`Layout` has the part that the store needs: name, id, text to search, links, privacy and running fields."""

    plural: str
    schema: type[Fields]  # a TypedDict with total=False, so that a write can give some of the fields
    required: tuple[str, ...] = ()  # the fields that an imported record must have
    defaults: Mapping[str, Any] = field(default_factory=dict)  # where a missing field doesn't read as empty
    statuses: tuple[str, ...] = (ACTIVE,)  # a new record has the first; any record can also be forgotten
    current: tuple[str, ...] = (ACTIVE,)  # the statuses that are worth telling an agent unasked
    order: int = 100  # among the kinds, in lists

    on_branch: bool = False  # `create` adds the branch and commit that are checked out
    key_of: Callable[[str], str] | None = None  # the key, where it follows from the text
    identity: tuple[str, ...] = ()  # the fields by which an import knows a record that is here; else by its text
    displaced: str = ""  # if a key has one current record, the status of an imported second one
    vouched: tuple[str, ...] = ()  # the fields that only a person may set; an agent can't import a record with one
    # For a kind that quotes other records. It is given those just forgotten or restored, or (True) about to be
    # erased, and then returns its own records that must be erased with them.
    follows: Callable[[Change, Sequence[Record], bool], list[Record]] | None = None

    passages: Callable[[Fields], Iterable[str]] | None = None  # in place of `text`, where each part is found alone
    searched: bool = True  # offered by read_memory_search
    on_prompt: bool = False  # served by prompt recall, and searched by `toolcrib search`
    captured: bool = False  # learned by watching, so it is plentiful and needs a closer match to be shown unasked
    embedded_later: bool = False  # no search waits for its vectors: until they are made, keywords find it
    brief: Section | None = None
    is_ready: Callable[[Record], bool] | None = None  # a further test of being current
    line: Callable[[Record], str] | None = None  # the one-line form; else the passage that matched, or the text
    dated: Callable[[Record], str] = lambda record: record.created_at  # the time that the one-line form gives

    about: str = ""  # a sentence under the heading of its view in the dashboard
    title: str = ""  # the field that heads it in a list; else its text does
    details: tuple[str, ...] = ()  # the fields that a person is shown under the title
    facets: tuple[str, ...] = ()  # the fields that the dashboard's list can be filtered by, besides the author
    timeline: str = ""  # the field with the time by which that list is sorted and split into days
    bulky: tuple[str, ...] = ()  # the fields that a list leaves out
    outline: Callable[[Records, Record], list[str]] | None = None  # its Markdown lines, in place of title and details
    view: Callable[[Records, Record], dict[str, Any]] | None = None  # what replies show in place of its fields

    def __post_init__(self) -> None:
        linked = (link.relation for link in self.links if not (link.read or link.read_text))
        named = {*self.required, *self.defaults, *self.identity, *self.running, *self.details, *self.bulky, *linked}
        unknown = {*named, *self.facets, self.title, self.timeline} - {*self.schema.__annotations__, ""}
        if unknown := unknown | ({*self.current, self.displaced} - {*self.statuses, ""}):
            raise ValueError(f"The kind '{self.name}' names fields or statuses that it lacks: {sorted(unknown)}")
        if self.on_branch:
            object.__setattr__(self, "facets", tuple(dict.fromkeys((*self.facets, "branch"))))
        if passages := self.passages:
            object.__setattr__(self, "text", lambda fields: _joined(passages(self.filled(fields))))

    def fields(self, record: Record) -> Fields:
        """A record's fields under their type. All are there, so read them by subscript, which mypy checks."""
        return self.filled(record.fields)

    def filled(self, fields: Mapping[str, Any]) -> Fields:
        return cast(Fields, {**blanks(cast(type, self.schema)), **self.defaults, **fields})

    def is_current(self, record: Record) -> bool:
        return record.status in self.current and (not self.is_ready or self.is_ready(record))

    def create(
        self,
        change: Change,
        fields: Fields,
        *,
        text: str = "",
        status: str = "",
        key: str = "",
        is_global: bool = False,
        created_at: str | None = None,
    ) -> Record:
        text = self.text(fields) if self.text else text
        key = self.key_of(text) if self.key_of else key
        status = self._known(status) or self.statuses[0]
        given = dict(fields)
        if self.on_branch and not is_global and not _is_past(created_at):
            given |= {
                name: value for name, value in zip(("branch", "commit"), change.checked_out(), strict=True) if value
            }
        return change.create(self.name, text, given, status, key, is_global=is_global, created_at=created_at)

    def revise(
        self,
        change: Change,
        record: Record,
        fields: Fields,
        *,
        text: str | None = None,
        status: str | None = None,
        key: str | None = None,
    ) -> Record:
        """Lay these fields over a record's own, as a new version."""
        text = self.text({**record.fields, **fields}) if self.text else text
        key = self.key_of(text) if self.key_of and text else key
        return change.revise(record, text=text, fields=fields, status=self._known(status), key=key)

    def amend(
        self,
        change: Change,
        record: Record,
        fields: Fields,
        *,
        status: str | None = None,
        key: str | None = None,
        at: str | None = None,
    ) -> Record:
        """Bring running fields up to date, with no version and no change to undo."""
        text = self.text({**record.fields, **fields}) if self.text else None
        return change.amend(record, text=text, fields=fields, status=self._known(status), key=key, at=at)

    def linking(
        self,
        records: Records,
        relation: str,
        targets: Collection[str] | None,
        limit: int | None = None,
        statuses: Sequence[str] = (),
    ) -> list[Record]:
        """Its live records that link to one of the targets, or with None to any, newest first."""
        if all(link.relation != relation for link in self.links):
            raise ValueError(f"The kind '{self.name}' declares no link '{relation}'.")
        found = links.holders(records, relation, targets, [self.name], limit, statuses)
        return [record for record in found if record.status != FORGOTTEN]

    def plain_outline(self, record: Record) -> list[str]:
        """Its title and details as Markdown lines."""
        lines = [record.fields.get(self.title) or record.text]
        for name in self.details:
            if value := record.fields.get(name):
                shown = "; ".join(map(str, value)) if isinstance(value, list) else value
                lines.append(f"- {name.replace('_', ' ').capitalize()}: {shown}")
        return lines

    def description(self) -> dict[str, Any]:
        """What the dashboard draws its lists and records from."""
        told = ("name", "plural", "about", "searched", "title", "details", "facets", "timeline", "statuses", "running")
        linked = [link.relation for link in self.links if link.to == "record"]
        prefix = self.id_format.partition("{")[0].rstrip("-_")
        more = {"links": linked, "defaults": dict(self.defaults), "own_text": not self.text, "id_prefix": prefix}
        return {name: getattr(self, name) for name in told} | more

    def _known(self, status: str | None) -> str | None:
        if status and status not in (*self.statuses, FORGOTTEN):
            raise ValueError(f"The kind '{self.name}' has no status '{status}'.")
        return status


def _is_past(created_at: str | None) -> bool:
    """What is learned from an old transcript has nothing to do with the branch that is checked out today."""
    return bool(created_at and datetime.fromisoformat(created_at) < datetime.now(UTC) - timedelta(minutes=5))


def _joined(passages: Iterable[str]) -> str:
    return PASSAGE_BREAK.join(kept for each in passages if (kept := each.strip().replace(PASSAGE_BREAK, "\n\n")))


def common_fields(record: Record) -> Common:
    """Like `Kind.fields`, for a record of any kind."""
    return cast(Common, {**blanks(Common), **record.fields})
