"""The actions that can be done on a page: checking a list of them, and doing each."""

import asyncio
import json
import mimetypes
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, NotRequired, TypedDict

from playwright.async_api import Error, FilePayload, JSHandle, Locator, Page
from playwright.async_api import TimeoutError as PlaywrightTimeout

from toolcrib.access.browser.tab import Tab
from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.limits import REQUEST_BYTES
from toolcrib.core.tool import Arg, Result
from toolcrib.modules.sensory.screenshots import capture, deliver

_AS_JSON = Path(__file__).with_name("evaluated.js").read_text(encoding="utf-8")
_ACTION_SECONDS = 10
_VALUE_CHARS = 10_000
_SCREENSHOTS = 5
_UPLOAD_BYTES = REQUEST_BYTES - 100_000  # the rest of the form must fit in the request too
_NEEDS = {
    "click": ("selector",),
    "hover": ("selector",),
    "type": ("selector", "value"),
    "select": ("selector", "value"),
    "upload": ("selector", "value"),
    "press": ("value",),
    "evaluate": ("value",),
    "dialog": ("value",),
}
_LOOKS_FOR = {"select": "option", "upload": "file field or button that opens one", "evaluate": "element"}
_MAY_BE_EMPTY = ("type", "select", "dialog")
_START_NOTHING = ("type", "wait", "dialog", "screenshot", "close")


class Action(TypedDict):
    type: Literal[
        "click", "type", "press", "select", "wait", "hover", "upload", "back", "reload", "evaluate", "screenshot",
        "dialog", "close",
    ]  # fmt: skip
    selector: NotRequired[Annotated[str, Arg("CSS, or text=Sign in", max_length=2000)]]
    value: NotRequired[
        Annotated[
            str,
            Arg(
                "The text, key (Enter), option, milliseconds to wait, file path or JavaScript. "
                "screenshot: full_page. dialog, for those that follow: accept, dismiss or a prompt's text",
                max_length=100_000,
            ),
        ]
    ]


class Actions:
    """A malformed list, or a file that the gate refuses, is refused here, before any action has had an effect."""

    def __init__(self, ctx: ReadContext, actions: list[Action]) -> None:
        self._ctx = ctx
        self._actions = actions
        self.executed = 0
        self.results: list[Result] = []
        for number, action in enumerate(actions, 1):
            _check(number, action, is_last=number == len(actions))
        if sum(action["type"] == "screenshot" for action in actions) > _SCREENSHOTS:
            raise ToolError("too_large", f"A call takes at most {_SCREENSHOTS} screenshots.")
        self._uploads = {
            action["value"]: _read_files(ctx, action["value"]) for action in actions if action["type"] == "upload"
        }

    async def perform(self, tab: Tab) -> ToolError | None:
        """Stops at the first that fails, and returns why."""
        for number, action in enumerate(self._actions, 1):
            try:
                if (result := await self._perform(tab, action)) is not None:
                    self.results.append({"action": number} | result)
            except Error as problem:
                if tab.crashed:
                    raise
                tab.check_navigation()
                return _failure(number, action, problem)
            self.executed = number
            if action["type"] not in _START_NOTHING and number < len(self._actions):
                await tab.settle()
        return None

    async def _perform(self, tab: Tab, action: Action) -> Result | None:
        kind, selector, value = action["type"], action.get("selector"), action.get("value", "")
        page = tab.current_page()
        if kind == "back":
            await tab.back()
        elif kind == "reload":
            await page.reload(wait_until="domcontentloaded")
        elif kind == "dialog":
            await tab.dialogs.answer_with(value)
        elif kind == "close":
            tab.finished = True
        elif kind == "evaluate":
            return await self._evaluate(tab, selector, value)
        elif kind == "screenshot":
            return await self._screenshot(tab, selector, full_page=bool(value))
        elif kind == "wait" and selector:
            await _find(tab, selector, tab.deadline.remaining() * 0.9)
        elif kind == "wait":
            await asyncio.sleep((_milliseconds(action) or 0) / 1000)
        elif not selector:
            await page.keyboard.press(value)
        elif kind == "upload":
            await _upload(tab, selector, self._uploads[value])
        else:
            target, timeout = await _find(tab, selector, _time_limit(tab)), 1000 * _time_limit(tab)
            if kind in ("click", "hover"):
                await (target.click if kind == "click" else target.hover)(timeout=timeout)
            elif kind == "select":
                await target.select_option(value, timeout=timeout)
            else:
                await (target.fill if kind == "type" else target.press)(value, timeout=timeout)
        return None

    async def _evaluate(self, tab: Tab, selector: str | None, script: str) -> Result:
        target = await _find(tab, selector, _time_limit(tab), visible=False) if selector else tab.page
        try:
            async with asyncio.timeout(tab.deadline.remaining() * 0.9):
                handle = await _run_script(target, script)
                text, length = await handle.evaluate(_AS_JSON, _VALUE_CHARS)
                await handle.dispose()
        except TimeoutError:
            raise PlaywrightTimeout("script") from None
        except Error as problem:
            if "Execution context was destroyed" not in problem.message:
                raise
            self._ctx.notice("The page navigated while a script ran, so its value is lost.")
            return {"value": None}
        if length > _VALUE_CHARS:
            self._ctx.notice(f"A value has {length:,} characters as JSON. These are the first {_VALUE_CHARS:,}.")
            return {"value": text}
        with suppress(RecursionError):
            return {"value": json.loads(text)}
        return {"value": text}

    async def _screenshot(self, tab: Tab, selector: str | None, full_page: bool) -> Result:
        if selector:
            target = await _find(tab, selector, _time_limit(tab))
            png = await target.screenshot(animations="disabled", timeout=1000 * _time_limit(tab))
        else:
            png, _ = await capture(self._ctx, tab, full_page)
        return await asyncio.to_thread(deliver, self._ctx, png)


