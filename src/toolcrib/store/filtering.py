"""Searches, counts and sorts the records of a kind by what their fields hold. No index covers those, so each is a scan.

The scans run in the database, which is many times quicker than decoding each record, and keeps none in memory.
"""

import json
import re
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from toolcrib.store.database import Database, Params, Row
from toolcrib.store.records import Records, Scope

_MOST_WORDS = 100  # SQLite limits the depth of an expression


class _Dialect(NamedTuple):
    """The back ends share no syntax for JSON, nor for patterns that know more than ASCII."""

    text_of: Callable[[str], str]  # one field
    array_of: Callable[[Sequence[str]], str]  # several, as the text of a JSON array
    tags: str  # joined by spaces
    texts: str  # the items of a parameter that is a JSON array
    numbers: str
    holds: str  # the test of a text against a pattern
    literal: Callable[[str], str]  # a character, in a pattern


_SQLITE = _Dialect(
    text_of=lambda name: f"json_extract(fields, '$.{name}')",
    # With only one path it would give no array.
    array_of=lambda names: "json_extract(fields, {})".format(", ".join(f"'$.{name}'" for name in (*names, "_", "_"))),
    tags="(SELECT group_concat(value, ' ') FROM json_each(fields, '$.tags'))",
    texts="SELECT value FROM json_each(?)",
    numbers="SELECT value FROM json_each(?)",
    holds="GLOB '*' || ? || '*'",
    literal=lambda char: f"[{char}]" if char in "*?[" else char,
)
_PARSED = r"REPLACE(fields, '\u0000', '\u2400')::json"  # PostgreSQL's parser refuses NUL
_POSTGRES = _Dialect(
    text_of=lambda name: f"{_PARSED} ->> '{name}'",
    array_of=lambda names: "json_build_array({})::text".format(", ".join(f"{_PARSED} -> '{name}'" for name in names)),
    tags=f"(SELECT string_agg(tag, ' ') FROM json_array_elements_text(({_PARSED} ->> 'tags')::json) AS tag)",
    texts="SELECT json_array_elements_text(?::json)",
    numbers="SELECT json_array_elements_text(?::json)::bigint",
    holds="~ ?",
    literal=re.escape,
)


class Group(NamedTuple):
    """The records that agree in their status, their author and the fields that were asked for."""

    status: str
    author: str
    fields: dict[str, Any]  # without those that are not set
    size: int
    key: str


class Scan:
    """Over the records of one kind that a scope sees, forgotten ones too. Where `among` is given, only those seqs."""

    def __init__(self, database: Database, scope: Scope, kind: str, grouped_by: Sequence[str]) -> None:
        """The names of fields come from a kind's declaration, and never from a user."""
        self._records, self._kind, self._names = Records(database, scope), kind, grouped_by
        self._sql = _POSTGRES if database.shared else _SQLITE
        self._key = f"{self._sql.array_of(grouped_by)} || status || ' ' || author"

    def holding(self, words: Collection[str]) -> list[int]:
        """Those with every one of these lower-case words somewhere in their id, text or tags."""
        searched = f"LOWER(id || ' ' || text || ' ' || COALESCE({self._sql.tags}, ''))"
        patterns = [self._pattern(word) for word in sorted(set(words), key=len, reverse=True)[:_MOST_WORDS]]
        tests = "".join([f" AND {searched} {self._sql.holds}"] * len(patterns))
        return [seq for (seq,) in self._rows("seq", None, tests, patterns)]

    def groups(self, among: Collection[int] | None) -> list[Group]:
        columns = f"status, author, {self._sql.array_of(self._names)}, COUNT(*)"
        return [
            Group(status, author, self._set_fields(values), int(size), f"{values}{status} {author}")
            for status, author, values, size in self._rows(columns, among, " GROUP BY 1, 2, 3")
        ]

    def latest(
        self, among: Collection[int] | None, groups: Sequence[Group], by: str, limit: int, offset: int = 0
    ) -> list[tuple[int, str]]:
        """The seqs and ids of these groups' records, by the time in the field `by`, or else of their last change."""
        time = f"COALESCE(NULLIF({self._sql.text_of(by)}, ''), updated_at)" if by else "updated_at"
        tail = f" AND {self._key} IN ({self._sql.texts}) ORDER BY {time} DESC, seq DESC LIMIT ? OFFSET ?"
        return self._rows("seq, id", among, tail, (json.dumps([each.key for each in groups]), limit, offset))

    def _rows(self, columns: str, among: Collection[int] | None, tail: str, params: Params = ()) -> list[Row]:
        visible, scope = self._records.visible()
        if among is not None:
            tail, params = f" AND seq IN ({self._sql.numbers}){tail}", (json.dumps(list(among)), *params)
        sql = f"SELECT {columns} FROM records WHERE kind = ? AND {visible}{tail}"
        return self._records.reader.rows(sql, (self._kind, *scope, *params))

    def _set_fields(self, values: str) -> dict[str, Any]:
        return {name: value for name, value in zip(self._names, json.loads(values), strict=False) if value is not None}

    def _pattern(self, word: str) -> str:
        """LOWER may know only ASCII, so any other letter is matched in both cases."""
        return "".join(
            f"[{char}{upper}]"
            if not char.isascii() and (upper := char.upper()) != char and len(upper) == 1
            else self._sql.literal(char)
            for char in word
        )
