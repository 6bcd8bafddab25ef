"""Laptops against a real HTTP server."""

import http.client
import json
import os
import random
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from tests.support.crib import Crib
from tests.support.hooks import failure, occurrences, prompt, told
from tests.support.http import HttpServer
from tests.support.programs import git, make_repository
from tests.support.sessions import RED, Session
from tests.support.stdio import StdioServer
from tests.support.team import Laptop, Proxy
from toolcrib.core.errors import ToolError
from toolcrib.core.private import without_private
from toolcrib.core.settings import Settings, load_settings
from toolcrib.kinds.error.identity import sight
from toolcrib.server.hooks import deliver_waiting
from toolcrib.server.runtime import open_database
from toolcrib.server.team.link import token_of
from toolcrib.store import tokens
from toolcrib.store.clock import now

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
NUMBERS = count()


class Team:
    """A project of its own on a server that the tests share."""

    def __init__(self, folder, store, proxy):
        self.folder, self.store, self.proxy = folder, store, proxy
        self.project = f"example.com/acme/shop{next(NUMBERS)}"
        self.repository = make_repository(folder / "origin")
        (self.repository / "cart.py").write_text("TOTAL = 41\n", encoding="utf-8")
        git(self.repository, "add", ".")
        git(self.repository, "commit", "-qm", "Add the cart")

    def token(self, name, mode="interactive", projects=None):
        with closing(open_database(self.store)) as database:
            return tokens.create(database, name, projects or ["another", self.project], mode, 100_000)[1]

    def laptop(self, name, **terms):
        origin = f"https://{self.project}.git"
        return Laptop(self.folder / name, self.repository, origin, self.proxy.url, self.token(name, **terms))

    def rows(self, sql, *params):
        with closing(open_database(self.store)) as database:
            return database.rows(sql, params)

    def records(self, kind):
        sql = "SELECT author, created_at, fields, text FROM records WHERE kind = ? AND SUBSTR(project, 1, ?) = ? "
        sql += "AND SUBSTR(project, ?, 1) NOT BETWEEN '0' AND '9' AND status != 'forgotten' ORDER BY seq"
        found = self.rows(sql, kind, len(self.project), self.project, len(self.project) + 1)
        return [json.loads(fields) | {"author": who, "made": at, "text": text} for who, at, fields, text in found]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("server")
    with closing(open_database(store := str(home / "toolcrib.db"))) as database:
        tokens.create(database, "first", ["another"], "auto", 1)
    own = {name: "" for name in os.environ if name.startswith("TOOLCRIB_")}
    with HttpServer(home, env=own | {"TOOLCRIB_HOME": str(home), "TOOLCRIB_EMBEDDER": "none"}) as running:
        running.store = store
        yield running
        assert "Traceback" not in running.stderr


@pytest.fixture
def team(server, tmp_path, user):
    with Proxy(server.port) as proxy:
        yield Team(tmp_path.resolve(), server.store, proxy)


@pytest.fixture
def ana(team):
    return team.laptop("ana")


def send_waiting(laptop):
    with laptop.crib() as crib:
        return deliver_waiting(crib.runtime, 60)


def test_a_colleague_gets_the_fix_and_the_lesson_and_not_the_session(team, ana):
    for _ in range(2):
        session = ana.session()
        session.start()
        session.ask("Round the cart total once").edit("cart.py")
        session.run("python -m pytest", "bash: python: command not found", 127).run("python3 -m pytest", "3 passed")
        session.run("pytest tests/test_cart.py", RED, 1).answer("Totals are now rounded once.")
    error = ana.call("read_xtrace_search", keyword="test_total")["results"][0]["id"]
    ana.call("write_xtrace_resolve", id=error, root_cause="Rounded twice", resolution="Round only the total")

    brief = ana.session().start()
    assert [
        each for each in ("Round the cart total once", "Edited: cart.py", "Still failing") if each not in brief
    ] == []
    theirs = team.laptop("ben").session()
    assert "Round the cart total once" not in theirs.start()
    theirs.run("pytest tests/test_cart.py", RED, 1)
    assert "Round only the total" in told(theirs.output)
    theirs.run("python -m pytest -q", "bash: python: command not found", 127)
    assert "Try: python3 -m pytest -q" in told(theirs.output)
    assert {each["author"] for each in team.records("session")} == {"ana"}
    assert ana.waiting == 0


