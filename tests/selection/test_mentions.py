from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from toolcrib.selection.mentions import mention_in
from toolcrib.selection.subjects import names_a_subject
from toolcrib.store.clock import local_date, now


def days_back(stamp):
    return stamp and (local_date(now()) - local_date(stamp)).days


@pytest.mark.parametrize(
    ("question", "first", "last", "rest"),
    [
        ("What did we work on Yesterday?", 1, 1, "What did we work ?"),
        ("yesterday's invoice fix", 1, 1, "invoice fix"),
        ("what broke the day before yesterday", 2, 2, "what broke"),
        ("changes since yesterday", 1, None, "changes"),
        ("what did I do today", 0, 0, "what did I do"),
        ("errors in the last 3 days", 3, None, "errors"),
        ("over the past two weeks", 14, None, ""),
        ("the fix from 3 days ago", 3, 3, "the fix"),
        ("the fix from eight days ago", 8, 8, "the fix"),
        ("Today'S fix", 0, 0, "fix"),
        ("the fix a few days ago", 5, 1, "the fix"),
        ("the fix two weeks ago", 18, 10, "the fix"),
        ("what did we do yesterday and today", 1, 0, "what did we do and"),
    ],
)
def test_words_name_their_days(question, first, last, rest):
    mention = mention_in(question)
    assert (days_back(mention.since), days_back(mention.until), mention.rest) == (first, last, rest)


def test_last_week_runs_from_monday_to_sunday():
    mention = mention_in("the outage last week")
    first, last = local_date(mention.since), local_date(mention.until)
    assert (first.weekday(), last - first) == (0, timedelta(6))
    assert 1 <= days_back(mention.until) <= 7


@pytest.mark.parametrize(
    "question",
    [
        "Can we deploy today?",
        "never deploy on Friday",
        "finish it this week",
        "rename `yesterday` and yesterday() and sales.yesterday",
        "the last week of the quarter",
        "twenty two days ago",
        "1,000 days ago",
        "3 dayſ ago",
        "rows from before yesterday",
        "It broke yesterday. " + "And a pasted report follows. " * 30,
    ],
)
def test_other_words_name_none(question):
    assert mention_in(question) is None


@pytest.mark.parametrize(("question", "minutes"), [("20 minutes ago", 80), ("the last 2 hours", 120)])
def test_minutes_and_hours_count_back_from_now(question, minutes):
    mention = mention_in(question)
    back = datetime.now(UTC) - datetime.fromisoformat(mention.since)
    assert (back // timedelta(minutes=1), mention.until) == (minutes, None)


COUNTS = st.sampled_from(["", "a", "a few", "couple of", "Twelve", "SİX", "٣"]) | st.integers(0, 1200).map(str)
UNITS = st.sampled_from(
    ["minutes", "hour", "DAYS", "dayſ", "weeks", "month", "Friday", "night", "yesterday's", "today"]
)
LEADS = st.sampled_from(["", "since", "we did", "the last", "last", "past", "this", "on"]) | st.text(max_size=4)
PHRASES = st.tuples(LEADS, COUNTS, UNITS, st.sampled_from(["", "ago", "ago?"])).map(" ".join)


@settings(max_examples=300)
@given(st.lists(PHRASES, min_size=1, max_size=3).map(" ".join))
def test_any_words_name_no_days_or_days_that_have_begun(question):
    if mention := mention_in(question):
        assert mention.since <= min(now(), mention.until or "~")
        assert mention.days()[:4].isdigit()
        assert len(mention.rest) < len(question)


def test_a_question_about_the_days_alone_has_no_subject():
    assert not any(map(names_a_subject, ("", "?", "what did we work on", "Summarise what happened")))
    assert all(map(names_a_subject, ("session", "what did we do to the parser", "what about 429")))
