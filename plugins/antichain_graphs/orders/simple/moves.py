"""Random steps that apply or undo an order's operations."""

import numpy as np
from numpy.random import Generator

from antichain.plugin_api import Ints
from antichain_graphs.compiled.random import (
    create_rng_state,
    sample_integer,
    sample_set_bit,
    sample_subset,
)
from antichain_graphs.compiled.row_edits import (
    delete_vertex,
    merge_vertices,
    set_neighbours,
    toggle_edge,
)
from antichain_graphs.compiled.words import (
    WORD_BITS,
    jit_no_alloc,
    make_bit,
    make_low_mask,
    popcount,
)
from antichain_graphs.graph import Graph, GraphBatch
from antichain_graphs.moves.mutations import (
    ADD_EDGE,
    ADD_VERTEX,
    CLONE,
    SPLIT,
    SUBDIVIDE,
    apply_edit,
)
from antichain_graphs.moves.simple import copy_padded_rows
from antichain_graphs.orders.simple.operations import (
    CONTRACTION,
    EDGE_DELETION,
    SUPPRESSION,
    VERTEX_DELETION,
)


@jit_no_alloc
def _undo_contraction(rows: Ints, n: int, u: int, operation_flags: int, rng_state: Ints) -> int:
    """Split u, and return the new size. Without edge deletion, any neighbours may be shared."""
    if operation_flags & CONTRACTION:
        moved_mask = sample_subset(rng_state, rows[u])
    elif rows[u] != 0:
        moved_mask = make_bit(sample_set_bit(rng_state, rows[u]))
    else:
        return n
    shared_mask = moved_mask
    for _ in range(sample_integer(rng_state, 4)):
        shared_mask = sample_subset(rng_state, shared_mask)
    set_neighbours(rows, u, rows[u] & ~moved_mask | shared_mask)
    set_neighbours(rows, n, moved_mask | make_bit(u))
    return n + 1


@jit_no_alloc
def _sample_neighbours(rows: Ints, n: int, u: int, is_near_twin: bool, rng_state: Ints) -> int:
    """Return a neighbourhood unlike u's: an exact twin is seldom part of an obstruction."""
    if not is_near_twin:
        return sample_subset(rng_state, make_low_mask(n))
    neighbours: int = rows[u]
    for _ in range(2 + sample_integer(rng_state, 3)):
        neighbours ^= make_bit(sample_integer(rng_state, n))
    return neighbours & make_low_mask(n)


@jit_no_alloc
def _step_all_up(graphs: Ints, sizes: Ints, operation_flags: int, rng_state: Ints) -> None:
    for index in range(len(sizes)):
        rows, n = graphs[index], sizes[index]
        u, choice = sample_integer(rng_state, n), sample_integer(rng_state, 16)
        if not operation_flags & (VERTEX_DELETION | SUPPRESSION):
            choice %= 8
        if operation_flags & EDGE_DELETION and choice < 8 and popcount(rows[u]) < n - 1:
            apply_edit(rows, n, ADD_EDGE + choice % 2, u, rng_state)
        elif n == len(rows):
            continue
        elif not operation_flags & VERTEX_DELETION:
            if operation_flags & SUPPRESSION:
                sizes[index] = _undo_contraction(rows, n, u, operation_flags, rng_state)
        elif operation_flags & SUPPRESSION and operation_flags & EDGE_DELETION and choice < 14:
            sizes[index] = apply_edit(
                rows, n, SPLIT if operation_flags & CONTRACTION else SUBDIVIDE, u, rng_state
            )
        elif operation_flags & SUPPRESSION and choice < 10 and rows[u] != 0:
            sizes[index] = _undo_contraction(rows, n, u, operation_flags, rng_state)
        elif operation_flags == VERTEX_DELETION and choice < 11:
            set_neighbours(rows, n, _sample_neighbours(rows, n, u, choice < 6, rng_state))
            sizes[index] += 1
        elif choice == 15:
            set_neighbours(
                rows, n, sample_subset(rng_state, sample_subset(rng_state, make_low_mask(n)))
            )
            sizes[index] += 1
        else:
            sizes[index] = apply_edit(rows, n, CLONE if choice % 2 else ADD_VERTEX, u, rng_state)


def step_up(batch: GraphBatch, operation_flags: int, rng: Generator) -> GraphBatch:
    """Return each graph of `batch` with one more edge or vertex, or unchanged if none fits."""
    if batch.sizes.max(initial=0) >= WORD_BITS:  # the compiled edits need one-word rows
        if not operation_flags & (VERTEX_DELETION | CONTRACTION):
            return batch
        return GraphBatch.from_graphs([_add_pendant_vertex(graph, rng) for graph in batch])
    rows, sizes = copy_padded_rows(batch, 1)
    _step_all_up(rows, sizes, operation_flags, create_rng_state(rng))
    return GraphBatch(rows[:, :, None], sizes)


@jit_no_alloc
def _step_all_down(graphs: Ints, sizes: Ints, operation_flags: int, rng_state: Ints) -> None:
    for index in range(len(sizes)):
        rows, n = graphs[index], sizes[index]
        u = sample_integer(rng_state, n)
        v = sample_set_bit(rng_state, rows[u]) if rows[u] != 0 else u
        can_delete = u != v and operation_flags & EDGE_DELETION != 0
        required_flag = SUPPRESSION if popcount(rows[u]) == 2 else CONTRACTION
        can_contract = u != v and operation_flags & required_flag != 0
        if can_contract and (not can_delete or sample_integer(rng_state, 2)):
            sizes[index] = merge_vertices(rows, n, min(u, v), max(u, v))
        elif can_delete:
            toggle_edge(rows, u, v)
        elif operation_flags & VERTEX_DELETION and n > 1:
            sizes[index] = delete_vertex(rows, n, u)


def step_down(batch: GraphBatch, operation_flags: int, rng: Generator) -> GraphBatch:
    """Apply an operation at a random vertex of each graph of `batch`, if one applies there."""
    if batch.sizes.max(initial=0) > WORD_BITS:  # the compiled edits need one-word rows
        return batch
    rows, sizes = copy_padded_rows(batch, 1)
    _step_all_down(rows, sizes, operation_flags, create_rng_state(rng))
    return GraphBatch(rows[:, :, None], sizes)


def _add_pendant_vertex(graph: Graph, rng: Generator) -> Graph:
    size = graph.vertex_count
    return Graph(size + 1, np.vstack([graph.edges, [[rng.integers(size), size]]]))
