"""A permission-gated toolbox and memory for coding agents.

The names below are what a module's author needs. Each is imported on first use, so that a hook starts quickly.
"""

from toolcrib.core.version import __version__

TYPE_CHECKING = False  # importing `typing` would cost a relayed hook a third of its time
if TYPE_CHECKING:
    from toolcrib.context import ReadContext, WriteContext
    from toolcrib.core.errors import ToolError
    from toolcrib.core.gate import can_call_tool
    from toolcrib.core.shared import Host
    from toolcrib.core.tool import Arg, Result, tool

__all__ = ["Arg", "Host", "ReadContext", "Result", "ToolError", "WriteContext", "__version__", "can_call_tool", "tool"]

_SOURCES = {
    "Arg": "core.tool",
    "Host": "core.shared",
    "ReadContext": "context",
    "Result": "core.tool",
    "ToolError": "core.errors",
    "WriteContext": "context",
    "can_call_tool": "core.gate",
    "tool": "core.tool",
}


def __getattr__(name: str) -> object:
    if name not in _SOURCES:
        raise AttributeError(f"module 'toolcrib' has no attribute '{name}'")
    from importlib import import_module

    return getattr(import_module(f"toolcrib.{_SOURCES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
