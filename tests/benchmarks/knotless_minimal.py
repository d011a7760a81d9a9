"""Print the obstructions of `knotless-d4` that are proved minor-minimal intrinsically knotted.

    python tests/benchmarks/knotless_minimal.py docs/atlas/knotless-d4.g6

A non-member of `knotless-d4` is intrinsically knotted. It is minor-minimal with that property if it
has no isolated vertex, and each deletion and contraction of an edge has a knotless embedding. These
results prove such embeddings:

- A graph that is planar after deleting two vertices has one (Blain et al.; Ozawa and Tsutsumi).
- So has each graph in the Delta-Y family of K7 that does not descend from K7 (Goldberg, Mattman and
  Naimi; Hanaki, Nikkuni, Taniyama and Yamazaki).
- A Delta-Y transform preserves intrinsic knotting (Motwani, Raghunathan and Saran). So a graph has
  one if any of its Delta-Y descendants has.
- Parallel edges and vertices of degree at most 2 make no difference.
"""

import argparse
import sys
import time
from itertools import combinations

import numpy as np

from antichain_classes import Apex, KnotlessD4, Planar
from antichain_graphs import Graph, GraphDomain, MinorOrder, read_graph, read_graphs
from antichain_graphs.containment.preprocessing.coarsening import eliminate_low_degrees

TWO_APEX, DOMAIN = Apex(Apex(Planar())), GraphDomain()


def generate_delta_y_children(graph):
    size, edges = graph.vertex_count, set(map(tuple, graph.edges.tolist()))
    for (a, b), (other, c) in combinations(sorted(edges), 2):
        if a == other and (b, c) in edges:
            star = [(vertex, size) for vertex in (a, b, c)]
            yield Graph(size + 1, [*edges - {(a, b), (a, c), (b, c)}, *star])


def generate_y_delta_children(graph):
    edges = graph.edges
    for centre in np.flatnonzero(graph.degrees == 3):
        is_incident = (edges == centre).any(axis=1)
        triangle = list(combinations(edges[is_incident].sum(axis=1) - centre, 2))
        kept = np.vstack([edges[~is_incident], triangle])
        yield Graph(graph.vertex_count - 1, kept - (kept > centre))


def index_by_key(graphs):
    graphs = list(graphs)
    return dict(zip(DOMAIN.keys(graphs), graphs, strict=True))


def find_k7_closure(*transforms):
    """Return the keys of the graphs with 21 edges that `transforms` reach from K7."""
    keys, frontier = set(), index_by_key([read_graph("K7")])
    while frontier:
        keys.update(frontier)
        children = (child for g in frontier.values() for each in transforms for child in each(g))
        frontier = {
            key: child
            for key, child in index_by_key(children).items()
            if key not in keys and child.edge_count == 21
        }
    return keys


class KnotlessProver:
    """Searches all Delta-Y descendants of a graph for a knotless one, and memoises by key."""

    def __init__(self):
        family = find_k7_closure(generate_delta_y_children, generate_y_delta_children)
        self._is_proved = dict.fromkeys(family - find_k7_closure(generate_delta_y_children), True)
        assert (len(family), len(self._is_proved)) == (20, 6)

    def _index_reduced(self, graphs):
        """Return `graphs` by key, with degrees below 3 eliminated, and mark the 2-apex ones."""
        reduced = index_by_key(eliminate_low_degrees(graph, 2)[0] for graph in graphs)
        keys = [key for key in reduced if key not in self._is_proved]
        for index in np.flatnonzero(TWO_APEX.members([reduced[key] for key in keys])):
            self._is_proved[keys[index]] = True
        return reduced

    def _prove_reduced(self, key, graph):
        if key not in self._is_proved:
            # Suppression can undo a transform, so a graph may be its own descendant.
            self._is_proved[key] = False
            children = self._index_reduced(generate_delta_y_children(graph))
            self._is_proved[key] = any(map(self._is_proved.get, children)) or any(
                self._prove_reduced(*child) for child in children.items()
            )
        return self._is_proved[key]

    def prove_all(self, graphs):
        """Return whether each of `graphs` is proved to have a knotless embedding."""
        remaining = (graphs[index] for index in np.flatnonzero(~TWO_APEX.members(graphs)).tolist())
        return all(self._prove_reduced(*item) for item in self._index_reduced(remaining).items())


def select_proved(graphs):
    """Return the `graphs` that are proved minor-minimal intrinsically knotted."""
    prover, order = KnotlessProver(), MinorOrder()
    return [
        graph
        for graph in graphs
        if prover.prove_all(order.reductions(graph)) and not KnotlessD4().members([graph])[0]
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("obstructions", help="a file of graphs")
    graphs = list(read_graphs(parser.parse_args().obstructions))
    proved = select_proved(graphs)
    print(*map(DOMAIN.encode, proved), sep="\n")
    print(
        f"{len(proved):,} of {len(graphs):,} are proved minor-minimal, "
        f"{time.process_time():.0f} CPU s",
        file=sys.stderr,
    )


if __name__ == "__main__":
    main()
