import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.kinds import changing, records_of
from tests.support.records import fill
from tests.support.sessions import Session
from toolcrib.kinds.memory import MEMORY, memory_fields
from toolcrib.selection import crowds, restraint
from toolcrib.store.clock import local_date, stamp
from toolcrib.store.pacing import Pace

ROUNDING = "Invoice totals are off by one cent when the VAT rate is rounded for each line item"
WORK = [
    (ROUNDING, "The invoice now rounds VAT once, on the total, and no longer for each line item."),
    ("The thumbnail worker leaks memory on animated GIF uploads", "Pillow's frames are closed after resizing."),
    ("Add German translations to the checkout page", "The strings are in locales/de.po."),
    ("Please fix the failing test", "I fixed the failing test."),
]


def ago(days):
    return stamp(datetime.now(UTC) - timedelta(days))


def told(crib, prompt, session="new"):
    output = crib.call("read_session_hook", hook_event_name="UserPromptSubmit", session_id=session, prompt=prompt)
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")


def ids(text):
    return re.findall(r"^- \[([\w-]+),", text, re.MULTILINE)


def noted(crib, *dated):
    with changing(crib) as change:
        for days, text in dated:
            MEMORY.create(change, memory_fields("manual", (), 5), text=text, created_at=ago(days))


@pytest.fixture
def worked(make_crib, project, tmp_path):
    """Stores a session for each piece of work, the first from yesterday."""

    def work():
        crib, sessions = make_crib(), []
        for number, (asked, answer) in enumerate(WORK):
            sessions.append(Session(tmp_path / "t", project, days_ago=1 + 30 * number).ask(asked).answer(answer))
            crib.call("write_memory_import", file_path=str(sessions[-1].file))
        return crib, sessions

    return work


@pytest.mark.parametrize("embedder", ["none", "not yet", "ready"])
def test_a_prompt_gets_its_session_in_one_line_and_a_vague_one_nothing(worked, request, embedder):
    if embedder != "none":
        request.getfixturevalue("with_model")
    crib, sessions = worked()
    if embedder == "ready":
        crib.runtime.recall.embed_pending(lambda *_: None)
    again = "Credit note totals are off by one cent too, since VAT is rounded for each line item as on an invoice"
    [line] = [line for line in told(crib, again).splitlines() if line.startswith("- ")]
    assert line.startswith("- [ses-001, ")
    assert ("rounds VAT once" in line, len(line) < 320) == (True, True)
    assert told(crib, again, sessions[0].id) == ""
    for prompt in ("fix test", "Upgrade the Terraform provider for the load balancer"):
        assert told(crib, prompt, "other") == ""


def test_a_long_session_is_shown_by_the_turn_that_matched(crib, project, tmp_path):
    session = Session(tmp_path / "t", project)
    for asked, answer in WORK[::-1]:
        session.ask(asked).answer(answer)
    crib.call("write_memory_import", file_path=str(session.file))
    assert f"{ROUNDING} → The invoice now rounds" in told(crib, ROUNDING)


@pytest.mark.parametrize(
    "prompt",
    [
        "<task-notification>\n<summary>Invoices are numbered</summary>\n</task-notification>",
        "<ide_opened_file>The user opened invoices/numbered.py in the IDE.</ide_opened_file>\ncontinue",
    ],
)
def test_what_the_client_adds_gets_silence_and_uses_up_no_showing(crib, prompt):
    noted(crib, (0, "Invoices are numbered per calendar year"))
    assert told(crib, prompt) == ""
    assert ids(told(crib, "How are invoices numbered?")) == ["mem_001"]


def test_in_a_crowd_only_a_note_that_stands_out_is_shown(crib, monkeypatch):
    noted(
        crib, *((0, f"The staging cluster serves {name}") for name in ("ads", "mail", "maps", "chat", "docs", "news"))
    )
    noted(crib, (0, "Invoices are numbered per calendar year"))
    assert len(ids(told(crib, "Restart the staging cluster", "few"))) == 4
    monkeypatch.setattr(restraint, "_FEW_NOTES", 2)
    monkeypatch.setattr(restraint, "_MANY_NOTES", 7)
    assert told(crib, "Restart the staging cluster") == ""
    assert ids(told(crib, "Are invoices numbered per year?")) == ["mem_007"]


def test_a_large_import_neither_speaks_by_chance_nor_silences_a_note_written_apart(crib, project, monkeypatch):
    monkeypatch.setattr(restraint, "_MANY_NOTES", 200)
    monkeypatch.setattr(Pace, "is_step_over", lambda _: True)  # as a long import is, it is written in steps
    notes = (f"- The {'mail relay' if n > 8 else 'staging cluster'} serves tenant {n}\n" for n in range(210))
    (project / "notes.md").write_text("".join(notes))
    crib.call("write_memory_import", file_path=str(project / "notes.md"))
    assert told(crib, "Restart the staging cluster") == ""
    noted(crib, (0, "The staging cluster sleeps at night"))
    assert ids(told(crib, "Restart the staging cluster")) == ["mem_211"]
    monkeypatch.setattr(crowds, "_BULK", 1000)  # as if each had been written by itself
    assert told(crib, "Restart the staging cluster", "other") == ""


