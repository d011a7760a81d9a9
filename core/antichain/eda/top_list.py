"""The best elements of a run, up to equivalence."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from antichain.batches import compute_keys, take_elements
from antichain.eda.population import decode_elements, encode_elements, serialize_floats
from antichain.protocols import Domain, Floats, Json


class TopList[T]:
    """Keeps the `capacity` inequivalent elements with the highest values. The earlier wins a tie.

    An element with the value -inf was rejected by the objective, and is not kept.
    """

    def __init__(self, domain: Domain[T], capacity: int) -> None:
        self._domain, self._capacity = domain, capacity
        # By key, best first.
        self._entries: dict[bytes, tuple[T, float]] = {}
        self._threshold = -np.inf

    def add(self, elements: Sequence[T], values: Floats) -> None:
        """Insert those of `elements` whose `values` are high enough."""
        if not self._capacity or not len(indices := np.flatnonzero(values > self._threshold)):
            return
        candidates, old_count = take_elements(elements, indices), len(self._entries)
        for index, key in enumerate(compute_keys(self._domain, candidates)):
            if key not in self._entries:
                self._entries[key] = candidates[index], float(values[indices[index]])
        if len(self._entries) > old_count:
            ranked = sorted(self._entries.items(), key=lambda item: -item[1][1])[: self._capacity]
            self._entries = dict(ranked)
            if len(ranked) == self._capacity:
                self._threshold = ranked[-1][1][1]

    def list_entries(self, best: T, best_value: float) -> list[tuple[T, float]]:
        """Return the elements with their values in descending order, beginning with `best`."""
        if not self._capacity:
            return []
        best_key = self._domain.key(best)
        # Workers may have scored better elements after the call that reached the target.
        others = [
            entry
            for key, entry in self._entries.items()
            if key != best_key and entry[1] <= best_value
        ]
        return [(best, best_value), *others][: self._capacity]

    def get_state(self) -> Json:
        elements = [element for element, _ in self._entries.values()]
        values = np.array([value for _, value in self._entries.values()])
        return [encode_elements(self._domain, elements), serialize_floats(values)]

    def merge_state(self, state: Json, /) -> None:
        """Insert the elements of `state`, which `get_state` of another list returned."""
        texts, values = cast("list[list[str]]", state)
        self.add(decode_elements(self._domain, texts), np.array(values, np.float64))
