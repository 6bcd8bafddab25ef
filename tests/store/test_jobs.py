"""Long jobs: others write between their steps, and one that fails or dies leaves nothing."""

import json
import random
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from types import SimpleNamespace

import pytest

from toolcrib.context import Control
from toolcrib.core import waits
from toolcrib.core.errors import ToolError
from toolcrib.modules.memory.imports import landing, own_export
from toolcrib.recall.service import Recall
from toolcrib.server.dispatch import dispatch
from toolcrib.server.projects import merge
from toolcrib.server.purge import purge_records
from toolcrib.server.recovery import back_up, restore
from toolcrib.store import integrity, jobs, links, rollback
from toolcrib.store.changes import open_change
from toolcrib.store.export import exported
from toolcrib.store.pacing import Pace
from toolcrib.store.records import Records, Scope
from toolcrib.store.sqlite import locks

IMPORT, CONSOLIDATE, UNDO = "write_memory_import", "mutate_memory_consolidate", "mutate_memory_undo"
NOTES = [f"Service {number} listens behind the proxy" for number in range(12)]
REPEATED = NOTES + [f"{note.lower()}." for note in NOTES]

# The real command, in short steps. It stops before its fourth transaction, holding no lock but the job's.
PAUSING = """
import itertools, sys
from toolcrib.interfaces.cli.main import main
from toolcrib.store import jobs, pacing
jobs.SMALL, jobs._CHUNK, pacing.Pace.is_step_over = 2, 2, lambda self: True
begin, numbers = jobs.Job._begin_step, itertools.count(1)
def pausing(job, synced):
    if next(numbers) == 4:
        print("paused", flush=True)
        sys.stdin.readline()
    return begin(job, synced)
jobs.Job._begin_step = pausing
sys.exit(main())
"""


class Death(KeyboardInterrupt):
    """Stands for a kill: dispatch lets it through, and `dying` keeps the job from tidying up."""


@pytest.fixture(autouse=True)
def short_steps(monkeypatch):
    for module in (jobs, landing, own_export):
        monkeypatch.setattr(module, "SMALL", 2)
    monkeypatch.setattr(jobs, "_CHUNK", 2)
    monkeypatch.setattr(rollback, "_CHUNK", 3)
    monkeypatch.setattr(Pace, "is_step_over", lambda self: True)


@pytest.fixture
def between(monkeypatch):
    """`with between(act)` calls `act(number)` before each transaction of a job, from 0."""

    @contextmanager
    def patched(act):
        begin, numbers, acting = jobs.Job._begin_step, count(), threading.Lock()

        def begin_later(job, synced):
            if acting.acquire(blocking=False):  # not for a job that `act` itself runs
                try:
                    act(next(numbers))
                finally:
                    acting.release()
            return begin(job, synced)

        with monkeypatch.context() as patch:
            patch.setattr(jobs.Job, "_begin_step", begin_later)
            yield

    return patched


@pytest.fixture
def dying(between, monkeypatch):
    """`dying(step, call, meanwhile)` ends the job that `call` runs before that step."""

    def run(step, call, meanwhile=lambda number: None):
        with monkeypatch.context() as patch:

            def act(number):
                meanwhile(number)
                if number == step:
                    patch.setattr(rollback, "roll_back", lambda *_: None)
                    raise Death

            with between(act), pytest.raises(Death):
                call()

    return run


def write_notes(project, texts, name="notes.json"):
    (project / name).write_text(json.dumps([{"text": text} for text in texts]), encoding="utf-8")
    return name


def content(crib):
    """All that the store holds of its records, with their histories."""
    with crib.runtime.database.reading(snapshot=True) as reader:
        header, *entries = exported(reader)
    assert header["records"] == len(entries)
    return [entry | {"uses": None} for entry in entries]


def view(crib):
    return Records(crib.runtime.database, Scope(crib.caller.project, crib.caller.author, ""))


def live(crib):
    return sorted(record.text for record in view(crib).each("memory", ["active"]))


def memory(crib, text):
    return next(record for record in view(crib).each("memory") if record.text == text)


def assert_sound(crib):
    database = crib.runtime.database
    assert not database.damage()
    assert not integrity.first_fault(database)
    assert database.rows("SELECT 1 FROM jobs") == database.rows("SELECT 1 FROM job_writes") == []
    assert not database.rows("SELECT 1 FROM changes WHERE number NOT IN (SELECT change FROM versions)")
    superseded = {record.seq for record in view(crib).each("memory") if record.fields.get("superseded_by")}
    assert {record.seq for record in links.holders(view(crib), "superseded_by", None)} >= superseded


