"""An order with only `reductions` gets descent, moves, exhaustion and containment."""

from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest

import antichain
from antichain import Budget, InputError
from antichain.containment import NO_MATCH, find_first_contained
from antichain.plugin_api import descend_batch
from antichain.reduction_search import is_reduction_sequence
from antichain_classes import FreeOf
from antichain_graphs import Graph, GraphDomain, MinorOrder, read_graph
from antichain_teachers.auxiliary_descent import (
    descend_to_any_obstruction,
    find_auxiliary_order,
)
from antichain_teachers.enumeration import create_enumerator
from antichain_teachers.upward_steps import select_upward_moves
from plain_orders import (
    PlainContractionOrder,
    PlainImmersionOrder,
    PlainInducedMinorOrder,
    PlainMinorOrder,
)
from toys import Division, free_of

DOMAIN = GraphDomain()
ATLAS = [Graph.from_networkx(graph) for graph in nx.graph_atlas_g()[1:209]]


def get_keys(elements, domain=DOMAIN):
    return set(map(domain.key, elements))


def make_membership(function):
    return SimpleNamespace(members=lambda batch: np.array([function(e) for e in batch], dtype=bool))


def test_each_descent_ends_at_an_obstruction_below_its_start():
    starts = [start for start in range(2, 400) if start % 6 == 0 or start % 35 == 0] * 2
    membership, rng = make_membership(free_of(6, 35)), np.random.default_rng(0)
    ends = descend_batch(Division(), starts, membership, rng)
    assert set(ends) == {6, 35}
    assert all(start % end == 0 for start, end in zip(starts, ends, strict=True))


def test_descents_merge_and_stop_at_a_known_key():
    queries = []
    membership = make_membership(lambda number: queries.append(number) or number % 4 != 0)
    ends = descend_batch(Division(), [32, 4, 32], membership, np.random.default_rng(0), {b"4"})
    assert (ends, queries) == ([4, 4, 4], [16, 8, 4])


@pytest.mark.parametrize(
    ("order", "expected_moves", "expected_auxiliary"),
    [
        (PlainMinorOrder(), set(DOMAIN.upward_moves), "minor"),
        (PlainContractionOrder(), {"split", "subdivide"}, "contraction"),
        (SimpleNamespace(name="discrete", domain=DOMAIN, reductions=lambda _: []), set(), None),
    ],
)
def test_only_moves_and_auxiliary_orders_that_suit_the_order_are_used(
    order, expected_moves, expected_auxiliary
):
    moves = {DOMAIN.upward_moves[index] for index in select_upward_moves(order, DOMAIN)}
    assert moves == expected_moves
    assert getattr(find_auxiliary_order(order), "name", None) == expected_auxiliary


def test_an_auxiliary_order_that_suits_only_the_sample_gives_no_false_obstruction():
    def list_reductions(graph):
        order = PlainMinorOrder() if graph.vertex_count <= 5 else PlainContractionOrder()
        return order.reductions(graph)

    def is_member(graph):  # closed under `list_reductions`, but not under minors
        return graph.vertex_count <= 5 or graph.degrees.min() > 0

    order = SimpleNamespace(name="minor-to-size-5", domain=DOMAIN, reductions=list_reductions)
    rng, membership = np.random.default_rng(0), make_membership(is_member)
    starts = [graph for graph in DOMAIN.examples(9, 60, rng) if not is_member(graph)]
    setting = antichain.Setting(order, membership, rng, Budget())
    assert find_auxiliary_order(order).name == "minor"
    ends = descend_to_any_obstruction(setting, starts, ())
    assert len(ends) == len(starts) > 0
    assert not any(map(is_member, ends))
    assert all(is_member(each) for end in ends for each in list_reductions(end))


def test_moves_keep_graphs_that_compiled_edits_cannot_change():
    graphs, rng = [Graph(0), read_graph("C5"), read_graph("C70")], np.random.default_rng(0)
    moves = np.zeros(3, dtype=np.int64)
    for ends in (
        DOMAIN.perturb(graphs, graphs, moves, rng),
        DOMAIN.apply_upward_moves(graphs, moves, rng),
    ):
        assert (ends[0], ends[2]) == (graphs[0], graphs[2])
        assert ends[1] != graphs[1]


