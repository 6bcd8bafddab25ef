import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.records import stored

DATA = Path(__file__).parent / "data"
SAMPLES = {"core": 7, "brain.json": 4, "graph.jsonl": 4, "notes.md": 5}
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def bring(crib, project):
    """Imports a sample by its name, or some content under a name."""
    shutil.copytree(DATA, project, dirs_exist_ok=True)

    def bring(name, content=None, **options):
        if content is not None:
            (project / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return crib.reply("write_memory_import", {"file_path": name, **options}).body

    return bring


def _texts(crib):
    return [
        text
        for (text,) in crib.runtime.database.rows("SELECT text FROM records WHERE status != 'forgotten' ORDER BY seq")
    ]


@pytest.mark.parametrize(("name", "count"), SAMPLES.items())
def test_it_previews_imports_once_and_undoes(crib, bring, home, name, count):
    assert bring(name, dry_run=True)["imported"] == count
    assert (_texts(crib), (home / "synonyms.json").exists()) == ([], False)
    first = bring(name)
    assert first["imported"] == len(_texts(crib)) == count
    before = stored(crib)
    second = bring(name)
    assert (second["imported"], second["synonyms"], second["already_present"]) == (0, 0, count)
    assert stored(crib) == before
    crib.call("mutate_memory_undo", change_id=first["change_id"])
    assert _texts(crib) == []
    assert bring(name)["imported"] == count


@pytest.mark.parametrize("name", SAMPLES)
def test_a_bom_and_crlf_change_nothing(crib, bring, project, name):
    for file in [path for path in project.rglob("*") if path.is_file()]:
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert bring(name)["imported"] == SAMPLES[name]
    assert bring(str(DATA / name))["already_present"] == SAMPLES[name]


def test_ai_memory_core_lands_where_the_trace_tools_find_it(crib, bring, found):
    bring("core")
    memory = crib.call("read_memory_get", id="mem_001")
    assert (memory["created_at"], memory["metadata"]) == ("2026-03-02T08:15:00.123+00:00", {"topic": "cache"})
    assert found("fahrplan") == ["mem_001"]
    output = (
        'Traceback (most recent call last):\n  File "/srv/app/plan.py", line 3, in <module>\n    import gtfs\n'
        "ModuleNotFoundError: No module named 'gtfs'\n"
    )
    again = crib.call("write_xtrace_log_error", command="python3 plan.py --all", error_output=output)
    assert (again["id"], again["occurrence_count"], again["resolution"]) == ("err-001", 3, "pip install .[feeds]")
    [old] = crib.call("read_dtrace_search", file="feeds/poll.py")["results"]
    assert (old["status"], old["superseded_by"]) == ("superseded", "dt-002")
    assert crib.call("write_goal_registry_complete_subgoal", id=2)["pct_complete"] == 100
    [commitment] = crib.call("read_commitment_checker_list")["commitments"]
    assert (commitment["verified_sessions"], commitment["due"]) == (["s0"], True)
    assert bring("core")["imported"] == 0


def test_the_current_goal_and_the_users_synonyms_stay(crib, bring, home):
    crib.call("write_goal_registry_init", goal="Mine")
    (home / "synonyms.json").write_text('{"synonyms": {"timetables": "schedule", "bus": ["coach"]}}', "utf-8")
    bring("core")
    assert crib.call("read_goal_registry_status")["goal"] == "Mine"
    merged = json.loads((home / "synonyms.json").read_text("utf-8"))["synonyms"]
    assert merged == {"timetables": ["schedule", "fahrplan"], "bus": ["coach"]}


def test_what_was_corrected_or_forgotten_does_not_come_back(crib, bring):
    bring("graph.jsonl")
    crib.call("write_memory_update", id="mem_001", text="planner is written in Rust")
    crib.call("mutate_memory_forget", ids=["mem_002"])
    assert bring("graph.jsonl")["imported"] == 0
    assert _texts(crib) == ["planner is written in Rust", "stops (table)", "planner reads from stops"]


def test_lme_memories_are_global_and_keep_their_dates(crib, bring):
    assert [each["where"] for each in bring("brain.json")["skipped"]] == ["brain.json messages"]
    memory = crib.call("read_memory_get", id="mem_001")
    assert (memory["scope"], memory["importance"], memory["created_at"][:19]) == ("global", 9, "2026-02-25T06:13:20")
    assert crib.call("write_memory_profile")["added"] == ["Likes small diffs"]


def test_markdown_keeps_each_note_with_what_explains_it(crib, bring):
    assert "docs/more.md" in bring("notes.md")["skipped"][0]["reason"]
    assert _texts(crib) == [
        "Testing: Run `make check` before a commit,\nand again after a rebase\n- It needs the feed fixture",
        "Testing: Fares are in öre",
        "Testing: Start the planner with:\n```sh\n# not a heading\nmake run\n```",
        "Never: Edit the generated stop list",
        "Ports: Service: planner; Port: 7100",
    ]
    assert crib.call("read_memory_get", id="mem_002")["tags"] == ["Testing"]


def test_a_bad_entry_is_named_and_the_rest_comes_in(crib, bring):
    entries = [{"text": "good"}, {"text": ""}, 7, {"text": "x", "timestamp": "01/02/2026"}, {"text": "y" * 100_001}]
    result = bring("m.json", [*entries, {"Text": f"key {TOKEN} \ud800\0", "Timestamp": "2026/3/4"}])
    assert [each["where"][-2:] for each in result["skipped"]] == ["#2", "#3", "#4", "#5"]
    assert "01/02/2026" in result["skipped"][2]["reason"]
    assert _texts(crib) == ["good", "key [REDACTED:github-token] \ufffd␀"]
    assert "Redacted" in result["notices"][0]
    torn = bring("torn.jsonl", '{"type": "ent\n' + (DATA / "graph.jsonl").read_text("utf-8"))
    assert (torn["imported"], torn["skipped"][0]["where"]) == (4, "torn.jsonl line 1")


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("cut.md", '{"episodic": [{"content": "half', "invalid_arguments"),
        ("other.json", '{"nodes": []}', "unsupported"),
        ("table.csv", "a,b\n1,2\n", "unsupported"),
        ("deep.json", "[" * 100_000, "invalid_arguments"),
        ("blank.md", "\n", "invalid_arguments"),
        ("absent.json", None, "not_found"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_file_that_is_not_understood_is_refused_whole(crib, bring, name, content, code):
    assert bring(name, content)["error"] == code
    assert _texts(crib) == []


def test_the_command_passes_the_gate_and_is_audited(crib, cli):
    refused = cli("import", DATA / "graph.jsonl", "--mode", "auto")
    assert (refused.returncode, _texts(crib)) == (1, [])
    assert "Imported 4 memories" in cli("import", DATA / "graph.jsonl").stdout
    verdicts = crib.runtime.database.rows(
        "SELECT verdict FROM audit WHERE tool = 'write_memory_import' ORDER BY number"
    )
    assert verdicts == [("proposed",), ("warned",)]


def _slots(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _slots(value[key])


_ODD = [
    None,
    True,
    -1,
    1e308,
    10**30,
    float("nan"),
    "",
    "\ud800",
    "9999-12-31",
    "0001-01-01",
    [],
    [[1]],
    [{}],
    {"a": {}},
]


@settings(max_examples=100)
@given(st.data())
def test_no_damage_to_a_file_breaks_the_import_or_the_tools(crib, bring, data):
    file = data.draw(st.sampled_from(sorted(DATA.rglob("*.json"))))
    document = json.loads(file.read_text("utf-8"))
    holder, key = data.draw(st.sampled_from(list(_slots(document))))
    holder[key] = data.draw(st.sampled_from(_ODD))
    result = bring("damaged.json", document)
    assert result.get("error") != "internal_error"
    for tool in (
        "read_xtrace_status",
        "read_dtrace_search",
        "read_commitment_checker_list",
        "read_goal_registry_status",
    ):
        crib.call(tool)
    if "change_id" in result:
        crib.call("mutate_memory_undo", change_id=result["change_id"])
