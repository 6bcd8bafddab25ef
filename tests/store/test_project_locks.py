"""On PostgreSQL, projects are written side by side. Nothing here is timed: a call that waited for the held project
would fail, since the test lets go only afterwards."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta

import pytest

from tests.recall.helpers import Endpoint, eventually
from tests.support.hooks import failure, occurrences, prompt, told
from tests.support.http import HttpServer
from tests.support.site import Site
from toolcrib.core.errors import ToolError
from toolcrib.core.turns import Turns
from toolcrib.kinds.memory import memory_key
from toolcrib.recall.index.postgres import entries
from toolcrib.server.hooks import WRITE, Hook, catch_up
from toolcrib.server.projects import merge
from toolcrib.store import activity, backups, integrity, links, signals, tokens, vectors
from toolcrib.store.changes import encode_fields, insert_record, open_change
from toolcrib.store.checkpoints import now_and_settled
from toolcrib.store.database import next_number
from toolcrib.store.layouts import short_id
from toolcrib.store.postgres.search_schema import owner
from toolcrib.store.records import Records, Scope

IMPORTANT = {"importance": 10}


@pytest.fixture
def member(postgres_url, make_crib, user):
    """Opens a process's toolbox. One person is at work in every project, which is the harder case."""
    return lambda project, **flags: make_crib(store=postgres_url, project=project, author="ana", **flags)


@pytest.fixture
def endpoint():
    with Site() as site:
        yield Endpoint(site)


def view(crib, project=None):
    return Records(crib.runtime.database, Scope(project or crib.caller.project, "ana", "held"))


def changing(crib, **options):
    return open_change(crib.runtime.database, view(crib).scope, "test", **options)


def found(crib, query, **caller):
    body = crib.reply("read_memory_search", {"query": query}, **caller).body
    assert not [each for each in body.get("notices", ()) if "indexed" in each or "no vectors" in each]
    return [hit["text"] for hit in body["results"]]


def linked(crib, project=None):
    """The texts of the `IMPORTANT` memories, as the links table finds them."""
    return [each.text for each in links.holders(view(crib, project), "importance", ["high"])]


@contextmanager
def queued(postgres, url, call):
    """Starts a call, and enters once that waits for a lock in the database."""
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(call)
        eventually(lambda: running.done() or postgres.sql("SELECT 1 FROM pg_locks WHERE NOT granted", url))
        yield running


@contextmanager
def held(crib, *texts, **options):
    """Yields a function that commits a change which has written these."""
    change = changing(crib)
    opened = change.__enter__()
    for text in texts:
        opened.create("memory", text, {}, **options)
    try:
        yield lambda: change.__exit__(None, None, None)
    finally:
        change.gen.close()


def write_as_an_older_release(connection, text):
    """Under the store's one lock, with the counters in its transaction, and with no links."""
    revision, change, number = (next_number(connection, name) for name in ("revision", "change", "memory"))
    connection.run("INSERT INTO changes VALUES (?, ?, 'old', 'shop', 'ana', '', '2026', NULL)", (change, text))
    fields = encode_fields(IMPORTANT)
    row = (text, short_id("memory", number), "memory", "shop", "ana", "", "active", "", 1, revision, *["2026"] * 2)
    seq = insert_record(connection, (*row, fields, text))
    connection.run("INSERT INTO versions VALUES (?, 1, ?, 'active', '', ?, ?)", (seq, change, fields, text))


@pytest.mark.parametrize("process", ["own", "same"])
def test_a_project_works_while_another_is_held(member, endpoint, project, process):
    shop = member("shop", **endpoint.flags)
    blog = member("blog", **endpoint.flags)
    if process == "same":
        blog.runtime.share(shop.runtime)
    database = shop.runtime.database
    blog.call("write_memory_add", text="I indent with tabs", scope="global")
    with changing(shop) as change:
        unembedded = change.create("memory", "The shop's cat is asleep", {})
    with changing(shop) as change:
        change.revise(unembedded, text="The shop's cat is awake")
        change.create("memory", "The shop takes cards", IMPORTANT)
        assert len(list(change.each("memory"))) == 3
        # This bookkeeping has to wait for the row, and must not keep the blog's waiting with it.
        stale = vectors.Unembedded(unembedded.seq, 1, unembedded.text, None)
        database.defer(*vectors.replacing("model", stale, [vectors.StoredVector(b"12345678", b"")]))

        added = blog.call("write_memory_add", text="The blog's car is red", **IMPORTANT)
        assert found(blog, "vehicle")[0] == linked(blog)[0] == "The blog's car is red"
        asked = prompt(project, "Is the blog's car still red?")
        assert "car is red" in told(blog.call("read_session_hook", session_id="s1", payload=asked))
        blog.call("write_session_hook", session_id="s1", payload=failure(project))
        assert occurrences(blog) == [1]
        blog.call("write_memory_update", id="mem_001", text="I indent with spaces")
        blog.call("mutate_memory_undo", change_id=added["change_id"])
        assert "The blog's car is red" not in found(blog, "red car")
        assert blog.reply("write_memory_add", {"text": "Unasked"}, mode="auto").body["proposal_id"]
        tokens.create(database, "ben", ["blog"], "auto", 10)
        signals.send(database, blog.caller, "read_lit_x", "halt", {})
        integrity.try_a_write(database)
        assert database.rows("SELECT 1 FROM audit WHERE tool = 'mutate_memory_undo'")
    assert found(shop, "takes cards")[0] == linked(shop)[0] == "The shop takes cards"


