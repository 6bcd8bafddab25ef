from datetime import UTC, datetime, timedelta

from toolcrib.kinds import commitment
from toolcrib.store.clock import stamp


def due(crib, **caller):
    listed = crib.reply("read_commitment_checker_list", {}, **caller).body["commitments"]
    return {each["id"]: each["due"] for each in listed}


def test_a_commitment_comes_due_by_session_or_by_interval(crib, monkeypatch):
    assert crib.call("write_commitment_checker_add", text="Run the migration check")["id"] == "b1"
    crib.call("write_commitment_checker_add", text="Update dependencies", every_days=7)
    assert due(crib) == {"b1": True, "b2": True}
    for name in ("b1", "b1", "b2"):
        verified = crib.call("mutate_commitment_checker_verify", id=name)
        assert (verified["status"], verified["verified_sessions"]) == ("verified", [verified["session"]])
    assert due(crib) == {"b1": False, "b2": False}
    assert due(crib, session="next") == {"b1": True, "b2": False}
    monkeypatch.setattr(commitment, "now", lambda: stamp(datetime.now(UTC) + timedelta(days=7)))
    assert due(crib)["b2"]


def test_a_retired_commitment_is_gone_from_the_list(crib):
    crib.call("write_commitment_checker_add", text="Run the migration check")
    assert crib.call("write_commitment_checker_retire", id="b1")["status"] == "retired"
    assert due(crib) == {}
    assert crib.refusal("mutate_commitment_checker_verify", id="b1")["error"] == "invalid_arguments"
    assert crib.refusal("mutate_commitment_checker_verify", id="b7")["error"] == "not_found"
