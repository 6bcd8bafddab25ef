import json
from contextlib import closing

import pytest

from tests.support.records import fill
from toolcrib.core.errors import ToolError
from toolcrib.server.runtime import open_database
from toolcrib.store import copy, tokens, vectors
from toolcrib.store.changes import open_change
from toolcrib.store.records import Scope


def everything(location):
    with closing(open_database(str(location))) as database:
        return {
            table.name: database.rows(f"SELECT * FROM {table.name} ORDER BY {', '.join(table.key)}")
            for table in copy.tables()
        }


@pytest.fixture
def source(postgres, make_crib, home):
    """A SQLite store with a row in every table."""
    crib = make_crib()
    fill(crib)
    crib.call("write_memory_update", id="mem_001", text="Prices are kept in whole cents \\N\t💶\r\n")
    crib.call("read_memory_search", query="prices")
    crib.call("write_verifier_renudge", target="read_lit_*", strategy="halt", correction={})
    make_crib(mode="auto").refusal("write_memory_add", text="A proposed note")
    database = crib.runtime.database
    with open_change(database, Scope("bulk", "ana", "one"), "test") as change:
        for number in range(copy._BATCH + 60):
            record = change.create("memory", f"Bulk note {number}", {})
            fresh = vectors.Unembedded(record.seq, 1, record.text, None)
            for statement in vectors.replacing("m", fresh, [vectors.StoredVector(bytes(range(256)), b"")]):
                change.connection.run(*statement)
        change.connection.run("INSERT INTO aliases VALUES ('old', 'bulk')")
        change.connection.run(
            "INSERT INTO showings VALUES (1, 'bulk', 'a', '2999', 's', '', 'brief', 9, 0, '{}', '[]')"
        )
        change.connection.run("INSERT INTO session_state VALUES ('s', 'bulk', 'n', '1', '2999')")
        change.connection.run("INSERT INTO command_times VALUES ('bulk', 'make', 3, 0.1, '2999')")
        change.connection.run("INSERT INTO marks VALUES ('bulk', 'ana', 'n', '1')")
        change.connection.run("INSERT INTO former_checkouts VALUES ('elsewhere', '/old', '1', '', '-', 'bulk')")
        change.connection.run("INSERT INTO people VALUES ('vscode', 'home:1', 'vscode')")
    tokens.create(database, "ana", ["bulk"], "auto", 10)
    return home / "toolcrib.db"


def test_there_and_back_again_keeps_every_row_and_numbering_goes_on(source, postgres, cli, make_crib, tmp_path):
    before, url = everything(source), postgres.blank_database()
    assert [name for name in before if not before[name]] == ["jobs", "job_writes"]
    there = json.loads(cli("store", "copy", source.parent, url, "--json").stdout)
    assert {name: table["rows"] for name, table in there["tables"].items()} == {
        name: len(rows) for name, rows in before.items()
    }
    assert cli("store", "copy", url, tmp_path / "new-home").returncode == 0
    assert everything(tmp_path / "new-home" / "toolcrib.db") == everything(source) == before
    crib = make_crib(store=url)
    assert crib.call("read_memory_search", query="prices")["results"][0]["id"] == "mem_001"
    assert crib.call("write_memory_add", text="One more")["memory_id"] == f"mem_{copy._BATCH + 62}"
    assert len(everything(url)["audit"]) == len(before["audit"]) + 2


def test_a_missing_source_and_a_target_with_records_are_refused(source, postgres, cli, tmp_path):
    blank, before = postgres.blank_database(), everything(source)
    for missing in (tmp_path / "none.db", tmp_path, blank):
        finished = cli("store", "copy", missing, tmp_path / "target.db")
        assert (finished.returncode, "no toolcrib store" in finished.stderr) == (1, True)
    assert list(tmp_path.iterdir()) == []
    assert postgres.sql("SELECT to_regnamespace('toolcrib')", blank) == [(None,)]
    finished = cli("store", "copy", source, source.parent)
    assert (finished.returncode, "records already" in finished.stderr) == (1, True)
    assert everything(source) == before


def test_a_copy_that_differs_leaves_the_target_empty(source, postgres, postgres_url):
    postgres.sql("ALTER TABLE toolcrib.command_times ALTER total_ms TYPE real", postgres_url)
    with (
        closing(open_database(str(source))) as reading,
        closing(open_database(postgres_url)) as target,
        pytest.raises(ToolError, match="command_times"),
    ):
        copy.copy_store(reading, target, lambda rows: None)
    assert not any(everything(postgres_url).values())


def test_writes_during_a_copy_are_left_out_and_the_targets_tokens_stay(source, postgres_url, make_crib):
    crib, held = make_crib(), len(everything(source)["records"])
    with closing(open_database(postgres_url)) as target:
        secret = tokens.create(target, "ben", ["shop"], "auto", 10)[1]
        tallies = copy.copy_store(
            crib.runtime.database, target, lambda rows: crib.call("write_memory_add", text=f"Meanwhile {rows}")
        )
        assert tallies["records"].rows == held
        assert [(token.id, token.name) for token in tokens.live(target)] == [("tok-001", "ana"), ("tok-002", "ben")]
        assert tokens.find(target, secret).name == "ben"
