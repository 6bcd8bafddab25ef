"""Markdown files: notes such as CLAUDE.md, a client's rules or auto-memory, and ADRs."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from toolcrib.core.errors import ToolError
from toolcrib.kinds.memory import MOST_TAGS, RULE_TAG, TAG_CHARS, memory_fields
from toolcrib.language.rules import reads_as_rule
from toolcrib.modules.memory.imports import adr, front_matter
from toolcrib.modules.memory.imports.batch import Batch, NoRecord, Unusable
from toolcrib.modules.memory.imports.blocks import Block, parse
from toolcrib.modules.memory.imports.entries import Entry, cleaned, plain_name
from toolcrib.modules.memory.imports.front_matter import as_text
from toolcrib.modules.memory.imports.outline import Note, Outline, as_lead, outline
from toolcrib.store.secrets import redact_text

FORMAT = "markdown"
_MOST_CHARS = 1_000_000
_ONE_FACT_CHARS = 2500
_TITLE_CHARS = 100  # a longer description is a note of its own
_OPENING_CHARS = 120
_FRONT_CHARS = 2000  # every note of the file holds a copy
_AUTO_MEMORY_TYPES = ("user", "feedback", "project", "reference")
_OUT_OF_USE = ("deprecated", "draft", "archived", "obsolete")
_INDEX_LINE = re.compile(r"\[[^\]]*\]\(([^()\s]+\.md)\)[^\n]*")


def read(text: str, name: str, path: Path, batch: Batch) -> None:
    if len(text) > _MOST_CHARS:
        raise ToolError("too_large", f"{name} has {len(text):,} characters; the limit for notes is {_MOST_CHARS:,}.")
    front, body = front_matter.split(text.replace("\xa0", " "))  # as pasted text has after `#` and `-`
    named = {plain_name(key): value for key, value in front.items()}
    blocks = parse(body)
    if _is_one_fact(named, body, blocks):
        found = Outline([_the_fact(named, body)])
    else:
        blocks = adr.take(blocks, named, name, path, batch)
        found = _outline(named, blocks) if blocks or not body.strip() else Outline()
    for line, reason in found.left_out:
        batch.skip(f"{name} line {line}", reason)
    if not found.notes:
        if front and not body.strip():
            batch.skip(f"{name} line 1", "it is only front matter")
        return
    kept, tags, date = _kept(front, name, batch), as_text(named.get("tags")).split(",")[: MOST_TAGS // 2], None
    with suppress(Unusable, ToolError):  # it is still in the metadata
        date = Entry(front).moment("date")
    for note in found.notes:
        with batch.entry(f"{name} line {note.line}"):
            _refuse_pointers(note, path)
            labels = [label[:TAG_CHARS] for label in (*note.headings[-2:], *tags)]
            labels += [RULE_TAG] * bool(note.leads and reads_as_rule(note.body))  # its headings would hide that
            section = " > ".join(dict.fromkeys(note.leads))
            fields = memory_fields(name, labels, metadata=kept | ({"section": section} if section else {}))
            lead_in = f"{section}: " if section else ""
            # Any part of a long note is shown after this.
            if opening := lead_in + note.opening[:_OPENING_CHARS] * (note.opening != note.body):
                fields["lead_in"] = opening.strip()
            batch.add("memory", lead_in + note.body, fields, date).body = redact_text(note.body)


def _is_one_fact(front: dict[str, Any], body: str, blocks: list[Block]) -> bool:
    """Claude Code's auto-memory keeps a fact, its reason and its use in a file, under a name and a type."""
    nested = front.get("metadata")
    kind = front.get("type") or (nested.get("type") if isinstance(nested, dict) else None)
    is_short = len(body) <= _ONE_FACT_CHARS and sum(block.type == "heading" for block in blocks) <= 3
    return kind in _AUTO_MEMORY_TYPES and is_short and bool(blocks) and not {"name", "description"}.isdisjoint(front)


def _the_fact(front: dict[str, Any], body: str) -> Note:
    fact = body.strip()
    title = as_text(front.get("description") or front.get("name"))
    note = Note(body[: body.index(fact)].count("\n") + 1, fact, opening=fact.partition("\n")[0])
    return note.under("" if title.rstrip(".").casefold() in fact.casefold() else as_lead(title))


def _outline(front: dict[str, Any], blocks: list[Block]) -> Outline:
    """Front matter qualifies every note, where it names a subject, a status or the files that the rules are for."""
    files = as_text(front.get("globs") or front.get("paths") or front.get("applyto"))
    is_for_all = as_text(front.get("alwaysapply")).lower() == "true" or not files.strip("*/")
    states = [state for state in _OUT_OF_USE if as_text(front.get(state)).lower() == "true"]
    states += [f"Status: {as_text(front['status'])}"] if front.get("status") else []
    leads = [*states, "" if is_for_all else f"For {files}", as_text(front.get("title"))]
    description = as_text(front.get("description"))
    is_title = len(description) <= _TITLE_CHARS and bool(blocks)
    found = outline(blocks, [as_lead(lead) for lead in (*leads, description.rstrip(".") * is_title)])
    if description and not (is_title and found.notes):
        found.notes.insert(0, replace(Note(1, "").under(*map(as_lead, leads)), body=description))
    return found


def _kept(front: dict[str, Any], name: str, batch: Batch) -> dict[str, Any]:
    if len(json.dumps(front, ensure_ascii=False)) > _FRONT_CHARS:
        batch.skip(f"{name} line 1", f"front matter of over {_FRONT_CHARS:,} characters is not kept as metadata")
        return {}
    return cleaned({"front_matter": front}) if front else {}


def _refuse_pointers(note: Note, path: Path) -> None:
    if re.fullmatch(r"@\S+(?:\s+@\S+)*", note.body):
        raise NoRecord(f"it only includes {', '.join(note.body.replace('@', '').split())}; import that file too")
    if path.name == "MEMORY.md" and (link := _INDEX_LINE.fullmatch(note.body)):
        raise NoRecord(f"it is the index's entry for {link[1]}")
