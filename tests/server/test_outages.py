"""Hooks behind a lock or a silent service. Without their limits, each of these would wait a minute or for ever."""

import json
import os
import time
from contextlib import suppress

import pytest

from tests.recall.helpers import Endpoint, eventually
from tests.support.hooks import Gateway, failure, occurrences, prompt, told
from tests.support.site import Site
from toolcrib.core import waits
from toolcrib.core.delivery import Delivery
from toolcrib.core.errors import ToolError
from toolcrib.core.events import Command, Source, Start
from toolcrib.server.hooks import READ, WRITE, Hook, catch_up, outages_of
from toolcrib.server.purge import purge_records
from toolcrib.server.runtime import Runtime
from toolcrib.store.spool import Spool

FACT = "Invoices are numbered per calendar year"
QUESTION = "How are invoices numbered per calendar year?"
KEY = "AKIA" + "Q7RZ" * 4


@pytest.fixture(autouse=True)
def usual_waits(home, monkeypatch):
    monkeypatch.delenv("TOOLCRIB_HOOK_WAIT_MS")


def call(crib, tool, payload, event_id=""):
    arguments = {"session_id": payload["session_id"], "payload": payload}
    with (hook := Hook(crib.runtime, event_id=event_id)).running():
        caller = crib.runtime.local_caller("hook")
        reply = hook.completed(hook.call(tool, arguments, caller), arguments, caller, tool == READ)
    assert not reply.is_error, reply.text
    return reply.body


def spooled(home):
    return "".join(path.read_text(encoding="utf-8") for path in sorted(home.glob("spool/*/*.json")))


def test_writes_behind_a_lock_are_made_later_once_and_in_order(crib, make_crib, project, home):
    crib.call("write_memory_add", text=FACT)
    agent, asked = make_crib(), [f"Rename the invoice column to total_{number}" for number in range(3)]
    with crib.runtime.database.writing():
        assert FACT in told(call(agent, READ, prompt(project, QUESTION)))
        assert "will be written later" in call(agent, WRITE, failure(project))["systemMessage"]
        assert outages_of(make_crib().runtime).recent() == {"lock"}
        assert [call(agent, WRITE, prompt(project, text)) for text in asked] == [{}] * 3  # the person is told once
        assert occurrences(crib) == []
    call(make_crib(), WRITE, failure(project))
    eventually(lambda: catch_up(crib.runtime))
    assert (occurrences(crib), spooled(home), outages_of(crib.runtime).recent()) == ([2], "", set())
    [(fields,)] = crib.runtime.database.rows("SELECT fields FROM records WHERE kind = 'session'")
    assert [turn["prompt"] for turn in json.loads(fields)["turns"] if turn["prompt"]] == asked


def test_a_rule_that_had_to_wait_gets_its_receipt_at_the_next_prompt(crib, make_crib, project):
    agent = make_crib()
    with crib.runtime.database.writing():
        assert "your rule" not in str(call(agent, WRITE, prompt(project, "From now on, always use pnpm.")))
    eventually(lambda: catch_up(crib.runtime))
    assert "your rule" not in str(call(agent, READ, prompt(project, "continue", session="other")))
    receipt = call(agent, READ, prompt(project, "continue"))["systemMessage"]
    assert "pnpm" in receipt and "toolcrib undo chg-" in receipt
    assert "your rule" not in str(call(agent, READ, prompt(project, "continue")))


def test_an_event_that_is_delivered_twice_is_written_once(crib, project):
    for event_id in ("first", "first", "second", "first"):
        call(crib, WRITE, failure(project), event_id)
    assert occurrences(crib) == [2]


