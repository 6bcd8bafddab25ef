"""The environment that a call runs under: this process's, or that of the hook command which handed the call over."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_variables: ContextVar[Mapping[str, str]] = ContextVar("variables", default=os.environ)


def variables() -> Mapping[str, str]:
    return _variables.get()


@contextmanager
def borrowed(environment: Mapping[str, str]) -> Iterator[None]:
    """For this thread alone."""
    token = _variables.set(environment)
    try:
        yield
    finally:
        _variables.reset(token)
