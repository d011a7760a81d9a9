"""The walk with containment as a prefilter: it ascends without queries, and asks only at the top.

An element that contains a known obstruction needs no query, and a non-member that contains none
leads to a new one. So a bounded search for known obstructions replaces most queries and descents.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from attrs import frozen
from numpy.random import Generator

from antichain.plugin_api import (
    NO_MATCH,
    Ints,
    Order,
    WorkerContext,
    check_active_budget,
    concatenate_batches,
    descend_batch,
    take_elements,
)
from antichain_teachers.boundary import (
    NO_KNOWN_OBSTRUCTION,
    create_bounded_matcher,
    find_allowed_indices,
    find_known_obstructions,
    identify_obstructions,
    step_up_within,
)
from antichain_teachers.upward_steps import get_upward_step
from antichain_teachers.walk.oracle import Walk
from antichain_teachers.walk.proposer import CandidateBatch, CandidateProposer

# An ascent is matched against the parents of its group, and against the most visited obstructions.
_PARENT_GROUP_SIZE = 6
_ASCENT_PATTERN_COUNT = 16
# A non-member is matched against this many before a descent, and with more effort during a stall.
_DESCENT_PATTERN_COUNT = 1024
_STALL_EFFORT = 16
# With a compiled test, a descent takes less time than matching against more than this many.
_COMPILED_PATTERN_COUNT = 32


@frozen
class AscentResults[T]:
    """The outcome of ascents from `candidates`."""

    candidates: CandidateBatch[T]
    # By candidate: the known obstruction that stopped it, and the number of elements that it tried.
    result_indices: Ints
    step_counts: Ints
    # The highest element without a match, for the candidates at `top_indices`.
    tops: Sequence[T]
    top_indices: Ints

    @staticmethod
    def from_parts(parts: Sequence[AscentResults[T]]) -> AscentResults[T]:
        offsets = np.cumsum([0, *(len(part.result_indices) for part in parts[:-1])])
        return AscentResults(
            CandidateBatch.from_parts([part.candidates for part in parts]),
            np.concatenate([part.result_indices for part in parts]),
            np.concatenate([part.step_counts for part in parts]),
            concatenate_batches([part.tops for part in parts]),
            np.concatenate([p.top_indices + k for p, k in zip(parts, offsets, strict=True)]),
        )


def _create_group_matcher[T](
    order: Order[T], proposer: CandidateProposer[T], parent_indices: Ints
) -> Callable[[Sequence[T], Ints], Ints]:
    """Return a function from elements and their candidates' indices to known obstructions."""
    parents = np.unique(parent_indices[parent_indices != NO_KNOWN_OBSTRUCTION])
    most_visited = proposer.get_most_visited_indices(_ASCENT_PATTERN_COUNT)
    groups, matchers = parents.searchsorted(parent_indices) // _PARENT_GROUP_SIZE, {}
    for group in np.unique(groups).tolist():
        group_parents = parents[group * _PARENT_GROUP_SIZE :][:_PARENT_GROUP_SIZE]
        patterns = np.array(list(dict.fromkeys([*group_parents, *most_visited])), dtype=np.int64)
        matcher = create_bounded_matcher(order, take_elements(proposer.obstructions, patterns))
        matchers[group] = patterns, matcher

    def match_elements(elements: Sequence[T], candidate_indices: Ints) -> Ints:
        results = np.full(len(candidate_indices), NO_KNOWN_OBSTRUCTION)
        for group in np.unique(groups[candidate_indices]).tolist():
            patterns, matcher = matchers[group]
            indices = np.flatnonzero(groups[candidate_indices] == group)
            matches = matcher(take_elements(elements, indices))
            results[indices[matches != NO_MATCH]] = patterns[matches[matches != NO_MATCH]]
        return results

    return match_elements


