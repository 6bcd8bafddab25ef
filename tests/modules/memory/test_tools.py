import json

import pytest

from tests.support.records import fill


def test_only_identical_text_is_a_duplicate_and_its_new_tags_are_kept(crib, add):
    first = add("Use pnpm in this repo.", tags=["js"], importance=3)
    again = crib.call("write_memory_add", text="Use pnpm in this repo.", tags=["JS", "tooling"], metadata={"pr": 7})
    assert (again["memory_id"], again["status"]) == (first, "duplicate")
    memory = crib.call("read_memory_get", id=first)
    assert (memory["tags"], memory["metadata"], memory["importance"]) == (["js", "tooling"], {"pr": 7}, 3)
    assert "change_id" not in crib.call("write_memory_add", text="Use pnpm in this repo.")
    for text in ("Do not use pnpm in this repo.", "use PNPM in this repo."):
        assert crib.call("write_memory_add", text=text)["status"] == "stored"


def test_a_project_memory_does_not_stand_for_a_global_one(crib, add, make_crib):
    assert add("Answer briefly") != (everywhere := add("Answer briefly", scope="global"))
    other = make_crib(project="other")
    assert other.call("write_memory_add", text="Answer briefly")["memory_id"] == everywhere
    assert other.refusal("read_memory_get", id="mem_001")["error"] == "not_found"


