"""The notes that release 0.1 imported. They know their file only by its name, and may lack their headings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from rapidfuzz import fuzz, utils

from toolcrib.kinds.kind import ACTIVE
from toolcrib.modules.memory.imports.batch import Batch, File
from toolcrib.modules.memory.imports.origins import TOOL
from toolcrib.store.places import git
from toolcrib.store.records import Records
from toolcrib.store.restore import Arrival, arrivals

_NOTE_ENDINGS = (".md", ".markdown", ".mdc", ".txt", "rules")
_LEAST_SHARE = 0.25
_SAMPLED = 100
_SIMILAR = 75


def without_origin(records: Records) -> Iterator[Arrival]:
    return arrivals(records, "memory", TOOL, without_list="imported_from")


def unmended(records: Records) -> dict[str, int]:
    """How many stand as they were imported, by the name of their file."""
    counts: defaultdict[str, int] = defaultdict(int)
    for each in without_origin(records):
        if each.record.status == ACTIVE and each.record.text == each.text:
            counts[_source(each)] += _source(each).lower().endswith(_NOTE_ENDINGS)
    return {name: count for name, count in counts.items() if count}


def offer(counts: dict[str, int], tried: bool = False) -> str:
    names = ", ".join(sorted(counts)[:5]) + " and others" * (len(counts) > 5)
    total = sum(counts.values())
    how = "To mend them, run `toolcrib import --mend`."
    if tried:
        how = "No file here says them. Import theirs again (with --scope global, if they are), or forget them."
    return (
        f"{total:,} note{'s' * (total > 1)} that an earlier version imported from {names} may lack a heading such as "
        f'"Don\'t". {how}'
    )


def files_behind(records: Records, folder: Path) -> list[Path]:
    """The files in a folder that such notes came from."""
    names = unmended(records)
    files = {str(file): File(file.resolve(), _text(file)) for file in files_named(folder, names)}
    unplaced = (each for each in without_origin(records) if each.record.project)
    return sorted(map(Path, attribute(unplaced, Batch(files=files))))


def files_named(root: Path, names: Iterable[str]) -> list[Path]:
    wanted = set(names)
    listed = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    near = (file for depth in range(4 if not any(listed) else 2) for file in root.glob("*/" * depth + "*"))
    files = {*(root / name for name in listed if name.rpartition("/")[2] in wanted), *near}
    return sorted(file for file in files if file.name in wanted and file.is_file())


def attribute(unplaced: Iterable[Arrival], batch: Batch) -> dict[str, list[Arrival]]:
    """By origin. The notes of one import go to the file of their name that says the most of them, if it says enough."""
    named: defaultdict[str, list[str]] = defaultdict(list)
    for origin, file in batch.files.items():
        for name in {file.path.name, file.source} if file.text else ():
            named[name].append(origin)
    groups: defaultdict[tuple[str, int], list[Arrival]] = defaultdict(list)
    for each in unplaced if named else ():
        if _source(each) in named:
            groups[_source(each), each.change].append(each)
    names = {name for name, _ in groups}
    read = {file.path for file in batch.files.values()}
    rivals = (
        [each for each in files_named(batch.root, names) if each.resolve() not in read] if batch.root and names else []
    )
    words = cache(lambda text: " ".join(utils.default_process(text).split()))
    found: defaultdict[str, list[Arrival]] = defaultdict(list)
    for (name, _), group in groups.items():
        share, origin = max((_share(group, words(batch.files[each].text)), each) for each in named[name])
        rival = max((_share(group, words(_text(each))) for each in rivals if each.name == name), default=0)
        if share >= max(_LEAST_SHARE, rival):
            found[origin] += group
    return found


def _source(arrival: Arrival) -> str:
    return str(arrival.fields.get("source", ""))


def _text(file: Path) -> str:
    with suppress(OSError), file.open(encoding="utf-8-sig", errors="replace") as opened:
        return opened.read(1_000_000)
    return ""


def _share(group: list[Arrival], text: str) -> float:
    """A note counts in full if the file has its words, and in part if it has nearly those."""
    sample = group[:: 1 + len(group) // _SAMPLED]
    endings = [" ".join(utils.default_process(each.text.rpartition(": ")[2]).split())[-60:] for each in sample]
    scores = [100 if each in text else 0.9 * fuzz.partial_ratio(each, text, score_cutoff=_SIMILAR) for each in endings]
    return sum(scores) / 100 / len(sample)
