"""A kernel over classical invariants, from which a few scores suffice to predict an objective."""

import math
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from attrs import frozen
lazy from scipy.spatial.distance import cdist

from antichain.plugin_api import Floats, InputError, Ints
from antichain_graphs import Graph, GraphBatch
from antichain_graphs.compiled.row_edits import has_edge
from antichain_graphs.compiled.words import (
    jit_no_alloc,
    popcount,
)
from antichain_search.constrained_edits import get_degree
from antichain_search.distances import allocate_distance_workspaces, count_distances

MAX_VERTICES = 2_000
# The first column of each group of measurements, and the total.
_DEGREES, _PAIRS, _DISTANCES, _COLUMN_COUNT = 0, 12, 25, 35


@jit_no_alloc
def _measure_degrees(rows: Ints, degrees: Floats, out: Floats) -> None:
    out[0] = out[1] = len(rows)
    for u in range(len(rows)):
        d = degrees[u] = get_degree(rows, u)
        out[1], out[2] = min(out[1], d), max(out[2], d)
        out[3] += d
        out[4] += d * d
        out[5] += d * d * d
        out[6] += math.sqrt(d)
        out[7] += 1 / (1 + d)
        if d < 3:
            out[8 + d] += 1
    out[11] = math.sqrt(max(out[4] * len(rows) - out[3] ** 2, 0.0))


@jit_no_alloc
def _measure_pairs(rows: Ints, degrees: Floats, out: Floats) -> None:
    for u in range(len(rows)):
        neighbour_degree_sum = 0.0
        for v in range(len(rows)):
            neighbour_degree_sum += degrees[v] * has_edge(rows, u, v)
        # The terms are symmetric, so each pair is visited once and counted twice.
        for v in range(u):
            common_count = 0
            for word in range(rows.shape[1]):
                common_count += popcount(rows[u, word] & rows[v, word])
            if has_edge(rows, u, v):
                out[0] += 2 * common_count
                out[1] += 2 * (common_count == 0)
                out[2] += 2 * common_count * common_count
                out[3] += 2 * common_count / (degrees[u] * degrees[v])
                out[4] += 2 / math.sqrt(degrees[u] * degrees[v])
                out[5] += 2 * abs(degrees[u] - degrees[v])
                out[6] = max(out[6], degrees[u] + degrees[v] - common_count)
            else:
                out[7] += 2 * common_count * (common_count - 1)
                out[8] += 2 * (common_count == degrees[u] == degrees[v])
        out[9] += neighbour_degree_sum * degrees[u]
        out[10] += neighbour_degree_sum * neighbour_degree_sum
        out[11] = max(out[11], neighbour_degree_sum / max(degrees[u], 1.0))
    out[12] = math.sqrt(out[10] / max(out[9], 1.0))


@jit_no_alloc
def _measure_distances(
    rows: Ints, balls: Ints, neighbours: Ints, counts: Ints, out: Floats
) -> None:
    diameter = count_distances(rows, balls, neighbours, counts)
    out[0], out[1] = diameter, len(rows) * (len(rows) - 1)
    for distance in range(1, diameter + 1):
        pairs = counts[distance]
        out[1] -= pairs
        out[2] += pairs * distance
        out[3] += pairs * distance * distance
        out[4] += pairs / distance
        out[5] += pairs * (distance & 1)
        if 2 <= distance <= 4:
            out[4 + distance] = pairs
    for u in range(len(rows)):
        component_size = 0
        for word in range(rows.shape[1]):
            component_size += popcount(balls[diameter & 1, word, u])
        out[9] += 1 / component_size


@jit_no_alloc
def _measure_batch(
    graphs: Ints,
    sizes: Ints,
    degrees: Floats,
    balls: Ints,
    neighbours: Ints,
    counts: Ints,
    out: Floats,
) -> None:
    for index in range(len(sizes)):
        rows = graphs[index, : sizes[index]]
        _measure_degrees(rows, degrees, out[index, _DEGREES:])
        _measure_pairs(rows, degrees, out[index, _PAIRS:])
        _measure_distances(rows, balls, neighbours, counts, out[index, _DISTANCES:])


@frozen
class ProfileKernel:
    """A Gaussian kernel on 35 statistics of degrees, common neighbours and distances.

    >>> triangle, path = Graph(3, [(0, 1), (1, 2), (0, 2)]), Graph(3, [(0, 1), (1, 2)])
    >>> (ProfileKernel().gram([triangle], [triangle, path]) == 1).tolist()
    [[True, False]]
    """

    domains: ClassVar[tuple[str, ...]] = ("graph",)
    default: ClassVar[bool] = True

    def measurements(self, elements: Sequence[Graph], /) -> Floats:
        batch = GraphBatch.from_graphs(elements)
        if batch.sizes.max(initial=0) > MAX_VERTICES:
            raise InputError(
                f"the profile kernel takes cubic time and is limited to {MAX_VERTICES:,} vertices"
            )
        out = np.zeros((len(batch), _COLUMN_COUNT))
        degrees, workspaces = np.empty(batch.capacity), allocate_distance_workspaces(batch)
        _measure_batch(batch.rows, batch.sizes, degrees, *workspaces, out)
        # Sums of fractions depend on the labelling in their last digits.
        return out.round(7)

    def gram(self, rows: Sequence[Graph], columns: Sequence[Graph] | None = None, /) -> Floats:
        left = np.log1p(self.measurements(rows))
        right = left if columns is None else np.log1p(self.measurements(columns))
        return np.asarray(np.exp(-cdist(left, right, "sqeuclidean") / _COLUMN_COUNT), np.float64)
