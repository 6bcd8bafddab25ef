"""Picks the candidates from an index's best records, so that near-copies of a few texts don't take every place."""

from collections.abc import Callable

import numpy as np

from toolcrib.recall.arrays import Array
from toolcrib.recall.copies import LEAST_CROWD, are_near, as_rows, in_crowds, originals
from toolcrib.recall.index.protocol import BestRecords, CandidateRequest
from toolcrib.recall.query import FIRST_PAGE

_TOLERATED_SHARE = 0.25  # of a list, that crowds may take before it is read further down
_DEPTHS = (1000, 10_000)
_ENOUGH_TEXTS = 10  # different ones, after which the greater depth isn't worth its cost


class Shortlist:
    def __init__(self, request: CandidateRequest, fingerprints: Callable[[Array], Array]) -> None:
        self._request, self._fingerprints = request, fingerprints
        self.keys: Array = np.zeros(0, np.int64)
        self._crowds = as_rows(b"")  # the fingerprint of each one's best record

    def add(self, best_records: BestRecords) -> None:
        keys = best_records(self._request.size)
        if self._is_crowded(keys):
            keys = self._different(keys, best_records)
        self.keys = np.union1d(self.keys, keys)

    def _is_crowded(self, keys: Array) -> bool:
        if self._request.query.with_copies or not self._request.size <= len(keys) < _DEPTHS[0]:
            return False
        return bool(in_crowds(self._fingerprints(keys)).mean() > _TOLERATED_SHARE)

    def _different(self, first: Array, best_records: BestRecords) -> Array:
        """The best records that say different things. The very best all stay, to fill a page that asks for them."""
        for depth in _DEPTHS:
            deeper = best_records(depth)
            keys = np.concatenate([first, deeper[~np.isin(deeper, first)]])
            fingerprints = self._fingerprints(keys)
            groups = originals(fingerprints, self._request.size)
            leads = groups == np.arange(len(keys))
            if leads.sum() >= _ENOUGH_TEXTS or len(deeper) < depth:
                break
        kept = (groups >= 0) & (np.bincount(groups + 1)[groups + 1] < LEAST_CROWD)
        crowds = np.flatnonzero(leads & ~kept)
        crowds = crowds[~are_near(fingerprints[crowds], self._crowds).any(axis=1)]
        self._crowds = np.concatenate([self._crowds, fingerprints[crowds]])
        kept[crowds] = kept[: max(self._request.query.limit, FIRST_PAGE)] = True
        different: Array = keys[kept]
        return different
