"""A *level* is the accepted graphs of one size with their complete extension tables.

A *layer* is the graphs of one size and one edge count. Long methods are generators that yield None
between chunks, so that the caller can check its budget. The module's functions are their tasks.
"""

from collections.abc import Generator, Iterator
from typing import cast

import numpy as np
from numpy.typing import NDArray

from antichain.plugin_api import BudgetExhaustedError, Ints, TaskRunner
from antichain_graphs.algorithms.graph_set import ABSENT, CanonicalGraphSet
from antichain_graphs.orders.simple import mask_tables
from antichain_graphs.orders.simple.extension_tables import (
    ADD_EDGE,
    DELETE_EDGE,
    TableIndex,
    list_edge_steps,
    list_reduction_steps,
    select_masks,
)
from antichain_graphs.orders.simple.operations import Operation
from antichain_graphs.orders.simple.small_forms import (
    append_vertex,
    compute_forms,
    count_form_edges,
    find_graphs,
    split_off_vertex,
)

MAX_BYTES = 4 << 30

type Computation[R] = Generator[None, None, R]


def split_into_chunks[A: NDArray[np.generic]](
    graphs: A, *tables: A, max_count: int = 2048
) -> list[tuple[A, ...]]:
    """Return views of up to `max_count` rows of `graphs` and `tables`: under a second's work."""
    chunk_size = min(max_count, (1 << 22) >> graphs.shape[-1])
    return [
        tuple(cast("A", array[start : start + chunk_size]) for array in (graphs, *tables))
        for start in range(0, len(graphs), chunk_size)
    ]


def needs_sparser_tables(operations: Operation) -> bool:
    """Return whether a graph can contain a smaller obstruction that no smaller reduction contains.

    In the topological minor order, extra edges can hide the vertices that must be suppressed.
    """
    return (
        Operation.SUPPRESSION | Operation.EDGE_DELETION in operations
        and Operation.CONTRACTION not in operations
    )


def list_extensions(parents: Ints, tables: Ints) -> Ints:
    """Return the canonical form of the extension by each mask in `tables`, with repetitions."""
    row_indices, masks = mask_tables.list_masks(tables)
    return compute_forms(append_vertex(parents[row_indices], masks))


def list_layer_forms(edge_count: int, parents: Ints, tables: Ints) -> NDArray[np.uint16]:
    """Return the extensions with `edge_count` edges whose new vertex has minimum degree."""
    sizes = edge_count - count_form_edges(parents)
    tables = tables & mask_tables.get_size_tables(parents.shape[1])[sizes]
    tables &= mask_tables.create_min_degree_tables(parents)
    return list_extensions(parents, tables).astype(np.uint16)


def build_tables(steps: Ints, graphs: Ints, slots: Ints, tables: Ints, parents: Ints) -> Ints:
    """Return the masks of `parents` that pass `steps` on the smaller `graphs`."""
    candidates = mask_tables.create_full_tables(*parents.shape)
    return select_masks(steps, TableIndex(graphs, slots, tables), parents, candidates)


def find_rejected_supergraphs(
    sparser: Ints, slots: Ints, sparser_tables: Ints, parents: Ints, tables: Ints
) -> Ints:
    """Return the masks in `tables` whose extension is rejected after deleting edges."""
    n, index = parents.shape[1], TableIndex(sparser, slots, sparser_tables)
    rejected = ~select_masks(list_edge_steps(DELETE_EDGE, n), index, parents, tables)
    for vertex in range(n):
        rejected |= mask_tables.add_vertex(rejected, n, vertex)
    return tables & rejected


def list_maximal_forms(
    denser: Ints, slots: Ints, denser_tables: Ints, parents: Ints, tables: Ints
) -> Ints:
    """Return the edge-maximal accepted extensions whose new vertex has minimum degree."""
    n, index = parents.shape[1], TableIndex(denser, slots, denser_tables)
    candidates = tables & mask_tables.create_min_degree_tables(parents)
    candidates &= ~mask_tables.remove_any_vertex(tables, n)
    return list_extensions(
        parents, select_masks(list_edge_steps(ADD_EDGE, n), index, parents, candidates)
    )


