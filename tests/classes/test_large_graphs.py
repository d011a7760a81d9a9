"""The classes on graphs of more than 64 vertices."""

import signal
from contextlib import suppress

import networkx as nx
import pytest

from antichain.errors import InputError
from antichain.registry.specs import build_component
from antichain_classes.large import adjacency_sets, embeddings, parts, widths
from classes import references
from classes.samples import (
    convert_from_networkx,
    is_member,
    query_class,
    sample_boundary_pair,
    subdivide_edges,
)

GRID = nx.grid_2d_graph(20, 20)
TREE = nx.random_labeled_tree(500, seed=0)
LADDER = nx.ladder_graph(200)


def add_apex(graph):
    return nx.full_join(graph, nx.empty_graph(["apex"]))


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("planar", nx.is_planar),
        ("outerplanar", references.is_outerplanar),
        ("forest", references.is_forest),
        ("pseudoforest", references.is_pseudoforest),
        ("cactus", references.is_cactus),
    ],
)
def test_polynomial_classes_at_any_size(name, reference):
    sample = [
        nx.complete_graph(3),
        nx.complete_graph(70),
        GRID,
        TREE,
        LADDER,
        nx.windmill_graph(40, 3),
        nx.empty_graph(100),
    ]
    sample += [
        nx.gnm_random_graph(n, n * edge_tenths // 10, seed=n)
        for n in (65, 127, 128, 129, 191)
        for edge_tenths in (4, 5, 6, 7, 8)
    ]
    assert query_class(name, sample) == [reference(graph) for graph in sample]


@pytest.mark.parametrize(
    ("spec", "member_graph", "non_member_graph"),
    [
        ("split", nx.complete_multipartite_graph(100, 1, 1, 1), nx.complete_bipartite_graph(2, 99)),
        ("treewidth:1", TREE, LADDER),
        ("treewidth:2", LADDER, GRID),
        ("treewidth:3", add_apex(LADDER), GRID),
        ("treewidth:5", nx.grid_2d_graph(4, 100), nx.random_regular_graph(4, 300, seed=0)),
        ("branchwidth:0", nx.ladder_graph(50).edge_subgraph((v, v + 50) for v in range(50)), TREE),
        ("branchwidth:1", nx.star_graph(200), TREE),
        (
            "branchwidth:3",
            subdivide_edges(nx.complete_graph(4), 30),
            subdivide_edges(nx.complete_graph(5), 30),
        ),
        ("pathwidth:1", nx.corona_product(nx.path_graph(50), nx.empty_graph(3)), TREE),
        ("pathwidth:2", LADDER, GRID),
        ("pathwidth:3", nx.complete_bipartite_graph(3, 300), nx.complete_bipartite_graph(4, 300)),
        ("treedepth:7", nx.path_graph(127), nx.path_graph(128)),
        ("treedepth:3", nx.windmill_graph(100, 3), nx.windmill_graph(100, 4)),
        ("vertex-cover:4", nx.complete_bipartite_graph(4, 500), TREE),
        ("vertex-cover:100", nx.cycle_graph(65), nx.path_graph(202)),
        ("feedback-vertex-set:1", add_apex(TREE), LADDER),
        (
            "feedback-vertex-set:3",
            subdivide_edges(nx.complete_graph(5), 20),
            subdivide_edges(nx.complete_graph(6), 20),
        ),
        (
            "genus:1",
            subdivide_edges(nx.complete_graph(7), 9),
            subdivide_edges(nx.complete_graph(8), 9),
        ),
        ("genus:20", nx.windmill_graph(20, 5), nx.windmill_graph(21, 5)),
        ("genus:0", GRID, add_apex(GRID)),
        (
            "projective-plane",
            subdivide_edges(nx.complete_graph(6), 9),
            nx.random_regular_graph(3, 200, seed=0),
        ),
        ("linkless", add_apex(GRID), subdivide_edges(nx.petersen_graph(), 9)),
        ("apex:planar", add_apex(GRID), subdivide_edges(nx.complete_graph(6), 9)),
        ("union:forest+apex:forest", nx.cycle_graph(300), LADDER),
        ("intersection:planar+treewidth:2", LADDER, GRID),
    ],
)
def test_reductions_and_bounds_decide_large_graphs(spec, member_graph, non_member_graph):
    assert query_class(spec, [member_graph, non_member_graph]) == [True, False]


@pytest.mark.parametrize(
    "spec",
    [
        *(f"{name}:{k}" for name in ("treewidth", "pathwidth", "branchwidth") for k in (3, 4)),
        *("treedepth:4", "treedepth:6", "vertex-cover:9", "feedback-vertex-set:4"),
        *("genus:1", "projective-plane", "linkless", "knotless-d4"),
    ],
)
def test_the_large_path_never_contradicts_the_exact_one(spec, monkeypatch):
    """With the limit lowered, small graphs take the large path and may be rejected."""
    pairs = [sample_boundary_pair(spec, 20, seed) for seed in range(6)]
    for module in (embeddings, parts, widths):
        monkeypatch.setattr(module, "WORD_BITS", 12)
    test = build_component("class", spec)
    decided_count = 0
    for pair in pairs:
        for graph, expected in zip(pair, (True, False), strict=True):
            with suppress(InputError):
                answer = test._test_large_graph(convert_from_networkx(graph))
                decided_count += 1
                assert answer == expected
    assert decided_count >= 4


def test_an_undecided_graph_is_rejected():
    with pytest.raises(InputError, match="treewidth:19 is limited to 64 vertices"):
        is_member("treewidth:19", GRID)
    with pytest.raises(InputError, match="genus:1 is limited to 64 vertices"):
        is_member("genus:1", nx.grid_2d_graph(12, 12, periodic=True))


def test_too_many_edges_are_rejected(monkeypatch):
    monkeypatch.setattr(adjacency_sets, "MAX_EDGES", 100)
    with pytest.raises(InputError, match="limited to 100 edges"):
        is_member("treewidth:3", GRID)


def test_a_signal_interrupts_a_long_search():
    class Interrupted(Exception):
        pass

    def raise_interrupted(*_):
        raise Interrupted

    assert is_member("genus:1", nx.complete_graph(5))
    previous = signal.signal(signal.SIGVTALRM, raise_interrupted)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
    try:
        with pytest.raises(Interrupted):
            is_member("genus:60", nx.random_regular_graph(10, 64, seed=0))
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