def test_a_rule_gets_its_receipt_and_leads_the_next_brief(ana):
    receipt = ana.hook(prompt(ana.clone, "From now on, always use pnpm instead of npm."))
    assert "toolcrib kept your rule" in receipt["systemMessage"]
    assert "standing rules" in (brief := ana.session().start())
    assert "always use pnpm" in brief


def test_notes_are_checked_against_the_laptops_own_files_and_branches(team, ana):
    ben = team.laptop("ben")
    ana.call("write_memory_add", text="Totals in cart.py are whole cents")
    ana.call("write_memory_add", text="Invoices are numbered per calendar year")
    git(ana.clone, "checkout", "-qb", "discounts")
    git(ana.clone, "commit", "-q", "--allow-empty", "-m", "Begin")
    ana.call("write_memory_add", text="Discount coupons expire after thirty days")
    git(ben.clone, "mv", "cart.py", "basket.py")
    (ben.clone / "CLAUDE.md").write_text("Invoices are numbered per calendar year.\n", encoding="utf-8")

    session = ben.session()
    said = session.hook("PostToolUse", tool_name="Read", tool_input={"file_path": str(ben.clone / "basket.py")})
    assert "whole cents (cart.py was renamed to basket.py)" in said
    assert session.hook("PostToolUse", tool_name="Read", tool_input={"file_path": "basket.py"}) == ""
    assert "from branch discounts" in session.hook("UserPromptSubmit", prompt="When do discount coupons expire?")
    assert "calendar year" not in session.hook("UserPromptSubmit", prompt="How are invoices numbered per year?")
    assert "calendar year" in ana.session().hook("UserPromptSubmit", prompt="How are invoices numbered per year?")
    assert "renamed" in ben.call("read_memory_search", query="whole cents")["results"][0]["caveat"]
    assert team.rows("SELECT COUNT(*) FROM showings WHERE project = ? AND author = 'ben'", team.project) == [(2,)]


@pytest.mark.parametrize("fault", [None, 503])
def test_no_secret_and_no_private_text_leaves_the_laptop_or_rests_on_it(team, ana, fault):
    team.proxy.fault, session = fault, ana.session()
    hidden = f"{SECRET} <private>Dana</private>"
    session.start()
    session.ask(f"Always deploy with {hidden} from now on.")
    session.hook("PreToolUse", tool_name="Bash", tool_input={"command": f"deploy {hidden}"})
    session.run(f"deploy {hidden}", f"Error: bad login {hidden}", 1).run("cat notes.txt", "Mallory's salary")
    session.run("python report.py", "Mallory's salary")
    session.hook("PostToolUse", tool_name="Read", tool_input={"file_path": str(ana.user / "Mallory.txt")})
    session.write("assistant", [{"type": "thinking", "thinking": "Mallory"}]).answer(f"Deployed with {hidden}.")
    git(ana.clone, "commit", "-q", "--allow-empty", "-m", f"Deploy with {hidden}")
    session.hook("SessionEnd")
    with ana.crib() as crib:
        crib.reply("read_memory_search", {"query": f"deploy {hidden}"})
        crib.reply("write_memory_add", {"text": f"The key is {hidden}"})
    rested, team.proxy.fault = ana.on_disk, None
    assert send_waiting(ana)

    assert "Deployed with [REDACTED" in team.proxy.seen
    assert [each["subject"][:22] for each in team.records("commit")] == ["Deploy with [REDACTED:"]
    for text in (team.proxy.seen, rested, ana.complaints):
        assert [each for each in (SECRET, "Dana", "Mallory", ana.token) if each in text] == []
    assert session.file.name not in team.proxy.seen


