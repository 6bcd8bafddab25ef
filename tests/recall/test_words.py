import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.programs import run
from toolcrib.recall.analysis import analyse
from toolcrib.recall.passages import PASSAGE_CHARS, passages
from toolcrib.recall.words import terms


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("parseHttpHeader", "http header"),
        ("parseHttpHeader", "PARSEHTTPHEADER"),
        ("parse_http_header", "parseHTTPHeader"),
        ("MAX_RETRY_COUNT", "retries counted"),
        ("部署前请清理redis缓存", "缓存"),
        ("部署前请清理redis缓存", "redis"),
        ("デプロイ前にキャッシュを消す", "キャッシュ"),
        ("캐시를 지우세요", "캐시"),
        ("Đà Nẵng café", "da nang cafe"),
        ("cafe\u0301", "café"),
        ("ＲＥＤＩＳ", "redis"),
        ("the lab 🧪", "🧪"),
        ("Straße", "STRASSE"),
        ("Очистите КЭШ", "кэш"),
        ("Priya’s review", "priya"),
        ("she bought it", "buy"),
        ("Node 22.4", "node 22"),
        ("node v22.4.1", "22.4.1"),
        ("python3.11", "Python 3.11"),
        ("uses OAuth2 and GitHub", "oauth github"),
        ("to be or not to be", "to be"),
    ],
)
def test_a_text_holds_the_terms_of_another_spelling(stored, asked):
    assert terms(asked)
    assert set(terms(asked)) <= set(terms(stored))


def test_languages_named_by_punctuation_stay_apart():
    assert len({*terms("C"), *terms("C++"), *terms("C#")}) == 3


@given(st.text(max_size=300))
def test_any_text_has_terms_that_a_snapshot_can_hold(text):
    assert all(term and "\n" not in term and not term.startswith("!") for term in analyse(text).postings)


@given(st.lists(st.sampled_from(["word", " ", ". ", "\n\n", "缓存", "x" * 700]), max_size=400).map("".join))
def test_passages_lose_nothing_but_blanks(text):
    pieces = passages(text)
    assert all(len(piece) <= PASSAGE_CHARS for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


def test_words_and_the_service_import_without_numpy():
    code = "import sys, toolcrib.recall.words, toolcrib.recall.service; print('numpy' in sys.modules)"
    assert run(sys.executable, "-c", code).stdout.strip() == "False"
