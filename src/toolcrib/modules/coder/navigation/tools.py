"""The tools that read a whole repository."""

import posixpath
import re
from collections import Counter
from functools import lru_cache
from itertools import takewhile
from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.text import some_of
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.coder.navigation.layout import draw
from toolcrib.modules.coder.navigation.notes import FileNotes, about_symbol
from toolcrib.modules.coder.navigation.patterns import Pattern
from toolcrib.modules.coder.navigation.ranking import rank
from toolcrib.modules.coder.navigation.sources import (
    SourceFile,
    note_partly_parsed,
    sources_under,
    with_progress,
)
from toolcrib.modules.coder.source import required_language

Path = Annotated[str, Arg("A folder or a file", max_length=4096)]
Limit = Annotated[int, Arg("The most to list", minimum=1, maximum=100_000)]
_DOLLAR_IS_LETTER = ("javascript", "typescript", "java")  # PHP and shell only mark a variable with it
_OPERATOR = re.compile(r"\boperator(?:\(\)|[^\w\s(]+)(?=(?:\(\))?$)")
_INDEXED_WHOLE = 30_000_000  # characters. Past this, a look-up parses only the files that hold its name.


@tool(outside=True)
def read_coder_map(
    ctx: ReadContext,
    path: Path = ".",
    focus: Annotated[str, Arg("Files, symbols or words to put first, with their neighbours", max_length=500)] = "",
    budget: Annotated[int, Arg("The map's most characters", minimum=100, maximum=200_000)] = 8000,
) -> Result:
    """Map a repository: the files and signatures that its code refers to most, with line numbers and what is
    remembered about each file. Start here in unfamiliar code."""
    files = sources_under(ctx, path)
    note_partly_parsed(ctx, [file.name for file in with_progress(ctx, files) if not file.symbols.parsed_whole])
    folder = _common_folder(files)
    ranking = rank(tuple(files), folder, focus)
    if ranking.unmatched:
        ctx.notice(f"No file or definition fits this part of the focus: {some_of(ranking.unmatched)}.")
    drawn = draw(files, ranking, folder, budget, FileNotes(ctx))
    return {
        "map": drawn.text,
        "files_shown": drawn.files_shown,
        "files": len(files),
        "languages": dict(Counter(file.language for file in files).most_common()),
    }


@tool(outside=True)
def read_coder_find_symbol(
    ctx: ReadContext,
    name: Annotated[str, Arg("Such as parse, or Parser.parse", max_length=300)],
    path: Path = ".",
    limit: Limit = 1000,
) -> Result:
    """Find where a function, type or constant is defined and used, and what is remembered about it. References go
    by name, not by type; comments and strings don't count."""
    *owners, word = _split_name(name)
    files = sources_under(ctx, path)
    if word.startswith("$") and not any(word in file.text for file in files if file.language in _DOLLAR_IS_LETTER):
        word = word[1:] or word
    if sum(len(file.text) for file in files) > _INDEXED_WHOLE:
        files = [file for file in files if word in file.text]
    folder = _common_folder(files)
    holding = [
        file
        for file in with_progress(ctx, files)
        if word in file.symbols.counts or word in file.symbols.defined or not file.symbols.parsed_whole
        if word in file.text
    ]
    holding.sort(key=lambda file: file.is_aside(folder))
    note_partly_parsed(ctx, [file.name for file in holding if not file.symbols.parsed_whole])
    namesakes = [(file, symbol) for file in holding for symbol in file.symbols.defined.get(word, ())]
    defined = [(file, symbol) for file, symbol in namesakes if _belongs(owners, file, symbol.owner)]
    defined.sort(key=lambda found: found[1].kind in ("field", "variable", "declaration", "constructor"))
    count = 0
    references: list[Result] = []
    for file in holding:
        count += len(lines := file.symbols.lines_using(word))
        if lines := lines[: limit - len(references)]:
            texts = file.lines(lines)
            references += [{"file": file.name, "line": n, "text": text} for n, text in zip(lines, texts, strict=True)]
    if references:
        others = f" {word} has {len(namesakes):,} definitions, and these may mean any." if namesakes[1:] else ""
        ctx.notice(f"References go by name, not by type.{others}")
    if count > limit or len(defined) > limit:
        ctx.notice(f"There are {len(defined):,} definitions and {count:,} references. Narrow `path`, or raise `limit`.")
    if files and not defined:
        close = [symbol.full_name for _, symbol in namesakes] or _close_names(word, files)
        hint = f" Close names: {some_of(list(dict.fromkeys(close)))}." if close else ""
        ctx.notice(f"No definition of {name} is under {path!r}. Local variables and parameters don't count.{hint}")
    remembered = about_symbol(ctx, word, [file.name for file, _ in defined])
    return {
        **({"remembered": remembered} if remembered else {}),
        "definitions": [
            {"file": file.name, "line": one.line, "text": one.signature}
            | {"name": one.full_name, "kind": one.kind, "end_line": one.end_line}
            for file, one in defined[:limit]
        ],
        "references": references,
    }


