"""Hash sets of small graphs up to isomorphism, which compiled code can search."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from antichain.plugin_api import Ints
from antichain_graphs.algorithms.canonical_labelling import CELL, WEIGHT, label_canonically
from antichain_graphs.compiled.words import (
    clear_lowest_bit,
    count_trailing_zeros,
    hash_word,
    jit_no_alloc,
    make_bit,
)

ABSENT = -1


@jit_no_alloc
def canonicalize_rows(workspace: Ints, generators: Ints, edges: Ints, rows: Ints, n: int) -> None:
    """Replace one-word `rows` with their canonical form. `workspace[CELL]` gets the new labels."""
    m = 0
    for u in range(n):
        workspace[WEIGHT, u] = 0
        lower_neighbours = rows[u] & (make_bit(u) - 1)
        rows[u] = 0
        while lower_neighbours != 0:
            edges[m, 0], edges[m, 1] = count_trailing_zeros(lower_neighbours), u
            lower_neighbours, m = clear_lowest_bit(lower_neighbours), m + 1
    label_canonically(workspace, generators, n, edges, m)
    for edge in range(m):
        u, v = workspace[CELL, edges[edge, 0]], workspace[CELL, edges[edge, 1]]
        rows[u] |= make_bit(v)
        rows[v] |= make_bit(u)


@jit_no_alloc
def find_slot(graphs: Ints, slots: Ints, form: Ints) -> int:
    """Return the slot that holds the index of `form` in `graphs`, or the empty slot for it."""
    n, hash_value = graphs.shape[1], 0
    for vertex in range(n):
        hash_value ^= hash_word(form[vertex] ^ vertex << 32)
    slot = hash_value & (len(slots) - 1)
    while slots[slot] != ABSENT:
        vertex = 0
        while vertex < n and graphs[slots[slot], vertex] == form[vertex]:
            vertex += 1
        if vertex == n:
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@jit_no_alloc
def _insert_forms(graphs: Ints, slots: Ints, count: int, forms: Ints, indices: Ints) -> int:
    for index in range(len(forms)):
        slot = find_slot(graphs, slots, forms[index])
        if slots[slot] == ABSENT:
            slots[slot] = count
            for vertex in range(graphs.shape[1]):
                graphs[count, vertex] = forms[index, vertex]
            count += 1
        indices[index] = slots[slot]
    return count


class CanonicalGraphSet:
    """Canonical forms on `size` vertices in insertion order, indexed by linear probing."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._buffer = np.empty((0, size), dtype=np.int64)
        self._count = 0
        self.slots = np.full(1, ABSENT)

    @classmethod
    def from_forms(cls, forms: Ints) -> Self:
        graph_set = cls(forms.shape[1])
        graph_set.add(forms)
        return graph_set

    @property
    def graphs(self) -> Ints:
        return self._buffer[: self._count]

    def add(self, forms: NDArray[np.generic]) -> Ints:
        """Add canonical forms, and return the new ones."""
        previous_count = self._count
        self.insert(forms)
        return self.graphs[previous_count:]

    def insert(self, forms: NDArray[np.generic]) -> Ints:
        """Add canonical forms, and return the index of each in `graphs`."""
        if self._count + len(forms) > len(self._buffer):
            previous_graphs, capacity = self.graphs, 1 << (self._count + len(forms)).bit_length()
            self._buffer, self._count = np.empty((capacity, self.size), dtype=np.int64), 0
            self.slots = np.full(2 * capacity, ABSENT)
            self.insert(previous_graphs)
        words, indices = np.ascontiguousarray(forms, dtype=np.int64), np.empty(len(forms), np.int64)
        self._count = _insert_forms(self._buffer, self.slots, self._count, words, indices)
        return indices
