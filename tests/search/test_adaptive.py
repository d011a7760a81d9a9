import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from antichain.eda.api import optimize
from antichain.errors import InputError
from antichain.modelling import Space
from antichain.registry.specs import build_component
from antichain_graphs.domain import GraphDomain
from antichain_graphs.graph import Graph
from antichain_search import Bipartite, Connected, ProfileKernel, Regular, Tree
from antichain_search.adaptive.permutation_groups import (
    list_orbit_representatives,
    sample_metacyclic_group,
)
from antichain_search.constrained_edits import NO_TRIANGLE
from antichain_search.constraints import NoShortCycles
from antichain_search.enforcement import split_space


def get_cycle_lengths(graph):
    return {len(cycle) for cycle in nx.simple_cycles(graph, 4)}


def get_degrees(graph):
    return {degree for _, degree in graph.degree}


def has_even_degrees(graph):
    return all(degree % 2 == 0 for degree in get_degrees(graph))


class RecordingObjective:
    """Records the graphs that it scores. Its scores are hashes, so the search does not converge."""

    def __init__(self, cheap):
        self.cheap, self.scored = cheap, []

    def scores(self, graphs):
        self.scored += graphs
        return np.array([hash(tuple(sorted(graph.degrees.tolist()))) % 7 for graph in graphs])


@pytest.mark.parametrize("vertices", [12, range(8, 13), range(63, 67)], ids=str)
@pytest.mark.parametrize(
    ("within", "predicate"),
    [
        (["connected"], nx.is_connected),
        (["tree"], nx.is_tree),
        (["bipartite", "connected"], lambda g: nx.is_bipartite(g) and nx.is_connected(g)),
        (
            ["regular:3", "free-of:K3"],
            lambda g: get_degrees(g) == {3} and 3 not in get_cycle_lengths(g),
        ),
        (["free-of:C4"], lambda g: 4 not in get_cycle_lengths(g)),
        (["planar", "connected"], lambda g: nx.is_planar(g) and nx.is_connected(g)),
        ([has_even_degrees], has_even_degrees),
    ],
)
def test_only_members_are_scored(within, predicate, vertices):
    recorder, sizes = RecordingObjective(cheap=False), vertices if vertices != 12 else [12]
    result = optimize(recorder, vertices=vertices, within=within, calls=600 if 12 in sizes else 60)
    assert len(recorder.scored) == result.calls >= 20
    assert all(g.vertex_count in sizes and predicate(g.to_networkx()) for g in recorder.scored)
    assert len(set(GraphDomain().keys(recorder.scored))) == result.calls


@pytest.mark.parametrize(
    "graph_class",
    [Connected(), Tree(), Bipartite(), Regular(4), NoShortCycles(), NoShortCycles(False)],
)
def test_constraints_hold_under_symmetries(graph_class):
    recorder = RecordingObjective(cheap=True)
    optimize(recorder, vertices=range(9, 17), within=graph_class, calls=15_000)
    assert graph_class.members(recorder.scored).all()
    assert {graph.vertex_count for graph in recorder.scored} <= set(range(9, 17))


@pytest.mark.parametrize(("order", "is_enforced"), [("subgraph", True), ("minor", False)])
def test_a_forbidden_triangle_is_enforced_only_as_a_subgraph(order, is_enforced):
    free_of = build_component("class", "free-of:K3", build_component("order", order))
    enforcement = split_space(Space(GraphDomain(), range(5, 6), (free_of,)))
    assert enforcement.constraints[NO_TRIANGLE] == is_enforced
    assert enforcement.unenforced.within == (() if is_enforced else (free_of,))


def test_classes_agree_with_networkx():
    atlas = nx.graph_atlas_g()[1:]
    graphs = [Graph(len(graph), graph.edges) for graph in atlas]
    for graph_class, predicate in [
        (Connected(), nx.is_connected),
        (Tree(), nx.is_tree),
        (Bipartite(), nx.is_bipartite),
        (Regular(2), lambda g: get_degrees(g) == {2}),
        (NoShortCycles(), lambda g: 4 not in get_cycle_lengths(g)),
        (NoShortCycles(triangles=False), lambda g: not get_cycle_lengths(g)),
    ]:
        assert graph_class.members(graphs).tolist() == [predicate(graph) for graph in atlas]


@given(st.integers(2, 24), st.integers(0, 1000))
def test_a_random_group_is_a_group_and_its_orbits_cover_the_pairs(size, seed):
    group = sample_metacyclic_group(size, np.random.default_rng(seed))
    elements = set(map(tuple, group.tolist()))
    assert all(sorted(element) == list(range(size)) for element in elements)
    assert {tuple(a[b]) for a in group for b in group} == elements
    orbits = [
        {frozenset(pair) for pair in group[:, pair].tolist()}
        for pair in list_orbit_representatives(group)
    ]
    assert sum(map(len, orbits)) == len(set().union(*orbits)) == size * (size - 1) // 2


@given(st.integers(1, 70), st.integers(0, 1000))
def test_measurements_are_invariant_under_relabelling(size, seed):
    rng, domain = np.random.default_rng(seed), GraphDomain()
    graph = domain.examples(size, 1, rng)[0]
    rows = ProfileKernel().measurements([graph, domain.relabel(graph, rng)])
    assert rows[0] == pytest.approx(rows[1])
    assert ProfileKernel().gram([graph])[0, 0] == 1


def test_the_profile_kernel_refuses_a_huge_graph():
    with pytest.raises(InputError, match="2,000 vertices"):
        ProfileKernel().gram([Graph(2001)])
