"""Cuts a long result into pages, whatever its shape.

A result is a run of units: the characters of its long texts and the items of its long lists, in order.
A page holds the units from `offset` on that fit, inside the result's own structure, and repeats its short
fields. So with one long text the offset counts characters, and with one long list it counts items.
"""

import threading
import time
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from toolcrib.core.encoding import byte_size
from toolcrib.core.packed import Packed

_SHORT_FIELD_BYTES = 2_000
_REPEATED_BYTES = 8_000
_WHOLE_ITEM_BYTES = 20_000
_KEY_CHARS = 200
_ABSENT = object()


class Pager:
    """Remembers what it measured and where it stopped, so that the next page costs a page and not the whole."""

    def __init__(self, result: Any) -> None:
        self.result = result
        self.bookmarks: dict[tuple[int, int], tuple[int, int]] = {}  # (container, its offset): (item, its offset)
        self._sizes: dict[int, int] = {}
        self._repeated: dict[tuple[int, int], dict[Any, Any]] = {}

    def page(self, offset: int, budget: int) -> tuple[Any, int | None]:
        """The part of the result that starts at `offset`, and the offset of the next part if there is one."""
        cutter = _Cutter(self, offset, budget)
        part = cutter.cut(self.result, 0)
        return (type(self.result)() if part is _ABSENT else part), (offset + cutter.taken if cutter.full else None)

    def peek(self, offset: int, budget: int) -> Any:
        """The same part, with no bookmark moved."""
        bookmarks = dict(self.bookmarks)
        part = self.page(offset, budget)[0]
        self.bookmarks = bookmarks
        return part

    def size(self, part: Any) -> int:
        size = self._sizes.get(id(part)) or byte_size(part)
        if size > _SHORT_FIELD_BYTES:
            self._sizes[id(part)] = size
        return size

    def repeated(self, part: dict[Any, Any], depth: int) -> dict[Any, Any]:
        """The fields of an object that each of its pages shows."""
        if (id(part), depth) not in self._repeated:
            short = {key: item for key, item in part.items() if self.size(item) <= _SHORT_FIELD_BYTES}
            # Deeper objects may repeat less, so that all levels together leave room for the page itself.
            fits = len(short) < len(part) and byte_size(short) <= _REPEATED_BYTES >> depth
            self._repeated[id(part), depth] = short if fits else {}
        return self._repeated[id(part), depth]


class _Cutter:
    def __init__(self, pager: Pager, offset: int, room: int) -> None:
        self.pager = pager
        self.offset = self.skip = offset
        self.room = room
        self.taken = 0
        self.full = False

    def cut(self, value: Any, whole_below: int, depth: int = 0) -> Any:
        if self.full:
            return _ABSENT
        size = self.pager.size(value)
        if size <= whole_below or not isinstance(value, str | list | tuple | dict | Packed):
            return self._whole(value, size)
        if isinstance(value, str) or (isinstance(value, Packed) and value.is_text):
            return self._text(value)
        if isinstance(value, dict):
            return self._fields(value, depth)
        self.room -= 2
        parts = (self.cut(item, _WHOLE_ITEM_BYTES, depth + 1) for item in self._on_this_page(value))
        items = [part for part in parts if part is not _ABSENT]
        self.room += 0 if items else 2
        return items or _ABSENT

    def _on_this_page(self, container: Iterable[Any] | Packed) -> Iterator[Any]:
        """A list's items or an object's keys, from its bookmark until the page is full."""
        place = (id(container), self._position())
        first, position = self.pager.bookmarks.get(place, (0, 0))
        if first and position <= self.offset:
            self.skip = self.offset - position
        else:
            first = 0
        rest = (
            chain.from_iterable(container.parts(first))
            if isinstance(container, Packed)
            else islice(container, first, None)
        )
        for index, item in enumerate(rest, first):
            if self.full:
                return
            self.pager.bookmarks[place] = (index, self._position())
            yield item

    def _position(self) -> int:
        return self.offset - self.skip + self.taken

    def _whole(self, value: Any, size: int) -> Any:
        if self.skip:
            self.skip -= 1
            return _ABSENT
        if size >= self.room and self.taken:
            self.full = True
            return _ABSENT
        self.room -= size + 1
        self.taken += 1
        return value

    def _text(self, text: str | Packed) -> Any:
        start = min(self.skip, len(text))
        self.skip -= start
        part = text[start : start + max(self.room, 1)]
        while len(part) > 1 and (size := byte_size(part)) >= self.room:
            part = part[: max(1, min(len(part) - 1, len(part) * self.room // (size + 1)))]
        self.full = start + len(part) < len(text)
        self.room -= byte_size(part) + 1 if part else 0
        self.taken += len(part)
        return part or _ABSENT

    def _fields(self, value: dict[Any, Any], depth: int) -> Any:
        short = self.pager.repeated(value, depth)
        room_before, taken_before = self.room, self.taken
        self.room -= byte_size(short) + 1
        if self.room < _SHORT_FIELD_BYTES and self.taken:
            self.full = True
            return _ABSENT
        parts: dict[Any, Any] = {}
        for key in value if short else self._on_this_page(value):
            item = value[key]
            if key in short:
                parts[key] = item
                continue
            name = str(key)[:_KEY_CHARS]
            self.room -= (name_size := byte_size(name) + 1)
            if (part := self.cut(item, _SHORT_FIELD_BYTES, depth + 1)) is not _ABSENT:
                parts[name] = part
            elif depth == 0 and short and isinstance(item, str | list | dict | Packed):
                parts[name] = {} if isinstance(item, dict) else item[:0]  # a result keeps its keys on every page
                self.room -= 3
            else:
                self.room += name_size
        if self.taken == taken_before and depth:
            self.room = room_before
            return _ABSENT
        return parts


class SavedResults:
    """The last few long results, so that a later page neither runs the tool again nor sees other data."""

    _KEPT = 8
    _KEPT_BYTES = 200_000_000
    _SECONDS = 1800

    def __init__(self, _runtime: object) -> None:
        self._results: OrderedDict[object, tuple[float, int, Any]] = OrderedDict()
        self._lock = threading.Lock()

    def keep(self, call: object, result: Any, size: int) -> None:
        with self._lock:
            self._results.pop(call, None)
            self._results[call] = (time.monotonic(), size, result)
            while len(self._results) > 1 and self._is_over_full():
                self._results.popitem(last=False)

    def _is_over_full(self) -> bool:
        return len(self._results) > self._KEPT or sum(size for _, size, _ in self._results.values()) > self._KEPT_BYTES

    def get(self, call: object) -> Any:
        saved_at, _, result = self._results.get(call, (0.0, 0, None))
        return result if time.monotonic() - saved_at < self._SECONDS else None
