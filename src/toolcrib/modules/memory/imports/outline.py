"""Cuts Markdown into notes, each with everything above it that says how it is meant.

No word is looked for. Whether a heading turns a line round can't be told in every language, so all are kept.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from toolcrib.modules.memory.imports.blocks import (
    CODE,
    LISTS,
    Block,
    announces,
    is_emphasised,
    is_label,
    plain,
    without_comments,
)

_WHOLE_CHARS = 500  # a longer item, numbered list or row is cut into its parts
_LEAD_CHARS = 240
_DEEPEST = 30
_BELOW_HEADINGS = 7
_LED = (*LISTS, *CODE, "table")
_PROSE = ("paragraph", "blockquote", "html_block")
_RULE = Block("hr", 0, "")
_FILE_NAME = re.compile(r"\W*[\w.-]+\.(?:md|mdc)\W*", re.IGNORECASE)
_LAYOUT_TAGS = {"a", "center", "details", "div", "p", "picture", "section", "span"}
_EXPLAINS = re.compile(r"\W{0,3}(?:why|how to apply|reason|rationale|exceptions?)\W{0,3}[:：]", re.IGNORECASE)
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_SEVERAL_WORDS = re.compile(r"\w\W*\s\W*\w|[\u0e00-\u0e7f\u3040-\u9fff]{5}")


@dataclass(frozen=True)
class Note:
    line: int
    body: str
    headings: tuple[str, ...] = ()
    leads: tuple[str, ...] = ()  # headings, labels, lead-ins and parent items, the outermost first
    opening: str = ""  # the start of the body, where that introduces the rest

    def under(self, *leads: str) -> "Note":
        return replace(self, leads=(*self.leads, *filter(None, leads)))

    def saying(self, block: Block, body: str | None = None) -> "Note":
        return replace(self, line=block.line, body=block.text if body is None else body)


@dataclass
class Outline:
    notes: list[Note] = field(default_factory=list)
    left_out: list[tuple[int, str]] = field(default_factory=list)  # a line, and why


@dataclass
class _Scope:
    title: str
    level: int = 0  # 0 for a tag
    line: int = 0
    notes_before: int = 0
    lead: str = ""  # what introduced its sub-sections


def outline(blocks: Sequence[Block], leads: Sequence[str] = ()) -> Outline:
    found = Outline()
    _sections(blocks, Note(0, "").under(*leads), found)
    return found


def as_lead(text: str) -> str:
    """A long one keeps both ends, since either may hold the "never"."""
    flat, half = plain(text), _LEAD_CHARS // 2
    return flat if len(flat) <= _LEAD_CHARS else f"{flat[:half].rsplit(' ', 1)[0]} … {flat[-half:].split(' ', 1)[-1]}"


def _sections(blocks: Sequence[Block], outer: Note, found: Outline) -> None:
    content = []
    closed = {block.text.lower() for block in blocks if block.type == "closing"}
    for block in blocks:
        if block.type == "opening" and block.text.partition(" ")[0].lower() not in closed:
            content.append(replace(block, type="paragraph", text=f"<{block.text}>"))
        elif block.type == "html_block" and not without_comments(block.text).strip():
            found.left_out.append((block.line, "it is a comment"))
        else:
            content.append(block)
    runs = [list(run) for _, run in groupby(content, lambda block: _is_boundary(block) and id(block))]
    scopes: list[_Scope] = []

    def close(depth: int) -> None:
        while len(scopes) > depth:
            scope = scopes.pop()
            if scope.level and (scope.notes_before == len(found.notes) or len(scope.title) > _LEAD_CHARS):
                _lone_heading(scope, _within(outer, scopes), found)

    for run, following in zip(runs, [*(run[0] for run in runs[1:]), _RULE], strict=False):
        first, last = run[0], run[-1]
        if first.type in ("heading", "summary"):
            level = first.level or _BELOW_HEADINGS
            tags = max((at + 1 for at, scope in enumerate(scopes) if not scope.level), default=0)
            close(next((at for at in range(tags, len(scopes)) if scopes[at].level >= level), len(scopes)))
            scopes.append(_Scope(first.text, level, first.line, len(found.notes)))
        elif first.type == "opening":
            close(_DEEPEST)
            scopes.append(_Scope(f"<{first.text}>"))
        elif first.type == "closing":
            opened = [at for at, scope in enumerate(scopes) if not scope.level and _tag(scope) == first.text.lower()]
            close(opened[-1] if opened else len(scopes))
        else:
            _flow(run, _within(outer, scopes), found)
            if last.type in _PROSE and announces(last.text) and following.level > (scopes or [_Scope("")])[-1].level:
                scopes += [] if scopes else [_Scope("")]
                scopes[-1].lead = as_lead(last.text)
    close(0)


def _is_boundary(block: Block) -> bool:
    return block.type in ("heading", "opening", "closing", "summary")


def _tag(scope: _Scope) -> str:
    return scope.title.strip("<>").partition(" ")[0].lower()


def _within(outer: Note, scopes: list[_Scope]) -> Note:
    note = outer
    for scope in scopes:
        says_nothing = _FILE_NAME.fullmatch(scope.title) if scope.level else _tag(scope) in _LAYOUT_TAGS
        title = "" if says_nothing else as_lead(scope.title if scope.level else scope.title.strip("<>"))
        note = replace(note, headings=note.headings + (title,) * bool(title)).under(title, scope.lead)
    return note


def _lone_heading(heading: _Scope, place: Note, found: Outline) -> None:
    if _SEVERAL_WORDS.search(heading.title) or (place.headings and heading.title):
        found.notes.append(replace(place, line=heading.line, body=heading.title))
    else:
        found.left_out.append((heading.line, f"the heading '{heading.title}' has nothing under it"))


def _flow(blocks: Sequence[Block], place: Note, found: Outline) -> None:
    """What stands between two headings."""
    blocks = [_RULE, *(block for block in blocks if block.text), _RULE]
    outer = label = ""  # bold lines, which act as headings; one right above another is the outer
    is_caption = False  # whether the label stands right above code, and so ends with it
    lead = ""  # holds for the lists, tables and code that follow, or for one paragraph
    joins = False  # whether code or a reason would belong to the last note
    for before, block, after in zip(blocks, blocks[1:], blocks[2:], strict=False):
        if block.type == "hr":
            outer, label, lead, joins = "", "", "", False
        elif joins and (block.type in CODE or (_EXPLAINS.match(block.text) and after.type not in LISTS)):
            last = found.notes[-1]
            found.notes[-1] = replace(last, body=f"{last.body}\n{block.text}", opening=last.opening or last.body)
        elif block.type in _LED:
            count = len(found.notes)
            _parts(block, place.under(outer, label, lead), found)
            joins = block.type in LISTS and len(found.notes) == count + 1  # under several, code is about none alone
        elif _is_bold_label(block) and after.type != "hr":
            if before.type in _PROSE and (lead or _is_bold_label(before)):
                outer = " > ".join(filter(None, (label, lead) if lead else (outer[-_LEAD_CHARS:], label)))
            elif _is_bold_label(after):
                outer = ""
            label, is_caption, lead, joins = plain(block.text), after.type in CODE, "", False
        else:
            is_title = announces(block.text) or (is_label(block.text) and after.type in LISTS)
            introduces = after.type in (*LISTS, "table") or (after.type in _PROSE and is_title)
            if before.type in _LED and (is_caption or not (introduces or before.type in CODE)):
                label = ""  # prose after a list is a new subject
            goes_on = before.type in _PROSE and bool(lead) and _are_alike(before, block, lead)
            lead *= goes_on or (before.type in _PROSE and announces(before.text))
            chain = f"{lead} > {block.text}" if lead else block.text
            if joins := not (introduces and is_title) or as_lead(chain) != plain(chain):
                found.notes.append(place.under(outer, label, lead).saying(block))
            lead = as_lead(chain) if introduces else lead * (after.type in _PROSE)


def _are_alike(before: Block, block: Block, lead: str) -> bool:
    """Whether two paragraphs are entries of one list: they begin with the same sign, or stand under a mere label."""
    return not announces(block.text) and (
        is_label(lead) or (before.text[0] == block.text[0] and not block.text[0].isalnum())
    )


def _is_bold_label(block: Block) -> bool:
    return block.type in _PROSE and is_emphasised(block.text) and is_label(block.text)


def _parts(block: Block, place: Note, found: Outline) -> None:
    if block.type == "table":
        found.notes += _rows(block, place)
    elif block.type in CODE or (block.type == "ordered_list" and len(block.text) <= _WHOLE_CHARS):
        found.notes.append(place.saying(block))  # steps mean little apart
    else:
        label = ""
        for item in (item for item in block.children if item.text):
            alone = len(item.children) == 1 and item is not block.children[-1]
            if alone and is_label(item.text) and (announces(item.text) or is_emphasised(item.text)):
                found.notes.append(place.saying(item))  # it may as well be one of a list of names
                label = plain(item.text)
            else:
                _item(item, place.under(label), found)


def _item(item: Block, place: Note, found: Outline) -> None:
    first, *rest = item.children or [item]
    if len(item.text) <= _WHOLE_CHARS or not any(block.type in (*LISTS, "table") for block in rest):
        found.notes.append(replace(place.saying(item, item.marker + item.text), opening=item.marker + first.text))
        return
    lead = as_lead(first.text)
    if first.type in _LED or lead != plain(first.text):
        found.notes.append(place.saying(first, item.marker + first.text))
    _sections(rest, place.under(item.marker + lead), found)


def _rows(table: Block, place: Note) -> Iterator[Note]:
    header, *rows = table.children
    if not rows:
        yield place.saying(header)
    for row in rows:
        pairs = zip(header.children, row.children, strict=False)
        cells = [f"{title.text}: {cell.text}" if title.text else cell.text for title, cell in pairs if cell.text]
        if len(_CELL_BORDER.split(row.text.strip("|"))) > len(header.children):  # the parser drops the surplus
            yield place.under(header.text).saying(row)
        elif len(whole := "; ".join(cells)) <= _WHOLE_CHARS or len(cells) == 1:
            yield from [place.saying(row, whole)] * bool(whole)
        else:
            yield from [place.saying(row, cells[0])] * (as_lead(cells[0]) != plain(cells[0]))
            for cell in cells[1:]:
                yield replace(place.under(as_lead(cells[0])).saying(row, cell), opening=cell.partition(": ")[0])
