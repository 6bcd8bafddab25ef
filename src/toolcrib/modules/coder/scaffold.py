"""The tool that makes the files of a new project."""

import keyword
import re
import sys
import unicodedata
from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data, shipped_path
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.coder.source import language_named


@tool()
def read_coder_generate_framework(
    ctx: ReadContext,
    project_type: Annotated[str, Arg("web-api, cli-tool or library", max_length=60)],
    language: Annotated[str, Arg("python, typescript, go or rust (rust has no web-api)", max_length=40)],
    features: Annotated[
        list[str] | None, Arg("docker; for a Python web-api also fastapi, sqlalchemy and auth", max_length=20)
    ] = None,
    name: Annotated[str, Arg("The project's name", max_length=60)] = "my-project",
) -> Result:
    """The files of a small new project that builds and passes its own tests. Nothing is written to disk."""
    catalogue = load_data("coder", "scaffolds.toml")
    known_language = language_named(language) or language
    if known_language not in catalogue["languages"]:
        raise ToolError(
            "unsupported", f"There is no scaffold for {language!r}. Use: {', '.join(catalogue['languages'])}."
        )
    facts = catalogue["languages"][known_language]
    asked = "-".join(re.findall(r"[a-z]+", project_type.lower()))
    kind = next((key for key, others in catalogue["types"].items() if asked in (key, *others)), "")
    if kind not in facts["features"]:
        raise ToolError(
            "unsupported",
            f"There is no {project_type!r} scaffold for {known_language}. Use: {', '.join(facts['features'])}.",
        )
    chosen = {word for feature in features or () for word in feature.lower().replace(",", " ").split()}
    chosen -= {"test", "tests", "testing", "readme"}  # every scaffold has these
    offered = facts["features"][kind]
    if unknown := chosen - set(offered):
        raise ToolError(
            "invalid_arguments",
            f"A {known_language} {kind} has no feature {min(unknown)[:60]!r}. It takes: {', '.join(offered)}.",
        )
    names = _names(name, known_language, facts["reserved"])
    if names["name"] != name:
        ctx.notice(f"The project is named {names['name']}, which package tools accept.")
    return {
        "name": names["name"],
        "project_type": kind,
        "language": known_language,
        "features": sorted(chosen),
        "commands": facts["commands"],
        "files": _files(known_language, kind, chosen | {kind}, names),
    }


def _names(given: str, language: str, reserved: list[str]) -> dict[str, str]:
    plain = "".join(c for c in unicodedata.normalize("NFKD", given.strip()) if not unicodedata.combining(c))
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9 ._-]*", plain):
        raise ToolError(
            "invalid_arguments", "A name starts with a Latin letter, and holds only letters, digits, spaces and . _ -"
        )
    name = re.sub(r"[ .-]+", "-", plain.lower()).rstrip("-_")
    names = {"name": name, "package": name.replace("-", "_"), "word": re.sub("[-_]", "", name)}
    identifier = names["word" if language == "go" else "package"]
    is_python_s = language == "python" and (keyword.iskeyword(identifier) or identifier in sys.stdlib_module_names)
    if is_python_s or identifier in reserved:
        raise ToolError("invalid_arguments", f"`{identifier}` is already taken in {language}. Try {name}-app.")
    return names


def _files(language: str, kind: str, switches: set[str], names: dict[str, str]) -> list[dict[str, str]]:
    files = []
    for folder in (shipped_path("data", "coder", "scaffolds", language, part) for part in ("all", kind)):
        for template in sorted(folder.rglob("*.tmpl")):
            text = template.read_text(encoding="utf-8")
            content = re.sub(r"@@(\w+)@@", lambda slot: names[slot[1]], _choose_lines(text, switches))
            path = template.relative_to(folder).with_suffix("").as_posix()
            if content or not text:
                files.append(
                    {"path": path.replace("dot-", ".").replace("PACKAGE", names["package"]), "content": content}
                )
    return files


def _choose_lines(template: str, switches: set[str]) -> str:
    kept: list[str] = []
    conditions: list[bool] = []
    for line in template.splitlines(keepends=True):
        match line.split():
            case ["@@if", switch]:
                conditions.append(switch in switches)
            case ["@@else"]:
                conditions[-1] = not conditions[-1]
            case ["@@end"]:
                conditions.pop()
            case _ if all(conditions):
                kept.append(line)
    return "".join(kept)
