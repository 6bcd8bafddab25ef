"""Architecture decision records, as Nygard, MADR, adr-tools and log4brains write them."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from rapidfuzz import fuzz, process, utils

from toolcrib.core.shipped import load_data
from toolcrib.kinds.decision import Decision, decision_text
from toolcrib.kinds.kind import ACTIVE, SUPERSEDED
from toolcrib.modules.memory.imports.batch import Batch, NoRecord
from toolcrib.modules.memory.imports.blocks import LISTS, Block, plain, without_comments
from toolcrib.modules.memory.imports.front_matter import as_text
from toolcrib.modules.memory.imports.supersession import RELATION, replaced_by
from toolcrib.store.clock import parse_moment, stamp
from toolcrib.store.places import git

_FOLDER = r"(?:adrs?|decisions|decision[-_]records|architecture[-_]decisions?(?:[-_]records)?)"
PLACE = re.compile(rf"(?:.*/)?(?:{_FOLDER}/(?:[^/]+/)?[^/]+|adr[-_]?\d[^/]*)\.(?:md|markdown)", re.IGNORECASE)
TEMPLATE = re.compile(r"(?:\w{3,4}[-_])?(?:adr[-_])?template(?:[-_](?:bare|minimal))*\.\w+", re.IGNORECASE)
INDEX = re.compile(r"(?:readme|_?index|toc|claude|agents|gemini|memory)\.\w+", re.IGNORECASE)

_NUMBERED = re.compile(r"\W*adr\W{0,2}(\d{1,8})\b", re.IGNORECASE)
_NUMBER = re.compile(r"^(?:\[?adr\W{0,2}\d+\]?|\d+(?=[.:]\s|\s[-–—]\s)|0\d+)[\s.:–—-]*", re.IGNORECASE)
_FIELD = re.compile(r"[\s>*_|+-]*([^\W\d][\w -]{0,30}?)[*_ ]*[:：|][*_ ]*(.*?)[\s|]*")
_NOT_STATUS = re.compile(r"~~[^~]*~~|\[[^\[\]]*\]\([^()]*\)|^.*(?:→|->)|\[ \].*")
_CHOSEN = re.compile(r"chosen option\W{0,20}(.{1,300}?)(?:[\"”]|,? because\b|\n\n|$)", re.IGNORECASE | re.DOTALL)
_OPTION_LABEL = re.compile(r"\W*(?:option )?(\d\d?|[a-z])[*_]*(?:[.:)]|\s+[—–-])", re.IGNORECASE)
_LABEL = r"(?:\d\d?|(?-i:[A-Z]))\b"
_CHOSEN_BY_LABEL = re.compile(
    rf"(?:(?:chosen(?: option)?|we cho+se|we (?:go|went) with)\W*|(?=option ))"
    rf"((?:option {_LABEL}|{_LABEL}(?=[.,)\"]? *$|[.,)\"] ))(?: (?:\+|and) (?:option )?{_LABEL})*)",
    re.IGNORECASE,
)
_MARKED_CHOSEN = re.compile(r"[(\[*—–-] ?(?:chosen|selected|accepted)[)\]*]*$|\((?:chosen|selected)\)", re.IGNORECASE)
_BECAUSE = re.compile(r"[,，]\s*because\b:?\s*", re.IGNORECASE)
_ISO_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)(?:[-/.年](\d\d?)[-/.月](\d\d?)|(\d\d)(\d\d))(?!\d)")
_DECORATION = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|(?<=Sep)t\b\.?|(?<=[a-z])\.|[,*_]")  # "Sept. 3rd, 2024"
_DAY_FORMATS = ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y")
_NUMBERED_PART = re.compile(r"[#(–—-]|(?:\d+|[A-Z])\b")
_ONE_LINE_PARTS = ("status", "date")
_SAME_OPTION = 85


@dataclass
class _Parts:
    title: str = ""
    blocks: defaultdict[str, list[Block]] = field(default_factory=lambda: defaultdict(list))

    def text(self, part: str) -> str:
        shown = (f"{plain(each.text)}:" if each.type == "heading" else each.text for each in self.blocks[part])
        return without_comments("\n".join(shown)).strip()


def take(blocks: list[Block], front: dict[str, Any], name: str, path: Path, batch: Batch) -> list[Block]:
    """Add the decisions that a file holds, and return the blocks that belong to none."""
    starts = [at for at, each in enumerate(blocks) if each.type == "heading" and _NUMBERED.match(each.text)]
    headings = [at for at, each in enumerate(blocks) if each.type == "heading"]
    is_one = starts[:1] == headings[:1] and all(blocks[at].level > blocks[starts[0]].level for at in starts[1:])
    if starts and not is_one and (len(starts) > 1 or not PLACE.fullmatch(path.as_posix())):
        rest = _take_from_log(blocks, starts, name, path, batch)
        if len(rest) < len(blocks):
            return rest
    parts = _parts(blocks, front)
    has = {part for part, held in parts.blocks.items() if held}
    if PLACE.fullmatch(path.as_posix()) or _NUMBERED.match(parts.title):
        is_adr = bool(has & {"status", "decision"} or re.match(r"(?i)(?:adr[-_]?)?\d", path.name))
    else:
        is_adr = "decision" in has and bool(_status(parts.text("status")) or {"context", "consequences"} <= has)
        is_adr = is_adr or {"context", "decision", "alternatives"} <= has
    if not is_adr or not blocks or INDEX.fullmatch(path.name):
        return blocks
    with batch.entry(name):
        _add(parts, path, batch)
    return []


def _take_from_log(blocks: list[Block], starts: list[int], name: str, path: Path, batch: Batch) -> list[Block]:
    """One file with a section for each."""
    taken: set[int] = set()
    for start in starts:
        title = blocks[start]
        end = next((at for at in range(start + 1, len(blocks)) if 0 < blocks[at].level <= title.level), len(blocks))
        parts = _parts(blocks[start:end], {})
        if start not in taken and (parts.blocks["decision"] or parts.blocks["status"]):
            taken.update(range(start, end))
            with batch.entry(f"{name} line {title.line}"):
                _add(parts, path, batch, f"#{int(_NUMBERED.findall(title.text)[0])}")
    return [block for at, block in enumerate(blocks) if at not in taken]


@cache
def _words(table: str) -> list[tuple[str, str]]:
    """Each spelling with its meaning, the longest first."""
    pairs = (
        (word, name) for name, words in load_data("memory", "adr.toml")[table].items() for word in words.split("|")
    )
    return sorted(pairs, key=lambda pair: -len(pair[0]))


def _opening(table: str, text: str) -> tuple[str, str]:
    """What the first words of a text mean, and the rest of it."""
    spelled = re.sub(r"^[\W\d_]+", "", plain(text))
    lowered = spelled.casefold()
    for word, name in _words(table):
        if lowered.startswith(word) and not re.match("[a-zà-ÿ]", lowered[len(word) :]):
            return name, spelled[len(word) :].strip()
    return "", spelled


def _meaning(table: str, text: str, whole: bool = False) -> str:
    name, rest = _opening(table, text)
    return "" if whole and rest else name


def _section(heading: str, below: str, parts: _Parts) -> tuple[str, str]:
    """The part that a heading opens, and the value in the heading itself, as in "Status - Rejected"."""
    words, _, value = plain(heading).partition(": ")
    part, rest = _opening("sections", words)
    if part not in _ONE_LINE_PARTS or value or not rest:
        return part, value
    reads = _status if part == "status" else _days
    if not rest[0].isalpha() or reads(rest):
        return part, rest.strip("-–—=() ") if "](" not in rest else rest.lstrip("-–—= ")
    # "Status history" may be all that gives the status, but "State management" and "Data model" are other matters.
    return part if reads(below) and not parts.blocks[part] else "", ""


def _says_more(heading: str, part: str) -> bool:
    """Whether a heading has words of its own, as "Decision 2 - Use tabs" has and "Context and problem" hasn't."""
    words = plain(heading).partition(": ")[0]
    rest = _opening("sections", words)[1]
    if _NUMBERED_PART.match(rest) or (part == "consequences" and " " in words):
        return True
    return part != "alternatives" and " " in rest and not rest.lower().startswith(("and ", "&", "/"))


