import json
from itertools import pairwise

import bm25s
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.recall.helpers import NOTES, PROJECT_NOTES
from toolcrib.recall import bm25
from toolcrib.recall.analysis import COUNT_SHIFT, IN_HEADING, IN_LABEL
from toolcrib.recall.ranking.ranker import rank
from toolcrib.recall.service import RELEVANT, Query
from toolcrib.recall.words import terms

FILLER = "The committee reviewed the agenda and postponed the remaining items to another meeting. "


def test_bm25_equals_bm25s(store):
    store.add(*NOTES, "runs runs runs of the queue, run after run")
    oracle = bm25s.BM25(k1=1.5, b=0.75, method="bm25+", delta=0)
    oracle.index([terms(record.text) for record in store.records.each("memory")], show_progress=False)
    for query in ("queue worker running", "users log in", "stored tests"):
        found = store.recall.engine.features(store.records, Query(query, fuzzy_threshold=1), print)
        scores = np.zeros(len(NOTES) + 1)
        scores[found.candidates.seqs - 1] = found.bm25
        assert scores == pytest.approx(oracle.get_scores(terms(query)), rel=1e-5)


def test_queries_are_text_and_never_syntax(either_store):
    found_by = {
        "why won't pre-commit run?": "pre-commit needs its hooks installed before it will run",
        "std::vector": "Reserve a std::vector before the loop",
        "C++": "The engine is written in C++",
        "src/app.py:12": "The import at src/app.py:12 is circular",
        '"open': 'The door is "open" on Mondays',
        "retry OR": "retry three times",
        "http header": "parseHttpHeader fails on MAX_RETRY_COUNT",
        "retry count": "parseHttpHeader fails on MAX_RETRY_COUNT",
        "缓存": "部署前请清理redis缓存",
        "redis": "部署前请清理redis缓存",
    }
    either_store.add("The driver is written in C", *dict.fromkeys(found_by.values()))
    assert {query: either_store.first(query) for query in found_by} == found_by


def test_any_query_is_answered(either_store):
    either_store.add(*NOTES[:5], "", " ", "???", "\U0001f9ea", "x" * 2000)

    @given(st.text(max_size=40) | st.sampled_from(NOTES), st.floats(0, 1), st.floats(0, 1))
    def ask(text, threshold, diversity):
        assert len(either_store.hits(text, limit=3, fuzzy_threshold=threshold, diversity=diversity)) <= 3

    ask()


def test_tags_are_searched_as_words_and_filtered_in_any_case(either_store):
    either_store.add(*NOTES[:8])
    either_store.add("The payment spec depends on the clock", tags=["Flaky", "night build"])
    assert either_store.hits("flaky")[0].score >= RELEVANT
    assert either_store.first("flaky") == "The payment spec depends on the clock"
    assert len(either_store.hits("payment tests", tags=["FLAKY", "Night Build"])) == 1
    assert either_store.hits("payment tests", tags=["flaky", "night"]) == []


def test_filters_apply_before_the_cut(either_store):
    either_store.add(*(f"cache eviction policy {n}" for n in range(300)), created_at="2020-01-01T00:00:00.000+00:00")
    [weak] = either_store.add("Someone once mentioned a cache while we talked about lunch")
    [decision] = either_store.add("We keep the policy as it is", kind="decision")
    assert either_store.texts("cache eviction policy", since="2021-01-01T00:00:00.000+00:00") == [weak.text]
    assert either_store.texts("cache eviction policy", since=weak.created_at, until=weak.created_at) == [weak.text]
    assert either_store.texts("cache eviction policy", kinds=["decision", "error"]) == [decision.text]
    assert len(either_store.hits("cache eviction policy", limit=1000, until="2020-06-01T00:00:00.000+00:00")) == 300


def test_other_projects_change_nothing(store):
    store.add(*NOTES[:20])
    store.add("I run tests before lunch", is_global=True)
    alone = [(hit.record.id, hit.score) for hit in store.hits("run the integration tests")]
    store.add(*(f"run the integration tests {n}" for n in range(500)), scope={"project": "other"})
    store.add("run the integration tests", is_global=True, scope={"author": "someone else"})
    assert [(hit.record.id, hit.score) for hit in store.hits("run the integration tests")] == alone
    assert "mem_021" in dict(alone)


