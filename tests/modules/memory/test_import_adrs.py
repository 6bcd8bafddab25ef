"""ADRs become decisions."""

from pathlib import Path

import pytest

from toolcrib.modules.memory.imports import markdown
from toolcrib.modules.memory.imports.batch import Batch
from toolcrib.store.clock import local_date

MADR = """---
status: "accepted"
date: 2024-03-05
decision-makers: Platform team
---
# Queue for exports

## Context and Problem Statement
Exports time out.

## Considered Options
* Redis streams
* Redis
* Kafka

## Decision Outcome
Chosen option: "Redis", because we run it already.

### Consequences
* Good, because nothing is new
* Bad, because jobs can be lost

## Pros and Cons of the Options
### Kafka
* Bad, because it needs a cluster
"""


def nygard(number, title, status, date="2021-06-01"):
    head = f"# {number}. {title}\n\nDate: {date}\n\n"
    return f"{head}## Status\n\n{status}\n\n## Context\n\nLoad.\n\n## Decision\n\n{title}.\n"


def read(text, name="adr/0007-x.md"):
    batch = Batch()
    markdown.read(text, name, Path(name), batch)
    return batch


@pytest.fixture
def write(project):
    (project / "doc/adr").mkdir(parents=True)
    return lambda name, text: (project / "doc/adr" / name).write_text(text, "utf-8")


def states(crib):
    found = crib.call("read_dtrace_search")["results"]
    return {each["id"]: (each["status"], each.get("superseded_by")) for each in found}


def test_madr_gives_its_choice_reason_and_alternatives():
    [item] = read(MADR, "queue.md").items
    assert (item.kind, item.status, str(local_date(item.created_at))) == ("decision", "active", "2024-03-05")
    assert {name: item.fields[name] for name in ("title", "decision", "rationale", "context", "alternatives")} == {
        "title": "Queue for exports",
        "decision": 'Chosen option: "Redis".',
        "rationale": "we run it already.",
        "context": "Exports time out.",
        "alternatives": ["Redis streams", "Kafka"],
    }
    assert len(item.fields["consequences"]) == 2
    assert "Kafka:\n* Bad, because it needs a cluster" in item.fields["notes"]


