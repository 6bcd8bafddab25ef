"""A `read_` tool's context has no road to a write."""

import inspect
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from pathlib import PurePath

import pytest

from toolcrib.context import Control, Extras, ReadContext, WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.core.shared import Shared
from toolcrib.recall.service import Recall
from toolcrib.server.dispatch import dispatch
from toolcrib.server.runtime import Runtime
from toolcrib.store.changes import Change
from toolcrib.store.database import Database

_FORBIDDEN = (Database, Runtime, Change, WriteContext, Recall, Shared, sqlite3.Connection)
_LEAVES = (str, bytes, int, float, type(None), type, Enum, PurePath)


def context_of(crib, kind=ReadContext):
    return kind(crib.runtime, crib.caller, "read_x", Control(), Extras())


def roads_to_a_write(root):
    """The paths from `root` to anything that can write, by attributes, items and the owners of bound methods."""
    seen, waiting, roads = {}, [("ctx", root)], []
    while waiting:
        path, value = waiting.pop()
        if isinstance(value, _LEAVES) or id(value) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, _FORBIDDEN) or any(hasattr(value, name) for name in ("writing", "run_many", "execute")):
            roads.append(path)
        elif isinstance(value, Mapping):
            waiting += [(f"{path}[{key!r}]", each) for key, item in value.items() for each in (key, item)]
        elif isinstance(value, list | tuple | set | frozenset):
            waiting += [(f"{path}[]", item) for item in value]
        else:
            names = [name for name in dir(value) if not name.startswith("__")]
            if inspect.isroutine(value):
                names += ["__self__", "__defaults__", "__kwdefaults__", "__wrapped__"]
            for name in names:
                with suppress(AttributeError):
                    waiting.append((f"{path}.{name}", getattr(value, name)))
    return roads


def test_nothing_that_a_reading_context_reaches_can_write(crib):
    crib.call("write_memory_add", text="Invoices are numbered per calendar year")
    crib.call("read_memory_search", query="invoices")  # so that the index and its connections exist
    context = context_of(crib)
    handed_to_a_builder = context.shared(lambda host: [host])
    assert roads_to_a_write([context, handed_to_a_builder]) == []
    assert not context.reach.may_write


def test_the_walk_finds_a_road_that_is_opened(crib):
    context = context_of(crib)
    context.records.reader = crib.runtime.database
    context.session_state._size = crib.runtime.database.size_bytes
    context.reach.warnings.append({"kept": crib.runtime})
    assert len(roads_to_a_write(context)) == 2  # the store is counted once, though two roads lead to it
    assert roads_to_a_write(context.session_state) == ["ctx._size.__self__"]
    assert roads_to_a_write(context_of(crib, WriteContext)) == ["ctx"]


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM versions",
        "WITH doomed AS (SELECT 1) UPDATE records SET text = 'gone' RETURNING seq",
        "SELECT 1; UPDATE records SET text = 'gone'",
        "ATTACH '{label}' AS again",
        "CREATE TEMP TABLE records (text TEXT)",
        "SET default_transaction_read_only = off",
    ],
)
def test_the_reader_refuses_a_write(crib, sql):
    crib.call("write_memory_add", text="Invoices are numbered per calendar year")
    reader = context_of(crib).records.reader
    with pytest.raises((ToolError, sqlite3.ProgrammingError)):
        reader.rows(sql.format(label=crib.runtime.database.label))
    assert reader.rows("SELECT r.text FROM records r JOIN versions v ON v.record = r.seq") == [
        ("Invoices are numbered per calendar year",)
    ]


@pytest.mark.sqlite_only
def test_a_committed_change_tells_the_index_once_unless_a_hook_made_it(crib, monkeypatch):
    told = []
    monkeypatch.setattr(Recall, "note_written", lambda _self: told.append(True))
    crib.call("write_memory_add", text="Invoices are numbered per calendar year")
    assert told == [True]
    hook = replace(crib.caller, via="hook")
    assert not dispatch(crib.runtime, "write_memory_add", {"text": "Refunds take five days"}, hook).is_error
    with context_of(crib, WriteContext).change():
        pass
    assert told == [True]
