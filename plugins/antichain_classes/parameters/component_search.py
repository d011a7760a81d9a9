"""Runs a compiled search on each component of each graph of a batch."""

from collections.abc import Callable

import numpy as np

from antichain.plugin_api import Ints
from antichain_classes.search_support import YES
from antichain_graphs.compiled.vertex_sets import find_component
from antichain_graphs.compiled.words import jit_no_alloc, make_low_mask


def create_batch_search(
    search_component: Callable[..., int], *workspace_shapes: tuple[int, ...]
) -> Callable[[Ints, Ints, int, int], Ints]:
    """Return a `search_batch` for `BoundedClass._run_search`, for a maximum over components.

    `search_component(rows, component, k, visited, stamp, *workspaces)` is compiled and returns a
    status. `visited` is a hash table, and each workspace has one of `workspace_shapes`.
    """

    @jit_no_alloc
    def search_graphs(
        rows: Ints, sizes: Ints, k: int, visited: Ints, workspaces: tuple[Ints, ...], statuses: Ints
    ) -> None:
        stamp = 0
        for index in range(len(sizes)):
            remaining, statuses[index] = make_low_mask(sizes[index]), YES
            while remaining != 0 and statuses[index] == YES:
                component = find_component(rows[index], remaining)
                remaining &= ~component
                stamp += 1
                statuses[index] = search_component(
                    rows[index], component, k, visited, stamp, *workspaces
                )

    def search_batch(rows: Ints, sizes: Ints, k: int, capacity: int) -> Ints:
        statuses = np.empty(len(sizes), dtype=np.int64)
        workspaces = tuple(np.empty(shape, dtype=np.int64) for shape in workspace_shapes)
        visited = np.zeros((2 * capacity, 2), dtype=np.int64)
        search_graphs(rows, sizes, k, visited, workspaces, statuses)
        return statuses

    return search_batch
