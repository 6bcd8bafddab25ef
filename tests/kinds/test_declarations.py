from dataclasses import replace
from typing import Annotated, Literal, TypedDict

import pytest

from tests.support.kinds import DIARY, changing, declare
from toolcrib.kinds import KINDS
from toolcrib.kinds.fields import Stamp, between, mismatch
from toolcrib.store.layouts import PASSAGE_BREAK, Link, register


@pytest.mark.parametrize(
    "wrong",
    [{"title": "typo"}, {"running": ("typo",)}, {"current": ("typo",)}, {"links": (Link("typo", "name"),)}],
    ids=lambda wrong: next(iter(wrong)),
)
def test_a_misspelled_field_or_status_is_refused(wrong):
    with pytest.raises(ValueError, match="typo"):
        replace(DIARY, **wrong)


@pytest.mark.parametrize("taken", [{"name": "goal"}, {"id_format": "mem-{}"}, {"id_format": "chg-{}"}])
def test_a_name_or_prefix_is_given_once(taken):
    with pytest.raises(ValueError, match="the name or the id prefix"):
        register(replace(DIARY, **taken))


def test_every_kind_describes_a_record_that_has_no_fields():
    for kind in KINDS.values():
        assert kind.filled({}).keys() >= kind.schema.__annotations__.keys()
        assert all(link.targets({}) == set() for link in kind.links), kind.name


def test_passages_stay_apart_whatever_they_hold():
    text = DIARY.text({"entries": [f"One{PASSAGE_BREAK}{PASSAGE_BREAK}two\n\u2003", " ", "Three"]})
    assert [passage.split() for passage in text.split(PASSAGE_BREAK)] == [["One", "two"], ["Three"]]


def test_an_undeclared_status_is_refused(crib, monkeypatch):
    declare(monkeypatch, DIARY)
    with pytest.raises(ValueError, match="no status 'lost'"), changing(crib) as change:
        DIARY.create(change, {"title": "Monday"}, status="lost")


def test_a_section_stands_where_its_kind_puts_it(crib, monkeypatch):
    declare(monkeypatch, DIARY)
    crib.call("write_goal_registry_init", goal="Ship gift cards")
    with changing(crib) as change:
        DIARY.create(change, {"title": "Monday"})
    headings = [line for line in crib.call("read_session_brief")["brief"].splitlines() if line.endswith(":")]
    assert headings == ["Diary:", "Goal:"]


class Step(TypedDict):
    state: Literal["open", "done"]
    share: Annotated[float, between(0, 1)]
    at: Stamp | None


@pytest.mark.parametrize(
    ("changed", "blamed"),
    [
        ({}, None),
        ({"share": 1, "at": "2026-01-02T03:04:05.000+00:00", "extra": []}, None),
        ({"state": "lost"}, "state"),
        ({"share": 1.5}, "share"),
        ({"share": True}, "share"),
        ({"at": "yesterday"}, "at"),
    ],
)
def test_a_value_is_checked_against_its_type(changed, blamed):
    problem = mismatch([{"state": "open", "share": 0.5, "at": None} | changed], list[Step])
    assert problem == (blamed and f"its '{blamed}' is not as an export has it")