def test_one_word_is_found_by_its_parts(store):
    store.add("The rollback is on github", "Use git for everything", "Bread rolls")
    for query in ("GitHub", "roll back"):
        best = store.hits(query)[0]
        assert (best.record.id, best.score > 0.6) == ("mem_001", True)


def test_typos_are_forgiven_as_far_as_the_threshold_says(store):
    store.add("Kubernetes will receive the deployment", "Postgres holds the orders")
    for typo in ("kuberntes", "recieve", "deploymnet", "ukbernetes"):
        assert store.texts(typo) == ["Kubernetes will receive the deployment"]
    assert store.texts("kuberntes", fuzzy_threshold=1) == []
    assert store.texts("pustgrus") == []
    assert store.texts("pustgrus", fuzzy_threshold=0.7) == ["Postgres holds the orders"]


def test_synonyms_rank_below_the_word_itself(store):
    store.add("The k8s cluster is small", "The database is small", "The db is small")
    assert store.texts("kubernetes") == ["The k8s cluster is small"]
    assert store.texts("database") == ["The database is small", "The db is small"]


def test_own_synonyms_are_picked_up_and_a_broken_file_is_named(either_store, home):
    either_store.add("A gift card lasts one year", "The card reader is offline", "Each zorb is logged", *NOTES[:5])
    path = home / "synonyms.json"
    text = json.dumps({"synonyms": {"Zorb": ["coupon", "gift card"]}}, indent=1).replace("\n", "\r\n")
    path.write_bytes(text.encode("utf-8-sig"))
    assert either_store.texts("zorb")[:2] == ["Each zorb is logged", "A gift card lasts one year"]
    assert "Each zorb is logged" in either_store.texts("gift cards")[:3]
    for broken in ('{"synonyms": {', "[]", '{"synonyms": {"a": [1]}}'):
        path.write_text(broken, encoding="utf-8")
        assert either_store.first("zorb") == "Each zorb is logged"
        assert str(path) in either_store.notices[0]


def test_a_fact_deep_in_a_long_memory_is_found_and_shown(either_store):
    fact = "The vault's unseal key is kept in the blue safe on the third floor."
    either_store.add(*NOTES, FILLER * 150 + fact + " " + FILLER * 50)
    best = either_store.hits("where is the unseal key for the vault?")[0]
    assert fact in best.passage
    assert len(best.passage) < 800
    assert best.score >= RELEVANT


def test_a_fact_deep_in_a_long_memory_is_found_by_meaning(with_model, store):
    fact = "Our office dog is a beagle who barks at the postman."
    store.add(*NOTES, FILLER * 60 + fact + " " + FILLER * 20)
    assert fact in store.hits("which pet animal do we have?")[0].passage


def test_an_answer_is_found_through_the_question_before_it(either_store):
    either_store.add("Which message broker does the shipping service use?")
    either_store.add("Lunch is at noon.", scope={"session": "another"})
    either_store.add("RabbitMQ, since March.", *NOTES[:10])
    found = either_store.texts("shipping service message broker")
    assert "RabbitMQ, since March." in found[:2]
    assert "Lunch is at noon." not in found


def test_the_note_that_holds_the_answer_leads_and_its_neighbours_score_low(either_store):
    around = ["Yesterday Maria and Tom from Berlin repainted the kitchen of the office", "Lunch is at noon on Friday"]
    either_store.add(*NOTES[:10], around[0], "The signing certificate expires in winter", around[1], *NOTES[10:20])
    best, *rest = either_store.hits("when does the signing certificate expire?")
    assert best.record.text == "The signing certificate expires in winter"
    assert all(hit.score < RELEVANT for hit in rest if hit.record.text in around)


def test_diversity_passes_over_near_copies(either_store):
    other = "Rolling back a deploy takes a signed tag"
    either_store.add(*(f"The deploy script needs the VPN, try {n}" for n in range(3)), other)
    assert other not in either_store.texts("deploy script", limit=3)
    assert other in either_store.texts("deploy script", limit=3, diversity=0.9)


def test_a_hit_carries_its_own_score_whatever_its_rank(either_store):
    either_store.add(*NOTES)
    out_of_order = 0
    for note in PROJECT_NOTES["notes"][::2]:
        query = Query(note["asked"][1])
        found = either_store.recall.engine.features(either_store.records, query, print)
        own = {each.seq: each.score for each in rank(either_store.database, query, found)} if found else {}
        for diversity in (0, 0.7):
            hits = either_store.hits(query.text, diversity=diversity)
            assert all(hit.score == pytest.approx(own.get(hit.record.seq, hit.score)) for hit in hits)
            out_of_order += any(one.score < later.score for one, later in pairwise(hits))
    assert out_of_order


