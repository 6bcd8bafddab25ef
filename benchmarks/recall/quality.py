"""How much of each question's evidence is among the first ten results."""

import json
import re
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median

import bm25s
import Stemmer
from keywords import indexed_by_bm25s
from servers import TOOLCRIB, Product, toolcrib
from stores import Collection, open_store

from toolcrib.recall.words import terms


def plain_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def measure_quality(sets: dict[str, list[Collection]], work: Path) -> dict[str, dict[str, float]]:
    shares: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for name, collections in sets.items():
        for number, collection in enumerate(collections):
            home = work / "stores" / f"added-{name.replace(' ', '-')}-{number}"
            stored_as = dict(zip(collection.ids, _added(home, collection.texts), strict=True))
            ids, questions = list(stored_as.values()), [text for text, _ in collection.questions]
            ways = {
                "toolcrib": _through_server(home, questions),
                "toolcrib, no embedder": _through_server(home, questions, TOOLCRIB_EMBEDDER="none"),
                "Its keyword stage alone": _by_keyword_stage(home, questions),
                "bm25s, with toolcrib's terms": _by_bm25s(ids, collection.texts, questions, _our_terms),
                "bm25s, with its own tokeniser": _by_bm25s(ids, collection.texts, questions, _its_terms),
            }
            for way, results in ways.items():
                for found, (_, evidence) in zip(results, collection.questions, strict=True):
                    shares[way][name].append(mean(stored_as.get(each) in found for each in evidence))
    return {way: {name: mean(values) for name, values in by_name.items()} for way, by_name in shares.items()}


def _added(home: Path, texts: list[str]) -> list[str]:
    """Each text's id in a store that a server filled, in this run or an earlier one."""
    if not (listing := home / "ids.json").exists():
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir(parents=True)
        with toolcrib(home) as server:
            ids = [json.loads(server.call(TOOLCRIB.add(text))[0])["memory_id"] for text in texts]
            while json.loads(server.call(("read_memory_status", {}))[0])["unembedded"]:
                time.sleep(0.5)
        listing.write_text(json.dumps(ids), encoding="utf-8")
    return json.loads(listing.read_bytes())


def _through_server(home: Path, questions: list[str], **env: str) -> list[list[str]]:
    """On a copy, since a search strengthens what it finds."""
    with (
        tempfile.TemporaryDirectory() as folder,
        toolcrib(shutil.copytree(home, Path(folder, "home")), **env) as server,
    ):
        replies = [json.loads(server.call(TOOLCRIB.search(text))[0]) for text in questions]
    return [[hit["id"] for hit in reply["results"]] for reply in replies]


def _by_keyword_stage(home: Path, questions: list[str]) -> list[list[str]]:
    runtime, records = open_store(home, "none")
    with runtime:
        return [[record.id for record in runtime.recall.nearest(records, text, 10)] for text in questions]


def _by_bm25s(
    ids: list[str], texts: list[str], questions: list[str], tokenised: Callable[[list[str]], list[list[str]]]
) -> list[list[str]]:
    return indexed_by_bm25s(tokenised(texts)).retrieve(tokenised(questions), ids, 10, show_progress=False)[0].tolist()


def _our_terms(texts: list[str]) -> list[list[str]]:
    return list(map(terms, texts))


def _its_terms(texts: list[str]) -> list[list[str]]:
    return bm25s.tokenize(texts, stemmer=Stemmer.Stemmer("english"), return_ids=False, show_progress=False)


def measure_product(product: Product, collections: list[Collection]) -> dict[str, float]:
    """One store holds all these collections. A memory counts as found when the reply holds its text."""
    with tempfile.TemporaryDirectory() as home:
        with product.start(Path(home)) as server:
            adds = [server.call(product.add(text))[1] for each in collections for text in each.texts]
            searches, shares = [], []
            for collection in collections:
                texts = dict(zip(collection.ids, collection.texts, strict=True))
                for question, evidence in collection.questions:
                    reply, took = server.call(product.search(question))
                    searches.append(took)
                    shares.append(mean(name in texts and _holds(reply, texts[name]) for name in evidence))
            resident = server.resident_mb()
        with product.start(Path(home)) as server:
            server.call(product.search(question))
            first_search = time.perf_counter() - server.started
    return {
        "memories": len(adds),
        "recall": mean(shares),
        "search_ms": median(searches),
        "add_ms": median(adds),
        "first_search_s": first_search,
        "resident_mb": resident,
    }


def _holds(reply: str, text: str) -> bool:
    opening = text.strip()[:120]  # some replies cut a long memory short
    return any(form in reply for form in (opening, *(json.dumps(opening, ensure_ascii=way)[1:-1] for way in (0, 1))))
