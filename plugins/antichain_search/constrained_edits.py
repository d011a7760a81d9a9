"""Compiled edge edits that preserve a symmetry and the constraints that the sampler enforces.

`rows` are the (n, words) adjacency rows of one graph. `group` lists the permutations of a group,
one per row, and each edit applies to the whole orbit of a vertex pair. `constraints` comes from
`make_constraints`, and `workspace` from `allocate_workspace`. It holds three vertex masks, and then
the rows of the host if edges must be edges of a host graph.
"""

from antichain.plugin_api import Ints
from antichain_graphs import count_edges
from antichain_graphs.compiled.random import sample_integer, sample_set_bit
from antichain_graphs.compiled.row_edits import clear_edge, has_edge, set_edge
from antichain_graphs.compiled.words import (
    WORD_BITS,
    clear_lowest_bit,
    count_trailing_zeros,
    jit_no_alloc,
    make_bit,
    make_low_mask,
    popcount,
)

# Indices into `constraints`. DEGREE and EDGE_COUNT are exact values or -1; the others are 0 or 1.
DEGREE, EDGE_COUNT, CONNECTED, ACYCLIC, BIPARTITE, NO_TRIANGLE, NO_SQUARE = range(7)
CONSTRAINT_COUNT = 7

# Rows of `workspace`. HOST is the first row of the host.
REACHED, _FRONTIER, _NEXT, HOST = range(4)


@jit_no_alloc
def get_degree(rows: Ints, u: int) -> int:
    total = 0
    for word in range(rows.shape[1]):
        total += popcount(rows[u, word])
    return total


@jit_no_alloc
def sample_neighbour(rows: Ints, u: int, rng_state: Ints) -> int:
    """Return a random neighbour of `u`, or `u` if it has none."""
    rank = sample_integer(rng_state, get_degree(rows, u))
    for word in range(rows.shape[1]):
        rank -= popcount(rows[u, word])
        if rank < 0:
            return word * WORD_BITS + sample_set_bit(rng_state, rows[u, word])
    return u


@jit_no_alloc
def sample_non_neighbour(rows: Ints, workspace: Ints, u: int, rng_state: Ints) -> int:
    """Return a random vertex that the host allows as a new neighbour of `u`, or else `u`."""
    has_host = len(workspace) > HOST
    max_degree = get_degree(workspace, HOST + u) if has_host else len(rows) - 1
    rank = sample_integer(rng_state, max_degree - get_degree(rows, u))
    for word in range((len(rows) + WORD_BITS - 1) >> 6):
        non_neighbours = ~rows[u, word] & make_low_mask(len(rows) - word * WORD_BITS)
        if word == u >> 6:
            non_neighbours &= ~make_bit(u)
        if has_host:
            non_neighbours &= workspace[HOST + u, word]
        rank -= popcount(non_neighbours)
        if rank < 0:
            return word * WORD_BITS + sample_set_bit(rng_state, non_neighbours)
    return u


@jit_no_alloc
def remove_orbit(rows: Ints, group: Ints, u: int, v: int) -> None:
    """Remove the orbit of uv."""
    for element in range(len(group)):
        clear_edge(rows, group[element, u], group[element, v])


@jit_no_alloc
def add_orbit(rows: Ints, group: Ints, u: int, v: int) -> None:
    """Add the orbit of uv without checking the constraints."""
    for element in range(len(group)):
        set_edge(rows, group[element, u], group[element, v])


@jit_no_alloc
def search_component(rows: Ints, workspace: Ints, start: int) -> tuple[int, int, bool]:
    """Run a breadth-first search from `start`, and store its component in `workspace[REACHED]`.

    Return the component's vertex count, its edge count, and whether it has an odd cycle.
    """
    word_count = rows.shape[1]
    for word in range(word_count):
        workspace[REACHED, word] = workspace[_FRONTIER, word] = (
            make_bit(start) if word == start >> 6 else 0
        )
        workspace[_NEXT, word] = 0
    vertex_count, degree_sum, has_odd_cycle, has_frontier = 0, 0, False, True
    while has_frontier:
        for word in range(word_count):
            remaining_mask = workspace[_FRONTIER, word]
            while remaining_mask != 0:
                u = word * WORD_BITS + count_trailing_zeros(remaining_mask)
                remaining_mask = clear_lowest_bit(remaining_mask)
                vertex_count += 1
                for other_word in range(word_count):
                    degree_sum += popcount(rows[u, other_word])
                    has_odd_cycle |= rows[u, other_word] & workspace[_FRONTIER, other_word] != 0
                    workspace[_NEXT, other_word] |= rows[u, other_word]
        has_frontier = False
        for word in range(word_count):
            workspace[_FRONTIER, word] = workspace[_NEXT, word] & ~workspace[REACHED, word]
            workspace[REACHED, word] |= workspace[_NEXT, word]
            has_frontier |= workspace[_FRONTIER, word] != 0
    return vertex_count, degree_sum // 2, has_odd_cycle


