"""The options `start` and `top` of `optimize`."""

import json

import networkx as nx
import numpy as np
import pytest

from antichain import InputError, optimize
from antichain_graphs import Graph, GraphDomain, read_graph

DOMAIN = GraphDomain()


def score_petersen(graph):
    return float(nx.is_isomorphic(graph, nx.petersen_graph()))


@pytest.mark.parametrize("sampler", ["adaptive", "flips"])
def test_a_start_is_scored_first_and_gives_the_size(sampler):
    result = optimize(score_petersen, start=["C10", nx.petersen_graph()], sampler=sampler, calls=9)
    assert (result.value, result.history[-1].calls, result.calls) == (1, 2, 9)


def test_the_search_continues_from_the_start():
    graph = nx.petersen_graph()
    graph.remove_edge(0, 1)
    assert optimize(score_petersen, start=graph, within="free-of:C4", calls=30).value == 1


def test_a_start_is_mapped_into_the_host():
    start, host = DOMAIN.relabel(read_graph("C16"), np.random.default_rng(0)), read_graph("Q4")
    result = optimize("c4-free:16", start=start, within="subgraph-of:Q4", calls=200)
    assert result.history[0].value == 16 < result.value
    assert not (result.best.rows & ~host.rows).any()


@pytest.mark.parametrize(
    ("order", "start"), [("bits:12", "101010101010"), ("immersion", "dipole3")]
)
def test_a_start_in_another_domain(order, start):
    result = optimize(lambda element: 0, order=order, start=start, calls=4, top=3)
    assert result.domain.key(result.best) == result.domain.key(result.top[0])
    assert result.domain.size(result.best) == {"bits:12": 6, "immersion": 3}[order]
    assert len(result.top) == 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"start": "K4", "size": 5}, "has size 4, but the search is for size 5"),
        ({"start": "K5", "within": "planar"}, "violates the constraint planar"),
        ({"start": "K4", "within": "free-of:K3"}, "violates the constraint free-of:K3"),
        ({"start": "K4", "within": "edges:5"}, "violates the constraint edges:5"),
        ({"start": "K4", "within": nx.is_tree}, "violates the constraint is_tree"),
        ({"start": "K8", "within": "subgraph-of:Q3"}, "violates the constraint subgraph-of"),
        ({"start": []}, "start is empty"),
        ({"start": "missing.g6"}, "no file"),
        ({"size": 4, "top": 0}, "top must be"),
        ({"size": 4, "top": 1.5}, "top must be"),
    ],
)
def test_invalid_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        optimize(nx.density, calls=5, **options)


@pytest.mark.parametrize("minimize", [False, True])
def test_top_has_the_best_scores_of_distinct_graphs(minimize):
    values = []

    def score(graph):
        values.append(nx.estrada_index(graph))
        return values[-1]

    result = optimize(score, size=7, calls=80, top=6, minimize=minimize)
    assert list(result.top_values) == sorted(values, reverse=not minimize)[:6]
    assert [nx.estrada_index(graph.to_networkx()) for graph in result.top] == list(
        result.top_values
    )
    assert (result.top[0], len(set(DOMAIN.keys(result.top)))) == (result.best, 6)


def test_top_omits_rejected_graphs_and_may_be_short():
    result = optimize(lambda graph: len(graph.edges) or -np.inf, size=3, top=9)
    assert result.top_values == (3, 2, 1)


def test_top_with_a_cheap_objective_and_workers():
    result = optimize("c4-free:6", start="P6", calls=4_000, top=6, jobs=2)
    expected = [
        len(graph.edges)
        for graph in nx.graph_atlas_g()
        if len(graph) == 6 and all(len(cycle) == 3 for cycle in nx.simple_cycles(graph, 4))
    ]
    assert result.history[0].value == 5
    assert list(result.top_values) == sorted(expected, reverse=True)[:6]
    assert len(set(DOMAIN.keys(result.top))) == 6


@pytest.mark.parametrize("objective", [nx.transitivity, "c4-free:9"], ids=["function", "cheap"])
def test_a_resumed_run_equals_an_uninterrupted_one(objective, tmp_path):
    options = {"start": ["P9", "C9"], "top": 5}
    expected = optimize(objective, calls=90, **options)
    for calls in (1, 40, 90):
        result = optimize(objective, calls=calls, run=tmp_path / "a.run", **options)
    assert (result.top, result.history) == (expected.top, expected.history)


def test_a_resumed_run_takes_a_new_start_and_a_longer_top(tmp_path):
    options = {"size": 10, "run": tmp_path / "a.run"}
    assert optimize(score_petersen, calls=20, **options).value == 0
    result = optimize(score_petersen, calls=30, start="petersen", top=25, **options)
    assert result.top_values == (1, *[0] * 24)


def test_the_command_line(cli, tmp_path):
    path = tmp_path / "start.g6"
    path.write_text(f"{DOMAIN.encode(Graph(6))}\n{DOMAIN.encode(read_graph('K6'))}\n")
    command = ["optimize", "--objective", "networkx:density", "--start", path, "--top", 3]
    document = json.loads(cli(*command, "--calls", 20, "--json").out)
    assert cli(*command, "--calls", 20).out.split() == document["top"]
    assert (document["top"][0], document["top_values"][0]) == (document["best"], 1)
    outcome = cli(*command, "--within", "planar")
    assert outcome.code == 2
    assert "start.g6" in outcome.err and "2: the start element" in outcome.err
