"""Keeps a crowd of near-copies from filling the page. Its best record keeps its place, and the others give way."""

from collections import Counter

import numpy as np

from toolcrib.recall.arrays import Array
from toolcrib.recall.copies import LEAST_CROWD, in_crowds, originals
from toolcrib.recall.query import RELEVANT
from toolcrib.recall.ranking.features import Features

ALONE = -1
_GIVEN_WAY = 6.0  # in rank value. A crowd that leads all else by more is what the query asks for


def crowds_among(features: Features, ordered: Array) -> Array:
    """For these candidates, the best first, a number that those of one crowd share, or ALONE.

    Near-copies that hold different terms of the query give different answers to it, so they are not of one crowd.
    """
    fingerprints, crowds = features.candidates.fingerprints[ordered], np.full(len(ordered), ALONE)
    if len(members := np.flatnonzero(in_crowds(fingerprints))):
        held = features.candidates.postings[:, ordered[members]].T > 0
        keys = list(zip(originals(fingerprints[members], len(members)).tolist(), map(bytes, held), strict=True))
        numbers = {key: number for number, (key, size) in enumerate(Counter(keys).items()) if size >= LEAST_CROWD}
        crowds[members] = [numbers.get(key, ALONE) for key in keys]
    return crowds


def setbacks(crowds: Array) -> Array:
    """What each loses of its rank value. They are given the best first."""
    repeats = crowds != ALONE
    repeats[np.unique(crowds, return_index=True)[1]] = False
    lost: Array = _GIVEN_WAY * repeats
    return lost


def page_order(values: Array, scores: Array, crowds: Array, limit: int) -> list[int]:
    """The positions of these hits, given the best first, once copies have given way. An answer never does to a miss."""
    lost, is_relevant = setbacks(crowds), scores >= RELEVANT
    if (lost * is_relevant)[:limit].any():
        lost[limit:][~is_relevant[limit:]] = _GIVEN_WAY
    order: list[int] = np.argsort(lost - values, kind="stable").tolist()
    return order
