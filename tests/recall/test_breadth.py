from toolcrib.recall.ranking import breadth
from toolcrib.recall.service import Query


def test_a_large_project_has_twice_the_candidates(store, monkeypatch):
    monkeypatch.setattr(breadth, "LARGE_PROJECT", 200)

    def candidates():
        query = Query("invoice", with_copies=True)
        return len(store.recall.engine.features(store.records, query, print).candidates.seqs)

    for number in range(200):
        if number == 199:
            assert candidates() == 50
        store.add(f"Invoice {number}", scope={"session": str(number)})  # a session each, so none has a neighbour
    assert candidates() == 100
