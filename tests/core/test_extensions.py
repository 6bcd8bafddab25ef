"""Modules from other packages: the worked example, really installed, and made-up packages that are broken."""

import json
import pkgutil
import shutil
import sys

import pytest
import uv

import toolcrib
import toolcrib.modules
from tests.support.programs import REPOSITORY, run
from tests.test_docs import samples
from toolcrib.core.errors import ToolError
from toolcrib.core.inventory import module_summaries
from toolcrib.core.settings import load_settings
from toolcrib.interfaces.cli.main import main
from toolcrib.interfaces.mcp.listing import listed_tools, startup_line
from toolcrib.server import approvals

EXAMPLE = REPOSITORY / "examples/changelog"
HEADER = '"""Made-up tools."""\nfrom typing import Annotated\nfrom toolcrib import *\n'
GREETING = '''
@tool()
def read_NAME_hello(ctx: ReadContext, who: Annotated[str, Arg("Whom")] = "you") -> Result:
    """Greet."""
    return {"hello": who}
'''


def configure(home, text):
    (home / "config.toml").write_text(text, encoding="utf-8")


def test_the_example_is_installed_enabled_and_called_through_the_gate(home, project, serve, cli, tmp_path, monkeypatch):
    copy, site = shutil.copytree(EXAMPLE, tmp_path / "example"), tmp_path / "site"
    installed = run(uv.find_uv_bin(), "pip", "install", "--python", sys.executable, "--target", site, copy)
    assert installed.returncode == 0, installed.stderr
    monkeypatch.setenv("PYTHONPATH", str(site))
    changelog = project / "CHANGELOG.md"
    changelog.write_bytes(b"## Unreleased\r\n\r\n- Gift cards\r\n\r\n## 1.0\r\n\r\n- Carts\r\n")

    (project / ".toolcrib.toml").write_text('extensions = ["changelog"]', encoding="utf-8")
    unasked = cli("call", "read_changelog_unreleased")
    assert "has not enabled it" in unasked.stdout
    assert "ignored extensions" in unasked.stderr

    with (site / "toolcrib_changelog/tools.py").open("a", encoding="utf-8") as source:
        source.write('print("A stray line must not reach the protocol", flush=True)')
    configure(home, samples("extending.md", "toml")[0])
    server = serve("--mode", "auto")
    listed = {tool["name"]: tool for tool in server.tools()}
    assert listed["read_changelog_unreleased"]["annotations"]["readOnlyHint"]
    assert server.call("read_changelog_unreleased") == {"entries": ["Gift cards"]}
    assert server.refusal("read_changelog_unreleased", limit=0)["error"] == "invalid_arguments"
    proposal = server.refusal("write_changelog_add", text="Refunds")["proposal_id"]
    assert b"Refunds" not in changelog.read_bytes()
    assert cli("approvals", "approve", proposal).returncode == 0
    assert changelog.read_bytes() == b"## Unreleased\r\n\r\n- Gift cards\r\n- Refunds\r\n\r\n## 1.0\r\n\r\n- Carts\r\n"


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder of installed packages, which this process forgets afterwards."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield tmp_path
    forget_packages()


def forget_packages():
    for name in [name for name in sys.modules if name.startswith(("made_up_", "toolcrib_changelog"))]:
        del sys.modules[name]


def write_package(site, name, code=GREETING, package=None):
    package = package or f"made_up_{name}"
    folder = site / f"{package}-project"
    (folder / package).mkdir(parents=True)
    (folder / package / "__init__.py").write_text(HEADER + code.replace("NAME", name), encoding="utf-8")
    entry = f'[project.entry-points."toolcrib.modules"]\n{name} = "{package}"'
    (folder / "pyproject.toml").write_text(entry, encoding="utf-8")
    info = folder / f"{package}-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {package}\nVersion: 1.0\n", encoding="utf-8")
    (info / "entry_points.txt").write_text(f"[toolcrib.modules]\n{name} = {package}\n", encoding="utf-8")
    return folder / package


def install(site, name, code=GREETING, package=None):
    folder = write_package(site, name, code, package)
    assert main(["inventory", str(folder.parent)]) == 0  # which also puts it on the path
    forget_packages()
    return folder


