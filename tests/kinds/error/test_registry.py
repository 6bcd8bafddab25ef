import json
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import pytest

from toolcrib.kinds.error import ERROR, RESOLVED
from toolcrib.kinds.error.identity import sight
from toolcrib.kinds.error.matching import find_same
from toolcrib.kinds.error.registry import log_sighting
from toolcrib.store.changes import open_change
from toolcrib.store.records import Scope
from toolcrib.store.sqlite.database import SqliteDatabase


@pytest.fixture
def change(tmp_path):
    with (
        closing(SqliteDatabase(tmp_path / "store.db")) as database,
        open_change(database, Scope("shop", "dev", "one"), "test") as opened,
    ):
        yield opened


def log_failure(change, *run):
    return log_sighting(change, sight(*run))


def numbers(change, *outputs):
    return [int(log_failure(change, "./check", output).id[-3:]) for output in outputs]


def traceback(message):
    return f'Traceback (most recent call last):\n  File "/a/b.py", line 3, in load\n    run(row)\n{message}'


def test_everyday_failures(change):
    ids, causes = defaultdict(set), defaultdict(set)
    for line in Path(__file__).with_name("everyday.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        error = log_failure(change, row["command"], row["output"], row["exit_code"])
        ids[row["cause"]].add(error.id)
        causes[error.id].add(row["cause"])
    # The manual states these limits: noise that mentions errors, and one file name in two folders.
    assert {cause for cause, found in ids.items() if len(found) > 1} <= {"node-throw-b", "pip-x-d", "perl-z-a"}
    assert [found for found in causes.values() if len(found) > 1] == [{"py-sub2-a", "py-sub2-b"}]


@pytest.mark.parametrize(
    "noise", ["Environment: staging", "Last run had 2 errors", "ERROR no telemetry", "error: stale lock\nBuilding shop"]
)
@pytest.mark.parametrize("order", [1, -1])
def test_text_above_a_message_that_was_seen_alone_is_noise(change, noise, order):
    assert numbers(change, *["Set API_URL first", f"{noise}\nSet API_URL first"][::order]) == [1, 1]
    assert numbers(change, f"{noise}\nSet DB_URL first") == [2]


def test_a_shared_last_line_merges_nothing(change):
    assert numbers(change, "Drift on users\nRun migrate", "Drift on orders\nRun migrate", "Run migrate") == [1, 2, 3]
    assert numbers(change, "> two", "< one\n> two") == [4, 5]
    assert numbers(change, "Build failed", "Drift on carts\nBuild failed") == [6, 7]


def test_another_command_does_not_show_what_is_noise(change):
    closing_line = "fatal: Could not read from remote repository."
    log_failure(change, "git push 2>&1 | tail -1", closing_line)
    assert find_same(change, "git push", f"Host key verification failed.\n{closing_line}") is None


@pytest.mark.parametrize(
    ("signature", "output", "command", "same"),
    [
        ("KeyError: 'id'", traceback("KeyError: 'id'"), "other", True),
        ("KeyError: 'id'", traceback("KeyError: 'ids'"), "run", False),
        ("KeyError: 'id'", traceback("KeyError: 'id'") + "\n\n" + traceback("OSError: no disk"), "run", False),
        ("ImportError: libGL.so.1: cannot open", traceback("ImportError: libGL.so.1: cannot open"), "run", True),
        ("IndexError: list index out of range", traceback("IndexError: list index out of range"), "run", True),
        ("IndexError: list index out of range", traceback("IndexError: list index out of range"), "other", False),
        (
            "ModuleNotFoundError: No module named 'x'",
            "___ ERROR collecting test_a.py ___\nE   ModuleNotFoundError: No module named 'x'",
            "pytest",
            True,
        ),
        (
            "Error: Cannot find module 'x'",
            "Error: Cannot find module 'x'\n    at f (/a/b.js:1:2) {\n  code: 'MODULE_NOT_FOUND',\n}",
            "node b.js",
            True,
        ),
        ("Module not found: 'react'", "Failed to compile.\n\n./src/a.js\nModule not found: 'react'", "run", True),
        ("Module not found: 'react'", "Failed to compile.\n\n./src/a.js\nModule not found: 'vue'", "run", False),
    ],
)
def test_an_imported_signature(change, signature, output, command, same):
    fields = {"command": "run", "signature": signature, "sample": signature}
    stored = change.create(ERROR.name, signature, fields, RESOLVED, "")
    assert [log_failure(change, command, output).id == stored.id for _ in range(2)] == [same, same]
