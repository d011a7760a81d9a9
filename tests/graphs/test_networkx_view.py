"""The view of a dense graph behaves as the graph that networkx builds itself."""

import copy
import json
import pickle

import networkx as nx
import pytest

from antichain_graphs import Graph, GraphDomain


def set_weight(graph):
    graph[1][0]["weight"] = 5
    return graph[0][1], graph[0][2], graph.size("weight")


def remove_then_read(graph):
    graph.remove_node(3)
    graph.remove_edge(0, 1)
    graph.add_edges_from([(3, 0), (0, 2), (200, 0)], colour="red")
    return list(graph.edges(data=True))


@pytest.mark.parametrize("density", [0.5, 0.9])
@pytest.mark.parametrize(
    "function",
    [
        set_weight,
        remove_then_read,
        nx.to_dict_of_dicts,
        lambda graph: (type(graph), list(graph.edges), list(graph.degree)),
        lambda graph: nx.to_numpy_array(graph).tolist(),
        lambda graph: [{**row} for _, row in graph.adjacency()],
        lambda graph: json.dumps(dict(graph.adjacency())),
        lambda graph: repr(graph.adj),
        lambda graph: set_weight(pickle.loads(pickle.dumps(graph))),
        lambda graph: set_weight(copy.deepcopy(graph)),
        lambda graph: list(graph.subgraph(range(9)).edges(data=True)),
        lambda graph: nx.utils.graphs_equal(graph, graph.copy()),
    ],
)
def test_a_view_equals_the_converted_graph(function, density):
    graph = Graph(80, [(0, 1), (0, 2), *nx.gnp_random_graph(80, density, seed=0).edges])
    assert function(GraphDomain().view(graph)) == function(graph.to_networkx())
