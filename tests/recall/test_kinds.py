"""What search does for a kind that declares passages, privacy, or vectors that can wait."""

import threading
from dataclasses import replace

import pytest

from tests.recall.helpers import NOTES, eventually
from toolcrib.kinds import KINDS
from toolcrib.kinds.fields import Common
from toolcrib.kinds.kind import Kind
from toolcrib.recall.passages import passages
from toolcrib.store.changes import open_change
from toolcrib.store.layouts import LAYOUTS, PASSAGE_BREAK
from toolcrib.store.records import Records


class Diary(Common, total=False):
    days: list[str]


DIARY = Kind(
    name="diary",
    plural="diaries",
    id_format="diary-{}",
    schema=Diary,
    passages=lambda fields: fields["days"],
    running=("days",),
    private=True,
    embedded_later=True,
)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    for registry in (KINDS, LAYOUTS):
        monkeypatch.setitem(registry, DIARY.name, DIARY)


def write(store, *days):
    with open_change(store.database, store.records.scope, "test") as change:
        return DIARY.create(change, {"days": list(days)})


def search(store, text):
    return store.hits(text, kinds=["diary"])


def embed(store):
    store.recall.embed_pending(lambda done, total: None)


def test_no_passage_spans_two_sections():
    assert passages(PASSAGE_BREAK.join(["one", "two. " * 130, "three"]))[::3] == ["one", "three"]


def test_a_record_is_ranked_and_scored_by_its_best_section(either_store):
    answer = "The invoice export crashed on leap years. Fixed by counting days with the calendar."
    scattered = write(either_store, "Renamed the invoice table.", "The export is slow.", "A leap of faith crashed.")
    long = write(either_store, *NOTES[:12], answer, *NOTES[12:20])
    alone = write(either_store, answer)
    write(either_store, "The invoice export has a new logo.")
    embed(either_store)
    hits = {hit.record.id: hit for hit in search(either_store, "invoice export crashes in a leap year")}
    assert set(list(hits)[:2]) == {long.id, alone.id}
    assert (hits[long.id].passage, hits[long.id].section) == (answer, 12)
    assert hits[long.id].score == pytest.approx(hits[alone.id].score, abs=1e-3)
    assert hits[scattered.id].score < hits[long.id].score - 0.2


def test_a_section_is_found_by_meaning(make_store, endpoint):
    store = make_store(**endpoint.flags)
    write(store, "rain is coming", "filler. " * 100 + "the cat sleeps", "a car waits")
    embed(store)
    for query, section, words in (("feline", 1, "cat sleeps"), ("vehicle", 2, "car waits")):
        [hit] = search(store, query)
        assert (hit.section, words in hit.passage) == (section, True)


def test_keywords_work_at_once_and_vectors_follow(make_store, endpoint):
    store, released = make_store(**endpoint.flags), threading.Event()

    def hold_the_diary(request):
        if b"sleeps" in request.body:
            released.wait(30)
        endpoint.answer(request)

    endpoint.site.handle("/v1/embeddings", hold_the_diary)
    write(store, "rain is coming", "the cat sleeps")
    store.add("a car waits")
    assert [hit.passage for hit in search(store, "cat")] == ["the cat sleeps"]
    assert "keywords only: 1." in store.notices[0]
    assert (store.texts("vehicle"), store.notices) == (["a car waits"], [])
    released.set()
    eventually(lambda: not store.unembedded())
    assert ([hit.passage for hit in search(store, "feline")], store.notices) == (["the cat sleeps"], [])


def test_a_growing_record_has_each_passage_embedded_once(make_store, endpoint):
    days = ["rain is coming", "the cat sleeps", "a car waits"]
    record = write(make_store(), days[0])
    for count in (1, 2, 3):
        store = make_store(**endpoint.flags)
        with open_change(store.database, store.records.scope, "test") as change:
            DIARY.amend(change, change.get(record.id), {"days": days[:count]})
        embed(store)
    assert [text for texts in endpoint.inputs for text in texts if text in days] == days
    assert [search(store, query)[0].section for query in ("drizzle", "feline", "vehicle")] == [0, 1, 2]


def test_a_private_record_is_its_authors_alone(make_store, endpoint):
    store = make_store(**endpoint.flags)
    own = store.records
    teammates = store.records = Records(store.database, replace(own.scope, author="teammate"))
    write(store, "the cat sleeps", "kubernetes")
    store.records = own
    write(store, "a car waits", "filler")
    search(store, "car")
    eventually(lambda: not store.unembedded())
    assert [search(store, query) for query in ("cat", "feline")] == [[], []]
    assert "kubernetes" not in [hit.passage for hit in search(store, "kuberntes")]
    assert search(store, "vehicle")[0].passage == "a car waits"
    assert "the cat sleeps" not in str(endpoint.inputs)
    store.records = teammates
    assert [hit.passage for hit in search(store, "cat")] == ["the cat sleeps"]
