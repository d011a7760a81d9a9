"""The width, depth and deletion parameters of graphs above 64 vertices."""

from collections.abc import Iterable
from itertools import combinations

import attrs

from antichain_classes.base import BoundedClass
from antichain_classes.large.adjacency_sets import (
    Adjacency,
    build_adjacency,
    convert_to_graph,
    count_edges,
    delete_vertex,
    eliminate_vertices,
    induce_subgraph,
    list_blocks,
    list_components,
)
from antichain_classes.large.parts import are_all_members, is_sum_at_most, is_too_dense
from antichain_graphs import Graph
from antichain_graphs.compiled.words import WORD_BITS

# Eliminating a vertex takes time quadratic in its degree.
_MAX_ELIMINATION_DEGREE = 32


def _has_greedy_elimination_order(part: Adjacency, k: int) -> bool:
    remaining = eliminate_vertices(induce_subgraph(part, part), min(k, _MAX_ELIMINATION_DEGREE))
    return len(remaining) <= k + 1


def is_treewidth_at_most(test: BoundedClass, graph: Graph) -> bool:
    if is_too_dense(graph, test.k):
        return False
    adjacency = build_adjacency(graph)

    def is_almost_clique(neighbours: set[int]) -> bool:
        missing = [{u, v} for u, v in combinations(neighbours, 2) if v not in adjacency[u]]
        return not missing or bool(set.intersection(*missing))

    eliminate_vertices(adjacency, min(test.k, _MAX_ELIMINATION_DEGREE), is_almost_clique)
    if test.k <= 2:  # the reductions are complete
        return not adjacency
    return are_all_members(
        test, list_blocks(adjacency), lambda part: _has_greedy_elimination_order(part, test.k)
    )


def is_branchwidth_at_most(test: BoundedClass, graph: Graph) -> bool:
    """Return whether `graph` has branchwidth at most `test.k`, which must be at least 3."""
    return not is_too_dense(graph, 3 * test.k // 2) and are_all_members(
        test,
        list_blocks(eliminate_vertices(build_adjacency(graph), 2)),
        lambda part: _has_greedy_elimination_order(part, test.k - 1),
    )


def _find_farthest_vertex(part: Adjacency, start: int) -> int:
    order, visited = [start], {start}
    for vertex in order:
        order += part[vertex] - visited
        visited |= part[vertex]
    return order[-1]


def _has_greedy_layout(part: Adjacency, k: int) -> bool:
    """Return whether a greedy layout from a peripheral vertex has vertex separation at most `k`."""
    unvisited = induce_subgraph(part, part)
    start = _find_farthest_vertex(part, next(iter(part)))
    # Maps each border vertex to its unvisited neighbours.
    border = {start: delete_vertex(unvisited, start)}
    while 0 < len(border) <= k:
        vertex = min(border, key=lambda vertex: len(border[vertex]))
        if border[vertex]:
            candidates = border[vertex]
            # Taking the minimum at a vertex of high degree would cost quadratic time.
            has_few_candidates = len(candidates) <= WORD_BITS
            next_vertex = (
                min(candidates, key=lambda other: len(unvisited[other]))
                if has_few_candidates
                else candidates.pop()
            )
            for neighbours in border.values():
                neighbours.discard(next_vertex)
            border[next_vertex] = delete_vertex(unvisited, next_vertex)
        for finished_vertex in [vertex for vertex, neighbours in border.items() if not neighbours]:
            del border[finished_vertex]
    return not border


def is_pathwidth_at_most(test: BoundedClass, graph: Graph) -> bool:
    if is_too_dense(graph, test.k):
        return False
    adjacency = build_adjacency(graph)
    # A second leaf at a vertex does not change the pathwidth.
    for vertex in list(adjacency):
        leaves = [other for other in adjacency.get(vertex, ()) if len(adjacency[other]) == 1]
        for leaf in leaves[1:]:
            delete_vertex(adjacency, leaf)
    return are_all_members(
        test, list_components(adjacency), lambda part: _has_greedy_layout(part, test.k)
    )


