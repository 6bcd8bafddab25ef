"""Every tool that one user's settings know: the built-in ones, and those of the extensions that they enable."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from toolcrib.core.inventory import ToolSpec, did_you_mean, inventory, module_summaries, names_module

if TYPE_CHECKING:
    from toolcrib.core.extensions import Extension


class Toolset:
    """Looks for extensions only when it must, so a hook or a call of a built-in tool never pays for them."""

    def __init__(self, enabled: tuple[str, ...] = (), rules: tuple[str, ...] = ()) -> None:
        self._enabled = enabled
        self._rules = rules

    @cached_property
    def extensions(self) -> dict[str, Extension]:
        if not self._enabled:
            return {}
        from toolcrib.core.extensions import load

        return load(self._enabled, self._rules)

    @cached_property
    def specs(self) -> dict[str, ToolSpec]:
        return inventory() | {name: spec for each in self.extensions.values() for name, spec in each.tools.items()}

    @property
    def summaries(self) -> dict[str, str]:
        return module_summaries() | {name: each.summary for name, each in self.extensions.items() if each.tools}

    @property
    def problems(self) -> list[str]:
        return [each.problem for each in self.extensions.values() if each.problem]

    def find(self, name: str) -> ToolSpec | None:
        return inventory().get(name) or self.specs.get(name)

    def why_unknown(self, name: str) -> str:
        from toolcrib.core.extensions import installed

        missing = f"There is no tool '{name[:100]}'."
        for each in self.extensions.values():
            if each.problem and names_module(name, each.name):
                return f"{missing} {each.problem}"
        for module in installed():
            if module not in self._enabled and names_module(name, module):
                return f"{missing} The extension '{module}' is installed, but the user has not enabled it."
        listed = [spec.name for spec in self.specs.values() if not (spec.hook or spec.compat)]
        return missing + did_you_mean(name, listed)
