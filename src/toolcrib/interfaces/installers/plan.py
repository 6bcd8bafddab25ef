"""Works out every file's new text before any is written, so that a broken config stops the whole install."""

import hashlib
import json
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from toolcrib.clients import client_named, installable
from toolcrib.clients.footprint import Entry, Options
from toolcrib.core.errors import ToolError
from toolcrib.interfaces.installers import entries
from toolcrib.interfaces.installers.jsonc import Document


@dataclass
class Plan:
    """Each file that changes, with its text before and after. None is no file."""

    changes: dict[Path, tuple[str | None, str | None]] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def want(self, path: Path, text: str | None) -> None:
        if (before := _read(path)) != text:
            self.changes[path] = (before, text)

    def apply(self) -> None:
        for path, (_, text) in self.changes.items():
            try:
                _remove(path) if text is None else _replace(path, text)
            except OSError as problem:
                raise ToolError("upstream_error", f"Can't write {path}: {problem.strerror}.") from problem


def make_plan(client: str, options: Options, installing: bool) -> Plan:
    """Both directions start by taking out what the receipt says an earlier install put in."""
    footprint = client_named(client).footprint(options)
    old = _receipt(footprint.receipt)
    new: dict[str, Any] = {"configs": {}, "files": {}}
    plan = Plan()
    configs, files = (footprint.configs, footprint.files) if installing else ({}, {})
    for path in dict.fromkeys([*configs, *map(Path, old["configs"])]):
        try:
            noted = _plan_config(plan, path, configs.get(path, []), old["configs"].get(str(path), {}))
        except (ValueError, RecursionError) as problem:
            raise ToolError("invalid_arguments", f"Can't edit {path}: {problem}. Nothing was changed.") from problem
        new["configs"] |= {str(path): noted} if path in configs else {}
    others = [
        _receipt(client_named(name).footprint(options).receipt)["files"] for name in installable() if name != client
    ]
    for path in dict.fromkeys([*files, *map(Path, old["files"])]):
        present, wanted = _read(path), files.get(path)
        ours = {each.get(str(path)) for each in (old["files"], *others)}
        if present not in (None, wanted) and _digest(present or "") not in ours:
            plan.remarks.append(f"Left {path} as it is, because it is not the one that toolcrib wrote.")
        elif wanted is not None:
            plan.want(path, wanted)
            new["files"][str(path)] = _digest(wanted)
        elif not any(str(path) in each for each in others):
            plan.want(path, None)
    plan.want(footprint.receipt, json.dumps(new, indent=1) + "\n" if installing else None)
    return plan


def _plan_config(plan: Plan, path: Path, wanted: list[Entry], noted: dict[str, Any]) -> dict[str, Any]:
    text = _read(path)
    document = Document(text or "")
    before = document.get([])
    # Synced settings may hold our hooks without the receipt, and each would then run twice.
    presumed = [("pull", list(entry.path), entry.value) for entry in wanted if entry.path[0] == "hooks"]
    reversals = entries.reverse(document, noted.get("reversals", presumed), for_good=not wanted)
    reversals += [reversal for entry in wanted for reversal in entries.add(document, entry)]
    created = noted.get("created", text is None)
    if created and document.text.strip() == "{}":
        plan.want(path, None)
    elif document.get([]) != before:
        plan.want(path, document.text)
    return {"created": created, "reversals": reversals}


def _receipt(path: Path) -> dict[str, Any]:
    try:
        stored = dict(json.loads(_read(path) or "{}"))
        return {part: dict(stored.get(part, {})) for part in ("configs", "files")}
    except (ValueError, TypeError) as problem:
        raise ToolError("invalid_arguments", f"The install receipt {path} is damaged. Remove it.") from problem


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _read(path: Path) -> str | None:
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as problem:
        raise ToolError(
            "invalid_arguments", f"Can't read {path} as UTF-8: {problem}. Nothing was changed."
        ) from problem


def _replace(path: Path, text: str) -> None:
    """All at once, keeping the file's mode, and its link if it lives among the user's dotfiles."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=target.parent, delete=False) as draft:
        draft.write(text.encode())
    if target.exists():
        shutil.copymode(target, draft.name)
    Path(draft.name).replace(target)


def _remove(path: Path) -> None:
    path.unlink()
    if path.suffix != ".json":
        with suppress(OSError):  # it holds other files
            path.parent.rmdir()