@pytest.mark.parametrize("fault", [500, 429, 307, "deaf"])
def test_writes_wait_and_arrive_in_order_once_and_with_their_times(team, ana, fault):
    team.proxy.fault, session = fault, ana.session()
    session.ask("From now on, always use pnpm instead of npm.")
    assert "waits on this machine" in session.output["systemMessage"]
    assert ana.token not in json.dumps(session.output)
    for _ in range(3):
        ana.hook(failure(ana.clone, session=session.id))
    session.ask("Then add the tax table").answer("Added.")
    back_at, team.proxy.fault = now(), None
    assert ana.waiting
    ana.token = team.token("ana")  # as when it was replaced meanwhile

    assert send_waiting(ana)
    [error], [stored], [rule] = map(team.records, ("error", "session", "memory"))
    assert (ana.waiting, error["occurrence_count"]) == (0, 3)
    assert [turn["prompt"][:12] for turn in stored["turns"]] == ["From now on,", "Then add the"]
    assert max(error["last_seen"], stored["ended_at"], rule["made"]) < back_at
    assert {path for path, _ in team.proxy.requests} == {"/laptop"}


def test_offline_nothing_is_sent_and_hooks_keep_what_they_learn(team, ana):
    session, ana.flags = ana.session(), {"offline": True}
    assert "`offline` is set" in session.start()
    assert session.ask("Add the tax table").output == {}  # once in a session is enough
    with ana.crib() as crib:
        assert "Nothing was stored" in crib.refusal("write_memory_add", text="Prices are cents")["message"]
    assert (send_waiting(ana), team.proxy.requests, list(ana.home.glob("spool/server-*"))) == (False, [], [])
    ana.flags = {}
    assert "Add the tax table" in ana.session().start()


def test_a_write_that_fails_says_whether_it_may_be_stored(team, ana, monkeypatch):
    def fate(fault):
        team.proxy.fault = fault
        with ana.crib() as crib:
            return crib.refusal("write_memory_add", text="Prices are cents")["message"]

    def refuse(*_):
        raise ConnectionRefusedError

    assert "may or may not be stored" in fate(504)
    assert "may or may not be stored" in fate("cut")
    assert "Nothing was stored" in fate(401)
    monkeypatch.setattr("socket.create_connection", refuse)
    assert "Nothing was stored" in fate(None)


def test_a_hook_says_when_the_spool_has_no_room(team, ana, monkeypatch):
    monkeypatch.setattr("toolcrib.store.spool.SPOOL_BYTES", 100)
    team.proxy.fault = 503
    said = ana.hook(prompt(ana.clone, "Add the tax table"))["systemMessage"]
    assert ("was not kept" in said, "sent later" in said, ana.waiting) == (True, False, 0)


@pytest.mark.parametrize("place", [0, 1500, 3000])
def test_a_long_output_is_cut_and_stays_the_same_error(team, ana, place):
    lines = [f"Compiling unit {number} of the shop" for number in range(3000)]
    lines.insert(place, "src/cart.c:41:9: error: 'cents' undeclared (first use in this function)")
    lines[2990:2990] = ["<private>", *["Dana"] * 200, "</private>"]
    lines[2000:2000] = ["<private>", *["warning: Dana failed"] * 2000, "</private>", f"failed to use {SECRET}"]
    ana.session().run("make", output := "\n".join(lines), 2)

    assert max(len(body) for _, body in team.proxy.requests) < 35_000
    assert [each for each in ("Dana", SECRET) if each in team.proxy.seen] == []
    [error] = team.records("error")
    assert (error["is_excerpt"], "'cents' undeclared" in error["signature"]) == (False, True)
    assert team.rows("SELECT 1 FROM records WHERE key = ?", sight("make", without_private(output)).key)


