from datetime import UTC, datetime, timedelta

import pytest

from tests.support.sessions import RED
from toolcrib.store import links, records
from toolcrib.store.clock import local_date, parse_period


@pytest.fixture
def found(crib, session, transcripts):
    old = session(branch="main", days_ago=9).ask("Round the cart total").edit("shop/cart.py").answer("Rounded once.")
    session(branch="taxes", days_ago=1).ask("Add the tax table").edit("shop/tax.py").run("pytest", RED, 1).answer(
        "Red."
    )
    old.ago = timedelta()
    old.ask("Why do invoices skip numbers?").edit("billing/invoice.py").answer("A rollback burns the sequence.")
    crib.call("write_memory_import", file_path=str(transcripts))
    return lambda **arguments: crib.call("read_session_history", **arguments)["results"]


def test_filters(found, project, crib):
    cart, tax = "Round the cart total", "Add the tax table"
    for arguments, titles in [
        ({}, [cart, tax]),
        ({"limit": 1}, [cart]),
        ({"since": "Yesterday", "until": "yesterday"}, [tax]),
        ({"query": "What did we do yesterday?"}, [tax]),
        ({"until": "3 days ago"}, [cart]),
        ({"branch": "taxes"}, [tax]),
        ({"file": "shop/tax.py"}, [tax]),
        ({"file": str(project / "shop" / "tax.py")}, [tax]),
        ({"file": "tax.py"}, [tax]),
        ({"file": "./shop/"}, [cart, tax]),
        ({"file": "shop/tax.py", "branch": "main"}, []),
        ({"query": "test_total assert", "limit": 1}, [tax]),
        ({"query": "cart total", "branch": "taxes"}, [tax]),
    ]:
        assert [each["title"] for each in found(**arguments)] == titles, arguments
    for arguments in ({"since": "whenever"}, {"since": "today", "until": "yesterday"}, {"file": "/elsewhere/a.py"}):
        assert crib.refusal("read_session_history", **arguments)["error"] == "invalid_arguments"


def test_a_filter_that_saw_only_the_best_matches_says_so(found, crib, monkeypatch):
    asked = {"query": "the cart total and the tax table", "branch": "taxes", "limit": 2}
    assert "best matches" not in str(crib.call("read_session_history", **asked))
    monkeypatch.setattr("toolcrib.modules.session.history._FILTERED_FROM", 1)
    assert "Only the 1 best matches" in str(crib.call("read_session_history", **asked)["notices"])


@pytest.mark.parametrize("arguments", [{}, {"branch": "main"}, {"file": "shop"}])
def test_a_listing_reads_only_the_latest_sessions(crib, session, transcripts, monkeypatch, arguments):
    for days in range(12):
        session(branch="main", days_ago=days).ask(f"Task {days}").edit("shop/cart.py")
    crib.call("write_memory_import", file_path=str(transcripts))
    read, decode = [], records.decode_fields
    monkeypatch.setattr(records, "decode_fields", lambda stored: read.append(stored) or decode(stored))
    monkeypatch.setattr(links, "_PAGE", 2)
    listed = crib.call("read_session_history", limit=3, **arguments)["results"]
    assert [each["title"] for each in listed] == ["Task 0", "Task 1", "Task 2"]
    assert not any("Task 11" in stored for stored in read)


def test_an_undo_leaves_the_order_as_it_was(found, crib):
    before = found()
    crib.call("mutate_memory_undo", change_id=crib.call("mutate_memory_forget", ids=[before[1]["id"]])["change_id"])
    assert found() == before


def test_a_long_session_shows_the_part_that_was_asked_for(found):
    assert "rollback burns" in found(query="invoice numbers skipped")[0]["match"]
    for arguments in ({"file": "billing/invoice.py"}, {"since": "today"}):
        assert found(**arguments)[0]["asked"] == ["Why do invoices skip numbers?"]


def test_a_long_session_is_read_in_pages(crib, session):
    long = session()
    for number in range(40):
        long.ask(f"Step {number} " + "word " * 150).answer("text " * 200)
    crib.call("write_memory_import", file_path=str(long.file))
    pages = [crib.call("read_memory_get", id="ses-001")]
    while offset := pages[-1].get("next_offset"):
        pages.append(crib.call("read_memory_get", id="ses-001", offset=offset))
    assert {page["session_id"] for page in pages} == {long.id}
    assert len(pages) > 1
    assert [int(turn["prompt"].split()[1]) for page in pages for turn in page["turns"]] == list(range(40))


@pytest.mark.parametrize(("words", "days"), [("today", 0), ("2 weeks ago", 14), ("a day ago", 1), ("last 7 days", 7)])
def test_words_for_a_day(words, days):
    assert set(map(local_date, parse_period(words, words, in_words=True))) == {
        datetime.now(UTC).astimezone().date() - timedelta(days)
    }


def test_words_for_a_weekday_and_a_week():
    today = datetime.now(UTC).astimezone().date()
    first, last = map(local_date, parse_period("last week", "last week", in_words=True))
    assert (first.weekday(), last - first, 0 < (today - last).days <= 7) == (0, timedelta(6), True)
    friday = local_date(parse_period("Friday", "", in_words=True)[0])
    assert (friday.weekday(), 0 <= (today - friday).days < 7) == (4, True)