def _parts(blocks: list[Block], front: dict[str, Any]) -> _Parts:
    parts = _Parts(as_text(front.get("title")))
    for key, value in front.items():
        part = key if key in _ONE_LINE_PARTS else "notes"
        label = "" if key in _ONE_LINE_PARTS else f"{key.replace('dedby', 'ded by')}: "
        parts.blocks[part] += [Block("paragraph", 1, label + as_text(value))] * (key != "title")
    path: list[tuple[int, str]] = []
    part, titled = "", False
    for block, below in zip(blocks, [*(each.text for each in blocks[1:]), ""], strict=False):
        if block.type == "heading":
            heading = plain(block.text).partition(": ")[0]
            if not (titled or path or _meaning("sections", heading, whole=True) in ("status", "context", "date")):
                parts.title, titled = parts.title or plain(block.text), True
                continue
            path = [each for each in path if each[0] < block.level]
            outer = path[-1][1] if path else ""
            part, value = _section(block.text, below, parts)
            # "Why" under an option is that option's, while "Consequences" under the decision is the record's.
            if outer and not (outer in ("decision", "context") and part and part != outer):
                part = outer
            path.append((block.level, part := part or "notes"))
            if part in ("notes", outer) or (part not in _ONE_LINE_PARTS and _says_more(block.text, part)):
                parts.blocks[part].append(block)
            elif value:
                parts.blocks[part].append(Block("paragraph", block.line, value))
        elif block.type in ("hr", "opening", "closing") or not without_comments(block.text).strip():
            continue
        elif not path or path[-1][1] in _ONE_LINE_PARTS:
            part = _take_fields(block, parts, path[-1][1] if path else part)
        else:
            parts.blocks[part].append(block)
    return parts