def prepare(crib, project, job):
    """Fills the store for a job, and returns the job's call."""
    if job == "import":
        return IMPORT, {"file_path": write_notes(project, REPEATED)}
    if job == "second import":
        (project / "notes.md").write_text("".join(f"- {note}\n" for note in NOTES), encoding="utf-8")
        crib.call(IMPORT, file_path="notes.md")
        (project / "notes.md").write_text("".join(f"- {note} now\n" for note in NOTES), encoding="utf-8")
        return IMPORT, {"file_path": "notes.md"}
    imported = crib.call(IMPORT, file_path=write_notes(project, REPEATED))["change_id"]
    if job == "undo of an import":
        return UNDO, {"change_id": imported}
    if job == "consolidation":
        return CONSOLIDATE, {}
    merged = crib.call(CONSOLIDATE)["change_id"]
    if job == "undo of a consolidation":
        return UNDO, {"change_id": merged}
    lines = list(exported(crib.runtime.database))
    text = "".join(f"{json.dumps(line)}\n" for line in lines)
    for uuid in {each["uuid"] for line in lines[1:] for each in (line, *(v["change"] for v in line["history"]))}:
        text = text.replace(uuid, uuid[:24] + uuid[:23:-1])  # so that they are another store's
    (project / "export.jsonl").write_text(text, encoding="utf-8")
    return IMPORT, {"file_path": "export.jsonl"}


JOBS = ["import", "second import", "export", "consolidation", "undo of an import", "undo of a consolidation"]


@pytest.mark.parametrize("job", JOBS)
def test_a_job_that_dies_at_any_step_leaves_nothing_and_then_runs_whole(crib, project, dying, job):
    tool, arguments = prepare(crib, project, job)
    before, live_before = content(crib), live(crib)
    for step in (1, 5, 11):
        dying(step, lambda: crib.reply(tool, arguments))
        assert content(crib) == before  # an export needs no rollback
        assert "has been rolled back" in crib.call("read_memory_status")["notices"][0]
        assert content(crib) == before
        assert crib.runtime.database.rows("SELECT COUNT(*) FROM records") == [(len(before),)]
        assert_sound(crib)
    done = crib.call(tool, **arguments)
    assert live(crib) != live_before
    assert_sound(crib)
    crib.call(UNDO, change_id=done["change_id"])
    assert live(crib) == live_before


@contextmanager
def paused(project, *words):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PAUSING, *words], cwd=project, **pipes) as process:
        try:
            assert process.stdout.readline() == "paused\n"
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("job", ["import", "consolidation"])
def test_a_live_process_is_left_alone_and_a_killed_one_is_rolled_back(crib, project, job):
    tool, arguments = prepare(crib, project, job)
    before = live(crib)
    with paused(project, "call", tool, json.dumps(arguments), "--mode", "permissive"):
        added = crib.call("write_memory_add", text="Written meanwhile")
        assert "is still running" in added["notices"][0]
        assert live(crib) != sorted([*before, "Written meanwhile"])
        assert crib.call("read_memory_search", query="proxy")["results"]
    while "is still running" in (notice := crib.call("read_memory_status")["notices"][0]):
        pass  # until PostgreSQL has seen the connection close
    assert "has been rolled back" in notice
    assert live(crib) == sorted([*before, "Written meanwhile"])
    found = crib.call("read_memory_search", query="proxy", limit=50)["results"]
    assert sorted(hit["text"] for hit in found) == before
    assert_sound(crib)


def test_a_backup_taken_during_a_job_comes_back_without_it(crib, project, between, tmp_path):
    crib.call("write_memory_add", text="Here before")
    with between(lambda step: step == 3 and back_up(crib.runtime, tmp_path / "backup.db")):
        crib.call(IMPORT, file_path=write_notes(project, NOTES))
    assert restore(crib.runtime, tmp_path / "backup.db").records == 1
    assert live(crib) == ["Here before"]
    more = write_notes(project, NOTES)
    with between(lambda step: step == 4 and restore(crib.runtime, tmp_path / "backup.db")):
        assert "The store was restored" in crib.refusal(IMPORT, file_path=more)["message"]
    assert live(crib) == ["Here before"]
    assert_sound(crib)


