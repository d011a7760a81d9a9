"""Reductions, and sufficient conditions for membership and for non-membership."""

from antichain.plugin_api import Ints
from antichain_classes.search_support import NO, UNDECIDED, YES, as_int64
from antichain_graphs.algorithms.planarity import run_left_right_test
from antichain_graphs.compiled.polling import poll_interrupts
from antichain_graphs.compiled.random import sample_integer
from antichain_graphs.compiled.row_edits import delete_vertex, merge_vertices
from antichain_graphs.compiled.vertex_sets import (
    count_induced_edges,
    eliminate_low_degree_vertices,
    find_max_degree_vertex,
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
def _exceeds_mader_bound(rows: Ints, size: int) -> bool:
    """Return whether the edge count forces a K7 minor."""
    return size >= 7 and count_induced_edges(rows, make_low_mask(size)) > 5 * size - 15


@jit_no_alloc
def is_two_apex(rows: Ints, size: int, subgraph: Ints, workspace: Ints) -> bool:
    """Return whether deleting two vertices leaves a planar graph. `subgraph` has shape (64, 1)."""
    vertices = untried = make_low_mask(size)
    edge_count, words = count_induced_edges(rows, vertices), subgraph[:, 0]
    while untried != 0:
        poll_interrupts()
        u = find_max_degree_vertex(rows, untried, vertices)
        partners = untried = untried & ~make_bit(u)
        while partners != 0:
            v, partners = count_trailing_zeros(partners), clear_lowest_bit(partners)
            kept = vertices & ~make_bit(u) & ~make_bit(v)
            if edge_count - popcount(rows[u]) - popcount(rows[v] & kept) > 3 * size - 12:
                continue
            for vertex in range(size):
                words[vertex] = rows[vertex] & kept
            words[u] = words[v] = 0
            if run_left_right_test(subgraph, size, workspace):
                return True
    return False


@jit_no_alloc
def classify_graphs(
    graphs: Ints, sizes: Ints, subgraph: Ints, workspace: Ints, statuses: Ints
) -> None:
    """Reduce `graphs` and `sizes` in place, and set `statuses` to `YES`, `NO` or `UNDECIDED`."""
    for index in range(len(sizes)):
        rows, size = graphs[index], sizes[index]
        kept = eliminate_low_degree_vertices(rows, make_low_mask(size), as_int64(2))
        for vertex in range(size - 1, -1, -1):
            if kept & make_bit(vertex) == 0:
                size = delete_vertex(rows, size, vertex)
        sizes[index] = size
        if _exceeds_mader_bound(rows, size):
            statuses[index] = NO
        elif size < 7 or is_two_apex(rows, size, subgraph, workspace):
            statuses[index] = YES
        else:
            statuses[index] = UNDECIDED


@jit_no_alloc
def contract_greedily(rows: Ints, target_size: int, rng_state: Ints) -> int:
    """Contract the connected graph `rows` to `target_size` vertices; return the size reached.

    Each step loses the fewest edges, at a vertex of low degree. It stops early at Mader's bound.
    """
    size = len(rows)
    while size > target_size and not _exceeds_mader_bound(rows, size):
        min_key = 1 << 62
        for u in range(size):
            neighbours = rows[u]
            while neighbours != 0:
                v, neighbours = count_trailing_zeros(neighbours), clear_lowest_bit(neighbours)
                cost = 8 * popcount(rows[u] & rows[v]) + 4 * popcount(rows[u]) + popcount(rows[v])
                cost = 4 * cost + sample_integer(rng_state, as_int64(24))
                min_key = min(min_key, (cost * WORD_BITS + u) * WORD_BITS + v)
        size = merge_vertices(rows, size, min_key & 63, min_key >> 6 & 63)
    return size
