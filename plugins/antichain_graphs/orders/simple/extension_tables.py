"""Tables of the one-vertex extensions of a small graph that contain no obstruction.

Each accepted graph P, a *parent*, has a table with one bit for each mask S of its vertices: whether
P with a new vertex joined to S is accepted. A reduction of that graph is a reduction of P with a
new vertex, so the tables of P's reductions decide it. That takes one canonical form for each
reduction of P, however many masks there are, and no containment search.
"""

from functools import cache
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from antichain.plugin_api import Ints
from antichain_graphs.algorithms.graph_set import ABSENT, CanonicalGraphSet
from antichain_graphs.compiled.words import (
    clear_lowest_bit,
    count_trailing_zeros,
    jit_no_alloc,
    make_bit,
    popcount,
)
from antichain_graphs.orders.simple.mask_tables import create_full_tables
from antichain_graphs.orders.simple.operations import Operation
from antichain_graphs.orders.simple.small_forms import (
    MAX_SIZE,
    ROWS,
    Buffers,
    create_buffers,
    find_graph,
    map_mask,
)

# A step is a row (kind, u, v) with u <= v. It edits the parent, and reads the result's table.
# With u = v, CONTRACT and SUPPRESS merge u into the new vertex if adjacent, and else delete u.
# ADD_EDGE accepts the masks that the table holds; the others reject the masks that it lacks.
DELETE_VERTEX, CONTRACT, SUPPRESS, DELETE_EDGE, ADD_EDGE = range(5)


class TableIndex(NamedTuple):
    """The `graphs` and `slots` of a `CanonicalGraphSet`, with a table for each graph."""

    graphs: Ints
    slots: Ints
    tables: Ints

    @classmethod
    def from_forms(cls, forms: Ints, tables: Ints) -> Self:
        """Index the distinct `forms`."""
        return cls(forms, CanonicalGraphSet.from_forms(forms).slots, tables)

    @classmethod
    def create_empty(cls, n: int) -> Self:
        return cls.from_forms(np.empty((0, n), dtype=np.int64), create_full_tables(0, n))


def _to_steps(steps: list[tuple[int, int, int]]) -> Ints:
    def get_rank(step: tuple[int, int, int]) -> tuple[bool, int]:
        # Vertices are sorted by degree, and edits at those of low degree decide the most masks.
        kind, u, v = step
        return kind != DELETE_VERTEX, u + v + 4 * (u == v)

    steps = sorted(steps, key=get_rank)
    return np.array(steps, dtype=np.int64).reshape(-1, 3)


@cache
def list_edge_steps(kind: int, n: int) -> Ints:
    """Return a step of `kind` for each pair of `n` vertices."""
    return _to_steps([(kind, u, v) for u, v in combinations(range(n), 2)])


@cache
def list_reduction_steps(operations: Operation, n: int, *, adds_edges: bool = False) -> Ints:
    """Return the steps that remove one of `n` vertices, and ADD_EDGE steps if `adds_edges`."""
    pairs, steps = list(combinations(range(n), 2)), []
    # With edge deletion, deleting a vertex is below contracting it into the new one.
    if Operation.CONTRACTION | Operation.EDGE_DELETION not in operations:
        steps += [(DELETE_VERTEX, u, u) for u in range(n)]
    if operations & (Operation.CONTRACTION | Operation.SUPPRESSION):
        kind = CONTRACT if Operation.CONTRACTION in operations else SUPPRESS
        steps += [(kind, u, v) for u, v in pairs] + [(kind, u, u) for u in range(n)]
    return _to_steps(steps + [(ADD_EDGE, u, v) for u, v in pairs if adds_edges])


@jit_no_alloc
def _replace_vertex(mask: int, vertex: int, replacement_mask: int) -> int:
    """Replace `vertex` in `mask`, if present, with `replacement_mask`. Later vertices move down."""
    mask |= replacement_mask & -(mask >> vertex & 1)
    lower_mask = make_bit(vertex) - 1
    return mask & lower_mask | mask >> 1 & ~lower_mask


