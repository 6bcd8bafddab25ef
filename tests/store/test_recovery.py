import ctypes
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from datetime import timedelta

import pytest

from toolcrib.core.errors import ToolError
from toolcrib.interfaces.cli.main import main
from toolcrib.interfaces.cli.store_checks import check_store
from toolcrib.server.recovery import back_up, backups_folder, restore
from toolcrib.server.upkeep import keep_backups
from toolcrib.store import backups, database, migrations, tokens
from toolcrib.store.sqlite import files, hazards


def notes(crib):
    return {hit["text"] for hit in crib.call("read_memory_search", query="note")["results"]}


def findings(crib, verdict):
    return " ".join(text for each, text in check_store(crib.runtime) if each == verdict)


@pytest.fixture
def backup(crib, tmp_path):
    crib.call("write_memory_add", text="first note")
    back_up(crib.runtime, tmp_path / "backup.db")
    crib.call("write_memory_add", text="second note")
    return tmp_path / "backup.db"


def test_a_running_server_follows_a_restore_and_the_way_back(crib, make_crib, backup):
    before = backup.read_bytes()
    assert notes(crib) == {"first note", "second note"}
    done = restore(make_crib().runtime, backup)
    assert (done.records, done.fault, notes(crib)) == (1, None, {"first note"})
    assert crib.call("write_memory_add", text="third note")["memory_id"] == "mem_003"
    assert notes(crib) == {"first note", "third note"}
    restore(make_crib().runtime, done.kept)
    assert notes(crib) == {"first note", "second note"}
    assert not findings(crib, "FAILED")
    assert backup.read_bytes() == before
    assert [path.name for path in backup.parent.glob("backup.db*")] == ["backup.db"]


def test_a_restore_revives_no_revoked_token(crib, tmp_path):
    store = crib.runtime.database
    tokens.create(store, "ada", ["shop"], "interactive", 60)
    back_up(crib.runtime, tmp_path / "backup.db")
    tokens.revoke(store, "ada")
    tokens.create(store, "grace", ["shop"], "interactive", 60)
    restore(crib.runtime, tmp_path / "backup.db")
    assert [token.name for token in tokens.live(store)] == ["grace"]


@pytest.mark.parametrize("harm", ["missing", "empty", "text", "cut", "scribbled", "newer", "auto"])
@pytest.mark.sqlite_only
def test_a_restore_that_is_refused_changes_nothing(crib, make_crib, backup, harm):
    whole = backup.read_bytes()
    harmed = {"empty": b"", "text": b"{}\n", "cut": whole[:20_000], "scribbled": whole[:-30_000] + b"\x07" * 30_000}
    backup.write_bytes(harmed.get(harm, whole))
    if harm == "missing":
        backup.unlink()
    if harm == "newer":
        with closing(sqlite3.connect(backup)) as connection, connection:
            connection.execute("INSERT INTO migrations VALUES ('9999_later', '')")
    with pytest.raises(ToolError, match="Auto mode" if harm == "auto" else "backup.db"):
        restore(make_crib(mode="auto" if harm == "auto" else "interactive").runtime, backup)
    assert notes(crib) == {"first note", "second note"}


@pytest.mark.sqlite_only
def test_a_backup_replaces_only_a_backup(crib, backup, home, tmp_path):
    back_up(crib.runtime, backup)
    (tmp_path / "thesis.txt").write_text("mine", encoding="utf-8")
    for target in (tmp_path / "thesis.txt", tmp_path, home / "toolcrib.db", home / "toolcrib.db-wal", tmp_path / "a/b"):
        with pytest.raises(ToolError):
            back_up(crib.runtime, target)
    assert (tmp_path / "thesis.txt").read_text(encoding="utf-8") == "mine"
    assert restore(crib.runtime, backup).records == 2