def test_the_spool_is_private_and_holds_only_what_may_be_stored(crib, make_crib, project, home):
    shown = failure(project) | {"hook_event_name": "PostToolUse", "tool_input": {"command": "cat notes.txt"}}
    agent = make_crib()
    with crib.runtime.database.writing():
        call(agent, WRITE, prompt(project, f"Deploy with the key {KEY} <private>to Narnia</private> today"))
        call(agent, WRITE, shown | {"tool_response": {"stdout": "the body of a file"}})
        kept = spooled(home)
    assert "Deploy with" in kept
    assert [text for text in (KEY, "Narnia", "body of a file") if text in kept] == []
    assert os.name == "nt" or not any(path.stat().st_mode & 0o077 for path in home.glob("spool/**/*"))


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        ({"mode": "auto"}, []),
        ({"mode": "interactive", "deny": ["write_*"]}, []),
        ({"mode": "auto", "allow": ["write_xtrace_log_error"]}, ["cents"]),
    ],
)
def test_nothing_is_spooled_that_the_gate_refuses(crib, make_crib, project, home, flags, kept):
    agent = make_crib(**flags)
    agent.runtime.spool.add({"bookkeeping": []})  # so that these are queued without being tried
    with crib.runtime.database.writing():
        call(agent, WRITE, failure(project))
        call(agent, WRITE, prompt(project, "Rename the invoice column"))
    assert [word for word in ("cents", "invoice") if word in spooled(home)] == kept
    assert catch_up(crib.runtime, 60)
    assert not crib.runtime.database.rows("SELECT 1 FROM records WHERE kind = 'session'")
    assert len(occurrences(crib)) == len(kept)


def test_a_halt_holds_for_a_write_that_waited(crib, make_crib, project, cli):
    agent = make_crib(mode="interactive")
    assert cli("halt", "write_session_hook").returncode == 0
    with waits.limited(waits.Waits(0)):
        waits.give_up("store")
        Hook(agent.runtime).keep({"payload": failure(project)}, agent.caller)
    assert (catch_up(crib.runtime, 60), occurrences(crib)) == (True, [])


def test_purge_leaves_nothing_in_the_spool(crib, make_crib, project, home):
    agent = make_crib()
    call(agent, WRITE, prompt(project, "Rename the invoice column"))
    with crib.runtime.database.writing():
        call(agent, WRITE, prompt(project, "The customer is called Zanzibar"))
    [(name,)] = crib.runtime.database.rows("SELECT id FROM records")
    purge_records(crib.runtime, crib.caller, [name], forgotten=False)
    assert not [path for path in home.rglob("*") if path.is_file() and b"Zanzibar" in path.read_bytes()]


def test_a_damaged_entry_does_not_block_the_rest(crib, project):
    spool = crib.runtime.spool
    spool.add({"caller": 1})
    (spool.folder / f"{1:020}-x.json").write_text("{", encoding="utf-8")
    Hook(crib.runtime).keep({"payload": failure(project)}, crib.caller)
    assert (catch_up(crib.runtime, 60), occurrences(crib)) == (True, [1])


def test_a_full_spool_says_so(home, monkeypatch):
    monkeypatch.setattr("toolcrib.store.spool.SPOOL_ENTRIES", 1)
    (spool := Spool(home, "somewhere")).add({})
    with pytest.raises(ToolError, match="which is the limit"):
        spool.add({})


def test_a_spool_takes_only_so_many_bytes_and_has_room_again_once_drained(home, monkeypatch):
    monkeypatch.setattr("toolcrib.store.spool.SPOOL_BYTES", 1000)
    (spool := Spool(home, "somewhere")).add(entry := {"text": "x" * 600})
    with pytest.raises(ToolError, match="may take 1,000 bytes"):
        spool.add(entry)
    assert spool.drain(bool)
    spool.add(entry)
    assert spool.oldest() == entry


def test_a_delivery_survives_json_and_a_misshapen_one_is_refused(crib):
    sent = Delivery("a", 1, Source(client="codex", session_id="s"), (Start(reason="resumed"), Command(command="ls")))
    assert Delivery.from_json(json.loads(json.dumps(sent.as_json()))) == sent
    for bad in ({"id": 1}, {"events": [{"type": "Prompt", "text": 1}]}, {"events": "x"}, {"source": []}):
        assert crib.refusal(WRITE, delivery=bad)["error"] == "invalid_arguments"


