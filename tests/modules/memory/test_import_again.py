"""A file that is imported again replaces what it said before."""

import json

import pytest

from toolcrib.kinds.memory import MEMORY, memory_fields
from toolcrib.store import restore
from toolcrib.store.changes import open_change
from toolcrib.store.records import Records, Scope

FIRST = "## Setup\n- Use Node 18\n- Deploy on Fridays\n- Fares are in öre\n"
SECOND = "## Setup\n- Use Node 22\n- Fares are in öre\n"


def _scope(crib):
    return Scope(crib.caller.project, crib.caller.author, crib.caller.session)


def standing(crib):
    return sorted(each.text for each in Records(crib.runtime.database, _scope(crib)).each("memory", ["active"]))


@pytest.fixture
def bring(crib, project):
    def bring(text, name="notes.md", **options):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(text, "utf-8")
        return crib.call("write_memory_import", file_path=name, **options)

    return bring


def imported_by_the_release(crib, source, *notes):
    with open_change(crib.runtime.database, _scope(crib), "write_memory_import") as change:
        for section, text in notes:
            MEMORY.create(change, memory_fields(source, [section], metadata={"section": section}), text=text)


def test_a_changed_line_is_superseded_and_a_removed_one_withdrawn_in_one_change(crib, bring):
    bring(FIRST)
    crib.call("write_memory_update", id="mem_001", importance=9, tags=["Setup", "mine"])
    before, preview = standing(crib), bring(SECOND, dry_run=True)
    assert standing(crib) == before
    result = bring(SECOND)
    for told in (preview, result):
        assert [told[key] for key in ("imported", "superseded", "withdrawn", "already_present")] == [1, 1, 1, 1]
    assert standing(crib) == ["Setup: Fares are in öre", "Setup: Use Node 22"]
    assert crib.call("read_memory_get", id="mem_001")["superseded_by"] == "mem_004"
    new = crib.call("read_memory_get", id="mem_004")
    assert (new["importance"], "mine" in new["tags"]) == (9, True)
    assert "change_id" not in bring(SECOND)
    crib.call("mutate_memory_undo", change_id=result["change_id"])
    assert standing(crib) == before
    bring(SECOND)
    bring(FIRST)
    assert standing(crib) == before
    assert bring("\n")["withdrawn"] == 3


def test_a_persons_edit_and_forgetting_hold(crib, bring):
    bring(FIRST)
    crib.call("write_memory_update", id="mem_002", text="Deploy on Fridays before noon")
    crib.call("mutate_memory_forget", ids=["mem_003"])
    result = bring(SECOND.replace("Setup", "Basics"))
    assert standing(crib) == ["Basics: Use Node 22", "Deploy on Fridays before noon"]
    assert all(name in str(result["skipped"]) for name in ("mem_002", "mem_003"))


def test_files_are_told_apart_and_a_shared_line_stands_while_one_says_it(crib, bring, project):
    bring("- Use tabs\n- Root only", "CLAUDE.md")
    bring("- Use tabs\n- Web only", "web/CLAUDE.md")
    bring("- Root only", "CLAUDE.md")
    assert standing(crib) == ["Root only", "Use tabs", "Web only"]
    (project / "web/CLAUDE.md").unlink()
    assert crib.call("write_memory_import", file_path="web")["withdrawn"] == 2
    assert standing(crib) == ["Root only"]


def test_global_memories_are_replaced_only_by_a_global_import(crib, bring):
    bring(FIRST, scope="global")
    assert bring(SECOND)["withdrawn"] == 0
    assert bring(SECOND, scope="global")["withdrawn"] == 1


def test_a_graph_is_replaced_too_unless_it_is_torn(crib, bring):
    def line(name, *observations):
        return json.dumps({"type": "entity", "name": name, "entityType": "", "observations": observations}) + "\n"

    bring(line("api", {"text": "runs on 80", "timestamp": "2025-03-04T05:06:07Z"}) + line("db", "is big"), "g.jsonl")
    assert crib.call("read_memory_get", id="mem_001")["created_at"].startswith("2025-03-04T05:06:07")
    assert bring(line("api", "runs on 80") + line("db", "is big")[:20], "g.jsonl")["withdrawn"] == 0
    bring(line("api", "runs on 81"), "g.jsonl")
    assert standing(crib) == ["api: runs on 81"]


def test_the_releases_notes_are_offered_mending_and_mended(crib, bring, project):
    notes = [("Common mistakes", text) for text in ("Push directly to main", "Skip the review", "Pin Node 18")]
    imported_by_the_release(crib, "TEAM.md", *notes)
    imported_by_the_release(crib, "TEAM.md", ("Elsewhere", "Invoices are numbered by year"))
    crib.call("mutate_memory_forget", ids=["mem_002"])
    assert "Common mistakes: Push directly to main" in crib.call("read_session_brief")["brief"]
    assert "toolcrib import --mend" in bring("Other.")["notices"][0]
    (project / "TEAM.md").write_text("## Common mistakes\n- Push directly to main\n- Skip the review\n", "utf-8")
    result = crib.call("write_memory_import", file_path=".", mend=True)
    assert standing(crib) == ["Common mistakes: Push directly to main", "Invoices are numbered by year", "Other."]
    assert (result["superseded"], result["withdrawn"]) == (1, 1)
    assert result["notices"][0].startswith("1 note")


def test_an_import_reads_only_the_memories_of_its_file_or_with_its_words(crib, bring, monkeypatch):
    bring("- Use tabs\n- Web only\n- Ship daily", "web.md")
    crib.call("write_memory_update", id="mem_001", text="Use spaces")
    name = "50%_off! ö.md"
    bring("- Old line", name)
    read, arrival = set(), restore.Arrival
    monkeypatch.setattr(restore, "Arrival", lambda record, *rest: read.add(record.id) or arrival(record, *rest))
    assert bring("- Use tabs\n- New line", name)["already_present"] == 1
    assert read == {"mem_001", "mem_004"}
    assert standing(crib) == ["New line", "Ship daily", "Use spaces", "Web only"]


def test_an_lme_file_deep_in_a_folder_does_not_make_its_notes_global(crib, bring, project):
    bring("- Use tabs", "docs/style.md", dry_run=True)
    bring('{"episodic": [{"content": "A sample"}]}', "docs/samples/brain.json", dry_run=True)
    assert crib.call("write_memory_import", file_path="docs")["skipped"][0]["where"] == "samples/brain.json"
    assert crib.call("read_memory_get", id="mem_001")["scope"] == "project"


@pytest.mark.parametrize("opening", ["[[_TOC_]]", '["Clean Code"](https://example.org) is our guide', "[] Tidy up"])
def test_notes_that_open_with_a_bracket_are_no_json(bring, opening):
    assert bring(f"{opening}\n\n# Style\n- Use tabs")["imported"] == 2
