"""The stand-ins that keep a hook's start short behave as the standard library's own do."""

import copy
import re
from dataclasses import FrozenInstanceError, asdict, dataclass, field, replace

import pytest

from toolcrib.core.frozen import frozen
from toolcrib.core.patterns import lazy_pattern


@pytest.mark.parametrize("decorator", [frozen(), dataclass(frozen=True)], ids=["ours", "standard"])
def test_a_frozen_class_is_an_unchangeable_value(decorator):
    @decorator
    class Login:
        user: str
        password: str = field(default="", repr=False)

    @decorator
    class Guest(Login):
        pass

    login = Login("ann", "hunter2")
    assert {login, copy.deepcopy(login), replace(login)} == {Login("ann", password="hunter2")}
    assert login not in (Login("ann"), Guest("ann", "hunter2"), ("ann", "hunter2"))
    assert repr(login).endswith("Login(user='ann')")
    for name in ("user", "password", "other"):
        with pytest.raises(FrozenInstanceError):
            setattr(login, name, "x")
        with pytest.raises(FrozenInstanceError):
            delattr(login, name)
    assert asdict(login) == vars(login) == {"user": "ann", "password": "hunter2"}


def test_a_lazy_pattern_is_compiled_by_its_first_use():
    assert lazy_pattern("a+", re.IGNORECASE).sub("-", "bAab") == "b-b"
    broken = lazy_pattern("(")
    with pytest.raises(re.error):
        broken.search("")
