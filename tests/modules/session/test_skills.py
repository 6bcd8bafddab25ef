import re

import pytest

from toolcrib.core.inventory import inventory
from toolcrib.core.shipped import load_data, shipped_path
from toolcrib.modules.session.installed_skills import _read

RULES = [(name, rule) for name, skill in load_data("skill-rules.toml").items() for rule in skill["rules"]]


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return tmp_path


def routed(crib, task):
    return [skill["name"] for skill in crib.call("read_skill_router_match", task=task)["skills"]]


def test_six_skills_name_only_real_tools():
    texts = {path.parent.name: path.read_text(encoding="utf-8") for path in shipped_path("skills").glob("*/SKILL.md")}
    assert texts.keys() == load_data("skill-rules.toml").keys()
    assert len(texts) == 6
    for name, text in texts.items():
        assert text.startswith(f"---\nname: {name}\ndescription: ")
        assert set() < set(re.findall(r"\b(?:read|write|mutate)_\w+", text)) <= inventory().keys()


def test_each_rule_routes_its_example_and_not_its_twin(crib):
    assert len(RULES) >= 30
    for name, rule in RULES:
        assert re.search(rule["pattern"], rule["match"].lower()), rule["why"]
        assert not re.search(rule["pattern"], rule["no_match"].lower()), rule["why"]
        assert routed(crib, rule["match"])[0] == name, rule["why"]


def test_unforeseen_wording_and_the_users_own_skills_match_by_meaning(with_model, make_crib, user, project):
    for folder, text in (
        (user / ".claude/skills/slides", "\ufeff---\r\nname: slides\r\ndescription: Decks: make a presentation\r\n---"),
        (project / ".claude/skills/broken", "No front matter"),
    ):
        folder.mkdir(parents=True)
        (folder / "SKILL.md").write_bytes(text.encode())
    crib = make_crib()
    assert routed(crib, "Put together a PowerPoint for my talk")[0] == "slides"
    assert routed(crib, "Can a malicious visitor steal our customers' data?")[0] == "security-hardening"
    assert "broken" in crib.call("read_skill_router_match", task="anything at all")["notices"][0]
    for chat in ("Hello!", "thanks, that's great", "How was your weekend?", "Tell me a joke", "Run the tests"):
        assert routed(crib, chat) == []


def test_a_strong_match_is_mentioned_once_by_the_prompt_hook(crib):
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "Check the login form for SQL injection"}
    assert "security-hardening" in crib.call("read_session_hook", **event)["hookSpecificOutput"]["additionalContext"]
    assert crib.call("read_session_hook", **event) == {}


def test_a_description_with_a_colon_keeps_its_emoji(project):
    (folder := project / ".claude" / "skills" / "launch").mkdir(parents=True)
    (folder / "SKILL.md").write_text("---\ndescription: Launch rockets: fuel first 🚀\n---\n", encoding="utf-8")
    assert _read(folder / "SKILL.md", 0).description == "Launch rockets: fuel first 🚀"
