"""The one line by which a lesson knows a failure.

It is looser than an error's identity, since one cure serves many errors, and far cheaper to find.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from toolcrib.core.frozen import frozen
from toolcrib.core.patterns import lazy_pattern
from toolcrib.core.shipped import load_data
from toolcrib.kinds.error.masks import mask
from toolcrib.kinds.error.shell import parse, unquoted
from toolcrib.kinds.error.terminal import without_escapes, without_start_up_errors
from toolcrib.store.secrets import redact_text

ANY = "<any>"
_CHARS_AT_EACH_END = 6000
_LINE_CHARS = 400
_SYMPTOM_CHARS = 160
_LEAST_FIXED_WORDS = 3
_LAST_LINES = 3
_PIECE = lazy_pattern(r"""[^\s'"`‘’,;()]+""")


@frozen()
class Symptom:
    text: str  # masked and redacted
    named: tuple[str, ...] = ()  # the command's words that the line complains of, without their quotes
    # Whether the output gives a file of the command "as typed" or "resolved". Two programs of one name, such as
    # Python 2 and 3, can fail in the same words and differ in this.
    paths: str = ""

    def says(self, name: str) -> bool:
        return bool(_pattern(name).search(self.text))


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(load_data("lessons", "symptoms.toml")[name], re.VERBOSE)


@lru_cache(maxsize=2)  # a hook both learns from a failure and looks it up
def read_symptom(command: str, output: str) -> Symptom:
    output = without_start_up_errors(output)
    if len(output) > 2 * _CHARS_AT_EACH_END:
        head, tail = output[:_CHARS_AT_EACH_END], output[-_CHARS_AT_EACH_END:]
        output = head.rpartition("\n")[0] + "\n" + tail.partition("\n")[2]
    output = without_escapes(output)
    lines = _lines_of(output)
    words = [unquoted(word) for stage in parse(command) for word in stage.texts if len(word) < _LINE_CHARS]
    # A line that states an error is redacted by itself, which is far cheaper. Any other may be part of a longer secret.
    line = redact_text(_shell_refusal(output, lines, words) or _telling_line(lines)) or _last_line(redact_text(output))
    line = _pattern("speaker").sub("", line[:_LINE_CHARS])
    pieces = {form for piece in _PIECE.findall(line) for form in (piece, piece.rstrip(":."), piece.partition("=")[0])}
    named = [word for word in words if word in pieces or (word[:1] == "-" and word.partition("=")[0] in pieces)]
    return Symptom(mask(line)[:_SYMPTOM_CHARS], tuple(dict.fromkeys(named))[:8], _path_style(words, output))


def _lines_of(output: str) -> list[str]:
    return list(filter(None, map(str.strip, output.splitlines())))


def _shell_refusal(output: str, lines: list[str], words: list[str]) -> str:
    """The shell's own complaint, in one wording for every shell."""
    rules = [rule for rule in load_data("lessons", "symptoms.toml")["shell"] if rule[0] in output]
    for row, line in enumerate(lines if rules else ()):
        for cue, source, wording in rules:
            found = re.search(source, line) if cue in line and len(line) <= _LINE_CHARS else None
            # A start-up file or a script can miss a program and go on.
            if found and (found[1] in words or row >= len(lines) - _LAST_LINES):
                return f"{wording}: {found[1]}"
    return ""


def _telling_line(lines: list[str]) -> str:
    for name, order in (("exception", lines[::-1]), ("stated", lines), ("complaint", lines)):
        search = _pattern(name).search
        for line in order:
            if search(line, 0, _LINE_CHARS) and not _pattern("vague").search(line, 0, _LINE_CHARS):
                return line
    return ""


def _last_line(output: str) -> str:
    lines = _lines_of(output)
    telling = (line for line in reversed(lines) if not _pattern("vague").search(line, 0, _LINE_CHARS))
    return next(telling, lines[-1] if lines else "(no output)")


def _path_style(words: list[str], output: str) -> str:
    # A usage message gives a script's bare name under any interpreter.
    for word in () if "usage: " in output else words[:20]:
        if "." in word[1:] and (at := output.find(word)) > 0:
            return "resolved" if output[at - 1] in "/\\" else "as typed"
    return ""


def fits(template: str, text: str) -> bool:
    """Whether a symptom is the template, with any one word for each `ANY`."""
    if ANY not in template:
        return template == text
    wanted, words = template.split(), text.split()
    return len(wanted) == len(words) and all(each in (ANY, word) for each, word in zip(wanted, words, strict=True))


def without(text: str, names: Iterable[str]) -> str:
    """The template that leaves these names open."""
    masked = {mask(name) for name in names}
    return " ".join(ANY if word in masked else word for word in text.split())


def common_template(first: str, second: str) -> str:
    """What two symptoms share, if they differ in one word that is not the error's class. Else nothing."""
    ours, theirs = first.split(), second.split()
    if len(ours) != len(theirs) or len(ours) <= _LEAST_FIXED_WORDS or ours[0] != theirs[0]:
        return ""
    shared = [word if word == other else ANY for word, other in zip(ours, theirs, strict=True)]
    return " ".join(shared) if shared.count(ANY) == 1 else ""
