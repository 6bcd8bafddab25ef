import json
import random
import tracemalloc

import pytest

from tests.clients import samples
from tests.clients.samples import CHILD, CWD, SESSION, STORY, told
from toolcrib.clients import client_named, find_transcripts, transcript_of, transcripts_at
from toolcrib.clients.gemini.messages import typed as gemini_typed
from toolcrib.clients.values import instant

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


@pytest.mark.parametrize(
    "first", [b"\0" * 600, b"\0" * 600 + b"\n", b"x" * 9000 + b"\n"], ids=["nuls", "line of nuls", "too long"]
)
@every_format_of_lines
def test_a_bad_first_line_does_not_hide_the_session(user, write, first, monkeypatch):
    monkeypatch.setattr("toolcrib.clients.json_lines._LONGEST_LINE", 4000)
    file = write(user)
    file.write_bytes(first + file.read_bytes())
    transcript = next(transcripts_at(file))
    assert (transcript.source().session_id, transcript.source().cwd) == (SESSION, CWD)
    assert STORY[0] in told(reading := transcript.read())
    assert reading.skipped == first.count(b"\n")


@pytest.mark.parametrize("write", [samples.claude_code, samples.codex, samples.gemini])
def test_a_torn_header_does_not_lose_the_folder(user, write):
    file = write(user)
    turn = b'{"type": "turn_context", "payload": {"cwd": "/work/shop"}}\n' * (write is samples.codex)
    file.write_bytes(file.read_bytes()[30:] + turn)
    [transcript] = transcripts_at(file)
    assert (transcript.source().cwd, told(transcript.read())[0]) == (CWD, STORY[0])


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("2026-03-01 15:30:00+0530", samples.at(0)),
        ("2026-03-01T10:00:00", samples.at(0)),
        (1772359200000, samples.at(0)),
        *((odd, "") for odd in ("2999-01-01T00:00:00Z", "0001-01-01T00:00+23:59", 1772359200, True, 1e300, "today")),
    ],
)
def test_times_are_utc_or_none(written, read):
    assert instant(written) == read


@pytest.mark.parametrize("prompt", ["Please continue. Add tests too.", "System: Ubuntu 24.04. The build fails."])
def test_a_prompt_may_begin_like_a_nudge_of_geminis(prompt):
    assert (gemini_typed(prompt), gemini_typed("Please continue.")) == (prompt, "")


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
