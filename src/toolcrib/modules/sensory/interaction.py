"""The tool that acts on a page."""

from pathlib import Path
from typing import Annotated

from toolcrib.access.browser.dialogs import ACCEPT
from toolcrib.access.browser.tab import NotAPage, Tab
from toolcrib.context import WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.sensory.actions import Action, Actions
from toolcrib.modules.sensory.reading import rendered_page
from toolcrib.modules.sensory.rendered import TimeoutMs, explain_blank, outcome, snapshot, visit, wait_until_built

_CONTROLS = Path(__file__).with_name("controls.js").read_text(encoding="utf-8")
_CONTROLS_SHOWN = {"fields": 40, "links": 30}


@tool(outside=True)
def mutate_sensory_interact(
    ctx: WriteContext,
    url: Annotated[
        str | None, Arg("An http or https URL; leave out to go on in an open tab", max_length=16_000)
    ] = None,
    actions: Annotated[list[Action] | None, Arg("Done in order; may be empty", max_length=100)] = None,
    timeout_ms: TimeoutMs = 60_000,
    tab: Annotated[str | None, Arg("A name, under which the page stays open between calls", max_length=100)] = None,
    show_page: Annotated[bool, Arg("false leaves out the text and controls")] = True,
) -> Result:
    """Use or debug a page in a real browser: click, type, upload, run JavaScript, take a screenshot.

    Gives the final text, the fields, buttons and links with their selectors, console errors with their stacks,
    and failed requests. The page may send any request. Cookies last for the session, so a later call or
    read_sensory_browse is still signed in.
    """
    name, listed = (tab or "").strip() or None, actions or []
    if not (url or name):
        raise ToolError("invalid_arguments", "Give a `url`, or the name of an open `tab`.")
    steps = Actions(ctx, listed)
    # A dialog may be waiting from before the call, or open while the page loads.
    answer = listed[0]["value"] if listed and listed[0]["type"] == "dialog" else ACCEPT

    async def act(shown: Tab) -> tuple[Result, str] | ToolError:
        if listed:
            await shown.settle()
            shown.follow_new_windows()
        if failure := await steps.perform(shown):
            # Returned, not raised, so that the cookies of the earlier actions are kept.
            return ToolError(failure.code, failure.message, **shown.report(ctx.notice))
        await wait_until_built(ctx, shown)
        if not show_page:
            return {"title": await shown.page.title()} | outcome(ctx, shown), ""
        seen = await snapshot(ctx, shown.page.main_frame)
        controls, more = await shown.page.evaluate(_CONTROLS, _CONTROLS_SHOWN)
        if more:
            ctx.notice(f"{more:,} more controls are not listed. A selector such as text=Next finds any of them.")
        return outcome(ctx, shown) | {"title": seen.title, "controls": controls}, seen.html

    try:
        done = visit(ctx, url or None, act, timeout_ms, name, answer)
    except NotAPage:
        raise ToolError("unsupported", "That URL is a download, not a page. Try read_sensory_scrape.") from None
    except ToolError as failure:
        if not steps.executed:
            raise
        done = failure
    progress: Result = {"actions_executed": steps.executed} | ({"results": steps.results} if steps.results else {})
    if isinstance(done, ToolError):
        raise ToolError(done.code, done.message, **progress, **done.details)
    if name and ctx.caller.via == "cli":
        ctx.notice("A tab ends with its process, so this one is closed now. Under a running server it stays open.")
    reply, html = done
    if not show_page:
        return reply | progress
    final_text = rendered_page(ctx, html, mode="bare", whole_page=True)["content"]
    if not (listed and final_text):  # after actions, a short text is no sign of a crash
        explain_blank(ctx, reply, final_text)
    return reply | progress | {"final_text": final_text}
