"""Fits the ranking's weights, and prints them for data/recall/weights.toml.

    python benchmarks/recall/fit_weights.py DATA WORK

It maximises the softmax likelihood of the evidence among each question's candidates. The figures that it prints
as "held out" come from weights fitted without the collection, or the fifth of the questions, that they measure.
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from stores import Collection, fill, load_sets, open_store, project_notes

from toolcrib.recall.analysis import heading
from toolcrib.recall.ranking.ranker import rank
from toolcrib.recall.service import Query

FOLDS = 5
SHRINKAGE = 0.002
SET_WEIGHTS = {"conversations": 1.0, "shuffled": 0.35, "bug reports": 0.5, "bug titles": 0.3, "notes": 0.5}
UNUSED = {"keywords": ("similarity", "question_similarity"), "hybrid": (), "late_interaction": ()}
FOR_DOCUMENTS = ("bm25", "heading", "similarity")


@dataclass(frozen=True)
class Case:
    group: str
    fold: int
    features: np.ndarray  # a row for each candidate: its features as for a question, then as for a document
    credit: np.ndarray  # each candidate's share of the question's evidence


def cases_of(group: str, number: int, alone: bool, collection: Collection, home: Path, mode: str):
    runtime, records = open_store(home)
    with runtime:
        for at, (text, answers) in enumerate(collection.questions):
            query = Query(text, keywords_only=mode == "keywords")
            found = runtime.recall.engine.features(records, query, print)
            if found is None:
                continue
            if mode == "late_interaction":
                rank(records.reader, query, found)
            features = {name: value for name, value in found.by_name().items() if name not in UNUSED[mode]}
            verbosity = found.parsed.verbosity
            table = [value * (1 - verbosity) for value in features.values()]
            table += [features[name] * verbosity for name in FOR_DOCUMENTS if name in features]
            credit = [(collection.ids[seq - 1] in answers) / len(answers) for seq in found.candidates.seqs]
            yield list(features), Case(group, (at if alone else number) % FOLDS, np.array(table).T, np.array(credit))


def fit(cases: list[Case]) -> np.ndarray:
    """Newton's method, with each set given its weight."""
    sizes = {group: sum(case.group == group for case in cases) for group in SET_WEIGHTS}
    cases = [case for case in cases if case.credit.any()]
    table = np.concatenate([case.features - case.features.mean(axis=0) for case in cases]).astype(np.float64)
    spread = table.std(axis=0) + 1e-6
    table /= spread
    lengths = [len(case.credit) for case in cases]
    starts = np.cumsum(lengths) - lengths
    credit = np.concatenate([case.credit * SET_WEIGHTS[case.group] / sizes[case.group] for case in cases])
    mass = np.add.reduceat(credit, starts)
    weights = np.zeros(len(spread))
    for _ in range(10):
        odds = np.exp(table @ weights)
        expected = odds * np.repeat(mass / np.add.reduceat(odds, starts), lengths)
        weighted = table * expected[:, None]
        means = np.add.reduceat(weighted, starts)
        curvature = weighted.T @ table - (means / mass[:, None]).T @ means + 2 * SHRINKAGE * np.eye(len(weights))
        step = np.linalg.solve(curvature, (expected - credit) @ table + 2 * SHRINKAGE * weights)
        weights -= step * min(1, 0.5 / max(np.abs(step).max(), 1e-9))
    return weights / spread


def recall_of(case: Case, weights: np.ndarray) -> float:
    """The share of the evidence in the top 10; for the notes, which are few, in first place."""
    return float(case.credit[np.argsort(-case.features @ weights)[: 1 if case.group == "notes" else 10]].sum())


def report(cases: list[Case], asked: dict[str, int]) -> np.ndarray:
    weights = fit(cases)
    without = [fit([case for case in cases if case.fold != fold]) for fold in range(FOLDS)]
    for group, count in asked.items():
        own = [case for case in cases if case.group == group]
        fitted = sum(recall_of(case, weights) for case in own) / count
        held_out = sum(recall_of(case, without[case.fold]) for case in own) / count
        reachable = sum(case.credit.sum() for case in own) / count
        print(f"# {group}: {fitted:.3f}, held out {held_out:.3f}, among the candidates {reachable:.3f}")
    return weights


def gather(data: Path, work: Path, mode: str) -> tuple[list[str], list[Case], dict[str, int]]:
    sets = load_sets(data) | {"notes": [project_notes()[0]]}
    sets["bug titles"] = [
        replace(each, questions=[(heading(text) or text, answers) for text, answers in each.questions])
        for each in sets["bug reports"]
    ]
    named = []
    for group, collections in sets.items():
        for number, collection in enumerate(collections):
            home = work / "stores" / f"{group.replace('titles', 'reports')}-{number}"
            fill(home, collection.texts, [home.with_name(f"conversations-{number}")] if group == "shuffled" else [])
            named += cases_of(group, number, len(collections) == 1, collection, home, mode)
    asked = {group: sum(len(each.questions) for each in collections) for group, collections in sets.items()}
    return named[0][0], [case for _, case in named], asked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with conversations.json and bug-reports.json")
    parser.add_argument("work", type=Path, help="a folder for the stores, which a later run reuses")
    args = parser.parse_args()
    for mode in UNUSED:
        print(f"\n[{mode}]")
        names, cases, asked = gather(args.data, args.work, mode)
        weights = report(cases, asked)
        for_documents = dict(zip((name for name in FOR_DOCUMENTS if name in names), weights[len(names) :], strict=True))
        for name, weight in zip(names, weights, strict=False):
            print(f"{name} = [{weight:.1f}, {for_documents.get(name, 0):.1f}]")


if __name__ == "__main__":
    main()