def _ascend_until_obstructed[T](
    context: WorkerContext[T], proposer: CandidateProposer[T], rng: Generator, count: int
) -> AscentResults[T]:
    """Make about `count` candidates, and ascend from each until it matches a known obstruction."""
    order, step_up = context.order, get_upward_step(context.order)
    candidates = proposer.propose_candidates(order, count, rng)
    match_elements = _create_group_matcher(order, proposer, candidates.parent_indices)
    max_steps = proposer.max_steps[candidates.arm_indices]
    indices, current = np.arange(len(max_steps)), candidates.elements
    results, step_counts = np.full_like(indices, NO_KNOWN_OBSTRUCTION), np.zeros_like(indices)
    # Every element without a match, and the position there of each candidate's latest.
    unmatched_batches: list[Sequence[T]] = []
    latest_positions = np.full_like(indices, -1)
    while True:
        check_active_budget()
        in_range = find_allowed_indices(order, context.within, current, proposer.max_query_size)
        indices, current = indices[in_range], take_elements(current, in_range)
        results[indices] = match_elements(current, indices)
        step_counts[indices] += 1
        unmatched = np.flatnonzero(results[indices] == NO_KNOWN_OBSTRUCTION)
        offset = sum(map(len, unmatched_batches))
        latest_positions[indices[unmatched]] = offset + np.arange(len(unmatched))
        unmatched_batches.append(take_elements(current, unmatched))
        active = unmatched[step_counts[indices[unmatched]] <= max_steps[indices[unmatched]]]
        if not len(active) or step_up is None:
            top_indices = np.flatnonzero(latest_positions >= 0)
            tops = take_elements(
                concatenate_batches(unmatched_batches), latest_positions[top_indices]
            )
            return AscentResults(candidates, results, step_counts, tops, top_indices)
        indices, current = indices[active], take_elements(current, active)
        current = step_up_within(step_up, context.within, current, rng)


class PrefilteredWalk[T](Walk[T]):
    """The oracle, for an order that `has_bounded_search`."""

    queries_every_candidate = False

    def run_round(self, known: Mapping[bytes, int]) -> dict[bytes, T]:
        setting, proposer, runner = self.setting, self.proposer, self.setting.query_runner
        # Compile here, where the clock excludes compilation.
        if not proposer.counters.candidate_count:
            runner = setting.serial_runner
        count = self.get_round_size(16, 512) // runner.worker_count
        ascents = AscentResults.from_parts(
            runner.run_replicas(_ascend_until_obstructed, proposer, setting.rng, count)
        )
        non_member_indices = np.flatnonzero(~setting.membership.members(ascents.tops))
        indices = ascents.top_indices[non_member_indices]
        starts = take_elements(ascents.tops, non_member_indices)
        start_results = self._match_known(starts, _DESCENT_PATTERN_COUNT, 1)
        if proposer.counters.stalled_candidate_count:  # the last round found nothing
            unmatched = np.flatnonzero(start_results == NO_KNOWN_OBSTRUCTION)
            start_results[unmatched] = self._match_known(
                take_elements(starts, unmatched), _DESCENT_PATTERN_COUNT // 4, _STALL_EFFORT
            )
        found = self._descend_unmatched(starts, start_results, known)
        results = ascents.result_indices.copy()
        results[indices] = start_results
        reached = np.union1d(np.flatnonzero(results != NO_KNOWN_OBSTRUCTION), indices)
        costs = ascents.step_counts.astype(np.float64) + 1
        proposer.record_results(ascents.candidates, reached, results[reached], costs)
        return found

    def _match_known(self, hosts: Sequence[T], pattern_count: int, effort: int) -> Ints:
        if self.setting.compiled:
            pattern_count = min(pattern_count, _COMPILED_PATTERN_COUNT)
        indices = self.proposer.get_most_visited_indices(pattern_count)
        return find_known_obstructions(
            self.setting, self.proposer.obstructions, indices, hosts, effort
        )

    def _descend_unmatched(
        self, starts: Sequence[T], results: Ints, known: Mapping[bytes, int]
    ) -> dict[bytes, T]:
        """Descend from the `starts` without a known obstruction in `results`, and update those.

        They descend in growing groups, since many contain the same new obstruction.
        """
        setting, pending = self.setting, np.flatnonzero(results == NO_KNOWN_OBSTRUCTION)
        worker_count = setting.query_runner.worker_count
        group_size = 2 if worker_count == 1 else 8 * worker_count
        found: dict[bytes, T] = {}
        while len(pending):
            group, pending, group_size = pending[:group_size], pending[group_size:], 2 * group_size
            minimal = descend_batch(
                setting.order,
                take_elements(starts, group),
                setting.membership,
                setting.rng,
                known.keys() | found.keys(),
            )
            results[group], added = identify_obstructions(setting.order, minimal, known)
            found |= added
            matches = find_known_obstructions(
                setting, list(added.values()), np.arange(len(added)), take_elements(starts, pending)
            )
            pending = pending[matches == NO_KNOWN_OBSTRUCTION]
        return found
