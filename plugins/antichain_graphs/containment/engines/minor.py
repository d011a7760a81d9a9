"""The engine for the minor order: a bounded scan of a batch, and branch sets as witnesses."""

from collections.abc import Sequence

import numpy as np

from antichain.plugin_api import NO_MATCH, Bools, Budget, Ints, Json
from antichain_graphs.compiled.words import WORD_BITS, jit_no_alloc
from antichain_graphs.containment.engine import UNDECIDED, ScanResult
from antichain_graphs.containment.minor.contraction_search import (
    allocate_levels,
    resume_contraction,
    start_contraction,
)
from antichain_graphs.containment.minor.portfolio import NO_MEMO, find_minor
from antichain_graphs.containment.preprocessing.patterns import Pattern, Patterns
from antichain_graphs.containment.preprocessing.vertex_cuts import NONE
from antichain_graphs.containment.routing.witness_reduction import (
    shrink_branch_sets,
    trim_branch_sets,
)
from antichain_graphs.containment.scheduling import Search
from antichain_graphs.containment.subgraph_matching import (
    CALL_STEPS,
    CONTROL,
    FOUND,
    NOT_FOUND,
    PAUSED,
    SCALARS,
    STEP_BUDGET,
    VERTEX_COUNT,
    Relations,
    allocate_match_workspace,
)
from antichain_graphs.containment.subgraph_shortcut import add_subgraph_shortcut, build_branch_sets
from antichain_graphs.graph import Graph, GraphBatch


@jit_no_alloc
def _scan_pairs(
    relations: Relations, invariants: Ints, rows: Ints, sizes: Ints, levels: Ints, memo: Ints,
    domains: Ints, state: Ints, labels: Ints, found: Ints, ruled_out: Bools, pair_index: int,
    step_limit: int,
) -> int:  # fmt: skip
    """Scan each (host, pattern) pair from `pair_index`. Return the next pair's index."""
    step_budget = CALL_STEPS
    while pair_index < len(sizes) * len(invariants) and step_budget > 0:
        host, pattern_index = divmod(pair_index, len(invariants))
        pair_index += 1
        step_budget -= 1
        if found[host] >= 0 or sizes[host] < invariants[pattern_index, SCALARS, VERTEX_COUNT]:
            continue
        status = PAUSED
        if sizes[host] <= WORD_BITS:
            start_contraction(rows[host], sizes[host], levels, state)
            state[CONTROL, STEP_BUDGET] = step_limit
            status = resume_contraction(
                relations[pattern_index],
                invariants[pattern_index],
                levels,
                memo,
                domains,
                state,
                labels[host],
            )
            step_budget -= step_limit - state[CONTROL, STEP_BUDGET]
        ruled_out[host, pattern_index] = status == NOT_FOUND
        if status != NOT_FOUND:
            found[host] = pattern_index if status == FOUND else UNDECIDED
    return pair_index


def _labels_to_branch_sets(labels: Ints, size: int) -> Json:
    branch_sets: list[list[int]] = [[] for _ in range(size)]
    for vertex, label in enumerate(labels.tolist()):
        if label != NONE:
            branch_sets[label].append(vertex)
    return branch_sets


class MinorEngine:
    """The engine for the minor order."""

    scan_finds_matches = True

    def __init__(self, patterns: Sequence[Graph]) -> None:
        self._patterns = Patterns(patterns)

    def scan_batch(self, hosts: Sequence[Graph], budget: Budget, step_limit: int) -> ScanResult:
        batch, patterns = GraphBatch.from_graphs(hosts), self._patterns
        width = min(batch.capacity, WORD_BITS)
        found, labels = np.full(len(batch), NO_MATCH), np.empty((len(batch), width), dtype=np.int64)
        inputs = patterns.relations, patterns.invariants, batch.rows, batch.sizes
        workspace = allocate_levels(width), NO_MEMO, *allocate_match_workspace(width, 1)
        pair_index, ruled_out = 0, np.zeros((len(batch), len(patterns)), dtype=np.bool_)
        while pair_index < len(batch) * len(patterns):
            budget.check()
            pair_index = _scan_pairs(
                *inputs, *workspace, labels, found, ruled_out, pair_index, step_limit
            )

        def build_witness(index: int) -> Json:
            pattern_index, host_labels = found[index], labels[index]
            size = int(patterns.batch.sizes[pattern_index])
            shrink_branch_sets(
                patterns.batch.rows[pattern_index], size, batch.rows[index], host_labels
            )
            return _labels_to_branch_sets(host_labels, size)

        return ScanResult(found, build_witness, ruled_out)

    def search_pattern(self, pattern_index: int, host: Graph) -> Search[Json]:
        pattern = self._patterns[pattern_index]
        search = _find_branch_sets(pattern, host)
        return add_subgraph_shortcut(search, pattern, host, build_branch_sets)


def _find_branch_sets(pattern: Pattern, host: Graph) -> Search[Json]:
    labels = yield from find_minor(pattern, host)
    if labels is None:
        return None
    if host.vertex_count > WORD_BITS:
        labels = trim_branch_sets(pattern.graph, host, labels)
    else:
        shrink_branch_sets(pattern.graph.rows, pattern.size, host.rows, labels)
    return _labels_to_branch_sets(labels, pattern.size)
