"""Vertex cover, by branching on a vertex of maximum degree: select it or all its neighbours."""

import numpy as np
from attrs import frozen

from antichain.plugin_api import Bools, Ints, Order, SizeBound
from antichain_classes.base import BoundedClass
from antichain_graphs import Graph
from antichain_graphs.compiled.polling import poll_interrupts
from antichain_graphs.compiled.vertex_sets import find_max_degree_vertex
from antichain_graphs.compiled.words import (
    WORD_BITS,
    clear_lowest_bit,
    count_trailing_zeros,
    jit_no_alloc,
    make_bit,
    make_low_mask,
    popcount,
)
lazy from antichain_classes.large.widths import has_vertex_cover

_VERTEX_DELETING_ORDERS = (
    "minor",
    "topological-minor",
    "induced-minor",
    "subgraph",
    "induced-subgraph",
)


@jit_no_alloc
def _select_forced_vertices(rows: Ints, active_mask: int, budget: int) -> tuple[int, int]:
    """Select the neighbours of simplicial vertices of degree at most 2.

    Return the updated `active_mask` and `budget`.
    """
    pending = active_mask
    while pending != 0:
        vertex = count_trailing_zeros(pending)
        pending = clear_lowest_bit(pending)
        neighbours = rows[vertex] & active_mask
        degree = popcount(neighbours)
        if degree < 2 or (degree == 2 and rows[count_trailing_zeros(neighbours)] & neighbours != 0):
            active_mask &= ~(neighbours | make_bit(vertex))
            budget -= degree
            pending = active_mask if degree > 0 else pending
    return active_mask, budget


@jit_no_alloc
def _compute_clique_cover_bound(rows: Ints, active_mask: int) -> int:
    """Return a lower bound: a cover omits at most one vertex of each clique of a partition."""
    bound = popcount(active_mask)
    while active_mask != 0:
        common = active_mask
        while common != 0:
            active_mask &= ~make_bit(count_trailing_zeros(common))
            common &= rows[count_trailing_zeros(common)]
        bound -= 1
    return bound


@jit_no_alloc
def _search_cover(rows: Ints, size: int, k: int, stack: Ints) -> bool:
    """Search depth first. A row of `stack` is (active mask, remaining budget)."""
    stack[0, 0], stack[0, 1], stack_size = make_low_mask(size), k, 1
    while stack_size > 0:
        poll_interrupts()
        stack_size -= 1
        active_mask, budget = _select_forced_vertices(
            rows, stack[stack_size, 0], stack[stack_size, 1]
        )
        if max(popcount(active_mask) - 1, 0) <= budget:
            return True
        if _compute_clique_cover_bound(rows, active_mask) > budget:
            continue
        vertex = find_max_degree_vertex(rows, active_mask, active_mask)
        active_mask &= ~make_bit(vertex)
        neighbours = rows[vertex] & active_mask
        # With maximum degree 2 only cycles remain, and the first branch is optimal.
        if popcount(neighbours) <= budget and popcount(neighbours) > 2:
            stack[stack_size, 0] = active_mask & ~neighbours
            stack[stack_size, 1] = budget - popcount(neighbours)
            stack_size += 1
        stack[stack_size, 0], stack[stack_size, 1] = active_mask, budget - 1
        stack_size += 1
    return False


@jit_no_alloc
def _test_batch(rows: Ints, sizes: Ints, k: int, stack: Ints, answers: Bools) -> None:
    for index in range(len(sizes)):
        answers[index] = _search_cover(rows[index], sizes[index], k, stack)


@frozen
class VertexCover(BoundedClass):
    """Graphs with a vertex cover of bounded size.

    Attributes:
        k: The maximum size of a minimum vertex cover.
    """

    name = "vertex-cover"

    def get_size_bound(self, order: Order[Graph], /) -> SizeBound | None:
        """Return 2k + 2 if `order` can delete any vertex.

        A non-member has a subgraph with cover number k + 1 in which every edge is critical. That
        has at most 2k + 2 vertices, and they induce a non-member.
        """
        if order.name not in _VERTEX_DELETING_ORDERS:
            return None
        return SizeBound(2 * self.k + 2, "2k + 2 for vertex cover k, by Erdos and Gallai, 1961")

    def _test_small_graphs(self, rows: Ints, sizes: Ints) -> Bools:
        answers = np.empty(len(sizes), dtype=np.bool_)
        _test_batch(
            rows, sizes, self._capped_k, np.empty((WORD_BITS + 1, 2), dtype=np.int64), answers
        )
        return answers

    def _test_large_graph(self, graph: Graph) -> bool:
        return has_vertex_cover(self, graph)
