"""The profile's tools. kinds/profile.py reads it."""

from typing import Annotated, Any

from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.kinds.profile import PROFILE, Profile, StoredStatement, current_statements, profile_record, profile_text
from toolcrib.modules.memory.crystallise import draft_statements
from toolcrib.store.changes import Change
from toolcrib.store.records import FORGOTTEN, Records


@tool()
def read_memory_profile(ctx: ReadContext, history: Annotated[bool, Arg("Also each version's diff")] = False) -> Result:
    """The user's lasting preferences and habits, each in the words of its memories and citing them."""
    profile = profile_record(ctx.records)
    result: Result = {
        "id": profile and profile.id,
        "version": profile.version if profile else 0,
        "statements": [vars(statement) for statement in current_statements(ctx.records)],
    }
    return result | ({"history": _versions(ctx.records)} if history else {})


@tool(says="Redraw the profile from the memories as they are then")
def write_memory_profile(ctx: WriteContext, dry_run: Annotated[bool, Arg("Only show the diff")] = False) -> Result:
    """Redraw the profile from the preferences that recur or keep being recalled. Returns the diff."""
    statements = draft_statements(ctx)
    if dry_run:
        return profile_diff(ctx.records, statements) | {"dry_run": True}
    with ctx.change() as change:
        return save_profile(change, statements)


def profile_diff(records: Records, statements: list[StoredStatement]) -> Result:
    profile = profile_record(records)
    return _diff(profile.text if profile else "", profile_text({"statements": statements})) | {
        "statements": len(statements)
    }


def save_profile(change: Change, statements: list[StoredStatement]) -> Result:
    diff = profile_diff(change, statements)
    fields: Profile = {"statements": statements}
    if profile := profile_record(change):
        profile = PROFILE.revise(change, profile, fields)
    elif statements:
        profile = PROFILE.create(change, fields, key=change.scope.author)
    return diff | ({"id": profile.id, "version": profile.version} if profile else {})


def _versions(records: Records) -> list[dict[str, Any]]:
    """Oldest first. Undoing the first version forgets the record, so there may be several records."""
    entries, before = [], ""
    for profile in records.by_key(PROFILE.name, records.scope.author, forgotten=True):
        for version in records.history(profile):
            after = "" if version.status == FORGOTTEN else version.text
            stamp = {"id": profile.id, "version": version.version, "change_id": version.change_id}
            entries.append(stamp | {"tool": version.tool, "at": version.at} | _diff(before, after))
            before = after
    return entries


def _diff(before: str, after: str) -> Result:
    old, new = before.splitlines(), after.splitlines()
    return {"added": [line for line in new if line not in old], "removed": [line for line in old if line not in new]}
