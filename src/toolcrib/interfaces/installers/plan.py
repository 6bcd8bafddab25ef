"""Works out every file's new text before any is written, so that a broken config stops the whole install."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from toolcrib.clients import all_clients
from toolcrib.clients.client import Client
from toolcrib.clients.footprint import SERVER_NAME, Entry, Options
from toolcrib.core.errors import ToolError
from toolcrib.interfaces.installers import entries
from toolcrib.interfaces.installers.changes import Changes, read
from toolcrib.interfaces.installers.documents import document_of
from toolcrib.interfaces.installers.receipt import Receipt, receipt_of, receipt_path


@dataclass
class Plan(Changes):
    left_alone: list[Path] = field(default_factory=list)  # files in the place of ours, which the user wrote or edited


def make_plan(client: Client, options: Options | None) -> Plan:
    """Without options it uninstalls. Both directions start by taking out what an earlier install put in."""
    footprint = client.footprint(options or Options())
    old, new, plan = receipt_of(client) or Receipt(), Receipt(options or Options()), Plan()
    for path in dict.fromkeys([*footprint.configs, *map(Path, old.configs)]):
        ours = footprint.configs.get(path, [])
        try:
            noted = _plan_config(plan, path, ours, old.configs.get(str(path), {}), installing=bool(options and ours))
        except (ValueError, TypeError, RecursionError) as problem:
            raise ToolError("invalid_arguments", f"Can't edit {path}: {problem}. Nothing was changed.") from problem
        new.configs |= {str(path): noted} if ours else {}
    others = _others_files(client)
    for path in dict.fromkeys([*(footprint.files if options else ()), *map(Path, old.files)]):
        present, shipped = read(path), footprint.files.get(path)
        written = {each.get(str(path)) for each in (old.files, *others)}
        if present is not None and present != shipped and _digest(present) not in written:
            plan.left_alone.append(path)
        elif options and shipped is not None:
            plan.want(path, shipped)
            new.files[str(path)] = _digest(shipped)
        elif not any(str(path) in each for each in others):
            plan.want(path, None)
    plan.want(receipt_path(client), new.text if options else None)
    return plan


def _plan_config(plan: Plan, path: Path, ours: list[Entry], noted: dict[str, Any], installing: bool) -> dict[str, Any]:
    text = read(path)
    document = document_of(path, text or "")
    before = document.get([])
    reversals = entries.reverse(document, noted.get("reversals", _presumed(ours, installing)), for_good=not installing)
    reversals += [reversal for entry in ours if installing for reversal in entries.add(document, entry)]
    created, after = noted.get("created", text is None), document.text
    if document_of(path, after).get([]) != document.get([]):
        raise ValueError("an edit would change what its dotted keys mean. Write them as [tables]")
    if created and after.strip() in ("", "{}"):
        plan.want(path, None)
    elif _unordered(document.get([])) != _unordered(before):
        plan.want(path, after)
    return {"created": created, "reversals": reversals}


def _presumed(ours: list[Entry], installing: bool) -> list[entries.Reversal]:
    """Synced settings may hold our entries without the receipt. Each hook would then run twice."""
    hooks: list[entries.Reversal] = [("pull", list(each.path), each.value) for each in ours if each.path[0] == "hooks"]
    servers = {each.path[:2] for each in ours if each.path[1:2] == (SERVER_NAME,) and not installing}
    return [*hooks, *(("delete", list(server), None) for server in servers)]


def _unordered(value: Any) -> Any:
    """Ours needn't move because the user added a hook or a rule after it. Only a command's words have an order."""
    if isinstance(value, dict):
        return {key: each if key in ("command", "args") else _unordered(each) for key, each in value.items()}
    return sorted(json.dumps(each, sort_keys=True, default=str) for each in value) if isinstance(value, list) else value


def _others_files(client: Client) -> list[dict[str, str]]:
    """Clients share the skills."""
    found = []
    for other in all_clients():
        with suppress(ToolError):  # that is for its own install to report
            if other is not client and (receipt := receipt_of(other)):
                found.append(receipt.files)
    return found


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
