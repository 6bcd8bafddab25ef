"""The links table always says what the records' fields say."""

import random
from dataclasses import replace

import pytest

from tests.support.kinds import DIARY, changing, declare, records_of
from toolcrib.server.purge import purge_records
from toolcrib.store import links

FILES = ["a.py", "A.py", "100%_done.py", 'say "hi".py', "käse/東京.py", "a.py.bak"]


def holding(crib, *files, limit=None):
    return [each.id for each in DIARY.linking(records_of(crib), "files", files, limit)]


def filed(crib):
    return sorted(target for (target,) in crib.runtime.database.rows("SELECT target FROM links"))


def test_links_follow_any_run_of_writes(crib, monkeypatch):
    """Some of the writes come from a process that doesn't know the link, as an older release's would."""
    chance = random.Random(5)
    for _ in range(40):
        declare(monkeypatch, chance.choice([DIARY, DIARY, replace(DIARY, links=())]))
        with changing(crib) as change:
            fields, live = {"files": chance.sample(FILES, chance.randrange(3))}, list(change.each("diary"))
            match chance.choice(["create", "revise", "amend", "forget"]) if live else "create":
                case "create":
                    DIARY.create(change, fields)
                case "forget":
                    DIARY.revise(change, chance.choice(live), {}, status="forgotten")
                case how:
                    getattr(DIARY, how)(change, chance.choice(live), fields)
        declare(monkeypatch, DIARY)
        wanted = chance.sample(FILES, 2)
        newest = records_of(crib).newest("diary", 100)
        expected = [each.id for each in newest if {*each.fields["files"]} & {*wanted}]
        assert holding(crib, *wanted) == expected
        assert holding(crib, *wanted, limit=2) == expected[:2]


def test_a_link_that_is_declared_later_is_filed_by_the_next_write(crib, monkeypatch):
    declare(monkeypatch, replace(DIARY, links=()))
    with changing(crib) as change:
        DIARY.create(change, {"files": ["a.py"]})
    declare(monkeypatch, DIARY)
    assert (filed(crib), holding(crib, "a.py")) == ([], ["diary-001"])
    crib.call("write_commitment_checker_add", text="Run the linter")
    assert (filed(crib), holding(crib, "a.py")) == (["a.py"], ["diary-001"])


@pytest.mark.parametrize("name", ["".join(map(chr, range(0x4E00, 0x5E00))), "nul\0byte"], ids=["long", "nul"])
def test_an_odd_name_is_found_and_a_purge_erases_it(crib, monkeypatch, name):
    declare(monkeypatch, DIARY)
    with changing(crib) as change:
        DIARY.create(change, {"files": [name]})
    assert holding(crib, name) == ["diary-001"]
    purge_records(crib.runtime, crib.caller, ["diary-001"], False)
    assert filed(crib) == []


def test_a_link_may_be_held_by_a_visible_record_whether_or_not_it_is_filed(crib, make_crib, monkeypatch):
    declare(monkeypatch, replace(DIARY, links=()))
    with changing(crib) as change:
        DIARY.create(change, {"files": ["a.py"]})
    declare(monkeypatch, DIARY)
    assert links.may_be_held(records_of(crib), "files")
    crib.call("write_commitment_checker_add", text="Run the linter")
    assert links.may_be_held(records_of(crib), "files")
    assert not links.may_be_held(records_of(crib), "left_behind")
    assert not links.may_be_held(records_of(make_crib(project="another")), "files")
