"""Checks a compose file, together with the files that it draws on."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.devops.compose_consistency import inconsistencies, is_set, services_of
from toolcrib.modules.devops.compose_file import ComposeFile, Place, Problem, entries, mapping, merged, without
from toolcrib.modules.devops.compose_hazards import hazards
from toolcrib.modules.devops.compose_spec import check_shape
from toolcrib.modules.devops.compose_variables import is_unknown

_MOST_BYTES = 500_000
_MOST_FILES = 50
_MOST_FINDINGS = 200
_SEVERITIES = ("error", "critical", "high", "medium", "low")
_USUAL_NAMES = ("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml")  # in Compose's order
_DEFINES_NOTHING = Problem((), "no-services", "The file defines nothing.", "Add `services:`.")
_VARIANT = re.compile(r"((?:docker-)?compose)[.-][\w.-]+\.ya?ml")


@tool(outside=True)
def read_devops_compose_check(
    ctx: ReadContext,
    file_path: Annotated[str, Arg("A compose file, or its folder", max_length=4096)],
) -> Result:
    """Check a compose file for what `docker compose config` refuses, and for what it lets through: a host port used
    twice, a secret in plain text, an exposed database. Each finding has its line, severity and fix."""
    path = ctx.files.resolve(file_path)
    if os.path.isdir(path):  # noqa: PTH112 - pathlib's raises for a long name
        path = next((path / name for name in _USUAL_NAMES if (path / name).exists()), path / _USUAL_NAMES[0])
    file = ComposeFile.read(ctx.files.read_text(str(path), _MOST_BYTES))
    problems = list(file.problems)
    if file.content is not None:
        problems += check_shape("file", file.content, ())
    elif not problems:
        problems.append(_DEFINES_NOTHING)
    if isinstance(file.content, dict):
        problems += _Project(ctx, path, file).problems()
    if file.required:
        ctx.notice(f"Compose stops unless these are set in the shell or in .env: {', '.join(sorted(file.required))}.")
    found = {(each.line or file.line_of(each.place), each.rule, each.message): each for each in problems}
    ordered = sorted(found, key=lambda key: (_SEVERITIES.index(found[key].severity), key[0]))
    if len(ordered) > _MOST_FINDINGS:
        ctx.notice(f"Only the {_MOST_FINDINGS} gravest of {len(ordered):,} findings are listed.")
    counts = Counter(each.severity for each in found.values())
    return {
        "valid": not counts["error"],
        "findings": [
            {"line": key[0], "rule": key[1], "severity": found[key].severity, "message": key[2], "fix": found[key].fix}
            for key in sorted(ordered[:_MOST_FINDINGS], key=lambda key: key[0])
        ],
        "counts": {severity: counts[severity] for severity in _SEVERITIES},
    }


class _Project:
    """The file with what it includes, extends and overrides. Of the others, only errors are reported."""

    def __init__(self, ctx: ReadContext, path: Path, file: ComposeFile) -> None:
        self._ctx, self._path, self._file = ctx, path, file
        self._read: dict[Path, Any] = {path: file.content}
        self._replaces = {path: file.replaces}
        self._problems: list[Problem] = []
        self._included: set[Path] = set()
        self._is_whole = True

    def problems(self) -> list[Problem]:
        own = self._file.content
        project = self._with_includes(self._path, (), ())
        project = effective = merged(self._base(), project)
        if self._path.name in _USUAL_NAMES and (override := self._beside(f"{self._path.stem}.override")):
            over = self._with_includes(override, (), ())
            effective = merged(without(project, self._replaces.get(override, ())), over, base_first=True)
            # A secret or an open port is in this file even where the override replaces it.
            project = merged(over, project)
        if not own.keys() - {"version"}:
            self._problems.append(_DEFINES_NOTHING)
        for name, service in services_of(own).items():
            self._named_files(name, service)
        for problem in inconsistencies(effective, self._is_whole):
            if self._is_own(problem.place):
                self._problems.append(problem)
            elif problem.severity == "error":
                place = problem.place if problem.place[:2] in self._file.lines else ("include",)
                message = f"With the files that are read along with this one: {problem.message}"
                self._problems.append(problem._replace(place=place, message=message))
        return self._problems + [each for each in hazards(project) if self._is_own(each.place)]

    def _is_own(self, place: Place) -> bool:
        return place[:4] in self._file.lines or (len(place) > 3 and place[3] == 0 and place[:3] in self._file.lines)

    def _beside(self, stem: str) -> Path | None:
        return next(filter(Path.is_file, (self._path.with_name(stem + ending) for ending in (".yaml", ".yml"))), None)

    def _base(self) -> Any:
        """`compose.prod.yaml` is read over `compose.yaml`, unless it is whole by itself."""
        variant = _VARIANT.fullmatch(self._path.name)
        own = self._file.content
        leans = any(each.rule.startswith(("undefined", "no-image")) for each in inconsistencies(own))
        if not (variant and (leans or ".override." in self._path.name) and (base := self._beside(variant[1]))):
            return None
        self._ctx.notice(f"It was checked as an override of {base.name}.")
        return without(self._with_includes(base, (), ()), self._file.replaces)

    def _other(self, path: Path, place: Place) -> Any:
        if path not in self._read:
            self._read[path] = None
            try:
                if len(self._read) > _MOST_FILES:
                    raise ToolError("too_large", f"Only {_MOST_FILES} files are read.")
                other = ComposeFile.read(self._ctx.files.read_text(str(path), _MOST_BYTES))
                self._read[path], self._replaces[path] = other.content, other.replaces
                if fault := next(iter([*other.problems, *check_shape("file", other.content, ())]), None):
                    line = fault.line or other.line_of(fault.place)
                    message = f"{path.name}, line {line}: {fault.message}"
                    self._problems.append(fault._replace(place=place, message=message, line=0))
            except ToolError as problem:
                if problem.code == "not_found":
                    self._problems.append(Problem(place, "missing-file", problem.message, "Correct the path."))
                self._unread(path.name, problem.message)
        return self._read[path]

    def _unread(self, name: str, why: str) -> None:
        self._is_whole = False
        self._ctx.notice(f"{name[:200]} was not read, so undefined names are not reported. {why}")

    def _linked(self, name: Any, beside: Path) -> Path | None:
        if not isinstance(name, str) or is_unknown(name) or re.match(r"\w+://|git@", name):
            self._unread(str(name), "It is remote, or named by a variable.")
            return None
        return Path(os.path.normpath(beside.parent / name))

    def _with_includes(self, path: Path, place: Place, through: tuple[Path, ...]) -> Any:
        if path in through:
            self._problems.append(Problem(place, "include-cycle", f"{path.name} includes itself.", "Remove that."))
            return None
        content = dict(mapping(self._other(path, place)))
        if services := services_of(content):
            content["services"] = content["services"] | {
                name: self._extended(path, name, place, ()) for name in services
            }
        for at, include in entries(content.get("include")):
            for _, name in entries(include.get("path") if isinstance(include, dict) else include):
                if (file := self._linked(name, path)) and (file not in self._included or file in (*through, path)):
                    self._included.add(file)
                    content = merged(self._with_includes(file, place or ("include", at), (*through, path)), content)
        return content

    def _extended(self, path: Path, name: str, place: Place, through: tuple[tuple[Path, str], ...]) -> Any:
        service = mapping(self._other(path, place), "services", name)
        extends = service.get("extends")
        base = extends.get("service") if isinstance(extends, dict) else extends
        if not isinstance(base, str) or is_unknown(base):
            return service
        place = place or ("services", name, "extends")
        file = self._linked(mapping(extends)["file"], path) if "file" in mapping(extends) else path
        if file is None or self._other(file, place) is None:
            return service
        if (file, base) in (*through, (path, name)) or len(through) > _MOST_FILES:
            self._problems.append(Problem(place, "dependency-cycle", f"{name} extends itself.", "Remove that."))
        elif base not in mapping(self._read[file], "services"):
            message = f"{name} extends {base[:80]!r}, which is not in {file.name}."
            self._problems.append(Problem(place, "undefined-service", message, "Name a service of that file."))
        else:
            inherited = self._extended(file, base, place, (*through, (path, name)))
            replaced = [each[2:] for each in self._replaces[path] if each[:2] == ("services", name) and each[2:]]
            return merged(without(inherited, replaced), service)
        return service

    def _named_files(self, name: str, service: dict[str, Any]) -> None:
        build = service.get("build")
        wanted: list[tuple[Place, Any]] = [(("build",), build.get("context") if isinstance(build, dict) else build)]
        for key in ("env_file", "label_file"):
            for at, item in entries(service.get(key)):
                if is_set(mapping(item).get("required", True)):
                    wanted.append(((key, at), item.get("path") if isinstance(item, dict) else item))
        for place, file in wanted:
            if isinstance(file, str) and not is_unknown(file) and not re.match(r"\w+://|git@|github\.com/|~", file):
                # Only whether it is there, and only in a folder that the gate admits: an env file is never opened.
                target = self._path.parent / file
                try:
                    self._ctx.files.resolve(str(target.parent))
                except ToolError:
                    continue
                if not (file or place[0] == "build") or not os.path.lexists(target):
                    severity = "high" if place[0] == "build" or service.get("profiles") else "error"
                    fix = "Create it, or correct the path." + " Or set `required: false`." * (place[0] == "env_file")
                    message = f"{name}'s {place[0]} {file[:200]} does not exist."
                    self._problems.append(Problem(("services", name, *place), "missing-file", message, fix, severity))
