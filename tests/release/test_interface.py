"""Names, arguments, flags and result keys may be added to, never taken away."""

import json
import sys

import pytest

import toolcrib
from tests.release.surface import VERDICTS, command_line, configured, dashboard, key_paths, lost
from tests.release.toolbox import CALLS, toolbox
from tests.support.programs import REPOSITORY, need, run
from tests.support.stdio import StdioServer

_LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
_UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")


def narrowed(old, new, path):
    """The ways in which a schema refuses, or reads differently, what the old one took."""
    if new is None:
        return [f"{path} is gone"]
    faults = [key for key in ("type", "default") if key in old and new.get(key) != old[key]]
    faults += [key for key in _LOWER_BOUNDS if key in new and (key not in old or new[key] > old[key])]
    faults += [key for key in _UPPER_BOUNDS if key in new and (key not in old or new[key] < old[key])]
    faults += ["required"] * (not set(new.get("required", ())) <= set(old.get("required", ())))
    faults += ["enum"] * ("enum" in new and not set(old.get("enum", [None])) <= set(new["enum"]))
    found = [f"{path}: {key} was {old.get(key)}, is {new.get(key)}" for key in faults]
    for name, inner in old.get("properties", {}).items():
        found += narrowed(inner, new.get("properties", {}).get(name), f"{path}.{name}")
    return found + (narrowed(old["items"], new.get("items", {}), f"{path}[]") if "items" in old else [])


def missing_keys(entry, result):
    label = entry.get("tool") or entry.get("path") or " ".join(entry["words"])
    return [f"{label}: {key}" for key in sorted(set(entry["keys"]) - key_paths(result))]


def test_the_package_exports_what_it_did(pinned):
    assert [name for name in pinned("interface")["exports"] if not hasattr(toolcrib, name)] == []


def test_each_tool_keeps_its_module(pinned):
    inventory = json.loads((REPOSITORY / "data/tool-inventory.json").read_text(encoding="utf-8"))
    today = {tool["name"]: tool["module"] for tool in inventory["tools"]}
    old = pinned("interface")["tools"]
    assert {name: today.get(name) for name in old} == old


def test_each_listed_tool_keeps_its_permission_and_arguments(pinned, serve):
    for flags, old in pinned("interface")["lists"].items():
        today = {tool["name"]: tool for tool in serve("--permissive", *flags.split()).tools()}
        assert old.keys() <= today.keys(), flags
        for name, tool in old.items():
            assert lost(tool["annotations"], today[name]["annotations"], name) == []
            assert narrowed(tool["inputSchema"], today[name]["inputSchema"], name) == []


@pytest.mark.slow
def test_each_command_keeps_its_flags(pinned):
    today, old = command_line(run), pinned("interface")["commands"]
    assert [(command, word) for command in old for word in old[command] if word not in today.get(command, ())] == []


def test_writes_keep_their_result_keys(pinned, crib, project):
    results, change, missing = pinned("results"), "", []
    (project / "notes.md").write_text(results["notes"], encoding="utf-8")
    for entry in results["writes"]:
        result = crib.call(entry["tool"], **json.loads(json.dumps(entry["arguments"]).replace("@LAST_CHANGE@", change)))
        change = result.get("change_id", change)
        missing += missing_keys(entry, result)
    assert missing == []


def test_reads_keep_their_result_keys(pinned, old_store, crib):
    reads = pinned("results")["reads"]
    assert [key for each in reads for key in missing_keys(each, crib.call(each["tool"], **each["arguments"]))] == []


@pytest.mark.slow
@pytest.mark.parametrize("needs", CALLS)
def test_the_other_tools_keep_their_result_keys(pinned, project, needs):
    if needs:
        need(needs)
    calls = [each for each in pinned("toolbox") if each["needs"] == needs]
    with toolbox(project, lambda *flags: StdioServer(flags, project)) as call:
        assert [key for each in calls for key in missing_keys(each, call(each["tool"], each["arguments"]))] == []


def test_no_tool_lacks_a_pinned_result(pinned):
    results = pinned("results")
    called = {each["tool"] for each in results["writes"] + results["reads"] + pinned("toolbox")}
    assert pinned("interface")["tools"].keys() - called == {"read_memory_get"}  # test_stores.py compares it whole


def test_the_scripts_are_there_and_can_call_tool_says_what_it_did(pinned):
    usage = pinned("usage")
    assert [name for name in usage["scripts"] if not (REPOSITORY / "scripts" / name).is_file()] == []
    assert (
        json.loads(run(sys.executable, "-c", VERDICTS, *pinned("interface")["tools"]).stdout) == usage["runs_unasked"]
    )


@pytest.mark.slow
def test_its_settings_files_mean_what_they_did(pinned, project, home):
    old = pinned("usage")["settings"]
    with configured(project, home, old["files"]) as server:
        assert {tool["name"] for tool in server.tools()} & pinned("interface")["tools"].keys() == set(old["listed"])
        assert {tool: server.reply(tool, given).body.get("error") for tool, given in old["calls"].items()} == old[
            "errors"
        ]


def test_commands_keep_their_json_keys(pinned, old_store, cli):
    commands = pinned("results")["commands"]
    assert [key for each in commands for key in missing_keys(each, json.loads(cli(*each["words"]).stdout))] == []


@pytest.mark.slow
def test_the_dashboard_keeps_its_routes(pinned, old_store, project):
    with dashboard(project) as ask:
        assert "<html" in ask("/")
        replies = [(each, json.loads(ask(each["path"], each["body"]))) for each in pinned("results")["routes"]]
    assert [key for each, reply in replies for key in missing_keys(each, reply)] == []
