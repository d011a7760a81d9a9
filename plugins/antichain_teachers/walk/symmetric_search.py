"""Looks for isolated obstructions among highly symmetric elements.

No move leads to such an obstruction, and almost every non-member above it descends to a common one.
So it must be sampled itself, and non-members that are not minimal must be dropped cheaply.
"""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from antichain.plugin_api import (
    Bools,
    Order,
    Setting,
    SupportsDownwardSteps,
    SupportsSymmetricSampling,
    compute_keys,
    has_capability,
    take_elements,
)
from antichain_teachers.auxiliary_descent import descend_to_any_obstruction
from antichain_teachers.boundary import (
    drop_non_minimal,
    find_allowed_indices,
    identify_obstructions,
)
from antichain_teachers.walk.proposer import CandidateProposer

_SAMPLE_COUNT = 1024
# A non-member is dropped unless this many random reductions of it are all members.
_PROBE_COUNT = 6


def can_search_symmetric[T](order: Order[T]) -> bool:
    """Return whether `order` and its domain have the capabilities for `run_symmetric_round`."""
    return has_capability(order, SupportsDownwardSteps[T]) and has_capability(
        order.domain, SupportsSymmetricSampling[T]
    )


def run_symmetric_round[T](
    setting: Setting[T], proposer: CandidateProposer[T], known: Mapping[bytes, int]
) -> dict[bytes, T]:
    """Sample elements like the known obstructions. Return those that are not `known`, by key."""
    order, rng = setting.order, setting.rng
    weights = np.bincount(proposer.sizes)[proposer.sizes] ** -0.5  # favour the rare sizes
    chosen = rng.choice(len(weights), _SAMPLE_COUNT, p=weights / weights.sum())
    references = take_elements(proposer.obstructions, chosen)
    samples = cast("SupportsSymmetricSampling[T]", order.domain).sample_symmetric(references, rng)

    def add_work(work: float) -> None:
        proposer.counters.add_symmetric_work(work, is_confined=setting.within is not None)

    def query_test(elements: Sequence[T]) -> Bools:
        add_work(proposer.estimate_costs(order, elements).sum() / 2)
        return setting.membership.members(elements)

    add_work(len(samples) / 4)
    allowed = find_allowed_indices(order, setting.within, samples, proposer.max_query_size)
    samples = take_elements(samples, allowed)
    samples = take_elements(samples, np.flatnonzero(~query_test(samples)))
    stepping_order = cast("SupportsDownwardSteps[T]", order)
    samples = drop_non_minimal(stepping_order, query_test, samples, _PROBE_COUNT, rng)
    indices = {key: index for index, key in enumerate(compute_keys(order.domain, samples))}
    starts = take_elements(samples, [index for key, index in indices.items() if key not in known])
    add_work(10 * proposer.estimate_costs(order, starts).sum())
    minimal = descend_to_any_obstruction(setting, starts, known)
    return identify_obstructions(order, minimal, known)[1]