def _take_fields(block: Block, parts: _Parts, part: str) -> str:
    """Lines such as `- Status: accepted` and `**Decision:** …`. Returns the part that what follows belongs to."""
    lines = without_comments(block.text).split("\n")
    if block.type == "table" and len(block.children) == 2:
        titles, cells = ([cell.text for cell in row.children] for row in block.children)
        if not _meaning("statuses", titles[-1]) and any(_meaning("sections", each, whole=True) for each in titles):
            lines = list(map(": ".join, zip(titles, cells, strict=False)))
    fields = [_FIELD.fullmatch(" ".join(line.split())) if len(line) <= 2000 else None for line in lines]
    if not any(found and _meaning("sections", found[1], whole=True) for found in fields):
        parts.blocks[part or "lead"].append(block)
        return part
    before = own = part
    for line, found in zip(lines, fields, strict=True):
        if found and (named := _meaning("sections", found[1], whole=True)) not in ("", "notes"):
            own, line = named, found[2]
        elif own in _ONE_LINE_PARTS and own != before:
            own = before
        if line.strip(" |-:"):
            parts.blocks[own or "notes"].append(Block("paragraph", block.line, line.strip()))
    return before if own in _ONE_LINE_PARTS and line.strip() else own


def _add(parts: _Parts, path: Path, batch: Batch, anchor: str = "") -> None:
    if TEMPLATE.fullmatch(path.name) or len({_status(each) for each in parts.text("status").split("|")} - {""}) > 2:
        raise NoRecord("it is a template")
    decision, rationale, lead = parts.text("decision"), parts.text("rationale"), parts.text("lead")
    chosen = _CHOSEN.search(decision)
    if chosen and len(halves := _BECAUSE.split(decision, 1)) == 2:
        decision, rationale = f"{halves[0]}.", "\n".join(filter(None, (halves[1], rationale)))
    said = parts.text("status")
    notes = [f"Status: {said}" * (len(said.split()) > 1), lead * bool(decision), parts.text("notes")]
    if (dated := parts.text("date")) and ("\n" in dated or len(dated.split()) > 3 or len(_days(dated)) != 1):
        notes.append(f"Date: {dated}")  # it says more than the record's date can hold
    options = _entries(parts.blocks["alternatives"])
    taken = _the_chosen(options, parts.text("decision"))
    if unsaid := [each for each in taken if plain(each).casefold() not in decision.casefold()]:
        decision = "\n".join([*unsaid, decision])  # "Option 3" alone tells a reader nothing
    fields: Decision = {
        "title": _NUMBER.sub("", parts.title or path.stem.replace("-", " ")) or parts.title or path.stem,
        "decision": decision or lead,
        "rationale": rationale,
        "context": parts.text("context"),
        "alternatives": [each for each in options if each not in taken],
        "consequences": _entries(parts.blocks["consequences"], by_heading=False),
        "category": "architecture",
        "files": [],
        "notes": "",
        "superseded_by": None,
    }
    status, date = _status(said) or ("proposed" if _unknown(said) else ACTIVE), _date(parts, path, batch, anchor)
    if _unknown(said) and not _status(said):
        batch.skip(batch.where, f"its status '{said[:60]}' is not understood, so it is stored as proposed")
        notes[0] = f"Status: {said}"
    fields["notes"] = "\n".join(filter(None, notes))
    status = SUPERSEDED if replaced_by(fields["notes"]) else status
    item = batch.add("decision", decision_text(fields), fields, date, status)
    item.origin, item.is_adr = item.origin + anchor, True


