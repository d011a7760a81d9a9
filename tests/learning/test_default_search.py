"""The default search reaches obstructions that no known one leads to, and says how it stands."""

from itertools import combinations, islice

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import antichain
from antichain.errors import InputError
from antichain.plugin_api import Budget, Setting
from antichain_classes import Treewidth
from antichain_graphs import GraphDomain, MinorOrder, read_graph
from antichain_graphs.growth.shapes import SHAPES
from antichain_teachers.walk.bandit import MoveBandit
from antichain_teachers.walk.growth_limit import GrowthLimit
from antichain_teachers.walk.proposer import CandidateProposer
from antichain_teachers.walk.schedule import estimate_missing
from antichain_teachers.walk.symmetric_search import run_symmetric_round


def get_keys(graphs):
    return {GraphDomain().key(graph) for graph in graphs}


@pytest.mark.parametrize(
    ("spec", "order", "expected_count"),
    [
        ("intersection:forest+pathwidth:2", "minor", 11),
        ("free-of:K3+petersen", "subgraph", 2),
        ("intersection:max-degree:3+projective-plane", "topological-minor", 7),
    ],
)
def test_finds_a_family_far_from_the_first_obstruction(spec, order, expected_count):
    result = antichain.learn(spec, order=order, limit=expected_count)
    assert len(result) == expected_count
    assert antichain.verify(result, spec, order=order) == []


@settings(max_examples=20, deadline=None, derandomize=True)
@given(seed=st.integers(0, 2**32), size=st.integers(1, 22), extra_size=st.integers(0, 42))
def test_growth_keeps_simple_graphs_and_only_accepted_steps(seed, size, extra_size):
    max_size = size + extra_size
    growth = GraphDomain().start_growth(
        np.arange(len(SHAPES)), size, max_size, np.random.default_rng(seed)
    )
    while len(proposals := growth.propose_steps()):
        growth.accept_steps(np.array([graph.edge_count <= 9 for graph in proposals]))
    for graph in growth.get_elements():
        rows = graph.rows[:, 0].tolist()
        assert graph.vertex_count <= max_size
        assert graph.edge_count <= 9
        assert all(row >> graph.vertex_count == 0 for row in rows)
        assert not any(row >> v & 1 for v, row in enumerate(rows))
        assert all(
            rows[u] >> v & 1 == rows[v] >> u & 1 for u, v in combinations(range(len(rows)), 2)
        )


@settings(max_examples=15, deadline=None, derandomize=True)
@given(seed=st.integers(0, 2**32), size=st.integers(1, 64))
def test_symmetric_samples_are_simple_graphs_with_an_automorphism(seed, size):
    domain, rng = GraphDomain(), np.random.default_rng(seed)
    reference = domain.adopt(nx.gnm_random_graph(size, 2 * size, seed=seed))
    for graph in domain.sample_symmetric([reference] * 4, rng):
        assert domain.decode(domain.encode(graph)).rows.tolist() == graph.rows.tolist()
        assert max(2, size - 2) <= graph.vertex_count <= min(64, size + 5)
        if size <= 10:
            automorphisms = nx.vf2pp_all_isomorphisms(graph.to_networkx(), graph.to_networkx())
            assert len(list(islice(automorphisms, 2))) == 2


def test_the_symmetric_search_finds_new_minimal_non_members():
    order, test, domain = MinorOrder(), Treewidth(3), GraphDomain()
    proposer, known = CandidateProposer(order, None), [read_graph("K5"), read_graph("K2,2,2")]
    proposer.add_obstructions(order, known)
    setting = Setting(order, test, np.random.default_rng(0), Budget(), cheap=True)
    found = {}
    for _ in range(5):
        found |= run_symmetric_round(setting, proposer, dict.fromkeys(get_keys(known), 0))
    expected = [nx.circulant_graph(8, [1, 4]), nx.circular_ladder_graph(5)]
    assert set(found) == get_keys(map(domain.adopt, expected))


def test_an_unvisited_obstruction_does_not_take_almost_every_draw():
    bandit = MoveBandit.create_empty(1)
    bandit.resize_counts(50)
    bandit.visit_counts[1:], rng = 10_000, np.random.default_rng(0)
    for _ in range(200):
        parents = bandit.sample_parents(100, np.ones(50, dtype=bool), rng)
        bandit.record_costs(np.zeros(100, dtype=int), parents, np.ones(100))
    assert bandit.parent_counts.mean() < bandit.parent_counts[0] < 0.6 * bandit.parent_counts.sum()


