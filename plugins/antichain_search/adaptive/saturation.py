"""Greedy edge saturation within a class that is known only by its membership test."""

import numpy as np
from numpy.random import Generator

from antichain.plugin_api import Ints, Space
from antichain_graphs import Graph, GraphBatch
from antichain_graphs.compiled.words import jit_no_alloc
from antichain_search.constrained_edits import try_add_orbit

_MAX_TRIED_ORBITS = 256
_MAX_ADDED_ORBITS = 8


@jit_no_alloc
def _add_trial_orbits(
    graphs: Ints, sizes: Ints, group: Ints, constraints: Ints, workspace: Ints, pairs: Ints
) -> None:
    for index in range(len(sizes)):
        u, v = pairs[index, 0], pairs[index, 1]
        if not try_add_orbit(graphs[index, : sizes[index]], group, constraints, workspace, u, v):
            sizes[index] = 0


def _skip_to_first_allowed(indices: Ints, trials: GraphBatch, space: Space[Graph]) -> Ints:
    """Return `indices` from the first trial that `space` allows. Later ones may be untested."""
    chunk_size = 4
    while len(indices):
        allowed = indices[:chunk_size][space.allows(trials.take(indices[:chunk_size]))]
        if len(allowed):
            return np.concatenate([allowed, indices[chunk_size:]])
        indices, chunk_size = indices[chunk_size:], 4 * chunk_size
    return indices


def saturate_graph(
    graph: Graph,
    parent: Graph,
    group: Ints,
    pairs: Ints,
    constraints: Ints,
    workspace: Ints,
    space: Space[Graph],
    rng: Generator,
) -> Ints:
    """Return the rows of `graph` after greedily adding orbits of `pairs`, those of `parent` last.

    A rejected orbit is not tried again, which loses nothing if the class is closed under subgraphs.
    """

    def get_edge_bits(source: Graph) -> Ints:
        words: Ints = source.rows[pairs[:, 0], pairs[:, 1] >> 6]
        return words >> (pairs[:, 1] & 63) & 1

    pairs = pairs[pairs[:, 1] < graph.vertex_count]
    pairs = rng.permutation(pairs[get_edge_bits(graph) == 0])
    pairs = pairs[get_edge_bits(parent).argsort(kind="stable")][-_MAX_TRIED_ORBITS:]
    for _ in range(_MAX_ADDED_ORBITS):
        trials = GraphBatch.from_graphs([graph]).take(np.zeros(len(pairs), dtype=np.int64))
        _add_trial_orbits(trials.rows, trials.sizes, group, constraints, workspace, pairs)
        feasible_indices = np.flatnonzero(trials.sizes)
        feasible_indices = _skip_to_first_allowed(feasible_indices, trials, space)
        if not len(feasible_indices):
            break
        graph, pairs = trials[int(feasible_indices[0])], pairs[feasible_indices[1:]]
    return graph.rows
