"""The compiled frontier enumerator and its parts, against plain references."""

import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import antichain
from antichain.errors import BudgetExhaustedError
from antichain_graphs import Graph, MinorOrder, SubgraphOrder, TopologicalMinorOrder
from antichain_graphs.orders.simple import enumeration, incremental_frontier, levels, mask_tables
from antichain_graphs.orders.simple.small_forms import compute_forms
from antichain_teachers.enumeration import ExtensionEnumerator
from operation_reference import DOMAIN

ATLAS = [Graph.from_networkx(graph) for graph in nx.graph_atlas_g()[1:]]


def list_frontier_keys(enumerator, size, obstructions):
    return sorted(DOMAIN.keys(list(itertools.chain(*enumerator.frontier(size, obstructions)))))


def compute_relabelled_forms(graph, count):
    rng = np.random.default_rng(0)
    return compute_forms(np.array([DOMAIN.relabel(graph, rng).rows[:, 0] for _ in range(count)]))


@pytest.mark.parametrize(
    "graph",
    [
        nx.frucht_graph(),  # regular, with no automorphism
        nx.disjoint_union_all([nx.cycle_graph(size) for size in (3, 4, 4, 5)]),
        nx.disjoint_union_all([nx.path_graph(2)] * 8),
        nx.path_graph(16),
        nx.hypercube_graph(4),
        nx.complete_graph(16),
        *(nx.random_regular_graph(degree, 10, seed=0) for degree in (3, 4, 5)),
    ],
)
def test_a_form_is_an_isomorphic_graph_that_ignores_the_labelling(graph):
    graph = Graph.from_networkx(nx.convert_node_labels_to_integers(graph))
    forms = compute_relabelled_forms(graph, 40)
    assert (forms == forms[0]).all()
    assert DOMAIN.key(Graph.from_rows(forms[0][:, None])) == DOMAIN.key(graph)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(1, 9), st.data())
def test_table_operations_agree_with_sets(n, data):
    masks = data.draw(st.sets(st.integers(0, (1 << n) - 1), min_size=1))
    singletons = mask_tables.create_singleton_tables(np.array(list(masks)), n)
    table, bits = np.bitwise_or.reduce(singletons, keepdims=True), [1 << u for u in range(n)]

    def to_set(tables):
        return set(mask_tables.list_masks(tables)[1].tolist())

    neighbours = [(mask, mask ^ bit) for mask in masks for bit in bits]
    assert to_set(table) == masks
    assert to_set(mask_tables.add_any_vertex(table, n)) == {b for a, b in neighbours if b > a}
    assert to_set(mask_tables.remove_any_vertex(table, n)) == {b for a, b in neighbours if b < a}
    graph = Graph.from_networkx(nx.gnp_random_graph(n, 0.7, seed=min(masks)))
    assert to_set(mask_tables.create_min_degree_tables(graph.rows.T)) == {
        mask
        for mask in range(1 << n)
        if all(graph.degrees[u] + (mask >> u & 1) >= mask.bit_count() for u in range(n))
    }


@pytest.mark.parametrize("order", [MinorOrder(), SubgraphOrder()], ids=lambda order: order.name)
@pytest.mark.parametrize(("seed", "rejected_ratio"), [(0, 1000), (1, 1000), (2, 1000), (3, 0.5)])
def test_incremental_frontier_matches_the_generic_one(order, seed, rejected_ratio, monkeypatch):
    monkeypatch.setattr(enumeration, "_MIN_INCREMENTAL_LEVEL_COUNT", 1)
    monkeypatch.setattr(incremental_frontier, "_REJECTED_GRAPHS_PER_PARENT", rejected_ratio)
    rng = np.random.default_rng(seed)
    # These need not be an antichain: some contain others, of their own size or a smaller one.
    smaller = [ATLAS[index] for index in (51 - seed, *rng.integers(150, 208, 3))]
    added = [ATLAS[index] for index in rng.integers(208, len(ATLAS), 24)]
    added.sort(key=lambda graph: -graph.edge_count)
    enumerator, reference = (
        order.survey(),
        ExtensionEnumerator(order, DOMAIN, extends_rejected=False),
    )
    for size, count in [*((size, 0) for size in range(1, 8)), (7, 8), (7, 16), (7, 24)]:
        obstructions = smaller + added[:count]
        expected = list_frontier_keys(reference, size, obstructions)
        assert list_frontier_keys(enumerator, size, obstructions) == expected


@pytest.mark.parametrize(
    ("spec", "order", "within"),
    [
        ("genus:1", MinorOrder(), ()),
        ("apex:outerplanar", SubgraphOrder(), ()),
        ("treewidth:4", MinorOrder(), ("genus:1",)),
        ("free-of:P8", SubgraphOrder(), ()),  # most graphs on 8 vertices contain the obstruction
        ("projective-plane", TopologicalMinorOrder(), ()),
    ],
)
def test_the_queries_do_not_depend_on_the_method(spec, order, within, monkeypatch):
    results = []
    for min_count in (1, 10**9):
        monkeypatch.setattr(enumeration, "_MIN_INCREMENTAL_LEVEL_COUNT", min_count)
        result = antichain.learn(spec, order=order, within=within, exhaust=8, seed=0)
        results.append((list(result), result.membership_queries, result.exhausted_to))
    assert results[0] == results[1]
    assert results[0][0][-1].vertex_count == results[0][2] == 8


def test_a_layer_beyond_the_memory_limit_ends_the_enumeration(monkeypatch):
    enumerator = MinorOrder().survey()
    list(enumerator.frontier(8, []))
    monkeypatch.setattr(levels, "MAX_BYTES", 100_000)
    with pytest.raises(BudgetExhaustedError):
        list(enumerator.frontier(9, []))
