"""What is remembered about a file or a symbol: the decisions, the notes and the work that was reverted."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from toolcrib.context import ReadContext
from toolcrib.kinds import kind_of
from toolcrib.kinds.commit import COMMIT
from toolcrib.kinds.decision import DECISION
from toolcrib.kinds.kind import ACTIVE
from toolcrib.kinds.memory import MEMORY
from toolcrib.kinds.naming import ANY_FILE, NAMED_FILES
from toolcrib.kinds.session import SESSION, flat, reversals
from toolcrib.knowledge.checkout import former_paths, has_namesake
from toolcrib.knowledge.conflicts import contradictors
from toolcrib.knowledge.freshness import doubts, is_unmerged, named_paths
from toolcrib.knowledge.paths import concerns, project_path
from toolcrib.language.file_names import last_part
from toolcrib.store import links
from toolcrib.store.records import GLOBAL, Record

_CANDIDATES = 200
_MOST_REVERTS = 2
_GIVEN_UP = ("reverted", "rejected")
_ORDER = {DECISION.name: 0, COMMIT.name: 2, SESSION.name: 3}
_AS_A_NOTE = 1  # the place of every other kind
_LEAST_SYMBOL_CHARS = 3
_PROMPT_CHARS = 160


class Remembered(NamedTuple):
    record: Record
    text: str  # its one-line form, not yet shortened
    why: str  # such as "names src/pay.py"
    caveat: str  # such as "src/old.py was renamed to src/pay.py", or empty


class _Found(NamedTuple):
    record: Record
    text: str
    why: str
    by_folder: bool = False  # it names only a folder above the file, or a glob over it


def remembered_about(ctx: ReadContext, path: str = "", symbol: str = "", limit: int = 5) -> list[Remembered]:
    """The closest first. `path` is absolute or from the project's root, and `symbol` is a name in the code.

    A file is looked up through an index, under its former paths too. A symbol costs a scan of the notes' texts.
    """
    if ctx.on_laptop:
        ctx.notice("What the team remembers about these files is left out here. read_memory_search finds it.")
    found: dict[str, _Found] = {}
    for each in (*(_about_symbol(ctx, symbol) if symbol else ()), *(_about_file(ctx, path) if path else ())):
        found.setdefault(each.record.uuid, each)
    for uuid, newer in contradictors(ctx, [each.record for each in found.values()]).items():
        if not all(is_unmerged(ctx, each) for each in newer):
            del found[uuid]

    def distance(each: _Found) -> tuple[int, ...]:
        record = each.record
        return is_unmerged(ctx, record), each.by_folder, _ORDER.get(record.kind, _AS_A_NOTE), -record.seq

    closest = sorted(found.values(), key=distance)[:limit]
    return [Remembered(each.record, each.text, each.why, str(doubts(ctx, each.record))) for each in closest]


def _about_file(ctx: ReadContext, spelled: str) -> Iterator[_Found]:
    path = project_path(spelled, ctx.caller)
    paths = [path]
    if any(links.may_be_held(ctx.records, name) for name in (NAMED_FILES.relation, "reverted")):
        paths += former_paths(ctx, path)
    names = {last_part(each).casefold() for each in paths}
    folders = {ANY_FILE, *(part.casefold() for each in paths for part in each.split("/")[:-1])}
    # Asked apart, so that many records about a folder hide none about the file.
    holders = (links.holders(ctx.records, NAMED_FILES.relation, each, limit=_CANDIDATES) for each in (names, folders))
    for record in chain.from_iterable(holders):
        is_candidate = _is_worth_telling(record) and record.project != GLOBAL
        if is_candidate and (closest := min(_naming(ctx, record, paths), default=None)):
            by_folder, named = closest
            yield _Found(record, _line(record), f"names {named}", by_folder)
    for commit in COMMIT.linking(ctx.records, "reverted", paths, _MOST_REVERTS):
        yield _Found(commit, f"{_line(commit)} {_reason(commit)}".strip(), f"reverted work on {path}")
    for session in SESSION.linking(ctx.records, "reverted", paths, _MOST_REVERTS):
        fields = SESSION.fields(session)
        for work, reversal in reversals(fields):
            if fields["session_id"] != ctx.caller.client_session and not set(paths).isdisjoint(work.get("files", ())):
                asked, undone = (flat(turn["prompt"], _PROMPT_CHARS) for turn in (work, reversal))
                yield _Found(session, f"Asked: {asked} Then: {undone}", f"reverted work on {path}")


def _naming(ctx: ReadContext, record: Record, paths: list[str]) -> Iterator[tuple[bool, str]]:
    """The record's names that concern one of the paths, each after whether it is only a folder or a glob."""
    listed = {project_path(each, ctx.caller) for each in record.fields.get("files") or ()}
    for named in named_paths(record, ctx.caller):
        for path in paths:
            if named.casefold() == path.casefold():
                yield False, named
            elif path.casefold().endswith(f"/{named.casefold()}"):
                if not has_namesake(ctx, named, path):  # a note on `index.ts` may be about any of them
                    yield False, named
            # A text that mentions `src/` is not about all that is in it.
            elif (named in listed or "/" in named) and concerns(named, path, ctx.caller):
                yield last_part(named) != last_part(path), named


def _about_symbol(ctx: ReadContext, symbol: str) -> Iterator[_Found]:
    name = re.split(r"\.|::|#", symbol.strip().removesuffix("()"))[-1]
    if len(name) < _LEAST_SYMBOL_CHARS:
        return
    word = re.escape(name)
    # A name that is also a plain word counts only where it is written as code.
    is_plain = name.isalpha() and name.islower()
    written = re.compile(rf"[`.]{word}\b|\b{word}[(`]" if is_plain else rf"(?<!\w){word}(?!\w)")
    for kind in (DECISION, MEMORY):
        for record in ctx.records.containing(kind.name, name, _CANDIDATES):
            if _is_worth_telling(record) and written.search(record.text):
                yield _Found(record, _line(record), f"names {name}")


def _is_worth_telling(record: Record) -> bool:
    return record.status in (ACTIVE, *_GIVEN_UP)


def _line(record: Record) -> str:
    line = kind.line(record) if (kind := kind_of(record)).line else record.text
    if record.status not in _GIVEN_UP:
        return line
    latest = DECISION.fields(record)["notes"].rpartition("\n")[2]
    return f"{record.status.capitalize()}{f' ({latest})' if latest else ''}: {line}"


def _reason(commit: Record) -> str:
    return re.sub(r"This reverts commit \w+\.?", "", COMMIT.fields(commit)["body"]).strip()
