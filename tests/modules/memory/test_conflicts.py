from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from toolcrib.language.contradiction import claiming_sentences, contradict
from toolcrib.language.lexicon import lexicon


@pytest.mark.parametrize(("name", "precision", "recall"), [("tuning", 1.0, 0.95), ("held-out", 0.96, 0.8)])
def test_precision_and_recall_on_the_labelled_pairs(name, precision, recall):
    lines = (Path(__file__).parent / "data" / f"conflicts-{name}.txt").read_text(encoding="utf-8").splitlines()
    pairs = [line.split(" | ") for line in lines if not line.startswith("#")]
    flagged = [label for label, older, newer in pairs if contradict(older, newer)]
    true = sum(label == "yes" for label, _, _ in pairs)
    print(f"{name}: {flagged.count('yes')} of {len(flagged)} flagged are right, of {true} true pairs")
    assert flagged.count("yes") >= max(precision * len(flagged), recall * true)


_known = lexicon()
_words = st.sampled_from(
    [
        *sorted(_known.verbs | _known.prepositions | _known.negations),
        *["it", ",", ":", "5", "30s", "A", "npm", "'s"] * 15,
    ]
)
_texts = st.lists(_words | st.text(max_size=4), max_size=9).map(" ".join)


@settings(max_examples=200)
@given(_texts, _texts, _texts)
def test_any_text_can_be_compared_and_none_contradicts_itself(shared, first, second):
    older, newer = f"{shared} {first}", f"{shared} {second}"
    assert not contradict(older, newer) or claiming_sentences(newer), "a text that claims nothing contradicts nothing"
    assert contradict(f"\n {older}\n", f"\n {newer}\n") == contradict(older, newer), "blank lines change nothing"
    assert not contradict(older, older)
    assert not contradict(first, first)


def _marks(crib, query):
    return [(hit["id"], hit.get("contradicted_by")) for hit in crib.call("read_memory_search", query=query)["results"]]


def test_the_newer_fact_ranks_first_and_the_older_is_marked_in_another_process(crib, serve):
    server = serve()
    old = server.call("write_memory_add", text="CI uses Node 18")["memory_id"]
    assert _marks(server, "Node") == [(old, None)]
    added = crib.call("write_memory_add", text="CI uses Node 22")
    new = added["memory_id"]
    assert added["conflicts"] == [{"id": old, "text": "CI uses Node 18"}]
    assert _marks(server, "which Node does CI use") == [(new, None), (old, [new])]
    assert server.call("read_memory_get", id=old)["contradicted_by"] == [new]
    assert server.call("read_memory_get", id=new)["contradicts"] == [old]


@pytest.mark.parametrize("undone", [0, 1])
def test_either_add_can_be_undone(crib, undone):
    adds = [crib.call("write_memory_add", text=text) for text in ("Use pnpm here.", "Do not use pnpm here.")]
    assert adds[1]["conflicts"]
    crib.call("mutate_memory_undo", change_id=adds[undone]["change_id"])
    assert _marks(crib, "pnpm") == [(adds[1 - undone]["memory_id"], None)]


def test_the_mark_goes_once_the_older_is_corrected(crib, add):
    old, _ = add("CI uses Node 18"), add("CI uses Node 22")
    crib.call("write_memory_update", id=old, text="The legacy job uses Node 18")
    assert "contradicted_by" not in crib.call("read_memory_get", id=old)


@pytest.mark.parametrize("by_update", [False, True])
def test_the_latest_word_wins_even_on_an_old_record(crib, add, by_update):
    first, second = add("CI uses Node 18"), add("CI uses Node 22")
    if by_update:
        reply = crib.call("write_memory_update", id=first, text="CI uses Node 24")
    else:
        reply = crib.call("write_memory_add", text="CI uses Node 18")
    assert [conflict["id"] for conflict in reply["conflicts"]] == [second]
    assert _marks(crib, "CI Node") == [(first, None), (second, [first])]


def test_a_global_memory_is_marked_only_where_it_is_contradicted(crib, add, make_crib):
    everywhere = add("Indent with 2 spaces", scope="global")
    local = add("Indent with 4 spaces")
    assert crib.call("read_memory_get", id=everywhere)["contradicted_by"] == [local]
    assert "contradicted_by" not in make_crib(project="other").call("read_memory_get", id=everywhere)
