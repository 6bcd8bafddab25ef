"""Which definitions matter most: those that the most other files refer to.

References go by name, so a use is credited to the definitions of that name which its file can most plausibly see.
"""

import math
import posixpath
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache

from toolcrib.core.shipped import load_data
from toolcrib.modules.coder.navigation.sources import SourceFile
from toolcrib.modules.coder.navigation.symbols import NAMESPACES, Symbol
from toolcrib.modules.coder.syntax.tree import collector_paused

# What one file's use of a name is worth, by the evidence that it means this definition.
_IMPORTS_FILE, _SEES_FOLDER, _OWN_FILE, _COMPOUND_NAME, _PLAIN_NAME = 1.0, 0.7, 0.1, 0.3, 0.02
_MOST_NAMESAKES = 8  # a name that is defined more often says nothing without an import
_ASIDE_USE, _ASIDE_DEFINITION = 0.25, 0.05
_KIND_WEIGHTS = {"method": 0.5, "property": 0.3, "constructor": 0.2, "variable": 0.4, "constant": 0.4, "macro": 0.5}
_FOCUS_NAMED, _FOCUS_WORD, _FOCUS_NEIGHBOUR = 1000.0, 100.0, 10.0
_CROWDING = 0.3  # each definition of a file makes its next one worth less, so that no file takes the whole map
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\WA-Z_\d]+")
_FOLDER_STEMS = {"__init__", "index", "mod", "lib"}


@dataclass
class Ranking:
    scores: dict[Symbol, float]
    order: list[Symbol]  # in which to take them into a map
    file_of: dict[Symbol, SourceFile]
    unmatched: list[str]  # terms of the focus


@dataclass(slots=True)
class _Namesakes:
    """The definitions of one name, by what would lead a file to them."""

    every: list[Symbol] = field(default_factory=list)
    by_file: dict[SourceFile, list[Symbol]] = field(default_factory=dict)
    by_module: dict[str, list[Symbol]] = field(default_factory=dict)
    by_package: dict[str, list[Symbol]] = field(default_factory=dict)
    by_folder: dict[str, list[Symbol]] = field(default_factory=dict)


@lru_cache(maxsize=2)  # an edited file is a new object
@collector_paused()
def rank(files: tuple[SourceFile, ...], folder: str, focus: str) -> Ranking:
    file_of = {symbol: file for file in files for symbol in file.symbols.definitions if _is_mapped(symbol)}
    aside = {file for file in files if file.is_aside(folder)}
    wanted, unmatched = _focused(file_of, folder, focus)
    wanted_files = {file_of[symbol] for symbol, weight in wanted.items() if weight >= _FOCUS_WORD}
    languages = load_data("coder", "symbols.toml")
    families: dict[str, dict[str, _Namesakes]] = defaultdict(lambda: defaultdict(_Namesakes))
    for file in files:
        names = families[languages[file.language].get("family", file.language)]
        parent, module, package = _place(file)
        for symbol in filter(file_of.__contains__, file.symbols.definitions):
            namesakes = names[symbol.name]
            namesakes.every.append(symbol)
            namesakes.by_file.setdefault(file, []).append(symbol)
            namesakes.by_module.setdefault(module, []).append(symbol)
            namesakes.by_package.setdefault(package, []).append(symbol)
            namesakes.by_folder.setdefault(parent, []).append(symbol)

    credit: dict[Symbol, float] = defaultdict(float)
    neighbours: set[Symbol] = set()
    users: set[SourceFile] = set()
    for file in files:
        facts, counts = languages[file.language], file.symbols.counts
        names = families[facts.get("family", file.language)]
        shared_folder = _place(file)[0] if facts.get("shares_folder") else None
        for name in sorted(counts.keys() & names.keys()):
            meant, evidence = _resolve(name, names[name], file, shared_folder)
            worth = evidence * (1 + math.log(counts[name]) / 4) * (_ASIDE_USE if file in aside else 1)
            for symbol in meant:
                # `items.get` is seldom this class's `get` in a file that never names the class.
                is_doubtful = symbol.owner and evidence > _OWN_FILE and symbol.owner.rpartition(".")[2] not in counts
                credit[symbol] += worth / len(meant) * (0.3 if is_doubtful else 1)
                if wanted and evidence >= _SEES_FOLDER and not is_doubtful:
                    if file in wanted_files:
                        neighbours.add(symbol)
                    if wanted.get(symbol, 0) >= _FOCUS_NAMED:
                        users.add(file)

    scores = {}
    for symbol, file in file_of.items():
        # Among definitions that nothing refers to, such as entry points, the longer say more.
        score = credit[symbol] + 0.03 * math.log(2 + symbol.end_line - symbol.line)
        score *= _KIND_WEIGHTS.get(symbol.kind, 1) * (0.3 if _is_private(symbol, file) else 1)
        if wanted:
            is_near = symbol in neighbours or file in users
            score = wanted.get(symbol, _FOCUS_NEIGHBOUR if is_near else 1) * score**0.25
        scores[symbol] = score * (_ASIDE_DEFINITION if file in aside and wanted.get(symbol, 0) < _FOCUS_NAMED else 1)
    return Ranking(scores, _in_order(scores, file_of), file_of, unmatched)


