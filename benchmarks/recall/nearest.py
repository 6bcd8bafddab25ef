"""How many of the exactly nearest records the SQLite index finds by vector.

python benchmarks/recall/nearest.py DATA HOME...
"""

import argparse
import random
from pathlib import Path

import numpy as np
from stores import load_sets, open_store

from toolcrib.core.settings import DEFAULT_MODEL
from toolcrib.recall.arrays import best, unit
from toolcrib.recall.embedders.local import LocalEmbedder
from toolcrib.recall.index.sqlite.vector_index import VectorIndex
from toolcrib.recall.ranking.breadth import WIDE
from toolcrib.store import vectors
from toolcrib.store.checkpoints import checkpoint_now

_QUESTIONS = 100


def shares_found(home: Path, model: str, asked: np.ndarray) -> list[float]:
    """Of the nearest 10 and the nearest 50, among the candidates that the index gives in a large project."""
    runtime, records = open_store(home, "none")
    with runtime:
        slots, dimensions = checkpoint_now(runtime.database).last_seq + 1, asked.shape[1]
        index, cosines, number = VectorIndex(dimensions), np.full((slots, len(asked)), -1, np.float32), 0
        index.cover(slots)
        while rows := vectors.stored_after(records, model, dimensions, number):
            owners, number = np.array([row.record for row in rows]), rows[-1].number
            index.put(owners, rows)
            whole = unit(np.frombuffer(b"".join(row.vector for row in rows), np.int8).reshape(len(rows), -1))
            firsts = np.flatnonzero(np.diff(owners, prepend=-1))
            nearest = np.maximum.reduceat(whole @ asked.T, firsts)
            cosines[owners[firsts]] = np.maximum(cosines[owners[firsts]], nearest)
        found = [index.nearest(each, np.ones(slots, bool))(WIDE.candidates) for each in asked]
    return [
        float(np.mean([np.isin(best(exact, count), given) for exact, given in zip(cosines.T, found, strict=True)]))
        for count in (10, 50)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with conversations.json and bug-reports.json")
    parser.add_argument("homes", type=Path, nargs="+", help="stores that other benchmarks left in WORK/stores")
    args = parser.parse_args()
    questions = [text for each in load_sets(args.data)["conversations"] for text, _ in each.questions]
    embedder = LocalEmbedder(DEFAULT_MODEL, offline=False)
    embedder.fetch()
    model = embedder.model().key
    asked = np.array([each.vector for each in embedder.embed(random.Random(3).sample(questions, _QUESTIONS))])
    print("| Store | Of the nearest 10 | Of the nearest 50 |\n| --- | --- | --- |")
    for home in args.homes:
        shares = shares_found(home.absolute(), model, asked)
        print(f"| {home.name} | {shares[0]:.3f} | {shares[1]:.3f} |", flush=True)


if __name__ == "__main__":
    main()
