"""Branchwidth, by a recurrence over connected vertex sets.

A connected set with at most k neighbours is *feasible* if its incident edges have a branch
decomposition of width k. The root of that decomposition joins two *sides*, each with at most k
boundary vertices, which share a *core* inside the set and together contain all its neighbours. Each
component of the set without the core is feasible and has all its neighbours on one side.
"""

import numpy as np
from attrs import frozen

from antichain.plugin_api import Bools, Ints
from antichain_classes.base import BoundedClass
from antichain_classes.parameters.treedepth import Treedepth
from antichain_classes.parameters.treewidth import Treewidth
from antichain_classes.search_support import NO, TABLE_FULL, YES, as_int64
from antichain_graphs import Graph, GraphBatch
from antichain_graphs.compiled.hash_table import KEY, STAMP, find_slot
from antichain_graphs.compiled.polling import poll_interrupts
from antichain_graphs.compiled.row_edits import get_neighbourhood
from antichain_graphs.compiled.vertex_sets import (
    eliminate_low_degree_vertices,
    find_component,
    find_max_degree_vertex,
    list_blocks,
)
from antichain_graphs.compiled.words import (
    WORD_BITS,
    count_trailing_zeros,
    jit_no_alloc,
    make_bit,
    make_low_mask,
    popcount,
)
lazy from antichain_classes.large.widths import is_branchwidth_at_most

# Columns of a search level: a component, its neighbours, the current core, and the vertices outside
# the core that are not yet checked.
COMPONENT, BORDER, CORE, UNCHECKED = range(4)
# The value column of the memo table.
HAS_FAILED = 2


@jit_no_alloc
def _get_next_subset(subset: int, universe: int, max_size: int) -> int:
    """Return the numerically next subset of `universe` with at most `max_size` vertices, or 0."""
    allowed = -1 if popcount(subset) < max_size else ~make_low_mask(count_trailing_zeros(subset))
    candidates = universe & ~subset & allowed
    vertex = count_trailing_zeros(candidates)
    return 0 if candidates == 0 else subset & ~make_low_mask(vertex) | make_bit(vertex)


@jit_no_alloc
def _has_sides(rows: Ints, level: Ints, k: int, borders: Ints) -> bool:
    """Return whether the border of `level` can be divided between two sides of its core."""
    border, side_capacity = level[BORDER], k - popcount(level[CORE])
    remaining, count = level[COMPONENT] & ~level[CORE], 0
    while remaining != 0:
        subcomponent = find_component(rows, remaining)
        remaining &= ~subcomponent
        borders[count] = get_neighbourhood(rows, subcomponent) & border
        if popcount(borders[count]) > side_capacity:
            return False
        count += 1
    side = _get_next_subset(as_int64(0), border, side_capacity)
    while side != 0:
        poll_interrupts()
        other_side = border & ~side
        for index in range(count):
            other_side |= borders[index] if borders[index] & ~side != 0 else 0
        if popcount(other_side) <= side_capacity:
            return True
        side = _get_next_subset(side, border, side_capacity)
    return False


@jit_no_alloc
def _advance_core(rows: Ints, level: Ints, k: int, borders: Ints) -> bool:
    """Advance `level` to the next core that has two sides; return whether there is one."""
    max_size = k - (popcount(level[BORDER]) + 1) // 2
    while True:
        poll_interrupts()
        level[CORE] = _get_next_subset(level[CORE], level[COMPONENT], max_size)
        if level[CORE] == 0 or _has_sides(rows, level, k, borders):
            level[UNCHECKED] = level[COMPONENT] & ~level[CORE]
            return bool(level[CORE] != 0)