def _in_order(scores: dict[Symbol, float], file_of: dict[Symbol, SourceFile]) -> list[Symbol]:
    taken: Counter[SourceFile] = Counter()
    worth, seen = {}, set()
    for symbol in sorted(scores, key=scores.__getitem__, reverse=True):
        file = file_of[symbol]
        is_overload = (file, symbol.full_name) in seen
        worth[symbol] = scores[symbol] / (1 + _CROWDING * taken[file]) * (0.05 if is_overload else 1)
        seen.add((file, symbol.full_name))
        taken[file] += 1
    return sorted(worth, key=worth.__getitem__, reverse=True)


def _resolve(name: str, namesakes: _Namesakes, file: SourceFile, folder: str | None) -> tuple[list[Symbol], float]:
    """The definitions that a file's use of a name may mean, and how sure that is."""
    if own := namesakes.by_file.get(file):
        return own[:_MOST_NAMESAKES], _OWN_FILE
    if modules := [key for key in namesakes.by_module if key in file.imported_words]:
        return [one for key in modules for one in namesakes.by_module[key][:_MOST_NAMESAKES]], _IMPORTS_FILE
    if folder is not None and (near := namesakes.by_folder.get(folder)):
        return near[:_MOST_NAMESAKES], _SEES_FOLDER if _stands_out(name) else _OWN_FILE
    if packages := [key for key in namesakes.by_package if key in file.imported_words]:
        meant = [one for key in packages for one in namesakes.by_package[key][:_MOST_NAMESAKES]]
        return meant, _SEES_FOLDER if _stands_out(name) or name in file.imported_words else _PLAIN_NAME
    if len(namesakes.every) > _MOST_NAMESAKES:
        return [], 0
    if name in file.imported_words and len(namesakes.every) == 1:
        return namesakes.every, _COMPOUND_NAME
    return namesakes.every, _COMPOUND_NAME if len(_WORDS.findall(name)) > 1 else _PLAIN_NAME


def _stands_out(name: str) -> bool:
    """One lower-case word is as likely to be some local variable."""
    return "_" in name or not name.islower()


def _place(file: SourceFile) -> tuple[str, str, str]:
    """A file's folder, and the words by which an import would name the file and the folder."""
    folder, name = posixpath.split(file.name)
    module, package = name.partition(".")[0].replace("-", "_"), posixpath.basename(folder).replace("-", "_")
    return folder, package if module in _FOLDER_STEMS or file.language == "go" else module, package


def _is_mapped(symbol: Symbol) -> bool:
    is_heading = symbol.kind == "impl" or (
        symbol.kind in NAMESPACES and symbol.signature.startswith(("namesp", "mod "))
    )
    return not (is_heading or symbol.is_local or symbol.kind == "field")


def _is_private(symbol: Symbol, file: SourceFile) -> bool:
    if symbol.name in ("__init__", "__construct"):
        return False
    if file.language == "go":
        return not symbol.name[0].isupper()
    return symbol.name.startswith("_") or symbol.signature.startswith(("private ", "#"))


def _stems(text: str) -> set[str]:
    return {re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", word.lower()) for word in _WORDS.findall(text)}


def _terms(focus: str) -> list[str]:
    """Without the punctuation of a sentence around them, and without the line of a `file:12`."""
    words = focus.replace(",", " ").replace("\\", "/").replace("::", ".").split()
    terms = (re.sub(r"(?::\d+)+$", "", word.lstrip("`\"'(").rstrip("/`\"'()?!.:;")) for word in words)
    return list(dict.fromkeys(filter(None, (term.removeprefix("./").lstrip("/") for term in terms))))


def _names_file(term: str, file: SourceFile) -> bool:
    """Whether a term is a part of the file's path, or its absolute path."""
    return f"/{term}/" in f"/{file.name}/" or term == file.path.replace("\\", "/").lstrip("/")


def _focused(file_of: dict[Symbol, SourceFile], folder: str, focus: str) -> tuple[dict[Symbol, float], list[str]]:
    """How much the focus asks for each definition, and its terms that fit none."""
    terms = _terms(focus)
    wanted: dict[Symbol, float] = defaultdict(float)
    unmatched = []
    paths = {file: _stems(file.name.removeprefix(folder).rpartition(".")[0]) for file in set(file_of.values())}
    words = {symbol: _stems(symbol.full_name) for symbol in file_of} if terms else {}
    for term in terms:
        stems, is_path = _stems(term), "/" in term or "." in term
        found = {}
        for symbol, file in file_of.items():
            if term in (symbol.name, symbol.full_name, symbol.owner) or (is_path and _names_file(term, file)):
                found[symbol] = _FOCUS_NAMED if _stands_out(term) or is_path or len(terms) == 1 else _FOCUS_WORD
            elif stems and not is_path and (fits := (stems <= words[symbol]) + (stems <= paths[file])):
                found[symbol] = _FOCUS_WORD * fits
        # A word that fits much of the code, such as "the" or "get", picks out little.
        rarity = min(1, len(file_of) / (20 * len(found))) if found and len(terms) > 1 and not is_path else 1
        for symbol, weight in found.items():
            wanted[symbol] += max(1, weight * rarity)
        if not found:
            unmatched.append(term)
    return dict(wanted), unmatched
