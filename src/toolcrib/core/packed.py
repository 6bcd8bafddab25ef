"""A very long text or list, kept compressed, so that a result costs little while its pages are read."""

import json
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Any

LONG_CHARS = 1_000_000
_CHUNK_CHARS = 250_000
_CHUNK_ITEMS = 1000
_SMALL_ITEM_BYTES = 2_000  # the pager never looks inside one, nor remembers it by its id


def _json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=_refuse).encode(
        "utf-8", "surrogatepass"
    )


def _refuse(value: object) -> None:
    raise TypeError(f"{type(value).__name__} is not plain data")


class Packed:
    """Stands in a result for the `str` or `list` that its parts add up to."""

    def __init__(self, kind: type[str] | type[list[Any]], parts: Iterable[Any]) -> None:
        self.is_text = kind is str
        self.size = 2  # as JSON
        self._chunks: list[bytes] = []
        self._starts = [0]
        for part in filter(None, parts):
            encoded = _json(part)
            self.size += len(encoded) - 2 + (bool(self._chunks) and not self.is_text)
            self._chunks.append(zlib.compress(encoded, 1))
            self._starts.append(self._starts[-1] + len(part))

    def __len__(self) -> int:
        return self._starts[-1]

    def parts(self, start: int = 0) -> Iterator[Any]:
        """The characters or items from `start` on, a chunk at a time."""
        for index in range(bisect_right(self._starts, start) - 1, len(self._chunks)):
            yield json.loads(zlib.decompress(self._chunks[index]))[max(0, start - self._starts[index]) :]

    def __getitem__(self, span: slice) -> Any:
        start, stop, _ = span.indices(len(self))
        taken: Any = "" if self.is_text else []
        parts = self.parts(start)
        while len(taken) < stop - start:
            taken += next(parts)
        return taken[: stop - start]


def packed(value: Any) -> Any:
    """The same result, with its very long texts and its very long lists of small items packed."""
    if isinstance(value, str) and len(value) > LONG_CHARS:
        return Packed(str, _pieces(value, _CHUNK_CHARS))
    if isinstance(value, dict):
        return {key: packed(item) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    if len(value) > 5 * _CHUNK_ITEMS and all(len(_json(item)) <= _SMALL_ITEM_BYTES for item in value):
        return Packed(list, _pieces(value, _CHUNK_ITEMS))
    return [packed(item) for item in value]


def _pieces(whole: Any, length: int) -> Iterator[Any]:
    return (whole[start : start + length] for start in range(0, len(whole), length))
