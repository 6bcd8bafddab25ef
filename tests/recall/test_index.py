import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.recall.helpers import NOTES
from tests.support.programs import git, make_repository
from toolcrib.recall.arrays import best
from toolcrib.recall.index.sqlite import keyword_index, vector_index
from toolcrib.recall.index.sqlite.postings import Postings
from toolcrib.recall.service import Query, Recall, SearchedKind
from toolcrib.store.purge import index_folder

MANY = [f"{NOTES[n % len(NOTES)]} Ticket t{n}x." for n in range(1100)]


def with_snapshot(make_store, *texts, **flags):
    store = make_store(**flags)
    store.add(*MANY, *texts)
    store.hits("ticket")
    store.close()


def copy_store(source, target):
    with closing(sqlite3.connect(source)) as reading, closing(sqlite3.connect(target)) as writing:
        reading.backup(writing)


@given(st.lists(st.none() | st.tuples(st.integers(0, 6), st.dictionaries(st.sampled_from("abcd"), st.integers(1, 9)))))
def test_postings_hold_the_latest_terms_through_any_edits_and_reloads(steps):
    postings, expected = Postings(), {}
    for step in steps:
        if step is None:
            postings = Postings(postings.saved())
        else:
            postings.put(*step)
            expected[step[0]] = step[1]
        for term in "abcd":
            wanted = sorted((slot, held[term]) for slot, held in expected.items() if term in held)
            assert list(zip(*postings.of(term), strict=True)) == wanted


def test_a_running_server_follows_another_process(with_model, serve):
    writer, reader = serve(), serve()

    def found(query):
        return [hit["text"] for hit in reader.call("read_memory_search", query=query)["results"]]

    memory_id = writer.call("write_memory_add", text="The admin port is 8123")["memory_id"]
    assert found("admin port") == ["The admin port is 8123"]
    writer.call("write_memory_update", id=memory_id, text="The admin port is 9456")
    assert found("admin port 8123") == ["The admin port is 9456"]
    forgetting = writer.call("mutate_memory_forget", ids=[memory_id])["change_id"]
    assert found("admin port") == []
    writer.call("mutate_memory_undo", change_id=forgetting)
    assert found("admin port") == ["The admin port is 9456"]


@pytest.mark.sqlite_only
def test_a_new_process_starts_from_the_snapshot(make_store, endpoint, home, monkeypatch):
    with_snapshot(make_store, "the cat sleeps", **endpoint.flags)
    files = list(index_folder(home).iterdir())
    assert len(files) == 2
    if os.name == "posix":
        assert {path.stat().st_mode & 0o077 for path in (*files, index_folder(home))} == {0}
    taken_in = []
    for kind in (keyword_index.KeywordIndex, vector_index.VectorIndex):
        monkeypatch.setattr(kind, "put", lambda *given, put=kind.put: (taken_in.append(len(given[-1])), put(*given)))
    store = make_store(**endpoint.flags)
    store.revise(store.records.get("mem_001"), text="a car waits")
    assert (store.first("feline"), store.first("vehicle")) == ("the cat sleeps", "a car waits")
    assert store.first("t77x") == MANY[77]
    assert store.hits("t0x", keywords_only=True) == []
    assert taken_in == [1, 1]


@pytest.mark.parametrize(
    "damage",
    [lambda good: b"", lambda good: good[: len(good) // 2], lambda good: good.replace(b"t77x", b"t77y"), bytes.upper],
)
@pytest.mark.sqlite_only
def test_a_damaged_snapshot_is_rebuilt(make_store, home, damage):
    with_snapshot(make_store)
    [path] = index_folder(home).iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert make_store().texts("t77x") == [MANY[77]]


@pytest.mark.sqlite_only
def test_an_index_folder_that_cannot_be_written_costs_only_time(make_store, home):
    index_folder(home).write_bytes(b"in the way")
    with_snapshot(make_store)
    assert make_store().texts("t77x") == [MANY[77]]


@pytest.mark.sqlite_only
def test_a_restored_store_is_noticed_by_a_snapshot_and_by_a_running_process(make_store, endpoint, home, tmp_path):
    running = make_store(**endpoint.flags)
    running.add("rain is coming")
    copy_store(home / "toolcrib.db", tmp_path / "backup.db")
    with_snapshot(make_store, **endpoint.flags)
    running.hits("ticket")
    shutil.copytree(index_folder(home), tmp_path / "index")
    copy_store(tmp_path / "backup.db", home / "toolcrib.db")
    running.add("the cat sleeps")  # the store has the same revision as before, and other content
    assert running.first("feline") == "the cat sleeps"
    shutil.copytree(tmp_path / "index", index_folder(home), dirs_exist_ok=True)
    fresh = make_store(**endpoint.flags)
    assert (fresh.first("feline"), fresh.first("drizzle")) == ("the cat sleeps", "rain is coming")


@pytest.mark.sqlite_only
def test_a_purge_leaves_no_word_on_disk_though_a_process_still_holds_it(make_store, cli, home):
    with_snapshot(make_store, "the codeword is xylophonic")
    running = make_store()
    running.add(*(f"{text} Again." for text in MANY))
    [hit] = running.hits("xylophonic")
    idle = make_store()
    idle.hits("xylophonic")
    assert cli("purge", hit.record.id).returncode == 0
    assert running.hits("xylophonic") == []
    running.close()
    idle.close()
    assert list(index_folder(home).iterdir())
    assert not [path for path in home.rglob("*") if path.is_file() and b"xylophon" in path.read_bytes()]


def test_records_follow_a_project_that_gets_its_first_remote(make_store, tmp_path):
    local = make_repository(tmp_path / "local")
    make_store(cwd=local).add("written before the remote")
    clone = make_store(cwd=make_repository(tmp_path / "clone", "https://example.com/a/api.git"))
    clone.add("written in the clone")
    assert clone.texts("written") == ["written in the clone"]
    git(local, "remote", "add", "origin", "https://example.com/a/api.git")
    make_store(cwd=local)
    assert len(clone.texts("written")) == 2


def test_there_may_be_any_number_of_kinds(store):
    kinds = [SearchedKind(f"kind{n}") for n in range(300)]
    records = store.add(*(f"{NOTES[0]} {NOTES[1]} Note n{n}x." for n in range(300)))
    with store.database.writing() as connection:
        connection.run_many(
            "UPDATE records SET kind = ? WHERE seq = ?",
            zip((k.name for k in kinds), (r.seq for r in records), strict=True),
        )
    for _ in ("from the store", "from the snapshot"):
        with closing(Recall(store.database, store.crib.runtime.settings, kinds, lambda: store.records.scope)) as recall:
            hits = recall.search(store.records, Query("note", kinds=["kind8", "kind255", "kind299"]), print)
        assert sorted(hit.record.kind for hit in hits) == ["kind255", "kind299", "kind8"]


def test_threads_write_and_search_at_once(make_store, endpoint):
    store = make_store(**endpoint.flags)

    def write_and_find(number):
        store.add(f"note n{number}x")
        store.recall.note_written()
        return store.first(f"n{number}x")

    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(write_and_find, range(60))) == [f"note n{number}x" for number in range(60)]
    assert store.unembedded() == 0


@given(st.integers(0, 3000), st.integers(1, 60), st.integers(1, 500))
def test_best_picks_what_a_full_sort_does(size, count, spread):
    values = np.random.default_rng(size).integers(spread, size=size)
    assert best(values, count).tolist() == sorted(np.argsort(values, kind="stable")[-count:])
