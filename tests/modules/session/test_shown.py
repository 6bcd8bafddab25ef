import json

import pytest

from tests.support.kinds import records_of
from toolcrib.core.errors import ToolError
from toolcrib.core.settings import load_settings, tightened_by_project
from toolcrib.store import showings

ASKED = "How are invoices numbered, Zebulon?"


def hook(crib, name, session="one", **payload):
    return crib.call("read_session_hook", session_id=session, payload={"hook_event_name": name} | payload)


def said(output):
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.fixture
def noted(crib):
    crib.call("write_memory_add", text="Invoices are numbered per calendar year")
    return crib


def test_the_person_is_told_and_the_log_has_ids_reasons_and_sizes_but_not_the_prompt(noted):
    output = hook(noted, "UserPromptSubmit", prompt=ASKED)
    assert "mem_001" in output["systemMessage"]
    [showing] = showings.of_session(records_of(noted), "one")
    assert (showing.occasion, showing.chars, list(showing.reasons)) == ("prompt", len(said(output)), ["mem_001"])
    assert "Zebulon" not in repr(noted.runtime.database.rows("SELECT * FROM showings"))
    assert hook(noted, "UserPromptSubmit", prompt=ASKED) == {}
    assert showings.latest(records_of(noted), 5) == [showing]


@pytest.mark.parametrize(("name", "payload"), [("PreCompact", {}), ("SessionStart", {"source": "compact"})])
def test_a_note_comes_again_after_compaction(noted, name, payload):
    assert "calendar year" in said(hook(noted, "UserPromptSubmit", prompt=ASKED))
    hook(noted, "SessionStart", source="resume")
    assert hook(noted, "UserPromptSubmit", prompt=ASKED) == {}
    again = said(hook(noted, name, **payload)) + said(hook(noted, "UserPromptSubmit", prompt=ASKED))
    assert again.count("calendar year") == 1


def test_what_a_subagent_was_told_is_still_new_to_the_main_thread(noted):
    assert "calendar year" in said(hook(noted, "SubagentStart", agent_id="a1"))
    assert "calendar year" in said(hook(noted, "UserPromptSubmit", prompt=ASKED))


def test_the_log_is_bounded_and_private(noted, make_crib, monkeypatch):
    monkeypatch.setattr(showings, "MOST_A_SESSION", 3)
    for _ in range(5):
        hook(noted, "SessionStart")
    assert len(showings.latest(records_of(noted), 10)) == 3
    assert showings.latest(records_of(make_crib(author="somebody else")), 10) == []


def test_the_command_line_lists_it(noted, cli):
    for name in ("read_session_hook", "write_session_hook"):
        noted.call(name, session_id="one", payload={"hook_event_name": "UserPromptSubmit", "prompt": ASKED})
    assert "Shown:   mem_001 (" in cli("sessions").stdout
    assert "mem_001: matches the prompt" in cli("sessions", "ses-001").stdout
    assert json.loads(cli("sessions", "--shown", "--json").stdout)[0]["session_id"] == "one"


def test_budgets_are_settings_that_a_project_can_only_lower(noted, make_crib, home, project, monkeypatch):
    (project / ".toolcrib.toml").write_text("brief_budget = 0\nprompt_budget = 9000")
    monkeypatch.setenv("TOOLCRIB_PROMPT_BUDGET", "300")
    settings = tightened_by_project(load_settings({"home": home}), project, project)
    assert (settings.brief_budget, settings.prompt_budget) == (0, 300)
    assert hook(make_crib(), "SessionStart") == {}
    for wrong in ("-1", "true", "1.5", '"many"', "100001"):
        (home / "config.toml").write_text(f"brief_budget = {wrong}")
        with pytest.raises(ToolError, match="brief_budget"):
            load_settings({"home": home})
