"""The edge-maximal accepted graphs on n vertices, from the level of n - 2 vertices.

A graph is *locally accepted* if its reductions with fewer vertices are accepted. Unless
`needs_sparser_tables`, that property is closed under edge deletion, and fails to imply acceptance
only for the spanning supergraphs of the obstructions on n vertices. These are usually few, so they
are listed, and the frontier is repaired around them.
"""

from collections import defaultdict
from typing import cast

import numpy as np

from antichain.plugin_api import Ints
from antichain_graphs.algorithms.graph_set import ABSENT, CanonicalGraphSet
from antichain_graphs.orders.simple import mask_tables
from antichain_graphs.orders.simple.extension_tables import (
    ADD_EDGE,
    TableIndex,
    filter_tables,
    list_reduction_steps,
    select_masks,
)
from antichain_graphs.orders.simple.levels import (
    Computation,
    Level,
    list_extensions,
    split_into_chunks,
)
from antichain_graphs.orders.simple.rejected_graphs import (
    FORM,
    Items,
    are_locally_accepted,
    create_items,
    expand_items,
)
from antichain_graphs.orders.simple.small_forms import count_form_edges, find_graphs

# Listing this many rejected graphs costs about as much as the complete table of one parent.
_REJECTED_GRAPHS_PER_PARENT = 2


def scan_parents(
    steps: Ints, smaller: Ints, smaller_slots: Ints, smaller_tables: Ints,
    denser: Ints, denser_slots: Ints, denser_tables: Ints, parents: Ints,
) -> Ints:  # fmt: skip
    """Return the tables of `parents` and then their maximal extensions, in one flat array.

    The tables cover only the masks that give the new vertex minimum degree. Adding an edge to the
    parent preserves that, so `denser_tables` accept all but the maximal ones.
    """
    n, index = parents.shape[1], TableIndex(smaller, smaller_slots, smaller_tables)
    tables = mask_tables.create_min_degree_tables(parents)
    undecided = filter_tables(
        steps, index, TableIndex(denser, denser_slots, denser_tables), parents, tables
    )
    rows = np.flatnonzero(undecided.any(axis=1))
    tables |= undecided
    parents, undecided = parents[rows], undecided[rows]
    larger_masks = select_masks(
        steps[steps[:, 0] != ADD_EDGE], index, parents, mask_tables.add_any_vertex(undecided, n)
    )
    forms = list_extensions(parents, undecided & ~mask_tables.remove_any_vertex(larger_masks, n))
    return np.concatenate([tables.ravel(), forms.ravel()])


class IncrementalFrontier:
    """The frontier two sizes above `level`, whose tables must be final.

    Attributes:
        graphs: The frontier, once `scan_layers` has finished.
        parent_count: The number of accepted graphs one size above `level`, likewise.
    """

    def __init__(self, level: Level) -> None:
        self._level = level
        self._steps = list_reduction_steps(level.operations, level.size + 1)
        # The locally accepted graphs that contain an obstruction, by edge count.
        self._rejected = defaultdict[int, CanonicalGraphSet](
            lambda: CanonicalGraphSet(level.size + 2)
        )
        self._obstructions = CanonicalGraphSet(level.size + 2)
        self.graphs, self.parent_count = self._obstructions.graphs, 0

    def scan_layers(self) -> Computation[None]:
        """Find the maximal locally accepted graphs, with two layers of parents in memory."""
        level, n = self._level, self._level.size + 1
        steps = list_reduction_steps(level.operations, n, adds_edges=True)
        denser, maximal = TableIndex.create_empty(n), CanonicalGraphSet(n + 1)
        for edge_count in reversed(level.extension_edge_counts):
            layer = CanonicalGraphSet(n)
            for _ in level.iter_extensions(edge_count, layer):
                level.check_memory(len(denser.graphs) + len(layer.graphs), n)
                yield
            tables = mask_tables.create_full_tables(len(layer.graphs), n)
            results = level.task_runner.map_chunks(
                scan_parents, (steps, *level.index, *denser), split_into_chunks(layer.graphs)
            )
            views = split_into_chunks(layer.graphs, tables)
            for (_, view), result in zip(views, results, strict=True):
                view[:] = result[: view.size].reshape(view.shape)
                maximal.add(result[view.size :].reshape(-1, n + 1))
                yield
            denser = TableIndex(layer.graphs, layer.slots, tables)
            self.parent_count += len(tables)
        self.graphs = maximal.graphs

    def exclude_obstructions(self, obstructions: Ints) -> Computation[bool]:
        """Update `graphs` for `obstructions`: canonical forms of the same size.

        Return False, and leave this object invalid, if complete tables would be cheaper.
        """
        level, obstructions = self._level, self._obstructions.add(obstructions)
        if not len(obstructions):
            return True
        obstructions = obstructions[are_locally_accepted(self._steps, level.index, obstructions)]
        n, edge_counts = level.size + 2, count_form_edges(obstructions)
        maximal = CanonicalGraphSet.from_forms(self.graphs)
        pending: list[Items] = []
        for edge_count in range(n * (n - 1) // 2 + 1):
            seeds = create_items(obstructions[edge_counts == edge_count])
            items = np.concatenate([*pending, self._add_rejected(edge_count, seeds)])
            layers = [self._rejected[edge_count + offset] for offset in (-1, 0, 1)]
            # The densest set grows during the loop, and a task's arguments must not change.
            arrays = [array for layer in layers for array in (layer.graphs, layer.slots)]
            shared, pending = (self._steps, *level.index, *arrays[:-1], arrays[-1].copy()), []
            chunks = split_into_chunks(items)
            for result in level.task_runner.map_chunks(expand_items, shared, chunks):
                is_denser = count_form_edges(result[:, FORM]) > edge_count
                maximal.add(result[~is_denser, FORM])
                pending.append(self._add_rejected(edge_count + 1, cast("Items", result[is_denser])))
                rejected_count = sum(len(layer.graphs) for layer in self._rejected.values())
                if rejected_count > _REJECTED_GRAPHS_PER_PARENT * self.parent_count:
                    return False
                level.check_memory(rejected_count, n, has_tables=False)
                yield
        self.graphs = self._remove_rejected(maximal.graphs)
        return True

    def _add_rejected(self, edge_count: int, items: Items) -> Items:
        """Store the graphs of `items`, which have `edge_count` edges, and return the new items."""
        layer = self._rejected[edge_count]
        previous_count = len(layer.graphs)
        indices, positions = np.unique(layer.insert(items[:, FORM]), return_index=True)
        return items[positions[indices >= previous_count]]

    def _remove_rejected(self, forms: Ints) -> Ints:
        edge_counts, is_kept = count_form_edges(forms), np.ones(len(forms), dtype=np.bool_)
        for edge_count, layer in self._rejected.items():
            rows = np.flatnonzero(edge_counts == edge_count)
            is_kept[rows] = find_graphs(layer.graphs, layer.slots, forms[rows]) == ABSENT
        return forms[is_kept]