def test_a_cancelled_job_takes_itself_back(crib, project, between):
    control, arguments = Control(), {"file_path": write_notes(project, NOTES)}
    with between(lambda step: step == 3 and control.cancelled.set()):
        reply = dispatch(crib.runtime, IMPORT, arguments, crib.caller, control)
    assert (reply.error, reply.body.get("change_id")) == ("timeout", None)
    assert live(crib) == []
    assert_sound(crib)


def test_on_a_full_disk_each_reply_says_that_a_part_is_left_until_it_can_be_removed(
    crib, project, between, monkeypatch
):
    def refuse(*_):
        raise ToolError("upstream_error", "The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(rollback, "_take_back", refuse)
        with between(lambda step: step == 3 and refuse()):
            assert "disk is full" in crib.refusal(IMPORT, file_path=write_notes(project, NOTES))["message"]
        assert "only a part of it" in crib.call("read_memory_status")["notices"][0]
    assert crib.call("read_memory_status")["entries"] == 0


def test_a_rollback_that_dies_is_taken_up_again(crib, project, dying, monkeypatch):
    dying(5, lambda: crib.reply(IMPORT, {"file_path": write_notes(project, NOTES)}))
    take_back, numbers = rollback._take_back, count()

    def once(*arguments):
        if next(numbers) == 1:
            raise Death
        take_back(*arguments)

    monkeypatch.setattr(rollback, "_take_back", once)
    with pytest.raises(Death):
        crib.reply("read_memory_status", {})
    assert len(live(crib)) == 7
    assert crib.call("read_memory_status")["entries"] == 0
    assert_sound(crib)


def test_what_others_did_with_a_dead_imports_records_stays(crib, project, dying):
    old = crib.call("write_memory_add", text="An older fact")["memory_id"]

    def meanwhile(step):
        if step == 4:
            crib.call("write_memory_update", id=memory(crib, NOTES[0]).id, text="Reworded")
            assert crib.call("write_memory_add", text=NOTES[1], source="notes.json")["status"] == "duplicate"
            crib.call("write_memory_update", id=old, superseded_by=memory(crib, NOTES[2]).id)
            crib.call("mutate_memory_forget", ids=[memory(crib, NOTES[3]).id])
            assert crib.call(IMPORT, file_path=write_notes(project, [NOTES[4], "New"], "few.json"))["imported"] == 1
            [(number,)] = crib.runtime.database.rows("SELECT change FROM jobs")
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(jobs, "SMALL", 200)
                assert "still being written" in crib.refusal(UNDO, change_id=f"chg-{number}")["message"]

    dying(5, lambda: crib.reply(IMPORT, {"file_path": write_notes(project, NOTES)}), meanwhile)
    crib.call("read_memory_status")
    assert live(crib) == sorted(["Reworded", "New", NOTES[1], NOTES[2], NOTES[4]])
    crib.call(IMPORT, file_path="notes.json")
    assert live(crib) == sorted({*NOTES, "Reworded", "New"} - {NOTES[0], NOTES[3]})


def test_an_import_of_what_a_dead_job_had_forgotten_does_not_keep_it_forgotten(crib, project, dying):
    tool, arguments = prepare(crib, project, "undo of an import")

    def meanwhile(step):
        if step == 2:
            assert REPEATED[0] not in live(crib)
            assert crib.call(IMPORT, file_path=write_notes(project, REPEATED[:1], "few.json"))["imported"] == 0

    dying(3, lambda: crib.reply(tool, arguments), meanwhile)
    crib.call("read_memory_status")
    assert live(crib) == sorted(REPEATED)


def test_a_small_import_is_refused_if_what_it_found_is_rolled_back_under_it(crib, project, between, monkeypatch):
    database, rely_on = crib.runtime.database, jobs.Job.rely_on

    def too_late(job, uuids):
        jobs.roll_back(database, *jobs.unfinished(database)[0])
        rely_on(job, uuids)

    def meanwhile(step):
        if step == 2:
            replies.append(crib.refusal(IMPORT, file_path=write_notes(project, NOTES[:1], "few.json")))

    replies = []
    monkeypatch.setattr(jobs.Job, "rely_on", too_late)
    with between(meanwhile):
        crib.refusal(IMPORT, file_path=write_notes(project, NOTES))
    assert "Records were removed" in replies[0]["message"]


def test_an_amendment_that_finds_nothing_to_change_keeps_a_dead_jobs_record(crib):
    database, scope = crib.runtime.database, view(crib).scope
    with open_change(database, scope, "test") as change:
        session = change.create("session", "Fixed the proxy", {})
        change.connection.run("INSERT INTO jobs VALUES (1, ?, 1, 'test', 1, 1)", (scope.project,))
        change.connection.run("INSERT INTO job_writes VALUES (?, 1, 1, 0, '')", (session.seq,))
    with open_change(database, scope, "test") as change:
        change.amend(session, text=session.text)
    assert "rolled back" in jobs.recover(database)[0]
    assert view(crib).get(session.id) == session


def test_a_purge_never_erases_what_an_unfinished_job_forgot(crib, project, dying, monkeypatch):
    monkeypatch.setattr(jobs, "_PROBE_S", 0)
    tool, arguments = prepare(crib, project, "undo of an import")

    def meanwhile(step):
        if step == 2:
            with pytest.raises(ToolError, match="Wait until it ends"):
                purge_records(crib.runtime, crib.caller, [], forgotten=True)

    dying(3, lambda: crib.reply(tool, arguments), meanwhile)
    assert purge_records(crib.runtime, crib.caller, [], forgotten=True).purged == []
    assert live(crib) == sorted(REPEATED)


@pytest.mark.sqlite_only
def test_a_purge_at_the_terminal_says_that_it_rolled_a_job_back(crib, project, dying, cli):
    dying(3, lambda: crib.reply(IMPORT, {"file_path": write_notes(project, NOTES)}))
    assert "has been rolled back" in cli("purge", "--forgotten").stderr


def test_a_merge_forgets_no_record_for_a_twin_from_a_dead_import(crib, project, dying):
    crib.reply("write_memory_add", {"text": NOTES[0]}, project="old")
    dying(3, lambda: crib.reply(IMPORT, {"file_path": write_notes(project, NOTES)}))
    assert merge(crib.runtime, crib.caller, "old", crib.caller.project).duplicates == {}
    assert live(crib) == NOTES[:1]
    assert_sound(crib)


def test_a_hook_does_only_a_part_of_a_long_rollback(crib, project, dying, monkeypatch):
    dying(5, lambda: crib.reply(IMPORT, {"file_path": write_notes(project, NOTES)}))
    with monkeypatch.context() as patch, waits.limited(waits.Waits(time.monotonic() + 60, least_s=60)):
        patch.setattr(rollback, "time", SimpleNamespace(monotonic=count(step=100).__next__))
        assert "the next call goes on" in jobs.recover(crib.runtime.database)[0]
    assert len(live(crib)) == 7
    assert crib.call("read_memory_status")["entries"] == 0
    assert_sound(crib)


def test_a_dead_consolidation_leaves_an_edited_survivor_with_the_edit_alone(crib, project, dying):
    tool, arguments = prepare(crib, project, "consolidation")
    survivor, edits = memory(crib, REPEATED[12]), []

    def meanwhile(step):
        if step == 2:
            assert view(crib).get(survivor.id).fields["merged"] == 1
            edits.append(crib.call("write_memory_update", id=survivor.id, importance=2)["change_id"])

    dying(3, lambda: crib.reply(tool, arguments), meanwhile)
    crib.call("read_memory_status")
    assert live(crib) == sorted(REPEATED)
    assert view(crib).get(survivor.id).fields == survivor.fields | {"importance": 2}
    crib.call(UNDO, change_id=edits[0])
    assert view(crib).get(survivor.id).fields == survivor.fields


def test_an_undo_that_meets_a_later_edit_is_refused_whole(crib, project, between):
    tool, arguments = prepare(crib, project, "undo of an import")
    last = memory(crib, REPEATED[-1]).id
    with between(lambda step: step == 3 and crib.call("write_memory_update", id=last, text="Reworded")):
        assert f"changed {last} afterwards" in crib.refusal(tool, **arguments)["message"]
    assert live(crib) == sorted([*REPEATED[:-1], "Reworded"])


def test_a_write_beside_a_job_does_not_wait_for_the_index_and_says_so(crib, project, between, monkeypatch):
    caught_up, replies = threading.Event(), []
    monkeypatch.setattr(Recall, "nearest", lambda *_: caught_up.wait(60) and [])
    with between(lambda step: step == 2 and replies.append(crib.call("write_memory_add", text="The proxy is nginx"))):
        crib.call(IMPORT, file_path=write_notes(project, NOTES))
    caught_up.set()
    assert replies[0]["status"] == "stored"
    assert "not checked for contradictions" in replies[0]["notices"][1]


def test_a_job_that_has_lost_its_lock_stops_and_leaves_the_next_job_alone(crib, project, between):
    database = crib.runtime.database

    def replace_it(step):
        if step == 3:
            [(job,)] = database.rows("SELECT id FROM jobs")
            rollback.roll_back(database, job, crib.caller.project)
            with database.writing() as connection:
                connection.run("INSERT INTO jobs VALUES (1, ?, 9, 'next', 1, 1)", (crib.caller.project,))

    with between(replace_it):
        assert "Run this again" in crib.refusal(IMPORT, file_path=write_notes(project, NOTES))["message"]
    assert (live(crib), database.rows("SELECT tool, steps FROM jobs")) == ([], [("next", 1)])


@pytest.mark.sqlite_only
def test_a_job_that_was_waiting_rolls_back_another_projects_dead_one(crib, project, dying):
    dying(3, lambda: crib.reply(IMPORT, {"file_path": write_notes(project, NOTES)}))
    with jobs.turn(crib.runtime.database, "another project", waiting=lambda: None):
        assert live(crib) == []


def test_two_imports_of_one_file_at_once_store_it_once(make_crib, project):
    cribs, name = [make_crib(), make_crib()], write_notes(project, REPEATED)
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda crib: crib.call(IMPORT, file_path=name), cribs))
    assert sorted(reply["imported"] for reply in replies) == [0, len(REPEATED)]