def test_a_hook_does_not_queue_behind_another_projects_spooled_write(member, project):
    shop, blog = member("shop", hook_wait_ms=1000), member("blog", hook_wait_ms=6000)

    def write_hook(crib):
        arguments, caller = {"session_id": "s1", "payload": failure(project)}, crib.runtime.local_caller("hook")
        with (hook := Hook(crib.runtime)).running():
            hook.call(WRITE, arguments, caller)
        return hook.notice

    with held(member("shop"), "held"):
        assert "will be written later" in write_hook(shop)
        assert (write_hook(blog), occurrences(blog)) == ("", [1])
    eventually(lambda: catch_up(blog.runtime, 60))
    assert occurrences(blog) == [1, 1]


def test_a_project_is_indexed_while_another_is(member):
    shop, blog = member("shop"), member("blog")
    for crib in (shop, blog):
        found(crib, "anything")
        with changing(crib) as change:
            change.create("memory", "kept", {})
            change.create("memory", "gone", {}, "forgotten")
    with shop.runtime.database.writing(durable=False) as connection:
        entries.index_batch(connection, owner("shop", "ana"), 0, ())
        assert found(blog, "kept") == ["kept"]


def test_a_write_that_commits_late_reaches_all_that_follow_revisions(member, endpoint, monkeypatch):
    writer, blog, reader = member("shop"), member("blog"), member("shop", backups=3, **endpoint.flags)
    daily = backups.Backups(reader.runtime.database, reader.runtime.settings)
    writer.call("write_memory_add", text="The rain is here")
    found(reader, "drizzle")
    with changing(writer) as change:
        change.revise(change.get("mem_001"), text="The cat is here", fields=IMPORTANT)
        blog.call("write_memory_add", text="A later revision, committed earlier")
        assert found(reader, "drizzle") == ["The rain is here"]
        before = activity.pulse(reader.runtime.database)
        daily.keep_up()
    assert found(reader, "feline") == found(reader, "cat") == linked(reader) == ["The cat is here"]
    assert activity.pulse(reader.runtime.database) != before
    monkeypatch.setattr(backups, "_INTERVAL", timedelta(0))
    for _ in range(2):
        daily.keep_up()
        assert len(daily.folder.backups("daily")) == 2


def test_an_older_release_takes_turns_with_every_project(member, postgres, postgres_url):
    shop, older = member("shop"), member("blog").runtime.database

    def write(text):
        with older.writing() as connection:
            write_as_an_older_release(connection, text)

    with held(shop, "first") as commit, queued(postgres, postgres_url, lambda: write("second")) as running:
        assert not running.done()
        commit()
        running.result()
    assert (linked(shop), older.rows("SELECT 1 FROM links")) == (["second"], [])
    assert shop.call("write_memory_add", text="third")["memory_id"] == "mem_003"
    assert older.rows("SELECT target FROM links") == [("high",)]


def test_a_merge_waits_for_an_open_write_and_takes_it_along(member, postgres, postgres_url):
    shop, blog = member("shop"), member("blog")
    shop.call("write_memory_add", text="An early note")
    found(shop, "note")
    with (
        held(shop, "A late note") as commit,
        queued(postgres, postgres_url, lambda: merge(blog.runtime, blog.caller, "shop", "blog")) as running,
    ):
        commit()
        assert running.result().records == 2
    assert sorted(found(blog, "note")) == ["A late note", "An early note"]
    # Its old name leads to the same lock.
    with held(shop) as commit, queued(postgres, postgres_url, lambda: blog.call("write_memory_add", text="x")) as late:
        assert not late.done()
        commit()


def test_a_global_record_is_written_from_one_project_at_a_time(member, postgres, postgres_url):
    shop, blog = member("shop"), member("blog")

    def add():
        return blog.call("write_memory_add", text="I like tabs", scope="global")

    with (
        held(shop, "I like tabs", key=memory_key("I like tabs"), is_global=True) as commit,
        queued(postgres, postgres_url, add) as running,
    ):
        commit()
        assert running.result()["status"] == "duplicate"


