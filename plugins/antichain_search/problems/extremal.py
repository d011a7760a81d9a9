"""Problems of extremal graph theory, with compiled objectives."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from attrs import field, frozen, validators

from antichain.plugin_api import Floats, InputError, Ints, Membership, Space
from antichain_graphs import Graph, GraphBatch, GraphDomain
from antichain_graphs.compiled.words import (
    WORD_BITS,
    clear_lowest_bit,
    count_trailing_zeros,
    jit_no_alloc,
    make_bit,
    make_low_mask,
    popcount,
)
from antichain_search.constraints import Connected, NoShortCycles, Regular
from antichain_search.distances import allocate_distance_workspaces, count_distances


def _make_space(vertices: int, *within: Membership[Graph]) -> Space[Graph]:
    return Space(GraphDomain(), range(vertices, vertices + 1), within)


@frozen
class _MostEdges:
    cheap: ClassVar[bool] = True

    vertices: int = field(validator=validators.ge(1))

    def scores(self, graphs: Sequence[Graph], /) -> Floats:
        degree_sums = np.bitwise_count(GraphBatch.from_graphs(graphs).rows.view(np.uint64)).sum(
            axis=(1, 2)
        )
        return np.asarray(degree_sums / 2)


@frozen
class SquareFree(_MostEdges):
    """Maximise the edge count of a graph with no 4-cycle: the Turán number ex(n; C4).

    Attributes:
        vertices: The vertex count n.
    """

    @property
    def space(self) -> Space[Graph]:
        return _make_space(self.vertices, NoShortCycles())


@frozen
class GirthFive(_MostEdges):
    """Maximise the edge count of a graph with no triangle and no 4-cycle.

    Attributes:
        vertices: The vertex count.
    """

    @property
    def space(self) -> Space[Graph]:
        return _make_space(self.vertices, NoShortCycles(triangles=False))


@jit_no_alloc
def _sum_distances(
    graphs: Ints,
    sizes: Ints,
    balls: Ints,
    neighbours: Ints,
    counts: Ints,
    scale: int,
    values: Floats,
) -> None:
    for index in range(len(sizes)):
        diameter = count_distances(graphs[index, : sizes[index]], balls, neighbours, counts)
        total = 0
        for distance in range(1, diameter + 1):
            total += distance * counts[distance]
        values[index] = diameter * scale + total // 2


@frozen
class Golf:
    """Graph Golf: minimise the diameter of a regular graph, and then its distance sum.

    The score is the diameter times a million, plus the sum over pairs. Above 180 vertices, where
    the sum may exceed a million, the factor is a billion.

    Attributes:
        vertices: The vertex count.
        degree: The degree of every vertex.
    """

    cheap: ClassVar[bool] = True
    minimize: ClassVar[bool] = True

    vertices: int = field(validator=validators.ge(1))
    degree: int = field(validator=validators.ge(2))

    @property
    def space(self) -> Space[Graph]:
        return _make_space(self.vertices, Regular(self.degree), Connected())

    def scores(self, graphs: Sequence[Graph], /) -> Floats:
        batch = GraphBatch.from_graphs(graphs)
        workspaces, values = allocate_distance_workspaces(batch), np.empty(len(batch))
        scale = 10**6 if self.vertices <= 180 else 10**9
        _sum_distances(batch.rows, batch.sizes, *workspaces, scale, values)
        return values


@jit_no_alloc
def _count_cliques(rows: Ints, clique_size: int, stack: Ints) -> int:
    """Count cliques by backtracking. `stack[depth]` masks the candidates for the next vertex."""
    total, depth = 0, 0
    stack[0] = make_low_mask(len(rows))
    while depth >= 0:
        remaining_mask = stack[depth]
        if depth == clique_size - 2:
            while remaining_mask != 0:
                total += popcount(rows[count_trailing_zeros(remaining_mask)] & remaining_mask)
                remaining_mask = clear_lowest_bit(remaining_mask)
        if popcount(remaining_mask) < clique_size - depth:
            depth -= 1
        else:
            stack[depth], stack[depth + 1] = (
                clear_lowest_bit(remaining_mask),
                remaining_mask & rows[count_trailing_zeros(remaining_mask)],
            )
            depth += 1
    return total


@jit_no_alloc
def _count_monochromatic_cliques(
    graphs: Ints, sizes: Ints, clique_sizes: Ints, rows: Ints, stack: Ints, values: Floats
) -> None:
    for index in range(len(sizes)):
        size = sizes[index]
        for colour in range(2):
            for u in range(size):
                rows[u] = graphs[index, u, 0] ^ (colour * (make_low_mask(size) & ~make_bit(u)))
            values[index] += _count_cliques(rows[:size], clique_sizes[colour], stack)


@frozen
class Ramsey:
    """Minimise the count of cliques and independent sets. A score of 0 bounds a Ramsey number.

    Attributes:
        vertices: The vertex count, at most 64.
        clique: The size of the cliques that are counted.
        independent: The size of the independent sets that are counted.
    """

    cheap: ClassVar[bool] = True
    minimize: ClassVar[bool] = True

    vertices: int = field(validator=[validators.ge(1), validators.le(WORD_BITS)])
    clique: int = field(validator=[validators.ge(2), validators.le(WORD_BITS)])
    independent: int = field(validator=[validators.ge(2), validators.le(WORD_BITS)])

    @property
    def space(self) -> Space[Graph]:
        return _make_space(self.vertices)

    def scores(self, graphs: Sequence[Graph], /) -> Floats:
        batch = GraphBatch.from_graphs(graphs)
        if batch.capacity > WORD_BITS:
            raise InputError(f"the Ramsey problem is limited to {WORD_BITS} vertices")
        clique_sizes, values = np.array([self.clique, self.independent]), np.zeros(len(batch))
        rows, stack = np.empty((2, WORD_BITS + 1), dtype=np.int64)
        _count_monochromatic_cliques(batch.rows, batch.sizes, clique_sizes, rows, stack, values)
        return values
