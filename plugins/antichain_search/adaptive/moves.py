"""The sampler's compiled mutation operators. See `constrained_edits` for the common parameters."""

import math

from antichain.plugin_api import Ints
from antichain_graphs.compiled.random import sample_integer, sample_set_bit
from antichain_graphs.compiled.row_edits import has_edge, set_edge
from antichain_graphs.compiled.words import WORD_BITS, jit_no_alloc, make_bit
from antichain_search.constrained_edits import (
    DEGREE,
    HOST,
    find_addable_neighbours,
    force_add_orbit,
    remove_orbit,
    repair_graph,
    sample_neighbour,
    sample_non_neighbour,
    try_add_orbit,
)

(
    ADD,  # one edge
    REMOVE,  # one edge
    CLOSE_CYCLE,  # add an edge between vertices two or three steps apart
    REPLACE,  # remove one edge and add another
    REWIRE,  # move one end of an edge anywhere
    SLIDE,  # move one end of an edge to a neighbour of that end
    ATTACH,  # move one end of an edge to a vertex chosen by its degree
    SWAP,  # a double edge swap, which preserves every degree
    SWAP_MANY,  # several swaps
    ADD_MANY,  # add several edges
    REMOVE_MANY,  # remove several edges
    CLONE,  # make one vertex the twin of another
    DETACH,  # make a vertex a leaf, or isolate it
    ADD_STAR,  # add several edges at one vertex
    RESATURATE,  # remove a few edges, then add others until the graph is maximal
    INSERT,  # add an edge, remove those that conflict with it, then saturate
    ADD_VERTEX,  # add a vertex
    REMOVE_VERTEX,  # remove a vertex
    FAILED,  # no move: the child is a copy of its parent
) = range(19)

_MAX_SATURATION_ROUNDS = 8
_MAX_MOVE_ATTEMPTS = 4


@jit_no_alloc
def sample_log_uniform_count(rng_state: Ints, max_count: int) -> int:
    """Return a log-uniform count from 2 to about `max_count`, so that large moves are rare."""
    return int(
        2 * math.exp(sample_integer(rng_state, 1024) / 1024 * math.log(max(max_count, 3) / 2))
    )


@jit_no_alloc
def _sample_edge(rows: Ints, rng_state: Ints) -> tuple[int, int]:
    """Return a random edge, or one vertex twice if none is found."""
    u = v = 0
    for _ in range(len(rows)):
        u = sample_integer(rng_state, len(rows))
        if sample_integer(rng_state, 2):
            u = sample_neighbour(rows, u, rng_state)
        v = sample_neighbour(rows, u, rng_state)
        if v != u:
            break
    return u, v


@jit_no_alloc
def add_edges(
    rows: Ints, group: Ints, constraints: Ints, workspace: Ints, count: int, rng_state: Ints
) -> None:
    """Add up to `count` random orbits, in at most `count + 8` attempts."""
    for _ in range(count + 8):
        u = sample_integer(rng_state, len(rows))
        v = sample_non_neighbour(rows, workspace, u, rng_state)
        count -= try_add_orbit(rows, group, constraints, workspace, u, v)
        if count <= 0:
            break


@jit_no_alloc
def _remove_edges(rows: Ints, group: Ints, count: int, rng_state: Ints) -> None:
    for _ in range(count):
        u, v = _sample_edge(rows, rng_state)
        remove_orbit(rows, group, u, v)


@jit_no_alloc
def _isolate_vertex(rows: Ints, group: Ints, u: int) -> None:
    for v in range(len(rows)):
        if has_edge(rows, u, v):
            remove_orbit(rows, group, u, v)


@jit_no_alloc
def _swap_edges(
    rows: Ints, group: Ints, constraints: Ints, workspace: Ints, rng_state: Ints
) -> None:
    for _ in range(16):
        # Sampling the non-edges first finds a swap in dense graphs too.
        a, b = _sample_edge(rows, rng_state)
        c = sample_non_neighbour(rows, workspace, a, rng_state)
        d = sample_non_neighbour(rows, workspace, b, rng_state)
        if not has_edge(rows, c, d):
            d = sample_neighbour(rows, c, rng_state)
        if a != c and b != d and c != d and not has_edge(rows, b, d):
            remove_orbit(rows, group, a, b)
            remove_orbit(rows, group, c, d)
            try_add_orbit(rows, group, constraints, workspace, a, c)
            try_add_orbit(rows, group, constraints, workspace, b, d)
            break


