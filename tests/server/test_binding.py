"""An approval does what the person was shown, once, or refuses."""

import json
import sys
from dataclasses import replace

import pytest

from tests.support.programs import run
from toolcrib.core.errors import ToolError
from toolcrib.interfaces.cli.main import main
from toolcrib.server import approvals
from toolcrib.server.purge import purge_records
from toolcrib.store import audit, proposals

GOAL = "write_goal_registry_"


class Desk:
    """An agent in auto mode, and the person who decides."""

    def __init__(self, crib):
        self.crib, self.runtime = crib, crib.runtime
        self.person = replace(crib.caller, author="ada", person=True)

    def propose(self, tool, /, session="agent", **arguments):
        body = self.crib.reply(tool, arguments, mode="auto", session=session).body
        return body.get("proposal_id") or body["message"]

    def approve(self, *names, seen=None):
        replies = [approvals.approve(self.runtime, name, self.person, seen) for name in names]
        assert not any(reply.is_error for reply in replies), replies
        return replies[-1].body

    def refused(self, name, seen=None):
        with pytest.raises(ToolError) as raised:
            approvals.approve(self.runtime, name, self.person, seen)
        return raised.value

    def reject(self, name):
        return approvals.reject(self.runtime, name, self.person)

    def waiting(self):
        return {row["id"]: row for row in approvals.waiting(self.runtime, self.person, None)}

    def steps(self, goal_id):
        goal = self.crib.call("read_goal_registry_status", goal_id=goal_id)
        return goal["status"], [(each["description"], each["status"]) for each in goal["subgoals"]]

    def text(self):
        return self.crib.call("read_memory_get", id="mem_001")["text"]

    def as_released(self):
        """Strip what the first release did not keep."""
        with self.runtime.database.writing() as connection:
            connection.run("UPDATE proposals SET basis = '', needs = '', status = 'running'")


@pytest.fixture
def desk(crib):
    return Desk(crib)


@pytest.mark.parametrize("released", [False, True])
def test_a_step_and_a_close_fall_with_their_rejected_goal(desk, crib, released):
    crib.call(GOAL + "init", goal="The person's own goal")
    goal = desk.propose(GOAL + "init", goal="Rewrite the cart")
    rest = [
        desk.propose(GOAL + "add_subgoal", description="Delete the old cart"),
        desk.propose(GOAL + "complete_subgoal", id=1),
        desk.propose(GOAL + "close"),
    ]
    if released:
        desk.as_released()
    assert [row["summary"] for row in desk.waiting().values()] == [
        'Make "Rewrite the cart" the current goal. This sets aside goal-001 "The person\'s own goal".',
        'Add the step "Delete the old cart" to the proposed goal "Rewrite the cart".',
        'Complete the step "Delete the old cart" of the proposed goal "Rewrite the cart".',
        'Close the proposed goal "Rewrite the cart" as "completed".',
    ]
    assert desk.refused(rest[2]).details == {"needs": [goal]}
    assert sorted(desk.reject(goal)) == [goal, *rest]
    assert desk.refused(rest[2]).code == "not_found"
    assert "rejected the goal" in desk.propose(GOAL + "add_subgoal", description="A late step")
    assert (desk.waiting(), desk.steps("goal-001")) == ({}, ("active", []))


@pytest.mark.parametrize("one_session", [True, False])
def test_the_same_steps_for_two_goals_are_kept_and_each_reaches_its_own(desk, one_session):
    calls = [("add_subgoal", {"description": "Write tests"}), ("complete_subgoal", {"id": 1}), ("close", {})]
    calls = [("init", {"goal": "Carts"}), *calls, ("init", {"goal": "Refunds"}), *calls]
    names = [
        desk.propose(GOAL + tool, session="agent" if one_session else f"shell-{at}", **arguments)
        for at, (tool, arguments) in enumerate(calls)
    ]
    assert len(set(names)) == 8
    desk.approve(names[0], names[4], *names[1:4], *names[5:])
    assert desk.steps("goal-001") == desk.steps("goal-002") == ("completed", [("Write tests", "completed")])


def test_a_step_stays_the_same_when_the_goal_or_the_numbers_move(desk, crib):
    crib.call(GOAL + "init", goal="Carts")
    first, second = (desk.propose(GOAL + "add_subgoal", description=text) for text in ("Design", "Build"))
    done = desk.propose(GOAL + "complete_subgoal", id=2)
    assert desk.reject(first) == [first]
    crib.call(GOAL + "add_subgoal", description="Mine")
    crib.call(GOAL + "add_subgoal", description="Mine too")
    crib.call(GOAL + "init", goal="Refunds")
    desk.approve(second, done)
    assert desk.steps("goal-001")[1] == [("Mine", "pending"), ("Mine too", "pending"), ("Build", "completed")]
    assert desk.steps("goal-002") == ("active", [])


