"""Explains a network fault from its symptom, and from a probe of the URL."""

from dataclasses import asdict
from typing import Annotated

from toolcrib.access.probe import probe
from toolcrib.context import ReadContext
from toolcrib.core.limits import QUERY_CHARS
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.devops.log_rules import Diagnosis, diagnose

_MOST_RULES = 3


@tool(outside=True)
def read_devops_network_troubleshoot(
    ctx: ReadContext,
    symptom: Annotated[str, Arg("The error message, or what goes wrong", max_length=QUERY_CHARS)],
    url: Annotated[str, Arg("An http or https URL to probe from this machine", max_length=8000)] = "",
    timeout: Annotated[float, Arg("Seconds for each step of the probe", minimum=0.1, maximum=15)] = 5,
) -> Result:
    """List the likely causes of a network symptom, each with a check and a fix. With url, also try DNS, TCP,
    TLS and HTTP in turn, and name the step that fails."""
    result: Result = {}
    observed: list[Diagnosis] = []
    if url.strip():
        steps = probe(ctx.reach, url, timeout)
        failed = None if steps[-1].ok else steps[-1]
        result = {"failed_step": failed and failed.step, "steps": [asdict(step) for step in steps]}
        if failed:
            observed = diagnose("network.toml", failed.detail)[:1]
        else:
            ctx.notice("Every step works from this machine, so look at the failing client's own network and settings.")
    described = diagnose("network.toml", symptom)
    specific = [each for each in described if not each.rule.get("last_resort")]
    basis = {each.rule["id"]: (each, "probe") for each in observed}
    for each in specific or described:
        basis.setdefault(each.rule["id"], (each, "symptom"))
    causes = [
        {**cause, "layer": diagnosis.rule["layer"], "rule": diagnosis.rule["id"], "based_on": source}
        for diagnosis, source in list(basis.values())[:_MOST_RULES]
        for cause in diagnosis.rule["causes"]
    ]
    if not causes:
        ctx.notice(
            "No rule matches this symptom. Paste the exact error message" + ("." if result else ", or give a url.")
        )
    return result | {"likely_causes": causes}
