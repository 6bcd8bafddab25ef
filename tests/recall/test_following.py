"""Whatever happens to the records, a running process and one that starts from its snapshots find what is there."""

import random

import pytest

from toolcrib.recall.index.sqlite import view
from toolcrib.store import jobs
from toolcrib.store.changes import open_change
from toolcrib.store.pacing import Pace

MEANINGS = {"cat": "feline", "car": "vehicle", "rain": "drizzle"}


class Impatient(Pace):
    def is_step_over(self):
        return True


def roll_back_a_job(store, record, text):
    """It revises one record and makes another, and a search sees both before it fails."""
    scope = store.records.scope
    job = jobs.Job(
        store.database, scope.project, lambda _: open_change(store.database, scope, "job"), Impatient(), None
    )

    def fail():
        with jobs.turn(store.database, scope.project, lambda: None), job.running():
            job.step().revise(record, text=text)
            job.step().create("memory", text, {})
            job._commit_step(job.step(), Impatient())
            assert store.texts(text.split()[1]) == [text, text]
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()


def assert_finds_all(store):
    live = list(store.records.each("memory"))
    for word, meaning in MEANINGS.items():
        wanted = sorted(record.text for record in live if word in record.text)
        for query in (word, meaning):
            hits = store.hits(query, limit=100, with_copies=True)
            assert sorted(hit.record.text for hit in hits if hit.score > 0.2) == wanted
            assert store.notices == []


def test_records_are_found_through_edits_forgetting_undo_rollbacks_and_restarts(make_store, endpoint, monkeypatch):
    monkeypatch.setattr(view, "_UNSAVED_CHARS", 1)
    monkeypatch.setattr(view, "_UNSAVED_VECTORS", 1)
    chance, running = random.Random(1), make_store(**endpoint.flags)
    running.add(*(f"{word} first" for word in MEANINGS))
    steps = ["add", "edit", "forget", "edit and undo", "forget and undo", "roll back"] * 2
    for number, step in enumerate(chance.sample(steps, len(steps))):
        record, text = chance.choice(list(running.records.each("memory"))), f"{chance.choice([*MEANINGS])} n{number}x"
        if step == "add":
            running.add(text)
        elif step == "roll back":
            roll_back_a_job(running, record, text)
        else:
            if step.startswith("edit"):
                changed = running.crib.call("write_memory_update", id=record.id, text=text)
            else:
                changed = running.crib.call("mutate_memory_forget", ids=[record.id])
            if step.endswith("undo"):
                assert_finds_all(running)
                running.crib.call("mutate_memory_undo", change_id=changed["change_id"])
        started = make_store(**endpoint.flags)
        for store in chance.sample([running, started], 2):
            assert_finds_all(store)
        started.close()
