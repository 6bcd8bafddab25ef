"""Stores a digest in its session's record."""

from typing import Literal, NamedTuple

from toolcrib.capture.commits import commit_mark
from toolcrib.capture.digest import Digest
from toolcrib.capture.learners import store_findings
from toolcrib.capture.merging import merged
from toolcrib.core.events import Source
from toolcrib.kinds.commit import COMMIT
from toolcrib.kinds.kind import ACTIVE
from toolcrib.kinds.session import SESSION, Session, session_key
from toolcrib.store import marks
from toolcrib.store.changes import Change
from toolcrib.store.records import FORGOTTEN, Record, Records
from toolcrib.store.restore import arrival_was_undone


class Standing(NamedTuple):
    """`undone`: the import that brought it was undone, so another may bring it back. `removed`: forgotten or purged."""

    state: Literal["new", "stored", "undone", "removed"]
    record: Record | None = None

    def bars(self, by_import: bool) -> bool:
        return self.state == "removed" or (self.state == "undone" and not by_import)


def standing(records: Records, key: str) -> Standing:
    for record in records.by_key(SESSION.name, key, forgotten=True)[-1:]:
        if record.status != FORGOTTEN:
            return Standing("stored", record)
        return Standing("undone" if arrival_was_undone(records.reader, record) else "removed", record)
    return Standing("removed" if marks.get(records, f"session:{key}") else "new")


def bar_from_return(change: Change, purged: list[Record]) -> None:
    """What capture stored has its mark already. A record that came from an export or a teammate may not."""
    names = [f"session:{each.key}" for each in purged if each.kind == SESSION.name]
    names += [commit_mark(COMMIT.fields(each)["sha"]) for each in purged if each.kind == COMMIT.name]
    marks.put(change, dict.fromkeys(names, 1))
    marks.keep_only(change, "file", "session", {each.key for each in purged if each.kind == SESSION.name})


def is_worth_keeping(fields: Session) -> bool:
    return bool(fields["files"]) or any(turn["prompt"] for turn in fields["turns"])


def store(change: Change, digest: Digest, by_import: bool = False) -> Literal["added", "updated", ""]:
    key = session_key(digest["client"], digest["session_id"])
    found = standing(change, key)
    if found.bars(by_import):
        return ""
    record = found.record
    fields = merged(SESSION.fields(record) if record else {}, digest)
    result: Literal["added", "updated", ""] = ""
    if is_worth_keeping(fields):
        if record is None:
            # The turns come as an amendment, or the first version would hold a second copy of them for ever.
            stub: Session = {"client": digest["client"], "session_id": digest["session_id"]}
            stub |= {"started_at": fields["started_at"], "ended_at": fields["started_at"]}
            record = SESSION.create(change, stub, key=key, created_at=fields["started_at"])
        elif found.state == "undone":
            record = SESSION.revise(change, record, {}, status=ACTIVE)
        del fields["client"], fields["session_id"]
        amended = SESSION.amend(change, record, fields, at=fields["ended_at"])
        result = "added" if found.state != "stored" else "updated" if amended.fields != record.fields else ""
        marks.put(change, {f"session:{key}": 1})
    source = Source(client=digest["client"], session_id=digest["session_id"], cwd=digest["cwd"])
    store_findings(change, source, digest["findings"])
    return result
