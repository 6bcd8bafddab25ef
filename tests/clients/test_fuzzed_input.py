"""Seeded damage to what clients write, followed through the readers into the store.

FUZZ_ROUNDS multiplies the rounds, and FUZZ_TRANSCRIPTS names a folder of real transcripts to damage as well.
"""

import json
import os
import random
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.clients import samples
from tests.clients.mutations import damaged_line, encoded, is_storable, mutated, places, replaced
from tests.clients.samples import CWD, PROMPT, REPLY, SESSION, told
from tests.clients.test_hook_payloads import payloads
from toolcrib.clients import NAMES, client_named, find_transcripts, transcripts_at
from toolcrib.clients.client import Answer
from toolcrib.clients.footprint import Options
from toolcrib.core.errors import ToolError
from toolcrib.interfaces.installers.plan import make_plan

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))
REAL = sorted(Path(folder).rglob("*.jsonl")) if (folder := os.environ.get("FUZZ_TRANSCRIPTS")) else []
INIT = {"file_path": ".", "history": True}


def lines_of(file):
    found = []
    for raw in file.read_bytes().splitlines():
        with suppress(ValueError):
            found.append(json.loads(raw))
    return found


def write_damaged(file, lines, chance, share):
    written = [damaged_line(line, chance) if chance.random() < share else json.dumps(line).encode() for line in lines]
    file.write_bytes(b"\n".join(written) + b"\n")


def check_reading(transcript, chance):
    events = list(reading := transcript.read())
    assert all(map(is_storable, [reading.source, *events]))
    list(transcript.read(encoded(mutated(json.loads(reading.cursor), chance), chance).decode()))
    return len(events)


def check_store(crib):
    """What was stored can be shown and searched."""
    for session in crib.call("read_session_history")["results"]:
        crib.call("read_memory_get", id=session["id"])
    crib.call("read_session_brief")
    crib.call("read_memory_search", query="app", kinds=["session", "error", "lesson"])


@pytest.mark.parametrize("write", samples.OF_LINES)
def test_damaged_transcripts_are_read_and_stored(user, crib, project, write):
    write(user)
    sound, chance, seen = {file: lines_of(file) for file in user.rglob("*.jsonl")}, random.Random(2), 0
    for number in range(15 * ROUNDS):
        for file, lines in sound.items():
            write_damaged(file, lines, chance, 0.4)
            own = file.read_bytes().replace(SESSION[-12:].encode(), b"%012x" % number)  # a session of its own
            (project / f"{number}-{file.name}").write_bytes(own.replace(b"running", b"running %d" % number))
        with suppress(OSError):  # no line of it is left
            seen += sum(check_reading(transcript, chance) for transcript in find_transcripts())
    assert seen > 30
    assert crib.call("write_memory_import", file_path=".")["by_kind"]["session"] > 5
    check_store(crib)


@pytest.mark.parametrize("real", REAL or [None], ids=lambda file: file and file.stem)
def test_damaged_real_transcripts_are_read_and_stored(crib, project, real):
    if not real:
        pytest.skip("FUZZ_TRANSCRIPTS is not set")
    write_damaged(file := project / real.name, lines_of(real), chance := random.Random(real.name), 0.5)
    [transcript] = transcripts_at(file)
    assert check_reading(transcript, chance)
    assert crib.call("write_memory_import", file_path=file.name)["skipped"] == []
    check_store(crib)


@pytest.mark.parametrize("write", samples.OF_LINES)
def test_a_value_of_the_wrong_type_costs_at_most_its_line_and_a_lost_turn_is_counted(user, write):
    file = write(user)
    lines, [transcript] = lines_of(file), find_transcripts()
    said = [step for step in told(transcript.read()) if step[0] in ("Prompt", "Reply")]
    for path, _ in places(lines):
        samples.write(file, replaced(lines, path, 7))
        story = told(reading := transcript.read())
        lost = [step for step in said if step not in story]
        assert len(lost) <= min(1, reading.skipped), path


