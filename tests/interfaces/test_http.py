import http.client
import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anyio
import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from tests.support.http import HttpServer
from tests.support.programs import need, run
from toolcrib.store import audit, proposals, tokens

SCENARIOS = (
    *("server-initialize", "ping", "tools-list", "resources-list", "prompts-list"),
    *("server-sse-multiple-streams", "dns-rebinding-protection"),
)


@pytest.fixture
def token(crib):
    def create(name, projects, mode="permissive", calls_per_minute=1000):
        return tokens.create(crib.runtime.database, name, projects, mode, calls_per_minute)[1]

    return create


def test_it_refuses_to_start_without_tokens(cli):
    finished = cli("serve", "--http", "127.0.0.1:0")
    assert (finished.returncode, "toolcrib token create" in finished.stderr) == (1, True)


def test_only_a_live_token_at_the_right_address_and_rate_gets_in(cli, project, home, token):
    secret = cli("token", "create", "one", "--project", "git@example.com:acme/shop.git,docs").stdout.strip()
    [listed] = json.loads(cli("token", "list", "--json").stdout)
    assert (listed["projects"], listed["mode"]) == (["example.com/acme/shop", "docs"], "interactive")
    assert not [path for path in home.glob("toolcrib.db*") if secret.encode() in path.read_bytes()]
    with HttpServer(project) as server:
        assert server.client(secret).post()[0] == 200
        assert server.client(secret, project="https://example.com/acme/shop").post()[0] == 200
        assert server.client(secret, project="other").post()[0] == 403
        assert server.client("").post()[0] == server.client("crib_wrong").post()[0] == 401
        assert server.client(secret).post(headers={"Host": "rebound.example"})[0] == 421
        assert server.client(secret).post(headers={"Origin": "http://other.example"})[0] == 403
        hasty = server.client(token("two", ["docs"], calls_per_minute=2))
        assert [hasty.post()[0] for _ in range(3)] == [200, 200, 429]
        assert server.client(secret).post()[0] == 200
        assert cli("token", "revoke", listed["id"]).returncode == 0
        assert server.client(secret).post()[0] == 401


def test_a_token_fixes_the_name_projects_and_mode_on_every_server(project, crib, token):
    (project / "notes.txt").write_text("the server's own", encoding="utf-8")
    both, docs, unattended = token("one", ["shop", "docs"]), token("two", ["docs"]), token("bot", ["shop"], "auto")
    with (
        HttpServer(project, "--allow-host", "127.0.0.1", "--allow-path", str(project)) as first,
        HttpServer(project) as second,
    ):
        stored = first.client(both).call("write_memory_add", text="A shop note")
        assert "warning" in stored  # the server's own mode is the ceiling
        first.client(both, project="docs").call("write_memory_add", text="A docs note")
        first.client(both).call("write_memory_add", text="A personal note", scope="global")

        other = second.client(docs)
        assert [hit["text"] for hit in other.call("read_memory_search", query="note")["results"]] == ["A docs note"]
        assert other.call("read_memory_get", id="mem_002")["author"] == "one"
        for name in ("mem_001", "mem_003"):
            assert other.refusal("read_memory_get", id=name)["error"] == "not_found"
        assert other.refusal("mutate_memory_undo", change_id=stored["change_id"])["error"] == "not_found"

        assert "proposal_id" in second.client(unattended).refusal("write_memory_add", text="Unwatched")
        assert [(each.project, each.author) for each in proposals.waiting(crib.runtime.database)] == [("shop", "bot")]
        assert {entry["author"] for entry in audit.entries(crib.runtime.database, "docs", 99)} == {"one", "two"}

        first.client(both, session="a").call("write_verifier_renudge", target="read_memory_*", strategy="halt")
        assert second.client(both, session="a").refusal("read_memory_status")["error"] == "halted"
        assert second.client(both, session="b").call("read_memory_status")["entries"] == 2

        remote = first.client(both)
        for tool, arguments in (
            ("read_sensory_read_file", {"file_path": str(project / "notes.txt")}),
            ("write_memory_import", {"file_path": "notes.txt"}),
            ("read_graph_workspaces", {}),
            ("read_sensory_scrape", {"url": second.url}),
        ):
            assert remote.refusal(tool, **arguments)["error"] == "permission_denied"


def test_the_sdks_client_works_in_both_eras(project, token):
    async def remember(url, era):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {secret}"}, trust_env=False) as web,
            mcp.Client(streamable_http_client(url, http_client=web), mode=era) as client,
        ):
            return json.loads((await client.call_tool("write_memory_add", {"text": era})).content[0].text)["status"]

    secret = token("one", ["shop"])
    with HttpServer(project) as server:
        assert [anyio.run(remember, server.url, era) for era in ("legacy", "2026-07-28")] == ["stored", "stored"]


@pytest.mark.sqlite_only  # no scenario reads a record
def test_the_conformance_scenarios_pass(project, token, tmp_path):
    conformance, secret = need("conformance"), token("one", ["shop"])

    class AddsTheToken(BaseHTTPRequestHandler):
        """The suite can't send credentials. Every other header, Host included, passes through."""

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as upstream:
                upstream.request("POST", self.path, body, dict(self.headers) | {"Authorization": f"Bearer {secret}"})
                response = upstream.getresponse()
                self.send_response(response.status)
                for name in {"content-type", "mcp-session-id"} & set(map(str.lower, response.headers)):
                    self.send_header(name, response.headers[name])
                self.end_headers()
                self.wfile.write(response.read())

        def log_message(self, *_):
            pass

    with HttpServer(project) as server, ThreadingHTTPServer(("127.0.0.1", 0), AddsTheToken) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{relay.server_port}/mcp"
        results = [run(conformance, "server", "--url", url, "--scenario", name, cwd=tmp_path) for name in SCENARIOS]
        relay.shutdown()
    for finished in results:
        assert (finished.returncode, " 0 failed, 0 warnings" in finished.stdout) == (0, True), (
            finished.stdout + finished.stderr
        )
