"""Exhaustive tests of width parameters for `confirm.py`. They share no code with antichain."""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

TREEWIDTH, PATHWIDTH, CUTWIDTH = range(3)


def pack_rows(matrices):
    """Return one neighbour mask for each row of the adjacency `matrices`."""
    return (matrices > 0) @ (1 << np.arange(matrices.shape[-1]))


@njit
def count_bits(mask):
    count = 0
    while mask:
        mask, count = mask & mask - 1, count + 1
    return count


@njit(_nrt=False)
def explore_component(rows, start, allowed):
    """Return the vertices that `start` reaches through `allowed`, and their other neighbours."""
    component, pending, neighbours = 0, 1 << start, 0
    while pending:
        component |= pending & -pending
        neighbours |= rows[trailing_zeros(pending)]
        pending = neighbours & allowed & ~component
    return component, neighbours & ~component


@njit(_nrt=False)
def compute_cost(parameter, matrix, rows, prefix, vertex):
    """Return the width at `vertex` of an order in which it follows the set `prefix`."""
    if parameter == TREEWIDTH:
        return count_bits(explore_component(rows, vertex, prefix)[1])
    inside, neighbours, cut_size = prefix | 1 << vertex, 0, 0
    for u in range(len(rows)):
        outside = rows[u] & ~inside if inside >> u & 1 else 0
        neighbours |= outside
        while outside:
            cut_size, outside = cut_size + matrix[u, trailing_zeros(outside)], outside & outside - 1
    return cut_size if parameter == CUTWIDTH else count_bits(neighbours)


@njit
def has_vertex_order(parameter, k, matrix, rows, component):
    """Search the prefixes of the orders of `component` with width at most `k`, cheapest first."""
    stack, seen, costs = [0], {0}, np.empty(len(rows), np.int64)
    while stack:
        prefix = stack.pop()
        if prefix == component:
            return True
        for vertex in range(len(rows)):
            is_next = (component & ~prefix) >> vertex & 1
            costs[vertex] = compute_cost(parameter, matrix, rows, prefix, vertex) if is_next else -1
        for cost in range(k, -1, -1):
            for vertex in range(len(rows)):
                if costs[vertex] == cost and prefix | 1 << vertex not in seen:
                    seen.add(prefix | 1 << vertex)
                    stack.append(prefix | 1 << vertex)
    return False


@njit
def _have_vertex_orders(parameter, k, matrices, graphs):
    answers = np.ones(len(graphs), np.bool_)
    for index, rows in enumerate(graphs):
        remaining = (1 << len(rows)) - 1
        while remaining and answers[index]:
            component = explore_component(rows, trailing_zeros(remaining), remaining)[0]
            answers[index] = has_vertex_order(parameter, k, matrices[index], rows, component)
            remaining &= ~component
    return answers


def are_width_at_most(parameter, k, matrices):
    return _have_vertex_orders(parameter, k, matrices, pack_rows(matrices))


@njit(_nrt=False)
def is_treedepth_at_most(k, rows, vertices):
    while vertices:
        component = roots = explore_component(rows, trailing_zeros(vertices), vertices)[0]
        vertices &= ~component
        if count_bits(component) > k:
            while roots and not (
                k > 1 and is_treedepth_at_most(k - 1, rows, component & ~(roots & -roots))
            ):
                roots &= roots - 1
            if not roots:
                return False
    return True


def are_treedepth_at_most(k, matrices):
    vertices = (1 << matrices.shape[1]) - 1
    return [is_treedepth_at_most(k, rows, vertices) for rows in pack_rows(matrices)]


def is_branchwidth_at_most(k, matrix):
    """Build each edge set with at most `k` boundary vertices from two smaller ones."""
    edges = np.argwhere(np.triu(matrix)).tolist()
    stars = [sum(1 << i for i, edge in enumerate(edges) if v in edge) for v in range(len(matrix))]

    def is_narrow(edge_set):
        return sum(0 != star & edge_set != star for star in stars) <= k

    edge_sets = list(filter(is_narrow, (1 << index for index in range(len(edges)))))
    seen = set(edge_sets)
    for index, first in enumerate(edge_sets):
        unions = {first | second for second in edge_sets[:index] if not first & second} - seen
        seen |= unions
        edge_sets += filter(is_narrow, unions)
    return not edges or (1 << len(edges)) - 1 in seen
