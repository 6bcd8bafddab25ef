import random

import numpy as np
import pytest

from tests.recall.helpers import NOTES, PROJECT_NOTES, eventually
from toolcrib.recall.index.postgres import entries, index, searcher
from toolcrib.store.postgres import search_writes

DERIVED = ("recall_entries", "recall_postings", "recall_words", "recall_signs")


@pytest.fixture
def shared(postgres_url, make_store):
    return lambda **flags: make_store(store=postgres_url, **flags)


def test_both_back_ends_answer_alike_after_any_edits(with_model, shared, make_store):
    stores = make_store(), shared()
    for store in stores:
        chance = random.Random(1)
        store.add(*NOTES[:30], scope={"project": "another"})
        records = store.add(*NOTES[:40], tags=["Ops"]) + store.add(*NOTES[40:], scope={"session": "later"})
        store.hits("anything")
        for record in chance.sample(records, 20):
            change = chance.choice([{"status": "forgotten"}, {"text": chance.choice(NOTES) + " Revised."}])
            store.revise(record, **change)
    for note in PROJECT_NOTES["notes"][::4]:
        for options in ({}, {"keywords_only": True}, {"tags": ["ops"]}):
            in_file, in_database = (store.hits(note["asked"][0], limit=3, **options) for store in stores)
            assert [hit.record.id for hit in in_database] == [hit.record.id for hit in in_file]
            assert [hit.score for hit in in_database] == pytest.approx([hit.score for hit in in_file], abs=0.01)
    assert len({store.recall.status(store.records) for store in stores}) == 1


def test_the_database_and_the_query_agree_on_sign_bits(shared):
    database, chance = shared().database, np.random.default_rng(1)
    for vector in (np.arange(-128, 128), *(chance.integers(-2, 3, size) for size in (1, 7, 100, 3072))):
        [(signs,)] = database.rows("SELECT recall_signs_of(?)::text", (vector.astype(np.int8).tobytes(),))
        assert signs == searcher.signs_of(vector)
        assert signs.count("1") == (vector > 0).sum()


def test_a_new_process_reads_only_its_candidates(shared, endpoint, monkeypatch):
    writer = shared(**endpoint.flags)
    writer.add(*(f"{NOTES[n % len(NOTES)]} Ticket t{n}x." for n in range(1500)))
    writer.recall.embed_pending(lambda done, total: None)
    store, counts = shared(**endpoint.flags), []
    from toolcrib.store.postgres.connection import PostgresConnection

    def rows(*given, rows=PostgresConnection.rows):
        counts.append(len(found := rows(*given)))
        return found

    monkeypatch.setattr(PostgresConnection, "rows", rows)
    assert store.first("ticket t77x").endswith("t77x.")
    store.crib.call("read_memory_status")
    store.crib.call("write_memory_add", text="Ticket t77x is not closed.")
    assert max(counts) <= 400


def test_a_common_term_is_cut_short_only_after_the_filters(shared, monkeypatch):
    monkeypatch.setattr(searcher, "POSTINGS_READ", 20)
    store = shared()
    [old] = store.add(f"deploy {NOTES[0]}", tags=["rare"], created_at="2020-01-01T00:00:00.000+00:00")
    [error] = store.add(f"deploy {NOTES[1]}", kind="error")
    store.add(*(f"deploy d{n}x" for n in range(200)), scope={"session": "later"})
    assert store.texts("deploy", tags=["rare"]) == store.texts("deploy", until="2021") == [old.text]
    assert store.texts("deploy", kinds=["error"]) == [error.text]
    assert store.first("deploy d7x") == "deploy d7x"


@pytest.mark.parametrize("dimensions", [8, 3072])
def test_a_large_project_gets_a_graph_that_hides_nothing(shared, endpoint, monkeypatch, dimensions):
    monkeypatch.setattr(index, "GRAPH_FROM", 400)
    endpoint.dimensions = dimensions
    large, small = shared(**endpoint.flags), shared(project="small", **endpoint.flags)
    large.add(*(f"the cat number c{n}x" for n in range(450)))
    large.add("a car waits", "a tagged cat", scope={"session": "later"}, tags=["rare"])
    small.add("the cat of a small project")
    large.hits("feline")
    graphs = "SELECT 1 FROM pg_index WHERE indexrelid::regclass::text LIKE 'recall_graph%' AND indisvalid"
    eventually(lambda: len(large.database.rows(graphs)) == 1)
    assert large.first("vehicle") == "a car waits"
    assert large.first("feline", tags=["rare"]) == "a tagged cat"
    assert small.texts("feline") == ["the cat of a small project"]


def test_a_search_that_cannot_wait_for_the_index_says_so(shared, monkeypatch):
    monkeypatch.setattr(search_writes, "_BATCH", 5)
    store = shared()
    store.add(*NOTES[:20], "the last is xylophonic")
    assert store.hits("xylophonic", wait_s=0) == []
    assert "still being indexed" in store.notices[0]
    eventually(lambda: not store.database.rows("SELECT 1 FROM recall_pending"))
    assert (store.texts("xylophonic", wait_s=0), store.notices) == (["the last is xylophonic"], [])


def test_a_database_that_takes_no_writes_is_still_searched(shared, postgres, postgres_url):
    writer = shared()
    writer.add("an indexed note")
    writer.hits("note")
    writer.add("a later note")
    postgres.sql(f"ALTER DATABASE {postgres_url.rpartition('/')[2]} SET default_transaction_read_only = on")
    store = shared()
    assert store.texts("note") == ["an indexed note"]
    assert "read-only" in store.notices[0]


def test_a_release_with_other_terms_indexes_everything_again(shared, monkeypatch):
    store = shared()
    store.add("an old word")
    store.hits("word")
    monkeypatch.setattr(entries, "TERMS_FORMAT", entries.TERMS_FORMAT + 1)
    monkeypatch.setattr(entries, "analyse", lambda *_, real=entries.analyse: real("newterm"))
    assert store.first("newterm") == "an old word"
    monkeypatch.setattr(entries, "TERMS_FORMAT", entries.TERMS_FORMAT - 1)  # one that is still running
    store.add("a later word")
    assert store.texts("newterm") == ["an old word"]
    assert "upgrade and restart" in store.notices[0]


def test_a_purge_leaves_nothing_in_the_tables_or_their_files(shared, endpoint, postgres, postgres_url, cli):
    store = shared(**endpoint.flags)
    store.add(*NOTES[:5])
    store.hits("anything")
    before = [store.database.rows(f"SELECT COUNT(*) FROM {table}") for table in DERIVED]
    [record] = store.add("the codeword is xylophonic", tags=["xylophones"])
    store.hits("xylophonic")
    postgres.sql("ANALYZE", postgres_url)
    [(folder,)] = postgres.sql("SELECT oid FROM pg_database WHERE datname = current_database()", postgres_url)

    def holding():
        postgres.sql("CHECKPOINT")
        return [path for path in (postgres.data / "base" / str(folder)).iterdir() if b"xylophon" in path.read_bytes()]

    assert holding()
    assert cli("purge", record.id, env={"TOOLCRIB_STORE": postgres_url}).returncode == 0
    assert [store.database.rows(f"SELECT COUNT(*) FROM {table}") for table in DERIVED] == before
    assert holding() == []
    assert store.texts("xylophonic", keywords_only=True) == []