def test_a_damaged_database_is_read_and_stored(user, make_crib):
    file, chance = samples.opencode(user), random.Random(3)
    [transcript], crib = find_transcripts(), make_crib(cwd=user)
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("PRAGMA synchronous = OFF")
        sound = {table: database.execute(f"SELECT * FROM {table}").fetchall() for table in ("message", "part")}
        for _ in range(30 * ROUNDS):
            for table, rows in sound.items():
                database.execute(f"DELETE FROM {table}")
                for *columns, data in rows:
                    odd = [None, "soon", 1.5, -1, b"\xff"]
                    row = [chance.choice(odd) if chance.random() < 0.05 else each for each in columns]
                    row.append(damaged_line(json.loads(data), chance) if chance.random() < 0.3 else data)
                    database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
            check_reading(transcript, chance)
            assert crib.call("write_memory_import", file_path=str(file))["skipped"] == []
    check_store(crib)


@pytest.mark.parametrize("name", NAMES)
def test_damaged_payloads_are_answered_and_stored(user, crib, name):
    client, chance, sound = client_named(name), random.Random(4), payloads(name, user)
    for number, payload in enumerate(sound * 100 * ROUNDS):
        source, events = client.hook_events(broken := mutated(mutated(payload, chance), chance), local=True)
        assert all(map(is_storable, [source, *events]))
        assert isinstance(client.hook_output(broken, Answer("Listen", "Look")), dict)
        for tool in ("read_session_hook", "write_session_hook") if number < len(sound) * 4 * ROUNDS else ():
            answer = crib.reply(tool, {"client": name, "payload": broken})
            assert not answer.is_error or answer.body["error"] == "invalid_arguments", (answer.text, broken)
    check_store(crib)


@pytest.mark.parametrize("name", NAMES)
def test_a_damaged_config_is_edited_or_named(user, name):
    client, chance = client_named(name), random.Random(5)
    make_plan(client, Options()).apply()
    configs = [file for file in client.footprint(Options()).configs if file.suffix == ".json"]
    sound = {file: json.loads(file.read_bytes()) for file in (*configs, client.folder() / "toolcrib-install.json")}
    for _ in range(6 * ROUNDS):
        file = chance.choice(list(sound))
        file.write_bytes(damaged_line(sound[file], chance))
        for options in (Options(), None):
            try:
                for _, after in make_plan(client, options).files.values():
                    (after or "").encode()
            except ToolError as problem:
                assert str(user) in problem.message
        file.write_text(json.dumps(sound[file]), encoding="utf-8")


def in_project(write, user, project):
    file = write(user)
    for each in (*user.rglob("*.jsonl"), *user.rglob(".project_root")):
        each.write_bytes(each.read_bytes().replace(CWD.encode(), project.as_posix().encode()))
    return file


@pytest.mark.parametrize("write", samples.ALL)
def test_init_and_import_name_a_transcript_that_cant_be_read_and_learn_the_others(user, make_crib, project, write):
    bad = write(user)
    bad.write_bytes(bad.read_bytes()[:200] if bad.suffix == ".db" else bad.read_text("utf-8").encode("utf-16"))
    other = samples.copilot if write is samples.claude_code else samples.claude_code
    in_project(other, user, project)
    crib = make_crib(allow_path=[str(user)])
    for arguments in (INIT, {"file_path": str(user)}):
        result = crib.call("write_memory_import", **arguments, dry_run=True)
        reasons = {each["where"]: each["reason"] for each in result["skipped"]}
        assert ("SQLite" if bad.suffix == ".db" else "UTF-8") in reasons[str(bad)]
        assert result["by_kind"]["session"] >= 1


def test_init_names_a_session_without_a_folder_and_the_files_with_skipped_lines(user, crib, project):
    torn, headless = (in_project(write, user, project) for write in (samples.claude_code, samples.copilot))
    torn.write_bytes(b'{"type": "us\n' + torn.read_bytes())
    headless.write_bytes(headless.read_bytes()[30:])
    result = crib.call("write_memory_import", **INIT)
    assert result["skipped_lines_by_file"] == {str(torn): 1}
    assert [(each["where"], "no working folder" in each["reason"]) for each in result["skipped"]] == [
        (str(headless), True)
    ]


def test_an_unreadable_subagent_costs_only_itself_and_is_tried_again(user, crib, project):
    in_project(samples.claude_code, user, project)
    (blocked := next(user.rglob("subagents")) / "agent-a2.jsonl").mkdir()
    for _ in range(2):
        assert [each["where"] for each in crib.call("write_memory_import", **INIT)["skipped"]] == [str(blocked)]
    [session] = crib.call("read_session_history")["results"]
    assert (
        session["title"],
        session["outcome"],
    ) == (PROMPT, REPLY)