def _check(number: int, action: Action, is_last: bool) -> None:
    kind = action["type"]
    named = f"Action {number} ({kind})"
    for field in _NEEDS.get(kind, ()):
        given = action.get(field)
        if given is None or (not given and (field == "selector" or kind not in _MAY_BE_EMPTY)):
            raise ToolError("invalid_arguments", f"{named} needs a `{field}`.")
    if kind == "wait" and not action.get("selector") and _milliseconds(action) is None:
        raise ToolError("invalid_arguments", f"{named} needs a `selector`, or milliseconds as `value`.")
    if kind == "screenshot" and action.get("value", "") not in ("", "full_page"):
        raise ToolError(
            "invalid_arguments", f"{named} takes only full_page as `value`. The reply says where it is saved."
        )
    if kind == "close" and not is_last:
        raise ToolError("invalid_arguments", f"{named} must be the last.")


def _milliseconds(action: Action) -> int | None:
    number = action.get("value", "").lower().removesuffix("ms").strip().removesuffix(".0")
    return int(number) if number.isdecimal() and len(number) < 10 else None


def _time_limit(tab: Tab) -> float:
    return min(tab.deadline.remaining() * 0.9, _ACTION_SECONDS)


async def _run_script(target: Page | Locator, script: str) -> JSHandle:
    """As a console would: an expression, a function or statements, which may use `await` and `return`."""

    async def compiles(function: str) -> bool:
        try:
            await target.evaluate(f"void ({function})")
        except Error:
            return False
        return True

    try:
        return await target.evaluate_handle(script)
    except Error as problem:
        if "SyntaxError" not in problem.message:
            raise
        # One that the script threw as it ran, as from JSON.parse, must not make it run twice.
        if "Illegal return" not in problem.message and await compiles(f"() => {{{script}\n}}"):
            raise
        for function in (f"async () => ({script.rstrip().rstrip(';')}\n)", f"async () => {{{script}\n}}"):
            if await compiles(function):
                return await target.evaluate_handle(function)
        raise


def _read_files(ctx: ReadContext, paths: str) -> list[FilePayload]:
    """The browser is handed the bytes that the gate admitted, never a path."""
    files: list[FilePayload] = []
    for path in filter(None, map(str.strip, paths.splitlines())):
        content = ctx.files.read_bytes(path, _UPLOAD_BYTES)
        if len(content) + sum(len(file["buffer"]) for file in files) > _UPLOAD_BYTES:
            raise ToolError("too_large", f"The files of one upload may have {_UPLOAD_BYTES:,} bytes together.")
        media_type = mimetypes.guess_type(path)[0] or "application/octet-stream"
        files.append({"name": Path(path).name, "mimeType": media_type, "buffer": content})
    return files


async def _upload(tab: Tab, selector: str, files: list[FilePayload]) -> None:
    target = await _find(tab, selector, _time_limit(tab), visible=False)
    timeout = 1000 * _time_limit(tab)
    if await target.evaluate("element => (element.control ?? element).type === 'file'"):
        await target.set_input_files(files, timeout=timeout)
        return
    async with tab.page.expect_file_chooser(timeout=timeout) as opening:
        await target.click(timeout=timeout)
    await (await opening.value).set_files(files, timeout=timeout)


async def _find(tab: Tab, selector: str, seconds: float, visible: bool = True) -> Locator:
    """Wait for a match, in the current window or one of its frames."""
    end = time.monotonic() + seconds
    while True:
        for frame in tab.current_page().frames:
            try:
                found = frame.locator(selector).filter(visible=True) if visible else frame.locator(selector)
                if frame.url and await found.count():
                    return found.first
            except Error as problem:  # otherwise, the frame went away
                if tab.crashed or "selector" in problem.message.partition("\n")[0]:
                    raise
        if time.monotonic() > end:
            raise PlaywrightTimeout("")
        await asyncio.sleep(0.05)


def _failure(number: int, action: Action, problem: Error) -> ToolError:
    kind = action["type"]
    label = f"{kind} {action.get('selector', '')[:200]}".rstrip()
    named = f"Action {number} ({label})"
    if isinstance(problem, PlaywrightTimeout):
        if problem.message == "script":
            return ToolError("timeout", f"{named} did not finish in time.")
        what = _LOOKS_FOR.get(kind, "visible, enabled element")
        return ToolError(
            "timeout", f"{named} found no such {what} in time. An empty list of actions lists the controls."
        )
    # Only the first line: the rest is Playwright's log, which quotes what was typed.
    first_line = problem.message.partition("\n")[0]
    reason = first_line.partition(": ")[2] or first_line
    if kind in ("type", "press") and (value := action.get("value")):
        reason = reason.replace(f'"{value}"', "the value")
    return ToolError("invalid_arguments", f"{named} failed: {reason[:300]}")
