"""Writes the map: the best-ranked definitions that fit the budget, then the folders that hold the rest."""

import heapq
import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from toolcrib.modules.coder.navigation.ranking import Ranking
from toolcrib.modules.coder.navigation.sources import SourceFile
from toolcrib.modules.coder.navigation.symbols import Symbol

_FOLDERS_SHARE = 0.15
_MEMORY_SHARE = 0.15
_ASIDE_WEIGHT = 0.1  # of a test, an example or vendored code, in choosing which folder to open


@dataclass
class Map:
    text: str
    files_shown: int


def draw(
    files: list[SourceFile], ranking: Ranking, folder: str, budget: int, remembered: Callable[[str], list[str]]
) -> Map:
    listing = sum(len(line) + 1 for line in _other_files(files, folder, int(budget * _FOLDERS_SHARE)))
    room, memory_room = budget - listing, int(budget * _MEMORY_SHARE)
    chosen: dict[SourceFile, set[Symbol]] = {}
    notes: dict[SourceFile, list[str]] = defaultdict(list)
    for symbol in ranking.order:
        file = ranking.file_of[symbol]
        added = [one for one in _with_parents(symbol) if one not in chosen.get(file, ())]
        cost = sum(len(_line(one)) + 1 for one in added) + (0 if file in chosen else len(file.name) + 1)
        if cost > room:
            if room < 200 and chosen:
                break
            continue
        room -= cost
        for note in () if file in chosen else remembered(file.name):
            if (size := len(note) + 2) <= min(room, memory_room):
                notes[file].append(f" {note}")
                room, memory_room = room - size, memory_room - size
        chosen.setdefault(file, set()).update(added)
    lines = []
    for file in sorted(chosen, key=lambda file: -sum(ranking.scores.get(one, 0) ** 2 for one in chosen[file])):
        lines += [file.name, *notes[file], *(_line(one) for one in file.symbols.definitions if one in chosen[file])]
    lines += _other_files([file for file in files if file not in chosen], folder, room + listing)
    return Map("\n".join(lines), len(chosen))


def _with_parents(symbol: Symbol | None) -> list[Symbol]:
    chain = []
    while symbol:
        chain.append(symbol)
        symbol = symbol.parent
    return chain


def _line(symbol: Symbol) -> str:
    return f" {symbol.line}:{'  ' * (len(_with_parents(symbol)) - 1)} {symbol.signature}"


def _other_files(files: list[SourceFile], folder: str, room: int) -> list[str]:
    """The files by name if they fit. Otherwise counts by folder."""
    by_folder = defaultdict(list)
    for file in files:
        parent, name = posixpath.split(file.name)
        by_folder[parent].append(name)
    lines = ["Other files:", *(f" {parent or '.'}/: {' '.join(names)}" for parent, names in sorted(by_folder.items()))]
    if not files:
        return []
    return lines if sum(len(line) + 1 for line in lines) <= room else _folder_counts(files, folder, room)


def _folder_counts(files: list[SourceFile], folder: str, room: int) -> list[str]:
    """Opens the fullest folders first, while there is room."""
    heading = f"{len(files):,} other files, by folder:"
    room -= len(heading) + 1
    if room < 0:
        return []
    inside: dict[str, Counter[str]] = defaultdict(Counter)
    weight: dict[str, float] = defaultdict(float)
    for file in files:
        parent, worth = folder, _ASIDE_WEIGHT if file.is_aside(folder) else 1
        for part in file.name.removeprefix(folder).split("/")[:-1]:
            inside[parent][f"{part}/"] += 1
            parent += f"{part}/"
            weight[parent] += worth
    opened, pending = {}, [(0.0, folder)]
    while pending:
        _, parent = heapq.heappop(pending)
        children = inside[parent]
        line = f" {parent or './'}: " + ", ".join(f"{name[:-1]} {count}" for name, count in children.most_common(30))
        line += ", …" * (len(children) > 30)
        only_leads_on = len(children) == 1 and inside[parent + min(children)] and parent != folder
        if children and not only_leads_on:
            if len(line) >= room:
                continue
            opened[parent], room = line, room - len(line) - 1
        for name in children:
            heapq.heappush(pending, (-weight[parent + name], parent + name))
    return [heading, *(opened[parent] for parent in sorted(opened))] if opened else [heading.partition(", by")[0]]
