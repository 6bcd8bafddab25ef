import random

from tests.support.kinds import changing, records_of
from toolcrib.store import listing
from toolcrib.store.changes import open_change
from toolcrib.store.records import Records, Scope


def test_pages_and_counts_agree_with_a_plain_reading(crib, monkeypatch):
    chance, database = random.Random(9), crib.runtime.database
    for _ in range(40):
        with open_change(database, Scope(chance.choice("ab"), chance.choice(["dev", "ci-bot"]), "s"), "test") as change:
            for _ in range(5):
                kind, status = chance.choice(["memory", "error"]), chance.choice(["active", "superseded", "forgotten"])
                change.create(kind, "text", {}, status, is_global=chance.random() < 0.3)
    records = Records(database, Scope("a", "dev", "s"))
    seen = sorted(records.where("kind = 'memory'"), key=lambda each: (each.updated_at, each.seq), reverse=True)
    statuses = [each.status for each in seen]
    assert listing.counts(records, "memory") == {status: statuses.count(status) for status in statuses}
    paged = [each for offset in range(0, 200, 7) for each in listing.latest(records, "memory", (), 7, offset)]
    assert paged == [each for each in seen if each.status != "forgotten"]
    assert listing.latest(records, "memory", ["forgotten"], 200) == [each for each in seen if each not in paged]
    assert listing.project_names(database) == ["a", "b"]
    for few in (3, len(paged), 5000):
        monkeypatch.setattr("toolcrib.store.records._FEW", few)
        assert records.newest("memory", 9) == sorted(paged, key=lambda each: -each.seq)[:9]


def test_records_written_apart_are_counted_on_both_sides_of_one(crib):
    for count in (1, 2, 5, 1, 1, 5, 1):
        with changing(crib) as change:
            for number in range(count):
                change.create("memory", f"Note {number}", {})
    records = records_of(crib)
    note = records.get("mem_009")
    assert [listing.is_from_bulk(records.reader, each, 5) for each in (records.get("mem_008"), note)] == [True, False]
    assert [listing.count_written_apart(records, note, 5, reach) for reach in (0, 2, 6, 100)] == [1, 2, 3, 6]
    assert listing.first_made(records, "memory", "") == records.get("mem_001").created_at
    assert listing.first_made(records, "memory", "9999") is None