def test_every_built_in_module_has_its_entry_point():
    assert list(module_summaries()) == [found.name for found in pkgutil.iter_modules(toolcrib.modules.__path__)]


def test_the_examples_inventory_is_fresh_and_a_stale_one_is_noticed(site):
    assert main(["inventory", "--check", str(EXAMPLE)]) == 0
    folder = install(site, "demo")
    (folder / "__init__.py").write_text(HEADER + GREETING.replace("NAME", "demo_new"), encoding="utf-8")
    assert main(["inventory", "--check", str(folder.parent)]) == 1


def test_the_guides_tool_works(site, home, project, make_crib):
    install(site, "changelog", samples("extending.md", "python")[0])
    configure(home, 'extensions = ["Changelog"]')
    (project / "CHANGELOG.md").write_text("- Carts\n- Refunds\n", encoding="utf-8")
    assert make_crib().call("read_changelog_mentions", word="Ref") == {"lines": ["- Refunds"]}


def test_listing_imports_no_extension_and_a_built_in_call_looks_for_none(site, home, make_crib):
    install(site, "demo")
    configure(home, 'extensions = ["demo"]\nask = ["read_demo_*"]')
    crib = make_crib()
    crib.call("read_session_hook", hook_event_name="SessionStart")
    assert "extensions" not in vars(crib.runtime.settings.tools)
    assert "read_demo_hello" in [tool["name"] for tool in listed_tools(crib.runtime)]
    assert "made_up_demo" not in sys.modules


def test_the_exports_are_lazy():
    assert all(getattr(toolcrib, name) for name in toolcrib.__all__)
    program = "import sys, toolcrib; assert 'toolcrib.context' not in sys.modules"
    assert run(sys.executable, "-c", program).stderr == ""


def test_rules_halts_finding_and_the_choice_of_modules_cover_an_extension(site, home, make_crib):
    install(site, "demo")
    configure(home, 'extensions = ["demo"]')
    crib = make_crib()
    assert crib.call("read_tools_find", query="demo")["tools"][0]["name"] == "read_demo_hello"
    assert crib.call("read_tools_call", name="read_demo_hello", arguments={"who": "Ada"}) == {"hello": "Ada"}
    assert make_crib(modules=["demo"]).call("read_demo_hello") == {"hello": "you"}
    assert "--modules" in make_crib(modules=["memory"]).refusal("read_demo_hello")["message"]
    crib.call("write_verifier_renudge", target="read_demo_*", strategy="halt")
    assert crib.refusal("read_demo_hello")["error"] == "halted"
    for rule in ("read_demo_hello", "*_hello"):
        configure(home, f'extensions = ["demo"]\ndeny = ["{rule}"]')
        assert make_crib(mode="auto").refusal("read_demo_hello")["error"] == "permission_denied"
        assert not toolcrib.can_call_tool("read_demo_hello")[0]
    configure(home, 'extensions = ["demo"]\ndeny = ["write_memory_ad"]')
    with pytest.raises(ToolError, match="matches no tool"):
        load_settings()


def edited(**changes):
    def edit(path):
        built = json.loads(path.read_text(encoding="utf-8"))
        built["tools"][0] |= changes
        path.write_text(json.dumps(built), encoding="utf-8")

    return edit


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda path: path.unlink(), "holds no tool-inventory.json"),
        (lambda path: path.write_text("{", encoding="utf-8"), "can't be read"),
        (lambda path: path.write_text("[]", encoding="utf-8"), "not this module's inventory"),
        (lambda path: shutil.rmtree(path.parent), "not an installed package"),
        (lambda path: shutil.rmtree(path.parent.parent), "no package in toolcrib's environment"),
        (lambda path: install(path.parents[2], "bad", package="made_up_twin"), "more than one package"),
        (edited(description=None), "incomplete"),
        (edited(name="read_memory_search"), "must begin with read_bad"),
        (edited(name="write_bad_x", stands_for="read_memory_search"), "sets 'stands_for'"),
        (edited(source="toolcrib.modules.memory.reading"), "written for another module"),
        (edited(schema={"type": "object", "properties": {"who": {"type": "array"}}}), "malformed"),
        (edited(name="read_bad_hullo"), "the rule 'read_bad_hello' in the config matches no tool"),
    ],
)
def test_a_broken_extension_is_named_and_costs_only_itself(site, home, make_crib, capsys, damage, said):
    damage(install(site, "bad") / "tool-inventory.json")
    install(site, "good")
    configure(home, 'extensions = ["bad", "good"]\nask = ["read_bad_hello"]')
    crib = make_crib()
    assert said in startup_line(crib.runtime)
    assert said in crib.refusal("read_bad_hello")["message"]
    assert crib.call("read_good_hello") == {"hello": "you"}
    assert crib.call("read_memory_search", query="anything")["count"] == 0
    assert main(["extensions"]) == 1
    assert said in capsys.readouterr().err


