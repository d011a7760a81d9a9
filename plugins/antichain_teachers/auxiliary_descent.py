"""Speeds up the walk under an order without a descent, through a faster order that it includes."""

from collections.abc import Container, Sequence

import numpy as np

from antichain.plugin_api import (
    Descending,
    Order,
    Setting,
    SupportsAuxiliaryOrders,
    SupportsEarlyStopDescent,
    build_component,
    compute_keys,
    concatenate_batches,
    descend_batch,
    has_capability,
    take_elements,
)
from antichain_teachers.upward_steps import cache_by_order, is_contained, sample_small_elements


def descend_to_any_obstruction[T](
    setting: Setting[T], starts: Sequence[T], known: Container[bytes]
) -> Sequence[T]:
    """Like `descend_batch`, but a result is not guaranteed to lie below its entry of `starts`.

    It first descends in the auxiliary order, if any, which was only checked on a sample. The
    result is still a non-member that is `known` or minimal in `setting.order`.
    """
    order, membership, rng = setting.order, setting.membership, setting.rng
    if len(starts) and (auxiliary := find_auxiliary_order(order)) is not None:
        ends = descend_batch(auxiliary, starts, membership, rng, known)
        # That descent may infer answers, which is wrong if the class is not closed under it.
        unknown = np.flatnonzero([key not in known for key in compute_keys(order.domain, ends)])
        sources = np.arange(len(starts))
        sources[unknown[membership.members(take_elements(ends, unknown))]] += len(starts)
        starts = take_elements(concatenate_batches([ends, starts]), sources)
    return descend_batch(order, starts, membership, rng, known)


@cache_by_order
def find_auxiliary_order[T](order: Order[T]) -> Order[T] | None:
    """Return the first auxiliary order whose reductions lead downward in `order` on a sample."""
    if (
        has_capability(order, Descending[T])
        or has_capability(order, SupportsEarlyStopDescent[T])
        or not has_capability(order.domain, SupportsAuxiliaryOrders)
    ):
        return None
    sample = sample_small_elements(order, np.random.default_rng(0))
    for spec in order.domain.list_auxiliary_orders():
        auxiliary: Order[T] = build_component("order", spec)
        if all(_are_below(order, auxiliary.reductions(element), element) for element in sample):
            return auxiliary
    return None


def _are_below[T](order: Order[T], patterns: Sequence[T], host: T) -> bool:
    direct_keys = set(compute_keys(order.domain, order.reductions(host)))
    patterns_by_key = dict(zip(compute_keys(order.domain, patterns), patterns, strict=True))
    return all(
        key in direct_keys or is_contained(order, pattern, host)
        for key, pattern in patterns_by_key.items()
    )
