"""Three tools that stand in for all the others, so that a client's rules by prefix still hold."""

from typing import Annotated, Any

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.inventory import permission_of
from toolcrib.core.tool import Arg, tool

Name = Annotated[str, Arg("", max_length=200)]
Arguments = Annotated[dict[str, Any] | None, Arg("")]
Call = tuple[str, dict[str, Any]]


@tool(forwards=True)
def read_tools_call(ctx: ReadContext, name: Name, arguments: Arguments = None) -> Call:
    """Call a read_ tool that read_tools_find gave you."""
    return _forwarded(ctx, name, arguments)


@tool(forwards=True)
def write_tools_call(ctx: ReadContext, name: Name, arguments: Arguments = None) -> Call:
    """Call a write_ tool that read_tools_find gave you."""
    return _forwarded(ctx, name, arguments)


@tool(forwards=True)
def mutate_tools_call(ctx: ReadContext, name: Name, arguments: Arguments = None) -> Call:
    """Call a mutate_ tool that read_tools_find gave you."""
    return _forwarded(ctx, name, arguments)


def _forwarded(ctx: ReadContext, name: str, arguments: dict[str, Any] | None) -> Call:
    spec = ctx.settings.tools.find(name)
    if spec is None or spec.hook:
        raise ToolError("not_found", ctx.settings.tools.why_unknown(name))
    if spec.forwards:
        raise ToolError("invalid_arguments", f"'{name}' only forwards. Name the tool to run.")
    if spec.permission != permission_of(ctx.tool_name):
        raise ToolError("permission_denied", f"{ctx.tool_name} can't call '{name}'. Use {spec.permission}_tools_call.")
    return name, arguments or {}
