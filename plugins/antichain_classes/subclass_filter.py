"""Proves that hosts have no pattern as a minor, by membership in built-in minor-closed classes.

A member of such a class has no minor outside it. So a host contains no pattern if each pattern is
outside some class of the host. Those tests take microseconds where an exact search takes seconds.
"""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np
from attrs import define, field, frozen

from antichain.plugin_api import (
    NO_MATCH,
    Bools,
    Budget,
    InputError,
    Ints,
    Matcher,
    Membership,
    SupportsBoundedSearch,
    check_active_budget,
    create_matcher,
    has_capability,
)
from antichain_graphs import Graph, GraphBatch, MinorOrder, TopologicalMinorOrder
lazy from antichain_classes.combinators import Apex
lazy from antichain_classes.parameters.branchwidth import Branchwidth
lazy from antichain_classes.parameters.feedback_vertex_set import FeedbackVertexSet
lazy from antichain_classes.parameters.pathwidth import Pathwidth
lazy from antichain_classes.parameters.treedepth import Treedepth
lazy from antichain_classes.parameters.treewidth import Treewidth
lazy from antichain_classes.parameters.vertex_cover import VertexCover
lazy from antichain_classes.structure.sparse import Cactus, Pseudoforest
lazy from antichain_classes.topology.linkless import Linkless
lazy from antichain_classes.topology.planar import Outerplanar, Planar
lazy from antichain_classes.topology.surfaces import Crosscap, Genus

# The classes are compiled only after the exact search has used this many time slices.
_INITIAL_SLICE_LIMIT = 100
# The limit grows by this factor whenever the classes prove nothing new.
_BACKOFF_FACTOR = 8
# On hosts of these sizes, a descent is faster than the exact search for a pattern that is present.
_DESCENT_SIZES = range(17, 65)


def _generate_chains() -> Iterator[Sequence[Membership[Graph]]]:
    """Yield chains of nested classes, smallest first, with bounds at which the tests are quick."""
    yield Outerplanar(), Planar(), Apex(Planar()), Linkless()
    yield [Treewidth(k) for k in range(1, 6)]
    yield [Pathwidth(k) for k in range(1, 5)]
    yield Pseudoforest(), Apex(Pseudoforest())
    yield Cactus(), Apex(Cactus()), Apex(Outerplanar())
    yield [VertexCover(k) for k in range(11)]
    yield [FeedbackVertexSet(k) for k in range(1, 5)]
    yield [Treedepth(k) for k in range(2, 6)]
    yield Crosscap(1), Crosscap(2)
    yield (Genus(1),)
    yield Branchwidth(3), Branchwidth(4)


def _prove_members(membership: Membership[Graph], hosts: Sequence[Graph]) -> Bools:
    try:
        return membership.members(hosts)
    except InputError:  # a host exceeds the limits of the test
        return np.zeros(len(hosts), dtype=np.bool_)


@frozen(eq=False)
class _Bound:
    """A minor-closed class, and the mask of the patterns outside it."""

    membership: Membership[Graph]
    excluded: Bools


def _select_bounds(chain: Sequence[Membership[Graph]], patterns: Sequence[Graph]) -> list[_Bound]:
    """Return the largest class of `chain` for each nonempty set of excluded `patterns`."""
    bounds: list[_Bound] = []
    for membership in chain:
        try:
            excluded = ~membership.members(patterns)
        except InputError:  # a pattern exceeds the limits of the test
            break
        if not excluded.any():
            break
        if bounds and np.array_equal(excluded, bounds[-1].excluded):
            bounds.pop()
        bounds.append(_Bound(membership, excluded))
    return bounds


@frozen(eq=False)
class _Subclass:
    """The graphs for which each pattern is excluded by one of `bounds` that contains the graph."""

    bounds: list[_Bound] = field(factory=list)

    cheap: ClassVar[bool] = True

    def members(self, graphs: Sequence[Graph], /) -> Bools:
        if not self.bounds:
            return np.zeros(len(graphs), dtype=np.bool_)
        is_inside = np.array([_prove_members(bound.membership, graphs) for bound in self.bounds])
        is_excluded = is_inside.T @ np.array([bound.excluded for bound in self.bounds])
        is_free: Bools = is_excluded.all(axis=1)
        return is_free