@jit_no_alloc
def _move_endpoint(
    rows: Ints, group: Ints, constraints: Ints, workspace: Ints, move: int, rng_state: Ints
) -> None:
    for _ in range(8):
        u, v = _sample_edge(rows, rng_state)
        if move == REWIRE:
            w = sample_non_neighbour(rows, workspace, u, rng_state)
        else:
            pivot = v if move == SLIDE else sample_integer(rng_state, len(rows))
            w = sample_neighbour(rows, pivot, rng_state)
        if w != u and not has_edge(rows, u, w):
            remove_orbit(rows, group, u, v)
            if try_add_orbit(rows, group, constraints, workspace, u, w):
                break
            try_add_orbit(rows, group, constraints, workspace, u, v)


@jit_no_alloc
def _is_orbit_representative(group: Ints, u: int) -> bool:
    """Return whether `u` is the lowest vertex of its orbit."""
    for element in range(len(group)):
        if group[element, u] < u:
            return False
    return True


@jit_no_alloc
def _saturate_rows(
    rows: Ints, parent: Ints, group: Ints, constraints: Ints, workspace: Ints, rng_state: Ints
) -> None:
    """Add one edge per vertex, round-robin, until the constraints allow no more.

    The edges of `parent` are tried last, so that the move is not simply undone.
    """
    size, allow_parent_edges = len(rows), False
    for _ in range(_MAX_SATURATION_ROUNDS):
        start, has_added = sample_integer(rng_state, size), False
        for step in range(start, start + size):
            u = step - size if step >= size else step
            if not _is_orbit_representative(group, u):
                continue
            for word in range((size + WORD_BITS - 1) >> 6):
                candidate_mask = workspace[HOST + u, word] if len(workspace) > HOST else -1
                candidate_mask &= ~(rows[u, word] if allow_parent_edges else parent[u, word])
                if candidate_mask != 0:
                    candidate_mask &= find_addable_neighbours(rows, constraints, u, word)
                while candidate_mask != 0:
                    v = sample_set_bit(rng_state, candidate_mask)
                    candidate_mask &= ~make_bit(v)
                    if try_add_orbit(rows, group, constraints, workspace, u, word * WORD_BITS + v):
                        has_added, candidate_mask = True, 0
        if not has_added and allow_parent_edges:
            break
        allow_parent_edges |= not has_added


@jit_no_alloc
def _move_vertex(
    rows: Ints, group: Ints, constraints: Ints, workspace: Ints, move: int, u: int, rng_state: Ints
) -> None:
    other = sample_integer(rng_state, len(rows))
    if move == ADD_STAR:
        for _ in range(sample_log_uniform_count(rng_state, 2 * len(rows))):
            v = sample_non_neighbour(rows, workspace, u, rng_state)
            try_add_orbit(rows, group, constraints, workspace, u, v)
        return
    _isolate_vertex(rows, group, u)
    if move == CLONE:
        for v in range(len(rows)):
            if has_edge(rows, other, v):
                try_add_orbit(rows, group, constraints, workspace, u, v)
    elif sample_integer(rng_state, 2):
        other = sample_neighbour(rows, other, rng_state)
    if sample_integer(rng_state, 4) < (2 if move == CLONE else 3):
        try_add_orbit(rows, group, constraints, workspace, u, other)


@jit_no_alloc
def _delete_vertex(rows: Ints, group: Ints, u: int) -> None:
    """Delete `u`, and move the last vertex to its index."""
    last = len(rows) - 1
    _isolate_vertex(rows, group, u)
    for v in range(last):
        if has_edge(rows, last, v):
            set_edge(rows, u, v)
    _isolate_vertex(rows, group, last)


