"""Subgraph isomorphism by backtracking with forward checking, and the pattern invariants for it.

`domains[depth, a]` is the set of candidate images of pattern vertex a after `depth` assignments.
The vertex with the smallest domain is assigned next. All state is in arrays, so a search can pause.
"""

import numpy as np
from numpy.typing import NDArray

from antichain.plugin_api import Ints
from antichain_graphs.compiled.row_edits import has_edge
from antichain_graphs.compiled.vertex_sets import find_component
from antichain_graphs.compiled.words import (
    WORD_BITS,
    clear_lowest_bit,
    count_trailing_zeros,
    jit_no_alloc,
    make_bit,
    make_low_mask,
    popcount,
)
from antichain_graphs.containment.scheduling import Search
from antichain_graphs.graph import Graph

NOT_FOUND, FOUND, PAUSED = range(3)

Relations = NDArray[np.int8]
# Flags of relations[a, b]. The last two break the pattern's symmetry by ordering images.
ADJACENT, BEFORE, AFTER = 1, 2, 4

# Rows of `invariants`, then the columns of its SCALARS row. COUNT_BELOW_DEGREE[d] is the number of
# vertices of degree less than d. WIDTH_BOUND is a lower bound on the treewidth.
DEGREE, COUNT_BELOW_DEGREE, SCALARS = range(3)
VERTEX_COUNT, EDGE_COUNT, MIN_DEGREE, CYCLE_RANK, WIDTH_BOUND, HAS_C3, HAS_C4 = range(7)

# Rows of `state`. The first DEPTH pattern vertices in ORDER are assigned.
ORDER, IMAGE, ORBIT, CONTROL = range(4)
DEPTH, STEP_BUDGET = range(2)
_CONTROL_COUNT = 4  # includes LEVEL and PHASE of the minor search

# Step limits for one time slice and for one compiled call. A step takes about 10 ns.
SLICE_STEPS = 100_000
CALL_STEPS = 2_000_000
_SYMMETRY_STEPS = 2_000


def allocate_match_workspace(pattern_size: int, word_count: int) -> tuple[Ints, Ints]:
    """Return uninitialised `domains` and `state` for host rows of `word_count` words."""
    return (
        np.empty((pattern_size + 1, pattern_size, word_count), dtype=np.int64),
        np.empty((CONTROL + 1, pattern_size + _CONTROL_COUNT), dtype=np.int64),
    )


@jit_no_alloc
def start_match(invariants: Ints, rows: Ints, n: int, domains: Ints, state: Ints) -> None:
    """Initialise each pattern vertex's domain to the host vertices of at least its degree."""
    k = invariants[SCALARS, VERTEX_COUNT]
    state[CONTROL, DEPTH] = 0
    for degree in range(k):  # domains[1, d]: the host vertices of degree d or more
        for word in range(rows.shape[1]):
            domains[1, degree, word] = 0
    for v in range(n if k > 0 else 0):
        degree = 0
        for word in range(rows.shape[1]):
            degree += popcount(rows[v, word])
        domains[1, min(degree, k - 1), v >> 6] |= make_bit(v)
    for degree in range(k - 1, -1, -1):
        size = 0
        for word in range(rows.shape[1]):
            if degree < k - 1:
                domains[1, degree, word] |= domains[1, degree + 1, word]
            size += popcount(domains[1, degree, word])
        if size < k - invariants[COUNT_BELOW_DEGREE, degree]:
            state[CONTROL, DEPTH] = -1
            return
    for a in range(k):
        state[ORDER, a] = a
        for word in range(rows.shape[1]):
            domains[0, a, word] = domains[1, invariants[DEGREE, a], word]
        if invariants[DEGREE, a] > invariants[DEGREE, state[ORDER, 0]]:
            state[ORDER, a], state[ORDER, 0] = state[ORDER, 0], a


@jit_no_alloc
def resume_match(
    relations: Relations,
    invariants: Ints,
    rows: Ints,
    induced: bool | np.bool_,
    domains: Ints,
    state: Ints,
) -> int:
    """Search until the step budget is exhausted. After FOUND, `state[IMAGE]` holds the mapping."""
    k, word_count = invariants[SCALARS, VERTEX_COUNT], rows.shape[1]
    depth, step_budget = state[CONTROL, DEPTH], state[CONTROL, STEP_BUDGET]
    while 0 <= depth < k and step_budget > 0:
        a, image_word = state[ORDER, depth], 0
        while image_word < word_count and domains[depth, a, image_word] == 0:
            image_word += 1
        if image_word == word_count:
            depth -= 1
            continue
        v = state[IMAGE, a] = image_word * WORD_BITS + count_trailing_zeros(
            domains[depth, a, image_word]
        )
        domains[depth, a, image_word] ^= make_bit(v)
        step_budget -= 1 + (k - depth) * word_count // 4
        for word in range(word_count):  # row a accumulates the union of the other domains
            domains[depth + 1, a, word] = 0
        chosen, min_key = depth + 1, 1 << 60
        for index in range(depth + 1, k):
            b, size = state[ORDER, index], 0
            relation = relations[a, b]
            for word in range(word_count):
                candidates = domains[depth, b, word] & ~(make_bit(v) if word == image_word else 0)
                if relation & ADJACENT:
                    candidates &= rows[v, word]
                elif induced:
                    candidates &= ~rows[v, word]
                if relation & (BEFORE | AFTER):
                    lower = make_low_mask(max(v - word * WORD_BITS, 0))
                    candidates &= lower if relation & AFTER else ~lower
                domains[depth + 1, b, word] = candidates
                domains[depth + 1, a, word] |= candidates
                size += popcount(candidates)
            key = (size << 16) - invariants[DEGREE, b]
            if key < min_key:
                chosen, min_key = index, key
            if size == 0:
                break
        union_size = 0
        for word in range(word_count):
            union_size += popcount(domains[depth + 1, a, word])
        if min_key > 0 and union_size >= k - depth - 1:
            depth += 1
            state[ORDER, depth], state[ORDER, chosen] = state[ORDER, chosen], state[ORDER, depth]
    state[CONTROL, DEPTH], state[CONTROL, STEP_BUDGET] = depth, step_budget
    return NOT_FOUND if depth < 0 else FOUND if depth == k else PAUSED


