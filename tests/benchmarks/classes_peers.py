"""Runs the other tools for classes.py: edge lists on stdin, answers and seconds on stdout.

Building a tool's graph objects is not timed. A slow tool stops after a second.
"""

import json
import sys
import time

import networkx as nx
import numpy as np
from confirm_surfaces import encode_multicodes, run_multi_genus
from sage.all__sagemath_graphs import Graph


def build_sage_graph(edges):
    graph = Graph(edges, format="list_of_edges")
    graph.relabel()
    return graph


def benchmark_multi_genus(k, graphs):
    answers, duration = np.ones(len(graphs), bool), 0.0
    sizes = np.array([len({v for edge in edges for v in edge}) for edges in graphs])
    for size in np.unique(sizes[sizes > 4]):  # smaller graphs are planar
        indices = np.flatnonzero(sizes == size)
        matrices = [nx.to_numpy_array(nx.Graph(graphs[i]), dtype=np.int16) for i in indices]
        codes, started = encode_multicodes(np.array(matrices)), time.perf_counter()
        answers[indices] = run_multi_genus(k, codes)
        duration += time.perf_counter() - started
    return {
        "tool": "multi_genus",
        "seconds_per_graph": duration / len(graphs),
        "answers": answers.tolist(),
    }


def is_cactus(graph):
    blocks = nx.biconnected_component_edges(graph)
    return all(len(block) <= len({v for edge in block for v in edge}) for block in blocks)


PEERS = {
    "outerplanar": ("passagemath", build_sage_graph, lambda g, _: g.is_circular_planar()),
    "forest": ("passagemath", build_sage_graph, lambda g, _: g.is_forest()),
    "cactus": ("networkx", nx.Graph, lambda g, _: is_cactus(g)),
    "treewidth": ("tdlib", build_sage_graph, lambda g, k: g.treewidth(k=k, algorithm="tdlib")),
    "pathwidth": ("passagemath", build_sage_graph, lambda g, k: g.pathwidth(k=k)),
    "vertex-cover": (
        "Cliquer",
        lambda edges: build_sage_graph(edges).complement(),
        lambda g, k: g.order() - g.clique_number() <= k,
    ),
    "feedback-vertex-set": (
        "passagemath",
        build_sage_graph,
        lambda g, k: g.feedback_vertex_set(value_only=True) <= k,
    ),
    "apex:planar": ("passagemath", build_sage_graph, lambda g, _: g.is_apex()),
}


def benchmark_peer(spec, graphs):
    name, _, bound = spec.rpartition(":") if spec[-1].isdigit() else (spec, "", "0")
    if name == "genus":
        return benchmark_multi_genus(int(bound), graphs)
    if name not in PEERS:
        return None
    tool, convert, test = PEERS[name]
    test(convert(max(graphs, key=len)), int(bound))  # imports
    answers, duration = [], 0.0
    for graph in map(convert, graphs):
        started = time.perf_counter()
        answers.append(not graph.size() or bool(test(graph, int(bound))))
        duration += time.perf_counter() - started
        if duration > 1:
            break
    return {"tool": tool, "seconds_per_graph": duration / len(answers), "answers": answers}


if __name__ == "__main__":
    graphs = [tuple(map(tuple, edges)) for edges in json.load(sys.stdin)]
    print(json.dumps(benchmark_peer(sys.argv[1], graphs)))
