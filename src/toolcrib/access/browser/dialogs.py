"""Answers a page's alert, confirm and prompt boxes."""

from contextlib import suppress

from playwright.async_api import Dialog, Error

from toolcrib.access.browser.problems import Tally

ACCEPT, DISMISS = "accept", "dismiss"
_MESSAGE_CHARS = 300


class Dialogs:
    def __init__(self) -> None:
        self.seen = Tally("dialogs", 10)
        self._answer: str | None = None
        self._waiting: list[Dialog] = []

    async def answer_with(self, answer: str) -> None:
        """ACCEPT, DISMISS or the text for a prompt, for those that wait and those to come."""
        self._answer = answer
        waiting, self._waiting = self._waiting, []
        for dialog in waiting:
            await self.opened(dialog)

    def leave_open(self) -> None:
        """Nothing is confirmed while no call runs."""
        self._answer = None

    async def opened(self, dialog: Dialog) -> None:
        if (answer := self._answer) is None:
            self._waiting.append(dialog)
            return
        self.seen.add(type=dialog.type, message=dialog.message[:_MESSAGE_CHARS], accepted=answer != DISMISS)
        with suppress(Error):  # its page has gone
            if answer == DISMISS:
                await dialog.dismiss()
            else:
                await dialog.accept(dialog.default_value if answer == ACCEPT else answer)
