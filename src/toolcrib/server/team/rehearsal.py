"""A read for a laptop is repeated if it has questions, so its bookkeeping is held back until it has none.

It is dropped if a hook has stopped listening, or a note that nobody saw would count as shown, and not be shown again.
"""

import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, cast

from toolcrib.context import ReadContext
from toolcrib.store.sessions import SessionState
from toolcrib.store.showings import Showing

if TYPE_CHECKING:
    from toolcrib.recall.service import Recall

Held = list[Callable[[], object]]


def rehearsed(given: tuple[Any, ...], run: Callable[[ReadContext], Any]) -> Any:
    """`given` is what a context is made from."""
    result = run(context := _Rehearsal(*given))
    laptop = context.caller.laptop
    if not (laptop and (laptop.questions or (context.shown and time.monotonic() > laptop.listens_until))):
        for keep in context.held:
            keep()
    return result


class _HeldState:
    def __init__(self, state: SessionState, held: Held) -> None:
        self._state, self._held = state, held
        self._values: dict[str, Any] = {}

    def get(self, name: str, default: Any = None) -> Any:
        return self._values[name] if name in self._values else self._state.get(name, default)

    def set(self, name: str, value: Any) -> None:
        self._values[name] = value
        self._held.append(partial(self._state.set, name, value))


class _Rehearsal(ReadContext):
    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        self.held: Held = []
        self.shown: list[Showing] = []
        self.session_state = cast(SessionState, _HeldState(self.session_state, self.held))

    @cached_property
    def recall(self) -> "Recall":
        recall: Any = self._recall()  # a stand-in that is made for each context
        note_used, held = recall.note_used, self.held
        recall.note_used = lambda records: held.append(partial(note_used, records))
        return cast("Recall", recall)

    def note_showing(self, showing: Showing) -> None:
        self.shown.append(showing)
        self.held.append(partial(self._note_showing, showing))

    def showings(self) -> list[Showing]:
        return [*super().showings(), *self.shown]

    def note_command(self, argv: Sequence[str], duration_ms: float) -> None:
        self.held.append(partial(self._note_command, argv, duration_ms))