@jit_no_alloc
def _search_block(
    rows: Ints, block: int, k: int, levels: Ints, borders: Ints, memo: Ints, stamp: int
) -> int:
    """Return the status of `block`. Any edge can be the root, so level 0 fixes one as its core."""
    first = find_max_degree_vertex(rows, block, block)
    levels[0, UNCHECKED] = (
        block
        & ~make_bit(first)
        & ~make_bit(find_max_degree_vertex(rows, rows[first] & block, block))
    )
    top, state_count, has_failed = 0, 0, False
    while True:
        level = levels[top]
        if has_failed and top > 0:
            has_failed = not _advance_core(rows, level, k, borders)
        if has_failed or level[UNCHECKED] == 0:
            if top == 0:
                return NO if has_failed else YES
            top, state_count = top - 1, state_count + 1
            if 2 * state_count > len(memo):
                return TABLE_FULL
            row = memo[find_slot(memo, stamp, level[COMPONENT])]
            row[STAMP], row[KEY], row[HAS_FAILED] = stamp, level[COMPONENT], has_failed
            continue
        component = find_component(rows, level[UNCHECKED])
        level[UNCHECKED] &= ~component
        row = memo[find_slot(memo, stamp, component)]
        has_failed = row[STAMP] != stamp or row[HAS_FAILED] != 0
        # `has_failed` is set, so the next iteration advances the new level to its first core.
        if row[STAMP] != stamp:
            top += 1
            levels[top, COMPONENT], levels[top, CORE] = component, 0
            levels[top, BORDER] = get_neighbourhood(rows, component) & block & ~component


@jit_no_alloc
def _test_batch(
    graphs: Ints,
    sizes: Ints,
    k: int,
    levels: Ints,
    memo: Ints,
    blocks: Ints,
    borders: Ints,
    statuses: Ints,
) -> None:
    stamp = as_int64(0)
    for index in range(len(sizes)):
        rows, statuses[index] = graphs[index], YES
        active_mask = eliminate_low_degree_vertices(rows, make_low_mask(sizes[index]), as_int64(2))
        for block_index in range(list_blocks(rows, active_mask, levels, blocks)):
            if statuses[index] == YES:
                stamp += 1
                statuses[index] = _search_block(
                    rows, blocks[block_index], k, levels, borders, memo, stamp
                )


def _search_batch(rows: Ints, sizes: Ints, k: int, capacity: int) -> Ints:
    statuses = np.empty(len(sizes), dtype=np.int64)
    levels = np.empty((WORD_BITS, 4), dtype=np.int64)
    memo = np.zeros((2 * capacity, 3), dtype=np.int64)
    blocks, borders = np.empty(WORD_BITS, dtype=np.int64), np.empty(WORD_BITS, dtype=np.int64)
    _test_batch(rows, sizes, k, levels, memo, blocks, borders, statuses)
    return statuses


@frozen
class Branchwidth(BoundedClass):
    """Graphs of bounded branchwidth.

    Attributes:
        k: The maximum branchwidth. A single edge has width 0, and a larger star width 1.
    """

    name = "branchwidth"

    @property
    def cheap(self) -> bool:
        return self.k <= 4

    def _test_small_graphs(self, rows: Ints, sizes: Ints) -> Bools:
        batch = GraphBatch(rows[:, :, np.newaxis], sizes)
        if self.k <= 2:
            return self._test_small_width(batch)
        # branchwidth <= treewidth + 1 <= 3/2 branchwidth (Robertson and Seymour)
        answers = Treewidth(self.k - 1).members(batch)
        undecided_indices = np.flatnonzero(~answers)
        undecided_indices = undecided_indices[
            Treewidth(3 * self.k // 2 - 1).members(batch.take(undecided_indices))
        ]
        answers[undecided_indices] = self._run_search(
            _search_batch, rows[undecided_indices], sizes[undecided_indices]
        )
        return answers

    def _test_small_width(self, batch: GraphBatch) -> Bools:
        """Widths 0, 1 and 2 are matchings, forests of stars and series-parallel graphs."""
        if self.k > 0:
            return (Treedepth(2) if self.k == 1 else Treewidth(2)).members(batch)
        degrees = np.bitwise_count(batch.rows.view(np.uint64)).sum(axis=2)
        answers: Bools = degrees.max(axis=1, initial=0) <= 1
        return answers

    def _test_large_graph(self, graph: Graph) -> bool:
        if self.k <= 2:
            return bool(self._test_small_width(GraphBatch.from_graphs([graph]))[0])
        return is_branchwidth_at_most(self, graph)
