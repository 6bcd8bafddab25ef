"""Which files a session has edited."""

import hashlib

from toolcrib.core.events import Command, Event, FileEdit
from toolcrib.core.patterns import lazy_pattern
from toolcrib.kinds.error.frames import is_source_file
from toolcrib.kinds.error.shell import base_name, parse

_MOST_MARKS = 400
ANY_SOURCE = "source"
_MAY_WRITE = lazy_pattern(r"(?<![2&=-])>(?!&| ?/dev/)|\b(?:tee|sed -i|perl -p?i)")


def edited_by(event: Event) -> list[str]:
    """Marks for the files that an event wrote. They are digests, so that they can be kept without the gate."""
    paths = [event.path] if isinstance(event, FileEdit) else []
    if isinstance(event, Command) and not event.unfinished and _MAY_WRITE.search(event.command):
        for stage in parse(event.command):
            in_place = stage.argv[0] in ("sed", "perl") and any(word.startswith(("-i", "-pi")) for word in stage.argv)
            # A program's output in a file is a log, and no edit.
            written = [stage.output_to, stage.argv[-1] if in_place or stage.argv[0] == "tee" else ""]
            paths += filter(is_source_file, written)
    names = [base_name(path) for path in paths]
    marks = [mark(each) for name in names for each in (name, f"module {name.partition('.')[0]}")]
    return marks + [ANY_SOURCE] * any(map(is_source_file, names))


def with_edits(edited: list[str], marks: list[str]) -> list[str]:
    return list(dict.fromkeys([*(each for each in edited if each not in marks), *marks]))[-_MOST_MARKS:]


def mark(name: str) -> str:
    return hashlib.sha256(name.lower().encode("utf-8", "replace")).hexdigest()[:8]
