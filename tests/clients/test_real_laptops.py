import sys

from tests.support.clients import Desk
from tests.support.http import HttpServer
from tests.support.programs import git


def test_what_one_persons_claude_code_learns_reaches_anothers(tmp_path, shop, cli):
    origin, desks = "https://example.com/acme/shop.git", {}
    tokens = {name: cli("token", "create", name, "--project", origin).stdout for name in ("ana", "ben")}
    with HttpServer(tmp_path) as server:
        for name, token in tokens.items():
            desk = desks[name] = Desk(tmp_path / name)
            desk.env |= {"TOOLCRIB_HOME": str(desk.folder / "toolcrib"), "TOOLCRIB_HOOK_WAIT_MS": "20000"}
            git(desk.folder, "clone", "-q", shop, "shop")
            git(desk.folder / "shop", "remote", "set-url", "origin", origin)
            desk.toolcrib("install", "claude-code", "--server", server.url, env={"TOOLCRIB_TOKEN": token})
        ana, ben, failing = *desks.values(), ("Bash", {"command": f"{sys.executable} app.py"})
        fix = {"id": "err-001", "root_cause": "No settings", "resolution": "Copy settings.example first"}
        script = [failing, ("mcp__toolcrib__write_xtrace_resolve", fix)]
        ana.claude(ana.folder / "shop", "Start the app <private>for Dana</private>", script)

        assert "Copy settings.example first" in ben.claude(ben.folder / "shop", "Run the shop", [failing]).shown(1)
        sessions = ana.toolcrib("sessions", cwd=ana.folder / "shop")
        assert [words for words in ("Start the app", "Dana", "Run the shop") if words in sessions] == ["Start the app"]
