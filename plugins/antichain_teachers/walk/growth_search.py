"""Tests the hypothesis on large elements that contain no known obstruction.

The walk stays near the obstructions that it knows. This search starts from nothing, grows random
elements of varied shapes until no step is accepted, and so reaches families far from those.
"""

import time
from collections.abc import Mapping, Sequence
from itertools import count
from typing import cast

import numpy as np

from antichain.plugin_api import (
    NO_MATCH,
    Bools,
    Budget,
    BudgetExhaustedError,
    Containing,
    Growth,
    InputError,
    Ints,
    Setting,
    SupportsGrowth,
    compute_sizes,
    concatenate_batches,
    create_matcher,
    has_capability,
    take_elements,
)
from antichain_teachers.auxiliary_descent import descend_to_any_obstruction
from antichain_teachers.boundary import (
    NO_KNOWN_OBSTRUCTION,
    create_bounded_matcher,
    find_known_obstructions,
    identify_obstructions,
)
from antichain_teachers.walk.proposer import CandidateProposer

# Non-members are matched against this many of the most visited obstructions.
_PATTERN_COUNT = 32
# An exact containment search is abandoned after this many time slices.
_MAX_SEARCH_SLICES = 30
# For each grown element, at most this many pairs of a non-member and a pattern are scanned.
_EXAMINED_PAIRS_PER_ELEMENT = 128
# A shape that never reaches a known obstruction may be the only way to an unknown one.
_UNIFORM_FRACTION = 0.4
# The result of a non-member that was given up on.
_UNRESOLVED = -2


