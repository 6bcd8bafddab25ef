"""The tool that acts on a page."""

import asyncio
import time
from pathlib import Path
from typing import Annotated, Literal, NotRequired, TypedDict

from playwright.async_api import Error, Locator
from playwright.async_api import TimeoutError as PlaywrightTimeout

from toolcrib.access.browser.tab import NotAPage, Tab
from toolcrib.context import WriteContext
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.sensory.reading import Url, rendered_page
from toolcrib.modules.sensory.rendered import TimeoutMs, outcome, snapshot, visit, wait_until_built

_CONTROLS = Path(__file__).with_name("controls.js").read_text(encoding="utf-8")
_CONTROLS_SHOWN = 40
_ACTION_SECONDS = 10
_NEEDS = {"click": ("selector",), "type": ("selector", "value"), "press": ("value",), "select": ("selector", "value")}


class Action(TypedDict):
    type: Literal["click", "type", "press", "select", "wait"]
    selector: NotRequired[Annotated[str, Arg("CSS, or text=Sign in", max_length=2000)]]
    value: NotRequired[
        Annotated[str, Arg("The text, key (Enter), option, or milliseconds to wait", max_length=100_000)]
    ]


@tool(outside=True)
def mutate_sensory_interact(
    ctx: WriteContext,
    url: Url,
    actions: Annotated[list[Action], Arg("Done in order; may be empty", max_length=100)],
    timeout_ms: TimeoutMs = 60_000,
) -> Result:
    """Open a page in a real browser, then click, type, press, select or wait.

    Gives the final text, and the page's fields and buttons with their selectors. The page may send any
    request. Cookies last for the session, so a later call or read_sensory_browse is still signed in.
    """
    for number, action in enumerate(actions, 1):
        _check(number, action)
    executed = 0

    async def act(tab: Tab) -> tuple[Result, str] | ToolError:
        nonlocal executed
        tab.context.on("dialog", lambda dialog: dialog.accept())
        if actions:
            await tab.settle()
            tab.follow_new_windows()
        for action in actions:
            try:
                await _perform(tab, action)
            except Error as problem:
                # Returned, not raised, so that the cookies of the earlier actions are kept.
                return _failure(executed + 1, action, problem)
            executed += 1
            if action["type"] in ("click", "press", "select") and executed < len(actions):
                await tab.settle()
        await wait_until_built(ctx, tab)
        seen = await snapshot(tab.page.main_frame)
        controls = await tab.page.evaluate(_CONTROLS, _CONTROLS_SHOWN)
        return outcome(ctx, tab) | {"title": seen.title, "controls": controls}, seen.html

    try:
        done = visit(ctx, url, act, timeout_ms)
    except NotAPage:
        raise ToolError("unsupported", "That URL is a download, not a page. Try read_sensory_scrape.") from None
    except ToolError as failure:
        if not executed:
            raise
        done = failure
    if isinstance(done, ToolError):
        raise ToolError(done.code, done.message, actions_executed=executed)
    reply, html = done
    final_text = rendered_page(ctx, html, mode="bare", whole_page=True)["content"]
    return reply | {"actions_executed": executed, "final_text": final_text}


def _check(number: int, action: Action) -> None:
    """Refuse a malformed list before any of it has had an effect."""
    kind = action["type"]
    for field in _NEEDS.get(kind, ()):
        given = action.get(field)
        if given is None or (not given and (field == "selector" or kind == "press")):
            raise ToolError("invalid_arguments", f"Action {number} ({kind}) needs a `{field}`.")
    if kind == "wait" and not action.get("selector") and _milliseconds(action) is None:
        raise ToolError("invalid_arguments", f"Action {number} (wait) needs a `selector`, or milliseconds as `value`.")


def _milliseconds(action: Action) -> int | None:
    number = action.get("value", "").lower().removesuffix("ms").strip().removesuffix(".0")
    return int(number) if number.isdecimal() and len(number) < 10 else None


async def _perform(tab: Tab, action: Action) -> None:
    kind, selector, value = action["type"], action.get("selector"), action.get("value", "")
    left = tab.deadline.remaining() * 0.9
    if not selector:
        await (
            tab.page.keyboard.press(value) if kind == "press" else asyncio.sleep((_milliseconds(action) or 0) / 1000)
        )
        return
    target = await _find(tab, selector, left if kind == "wait" else min(left, _ACTION_SECONDS))
    timeout = 1000 * min(tab.deadline.remaining() * 0.9, _ACTION_SECONDS)
    if kind == "click":
        await target.click(timeout=timeout)
    elif kind == "type":
        await target.fill(value, timeout=timeout)
    elif kind == "press":
        await target.press(value, timeout=timeout)
    elif kind == "select":
        await target.select_option(value, timeout=timeout)


async def _find(tab: Tab, selector: str, seconds: float) -> Locator:
    """Wait for a visible match, in the current window or one of its frames."""
    end = time.monotonic() + seconds
    while True:
        for frame in tab.current_page().frames:
            try:
                if frame.url and await (found := frame.locator(selector).filter(visible=True)).count():
                    return found.first
            except Error as problem:  # otherwise, the frame went away
                if "selector" in problem.message.partition("\n")[0]:
                    raise
        if time.monotonic() > end:
            raise PlaywrightTimeout("")
        await asyncio.sleep(0.05)


def _failure(number: int, action: Action, problem: Error) -> ToolError:
    named = f"Action {number} ({action['type']} {action.get('selector', '')[:200]})"
    if isinstance(problem, PlaywrightTimeout):
        what = "option" if action["type"] == "select" else "visible, enabled element"
        return ToolError(
            "timeout", f"{named} found no such {what} in time. An empty list of actions lists the controls."
        )
    # Only the first line: the rest is Playwright's log, which quotes what was typed.
    reason = problem.message.partition("\n")[0].partition(": ")[2]
    if action["type"] in ("type", "press") and (value := action.get("value")):
        reason = reason.replace(f'"{value}"', "the value")
    return ToolError("invalid_arguments", f"{named} failed: {reason[:300]}")