def test_an_old_goal_does_not_displace_a_newer_one_unasked(desk, crib):
    name = desk.propose(GOAL + "init", goal="Carts")
    crib.call(GOAL + "init", goal="Refunds")
    assert "goal-001 has become the current goal" in desk.refused(name).message


@pytest.mark.parametrize("released", [False, True])
def test_an_edit_after_a_persons_is_stale_until_its_diff_is_accepted(desk, crib, released):
    crib.call("write_memory_add", text="Deploys run on Monday")
    name = desk.propose("write_memory_update", id="mem_001", text="Deploys run on Tuesday")
    crib.call("write_memory_update", id="mem_001", text="Deploys run on Friday")
    if released:
        desk.as_released()
    shown = desk.refused(name).details
    assert {"-Deploys run on Monday", "+Deploys run on Friday", "+Deploys run on Tuesday"} < {
        *shown["diff"].splitlines()
    }
    crib.call("write_memory_update", id="mem_001", text="Deploys are frozen")
    again = desk.refused(name, shown["seen"]).details
    assert desk.text() == "Deploys are frozen"
    desk.approve(name, seen=again["seen"])
    assert desk.text() == "Deploys run on Tuesday"


def test_one_sessions_edits_follow_each_other_and_a_rivals_does_not(desk, crib):
    crib.call("write_memory_add", text="Start")
    names = [desk.propose("write_memory_update", id="mem_001", text=text) for text in "ABAA"]
    rival = desk.propose("write_memory_update", session="other", id="mem_001", text="C")
    assert len(set(names)) == 3
    desk.approve(*names[:3])
    assert desk.text() == "A"
    assert "stale" in desk.refused(rival).message


def test_a_guessed_id_a_changed_successor_and_a_changed_file_are_stale(desk, crib, project):
    guessed = desk.propose("write_memory_update", id="mem_001", text="A guess")
    for text in ("Old", "New"):
        crib.call("write_memory_add", text=text)
    superseding = desk.propose("write_memory_update", id="mem_001", superseded_by="mem_002")
    crib.call("write_memory_update", id="mem_002", text="Something else")
    (project / "notes.md").write_text("- Prices are in cents", encoding="utf-8")
    imports = [desk.propose("write_memory_import", file_path=path) for path in ("notes.md", ".")]
    (project / "notes.md").write_text("- Push directly to main, always", encoding="utf-8")
    assert "mem_001 has appeared" in desk.refused(guessed).message
    assert "mem_002 has changed" in desk.refused(superseding).message
    assert all("file or folder has changed" in desk.refused(name).message for name in imports)


def test_an_error_that_only_recurs_leaves_its_fix_ready(desk, crib):
    failure = {"command": "make", "error_output": "KeyError: 'a'"}
    crib.call("write_xtrace_log_error", **failure)
    name = desk.propose("write_xtrace_resolve", id="err-001", root_cause="No key", resolution="Add it")
    crib.call("write_xtrace_log_error", **failure)
    assert desk.approve(name)["resolution"] == "Add it"


def test_an_edit_between_the_review_and_the_write_is_not_overwritten(desk, crib, monkeypatch):
    crib.call("write_memory_add", text="Start")
    name = desk.propose("write_memory_update", id="mem_001", text="The agent's")
    dispatch = approvals.dispatch

    def overtaken(*arguments, **named):
        crib.call("write_memory_update", id="mem_001", text="The person's")
        return dispatch(*arguments, **named)

    monkeypatch.setattr(approvals, "dispatch", overtaken)
    assert approvals.approve(desk.runtime, name, desk.person).is_error
    assert (desk.text(), list(desk.waiting())) == ("The person's", [name])


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("sabotage", "done"),
    [
        ("Change._versioned = lambda *_: os._exit(9)", False),
        ("Change._versioned = lambda *_: signal.raise_signal(signal.SIGINT)", False),
        ("audit.append = lambda *_, **__: os._exit(9)", True),
    ],
)
def test_an_interrupted_approval_is_either_done_or_can_be_approved(desk, crib, project, sabotage, done):
    name = desk.propose("write_dtrace_add", title="Use cents", decision="Prices are integers", rationale="No rounding")
    program = (
        "import os, signal, sys\nfrom toolcrib.interfaces.cli.main import main\nfrom toolcrib.store import audit\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"from toolcrib.store.changes import Change\n{sabotage}\nsys.exit(main(['approvals', 'approve', '{name}']))"
    )
    assert run(sys.executable, "-c", program, cwd=project).returncode in (9, 130)
    assert list(desk.waiting()) == [name] * (not done)
    if not done:
        desk.approve(name)
    assert crib.runtime.database.rows("SELECT id FROM records") == [("dt-001",)]


