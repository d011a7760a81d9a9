"""Small groups, annealing, and initial graphs from neighbouring sizes."""

import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from antichain import Eda, Space, optimize
from antichain_graphs import Graph, GraphDomain, read_graph
from antichain_search import AdaptiveSampler, Bipartite, GirthFive, Golf, Regular, SubgraphOf
from antichain_search.adaptive import restarts
from antichain_search.adaptive.annealing import AnnealingChain
from antichain_search.adaptive.group_sampler import GroupSampler
from antichain_search.adaptive.neighbouring_sizes import DenseGraphSearch
from antichain_search.adaptive.small_groups import list_groups
from antichain_search.constraints import NoShortCycles
from antichain_search.enforcement import split_space

# OEIS A000001.
GROUP_COUNTS = {4: 2, 8: 5, 9: 2, 12: 5, 16: 14, 18: 5, 20: 5, 21: 2, 24: 15, 27: 5}


def assert_is_permutation_group(group):
    elements = set(map(tuple, group.tolist()))
    assert len(elements) == len(group)
    assert all(sorted(element) == list(range(group.shape[1])) for element in elements)
    assert {tuple(a[b]) for a in group for b in group} == elements


@pytest.mark.parametrize(("order", "count"), GROUP_COUNTS.items())
def test_most_groups_of_an_order_are_listed(order, count):
    tables = list_groups(order)
    assert 0.8 * count <= len(tables) <= count
    for table in tables:
        assert table[0].tolist() == table[:, 0].tolist() == list(range(order))
        assert (table[table] == table[:, table]).all()  # associativity
        assert_is_permutation_group(table)


@given(st.integers(1, 24), st.integers(0, 1000))
def test_a_sampled_action_is_a_group(size, seed):
    group = GroupSampler(True, None).sample_small_group(size, np.random.default_rng(seed))
    assert group.shape[1] == size
    assert_is_permutation_group(group)


@pytest.mark.parametrize("name", ["Q4", "petersen", "K3,4", "P5"])
def test_groups_preserve_the_host(name):
    host, rng = read_graph(name), np.random.default_rng(0)
    sampler = GroupSampler(True, host)
    groups = [sampler.sample_large_group(host.vertex_count, True, rng) for _ in range(10)]
    assert max(map(len, groups)) > 1
    for group in groups:
        assert_is_permutation_group(group)
        assert all(Graph(host.vertex_count, element[host.edges]) == host for element in group)


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_temperature_follows_the_acceptance_rate_at_any_scale(scale):
    rng = np.random.default_rng(0)
    chain = AnnealingChain(10**9, 0.01, rng, Graph(1), value=0.0)
    selected = [chain.select_child(-scale * rng.uniform(1, 9, 10)) for _ in range(2_000)]
    assert 60 < sum(index is not None for index in selected[1_000:]) < 140


def test_dense_graphs_of_several_sizes_are_converted():
    enforcement, rng = split_space(GirthFive(24).space), np.random.default_rng(0)
    search = DenseGraphSearch(enforcement, GroupSampler(True, None))
    graphs = [graph for _ in range(40) for graph in search.sample_graphs(24, 10**7, rng)[0]]
    assert all(graph.vertex_count == 24 and nx.girth(graph.to_networkx()) > 4 for graph in graphs)
    assert max(graph.edge_count for graph in graphs) == 54  # OEIS A006856
    assert len(search.get_state()[0]) > 4


@pytest.mark.parametrize(
    ("sizes", "within"),
    [
        (range(14, 15), ()),
        (range(12, 15), (NoShortCycles(),)),
        (range(14, 15), (Bipartite(), NoShortCycles())),
        (range(14, 15), (Regular(3),)),
        (range(16, 17), (SubgraphOf("Q4"), NoShortCycles())),
    ],
)
def test_late_episodes_stay_in_the_space_and_resume_exactly(sizes, within, monkeypatch):
    monkeypatch.setattr(restarts, "_CHEAP_START_CALLS", (0,) * 5)
    monkeypatch.setattr(restarts, "_CHEAP_BASE_WEIGHTS", (1.0, 1.0, 1.0, 20.0, 1.0))
    space, objective = Space(GraphDomain(), sizes, within), Golf(14, 3)

    def create_eda():
        return Eda(space, AdaptiveSampler(), None, np.random.default_rng(0), cheap=True)

    def run_generations(eda, count):
        for _ in range(count):
            graphs = eda.ask()
            assert set(space.get_sizes(graphs)) <= set(sizes)
            assert space.allows(graphs[:8]).all()
            eda.tell(objective.scores(graphs) % 97)

    eda, resumed = create_eda(), create_eda()
    for _ in range(8):
        run_generations(eda, 20)
        eda.ask()
        resumed.restore(json.loads(json.dumps(eda.state())))
        run_generations(eda, 4)
        run_generations(resumed, 4)
        assert resumed.state() == eda.state()


def test_work_on_dense_graphs_counts_towards_stagnation(monkeypatch):
    monkeypatch.setattr(restarts, "_CHEAP_START_CALLS", (0,) * 5)
    monkeypatch.setattr("antichain.eda.search._MIN_STALL_CALLS_IF_CHEAP", 12_000)
    result = optimize("girth-5:10")
    assert (result.value, result.stop) == (15, "stagnant")
    assert result.calls < 12_000
