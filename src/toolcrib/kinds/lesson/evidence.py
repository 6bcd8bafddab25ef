"""What is known for and against a cure, and what follows from it."""

from collections.abc import Iterable, Sequence
from itertools import combinations

from toolcrib.core.caller import Caller
from toolcrib.kinds.kind import ACTIVE
from toolcrib.kinds.lesson import FADED, HELD, UNPROVEN, Lesson, Trial
from toolcrib.kinds.lesson.cures import Cure
from toolcrib.kinds.lesson.safeguards import risks_of
from toolcrib.kinds.lesson.symptoms import ANY, Symptom, common_template, fits
from toolcrib.kinds.lesson.vocabulary import is_a
from toolcrib.store.places import host_name

PROVEN_SESSIONS = 2
RELIABLE = 0.6
_LATEST_TRIALS = 30
_MOST_TRIALS = 50
_MOST_PER_SESSION = 4
_DECAY = 0.7  # a session weighs this much of the one after it, so two failures in a row outweigh any past
_KINDS_FOR_ANY_FAILURE = 4


def this_host() -> str:
    """Without its domain, which changes with the network."""
    return host_name().partition(".")[0].lower()


def machine_of(caller: Caller) -> str:
    return f"{caller.author}@{host_of(caller)}"


def host_of(caller: Caller) -> str:
    """A server can tell remote callers apart only by their names, unless they are laptops."""
    return caller.laptop.host if caller.laptop else "remote" if caller.remote else this_host()


def worked(trial: Trial) -> bool:
    return trial["verdict"] != "failed"


def merged(kept: Sequence[Trial], fresh: Iterable[Trial]) -> list[Trial]:
    """The latest trials of both, oldest first. Merging the same ones again changes nothing."""
    trials = {_identity(trial): trial for trial in kept}
    for trial in fresh:
        if known := trials.get(_identity(trial)):
            trials[_identity(trial)] = {**known, "offered": True} if trial["offered"] else known
        elif sum(key[0] == trial["session"] for key in trials) < _MOST_PER_SESSION:
            trials[_identity(trial)] = trial
    return _thinned(sorted(trials.values(), key=lambda trial: trial["at"]))


def _thinned(trials: list[Trial]) -> list[Trial]:
    """Older trials stay where their symptom has few, so that a run of one failure can't crowd out the others."""
    kept: list[Trial] = []
    met: dict[str, int] = {}
    for trial in reversed(trials):
        met[trial["symptom"]] = count = met.get(trial["symptom"], 0) + 1
        if len(kept) < _LATEST_TRIALS or count <= PROVEN_SESSIONS:
            kept.append(trial)
    return kept[:_MOST_TRIALS][::-1]


def _identity(trial: Trial) -> tuple[str, str, str, bool]:
    return trial["session"], trial["symptom"], trial["verdict"], trial["sole_change"]


def tally(trials: Iterable[Trial]) -> tuple[int, int]:
    """In how many sessions the cure worked, and in how many it only failed."""
    tried = [trial for trial in trials if trial["verdict"] != "taught"]
    good = {trial["session"] for trial in tried if worked(trial)}
    return len(good), len({trial["session"] for trial in tried} - good)


def is_reliable(trials: Sequence[Trial]) -> bool:
    """Whether it has worked lately. A session in which it worked at all counts for it."""
    good = {trial["session"] for trial in trials if worked(trial)}
    return _recent_share([each in good for each in dict.fromkeys(trial["session"] for trial in trials)]) >= RELIABLE


def keeps_failing(lesson: Lesson) -> bool:
    """Whether the first run in a session usually fails without the cure."""
    trials = lesson["trials"]
    runs = [(trial["at"], trial["session"], True) for trial in trials if trial["verdict"] != "taught"]
    runs += [(each["at"], each["session"], False) for each in lesson["passes"] if not each["prepared"]]
    first: dict[str, bool] = {}
    for _, session, has_failed in sorted(runs):
        first.setdefault(session, has_failed)
    return tally(trials)[0] >= PROVEN_SESSIONS and _recent_share(list(first.values())) >= RELIABLE


def _recent_share(results: Sequence[bool]) -> float:
    """The share that is True, with the last counting most."""
    weights = [_DECAY**age for age in reversed(range(len(results)))]
    return sum(weight for weight, result in zip(weights, results, strict=True) if result) / (sum(weights) or 1)


def status_of(cure: Cure, lesson: Lesson) -> str:
    trials = lesson["trials"]
    if not (lesson["approved_by"] or _is_credible(trials)):
        return UNPROVEN
    if not _works_for_something(trials):
        return FADED
    return HELD if risks_of(cure) and not lesson["approved_by"] else ACTIVE


def _works_for_something(trials: Sequence[Trial]) -> bool:
    """Failing against what it never cured doesn't count against a cure."""
    cured = {trial["symptom"] for trial in trials if worked(trial)}
    return is_reliable([trial for trial in trials if trial["symptom"] in cured])


def _is_credible(trials: Sequence[Trial]) -> bool:
    """Whether it was the cure that worked, rather than an edit to the code or chance."""
    own = [trial for trial in trials if worked(trial) and trial["sole_change"]]
    return bool(own) and (tally(trials)[0] >= PROVEN_SESSIONS or any(trial["explained"] for trial in own))


def bearing_on(cure: Cure, trials: Sequence[Trial], symptom: Symptom, tasks: set[str]) -> list[Trial]:
    """The trials that speak to this failure: of the same symptom, else of its family, else of a cure for all."""
    styles = {trial["paths"] for trial in trials if worked(trial)} - {""}
    if cure.type == "program" and symptom.paths and styles and symptom.paths not in styles:
        return []
    if symptom.says("silent"):
        trials = [trial for trial in trials if trial["task"] in tasks]
    elif cure.type == "step" and not symptom.says("surroundings"):
        # "1 test failed" says too little to carry a step over to another program.
        programs = {task.partition(" ")[0] for task in tasks}
        trials = [trial for trial in trials if trial["task"].partition(" ")[0] in programs]
    if same := [trial for trial in trials if fits(trial["symptom"], symptom.text)]:
        return same
    cured = sorted({trial["symptom"] for trial in trials if worked(trial)})
    # What is installed for one missing name does nothing for the next.
    if not (cure.type == "step" and is_a("installs_by_name", cure.new)):
        for pair in combinations(cured, 2):
            if (family := common_template(*pair)) and fits(family, symptom.text):
                return [trial for trial in trials if fits(family, trial["symptom"])]
    kinds = {text.partition(" ")[0] for text in cured} - {ANY}
    is_wrong_program = cure.type == "program" and len(kinds) >= _KINDS_FOR_ANY_FAILURE and symptom.paths in styles
    is_about_a_word = bool(symptom.named) and symptom.says("rejection")
    return list(trials) if is_wrong_program and not is_about_a_word else []