@pytest.mark.parametrize(
    ("order", "test"),
    [
        (PlainMinorOrder(), nx.is_forest),
        (PlainInducedMinorOrder(), nx.is_chordal),
        (PlainContractionOrder(), lambda graph: nx.is_connected(graph) and nx.diameter(graph) < 3),
    ],
    ids=["minor", "induced-minor", "contraction"],
)
def test_exhaustion_agrees_with_brute_force(order, test):
    result = antichain.learn(test, order=order, teachers=["exhaustive:6"])
    expected = [
        graph
        for graph in ATLAS
        if not test(graph.to_networkx())
        and all(test(each.to_networkx()) for each in order.reductions(graph))
    ]
    assert (get_keys(result), result.exhausted_to) == (get_keys(expected), 6)


def test_an_enumerator_can_start_at_any_size():
    forbidden, order = [read_graph("K3")], PlainMinorOrder()
    frontier = [each for part in create_enumerator(order).frontier(6, forbidden) for each in part]
    assert get_keys(frontier) == get_keys(map(Graph.from_networkx, nx.nonisomorphic_trees(6)))


def test_multigraphs_are_exhausted_as_under_the_built_in_order():
    actual, expected = (
        antichain.learn("cutwidth:2", order=order, teachers=["exhaustive:5"])
        for order in (PlainImmersionOrder(), "immersion")
    )
    domain = PlainImmersionOrder.domain
    assert get_keys(actual, domain) == get_keys(expected, domain) != set()


def test_cyclic_reductions_are_refused():
    order = SimpleNamespace(name="cyclic", domain=DOMAIN, reductions=lambda graph: [graph])
    with pytest.raises(InputError, match="'cyclic' lead from an element back to itself"):
        list(create_enumerator(order).frontier(2, []))


def test_the_walk_finds_the_obstructions_of_planarity_under_induced_minors():
    result = antichain.learn("planar", order=PlainInducedMinorOrder(), teachers=["walk"], limit=5)
    k33_edges = read_graph("K3,3").edges.tolist()
    side = [v for v in range(6) if v == 0 or [0, v] not in k33_edges]
    chords = [(side[0], side[1]), (side[1], side[2]), (side[0], side[2])]
    expected = [read_graph("K5"), *(Graph(6, k33_edges + chords[:k]) for k in range(4))]
    assert get_keys(result) == get_keys(expected)


@pytest.mark.parametrize("pattern", ["K4", "C5", "K2,3", "K1"])
def test_containment_agrees_with_the_minor_engine(pattern):
    patterns = [read_graph(pattern)]
    expected = find_first_contained(MinorOrder(), patterns, ATLAS)
    assert find_first_contained(PlainMinorOrder(), patterns, ATLAS).tolist() == expected.tolist()


def test_a_witness_is_a_checked_sequence_of_reductions():
    order = Division()
    witness = antichain.contains("6", "24", order=order).witness
    assert witness == {"reductions": ["12", "6"]}
    assert antichain.contains("6", "6", order=order).witness == {"reductions": []}
    assert antichain.contains("5", "24", order=order).answer == "no"
    for texts in (["6"], ["12"], ["12", "x"], [12, 6], None):
        assert not is_reduction_sequence(order, 6, 24, {"reductions": texts})


def test_a_long_chain_of_reductions_needs_no_recursion():
    assert find_first_contained(Division(), [2], [2**1500]).tolist() == [0]
    assert find_first_contained(Division(), [], [6]).tolist() == [NO_MATCH]


def test_the_time_limit_gives_unknown():
    verdict = antichain.contains("K5", nx.grid_2d_graph(6, 6), order=PlainMinorOrder(), time=0.05)
    assert verdict.answer == "unknown"


def test_check_free_of_and_a_result_use_the_default_containment():
    order = PlainInducedMinorOrder()
    result = antichain.learn(FreeOf("C4", order), order=order, teachers=["exhaustive:5"])
    assert get_keys(result) == get_keys([read_graph("C4")])
    outcomes = antichain.check(["C6", "K5"], against=result, order=order)
    assert [outcome.answer for outcome in outcomes] == ["obstructed", "clear"]
    assert result.members(ATLAS).tolist() == [nx.is_chordal(g.to_networkx()) for g in ATLAS]
