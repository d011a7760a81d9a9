"""Surfaces, on graphs with many components at a vertex cut of size two."""

import random

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classes.samples import query_class

K4, K5, K33 = nx.complete_graph(4), nx.complete_graph(5), nx.complete_bipartite_graph(3, 3)
SURFACES = ["genus:1", "genus:2", "projective-plane", "crosscap:2", "crosscap:3"]


def glue_at_first_edge(parts):
    """Identify the first edge of all `parts`, and delete it."""
    graph = nx.empty_graph(2)
    for part in parts:
        ends = next(iter(part.edges))
        inner = [vertex for vertex in part if vertex not in ends]
        labels = {vertex: len(graph) + index for index, vertex in enumerate(inner)}
        graph.update(nx.relabel_nodes(part, labels | {ends[0]: 0, ends[1]: 1}))
    graph.remove_edge(0, 1)
    return graph


@pytest.mark.parametrize("part", [K5, K33])
@pytest.mark.parametrize(("part_count", "expected"), [(2, True), (3, False), (8, False)])
def test_planar_components_make_no_difference_on_the_torus(part, part_count, expected):
    graph = glue_at_first_edge([K4] * 12 + [part] * part_count)
    assert query_class("genus:1", [graph]) == [expected]


@given(spec=st.sampled_from(SURFACES), seed=st.integers(0, 2**32))
def test_preprocessing_agrees_with_the_plain_search(spec, seed):
    rng = random.Random(seed)
    parts = [nx.gnm_random_graph(n := rng.randint(4, 6), 3 * n - 5, rng) for _ in range(3)]
    graphs = [glue_at_first_edge(parts[:count]) for count in (1, 2, 3)]
    graphs += [nx.gnm_random_graph(11, rng.randint(14, 32), rng) for _ in range(3)]
    answers = []
    for step_limit in (1 << 62, 0, 12):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("antichain_classes.topology.surfaces._STEP_LIMIT", step_limit)
            answers.append(query_class(spec, graphs))
    assert answers[1:] == answers[:1] * 2
