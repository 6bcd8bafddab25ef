import json
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.http import HttpServer
from tests.support.postgres import PASSWORD
from tests.support.programs import git, make_repository
from toolcrib.core.errors import ToolError
from toolcrib.interfaces.mcp.listing import startup_line
from toolcrib.server.runtime import Runtime, open_database
from toolcrib.store import migrations, tokens
from toolcrib.store.database import next_number


@pytest.fixture
def database(postgres_url):
    with closing(open_database(postgres_url)) as opened:
        yield opened


@pytest.fixture
def restartable(postgres):
    yield postgres
    postgres.start()


def refusal_of(url):
    with pytest.raises(ToolError) as caught, closing(open_database(url)) as opened:
        opened.rows("SELECT 1")
    return caught.value


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM counters",
        "WITH gone AS (DELETE FROM counters RETURNING 1) SELECT * FROM gone",
        "SELECT 1; DELETE FROM counters",
        "SELECT set_config('default_transaction_read_only', 'off', false)",
        "BEGIN READ WRITE",
    ],
)
def test_a_reader_cannot_write(database, sql):
    with database.writing() as connection:
        next_number(connection, "kept")
    for attempt in (sql, "WITH gone AS (DELETE FROM counters RETURNING 1) SELECT * FROM gone"):
        with pytest.raises(ToolError):
            database.rows(attempt)
    assert database.rows("SELECT name, value FROM counters") == [("kept", 1)]


def test_sql_means_what_it_means_in_sqlite(database, postgres, postgres_url):
    names = ["a-c", "ab", "B", "2026-01-01T00:00:00+00:00", "2026-01-01T00:00:00.5", "~", "É", "50%?"]
    assert postgres.sql("SELECT 'B' < 'ab'", postgres_url) == [(False,)]
    with database.writing() as connection:
        connection.run_many("INSERT INTO counters (name, value) VALUES (?, ?)", [(name, 2) for name in names])
    assert database.rows("SELECT name FROM counters ORDER BY name") == [(name,) for name in sorted(names)]
    assert database.rows("SELECT name FROM counters WHERE name = '50%?' AND value = ?", (2,)) == [("50%?",)]
    assert database.rows("SELECT name FROM counters WHERE LOWER(name) LIKE LOWER(?)", ("É",)) == [("É",)]
    assert json.dumps(database.rows("SELECT SUM(value), AVG(value) FROM counters")) == "[[16, 2.0]]"
    assert database.rows("SELECT name FROM counters WHERE name = ?", ("a\0",)) == []


def test_a_transaction_with_a_failed_statement_is_not_reported_as_stored(database):
    with pytest.raises(ToolError, match="none was stored"), database.writing() as connection:
        next_number(connection, "lost")
        with pytest.raises(Exception, match="division by zero"):
            connection.rows("SELECT 1 / 0")
    assert database.rows("SELECT * FROM counters") == []


def test_first_starts_at_once_agree_and_read_check_write_is_safe_between_them(postgres):
    url = postgres.blank_database()

    def count_up(_):
        with closing(open_database(url)) as own:
            for _ in range(10):
                with own.writing() as connection:
                    [(seen,)] = connection.rows("SELECT COUNT(*) FROM counters")
                    connection.run("INSERT INTO counters VALUES (?, ?)", (str(seen), seen))

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(count_up, range(6)))
    assert postgres.sql("SELECT COUNT(*), MAX(value) FROM toolcrib.counters", url) == [(60, 59)]


def test_bookkeeping_does_not_wait_for_a_writer_and_lands_later(database):
    database.defer(("INSERT INTO counters VALUES ('seen', 0)", ()))
    with database.writing() as connection:
        next_number(connection, "seen")
        database.defer(("UPDATE counters SET value = value + 10", ()))
        assert database.rows("SELECT value FROM counters") == [(0,)]
    database.defer()
    assert database.rows("SELECT value FROM counters") == [(11,)]


@pytest.mark.parametrize("table", ["migrations", "postgres_migrations"])
def test_a_newer_store_is_refused_untouched(postgres, postgres_url, table, monkeypatch):
    postgres.sql(f"INSERT INTO toolcrib.{table} VALUES ('9999_later', '')", postgres_url)
    monkeypatch.setitem(migrations.MIGRATIONS, "9000_ours", ("CREATE TABLE ours (number {serial})",))
    assert "newer toolcrib" in refusal_of(postgres_url).message
    assert postgres.sql("SELECT to_regclass('toolcrib.ours')", postgres_url) == [(None,)]


def test_an_older_store_gets_the_steps_that_it_lacks(postgres_url, monkeypatch):
    monkeypatch.setitem(migrations.MIGRATIONS, "9999_later", ("CREATE TABLE later (number {serial})",))
    with closing(open_database(postgres_url)) as opened:
        assert opened.rows("SELECT * FROM later") == []


