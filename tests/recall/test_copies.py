import random

import pytest

from tests.recall.helpers import NOTES
from toolcrib.recall.copies import are_near, as_rows, fingerprint, originals
from toolcrib.recall.ranking import shortlist

SERVICES = ["billing", "search", "mailer", "gateway", "ledger", "catalog", "upload", "profile", "audit", "quota"]
SERVICES += ["report", "export", "invoice", "ticket", "avatar", "locale"]
PORTS = [f"The {name} service listens on port {8000 + at} in staging." for at, name in enumerate(SERVICES)]
CAUSES = [
    "A full disk on the runner is why the nightly backup failed in March, so prune the old images first.",
    "When the nightly backup has failed, look at the bucket's credentials, which expire every ninety days.",
]


def routine(count):
    return [f"Nightly backup {run} failed after {run % 50} s on host db{run % 7}." for run in range(count)]


def rows(*texts):
    return as_rows(b"".join(map(fingerprint, texts)))


@pytest.mark.parametrize(
    ("one", "other", "near"),
    [
        (*PORTS[:2], True),
        ("Deployed v1.2.3 at 10:04 (a3f9c01)", "deployed V4.0.1 at 23:59 (77be2d4)", True),
        ("夜间备份在主数据库上失败了，请检查磁盘空间。", "夜间备份在从数据库上失败了，请检查磁盘空间。", True),
        ("夜间备份412在主数据库上失败了", "夜间备份７７在主数据库上失败了", True),
        ("服务器3号的磁盘已满", "登录令牌在15分钟后过期", False),
        ("バックアップは毎日3時に始まります", "ポート8080は管理画面が使っています", False),
        (" ".join(NOTES[:30]), " ".join(NOTES[2:32]), True),
        (" ".join(NOTES[:30]), " ".join(NOTES[30:60]), False),
        ("The client retries the server.", "A server never retries for the client.", False),
        ("?!", "…", False),
        ("lone \ud800 surrogate", "lone surrogate", True),
    ],
    ids=range(11),
)
def test_near_copies_share_most_of_their_wording(one, other, near):
    assert are_near(rows(one), rows(other)).item() == near


def test_each_copy_is_grouped_with_the_first_of_its_text():
    chance = random.Random(1)
    drawn = chance.choices(NOTES, k=300)
    fingerprints = rows(*(f"{note} Seen in run {chance.randrange(999)}." for note in drawn))
    assert originals(fingerprints, 300).tolist() == [drawn.index(note) for note in drawn]
    assert originals(rows(NOTES[0], NOTES[1], NOTES[0], NOTES[2]), 2).tolist() == [0, 1, 0, -1]


def test_distinct_answers_are_found_behind_any_number_of_copies(store, monkeypatch):
    monkeypatch.setattr(shortlist, "_DEPTHS", (100, 1000))
    for cause in CAUSES:
        store.add(cause, scope={"session": cause})
    store.add(*NOTES[:20], *routine(200))
    assert not set(CAUSES) & set(store.texts("nightly backup failed", with_copies=True))
    found = store.texts("nightly backup failed")
    assert set(found[1:3]) == set(CAUSES)
    assert len(found) == 10
    assert all(text.startswith("Nightly backup") for text in [found[0], *found[3:]])
    assert store.first("nightly backup 137") == routine(200)[137]
    assert len(store.texts("nightly backup", limit=150)) == 150


def test_an_answer_by_meaning_is_found_behind_copies(with_model, store):
    answer = "Snapshots of the database break overnight whenever the volume runs out of space."
    store.add(answer, scope={"session": "earlier"})
    store.add(*routine(80))
    assert answer not in store.texts("why do backups stop working at night?", with_copies=True)
    assert answer in store.texts("why do backups stop working at night?")[:2]


def test_copies_that_differ_in_a_detail_are_all_found(either_store):
    either_store.add(*NOTES)
    either_store.add(*PORTS, scope={"session": "ports"})
    for at, name in enumerate(SERVICES):
        assert either_store.first(f"which port does the {name} service listen on?") == PORTS[at]
        assert either_store.first(f"what is on {8000 + at}?") == PORTS[at]
    assert set(either_store.texts("ports of the ledger, quota and mailer services")[:3]) == {
        PORTS[SERVICES.index(name)] for name in ("ledger", "quota", "mailer")
    }
    page = either_store.texts("which ports do the services listen on in staging?")
    assert len(page) == 10
    assert all("listens on port" in text for text in page)


def test_a_few_copies_stay_together(store):
    versions = [f"The nightly backup has failed if it takes over {minutes} minutes." for minutes in (20, 45, 90)]
    store.add(*CAUSES, *versions, *routine(100))
    found = store.texts("the nightly backup failed and takes minutes")
    assert set(found[:3]) == set(versions)


def test_the_most_important_copy_stands_for_the_others(store):
    store.add(*CAUSES, *routine(3))
    [important] = store.add(routine(4)[3], importance=10)
    store.add(*routine(8)[4:])
    assert store.first("nightly backup failed on host") == important.text


def test_every_copy_is_offered_for_forgetting(store):
    store.add(*CAUSES, scope={"session": "earlier"})
    store.add(*routine(60))
    matches = store.crib.call("mutate_memory_forget", query="nightly backup failed")["matches"]
    assert not {"mem_001", "mem_002"} & {match["id"] for match in matches}
