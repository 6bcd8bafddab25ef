import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.recall.helpers import NOTES
from tests.support.programs import git, make_repository
from toolcrib.recall.arrays import best, unit
from toolcrib.recall.index.sqlite import keyword_index, postings, vector_blocks, vector_index, view
from toolcrib.recall.index.sqlite.sketches import Sketches
from toolcrib.recall.service import Query, Recall, SearchedKind
from toolcrib.store import indexing, vectors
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
    index, expected = postings.Postings(), {}
    for step in steps:
        with patch.multiple(postings, _BLOCK_SLOTS=3, _MOST_BUFFERED=12):
            if step is None:
                index = postings.Postings(index.saved())
            else:
                index.put(*step)
                expected[step[0]] = step[1]
        for term in "abcd":
            wanted = sorted((slot, held[term]) for slot, held in expected.items() if term in held)
            assert list(zip(*index.of(term), strict=True)) == wanted
    assert index.unique_terms() == len({term for held in expected.values() for term in held})


@given(st.lists(st.integers(0, 8), max_size=12))
def test_a_snapshot_that_is_being_written_is_untouched_by_later_writes(picks):
    index, taken = keyword_index.KeywordIndex({"memory"}), []
    for step, pick in enumerate(picks):
        seq, text = min(pick, index.records.size) + 1, " ".join(NOTES[step : 2 * step + 1])
        index.put([indexing.Document(seq, "memory", "s", "active", f"2025-01-{step + 1:02}", "{}", text)])
        saved = index.saved()
        taken.append((saved, {name: array.copy() for name, array in saved.items()}))
    for saved, then in taken:
        np.testing.assert_equal(saved, then)


@given(st.integers(1, 300), st.integers(1, 40), st.integers(1, 20))
def test_sketches_pick_what_plain_arithmetic_does(size, count, batch):
    chance = np.random.default_rng([size, count])
    levels, eligible = chance.integers(2, size=(size, 12)), chance.random(size) < 0.7
    asked = chance.permutation([3.0, -3.0, 3.0, *[0.0] * 9])  # which rounding leaves in proportion
    sketches = Sketches(np.zeros(12), np.ones(12), np.zeros((12, 0), np.uint8), 0)
    for start in range(0, size, batch):
        sketches.append(levels[start : start + batch] - 0.5)
    rows = np.flatnonzero(eligible)
    nearest = sketches.nearest(asked, eligible)
    for wanted in (count, 2 * count):
        assert nearest(wanted).tolist() == rows[best((levels @ asked)[rows], wanted)].tolist()
    assert sketches.nearest(np.zeros(12), eligible)(count).tolist() == rows[-count:].tolist()


