"""Diverse initial populations, so that some graphs suit the objective and the constraints."""

import numpy as np
from numpy.random import Generator

from antichain.plugin_api import Ints
from antichain_graphs import GraphBatch
from antichain_graphs.compiled.random import create_rng_state
from antichain_search.adaptive.moves import generate_batch
from antichain_search.adaptive.permutation_groups import make_trivial_group
from antichain_search.constrained_edits import ACYCLIC, BIPARTITE, CONNECTED, DEGREE, EDGE_COUNT
from antichain_search.enforcement import Enforcement

# Limits the edges tried under a constraint that needs a graph search for each edge.
_MAX_SEARCHES_PER_VERTEX = 16


def sample_graphs(
    sizes: Ints, group: Ints, orbit_count: int, enforcement: Enforcement, rng: Generator
) -> GraphBatch:
    """Return at most one graph per entry of `sizes`, invariant under `group`, within constraints.

    They range from empty to complete, and some are connected, bipartite, regular or trees.
    """
    count, constraints = len(sizes), enforcement.constraints
    batch = GraphBatch.create_empty(count, group.shape[1])
    batch.sizes[:] = sizes
    fractions, scale_draws, family_draws = (
        rng.uniform(-0.05, 1.05, count),
        rng.random(count),
        rng.random(count),
    )
    densities = np.where(scale_draws < 0.5, fractions, sizes ** (fractions - 1)) * (fractions > 0)
    edge_counts = (densities * orbit_count * (sizes / group.shape[1]) ** 2).astype(np.int64)
    graph_constraints = np.tile(constraints, (count, 1))
    if constraints[DEGREE] < 0 and not constraints[ACYCLIC]:
        graph_constraints[family_draws < 0.3, CONNECTED] = 1
        graph_constraints[family_draws < 0.1, ACYCLIC] = 1
        graph_constraints[family_draws > 0.9, BIPARTITE] = 1
        is_regular = (family_draws > 0.75) & (family_draws < 0.9)
        graph_constraints[is_regular, DEGREE] = np.clip(
            densities * sizes, 1, _MAX_SEARCHES_PER_VERTEX
        )[is_regular]
    if constraints[EDGE_COUNT] >= 0:  # the other families rarely have the right edge count
        graph_constraints[family_draws < 0.9] = constraints
    edge_counts[(graph_constraints[:, [DEGREE, EDGE_COUNT]] >= 0).any(axis=1)] = 0
    needs_search = graph_constraints[:, ACYCLIC] | graph_constraints[:, BIPARTITE] > 0
    edge_counts[needs_search] = np.minimum(edge_counts, _MAX_SEARCHES_PER_VERTEX * sizes)[
        needs_search
    ]
    rng_state = create_rng_state(rng)
    generate_batch(
        batch.rows,
        batch.sizes,
        edge_counts,
        group,
        graph_constraints,
        enforcement.allocate_workspace(batch),
        rng_state,
    )
    return batch.take(np.flatnonzero(batch.sizes))


def repair_graphs(batch: GraphBatch, enforcement: Enforcement, rng: Generator) -> None:
    """Make `batch` meet the constraints that require edges. A graph that cannot gets size 0."""
    generate_batch(
        batch.rows,
        batch.sizes,
        np.zeros(len(batch), dtype=np.int64),
        make_trivial_group(batch.capacity),
        np.tile(enforcement.constraints, (len(batch), 1)),
        enforcement.allocate_workspace(batch),
        create_rng_state(rng),
    )