@tool(outside=True)
def read_coder_search(
    ctx: ReadContext,
    pattern: Annotated[str, Arg("Code in which $A is any one node and $$$ any number, as f($A, $$$)", max_length=2000)],
    language: Annotated[
        str, Arg("python, javascript, typescript, go, rust, java, c, cpp, csharp, ruby, php or shell", max_length=40)
    ],
    path: Path = ".",
    limit: Limit = 1000,
) -> Result:
    """Search a repository's code by its structure, with an ast-grep pattern. Layout and comments don't matter."""
    known = required_language(language)
    compiled = _compiled(pattern, known)
    every = sources_under(ctx, path)
    files = [file for file in every if file.language == known or (known == "c" and file.name.endswith(".h"))]
    found = {file.name: compiled.matches(file) for file in with_progress(ctx, files)}
    matches = [match for in_file, _ in found.values() for match in in_file]
    if not compiled.parses:
        problem = f"The pattern doesn't parse as one piece of {known}"
        if not matches:
            raise ToolError("invalid_arguments", f"{problem}. Write whole code, with $$$ for arguments or a body.")
        ctx.notice(f"{problem}, so matches may be missing.")
    if every and not files:
        ctx.notice(f"No {known} file is under {path!r}, only {', '.join(sorted({file.language for file in every}))}.")
    note_partly_parsed(ctx, [name for name, (_, is_whole) in found.items() if not is_whole])
    if len(matches) > limit:
        ctx.notice(f"There are {len(matches):,} matches. Narrow `path` or the pattern, or raise `limit`.")
    return {"matches": matches[:limit], "files_searched": len(files)}


_compiled = lru_cache(maxsize=16)(Pattern)


def _split_name(name: str) -> list[str]:
    """The owners and the name, in any language's spelling."""
    operator = _OPERATOR.search(name.strip())
    path = name.strip()[: operator.start()] if operator else name.strip().removesuffix("()")
    parts = [word for part in re.split(r"\.|::|->|#|\\", path) if (word := part.lstrip("@"))]
    parts += [operator[0]] if operator else []
    if not re.fullmatch(r"[\w$@#.:>\\~?!-]*", path) or not re.search(r"\w", "".join(parts)):
        raise ToolError("invalid_arguments", f"{name!r} is not a name. For a piece of code, use read_coder_search.")
    return parts


def _belongs(owners: list[str], file: SourceFile, owner: str) -> bool:
    """Whether the qualifiers fit a definition's classes, and before them its module or package."""
    place = re.split(r"[/.]", f"{posixpath.splitext(file.name)[0]}/{owner}")
    remaining = iter(place)
    return all(part in remaining for part in owners)


def _common_folder(files: list[SourceFile]) -> str:
    """With its closing slash. Of names in order, the first and the last differ most."""
    names = [file.name for file in files] or [""]
    pairs = zip(min(names).split("/")[:-1], max(names).split("/")[:-1], strict=False)
    return "".join(f"{part}/" for part, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _close_names(word: str, files: list[SourceFile]) -> list[str]:
    from rapidfuzz import fuzz, process

    names = sorted({name for file in files for name in file.symbols.defined})
    found = process.extract(word, names, scorer=fuzz.ratio, processor=str.lower, score_cutoff=75, limit=3)
    return [name for name, _, _ in found]
