"""How often a `Try:` line is the agent's own cure, on real transcripts.

    python benchmarks/lessons.py FOLDER [FOLDER...] [--unrelated errors.jsonl] [--swap] [--verbose]

For each folder, the earlier half of the sessions is imported by `toolcrib import`, and each failed command of the later
half goes to the hook tools. A case is a failure that the agent got past within three commands by one contiguous edit of
up to four words, where two imported sessions show the same edit. An edit keeps at least one word; a second count
also takes a wholly different short command, such as `pwd`. Cases are found here, without the learner's code.
`--unrelated` takes lines of {command, exit_code, output}, none of which should be offered a cure.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from isolation import isolate

from toolcrib.clients import transcripts_at
from toolcrib.core.events import Command
from toolcrib.kinds.error.outcome import outcome
from toolcrib.server.dispatch import dispatch
from toolcrib.server.runtime import Runtime

WITHIN = 3
MOST_WORDS = 4
PROBES = {"--version", "-V", "--help", "-h", "which"}

Edit = tuple[tuple[str, ...], tuple[str, ...]]


class Session(NamedTuple):
    started: str
    id: str
    cwd: str
    files: list[Path]
    commands: list[Command]


def read_sessions(folder: Path) -> list[Session]:
    sessions = []
    for transcript in transcripts_at(folder):
        reading = transcript.read()
        events = list(reading)
        started = next((event.at for event in events if event.at), "")
        commands = [event for event in events if isinstance(event, Command)]
        sessions.append(Session(started, reading.source.session_id, reading.source.cwd, transcript.files(), commands))
    return sorted(sessions, key=lambda session: session.started)


def failures(session: Session) -> Iterator[tuple[Command, list[Command]]]:
    for at, command in enumerate(session.commands):
        if outcome(command) == "failed":
            yield command, session.commands[at + 1 : at + 1 + WITHIN]


def got_past(failed: Command, later: Command) -> bool:
    def last_line(command: Command) -> str:
        return re.sub(r"\d+", "0", command.output.strip().rpartition("\n")[2])

    return not later.unfinished and (outcome(later) != "failed" or last_line(later) != last_line(failed))


def cures(failed: Command, following: list[Command], wider: bool) -> Iterator[tuple[Edit, Command]]:
    """With `wider`, an edit need keep no word of the command."""
    for later in following:
        old, new = failed.command.split(), later.command.split()
        while old and new and old[0] == new[0]:
            del old[0], new[0]
        while old and new and old[-1] == new[-1]:
            del old[-1], new[-1]
        is_edit = 0 < max(len(old), len(new)) <= MOST_WORDS and (wider or len(old) < len(failed.command.split()))
        if is_edit and PROBES.isdisjoint(new) and got_past(failed, later):
            yield (tuple(old), tuple(new)), later


def repeated_edits(sessions: list[Session], wider: bool) -> set[Edit]:
    made = ({edit for pair in failures(session) for edit, _ in cures(*pair, wider)} for session in sessions)
    return {edit for edit, count in Counter(chain.from_iterable(made)).items() if count >= 2}


def as_shown(command: str) -> str:
    return " ".join(command.split())[:200].strip()


def hook(runtime: Runtime, session: str, cwd: str, command: Command, planned: bool = False) -> list[str]:
    """The commands that the hook suggests. Like the client, it reports a failure to the writing side too."""
    payload: dict[str, Any] = {"cwd": cwd, "tool_name": "Bash", "tool_input": {"command": command.command}}
    if planned:
        payload["hook_event_name"] = "PreToolUse"
    elif command.exit_code:
        payload |= {
            "hook_event_name": "PostToolUseFailure",
            "error": f"Exit code {command.exit_code}\n{command.output}",
        }
    else:
        payload |= {"hook_event_name": "PostToolUse", "tool_response": {"stdout": command.output}}
    arguments, caller = {"session_id": session, "payload": payload}, runtime.local_caller("hook")
    reply = dispatch(runtime, "read_session_hook", arguments, caller).body
    if not planned:
        dispatch(runtime, "write_session_hook", arguments, caller)
    said = reply.get("hookSpecificOutput", {}).get("additionalContext", "")
    return [as_shown(line.removeprefix("Try: ")) for line in said.splitlines() if line.startswith("Try: ")]


def toolcrib(project: Path, *words: str) -> str:
    command = [sys.executable, "-m", "toolcrib", *words]
    return subprocess.run(command, cwd=project, check=True, capture_output=True, encoding="utf-8").stdout


def import_sessions(sessions: list[Session], folder: Path, project: Path) -> None:
    copies = project.with_name("transcripts")
    for file in (file for session in sessions for file in session.files):
        copy = copies / file.relative_to(folder.absolute())
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(file, copy)
    toolcrib(project, "import", str(copies))


def count_warnings(runtime: Runtime, sessions: list[Session], counts: Counter[str]) -> None:
    for session in sessions:
        for command in session.commands:
            if hook(runtime, f"planned-{session.id}", session.cwd, command, planned=True):
                counts["warned"] += 1
                counts["warned rightly"] += outcome(command) == "failed"


def count_cures(
    runtime: Runtime, sessions: list[Session], earlier: list[Session], counts: Counter[str]
) -> Iterator[str]:
    """Yields a line for each miss."""
    known = {wider: repeated_edits(earlier, wider) for wider in (False, True)}
    for session in sessions:
        for failed, following in failures(session):
            offered = hook(runtime, session.id, session.cwd, failed)
            counts.update(failures=1, offered=bool(offered))
            own, wider_own = (
                {as_shown(later.command) for edit, later in cures(failed, following, wider) if edit in known[wider]}
                for wider in (False, True)
            )
            counts.update(wider_cases=bool(wider_own), wider_named=not wider_own.isdisjoint(offered))
            if own:
                counts.update(cases=1, named=not own.isdisjoint(offered))
                if own.isdisjoint(offered):
                    yield f"missed: {as_shown(failed.command)[:80]} | {failed.output[-90:]!r} | {own} | {offered}"
            for suggestion in offered:
                if ran := next((later for later in following if as_shown(later.command) == suggestion), None):
                    counts.update(run=1, past=got_past(failed, ran))
                    if not got_past(failed, ran):
                        yield f"no help: {suggestion} | {ran.output[-90:]!r}"


def measure(folder: Path, unrelated: list[Command], args: argparse.Namespace, scratch: Path) -> None:
    sessions = read_sessions(folder)[:: -1 if args.swap else 1]
    earlier, later = sessions[: len(sessions) // 2], sessions[len(sessions) // 2 :]
    (project := scratch / "project").mkdir()
    os.environ.update(TOOLCRIB_HOME=str(scratch / "home"), TOOLCRIB_EMBEDDER="none", TOOLCRIB_MODE="interactive")
    import_sessions(earlier, folder, project)
    learned = toolcrib(project, "lessons")
    counts: Counter[str] = Counter()
    with Runtime.start({}, project) as runtime:
        stray = [each for n, each in enumerate(unrelated) if hook(runtime, f"unrelated-{n}", str(project), each)]
        count_warnings(runtime, later, counts)
        misses = list(count_cures(runtime, later, earlier, counts))
    print(f"{folder.name}: {len(earlier)} sessions imported, {len(later)} replayed")
    for label, part, whole in (
        ("failures offered a cure", counts["offered"], counts["failures"]),
        ("cases with the agent's own cure named", counts["named"], counts["cases"]),
        ("the same, with wholly different commands", counts["wider_named"], counts["wider_cases"]),
        ("suggestions that it ran, and got past", counts["past"], counts["run"]),
        ("warnings before a command that then failed", counts["warned rightly"], counts["warned"]),
        ("unrelated failures offered a cure", len(stray), len(unrelated)),
    ):
        print(f"  {label:44}{part:4} of {whole:<4}" + (f"{part / whole:6.2f}" if whole else ""))
    if args.verbose:
        print(learned, *misses, *(f"stray: {each.command} | {each.output[-90:]!r}" for each in stray), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--unrelated", type=Path)
    parser.add_argument("--swap", action="store_true", help="import the later half, and replay the earlier")
    parser.add_argument("--verbose", action="store_true", help="show the lessons and every miss")
    args = parser.parse_args()
    lines = args.unrelated.read_text(encoding="utf-8-sig").splitlines() if args.unrelated else []
    rows = [json.loads(line) for line in lines if line.strip()]
    unrelated = [Command(command=row["command"], output=row["output"], exit_code=row["exit_code"]) for row in rows]
    for folder in args.folders:
        with tempfile.TemporaryDirectory() as scratch:
            measure(folder, unrelated, args, Path(scratch))


if __name__ == "__main__":
    isolate()
    main()
