"""Checks that each installed client still reaches this toolcrib."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from toolcrib.clients import all_clients
from toolcrib.clients.client import Client
from toolcrib.clients.footprint import Options
from toolcrib.core.errors import ToolError
from toolcrib.core.text import some_of
from toolcrib.interfaces.installers.changes import read
from toolcrib.interfaces.installers.documents import document_of
from toolcrib.interfaces.installers.jsonc import MISSING
from toolcrib.interfaces.installers.plan import make_plan
from toolcrib.interfaces.installers.receipt import receipt_of, receipt_path


def check_clients() -> Iterator[tuple[str, str]]:
    """A verdict and a sentence for each finding."""
    for client in all_clients():
        try:
            yield from _check(client)
        except ToolError as problem:
            yield "FAILED", f"{client.title}: {problem.message.removesuffix(' Nothing was changed.')}"


def cautions(client: Client) -> list[str]:
    return list(client.cautions(_value_in))


def flags_of(options: Options) -> str:
    modules = ",".join(options.modules)
    flags = {
        f"--mode {options.mode}": options.mode,
        f"--modules {modules}": modules,
        "--allow-writes": options.allow_writes,
    }
    return "".join(f" {flag}" for flag, is_set in flags.items() if is_set)


def _check(client: Client) -> Iterator[tuple[str, str]]:
    receipt = receipt_of(client)
    if not receipt:
        if client.is_present():
            yield (
                "missing",
                f"toolcrib in {client.title}, which is on this machine. Run: toolcrib install {client.name}",
            )
        return
    repair = f"Run: toolcrib install {client.name}{flags_of(receipt.options)}"
    stale = [str(path) for path in make_plan(client, receipt.options).files if path != receipt_path(client)]
    if gone := _missing_program(client, receipt.options):
        yield "FAILED", f"{client.title} is set to start {gone}, which is gone. {repair}"
    elif stale:
        yield "outdated", f"{client.title}'s wiring is out of date, in {some_of(stale, 2)}. {repair}"
    else:
        yield "ok", f"{client.title} has this toolcrib's server and hooks"
        yield from (("warning", f"{client.title}: {caution}") for caution in cautions(client))


def _missing_program(client: Client, options: Options) -> str:
    for path, entries in client.footprint(options).configs.items():
        for command in (_value_in(path, *entry.path) for entry in entries if entry.path[-1] == "command"):
            program = Path(str(command[0] if isinstance(command, list) and command else command))
            if program.is_absolute() and not program.exists():
                return str(program)
    return ""


def _value_in(path: Path, *keys: str) -> Any:
    try:
        value = document_of(path, read(path) or "").get(keys)
    except (ToolError, ValueError, RecursionError):
        return None
    return None if value is MISSING else value
