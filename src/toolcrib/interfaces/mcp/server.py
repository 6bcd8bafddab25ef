"""The MCP server, for any transport."""

import base64
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import anyio
import anyio.to_thread
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from toolcrib import __version__
from toolcrib.context import Control
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.interfaces.mcp.asking import QuestionPending, Questions
from toolcrib.interfaces.mcp.listing import instructions, listed_tools
from toolcrib.server.dispatch import dispatch
from toolcrib.server.hooks import READ, WRITE, Hook, catch_up
from toolcrib.server.replies import Reply, error_reply
from toolcrib.server.runtime import Runtime

Request = ServerRequestContext[Any, Any]

_PROGRESS_EVERY_S = 0.25
_HEARTBEAT_EVERY_S = 2.0
CALLS_AT_ONCE = 500  # each has a thread, and those that wait for one project must leave some for the others


def build_server(
    runtime: Runtime, caller_of: Callable[[Request], Caller], on_listed: Callable[[], None] = lambda: None
) -> Server[Any]:
    """`caller_of` runs on the call's worker thread, so it may use the store."""
    questions, threads = Questions(), anyio.CapacityLimiter(CALLS_AT_ONCE)
    listing = cache(lambda: types.ListToolsResult.model_validate({"tools": listed_tools(runtime)}))

    async def list_tools(ctx: Request, params: object) -> types.ListToolsResult:
        on_listed()
        return listing()

    def run_hook(ctx: Request, tool: str, arguments: object, control: Control) -> Reply:
        try:
            hook = Hook(runtime.heeding_capture() if tool == WRITE else runtime)
        except ToolError as problem:  # a config that can't be read may be meant to stop capture
            return error_reply(problem)
        with hook.running():
            try:
                caller = caller_of(ctx)
            except ToolError as problem:
                return error_reply(problem)
            # A client that stops waiting for a write has not changed its mind about it.
            reply = hook.call(tool, arguments, caller, control if tool == READ else None)
            return hook.completed(reply, arguments, caller, tool == READ)

    def run(ctx: Request, params: types.CallToolRequestParams, control: Control) -> Any:
        if params.name in (READ, WRITE):
            return tool_result(run_hook(ctx, params.name, params.arguments or {}, control))
        catch_up(runtime)
        try:
            caller = caller_of(ctx)
        except ToolError as problem:
            return tool_result(error_reply(problem))
        ask = questions.asker(ctx, params, caller)
        try:
            return tool_result(dispatch(runtime, params.name, params.arguments, caller, control, ask))
        except QuestionPending as pending:
            return pending.result

    async def call_tool(ctx: Request, params: types.CallToolRequestParams) -> Any:
        control = Control()
        call = partial(run, ctx, params, control)
        work = partial(anyio.to_thread.run_sync, call, abandon_on_cancel=True, limiter=threads)
        try:
            if "progress_token" not in (ctx.meta or ()):
                return await work()
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(_report_progress, ctx, control)
                result = await work()
                tasks.cancel_scope.cancel()
            return result
        finally:
            control.cancelled.set()  # a thread can't be interrupted; it stops at its next check

    async def list_resources(ctx: Request, params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[])

    async def list_prompts(ctx: Request, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[])

    return Server(
        "toolcrib",
        version=__version__,
        instructions=instructions(runtime),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_prompts=list_prompts,
    )


def tool_result(reply: Reply) -> types.CallToolResult:
    images = [types.ImageContent(data=base64.b64encode(png).decode(), mime_type="image/png") for png in reply.images]
    return types.CallToolResult(content=[types.TextContent(text=reply.text), *images], is_error=reply.is_error)


async def _report_progress(ctx: Request, control: Control) -> None:
    """Pass on the tool's own progress, and a heartbeat when it has none: clients time out a silent call."""
    sent, sent_at, last = 0.0, time.monotonic(), control.progress
    while True:
        await anyio.sleep(_PROGRESS_EVERY_S)
        if control.progress != last or time.monotonic() - sent_at >= _HEARTBEAT_EVERY_S:
            done, total, message = last = control.progress
            sent, sent_at = max(done, sent + 0.001), time.monotonic()  # the protocol wants it to rise
            await ctx.session.report_progress(sent, total and max(total, sent), message or None)