class GrowthRound[T]:
    """Grows a batch of elements, and descends from the non-members that look new.

    With `uses_prefilter` a bounded containment search accepts the steps, and the test is asked only
    about the final elements. Otherwise the test accepts the steps, and each rejected one is a
    non-member to examine.
    """

    def __init__(
        self, setting: Setting[T], proposer: CandidateProposer[T], uses_prefilter: bool
    ) -> None:
        self._setting, self._proposer, self._uses_prefilter = setting, proposer, uses_prefilter
        self._pattern_indices = proposer.get_most_visited_indices(_PATTERN_COUNT)
        self._patterns = take_elements(proposer.obstructions, self._pattern_indices)
        self._costs, self._test_seconds = np.zeros(0), 0.0

    def run_search(self, known: Mapping[bytes, int], element_count: int) -> dict[bytes, T]:
        """Grow `element_count` elements. Return the obstructions that are not `known`, by key."""
        bandit, rng = self._proposer.growth_bandit, self._setting.rng
        shapes = bandit.sample_arms(element_count, rng, _UNIFORM_FRACTION)
        self._costs = np.ones(element_count)
        try:
            return self._search_shapes(known, shapes)
        except InputError:
            # The test refuses an element past its limits. No claim rests on a grown element.
            self._proposer.record_growth(shapes, self._costs, shapes[:0], shapes[:0])
            return {}

    def _search_shapes(self, known: Mapping[bytes, int], shapes: Ints) -> dict[bytes, T]:
        setting, proposer, element_count = self._setting, self._proposer, len(shapes)
        domain = cast("SupportsGrowth[T]", setting.order.domain)
        (size, max_size), limit = proposer.get_growth_sizes(), proposer.growth_limit
        if limit.baseline_seconds is None:
            limit.baseline_seconds = setting.budget.elapsed / max(1, setting.budget.call_count)
        growth = domain.start_growth(shapes, size, max_size, setting.rng)
        owners, non_members = self._grow_elements(growth)
        limit.update_value(self._test_seconds / element_count, max_size)
        examined_count = _EXAMINED_PAIRS_PER_ELEMENT * element_count // max(4, len(self._patterns))
        chosen = setting.rng.permutation(len(owners))[:examined_count]
        owners, non_members = owners[chosen], take_elements(non_members, chosen)
        results = find_known_obstructions(
            setting, proposer.obstructions, self._pattern_indices, non_members
        )
        self._add_costs(owners, non_members, len(self._patterns) / 2)
        found = self._resolve_unmatched(owners, non_members, results, known)
        # After a prefilter, a known obstruction only shows that the bounded search missed it.
        is_resolved = (
            results == NO_KNOWN_OBSTRUCTION if self._uses_prefilter else results != _UNRESOLVED
        )
        proposer.record_growth(shapes, self._costs, owners[is_resolved], results[is_resolved])
        return found

    def _grow_elements(self, growth: Growth[T]) -> tuple[Ints, Sequence[T]]:
        """Return the non-members that were met, and for each the index of its element."""
        setting = self._setting
        match_known = create_bounded_matcher(setting.order, self._patterns)
        owners, non_members = [np.zeros(0, dtype=np.int64)], [take_elements(self._patterns, [])]

        def query_test(indices: Ints, elements: Sequence[T]) -> Bools:
            start_seconds, start_thread_seconds = setting.budget.elapsed, time.thread_time()
            is_member = setting.membership.members(elements)
            seconds = setting.budget.elapsed - start_seconds
            if setting.cheap:  # it runs in this thread, so a busy or suspended machine is ignored
                seconds = min(seconds, time.thread_time() - start_thread_seconds)
            self._test_seconds += seconds
            owners.append(indices[~is_member])
            non_members.append(take_elements(elements, np.flatnonzero(~is_member)))
            self._add_costs(indices, elements, 1)
            return is_member

        while len(proposals := growth.propose_steps()):
            setting.budget.check()
            is_accepted = self._test_within(proposals)
            indices = growth.get_active_indices()[is_accepted]
            proposals = take_elements(proposals, np.flatnonzero(is_accepted))
            if self._uses_prefilter:
                is_accepted[is_accepted] = match_known(proposals) == NO_MATCH
                self._add_costs(indices, proposals, 1 + len(self._patterns))
            else:
                is_accepted[is_accepted] = query_test(indices, proposals)
            growth.accept_steps(is_accepted)
        if self._uses_prefilter:
            indices = np.flatnonzero(self._test_within(elements := growth.get_elements()))
            query_test(indices, take_elements(elements, indices))
        return np.concatenate(owners), concatenate_batches(non_members)

    def _test_within(self, elements: Sequence[T]) -> Bools:
        within = self._setting.within
        return np.ones(len(elements), np.bool_) if within is None else within.members(elements)

    def _resolve_unmatched(
        self, owners: Ints, non_members: Sequence[T], results: Ints, known: Mapping[bytes, int]
    ) -> dict[bytes, T]:
        """Update `results` for the non-members without a match, and return the new obstructions."""
        setting, domain = self._setting, self._setting.order.domain
        pending = np.flatnonzero(results == NO_KNOWN_OBSTRUCTION)
        results[pending] = _UNRESOLVED
        if len(self._patterns) == len(self._proposer.obstructions):
            pending = self._drop_exact_matches(owners, non_members, results, pending)
        pending = pending[: len(self._costs) // 2]
        if not setting.cheap:  # the smallest cost the fewest queries, and the easiest
            sizes = compute_sizes(domain, take_elements(non_members, pending))
            pending = pending[np.argsort(sizes, kind="stable")][: 1 + len(self._costs) // 16]
        starts = take_elements(non_members, pending)
        minimal = descend_to_any_obstruction(setting, starts, known)
        self._add_costs(owners[pending], starts, 2 * compute_sizes(domain, starts))
        results[pending], found = identify_obstructions(setting.order, minimal, known)
        return found

    def _drop_exact_matches(
        self, owners: Ints, non_members: Sequence[T], results: Ints, pending: Ints
    ) -> Ints:
        """Return those of `pending` that an exact search shows to contain no known obstruction."""
        setting = self._setting
        if setting.cheap or not len(self._patterns):
            return pending
        if not has_capability(setting.order, Containing[T]):
            return pending
        matcher, unmatched = create_matcher(setting.order, self._patterns), []
        for index in pending[: 2 * len(self._costs)].tolist():
            slice_counter = count()

            def count_slice(slice_counter: count[int] = slice_counter) -> None:
                if next(slice_counter) > _MAX_SEARCH_SLICES:
                    raise BudgetExhaustedError("steps")

            setting.budget.check()
            try:
                match = matcher([non_members[index]], Budget(on_check=count_slice)).found[0]
            except BudgetExhaustedError:
                match = None
            self._costs[owners[index]] += 200 * next(slice_counter)
            if match == NO_MATCH:
                unmatched.append(index)
            elif match is not None:
                results[index] = self._pattern_indices[match]
        return np.array(unmatched, dtype=np.int64)

    def _add_costs(self, owners: Ints, elements: Sequence[T], factor: float | Ints) -> None:
        weights = factor * self._proposer.estimate_costs(self._setting.order, elements)
        self._costs += np.bincount(owners, weights, len(self._costs))
