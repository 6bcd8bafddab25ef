"""Finding earlier sessions."""

from collections.abc import Iterable
from itertools import islice
from typing import Annotated, Any

from toolcrib.capture.folders import Roots
from toolcrib.capture.quoting import project_path
from toolcrib.clients import resume_command
from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import QUERY_CHARS
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.kinds.commit import COMMIT
from toolcrib.kinds.session import SESSION, flat, latest_first, outcome, path_names, title, turns_within, was_active
from toolcrib.knowledge.checkout import other_paths
from toolcrib.knowledge.freshness import doubt_keys, merged_first
from toolcrib.recall.service import Hit, Query
from toolcrib.selection.mentions import mention_in
from toolcrib.selection.subjects import names_a_subject
from toolcrib.store import links, listing
from toolcrib.store.clock import parse_period
from toolcrib.store.records import Record

_FILTERED_FROM = 1000
_FILES = 20
_QUOTED_CHARS = 300
_MOMENT = "ISO date or time, or words: yesterday, monday, 3 days ago"


@tool(everyday=True)
def read_session_history(
    ctx: ReadContext,
    query: Annotated[str, Arg("A task, an error or keywords", max_length=QUERY_CHARS)] = "",
    since: Annotated[str, Arg(_MOMENT, max_length=100)] = "",
    until: Annotated[str, Arg("Likewise", max_length=100)] = "",
    file: Annotated[str, Arg("Only those that edited it", max_length=4096)] = "",
    branch: Annotated[str, Arg("Only on it", max_length=400)] = "",
    limit: Annotated[int, Arg("Most results", minimum=1, maximum=1000)] = 10,
) -> Result:
    """Find earlier sessions: what was done when, who changed a file and why, whether this was met before."""
    start, end = parse_period(since, until, in_words=True)
    if mention := mention_in(query):
        query = mention.rest
        if not (start or end):
            start, end = mention.since, mention.until
            ctx.notice(f"'{mention.words}' was taken to mean {mention.days()}.")
    paths, branch = _paths_of(ctx, file) if file.strip() else set(), branch.strip()

    def admits(session: Record) -> bool:
        fields = SESSION.fields(session)
        touched = not paths or bool(paths & path_names(fields["files"]))
        return touched and branch in ("", fields["branch"]) and was_active(fields, start, end)

    found: Iterable[tuple[Record, Hit | None]]
    if names_a_subject(query) if start or end else query.strip():
        most = _FILTERED_FROM if paths or branch or start or end else limit
        wanted = Query(query, (SESSION.name,), most, as_document=True)
        ranked = ctx.recall.search(ctx.records, wanted, ctx.notice)
        hits = [hit for hit in ranked if admits(hit.record)]
        if len(hits) < limit and len(ranked) == most:
            ctx.notice(f"Only the {most:,} best matches were filtered. Without `query`, every session is.")
        found = ((hit.record, hit) for hit in merged_first(ctx, hits[: 2 * limit]))
    else:
        relation = "paths" if paths else "branch" if branch else ""
        found = ((session, None) for session in latest_first(ctx.records, start or "", relation, paths or [branch]))
    chosen = islice((each for each in found if admits(each[0])), limit)
    results = [_result(session, hit, paths, start, end) | doubt_keys(ctx, session) for session, hit in chosen]
    if not results and not listing.count_up_to(ctx.records, SESSION.name, 1):
        ctx.notice("No session is recorded for this project. `toolcrib init` learns those that its clients have kept.")
    result: Result = {"results": results, "count": len(results)}
    return result | ({"commits": _commits(ctx, paths, start, end, limit)} if paths else {})


def _paths_of(ctx: ReadContext, file: str) -> set[str]:
    """Its path from the root, and its other paths if it was renamed."""
    root, given = ctx.caller.folder or "/", file.strip()
    folder = given.replace("\\", "/").rpartition("/")[0]
    path = project_path(given, root, root) or project_path(given, root, Roots(ctx.caller.root, is_live=True).of(folder))
    if not path:
        raise ToolError("invalid_arguments", f"'{given[:200]}' is no file of this project. Name it from the root.")
    if others := other_paths(ctx, path):
        ctx.notice(f"'{path}' was followed through renames to {', '.join(others)}.")
    return {path, *others}


def _result(session: Record, hit: Hit | None, paths: set[str], start: str | None, end: str | None) -> dict[str, Any]:
    fields = SESSION.fields(session)
    result: dict[str, Any] = {
        "id": session.id,
        "session_id": fields["session_id"],
        "client": fields["client"],
        "started_at": fields["started_at"],
        "ended_at": fields["ended_at"],
        "branch": fields["branch"],
        "title": title(fields),
        "outcome": outcome(fields),
        "files": sorted(fields["files"], key=lambda each: bool(paths & path_names([each])))[::-1][:_FILES],
    }
    if len(fields["files"]) > _FILES:
        result["file_count"] = len(fields["files"])
    if fields["turns"] and fields["turns"][-1].get("unfinished"):
        result["unfinished"] = True
    if fields["failing"]:
        result["failing"] = [flat(each["command"], _QUOTED_CHARS) for each in fields["failing"]]
    if hit:
        result["score"] = round(hit.score, 3)
    # In a long session, the title and the outcome may be about something else than what was asked for.
    if len(fields["turns"]) > 1:
        result["turn_count"] = len(fields["turns"]) + fields["omitted_turns"]
        turns = turns_within(fields, start, end) if paths or start or end else []
        turns = [turn for turn in turns if not paths or paths & path_names(turn.get("files", ()))]
        if hit:
            result["match"] = flat(hit.passage, 2 * _QUOTED_CHARS)
        elif turns:
            result["asked"] = [flat(turn["prompt"], _QUOTED_CHARS // 2) for turn in turns[-5:] if turn["prompt"]]
    if resume := resume_command(fields["client"], fields["session_id"]):
        result |= {"resume": resume, "cwd": fields["cwd"]}
    return result


def _commits(ctx: ReadContext, paths: set[str], start: str | None, end: str | None, limit: int) -> list[dict[str, Any]]:
    latest: dict[int, Record] = {}
    for path in paths:
        relation = "files" if COMMIT.linking(ctx.records, "files", [path], 1) else "file_names"
        linked = links.holders_by_time(ctx.records, COMMIT.name, relation, [path], "created_at", start or "", end or "")
        latest |= {each.seq: each for each in islice(linked, limit)}
    return [
        {"id": each.id, "sha": fields["sha"][:12], "at": each.created_at}
        | {"authored_by": fields["authored_by"], "subject": fields["subject"]}
        for each in sorted(latest.values(), key=lambda each: (each.created_at, each.seq), reverse=True)[:limit]
        for fields in [COMMIT.fields(each)]
    ]
