"""Names, arguments, flags and result keys may be added to, never taken away."""

import json

import toolcrib
from tests.release.surface import command_line, dashboard, key_paths, lost
from tests.support.programs import REPOSITORY, run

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


def test_commands_keep_their_json_keys(pinned, old_store, cli):
    commands = pinned("results")["commands"]
    assert [key for each in commands for key in missing_keys(each, json.loads(cli(*each["words"]).stdout))] == []


def test_the_dashboard_keeps_its_routes(pinned, old_store, project):
    with dashboard(project) as ask:
        assert "<html" in ask("/")
        replies = [(each, json.loads(ask(each["path"], each["body"]))) for each in pinned("results")["routes"]]
    assert [key for each, reply in replies for key in missing_keys(each, reply)] == []
