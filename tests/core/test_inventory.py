"""These walk the whole inventory, so they cover each new tool without being told."""

import json
import re
import sys

import jsonschema
import pytest

from tests.support.arguments import minimal_arguments
from tests.support.programs import run
from tests.support.records import fill, stored
from toolcrib import can_call_tool
from toolcrib.core.inventory import inventory
from toolcrib.core.settings import COMPAT_NAMES
from toolcrib.interfaces import generate

SPECS = list(inventory().values())


def test_the_inventory_and_the_reference_are_fresh():
    built = generate.build_inventory()
    assert json.loads(generate.INVENTORY_PATH.read_text(encoding="utf-8")) == built, "run scripts/generate.py"
    assert generate.REFERENCE_PATH.read_text(encoding="utf-8") == generate.render_reference(built)


def test_every_name_has_a_permission_and_every_schema_is_plain():
    def check(schema):
        assert isinstance(schema["type"], str)
        assert not {"anyOf", "oneOf", "allOf", "$ref"} & schema.keys()
        for inner in [
            *schema.get("properties", {}).values(),
            *([schema["items"]] if schema["type"] == "array" else []),
        ]:
            check(inner)

    for spec in SPECS:
        assert re.fullmatch(r"(read|write|mutate)_[a-z_]+", spec.stands_for or spec.name)
        assert len(f"mcp__plugin_toolcrib_crib__{spec.name}") <= 64
        assert spec.schema["type"] == "object"
        jsonschema.Draft202012Validator.check_schema(spec.schema)
        check(spec.schema)


def test_auto_mode_refuses_every_write_and_mutation(crib, make_crib):
    fill(crib)
    before = stored(crib)
    auto = make_crib(mode="auto", offline=True, compat=list(COMPAT_NAMES))
    for spec in SPECS:
        assert can_call_tool(spec.name, {"mode": "auto"})[0] == (spec.permission == "read")
        if spec.hook and spec.permission != "read":
            assert auto.call(spec.name, command="make", error="Exit code 2\nfatal error: x.h") == {}
        elif spec.permission != "read":
            for arguments in (minimal_arguments(spec), {"nonsense": 1}):
                assert auto.refusal(spec.name, **arguments)["error"] == "permission_denied", spec.name
    assert stored(crib) == before


@pytest.mark.parametrize("mode", ["auto", "permissive"])
def test_no_read_changes_a_record_or_a_project_file(crib, make_crib, project, mode):
    def files():
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in project.rglob("*")}

    fill(crib)
    (project / "notes.txt").write_text("Prices are kept in whole cents.", encoding="utf-8")
    before = stored(crib), files()
    reader = make_crib(mode=mode, offline=True, compat=list(COMPAT_NAMES))
    for spec in SPECS:
        if spec.permission == "read":
            answer = reader.reply(spec.name, minimal_arguments(spec))
            assert not answer.is_error or answer.body["error"] != "internal_error", spec.name
            assert (stored(crib), files()) == before, spec.name


def test_listing_imports_no_module_and_the_command_line_no_sdk():
    program = (
        "import sys, toolcrib.interfaces.cli.hook, toolcrib.modules.session.hooks, toolcrib.modules.session.watching\n"
        "assert not {'mcp', 'numpy', 'pydantic'} & set(sys.modules)"
    )
    assert run(sys.executable, "-c", program).stderr == ""
    program = (
        "import sys, toolcrib.interfaces.mcp.stdio\n"
        "assert not [name for name in sys.modules if name.startswith('toolcrib.modules')]"
    )
    assert run(sys.executable, "-c", program).stderr == ""


def test_a_module_that_cannot_load_breaks_only_its_own_tools(serve, tmp_path):
    (tmp_path / "soundfile.py").write_text("raise ImportError('No module named soundfile')", encoding="utf-8")
    server = serve(env={"PYTHONPATH": str(tmp_path)})
    refusal = server.refusal("read_audio_analyze_file", file_path="a.wav")
    assert refusal["error"] == "missing_dependency"
    assert "toolcrib[audio]" in refusal["message"]
    assert server.call("read_verifier_status")["loaded_modules"] == ["verifier"]
