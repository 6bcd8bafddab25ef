"""The kinds of record. Each module of this package that declares a `Kind` is found, so adding one is one file.

Every hook imports all of them. A kind with heavy code is a package whose `__init__` holds only the declaration.
"""

import pkgutil
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from toolcrib.kinds.fields import Common
from toolcrib.kinds.kind import Kind, common_fields
from toolcrib.store.changes import Change
from toolcrib.store.layouts import register
from toolcrib.store.records import Record


def _discover() -> dict[str, Kind[Any]]:
    modules = [import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
    declared = {each for module in modules for each in vars(module).values() if isinstance(each, Kind)}
    kinds = sorted(declared, key=lambda kind: (kind.order, kind.name))
    for kind in kinds:
        register(kind)
    return {kind.name: kind for kind in kinds}


KINDS = _discover()


def kind_of(record: Record) -> Kind[Any]:
    """A record of a kind that this installation lacks is still shown, as its bare text."""
    return KINDS.get(record.kind) or Kind(name=record.kind, plural=record.kind, id_format="", schema=Common)


def current(records: list[Record], is_tentative: Callable[[Record], bool]) -> list[Record]:
    """Those worth showing: current by their kind's own test, and contradicted by none that isn't tentative."""
    overruling = (each for each in records if each.fields.get("contradicts") and not is_tentative(each))
    contradicted = {uuid for record in overruling for uuid in common_fields(record)["contradicts"]}
    return [record for record in records if record.uuid not in contradicted and kind_of(record).is_current(record)]


def follow(change: Change, records: Sequence[Record], erasing: bool = False) -> list[Record]:
    """Call it whenever records are forgotten, restored or erased. See `Kind.follows`."""
    return [each for kind in KINDS.values() if kind.follows for each in kind.follows(change, records, erasing)]


def descriptions() -> list[dict[str, Any]]:
    """For the dashboard, live and in an export's header."""
    return [kind.description() for kind in KINDS.values()]