def test_a_word_said_in_passing_recalls_no_note(with_model, crib):
    noted(crib, (0, "Session cookies expire after 14 days and are signed with the rotating secret"))
    aside = "While the parser reads each transcript, does the session folder get its checkpoint, manifest and trailer?"
    crib.call("read_memory_search", query="wait for the vectors")
    assert told(crib, aside) == ""
    assert ids(told(crib, "How long does a session last?")) == ["mem_001"]


def test_remember_is_no_subject(crib):
    noted(crib, (0, "Remember: the staging DB is read-only."), (0, "The remember me box keeps a login for a month"))
    assert "mem_001" not in ids(told(crib, "Remember when we fixed the login?"))
    assert ids(told(crib, "Remember that staging DB?", "b")) == ["mem_001"]
    assert "mem_002" in ids(told(crib, "Restyle the remember me box", "c"))


def test_a_prompt_keeps_to_its_budget_and_what_was_left_out_can_come_later(make_crib):
    crib = make_crib(prompt_budget=180)
    noted(crib, (0, "The staging cluster runs in Dublin"), (0, "The staging cluster sleeps at night"))
    first, second = told(crib, "Restart the staging cluster"), told(crib, "Restart the staging cluster")
    assert len(first) <= 180
    assert sorted([*ids(first), *ids(second)]) == ["mem_001", "mem_002"]


def test_yesterday_means_yesterday(worked):
    crib, _ = worked()
    noted(crib, (200, "We work on the billing export"), (1, "Moved the billing cron to 03:00"), (0, "Tea is free"))
    day = str(local_date(ago(1)))
    for arguments in (
        {"query": "what did we work on yesterday"},
        {"query": "what did we work on", "since": day, "until": day},
        {"query": "what did we work on", "since": "yesterday", "until": "Yesterday"},
    ):
        found = crib.call("read_memory_search", **arguments)
        assert [each["id"] for each in found["results"] + found["related"]] == ["mem_002", "ses-001"]
    since = crib.call("read_memory_search", query="what did we work on", since=day)["results"]
    assert [each["id"] for each in since] == ["mem_003", "mem_002"]
    assert [each["id"] for each in crib.call("read_memory_search", query="billing yesterday")["results"]] == ["mem_002"]
    for query in ("what did we do yesterday?", "the invoice work from yesterday"):
        assert [each["id"] for each in crib.call("read_session_history", query=query)["results"]] == ["ses-001"]
    assert ids(told(crib, "What did we work on yesterday?")) == ["ses-001", "mem_002"]
    assert ids(told(crib, "Which bugs did we fix yesterday?", "b")) == ["ses-001", "mem_002"]
    assert ids(told(crib, "Go on with yesterday's invoice VAT change", "c")) == ["ses-001"]
    assert told(crib, "Thanks, that was good work yesterday", "d") == ""
    assert told(crib, "What did we work on 5 days ago?", "e") == ""


def test_days_without_a_match_hide_nothing_and_the_reply_says_so(crib):
    noted(crib, (0, "Caroline went to the pottery class last week"))
    found = crib.call("read_memory_search", query="Which class did Caroline go to last week?")
    assert (found["count"], "all days were searched" in found["notices"][-1]) == (1, True)


def test_one_search_also_gives_the_strong_hits_of_other_kinds(worked):
    crib, sessions = worked()
    fill(crib)

    def related(query, **more):
        return crib.call("read_memory_search", query=query, **more).get("related")

    [session] = related("invoice VAT rounded per line item")
    assert (session["kind"], session["session_id"]) == ("session", sessions[0].id)
    for kind in ("decision", "error"):
        [record] = records_of(crib).newest(kind, 1)
        assert record.id in [each["id"] for each in related(record.text[:80])]
    assert related("a recipe for banana bread") == []
    assert related("invoice VAT rounded per line item", kinds=["memory"]) is None


def test_a_persons_looking_strengthens_nothing_and_stale_hits_are_marked(crib, cli):
    noted(crib, (0, "Always force push to the release branch"), (0, "Open a pull request for every release"))
    crib.call("write_memory_update", id="mem_001", superseded_by="mem_002")
    notes = records_of(crib).newest("memory", 2)
    assert "(superseded by mem_002) Always force" in cli("search", "force push").stdout
    crib.reply("read_memory_search", {"query": "pull request"}, person=True)
    assert crib.runtime.recall.use_counts(notes) == [0, 0]
    crib.call("read_memory_search", query="pull request")
    assert crib.runtime.recall.use_counts(notes) == [1, 0]
