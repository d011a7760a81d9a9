import json
from functools import cache
from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from antichain.errors import InputError
from antichain.registry.specs import build_component
from antichain_classes import CarvingWidth, Cutwidth, MaxDegree, MaxEdges
from antichain_graphs import Graph, GraphBatch, ImmersionOrder, Multigraph
from antichain_graphs.algorithms.canonical_form import compute_multigraph_keys
from antichain_graphs.multigraph_batch import MultigraphBatch

REFERENCE = Path(__file__).parents[3] / "shared/data/obstructions/small/immersion.json"
CLASSES = {"cutwidth": Cutwidth, "carvingwidth": CarvingWidth, "maxdegree": MaxDegree}


def compute_reference_width(graph, is_carving):
    edges = graph.edges.tolist()

    @cache
    def compute_width(side):
        cut = sum((u in side) != (v in side) for u, v in edges)
        sizes = range(1, len(side) // 2 + 1 if is_carving else min(2, len(side)))
        parts = (frozenset(part) for size in sizes for part in combinations(side, size))
        splits = (
            max(compute_width(side - part), compute_width(part) if is_carving else 0)
            for part in parts
        )
        return max(cut, min(splits, default=0))

    return compute_width(frozenset(range(graph.vertex_count)))


@pytest.mark.parametrize("class_type", [Cutwidth, CarvingWidth])
def test_widths_match_their_definitions(class_type):
    rng = np.random.default_rng(1)
    graphs = []
    for n in rng.integers(2, 9, size=120).tolist():
        ends = rng.permutation(np.arange(n).repeat(2 * rng.integers(1, 3))).reshape(-1, 2)
        graphs.append(
            Multigraph(n, ends[(ends[:, 0] != ends[:, 1]) & (rng.random(len(ends)) < 0.9)])
        )
    sparse = ImmersionOrder().domain.examples(9, 150, rng)  # these have leaves
    graphs += [
        graph for graph in sparse if graph.vertex_count <= (7 if class_type is CarvingWidth else 10)
    ]
    widths = np.array(
        [compute_reference_width(graph, class_type is CarvingWidth) for graph in graphs]
    )
    for bound in range(9):
        assert class_type(bound).members(graphs).tolist() == (widths <= bound).tolist()


@pytest.mark.parametrize(
    ("class_type", "graph", "width"),
    [
        (MaxDegree, nx.star_graph(70), 70),
        (MaxEdges, nx.petersen_graph(), 15),
        (Cutwidth, nx.complete_graph(9), 20),
        (Cutwidth, nx.hypercube_graph(4), 10),
        (Cutwidth, nx.cycle_graph(1000), 2),
        (Cutwidth, nx.ladder_graph(65), 3),
        (CarvingWidth, nx.grid_2d_graph(4, 4), 4),
        (CarvingWidth, nx.balanced_tree(3, 5), 4),
    ],
)
def test_known_widths_of_simple_graphs(class_type, graph, width):
    graph = nx.convert_node_labels_to_integers(graph)
    batch = GraphBatch.from_graphs([Graph(len(graph), graph.edges)])
    assert [class_type(bound).members(batch)[0] for bound in (width - 1, width)] == [False, True]


@pytest.mark.parametrize("name", ["max-degree", "cutwidth", "carving-width"])
def test_the_parameter_is_an_integer_named_k(name):
    test = build_component("class", f"{name}:k=2")
    assert test.k == 2
    with pytest.raises(InputError, match="non-negative integer"):
        type(test)(2.5)


def test_graphs_above_the_vertex_limit_are_rejected():
    with pytest.raises(InputError, match="2,000 vertices"):
        Cutwidth(2).members([Multigraph(3000, nx.path_graph(3000).edges)])


@pytest.mark.skipif(not REFERENCE.exists(), reason="no reference data")
@pytest.mark.parametrize("name", ["cutwidth2", "cutwidth3", "carvingwidth3", "maxdegree4"])
def test_enumeration_finds_the_reference_obstructions(name):
    order, test = ImmersionOrder(), CLASSES[name[:-1]](int(name[-1]))
    enumerator, rng, found = order.survey(), np.random.default_rng(0), {}
    for size in range(10):
        for batch in enumerator.frontier(size, list(found.values())):
            batch = MultigraphBatch.from_graphs(batch)
            minimal = order.descend(batch.take(np.flatnonzero(~test.members(batch))), test, rng)
            found.update(zip(compute_multigraph_keys(minimal), minimal, strict=True))
    edge_lists = json.loads(REFERENCE.read_text())[name]
    expected = MultigraphBatch.from_graphs(
        [Multigraph(np.max(edges) + 1, edges) for edges in edge_lists]
    )
    assert set(found) == set(compute_multigraph_keys(expected))
