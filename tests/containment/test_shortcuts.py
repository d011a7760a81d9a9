"""The subgraph shortcut, the immersion scan and the subclass filter, against the plain searches."""

import random

import networkx as nx
import numpy as np
import pytest

from antichain.budget import Budget
from antichain.containment import NO_MATCH
from antichain.registry.resolution import resolve_order
from antichain_classes import FreeOf, subclass_filter
from antichain_graphs import Graph, MinorOrder, Multigraph, TopologicalMinorOrder, read_graph
from antichain_graphs.containment.engine import UNDECIDED
from antichain_graphs.containment.engines.immersion import ImmersionEngine
from antichain_graphs.containment.scheduling import run_search, run_with_shortcut
from antichain_graphs.containment.witness_checks import is_routing
from containment_hosts import build_grid, sample_triangulation, shuffle_vertices


def yield_then_return(slice_count, result):
    for _ in range(slice_count):
        yield
    return result


@pytest.mark.parametrize(
    ("shortcut", "search", "expected"),
    [
        ((3, "shortcut"), (50, None), "shortcut"),
        ((3, None), (50, "search"), "search"),
        ((50, "shortcut"), (3, None), None),
    ],
)
def test_only_the_main_search_proves_absence(shortcut, search, expected):
    combined = run_with_shortcut(yield_then_return(*shortcut), 2, yield_then_return(*search))
    assert run_search(combined, Budget()) == expected


@pytest.mark.parametrize("order", ["minor", "topological-minor", "immersion", "induced-minor"])
def test_large_subgraph_is_found_in_few_time_slices(order):
    rng = random.Random(0)
    pattern, host = (shuffle_vertices(build_grid(side, side), rng) for side in (11, 12))
    resolved = resolve_order(order)
    pattern, host = (
        (Multigraph if order == "immersion" else Graph)(len(graph), list(graph.edges))
        for graph in (pattern, host)
    )
    checks = []

    def count_check():
        checks.append(None)
        assert len(checks) < 30

    witness = resolved.embed(pattern, host, Budget(on_check=count_check))
    assert resolved.is_witness(pattern, host, witness)


def sample_multigraph(rng, vertex_counts, edge_counts):
    n = rng.randint(*vertex_counts)
    return Multigraph(n, [rng.sample(range(n), 2) for _ in range(rng.randint(*edge_counts))])


def test_immersion_scan_agrees_with_path_search():
    rng, answers = random.Random(1), []
    named = [read_graph(name) for name in ("K4", "K5", "K3,3", "C5")]
    patterns = [Multigraph(graph.vertex_count, graph.edges) for graph in named] + [Multigraph(0)]
    patterns += [sample_multigraph(rng, (2, 6), (0, 10)) for _ in range(40)]
    for pattern in patterns:
        engine = ImmersionEngine([pattern])
        hosts = [sample_multigraph(rng, (4, 10), (5, 16)) for _ in range(25)]
        scan = engine.scan_batch(hosts, Budget(), 100_000)
        for index, host in enumerate(hosts):
            expected = run_search(engine.search_pattern(0, host), Budget()) is not None
            assert scan.found[index] == (0 if expected else NO_MATCH), (pattern, host)
            assert not expected or is_routing(pattern, host, scan.witness(index), False)
            answers.append(expected)
    assert 0.2 < np.mean(answers) < 0.8


def test_immersion_scan_leaves_large_hosts_and_long_searches_undecided():
    engine = ImmersionEngine([Multigraph(3, [(0, 1), (1, 2), (2, 0)])])
    hosts = [Multigraph(n, list(nx.cycle_graph(n).edges)) for n in (64, 65)]
    scan = engine.scan_batch(hosts, Budget(), 1_000)
    assert scan.found.tolist() == [0, UNDECIDED]
    assert len(scan.witness(0)["paths"]) == 3
    assert engine.scan_batch(hosts[:1], Budget(), 0).found.tolist() == [UNDECIDED]


@pytest.mark.parametrize("order", [MinorOrder(), TopologicalMinorOrder()])
@pytest.mark.parametrize("names", [["K5", "K3,3"], ["K5", "K2,2,2"], ["K2,4", "C9"]])
def test_subclass_filter_preserves_answers(monkeypatch, order, names):
    monkeypatch.setattr(subclass_filter, "_INITIAL_SLICE_LIMIT", -1)
    rng, patterns = random.Random(2), [read_graph(name) for name in names]
    graphs = [nx.gnm_random_graph(n, n + rng.randint(-3, 9), rng) for n in [9, 18] * 20]
    hosts = [*map(Graph.from_networkx, graphs)]
    expected = (order.screen(patterns)(hosts, Budget()).found == NO_MATCH).tolist()
    membership = FreeOf(patterns, order)
    assert membership.members(hosts).tolist() == membership.members(hosts).tolist() == expected
    assert set(expected) == {False, True}


def test_subclass_filter_decides_a_host_that_is_too_hard_for_the_search():
    # A triangulation with an apex is apex, and K7 and the Petersen graph are not.
    graph = sample_triangulation(60, random.Random(3))
    graph.add_edges_from([(60, vertex) for vertex in range(60)])
    assert FreeOf(["K7", "petersen"]).members([Graph.from_networkx(graph)]).tolist() == [True]