@jit_no_alloc
def find_short_cycle(rows: Ints, constraints: Ints, u: int, v: int) -> int:
    """Return a neighbour of `u`, other than `v`, on a forbidden 3- or 4-cycle through uv, or -1."""
    for word in range(rows.shape[1]):
        if constraints[NO_TRIANGLE] and rows[u, word] & rows[v, word] != 0:
            return word * WORD_BITS + count_trailing_zeros(rows[u, word] & rows[v, word])
        remaining_mask = rows[u, word] if constraints[NO_SQUARE] else 0
        while remaining_mask != 0:
            neighbour = word * WORD_BITS + count_trailing_zeros(remaining_mask)
            remaining_mask = clear_lowest_bit(remaining_mask)
            for other_word in range(rows.shape[1]):
                common = rows[neighbour, other_word] & rows[v, other_word]
                if other_word == u >> 6:
                    common &= ~make_bit(u)
                if common != 0 and neighbour != v:
                    return neighbour
    return -1


@jit_no_alloc
def find_addable_neighbours(rows: Ints, constraints: Ints, u: int, word: int) -> int:
    """Return word `word` of the mask of vertices that `u` can join without a forbidden cycle."""
    blocked_mask: int = rows[u, word] | (make_bit(u) if word == u >> 6 else 0)
    for middle_word in range(rows.shape[1]):
        distance_two_mask = 0
        for first_word in range(rows.shape[1]):
            remaining_mask = rows[u, first_word]
            while remaining_mask != 0:
                v = first_word * WORD_BITS + count_trailing_zeros(remaining_mask)
                distance_two_mask |= rows[v, middle_word]
                remaining_mask = clear_lowest_bit(remaining_mask)
        if constraints[NO_TRIANGLE] and middle_word == word:
            blocked_mask |= distance_two_mask
        while constraints[NO_SQUARE] and distance_two_mask != 0:
            w = middle_word * WORD_BITS + count_trailing_zeros(distance_two_mask)
            blocked_mask |= rows[w, word]
            distance_two_mask = clear_lowest_bit(distance_two_mask)
    return ~blocked_mask & make_low_mask(len(rows) - word * WORD_BITS)


@jit_no_alloc
def _have_common_neighbour(rows: Ints, u: int, v: int) -> bool:
    """Return whether `u` and `v` have a common neighbour."""
    for word in range(rows.shape[1]):
        if rows[u, word] & rows[v, word] != 0:
            return True
    return False


@jit_no_alloc
def _has_three_edge_walk(rows: Ints, u: int, v: int) -> bool:
    """Look for a walk of length 3 from `u` to `v`, trying one neighbour of `u` per word."""
    for word in range(rows.shape[1]):
        if rows[u, word] != 0 and _have_common_neighbour(
            rows, word * WORD_BITS + count_trailing_zeros(rows[u, word]), v
        ):
            return True
    return False


