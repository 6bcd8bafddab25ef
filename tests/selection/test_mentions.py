from datetime import timedelta

import pytest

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
        "rows from before yesterday",
        "It broke yesterday. " + "And a pasted report follows. " * 30,
    ],
)
def test_other_words_name_none(question):
    assert mention_in(question) is None


def test_a_question_about_the_days_alone_has_no_subject():
    assert not any(map(names_a_subject, ("", "?", "what did we work on", "Summarise what happened")))
    assert all(map(names_a_subject, ("session", "what did we do to the parser", "what about 429")))
