"""Says how to get an optional part that is not installed."""

import json
import shlex
import sys

from toolcrib.core.errors import ToolError

_NOT_EVERYWHERE = ("ast_grep_py", "html_to_markdown", "playwright")


def install_command(extra: str) -> str:
    """The command that adds an extra, from wherever this copy of toolcrib came."""
    from importlib import metadata

    distribution = metadata.distribution("toolcrib")
    named = f"toolcrib[{extra}]" if extra in distribution.metadata.get_all("Provides-Extra", []) else "toolcrib"
    source = json.loads(distribution.read_text("direct_url.json") or "{}")
    if "url" in source:
        named += f" @ {'git+' if 'vcs_info' in source else ''}{source['url']}"
    python = shlex.quote(sys.executable) if sys.platform != "win32" else f'"{sys.executable}"'
    by_uv = (distribution.read_text("INSTALLER") or "").strip() == "uv"
    return f'uv pip install --python {python} "{named}"' if by_uv else f'{python} -m pip install "{named}"'


def remedy(extra: str, problem: Exception) -> str:
    """Installing the extra again is no use where it leaves a package out for want of a wheel."""
    advice = f"Run: {install_command(extra)}"
    if getattr(problem, "name", None) in _NOT_EVERYWHERE:
        return f"That package has no wheel for some systems, which docs/platforms.md lists. {advice}"
    return advice


def missing_extra(extra: str, problem: Exception) -> ToolError:
    message = f"toolcrib's {extra} part can't be loaded ({problem}). {remedy(extra, problem)}"
    return ToolError("missing_dependency", message)