def test_private_text_stays_private_in_an_output_that_is_past_the_limit(team, ana):
    chatter = f"Compiling {'the shop ' * 20}\n" * 2000
    ana.session().run(
        "make", f"{chatter}<private>\n{chatter}error: Dana\n{chatter}</private>\n{chatter}error: cents", 2
    )
    assert ("error: cents" in team.proxy.seen, "Dana" in team.proxy.seen) == (True, False)


def test_a_note_that_came_too_late_is_shown_again(server, team, ana):
    ana.call("write_memory_add", text="Prices are stored as whole cents")
    team.proxy.fault = 503
    ana.hook(asked := prompt(ana.clone, "Are prices stored as whole cents?"))
    team.proxy.fault = None
    [request] = [each for _, body in team.proxy.requests if (each := json.loads(body))["name"] == "hook"]
    assert "whole cents" in str(post(server, ana.token, team.project, **request | {"wait_s": 1e-6})[1]["result"])
    assert "whole cents" in told(ana.hook(asked))
    assert told(ana.hook(asked)) == ""


def test_a_silent_server_is_given_up_and_then_only_glanced_at(team, ana):
    team.proxy.fault, ana.flags = "silent", {"hook_wait_ms": 150}
    assert "is not answering" in told(ana.hook(prompt(ana.clone, "How are totals rounded?")))
    assert len(team.proxy.requests) <= 1
    assert ana.hook(failure(ana.clone, session="s2") | {"hook_event_name": "PreToolUse"}) == {}  # it is no news
    team.proxy.fault, ana.flags = None, {}
    assert "How are totals rounded?" in ana.session().start()


def test_a_delivery_that_runs_out_of_time_after_an_answer_is_no_outage(team, ana):
    ana.call("write_memory_add", text="Prices are stored as whole cents")
    team.proxy.fault, ana.flags = "slow", {"hook_wait_ms": 2000}
    said = told(ana.hook(prompt(ana.clone, "Are prices stored as whole cents?")))
    assert ("whole cents" in said, "degraded" in said, ana.waiting) == (True, False, 1)
    assert list(ana.home.glob("spool/server-*")) == []


def test_days_are_the_laptops_own(server, team, ana):
    def meant(utc_offset):
        call = {"tool": "read_session_history", "arguments": {"query": "yesterday"}, "utc_offset": utc_offset}
        return post(server, ana.token, team.project, name="call", **call)[1]["text"]

    assert meant(-12 * 60) != meant(12 * 60)
    assert str((datetime.now(UTC) + timedelta(hours=12 - 24)).date()) in meant(12 * 60)


def test_a_revoked_token_is_told_and_loses_nothing(team, ana):
    with closing(open_database(team.store)) as database:
        tokens.revoke(database, tokens.find(database, ana.token).id)
    output = ana.hook(prompt(ana.clone, "Add the tax table"))
    assert "refused the token" in output["systemMessage"]
    doctor = ana.run("doctor")
    assert (doctor.returncode, "waiting  1 write" in doctor.stdout, ana.token in doctor.stdout) == (1, True, False)
    ana.token = team.token("ana")
    assert "Add the tax table" in ana.session().start()


def test_a_project_that_the_token_lacks_is_filed_nowhere_and_not_sent(team):
    eve = team.laptop("eve", projects=["eves-own"])
    session = eve.session()
    assert f"refused the project {team.project}" in session.start()
    session.ask("Plan the surprise party")
    assert (session.output, "surprise" in team.proxy.seen) == ({}, False)
    assert team.rows("SELECT COUNT(*) FROM records WHERE author = 'eve'") == [(0,)]
    assert not send_waiting(eve)  # so a running server asks less often, and spares the token's rate limit
    eve.token = team.token("eve")
    assert "surprise party" in eve.session().start()


