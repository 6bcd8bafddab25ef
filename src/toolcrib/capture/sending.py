"""On a laptop, what capture finds goes to the team's server: a hook's through the spool, and an import's at once."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from toolcrib.context import WriteContext

_PART_BYTES = 500_000  # a reverse proxy may take no more than 1 MB


def send(ctx: WriteContext, what: str, items: Sequence[Any], by_import: bool) -> list[Any]:
    """`what` is `digests` or `commits`. An import gets what became of each, and a hook gets nothing."""
    results = []
    for part in _parts(items):
        if by_import:
            results += ctx.send_to_team(what, **{what: part})
        else:
            ctx.post_to_team(repeatable=True, **{what: part})
    return results


def _parts(items: Sequence[Any]) -> Iterator[list[Any]]:
    part: list[Any] = []
    size = 0
    for item in items:
        if (size := size + (length := len(json.dumps(item)))) > _PART_BYTES and part:
            yield part
            part, size = [], length
        part.append(item)
    if part:
        yield part
