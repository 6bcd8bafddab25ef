"""Memories: facts, preferences and lessons. The text is the memory."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.kinds.fields import Common, Count
from toolcrib.kinds.kind import ACTIVE, SUPERSEDED, Kind, Section
from toolcrib.kinds.naming import NAMED_FILES
from toolcrib.store import uses
from toolcrib.store.layouts import Link
from toolcrib.store.records import Record, Records

DEFAULT_IMPORTANCE = 7
MOST_TAGS = 100
TAG_CHARS = 200
RULE_TAG = "rule"
STATED, WORDED = "stated", "worded"  # the targets of the link `rule`
_IMPORTANT = 8
_CANDIDATES = 200
_USES_WORTH_A_POINT = 3


class Memory(Common, total=False):
    source: str
    metadata: dict[str, Any]
    merged: Count  # how many near-duplicates it stands for
    stated: str  # the key of the words in which the person stated it as a rule
    seen_files: list[str]  # those that it names and that were there when it was written
    imported_from: list[str]  # the files that say it: from the project's root, or else in full
    lead_in: str  # the start of its text, which says how the rest is meant
    withdrawn: bool  # an import superseded it, since its file no longer says it


def memory_key(text: str) -> str:
    return hashlib.sha256(text.strip().encode()).hexdigest()[:32]


def memory_fields(
    source: str,
    tags: Iterable[str] = (),
    importance: float = DEFAULT_IMPORTANCE,
    metadata: Mapping[str, Any] | None = None,
) -> Memory:
    return {
        "source": source,
        "metadata": dict(metadata or {}),
        "tags": clean_tags(tags),
        "importance": plain_number(importance),
    }


def plain_number(number: float) -> float:
    return int(number) if number == int(number) else number


def clean_tags(tags: Iterable[str]) -> list[str]:
    """Without blanks and repeats. `"db, flaky"` is two tags, since models often send a list that way."""
    kept: dict[str, str] = {}
    for tag in (" ".join(part.split()) for given in tags for part in given.split(",")):
        if len(tag) > TAG_CHARS:
            raise ToolError("too_large", f"A tag has {len(tag):,} characters; the limit is {TAG_CHARS}.")
        if tag:
            kept.setdefault(tag.casefold(), tag)
    return list(kept.values())


def combined_fields(kept: Mapping[str, Any], other: Mapping[str, Any]) -> Memory:
    """The fields of one memory that stands for two. Where their metadata disagrees, `other` wins."""
    first, second = MEMORY.filled(kept), MEMORY.filled(other)
    return {
        "tags": clean_tags([*first["tags"], *second["tags"]]),
        "metadata": first["metadata"] | second["metadata"],
        "importance": max(first["importance"], second["importance"]),
    }


def section_of(memory: Record) -> str:
    """The headings that an imported note stood under."""
    section = MEMORY.fields(memory)["metadata"].get("section")
    is_imported = "imported_from" in memory.fields or MEMORY.fields(memory)["source"].lower().endswith((".md", ".mdc"))
    return section if is_imported and isinstance(section, str) else ""


def is_stated(memory: Record) -> bool:
    """Whether it is a rule in its author's own words. Once an agent has reworded it, it no longer is."""
    return "stated" in memory.fields and memory.fields["stated"] == memory_key(memory.text)


def _marked_as_rule(fields: Mapping[str, Any]) -> list[str]:
    return [STATED] if fields.get("stated") else [WORDED] * (RULE_TAG in map(str.casefold, fields.get("tags") or ()))


def _worded_as_rule(text: str) -> list[str]:
    from toolcrib.language.rules import reads_as_rule

    return [WORDED] * reads_as_rule(text)


def _left_behind(text: str) -> set[str]:
    from toolcrib.language.reversals import left_behind

    return left_behind(text)


def _weightiest(records: Records, _: Caller) -> list[Record]:
    """The newest and the most important, by importance plus up to two points for use; the newer wins a tie."""
    marked = MEMORY.linking(records, "importance", ["high"], 10 * _CANDIDATES)
    newest = records.newest(MEMORY.name, _CANDIDATES, [ACTIVE])
    memories = {each.seq: each for each in (*marked, *newest) if each.status == ACTIVE}
    used = uses.of(records.reader, list(memories))

    def weight(memory: Record) -> tuple[float, int]:
        times = used[memory.seq].times if memory.seq in used else 0
        return MEMORY.fields(memory)["importance"] + min(2, times / _USES_WORTH_A_POINT), memory.seq

    return sorted(memories.values(), key=weight, reverse=True)


MEMORY: Kind[Memory] = Kind(
    name="memory",
    plural="memories",
    id_format="mem_{:03d}",
    order=10,
    schema=Memory,
    defaults={"source": "manual", "importance": DEFAULT_IMPORTANCE},
    statuses=(ACTIVE, SUPERSEDED),
    key_of=memory_key,
    links=(
        Link("superseded_by", "record", needs_target=True),
        Link("merged_into", "record"),
        Link("contradicts", "record"),
        Link("rule", "name", read=_marked_as_rule, read_text=_worded_as_rule),
        Link("left_behind", "name", read_text=_left_behind),
        NAMED_FILES,
        Link("importance", "name", read=lambda fields: ["high"] * (MEMORY.filled(fields)["importance"] >= _IMPORTANT)),
    ),
    on_branch=True,
    vouched=("stated",),
    on_prompt=True,
    brief=Section("Notes", 70, _weightiest),
    dated=lambda memory: memory.updated_at,
    about="Facts, rules and preferences that reach later sessions.",
    facets=("tags", "source"),
    bulky=("metadata",),
)
