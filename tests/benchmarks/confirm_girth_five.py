"""Confirms the size and the girth of each graph in a graph6 file, without this project's code.

python tests/benchmarks/confirm_girth_five.py docs/atlas/girth-5-64.g6
"""

import sys
from itertools import combinations
from pathlib import Path

import networkx as nx

if __name__ == "__main__":
    for line in Path(sys.argv[1]).read_bytes().split():
        graph = nx.from_graph6_bytes(line)
        for u, v in combinations(graph, 2):
            if len(set(graph[u]) & set(graph[v])) > (0 if graph.has_edge(u, v) else 1):
                sys.exit(f"vertices {u} and {v} lie on a triangle or a 4-cycle")
        print(f"{len(graph)} vertices, {len(graph.edges)} edges, girth {nx.girth(graph)}")
