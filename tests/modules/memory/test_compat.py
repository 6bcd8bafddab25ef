from pathlib import Path

import pytest

from toolcrib.core.settings import load_settings

SNAPSHOT = {"LME_SNAPSHOT": str(Path(__file__).parent / "data" / "brain.json")}


@pytest.fixture(autouse=True)
def user_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / ".living-memory").mkdir()
    return tmp_path / ".living-memory"


def test_the_old_tools_answer_in_plain_text_in_every_project(make_crib):
    here, there = make_crib(compat=["lme"]), make_crib(compat=["lme"], project="other")
    assert here.reply("memory_search", {"query": "tea"}).text == "(no relevant memories yet)"
    assert here.reply("memory_add", {"content": "Green TEA\nat four"}).text == "🧠 remembered: Green TEA\nat four"
    here.reply("memory_add", {"content": "Lunch at noon", "importance": 3, "tags": ["food"]})
    assert there.reply("memory_search", {"query": "tea"}).text == "Green TEA at four"
    assert there.reply("memory_forget", {"query": "%"}).text.startswith("forgot 0")
    assert there.reply("memory_forget", {"query": "n tea"}).text.startswith(
        "forgot 1 memory (to undo: toolcrib undo chg-003)"
    )
    assert here.reply("memory_state", {}).text == "memories: 1\n- Lunch at noon"
    here.call("mutate_memory_undo", change_id="chg-003")
    assert "Green TEA" in here.reply("memory_state", {}).text


def test_an_old_name_has_the_permission_of_the_tool_behind_it(make_crib, crib):
    auto = make_crib(compat=["lme"], mode="auto")
    assert auto.refusal("memory_add", content="x")["error"] == "permission_denied"
    assert auto.refusal("memory_forget", query="x")["error"] == "permission_denied"
    assert crib.refusal("memory_state")["error"] == "not_found"


def test_the_snapshot_is_imported_once_and_not_in_auto_mode(serve, cli):
    auto = serve("--compat", "lme", "--mode", "auto", env=SNAPSHOT)
    assert auto.reply("memory_state", {}).text == "memories: 0"
    assert "was not imported" in auto.stderr
    assert "fare table" in serve("--compat", "lme", env=SNAPSHOT).reply("memory_search", {"query": "night buses"}).text
    assert cli("purge", "mem_001", "--yes").returncode == 0
    assert cli("call", "memory_state", "--compat", "lme", env=SNAPSHOT).stdout.startswith("memories: 3")


def test_its_endpoint_is_used_unless_toolcrib_names_an_embedder(user_folder, monkeypatch):
    lines = "\ufeffLME_BASE_URL=https://embed.test/v1\r\nexport LME_API_KEY='k${1}'\r\nLME_EMBED_MODEL=filed # old\r\n"
    (user_folder / ".env").write_bytes(lines.encode())
    monkeypatch.setenv("LME_EMBED_MODEL", "chosen")
    assert load_settings({"compat": ["lme"]}).embed_url is None
    monkeypatch.delenv("TOOLCRIB_EMBEDDER")
    settings = load_settings({"compat": ["lme"]})
    assert (settings.embed_url, settings.embed_key, settings.embedder) == ("https://embed.test/v1", "k${1}", "chosen")
    assert load_settings().embed_url is None


def test_a_terse_note_is_found_by_its_subject(with_model, make_crib):
    crib = make_crib(compat=["lme"])
    notes = {"indentation style": "Tabs, not spaces", "operating system": "Runs Arch on a ThinkPad"}
    for note in (*notes.values(), "Lunch at noon"):
        crib.reply("memory_add", {"content": note})
    assert {query: crib.reply("memory_search", {"query": query}).text for query in notes} == notes
    assert crib.reply("memory_search", {"query": "tax return"}).text == "(no relevant memories yet)"
