import json
import random
import sqlite3
import tracemalloc
from contextlib import closing

import pytest

from tests.clients import samples
from tests.clients.samples import CHILD, CWD, SESSION, STORY, damaged, is_storable, told
from toolcrib.clients import client_named, find_transcripts, transcript_of, transcripts_at

every_format = pytest.mark.parametrize("write", samples.ALL)
every_format_of_lines = pytest.mark.parametrize("write", samples.OF_LINES)


@every_format
def test_every_client_tells_the_same_story_and_nothing_else(user, write):
    file = write(user)
    (user / "notes.jsonl").write_text('{"type": "entity", "name": "not a transcript"}\n', encoding="utf-8")
    [found], [imported] = find_transcripts(), transcripts_at(user)
    source = found.source()
    assert (source.session_id, source.cwd) == (SESSION, CWD)
    assert SESSION in client_named(source.client).resume_command(source.session_id)
    for transcript in (found, imported, transcript_of(source.client, str(file), SESSION)):
        events = list(reading := transcript.read())
        assert (told(events), reading.skipped) == (STORY, 0)
        assert all(event.id and event.at.startswith("2026-03-01T10:00") for event in events)
        assert "café" not in reading.cursor
        assert list(transcript.read(reading.cursor)) == []


@every_format_of_lines
def test_passes_over_a_growing_file_add_up_to_one_pass(user, write):
    file = write(user)
    whole, [transcript], chance = file.read_bytes(), find_transcripts(), random.Random(1)
    line_ends = [index + 1 for index, byte in enumerate(whole) if byte == ord("\n")]
    for ends in (line_ends, *(sorted(chance.sample(range(line_ends[0], len(whole)), 5)) for _ in range(8))):
        events, cursor, fingerprints = [], "", set()
        for end in dict.fromkeys([*ends, len(whole)]):
            file.write_bytes(whole[:end])
            assert transcript.fingerprint() not in fingerprints
            fingerprints.add(transcript.fingerprint())
            events += (reading := transcript.read(cursor))
            cursor = reading.cursor
            assert not reading.restarted
        assert told(sorted(events, key=lambda event: event.at)) == STORY
        assert transcript.fingerprint() in fingerprints


@every_format_of_lines
def test_a_file_as_people_save_it_reads_the_same_and_bad_lines_are_counted(user, write):
    file = write(user)
    for each in user.rglob("*.jsonl"):
        each.write_bytes(b"\xef\xbb\xbf" + each.read_bytes().replace(b"\n", b"\r\n\r\n"))
    first, _, rest = file.read_bytes().partition(b"\n")
    bad = [b'{"type": "from the future", "id": "1", "data": {}, "payload": {}}', b'{"type": "use', b"\xff\xfe", b"[1]"]
    file.write_bytes(b"\n".join([first, *bad, rest]).rstrip())
    [transcript] = transcripts_at(file)
    assert (told(reading := transcript.read()), reading.skipped) == (STORY, len(bad))


@every_format_of_lines
def test_a_rewritten_file_is_read_again_and_says_so(user, write):
    file = write(user)
    [transcript] = find_transcripts()
    list(first := transcript.read())
    file.write_bytes(b"\n" + file.read_bytes())
    assert told(again := transcript.read(first.cursor)) == [
        step for step in STORY if not step[2] or write is samples.copilot
    ]
    assert again.restarted


@pytest.mark.slow
@every_format_of_lines
def test_no_damage_stops_a_file_or_gives_an_event_that_cant_be_stored(user, write):
    write(user)
    sound = {file: [json.loads(line) for line in file.read_bytes().splitlines()] for file in user.rglob("*.jsonl")}
    chance, seen = random.Random(2), 0
    for _ in range(40):
        for file, lines in sound.items():
            file.write_text("".join(f"{json.dumps(damaged(line, chance))}\n" for line in lines), encoding="utf-8")
        for transcript in (*find_transcripts(), *transcripts_at(user)):
            events = list(reading := transcript.read())
            assert all(map(is_storable, [reading.source, *events]))
            list(transcript.read(json.dumps(damaged(json.loads(reading.cursor), chance))))
            seen += len(events)
    assert seen > 100


def test_no_damage_stops_opencodes_database(user):
    file, chance = samples.opencode(user), random.Random(3)
    [transcript] = find_transcripts()
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("PRAGMA synchronous = OFF")
        sound = database.execute("SELECT id, data FROM part").fetchall()
        for _ in range(40):
            rows = [(json.dumps(damaged(json.loads(data), chance)), name) for name, data in sound]
            database.executemany("UPDATE part SET data = ? WHERE id = ?", rows)
            assert all(map(is_storable, transcript.read()))


@pytest.mark.parametrize("write", [samples.claude_code, samples.copilot])
def test_a_fork_is_another_session_with_the_same_event_ids(user, write):
    write(user)
    write(user, CHILD)
    first, fork = find_transcripts()
    assert (first.source().session_id, fork.source().session_id) == (SESSION, CHILD)
    assert [event.id for event in first.read()] == [event.id for event in fork.read()]


def test_a_codex_fork_keeps_its_ids_though_its_lines_have_new_times(user):
    file = samples.older_codex(user)
    fork = user / "fork.jsonl"
    fork.write_bytes(file.read_bytes().replace(b"T10:", b"T11:"))
    ids = [[each.id for each in next(transcripts_at(path)).read() if not each.subagent] for path in (file, fork)]
    assert ids[0] == ids[1]


def test_a_codex_subagents_hook_leads_to_its_parent(user):
    file = samples.codex(user)
    assert transcript_of("codex", str(next(user.rglob(f"*{CHILD}.jsonl"))), SESSION).path == file


def test_an_earlier_gemini_chat_is_one_document(user):
    file = samples.gemini(user)
    header, *lines = map(json.loads, file.read_bytes().splitlines())
    messages = list({line["id"]: line for line in lines if "id" in line}.values())
    file.with_suffix(".json").write_text(json.dumps(header | {"messages": messages}, indent=2), encoding="utf-8")
    assert [each.path for each in find_transcripts()] == [file]  # its copy in lines is the newer
    file.unlink()
    [transcript] = find_transcripts()
    assert told(transcript.read()) == [step for step in STORY if not step[2]]


@every_format_of_lines
def test_memory_does_not_grow_with_the_file(user, write):
    file = write(user)
    first, _, rest = file.read_bytes().replace(b"NOISE", b"x" * 20_000).partition(b"\n")
    file.write_bytes(first + b"\n" + rest * 80)
    [transcript] = find_transcripts()
    tracemalloc.start()
    try:
        count = sum(1 for _ in transcript.read())
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert count >= 80
    assert peak < file.stat().st_size / 5
