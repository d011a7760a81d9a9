"""Lists the locally accepted graphs that contain an obstruction with the same vertex count.

They are reached from the obstructions by adding one edge at a time. Each comes as an *item*: its
canonical form, and in one labelling its rows and two edge sets. The sets bound which edges are
*addable* (the result is locally accepted) and which are *critical* (deleting one leaves an accepted
graph). Both only shrink as edges are added, so an item inherits them from its subgraph.
"""

import numpy as np
from numpy.typing import NDArray

from antichain.plugin_api import Bools, Ints
from antichain_graphs.algorithms.graph_set import ABSENT, CanonicalGraphSet
from antichain_graphs.orders.simple import mask_tables
from antichain_graphs.orders.simple.extension_tables import DELETE_VERTEX, TableIndex, select_masks
from antichain_graphs.orders.simple.small_forms import append_vertex, find_graphs, split_off_vertex

FORM, GRAPH, ADDABLE, CRITICAL = range(4)

type Items = NDArray[np.uint16]  # of shape (count, 4, vertex count)
type SetArrays = tuple[Ints, Ints]  # the `graphs` and `slots` of a `CanonicalGraphSet`


def create_items(forms: Ints) -> Items:
    """Return items for `forms`, in which any edge may be addable or critical."""
    n = forms.shape[1]
    complement = forms ^ ((1 << n) - 1 ^ 1 << np.arange(n))
    return np.stack([forms, forms, complement, forms], axis=1).astype(np.uint16)


def are_locally_accepted(steps: Ints, index: TableIndex, forms: Ints) -> Bools:
    """Return whether `index` accepts all the smaller reductions of each of `forms`."""
    last = forms.shape[1] - 1
    answers = np.ones(len(forms), dtype=np.bool_)
    # `steps` cover every reduction but the deletion of the vertex that is split off.
    for vertex, vertex_steps in (
        (last, steps),
        (0, np.array([[DELETE_VERTEX, last - 1, last - 1]])),
    ):
        parents, masks = split_off_vertex(forms[answers], vertex)
        tables = mask_tables.create_singleton_tables(masks, last)
        answers[answers.copy()] = select_masks(vertex_steps, index, parents, tables).any(axis=1)
    return answers


def _list_edges(graphs: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the graph index and the endpoints of each edge in `graphs`."""
    n = graphs.shape[1]
    lower_rows = (graphs & (1 << np.arange(n)) - 1).astype("<u2")
    bits = np.unpackbits(lower_rows.view(np.uint8), bitorder="little").view(np.bool_)
    positions = np.flatnonzero(bits)
    sources, u = np.divmod(positions >> 4, n)
    return sources, u, positions & 15


def _toggle_edges(graphs: Ints, sources: Ints, u: Ints, v: Ints) -> Ints:
    """Return a copy of the graph at each of `sources`, with its edge uv added or deleted."""
    results, rows = graphs.take(sources, axis=0), np.arange(len(sources))
    results[rows, u] ^= 1 << v
    results[rows, v] ^= 1 << u
    return results


def _collect_edges(shape: tuple[int, ...], sources: Ints, u: Ints, v: Ints) -> Ints:
    """Return the graphs that `_list_edges` describes."""
    graphs = np.zeros(shape, dtype=np.int64)
    np.add.at(graphs.ravel(), sources * shape[1] + u, 1 << v)
    np.add.at(graphs.ravel(), sources * shape[1] + v, 1 << u)
    return graphs


def _select_maximal(steps: Ints, index: TableIndex, rejected: SetArrays, forms: Ints) -> Ints:
    """Return the `forms` whose locally accepted one-edge supergraphs are all in `rejected`."""
    n = forms.shape[1] - 1
    for vertex in range(n):
        parents, masks = split_off_vertex(forms, vertex)
        tables = mask_tables.create_singleton_tables(masks, n)
        tables = select_masks(steps, index, parents, mask_tables.add_any_vertex(tables, n, vertex))
        sources, masks = mask_tables.list_masks(tables)
        is_accepted = find_graphs(*rejected, append_vertex(parents[sources], masks)) == ABSENT
        forms = np.delete(forms, sources[is_accepted], axis=0)
    return forms


def _drop_covered(
    rejected: SetArrays, graphs: Ints, addable: Ints, sources: Ints, u: Ints, v: Ints
) -> Ints:
    """Return the indices of the deletions uv that stay below `rejected` with each addable edge."""
    edge_sources, added_u, added_v = _list_edges(addable)
    supergraphs = _toggle_edges(graphs, edge_sources, added_u, added_v)
    cursors = edge_sources.searchsorted(np.arange(len(graphs) + 1))
    cursors, stops = cursors[sources], cursors[sources + 1]
    is_kept, pending = np.ones(len(sources), dtype=np.bool_), np.flatnonzero(cursors < stops)
    while len(pending):
        swapped = _toggle_edges(supergraphs, cursors[pending], u[pending], v[pending])
        is_kept[pending] = find_graphs(*rejected, swapped) != ABSENT
        cursors[pending] += 1
        pending = pending[is_kept[pending] & (cursors[pending] < stops[pending])]
    return np.flatnonzero(is_kept)


def expand_items(
    steps: Ints, smaller: Ints, slots: Ints, tables: Ints, sparser: Ints, sparser_slots: Ints,
    current: Ints, current_slots: Ints, denser: Ints, denser_slots: Ints, items: Items,
) -> Items:  # fmt: skip
    """Return items for the new rejected supergraphs of `items`, and for their maximal subgraphs.

    `sparser` and `current` hold all the rejected graphs with one edge fewer than `items`, and with
    as many. `denser` holds those known with one edge more.
    """
    index, rejected = TableIndex(smaller, slots, tables), (current, current_slots)
    graphs, addable, critical = (
        items[:, row].astype(np.int64) for row in (GRAPH, ADDABLE, CRITICAL)
    )

    sources, u, v = _list_edges(addable)
    forms = _toggle_edges(graphs, sources, u, v)
    is_addable = find_graphs(denser, denser_slots, forms) != ABSENT
    unknown, distinct = np.flatnonzero(~is_addable), CanonicalGraphSet(graphs.shape[1])
    form_indices = distinct.insert(forms[unknown])
    is_accepted = are_locally_accepted(steps, index, distinct.graphs)
    is_addable[unknown] = is_accepted[form_indices]
    addable = _collect_edges(graphs.shape, sources[is_addable], u[is_addable], v[is_addable])
    new = unknown[np.unique(form_indices, return_index=True)[1][is_accepted]]
    new_edges = sources[new], u[new], v[new]

    sources, u, v = _list_edges(critical)
    subgraphs = _toggle_edges(graphs, sources, u, v)
    is_critical = find_graphs(sparser, sparser_slots, subgraphs) == ABSENT
    edges = sources[is_critical], u[is_critical], v[is_critical]
    critical = _collect_edges(graphs.shape, *edges)
    subgraphs = subgraphs[is_critical][_drop_covered(rejected, graphs, addable, *edges)]
    maximal = _select_maximal(
        steps, index, rejected, CanonicalGraphSet.from_forms(subgraphs).graphs
    )

    new_rows = [forms[new], _toggle_edges(graphs, *new_edges), _toggle_edges(addable, *new_edges)]
    new_items = np.stack([*new_rows, critical[new_edges[0]]], axis=1).astype(np.uint16)
    return np.concatenate([new_items, create_items(maximal)])
