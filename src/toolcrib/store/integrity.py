"""Checks of what a store holds, on either back end. `Database.damage` checks the files that hold it."""

import json
from contextlib import suppress

from toolcrib.store.copy import batches, tables
from toolcrib.store.database import NO_PROJECT, Database, counter_value, raise_counter


class _TakenBack(Exception):
    pass


def first_fault(database: Database) -> str | None:
    with database.reading(snapshot=True) as reader:
        for table in tables():
            if "fields" in table.columns:
                at = table.columns.index("fields")
                for row in (row for batch in batches(reader, table) for row in batch):
                    if not _is_object(row[at]):
                        return f"the fields in row {row[0]} of `{table.name}` are unreadable"
        for (name,) in reader.rows(
            "SELECT id FROM records WHERE NOT EXISTS (SELECT 1 FROM versions WHERE record = seq) LIMIT 1"
        ):
            return f"{name} has lost its history"
        for counter, column, source in (("revision", "revision", "records"), ("change", "number", "changes")):
            if reader.rows(f"SELECT COALESCE(MAX({column}), 0) FROM {source}")[0][0] > counter_value(reader, counter):
                return f"the counter `{counter}` is behind its rows"
    return None


def try_a_write(database: Database) -> None:
    """Raises what a write would, and leaves nothing."""
    with suppress(_TakenBack), database.writing_in(NO_PROJECT) as connection:
        raise_counter(connection, "trial", 1)
        raise _TakenBack


def _is_object(stored: str) -> bool:
    try:
        return isinstance(json.loads(stored), dict)
    except (ValueError, TypeError):
        return False
