"""Lists every graph that a small edit makes from a graph of at most 62 vertices."""

import numpy as np

from antichain.plugin_api import Ints
from antichain_graphs.compiled.row_edits import (
    delete_vertex,
    merge_vertices,
    set_neighbours,
    toggle_edge,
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
from antichain_graphs.graph import GraphBatch
from antichain_graphs.moves.simple import copy_padded_rows

# Operation SPLIT + k splits a vertex into adjacent halves with k shared neighbours.
DELTA_Y, DELETE, CONTRACT, ADD, SPLIT = range(5)
_OPERATIONS_BY_EDIT = {
    "delta-y": (DELTA_Y,),
    "reduce": (DELETE, CONTRACT),
    "extend": (ADD, SPLIT),
    "split-sharing-1": (SPLIT + 1,),
    "split-sharing-2": (SPLIT + 2,),
}
NEIGHBOURHOODS = (
    ("delta-y",),
    ("reduce", "extend"),
    ("reduce", "split-sharing-1"),
    ("reduce", "split-sharing-2"),
    ("reduce", "extend", "extend"),
)
# A vertex has exponentially many splits, so one of a higher degree is not split.
_MAX_SPLIT_DEGREE = 9
# Higher degrees and triangle counts do not distinguish signatures.
_MAX_SIGNATURE_DEGREE, _MAX_SIGNATURE_TRIANGLES = 6, 3


@jit_no_alloc
def _find_next_operand(rows: Ints, n: int, operation: int, u: int, shared: int, last: int) -> int:
    """Return the mask after `last` at which `operation` applies to `u`, or 0 after the final one.

    The mask holds the other ends of the edges that change. A split moves those edges to a new
    vertex, and joins both halves to `shared`.
    """
    if operation >= SPLIT:
        # The lowest unshared neighbour stays, so that each split is listed once.
        candidates = clear_lowest_bit(rows[u] & ~shared)
        return (last - candidates) & candidates
    if operation == DELTA_Y:  # two corners of a triangle, and last the three ends of a star
        for v in range(u + 1, n):
            for w in range(u + 1, v):
                corners = make_bit(v) | make_bit(w)
                if corners > last and rows[u] & corners == corners and rows[v] & make_bit(w):
                    return corners if popcount(last) < 3 else 0
        return rows[u] if popcount(rows[u]) == 3 > popcount(last) else 0
    higher = ~make_low_mask(u + 1) & make_low_mask(n)
    candidates = higher & (~rows[u] if operation == ADD else rows[u]) & -max(1, 2 * last)
    return int(candidates & -candidates)


@jit_no_alloc
def _find_next_shared(neighbours: int, operation: int, last: int) -> int:
    """Return the subset of `neighbours` after `last` to share. -1 precedes and follows them all."""
    if operation < SPLIT:
        return 0 if last < 0 else -1
    if popcount(neighbours) > _MAX_SPLIT_DEGREE:
        return -1
    shared = last
    while shared != neighbours:
        shared = 0 if shared < 0 else (shared - neighbours) & neighbours
        if popcount(shared) == operation - SPLIT:
            return shared
    return -1


@jit_no_alloc
def _apply_operation(rows: Ints, n: int, operation: int, u: int, shared: int, operand: int) -> int:
    """Apply `operation` at `u` and `operand`, and return the new vertex count."""
    if operation == CONTRACT:
        return merge_vertices(rows, n, u, count_trailing_zeros(operand))
    if operation >= SPLIT:
        set_neighbours(rows, u, rows[u] & ~operand)
        set_neighbours(rows, n, operand | shared | make_bit(u))
        return n + 1
    if operation != DELTA_Y:
        toggle_edge(rows, u, count_trailing_zeros(operand))
        return n
    is_star = popcount(operand) == 3
    corners = operand if is_star else operand | make_bit(u)
    for v in range(n):
        if corners & make_bit(v):
            rows[v] = rows[v] | corners & ~make_bit(v) if is_star else rows[v] & ~corners
    if is_star:
        return delete_vertex(rows, n, u)
    set_neighbours(rows, n, corners)
    return n + 1


@jit_no_alloc
def _write_edited(
    graphs: Ints, sizes: Ints, operations: Ints, results: Ints, result_sizes: Ints
) -> int:
    """Return the number of edited graphs, and write as many of them as fit in `results`."""
    count = 0
    for index in range(len(sizes)):
        rows, n = graphs[index], sizes[index]
        for operation in operations:
            for u in range(n):
                shared = _find_next_shared(rows[u], operation, -1)
                while shared >= 0:
                    operand = _find_next_operand(rows, n, operation, u, shared, 0)
                    while operand != 0:
                        if count < len(results):
                            for v in range(n):
                                results[count, v] = rows[v]
                            result_sizes[count] = _apply_operation(
                                results[count], n, operation, u, shared, operand
                            )
                        count += 1
                        operand = _find_next_operand(rows, n, operation, u, shared, operand)
                    shared = _find_next_shared(rows[u], operation, shared)
    return count


def list_edited(graphs: GraphBatch, edit: str) -> GraphBatch:
    """Return each graph that `edit` makes from any of `graphs`. Some may be isomorphic."""
    # With at most 62 vertices, an operand and its double are positive.
    rows, sizes = copy_padded_rows(graphs.take(np.flatnonzero(graphs.sizes < WORD_BITS - 1)), 1)
    operations = np.array(_OPERATIONS_BY_EDIT[edit])
    count = _write_edited(rows, sizes, operations, rows[:0], sizes[:0])
    results, result_sizes = np.zeros((count, rows.shape[1]), np.int64), np.empty(count, np.int64)
    _write_edited(rows, sizes, operations, results, result_sizes)
    return GraphBatch(results[:, :, None], result_sizes)


@jit_no_alloc
def _write_signatures(graphs: Ints, sizes: Ints, signatures: Ints) -> None:
    for index in range(len(sizes)):
        rows, mask = graphs[index], 0
        for u in range(sizes[index]):
            corner_count, neighbours = 0, rows[u]
            while neighbours != 0:
                corner_count += popcount(rows[u] & rows[count_trailing_zeros(neighbours)])
                neighbours = clear_lowest_bit(neighbours)
            degree = min(popcount(rows[u]), _MAX_SIGNATURE_DEGREE)
            triangle_count = min(corner_count >> 1, _MAX_SIGNATURE_TRIANGLES)
            mask |= make_bit(degree * (_MAX_SIGNATURE_TRIANGLES + 1) + triangle_count)
        signatures[index] = mask


def compute_signatures(graphs: GraphBatch) -> Ints:
    """Return a mask for each graph, with a bit for each vertex's degree and triangle count."""
    signatures = np.zeros(len(graphs), np.int64)
    if graphs.capacity <= WORD_BITS:
        _write_signatures(graphs.rows.reshape(graphs.rows.shape[:2]), graphs.sizes, signatures)
    return signatures