@jit_no_alloc
def _apply_move(
    rows: Ints,
    group: Ints,
    constraints: Ints,
    workspace: Ints,
    move: int,
    orbit_count: int,
    rng_state: Ints,
) -> None:
    u = sample_integer(rng_state, len(rows))
    count = 1
    if move == SWAP_MANY:
        count = sample_log_uniform_count(rng_state, min(orbit_count, len(rows)) // 3)
    elif move in (ADD_MANY, REMOVE_MANY):
        count = sample_log_uniform_count(rng_state, min(orbit_count // 2, 8 * len(rows)))
    if move == RESATURATE and sample_integer(rng_state, 4) == 0:
        _isolate_vertex(rows, group, u)
    elif move in (REMOVE, REPLACE, REMOVE_MANY, RESATURATE):
        count = 1 + sample_integer(rng_state, 3) if move == RESATURATE else count
        _remove_edges(rows, group, count, rng_state)
    if move in (ADD, REPLACE, ADD_MANY):
        add_edges(rows, group, constraints, workspace, count, rng_state)
    elif move == CLOSE_CYCLE:
        v = sample_neighbour(rows, sample_neighbour(rows, u, rng_state), rng_state)
        v = v if sample_integer(rng_state, 2) else sample_neighbour(rows, v, rng_state)
        try_add_orbit(rows, group, constraints, workspace, u, v)
    elif move in (REWIRE, SLIDE, ATTACH):
        _move_endpoint(rows, group, constraints, workspace, move, rng_state)
    elif move in (SWAP, SWAP_MANY):
        for _ in range(count):
            _swap_edges(rows, group, constraints, workspace, rng_state)
    elif move in (CLONE, DETACH, ADD_STAR):
        _move_vertex(rows, group, constraints, workspace, move, u, rng_state)
    elif move == ADD_VERTEX:
        vertex_move = CLONE + sample_integer(rng_state, 3)
        _move_vertex(rows, group, constraints, workspace, vertex_move, len(rows) - 1, rng_state)
    elif move == REMOVE_VERTEX:
        _delete_vertex(rows, group, u)
    elif move == INSERT:
        v = sample_non_neighbour(rows, workspace, u, rng_state)
        force_add_orbit(rows, group, constraints, workspace, u, v, rng_state)


@jit_no_alloc
def copy_rows(source: Ints, target: Ints) -> None:
    """Overwrite `target` with the leading rows and words of `source`."""
    for u in range(len(target)):
        for word in range(target.shape[1]):
            target[u, word] = source[u, word]


@jit_no_alloc
def _are_rows_different(rows: Ints, other: Ints) -> bool:
    for u in range(len(rows)):
        for word in range(rows.shape[1]):
            if rows[u, word] != other[u, word]:
                return True
    return False


@jit_no_alloc
def mutate_batch(
    parents: Ints,
    children: Ints,
    sizes: Ints,
    moves: Ints,
    group: Ints,
    constraints: Ints,
    workspace: Ints,
    orbit_count: int,
    bounds: Ints,
    rng_state: Ints,
) -> None:
    """Apply `moves[i]` to `parents[i]`, and write the result to `children[i]` and `sizes[i]`.

    A move that fails is overwritten with FAILED. `orbit_count` is the number of orbits of vertex
    pairs. `bounds` holds the minimum size, the maximum size, and whether to saturate after
    RESATURATE and INSERT.
    """
    for index in range(len(moves)):
        max_attempts = 8 + 2 * (constraints[DEGREE] if constraints[DEGREE] >= 0 else sizes[index])
        parent, child, move = parents[index], children[index], moves[index]
        size = sizes[index] + (move == ADD_VERTEX) - (move == REMOVE_VERTEX)
        moves[index] = FAILED
        for _ in range(_MAX_MOVE_ATTEMPTS if bounds[0] <= size <= bounds[1] and orbit_count else 0):
            copy_rows(parent, child)
            rows = child[: max(size, sizes[index])]
            _apply_move(rows, group, constraints, workspace, move, orbit_count, rng_state)
            if bounds[2] and move in (RESATURATE, INSERT):
                _saturate_rows(child[:size], parent, group, constraints, workspace, rng_state)
            if repair_graph(
                child[:size], group, constraints, workspace, max_attempts, rng_state
            ) and (size != sizes[index] or _are_rows_different(parent, child)):
                moves[index], sizes[index] = move, size
                break
        if moves[index] == FAILED:
            copy_rows(parent, child)


@jit_no_alloc
def generate_batch(
    graphs: Ints,
    sizes: Ints,
    edge_counts: Ints,
    group: Ints,
    constraints: Ints,
    workspace: Ints,
    rng_state: Ints,
) -> None:
    """Add `edge_counts` random orbits to `graphs`, and repair each under its row of `constraints`.

    A graph whose constraints cannot be met gets size 0.
    """
    for index in range(len(sizes)):
        rows = graphs[index, : sizes[index]]
        if edge_counts[index]:
            add_edges(rows, group, constraints[index], workspace, edge_counts[index], rng_state)
        degree = max(constraints[index, DEGREE], 0)
        max_attempts = 32 + len(rows) * (4 + 2 * degree) // len(group)
        if not repair_graph(rows, group, constraints[index], workspace, max_attempts, rng_state):
            sizes[index] = 0