@jit_no_alloc
def try_add_orbit(
    rows: Ints, group: Ints, constraints: Ints, workspace: Ints, u: int, v: int
) -> bool:
    """Add the orbit of uv if it is absent and violates no constraint; return whether it was added.

    By symmetry, any violation has an image that involves uv itself, so only uv is checked.
    """
    if u == v or has_edge(rows, u, v) or find_short_cycle(rows, constraints, u, v) >= 0:
        return False
    if len(workspace) > HOST and not has_edge(workspace, HOST + u, v):
        return False
    needs_search = constraints[ACYCLIC] != 0 or constraints[BIPARTITE] != 0
    if needs_search and _have_common_neighbour(rows, u, v):
        return False
    if needs_search and not constraints[ACYCLIC] and _has_three_edge_walk(rows, u, v):
        needs_search = False  # u and v are already in opposite parts, as are all their images
    add_orbit(rows, group, u, v)
    is_violated = 0 <= constraints[DEGREE] < max(get_degree(rows, u), get_degree(rows, v))
    is_violated = is_violated or (len(group) > 1 and find_short_cycle(rows, constraints, u, v) >= 0)
    if needs_search and not is_violated:
        vertex_count, edge_count, has_odd_cycle = search_component(rows, workspace, u)
        is_violated = edge_count >= vertex_count if constraints[ACYCLIC] else has_odd_cycle
    if is_violated:
        remove_orbit(rows, group, u, v)
    return not is_violated


@jit_no_alloc
def force_add_orbit(
    rows: Ints, group: Ints, constraints: Ints, workspace: Ints, u: int, v: int, rng_state: Ints
) -> bool:
    """Remove the conflicting edges at `u` and `v`, then call `try_add_orbit`."""
    if u == v or has_edge(rows, u, v):
        return False
    for step in range(2 * len(rows)):
        end = v if step & 1 else u
        neighbour = find_short_cycle(rows, constraints, end, u + v - end)
        if neighbour < 0:
            break
        remove_orbit(rows, group, end, neighbour)
    for end in (u, v):
        if get_degree(rows, end) == constraints[DEGREE]:
            remove_orbit(rows, group, end, sample_neighbour(rows, end, rng_state))
    return try_add_orbit(rows, group, constraints, workspace, u, v)


@jit_no_alloc
def _sample_deficient_vertex(rows: Ints, target_degree: int, excluded: int, rng_state: Ints) -> int:
    """Return a random vertex of degree below `target_degree`, or -1.

    The vertex is neither `excluded` nor adjacent to it. `excluded = len(rows)` excludes nothing.
    """
    size = len(rows)
    start = sample_integer(rng_state, size)
    for step in range(start, start + size):
        u = step - size if step >= size else step
        if get_degree(rows, u) < target_degree and (
            excluded == size or (u != excluded and not has_edge(rows, excluded, u))
        ):
            return u
    return -1


@jit_no_alloc
def repair_graph(
    rows: Ints, group: Ints, constraints: Ints, workspace: Ints, max_attempts: int, rng_state: Ints
) -> bool:
    """Edit until the degrees, connectivity and edge count are right; return whether they are."""
    size, degree, has_host = len(rows), constraints[DEGREE], len(workspace) > HOST
    for attempt in range(max_attempts):
        u = _sample_deficient_vertex(rows, degree, size, rng_state) if degree > 0 else -1
        if u >= 0:
            v = -1 if has_host else _sample_deficient_vertex(rows, degree, u, rng_state)
            if v < 0 or (
                not try_add_orbit(rows, group, constraints, workspace, u, v) and attempt % 4 == 3
            ):
                v = sample_non_neighbour(rows, workspace, u, rng_state)
                force_add_orbit(rows, group, constraints, workspace, u, v, rng_state)
            continue
        u = sample_integer(rng_state, size)
        if constraints[CONNECTED] and search_component(rows, workspace, u)[0] < size:
            v = u
            for _ in range(64 * size):
                if has_host:
                    u = sample_integer(rng_state, size)
                    v = sample_non_neighbour(rows, workspace, u, rng_state)
                else:
                    v = sample_integer(rng_state, size)
                if has_edge(workspace, REACHED, u) != has_edge(workspace, REACHED, v):
                    break
            force_add_orbit(rows, group, constraints, workspace, u, v, rng_state)
            continue
        surplus = count_edges(rows) - constraints[EDGE_COUNT] if constraints[EDGE_COUNT] >= 0 else 0
        if surplus == 0:
            return True
        for _ in range(max(1, abs(surplus) // len(group))):
            u = sample_integer(rng_state, size)
            if surplus > 0:
                remove_orbit(rows, group, u, sample_neighbour(rows, u, rng_state))
            else:
                v = sample_non_neighbour(rows, workspace, u, rng_state)
                try_add_orbit(rows, group, constraints, workspace, u, v)
    return False
