"""The teacher that searches whole neighbourhoods of the known obstructions."""

from itertools import combinations

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import antichain
from antichain.errors import InputError
from antichain_graphs import GraphDomain

DOMAIN = GraphDomain()


def edit_graph(graph, removed=(), added=()):
    edited = graph.copy()
    edited.remove_edges_from(removed)
    edited.add_edges_from(added)
    return nx.convert_node_labels_to_integers(edited)


def generate_splits(graph, shared_count):
    new = len(graph)
    for u in graph:
        for shared in combinations(graph[u], shared_count):
            others = set(graph[u]) - set(shared)
            for moved in (m for k in range(1, len(others)) for m in combinations(others, k)):
                added = [(new, v) for v in (u, *moved, *shared)]
                yield edit_graph(graph, [(u, v) for v in moved], added)


def generate_edits(graph, edit):
    new = len(graph)
    if edit == "reduce":
        yield from (edit_graph(graph, [edge]) for edge in graph.edges)
        yield from (edit_graph(nx.contracted_edge(graph, edge, False)) for edge in graph.edges)
    elif edit == "extend":
        yield from (edit_graph(graph, added=[edge]) for edge in nx.non_edges(graph))
        yield from generate_splits(graph, 0)
    elif edit.startswith("split-sharing-"):
        yield from generate_splits(graph, int(edit[-1]))
    else:
        for corners in combinations(graph, 3):
            sides = list(combinations(corners, 2))
            if all(graph.has_edge(*side) for side in sides):
                yield edit_graph(graph, sides, [(new, v) for v in corners])
        for u in (u for u, degree in graph.degree if degree == 3):
            yield edit_graph(graph.subgraph(set(graph) - {u}), added=combinations(graph[u], 2))


@settings(max_examples=12, deadline=None, derandomize=True)
@given(size=st.integers(1, 7), edge_count=st.integers(0, 13), seed=st.integers(0, 2**32))
def test_edits_agree_with_plain_edits(size, edge_count, seed):
    graph = nx.gnm_random_graph(size, edge_count, seed=seed)
    for edit in {edit for edits in DOMAIN.neighbourhoods for edit in edits}:
        expected = {DOMAIN.key(DOMAIN.adopt(edited)) for edited in generate_edits(graph, edit)}
        assert set(DOMAIN.keys(DOMAIN.list_edited([DOMAIN.adopt(graph)], edit))) == expected


def test_signatures_are_equal_exactly_for_equal_sets_of_vertex_features():
    graphs = nx.graph_atlas_g()[1::5]
    signatures = DOMAIN.compute_signatures([DOMAIN.adopt(graph) for graph in graphs]).tolist()
    features = [
        frozenset((graph.degree[u], min(count, 3)) for u, count in nx.triangles(graph).items())
        for graph in graphs
    ]
    pairs = set(zip(signatures, features, strict=True))
    assert len(pairs) == len(set(signatures)) == len(set(features))


@pytest.mark.parametrize("max_filter_loss", [0, 0.2])
def test_closure_of_one_obstruction_equals_the_exhaustive_list(monkeypatch, max_filter_loss):
    monkeypatch.setattr("antichain_teachers.closure._MAX_FILTER_LOSS", max_filter_loss)
    expected = antichain.learn("vertex-cover:4", teachers=["exhaustive"])
    result = antichain.learn("vertex-cover:4", known="K6", teachers=["closure:depth=4"])
    assert result.obstructions == expected.obstructions


def test_closure_stays_within_a_class():
    teachers = ["exhaustive:size=6", "closure:depth=2"]
    result = antichain.learn("linkless", within="max-edges:15", teachers=teachers)
    assert [graph.edge_count for graph in result] == [15] * 7


def test_the_first_neighbourhood_takes_k6_to_the_petersen_family():
    result = antichain.learn("linkless", known="K6", teachers=["closure:depth=1"])
    assert sorted(graph.vertex_count for graph in result) == [6, 7, 7, 8, 8, 9, 10]
    assert not result.complete


def test_an_interrupted_closure_resumes_to_the_whole_list(tmp_path):
    options = {"known": "K6", "teachers": ["closure"], "run": tmp_path / "closure.run"}
    assert 1 < len(antichain.learn("linkless", limit=3, **options)) < 7
    assert len(antichain.learn("linkless", **options)) == 7


def test_closure_of_an_empty_list_logs_a_warning(cli):
    outcome = cli("learn", "planar", "--teacher", "closure")
    assert (outcome.out, "no obstruction to start from" in outcome.err) == ("", True)


def test_a_domain_without_neighbourhoods_is_refused():
    with pytest.raises(InputError, match="needs neighbourhoods"):
        antichain.learn(lambda items: len(items) < 2, order="bits:3", teachers=["closure"])
