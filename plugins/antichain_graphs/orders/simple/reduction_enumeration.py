"""Level-wise enumeration for orders without vertex deletion, where extension tables do not apply.

A graph is accepted if it is no obstruction and all its reductions are accepted. With contraction,
the candidates are the vertex splits of the previous level; otherwise they are all graphs.
"""

from collections.abc import Generator, Iterator, Sequence
from typing import cast

import numpy as np

from antichain.plugin_api import Bools, BudgetExhaustedError, Ints, SerialTaskRunner, TaskRunner
from antichain_graphs.algorithms.graph_set import ABSENT, CanonicalGraphSet
from antichain_graphs.compiled.row_edits import merge_vertices, set_neighbours, toggle_edge
from antichain_graphs.compiled.words import jit_no_alloc, make_bit, popcount
from antichain_graphs.graph import Graph, GraphBatch
from antichain_graphs.orders.simple.enumeration import (
    GraphFrontierEnumerator,
    compute_forms_of_size,
    to_batch,
)
from antichain_graphs.orders.simple.levels import MAX_BYTES
from antichain_graphs.orders.simple.operations import (
    CONTRACTION,
    EDGE_DELETION,
    SUPPRESSION,
    Operation,
)
from antichain_graphs.orders.simple.small_forms import (
    MAX_SIZE,
    ROWS,
    Buffers,
    compute_forms,
    count_form_edges,
    create_buffers,
    find_graph,
)

_CHUNK_SIZE = 4096


@jit_no_alloc
def _load_form(form: Ints, parent: Ints) -> Ints:
    """Copy the rows `parent` to `form`, padded with zeros, and return `form`."""
    for vertex in range(len(form)):
        form[vertex] = parent[vertex] if vertex < len(parent) else 0
    return form


@jit_no_alloc
def _has_lighter_edge(rows: Ints, n: int, weight: int) -> bool:
    """Return whether the degrees of some edge's endpoints sum to less than `weight`."""
    for u in range(n):
        for v in range(u):
            if rows[u] & make_bit(v) and popcount(rows[u]) + popcount(rows[v]) < weight:
                return True
    return False


@jit_no_alloc
def _write_splits(form: Ints, parents: Ints, forms: Ints) -> int:
    """Count the splits whose new edge has the least degree sum, and write those that fit."""
    n, count = parents.shape[1], 0
    for index in range(len(parents)):
        for u in range(n):
            neighbours = parents[index, u]
            # By symmetry, u keeps its lowest neighbour. Both loops run over the subsets of a mask.
            lowest = neighbours & -neighbours
            kept = neighbours
            while True:
                shared = kept
                while kept & lowest == lowest:
                    _load_form(form, parents[index])
                    set_neighbours(form, u, kept)
                    set_neighbours(form, n, neighbours & ~kept | shared | make_bit(u))
                    degree_sum = popcount(neighbours) + popcount(shared) + 2
                    if not _has_lighter_edge(form, n + 1, degree_sum):
                        if count < len(forms):
                            _load_form(forms[count], form)
                        count += 1
                    if shared == 0:
                        break
                    shared = (shared - 1) & kept
                if kept == 0:
                    break
                kept = (kept - 1) & neighbours
    return count


def list_splits(parents: Ints) -> Ints:
    """Return canonical forms that cover each graph whose contractions are all in `parents`."""
    size = parents.shape[1] + 1
    form = np.empty(size, dtype=np.int64)
    count = _write_splits(form, parents, np.empty((0, size), dtype=np.int64))
    forms = np.empty((count, size), dtype=np.int64)
    _write_splits(form, parents, forms)
    return CanonicalGraphSet.from_forms(compute_forms(forms)).graphs


@jit_no_alloc
def _check_reductions(
    buffers: Buffers, operation_flags: int, accepted: Ints, slots: Ints, forms: Ints, answers: Bools
) -> None:
    n = forms.shape[1]
    for index in range(len(forms)):
        rows = forms[index]
        for u in range(n):
            for v in range(u):
                if not (answers[index] and rows[u] & make_bit(v)):
                    continue
                form = _load_form(buffers[3][ROWS : ROWS + n], rows)
                if operation_flags & EDGE_DELETION:
                    toggle_edge(form, u, v)
                elif (
                    operation_flags & CONTRACTION
                    or popcount(rows[u]) == 2
                    or popcount(rows[v]) == 2
                ):
                    merge_vertices(form, n, v, u)
                else:
                    continue
                answers[index] = find_graph(buffers, accepted, slots) != ABSENT


