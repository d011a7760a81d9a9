"""Linklessly embeddable graphs, by linear algebra over GF(2).

Put the vertices on a circle in order and let each edge pass over the later ones. Any other
embedding in space differs by crossing changes, and each of those flips the linking number of every
pair of disjoint cycles through its two edges. So there is one unknown for each pair of edges and
one equation for each pair of disjoint cycles. The graph is linkless exactly if all linking numbers
can be made even (Robertson, Seymour and Thomas).

Linking is bilinear. So one cycle of a pair can be taken induced and the shorter, and the other from
a cycle basis of what remains; and only edges outside a spanning forest need unknowns.
"""

import numpy as np
from attrs import frozen

from antichain.plugin_api import Bools, Ints
from antichain_classes.base import GraphClass
from antichain_classes.combinators import Apex
from antichain_classes.search_support import as_int64
from antichain_classes.topology.planar import Planar
from antichain_graphs import Graph, GraphBatch
from antichain_graphs.compiled.polling import poll_interrupts
from antichain_graphs.compiled.vertex_sets import count_induced_edges, eliminate_low_degree_vertices
from antichain_graphs.compiled.words import (
    WORD_BITS,
    clear_lowest_bit,
    count_trailing_zeros,
    jit_no_alloc,
    make_bit,
    make_low_mask,
    popcount,
)
lazy from antichain_classes.large.embeddings import is_linkless

# An equation is a bit vector. Position 0 is its right-hand side; the unknowns follow.


@jit_no_alloc
def _build_spanning_forest(rows: Ints, subgraph_mask: int, parents: Ints, paths: Ints) -> None:
    """Write each vertex's parent (a root is its own) and the mask of its path to the root."""
    unvisited, pending = subgraph_mask, 0
    while unvisited != 0:
        if pending == 0:
            root = count_trailing_zeros(unvisited)
            parents[root], paths[root], pending = root, make_bit(root), make_bit(root)
            unvisited &= ~pending
        vertex = count_trailing_zeros(pending)
        children = rows[vertex] & unvisited
        pending, unvisited = clear_lowest_bit(pending) | children, unvisited & ~children
        while children != 0:
            child = count_trailing_zeros(children)
            children = clear_lowest_bit(children)
            parents[child], paths[child] = vertex, paths[vertex] | make_bit(child)


@jit_no_alloc
def _add_edge_terms(cycle: Ints, u: int, v: int, edge_indices: Ints, equation: Ints) -> None:
    """Add to `equation` the terms that pair the edge uv with each edge of `cycle`."""
    u, v = min(u, v), max(u, v)
    previous = cycle[len(cycle) - 1]
    for index in range(len(cycle)):
        low, high = min(previous, cycle[index]), max(previous, cycle[index])
        previous = cycle[index]
        equation[0] ^= low < u < high < v
        first = min(edge_indices[u, v], edge_indices[low, high])
        second = max(edge_indices[u, v], edge_indices[low, high])
        if first >= 0:
            position = 1 + second * (second - 1) // 2 + first
            equation[position >> 6] ^= make_bit(position)


@jit_no_alloc
def _insert_equation(equation: Ints, basis: Ints, pivots: Ints) -> bool:
    """Reduce `equation` into the echelon `basis`, zeroing it; return False if it becomes 0 = 1."""
    for word in range(len(equation) - 1, -1, -1):
        while equation[word] & (-2 if word == 0 else -1) != 0:
            position = count_trailing_zeros(equation[word] & (-2 if word == 0 else -1))
            row = basis[word * WORD_BITS + position]
            if pivots[word] & make_bit(position) == 0:
                pivots[word] |= make_bit(position)
                for lower in range(word + 1):
                    row[lower] = equation[lower]
            for lower in range(word + 1):
                equation[lower] ^= row[lower]
    return bool(equation[0] == 0)


@jit_no_alloc
def _add_cycle_equations(
    rows: Ints, cycle: Ints, subgraph_mask: int, edge_indices: Ints, forest: Ints, system: Ints
) -> bool:
    """Add the equations of `cycle` with each cycle in `subgraph_mask`; return if consistent."""
    parents, paths = forest[0], forest[1]
    equation, pivots, basis = system[0], system[1], system[2:]
    _build_spanning_forest(rows, subgraph_mask, parents, paths)
    remaining = subgraph_mask
    while remaining != 0:
        u = count_trailing_zeros(remaining)
        remaining = clear_lowest_bit(remaining)
        edge_ends = rows[u] & remaining
        while edge_ends != 0:
            poll_interrupts()
            v = count_trailing_zeros(edge_ends)
            edge_ends = clear_lowest_bit(edge_ends)
            if parents[u] == v or parents[v] == u:
                continue
            _add_edge_terms(cycle, u, v, edge_indices, equation)
            children = paths[u] ^ paths[v]
            while children != 0:
                child = count_trailing_zeros(children)
                _add_edge_terms(cycle, child, parents[child], edge_indices, equation)
                children = clear_lowest_bit(children)
            if not _insert_equation(equation, basis, pivots):
                return False
    return True


