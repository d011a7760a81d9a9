"""Decides a graph on which the embedding search has exceeded its step limit.

That search tries every arrangement of the components at a vertex cut of size two, so it is
exponential in their number. Planar components can be replaced, and a few others refute the graph.
"""

from collections import Counter
from collections.abc import Callable

from antichain_classes.large.adjacency_sets import (
    Adjacency,
    build_adjacency,
    convert_to_graph,
    delete_vertex,
    induce_subgraph,
    list_blocks,
    list_components,
)
from antichain_classes.search_support import NO, UNDECIDED, YES
from antichain_graphs import Graph
from antichain_graphs.algorithms.planarity import is_planar

_UNLIMITED_STEPS = 1 << 62


def _add_edge(adjacency: Adjacency, u: int, v: int) -> None:
    adjacency[u].add(v)
    adjacency[v].add(u)


def _replace_at_cut(adjacency: Adjacency, u: int, v: int) -> None:
    for component in list_components(induce_subgraph(adjacency, adjacency.keys() - {u, v})):
        bridge = induce_subgraph(adjacency, [*component, u, v])
        _add_edge(bridge, u, v)
        if is_planar(convert_to_graph(bridge)):
            for vertex in component:
                delete_vertex(adjacency, vertex)
            if len(bridge[u]) > 1 and len(bridge[v]) > 1:
                _add_edge(adjacency, u, v)


def _replace_planar_components(adjacency: Adjacency) -> Adjacency:
    """Replace by the edge uv each component at a cut {u, v} that is planar together with uv.

    The result is a minor, and the component can be drawn in a disc along uv. So both graphs embed
    in the same surfaces. It modifies `adjacency`, and returns it.
    """
    for u in filter(adjacency.__contains__, list(adjacency)):
        blocks = list_blocks(induce_subgraph(adjacency, adjacency.keys() - {u}))
        for v, block_count in Counter(vertex for block in blocks for vertex in block).items():
            if block_count > 1 and v in adjacency:
                _replace_at_cut(adjacency, u, v)
    return adjacency


def _sort_by_adjacency(adjacency: Adjacency) -> list[int]:
    """Return the vertices in maximum adjacency order, so that each prefix is dense."""
    scores = {vertex: (0, 0, len(neighbours)) for vertex, neighbours in adjacency.items()}
    vertices: list[int] = []
    while scores:
        vertices.append(vertex := max(scores, key=scores.__getitem__))
        del scores[vertex]
        for neighbour in adjacency[vertex] & scores.keys():
            # A tie goes to a neighbour of a recent vertex, which completes its component first.
            scores[neighbour] = scores[neighbour][0] + 1, len(vertices), len(adjacency[neighbour])
    return vertices


def is_hard_graph_embeddable(
    graph: Graph, run_search: Callable[[Graph, int], int], step_limit: int
) -> bool:
    """Decide `graph` with `run_search`, which takes a graph and a step limit to a status."""
    adjacency = _replace_planar_components(build_adjacency(graph))
    vertices = _sort_by_adjacency(adjacency)
    for size in range(1, len(vertices)):
        prefix = induce_subgraph(adjacency, vertices[:size])
        if (status := run_search(convert_to_graph(prefix), step_limit)) == NO:
            return False
        if status == UNDECIDED:
            break
    return run_search(convert_to_graph(adjacency), _UNLIMITED_STEPS) == YES
