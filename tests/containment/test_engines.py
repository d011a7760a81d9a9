"""Differential tests of the searches that only hard instances reach."""

import os
import random

import networkx as nx
import numpy as np
import pytest

from antichain.budget import Budget
from antichain_graphs.containment.engines import immersion as immersion_engine
from antichain_graphs.containment.engines import topological_minor as topological_engine
from antichain_graphs.containment.minor import portfolio
from antichain_graphs.containment.minor.path_search import search_vertex_splits
from antichain_graphs.containment.preprocessing import decomposition as decomposition
from antichain_graphs.containment.preprocessing.patterns import Patterns
from antichain_graphs.containment.routing.congestion_heuristic import (
    negotiate_branch_sets,
    negotiate_paths,
)
from antichain_graphs.containment.routing.disjoint_paths import RoutingPlan, find_disjoint_paths
from antichain_graphs.containment.routing.network import (
    build_edge_network,
    build_vertex_network,
    count_multiplicities,
    find_allowed_images,
    order_pattern_vertices,
)
from antichain_graphs.containment.routing.subdivision_search import SubdivisionSearch
from antichain_graphs.containment.scheduling import run_search
from antichain_graphs.containment.witness_checks import is_minor_model, is_routing
from antichain_graphs.domain import GraphDomain
from antichain_graphs.graph import Graph
from antichain_graphs.multigraph import Multigraph
from antichain_graphs.orders.simple.orders import InducedSubgraphOrder, SubgraphOrder
from containment_hosts import (
    add_random_edge,
    build_clique_sum,
    sample_k5_minor_free,
    sample_k33_minor_free,
)

ROUND_COUNT = int(os.environ.get("ANTICHAIN_FUZZ_ROUNDS", 60))
PATTERN_NAMES = [
    "K4",
    "K5",
    "K3,3",
    "K2,3",
    "W4",
    "W5",
    "C6",
    "Q3",
    "K6",
    "2K3",
    "K1,4",
    "K2,4",
    "K2,2,2",
]


def run_to_completion(search):
    return run_search(search, Budget())


def run_for_slices(search, slice_count):
    """Return the result of `search` within `slice_count` time slices, or None."""

    for _ in range(slice_count):
        try:
            next(search)
        except StopIteration as stop:
            return stop.value
    return None


def sample_graph(rng, min_size, max_size, density):
    n = rng.randint(min_size, max_size)
    return Graph.from_networkx(nx.gnm_random_graph(n, round(rng.uniform(*density) * n), rng))


def sample_pattern(rng):
    named = GraphDomain().adopt(rng.choice(PATTERN_NAMES))
    return Patterns([named if rng.random() < 0.6 else sample_graph(rng, 3, 6, (0.5, 2))])[0]


def sample_clique_sum(rng):
    """A host of about 13 vertices with many small cuts."""
    if rng.random() < 0.3:
        return sample_graph(rng, 9, 15, (1.3, 2.2))

    def sample_summand():
        n = rng.randint(4, 7)
        return nx.compose(nx.cycle_graph(n), nx.gnp_random_graph(n, rng.uniform(0.3, 0.9), rng))

    return Graph.from_networkx(
        build_clique_sum(12, sample_summand, rng.choice([1, 2, 3, 3, 3]), rng, 0.7)
    )


def is_model(pattern, host, labels):
    sets = [np.flatnonzero(labels == label).tolist() for label in range(pattern.size)]
    return is_minor_model(pattern.graph, host, sets)


def test_contraction_agrees_with_path_search():
    rng, answers = random.Random(1), set()
    for _ in range(ROUND_COUNT):
        pattern, host = sample_pattern(rng), sample_graph(rng, 7, 10, (1, 2.4))
        found = [
            run_to_completion(search(pattern, host))
            for search in (portfolio._search_exact, search_vertex_splits)
        ]
        assert (found[0] is None) == (found[1] is None), (pattern.graph, host)
        assert all(labels is None or is_model(pattern, host, labels) for labels in found)
        assert found[0] is None or not pattern.is_ruled_out(host)
        answers.add(found[0] is None)
    assert answers == {True, False}


