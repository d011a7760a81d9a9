"""`edges:M`, `subgraph-of:GRAPH`, and tight tested constraints."""

import networkx as nx
import numpy as np
import pytest

from antichain import InputError, optimize
from antichain_graphs import Graph, GraphDomain, read_graph
from antichain_search import EdgeCount, SubgraphOf


class RecordingObjective:
    """Records the graphs that it scores. Its scores are hashes, so the search does not converge."""

    cheap = True

    def __init__(self):
        self.scored = set()

    def scores(self, graphs):
        self.scored.update(graphs)
        return np.array([hash(tuple(sorted(graph.degrees.tolist()))) % 7 for graph in graphs])


def is_subgraph(graph, host):
    return nx.isomorphism.GraphMatcher(host, graph).subgraph_is_monomorphic()


@pytest.mark.parametrize(
    ("size", "edge_count", "within", "predicate"),
    [
        (12, 30, [], lambda graph: True),
        (range(6, 13), 15, [], lambda graph: True),
        (12, 12, ["connected"], nx.is_connected),
        (12, 18, ["regular:3"], lambda graph: nx.is_k_regular(graph, 3)),
        (12, 33, ["bipartite"], nx.is_bipartite),
        (70, 2_400, [], lambda graph: True),
    ],
)
def test_the_edge_count_is_enforced(size, edge_count, within, predicate):
    recorder = RecordingObjective()
    optimize(recorder, size=size, within=[f"edges:{edge_count}", *within], calls=3_000)
    assert len(recorder.scored) > 100
    assert {graph.edge_count for graph in recorder.scored} == {edge_count}
    assert all(predicate(graph.to_networkx()) for graph in list(recorder.scored)[:50])


def test_an_extremal_edge_count_is_reached():
    result = optimize(nx.wiener_index, size=20, within=["edges:46", "free-of:C4"], calls=1)
    graph = result.best.to_networkx()
    assert graph.number_of_edges() == 46
    assert all(len(cycle) == 3 for cycle in nx.simple_cycles(graph, 4))


@pytest.mark.parametrize("host", ["Q4", "petersen", "grid3x4", "K3,9", "Q7"])
@pytest.mark.parametrize("within", [[], ["connected"], ["free-of:C4"], ["edges:11"]], ids=str)
def test_only_spanning_subgraphs_of_the_host_are_scored(host, within):
    recorder, host_rows = RecordingObjective(), read_graph(host).rows
    optimize(recorder, within=[f"subgraph-of:{host}", *within], calls=2_000)
    assert len(recorder.scored) > 20
    assert not any((graph.rows & ~host_rows).any() for graph in recorder.scored)


def test_a_regular_subgraph_of_the_host():
    result = optimize(
        nx.number_connected_components, within=["subgraph-of:Q4", "regular:2"], calls=9
    )
    assert set(result.best.degrees.tolist()) == {2}
    assert is_subgraph(result.best.to_networkx(), nx.hypercube_graph(4))


def test_a_smaller_subgraph_may_use_any_vertices():
    host = nx.disjoint_union(nx.path_graph(5), nx.complete_graph(4))
    assert optimize(nx.number_of_edges, size=4, within=SubgraphOf(host), calls=20).value == 6


def test_the_densest_c4_free_subgraph_of_the_5_cube():
    assert optimize("c4-free:32", within="subgraph-of:Q5", calls=20_000).value == 56


def test_classes_agree_with_networkx():
    atlas, host = nx.graph_atlas_g()[1:120], nx.wheel_graph(6)
    graphs = [Graph(len(graph), graph.edges) for graph in atlas]
    assert SubgraphOf(host).members(graphs).tolist() == [is_subgraph(g, host) for g in atlas]
    assert EdgeCount(4).members(graphs).tolist() == [len(g.edges) == 4 for g in atlas]


@pytest.mark.parametrize(
    ("size", "within", "cause"),
    [
        (5, ["edges:11"], "at most 10"),
        (5, ["edges:3", "connected"], "at least 4"),
        (5, ["edges:3", "edges:4"], "both 4 and 3 edges"),
        (5, ["edges:-1"], "count"),
        (None, ["subgraph-of:Q3", "edges:13"], "at most 12"),
        (9, ["subgraph-of:Q3"], "has 8 vertices"),
        (None, ["subgraph-of:missing.g6"], "no file"),
    ],
)
def test_contradictory_constraints_are_refused(size, within, cause):
    with pytest.raises(InputError, match=cause):
        optimize(nx.density, size=size, within=within, calls=10)


@pytest.mark.parametrize("seed", range(3))
def test_the_search_keeps_looking_under_a_tight_constraint(seed):
    degrees, scored = [1, 1, 2, 2, 3, 3, 4, 4], []

    class DegreeSequence:
        def members(self, graphs):
            return np.array([sorted(graph.degrees.tolist()) == degrees for graph in graphs], bool)

    def score(graph):
        scored.append(Graph.from_networkx(graph))
        return nx.transitivity(graph)

    result = optimize(score, size=8, within=DegreeSequence(), calls=40, seed=seed)
    assert (result.stop, len(set(GraphDomain().keys(scored)))) == ("calls", 40)