def test_the_prompt_hook_chooses_by_the_score_and_not_the_rank(with_model, store):
    store.add(*NOTES)
    served = store.hook("live updates stop after about a minute of inactivity")
    assert "WebSocket connections drop" in served
    assert "CDN" not in served


def test_scores_tell_relevant_prompts_from_unrelated_ones(with_model, store):
    store.add(*NOTES)
    served = [
        any(hit.record.text == note["text"] and hit.score >= 0.4 for hit in store.hits(asked, limit=4))
        for note in PROJECT_NOTES["notes"]
        for asked in note["asked"]
    ]
    disturbed = [any(hit.score >= 0.4 for hit in store.hits(prompt)) for prompt in PROJECT_NOTES["unrelated"]]
    assert np.mean(served) >= 0.85
    assert np.mean(disturbed) <= 0.05


def test_scores_mean_the_same_in_any_store_and_for_unstored_texts(either_store):
    query, answer = "staging database reset", NOTES[1]
    either_store.add(*NOTES[:3])
    among_three = either_store.hits(query)[0]
    either_store.add(*NOTES[3:])
    among_many = either_store.hits(query)[0]
    unstored, unrelated = either_store.recall.relevance(query, [answer, "banana bread"], print)
    assert among_three.record.text == among_many.record.text == answer
    assert among_three.score > 0.6
    assert among_many.score == pytest.approx(among_three.score, abs=0.1) == unstored
    assert unrelated < 0.1
    assert all(hit.score < 0.15 for hit in either_store.hits("banana bread"))


def test_operators_and_acronyms_that_spell_a_stop_word_are_found(either_store):
    literals = ["IT", "US", "?.", "??", "=>", "!=", "&&", "$?", "::", "@", "[]"]
    holders = {literal: f"Zoe explained `{literal}` on Monday" for literal in literals}
    either_store.add("It works for us, doesn't it? Yes.", "DO NOT ASK US ABOUT IT", "Zoe left", *holders.values())
    for literal, holder in holders.items():
        for query in (literal, literal.lower(), f"what is `{literal}`?", f"Zoe {literal}"):
            best = either_store.hits(query)[0]
            assert (best.record.text, best.score >= RELEVANT) == (holder, True), query


def test_an_operator_is_found_inside_code_and_deep_in_a_long_text(store):
    store.add("Is it done? No.", "Write user?.name instead", FILLER * 30 + "Prefer ??. " + FILLER * 10)
    assert store.texts("?.") == ["Write user?.name instead"]
    assert "Prefer ??." in store.hits("??")[0].passage


def test_capitals_for_emphasis_match_nothing_by_themselves(store):
    store.add("Do NOT push to main", *NOTES[:6])
    assert all(hit.score < RELEVANT for hit in store.hits("the cake is NOT baked"))


def test_the_question_in_a_long_query_is_answered(either_store):
    answer, question = "The unseal key is in the blue safe on the third floor.", "Where is the unseal key kept?"
    either_store.add(*NOTES[:25], answer)
    rules = " ".join(NOTES)[:2000].rpartition(".")[0] + "."
    for query in (f"{rules}\n\n{question}", f"{rules} Tell me where the unseal key is.", f"{rules} {question} {rules}"):
        assert answer in either_store.texts(query)[:3]
    assert answer in either_store.hook("Think step by step, and keep the reply short and polite. " * 35 + question)


def test_the_english_model_does_not_judge_other_scripts(with_model, store):
    store.add("Сервер перезапускается каждую ночь")
    assert store.hits("Какая сегодня погода") == []
    assert "Latin script" in store.notices[0]
    assert store.hits("сервер")[0].score > 0.6
    assert store.recall.relevance("Какая сегодня погода", ["Сервер перезапускается"], print) == [0]


def test_a_term_counts_for_more_in_a_heading_and_most_in_a_label():
    postings = np.array([0, IN_HEADING, IN_LABEL, IN_HEADING | IN_LABEL], np.uint16) | 1 << COUNT_SHIFT
    assert bm25.boosted(postings, np.full(4, 10, np.float32), 10).tolist() == pytest.approx([1.5, 2.5, 3.5, 4.5])
