"""Finds the source locations in a stack trace or a compiler's messages."""

import re

from toolcrib.core.frozen import frozen
from toolcrib.core.patterns import lazy_pattern
from toolcrib.kinds.error.patterns import Pattern, fold
from toolcrib.kinds.error.terminal import plain_lines

_LONGEST_FRAME = 600
_NUMBERED = lazy_pattern(r"(?:[:(\[]|line )\d")
_LINE = r"(?P<line>\d{1,9})"
_FILE = r"(?P<file>(?:[A-Za-z]:)?[^\s:()\"'][^:()\"']*+)"
_SOURCE = r"(?P<file>(?:[A-Za-z]:)?[^\s:()\"']++(?:(?<=\w) [^\s:()\"']++){0,3})"
_TAG = r"(?:\[ERROR\] |[ew]: (?:file://)?|vet: |❯ )?"
_SCRIPT = r"(?:file://)?(?P<file>(?:[A-Za-z]:|node:|[a-z-]++://(?:[\w.]++:\d++)?)?[^:()]++)"
_DIAGNOSTIC = rf"{_TAG}{_SOURCE}(?<=\w)(?::\[?|\(){_LINE}(?:[:,)]| |$)(?:\s*+in (?P<function>\S++)$)?"
# The first that matches a stripped line wins. A language of None is told from the file's extension.
_FORMS: list[tuple[str | None, Pattern]] = [
    ("python", Pattern(rf'File "(?P<file>[^"]++)", line {_LINE}(?:,? in (?P<function>.+))?', 'file "')),
    ("csharp", Pattern(rf"at (?P<function>[^\s(]++)\([^)]*+\) in (?P<file>.+):line {_LINE}", ":line ")),
    ("java", Pattern(rf"at (?:[\w.@-]*+/){{0,2}}(?P<function>[^\s(]++)\((?P<file>[\w$ -]++\.\w++):{_LINE}\)", "at ")),
    (None, Pattern(rf"at (?!0x)(?:async )?(?P<function>[^(]+) \({_SCRIPT}:{_LINE}(?::\d++)?\)", "at ")),
    (None, Pattern(rf"at (?:async )?{_SCRIPT}:{_LINE}(?::\d++)?(?: \{{)?$", "at ")),
    ("c", Pattern(rf"(?:at|by) 0x\w++: (?P<function>[^\s(]++).*? \({_FILE}:{_LINE}\)$", "0x")),
    ("ruby", Pattern(rf"(?:from )?{_FILE}:{_LINE}:in [`'](?P<function>[^']++)'", ":in ")),
    ("php", Pattern(rf"#\d++ {_FILE}\({_LINE}\): (?P<function>[^(]++)", "#0")),
    ("php", Pattern(rf".*? in (?P<file>\S+\.php)(?::| on line ){_LINE}", ".php")),
    (None, Pattern(rf"#\d++ ++(?:0x\w++ in )?(?P<function>[^\s(]++).*? (?:at )?(?P<file>[^\s:]++):{_LINE}", "#0")),
    ("rust", Pattern(rf"(?:--> |thread .*? panicked at (?:'.*', )?){_FILE}:{_LINE}:\d", "--> ", "panicked")),
    ("go", Pattern(rf"(?P<file>\S.*\.go):{_LINE}(?: \+0x\w++)?$", ".go:")),
    (None, Pattern(_DIAGNOSTIC, ":0", ":[0", "(0")),
    ("perl", Pattern(rf".*? at (?P<file>\S+\.(?:p[lm]|t)) line {_LINE}", " line 0")),
]  # fmt: skip
_EXTENSIONS = {
    "python": "py pyi", "javascript": "js mjs cjs jsx ts tsx mts cts vue svelte", "java": "java kt scala",
    "go": "go", "rust": "rs", "c": "c h cc cpp cxx hpp m mm", "ruby": "rb rake", "php": "php",
    "csharp": "cs", "swift": "swift", "lua": "lua", "shell": "sh bash", "dart": "dart", "elixir": "ex exs",
}  # fmt: skip
_LANGUAGE_OF = {extension: name for name, listed in _EXTENSIONS.items() for extension in listed.split()}
_LIBRARY_FILE = Pattern(
    r"(?:site|dist)-packages/|node_modules/|^node:|^internal/|^<(?!string|stdin)|/lib/python\d|/Python\d+/Lib/"
    r"|^/rustc/|/\.cargo/|/\.rustup/|/pkg/mod/|/go[\d.-]*/src/(?:runtime|testing|net|reflect)/|/gems/"
    r"|/lib/ruby/|/vendor/|^/usr/(?:include|lib|share)/"
)
_LIBRARY_FUNCTION = Pattern(r"(?:javax?|jdk|sun|com\.sun|kotlin|scala|org\.junit|System|Microsoft|runtime)\.")
# Go and Rust print the function on the line above its location.
_FUNCTION_ABOVE = Pattern(r"\d++: ++(?:0x\w++ - )?(?P<rust>.+)|(?:created by )?(?P<go>\S+)\([^()]*+\)$")


@frozen()
class Frame:
    file: str
    line: int
    function: str | None = None
    language: str | None = None
    source: str | None = None  # the line of code, where the trace shows it
    row: int = 0  # which line of the output named it, from 0

    @property
    def in_library(self) -> bool:
        """Whether this is a dependency's or the runtime's code, rather than the user's."""
        return bool(_LIBRARY_FILE.search(self.file.replace("\\", "/")) or _LIBRARY_FUNCTION.match(self.function or ""))


def is_source_file(name: str) -> bool:
    return "." in name and name.rpartition(".")[2] in _LANGUAGE_OF


def parse_frames(output: str) -> list[Frame]:
    """Every location, in the order printed: Python's innermost frame comes last, other languages' first."""
    lines = plain_lines(output)
    return [frame for row in range(len(lines)) if (frame := frame_at(lines, row))]


def frame_at(lines: list[str], row: int) -> Frame | None:
    """The location that one of the `plain_lines` names, if it names one."""
    text = lines[row].strip()[:_LONGEST_FRAME]
    if not _NUMBERED.search(text):
        return None
    folded = fold(text)
    for language, form in _FORMS:
        found = form.is_cued(folded) and form.compiled.match(text)
        if not found:
            continue
        file = found["file"]
        extension = file.rpartition(".")[2] if "." in file else ""
        if language is None and not (extension in _LANGUAGE_OF or _looks_like_a_file(file, extension, text)):
            continue
        language = language or _LANGUAGE_OF.get(extension, "javascript" if file.startswith("node:") else None)
        function = found.groupdict().get("function")
        if function is None and language in ("go", "rust") and row and lines[row][0].isspace():
            above = _FUNCTION_ABOVE.match(lines[row - 1].strip()[:_LONGEST_FRAME])
            function = above[language] if above else None
        source = _source_below(lines, row) if language == "python" else None
        return Frame(file, int(found["line"]), function, language, source, row)
    return None


def _looks_like_a_file(name: str, extension: str, text: str) -> bool:
    """`example.com:80` and `os.exit(1)` have the shape of a location, but no colon after it."""
    if name.startswith("node:"):
        return True
    return extension.isalpha() and bool(re.match(r"[:(][\d,]+\)?:", text.partition(name)[2]))


def _source_below(lines: list[str], row: int) -> str | None:
    below = lines[row + 1] if row + 1 < len(lines) else ""
    code = below.lstrip()
    deeper = len(below) - len(code) > len(lines[row]) - len(lines[row].lstrip())
    return code if code and deeper and not code.startswith('File "') else None
