"""Frozen dataclasses that are quick to define, for the code that every hook loads.

`@dataclass(frozen=True)` compiles six methods for each class, which for fifty classes is a fifth of a hook's time.
`@frozen` compiles `__init__` and shares the rest. Its instances take longer to make, so it is not for bulk data.
"""

from collections.abc import Callable
from dataclasses import FrozenInstanceError, dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

_Class = TypeVar("_Class")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(*, kw_only: bool = False, eq: bool = True) -> Callable[[type[_Class]], type[_Class]]:
    def define(cls: type[_Class]) -> type[_Class]:
        for name, method in (_ALWAYS | _BY_VALUE if eq else _ALWAYS).items():
            if name not in vars(cls):
                setattr(cls, name, method)
        cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` would word one from the signature, slowly
        return dataclass(cls, kw_only=kw_only, repr=False, eq=False)

    return define


def _set_once(self: Any, name: str, value: object) -> None:
    if name in self.__dict__ or name not in self.__dataclass_fields__:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")
    self.__dict__[name] = value


def _refuse_deletion(self: Any, name: str) -> None:
    raise FrozenInstanceError(f"cannot delete field {name!r}")


def _values(self: Any) -> tuple[object, ...]:
    return tuple(getattr(self, each.name) for each in fields(self) if each.compare)


def _equals(self: Any, other: object) -> Any:
    return _values(self) == _values(other) if type(other) is type(self) else NotImplemented


def _described(self: Any) -> str:
    shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


_ALWAYS: dict[str, object] = {"__setattr__": _set_once, "__delattr__": _refuse_deletion, "__repr__": _described}
_BY_VALUE: dict[str, object] = {"__eq__": _equals, "__hash__": lambda self: hash(_values(self))}
