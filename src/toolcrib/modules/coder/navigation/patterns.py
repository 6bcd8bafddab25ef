"""Structural search with one of ast-grep's patterns."""

import re
from bisect import bisect_right
from typing import Any, cast

from ast_grep_py import Config, SgNode, SgRoot

from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data
from toolcrib.core.text import shortened
from toolcrib.modules.coder.navigation.sources import SourceFile
from toolcrib.modules.coder.navigation.symbols import line_starts, span
from toolcrib.modules.coder.syntax.tree import parse

_METAVARIABLE = re.compile(r"\$\$\$(?:[A-Z_][A-Z0-9_]*)?|\$\$?[A-Z_][A-Z0-9_]*")
_SEARCHES_KEPT = 4
_MATCH_SHOWN = 300


class Pattern:
    """A pattern in each place where it could stand. Alone, `f($A)` is a declaration to C and a conversion to Go."""

    def __init__(self, text: str, language: str) -> None:
        self._text, self._language = text.replace("\r\n", "\n").strip(), language
        if language == "php":
            self._text = self._text.removeprefix("<?php").strip()
        grammars = load_data("coder", "languages.toml")[language].get("grammars", [language])
        readings: list[Any] = []
        for context in ["…", *load_data("coder", "symbols.toml")[language]["contexts"]]:
            nodes = (node for grammar in grammars if (node := self._parse_in(context, grammar)))
            if node := next(nodes, None):
                placed = {"context": context.replace("…", self._text), "selector": node.kind()}
                readings.append(self._text if context == "…" else placed)
                if language in ("python", "javascript", "typescript") and not self._text.endswith("}"):
                    break
        self.parses = bool(readings)
        readings = readings or [self._text]
        self._rule = {"any": [{"pattern": reading} for reading in readings]}
        try:
            self._find(parse("\n", language))
        except RuntimeError as problem:
            cause = str(problem).partition("\n\nStack backtrace")[0].rpartition("matcher.\n")[2].strip(" 0123456789:")
            raise ToolError("invalid_arguments", f"The pattern is not one piece of code. {cause[:300]}") from problem
        # A file that lacks one of the pattern's own words can't match, and need not be parsed.
        code = re.sub(r"(?s)/\*.*?\*/|(?://|#)[^\n]*", " ", _METAVARIABLE.sub(" ", self._text))
        self._words = set(re.findall(r"[A-Za-z_]\w+", code)) if self.parses else set()

    def _parse_in(self, context: str, grammar: str) -> SgNode | None:
        """The one node that the pattern is in this context, if it parses there."""
        before, _, after = context.partition("…")
        name = "$x" if self._language in ("php", "shell") else "x"
        for one, many in dict.fromkeys([(name, name), (name, ""), ("x", ""), ("x", name), (name, "x;")]):
            code = self._filled(one, many)
            root = SgRoot(f"{before}{code}{after}\n", grammar).root()
            wanted = (len(before), len(before) + len(code))
            nodes = root.find_all(regex="")
            if code and not any(node.kind() == "ERROR" or _is_missing(node) for node in nodes):
                whole = [node for node in nodes if node != root and span(node) in (wanted, (wanted[0], wanted[1] + 1))]
                exact = [node for node in whole if span(node) == wanted and node.is_named()]
                node = next(reversed(exact or whole), None) if context == "…" or exact else None
                # ast-grep selects the first node of a kind, which must be this one.
                if node and not node.kind().endswith(("_list", "block")) and root.find(kind=node.kind()) == node:
                    return node
                if node and context == "…" and len(root.named_children()) == 1:
                    return node
        return None

    def _filled(self, one: str, many: str) -> str:
        code = _METAVARIABLE.sub(lambda found: many if found[0].startswith("$$$") else one, self._text)
        return code.strip()

    def _find(self, root: SgNode) -> list[SgNode]:
        return root.find_all(cast(Config, {"rule": self._rule}))

    def matches(self, file: SourceFile) -> tuple[list[dict[str, object]], bool]:
        """The matches in a file, and whether all of the file parsed."""
        key = (self._language, self._text)
        if (known := file.matches.get(key)) is None:
            known = self._search(file) if all(word in file.code for word in self._words) else ([], True)
            file.matches = dict([*file.matches.items(), (key, known)][-_SEARCHES_KEPT:])
        return known

    def _search(self, file: SourceFile) -> tuple[list[dict[str, object]], bool]:
        root, starts = parse(file.code, self._language), line_starts(file.code)
        try:
            nodes = self._find(root)
        except RuntimeError:  # a pattern of TypeScript's other grammar
            nodes = []
        found: list[dict[str, object]] = []
        for start, end in dict.fromkeys(map(span, nodes)):
            line, end_line = bisect_right(starts, start), bisect_right(starts, max(start, end - 1))
            text = shortened(file.code[start : min(end, start + _MATCH_SHOWN + 1)], _MATCH_SHOWN)
            found.append(
                {"file": file.name, "line": line, "text": text} | ({"end_line": end_line} if end_line > line else {})
            )
        return found, root.find(kind="ERROR") is None


def _is_missing(node: SgNode) -> bool:
    """Whether the grammar had to assume this token."""
    return not node.text() and not node.is_named() and node.kind() not in ("\n", "\0")
