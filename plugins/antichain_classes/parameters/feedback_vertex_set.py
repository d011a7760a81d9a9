"""Feedback vertex set, by branching on an undecided vertex of maximum degree: delete or keep."""

import numpy as np
from attrs import frozen

from antichain.plugin_api import Bools, Ints
from antichain_classes.base import BoundedClass
from antichain_graphs import Graph
from antichain_graphs.compiled.polling import poll_interrupts
from antichain_graphs.compiled.vertex_sets import (
    count_induced_edges,
    find_component,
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
lazy from antichain_classes.large.widths import has_feedback_vertex_set


@jit_no_alloc
def _delete_leaves(rows: Ints, active_mask: int) -> int:
    pending = active_mask
    while pending != 0:
        vertex = count_trailing_zeros(pending)
        pending = clear_lowest_bit(pending)
        if clear_lowest_bit(rows[vertex] & active_mask) == 0:
            active_mask &= ~make_bit(vertex)
            pending |= rows[vertex] & active_mask
    return active_mask


@jit_no_alloc
def _compute_cycle_rank(rows: Ints, active_mask: int) -> int:
    rank = count_induced_edges(rows, active_mask) - popcount(active_mask)
    while active_mask != 0:
        active_mask &= ~find_component(rows, active_mask)
        rank += 1
    return rank


@jit_no_alloc
def _find_cycle_closing_vertices(rows: Ints, forest_mask: int, vertex: int) -> int:
    """Return the vertices with two neighbours in the tree of `forest_mask` that `vertex` joins."""
    adjacent_once = adjacent_twice = 0
    pending = make_bit(vertex)
    while pending != 0:
        forest_mask &= ~pending
        neighbours = rows[count_trailing_zeros(pending)]
        adjacent_twice |= adjacent_once & neighbours
        adjacent_once |= neighbours
        pending = clear_lowest_bit(pending) | (neighbours & forest_mask)
    return adjacent_twice


@jit_no_alloc
def _search_feedback_set(rows: Ints, size: int, k: int, stack: Ints) -> bool:
    """Search depth first. A row of `stack` is (active mask, forest mask, deletion budget).

    Invariant: the kept vertices induce a forest, even together with any one undecided vertex.
    """
    stack[0, 0], stack[0, 1], stack[0, 2], stack_size = make_low_mask(size), 0, k, 1
    while stack_size > 0:
        poll_interrupts()
        stack_size -= 1
        active_mask, budget = _delete_leaves(rows, stack[stack_size, 0]), stack[stack_size, 2]
        forest_mask = stack[stack_size, 1] & active_mask
        rank = _compute_cycle_rank(rows, active_mask)
        if rank <= budget:
            return True
        vertex = find_max_degree_vertex(rows, active_mask & ~forest_mask, active_mask)
        if rank > budget * (popcount(rows[vertex] & active_mask) - 1):
            continue
        forced = (
            _find_cycle_closing_vertices(rows, forest_mask, vertex)
            & active_mask
            & ~(forest_mask | make_bit(vertex))
        )
        if popcount(forced) <= budget:
            stack[stack_size, 0] = active_mask & ~forced
            stack[stack_size, 1] = forest_mask | make_bit(vertex)
            stack[stack_size, 2] = budget - popcount(forced)
            stack_size += 1
        stack[stack_size, 0], stack[stack_size, 1] = active_mask & ~make_bit(vertex), forest_mask
        stack[stack_size, 2] = budget - 1
        stack_size += 1
    return False


@jit_no_alloc
def _test_batch(rows: Ints, sizes: Ints, k: int, stack: Ints, answers: Bools) -> None:
    for index in range(len(sizes)):
        answers[index] = _search_feedback_set(rows[index], sizes[index], k, stack)


@frozen
class FeedbackVertexSet(BoundedClass):
    """Graphs that become forests when a bounded number of vertices is deleted.

    Attributes:
        k: The maximum size of a minimum feedback vertex set.
    """

    name = "feedback-vertex-set"

    def _test_small_graphs(self, rows: Ints, sizes: Ints) -> Bools:
        answers = np.empty(len(sizes), dtype=np.bool_)
        _test_batch(
            rows, sizes, self._capped_k, np.empty((WORD_BITS + 1, 3), dtype=np.int64), answers
        )
        return answers

    def _test_large_graph(self, graph: Graph) -> bool:
        return has_feedback_vertex_set(self, graph)