def test_decomposition_preserves_answer_and_lifts_witness(monkeypatch):
    monkeypatch.setattr(decomposition, "SMALL_HOST_VERTICES", 5)
    rng, lifted_triangles = random.Random(2), 0
    for _ in range(4 * ROUND_COUNT):
        pattern, host = sample_pattern(rng), sample_clique_sum(rng)
        parts = run_to_completion(
            decomposition.decompose_host(
                pattern, decomposition.ReducedHost(host), 3, np.random.default_rng(0)
            )
        )
        found = [
            (part, run_to_completion(portfolio._search_exact(pattern, part.graph)))
            for part in parts
        ]
        found = [(part, labels) for part, labels in found if labels is not None]
        assert bool(found) == (
            run_to_completion(portfolio._search_exact(pattern, host)) is not None
        )
        for part, labels in found:
            assert is_model(pattern, host, part.lift_witness(labels)), (pattern.graph, host)
            lifted_triangles += part.connectivity == 3
    assert lifted_triangles


def test_the_subdivision_search_on_words_agrees_with_the_general_one():
    rng, answers = random.Random(11), set()
    for _ in range(ROUND_COUNT):
        size = rng.randint(1, 7)
        pattern = Graph.from_networkx(nx.gnp_random_graph(size, rng.uniform(0.2, 0.9), seed=rng))
        patterns = Patterns([pattern])
        search, plan = SubdivisionSearch(patterns), RoutingPlan(pattern, patterns.relations[0])
        hosts = [
            Graph.from_networkx(nx.gnp_random_graph(size + extra, rng.uniform(0.2, 0.7), seed=rng))
            for extra in range(5)
        ]
        ruled_out = np.zeros((len(hosts), 1), dtype=bool)
        found = search.scan_batch(GraphDomain().pack(hosts), ruled_out, Budget(), 10**7)
        for slack, host in enumerate(hosts):
            allowed = find_allowed_images(plan.degrees, network := build_vertex_network(host))
            expected = allowed is not None and bool(
                run_to_completion(find_disjoint_paths(plan, network, allowed, slack))
            )
            routing = run_to_completion(search.find_routing(0, host))
            assert (found[slack] == 0) == (routing is not None) == expected != ruled_out[slack, 0]
            assert not expected or is_routing(pattern, host, routing._asdict(), True)
            answers.add(expected)
    assert answers == {True, False}


def test_decomposed_subdivision_search_agrees_with_direct_search(monkeypatch):
    monkeypatch.setattr(decomposition, "SMALL_HOST_VERTICES", 5)
    rng = random.Random(3)
    for _ in range(2 * ROUND_COUNT):
        pattern, host = sample_pattern(rng), sample_clique_sum(rng)
        engine = topological_engine.TopologicalMinorEngine([pattern.graph])
        direct = run_to_completion(engine._search_exact(0, host))
        indirect = run_to_completion(engine._search_reduced_hosts(0, host))
        assert (direct is None) == (indirect is None), (pattern.graph, host)
        for routing in filter(None, (direct, indirect)):
            assert is_routing(pattern.graph, host, routing._asdict(), vertex_disjoint=True)


def test_negotiated_branch_sets_are_valid_and_usually_found():
    rng, present_count, found = random.Random(4), 0, 0
    for _ in range(ROUND_COUNT):
        pattern, host = sample_pattern(rng), sample_graph(rng, 12, 16, (1.3, 2.5))
        if run_to_completion(portfolio._search_exact(pattern, host)) is not None:
            counts, generator = count_multiplicities(pattern.graph), np.random.default_rng(0)
            search = negotiate_branch_sets(
                counts, order_pattern_vertices(counts), build_vertex_network(host), generator
            )
            labels = run_for_slices(search, 20)
            assert labels is None or is_model(pattern, host, labels)
            present_count, found = present_count + 1, found + (labels is not None)
    assert found > 0.8 * present_count


def sample_multigraph(rng, vertices, edges):
    n = rng.randint(*vertices)
    return Multigraph(n, [rng.sample(range(n), 2) for _ in range(rng.randint(*edges))])


