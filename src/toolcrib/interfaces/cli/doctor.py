"""`toolcrib doctor`: proves the main job with real server processes, and lists what is missing."""

import argparse
import asyncio
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast
from uuid import uuid4

from toolcrib import __version__
from toolcrib.core.errors import ToolError
from toolcrib.core.extras import install_command, remedy
from toolcrib.core.inventory import inventory
from toolcrib.core.settings import Settings
from toolcrib.interfaces.cli.common import Finding, add_gate_flags, printable
from toolcrib.interfaces.cli.store_checks import check_store
from toolcrib.interfaces.cli.team_checks import check_team
from toolcrib.interfaces.installers.wiring import check_clients
from toolcrib.server.loading import function_of
from toolcrib.server.runtime import Runtime
from toolcrib.store.records import Records, Scope

_FACT = "Invoices are numbered per calendar year"
_FIX = "Install the module in the project's environment"
_PATIENCE_S = 120
_USUAL_RUNTIME = (1, 32)


def add_doctor(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--full", action="store_true", help="check every record, however large the store is")
    add_gate_flags(parser)
    parser.set_defaults(run=_doctor)


def _doctor(args: argparse.Namespace) -> int:
    print(f"toolcrib {__version__}, Python {sys.version.split()[0]}")
    has_failed = False
    with Runtime.start(vars(args)) as runtime:
        for verdict, finding in _findings(runtime, args.full):
            print(f"{verdict:<8} {printable(finding)}", flush=True)
            has_failed |= verdict == "FAILED"
    print("Something essential failed: see above." if has_failed else "Everything essential works.")
    return int(has_failed)


def _findings(runtime: Runtime, full: bool) -> Iterator[Finding]:
    if runtime.settings.server:  # a laptop needs no model, and stores nothing itself
        yield from check_team(runtime)
    else:
        yield from check_store(runtime, full)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            scratch = _Scratch(Path(folder), runtime.settings)
            yield _tried(scratch.fetch_model, "missing")
            yield from map(_tried, (scratch.write_and_kill, scratch.recall, scratch.refuse_in_auto))
    yield from check_clients()
    yield from (("missing", advice) for advice in _missing_parts(runtime.settings))


def _tried(step: Callable[[], str], if_not: str = "FAILED") -> Finding:
    try:
        return "ok", step()
    except ToolError as problem:
        return if_not, problem.message


class _Scratch:
    """A home of its own, with the user's embedder and nothing else of theirs."""

    def __init__(self, home: Path, settings: Settings) -> None:
        self._home = home
        self._settings = settings
        self._flags = {"store": str(home / "scratch.db"), "offline": settings.offline} | {
            name: getattr(settings, name) for name in ("embedder", "embed_url", "embed_key")
        }
        self._failure = ""

    def fetch_model(self) -> str:
        with Runtime.start(self._flags | {"home": self._home}, self._home) as runtime:
            recall = runtime.recall
            try:
                recall.embed_pending(lambda done, total: None)
            except ToolError as problem:
                raise ToolError(problem.code, f"{problem.message} Until then, search uses keywords alone.") from problem
            name = recall.status(Records(runtime.database, Scope("", "", ""))).embedder
            return f"Embedder: {name}{'' if name == 'none' or self._settings.embed_url else _onnx_runtime()}"

    def write_and_kill(self) -> str:
        failed = subprocess.run([sys.executable, "-c", "import not_installed"], capture_output=True, encoding="utf-8")
        self._failure = failed.stderr
        with self._server("interactive") as call:
            logged = call("write_xtrace_log_error", command="python app.py", error_output=self._failure)
            call("write_xtrace_resolve", id=logged.get("id"), root_cause="It is not installed", resolution=_FIX)
            stored = call("write_memory_add", text=_FACT)
        return _expect(
            stored.get("status") == "stored", stored, "A server stored a failure, its fix and a fact, and was killed"
        )

    def recall(self) -> str:
        with self._server("interactive") as call:
            found = [
                call("read_memory_search", query="invoice numbering"),
                call("read_xtrace_search", keyword=self._failure),
            ]
        return _expect(
            _FACT in str(found[0]) and _FIX in str(found[1]), found, "A second server recalled the fact and the fix"
        )

    def refuse_in_auto(self) -> str:
        with self._server("auto") as call:
            refusal = call("write_memory_add", text="Written while nobody watched")
        return _expect(refusal.get("error") == "permission_denied", refusal, "Auto mode refused a write")

    @contextmanager
    def _server(self, mode: str) -> Iterator[Callable[..., dict[str, Any]]]:
        environment = {key: value for key, value in os.environ.items() if not key.startswith("TOOLCRIB_")}
        environment |= {
            f"TOOLCRIB_{key.upper()}": value for key, value in self._flags.items() if isinstance(value, str)
        }
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "toolcrib", "--mode", mode, *["--offline"] * self._settings.offline],
            cwd=self._home,
            env=environment | {"TOOLCRIB_HOME": str(self._home)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        ) as process:
            watchdog = threading.Timer(_PATIENCE_S, process.kill)
            watchdog.start()
            try:
                client = {"name": "doctor", "version": __version__}
                _request(process, "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
                yield lambda tool, **arguments: json.loads(
                    _request(process, "tools/call", name=tool, arguments=arguments)["content"][0]["text"]
                )
            finally:
                watchdog.cancel()
                process.kill()


def _request(process: "subprocess.Popen[str]", method: str, **params: Any) -> Any:
    stdin, stdout, stderr = (cast(IO[str], pipe) for pipe in (process.stdin, process.stdout, process.stderr))
    request = {"jsonrpc": "2.0", "id": str(uuid4()), "method": method, "params": params}
    try:
        print(json.dumps(request), file=stdin, flush=True)
        result = json.loads(stdout.readline())["result"]
        if method == "initialize":
            print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=stdin, flush=True)
    except (OSError, ValueError, KeyError) as problem:
        process.kill()
        raise ToolError("upstream_error", f"The server did not answer {method}: {stderr.read()[-2000:]}") from problem
    return result