def filter_forms(operation_flags: int, accepted: Ints, slots: Ints, forms: Ints) -> Ints:
    """Return the `forms` whose reductions by the one flag in `operation_flags` are `accepted`."""
    answers = np.ones(len(forms), dtype=np.bool_)
    _check_reductions(create_buffers(), operation_flags, accepted, slots, forms, answers)
    return forms[answers]


def _split_into_chunks(forms: Ints, chunk_size: int = _CHUNK_SIZE) -> list[tuple[Ints]]:
    return [(forms[start : start + chunk_size],) for start in range(0, len(forms), chunk_size)]


class ReductionFrontierEnumerator:
    """Stores the accepted graphs of one size, and the candidates of the next."""

    max_size = MAX_SIZE

    def __init__(self, operations: Operation) -> None:
        self._operations = operations
        self._task_runner: TaskRunner = SerialTaskRunner()
        self._all_graphs = GraphFrontierEnumerator(Operation.VERTEX_DELETION)
        self._level = CanonicalGraphSet(0)
        self._candidates: Ints | None = None

    def set_task_runner(self, task_runner: TaskRunner, /) -> None:
        self._task_runner = task_runner

    def frontier(self, size: int, obstructions: Sequence[Graph], /) -> Iterator[GraphBatch]:
        """Yield all accepted graphs on `size` vertices, up to isomorphism."""
        return self.list_accepted(size, obstructions)

    def list_accepted(self, size: int, obstructions: Sequence[Graph]) -> Iterator[GraphBatch]:
        """Yield all accepted graphs on `size` vertices, up to isomorphism."""
        while self._level.size < size:
            level = CanonicalGraphSet(self._level.size + 1)
            for forms in self._list_next_level(obstructions):
                forms = level.add(forms)
                if level.size < size:
                    yield GraphBatch.create_empty(0, size)
                else:
                    yield to_batch(forms)
            if level.size == size:  # not final: the caller may add obstructions of this size
                return
            self._level, self._candidates = level, None

    def _list_next_level(self, obstructions: Sequence[Graph]) -> Iterator[Ints]:
        size = self._level.size + 1
        if self._candidates is None:
            self._candidates = yield from self._build_candidates(size)
        excluded = compute_forms_of_size(obstructions, size)
        edge_counts, sparser = count_form_edges(self._candidates), CanonicalGraphSet(size)
        for edge_count in range(edge_counts.max(initial=-1) + 1):
            layer = CanonicalGraphSet(size)
            for (forms,) in _split_into_chunks(self._candidates[edge_counts == edge_count]):
                forms = CanonicalGraphSet.from_forms(excluded).add(forms)
                if Operation.EDGE_DELETION in self._operations:
                    forms = layer.add(
                        filter_forms(EDGE_DELETION, sparser.graphs, sparser.slots, forms)
                    )
                yield forms
            sparser = layer

    def _build_candidates(self, size: int) -> Generator[Ints, None, Ints]:
        """Return the graphs on `size` vertices whose smaller reductions are accepted.

        Meanwhile, yield empty arrays, so that the caller can check its budget.
        """
        graphs, no_forms = CanonicalGraphSet(size), np.empty((0, size), dtype=np.int64)
        for forms in self._generate_graphs(size):
            graphs.add(forms)
            if len(graphs.graphs) * 8 * (4 * size + 4) > MAX_BYTES:
                raise BudgetExhaustedError("memory")
            yield no_forms
        operation_flags = self._operations & (SUPPRESSION | CONTRACTION)
        if not operation_flags:
            return graphs.graphs
        shared = int(operation_flags), self._level.graphs, self._level.slots
        parts = [no_forms]
        for part in self._task_runner.map_chunks(
            filter_forms, shared, _split_into_chunks(graphs.graphs)
        ):
            parts.append(cast("Ints", part))
            yield no_forms
        return np.concatenate(parts)

    def _generate_graphs(self, size: int) -> Iterator[Ints]:
        if Operation.CONTRACTION not in self._operations:
            yield from (batch.rows[:, :, 0] for batch in self._all_graphs.list_accepted(size, []))
            return
        yield np.zeros((1, size), dtype=np.int64)  # the edgeless graph is no split
        chunks = _split_into_chunks(self._level.graphs, max(1, 3**12 // 3**size))
        yield from cast("Iterator[Ints]", self._task_runner.map_chunks(list_splits, (), chunks))
