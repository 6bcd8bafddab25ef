"""The error registry's tools. kinds/error declares what is stored."""

from typing import Annotated

from toolcrib.context import ReadContext, WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import ERROR_OUTPUT_CHARS, QUERY_CHARS
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.kinds.error import ARCHIVED, ERROR, RECURRING, RESOLVED, UNRESOLVED, Error, is_in_progress
from toolcrib.kinds.error.identity import Sighting, sight
from toolcrib.kinds.error.matching import find_sighting
from toolcrib.kinds.error.registry import describe_error, log_sighting
from toolcrib.modules.trace.lookup import NOTE_CHARS, look_up
from toolcrib.store.records import FORGOTTEN, Record

_MOST_ATTEMPTS = 200
_TOP_FREQUENT = 5
_PHRASE_CHARS = 200

ErrorId = Annotated[str, Arg("As in err-001", max_length=100)]


@tool(everyday=True, says="Log a failure of {command}")
def write_xtrace_log_error(
    ctx: WriteContext,
    command: Annotated[str, Arg("What was run", max_length=QUERY_CHARS)],
    error_output: Annotated[str, Arg("Its whole output", max_length=ERROR_OUTPUT_CHARS, allow_blank=True)],
    exit_code: Annotated[int | None, Arg("Its exit code", minimum=-(2**32), maximum=2**32)] = None,
) -> Result:
    """Log a failed command. The same failure gets the same id, with its fix and past attempts if known."""
    seen = sight(command, error_output, exit_code)
    with ctx.change() as change:
        error = log_sighting(change, seen)
    if seen.is_blind:
        ctx.notice("This output is cut, and what is left doesn't say why it failed. Log the whole output to match it.")
    known = {name: value for name, value in describe_error(error).items() if value}
    return known | {"status": "logged", "error_status": error.status, "recurring": error.status == RECURRING}


@tool(everyday=True, says="Note on {id} that {fix} was tried", adds_to="error")
def write_xtrace_log_attempt(
    ctx: WriteContext,
    id: ErrorId,
    fix: Annotated[str, Arg("What was tried", max_length=NOTE_CHARS)],
    result: Annotated[str, Arg("What came of it", max_length=NOTE_CHARS)] = "",
    remove: Annotated[bool, Arg("Take this attempt back")] = False,
) -> Result:
    """Record a fix that was tried on an error, so that nobody tries it again."""
    with ctx.change() as change:
        error = change.get(id, ERROR.name)
        attempts = ERROR.fields(error)["attempts"]
        earlier = [each for each in attempts if each["fix"].casefold().split() == fix.casefold().split()]
        if remove:
            if not earlier:
                raise ToolError("not_found", f"{error.id} has no such attempt. Give its `fix` as it was logged.")
            attempts = [each for each in attempts if each is not earlier[-1]]
        elif len(attempts) >= _MOST_ATTEMPTS:
            raise ToolError("too_large", f"{error.id} has {_MOST_ATTEMPTS} attempts, which is the limit.")
        else:
            if earlier:
                ctx.notice(f"This was tried before, with the result: {earlier[-1].get('result') or 'not noted'}")
            attempts = [*attempts, {"fix": fix, "result": result, "at": change.at}]
        status = UNRESOLVED if error.status == ARCHIVED else None
        error = ERROR.revise(change, error, {"attempts": attempts}, status=status)
    return {"id": error.id, "status": "removed" if remove else "logged", "attempts": describe_error(error)["attempts"]}


@tool(everyday=True, says="Resolve {id}", edits="error")
def write_xtrace_resolve(
    ctx: WriteContext,
    id: ErrorId,
    root_cause: Annotated[str, Arg("Why it failed", max_length=NOTE_CHARS)],
    resolution: Annotated[str, Arg("What fixed it", max_length=NOTE_CHARS)],
) -> Result:
    """Record an error's cause and fix. Whoever meets it next is handed both."""
    with ctx.change() as change:
        error = change.get(id, ERROR.name)
        if ERROR.fields(error)["resolution"] not in (None, "", resolution):
            ctx.notice(f"This replaces the earlier fix, which stays in the history of {error.id}.")
        fields: Error = {"root_cause": root_cause, "resolution": resolution, "resolved_at": change.at}
        error = ERROR.revise(change, error, fields, status=RESOLVED)
    if is_in_progress(error):
        ctx.notice("One session met this, in code that it was editing. The fix is shown only if the failure recurs.")
    return describe_error(error)


@tool(everyday=True)
def read_xtrace_search(
    ctx: ReadContext,
    keyword: Annotated[str, Arg("A word, or a whole pasted log", max_length=ERROR_OUTPUT_CHARS)],
    limit: Annotated[int, Arg("Most results", minimum=1, maximum=100)] = 10,
    command: Annotated[str, Arg("What printed the log", max_length=QUERY_CHARS)] = "",
) -> Result:
    """Look up a failure before debugging it. `match` is `same`, or `similar` (its fix may not apply)."""
    named = None if keyword.strip().isdigit() else ctx.records.find(keyword[:_PHRASE_CHARS], ERROR.name)
    if named and named.status != FORGOTTEN:
        return {"results": [describe_error(named) | {"match": "same"}], "count": 1}
    seen = sight(command, keyword)
    same = find_sighting(ctx.records, seen) or _only_one_that_printed(ctx, seen)
    if same and seen.is_excerpt:
        ctx.notice("Only a part of the output could be compared, so check that the cause fits.")
    is_phrase = len(keyword) <= _PHRASE_CHARS and "\n" not in keyword.strip()
    query = keyword if is_phrase else seen.failure.signature
    results = [describe_error(same) | {"match": "same"}] if same else []
    for record, score in look_up(ctx, ERROR.name, query, limit + 1, is_message=not seen.failure.generic):
        if not same or record.uuid != same.uuid:
            results.append(describe_error(record) | {"match": "similar", "score": score})
    return {"results": results[:limit], "count": len(results[:limit])}


@tool()
def read_xtrace_status(ctx: ReadContext) -> Result:
    """Count this project's errors, and list the most frequent. `resolved` includes `recurring` ones."""
    errors = [describe_error(record) for record in ctx.records.each(ERROR.name)]
    resolved = sum(error["status"] in (RESOLVED, RECURRING) for error in errors)
    archived = sum(error["status"] == ARCHIVED for error in errors)
    errors.sort(key=lambda error: (error["occurrence_count"], error["last_seen"]), reverse=True)
    frequent = [error for error in errors if error["status"] != ARCHIVED][:_TOP_FREQUENT]
    shown = ("id", "signature", "status", "occurrence_count", "last_seen")
    return {
        "total": len(errors),
        "resolved": resolved,
        "unresolved": len(errors) - resolved - archived,
        "archived": archived,
        "recurring": sum(error["status"] == RECURRING for error in errors),
        "top_frequent": [{name: error[name] for name in shown} for error in frequent],
    }


def _only_one_that_printed(ctx: ReadContext, seen: Sighting) -> Record | None:
    """Output like `Killed` needs its command. Without one, only a sole candidate can be named."""
    if seen.command or seen.is_blind or not seen.failure.generic or not seen.failure.lines:
        return None
    any_command = f"{seen.key.rpartition(':')[0]}:"
    found = ctx.records.by_key_prefix(ERROR.name, any_command)
    if found:
        ctx.notice("Many commands could print this. Compare `command` with yours, or pass it.")
    return found[0] if len(found) == 1 else None