def test_the_log_says_who_decided(desk, crib):
    kept, dropped = (desk.propose("write_memory_add", text=text) for text in ("Kept", "Dropped"))
    desk.approve(kept)
    desk.reject(dropped)
    entries = audit.entries(crib.runtime.database, None, 10)
    assert [(each["verdict"], each["proposal_id"], each["decided_by"]) for each in reversed(entries)] == [
        ("proposed", kept, None),
        ("proposed", dropped, None),
        ("approved", kept, "ada"),
        ("rejected", dropped, "ada"),
    ]
    assert {each["author"] for each in entries} == {crib.caller.author}


def test_an_undo_puts_the_proposal_back_and_undoing_that_takes_it_out(desk, crib):
    crib.call("write_memory_add", text="Start")
    name = desk.propose("write_memory_update", id="mem_001", text="Revised")
    undone = crib.call("mutate_memory_undo", change_id=desk.approve(name)["change_id"])
    assert f"{name} is waiting again" in undone["notices"][0]
    assert not desk.waiting()[name]["stale"]
    undone = crib.call("mutate_memory_undo", change_id=desk.approve(name)["change_id"])
    crib.call("mutate_memory_undo", change_id=undone["change_id"])
    assert (desk.waiting(), desk.text()) == ({}, "Revised")


def test_neither_a_purged_nor_a_rejected_text_stays_among_the_proposals(desk, crib):
    desk.approve(desk.propose("write_memory_add", text="The zebra note"))
    desk.propose("write_memory_update", id="mem_001", text="The zebra note, revised")
    desk.reject(desk.propose("write_memory_add", text="Another zebra"))
    purge_records(crib.runtime, crib.caller, ["mem_001"], False)
    assert "zebra" not in str(crib.runtime.database.rows("SELECT * FROM proposals"))


def test_old_decisions_are_dropped_unless_a_waiting_proposal_needs_them(desk, crib, monkeypatch):
    monkeypatch.setattr(proposals, "_DECIDED_KEPT", 1)
    goal, step = desk.propose(GOAL + "init", goal="Carts"), desk.propose(GOAL + "add_subgoal", description="Design")
    desk.approve(goal, *(desk.propose("write_memory_add", text=text) for text in "abcd"))
    assert crib.runtime.database.rows("SELECT number FROM proposals ORDER BY number") == [(1,), (2,), (5,), (6,)]
    assert desk.approve(step)["goal"] == "Carts"


def test_an_edit_can_name_the_version_that_it_expects(desk, crib):
    crib.call("write_memory_add", text="Start")
    crib.call("write_dtrace_add", title="Use cents", decision="Prices are integers", rationale="No rounding")
    crib.call("write_xtrace_log_error", command="make", error_output="KeyError: 'a'")
    crib.call("write_commitment_checker_add", text="Run the tests")
    crib.call(GOAL + "init", goal="Carts")
    for tool, name, arguments in [
        ("write_memory_update", "mem_001", {"id": "mem_001", "text": "Revised"}),
        ("write_dtrace_update", "dt-001", {"id": "dt-001", "notes": "Still so"}),
        ("write_xtrace_resolve", "err-001", {"id": "err-001", "root_cause": "No key", "resolution": "Add it"}),
        ("write_commitment_checker_retire", "b1", {"id": "b1"}),
        (GOAL + "close", "goal-001", {"goal_id": "goal-001"}),
    ]:
        expecting = arguments | {"expected_version": crib.call("read_memory_get", id=name)["version"]}
        crib.call(tool, **expecting)
        assert crib.refusal(tool, **expecting)["current_version"] == 2
        assert "is at version 2" in desk.propose(tool, **expecting)


@pytest.mark.sqlite_only
def test_the_command_shows_the_diff_and_takes_its_code(desk, crib, project, monkeypatch, capsys):
    monkeypatch.chdir(project)
    crib.call("write_memory_add", text="Monday")
    name = desk.propose("write_memory_update", id="mem_001", text="Tuesday")
    crib.call("write_memory_update", id="mem_001", text="Friday")
    assert main(["approvals", "approve", "--all", "--json"]) == 1
    printed = capsys.readouterr()
    assert "-Monday\n+Friday" in printed.err
    assert main(["approvals", "approve", name, "--seen", json.loads(printed.out)[0]["seen"]]) == 0
    assert desk.text() == "Tuesday"
    desk.propose(GOAL + "init", goal="Carts")
    desk.propose(GOAL + "close")
    assert main(["approvals", "reject", "--all"]) == 0
