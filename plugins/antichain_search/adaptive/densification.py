"""A compiled annealing walk over maximal graphs, towards as many edges as the constraints allow.

It calls no objective. See `constrained_edits` for the common parameters.
"""

import math

import numpy as np
from numpy.random import Generator

from antichain.plugin_api import Ints
from antichain_graphs import Graph, GraphBatch, count_edges
from antichain_graphs.compiled.random import create_rng_state, sample_integer
from antichain_graphs.compiled.words import (
    WORD_BITS,
    clear_lowest_bit,
    count_trailing_zeros,
    jit_no_alloc,
    make_low_mask,
)
from antichain_search.adaptive.moves import copy_rows
from antichain_search.constrained_edits import (
    add_orbit,
    find_addable_neighbours,
    remove_orbit,
    sample_neighbour,
    try_add_orbit,
)
from antichain_search.enforcement import Enforcement

# The graphs of a walk. _ALLOWED has the orbits that violate no constraint on their own.
_CURRENT, _BEST, _TRIAL, _ALLOWED = range(4)
_MAX_REMOVED_ORBITS = 3
_RANDOM_RESOLUTION = 1 << 24


@jit_no_alloc
def _list_new_pairs(
    graphs: Ints, representatives: Ints, constraints: Ints, pairs: Ints, count: int
) -> int:
    """Append the pairs that the trial graph may gain and the current one lacks; return `count`."""
    for u in representatives:
        for word in range(u >> 6, graphs.shape[2]):
            # Each orbit has a pair whose lower vertex is a representative.
            mask = graphs[_ALLOWED, u, word] & ~graphs[_CURRENT, u, word]
            mask &= ~make_low_mask(max(u - word * WORD_BITS, 0))
            if mask != 0:
                mask &= find_addable_neighbours(graphs[_TRIAL], constraints, u, word)
            while mask != 0:
                pairs[count, 0], pairs[count, 1] = u, word * WORD_BITS + count_trailing_zeros(mask)
                mask, count = clear_lowest_bit(mask), count + 1
    return count


@jit_no_alloc
def _run_walk(
    graphs: Ints,
    group: Ints,
    representatives: Ints,
    constraints: Ints,
    workspace: Ints,
    pairs: Ints,
    step_count: int,
    max_work: int,
    temperature: float,
    rng_state: Ints,
) -> int:
    """Repeatedly remove a few orbits and saturate, with those orbits last. Return the work done."""
    current, trial = graphs[_CURRENT], graphs[_TRIAL]
    size, words = current.shape
    for u in representatives:
        for v in range(u, size):
            if try_add_orbit(trial, group, constraints, workspace, u, v):
                remove_orbit(trial, group, u, v)
                add_orbit(graphs[_ALLOWED], group, u, v)
    edge_count = best_edge_count = count_edges(current)
    work = 0
    for step in range(step_count):
        progress = max(step / step_count, work / max_work)
        if progress >= 1:
            break
        copy_rows(current, trial)
        removed_count = 1 + sample_integer(rng_state, _MAX_REMOVED_ORBITS)
        for index in range(removed_count):
            u = sample_integer(rng_state, size)
            pairs[index, 0], pairs[index, 1] = u, sample_neighbour(trial, u, rng_state)
            remove_orbit(trial, group, u, pairs[index, 1])
        count = _list_new_pairs(graphs, representatives, constraints, pairs, removed_count)
        degree = 1 + 2 * edge_count // size
        work += words * (2 * size + len(representatives) * min(degree * degree, size) * 2)
        work += count * 4 * (len(group) + degree * words)
        for last in range(count - 1, -1, -1):
            index = last
            if last > removed_count:
                index -= sample_integer(rng_state, last + 1 - removed_count)
            try_add_orbit(trial, group, constraints, workspace, pairs[index, 0], pairs[index, 1])
            pairs[index, 0], pairs[index, 1] = pairs[last, 0], pairs[last, 1]
        gain = count_edges(trial) - edge_count
        uniform = (1 + sample_integer(rng_state, _RANDOM_RESOLUTION)) / _RANDOM_RESOLUTION
        if gain >= temperature * len(group) * (1 - progress / 2) * math.log(uniform):
            edge_count += gain
            copy_rows(trial, current)
            if edge_count >= best_edge_count:
                best_edge_count = edge_count
                copy_rows(trial, graphs[_BEST])
    return work


def densify_graph(
    graph: Graph,
    group: Ints,
    enforcement: Enforcement,
    step_count: int,
    max_work: int,
    temperature: float,
    rng: Generator,
) -> tuple[Graph, int]:
    """Return the graph with the most edges on a walk from `graph`, and the work done.

    Args:
        graph: The start, invariant under `group`.
        group: The permutations that every graph of the walk is invariant under.
        enforcement: The constraints. Only those that forbid edges are preserved.
        step_count: The limit on steps.
        max_work: The limit on work, an estimate of word operations that does not depend on timing.
        temperature: The initial temperature, in edges per element of `group`.
        rng: The source of randomness.
    """
    size, representatives = graph.vertex_count, np.unique(group.min(axis=0))
    batch = GraphBatch.create_empty(_ALLOWED + 1, size)
    batch.rows[[_CURRENT, _BEST]] = graph.rows
    pairs = np.empty((_MAX_REMOVED_ORBITS + len(representatives) * size, 2), dtype=np.int64)
    work = _run_walk(
        batch.rows,
        group,
        representatives,
        enforcement.constraints,
        enforcement.allocate_workspace(batch),
        pairs,
        step_count,
        max_work,
        temperature,
        create_rng_state(rng),
    )
    return Graph.from_rows(batch.rows[_BEST]), work