def test_update_keeps_the_id_and_the_old_text(crib, add, found):
    name = add("The port is 8123", tags=["net"])
    assert crib.call("write_memory_update", id=name, text="The port is 9456")["id"] == name
    memory = crib.call("read_memory_get", id=name)
    assert [version["text"] for version in memory["history"]] == ["The port is 8123", "The port is 9456"]
    assert memory["tags"] == ["net"]
    assert found("9456") == [name]
    assert add("The port is 9456") == name
    assert add("The port is 8123") != name


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("write_memory_update", {"id": "mem_001"}, "invalid_arguments"),
        ("write_memory_update", {"id": "mem_001", "text": " "}, "invalid_arguments"),
        ("write_memory_update", {"id": "mem_001", "superseded_by": "mem_001"}, "invalid_arguments"),
        ("write_memory_update", {"id": "mem_001", "superseded_by": "mem_009"}, "not_found"),
        ("write_memory_update", {"id": "err-001", "text": "x"}, "not_found"),
        ("write_memory_add", {"text": "x", "tags": ["t" * 201]}, "too_large"),
        ("write_memory_add", {"text": "x", "metadata": {"a": "b" * 100_001}}, "too_large"),
        ("read_memory_get", {"id": "mem_404"}, "not_found"),
        ("read_memory_search", {"query": "x", "since": "whenever"}, "invalid_arguments"),
        ("read_memory_search", {"query": "x", "since": "2026-02-02", "until": "2026-02-01"}, "invalid_arguments"),
        ("mutate_memory_forget", {}, "invalid_arguments"),
        ("mutate_memory_forget", {"ids": ["mem_001"], "query": "cents"}, "invalid_arguments"),
        ("mutate_memory_forget", {"ids": ["mem_001", "mem_404"]}, "not_found"),
        ("mutate_memory_undo", {"change_id": "chg-404"}, "not_found"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(crib, tool, arguments, code):
    fill(crib)
    assert crib.refusal(tool, **arguments)["error"] == code
    assert len(crib.call("read_memory_get", id="mem_001")["history"]) == 1


def test_superseding_keeps_history_and_makes_no_circle(crib, add):
    old, new = add("Deploys go through Jenkins"), add("Deploys go through the release workflow")
    crib.call("write_memory_update", id=old, superseded_by=new)
    memory = crib.call("read_memory_get", id=old)
    assert (memory["status"], memory["superseded_by"]) == ("superseded", new)
    hits = crib.call("read_memory_search", query="Jenkins")["results"]
    assert [(hit["id"], hit.get("superseded_by")) for hit in hits] == [(new, None), (old, new)]
    assert "Jenkins" not in crib.call("read_memory_synthesize", query="deploys Jenkins")["narrative"]
    assert crib.call("read_memory_status")["entries"] == 1
    assert crib.refusal("write_memory_update", id=new, superseded_by=old)["error"] == "invalid_arguments"


def test_get_forget_and_undo_work_on_every_kind(crib):
    fill(crib)
    names = ["mem_001", "err-001", "dt-001", "goal-001", "b1"]
    before = [crib.call("read_memory_get", id=name) for name in names]
    forgotten = crib.call("mutate_memory_forget", ids=names)
    assert forgotten["forgotten"] == names
    assert all(forgotten["change_id"] in crib.refusal("read_memory_get", id=name)["message"] for name in names)
    crib.call("mutate_memory_undo", change_id=forgotten["change_id"])
    after = [crib.call("read_memory_get", id=name) for name in names]
    assert [(each["text"], each["status"]) for each in after] == [(each["text"], each["status"]) for each in before]


def test_forget_by_query_only_lists(crib, add, found):
    name = add("The staging password rotates monthly")
    reply = crib.call("mutate_memory_forget", query="staging")
    assert [match["id"] for match in reply["matches"]] == found("staging") == [name]
    assert "change_id" not in reply


def test_a_long_memory_is_shown_by_its_passage(crib, add):
    filler = " ".join(f"Paragraph {number} is about routine matters of no note." for number in range(400))
    add(f"{filler} The vault combination is kept by the harbourmaster. {filler}")
    [hit] = crib.call("read_memory_search", query="vault combination")["results"]
    assert "harbourmaster" in hit["text"]
    assert len(hit["text"]) < 1500 < hit["full_chars"]


def test_ten_hits_are_lean(crib, add):
    for number in range(12):
        add(f"Service number {number} keeps its cache in the shared volume", metadata={"padding": "x" * 500})
    reply = crib.reply("read_memory_search", {"query": "cache volume"})
    assert reply.body["count"] == 10
    assert len(reply.text) < 2000


def test_only_what_answered_is_strengthened(crib, add):
    add("The invoice worker retries three times")
    add("The worker pool has a dashboard that lists every queue and its depth")
    crib.call("read_memory_search", query="invoice worker retries")
    assert crib.runtime.database.rows("SELECT record, times FROM uses") == [(1, 1)]


def test_synthesis_quotes_and_cites_what_is_current(crib, add):
    old, new = add("CI uses Node 18"), add("CI uses Node 22")
    add("Lunch is at noon")
    answer = crib.call("read_memory_synthesize", query="CI Node")
    assert answer["narrative"] == f"CI uses Node 22 [{new}]"
    assert answer["outdated"] == [{"id": old, "contradicted_by": [new]}]
    nothing = crib.call("read_memory_synthesize", query="volcano eruptions")
    assert (nothing["narrative"], nothing["sources"], nothing["confidence"]) == ("", [], 0)


def test_status_counts_and_lists_the_latest_eight(crib, add):
    names = [add(f"note {word}") for word in "abcdefghij"]
    status = crib.call("read_memory_status")
    assert (status["entries"], [each["id"] for each in status["recent"]]) == (10, names[:1:-1])


def test_on_the_wire_strings_are_accepted_and_text_stays_text(serve):
    server = serve(env={"PYTHONIOENCODING": "cp1252"})
    for text in ('{"a":1}', "null", "Đà Nẵng → 東京 🧪"):
        name = server.call("write_memory_add", text=text, tags='["db"]', metadata='{"pr":7}')["memory_id"]
        memory = server.call("read_memory_get", id=name)
        assert (memory["text"], memory["tags"], memory["metadata"]) == (text, ["db"], {"pr": 7})
    assert server.call("read_memory_search", query="db", limit="2", tags='["db"]')["count"] == 2


def _import_dated(crib, project, notes):
    (project / "m.json").write_text(json.dumps([{"text": text, "timestamp": at} for text, at in notes]), "utf-8")
    crib.call("write_memory_import", file_path="m.json")


def test_a_bare_date_is_the_local_day(crib, project, serve):
    _import_dated(crib, project, [("late note", "2026-03-09T23:50+13:00"), ("early note", "2026-03-10T00:10+13:00")])
    server = serve(env={"TZ": "Pacific/Auckland"})
    for window, text in (({"since": "2026-03-10"}, "early note"), ({"until": "2026-03-09"}, "late note")):
        assert [hit["text"] for hit in server.call("read_memory_search", query="note", **window)["results"]] == [text]


def test_filters_apply_before_the_cut(crib, project, add, found):
    _import_dated(crib, project, [(f"redis cache eviction policy {n}", "2020-01-01") for n in range(300)])
    recent = add("Somebody mentioned the cache over a long lunch in the canteen", tags=["chat"])
    assert found("redis cache eviction policy", since="2024-01-01") == [recent]
    assert found("redis cache eviction policy", tags=["chat"]) == [recent]
