"""Sets up .venv from the lock file when need be, then becomes a program in it. Needs only Python itself."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
# An update replaces a plugin's folder, so a plugin builds in the one that Claude Code keeps for its data.
IS_PLUGIN = "CLAUDE_PLUGIN_ROOT" in os.environ and Path(os.environ["CLAUDE_PLUGIN_ROOT"]).resolve() == CHECKOUT
BUILD_FOLDER = Path((IS_PLUGIN and os.environ.get("CLAUDE_PLUGIN_DATA")) or CHECKOUT)
ENVIRONMENT = BUILD_FOLDER / ".venv"
BOOTSTRAP = BUILD_FOLDER / ".bootstrap"


def run_toolcrib(*words: str, stdin: "bytes | None" = None) -> None:
    """Become `toolcrib WORDS`, followed by this script's own arguments. `stdin` is what has been read already."""
    arguments = [*words, *sys.argv[1:]]
    if arguments == ["--version"]:
        source = (CHECKOUT / "src" / "toolcrib" / "core" / "version.py").read_text(encoding="utf-8")
        print("toolcrib", re.findall(r'__version__ = "(.+)"', source)[0])
        return
    run_module("toolcrib", arguments, stdin=stdin)


def run_module(module: str, arguments: "list[str]", development: bool = False, stdin: "bytes | None" = None) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"toolcrib needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    if not _is_ready(development):
        with _one_at_a_time():
            if not _is_ready(development):
                _build(development)
    # -P keeps the user's folder off the import path.
    command = [str(_program(ENVIRONMENT, "python")), "-P", "-m", module, *arguments]
    if os.name == "nt" or stdin is not None:  # on Windows, exec would detach the program from its caller
        sys.exit(subprocess.run(command, input=stdin).returncode)
    os.execv(command[0], command)


def _program(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if os.name == "nt" else environment / "bin" / name


def _marker(development: bool) -> Path:
    """Named after what the environment was built from, so that a new lock file or a move builds it again."""
    digest = hashlib.sha256((CHECKOUT / "uv.lock").read_bytes() + os.fsencode(CHECKOUT)).hexdigest()[:16]
    return ENVIRONMENT / f"ready-{digest}{'-dev' * development}"


def _is_ready(development: bool) -> bool:
    return _marker(development).exists() and _program(ENVIRONMENT, "python").exists()


@contextmanager
def _one_at_a_time() -> "Iterator[None]":
    """A client starts the server and its hooks together. SQLite is the standard library's portable file lock."""
    import sqlite3

    BOOTSTRAP.mkdir(parents=True, exist_ok=True)
    lock = sqlite3.connect(BOOTSTRAP / "lock", timeout=1800)
    lock.execute("BEGIN EXCLUSIVE")
    try:
        yield
    finally:
        lock.close()


def _build(development: bool) -> None:
    print(f"toolcrib: setting up {ENVIRONMENT}", file=sys.stderr, flush=True)
    uv = shutil.which("uv") or _own_uv()
    sync = [
        uv,
        "sync",
        "--frozen",
        "--inexact",
        "--compile-bytecode",
        "--project",
        CHECKOUT,
        "--python",
        sys.executable,
    ]
    if development:
        _step(*sync, "--all-extras")
    elif not _succeeds(*sync, "--no-dev", "--all-extras"):
        _build_in_parts(uv, [*sync, "--no-dev", "--no-install-package", "onnxruntime"])
    # Where Python may not write bytecode itself, every start and every hook would compile the source again.
    _step(_program(ENVIRONMENT, "python"), "-I", "-m", "compileall", "-q", CHECKOUT / "src")
    for stale in ENVIRONMENT.glob("ready-*"):
        stale.unlink()
    for marker in {_marker(False), _marker(development)}:
        marker.touch()


def _build_in_parts(uv: object, sync: "list[object]") -> None:
    """Where some package has no wheel and can't be built, only what needs it is left out."""
    import tomllib

    print("toolcrib: not everything installs on this system, so each part is tried by itself.", file=sys.stderr)
    _step(*sync)
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lost = [
        f"the {extra} module"
        for extra in project["optional-dependencies"]
        if extra != "all" and not _succeeds(*sync, "--extra", extra)
    ]
    # Not from the lock file, since an older version may have a wheel for this system.
    runtimes = [each for each in project["dependencies"] if each.startswith("onnxruntime")]
    if not _succeeds(uv, "pip", "install", "--python", ENVIRONMENT, "--only-binary", ":all:", *runtimes):
        lost.append("search by meaning (keywords still work)")
    if lost:
        print(f"toolcrib: set up without {', '.join(lost)}. To try again, delete {ENVIRONMENT}.", file=sys.stderr)


def _own_uv() -> Path:
    folder = BOOTSTRAP / "uv"
    if not _program(folder, "uv").exists():
        _step(sys.executable, "-I", "-m", "venv", "--clear", folder)
        _step(_program(folder, "python"), "-I", "-m", "pip", "install", "--quiet", "uv")
    return _program(folder, "uv")


def _step(*command: object) -> None:
    if not _succeeds(*command):
        failed = " ".join(map(str, command))
        sys.exit(f"toolcrib: set-up failed at `{failed}`. Mend what it reports above, and run this again.")


def _succeeds(*command: object) -> bool:
    # Stdin and stdout belong to the protocol.
    environment = {key: value for key, value in os.environ.items() if key != "VIRTUAL_ENV"}
    environment["UV_PROJECT_ENVIRONMENT"] = str(ENVIRONMENT)
    words = [str(word) for word in command]
    return not subprocess.call(words, stdin=subprocess.DEVNULL, stdout=sys.stderr, env=environment)
