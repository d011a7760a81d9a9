"""Random graphs with a cyclic symmetry and prescribed degrees, on at most 64 vertices."""

from antichain.plugin_api import Ints
from antichain_graphs.compiled.random import sample_integer, sample_set_bit
from antichain_graphs.compiled.row_edits import get_neighbourhood, toggle_edge
from antichain_graphs.compiled.words import jit_no_alloc, make_bit, make_low_mask, popcount

# Rows of `workspace`, by vertex: its image under the symmetry, and the degree that it may reach.
SUCCESSOR, MAX_DEGREE = range(2)


@jit_no_alloc
def _sample_symmetry(reference: Ints, n: int, size: int, workspace: Ints, rng_state: Ints) -> None:
    """Fill `workspace`. Most orbits have the full period, and the others a divisor of it."""
    period = 2 + sample_integer(rng_state, max(1, size >> sample_integer(rng_state, 4)))
    period = min(period, size)
    full_size = size - sample_integer(rng_state, 2) * sample_integer(rng_state, size // 2 + 1)
    is_regular, degree, start = sample_integer(rng_state, 2) == 0, 0, 0
    min_degree = n
    for vertex in range(n):
        min_degree = min(min_degree, popcount(reference[vertex]), 3)
    while start < size:
        length = period
        if start and start + period > full_size:
            length = 1 + sample_integer(rng_state, min(period, size - start))
            while period % length:
                length -= 1
        if not start or not is_regular:
            degree = popcount(reference[sample_integer(rng_state, n)])
            degree += sample_integer(rng_state, 4) - 2 if sample_integer(rng_state, 3) == 0 else 0
        # A vertex in a short orbit has several neighbours in each full orbit that it meets.
        is_hub = length < period and not is_regular and sample_integer(rng_state, 2) == 0
        degree += sample_integer(rng_state, period + 2) if is_hub else 0
        for offset in range(length):
            workspace[SUCCESSOR, start + offset] = start + (offset + 1) % length
            workspace[MAX_DEGREE, start + offset] = max(degree, min_degree)
        start += length


@jit_no_alloc
def _toggle_orbit(rows: Ints, u: int, v: int, successors: Ints) -> None:
    was_adjacent = rows[u] & make_bit(v) != 0
    while (rows[u] & make_bit(v) != 0) == was_adjacent:
        toggle_edge(rows, u, v)
        u, v = successors[u], successors[v]


@jit_no_alloc
def sample_symmetric_graph(rows: Ints, n: int, workspace: Ints, rng_state: Ints) -> int:
    """Replace the graph with a symmetric one of similar size and degrees, and return its size."""
    size = max(2, min(len(rows), n - 2 + sample_integer(rng_state, 8)))
    _sample_symmetry(rows, n, size, workspace, rng_state)
    for vertex in range(n):
        rows[vertex] = 0
    successors, max_degrees = workspace[SUCCESSOR], workspace[MAX_DEGREE]
    avoids_triangles, unsaturated = sample_integer(rng_state, 2) == 0, make_low_mask(size)
    while unsaturated != 0:
        u = v = sample_set_bit(rng_state, unsaturated)
        candidates, is_added = unsaturated & ~rows[u] & ~make_bit(u), False
        while candidates != 0 and not is_added:
            preferred = candidates & ~get_neighbourhood(rows, rows[u]) if avoids_triangles else 0
            v = sample_set_bit(rng_state, preferred if preferred != 0 else candidates)
            candidates &= ~make_bit(v)
            _toggle_orbit(rows, u, v, successors)
            is_added = popcount(rows[u]) <= max_degrees[u] and popcount(rows[v]) <= max_degrees[v]
            if not is_added:
                _toggle_orbit(rows, u, v, successors)
        for vertex in (u, v):
            if popcount(rows[vertex]) >= max_degrees[vertex] or (vertex == u and not is_added):
                while unsaturated & make_bit(vertex):
                    unsaturated &= ~make_bit(vertex)
                    vertex = successors[vertex]
    return size
