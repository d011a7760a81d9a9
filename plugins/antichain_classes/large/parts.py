"""Decides a graph above 64 vertices from its parts, or raises `InputError`.

Safe reductions and decomposition come first. A part that is still too large is a member if a greedy
construction proves it, and a non-member if a small minor of it is a non-member.
"""

from collections.abc import Callable
from typing import NoReturn

import attrs

from antichain.plugin_api import InputError
from antichain_classes.base import BoundedClass, GraphClass
from antichain_classes.large.adjacency_sets import (
    Adjacency,
    contract_to_size,
    convert_to_graph,
)
from antichain_graphs import Graph, GraphBatch
from antichain_graphs.compiled.words import WORD_BITS


def raise_size_limit_error(test: GraphClass, part: Adjacency) -> NoReturn:
    """Raise `InputError`, because `part` is too large for `test`."""
    name = f"{test.name}:{test.k}" if isinstance(test, BoundedClass) else test.name
    raise InputError(
        f"{name} is limited to {WORD_BITS} vertices where reductions and bounds do not decide it, "
        f"and a part with {len(part):,} vertices remains"
    )


def build_small_minor(test: GraphClass, part: Adjacency) -> Graph:
    """Return a minor of `part` that is small enough for `test` to decide quickly."""
    return contract_to_size(part, 16 if isinstance(test, BoundedClass) and test.k > 5 else 40)


def are_all_members(
    test: GraphClass, parts: list[Adjacency], is_proven_member: Callable[[Adjacency], bool]
) -> bool:
    """Return whether every part is a member. `is_proven_member` is a sufficient condition."""
    if not test.members([convert_to_graph(part) for part in parts if len(part) <= WORD_BITS]).all():
        return False
    undecided_parts = [
        part for part in parts if len(part) > WORD_BITS and not is_proven_member(part)
    ]
    if not test.members([build_small_minor(test, part) for part in undecided_parts]).all():
        return False
    return not undecided_parts or raise_size_limit_error(test, undecided_parts[0])


def sum_parameter(test: BoundedClass, graphs: list[Graph], k: int) -> int:
    """Return the sum of the parameter over small `graphs`, or any number above `k`."""
    total, value, batch = 0, 0, GraphBatch.from_graphs(graphs)
    while len(batch) and total <= k:
        batch = batch.take((~attrs.evolve(test, k=value).members(batch)).nonzero()[0])
        total, value = total + len(batch), value + 1
    return total


def is_sum_at_most(
    test: BoundedClass,
    parts: list[Adjacency],
    k: int,
    compute_upper_bound: Callable[[Adjacency], int],
) -> bool:
    """Return whether the parameter, summed over `parts`, is at most `k`."""
    k -= sum_parameter(
        test, [convert_to_graph(part) for part in parts if len(part) <= WORD_BITS], k
    )
    large_parts = [part for part in parts if len(part) > WORD_BITS]
    if k < 0 or sum(map(compute_upper_bound, large_parts)) <= k:
        return k >= 0
    if sum_parameter(test, [build_small_minor(test, part) for part in large_parts], k) > k:
        return False
    raise_size_limit_error(test, large_parts[0])


def is_too_dense(graph: Graph, k: int) -> bool:
    """Return whether `graph` has more edges than treewidth `k` allows."""
    return graph.edge_count > k * graph.vertex_count