def _unknown(said: str) -> bool:
    return any(line.strip() and not RELATION.match(line) for line in said.split("\n")[:1])


def _status(said: str) -> str:
    """Of a list of them, the one with the latest date, or else the last."""
    lines = [_NOT_STATUS.sub("", re.sub(r"^\W*\[x\]", "", line[:500])) for line in said.split("\n")]
    found = [(_days(line)[:1], status) for line in lines if (status := _meaning("statuses", line))]
    if all(day for day, _ in found):
        found.sort(key=lambda each: each[0])
    return found[-1][1] if found else ""


def _entries(blocks: list[Block], by_heading: bool = True) -> list[str]:
    """A section's items, rows or sub-sections, each with the heading or the lead-in above it."""
    starts = [at for at, block in enumerate(blocks) if block.type == "heading"]
    if by_heading and starts:
        starts = [at for at in starts if blocks[at].level <= blocks[starts[0]].level]
        sections = [blocks[start:end] for start, end in pairwise([*starts, len(blocks)])]
        said = [f"{plain(title.text)}: {' '.join(each.text for each in rest)}" for title, *rest in sections]
        return [*_entries(blocks[: starts[0]]), *(" ".join(each.split()).rstrip(":") for each in said)]
    entries, heading, lead = [], "", ""
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        if block.type == "heading":
            heading, lead = f"{plain(block.text)}: ", ""
        elif block.type in LISTS:
            entries += [heading + lead + item.text for item in block.children]
        elif block.type == "table":
            header, *rows = ([cell.text for cell in row.children] for row in block.children)
            entries += [heading + "; ".join(map(": ".join, zip(header, row, strict=False))) for row in rows]
        elif after and after.type in LISTS and len(block.text) < 100:
            lead = f"{plain(block.text)}: "
        else:
            entries.append(heading + re.sub(r"^[-*+] ", "", block.text))
    return [flat for each in entries if (flat := " ".join(without_comments(each).split()))]


def _the_chosen(options: list[str], decision: str) -> list[str]:
    """It may be marked among the options, or named by its label, its place or its words."""
    if marked := [each for each in options if _MARKED_CHOSEN.search(each.partition(": ")[0][:300])]:
        return marked[:1]
    labelled = {str(number): each for number, each in enumerate(options, 1)}
    labelled |= {found[1].lower(): each for each in options if (found := _OPTION_LABEL.match(each))}
    if by_label := _CHOSEN_BY_LABEL.match(plain(decision[:300])):
        labels = re.findall(r"\b(?:\d\d?|[a-z])\b", by_label[1].lower())
        if found_options := [labelled[label] for label in labels if label in labelled]:
            return found_options
    chosen = _CHOSEN.search(decision)
    for scorer in (fuzz.ratio, fuzz.partial_ratio) if chosen else ():
        best = process.extractOne(chosen and chosen[1], options, scorer=scorer, processor=utils.default_process)
        if best and best[1] >= _SAME_OPTION:
            return [best[0]]
    return []


def _date(parts: _Parts, path: Path, batch: Batch, anchor: str) -> str | None:
    """The one that it states, or else that in its status, in its name, or of the commit that added it."""
    stated = _days(said := parts.text("date").partition("\n")[0])
    if said and len(stated) != 1:
        batch.skip(
            batch.where, f"its date '{said[:40]}' is {'ambiguous' if stated else 'not understood'}; use YYYY-MM-DD"
        )
    for days in (stated, _days(_NOT_STATUS.sub("", parts.text("status")[:500])), _days(path.name)):
        if len(days) == 1:
            return parse_moment(days[0], "date")
    added = "" if anchor else git(path.parent, "log", "--diff-filter=A", "--format=%aI", "--", path.name)
    return stamp(datetime.fromisoformat(added.split()[-1])) if added.strip() else None


def _days(text: str) -> list[str]:
    """The days that the first date in a text can mean."""
    if iso := _ISO_DAY.search(text):
        spelled, formats = " ".join(filter(None, iso.groups())), ["%Y %m %d"]
    else:
        spelled, formats = _DECORATION.sub("", text).strip(), [*_DAY_FORMATS]
    days = set()
    for form in formats:
        with suppress(ValueError):
            days.add(datetime.strptime(spelled, form).date())
    return sorted(day.isoformat() for day in days if 1970 < day.year < 3000)
