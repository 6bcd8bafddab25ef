import json
import shlex
import sys

from huggingface_hub import constants

from tests.support.programs import REPOSITORY, run
from toolcrib import __version__


def test_a_person_remembers_searches_and_undoes(cli):
    assert (
        cli("remember", "Prices", "are in \x1b[31mcents", "--tags", "money,db").stdout
        == "Stored mem_001 (change chg-001).\n"
    )
    header, row = cli("search", "money").stdout.splitlines()
    assert header.split() == ["ID", "SCORE", "CREATED_AT", "TEXT"]
    assert row.startswith("mem_001")
    assert "\x1b" not in row
    assert cli("undo", "chg-001").returncode == 0
    assert json.loads(cli("search", "money", "--json").stdout) == []
    assert [entry["tool"] for entry in json.loads(cli("log", "--json", "--tool", "*undo").stdout)] == [
        "mutate_memory_undo"
    ]


def test_call_prints_json_and_fails_with_one(cli):
    stored = cli("call", "write_memory_add", "-", stdin='{"text": "東京 🧪"}', env={"PYTHONIOENCODING": "cp1252"})
    assert (stored.returncode, json.loads(stored.stdout)["status"]) == (0, "stored")
    assert "東京 🧪" in cli("call", "read_memory_get", '{"id": "mem_001"}', env={"PYTHONIOENCODING": "cp1252"}).stdout
    for arguments, code in (("{", "invalid_arguments"), ('{"text": "a"}', "permission_denied")):
        refused = cli("call", "write_memory_add", arguments, "--mode", "auto")
        assert (refused.returncode, json.loads(refused.stdout)["error"]) == (1, code)


def test_a_mistyped_command_is_named(cli):
    finished = cli("serch")
    assert (finished.returncode, "Did you mean 'search'" in finished.stderr) == (2, True)


def test_the_version_needs_no_set_up_and_is_the_plugins(tmp_path):
    finished = run(sys.executable, "-S", REPOSITORY / "scripts" / "tools-mcp-server.py", "--version", cwd=tmp_path)
    assert finished.stdout == f"toolcrib {__version__}\n"
    assert json.loads((REPOSITORY / ".claude-plugin" / "plugin.json").read_bytes())["version"] == __version__


def test_doctor_proves_the_main_job_without_touching_the_users_records(cli, crib, with_model, monkeypatch, request):
    monkeypatch.setenv("HF_HUB_CACHE", constants.HF_HUB_CACHE)  # the model stays where it is
    request.getfixturevalue("user")
    finished = cli("doctor")
    assert finished.returncode == 0, finished.stdout
    assert all(words in finished.stdout for words in ("MiniLM", "recalled the fact and the fix", "refused a write"))
    assert crib.call("read_memory_status")["entries"] == 0


def test_a_refusal_by_the_system_is_a_message(cli, project):
    (project / "dag.json").write_text('{"nodes": [{"id": "a", "prompt_template": "Say hello"}]}', encoding="utf-8")
    (project / "file").touch()
    runner = f"{shlex.quote(sys.executable)} -V {{prompt}}"
    assert cli("task", "run", "dag.json", "--runner", runner).returncode == 0
    finished = cli("task", "run", "dag.json", "--runner", runner, env={"TOOLCRIB_HOME": str(project / "file")})
    assert finished.returncode == 1
    assert finished.stderr.startswith("toolcrib: ")