class Level:
    """The accepted `graphs` of one size, sorted by edge count, with their complete `tables`."""

    def __init__(
        self, operations: Operation, task_runner: TaskRunner, graphs: Ints, tables: Ints
    ) -> None:
        self.operations, self.task_runner = operations, task_runner
        self.size: int = graphs.shape[1]
        self.index = TableIndex.from_forms(graphs, tables)
        self._edge_counts = count_form_edges(graphs)
        self._max_edge_count = int(self._edge_counts.max(initial=-1))
        self._excluded = CanonicalGraphSet(self.size + 1)

    @property
    def extension_edge_counts(self) -> range:
        """A range that holds the edge count of each accepted extension."""
        return range(self._max_edge_count + self.size + 1)

    def check_memory(self, graph_count: int, n: int, *, has_tables: bool = True) -> None:
        """Raise `BudgetExhaustedError` if this level and `graph_count` graphs exceed `MAX_BYTES`.

        Those graphs have `n` vertices, and extension tables if `has_tables`.
        """
        word_count = graph_count * (has_tables * (1 << n >> 6) + 2 * n + 4)
        if 8 * word_count + sum(array.nbytes for array in self.index) > MAX_BYTES:
            raise BudgetExhaustedError("memory")

    def iter_extensions(self, edge_count: int, layer: CanonicalGraphSet) -> Iterator[Ints]:
        """Add the accepted extensions with `edge_count` edges to `layer`; yield the new ones."""
        max_min_degree = min(self.size, 2 * edge_count // (self.size + 1))
        chunks = split_into_chunks(*self._get_layers(edge_count - max_min_degree, edge_count))
        for forms in self.task_runner.map_chunks(list_layer_forms, (edge_count,), chunks):
            yield layer.add(forms)

    def build_next_level(self) -> Computation[Level]:
        """Return the level of the accepted extensions, with no obstruction excluded yet."""
        n, layers = self.size + 1, [np.empty((0, self.size + 1), dtype=np.int64)]
        for edge_count in self.extension_edge_counts:
            layer = CanonicalGraphSet(n)
            for _ in self.iter_extensions(edge_count, layer):
                self.check_memory(sum(map(len, layers)) + len(layer.graphs), n)
                yield
            layers.append(layer.graphs)
        graphs = np.concatenate(layers)
        layers.clear()
        tables = mask_tables.create_full_tables(len(graphs), n)
        shared = (list_reduction_steps(self.operations, n), *self.index)
        results = self.task_runner.map_chunks(build_tables, shared, split_into_chunks(graphs))
        for (_, view), result in zip(split_into_chunks(graphs, tables), results, strict=True):
            view[:] = result
            yield
        level = Level(self.operations, self.task_runner, graphs, tables)
        if needs_sparser_tables(self.operations):
            yield from level._exclude_supergraphs(0)
        return level

    def exclude_obstructions(self, obstructions: Ints) -> Computation[None]:
        """Update the tables for `obstructions`: canonical forms with one more vertex."""
        new_forms = self._excluded.add(obstructions)
        if not len(new_forms):
            return
        for (forms,) in split_into_chunks(new_forms, max_count=32):
            for vertex in range(self.size + 1):
                self._exclude_extensions(*split_off_vertex(forms, vertex))
            yield
        if Operation.EDGE_DELETION in self.operations:
            max_degrees = np.bitwise_count(new_forms).max(axis=1)
            min_edge_count = int((count_form_edges(new_forms) - max_degrees).min())
            yield from self._exclude_supergraphs(min_edge_count)

    def list_maximal_extensions(self) -> Computation[Ints]:
        """Return the edge-maximal accepted extensions."""
        maximal = CanonicalGraphSet(self.size + 1)
        for edge_count in range(self._max_edge_count + 1):
            denser = TableIndex.from_forms(*self._get_layers(edge_count + 1, edge_count + 1))
            chunks = split_into_chunks(*self._get_layers(edge_count, edge_count))
            for forms in self.task_runner.map_chunks(list_maximal_forms, (*denser,), chunks):
                maximal.add(forms)
                yield
        return maximal.graphs

    def _get_layers(self, min_edge_count: int, max_edge_count: int) -> tuple[Ints, Ints]:
        """Return views of the graphs with edge counts in the closed range, and of their tables."""
        start, end = self._edge_counts.searchsorted([min_edge_count, max_edge_count + 1])
        return self.index.graphs[start:end], self.index.tables[start:end]

    def _exclude_extensions(self, parents: Ints, masks: Ints) -> None:
        """Clear the masks of `parents` that give an excluded graph and have the size of `masks`."""
        graphs, slots, tables = self.index
        indices = find_graphs(graphs, slots, parents)
        indices, sizes = indices[indices != ABSENT], np.bitwise_count(masks[indices != ABSENT])
        candidates = tables[indices] & mask_tables.get_size_tables(self.size)[sizes]
        positions, masks = mask_tables.list_masks(candidates)
        rows = indices[positions]
        extensions = append_vertex(graphs[rows], masks)
        is_excluded = find_graphs(self._excluded.graphs, self._excluded.slots, extensions) != ABSENT
        rows, masks = rows[is_excluded], masks[is_excluded]
        np.bitwise_and.at(tables, (rows, masks >> 6), ~(1 << (masks & 63)))

    def _exclude_supergraphs(self, min_edge_count: int) -> Computation[None]:
        for edge_count in range(min_edge_count, self._max_edge_count + 1):
            sparser = TableIndex.from_forms(*self._get_layers(edge_count - 1, edge_count - 1))
            chunks = split_into_chunks(*self._get_layers(edge_count, edge_count))
            results = self.task_runner.map_chunks(find_rejected_supergraphs, (*sparser,), chunks)
            for (_, view), rejected in zip(chunks, results, strict=True):
                view ^= cast("Ints", rejected)
                yield
