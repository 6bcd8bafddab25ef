"""Ways to observe toolcrib from outside, shared by the script that pins a release and the tests that check it."""

import json
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from tests.support.programs import TOOLCRIB
from tests.support.stdio import StdioServer

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/interface.json"))
IDENTITY = {"TOOLCRIB_AUTHOR": "ada", "TOOLCRIB_PROJECT": "shop"}
CLIENTS = ("claude-code", "opencode")
CLIENT_VARIABLES = ("XDG_", "CLAUDE", "OPENCODE")


def load(path, **places):
    """A pinned file's text, with this machine's paths where `@NAME@` stands."""
    text = path.read_text(encoding="utf-8")
    for name, place in places.items():
        text = text.replace(f"@{name.upper()}@", Path(place).as_posix())
    return text


def key_paths(value, path=""):
    """Each key of a result with its JSON type, such as `results[].id: str`. A null tells only that the key is there."""
    found = {path} - {""}
    if isinstance(value, dict):
        found.update(*(key_paths(item, f"{path}.{key}".lstrip(".")) for key, item in value.items()))
    elif isinstance(value, list):
        found.update(*(key_paths(item, f"{path}[]") for item in value))
    elif value is not None:
        found.add(f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}")
    return found


def shape(value):
    """The key paths, without those that a longer one implies."""
    paths = key_paths(value)
    return sorted(p for p in paths if not any(other.startswith((f"{p}.", f"{p}[", f"{p}:")) for other in paths))


def lost(old, new, path=""):
    """What `old` holds and `new` doesn't. Objects may gain keys; lists keep their length and order."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [loss for key in old for loss in lost(old[key], new.get(key, "<absent>"), f"{path}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [loss for n, pair in enumerate(zip(old, new, strict=True)) for loss in lost(*pair, f"{path}[{n}]")]
    return [] if old == new else [f"{path}: {old!r} became {new!r}"]


# One process answers every --help, since a process for each would take most of a minute.
_HELP = """
import contextlib, io, json, re, runpy, sys

def visit(words):
    sys.argv = ["toolcrib", *words, "--help"]
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
        runpy.run_module("toolcrib", run_name="__main__")
    pages[" ".join(words)] = out.getvalue()
    for name in re.findall(r"(?m)^    ([a-z][a-z-]*)(?:  |$)", out.getvalue()):
        if len(words) < 2:
            visit([*words, name])

pages = {}
visit([])
print(json.dumps(pages))
"""


def command_line(run):
    """Each command and subcommand, with the flags and the choices that its help lists."""
    done = run(TOOLCRIB[0], "-c", _HELP, env={"COLUMNS": "400", "NO_COLOR": "1"})
    assert done.returncode == 0, done.stderr
    commands = {}
    for command, page in json.loads(done.stdout).items():
        flags = [re.findall(r"(?<!\S)--?[a-z][\w-]*", line) for line in re.findall(r"(?m)^  (-.*?)(?:  |$)", page)]
        choices = [group.split(",") for group in re.findall(r"\{([\w,-]+)\}", page)]
        commands[command] = sorted({word for group in flags + choices for word in group})
    return commands


# For each mode, the tools among its arguments that `can_call_tool` lets run.
VERDICTS = """
import json, sys
from toolcrib import can_call_tool

modes = ("auto", "interactive", "permissive")
print(json.dumps({mode: [name for name in sys.argv[1:] if can_call_tool(name, {"mode": mode})[0]] for mode in modes}))
"""


def configured(project, home, files):
    """A server that takes its settings from a config.toml and a project's .toolcrib.toml alone."""
    start = project / "configured"
    for folder, name in ((home, "config.toml"), (start, ".toolcrib.toml")):
        folder.mkdir(exist_ok=True)
        (folder / name).write_text(files[name], encoding="utf-8")
    return StdioServer((), start, env={"TOOLCRIB_HOME": str(home)})


@contextmanager
def dashboard(cwd):
    """A running dashboard, as `ask(path, body)`, which gives the reply's text."""
    command = [*TOOLCRIB, "dashboard", "--no-open", "--port", "0"]
    with subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            url = urlsplit(re.search(r"http://\S+", process.stdout.readline())[0])
            token = (url.fragment or url.query).rpartition("=")[2]

            def ask(path, body=None):
                data = None if body is None else json.dumps(body).encode()
                request = Request(f"http://{url.netloc}{path}", data, {"Authorization": f"Bearer {token}"})
                with build_opener(ProxyHandler({})).open(request, timeout=60) as reply:
                    return reply.read().decode()

            yield ask
        finally:
            process.terminate()