@jit_no_alloc
def _run_step(
    buffers: Buffers, kind: int, u: int, v: int, index: tuple[Ints, Ints, Ints], parent: Ints,
    covered: Ints, masks: Ints, mask_count: int,
) -> int:  # fmt: skip
    """Remove from `masks` those that the step decides, and return how many remain."""
    graphs, slots, tables = index
    scratch = buffers[3]
    if kind == SUPPRESS and u != v and min(popcount(parent[u]), popcount(parent[v])) > 2:
        return mask_count
    removed = v if kind < DELETE_EDGE else MAX_SIZE
    replacement_mask = make_bit(u) if u != v else 0
    for vertex in range(graphs.shape[1]):
        row = parent[vertex + (vertex >= removed)]
        scratch[ROWS + vertex] = _replace_vertex(row, removed, replacement_mask)
    if kind >= DELETE_EDGE:
        scratch[ROWS + u] ^= make_bit(v)
        scratch[ROWS + v] ^= make_bit(u)
    elif u != v:
        scratch[ROWS + u] = _replace_vertex((parent[u] | parent[v]) & ~make_bit(u), v, 0)
    elif kind != DELETE_VERTEX:
        replacement_mask = parent[u]
    found = find_graph(buffers, graphs, slots)
    if found == ABSENT:
        return mask_count if kind == ADD_EDGE else 0
    remaining_count = 0
    for position in range(mask_count):
        mask = masks[position]
        image = map_mask(scratch, _replace_vertex(mask, removed, replacement_mask)) & 0xFFFF
        is_remaining = tables[found, image >> 6] >> (image & 63) & 1
        if kind == ADD_EDGE:
            covered[mask >> 6] |= is_remaining << (mask & 63)
            is_remaining ^= 1
        elif kind == SUPPRESS:
            other_degree = popcount(mask) if u == v else popcount(parent[v]) + (mask >> v & 1)
            is_remaining |= (popcount(parent[u]) + (mask >> u & 1) != 2) & (other_degree != 2)
        masks[remaining_count] = mask
        remaining_count += is_remaining
    return remaining_count


@jit_no_alloc
def _run_steps(
    buffers: Buffers, steps: Ints, smaller: tuple[Ints, Ints, Ints],
    adjacent: tuple[Ints, Ints, Ints], parents: Ints, tables: Ints, undecided: Ints, masks: Ints,
) -> None:  # fmt: skip
    for row in range(len(parents)):
        parent, table, mask_count = parents[row], tables[row], 0
        for column in range(len(table)):
            word, table[column] = table[column], 0
            while word != 0:
                masks[mask_count] = column << 6 | count_trailing_zeros(word)
                word, mask_count = clear_lowest_bit(word), mask_count + 1
        for step in range(len(steps)):
            if mask_count == 0:
                break
            kind, u, v = steps[step, 0], steps[step, 1], steps[step, 2]
            if u == v or (parent[u] >> v & 1) != (kind == ADD_EDGE):
                index = smaller if kind < DELETE_EDGE else adjacent
                mask_count = _run_step(buffers, kind, u, v, index, parent, table, masks, mask_count)
        for position in range(mask_count):
            undecided[row, masks[position] >> 6] |= make_bit(masks[position])


def filter_tables(
    steps: Ints, smaller: TableIndex, adjacent: TableIndex, parents: Ints, tables: Ints
) -> Ints:
    """Keep only the masks in `tables` that `steps` accept. Return those that no step decides.

    Steps that remove a vertex read `smaller`, and those that add or delete an edge read `adjacent`.
    A parent's steps stop once all its masks are decided.
    """
    undecided, masks = np.zeros_like(tables), np.empty(1 << parents.shape[1], dtype=np.int64)
    _run_steps(create_buffers(), steps, smaller, adjacent, parents, tables, undecided, masks)
    return undecided


def select_masks(steps: Ints, index: TableIndex, parents: Ints, tables: Ints) -> Ints:
    """Return the masks in `tables` that none of `steps` decides, when all of them read `index`."""
    return filter_tables(steps, index, index, parents, tables.copy())
