"""Treewidth, by safe eliminations and then by building up feasible blocks.

A *block* is a connected vertex set that can be eliminated within width k; its *border* is its
neighbourhood. Every block is a *pivot* vertex together with smaller blocks next to it, so only
feasible blocks are generated (Tamaki's positive-instance-driven form of the recurrence of Arnborg,
Corneil and Proskurowski). Near the boundary of the class there are few.
"""

import numpy as np
from attrs import frozen

from antichain.plugin_api import Bools, Ints
from antichain_classes.base import BoundedClass
from antichain_classes.search_support import NO, TABLE_FULL, YES
from antichain_graphs import Graph
from antichain_graphs.compiled.hash_table import insert_key
from antichain_graphs.compiled.polling import poll_interrupts
from antichain_graphs.compiled.vertex_sets import eliminate_vertex, find_max_degree_vertex
from antichain_graphs.compiled.words import (
    WORD_BITS,
    clear_lowest_bit,
    count_trailing_zeros,
    jit_no_alloc,
    make_bit,
    make_low_mask,
    popcount,
)
lazy from antichain_classes.large.widths import is_treewidth_at_most

# A union of blocks around one pivot: their vertices, their borders, the pivot's next union.
VERTICES, BORDER, NEXT = range(3)


@jit_no_alloc
def _is_almost_simplicial(rows: Ints, vertex: int) -> bool:
    """Return whether all neighbours of `vertex`, except at most one, form a clique."""
    neighbours = remaining = exceptions = rows[vertex]
    while remaining != 0:
        neighbour = count_trailing_zeros(remaining)
        remaining = clear_lowest_bit(remaining)
        missing = neighbours & ~rows[neighbour] & ~make_bit(neighbour)
        if missing != 0:
            exceptions &= make_bit(neighbour) | (missing if clear_lowest_bit(missing) == 0 else 0)
    return bool(exceptions != 0 or neighbours == 0)


@jit_no_alloc
def _eliminate_safe_vertices(rows: Ints, size: int, k: int) -> int:
    """Eliminate almost simplicial vertices of degree at most `k`; return the remaining mask."""
    active_mask = pending = make_low_mask(size)
    while pending != 0 and popcount(active_mask) > k + 1:
        vertex = count_trailing_zeros(pending)
        pending = clear_lowest_bit(pending)
        if popcount(rows[vertex]) <= k and _is_almost_simplicial(rows, vertex):
            pending |= rows[vertex]
            active_mask &= ~make_bit(vertex)
            eliminate_vertex(rows, vertex)
    return active_mask


@jit_no_alloc
def _find_enclosed_vertices(rows: Ints, closed_neighbourhood: int, candidates: int) -> int:
    """Return the candidates with all neighbours in `closed_neighbourhood`; a block absorbs them."""
    enclosed = 0
    while candidates != 0:
        vertex = count_trailing_zeros(candidates)
        enclosed |= make_bit(vertex) if rows[vertex] & ~closed_neighbourhood == 0 else 0
        candidates = clear_lowest_bit(candidates)
    return enclosed


@jit_no_alloc
def _build_blocks(
    rows: Ints, active_mask: int, k: int, unions: Ints, blocks: Ints, visited: Ints, stamp: int
) -> int:
    # Any clique can be eliminated last, so no block need hold a vertex of `root`.
    root, common = 0, active_mask
    while common != 0:
        vertex = find_max_degree_vertex(rows, common, active_mask)
        root |= make_bit(vertex)
        common &= rows[vertex]
    if popcount(root) > k + 1:
        return NO
    stack_size, union_count, block_count, solved = 0, len(rows), 0, root
    # Row v is the empty union, and the head of the linked list of pivot v.
    for vertex in range(len(rows)):
        unions[vertex, VERTICES], unions[vertex, BORDER] = 0, make_bit(vertex)
        unions[vertex, NEXT] = -1
        if active_mask & ~root & make_bit(vertex) != 0 and popcount(rows[vertex]) <= k:
            blocks[stack_size, VERTICES] = make_bit(vertex)
            blocks[stack_size, BORDER] = rows[vertex]
            stack_size += 1
    while stack_size > 0:
        poll_interrupts()
        stack_size -= 1
        block, border = blocks[stack_size, VERTICES], blocks[stack_size, BORDER]
        if border & ~root == 0:
            solved |= block
        if solved == active_mask or popcount(active_mask & ~block) <= k + 1:
            return YES
        pivots = border & ~solved
        while pivots != 0:
            poll_interrupts()
            pivot = next_union = count_trailing_zeros(pivots)
            pivots = clear_lowest_bit(pivots)
            while next_union >= 0:
                union, next_union = next_union, unions[next_union, NEXT]
                bag, merged = unions[union, BORDER] | border, unions[union, VERTICES] | block
                if popcount(bag) > k + 1 or bag & merged != 0:
                    continue
                if max(union_count, block_count + WORD_BITS) >= len(unions):
                    return TABLE_FULL
                # With an unchanged border, the block is merged into this union in place.
                if bag != unions[union, BORDER]:
                    union, union_count = union_count, union_count + 1
                    unions[union, NEXT], unions[pivot, NEXT] = unions[pivot, NEXT], union
                unions[union, VERTICES], unions[union, BORDER] = merged, bag
                merged |= make_bit(pivot)
                bag = (bag | rows[pivot]) & ~merged
                if popcount(bag) <= k:
                    merged |= _find_enclosed_vertices(rows, merged | bag, bag & ~root)
                    if insert_key(visited, stamp, merged):
                        blocks[stack_size, VERTICES] = merged
                        blocks[stack_size, BORDER] = bag & ~merged
                        stack_size, block_count = stack_size + 1, block_count + 1
    return NO


@jit_no_alloc
def _test_batch(
    rows: Ints, sizes: Ints, k: int, unions: Ints, blocks: Ints, visited: Ints, statuses: Ints
) -> None:
    for index in range(len(sizes)):
        graph = rows[index, : sizes[index]]
        active_mask = _eliminate_safe_vertices(graph, sizes[index], k)
        if popcount(active_mask) <= k + 1:
            statuses[index] = YES
        else:
            statuses[index] = _build_blocks(
                graph, active_mask, k, unions, blocks, visited, index + 1
            )


def _search_batch(rows: Ints, sizes: Ints, k: int, capacity: int) -> Ints:
    statuses = np.empty(len(sizes), dtype=np.int64)
    unions = np.empty((capacity, 3), dtype=np.int64)
    blocks = np.empty((capacity, 2), dtype=np.int64)
    visited = np.zeros((2 * capacity, 2), dtype=np.int64)
    _test_batch(rows, sizes, k, unions, blocks, visited, statuses)
    return statuses


@frozen
class Treewidth(BoundedClass):
    """Graphs of bounded treewidth.

    The algorithm is from Tamaki, "Positive-instance driven dynamic programming for treewidth"
    (2017).

    Attributes:
        k: The maximum treewidth.

    >>> triangle = Graph(3, [(0, 1), (1, 2), (2, 0)])
    >>> Treewidth(1).members([triangle]).tolist(), Treewidth(2).members([triangle]).tolist()
    ([False], [True])
    """

    name = "treewidth"

    def _test_small_graphs(self, rows: Ints, sizes: Ints) -> Bools:
        return self._run_search(_search_batch, rows.copy(), sizes)

    def _test_large_graph(self, graph: Graph) -> bool:
        return is_treewidth_at_most(self, graph)
