"""Splits a command line into simple commands, keeping each word's place so that an edit leaves the rest as typed."""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import dropwhile
from typing import NamedTuple

from toolcrib.core.patterns import lazy_pattern

_LONGEST = 50_000
_WORD = r"""(?:
    [^\s'"\\;&|<>()`$]++ | \\[^\n] | '[^']*+' | `[^`]*+`
  | "(?: \$\(cat\ <<-?['"]?(?P<tag>\w++)['"]?\n.*?\n\s*+(?P=tag)\s*+\) | [^"\\$]++ | \\. | \$ )*+"
  | [$<>]\( (?:[^()]++|\([^()]*+\))*+ \) | \$
)++"""
_TOKEN = lazy_pattern(
    rf"""(?:[^\S\n]|[\\`]\r?\n)*+(?:
        (?P<comment>\#[^\n]*+)
      | (?P<redirection>[\d&*]?(?:<<<|<<-?|>>?&?|<&?)(?!\())
      | (?P<operator>&&|\|\||\|&|[;&|()\n])
      | (?P<word>{_WORD})
      | \Z)""",
    re.VERBOSE | re.DOTALL,
)
_KEYWORDS = frozenset({"if", "then", "else", "elif", "fi", "while", "until", "do", "done", "!", "{", "}", "time"})
_ASSIGNMENT = lazy_pattern(r"[A-Za-z_]\w*=")
_WRAPPERS = frozenset({"sudo", "xargs", "env", "timeout", "nice", "nohup", "exec"})
# Only these folders are dropped from a program's name, since a project's `script/test` is not `test`.
_SYSTEM_PATH = lazy_pattern(r"^(?:/usr|/usr/local|/opt/homebrew)?/s?bin/|\.exe$")
_NO_FILE = frozenset({"/dev/null", "$null", "nul", "/dev/stderr", "/dev/stdout"})


class Word(NamedTuple):
    text: str  # as typed, quotes included
    start: int
    end: int


@dataclass
class Stage:
    """One simple command."""

    variables: list[Word] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)  # without redirections
    joint: str = ""  # the operator after it
    is_piped: bool = False  # it reads the stage before it
    writes: bool = False  # it writes to a file
    output_to: str = ""  # what takes its standard output, which may be /dev/null
    heredoc: str = ""

    @cached_property
    def argv(self) -> tuple[str, ...]:
        """From the real program on, without wrappers such as `timeout 5`, and without quotes. Never empty."""
        texts = self.texts
        while texts and texts[0] in _WRAPPERS:
            texts = list(dropwhile(lambda text: text[0] in "-{0123456789" or _ASSIGNMENT.match(text), texts[1:]))
        program, *arguments = map(unquoted, texts or [":"])
        return (_SYSTEM_PATH.sub("", program), *arguments)

    @property
    def texts(self) -> list[str]:
        return [word.text for word in self.words]

    @property
    def start(self) -> int:
        return (self.variables or self.words)[0].start

    @property
    def program(self) -> str:
        return program_name(self.words[0].text) if self.words else ""


@lru_cache(maxsize=64)
def parse(command: str) -> tuple[Stage, ...]:
    """The stages in order, or none if a quote is left open. The result is shared: don't change it."""
    stages = [Stage()]
    heredocs: list[tuple[Stage, str]] = []
    position, redirection = 0, ""
    while position < len(command):
        token = _TOKEN.match(command, position) if len(command) <= _LONGEST else None
        if token is None:
            return ()
        position, stage = token.end(), stages[-1]
        if text := token["word"]:
            if redirection.lstrip("0") in ("<<", "<<-"):
                heredocs.append((stage, text.strip("'\"\\")))
            elif redirection:
                stage.writes |= redirection.endswith(">") and text.lower() not in _NO_FILE
                if redirection.endswith(">") and redirection[0] != "2":
                    stage.output_to = unquoted(text)
            elif stage.words or text not in _KEYWORDS:
                is_variable = not stage.words and _ASSIGNMENT.match(text)
                (stage.variables if is_variable else stage.words).append(Word(text, *token.span("word")))
            redirection = ""
        elif operator := token["operator"]:
            operator = "|" if operator == "|&" else operator
            if stage.words or stage.variables:
                stage.joint = operator
                stages.append(Stage(is_piped=operator == "|"))
            elif len(stages) > 1 and operator != "(" and (stages[-2].joint == ")" or operator in ("|", "||", "&&")):
                # It joins a whole group, as in `(cd a && make) | tail`.
                stages[-2].joint, stage.is_piped = operator, operator == "|"
            while operator == "\n" and heredocs:
                reader, tag = heredocs.pop(0)
                end = _line_of(tag, command, position)
                reader.heredoc, position = command[position:end], end
        else:
            redirection = token["redirection"] or ""
    return tuple(stage for stage in stages if stage.words or stage.variables)


def _line_of(tag: str, command: str, start: int) -> int:
    """Where the line that closes a heredoc ends."""
    closing = re.compile(rf"^\t*{re.escape(tag)}\r?$", re.MULTILINE).search(command, start)
    return closing.end() if closing else len(command)


def unquoted(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"" else word


def base_name(word: str) -> str:
    return unquoted(word).replace("\\", "/").rstrip("/").rpartition("/")[2]


@lru_cache(maxsize=256)
def program_name(word: str) -> str:
    """`.venv\\Scripts\\Python.exe` is `python`."""
    name = base_name(word).lower()
    return name[:-4] if name.endswith((".exe", ".cmd", ".bat")) else name
