"""Arrays kept on disk between processes. A file that can't be trusted is as good as none."""

import json
import os
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from toolcrib.recall.arrays import Array

_ALIGNMENT = 8
_ABANDONED_AFTER_S = 600


def save(path: Path, facts: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    """Write a checksum, a line of JSON and the arrays' bytes. Only speed is lost if that fails."""
    layout = {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
    parts: list[Any] = [json.dumps({"facts": facts, "layout": layout}).encode() + b"\n"]
    for array in arrays.values():
        parts += [np.ascontiguousarray(array).reshape(-1).view(np.uint8), bytes(-array.nbytes % _ALIGNMENT)]
    checksum = 0
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}.part")
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, exist_ok=True)
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.writelines([checksum.to_bytes(4), *parts])
            draft.replace(path)
        finally:
            discard(draft)
        for other in path.parent.glob("*.part"):
            if other.stat().st_mtime < time.time() - _ABANDONED_AFTER_S:
                discard(other)


def load(path: Path) -> tuple[dict[str, Any], dict[str, Array]] | None:
    try:
        with path.open("rb") as file:
            checksum, header, body = file.read(4), file.readline(100_000), np.fromfile(file, np.uint8)
    except OSError:
        return None
    if not header or zlib.crc32(body.data, zlib.crc32(header)).to_bytes(4) != checksum:
        return None
    described, arrays, start = json.loads(header), {}, 0
    for name, (kind, shape) in described["layout"].items():
        size = np.dtype(kind).itemsize * prod(shape)
        arrays[name] = body[start : start + size].view(kind).reshape(shape)
        start += size + -size % _ALIGNMENT
    return described["facts"], arrays


def discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
