"""The `code`, `file_path` and `language` arguments that the tools share."""

import re
import textwrap
from dataclasses import dataclass
from functools import cache
from pathlib import PurePath
from typing import Annotated

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Arg
from toolcrib.modules.coder.syntax.tree import Tree

MAX_CODE = 1_000_000
Code = Annotated[str | None, Arg("The source text", max_length=MAX_CODE)]
FilePath = Annotated[str | None, Arg("A file to read in place of code", max_length=4096)]
Language = Annotated[
    str | None,
    Arg(
        "python, javascript, typescript, go, rust, java, c, cpp, csharp, ruby, php or shell. "
        "Default: from the file name, else the language that the code parses as",
        max_length=40,
    ),
]
_SHEBANG = re.compile(r"#!\S*/(?:env\s+(?:-\S+\s+)*)?([a-z]+)")
_FENCED = re.compile(r"```([\w+#]*)\n(.*\n)```", re.DOTALL)
_GUESS_LIMIT = 50_000


@dataclass
class Source:
    text: str
    tree: Tree
    path: str | None


def language_named(name: str) -> str | None:
    wanted = name.strip().lower()
    languages = load_data("coder", "languages.toml")
    return next((key for key, facts in languages.items() if wanted in (key, *facts.get("aliases", ()))), None)


def required_language(name: str) -> str:
    if known := language_named(name):
        return known
    raise ToolError("unsupported", f"There is no parser for {name!r}. Use: {all_languages()}.")


def all_languages() -> str:
    return ", ".join(load_data("coder", "languages.toml"))


def language_of(path: str, text: str = "") -> str | None:
    """By the file's extension, or else by its `#!` line."""
    shebang = _SHEBANG.match(text)
    return _by_extension().get(extension_of(path)) or (language_named(shebang[1]) if shebang else None)


@cache
def _by_extension() -> dict[str, str]:
    languages = load_data("coder", "languages.toml")
    return {extension: name for name, facts in languages.items() for extension in facts["extensions"]}


def extension_of(path: str) -> str:
    return PurePath(path).suffix.lower().removeprefix(".")


def read_code(ctx: ReadContext, code: str | None, file_path: str | None) -> str:
    if code and file_path:
        raise ToolError("invalid_arguments", "Give `code` or `file_path`, not both.")
    if file_path:
        text = ctx.files.read_text(file_path, MAX_CODE)
    elif code and code.strip():
        text = code.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    else:
        raise ToolError("invalid_arguments", "Give the source as `code`, or name a file in `file_path`.")
    if broken := re.search("[\0\ud800-\udfff]", text):
        line = text.count("\n", 0, broken.start()) + 1
        raise ToolError("invalid_arguments", f"Line {line} holds U+{ord(broken[0]):04X}, which is not text.")
    return text


def read_source(ctx: ReadContext, code: str | None, file_path: str | None, language: str | None) -> Source:
    text = read_code(ctx, code, file_path)
    if not file_path and (fenced := _FENCED.fullmatch(text.rstrip())):
        text, language = "\n" + fenced[2], language or language_named(fenced[1])  # lines keep their numbers
    is_named = language and language.strip().lower() not in ("", "auto")
    known = required_language(language) if language and is_named else language_of(file_path or "", text)
    if not known and (extension := extension_of(file_path or "")):
        raise ToolError("unsupported", f"There is no parser for .{extension} files. Set `language`: {all_languages()}.")
    if not file_path and known in (None, "python"):
        text = textwrap.dedent(text)
    if not known:
        known = _guess_language(text)
        ctx.notice(f"No language was given, so the code was read as {known}.")
    # Some grammars need the last line to be ended.
    tree = Tree(text if text.endswith("\n") else text + "\n", known)
    return Source(text, tree if file_path else _as_excerpt(tree), file_path)


def _as_excerpt(tree: Tree) -> Tree:
    """A method pasted without its class is no syntax error, if it parses inside one."""
    opening = load_data("coder", "languages.toml")[tree.language].get("around_excerpt")
    if not opening or len(tree.text) > _GUESS_LIMIT or not tree.root.parts or not tree.errors():
        return tree
    start = tree.root.parts[0].start
    wrapped = Tree(f"{tree.text[:start]}{opening} {tree.text[start:]}}}\n", tree.language)
    if wrapped.errors() or len(wrapped.root.parts) != 1:
        return tree
    wrapped.added = wrapped.root.parts[0]
    return wrapped


def _guess_language(text: str) -> str:
    """The first language whose grammar takes the code. Shell's and Ruby's take almost any words."""
    if text.lstrip().startswith("<?php"):
        return "php"
    if len(text) <= _GUESS_LIMIT:
        for language in load_data("coder", "languages.toml"):
            if language not in ("ruby", "shell") and not Tree(text + "\n", language).errors():
                return str(language)
    raise ToolError("invalid_arguments", f"Can't tell what language this is. Set `language`: {all_languages()}.")
