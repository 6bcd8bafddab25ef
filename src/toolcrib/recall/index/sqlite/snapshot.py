"""Arrays kept on disk between processes. A file that can't be trusted is as good as none."""

import json
import os
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from toolcrib.recall.arrays import Array

_PIECE_BYTES = 1 << 20
_LONGEST_HEADER = 1 << 20
_ABANDONED_AFTER_S = 600


def save(path: Path, facts: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    """Write a line of JSON and the arrays' bytes, each with a checksum. Only speed is lost if that fails."""
    layout = {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
    header = json.dumps({"facts": facts, "layout": layout}).encode() + b"\n"
    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}.part")
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, exist_ok=True)
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                checksum = zlib.crc32(header)
                file.writelines([checksum.to_bytes(4), header])
                for piece in (piece for array in arrays.values() for piece in _pieces(array)):
                    checksum = zlib.crc32(piece, checksum)
                    file.write(piece)
                file.write(checksum.to_bytes(4))
            draft.replace(path)
        finally:
            discard(draft)
        for other in path.parent.glob("*.part"):
            if other.stat().st_mtime < time.time() - _ABANDONED_AFTER_S:
                discard(other)


def _pieces(array: Array) -> Iterator[bytes]:
    """Copies, since another thread may be filling the array's spare room."""
    flat = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    return (flat[start : start + _PIECE_BYTES].tobytes() for start in range(0, len(flat), _PIECE_BYTES))


def load(path: Path) -> tuple[dict[str, Any], dict[str, Array]] | None:
    """Each array has memory of its own, which is freed when that array is replaced."""
    with suppress(OSError), path.open("rb") as file:
        expected, header = file.read(4), file.readline(_LONGEST_HEADER)
        if not header or (checksum := zlib.crc32(header)).to_bytes(4) != expected:
            return None
        described, arrays = json.loads(header), {}
        for name, (kind, shape) in described["layout"].items():
            arrays[name] = np.empty(shape, kind)
            content = arrays[name].reshape(-1).view(np.uint8).data
            file.readinto(content)
            checksum = zlib.crc32(content, checksum)
        if file.read() == checksum.to_bytes(4):
            return described["facts"], arrays
    return None


def discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