@pytest.mark.sqlite_only
def test_a_backup_copied_over_a_stale_journal_is_mended(serve, cli, home, tmp_path):
    server = serve()
    server.call("write_memory_add", text="first note")
    assert cli("backup", tmp_path / "good.db").returncode == 0
    for number in range(30):
        server.call("write_memory_add", text=f"Later entry {number}: " + f"w{number} " * 500)
    server.process.kill()
    server.process.wait()
    shutil.copy(tmp_path / "good.db", home / "toolcrib.db")
    assert files.size_of(home / "toolcrib.db-wal")
    assert "Restored 1 record" in cli("restore", tmp_path / "good.db").stdout
    assert notes(serve()) == {"first note"}


@pytest.mark.parametrize("intact", [0, 8192], ids=["header", "pages"])
@pytest.mark.sqlite_only
@pytest.mark.skipif(os.name == "nt", reason="replaces a file that is open")
def test_doctor_names_the_backup_that_mends_a_damaged_store(crib, make_crib, home, intact):
    crib.call("write_memory_add", text="first note")
    keep_backups(crib.runtime)
    crib.runtime.database.scrub()
    store = home / "toolcrib.db"
    store.write_bytes(damaged := store.read_bytes()[:intact].ljust(store.stat().st_size, b"\x07"))
    later = make_crib()
    [latest] = backups_folder(later.runtime).backups()
    assert findings(later, "FAILED").endswith(f"toolcrib restore {latest}")
    done = restore(make_crib().runtime, latest)
    assert done.fault
    assert done.kept.read_bytes() == damaged
    crib.call("write_memory_add", text="second note")
    assert notes(make_crib()) == notes(crib) == {"first note", "second note"}
    assert not findings(make_crib(), "FAILED")


def test_doctor_finds_a_record_that_is_unreadable(crib, backup):
    with crib.runtime.database.writing() as connection:
        connection.run("UPDATE records SET fields = '{\"ta' WHERE id = 'mem_002'")
    assert "toolcrib restore" in findings(crib, "FAILED")
    restore(crib.runtime, backup)
    assert not findings(crib, "FAILED")


def test_only_doctor_full_reads_all_of_a_large_store(crib, monkeypatch):
    for module in ("common", "store_checks"):
        monkeypatch.setattr(f"toolcrib.interfaces.cli.{module}.LARGE_STORE_BYTES", 0)
    crib.call("write_memory_add", text="first note")
    assert main(["sessions"]) == 0
    with crib.runtime.database.writing() as connection:
        connection.run("UPDATE records SET fields = '{\"ta'")
    assert "not checked for damage" in findings(crib, "note")
    assert "sound" not in findings(crib, "ok")
    assert not backups_folder(crib.runtime).backups()
    assert [verdict for verdict, _ in check_store(crib.runtime, full=True)] == ["FAILED"]


def test_daily_backups_rotate_and_skip_an_idle_store(make_crib, monkeypatch):
    crib = make_crib(backups=2)
    folder, seen = backups_folder(crib.runtime), []
    for interval, text in ((1, None), (1, "a note"), (1, "b note"), (0, None), (0, None), (0, "c note")):
        monkeypatch.setattr(backups, "_INTERVAL", timedelta(days=interval))
        if text:
            crib.call("write_memory_add", text=text)
        keep_backups(crib.runtime)
        seen.append(folder.backups())
    assert [len(each) for each in seen] == [0, 1, 1, 2, 2, 2]
    assert seen[3] == seen[4]
    assert [restore(crib.runtime, path).records for path in seen[5]] == [2, 3]


def test_only_a_users_own_store_is_backed_up_daily_by_default(crib, back_end):
    crib.call("write_memory_add", text="a note")
    keep_backups(crib.runtime)
    assert len(backups_folder(crib.runtime).backups()) == (back_end == "sqlite")