def test_immersion_searches_agree():
    rng, answers = random.Random(5), set()
    for _ in range(2 * ROUND_COUNT):
        pattern, host = (
            sample_multigraph(rng, (2, 5), (3, 9)),
            sample_multigraph(rng, (5, 9), (9, 14)),
        )
        network, plan = (
            build_edge_network(host),
            RoutingPlan(pattern, immersion_engine._compute_symmetry_relations(pattern)),
        )
        if (allowed := find_allowed_images(plan.degrees, network)) is None:
            continue
        found = [
            run_to_completion(
                find_disjoint_paths(plan, network, allowed, host.edge_count - pattern.edge_count)
            ),
            run_to_completion(
                immersion_engine._search_with_edge_cuts(pattern, plan, host, network, allowed)
            ),
            run_to_completion(
                immersion_engine._run_full_search(pattern, plan, host, network, allowed)
            ),
        ]
        assert len({routing is None for routing in found}) == 1, (pattern, host)
        generator = np.random.default_rng(0)
        found.append(
            run_for_slices(negotiate_paths(plan.edges, plan.order, network, allowed, generator), 2)
        )
        for routing in filter(None, found):
            assert is_routing(pattern, host, routing._asdict(), vertex_disjoint=False)
        answers.add(found[0] is None)
    assert answers == {True, False}


def test_suppression_and_symmetry_breaking_preserve_answer_and_lift_witness():
    rng, answers = random.Random(7), set()
    for _ in range(4 * ROUND_COUNT):
        named = GraphDomain().adopt(rng.choice(["K4", "C4", "K2,3", "W4", "K3,3", "2K3"]))
        pattern = Multigraph(named.vertex_count, named.edges)
        if rng.random() < 0.4:
            pattern = sample_multigraph(rng, (2, 4), (4, 8))
        host = sample_multigraph(rng, (7, 12), (10, 15))
        network, plan = build_edge_network(host), RoutingPlan(pattern, np.zeros((6, 6), np.int8))
        allowed = find_allowed_images(plan.degrees, network)
        if allowed is None or (min_degree := int(plan.degrees.min(initial=3))) < 2:
            continue
        direct = run_to_completion(
            find_disjoint_paths(
                plan, network, allowed, max(0, host.edge_count - pattern.edge_count)
            )
        )
        routing = run_to_completion(
            immersion_engine.ImmersionEngine([pattern])._route_suppressed(0, host, min_degree)
        )
        assert (routing is None) == (direct is None), (pattern, host)
        if routing:
            assert is_routing(pattern, host, routing._asdict(), vertex_disjoint=False)
        answers.add(routing is None)
    assert answers == {True, False}


@pytest.mark.parametrize(
    ("name", "sample_host"), [("K5", sample_k5_minor_free), ("K3,3", sample_k33_minor_free)]
)
def test_sparsification_finds_kuratowski_minor(name, sample_host):
    rng, pattern, found = random.Random(6), Patterns([GraphDomain().adopt(name)])[0], 0
    for _ in range(ROUND_COUNT // 12):
        free = sample_host(150, rng)
        assert run_to_completion(portfolio.find_minor(pattern, Graph.from_networkx(free))) is None
        host = Graph.from_networkx(add_random_edge(free, rng))
        if run_to_completion(portfolio.find_minor(pattern, host)) is not None:
            search = portfolio._search_sparsified(pattern, host, np.random.default_rng(0))
            assert is_model(pattern, host, run_to_completion(search))
            found += 1
    assert found


@pytest.mark.parametrize("n", [30, 63, 64, 65, 130])
@pytest.mark.parametrize("order", [SubgraphOrder(), InducedSubgraphOrder()])
def test_subgraphs_agree_with_networkx(order, n):
    rng = random.Random(n)
    for name in ["K3", "C4", "C5", "K4", "K2,3", "K1,4", "W4"]:
        pattern, host = GraphDomain().adopt(name), sample_graph(rng, n, n, (0.5, 1.5))
        matcher = nx.isomorphism.GraphMatcher(host.to_networkx(), pattern.to_networkx())
        induced = order.name == "induced-subgraph"
        expected = (
            matcher.subgraph_is_isomorphic() if induced else matcher.subgraph_is_monomorphic()
        )
        witness = order.embed(pattern, host, Budget())
        assert (witness is not None) == expected
        assert witness is None or order.is_witness(pattern, host, witness)
