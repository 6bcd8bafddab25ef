"""Finds the lessons that bear on a command, after it has failed or before it runs."""

from collections.abc import Iterator
from typing import NamedTuple

from toolcrib.core.caller import Caller
from toolcrib.core.events import Command, Source
from toolcrib.kinds.kind import ACTIVE
from toolcrib.kinds.lesson import FADED, LESSON, Lesson, Trial
from toolcrib.kinds.lesson.cures import ANY_PROGRAM, Cure, programs_in, tasks_in
from toolcrib.kinds.lesson.evidence import bearing_on, is_reliable, keeps_failing, machine_of, tally, worked
from toolcrib.kinds.lesson.safeguards import misdirects, risks_added, risks_of
from toolcrib.kinds.lesson.symptoms import read_symptom
from toolcrib.store.records import Record, Records

MOST_OFFERS = 2


class Offer(NamedTuple):
    record: Record
    command: str
    trials: list[Trial]  # those that speak for it here


def after_failure(records: Records, caller: Caller, source: Source, failed: Command) -> list[Offer]:
    # A faded lesson may still work for one of its symptoms, or on this machine.
    lessons = list(_usable(records, programs_in(failed.command) | {ANY_PROGRAM}, (ACTIVE, FADED)))
    if not lessons:
        return []
    symptom, tasks = read_symptom(failed.command, failed.output), tasks_in(failed.command)
    offers = []
    for record, lesson, cure in lessons:
        trials = bearing_on(cure, lesson["trials"], symptom, tasks)
        own = [trial for trial in trials if trial["session"] == source.session_id and trial["symptom"] == symptom.text]
        if (own and not any(map(worked, own))) or not is_reliable(_nearest(trials, caller)):
            continue
        rewritten = cure.rewrite(failed.command, symptom.named, _root(caller, source))
        if rewritten and _is_safe(lesson, cure, failed.command, rewritten):
            offers.append(Offer(record, rewritten, trials))
    return _best(offers)


def before_running(records: Records, caller: Caller, source: Source, command: str) -> list[Offer]:
    offers = []
    for record, lesson, cure in _usable(records, programs_in(command), (ACTIVE,)):
        trials = lesson["trials"]
        knows = any(each["session"] == source.session_id for each in lesson["passes"]) or any(
            trial["session"] == source.session_id for trial in trials
        )
        if knows or not keeps_failing(lesson) or not is_reliable(_nearest(trials, caller)):
            continue
        rewritten = cure.ahead_of(command, {trial["task"] for trial in trials}, _root(caller, source))
        if rewritten and _is_safe(lesson, cure, command, rewritten):
            offers.append(Offer(record, rewritten, trials))
    return _best(offers)[:1]


def _usable(records: Records, programs: set[str], statuses: tuple[str, ...]) -> Iterator[tuple[Record, Lesson, Cure]]:
    for record in LESSON.linking(records, "programs", programs, statuses=statuses):
        lesson = LESSON.fields(record)
        if (cure := Cure.from_fields(lesson["cure"])).is_whole:
            yield record, lesson, cure


def _nearest(trials: list[Trial], caller: Caller) -> list[Trial]:
    """What happened on this machine outweighs what happened elsewhere."""
    machine = machine_of(caller)
    return [trial for trial in trials if trial["machine"] == machine] or trials


def _root(caller: Caller, source: Source) -> str:
    return caller.folder or source.cwd


def _is_safe(lesson: Lesson, cure: Cure, command: str, rewritten: str) -> bool:
    """Judged anew each time, since a status can be imported and the rules can grow."""
    is_risky = risks_of(cure) or risks_added(command, rewritten)
    return not misdirects(cure, command) and bool(lesson["approved_by"] or not is_risky)


def _best(offers: list[Offer]) -> list[Offer]:
    def rank(offer: Offer) -> tuple[bool, int, str]:
        return bool(LESSON.fields(offer.record)["approved_by"]), tally(offer.trials)[0], offer.trials[-1]["at"]

    distinct: dict[str, Offer] = {}
    for offer in sorted(offers, key=rank, reverse=True):
        distinct.setdefault(offer.command, offer)
    return list(distinct.values())[:MOST_OFFERS]