@pytest.mark.parametrize(
    ("config", "token_mode", "kinds"),
    [
        ("capture = false", "interactive", []),
        ('mode = "auto"', "interactive", []),
        ('mode = "auto"\nallow = ["write_xtrace_log_error"]', "interactive", ["error"]),
        ('deny = ["write_memory_add"]', "interactive", ["error", "session"]),
        ('mode = "permissive"', "auto", []),
    ],
)
def test_the_settings_of_both_machines_hold(team, config, token_mode, kinds):
    laptop = team.laptop("ana", mode=token_mode)
    (laptop.home / "config.toml").write_text(config, encoding="utf-8")
    laptop.session().ask("From now on, always use pnpm.").run("pytest", RED, 1).answer("Noted, with thanks.")
    assert [kind for kind in ("error", "session", "memory") if team.records(kind)] == kinds
    assert ("with thanks" in team.proxy.seen) == ("session" in kinds or token_mode == "auto")


def test_an_auto_laptops_write_waits_as_a_proposal_on_the_server(team, ana):
    ana.flags = {"mode": "auto"}
    with ana.crib() as crib:
        assert crib.refusal("write_memory_add", text="Prices are cents")["proposal_id"]
    assert team.rows("SELECT author FROM proposals WHERE project = ?", team.project) == [("ana",)]
    assert team.records("memory") == []


def post(server, token, project, **request):
    headers = {"Authorization": f"Bearer {token}"} | ({"X-Toolcrib-Project": project} if project else {})
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("POST", "/laptop", json.dumps({"protocol": 1} | request), headers)
        return (response := connection.getresponse()).status, json.loads(response.read())


def test_the_server_checks_and_redacts_what_it_gets(server, team, ana):
    team.proxy.fault = 503
    ana.hook(prompt(ana.clone, "Add the tax table"))
    [file] = ana.home.glob("spool/*/*.json")
    parcel = json.loads(file.read_bytes())
    [digest] = parcel["digests"]

    def outcome(**changed):
        sent = parcel | {"id": f"p{next(NUMBERS)}", "digests": [digest | changed], "author": "ben", "project": "x"}
        return post(server, ana.token, team.project, name="deliver", parcels=[sent])[1]["result"][0]

    turn = digest["turns"][0]
    for wrong in (
        {"client": "../x"},
        {"started_at": "soon"},
        {"turns": [{"at": "x", "prompt": "y"}]},
        {"turns": [turn | {"conclusion": "when?"}]},
        {"session_id": "s" * 500},
        {"findings": {"lessons": [{"type": "ran", "command": "ls", "at": ""}]}},
        {"cwd": "x" * 4_100_000},
    ):
        assert "invalid" in outcome(**wrong), wrong
    assert outcome(turns=[turn | {"prompt": f"{SECRET} <private>Dana</private> \ud800" + "a b " * 9000}]) == {
        "receipts": []
    }
    [stored] = team.records("session")
    assert (stored["author"], SECRET in str(stored), "Dana" in str(stored)) == ("ana", False, False)
    assert len(stored["turns"][0]["prompt"]) <= 4000
    assert post(server, ana.token, "", name="greet")[0] == 400
    assert post(server, ana.token, team.project, name="greet", padding="x" * 8_000_001)[0] == 413
    for tool in ("write_memory_import", "write_verifier_renudge", "read_sensory_read_file"):
        assert post(server, ana.token, team.project, name="call", tool=tool)[1]["problem"]["error"] == "not_found"

    team.proxy.fault = None
    change = team.laptop("ben").call("write_memory_add", text="Prices are cents")["change_id"]
    theirs = {"name": "digests", "arguments": {"digests": [digest | {"session_id": "s9"}]}, "change_id": change}
    assert post(server, ana.token, team.project, **theirs)[1]["change_id"] != change

    file.write_text(json.dumps(parcel | {"digests": [{}]}), encoding="utf-8")
    ana.hook(failure(ana.clone))
    assert (len(team.records("error")), ana.waiting) == (1, 1)  # set aside, and in nothing's way