def find_subgraph(
    relations: Relations, invariants: Ints, host: Graph, induced: bool
) -> Search[list[int]]:
    """Find an image in `host` for each vertex of the pattern with `relations` and `invariants`."""
    k, rows = int(invariants[SCALARS, VERTEX_COUNT]), host.rows
    if invariants[SCALARS, EDGE_COUNT] > host.edge_count:
        return None
    domains, state = allocate_match_workspace(k, rows.shape[1])
    start_match(invariants, rows, len(rows), domains, state)
    while True:
        state[CONTROL, STEP_BUDGET] = SLICE_STEPS
        status = resume_match(relations, invariants, rows, induced, domains, state)
        if status != PAUSED:
            return state[IMAGE, :k].tolist() if status == FOUND else None
        yield


@jit_no_alloc
def _break_symmetry(
    relations: Relations, invariants: Ints, rows: Ints, domains: Ints, state: Ints
) -> None:
    """Order each vertex before the rest of its orbit in the stabiliser of the earlier vertices.

    These are Grochow and Kellis's symmetry-breaking conditions. A missed automorphism affects only
    the running time.
    """
    k, orbits, fixed = invariants[SCALARS, VERTEX_COUNT], state[ORBIT], np.int64(0)
    for degree in range(k - 1, -1, -1):
        for a in range(k):
            if invariants[DEGREE, a] != degree:
                continue
            orbits[a] = 0
            for b in range(k):
                if (
                    b == a
                    or invariants[DEGREE, b] != degree
                    or (rows[a, 0] ^ rows[b, 0]) & fixed != 0
                ):
                    continue
                start_match(invariants, rows, k, domains, state)
                for c in range(k):
                    domains[0, c, 0] &= make_bit(c) if fixed & make_bit(c) else ~fixed
                domains[0, a, 0] &= make_bit(b)
                state[CONTROL, STEP_BUDGET] = _SYMMETRY_STEPS
                if (
                    resume_match(relations, invariants, rows, np.bool_(True), domains, state)
                    == FOUND
                ):
                    orbits[a] |= make_bit(b)
            fixed |= make_bit(a)
    for a in range(k):
        while orbits[a] != 0:
            relations[a, count_trailing_zeros(orbits[a])] |= BEFORE
            relations[count_trailing_zeros(orbits[a]), a] |= AFTER
            orbits[a] = clear_lowest_bit(orbits[a])


@jit_no_alloc
def count_components(rows: Ints, vertex_mask: int) -> int:
    """Return the number of components of the subgraph on `vertex_mask`. Rows must be one word."""
    count = 0
    while vertex_mask != 0:
        vertex_mask &= ~find_component(rows[:, 0], vertex_mask)
        count += 1
    return count


@jit_no_alloc
def compute_invariants(
    rows: Ints, sizes: Ints, relations: Relations, invariants: Ints, domains: Ints, state: Ints
) -> None:
    """Fill in the zero-initialised `relations` and `invariants` of a batch of patterns."""
    for index in range(len(sizes)):
        k, pattern_invariants = sizes[index], invariants[index]
        degree_sum, min_degree = 0, k
        for a in range(k):
            for b in range(k):
                adjacent = has_edge(rows[index], a, b)
                relations[index, a, b] = adjacent
                pattern_invariants[DEGREE, a] += adjacent
                common = 0
                for word in range(rows.shape[2] if a != b else 0):
                    common += popcount(rows[index, a, word] & rows[index, b, word])
                pattern_invariants[SCALARS, HAS_C3] |= adjacent and common > 0
                pattern_invariants[SCALARS, HAS_C4] |= common > 1
            for degree in range(pattern_invariants[DEGREE, a] + 1, k + 1):
                pattern_invariants[COUNT_BELOW_DEGREE, degree] += 1
            degree_sum, min_degree = (
                degree_sum + pattern_invariants[DEGREE, a],
                min(min_degree, pattern_invariants[DEGREE, a]),
            )
        pattern_invariants[SCALARS, VERTEX_COUNT], pattern_invariants[SCALARS, EDGE_COUNT] = (
            k,
            degree_sum // 2,
        )
        pattern_invariants[SCALARS, MIN_DEGREE] = pattern_invariants[SCALARS, WIDTH_BOUND] = (
            min_degree
        )
        if k <= WORD_BITS:
            pattern_invariants[SCALARS, CYCLE_RANK] = (
                degree_sum // 2 - k + count_components(rows[index], make_low_mask(k))
            )
            _break_symmetry(relations[index], pattern_invariants, rows[index], domains, state)
