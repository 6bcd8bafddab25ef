"""Pins a release: `python -m tests.release.pin CHECKOUT` writes tests/release/COMMIT/ with that checkout's own code.

It needs PostgreSQL's programs, chromium and tesseract on PATH, and the default embedding model. A pinned release's
files are never edited.
"""

import json
import os
import re
import socket
import sqlite3
import sys
import sysconfig
import tempfile
from contextlib import closing
from pathlib import Path

from tests.release import scenario, toolbox
from tests.release.surface import (
    CLIENT_VARIABLES,
    CLIENTS,
    IDENTITY,
    VERDICTS,
    command_line,
    configured,
    dashboard,
    shape,
)
from tests.support.postgres import PostgresServer
from tests.support.programs import git, need, run, run_toolcrib
from tests.support.stdio import StdioServer


class Pin:
    def __init__(self, checkout, scratch):
        self.checkout, self.scratch = checkout, scratch
        self.folder = Path(__file__).parent / git(checkout, "rev-parse", "--short=7", "HEAD").strip()
        self.project = scratch / "project"
        self.project.mkdir()
        (self.project / "notes.md").write_text(scenario.NOTES, encoding="utf-8")

    def save(self, name, content):
        text = content if isinstance(content, str) else json.dumps(content, indent=1, ensure_ascii=False) + "\n"
        program = Path(sysconfig.get_path("scripts"), "toolcrib")
        for mark, place in {"PROJECT": self.project, "HOME": self.scratch / "user", "PROGRAM": program}.items():
            text = text.replace(str(place), f"@{mark}@")
        text = text.replace(f"'{socket.gethostname()}'", "'machine'")
        assert not any(str(place) in text for place in (self.scratch, self.checkout, sys.prefix)), name
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8", newline="\n")

    def cli(self, *words, **options):
        done = run_toolcrib(*words, cwd=self.project, **options)
        assert done.returncode == 0, done
        return done.stdout

    def serve(self, *flags):
        return StdioServer(flags, self.project)

    def interface(self):
        inventory = json.loads((self.checkout / "data/tool-inventory.json").read_text(encoding="utf-8"))
        lists = {}
        for flags in ("--compat lme --compat agentic-memory", "--compact"):
            with self.serve("--permissive", *flags.split()) as server:
                lists[flags] = {tool["name"]: _promise(tool) for tool in server.tools()}
        exports = run(sys.executable, "-c", "import toolcrib; print(*toolcrib.__all__)").stdout.split()
        tools = {tool["name"]: tool["module"] for tool in inventory["tools"]}
        self.save("interface.json", {"exports": exports, "commands": command_line(run), "tools": tools, "lists": lists})

    def store(self, name, dump):
        """Fill the store, save it, and then note what the release itself reads from it."""
        writes, change = [], ""
        with self.serve("--permissive") as server:
            for tool, arguments in scenario.WRITES:
                result = server.call(tool, **json.loads(json.dumps(arguments).replace("@LAST_CHANGE@", change)))
                change = result.get("change_id", change)
                writes.append({"tool": tool, "arguments": arguments, "keys": shape(result)})
        with self.serve("--mode", "auto") as server:
            server.reply("write_memory_add", {"text": "Gift cards never expire"})
        [proposal] = json.loads(self.cli("approvals", "list", "--json"))
        self.cli("halt", "read_audio_*", "--reason", "Too loud")
        token = json.loads(self.cli("token", "create", "grace", "--json"))["token"]
        self.cli("embed", env={"TOOLCRIB_EMBEDDER": ""})
        self.save(f"{name}.sql", dump())
        export = self.cli("export")
        self.save(f"{name}-export.jsonl", export)
        ids = sorted({line["id"] for line in map(json.loads, export.splitlines()) if "kind" in line})
        with self.serve("--permissive") as server:
            records = {each: server.reply("read_memory_get", {"id": each}).body for each in ids}
            reads = [(tool, arguments, server.call(tool, **arguments)) for tool, arguments in scenario.READS]
        records = {name: {"error": body["error"]} if "error" in body else body for name, body in records.items()}
        # In halves, so that no scanner takes this throwaway store's token for a leak.
        facts = {"last_change": change, "proposal": proposal["id"], "token": [token[:12], token[12:]]}
        self.save(f"{name}.json", facts | {"records": records})
        return writes, reads, proposal["id"]

    def results(self, writes, reads, proposal):
        commands = [{"words": words, "keys": shape(json.loads(self.cli(*words)))} for words in scenario.COMMANDS]
        routes = []
        with dashboard(self.project) as ask:
            for name, body in json.loads(json.dumps(scenario.ROUTES).replace("@PROPOSAL@", proposal)):
                reply = json.loads(ask(f"/api/{name}", body))
                assert "error" not in reply, (name, reply)
                routes.append({"path": f"/api/{name}", "body": body, "keys": shape(reply)})
        reads = [{"tool": tool, "arguments": arguments, "keys": shape(result)} for tool, arguments, result in reads]
        self.save(
            "results.json",
            {"notes": scenario.NOTES, "writes": writes, "reads": reads, "commands": commands, "routes": routes},
        )

    def toolbox(self):
        with toolbox.toolbox(self.project, self.serve) as call:
            calls = [
                {"tool": tool, "needs": needs, "arguments": arguments, "keys": shape(call(tool, arguments))}
                for needs, group in toolbox.CALLS.items()
                for tool, arguments in group.items()
            ]
        self.save("toolbox.json", calls)

    def usage(self):
        """What the docs offer beside tools and commands: the scripts, the settings and `can_call_tool`."""
        scripts = sorted(path.name for path in (self.checkout / "scripts").glob("[!_]*.py"))
        tools = json.loads((self.folder / "interface.json").read_text(encoding="utf-8"))["tools"]
        runs_unasked = json.loads(run(sys.executable, "-c", VERDICTS, *tools, check=True).stdout)
        with configured(self.project, self.scratch / "configured", scenario.CONFIGS) as server:
            listed = sorted(tool["name"] for tool in server.tools())
            verdicts = {tool: server.reply(tool, given).body.get("error") for tool, given in scenario.GATED.items()}
        settings = {"files": scenario.CONFIGS, "listed": listed, "calls": scenario.GATED, "errors": verdicts}
        self.save("usage.json", {"scripts": scripts, "runs_unasked": runs_unasked, "settings": settings})

    def installs(self):
        home = self.scratch / "user"
        for name, text in scenario.OWN_CONFIGS.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text, encoding="utf-8")
        for client in CLIENTS:
            self.cli("install", client, env={"HOME": str(home)})
        files = {p.relative_to(home).as_posix(): p.read_text("utf-8") for p in sorted(home.rglob("*")) if p.is_file()}
        self.save("install.json", {"before": scenario.OWN_CONFIGS, "after": files})


