import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolcrib.modules.memory import consolidation
from toolcrib.modules.memory.merging import plan_merges
from toolcrib.store.records import Record

TAIL = "when the nightly export of customer invoices starts on the shared cluster"


def _memories(texts):
    return [
        Record(n, str(n), str(n), "memory", "p", "a", "s", "active", "", 1, 1, "", "", {}, t)
        for n, t in enumerate(texts)
    ]


def _plan(texts, threshold=0.0):
    memories = _memories(texts)
    return plan_merges(memories, lambda seqs: {seq: memories[seq] for seq in seqs}, threshold, lambda *_: None)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("retries are enabled for the billing worker", "retries are not enabled for the billing worker"),
        ("retries are enabled", "retries aren't enabled"),
        ("retries are enabled", "retries are disabled"),
        ("the job can run", "the job cannot run"),
        ("wait 30 seconds", "wait 60 seconds"),
        ("wait 30 seconds", "wait 30 minutes"),
        ("wait 1.5 seconds", "wait 15 seconds"),
        ("set it to -1", "set it to 1"),
        ("start three workers", "start workers"),
        ("keep x < 5", "keep x > 5"),
        ("run rm -r", "run rm -R"),
        ("run push", "run push --force"),
        ("run git add .", "run git add .."),
        ("compile as C", "compile as C++"),
        ("ask Priya", "ask Marco"),
        ("ask Priya", "ask Priya and Marco"),
        ("restart billing", "restart shipping"),
        ("restart service A", "restart service"),
        ("read the Users table", "read the User table"),
        ("read the users table", "read the user table"),
        ("set API_KEY", "set api_key"),
        ("gateway calls billing", "billing calls gateway"),
        ("copy from staging to dev", "copy from dev to staging"),
        ("use 4 workers and 8 threads", "use 8 workers and 4 threads"),
        ("run tests", "only run tests"),
        ("I approve releases", "you approve releases"),
        ("use tabs, not spaces", "use tabs not, spaces?"),
        ("重试已启用", "重试未启用"),
    ],
)
def test_what_differs_in_a_fact_is_never_merged_at_any_threshold(first, second):
    assert _plan([f"{first} {TAIL}", f"{second} {TAIL}"]) == []
    assert _plan([f"{TAIL} {second}", f"{TAIL} {first}"]) == []


@pytest.mark.parametrize(
    ("kept", "removed"),
    [
        (f"Pause the mailer {TAIL}.", f"pause the mailer {TAIL}"),
        (f"Always pause the mailer {TAIL}", f"Please pause the mailer {TAIL}"),
        (f"Don't run `make -j4` {TAIL}", f"Do not run make -j4 {TAIL}!"),
        (f"The mailer requires 2 GB {TAIL}", f"The mailer needs 2 GB {TAIL}"),
        ("Before pushing, run the tests", "Run the tests before pushing"),
        (f"Run the linter before you push {TAIL}", f"Run the linter before pushing {TAIL}"),
    ],
)
def test_rewordings_are_merged_into_the_fuller_or_newer(kept, removed):
    [merge] = _plan([removed, kept], 0.75)
    assert (merge.kept.text, [memory.text for memory in merge.removed]) == (kept, [removed])


@given(st.lists(st.lists(st.sampled_from(["api", "db", "calls", "not", "7", "-f", "the"]), max_size=5), max_size=25))
def test_every_word_of_a_removed_memory_survives_in_order(notes):
    for merge in _plan([" ".join(note) for note in notes]):
        for memory in merge.removed:
            kept = iter(merge.kept.text.split())
            assert all(word in kept for word in memory.text.split() if word != "the")
            assert all(memory.text.count(word) == merge.kept.text.count(word) for word in ("not", "7", "-f"))


def test_it_previews_merges_and_undoes(crib, add, found):
    gone = add(f"pause the mailer {TAIL}", tags=["ops"], importance=9, metadata={"pr": 7})
    kept = add(f"Pause the mailer {TAIL}.", tags=["mail"])
    preview = crib.call("mutate_memory_consolidate", dry_run=True)
    assert (preview["merged"], preview["removed"], preview["remaining"]) == (1, 1, 1)
    assert "change_id" not in preview
    done = crib.call("mutate_memory_consolidate")
    assert done["groups"] == preview["groups"]
    assert found("mailer") == [kept]
    survivor = crib.call("read_memory_get", id=kept)
    assert (survivor["tags"], survivor["importance"], survivor["metadata"]) == (["mail", "ops"], 9, {"pr": 7})
    assert crib.call("read_memory_get", id=gone)["merged_into"] == kept
    assert crib.call("mutate_memory_consolidate")["merged"] == 0
    crib.call("mutate_memory_undo", change_id=done["change_id"])
    assert sorted(found("mailer")) == [gone, kept]
    assert crib.call("read_memory_get", id=kept)["tags"] == ["mail"]


@pytest.mark.parametrize("apart", [{"scope": "global"}, {"metadata": {"pr": 8}}])
def test_another_scope_or_other_metadata_keeps_two_apart(crib, add, apart):
    add("Pause the mailer first", metadata={"pr": 7})
    add("Pause the mailer first.", **apart)
    assert crib.call("mutate_memory_consolidate")["merged"] == 0


def test_the_threshold_holds(crib, add):
    add("Pause the mailer first")
    add("Always pause the mailer first")
    merged = [crib.call("mutate_memory_consolidate", threshold=t, dry_run=True)["merged"] for t in (0.85, 0.8)]
    assert merged == [0, 1]


@pytest.mark.parametrize("planned", [False, True])
def test_others_can_write_while_it_plans_and_their_edit_is_respected(crib, add, make_crib, monkeypatch, planned):
    edited, _ = add("Pause the mailer"), add("Pause the mailer.")

    def plan_during_an_edit(memories, *arguments):
        memories = list(memories)
        merges = plan_merges(memories, *arguments)
        make_crib().call("write_memory_update", id=edited, text="Pause the mailer for 5 minutes")
        return merges if planned else plan_merges(memories, *arguments)

    monkeypatch.setattr(consolidation, "plan_merges", plan_during_an_edit)
    assert crib.call("mutate_memory_consolidate")["removed"] == 0
    assert crib.call("read_memory_get", id=edited)["status"] == "active"
