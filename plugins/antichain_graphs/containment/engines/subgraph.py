"""Subgraph and induced-subgraph containment."""

from collections.abc import Sequence

import numpy as np

from antichain.plugin_api import NO_MATCH, Budget, Ints, Json
from antichain_graphs.compiled.words import (
    WORD_BITS,
    clear_lowest_bit,
    count_trailing_zeros,
    jit_no_alloc,
    make_low_mask,
)
from antichain_graphs.containment.engine import UNDECIDED, ScanResult
from antichain_graphs.containment.preprocessing.patterns import Patterns
from antichain_graphs.containment.scheduling import Search, run_search
from antichain_graphs.containment.subgraph_matching import (
    CALL_STEPS,
    CONTROL,
    EDGE_COUNT,
    FOUND,
    HAS_C3,
    HAS_C4,
    NOT_FOUND,
    SCALARS,
    STEP_BUDGET,
    VERTEX_COUNT,
    Relations,
    allocate_match_workspace,
    find_subgraph,
    resume_match,
    start_match,
)
from antichain_graphs.graph import Graph, GraphBatch


@jit_no_alloc
def _has_short_cycle(rows: Ints, n: int, find_c4: bool) -> bool:
    """Return whether the graph has a 4-cycle (if `find_c4`) or a triangle (otherwise)."""
    for v in range(n):
        for word in range((v >> 6) + 1):
            # v is the cycle's highest vertex. A common neighbour of two of its neighbours closes a
            # C4.
            lower = make_low_mask(v - word * WORD_BITS)
            reached = 0 if find_c4 else rows[v, word]
            for row_word in range((v >> 6) + 1):
                remaining = rows[v, row_word] & make_low_mask(v - row_word * WORD_BITS)
                while remaining != 0:
                    lower_neighbours = (
                        rows[row_word * WORD_BITS + count_trailing_zeros(remaining), word] & lower
                    )
                    remaining = clear_lowest_bit(remaining)
                    if lower_neighbours & reached != 0:
                        return True
                    if find_c4:
                        reached |= lower_neighbours
    return False


@jit_no_alloc
def _scan_pairs(
    relations: Relations,
    invariants: Ints,
    rows: Ints,
    sizes: Ints,
    induced: bool,
    domains: Ints,
    state: Ints,
    found: Ints,
    pair_index: int,
    step_limit: int,
) -> int:
    """Scan each (host, pattern) pair from `pair_index`. Return the next pair's index."""
    step_budget = CALL_STEPS
    while pair_index < len(sizes) * len(invariants) and step_budget > 0:
        host, pattern_index = divmod(pair_index, len(invariants))
        pair_index += 1
        pattern_invariants, n = invariants[pattern_index], sizes[host]
        k, find_c4 = (
            pattern_invariants[SCALARS, VERTEX_COUNT],
            pattern_invariants[SCALARS, HAS_C4] != 0,
        )
        step_budget -= 1 + n * rows.shape[2]
        if found[host] >= 0 or n < k:
            continue
        if find_c4 or pattern_invariants[SCALARS, HAS_C3]:
            if not _has_short_cycle(rows[host], n, find_c4):
                continue
            if k == pattern_invariants[SCALARS, EDGE_COUNT] == 3 + find_c4 and not (
                induced and find_c4
            ):
                found[host] = pattern_index  # the pattern is that cycle
                continue
        start_match(pattern_invariants, rows[host], n, domains, state)
        state[CONTROL, STEP_BUDGET] = step_limit
        status = resume_match(
            relations[pattern_index], pattern_invariants, rows[host], induced, domains, state
        )
        step_budget -= step_limit - state[CONTROL, STEP_BUDGET]
        if status != NOT_FOUND:
            found[host] = pattern_index if status == FOUND else UNDECIDED
    return pair_index


class SubgraphEngine:
    """The engine for both subgraph orders."""

    scan_finds_matches = True

    def __init__(self, patterns: Sequence[Graph], induced: bool) -> None:
        self._patterns, self._induced = Patterns(patterns), induced

    def scan_batch(self, hosts: Sequence[Graph], budget: Budget, step_limit: int) -> ScanResult:
        batch, patterns = GraphBatch.from_graphs(hosts), self._patterns
        found = np.full(len(batch), NO_MATCH)
        tables = patterns.relations, patterns.invariants
        workspace = allocate_match_workspace(patterns.batch.capacity, batch.rows.shape[2])
        pair_index = 0
        while pair_index < len(batch) * len(patterns):
            budget.check()
            pair_index = _scan_pairs(
                *tables,
                batch.rows,
                batch.sizes,
                self._induced,
                *workspace,
                found,
                pair_index,
                step_limit,
            )
        # Most callers need no witness, so it is recomputed on demand by the same short search.
        return ScanResult(
            found,
            lambda index: run_search(
                self.search_pattern(int(found[index]), batch[index]), Budget()
            ),
        )

    def search_pattern(self, pattern_index: int, host: Graph) -> Search[Json]:
        patterns = self._patterns
        return find_subgraph(
            patterns.relations[pattern_index],
            patterns.invariants[pattern_index],
            host,
            self._induced,
        )
