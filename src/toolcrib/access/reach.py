"""The terms on which one call may touch files and the network."""

from collections.abc import Callable

from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.core.frozen import frozen
from toolcrib.core.settings import Settings


@frozen()
class Reach:
    settings: Settings
    caller: Caller
    may_write: bool  # false under a read_ tool, in every mode
    warnings: list[str]
    notice: Callable[[str], None]
    check_cancelled: Callable[[], None]

    def go_beyond(self, what: str, remedy: str) -> None:
        """Refuse or warn about something beyond the project or the public web, as the mode says.

        `what` is a clause such as "/etc/hosts is outside the project".
        """
        if self.caller.remote:
            raise ToolError("permission_denied", f"{what}, which a remote caller may not reach.")
        if self.caller.mode == "auto":
            raise ToolError("permission_denied", f"{what}, which auto mode refuses. {remedy}")
        warning = f"⚠️ {what} — confirm this action is intended."
        if self.caller.mode == "interactive" and warning not in self.warnings:
            self.warnings.append(warning)
