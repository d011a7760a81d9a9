"""Word-parallel operations on tables with one bit for each vertex mask of a graph on n vertices.

An array of tables has one row of `max(1, 2**n // 64)` words for each graph.
"""

from functools import cache

import numpy as np

from antichain.plugin_api import Bools, Ints


def _pack_bits(bits: Bools) -> Ints:
    padded = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 64)))
    return np.packbits(padded, axis=1, bitorder="little").view("<i8").astype(np.int64)


@cache
def get_size_tables(n: int) -> Ints:
    """Return, for each k from 0 to n + 1, the table of the masks with k vertices."""
    return _pack_bits(np.bitwise_count(np.arange(1 << n)) == np.arange(n + 2)[:, None])


@cache
def _get_vertex_tables(n: int) -> Ints:
    """Return, for each vertex, the table of the masks that contain it."""
    return _pack_bits(np.arange(1 << n) >> np.arange(n)[:, None] & 1 == 1)


def create_full_tables(count: int, n: int) -> Ints:
    """Return `count` tables that hold every mask."""
    return np.tile(np.bitwise_or.reduce(get_size_tables(n)), (count, 1))


def create_singleton_tables(masks: Ints, n: int) -> Ints:
    """Return a table for each of `masks` that holds only that mask."""
    tables = np.zeros((len(masks), max(1, 1 << n >> 6)), dtype=np.int64)
    tables[np.arange(len(masks)), masks >> 6] = 1 << (masks & 63)
    return tables


def create_min_degree_tables(graphs: Ints) -> Ints:
    """Return, for each of `graphs`, the neighbour masks that give a new vertex minimum degree."""
    n, degrees = graphs.shape[1], np.bitwise_count(graphs)
    min_degrees, size_tables = degrees.min(axis=1, initial=n), get_size_tables(n)
    # A mask may exceed the minimum degree by one if it holds every vertex of that degree.
    keys = (degrees == min_degrees[:, None]) @ (1 << np.arange(n)) * (n + 1) + min_degrees
    unique_keys, inverse = np.unique(keys, return_inverse=True)
    required_masks, sizes = np.divmod(unique_keys, n + 1)
    tables = size_tables[sizes + 1]
    for vertex, vertex_table in enumerate(_get_vertex_tables(n)):
        tables[required_masks >> vertex & 1 == 1] &= vertex_table
    tables |= np.bitwise_or.accumulate(size_tables)[sizes]
    result: Ints = tables.take(inverse, axis=0)
    return result


def add_vertex(tables: Ints, n: int, vertex: int) -> Ints:
    """Return the masks that result from adding `vertex` to a mask in `tables` that lacks it."""
    moved = tables << (1 << vertex) if vertex < 6 else _swap_words(tables, vertex)
    result: Ints = moved & _get_vertex_tables(n)[vertex]
    return result


def add_any_vertex(tables: Ints, n: int, first_vertex: int = 0) -> Ints:
    """Return the union of `add_vertex` over the vertices from `first_vertex` on."""
    result = np.zeros_like(tables)
    for vertex in range(first_vertex, n):
        result |= add_vertex(tables, n, vertex)
    return result


def remove_any_vertex(tables: Ints, n: int) -> Ints:
    """Return the masks that result from removing one vertex from a mask in `tables`."""
    result = np.zeros_like(tables)
    for vertex, vertex_table in enumerate(_get_vertex_tables(n)):
        moved = tables >> (1 << vertex) if vertex < 6 else _swap_words(tables, vertex)
        result |= moved & ~vertex_table
    return result


def _swap_words(tables: Ints, vertex: int) -> Ints:
    return tables.take(np.arange(tables.shape[1]) ^ 1 << vertex - 6, axis=1)


def list_masks(tables: Ints) -> tuple[Ints, Ints]:
    """Return the row index and the mask of each set bit in `tables`."""
    word_indices = np.flatnonzero(tables)
    words = tables.ravel()[word_indices].astype("<i8", copy=False)
    bits = np.flatnonzero(np.unpackbits(words.view(np.uint8), bitorder="little").view(np.bool_))
    row_indices, columns = np.divmod(word_indices[bits >> 6], tables.shape[1])
    return row_indices, columns << 6 | bits & 63
