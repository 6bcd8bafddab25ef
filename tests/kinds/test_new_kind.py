"""The kind in docs/kinds.md, added to a copy of the source as one file, through real processes."""

import json

from tests.support.kinds import write_incident


def test_it_is_searched_briefed_exported_and_imported(with_incidents, project, cli, serve, tmp_path):
    write_incident(project, with_incidents)
    exported = cli("export", env=with_incidents).stdout
    _, entry = map(json.loads, exported.splitlines())
    damaged = entry | {"uuid": "0" * 8 + entry["uuid"][8:], "fields": entry["fields"] | {"alerts": "many"}}
    (project / "all.jsonl").write_text(f"{exported}{json.dumps(damaged)}\n", encoding="utf-8")

    elsewhere = with_incidents | {"TOOLCRIB_HOME": str(tmp_path / "other")}
    server = serve("--permissive", env=elsewhere)
    report = server.call("write_memory_import", file_path="all.jsonl")
    assert report["by_kind"] == {"incident": 1}
    assert "fields.alerts" in json.dumps(report)
    [hit] = server.call("read_memory_search", query="connection pool", kinds=["incident"])["results"]
    assert (hit["id"], hit["status"]) == ("inc-001", "open")
    shown = server.call("read_memory_get", id="INC-1")
    assert (shown["alerts"], shown["files"], len(shown["history"])) == (3, ["shop/pay.py"], 2)
    assert server.call("read_session_brief")["brief"].endswith("] Checkout timed out")
    markdown = cli("export", "--format", "markdown", env=elsewhere).stdout
    assert "## Incidents" in markdown
    assert "- Steps: Raised the connection pool to forty" in markdown