def test_a_taken_name_stays_with_its_first_owner(site, home, make_crib):
    install(site, "xtrace", GREETING.replace("hello(", "search("))
    install(site, "one", GREETING.replace("NAME", "one_two"))
    install(site, "one_two")
    configure(home, 'extensions = ["xtrace", "one", "one_two"]')
    tools = make_crib().runtime.settings.tools
    assert [problem.partition("served: ")[2] for problem in tools.problems] == [
        "the module 'trace' has a tool read_xtrace_search already.",
        "the module 'one' has a tool read_one_two_hello already.",
    ]
    assert tools.find("read_xtrace_search").built_in


@pytest.mark.parametrize(
    ("code", "error", "said"),
    [
        ("import made_up_absent", "missing_dependency", "No module named 'made_up_absent'"),
        ("def (", "missing_dependency", "SyntaxError"),
        ("raise SystemExit(3)", "missing_dependency", "SystemExit"),
        ("", "unsupported", "out of date"),
        (GREETING.replace("who", "whom"), "unsupported", "out of date"),
        (GREETING.replace("who}", "1 / 0}"), "internal_error", "ZeroDivisionError"),
        (GREETING.replace('{"hello": who}', "None"), "internal_error", "TypeError"),
    ],
)
def test_broken_code_fails_its_own_call_and_names_its_package(site, home, make_crib, code, error, said):
    (install(site, "bad") / "__init__.py").write_text(HEADER + code.replace("NAME", "bad"), encoding="utf-8")
    configure(home, 'extensions = ["bad"]')
    refusal = make_crib().refusal("read_bad_hello")
    assert refusal["error"] == error
    assert said in refusal["message"]
    assert "made_up_bad 1.0" in refusal["message"]


@pytest.mark.parametrize(
    ("name", "code", "said"),
    [
        ("memory", GREETING, "a built-in module has that name"),
        ("demo", "", "it has no tool"),
        ("demo", GREETING.replace("ReadContext", "WriteContext"), "takes a ReadContext"),
        ("demo", GREETING.replace("def ", "async def "), "a plain function"),
        ("demo", GREETING.replace('Annotated[str, Arg("Whom")]', "str"), "describe 'who'"),
        ("demo", GREETING.replace("@tool()", "@tool(hook=True)"), "sets 'hook'"),
        ("demo", GREETING.replace("hello(", "h" * 30 + "("), "longer than 37"),
    ],
)
def test_an_author_is_told_what_is_wrong(site, capsys, name, code, said):
    folder = write_package(site, name, code)
    assert main(["inventory", str(folder.parent)]) == 1
    assert said in capsys.readouterr().err
    assert not (folder / "tool-inventory.json").exists()


def test_an_interrupted_approval_of_an_extensions_call_is_asked_again(site, home, make_crib):
    stops_once = (
        'RUNS.append(1)\n    if len(RUNS) == 1:\n        raise KeyboardInterrupt\n    return {"runs": len(RUNS)}'
    )
    install(
        site, "demo", "RUNS = []" + GREETING.replace("read_", "write_").replace('return {"hello": who}', stops_once)
    )
    configure(home, 'extensions = ["demo"]')
    auto = make_crib(mode="auto")
    name = auto.refusal("write_demo_hello")["proposal_id"]
    with pytest.raises(KeyboardInterrupt):
        approvals.approve(auto.runtime, name, auto.caller)
    with pytest.raises(ToolError, match="may have had its effect") as raised:
        approvals.approve(auto.runtime, name, auto.caller)
    assert approvals.approve(auto.runtime, name, auto.caller, raised.value.details["seen"]).body == {"runs": 2}
    assert approvals.waiting(auto.runtime, auto.caller, None) == []
