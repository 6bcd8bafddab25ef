"""Lays a digest over what is known of its session.

Hooks and the transcript report the same turns, in either order, and a transcript may be read twice. So merging is
idempotent: a turn is known again by its mark, or, if only a hook has reported it so far, by its prompt.
"""

from datetime import datetime

from toolcrib.capture.checks import is_check, settles
from toolcrib.capture.digest import MOST_FAILURES, MOST_FILES, Digest
from toolcrib.capture.quoting import without_middle
from toolcrib.kinds.session import SESSION, Failure, Session, Turn

SESSION_CHARS = 80_000
MOST_TURNS = 200
_FILES_OF_A_TURN = 20
_TURNS_A_FAILURE_LASTS = 2
_KEPT_WHOLE = 5  # at each end of a session that is too long
_ABRIDGED_CHARS = (600, 150)


def merged(known: Session, digest: Digest) -> Session:
    old = SESSION.filled(known)
    turns = [turn.copy() for turn in old["turns"]]
    for turn in digest["turns"]:
        if digest["live"]:
            _add_reported(turns, turn)
        else:
            _add_transcribed(turns, turn, old["omitted_turns"] > 0)
    edited = [path for turn in digest["turns"] for path in turn.get("files", ())]
    failing = [each for each in old["failing"] if not any(settles(run, each) for run in digest["runs"])]
    newer = {each["command"] for each in failing}  # than the transcript's account of the same run
    failing += [each for each in digest["failing"] if each["command"] not in newer]
    edited_at = max(old["edited_at"] or "", digest["edited_at"])
    failing = [each for each in failing if not _is_left_behind(each, turns, edited_at)]
    is_latest = digest["live"] or digest["ended_at"] >= old["ended_at"]
    return {
        "client": digest["client"],
        "session_id": digest["session_id"],
        "cwd": old["cwd"] or digest["cwd"],
        "branch": (is_latest and digest["branch"]) or old["branch"] or digest["branch"],
        "commit": (digest["live"] and digest["commit"]) or old["commit"] or digest["commit"],
        "forked_from": old["forked_from"] or digest["forked_from"],
        "started_at": min(filter(None, (old["started_at"], digest["started_at"])), default=""),
        "ended_at": max(old["ended_at"], digest["ended_at"]),
        "edited_at": edited_at or None,
        "omitted_turns": old["omitted_turns"] + _bound(turns),
        "turns": turns,
        "files": _latest_last(old["files"], edited, MOST_FILES),
        "failing": failing[-MOST_FAILURES:],
    }


def _is_left_behind(failure: Failure, turns: list[Turn], edited_at: str) -> bool:
    """The session has moved on. A check is still believed while no file has changed."""
    later = sum(turn["at"] > failure["at"] for turn in turns)
    return later > _TURNS_A_FAILURE_LASTS and (edited_at > failure["at"] or not is_check(failure.get("check", "")))


def _add_reported(turns: list[Turn], turn: Turn) -> None:
    last = turns[-1] if turns else None
    # Hooks that are installed twice report each prompt twice.
    is_repeat = (
        last and last["prompt"] == turn["prompt"] and "conclusion" not in last and _seconds_apart(last, turn) < 1
    )
    if not last or (turn["prompt"] and not is_repeat):
        turns.append({"at": turn["at"], "prompt": turn["prompt"]})
    _carry_on(turns[-1], turn)


def _add_transcribed(turns: list[Turn], turn: Turn, has_gap: bool) -> None:
    read = max((index + 1 for index, each in enumerate(turns) if each.get("mark")), default=0)
    if not turn["prompt"]:
        if not read and (not turns or turns[0]["prompt"]):
            if not (turn.get("conclusion") or turn.get("files")):
                return
            turns.insert(0, {"at": turn["at"], "prompt": ""})
        _carry_on(turns[max(0, read - 1)], turn)
    elif same := next((each for each in turns[:read] if each.get("mark") == turn["mark"]), None):
        _carry_on(same, turn)
    elif not (has_gap and read and turn["at"] < turns[read - 1]["at"]):
        at = next((index for index in range(read, len(turns)) if _is_same(turns[index], turn)), None)
        if at is None:
            at = next((index for index in range(read, len(turns)) if turns[index]["at"] > turn["at"]), len(turns))
            turns.insert(at, {"at": turn["at"], "prompt": turn["prompt"]})
        turns[at].update({"at": turn["at"], "mark": turn["mark"]})
        _carry_on(turns[at], turn)


def _is_same(reported: Turn, transcribed: Turn) -> bool:
    """A client may add to a prompt before it writes it down, as when it attaches a file."""
    one, other = (" ".join(turn["prompt"].split())[:100] for turn in (reported, transcribed))
    return bool(one) and (one == other or (one in other and _seconds_apart(reported, transcribed) < 60))


def _seconds_apart(one: Turn, other: Turn) -> float:
    return abs(datetime.fromisoformat(one["at"]) - datetime.fromisoformat(other["at"])).total_seconds()


def _carry_on(turn: Turn, more: Turn) -> None:
    """The later conclusion wins, since a transcript can lag behind the hook that ends a turn."""
    if files := more.get("files"):
        turn["files"] = _latest_last(turn.get("files", []), files, _FILES_OF_A_TURN)
    if more.get("concluded_at", more["at"]) < turn.get("concluded_at", ""):
        return
    if "conclusion" in more:
        turn.update({"conclusion": more["conclusion"], "concluded_at": more["concluded_at"]})
    if "unfinished" in more:
        turn["unfinished"] = more["unfinished"]


def _latest_last(old: list[str], new: list[str], most: int) -> list[str]:
    return list(dict.fromkeys(reversed([*old, *new])))[:most][::-1]


def _bound(turns: list[Turn]) -> int:
    """Abridge the middle of a long session, oldest first. Returns how many turns had to go altogether."""
    omitted = max(0, len(turns) - MOST_TURNS)
    del turns[_KEPT_WHOLE : _KEPT_WHOLE + omitted]
    excess = sum(map(_size, turns)) - SESSION_CHARS
    for most in _ABRIDGED_CHARS:
        for turn in turns[_KEPT_WHOLE:-_KEPT_WHOLE]:
            if excess <= 0:
                return omitted
            excess -= _size(turn)
            turn["prompt"] = without_middle(turn["prompt"], most)
            if "conclusion" in turn:
                turn["conclusion"] = without_middle(turn["conclusion"], most)
            excess += _size(turn)
    return omitted


def _size(turn: Turn) -> int:
    return len(turn["prompt"]) + len(turn.get("conclusion", ""))
