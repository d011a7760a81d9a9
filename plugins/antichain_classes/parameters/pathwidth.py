"""Pathwidth, as vertex separation: order the vertices so that no prefix has over k neighbours."""

from attrs import frozen

from antichain.plugin_api import Bools, Ints
from antichain_classes.base import BoundedClass
from antichain_classes.parameters.component_search import create_batch_search
from antichain_classes.search_support import NO, TABLE_FULL, YES, as_int64
from antichain_graphs import Graph
from antichain_graphs.compiled.hash_table import insert_key
from antichain_graphs.compiled.polling import poll_interrupts
from antichain_graphs.compiled.words import (
    WORD_BITS,
    clear_lowest_bit,
    count_trailing_zeros,
    jit_no_alloc,
    make_bit,
    popcount,
)
lazy from antichain_classes.large.widths import is_pathwidth_at_most

# Columns of a search level: the prefix, its neighbours, and the untried next vertices.
PREFIX, BORDER, CHOICES = range(3)


@jit_no_alloc
def _extend_prefix(rows: Ints, component: int, prefix: int, border: int) -> tuple[int, int, int]:
    """Add to `prefix` the vertices that do not enlarge `border`, which preserves optimality.

    Return the masks of the prefix, its border and the other vertices of `component`.
    """
    unvisited, remaining = component & ~(prefix | border), border
    while remaining != 0:
        vertex = count_trailing_zeros(remaining)
        remaining = clear_lowest_bit(remaining)
        new_neighbours = rows[vertex] & unvisited
        if clear_lowest_bit(new_neighbours) == 0:
            prefix |= make_bit(vertex)
            border ^= make_bit(vertex) | new_neighbours
            unvisited &= ~new_neighbours
            remaining = border if new_neighbours != 0 else remaining
    return prefix, border, unvisited


@jit_no_alloc
def _find_next_vertices(
    rows: Ints, prefix: int, border: int, unvisited: int, k: int
) -> tuple[int, int]:
    """Return the vertices that keep the border within `k`, and those that leave it unchanged."""
    feasible = zero_cost = 0
    remaining = border | unvisited
    while remaining != 0:
        vertex = count_trailing_zeros(remaining)
        remaining = clear_lowest_bit(remaining)
        new_border = (border | rows[vertex]) & ~(prefix | make_bit(vertex))
        feasible |= make_bit(vertex) if popcount(new_border) <= k else 0
        zero_cost |= make_bit(vertex) if new_border == border else 0
    return feasible, zero_cost


@jit_no_alloc
def _search_layout(
    rows: Ints, component: int, k: int, visited: Ints, stamp: int, levels: Ints
) -> int:
    """Search the prefixes of `component` depth first, each at most once; return the status."""
    depth, state_count = -1, 0
    prefix = border = as_int64(0)
    while True:
        poll_interrupts()
        prefix, border, unvisited = _extend_prefix(rows, component, prefix, border)
        if popcount(border | unvisited) <= k + 1:
            return YES
        choices = 0
        if insert_key(visited, stamp, prefix):
            state_count += 1
            if 2 * state_count > len(visited):
                return TABLE_FULL
            choices, zero_cost = _find_next_vertices(rows, prefix, border, unvisited, k)
            if zero_cost != 0:
                choices = make_bit(count_trailing_zeros(zero_cost))
        # A prefix whose border lies within an earlier one's is at least as good as that one.
        while depth >= 0 and border & ~levels[depth, BORDER] == 0:
            depth -= 1
        depth += 1
        levels[depth, PREFIX], levels[depth, BORDER] = prefix, border
        levels[depth, CHOICES] = choices
        while levels[depth, CHOICES] == 0:
            depth -= 1
            if depth < 0:
                return NO
        choices, border = levels[depth, CHOICES], levels[depth, BORDER]
        vertex = count_trailing_zeros(choices & border if choices & border != 0 else choices)
        levels[depth, CHOICES] &= ~make_bit(vertex)
        prefix = levels[depth, PREFIX] | make_bit(vertex)
        border = (border | rows[vertex]) & ~prefix


_search_batch = create_batch_search(_search_layout, (WORD_BITS + 1, 3))


@frozen
class Pathwidth(BoundedClass):
    """Graphs of bounded pathwidth, which equals the vertex separation number (Kinnersley, 1992).

    Attributes:
        k: The maximum pathwidth.
    """

    name = "pathwidth"

    def _test_small_graphs(self, rows: Ints, sizes: Ints) -> Bools:
        return self._run_search(_search_batch, rows, sizes)

    def _test_large_graph(self, graph: Graph) -> bool:
        return is_pathwidth_at_most(self, graph)