def places_in(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places_in(value[key])


def test_a_damaged_request_is_refused_and_is_no_fault_of_the_servers(server, team, ana):
    session = ana.session()
    session.start()
    session.ask("Always round once in cart.py from now on.").edit("cart.py")
    session.run("python -m pytest", "bash: python: command not found", 127).run("python3 -m pytest", "3 passed")
    git(ana.clone, "commit", "-q", "--allow-empty", "-m", "Round once")
    session.answer("Done.")
    (ana.clone / "notes.md").write_text("# Money\n\n- Prices are whole cents\n", encoding="utf-8")
    ana.call("write_memory_import", file_path="notes.md")
    chance, odd = random.Random(1), [None, "", "x", "\0", -1, 1e99, True, [], [[]], ["x"], {}, {"x": 1}]
    for _ in range(100):
        request = json.loads(chance.choice(team.proxy.requests)[1])
        for parcel in request.get("parcels", ()):
            parcel["id"] = f"p{next(NUMBERS)}"
        holder, key = chance.choice(list(places_in(request)))
        holder[key] = value = chance.choice(odd)
        status, answer = post(server, ana.token, team.project, **request)
        assert (status, "This is a fault" in str(answer)) == (200, False), (key, value, answer)


def test_init_is_one_change_that_can_be_undone_and_repeated(team, ana, monkeypatch):
    monkeypatch.setenv("HOME", str(ana.user))
    monkeypatch.setenv("USERPROFILE", str(ana.user))
    Session(ana.user / ".claude" / "projects" / "shop", ana.clone).ask("Add the tax table").answer("Added.")
    (ana.clone / "docs" / "adr").mkdir(parents=True)
    adr = "# 1. Use PostgreSQL\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use PostgreSQL for orders.\n"
    (file := ana.clone / "docs" / "adr" / "0001-use-postgresql.md").write_text(adr, encoding="utf-8")

    def init(**options):
        return ana.call("write_memory_import", file_path=".", history=True, **options)

    everything = {"session": 1, "commit": 2, "decision": 1}
    assert (init(dry_run=True)["by_kind"], team.records("commit")) == (everything, [])
    first, again = init(), init()
    assert (first["by_kind"], again["imported"], again["bytes_read"]) == (everything, 0, 0)
    ana.call("mutate_memory_undo", change_id=first["change_id"])
    assert [team.records(kind) for kind in everything] == [[], [], []]
    assert init()["by_kind"] == everything
    file.unlink()
    (file.parent / "0002-use-redis.md").write_text(adr.replace("PostgreSQL", "Redis"), encoding="utf-8")
    assert ((last := init())["by_kind"], last["withdrawn"] + last["superseded"]) == ({"decision": 1}, 1)


def test_install_connects_the_commands_and_a_clients_server_and_uninstall_reverses_it(team, ana):
    def run(*words, **options):
        finished = ana.run(*words, env={"TOOLCRIB_SERVER": "", "TOOLCRIB_TOKEN": ""}, **options)
        assert ana.token not in finished.stdout + finished.stderr
        return finished

    (config := ana.home / "config.toml").write_text("# mine\nbrief_budget = 3000\n", encoding="utf-8")
    wrong = run("install", "codex", "--server", ana.url, stdin="crib_wrong\n")
    assert ("refused the token" in wrong.stderr, list(ana.user.iterdir())) == (True, [])
    assert "TOOLCRIB_TOKEN" in run("install", "--server", ana.url, "--token", ana.token).stderr
    assert "You are ana" in run("install", "codex", "--server", f"{ana.url}/mcp", stdin=f"{ana.token}\n").stdout
    holders = [
        file for file in ana.home.parent.rglob("*") if file.is_file() and ana.token.encode() in file.read_bytes()
    ]
    assert holders == [ana.home / "team-token"]
    assert os.name == "nt" or not holders[0].stat().st_mode & 0o077

    with pytest.raises(ToolError, match="saved token is not for"):  # as in a process that still runs
        token_of(Settings(ana.home, server="https://earlier.example.com", token_file="team-token"))

    assert f"the team's store at {ana.url}" in " ".join(run("install", "codex").stdout.split())
    assert run("remember", "Prices are whole cents").returncode == 0
    with StdioServer([], ana.clone, env={"TOOLCRIB_HOME": str(ana.home), "HOME": str(ana.user)}) as mcp:
        assert "whole cents" in mcp.call("read_memory_search", query="prices")["results"][0]["text"]
        assert "TOTAL = 41" in str(mcp.call("read_sensory_read_file", file_path="cart.py"))
        assert "whole cents" in told(
            run("hook", "claude-code", stdin=json.dumps(prompt(ana.clone, "Are prices whole cents?"))).stdout
        )
    assert "Are prices whole cents?" in run("sessions").stdout
    assert "No lessons yet" in run("lessons").stdout
    assert "needs the store itself" in run("export").stderr
    assert run("uninstall", "codex").returncode == 0
    assert (config.read_text(encoding="utf-8"), holders[0].exists()) == ("# mine\nbrief_budget = 3000\n", False)


def test_a_cold_hook_loads_no_heavy_library(ana):
    stdin = json.dumps(prompt(ana.clone, "How are totals rounded?"))
    loaded = ana.run("hook", "claude-code", stdin=stdin, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "toolcrib.server.team.link" in loaded
    assert [name for name in ("mcp", "httpx", "numpy", "anyio", "pydantic") if f" {name}\n" in loaded] == []


def test_hooks_outlast_a_stopped_database(tmp_path, user, postgres, postgres_url):
    team = Team(tmp_path.resolve(), postgres_url, None)
    team.token("first")
    with HttpServer(tmp_path, env={"TOOLCRIB_STORE": postgres_url}) as server, Proxy(server.port) as team.proxy:
        ana = team.laptop("ana")
        ana.hook(failure(ana.clone))
        postgres.stop()
        try:
            assert "database is not answering" in told(ana.hook(failure(ana.clone)))
        finally:
            postgres.start()
        deadline = time.monotonic() + 30
        while ana.waiting and time.monotonic() < deadline:
            send_waiting(ana)
    with Crib(tmp_path, {"store": postgres_url}) as crib:
        assert occurrences(crib) == [2]


def test_a_token_stays_with_the_server_that_it_was_set_for(home, monkeypatch):
    (home / "config.toml").write_text('server = "https://Crib.example.com/mcp"\ntoken = "one"\n', encoding="utf-8")
    assert (load_settings().server, load_settings().token) == ("https://crib.example.com", "one")
    assert load_settings({"server": "https://other.example.com"}).token is None
    assert load_settings({"store": "own.db"}).server is None
    monkeypatch.setenv("TOOLCRIB_STORE", "https://crib.example.com/")
    assert (load_settings().server, load_settings().store, load_settings().token) == (
        "https://crib.example.com",
        None,
        "one",
    )
    for url in ("crib.example.com", "https://me:hunter2@crib.example.com", "https://crib.example.com/?token=hunter2"):
        with pytest.raises(ToolError, match="must be a URL such as") as refusal:
            load_settings({"server": url})
        assert "hunter2" not in refusal.value.message


def test_plain_http_beyond_loopback_is_refused_before_connecting(make_crib, monkeypatch):
    monkeypatch.setattr("toolcrib.server.team.link._connection", pytest.fail)
    crib = make_crib(server="http://crib.invalid", token="one")
    assert "plain HTTP" in crib.refusal("read_memory_search", query="prices")["message"]
