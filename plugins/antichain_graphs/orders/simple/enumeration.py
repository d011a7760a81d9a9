"""Level-wise enumeration of the graphs that contain no obstruction."""

from collections.abc import Iterator, Sequence

import numpy as np

from antichain.plugin_api import Ints, SerialTaskRunner, TaskRunner
from antichain_graphs.algorithms.graph_set import CanonicalGraphSet
from antichain_graphs.graph import Graph, GraphBatch
from antichain_graphs.orders.simple.incremental_frontier import IncrementalFrontier
from antichain_graphs.orders.simple.levels import (
    Computation,
    Level,
    needs_sparser_tables,
)
from antichain_graphs.orders.simple.operations import Operation
from antichain_graphs.orders.simple.small_forms import MAX_SIZE, compute_forms, count_form_edges

_RATIO_GROWTH = 1.2
_SECONDS_PER_REDUCTION, _SECONDS_PER_BIT = 3e-6, 1e-9
# Above a level with fewer graphs, complete tables are as quick as an `IncrementalFrontier`.
_MIN_INCREMENTAL_LEVEL_COUNT = 200
_MAX_BATCH_SIZE = 4096


def compute_forms_of_size(graphs: Sequence[Graph], size: int) -> Ints:
    """Return the canonical forms of those `graphs` that have `size` vertices."""
    rows = [graph.rows[:, 0] for graph in graphs if graph.vertex_count == size]
    return compute_forms(np.array(rows, dtype=np.int64).reshape(-1, size))


def to_batch(forms: Ints) -> GraphBatch:
    """Return a copy of the one-word rows `forms` as a batch."""
    return GraphBatch(forms[:, :, None].copy(), np.full(len(forms), forms.shape[1]))


class GraphFrontierEnumerator:
    """Stores one `Level`, and perhaps the `IncrementalFrontier` two sizes above it.

    `operations` must include vertex deletion.
    """

    max_size = MAX_SIZE

    def __init__(self, operations: Operation) -> None:
        self._operations = operations
        null_graph, table = np.empty((1, 0), dtype=np.int64), np.ones((1, 1), dtype=np.int64)
        self._level = Level(operations, SerialTaskRunner(), null_graph, table)
        self._incremental: IncrementalFrontier | None = None
        self._maximal_forms = null_graph
        self._graph_counts = {0: 1}  # of the accepted graphs, by size

    def set_task_runner(self, task_runner: TaskRunner, /) -> None:
        self._level.task_runner = task_runner

    def frontier(self, size: int, obstructions: Sequence[Graph], /) -> Iterator[GraphBatch]:
        """Yield the edge-maximal accepted graphs on `size` vertices; all, without edge deletion."""
        if size == 0 or Operation.EDGE_DELETION not in self._operations:
            yield from self.list_accepted(size, obstructions)
            return
        for _ in self._update_maximal_forms(size, obstructions):
            yield GraphBatch.create_empty(0, size)
        # Sorting makes the queries independent of how the frontier was computed.
        forms = self._maximal_forms[np.lexsort(self._maximal_forms.T)]
        edge_counts = count_form_edges(forms)
        for edge_count in np.unique(edge_counts):
            layer = forms[edge_counts == edge_count]
            for start in range(0, len(layer), _MAX_BATCH_SIZE):
                yield to_batch(layer[start : start + _MAX_BATCH_SIZE])

    def estimate_cost(self, size: int, /) -> float:
        # An upper estimate, for complete tables on size - 1 vertices and several passes.
        # Each level grows by a factor that itself grows slowly.
        counts, last_size, ratio = self._graph_counts, max(self._graph_counts), 1.0
        if last_size > 0:
            ratio = _RATIO_GROWTH * counts[last_size] / max(1, counts[last_size - 1])
        graph_count = counts[last_size] * ratio ** (size - 1 - last_size)
        return float(graph_count * size * (_SECONDS_PER_REDUCTION + _SECONDS_PER_BIT * 2**size))

    def list_accepted(self, size: int, obstructions: Sequence[Graph]) -> Iterator[GraphBatch]:
        """Yield all accepted graphs on `size` vertices, up to isomorphism."""
        if size == 0:
            return
        for _ in self._advance_level(size - 1, obstructions):
            yield GraphBatch.create_empty(0, size)
        for edge_count in self._level.extension_edge_counts:
            layer = CanonicalGraphSet(size)
            for forms in self._level.iter_extensions(edge_count, layer):
                self._level.check_memory(len(layer.graphs), size, has_tables=False)
                yield to_batch(forms)

    def _update_maximal_forms(self, size: int, obstructions: Sequence[Graph]) -> Computation[None]:
        yield from self._advance_level(size - 2, obstructions)
        if (
            self._level.size == size - 2
            and len(self._level.index.graphs) >= _MIN_INCREMENTAL_LEVEL_COUNT
            and not needs_sparser_tables(self._operations)
        ):
            # It is stored only while it is valid, since the caller may abandon this generator.
            incremental, self._incremental = self._incremental, None
            if incremental is None:
                incremental = IncrementalFrontier(self._level)
                yield from incremental.scan_layers()
                self._graph_counts[size - 1] = incremental.parent_count
            forms = compute_forms_of_size(obstructions, size)
            if (yield from incremental.exclude_obstructions(forms)):
                self._incremental, self._maximal_forms = incremental, incremental.graphs
                return
        yield from self._advance_level(size - 1, obstructions)
        self._maximal_forms = yield from self._level.list_maximal_extensions()

    def _advance_level(self, size: int, obstructions: Sequence[Graph]) -> Computation[None]:
        """Build levels up to `size`, and exclude `obstructions` from their tables."""
        while True:
            forms = compute_forms_of_size(obstructions, self._level.size + 1)
            yield from self._level.exclude_obstructions(forms)
            if self._level.size >= size:
                return
            self._incremental = None
            self._level = yield from self._level.build_next_level()
            self._graph_counts[self._level.size] = len(self._level.index.graphs)
