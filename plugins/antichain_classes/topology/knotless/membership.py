"""The membership test: shortcuts, then blocks, then small minors, then the exact search."""

import numpy as np
from attrs import frozen

from antichain.plugin_api import Bools, Ints, check_active_budget
from antichain_classes.base import GraphClass
from antichain_classes.search_support import NO, UNDECIDED, YES
from antichain_classes.topology.knotless.embedding_search import (
    EmbeddingSearch,
    count_independent_cycles,
)
from antichain_classes.topology.knotless.shortcuts import (
    classify_graphs,
    contract_greedily,
)
from antichain_graphs import Graph
from antichain_graphs.algorithms.planarity import create_planarity_workspace
from antichain_graphs.compiled.vertex_sets import list_blocks
from antichain_graphs.compiled.words import WORD_BITS
lazy from antichain_classes.large.embeddings import is_knotless_d4

_MINOR_SIZES = (10, 11, 12, 12, 13, 13, 14, 14, 15, 16, 16, 18, 18, 20, 22, 24)
_MINOR_PAIR_COUNT = 1 << 11


def _classify_graphs(graphs: Ints, sizes: Ints) -> Ints:
    statuses, subgraph = np.empty(len(sizes), np.int64), np.empty((WORD_BITS, 1), np.int64)
    classify_graphs(graphs, sizes, subgraph, create_planarity_workspace(WORD_BITS), statuses)
    return statuses


def _has_refuted_minor(rows: Ints) -> bool:
    """Return whether a greedy minor of the connected graph `rows` is proved a non-member."""
    rng_state = np.zeros(1, np.int64)
    for target_size in _MINOR_SIZES:
        if target_size > len(rows) - 3:
            break
        minor = rows.copy()
        sizes = np.array([contract_greedily(minor, target_size, rng_state)])
        status, minor = _classify_graphs(minor[np.newaxis], sizes)[0], minor[: sizes[0]]
        if status == NO or (
            status == UNDECIDED
            and count_independent_cycles(minor) <= WORD_BITS
            and not EmbeddingSearch(minor).solve_induced_pairs(_MINOR_PAIR_COUNT)
        ):
            return True
    return False


def _test_graphs(graphs: Ints, sizes: Ints) -> Bools:
    """Test the one-word `graphs`, overwriting them and `sizes`."""
    statuses = _classify_graphs(graphs, sizes)
    answers: Bools = statuses == YES
    for index in np.flatnonzero(statuses == UNDECIDED).tolist():
        check_active_budget()
        answers[index] = _test_reduced_graph(graphs[index, : sizes[index]])
    return answers


def _test_reduced_graph(rows: Ints) -> bool:
    blocks, stack = np.empty(WORD_BITS, np.int64), np.empty((WORD_BITS, 3), np.int64)
    vertex_mask = (1 << len(rows)) - 1 if len(rows) < WORD_BITS else -1
    block_count = list_blocks(rows, vertex_mask, stack, blocks)
    if block_count == 1:
        return not _has_refuted_minor(rows) and EmbeddingSearch(rows).find_embedding()
    # D4 is 2-connected, so each D4 minor lies in one block.
    masks = blocks[:block_count, np.newaxis]
    subgraphs = (rows & masks) * (masks >> np.arange(len(rows)) & 1)
    return bool(_test_graphs(subgraphs, np.full(block_count, len(rows))).all())


@frozen
class KnotlessD4(GraphClass):
    """Graphs with an embedding in space that has no double-linked D4 minor.

    D4 is a 4-cycle with every edge doubled. It is double-linked if both pairs of opposite 2-cycles
    have an odd linking number. Every non-member is intrinsically knotted; whether every member has
    a knotless embedding is open.
    """

    name = "knotless-d4"

    @property
    def cheap(self) -> bool:
        return False

    def _test_small_graphs(self, rows: Ints, sizes: Ints) -> Bools:
        return _test_graphs(rows.copy(), sizes.copy())

    def _test_large_graph(self, graph: Graph) -> bool:
        return is_knotless_d4(self, graph)
