"""Builds the networkx graph of a dense graph without an attribute dictionary for each edge.

Allocating those dictionaries takes most of the conversion, and few functions read them. So the
neighbour dictionaries hold None until a value is first read, and then all receive their values.
"""

import gc
from collections.abc import Callable, Iterator
from typing import Any, cast

import numpy as np
lazy import networkx

from antichain.plugin_api import Ints
from antichain_graphs.networkx_edges import NetworkxGraph

# The methods of `dict` that expose values. Each is wrapped in `_DeferredNeighbours`.
_VALUE_READERS = (
    *("__getitem__", "get", "items", "values", "pop", "popitem", "setdefault", "copy"),
    *("__eq__", "__ne__", "__or__", "__ror__", "__repr__"),
)
_MAX_UNCOLLECTED_ENTRIES = 15_000_000
_uncollected_entry_count = 0


class _Neighbours(dict[int, Any]):
    """A neighbour dictionary with its values. It is pickled and copied as a plain one."""

    __slots__ = ("all_rows",)
    all_rows: list[_Neighbours]

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (), None, None, iter(self.items())


class _DeferredNeighbours(_Neighbours):
    __slots__ = ()

    def __iter__(self) -> Iterator[int]:
        # With this override, `dict(row)` and `update(row)` read through `__getitem__`.
        return dict.__iter__(self)


def _create_attributes(rows: list[_Neighbours]) -> None:
    """Give each edge one dictionary, shared by both directions, and make `rows` ordinary."""
    for row in rows:
        row.__class__ = _Neighbours
        del row.all_rows
    for u, row in enumerate(rows):
        for v, attributes in row.items():
            if attributes is None:
                row[v] = attributes = {}
                if rows[v].get(u, attributes) is None:  # the function may have removed u
                    rows[v][u] = attributes


def _wrap_reader(name: str) -> Callable[..., Any]:
    def read_values(row: _Neighbours, *arguments: object) -> Any:
        for operand in (row, *arguments):
            if isinstance(operand, _DeferredNeighbours):
                _create_attributes(operand.all_rows)
        return getattr(dict, name)(row, *arguments)

    return read_values


for _name in _VALUE_READERS:
    setattr(_DeferredNeighbours, _name, _wrap_reader(_name))


def _collect_garbage_if_due(entry_count: int) -> None:
    """Bound the memory of dead graphs, which are cyclic and too few objects to trigger the GC."""
    global _uncollected_entry_count
    _uncollected_entry_count += entry_count
    if _uncollected_entry_count > _MAX_UNCOLLECTED_ENTRIES:
        _uncollected_entry_count = 0
        gc.collect()


def build_deferred_graph(rows: Ints) -> NetworkxGraph[int]:
    """Return a new `networkx.Graph` on the nodes 0 to n - 1 with the (n, words) bit rows `rows`."""
    _collect_garbage_if_due(len(rows) ** 2)
    graph: NetworkxGraph[int] = networkx.empty_graph(len(rows))
    nodes = np.array(list(graph), dtype=object)  # shares the integer objects
    matrix = np.unpackbits(rows.view(np.uint8), axis=1, count=len(rows), bitorder="little")
    full_row = dict.fromkeys(graph)
    all_rows: list[_Neighbours] = []
    for mask in matrix.view(np.bool_):
        if 3 * np.count_nonzero(mask) > 2 * len(rows):  # copying a dictionary hashes nothing
            row = _DeferredNeighbours(full_row)
            for node in nodes[~mask].tolist():
                del row[node]
        else:
            row = _DeferredNeighbours(dict.fromkeys(nodes[mask].tolist()))
        row.all_rows = all_rows
        all_rows.append(row)
    cast("Any", graph)._adj.update(enumerate(all_rows))
    return graph
