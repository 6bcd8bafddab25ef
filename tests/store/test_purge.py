"""After a purge, every table and every file is searched for what it erased."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import toolcrib
from tests.support.sessions import Session
from toolcrib.core.errors import ToolError
from toolcrib.server.purge import purge_records, purge_text
from toolcrib.store import home as contents
from toolcrib.store import migrations
from toolcrib.store.backups import Backups
from toolcrib.store.copy import tables
from toolcrib.store.erasure import NAMES, Eraser
from toolcrib.store.records import PURGED
from toolcrib.store.recovery import is_sound

WORD = "zanzibar"
FAILURE = "bash: python: command not found"


def traces(crib, home, word=WORD):
    """The tables, as the database itself lists them, and the files that hold a word."""
    store = crib.runtime.database
    listing = "SELECT tablename::text FROM pg_tables WHERE schemaname = 'toolcrib'" if store.shared else None
    names = [name for (name,) in store.rows(listing or "SELECT name FROM sqlite_master WHERE type = 'table'")]
    held = {name for name in names if word in str(store.rows(f"SELECT * FROM {name}")).lower()}
    files = (path for path in home.rglob("*") if path.is_file() and not path.name.endswith("-shm"))
    return held | {path.name for path in files if word.encode() in path.read_bytes().lower()}


def back_up(crib):
    return Backups(crib.runtime.database, crib.runtime.settings).take("daily")


def watched(crib, folder, word):
    session = Session(folder, crib.caller.root, crib)
    session.start()
    session.ask(f"Bill the {word} account").run(f"python bill.py {word}", FAILURE, 127).run(f"python3 bill.py {word}")
    return session.run(f"make {word}", f"make: *** No rule to make target '{word}'.  Stop.", 2).answer("Billed.")


def test_a_text_is_erased_from_every_table_and_file(crib, make_crib, home, tmp_path):
    crib.call("write_memory_add", text="The Zanzibar account is open", tags=[WORD])
    crib.call("write_memory_update", id="mem_001", text="The account is closed")
    make_crib(project="other").call("write_memory_add", text=f"Ask\n{WORD.upper()} first")
    make_crib(mode="auto").refusal("write_memory_update", id="mem_001", text=f"The {WORD} account moved")
    crib.call("write_goal_registry_init", goal=f"Close {WORD}")
    watched(crib, tmp_path, WORD)
    assert crib.call("read_memory_search", query=WORD, kinds=["session"])["count"] == 1
    for name, text in {"spool/a/1.json": json.dumps({"prompt": f"see {WORD}"}), "output/page.md": WORD}.items():
        (home / name).parent.mkdir(parents=True)
        (home / name).write_text(text, encoding="utf-8")
    (home / "synonyms.json").write_text(json.dumps({"synonyms": {WORD: ["island"]}}), encoding="utf-8")
    backup = back_up(crib)
    before = traces(crib, home)
    assert before >= {"records", "versions", "proposals", "marks", "session_state", backup.name, "1.json"}
    preview = purge_text(crib.runtime, crib.caller, WORD, dry_run=True)
    assert traces(crib, home) == before
    report = purge_text(crib.runtime, crib.caller, WORD)
    assert traces(crib, home) == set()
    assert (report.purged, report.backups, report.remains) == (preview.purged, [str(backup)], [])
    assert is_sound(backup)
    assert json.loads((home / "spool/a/1.json").read_bytes()) == {"prompt": f"see {PURGED}"}
    assert crib.call("read_memory_search", query=WORD, kinds=["memory", "session", "error"])["count"] == 0
    assert crib.call("read_memory_search", query="bill account", kinds=["session"])["count"] == 1
    assert make_crib(project="other").call("read_memory_get", id="mem_002")["text"] == f"Ask\n{PURGED} first"
    assert crib.call("read_goal_registry_status")["goal"] == f"Close {PURGED}"
    crib.call("mutate_memory_undo", change_id="chg-002")
    assert crib.call("write_memory_add", text=f"The {PURGED} account is open")["status"] == "duplicate"


def test_a_later_table_is_purged_without_being_listed(make_crib, home, monkeypatch):
    monkeypatch.setitem(migrations.MIGRATIONS, "9999_later", ("CREATE TABLE later (number {serial}, said TEXT)",))
    crib = make_crib()
    with crib.runtime.database.writing() as connection:
        connection.run("INSERT INTO later (said) VALUES (?)", (f"about {WORD}",))
    assert purge_text(crib.runtime, crib.caller, WORD).rows == {"later": 1}
    assert traces(crib, home) == set()


def test_every_column_of_text_is_known_to_the_purge_of_records():
    """For a new one, have store/purge.py reach it and list it here, or add it to `erasure.NAMES`."""
    steps = " ".join(statement for step in migrations.MIGRATIONS.values() for statement in step)
    texts = set(re.findall(r"(\w+) TEXT\b", steps)) - NAMES
    assert {table.name: sorted(held) for table in tables() if (held := texts & set(table.columns) - {"value"})} == {
        "records": ["fields", "key", "text"],
        "versions": ["fields", "key", "text"],
        "links": ["target"],
        "proposals": ["arguments", "basis", "reason"],
        "showings": ["excerpts", "reasons"],
        "signals": ["correction", "target"],  # these two quote no record
        "command_times": ["command"],
    }
    assert [table.name for table in tables() if "value" in table.columns] == ["counters", "session_state", "marks"]


def test_every_place_in_the_home_is_known_to_purge():
    """For a new one, add a line to `home.CONTENTS`."""
    found = set()
    for path in Path(toolcrib.__file__).parent.rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        for literal, constant in re.findall(r'\b_?home / (?:"([^"]+)"|([A-Z_]+))', source):
            found |= {literal} if literal else set(re.findall(rf'^{constant} = "([^"]+)"', source, re.M))
    assert {"index", "output"} <= found <= {*contents.CONTENTS, "toolcrib.db", "postgres-backups", "scratch.db"}


def test_a_purged_session_leaves_nothing_in_cursors_lessons_errors_or_backups(crib, home, tmp_path):
    watched(crib, tmp_path, WORD)
    watched(crib, tmp_path, "okapi")
    backup = back_up(crib)
    assert "ses-001" in purge_records(crib.runtime, crib.caller, ["ses-001"], forgotten=False).purged
    assert traces(crib, home) == set()
    assert traces(crib, home, "okapi") >= {"records", backup.name}
    assert "python bill.py okapi" in str(crib.call("read_xtrace_search", keyword=FAILURE))


@pytest.mark.parametrize("named", ["mem_001", "mem_002"])
def test_merged_twins_go_together(crib, make_crib, home, named):
    older = back_up(crib)
    text = f"close the {WORD} account before the yearly audit of every ledger that the shop keeps for its suppliers"
    crib.call("write_memory_add", text=text)
    crib.call("write_memory_add", text=f"{text.capitalize()}.")
    make_crib(mode="auto").refusal("write_memory_add", text=text)
    assert crib.call("mutate_memory_consolidate")["removed"] == 1
    untouched, newer = older.read_bytes(), Backups(crib.runtime.database, crib.runtime.settings).take("before-merge")
    assert len(purge_records(crib.runtime, crib.caller, [], forgotten=True, dry_run=True).purged) == 1
    report = purge_records(crib.runtime, crib.caller, [named], forgotten=False)
    assert (sorted(report.purged), report.backups) == (["mem_001", "mem_002"], [str(newer)])
    assert traces(crib, home) == set()
    assert older.read_bytes() == untouched


@pytest.mark.sqlite_only
def test_a_backup_that_cannot_be_purged_is_deleted_and_what_remains_is_named(make_crib, cli, home):
    crib = make_crib(project=f"{WORD}-shop")
    crib.call("write_memory_add", text=f"The {WORD} account")
    (backup := back_up(crib)).write_bytes(backup.read_bytes()[100:])
    said = cli("purge", "--matching", "-", stdin=f"{WORD}\n").stdout
    assert ("from mem_001" in said, backup.name in said, "records.project" in said) == (True, True, True)
    assert not backup.exists()


def test_a_teammates_purge_ends_the_backups_on_this_machine(make_crib, postgres_url, tmp_path):
    own, teammate = (make_crib(store=postgres_url, home=tmp_path / name) for name in ("own", "teammate"))
    own.call("write_memory_add", text=f"The {WORD} account")
    backup = back_up(own)
    purge_text(teammate.runtime, teammate.caller, WORD)
    Backups(own.runtime.database, own.runtime.settings).keep_up()
    assert not backup.exists()


@pytest.mark.parametrize("text", ["", "  ", "the", "urge"])
def test_a_text_that_would_match_too_much_is_refused(text):
    with pytest.raises(ToolError, match="too much"):
        Eraser(text)


@given(st.text('äÄ"\\/%\n 秘x', min_size=1, max_size=8), st.booleans())
def test_json_stays_json_and_loses_the_text_however_it_is_escaped(middle, is_ascii):
    text = f"ab{middle}yz"
    stored = {"prompt": f"<{text.upper()}>", "at": "2026-01-02T03:04:05+00:00", "metadata": {text: 1}}
    eraser = Eraser(text)
    assert eraser.is_in(spelled := json.dumps(stored, ensure_ascii=is_ascii))
    assert json.loads(eraser.from_stored(spelled)) == stored | {"prompt": f"<{PURGED}>", "metadata": {PURGED: 1}}
