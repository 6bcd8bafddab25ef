"""Running fields change without versions, and get in the way of no undo."""

import pytest

from tests.support.kinds import DIARY, changing, declare, records_of
from toolcrib.kinds.error.identity import sight
from toolcrib.kinds.error.registry import log_sighting
from toolcrib.store.layouts import PASSAGE_BREAK


@pytest.fixture
def write(crib, monkeypatch):
    """Starts a diary, and gives a function that writes to it and returns the change's id."""
    declare(monkeypatch, DIARY)
    with changing(crib) as change:
        DIARY.create(change, {"title": "Monday"})

    def written(how, **fields):
        with changing(crib) as change:
            how(change, change.get("diary-001"), fields)
        return change.id

    return written


def diary(crib):
    return records_of(crib).get("diary-001", forgotten=True)


def test_amendments_leave_no_version_and_no_change(crib, write):
    revisions = set()
    for turn in range(5):
        assert write(DIARY.amend, entries=[f"Turn {turn}"], files=[f"{turn}.py"]) is None
        revisions.add(diary(crib).revision)
    assert len(revisions) == 5, "an index follows the revision"
    assert diary(crib).text == f"Monday{PASSAGE_BREAK}Turn 4"
    assert len(records_of(crib).history(diary(crib))) == 1
    assert [len(DIARY.linking(records_of(crib), "files", [name])) for name in ("3.py", "4.py")] == [0, 1]
    assert crib.call("write_memory_add", text="The next change")["change_id"] == "chg-002"


def test_an_undo_takes_back_the_edit_and_keeps_the_amendments(crib, write):
    write(DIARY.amend, entries=["Before"])
    renamed = write(DIARY.revise, title="Tuesday")
    write(DIARY.amend, entries=["Before", "After"])
    crib.call("mutate_memory_undo", change_id=renamed)
    assert diary(crib).text.split(PASSAGE_BREAK) == ["Monday", "Before", "After"]
    write(DIARY.amend, entries=["Later"])
    gone = crib.call("mutate_memory_undo", change_id="chg-001")["change_id"]
    assert diary(crib).status == "forgotten"
    crib.call("mutate_memory_undo", change_id=gone)
    assert (diary(crib).status, diary(crib).fields["entries"]) == ("active", ["Later"])


def test_only_running_fields_are_amended_and_secrets_stay_out(crib, write):
    with pytest.raises(ValueError, match="running fields"):
        write(DIARY.amend, title="Tuesday")
    write(DIARY.amend, entries=["Pushed with ghp_" + "a1B2c3" * 6])
    assert "a1B2c3" not in str(diary(crib))


def test_a_watched_repeat_blocks_no_undo_and_a_logged_one_is_undone(crib):
    def logged():
        return crib.call("write_xtrace_log_error", command="make", error_output="KeyError: 'cents'")["change_id"]

    def watched():
        with changing(crib) as change:
            log_sighting(change, sight("make", "KeyError: 'cents'"))

    def undone(change_id):
        crib.call("mutate_memory_undo", change_id=change_id)
        error = crib.call("read_memory_get", id="err-001")
        return error["status"], error["occurrence_count"], error["resolution"]

    logged()
    fixed = crib.call("write_xtrace_resolve", id="err-001", root_cause="Old file", resolution="Convert")["change_id"]
    watched()
    assert undone(logged()) == ("recurring", 2, "Convert")
    watched()
    assert undone(fixed) == ("unresolved", 3, None)