def _select_separator_vertex(part: Adjacency) -> int:
    """Return the centre of a tree, or a vertex of maximum degree of another connected graph."""
    if count_edges(part) >= len(part):
        return max(part, key=lambda vertex: len(part[vertex]))
    subtree = induce_subgraph(part, part)
    leaves = [vertex for vertex in subtree if len(subtree[vertex]) == 1]
    for leaf in leaves:
        leaves += [other for other in delete_vertex(subtree, leaf) if len(subtree[other]) == 1]
    return leaves[-1]


def _split_at_separator(part: Adjacency) -> list[Adjacency]:
    return list_components(induce_subgraph(part, part.keys() - {_select_separator_vertex(part)}))


def is_treedepth_at_most(test: BoundedClass, graph: Graph) -> bool:
    def has_greedy_decomposition(part: Adjacency) -> bool:
        parts = [part]
        for depth in range(test.k - 1, max(0, test.k - WORD_BITS), -1):
            children = [child for parent in parts for child in _split_at_separator(parent)]
            small_graphs = [
                convert_to_graph(child) for child in children if depth < len(child) <= WORD_BITS
            ]
            if not attrs.evolve(test, k=depth).members(small_graphs).all():
                return False
            parts = [child for child in children if len(child) > max(WORD_BITS, depth)]
            if not parts:
                return True
        return False

    if test.k == 0 or is_too_dense(graph, test.k - 1):
        return False
    parts = [part for part in list_components(build_adjacency(graph)) if len(part) > test.k]
    # A path of 2**k vertices has treedepth k + 1.
    return all(
        _find_long_path_length(part).bit_length() <= test.k for part in parts
    ) and are_all_members(test, parts, has_greedy_decomposition)


def _find_long_path_length(part: Adjacency) -> int:
    """Return the vertex count of a long path: the height of a depth-first search tree."""
    start = _find_farthest_vertex(part, next(iter(part)))
    path, visited, max_length = [iter(part[start])], {start}, 1
    while path:
        next_vertex = next((vertex for vertex in path[-1] if vertex not in visited), None)
        if next_vertex is None:
            path.pop()
        else:
            visited.add(next_vertex)
            path.append(iter(part[next_vertex]))
            max_length = max(max_length, len(path))
    return max_length


def _compute_greedy_matching_size(part: Adjacency) -> int:
    matched: set[int] = set()
    for vertex in sorted(part, key=lambda vertex: len(part[vertex])):
        if vertex not in matched and (free := part[vertex] - matched):
            matched |= {vertex, min(free)}
    return len(matched) // 2


def has_vertex_cover(test: BoundedClass, graph: Graph) -> bool:
    if is_too_dense(graph, test.k):
        return False
    adjacency, k = build_adjacency(graph), test.k
    pending: Iterable[int] = list(adjacency)
    while pending and k >= 0:  # take a leaf's neighbour, and any vertex of degree above k
        touched: set[int] = set()
        for vertex in pending:
            degree = len(adjacency.get(vertex, ()))
            if degree == 1 or degree > max(k, 0):
                touched |= delete_vertex(
                    adjacency, min(adjacency[vertex]) if degree == 1 else vertex
                )
                k -= 1
        pending = touched
    parts = [part for part in list_components(adjacency) if len(part) > 1]
    return sum(map(_compute_greedy_matching_size, parts)) <= k and is_sum_at_most(
        test, parts, k, lambda part: 2 * _compute_greedy_matching_size(part)
    )


def _reduce_acyclic_parts(adjacency: Adjacency) -> Adjacency:
    """Delete leaves and contract paths in place, preserving every cycle."""
    return eliminate_vertices(
        adjacency,
        2,
        lambda neighbours: not any(adjacency[other] & neighbours for other in neighbours),
    )


def has_feedback_vertex_set(test: BoundedClass, graph: Graph) -> bool:
    def compute_greedy_size(part: Adjacency) -> int:
        remaining, deleted_count = induce_subgraph(part, part), 0
        while remaining and deleted_count < min(test.k, WORD_BITS):
            delete_vertex(remaining, max(remaining, key=lambda vertex: len(remaining[vertex])))
            remaining, deleted_count = _reduce_acyclic_parts(remaining), deleted_count + 1
        return deleted_count + max(0, len(remaining) - 2)

    return not is_too_dense(graph, test.k + 1) and is_sum_at_most(
        test,
        list_components(_reduce_acyclic_parts(build_adjacency(graph))),
        test.k,
        compute_greedy_size,
    )