def test_a_silent_endpoint_leaves_the_keywords_and_is_remembered(make_crib, project):
    with Site() as site:
        endpoint = Endpoint(site)
        make_crib().call("write_memory_add", text=FACT)
        endpoint.delays += [2] * 10
        said = told(call(make_crib(**endpoint.flags), READ, prompt(project, QUESTION)))
        assert FACT in said
        assert "only keywords were matched" in said
        assert outages_of(make_crib(**endpoint.flags).runtime).recent() == {"embedder"}


def test_only_waiting_is_limited_and_a_known_outage_gets_a_glance():
    late, warned = waits.Waits(time.monotonic() - 5), waits.Waits(time.monotonic() + 0.65, ["store"])
    assert warned.longest("store") < late.longest("store") < warned.longest("embedder") <= 0.65
    assert waits.longest("store", 60) == 60


def test_a_wait_too_short_for_any_store_is_refused(make_crib, home):
    (home / "config.toml").write_text("hook_wait_ms = 5")
    with pytest.raises(ToolError, match="'hook_wait_ms' must be a whole number from 100 to"):
        make_crib()


@pytest.mark.parametrize("back_end", ["postgres"], indirect=True)
def test_a_longer_wait_reaches_a_distant_database(project, postgres):
    with Gateway(postgres.port, round_trip_s=0.1) as gateway:
        store = os.environ["TOOLCRIB_STORE"].replace(f":{postgres.port}/", f":{gateway.port}/")

        def is_reached(wait_ms):
            with Runtime.start({"store": store, "hook_wait_ms": wait_ms}, project) as far:
                outages_of(far).forget("store")
                with Hook(far).running(), suppress(ToolError):
                    return bool(far.database.rows("SELECT 1"))

        assert not is_reached(100)
        assert is_reached(20_000)


def test_a_command_behind_a_lock_says_so_and_the_next_command_writes(crib, cli, project):
    with crib.runtime.database.writing():
        finished = cli("hook", "claude-code", stdin=json.dumps(failure(project)))
    assert "another process is holding the store" in json.loads(finished.stdout)["systemMessage"]
    assert "cents" in cli("call", "read_xtrace_search", '{"keyword": "cents"}').stdout
    assert occurrences(crib) == [1]
    assert crib.runtime.database.rows("SELECT 1 FROM audit WHERE tool = 'read_session_hook'")


@pytest.mark.parametrize("back_end", ["postgres"], indirect=True)
def test_a_silent_database_holds_up_neither_a_command_nor_a_server(crib, cli, serve, project, postgres):
    with Gateway(postgres.port) as gateway:
        env = {"TOOLCRIB_STORE": os.environ["TOOLCRIB_STORE"].replace(f":{postgres.port}/", f":{gateway.port}/")}
        gateway.flowing.clear()
        alone = cli("hook", "claude-code", stdin=json.dumps(failure(project)), env=env)
        assert "the store is not answering" in told(alone.stdout)
        gateway.flowing.set()
        server = serve(env=env)
        eventually(lambda: occurrences(crib) == [1])
        server.call("write_memory_add", text=FACT)

        gateway.flowing.clear()  # now with connections open
        assert "not answering" in told(server.call(READ, session_id="s1", payload=prompt(project, QUESTION)))
        server.call(WRITE, session_id="s1", payload=failure(project))
        relayed = cli("hook", "claude-code", stdin=json.dumps(failure(project)), env=env)
        assert "will be written later" in relayed.stderr
        gateway.flowing.set()
        eventually(lambda: occurrences(crib) == [3])
        eventually(lambda: FACT in told(server.call(READ, session_id="s2", payload=prompt(project, QUESTION))))