@jit_no_alloc
def _is_system_consistent(
    rows: Ints,
    active_mask: int,
    max_cycle_length: int,
    edge_indices: Ints,
    workspace: Ints,
    system: Ints,
) -> bool:
    """Add the equations of each induced cycle of up to `max_cycle_length` vertices.

    Each cycle is enumerated from its lowest vertex. Return False at the first contradiction.
    """
    cycle, choices, allowed, used = workspace[2], workspace[3], workspace[4], workspace[5]
    top, choices[0] = 0, active_mask
    while top >= 0:
        poll_interrupts()
        if choices[top] == 0:
            top -= 1
            continue
        vertex = cycle[top] = count_trailing_zeros(choices[top])
        choices[top] = clear_lowest_bit(choices[top])
        used[top] = make_bit(vertex) | (used[top - 1] if top > 0 else 0)
        if top >= 2 and rows[vertex] & make_bit(cycle[0]) != 0:
            if cycle[1] < vertex and not _add_cycle_equations(
                rows, cycle[: top + 1], active_mask & ~used[top], edge_indices, workspace, system
            ):
                return False
        elif top + 1 < max_cycle_length:
            allowed[top] = (
                active_mask & ~make_low_mask(vertex + 1) if top == 0 else allowed[top - 1]
            )
            allowed[top] &= ~(make_bit(vertex) | (rows[cycle[top - 1]] if top >= 2 else 0))
            choices[top + 1] = rows[vertex] & allowed[top]
            top += 1
    return True


@jit_no_alloc
def _count_equation_words(edge_count: int) -> int:
    """Return the length of an equation for `edge_count` edges outside the spanning forest."""
    return edge_count * (edge_count - 1) // 2 // WORD_BITS + 1


@jit_no_alloc
def _test_batch(
    graphs: Ints,
    sizes: Ints,
    max_cycle_length: int,
    edge_indices: Ints,
    workspace: Ints,
    buffer: Ints,
    answers: Bools,
) -> None:
    for index in range(len(sizes)):
        rows = graphs[index, : sizes[index]]
        # A Y-delta transform preserves membership and non-membership.
        active_mask = eliminate_low_degree_vertices(rows, make_low_mask(sizes[index]), as_int64(3))
        size = popcount(active_mask)
        if (
            size < 6 or count_induced_edges(rows, active_mask) > 4 * size - 10
        ):  # Mader's bound for K6
            answers[index] = size < 6
            continue
        _build_spanning_forest(rows, active_mask, workspace[0], workspace[1])
        count = 0
        for u in range(len(rows)):
            for v in range(u):
                is_non_tree_edge = (
                    rows[u] & make_bit(v) != 0 and workspace[0, u] != v and workspace[0, v] != u
                )
                edge_indices[v, u] = count if is_non_tree_edge else -1
                count += is_non_tree_edge
        word_count = _count_equation_words(count)
        system = buffer[: (2 + word_count * WORD_BITS) * word_count].reshape(
            (2 + word_count * WORD_BITS, word_count)
        )
        for word in range(word_count):
            system[0, word] = system[1, word] = 0
        answers[index] = _is_system_consistent(
            rows, active_mask, min(max_cycle_length, size // 2), edge_indices, workspace, system
        )


def _run_pass(graphs: Ints, sizes: Ints, max_cycle_length: int, answers: Bools) -> None:
    edge_indices = np.empty((WORD_BITS, WORD_BITS), dtype=np.int64)
    workspace = np.empty((6, WORD_BITS), dtype=np.int64)
    # Under 4n edges, in components of at least 5 vertices, leave under 3n + n/5 outside a forest.
    word_count = _count_equation_words(16 * graphs.shape[1] // 5)
    buffer = np.empty((2 + word_count * WORD_BITS) * word_count, dtype=np.int64)
    _test_batch(graphs, sizes, max_cycle_length, edge_indices, workspace, buffer, answers)


# Graphs of up to twice this many vertices have no longer cycle to try.
_FIRST_PASS_CYCLE_LENGTH = 8


@frozen
class Linkless(GraphClass):
    """Graphs that embed in space with no two cycles linked."""

    name = "linkless"

    def _test_small_graphs(self, rows: Ints, sizes: Ints) -> Bools:
        answers = np.empty(len(sizes), dtype=np.bool_)
        _run_pass(rows.copy(), sizes, _FIRST_PASS_CYCLE_LENGTH, answers)
        # There can be very many long induced cycles. Apex graphs are linkless, and skip them.
        undecided_indices = np.flatnonzero(answers & (sizes // 2 > _FIRST_PASS_CYCLE_LENGTH))
        if len(undecided_indices):
            batch = GraphBatch(rows[undecided_indices, :, np.newaxis], sizes[undecided_indices])
            undecided_indices = undecided_indices[~Apex(Planar()).members(batch)]
            final_answers = np.empty(len(undecided_indices), dtype=np.bool_)
            _run_pass(rows[undecided_indices], sizes[undecided_indices], WORD_BITS, final_answers)
            answers[undecided_indices] = final_answers
        return answers

    def _test_large_graph(self, graph: Graph) -> bool:
        return is_linkless(self, graph)
