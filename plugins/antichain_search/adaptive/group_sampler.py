"""Draws the permutation groups of a run: from all small groups, or from a host's automorphisms."""

from functools import cached_property

import numpy as np
from numpy.random import Generator

from antichain.plugin_api import Ints
from antichain_graphs import Graph
from antichain_search.adaptive.permutation_groups import (
    MAX_ORDER,
    make_trivial_group,
    sample_action,
    sample_metacyclic_group,
    sample_subgroup,
)
lazy from antichain_graphs import compute_automorphisms

_MAX_ATTEMPTS = 8


class GroupSampler:
    """Draws groups that preserve `host`, if it is given; only trivial ones unless `symmetric`."""

    def __init__(self, symmetric: bool, host: Graph | None) -> None:
        self.symmetric, self._host = symmetric, host

    @cached_property
    def _host_generators(self) -> Ints:
        assert self._host is not None
        return compute_automorphisms(self._host.vertex_count, self._host.edges)

    def sample_large_group(self, size: int, is_metacyclic: bool, rng: Generator) -> Ints:
        """Return a group on `size` points, with all orders about equally likely.

        If `is_metacyclic`, no table of small groups is built, which saves a short run a second.
        """
        if is_metacyclic and self._host is None:
            return sample_metacyclic_group(size, rng)
        return self._sample_group(size, 2, 0.3, rng)

    def sample_small_group(self, size: int, rng: Generator) -> Ints:
        """Return a group on `size` points. Low orders are the most likely, 1 included."""
        return self._sample_group(size, 1, 1.0, rng)

    def _sample_group(self, size: int, min_order: int, exponent: float, rng: Generator) -> Ints:
        if not self.symmetric or size < 2:
            return make_trivial_group(size)
        orders = np.arange(min_order, min(size, MAX_ORDER) + 1)
        # An order with many divisors has many groups and actions. Orders 1 and 2 take the longest.
        divisor_counts = (orders[:, None] % np.arange(1, MAX_ORDER + 1) == 0).sum(axis=1)
        weights = divisor_counts * orders**-exponent * np.minimum(orders / 3, 1) ** 2.5
        for order in rng.choice(orders, _MAX_ATTEMPTS, p=weights / weights.sum()).tolist():
            if self._host is not None:
                return sample_subgroup(self._host_generators, size, order, rng)
            if (group := sample_action(order, size, rng)) is not None:
                return group
        return make_trivial_group(size)
