"""Kinds that exist only in tests."""

import re
import shutil
import sys
from typing import TypedDict

from tests.support.programs import REPOSITORY, run
from toolcrib.kinds import KINDS
from toolcrib.kinds.kind import Kind, Section
from toolcrib.store.changes import open_change
from toolcrib.store.layouts import LAYOUTS, Link
from toolcrib.store.records import Records, Scope


class Diary(TypedDict, total=False):
    title: str
    entries: list[str]
    files: list[str]
    about: str


DIARY = Kind(
    name="diary",
    plural="diaries",
    id_format="diary-{:03d}",
    schema=Diary,
    private=True,
    passages=lambda fields: [fields["title"], *fields["entries"]],
    running=("entries", "files"),
    links=(Link("files", "name"), Link("about", "record")),
    brief=Section("Diary", 0, lambda records, _: records.newest("diary", 1)),
    title="title",
)


def declare(monkeypatch, kind):
    """Add a kind to this process for one test."""
    for registry in (KINDS, LAYOUTS):
        monkeypatch.setitem(registry, kind.name, kind)


def records_of(crib):
    return Records(crib.runtime.database, Scope(crib.caller.project, crib.caller.author, crib.caller.session))


def changing(crib):
    return open_change(crib.runtime.database, records_of(crib).scope, "test")


_MANUAL = (REPOSITORY / "docs" / "kinds.md").read_text(encoding="utf-8")
_DECLARATION, _USE = re.findall(r"```python\n(.*?)```", _MANUAL, re.DOTALL)
_WRITER = """
from pathlib import Path
from types import SimpleNamespace

from toolcrib.kinds.incident import INCIDENT
from toolcrib.server.runtime import Runtime
from toolcrib.store.changes import open_change
from toolcrib.store.records import Records, Scope

with Runtime.start({{}}, Path.cwd()) as runtime:
    caller, database = runtime.local_caller("api"), runtime.database
    scope = Scope(caller.project, caller.author, caller.session)
    ctx = SimpleNamespace(change=lambda: open_change(database, scope, "test"), records=Records(database, scope))
    exec({use!r})
"""


def checkout_with_incidents(folder):
    """Copy the source, and add the manual's kind as the manual says. Gives the environment that runs the copy."""
    for name in ("src", "data", "dashboard", "scripts", "skills"):
        shutil.copytree(REPOSITORY / name, folder / name)
    for name in ("dashboard.html", "pyproject.toml"):
        shutil.copy(REPOSITORY / name, folder)
    (folder / "docs").mkdir()
    (folder / "src/toolcrib/kinds/incident.py").write_text(_DECLARATION, encoding="utf-8")
    env = {"PYTHONPATH": str(folder / "src")}
    run(sys.executable, "scripts/generate.py", "memory", cwd=folder, env=env, check=True)
    return env


def write_incident(project, env, then=""):
    """Run the manual's example of use."""
    done = run(sys.executable, "-c", _WRITER.format(use=_USE + then), cwd=project, env=env)
    assert done.returncode == 0, done.stderr