def test_a_change_cannot_write_past_its_lock(member):
    shop, blog = member("shop"), member("blog")
    blog.call("write_memory_add", text="The blog's own")
    with pytest.raises(ValueError, match="whole store"), changing(shop) as change:
        change.revise(view(blog).get("mem_001"), text="Taken over")


def test_one_server_answers_a_project_while_many_calls_wait_for_another(member, postgres_url, project):
    shop = member("shop")
    secret = tokens.create(shop.runtime.database, "ana", ["shop", "blog"], "permissive", 10_000)[1]
    env, waiting = {"TOOLCRIB_STORE": postgres_url}, 50
    with HttpServer(project, env=env) as server, ThreadPoolExecutor(waiting) as threads:
        call, sent = server.client(secret, Project="shop").call, threading.Semaphore(0)

        def add(number):
            sent.release()
            return call("write_goal_registry_init", goal=f"Goal {number}")

        with held(shop, "held"):
            running = [threads.submit(add, number) for number in range(waiting)]
            for _ in running:
                sent.acquire()
            for number in range(5):
                server.client(secret, Project="blog").call("write_memory_add", text=f"Note {number}")
            assert not any(each.done() for each in running)
        assert len({each.result()["change_id"] for each in running}) == waiting


@pytest.mark.parametrize("seed", [1, 2])
def test_any_mix_of_concurrent_writes_keeps_every_promise(member, postgres, postgres_url, seed):
    projects = ["shop", "blog", "wiki"]
    servers = [member("shop"), member("blog")]
    database = servers[0].runtime.database
    tallies = {}
    for name in (*projects, ""):
        with open_change(database, Scope(name or "shop", "ana", ""), "test") as change:
            tallies[name] = change.create("memory", f"tally {name}", {"count": 0}, is_global=not name).id
    added, counted, followed, settled, following = [], [], {}, [-1], threading.Lock()

    def follow():
        """Reads only what was written after the settled revision of its last look, and must miss nothing."""
        with following:
            settled.append(now_and_settled(database)[1].revision)
            followed.update(database.rows("SELECT seq, text FROM records WHERE revision > ?", (settled[-2],)))

    def work(number):
        chance, crib = random.Random(seed * 100 + number), servers[number % 2]
        for step in range(20):
            name, word = chance.choice(projects), f"w{number}x{step}"
            opening = open_change(crib.runtime.database, Scope(name, "ana", ""), "test")
            match chance.choices(["add", "count", "fail", "search", "follow", "old"], [5, 5, 1, 3, 2, 1])[0]:
                case "add":
                    arguments = {"text": word, "scope": chance.choice(["project"] * 3 + ["global"])} | IMPORTANT
                    assert not crib.reply("write_memory_add", arguments, project=name).is_error
                    added.append((name if arguments["scope"] == "project" else "", word))
                    assert word in found(crib, word, project=name)
                case "count":
                    with opening as change:
                        for each in (both := chance.sample([name, ""], 2)):
                            tally = change.get(tallies[each])
                            count = tally.fields["count"] + 1
                            change.revise(tally, fields={"count": count}, text=f"tally {count}")
                    counted.extend(both)
                case "fail":
                    with pytest.raises(ToolError, match="taken back"), opening as change:
                        change.create("memory", word, IMPORTANT)
                        raise ToolError("timeout", "taken back")
                case "search":
                    found(crib, "tally", project=name)
                case "follow":
                    follow()
                case "old":
                    with crib.runtime.database.writing() as connection:
                        write_as_an_older_release(connection, word)
                    added.append(("shop", word))

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(work, range(6)))
    assert database.rows("SELECT COUNT(*) FROM records") == [(len(tallies) + len(added),)]
    for name, tally in tallies.items():
        assert view(servers[0], name).get(tally).fields["count"] == counted.count(name)
    for name in projects:
        assert sorted(linked(servers[0], name)) == sorted(word for where, word in added if where in (name, ""))
        found(servers[0], "tally", project=name)
    follow()
    assert followed == dict(database.rows("SELECT seq, text FROM records"))
    assert database.rows("SELECT SUM(records) FROM recall_shelves") == database.rows("SELECT COUNT(*) FROM records")
    assert integrity.first_fault(database) is None
    assert "deadlock detected" not in (postgres.folder / "log").read_text(encoding="utf-8")


def test_turns_come_in_the_order_of_asking_and_can_be_given_up():
    turns, order = Turns(), []

    def take(name):
        with turns.taken("shop", 60):
            order.append(name)

    with ThreadPoolExecutor(1) as thread:
        with turns.taken("shop", 0) as first, turns.taken("shop", 0) as second, turns.taken("blog", 0) as other:
            assert (first, second, other) == (True, False, True)
            thread.submit(take, "waiting")
            eventually(lambda: len(turns._queues["shop"]) == 3)
        take("holder again")
    assert (order, turns.is_taken("shop")) == (["waiting", "holder again"], False)
