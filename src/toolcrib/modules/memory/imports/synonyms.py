"""Adds imported synonyms to the user's own file."""

import json
from pathlib import Path
from uuid import uuid4

from toolcrib.modules.memory.imports.batch import Batch, Unusable
from toolcrib.modules.memory.imports.entries import listed
from toolcrib.recall.query.synonyms import FILE
from toolcrib.store.secrets import redact


def merge_synonyms(home: Path, batch: Batch, dry_run: bool) -> int:
    """How many were new. The file's own entries stay, and one that can't be understood is left alone."""
    path = home / FILE
    try:
        document = json.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {"synonyms": {}}
    except (OSError, ValueError, RecursionError) as problem:
        raise Unusable(f"{path} can't be read: {problem}") from problem
    table = document.get("synonyms") if isinstance(document, dict) else None
    if not isinstance(table, dict):
        raise Unusable(f'{path} has no "synonyms" object')
    added = 0
    for word, others in redact(batch.synonyms, batch.redacted).items():
        present = set(map(str, listed(table.get(word))))
        if word and (new := [other for other in dict.fromkeys(others) if other not in present]):
            table[word] = [*listed(table.get(word)), *new]
            added += len(new)
    if added and not dry_run:
        draft = path.with_name(f"synonyms.{uuid4().hex}.tmp")
        try:
            draft.write_text(json.dumps(document, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
            draft.replace(path.resolve())
        except (OSError, ValueError) as problem:
            draft.unlink(missing_ok=True)
            raise Unusable(f"{path} can't be written: {problem}") from problem
    return added
