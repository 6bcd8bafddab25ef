"""The gate: whether a tool may run, by its prefix, the mode and the rules."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any, Literal

from toolcrib.core.frozen import frozen
from toolcrib.core.inventory import ToolSpec, inventory
from toolcrib.core.settings import MODES, Mode, Rules, load_settings


@frozen()
class Verdict:
    # `propose` and `deny` are the mode's refusals, which a person's approval answers; `forbid` is a rule's.
    action: Literal["run", "warn", "ask", "propose", "deny", "forbid"]
    message: str = ""


def matching_glob(globs: Iterable[str], names: tuple[str, ...]) -> str | None:
    return next((glob for glob in globs if any(fnmatchcase(name, glob.lower()) for name in names)), None)


def judge(spec: ToolSpec, mode: Mode, rules: Rules, names: tuple[str, ...] = ()) -> Verdict:
    """Judge one call. `names` are the tools that forwarded it: they can be denied, but allow nothing."""
    if mode == "permissive":
        return Verdict("run")
    names += spec.names
    if glob := matching_glob(rules.deny, names):
        return Verdict("forbid", f"Tool '{spec.name}' is denied by the rule '{glob}' in the config.")
    allowed = spec.permission == "read" or matching_glob(rules.allow, spec.names) is not None
    runs = allowed or mode == "interactive"
    if glob := matching_glob(rules.ask + (rules.project_ask if runs else ()), names):
        return Verdict("ask", f"Tool '{spec.name}' needs a person's approval, by the rule '{glob}'.")
    if allowed:
        return Verdict("run")
    if runs:
        return Verdict(
            "warn",
            f"⚠️ Tool '{spec.name}' has {spec.permission} permission — confirm this action is intended.",
        )
    return Verdict(
        "propose" if spec.permission == "write" else "deny",
        f"Tool '{spec.name}' has {spec.permission} permission, and auto mode runs only read_ tools.",
    )


def can_call_tool(name: str, context: Mapping[str, Any] | None = None) -> tuple[bool, str]:
    """Say whether a tool would run without a person's approval, with the warning or the reason.

    `context` may hold `mode` and the glob lists `allow`, `ask` and `deny`. Without a mode, the user's own
    settings apply.
    """
    context = context or {}
    if (spec := inventory().get(name)) is None:
        tools = load_settings().tools
        if (spec := tools.find(name)) is None:
            return False, tools.why_unknown(name)
    globs = {
        key: (context[key],) if isinstance(context[key], str) else tuple(context[key])
        for key in ("allow", "ask", "deny")
        if key in context
    }
    if "mode" in context:
        mode, rules = context["mode"], Rules(**globs)
    else:
        settings = load_settings(globs)
        mode, rules = settings.mode, settings.rules
    if mode not in MODES:
        return False, f"Mode '{mode}' is not one of {', '.join(MODES)}."
    verdict = judge(spec, mode, rules)
    return verdict.action in ("run", "warn"), verdict.message
