"""What the project remembers, in the forms that stand beside a file or a symbol."""

from toolcrib.context import ReadContext
from toolcrib.core.text import shortened
from toolcrib.core.tool import Result
from toolcrib.knowledge.remembered import Remembered, remembered_about

_BESIDE_FILE, _BESIDE_SYMBOL = 2, 5
_FILES_ASKED = 5


class FileNotes:
    """A map's lines for each file. A record that concerns several files is told once."""

    def __init__(self, ctx: ReadContext) -> None:
        self._ctx = ctx
        self._told: set[str] = set()

    def __call__(self, path: str) -> list[str]:
        found = [one for one in remembered_about(self._ctx, path) if one.record.id not in self._told][:_BESIDE_FILE]
        self._told.update(one.record.id for one in found)
        return [
            f"remembered [{one.record.id}]: {_text(one, 160)}" + (f" ({one.caveat})" if one.caveat else "")
            for one in found
        ]


def about_symbol(ctx: ReadContext, name: str, paths: list[str]) -> list[Result]:
    """The records that name a symbol, then those about the files that define it."""
    found = remembered_about(ctx, symbol=name, limit=_BESIDE_SYMBOL)
    for path in list(dict.fromkeys(paths))[:_FILES_ASKED]:
        found += remembered_about(ctx, path, limit=_BESIDE_FILE)
    first: dict[str, Remembered] = {}
    for one in found:
        first.setdefault(one.record.id, one)
    return [
        {"id": one.record.id, "text": _text(one, 400), "why": one.why} | ({"caveat": one.caveat} if one.caveat else {})
        for one in list(first.values())[:_BESIDE_SYMBOL]
    ]


def _text(one: Remembered, width: int) -> str:
    return shortened(" ".join(one.text.split()), width)
