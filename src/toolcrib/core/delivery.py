"""What a hook reported, in a form that can wait in a spool or cross a network, and still be written only once."""

from dataclasses import asdict, fields
from typing import Any, TypeVar, get_args

from toolcrib.core.errors import ToolError
from toolcrib.core.events import Event, Source
from toolcrib.core.frozen import frozen

_Shape = TypeVar("_Shape")
_ID_CHARS = 100


@frozen()
class Delivery:
    id: str = ""  # the same in every attempt
    steps_done: int = 0  # handlers that an earlier attempt got through
    source: Source | None = None  # with `events`, in place of a client's payload
    events: tuple[Event, ...] = ()

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"events": [{"type": type(event).__name__} | asdict(event) for event in self.events]}

    @classmethod
    def from_json(cls, given: dict[str, Any]) -> "Delivery":
        types = {each.__name__: each for each in Event.__subclasses__()}
        try:
            source = _built(Source, given["source"]) if given.get("source") is not None else None
            events = tuple(_built(types[each["type"]], each) for each in given.get("events", ()))
            name, steps_done = given.get("id", ""), given.get("steps_done", 0)
            if not (isinstance(name, str) and len(name) <= _ID_CHARS and isinstance(steps_done, int)):
                raise TypeError("its id or steps_done is not valid")
        except (TypeError, LookupError) as problem:
            raise ToolError("invalid_arguments", f"'delivery' can't be read: {str(problem)[:200]}.") from problem
        return cls(name, steps_done, source, events)


def _built(shape: type[_Shape], given: dict[str, Any]) -> _Shape:
    """Fields that this version doesn't know are left out."""
    values = {}
    for field in fields(shape):  # type: ignore[arg-type]
        if field.name in given:
            value, choices = given[field.name], get_args(field.type) or (field.type,)
            if not any(isinstance(value, each) if isinstance(each, type) else value == each for each in choices):
                raise TypeError(f"its {field.name} is not valid")
            values[field.name] = value
    return shape(**values)
