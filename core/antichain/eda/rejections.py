"""Tracks the candidates that a tested constraint rejects, to decide when to stop looking."""

from collections.abc import Sequence

import numpy as np

from antichain.batches import take_elements
from antichain.eda.population import ScoreCache
from antichain.modelling import Space
from antichain.protocols import Bools

_MAX_CACHED_REJECTIONS = 500_000
# Above this size, a rejection costs in proportion to the square of the size.
_UNIT_COST_SIZE = 16


class RejectionCache[T]:
    """Tests candidates against the classes of `space`, but none that is known to be unusable.

    Attributes:
        cost: The number of distinct rejected candidates so far, weighted by their sizes.
    """

    def __init__(self, space: Space[T], score_cache: ScoreCache[T]) -> None:
        self._space, self._score_cache = space, score_cache
        self._digests: set[str] = set()
        self.cost = 0.0

    def select_usable(self, candidates: Sequence[T]) -> Bools:
        """Return a mask of the distinct `candidates` that are allowed and have no score."""
        if len(self._digests) > _MAX_CACHED_REJECTIONS:
            self._digests.clear()
        new_indices: dict[str, int] = {}
        for index, digest in enumerate(self._score_cache.compute_digests(candidates)):
            if digest not in self._digests and digest not in self._score_cache:
                new_indices.setdefault(digest, index)
        indices = np.array(list(new_indices.values()), dtype=np.int64)
        is_usable = np.zeros(len(candidates), dtype=np.bool_)
        is_usable[indices] = self._space.allows(take_elements(candidates, indices))
        self._digests.update(key for key, index in new_indices.items() if not is_usable[index])
        sizes = self._space.get_sizes(take_elements(candidates, indices[~is_usable[indices]]))
        self.cost += sum(max(size / _UNIT_COST_SIZE, 1) ** 2 for size in sizes)
        return is_usable