@pytest.mark.parametrize("seed", range(8))
def test_no_interleaving_loses_a_write(crib, project, between, dying, seed):
    chance = random.Random(seed)
    job = ["import", "second import", "consolidation", "undo of a consolidation"][seed % 4]
    tool, arguments = prepare(crib, project, job)
    before = {entry["id"]: entry for entry in content(crib)}
    said, weights, forgotten = {}, {}, set()  # by id

    def write(step):
        active = [record.id for record in view(crib).each("memory", ["active"])]
        if job.startswith("undo"):  # an edit of what it has yet to reach would make it refuse
            active = [id for id in active if id in before and view(crib).get(id).version > len(before[id]["history"])]
        action = chance.choice(["add", "repeat", "reword", "weigh", "forget"]) if active else "add"
        if action == "add" or (action == "repeat" and job != "import"):
            said[crib.call("write_memory_add", text=f"Note {step}")["memory_id"]] = f"Note {step}"
        elif action == "repeat":
            text = chance.choice(REPEATED)
            said[crib.call("write_memory_add", text=text)["memory_id"]] = text
        elif action == "reword":
            said[id := chance.choice(active)] = f"Text {step}"
            crib.call("write_memory_update", id=id, text=said[id])
        elif action == "weigh":
            weights[crib.call("write_memory_update", id=chance.choice(active), importance=step / 10)["id"]] = step / 10
        else:
            forgotten.update(crib.call("mutate_memory_forget", ids=[chance.choice(active)])["forgotten"])

    if dies := seed >= 4:
        dying(chance.randrange(4, 9), lambda: crib.reply(tool, arguments), write)
        crib.call("read_memory_status")
    else:
        with between(write):
            crib.call(tool, **arguments)
    after = {entry["id"]: entry for entry in content(crib)}
    assert {id: after[id]["text"] for id in said} == said
    assert {id: after[id]["fields"]["importance"] for id in weights} == weights
    assert all((after[id]["status"] == "forgotten") == (id in forgotten) for id in {*said, *weights, *forgotten})
    assert len(live(crib)) == len(set(live(crib)))
    if dies:
        others = (before.keys() | after.keys()) - {*said, *weights, *forgotten}
        assert {id: after.get(id) for id in others} == {id: before.get(id) for id in others}
    assert_sound(crib)


@pytest.mark.sqlite_only
def test_a_job_takes_no_further_step_while_a_writer_waits(make_crib, monkeypatch):
    monkeypatch.setattr("toolcrib.store.sqlite.database._GIVING_WAY_S", 60)
    ours, theirs = make_crib().runtime.database, make_crib().runtime.database
    ours.give_way()
    is_queued, take = threading.Event(), locks.Share.try_to_take
    monkeypatch.setattr(locks.Share, "try_to_take", lambda share: (take(share), is_queued.set()))
    order = []

    def write():
        with theirs.writing():
            order.append("writer")

    with ThreadPoolExecutor() as pool:
        with ours.writing():
            pool.submit(write)
            assert is_queued.wait(60)
        ours.give_way()
        with ours.writing():
            order.append("job")
    assert order == ["writer", "job"]