def test_maximal_growth_leaves_no_edge_to_add():
    def is_free(graph):
        return not any(nx.triangles(graph).values())

    shapes = np.full(3, SHAPES.index("maximal"))
    growth = GraphDomain().start_growth(shapes, 10, 10, np.random.default_rng(0))
    while len(proposals := growth.propose_steps()):
        growth.accept_steps(np.array([is_free(graph.to_networkx()) for graph in proposals]))
    for graph in growth.get_elements():
        assert is_free(graph.to_networkx())
        assert nx.diameter(graph.to_networkx()) == 2  # so any new edge closes a triangle


def test_the_growth_limit_follows_the_time_of_the_test():
    limit = GrowthLimit(baseline_seconds=0.001)
    for _ in range(40):
        limit.update_value(2**limit.value * 1e-7, limit.value)
    assert 18 <= limit.value <= 20
    constant_limit = GrowthLimit(baseline_seconds=3.0)
    for _ in range(10):
        constant_limit.update_value(3.0, constant_limit.value)
    assert constant_limit.value == 32


def test_max_size_bounds_every_query():
    sizes = set()

    def is_forest(graph):
        sizes.add(len(graph))
        return nx.is_forest(graph)

    antichain.learn(is_forest, teachers=["walk:max_size=9,patience=0.2"])
    assert max(sizes) <= 10  # a spot check steps once above an obstruction


def test_within_equals_filtering_and_asks_only_about_members():
    order, unconfined = "subgraph", antichain.learn("treedepth:3", order="subgraph", exhaust=8)
    confining = antichain.learn("forest", exhaust=4)
    expected = [graph for graph in unconfined if nx.is_forest(graph.to_networkx())]

    def has_small_treedepth(graph):
        assert nx.is_forest(graph)
        return bool(unconfined.members([GraphDomain().adopt(graph)])[0])

    result = antichain.learn(has_small_treedepth, order=order, within=confining, exhaust=8)
    assert get_keys(result) == get_keys(expected) != set()
    assert result.exhausted_to == 8


def test_within_is_in_the_guarantee_and_survives_a_run_file(tmp_path):
    options = {"within": "forest", "run": tmp_path / "trees.run"}
    antichain.learn("pathwidth:1", exhaust=5, **options)
    result = antichain.learn("pathwidth:1", exhaust=8, **options)
    assert [graph.vertex_count for graph in result] == [7]
    assert "forest" in str(result.guarantee)
    assert result.to_json()["within"] == ["forest"]
    with pytest.raises(InputError):
        antichain.learn("pathwidth:1", exhaust=8, run=options["run"])


def test_within_holds_on_workers():
    result = antichain.learn("pathwidth:2", within="forest", limit=10, queries=3_000_000, jobs=2)
    assert [graph.vertex_count for graph in result] == [22] * 10


@pytest.mark.parametrize(
    ("spec", "options", "expected"),
    [
        ("outerplanar", {}, "stalled"),
        ("treewidth:4", {"teachers": ["walk"], "queries": 30_000}, "finding"),
        ("forest", {"order": "subgraph"}, "infinite"),
    ],
)
def test_the_status_is_in_the_summary_and_the_json(spec, options, expected):
    result = antichain.learn(spec, seed=3, **options)
    document = result.to_json()
    assert document["status"] == expected
    assert str(result.status) in result.summary()
    assert (document["provenance"]["test"], document["provenance"]["seed"]) == (spec, 3)


def test_the_estimate_needs_data_and_is_never_zero():
    visit_counts = np.array([0, 0, 0, 0, 0, 1, 9.0])
    assert estimate_missing(visit_counts, 10_000) == 5
    assert estimate_missing(visit_counts, 10) is None
    assert estimate_missing(np.array([9.0, 9.0]), 10_000) is None


def test_a_refused_grown_graph_does_not_end_the_run():
    refused_sizes = []

    def is_small_forest(graph):
        if len(graph) > 11:
            refused_sizes.append(len(graph))
            raise antichain.errors.InputError("the limit is 11 vertices")
        return nx.is_forest(graph)

    result = antichain.learn(is_small_forest, teachers=["exhaustive:size=4", "walk:patience=0.3"])
    assert refused_sizes
    assert (result.stop, [graph.edge_count for graph in result]) == ("done", [3])
