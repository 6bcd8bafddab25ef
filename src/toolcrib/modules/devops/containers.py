"""Explains a Docker or Podman failure from its log."""

from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.limits import ERROR_OUTPUT_CHARS, QUERY_CHARS
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.devops.engines import engine_named, mentions_podman
from toolcrib.modules.devops.log_rules import Diagnosis, diagnose

_OTHER_MATCHES = 5


@tool()
def read_devops_container_debug(
    ctx: ReadContext,
    error_log: Annotated[
        str, Arg("The output of the failed command, or the container's log", max_length=ERROR_OUTPUT_CHARS)
    ],
    runtime: Annotated[str | None, Arg("docker or podman; told from the log if left out", max_length=100)] = None,
    context: Annotated[str, Arg("The command that was run, or other output", max_length=QUERY_CHARS)] = "",
) -> Result:
    """Explain a Docker, Podman or Compose failure: root cause, fix and the log line that shows it.
    root_cause is null when no rule matches."""
    engine = engine_named(runtime) if runtime else "podman" if mentions_podman(error_log + context) else "docker"
    found = diagnose("containers.toml", error_log)
    if not found and (found := diagnose("containers.toml", context)):
        ctx.notice("No rule matched error_log; the matching line is from context.")
    if not found:
        ctx.notice(
            f"No rule matches this log. `{engine} logs CONTAINER` and `{engine} inspect CONTAINER` show more; "
            "for an error of the program inside, use read_coder_debug."
        )
        return {"runtime": engine, "root_cause": None, "fix": None, "matching_line": None, "other_matches": []}
    by_line: dict[int, Diagnosis] = {}
    for diagnosis in found:
        if not (by_line and diagnosis.rule.get("last_resort")):
            by_line.setdefault(diagnosis.line_number, diagnosis)
    first, *others = (_explained(diagnosis, engine) for diagnosis in by_line.values())
    return {"runtime": engine, **first, "other_matches": others[:_OTHER_MATCHES]}


def _explained(diagnosis: Diagnosis, engine: str) -> Result:
    fix = f"fix_{engine}" if f"fix_{engine}" in diagnosis.rule else "fix"
    return {
        "rule": diagnosis.rule["id"],
        "root_cause": diagnosis.wording("cause", engine=engine),
        "fix": diagnosis.wording(fix, engine=engine),
        "matching_line": diagnosis.line,
        "line_number": diagnosis.line_number,
    }