def _expect(held: bool, seen: object, claim: str) -> str:
    if not held:
        raise ToolError("internal_error", f"Not so: {claim}. The answer was {seen}")
    return claim


def _onnx_runtime() -> str:
    import onnxruntime

    is_older = tuple(map(int, onnxruntime.__version__.split(".")[:2])) < _USUAL_RUNTIME
    return f", on ONNX Runtime {onnxruntime.__version__}{', an older one for systems like this' * is_older}"


def _missing_parts(settings: Settings) -> Iterator[str]:
    broken = {}
    for source, module in {spec.source: spec.module for spec in inventory().values()}.items():
        try:
            importlib.import_module(source)
        except (ImportError, OSError) as problem:
            broken[module] = problem
    for module, cause in broken.items():
        yield f"The {module} module ({cause}). {remedy(module, cause)}"
    yield from settings.tools.problems
    for spec in settings.tools.specs.values():
        if not spec.built_in:
            try:
                function_of(spec, settings.tools)
            except ToolError as problem:
                yield problem.message
    if "sensory" not in broken and not _has_browser(settings):
        yield f"Chrome or Chromium, for pages built by script. Run: {sys.executable} -m playwright install chromium"
    if not (settings.server or importlib.util.find_spec("psycopg")):
        yield f"The PostgreSQL driver, for a team's store. Run: {install_command('postgres')}"
    if not importlib.util.find_spec("Stemmer"):
        yield "PyStemmer, which has no wheel for this Python. The same stemmer runs in Python, and indexing is slower."
    if not shutil.which("git"):
        yield "git, without which each folder is a project of its own. Install it from git-scm.com."
    if not shutil.which("tesseract"):
        yield "tesseract, for text in images. Run: apt install tesseract-ocr, or brew install tesseract"


def _has_browser(settings: Settings) -> bool:
    from toolcrib.access.browser.launch import is_installed

    try:
        return asyncio.run(is_installed(settings.browser))
    except ToolError:
        return False