@given(st.integers(1, 400), st.integers(1, 250), st.sampled_from([63, 64]))
def test_blocks_keep_the_latest_vectors_whole_and_the_earlier_nearly_so(size, batch, dimensions):
    chance = np.random.default_rng([size, batch])
    stored = chance.normal(20, 20, (size, dimensions)).astype(np.int8)
    stored[:, 0], stored[:, 1] = 0, 127  # models have dead dimensions, and outsized ones
    stored[0] = chance.normal(0, 30, dimensions)  # unlike all the others
    with patch.object(vector_blocks, "_BLOCK_BYTES", 100 * dimensions):
        blocks = vector_blocks.VectorBlocks(dimensions)
        for start in range(0, size, batch):
            blocks = vector_blocks.VectorBlocks(dimensions, blocks.saved())
            blocks.append(stored[start : start + batch])
    rows, asked = chance.permutation(size), unit(chance.normal(size=dimensions))
    errors = np.linalg.norm(blocks.take(rows) - unit(stored[rows]), axis=1)
    assert errors[rows >= (size - 1) // 100 * 100].max() < 1e-6
    assert errors[rows == 0] < 0.4
    assert errors[rows > 0].max(initial=0) < 0.15
    assert blocks.cosines(rows, asked) == pytest.approx(blocks.take(rows) @ asked, abs=1e-5)


@pytest.mark.parametrize(("block_rows", "error"), [(3000, 1e-6), (700, 0.02), (300, 0.02)])
def test_a_sketched_index_gives_the_nearest_records(monkeypatch, block_rows, error):
    monkeypatch.setattr(vector_index, "_SKETCHED_FROM", 512)
    monkeypatch.setattr(vector_blocks, "_BLOCK_BYTES", block_rows * 128)
    chance = np.random.default_rng(1)
    stored = np.clip(chance.normal(40, 20, (3000, 128)), -127, 127).astype(np.int8)  # far off centre, as E5's are
    rows = [vectors.PassageVector(at // 2, at + 1, at % 2, 0, each.tobytes()) for at, each in enumerate(stored)]
    index = vector_index.VectorIndex(128)
    index.cover(1500)
    for start in range(0, 3000, 250):
        index.put(np.arange(start, start + 250) // 2, rows[start : start + 250])
    assert "planes" in index.saved()
    for each in (index, vector_index.VectorIndex(128, index.saved())):
        for share in (1, 0.5, 0.01):
            asked, admitted = unit(chance.normal(size=128)), chance.random(1500) < share
            cosines = (unit(stored) @ asked).reshape(-1, 2).max(axis=1)
            nearest = each.nearest(asked, admitted)(50)[:10]
            assert admitted[nearest].all()
            if block_rows == len(stored):
                assert nearest.tolist() == [slot for slot in np.argsort(-cosines) if admitted[slot]][:10]
            assert cosines[nearest] == pytest.approx(np.sort(cosines[admitted])[::-1][:10], abs=error)
            assert each.compare(asked, nearest)[0] == pytest.approx(cosines[nearest], abs=error)


@pytest.mark.sqlite_only
def test_a_search_by_meaning_reaches_the_earlier_blocks(make_store, endpoint, monkeypatch):
    monkeypatch.setattr(vector_index, "_SKETCHED_FROM", 512)
    monkeypatch.setattr(vector_blocks, "_BLOCK_BYTES", 300 * endpoint.dimensions)
    first = make_store(**endpoint.flags)
    first.add("the cat sleeps")
    assert first.first("feline") == "the cat sleeps"
    with_snapshot(make_store, **endpoint.flags)
    assert make_store(**endpoint.flags).first("feline") == "the cat sleeps"


@pytest.mark.sqlite_only
def test_a_search_that_cannot_wait_for_the_index_says_so_and_the_work_goes_on(make_store, endpoint, monkeypatch):
    with_snapshot(make_store, **endpoint.flags)
    monkeypatch.setattr(view, "_LAYOUT", 0)
    monkeypatch.setattr(view, "_TURN_S", 0)
    monkeypatch.setattr(view, "_LEAST_WAIT_S", 0)
    monkeypatch.setattr(indexing, "_BATCH", 400)
    monkeypatch.setattr(vectors, "_BATCH", 400)
    store, notices = make_store(**endpoint.flags), []
    hits = store.recall.search(store.records, Query("t7x t1099x", keywords_only=True, wait_s=0), notices.append)
    assert hits[0].record.text == MANY[7]
    assert notices == ["Some records are still being indexed, and were not searched. Try again shortly."]
    store.revise(store.records.get("mem_001"), text="a car waits")
    store.revise(store.records.get("mem_1000"), text="the cat sleeps")
    store.recall.embed_pending(lambda done, total: None)
    assert [store.first(query) for query in ("vehicle", "feline", "t1099x")] == [
        "a car waits",
        "the cat sleeps",
        MANY[-1],
    ]
    assert store.hits("t0x", keywords_only=True) == []


@pytest.mark.sqlite_only
def test_a_search_that_cannot_wait_for_the_vectors_says_that_it_used_keywords(make_store, endpoint, monkeypatch):
    store = make_store(**endpoint.flags)
    store.add(*NOTES[:20], "the cat sleeps")
    assert store.first("feline") == "the cat sleeps"
    for name in ("_TURN_S", "_LEAST_WAIT_S"):
        monkeypatch.setattr(view, name, 0)
    monkeypatch.setattr(vectors, "_BATCH", 2)
    store = make_store(**endpoint.flags)
    assert store.texts("cat", wait_s=0) == ["the cat sleeps"]
    assert store.notices == ["Matched by keywords only, not by meaning, until the index is complete."]


@pytest.mark.sqlite_only
def test_a_new_process_learns_from_the_snapshot_which_vectors_are_missing(make_store, endpoint, monkeypatch):
    with_snapshot(make_store, **endpoint.flags)
    make_store().add("the cat sleeps")
    looked_after = []
    monkeypatch.setattr(vectors, "lacking", lambda *given: looked_after.append(given[-1]) or [])
    assert make_store(**endpoint.flags).first("feline") == "the cat sleeps"
    assert min(looked_after) > 0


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
    [
        lambda good: b"",
        lambda good: good[: len(good) // 2],
        lambda good: good.replace(b"ticket", b"tickle"),
        bytes.upper,
    ],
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
    wanted = sorted(np.argsort(values, kind="stable")[-count:])
    assert best(values, count).tolist() == wanted
    assert best(values, count, above=3).tolist() == [at for at in wanted if values[at] > 3]
