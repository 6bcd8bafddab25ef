from tests.recall.helpers import NOTES
from toolcrib.recall.service import RELEVANT

LONG_AGO = "2019-01-01T00:00:00.000+00:00"


def apart(store, *texts, **options):
    return [store.add(text, scope={"session": text}, **options)[0] for text in texts]


def test_the_newer_of_two_contradicting_memories_leads(either_store):
    [old] = either_store.add("CI uses Node 18", importance=10)
    either_store.add(*NOTES[:15])
    either_store.add("These days CI uses Node 22 for everything", contradicts=[old.uuid], importance=0)
    either_store.recall.note_used([old])
    for query in ("which Node does CI use?", "CI uses Node 18"):
        new, older = either_store.hits(query)[:2]
        assert (older.record.id, new.effective_score) == (old.id, max(new.score, older.score))
        assert either_store.texts(query, limit=1) == [new.record.text]


def test_a_superseded_record_follows_its_successors_even_when_only_it_matches(either_store):
    first, second, third = apart(either_store, "Builds run on Jenkins", "We moved to CircleCI", "Now it is Buildkite")
    either_store.revise(first, status="superseded", fields={"superseded_by": second.uuid})
    either_store.revise(second, status="superseded", fields={"superseded_by": third.uuid})
    assert either_store.texts("Jenkins") == [third.text, second.text, first.text]
    newest, _, oldest = either_store.hits("Jenkins")
    assert newest.score < RELEVANT < oldest.score == newest.effective_score
    served = either_store.hook("do the builds run on Jenkins?")
    assert (third.text in served, first.text in served) == (True, False)
    either_store.revise(third, status="forgotten")
    assert either_store.texts("Jenkins") == [second.text, first.text]


def test_links_in_a_circle_lose_no_hit(store):
    one, other = store.add("port 80", "port 81")
    store.revise(one, fields={"contradicts": [other.uuid, one.uuid]})
    store.revise(other, fields={"contradicts": [one.uuid]})
    assert sorted(store.texts("port")) == ["port 80", "port 81"]


def test_use_breaks_a_near_tie(either_store):
    apart(either_store, "The backup job writes to bucket alpha", "The backup job writes to bucket gamma")
    loser = either_store.hits("backup job bucket")[1].record
    for _ in range(5):
        either_store.recall.note_used([loser])
    assert either_store.recall.use_counts([loser]) == [5]
    assert either_store.first("backup job bucket") == loser.text


def test_importance_breaks_a_tie(store):
    apart(store, "backup alpha", importance=10)
    apart(store, "backup gamma", importance=2)
    assert store.first("backup") == "backup alpha"


def test_disuse_fades_but_never_hides_the_best_match(either_store):
    [best] = apart(either_store, "The backup job writes to bucket alpha", importance=0)
    [popular] = apart(either_store, "The backup job runs hourly", importance=10)
    for record in [best] + [popular] * 30:
        either_store.recall.note_used([record])
    either_store.database.defer(("UPDATE uses SET last_used = ? WHERE record = ?", (LONG_AGO, best.seq)))
    assert either_store.first("which bucket does the backup job write to?") == best.text


def test_the_clock_starts_when_this_store_first_had_the_record(store):
    _, imported = apart(store, "backup alpha") + apart(store, "backup gamma", created_at=LONG_AGO)
    assert store.first("backup") == "backup gamma"
    store.database.defer(("UPDATE changes SET at = ? WHERE number = ?", (LONG_AGO, imported.seq)))
    assert store.first("backup") == "backup alpha"
