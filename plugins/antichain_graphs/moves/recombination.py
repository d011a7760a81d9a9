"""Crossover, as in-place edits of a graph on at most 64 vertices."""

from antichain.plugin_api import Ints
from antichain_graphs.compiled.random import sample_integer, sample_set_bit
from antichain_graphs.compiled.row_edits import (
    delete_vertex,
    get_neighbourhood,
    merge_vertices,
    sample_connected_set,
    set_neighbours,
)
from antichain_graphs.compiled.words import (
    WORD_BITS,
    clear_lowest_bit,
    count_trailing_zeros,
    jit_no_alloc,
    make_bit,
    make_low_mask,
    popcount,
)


@jit_no_alloc
def _append_subgraph(rows: Ints, n: int, source: Ints, subgraph_mask: int) -> int:
    """Add a disjoint copy of `source` induced on `subgraph_mask`, which must fit in `rows`."""
    remaining_mask, new_vertex = subgraph_mask, n
    while remaining_mask != 0:
        neighbours = source[count_trailing_zeros(remaining_mask)] & subgraph_mask
        while neighbours != 0:
            rows[new_vertex] |= make_bit(
                n + popcount(subgraph_mask & make_low_mask(count_trailing_zeros(neighbours)))
            )
            neighbours = clear_lowest_bit(neighbours)
        remaining_mask, new_vertex = clear_lowest_bit(remaining_mask), new_vertex + 1
    return new_vertex


@jit_no_alloc
def graft_subgraph(
    rows: Ints, n: int, donor: Ints, donor_size: int, is_self_graft: bool, rng_state: Ints
) -> int:
    """Replace a connected subgraph with one of `donor`, matching their boundary vertices.

    If `is_self_graft`, `donor` is the graph itself, and the copy keeps its boundary if possible.
    """
    removed_mask = copied_mask = host_boundary = donor_boundary = 0
    min_cost = WORD_BITS * WORD_BITS
    for _ in range(4):  # of four samples, keep the pair with the smallest cuts
        subgraph_mask = sample_connected_set(
            rows, n, rng_state, 1 + sample_integer(rng_state, max(1, n * 2 // 3))
        )
        size = max(1, popcount(subgraph_mask) + sample_integer(rng_state, 5) - 2)
        candidate_mask = sample_connected_set(
            donor, donor_size, rng_state, min(size, len(rows) - n)
        )
        boundary = get_neighbourhood(rows, subgraph_mask) & ~subgraph_mask
        candidate_boundary = get_neighbourhood(donor, candidate_mask) & ~candidate_mask
        cost = popcount(boundary) + popcount(candidate_boundary)
        cost += abs(popcount(boundary) - popcount(candidate_boundary))
        if cost < min_cost and subgraph_mask != make_low_mask(n):
            min_cost, removed_mask, copied_mask, host_boundary, donor_boundary = (
                cost,
                subgraph_mask,
                candidate_mask,
                boundary,
                candidate_boundary,
            )
    vertex_count = _append_subgraph(rows, n, donor, copied_mask)
    while donor_boundary != 0:
        donor_vertex = sample_set_bit(rng_state, donor_boundary)
        donor_boundary &= ~make_bit(donor_vertex)
        host_vertex = sample_set_bit(
            rng_state, host_boundary if host_boundary != 0 else make_low_mask(n) & ~removed_mask
        )
        if is_self_graft and not removed_mask & make_bit(donor_vertex):
            host_vertex = donor_vertex
        host_boundary &= ~make_bit(host_vertex)
        for vertex in range(donor_size):
            if donor[donor_vertex] & copied_mask & make_bit(vertex):
                set_neighbours(
                    rows,
                    host_vertex,
                    rows[host_vertex] | make_bit(n + popcount(copied_mask & make_low_mask(vertex))),
                )
    for vertex in range(n - 1, -1, -1):
        if removed_mask & make_bit(vertex):
            vertex_count = delete_vertex(rows, vertex_count, vertex)
    return vertex_count


@jit_no_alloc
def glue_subgraphs(rows: Ints, n: int, donor: Ints, donor_size: int, rng_state: Ints) -> int:
    """Identify up to three vertices of a connected subgraph with those of one of `donor`."""
    kept_mask = sample_connected_set(rows, n, rng_state, n - sample_integer(rng_state, n))
    for vertex in range(n - 1, -1, -1):
        if not kept_mask & make_bit(vertex):
            n = delete_vertex(rows, n, vertex)
    size = min(1 + sample_integer(rng_state, donor_size), len(rows) - n)
    vertex_count = _append_subgraph(
        rows, n, donor, sample_connected_set(donor, donor_size, rng_state, size)
    )
    for _ in range(sample_integer(rng_state, 4)):
        if vertex_count > n:
            vertex_count = merge_vertices(
                rows,
                vertex_count,
                sample_integer(rng_state, n),
                n + sample_integer(rng_state, vertex_count - n),
            )
    return vertex_count
