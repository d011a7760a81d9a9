"""Canonical forms of graphs with at most 16 vertices, for searching a `CanonicalGraphSet`.

Vertices are sorted by degree, then by a hash of their surroundings. A tie between vertices that are
not twins is broken by individualising one, with no backtracking. That gives the canonical form if
the tied vertices are in one orbit, which a hit in the set confirms. After a miss, the general
labelling breaks the ties, unless there are only two choices and they give the same form. These
forms differ from those of `canonicalize_batch`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from antichain.plugin_api import Ints
from antichain_graphs.algorithms.canonical_form import create_labelling_buffers
from antichain_graphs.algorithms.canonical_labelling import CELL
from antichain_graphs.algorithms.graph_set import ABSENT, canonicalize_rows, find_slot
from antichain_graphs.compiled.words import hash_word, jit_no_alloc, make_bit, popcount

MAX_SIZE = 16

# Offsets in the array `scratch`. Each section has one entry per vertex, except the last.
FORM = 0  # the relabelled rows
ROWS = 16  # the input rows
_WEIGHT = 32  # the sort key, whose low 4 bits are the tie breaker
_TIE_BREAKER = 48
_VERTEX = 64  # the vertex with each label
_VALUE = 80  # the terms of the subset sums
_FIRST_FORM = 96  # FORM under the first tie breaker
_SUMS = 112  # 16 subset sums for each group of 4 vertices

# Tie breakers, in the order in which they are tried.
_IDENTITY, _REVERSAL, _CANONICAL = range(3)

Buffers = tuple[Ints, Ints, Ints, Ints]  # the labelling buffers, and `scratch`


def create_buffers() -> Buffers:
    return (*create_labelling_buffers(MAX_SIZE), np.zeros(_SUMS + 64, dtype=np.int64))


@jit_no_alloc
def _tabulate_sums(scratch: Ints, n: int) -> None:
    for group in range((n + 3) >> 2):
        start = _VALUE + 4 * group
        a, b, c, d = scratch[start], scratch[start + 1], scratch[start + 2], scratch[start + 3]
        for subset in range(16):
            scratch[_SUMS + 16 * group + subset] = (
                a * (subset & 1) + b * (subset >> 1 & 1) + c * (subset >> 2 & 1) + d * (subset >> 3)
            )


@jit_no_alloc
def map_mask(scratch: Ints, mask: int) -> int:
    """Return the sum of the values in `mask`. After `find_graph`, that is the relabelled mask."""
    total: int = (
        scratch[_SUMS + (mask & 15)]
        + scratch[_SUMS + 16 + (mask >> 4 & 15)]
        + scratch[_SUMS + 32 + (mask >> 8 & 15)]
        + scratch[_SUMS + 48 + (mask >> 12 & 15)]
    )
    return total


@jit_no_alloc
def _relabel_rows(scratch: Ints, n: int) -> int:
    """Write ROWS to FORM in sorted order. Return the product of the sizes of the ties broken."""
    for u in range(n):
        scratch[_WEIGHT + u] = popcount(scratch[ROWS + u]) << 52
    choice_count = 1
    for _ in range(n):
        for _ in range(2):
            for u in range(n):
                scratch[_VALUE + u] = hash_word(scratch[_WEIGHT + u] >> 4) & (1 << 40) - 1
            _tabulate_sums(scratch, n)
            for u in range(n):
                row = scratch[ROWS + u]
                weight = popcount(row) << 48 | map_mask(scratch, row) + 17 * scratch[_VALUE + u]
                scratch[_WEIGHT + u] = weight << 4 | scratch[_TIE_BREAKER + u]
        for u in range(n):
            label = 0
            for v in range(n):
                label += scratch[_WEIGHT + v] < scratch[_WEIGHT + u]
            scratch[_VERTEX + label], scratch[_VALUE + u] = u, make_bit(label)
        for label in range(n - 1):
            u, v = scratch[_VERTEX + label], scratch[_VERTEX + label + 1]
            difference = (scratch[ROWS + u] ^ scratch[ROWS + v]) & ~(make_bit(u) | make_bit(v))
            if (scratch[_WEIGHT + u] ^ scratch[_WEIGHT + v] < 16) & (difference != 0):
                tie_size = 0
                for v in range(n):
                    tie_size += scratch[_WEIGHT + u] ^ scratch[_WEIGHT + v] < 16
                choice_count *= tie_size
                scratch[_WEIGHT + u] += 16
                break
        else:
            break
    _tabulate_sums(scratch, n)
    for label in range(n):
        scratch[FORM + label] = map_mask(scratch, scratch[ROWS + scratch[_VERTEX + label]])
    return choice_count


@jit_no_alloc
def find_graph(buffers: Buffers, graphs: Ints, slots: Ints) -> int:
    """Write the canonical form of ROWS to FORM. Return its index in `graphs`, or `ABSENT`."""
    workspace, generators, edges, scratch = buffers
    n, tie_breaker = graphs.shape[1], _IDENTITY
    while True:
        for u in range(n):
            label = u if tie_breaker == _IDENTITY else n - 1 - u
            scratch[_TIE_BREAKER + u] = workspace[CELL, u] if tie_breaker == _CANONICAL else label
        choice_count = _relabel_rows(scratch, n)
        index: int = slots[find_slot(graphs, slots, scratch)]
        if index != ABSENT or choice_count == 1 or tie_breaker == _CANONICAL:
            return index
        difference = 0
        for u in range(n):
            difference |= scratch[_FIRST_FORM + u] ^ scratch[FORM + u]
            scratch[_FIRST_FORM + u] = scratch[FORM + u]
        if choice_count == 2 and tie_breaker == _IDENTITY:
            tie_breaker = _REVERSAL
        elif choice_count == 2 and difference == 0:
            return index
        else:
            for u in range(n):
                scratch[FORM + u] = scratch[ROWS + u]
            canonicalize_rows(workspace, generators, edges, scratch, n)
            tie_breaker = _CANONICAL


@jit_no_alloc
def _find_all(buffers: Buffers, graphs: Ints, slots: Ints, rows: Ints, indices: Ints) -> None:
    scratch = buffers[3]
    for index in range(len(rows)):
        for u in range(rows.shape[1]):
            scratch[ROWS + u] = rows[index, u]
        indices[index] = find_graph(buffers, graphs, slots)
        for u in range(rows.shape[1]):
            rows[index, u] = scratch[FORM + u]


def find_graphs(graphs: Ints, slots: Ints, rows: Ints) -> Ints:
    """Canonicalize each graph in `rows` in place, and return its index in `graphs` or `ABSENT`."""
    indices = np.empty(len(rows), dtype=np.int64)
    _find_all(create_buffers(), graphs, slots, rows, indices)
    return indices


def compute_forms(rows: Ints) -> Ints:
    """Return the canonical form of each graph in `rows`."""
    forms = np.array(rows, dtype=np.int64, order="C")
    find_graphs(forms[:0], np.full(1, ABSENT), forms)
    return forms


def count_form_edges(graphs: NDArray[Any]) -> Ints:
    """Return the edge count of each of `graphs`, given as one-word rows."""
    counts: Ints = np.bitwise_count(graphs).sum(axis=-1, dtype=np.int64) // 2
    return counts


def split_off_vertex(graphs: Ints, vertex: int) -> tuple[Ints, Ints]:
    """Return `graphs` without `vertex`, and its neighbours in each. Later vertices move down."""
    lower_mask = (1 << vertex) - 1
    rows = graphs & lower_mask | graphs >> 1 & ~lower_mask
    return np.ascontiguousarray(np.delete(rows, vertex, axis=1)), rows[:, vertex]


def append_vertex(graphs: Ints, neighbour_masks: Ints) -> Ints:
    """Return `graphs` with a last vertex joined to `neighbour_masks`."""
    n, masks = graphs.shape[1], neighbour_masks[:, None]
    return np.concatenate([graphs | (masks >> np.arange(n) & 1) << n, masks], axis=1)
