"""The embeddings in surfaces and in space of graphs above 64 vertices."""

import attrs

from antichain_classes.base import BoundedClass, GraphClass
from antichain_classes.large.adjacency_sets import (
    Adjacency,
    build_adjacency,
    convert_to_graph,
    count_edges,
    eliminate_vertices,
    induce_subgraph,
    list_blocks,
)
from antichain_classes.large.parts import (
    are_all_members,
    build_small_minor,
    is_sum_at_most,
    is_too_dense,
    raise_size_limit_error,
    sum_parameter,
)
from antichain_graphs import Graph
from antichain_graphs.algorithms.planarity import is_planar
from antichain_graphs.compiled.words import WORD_BITS


def _list_nonplanar_blocks(graph: Graph, degree: int) -> list[Adjacency]:
    blocks = list_blocks(eliminate_vertices(build_adjacency(graph), degree))
    blocks = [
        block
        for block in blocks
        if count_edges(block) >= 9 and not is_planar(convert_to_graph(block))
    ]
    return [eliminate_vertices(block, degree) for block in blocks]


def is_genus_at_most(test: BoundedClass, graph: Graph) -> bool:
    if graph.edge_count > 3 * (graph.vertex_count + 2 * test.k):
        return False
    if is_planar(graph):
        return True
    parts = _list_nonplanar_blocks(graph, 2)
    return len(parts) <= test.k and is_sum_at_most(
        test, parts, test.k, lambda part: (count_edges(part) - len(part) + 1) // 2
    )


def _count_crosscaps(test: BoundedClass, genus_test: BoundedClass, graphs: list[Graph]) -> int:
    """Return the non-orientable genus of the union of `graphs`, or any number above `test.k`."""
    euler_genus, has_crosscap = 0, False
    for graph in graphs:
        count = sum_parameter(test, [graph], test.k)
        if count % 2 == 1 and attrs.evolve(genus_test, k=count // 2).members([graph])[0]:
            euler_genus += count - 1
        else:
            euler_genus, has_crosscap = euler_genus + count, has_crosscap or count > 0
    return euler_genus + (euler_genus > 0 and not has_crosscap)


def is_crosscap_at_most(test: BoundedClass, genus_test: BoundedClass, graph: Graph) -> bool:
    """Decide `test` on `graph`. `genus_test` is the class of orientable genus, with any `k`."""
    if graph.edge_count > 3 * (graph.vertex_count + test.k):
        return False
    parts = _list_nonplanar_blocks(graph, 2)
    if len(parts) > test.k:
        return False
    graphs = [convert_to_graph(part) for part in parts if len(part) <= WORD_BITS]
    large_parts = [part for part in parts if len(part) > WORD_BITS]
    cycle_rank = sum(count_edges(part) - len(part) + 1 for part in large_parts)
    if _count_crosscaps(test, genus_test, graphs) + cycle_rank <= test.k:
        return True
    graphs += [build_small_minor(test, part) for part in large_parts]
    if not large_parts or _count_crosscaps(test, genus_test, graphs) > test.k:
        return False
    raise_size_limit_error(test, large_parts[0])


def is_projective_planar(test: GraphClass, graph: Graph) -> bool:
    if graph.edge_count > 3 * graph.vertex_count:
        return False
    parts = _list_nonplanar_blocks(graph, 2)
    return len(parts) <= 1 and are_all_members(test, parts, lambda _: False)


def is_linkless(test: GraphClass, graph: Graph) -> bool:
    def has_apex(part: Adjacency) -> bool:
        apex = max(part, key=lambda vertex: len(part[vertex]))
        return is_planar(convert_to_graph(induce_subgraph(part, part.keys() - {apex})))

    return not is_too_dense(graph, 4) and are_all_members(
        test, _list_nonplanar_blocks(graph, 3), has_apex
    )


def is_knotless_d4(test: GraphClass, graph: Graph) -> bool:
    def has_two_apices(part: Adjacency) -> bool:
        kept = sorted(part, key=lambda vertex: len(part[vertex]))[:-2]
        return is_planar(convert_to_graph(induce_subgraph(part, set(kept))))

    return not is_too_dense(graph, 5) and are_all_members(
        test, _list_nonplanar_blocks(graph, 2), has_two_apices
    )