@pytest.mark.parametrize(
    ("head", "status", "day"),
    [
        ("- Status: rejected <!-- optional -->\n- Date: 2020-10-16", "rejected", "2020-10-16"),
        ("**Status:** ✅ Accepted  \n**Date:** March 3rd, 2022", "active", "2022-03-03"),
        ("| Field | Value |\n|--|--|\n| **Status** | Deprecated |\n| Date | 25/12/2019 |", "deprecated", "2019-12-25"),
        ("| Status | Date |\n|--|--|\n| Draft | 2019-01-02 |", "proposed", "2019-01-02"),
        ("## Status\n- 2024-05-24: Accepted\n- 2025-03-03: Superceded by [18](0018-y.md)", "superseded", "2024-05-24"),
        ("## Status\n~~Accepted~~ Rejected (2023-02-01)", "rejected", "2023-02-01"),
        ("## Status: Proposed → Accepted\nDate: 2023-02-01", "active", "2023-02-01"),
        ("Date: 2023-02-01\n## Status\nAccepted\n\nSupersedes [2. Rejected mail](0002-m.md)", "active", "2023-02-01"),
        ("Date: 2023-02-01\nStatus: Accepted\nSuperseded by: none", "active", "2023-02-01"),
        ("Date: 2023-02-01\n\n> **Partially superseded by ADR-0027**", "active", "2023-02-01"),
        ("## Status - Rejected\nDate: Sept. 5, 2024", "rejected", "2024-09-05"),
        ("## Status (Deprecated)\n## Date 2024-09-05", "deprecated", "2024-09-05"),
        ("## Status history\n- 2024-09-05: Rejected\n## State management\nDraft orders go.", "rejected", "2024-09-05"),
        ("## ステータス\n却下\n## 日付\n2023年2月1日", "rejected", "2023-02-01"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_status_and_date_are_read_as_people_write_them(head, status, day):
    [item] = read(f"# ADR-007: Use tabs\n\n{head}\n\n## Decision\nTabs.\n").items
    assert (item.status, str(local_date(item.created_at))) == (status, day)
    assert (item.fields["title"], item.fields["decision"]) == ("Use tabs", "Tabs.")


@pytest.mark.parametrize(
    ("options", "outcome", "left"),
    [
        ("1. Mail\n2. Fax\n3. Post", "Chosen option: **2**. It is quick.", ["Mail", "Post"]),
        ("* Option A: Mail\n* **Option B** — Fax", "Chosen: **Option B**.", ["Option A: Mail"]),
        ("* A. Mail\n* B. Fax\n* C. Post", "Option B + Option C, as both exist.", ["A. Mail"]),
        ("- Mail\n- Fax (chosen)", "See above.", ["Mail"]),
        ("* A. Mail\n* B. Post", "Chosen option: A new Fax.", ["A. Mail", "B. Post"]),
    ],
)
def test_the_chosen_option_is_no_alternative(options, outcome, left):
    [item] = read(f"# Notices\n## Considered Options\n{options}\n## Decision Outcome\n{outcome}").items
    assert (item.fields["alternatives"], "Fax" in item.fields["decision"]) == (left, True)


def test_what_is_not_understood_is_named_and_not_taken_as_current():
    batch = read(nygard(7, "Use tabs", "Parked", date="01/02/2024"))
    assert batch.items[0].status == "proposed"
    assert all(word in str(batch.skipped) for word in ("Parked", "ambiguous"))
    assert read(nygard(0, "Title", "Proposed | Accepted | Deprecated")).skipped[0]["reason"] == "it is a template"


def test_no_words_are_lost_under_a_heading_that_only_begins_like_a_section():
    sections = {
        "Date": "2024-01-02\n\nRevised after the outage",
        "Decision 1 - Use tabs": "Everywhere.",
        "Decision to wrap lines": "At 80.",
        "Alternative 1: Spaces": "Wide.",
        "Alternative 2 - Both": "Mixed.",
        "Data model": "One table.",
    }
    [item] = read("# Layout\n" + "".join(f"## {heading}\n{text}\n" for heading, text in sections.items())).items
    assert item.fields["decision"] == "Decision 1 - Use tabs:\nEverywhere.\nDecision to wrap lines:\nAt 80."
    assert item.fields["alternatives"] == ["Alternative 1: Spaces: Wide.", "Alternative 2 - Both: Mixed."]
    assert item.fields["notes"] == "Data model:\nOne table.\nDate: 2024-01-02\nRevised after the outage"


def test_a_heading_about_another_adr_does_not_make_a_log():
    [item] = read("---\nstatus: rejected\n---\n# ADR-7: Tabs\n## Decision\nTabs.\n## ADR-3 compared\nNo.").items
    assert item.status == "rejected"


def test_one_file_can_hold_a_log_of_them(crib, project):
    log = "# Log\n\nAsk first.\n\n## ADR-1: Use Sheets\n**Status:** Superseded by ADR-2\n\n**Decision**: Sheets.\n\n"
    log += "## ADR-2: Use a CRM\n**Decision**: A CRM.\n\n**Alternatives considered**:\n- Mail\n- Paper\n"
    (project / "log.md").write_text(log, "utf-8")
    assert crib.call("write_memory_import", file_path="log.md")["by_kind"] == {"decision": 2, "memory": 1}
    assert states(crib) == {"dt-001": ("superseded", "dt-002"), "dt-002": ("active", None)}
    assert crib.call("read_memory_get", id="dt-002")["alternatives"] == ["Mail", "Paper"]


@pytest.mark.parametrize("arguments", [{"file_path": "doc"}, {"file_path": ".", "history": True}])
def test_supersession_is_linked_whichever_side_says_it(crib, write, user, arguments):
    write("0001-mysql.md", nygard(1, "Use MySQL", "Superseded by [2. Use Mongo](0002-mongo.md)"))
    write("0002-mongo.md", nygard(2, "Use Mongo", "Accepted"))
    write("0003-pg.md", nygard(3, "Use Postgres", "Accepted\n\nSupersedes ADR-0002"))
    write("0004-flat.md", nygard(4, "Use files", "Rejected\n\nSupersedes ADR-0003"))
    write("template.md", nygard(0, "Title", "Accepted"))
    assert crib.call("write_memory_import", **arguments)["by_kind"] == {"decision": 4}
    linked = {"dt-001": ("superseded", "dt-002"), "dt-002": ("superseded", "dt-003")}
    assert states(crib) == linked | {"dt-003": ("active", None), "dt-004": ("rejected", None)}
    brief = crib.call("read_session_brief")["brief"]
    assert ("2021-06-01] Use Postgres" in brief, "Mongo" in brief) == (True, False)
    assert crib.call("write_memory_import", file_path="doc/adr/0002-mongo.md")["updated"] == 0


def test_a_decision_follows_its_file_except_where_a_person_edited_it(crib, write, project):
    def bring(name=""):
        return crib.call("write_memory_import", file_path=f"doc/adr/{name}")

    write("0001-a.md", nygard(1, "Use MySQL", "Proposed"))
    write("0002-b.md", nygard(2, "Use tabs", "Proposed"))
    bring()
    crib.call("write_dtrace_update", id="dt-002", status="rejected")
    write("0001-a.md", nygard(1, "Use MySQL", "Accepted"))
    write("0002-b.md", nygard(2, "Use tabs", "Accepted"))
    result = bring()
    assert (result["imported"], result["updated"], "dt-002" in result["skipped"][0]["reason"]) == (0, 1, True)
    write("0003-c.md", nygard(3, "Use Postgres", "Accepted\n\nSupersedes [1](0001-a.md)"))
    later = bring("0003-c.md")
    assert states(crib)["dt-001"] == ("superseded", "dt-003")
    crib.call("mutate_memory_undo", change_id=later["change_id"])
    assert states(crib) == {"dt-001": ("active", None), "dt-002": ("rejected", None)}
    (project / "doc/adr/0003-c.md").unlink()
    (project / "doc/adr/0001-a.md").rename(project / "doc/adr/0001-mysql.md")
    assert (bring()["imported"], states(crib)["dt-001"]) == (0, ("active", None))
    (project / "doc/adr/0001-mysql.md").unlink()
    assert (bring()["withdrawn"], states(crib)["dt-001"]) == (1, ("deprecated", None))