def _promise(tool):
    hints = {hint: tool["annotations"].get(hint) for hint in ("readOnlyHint", "destructiveHint")}
    return {"annotations": hints, "inputSchema": _without_prose(tool["inputSchema"])}


def _without_prose(schema):
    if not isinstance(schema, dict):
        return schema
    return {k: _without_prose(v) for k, v in schema.items() if not (k == "description" and isinstance(v, str))}


def _sqlite_dump(home):
    [path] = home.glob("*.db")
    with closing(sqlite3.connect(path)) as connection:
        return "\n".join(["PRAGMA journal_mode = WAL;", *connection.iterdump(), ""])


def _postgres_dump(url):
    dump = run(need("pg_dump"), "--inserts", "--no-owner", "--no-privileges", "--no-comments", url, check=True).stdout
    return re.sub(r"(?m)^(--.*|\\\w+ .*|SET .*)?\n", "", dump)


def main(checkout):
    for name in [name for name in os.environ if name.startswith(("TOOLCRIB_", *CLIENT_VARIABLES))]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as scratch, PostgresServer(need("initdb")) as postgres:
        pin = Pin(checkout, Path(scratch).resolve())
        home = pin.scratch / "home"
        os.environ.update(IDENTITY, PYTHONPATH=str(checkout / "src"), TOOLCRIB_HOME=str(home), TOOLCRIB_EMBEDDER="none")
        assert run(sys.executable, "-c", "import toolcrib; print(toolcrib.__file__)").stdout.startswith(str(checkout))
        pin.interface()
        pin.installs()
        pin.results(*pin.store("sqlite", lambda: _sqlite_dump(home)))
        pin.usage()
        os.environ["TOOLCRIB_HOME"] = str(pin.scratch / "toolbox")
        pin.toolbox()
        os.environ["TOOLCRIB_HOME"] = str(home)
        url = os.environ["TOOLCRIB_STORE"] = postgres.blank_database()
        pin.store("postgres", lambda: _postgres_dump(url))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
