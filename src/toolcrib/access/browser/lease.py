"""A tab's tie to the storage of its session."""

from dataclasses import dataclass
from typing import Any

from playwright.async_api import StorageState

from toolcrib.access.browser.sessions import SessionStorage
from toolcrib.access.browser.tab import Tab


@dataclass
class Lease:
    tab: Tab
    storage: SessionStorage
    state: StorageState  # the session's storage as the tab last had it
    version: int

    async def save(self, everything: bool) -> None:
        """Hand the session what the tab changed: its cookies, or its local storage too."""
        context, was_current = self.tab.context, self.version == self.storage.version
        origins: Any = self.state.get("origins", [])
        state: Any = (
            await context.storage_state(indexed_db=any(origin.get("indexedDB") for origin in origins))
            if everything
            else {**self.state, "cookies": await context.cookies()}
        )
        self.storage.merge(self.state, state)
        self.state, self.version = state, self.storage.version if was_current else -1

    async def catch_up(self) -> None:
        """Take the cookies that the session's other tabs changed, as the tabs of one browser would."""
        if self.version == self.storage.version:
            return
        await self.save(everything=False)
        cookies: Any = self.storage.state()["cookies"]
        version = self.storage.version
        await self.tab.context.clear_cookies()
        await self.tab.context.add_cookies(cookies)
        self.state, self.version = {**self.state, "cookies": cookies}, version
