"""The compiled steps by which a random graph of a given shape grows.

A graph keeps a rotation: its first vertices are fixed, the others form blocks of PERIOD consecutive
vertices, and each edit is applied to a whole orbit. A period of 1 means no symmetry.
"""

import numpy as np

from antichain.plugin_api import Ints
from antichain_graphs.compiled.random import sample_integer, sample_set_bit
from antichain_graphs.compiled.row_edits import get_neighbourhood, toggle_edge
from antichain_graphs.compiled.words import jit_no_alloc, make_bit, make_low_mask, popcount

# The columns of `parameters`. A new vertex gets 1 to VERTEX_DEGREE edges, unless that is ISOLATED
# or TWIN. FLIP_PERCENT of the steps delete or move an edge.
TARGET_SIZE, PERIOD, FIXED_COUNT, VERTEX_DEGREE, ENDPOINT_RULE, FLIP_PERCENT = range(6)
ISOLATED, TWIN = 0, -1
# How the endpoints of a new edge are chosen.
UNIFORM, LOW_DEGREE, DISTANCE_TWO, OPPOSITE_PARITY = range(4)

_EVEN_VERTICES = 0x5555555555555555


@jit_no_alloc
def _toggle_orbit(rows: Ints, u: int, v: int, parameters: Ints) -> None:
    period, fixed_count = parameters[PERIOD], parameters[FIXED_COUNT]
    was_adjacent = rows[u] & make_bit(v) != 0
    while u != v and (rows[u] & make_bit(v) != 0) == was_adjacent:
        toggle_edge(rows, u, v)
        u += 0 if u < fixed_count else 1 if (u + 1 - fixed_count) % period else 1 - period
        v += 0 if v < fixed_count else 1 if (v + 1 - fixed_count) % period else 1 - period


@jit_no_alloc
def _sample_endpoint(rows: Ints, mask: int, rule: int, rng_state: Ints) -> int:
    vertex = sample_set_bit(rng_state, mask)
    for _ in range(4 if rule == LOW_DEGREE else 0):
        other = sample_set_bit(rng_state, mask)
        vertex = other if popcount(rows[other]) < popcount(rows[vertex]) else vertex
    return vertex


@jit_no_alloc
def _add_edge(
    rows: Ints, n: int, u: int, excluded: int | np.int64, parameters: Ints, rng_state: Ints
) -> None:
    rule = parameters[ENDPOINT_RULE]
    preferred = candidates = make_low_mask(n) & ~(rows[u] | excluded | make_bit(u))
    if rule == DISTANCE_TWO and sample_integer(rng_state, 8):
        preferred &= get_neighbourhood(rows, rows[u])
    elif rule == OPPOSITE_PARITY and sample_integer(rng_state, 8):
        preferred &= _EVEN_VERTICES if u & 1 else ~_EVEN_VERTICES
    if candidates != 0:
        v = _sample_endpoint(rows, preferred if preferred != 0 else candidates, rule, rng_state)
        _toggle_orbit(rows, u, v, parameters)


@jit_no_alloc
def _add_twin(rows: Ints, n: int, u: int, parameters: Ints, rng_state: Ints) -> None:
    """Give the new vertex `n` the neighbours of `u`, but for up to two."""
    neighbours = rows[u] ^ (make_bit(u) if sample_integer(rng_state, 2) else 0)
    for _ in range(sample_integer(rng_state, 3)):
        neighbours ^= make_bit(sample_integer(rng_state, n))
    for v in range(n):
        if neighbours & ~rows[n] & make_bit(v) != 0:
            _toggle_orbit(rows, n, v, parameters)


@jit_no_alloc
def apply_growth_steps(
    graphs: Ints, sizes: Ints, rejected: Ints, all_parameters: Ints, step_counts: Ints,
    rng_state: Ints,
) -> None:  # fmt: skip
    """Apply `step_counts[i]` steps to graph i: vertices up to its target size, and then edges.

    The last edges avoid those in the adjacency rows `rejected[i]`.
    """
    for index in range(len(sizes)):
        rows, parameters = graphs[index], all_parameters[index]
        period, degree = parameters[PERIOD], parameters[VERTEX_DEGREE]
        for _ in range(step_counts[index]):
            n = sizes[index]
            u = _sample_endpoint(rows, make_low_mask(n), parameters[ENDPOINT_RULE], rng_state)
            if sample_integer(rng_state, 100) < parameters[FLIP_PERCENT]:
                if rows[u] != 0 and sample_integer(rng_state, 4):
                    _toggle_orbit(rows, u, sample_set_bit(rng_state, rows[u]), parameters)
                if sample_integer(rng_state, 4):
                    _add_edge(rows, n, u, np.int64(0), parameters, rng_state)
            elif n + period <= parameters[TARGET_SIZE]:
                sizes[index] += period
                if degree == TWIN:
                    _add_twin(rows, n, u, parameters, rng_state)
                for edge in range(1 + sample_integer(rng_state, degree) if degree > 0 else 0):
                    _add_edge(
                        rows, sizes[index] if edge else n, n, np.int64(0), parameters, rng_state
                    )
            else:
                open_mask = 0
                for v in range(n):
                    is_open = popcount(rows[v] | rejected[index, v]) < n - 1
                    open_mask |= make_bit(v) if is_open else 0
                if open_mask != 0:
                    u = _sample_endpoint(rows, open_mask, parameters[ENDPOINT_RULE], rng_state)
                    _add_edge(rows, n, u, rejected[index, u], parameters, rng_state)
