"""Batched ascent to the boundary of a class, and the bounded search for known obstructions."""

from collections.abc import Callable, Mapping, Sequence
from typing import cast

import numpy as np
from numpy.random import Generator

from antichain.plugin_api import (
    NO_MATCH,
    Bools,
    Ints,
    Membership,
    Order,
    Screening,
    Setting,
    SupportsBoundedSearch,
    SupportsDownwardSteps,
    WorkerContext,
    compute_keys,
    compute_sizes,
    concatenate_batches,
    has_capability,
    take_elements,
)
from antichain_teachers.upward_steps import UpwardStep, get_upward_step

# In place of the index of a known obstruction: none was reached.
NO_KNOWN_OBSTRUCTION = -1
_MAX_REDRAWS = 12


def ascend_to_non_members[T](
    setting: Setting[T], starts: Sequence[T], max_steps: Ints, max_size: int
) -> tuple[Ints, Sequence[T], Ints]:
    """Step up from each of `starts` until it is a non-member.

    An ascent ends after its `max_steps`, or above `max_size`. Return the indices of those that
    reached a non-member, those non-members, and the number of steps from each start.
    """
    order, step_up = setting.order, get_upward_step(setting.order)
    indices, current = np.arange(len(starts)), starts
    step_counts = np.zeros(len(starts), dtype=np.int64)
    non_members: list[Sequence[T]] = []
    reached_indices = [indices[:0]]
    while True:
        setting.budget.check()
        in_range = find_allowed_indices(order, setting.within, current, max_size)
        indices, current = indices[in_range], take_elements(current, in_range)
        is_member = setting.membership.members(current)
        non_members.append(take_elements(current, np.flatnonzero(~is_member)))
        reached_indices.append(indices[~is_member])
        active = np.flatnonzero(is_member & (step_counts[indices] < max_steps[indices]))
        if not len(active) or step_up is None:
            return np.concatenate(reached_indices), concatenate_batches(non_members), step_counts
        indices, current = indices[active], take_elements(current, active)
        current = step_up_within(step_up, setting.within, current, setting.rng)
        step_counts[indices] += 1


def step_up_within[T](
    step_up: UpwardStep[T], within: Membership[T] | None, elements: Sequence[T], rng: Generator
) -> Sequence[T]:
    """Apply `step_up` to `elements`, and redraw a few times each step that leaves `within`."""
    batches = [step_up(elements, rng)]
    if within is None:
        return batches[0]
    positions, pending = np.arange(len(elements)), np.arange(len(elements))
    for _ in range(_MAX_REDRAWS):
        if not len(pending := pending[~within.members(batches[-1])]):
            break
        positions[pending] = sum(map(len, batches)) + np.arange(len(pending))
        batches.append(step_up(take_elements(elements, pending), rng))
    return take_elements(concatenate_batches(batches), positions)


def find_allowed_indices[T](
    order: Order[T], within: Membership[T] | None, elements: Sequence[T], max_size: int
) -> Ints:
    """Return the indices of the `elements` that are at most `max_size` and belong to `within`."""
    indices = np.flatnonzero(compute_sizes(order.domain, elements) <= max_size)
    return indices if within is None else indices[within.members(take_elements(elements, indices))]


def drop_non_minimal[T](
    order: SupportsDownwardSteps[T],
    query_test: Callable[[Sequence[T]], Bools],
    non_members: Sequence[T],
    probe_count: int,
    rng: Generator,
) -> Sequence[T]:
    """Return the `non_members` of which `probe_count` random reductions are all members."""
    for _ in range(probe_count):
        is_member = query_test(order.step_down(non_members, rng))
        non_members = take_elements(non_members, np.flatnonzero(is_member))
    return non_members


def identify_obstructions[T](
    order: Order[T], obstructions: Sequence[T], known: Mapping[bytes, int]
) -> tuple[Ints, dict[bytes, T]]:
    """Return each one's index in `known` or `NO_KNOWN_OBSTRUCTION`, and the new ones by key."""
    keys = compute_keys(order.domain, obstructions)
    indices = np.array([known.get(key, NO_KNOWN_OBSTRUCTION) for key in keys], dtype=np.int64)
    return indices, {keys[k]: obstructions[k] for k in range(len(keys)) if keys[k] not in known}


def has_bounded_search[T](order: Order[T]) -> bool:
    """Return whether the matchers of `order` have a bounded search."""
    if not has_capability(order, Screening[T]):
        return False
    return has_capability(order.screen([]), SupportsBoundedSearch[T])


def create_bounded_matcher[T](
    order: Order[T], patterns: Sequence[T], effort: int = 1
) -> Callable[[Sequence[T]], Ints]:
    """Return a function that gives for each host the index of a pattern in it, or `NO_MATCH`."""
    if len(patterns) and has_capability(order, Screening[T]):
        matcher = order.screen(patterns)
        if has_capability(matcher, SupportsBoundedSearch[T]):
            return lambda hosts: matcher.search_bounded(hosts, effort)
    return lambda hosts: np.full(len(hosts), NO_MATCH)


def find_known_obstructions[T](
    setting: Setting[T],
    obstructions: Sequence[T],
    indices: Ints,
    hosts: Sequence[T],
    effort: int = 1,
) -> Ints:
    """Return, for each of `hosts`, one of the `indices` of `obstructions` that it contains.

    The search is bounded by `effort`, so `NO_KNOWN_OBSTRUCTION` proves nothing.
    """
    if not len(hosts) or not len(indices) or not has_capability(setting.order, Screening[T]):
        return np.full(len(hosts), NO_KNOWN_OBSTRUCTION)
    patterns = take_elements(obstructions, indices)
    matches = cast("Ints", setting.query_runner.map_batch(_search_shard, hosts, patterns, effort))
    return np.where(matches == NO_MATCH, NO_KNOWN_OBSTRUCTION, indices[matches])


def _search_shard[T](
    context: WorkerContext[T], hosts: Sequence[T], patterns: Sequence[T], effort: int
) -> Ints:
    return create_bounded_matcher(context.order, patterns, effort)(hosts)
