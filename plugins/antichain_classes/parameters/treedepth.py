"""Treedepth, by recursion on components.

A connected graph has treedepth at most k if deleting some vertex leaves components of treedepth at
most k - 1. A failure yields a *witness*, a vertex set whose treedepth is already too large. The
vertex to delete must lie in every witness found one level down, which prunes most candidates.
"""

import numpy as np
from attrs import frozen

from antichain.plugin_api import Bools, Ints
from antichain_classes.base import BoundedClass
from antichain_classes.search_support import NO, TABLE_FULL, YES, as_int64
from antichain_graphs import Graph
from antichain_graphs.compiled.hash_table import KEY, STAMP, find_slot
from antichain_graphs.compiled.polling import poll_interrupts
from antichain_graphs.compiled.vertex_sets import find_component, find_max_degree_vertex
from antichain_graphs.compiled.words import (
    WORD_BITS,
    clear_lowest_bit,
    count_trailing_zeros,
    jit_no_alloc,
    make_bit,
    make_low_mask,
    popcount,
)
lazy from antichain_classes.large.widths import is_treedepth_at_most

# Columns of a search level: a component, its candidate roots, the vertices not yet checked below
# the current root, and the union of the witnesses so far.
COMPONENT, ROOTS, UNCHECKED, WITNESSES = range(4)
# Value columns of the memo table: a sufficient depth, an insufficient depth, and its witness.
SUFFICIENT_DEPTH, INSUFFICIENT_DEPTH, WITNESS = range(2, 5)
# Below this remaining depth, solving a component is faster than looking it up.
MIN_MEMOIZED_DEPTH = 4


@jit_no_alloc
def _find_shallow_witness(rows: Ints, component: int, depth: int) -> int:
    """Return a witness that `component` has treedepth above `depth`, or 0 if it has not.

    `depth` must be at most 2, and less than the vertex count of `component`.
    """
    if depth < 2:
        first = count_trailing_zeros(component)
        second = count_trailing_zeros(rows[first] & component) if depth == 1 else first
        return make_bit(first) | make_bit(second)
    centre = find_max_degree_vertex(rows, component, component)
    neighbours = remaining = rows[centre] & component
    while remaining != 0:  # only a star has depth 2
        vertex = count_trailing_zeros(remaining)
        remaining = clear_lowest_bit(remaining)
        next_vertices = rows[vertex] & component & ~make_bit(centre)
        if next_vertices != 0:
            path = make_bit(centre) | make_bit(vertex)
            if next_vertices & neighbours != 0:
                return path | make_bit(count_trailing_zeros(next_vertices & neighbours))
            return (
                path
                | make_bit(count_trailing_zeros(next_vertices))
                | make_bit(count_trailing_zeros(neighbours & ~path))
            )
    return 0


@jit_no_alloc
def _find_candidate_roots(rows: Ints, component: int, depth: int) -> int:
    """Return the vertices of degree above 1, or 0 if `component` has too many edges for `depth`."""
    degree_sum, roots, remaining = 0, 0, component
    while remaining != 0:
        vertex = count_trailing_zeros(remaining)
        remaining = clear_lowest_bit(remaining)
        degree = popcount(rows[vertex] & component)
        degree_sum += degree
        roots |= make_bit(vertex) if degree > 1 else 0
    return roots if degree_sum <= (depth - 1) * (2 * popcount(component) - depth) else 0


@jit_no_alloc
def _advance_root(rows: Ints, level: Ints) -> None:
    """Select the candidate root of maximum degree, and discard the candidates that it dominates."""
    component, remaining = level[COMPONENT], level[ROOTS]
    root = find_max_degree_vertex(rows, remaining, component)
    level[UNCHECKED] = component & ~make_bit(root)
    while remaining != 0:
        other = count_trailing_zeros(remaining)
        remaining = clear_lowest_bit(remaining)
        if rows[other] & level[UNCHECKED] & ~rows[root] == 0:
            level[ROOTS] &= ~make_bit(other)
            # The root can replace a dominated vertex in a witness.
            level[WITNESSES] |= 0 if other == root else make_bit(root)