class _SliceLimitError(Exception):
    """Interrupts the exact search, so that the classes are tried."""


@define(eq=False)
class SubclassFilter:
    """The graphs with none of `patterns` under `order`. Only its speed depends on the classes."""

    _order: MinorOrder | TopologicalMinorOrder
    _patterns: Sequence[Graph]
    _matcher: Matcher[Graph] = field(init=False)
    _bounds_by_chain: dict[int, list[_Bound]] = field(factory=dict, init=False)
    _subclass: _Subclass = field(factory=_Subclass, init=False)
    _slice_count: int = field(default=0, init=False)
    _slice_limit: int = field(default=_INITIAL_SLICE_LIMIT, init=False)

    def __attrs_post_init__(self) -> None:
        self._matcher = create_matcher(self._order, self._patterns)

    def members(self, graphs: Sequence[Graph], /) -> Bools:
        """Return, for each of `graphs`, whether it contains no pattern."""
        hosts = GraphBatch.from_graphs(graphs)
        is_free = self._subclass.members(hosts)
        self._slice_count -= 1  # every call takes one slice
        try:
            self._search_hosts(hosts, is_free, Budget(on_check=self._count_slice))
        except _SliceLimitError:
            self._slice_count = 0
            if not self._activate_bounds(hosts.take(np.flatnonzero(~is_free))):
                self._slice_limit *= _BACKOFF_FACTOR
            is_free = self._subclass.members(hosts)
            self._search_hosts(hosts, is_free, Budget(on_check=check_active_budget))
        self._slice_count = max(self._slice_count, 0)
        return is_free

    def _count_slice(self) -> None:
        check_active_budget()
        self._slice_count += 1
        if self._slice_count > self._slice_limit:
            raise _SliceLimitError

    def _search_hosts(self, hosts: GraphBatch, is_free: Bools, budget: Budget) -> None:
        """Decide the `hosts` for which `is_free` is false, and update it."""
        indices = np.flatnonzero(~is_free)
        if self._subclass.bounds and int(hosts.sizes.max(initial=0)) in _DESCENT_SIZES:
            indices = indices[self._find_unmatched(hosts.take(indices))]
            if len(indices):  # a minimal graph outside the subclass is small, and often a pattern
                rng = np.random.default_rng(0)
                minors = self._order.descend(hosts.take(indices), self._subclass, rng)
                indices = indices[self._find_unmatched(GraphBatch.from_graphs(minors))]
        if len(indices):
            is_free[indices] = self._matcher(hosts.take(indices), budget).found == NO_MATCH

    def _find_unmatched(self, hosts: GraphBatch) -> Ints:
        """Return the indices of the `hosts` in which a bounded search finds no pattern."""
        if len(hosts) and has_capability(self._matcher, SupportsBoundedSearch[Graph]):
            return np.flatnonzero(self._matcher.search_bounded(hosts, 1) == NO_MATCH)
        return np.arange(len(hosts))

    def _activate_bounds(self, hosts: GraphBatch) -> bool:
        """Activate classes that prove more of `hosts` free, and return whether there are any."""
        hosts = hosts.take(self._find_unmatched(hosts))
        is_excluded = np.zeros((len(hosts), len(self._patterns)), dtype=np.bool_)
        candidates: list[tuple[_Bound, Bools]] = []
        for index, chain in enumerate(_generate_chains()):
            if is_excluded.all():
                break
            if index not in self._bounds_by_chain:
                self._bounds_by_chain[index] = _select_bounds(chain, self._patterns)
            for bound in self._bounds_by_chain[index]:
                candidates.append((bound, _prove_members(bound.membership, hosts)))
                is_excluded[candidates[-1][1]] |= bound.excluded
        # A greedy set cover of the pairs of a free host and a pattern.
        is_uncovered = is_excluded & is_excluded.all(axis=1, keepdims=True)
        has_progress = bool(is_uncovered.any())
        while is_uncovered.any():
            bound, is_inside = max(
                candidates, key=lambda pair: is_uncovered[np.ix_(pair[1], pair[0].excluded)].sum()
            )
            is_uncovered[is_inside] &= ~bound.excluded
            if bound not in self._subclass.bounds:
                self._subclass.bounds.append(bound)
        return has_progress
