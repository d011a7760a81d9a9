"""The interpreter must give the results of compiled code, or decline the call."""

import copy

import networkx as nx
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numba.core.registry import CPUDispatcher

import antichain
from antichain.compiling.checked_values import NotInterpretableError
from antichain.compiling.interpreter import Interpreter
from antichain.compiling.stages import interpret_small_calls
from antichain_classes import Planar
from antichain_graphs import Graph, GraphBatch, compute_canonical_keys, format_graphs, read_graphs
from antichain_graphs.compiled.words import (
    clear_lowest_bit,
    count_trailing_zeros,
    hash_word,
    jit_no_alloc,
    make_bit,
    make_low_mask,
    popcount,
)

WORDS = st.integers(-(2**63), 2**63 - 1) | st.integers(-70, 70)


@jit_no_alloc
def apply_intrinsics(word, results):
    results[0], results[1] = popcount(word), count_trailing_zeros(word)
    results[2], results[3] = clear_lowest_bit(word), make_bit(word)
    results[4], results[5] = make_low_mask(word), hash_word(word)


@jit_no_alloc
def apply_operators(a, b):
    return a << (b & 63), a >> (b & 63), a // (b | 1), a % (b | 1), ~a, (a < b) + (a != b)


@jit_no_alloc
def increment_then_double(values, count):
    values[1:] = 7
    for _ in range(count):
        values[0] += 1
    return values[0] * 2


@jit_no_alloc
def subtract_bytes(values):
    return values[0] - values[1]


@jit_no_alloc
def invert_comparison(value):
    return ~(value > 0)


@jit_no_alloc
def shift_right(value, count):
    return value >> count


@jit_no_alloc
def halve_if_negative(value):
    return value / 2 if value < 0 else value


def assert_identical(actual, expected):
    if isinstance(expected, tuple):
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_identical(actual_item, expected_item)
    else:
        assert type(actual) is type(expected)
        np.testing.assert_array_equal(actual, expected)


@pytest.fixture
def compared_names(monkeypatch):
    """Interpret each compiled call too, compare the effects, and collect the function names."""
    names, call_compiled = set(), CPUDispatcher.__call__
    interpreter = Interpreter(10**6)

    def call_both(dispatcher, *arguments):
        copies = copy.deepcopy(arguments)
        expected = call_compiled(dispatcher, *arguments)
        try:
            actual = interpreter.call(dispatcher, copies)
        except NotInterpretableError:
            return expected
        assert_identical((actual, copies), (expected, arguments))
        names.add(dispatcher.__name__)
        return expected

    monkeypatch.setattr(CPUDispatcher, "__call__", call_both, raising=False)
    return names


@given(WORDS)
@example(0)
@example(64)
@example(-(2**63))
def test_intrinsics_match(word):
    actual, expected = np.zeros((2, 6), dtype=np.int64)
    Interpreter(100).call(apply_intrinsics, (word, actual))
    apply_intrinsics(word, expected)
    assert actual.tolist() == expected.tolist()


@given(WORDS.filter(lambda word: word != -(2**63)), WORDS)
def test_operators_match(a, b):
    assert_identical(Interpreter(100).call(apply_operators, (a, b)), apply_operators(a, b))


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (increment_then_double, (np.array([0, 1, 2]), 1000)),  # past the step limit
        (increment_then_double, (np.array([2**62, 1, 2]), 3)),  # overflows int64
        (increment_then_double, (np.array([126, 1, 2], dtype=np.int8), 3)),
        (increment_then_double, (np.array([0.5, 1, 2]), 3)),
        (subtract_bytes, (np.array([1, 2], dtype=np.uint8),)),
        (subtract_bytes, (np.array([1, 2], dtype=np.uint64),)),
        (invert_comparison, (1,)),
        (shift_right, (1, 64)),
        (halve_if_negative, (1,)),  # compiled, it returns a float
    ],
)
def test_a_declined_call_changes_nothing(function, arguments):
    copies = copy.deepcopy(arguments)
    with pytest.raises(NotInterpretableError):
        Interpreter(100).call(function, copies)
    assert_identical(copies, arguments)


@pytest.mark.parametrize("order", ["minor", "topological-minor", "subgraph", "induced-minor"])
def test_containment_matches(compared_names, order):
    for pattern in ("K4", "K3,3", "K5", "C6"):
        for host in ("petersen", "grid3x4", "K4,4"):
            antichain.contains(pattern, host, order=order)
    assert compared_names > {"_set_edges", "count_edges", "list_edges"}


def test_canonical_forms_and_graph6_match(compared_names, tmp_path):
    rng = np.random.default_rng(0)
    graphs = [
        Graph(size, [(u, v) for v in range(size) for u in range(v) if rng.random() < 0.3])
        for size in (0, 1, 5, 9, 20, 64, 70)
    ]
    compute_canonical_keys(GraphBatch.from_graphs(graphs))
    (path := tmp_path / "graphs.g6").write_text(format_graphs(graphs))
    assert list(read_graphs(path)) == graphs
    assert {"_relabel_all", "pack_graph6", "unpack_graph6"} <= compared_names


def test_calls_are_interpreted_until_the_step_limit(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTICHAIN_CACHE", str(tmp_path))
    values = np.zeros(2, dtype=np.int64)
    with interpret_small_calls(100):
        assert increment_then_double(values, count=3) == 6
        assert increment_then_double.signatures == []
        assert increment_then_double(values, count=1000) == 2006
        assert len(increment_then_double.signatures) == 1


def test_planarity_matches_with_arguments_that_share_memory(monkeypatch):
    graphs = [Graph.from_networkx(nx.gnm_random_graph(9, 17, seed=seed)) for seed in range(20)]
    interpreter = Interpreter(10**6)
    monkeypatch.setattr(
        CPUDispatcher, "__call__", lambda self, *a: interpreter.call(self, a), raising=False
    )
    expected = [nx.is_planar(graph.to_networkx()) for graph in graphs]
    assert Planar().members(graphs).tolist() == expected
    assert set(expected) == {False, True}