@jit_no_alloc
def _store_result(memo: Ints, stamp: int, component: int, depth: int, witness: int) -> None:
    row = memo[find_slot(memo, stamp, component)]
    if row[STAMP] != stamp:
        row[STAMP], row[KEY] = stamp, component
        row[SUFFICIENT_DEPTH], row[INSUFFICIENT_DEPTH] = WORD_BITS, 0
    if witness == 0:
        row[SUFFICIENT_DEPTH] = depth
    else:
        row[INSUFFICIENT_DEPTH], row[WITNESS] = depth, witness


@jit_no_alloc
def _look_up_result(memo: Ints, stamp: int, component: int, depth: int) -> tuple[bool, int]:
    """Return whether the result is in `memo`, and the witness, which is 0 if `depth` suffices."""
    row = memo[find_slot(memo, stamp, component)]
    if row[STAMP] != stamp or row[INSUFFICIENT_DEPTH] < depth < row[SUFFICIENT_DEPTH]:
        return False, 0
    return True, row[WITNESS] if depth <= row[INSUFFICIENT_DEPTH] else 0


@jit_no_alloc
def _search_decomposition(
    rows: Ints, size: int, k: int, levels: Ints, memo: Ints, stamp: int
) -> int:
    """Return the status. Level i deletes the i-th vertex of a branch; level 0 deletes none."""
    top = state_count = witness = as_int64(0)
    levels[0, UNCHECKED] = make_low_mask(size)
    while True:
        poll_interrupts()
        level, depth = levels[top], k - top
        if witness != 0 and top > 0:
            level[ROOTS] &= witness
            level[WITNESSES] |= witness
            witness = level[WITNESSES]
            if level[ROOTS] != 0:
                _advance_root(rows, level)
                witness = 0
            elif find_component(rows, witness) != witness:
                witness = level[COMPONENT]
        if witness != 0 or level[UNCHECKED] == 0:
            if top == 0:
                return YES if witness == 0 else NO
            top -= 1
            if depth + 1 >= MIN_MEMOIZED_DEPTH:
                state_count += 1
                if 2 * state_count > len(memo):
                    return TABLE_FULL
                _store_result(memo, stamp, level[COMPONENT], depth + 1, witness)
            continue
        component = find_component(rows, level[UNCHECKED])
        level[UNCHECKED] &= ~component
        is_decided = popcount(component) <= depth
        if not is_decided and depth <= 2:
            is_decided, witness = True, _find_shallow_witness(rows, component, depth)
        if not is_decided and depth >= MIN_MEMOIZED_DEPTH:
            is_decided, witness = _look_up_result(memo, stamp, component, depth)
        if not is_decided:
            level = levels[top + 1]
            level[COMPONENT] = component
            level[ROOTS] = _find_candidate_roots(rows, component, depth)
            level[WITNESSES] = 0
            if level[ROOTS] == 0:
                witness = component
            else:
                top += 1
                _advance_root(rows, level)


@jit_no_alloc
def _test_batch(rows: Ints, sizes: Ints, k: int, levels: Ints, memo: Ints, statuses: Ints) -> None:
    for index in range(len(sizes)):
        statuses[index] = _search_decomposition(
            rows[index], sizes[index], k, levels, memo, index + 1
        )


def _search_batch(rows: Ints, sizes: Ints, k: int, capacity: int) -> Ints:
    statuses = np.empty(len(sizes), dtype=np.int64)
    levels = np.empty((WORD_BITS + 1, 4), dtype=np.int64)
    memo = np.zeros((2 * capacity, 5), dtype=np.int64)
    _test_batch(rows, sizes, k, levels, memo, statuses)
    return statuses


@frozen
class Treedepth(BoundedClass):
    """Graphs of bounded treedepth.

    Attributes:
        k: The maximum treedepth. A single vertex has treedepth 1.
    """

    name = "treedepth"

    def _test_small_graphs(self, rows: Ints, sizes: Ints) -> Bools:
        return self._run_search(_search_batch, rows, sizes)

    def _test_large_graph(self, graph: Graph) -> bool:
        return is_treedepth_at_most(self, graph)