def test_what_is_wrong_is_named_and_the_password_is_not(postgres):
    blank = postgres.blank_database().rpartition("/")[2]
    cases = {
        postgres.url(password=f"{PASSWORD}x"): "password authentication failed",
        postgres.url("nowhere"): "does not exist",
        postgres.url(password=f"a@{PASSWORD}"): "percent-encoded",
        postgres.url(password=f"a/{PASSWORD}"): "percent-encoded",
        postgres.url(password=f"%zz{PASSWORD}"): "percent-encoded",
        postgres.url().replace("postgresql", "postgresql+psycopg"): "begins with postgresql://",
        f"host=127.0.0.1 port={postgres.port} password={PASSWORD}": "begins with postgresql://",
        postgres.blank_database("TEMPLATE template0 ENCODING 'LATIN1'"): "UTF8",
        postgres.url(blank, "guest"): "CREATE EXTENSION vector",
    }
    postgres.sql(f"CREATE ROLE guest LOGIN PASSWORD '{PASSWORD}'")
    for url, cause in cases.items():
        message = refusal_of(url).message
        assert cause in message
        assert PASSWORD not in message
    postgres.sql("CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions", postgres.url(blank))
    assert "lacks the rights" in refusal_of(postgres.url(blank, "guest")).message


@pytest.mark.parametrize(
    "store", ["postgresql://u:zz?zz@db/x", "postgresql://u:zz/zz@db/x", "postgres://db/x?password=zz@zz", "password=zz"]
)
def test_the_start_up_line_shows_no_part_of_a_password(store):
    assert "zz" not in startup_line(Runtime.start({"store": store}))


def test_an_ordinary_owner_needs_nothing_more_and_other_tables_are_left_alone(postgres, make_crib, cli):
    postgres.sql(f"CREATE ROLE team LOGIN PASSWORD '{PASSWORD}'")
    url = postgres.blank_database("OWNER team")
    postgres.sql("CREATE EXTENSION vector; CREATE TABLE records AS SELECT 7 AS theirs", url)
    owners = url.replace("//crib:", "//team:")
    make_crib(store=owners).call("write_memory_add", text="Prices are kept in whole cents")
    assert cli("purge", "mem_001", env={"TOOLCRIB_STORE": owners}).returncode == 0
    assert postgres.sql("SELECT * FROM public.records", url) == [(7,)]


def test_calls_take_turns_when_the_server_admits_no_more_connections(postgres):
    postgres.sql(f"CREATE ROLE few LOGIN CONNECTION LIMIT 3 PASSWORD '{PASSWORD}'")
    url = postgres.blank_database("OWNER few")
    postgres.sql("CREATE EXTENSION vector", url)
    with closing(open_database(url.replace("//crib:", "//few:"))) as opened, ThreadPoolExecutor(6) as threads:
        opened.rows("SELECT 1")
        assert list(threads.map(lambda n: opened.rows("SELECT ?::int FROM pg_sleep(0.1)", (n,)), range(6))) == [
            [(n,)] for n in range(6)
        ]


def test_without_the_driver_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "toolcrib.store.postgres.database", None)
    refusal = refusal_of("postgresql://127.0.0.1/none")
    assert (refusal.code, "toolcrib[postgres]" in refusal.message) == ("missing_dependency", True)


def test_servers_outlive_a_restart_and_can_start_during_it(restartable, postgres_url, database, project, make_crib):
    secret, env = tokens.create(database, "ana", ["shop"], "permissive", 1000)[1], {"TOOLCRIB_STORE": postgres_url}
    with HttpServer(project, env=env) as running:
        client = running.client(secret)
        client.call("write_memory_add", text="The first note")
        restartable.stop("immediate")
        began = time.monotonic()
        for refusal in (client.refusal("write_memory_add", text="A lost note"), client.refusal("read_memory_status")):
            assert (refusal["error"], "can't be reached" in refusal["message"]) == ("upstream_error", True)
            assert PASSWORD not in refusal["message"]
        assert time.monotonic() - began < 30  # far less than the wait for a busy pool
        local = make_crib(store=postgres_url)
        assert "can't be reached" in local.refusal("read_memory_status")["message"]
        with HttpServer(project, env=env) as late:
            assert late.client(secret).post()[0] == 503
            restartable.start()
            client.call("write_memory_add", text="The second note")
            found = late.client(secret).call("read_memory_search", query="note")["results"]
        assert {hit["text"] for hit in found} == {"The first note", "The second note"}
        assert local.call("read_memory_status")["entries"] == 0
        assert PASSWORD not in running.stderr
        assert "Traceback" not in running.stderr


def test_a_fix_reaches_a_colleague_with_another_home_and_clone(postgres_url, make_crib, tmp_path):
    first = make_repository(tmp_path / "ana" / "shop", "git@example.com:acme/shop.git")
    second = shutil.copytree(first, tmp_path / "ben" / "work")
    git(second, "remote", "set-url", "origin", "https://example.com/acme/shop")
    ana = make_crib(first, store=postgres_url, home=tmp_path / "ana" / "home", author="ana")
    ben = make_crib(second, store=postgres_url, home=tmp_path / "ben" / "home", author="ben")
    failure = {"command": "python app.py", "error_output": "KeyError: 'cents'", "exit_code": 1}
    ana.call("write_xtrace_log_error", **failure)
    ana.call("write_xtrace_resolve", id="err-001", root_cause="An old price file", resolution="Convert it to cents")
    assert "Convert it to cents" in json.dumps(ben.call("write_xtrace_log_error", **failure))
    stranger = make_crib(make_repository(tmp_path / "other", "git@example.com:acme/blog.git"), store=postgres_url)
    assert "Convert it to cents" not in json.dumps(stranger.call("write_xtrace_log_error", **failure))
    assert not list(tmp_path.rglob("toolcrib.db"))