def test_a_migration_is_preceded_by_a_backup_in_the_old_format(crib, make_crib, monkeypatch):
    crib.call("write_memory_add", text="first note")
    monkeypatch.setitem(migrations.MIGRATIONS, "9999_later", ("CREATE TABLE later (number {serial})",))
    later = make_crib()
    later.call("write_memory_add", text="second note")
    [before] = backups_folder(later.runtime).backups("before-migration")
    with closing(sqlite3.connect(before)) as connection:
        assert connection.execute("SELECT MAX(name) < '9999' FROM migrations").fetchall() == [(1,)]
    restore(later.runtime, before)
    assert notes(later) == {"first note"}


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
@pytest.mark.parametrize("state", ["killed", "older"])
@pytest.mark.sqlite_only
def test_search_and_export_work_on_a_full_disk_with_no_server_running(cli, serve, home, state):
    import resource

    if state == "killed":
        (server := serve()).call("write_memory_add", text="Prices are kept in whole cents")
        server.process.kill()
        server.process.wait()
    else:
        cli("remember", "Prices are kept in whole cents")
    if state == "older":
        with closing(sqlite3.connect(home / "toolcrib.db")) as connection, connection:
            connection.execute("DELETE FROM migrations WHERE name = '0011_command_labels'")
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))}
    assert "whole cents" in cli("search", "prices", **full).stdout
    assert "whole cents" in cli("export", **full).stdout
    assert "disk is full" in cli("remember", "More", **full).stderr
    assert "whole cents" in cli("search", "prices").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="makes root heed file modes")
@pytest.mark.sqlite_only
def test_search_and_export_work_in_a_read_only_home(make_crib, cli, home):
    with make_crib() as crib:
        crib.call("write_memory_add", text="Prices are kept in whole cents")
    prctl, drop_capability, override_modes = ctypes.CDLL(None).prctl, 24, 1
    heeding = {"preexec_fn": lambda: prctl(drop_capability, override_modes, 0, 0, 0)}
    (home / "toolcrib.db").chmod(0o400)
    home.chmod(0o500)
    try:
        assert "whole cents" in cli("search", "prices", **heeding).stdout
        assert "whole cents" in cli("export", **heeding).stdout
        assert "yours to write" in cli("remember", "More", **heeding).stderr
    finally:
        home.chmod(0o700)


@pytest.mark.sqlite_only
def test_a_sqlite_without_returning_stores_the_same(crib, monkeypatch):
    monkeypatch.setattr(database, "_HAS_RETURNING", False)
    assert [crib.call("write_memory_add", text=f"{name} note")["memory_id"] for name in "ab"] == ["mem_001", "mem_002"]
    assert notes(crib) == {"a note", "b note"}


def test_the_versions_that_have_the_wal_reset_bug():
    versions = [(3, 40, 1), (3, 44, 5), (3, 44, 6), (3, 45, 0), (3, 50, 7), (3, 51, 2), (3, 51, 3), (3, 53, 0)]
    assert list(filter(hazards.has_wal_reset_bug, versions)) == [(3, 40, 1), (3, 44, 5), (3, 45, 0), (3, 51, 2)]


@pytest.mark.sqlite_only
def test_the_journal_stays_small_where_toolcrib_checkpoints_by_itself(make_crib, home, monkeypatch):
    monkeypatch.setattr(hazards, "has_wal_reset_bug", lambda: True)
    store = make_crib().runtime.database
    for number in range(20):
        with store.writing(durable=False) as connection:
            connection.run("INSERT INTO aliases VALUES (?, ?)", (str(number), "x" * 1_000_000))
    assert files.size_of(home / "toolcrib.db-wal") < 6_000_000


@pytest.mark.skipif(os.name == "nt", reason="a share is told by its path there")
@pytest.mark.sqlite_only
def test_a_store_on_a_network_disk_keeps_no_write_ahead_log(make_crib, home, monkeypatch):
    monkeypatch.setattr(hazards, "_mounts", lambda: [("/", "ext4"), (str(home), "nfs4"), (f"{home}-2", "ext4")])
    crib = make_crib()
    crib.call("write_memory_add", text="a note")
    assert not crib.runtime.database.is_wal()
    assert "network disk (nfs4)" in findings(crib, "note")
    assert notes(make_crib()) == {"a note"}
