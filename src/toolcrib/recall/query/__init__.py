"""What a search takes and gives. The modules below parse, expand and embed a query."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from toolcrib.core.frozen import frozen
from toolcrib.store.records import FORGOTTEN, Record, decode_fields

Notice = Callable[[str], None]

RELEVANT = 0.3  # below this score a hit is only the nearest thing to the query, not an answer
FIRST_PAGE = 10  # hits, which are put in the same order however few of them are asked for


@frozen()
class SearchedKind:
    """All that search knows of a kind of record."""

    name: str
    by_default: bool = False  # searched by a query that names no kind
    sequential: bool = False  # records written one after another in a session are neighbours, and explain each other
    private: bool = False  # seen by its author alone
    embedded_later: bool = False  # no search waits for its vectors


@frozen()
class Query:
    text: str
    kinds: Sequence[str] = ()  # none stands for those that are searched by default
    limit: int = 10
    tags: Sequence[str] = ()  # a record must have all of them
    since: str | None = None  # store stamps, compared with `created_at`
    until: str | None = None
    fuzzy_threshold: float = 0.85
    diversity: float = 0.0
    as_document: bool = False  # matched as a whole, by BM25 and similarity, however short it is and whatever it asks
    with_copies: bool = False  # near-copies keep their places, however many there are
    keywords_only: bool = False  # never load the model
    wait_s: float = 20.0  # the longest wait for records that are still being embedded, or for an endpoint

    def admits(self, record: Record) -> bool:
        """Whether a record passes the filters."""
        return (
            record.status != FORGOTTEN
            and record.kind in self.kinds
            and (self.since or "") <= record.created_at <= (self.until or "~")
            and not (self.tags and _folded(self.tags) - _folded(tags_of(record.fields)))
        )


@dataclass(frozen=True)
class Hit:
    record: Record
    score: float  # of this record's own text, from 0 to 1. It means the same in any store, and doesn't give the rank
    passage: str  # the part of the text that answers; all of a short one
    section: int = 0  # where its kind declares passages, the position of the one that holds `passage`
    overruled_score: float = 0.0  # the best among the older hits that this one supersedes or contradicts
    rank_value: float = 0.0  # compares the hits of one search, and means nothing beyond it
    by_meaning: bool = False  # its score rests on a vector, and not on keywords alone

    @property
    def effective_score(self) -> float:
        """What to hold against a threshold: a correction matters as much as the record that it corrects."""
        return max(self.score, self.overruled_score)


@frozen()
class IndexStatus:
    unique_terms: int
    embedder: str
    unembedded: int


def tags_of(fields: dict[str, object]) -> list[str]:
    tags = fields.get("tags")
    return [str(tag) for tag in tags] if isinstance(tags, list) else []


def stored_tags(fields: str) -> list[str]:
    """From the fields as they are stored. Most records have none, and are spared the decoding."""
    return tags_of(decode_fields(fields)) if '"tags":["' in fields else []


def _folded(tags: Sequence[str]) -> set[str]:
    return {tag.casefold() for tag in tags}
