"""Finds a browser and starts it, with no way to the network but the proxy."""

import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, Error, Playwright, ProxySettings, async_playwright

from toolcrib.access.environment import minimal_environment
from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data

# What a page could otherwise send past an HTTP proxy: DNS look-ups, QUIC and WebRTC's UDP.
_CHROMIUM_ARGUMENTS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-background-networking",
    "--disable-gpu",  # without a screen it is emulated, which costs more than drawing in software
]
_FIREFOX_PREFERENCES: dict[str, str | float | bool] = {
    "network.proxy.allow_hijacking_localhost": True,
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
    "network.dns.disabled": True,
    "network.http.http3.enable": False,
    "media.peerconnection.enabled": False,
}
_SCREEN_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_SESSION_TYPE")


@dataclass(frozen=True)
class _Program:
    path: str
    firefox: bool


def _driver_environment() -> dict[str, str]:
    return minimal_environment("PLAYWRIGHT_BROWSERS_PATH") | {"PW_LANG_NAME": "python"}


async def start_driver() -> Playwright:
    """Start Playwright's Node process. It closes the browser and ends when this process does, however it does."""
    # Playwright has no option for its driver's environment, and would hand on all of ours.
    # The module that asks for it moves between releases, so it is replaced wherever it is bound.
    for name, module in sys.modules.copy().items():
        if name.startswith("playwright.") and "get_driver_env" in vars(module):
            vars(module)["get_driver_env"] = _driver_environment
    try:
        return await async_playwright().start()
    except (Error, OSError) as problem:
        raise ToolError("missing_dependency", f"Playwright's driver does not start: {problem}") from problem


async def launch(
    driver: Playwright, setting: str | None, proxy: ProxySettings, visible: bool = False
) -> tuple[Browser, str | None]:
    """The first browser that starts, and a notice if it had to do without its sandbox."""
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium has no sandbox for root
    failures = {}
    for program in _programs(driver, setting):
        for sandbox in (False,) if as_root or program.firefox else (True, False):
            try:
                browser = await _start(driver, program, proxy, sandbox, visible)
            except Error as problem:
                failures[program.path] = problem.message.partition("\n")[0]
                continue
            notice = f"{program.path} could not start its sandbox on this system, so it runs without one."
            return browser, notice if program.path in failures else None
    found = "; ".join(f"{path} does not start ({why})" for path, why in failures.items())
    absent = f"The browser setting names {setting}, which was not found" if setting else "No browser was found"
    raise ToolError(
        "missing_dependency",
        f"{found or absent}. Install Chromium or Chrome (`apt install chromium`), or run "
        f"`{sys.executable} -m playwright install chromium`, or set TOOLCRIB_BROWSER to a browser's path. "
        "read_sensory_scrape needs no browser.",
    )


async def _start(driver: Playwright, program: _Program, proxy: ProxySettings, sandbox: bool, visible: bool) -> Browser:
    common: dict[str, Any] = {
        "executable_path": program.path,
        "proxy": proxy,
        "headless": not visible,
        "env": minimal_environment(*_SCREEN_VARIABLES if visible else ()),
        "timeout": 60_000,
    }
    if not program.firefox:
        return await driver.chromium.launch(args=_CHROMIUM_ARGUMENTS, chromium_sandbox=sandbox, **common)
    # Playwright's own Firefox is patched for it; any other is driven by WebDriver BiDi.
    channel = None if program.path == driver.firefox.executable_path else "moz-firefox"
    browser = await driver.firefox.launch(channel=channel, firefox_user_prefs=_FIREFOX_PREFERENCES, **common)
    try:
        await (await browser.new_context()).close()
    except Error as problem:
        await browser.close()
        raise Error(f"version {browser.version} is too old for Playwright") from problem
    return browser


async def is_installed(setting: str | None) -> bool:
    driver = await start_driver()
    try:
        return any(_programs(driver, setting))
    finally:
        await driver.stop()


def _programs(driver: Playwright, setting: str | None) -> Iterator[_Program]:
    known = load_data("sensory", "browsers.toml")
    families = {
        "chromium": [*known["chromium"], driver.chromium.executable_path],
        "firefox": [driver.firefox.executable_path, *known["firefox"]],
    }
    names = families.get(setting.lower(), [setting]) if setting else families["chromium"] + families["firefox"]
    for name in names:
        if path := shutil.which(Path(os.path.expandvars(name)).expanduser().as_posix()):
            yield _Program(path, "firefox" in Path(path).name.lower())
