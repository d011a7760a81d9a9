"""Embeds a block in a surface, path by path, with conflict-directed backjumping.

This is the algorithm of Demoucron, Malgrange and Pertuiset, extended by a budget of Euler genus.
Each search level selects the most constrained bridge and tries every route for one path through it.
When the budget allows no handle, a route fails as soon as some bridge has no admissible face, and
the search jumps back to the deepest level in that bridge's conflict set.
"""

from antichain.plugin_api import Ints
from antichain_classes.search_support import as_int64, jit_inline
from antichain_classes.topology.bridges import (
    add_chords,
    add_component_bridges,
    estimate_routes,
    find_min_degree_vertex,
    find_path,
    get_lowest_two_vertices,
    select_most_constrained_bridge,
)
from antichain_classes.topology.faces import (
    CROSSCAP,
    HANDLE,
    Record,
    Records,
    create_record_dtype,
    embed_path,
    list_routes,
)
from antichain_graphs.compiled.polling import poll_interrupts
from antichain_graphs.compiled.words import jit_no_alloc, make_bit, make_low_mask

# Level d creates the faces 2d + 1 and 2d + 2. A replaced face has an empty `vertex_mask`.
LEVEL = create_record_dtype(
    *("start", "length"),  # the walk of its path's inner vertices
    *("first_bridge", "bridges_end", "route", "routes_end"),  # its slices of the two stacks
    *("embedded_mask", "remaining_genus"),
    "is_orientable",  # whether no earlier route is a crosscap or a twisted handle
    "conflict_set",  # the levels that caused its routes to fail
    *("old_vertex_mask", "other_vertex_mask"),  # of the faces that it replaced
)


@jit_inline
def _make_level_bit(depth: int) -> int:
    """Return the bit of a level in a conflict set. Deep levels share one, which shortens jumps."""
    return make_bit(min(depth, 63))


@jit_inline
def _split_bridge(
    rows: Ints,
    level: Record,
    depth: int,
    selected: Record,
    bridges: Records,
    faces: Records,
    walks: Ints,
) -> tuple[int, int]:
    """Replace `selected` by the bridges left by one path through it; return the path's ends."""
    attachments, interior = selected.attachments, selected.interior
    conflict_set = selected.conflict_set | _make_level_bit(depth)
    level.bridges_end -= 1
    last = bridges[level.bridges_end]
    selected.attachments, selected.interior = last.attachments, last.interior
    selected.route_estimate, selected.conflict_set = last.route_estimate, last.conflict_set
    level.length = 0
    if interior == 0:
        return get_lowest_two_vertices(attachments)
    repeated = as_int64(0)
    for index in range(len(faces)):
        repeated |= (
            faces[index].repeated_mask if attachments & ~faces[index].vertex_mask == 0 else 0
        )
    start, end = find_path(rows, attachments, interior, repeated, walks, level)
    previous = start
    for offset in range(level.length):
        vertex = walks[level.start + offset]
        on_path = make_bit(previous) | (make_bit(end) if offset == level.length - 1 else 0)
        chord_ends = rows[vertex] & level.embedded_mask & ~on_path
        level.bridges_end = add_chords(vertex, chord_ends, conflict_set, bridges, level.bridges_end)
        level.embedded_mask |= make_bit(vertex)
        previous = vertex
    interior &= ~level.embedded_mask
    level.bridges_end = add_component_bridges(
        rows, interior, level.embedded_mask, conflict_set, bridges, level.bridges_end
    )
    return start, end


@jit_inline
def _propagate_bridges(
    level: Record, depth: int, route: Record, bridges: Records, faces: Records
) -> int:
    """Copy the bridges to the next level with updated route estimates.

    Return the index of a bridge that has no admissible face, or -1.
    """
    old, new = faces[route.face], faces[2 * depth + 1]
    # A handle replaces two faces by one; any other route, one face by two.
    third = faces[route.other_face if route.cost == HANDLE else 2 * depth + 2]
    sign = -1 if route.cost == HANDLE else 1
    old_mask, old_repeated = old.vertex_mask, old.repeated_mask
    new_mask, new_repeated = new.vertex_mask, new.repeated_mask
    third_mask, third_repeated = third.vertex_mask, third.repeated_mask
    # While genus remains a bridge may use any face, so it depends on every level so far.
    earlier_levels = make_low_mask(depth + 1) if level.remaining_genus > 0 else 0
    are_handles_exhausted = level.remaining_genus - route.cost < HANDLE
    count = level.bridges_end - level.first_bridge
    for index in range(level.first_bridge, level.bridges_end):
        bridge, copy = bridges[index], bridges[index + count]
        attachments = bridge.attachments
        removed_routes = estimate_routes(attachments, old_mask, old_repeated)
        added_routes = estimate_routes(attachments, new_mask, new_repeated)
        added_routes += sign * estimate_routes(attachments, third_mask, third_repeated)
        copy.attachments, copy.interior = attachments, bridge.interior
        copy.route_estimate = bridge.route_estimate - removed_routes + added_routes
        copy.conflict_set = (
            bridge.conflict_set
            | earlier_levels
            | (_make_level_bit(depth) if removed_routes != 0 else 0)
        )
        if copy.route_estimate == 0 and are_handles_exhausted:
            return int(index + count)
    return -1


@jit_inline
def _embed_first_edge(
    rows: Ints, block: int, level: Record, bridges: Records, face: Record, walks: Ints
) -> None:
    """Initialize level 0 with one edge of `block`, which has one face."""
    u = find_min_degree_vertex(rows, block)
    v = find_min_degree_vertex(rows, rows[u] & block)
    walks[0], walks[1] = -1 << 6 | u, -1 << 6 | v
    face.last_corner[u], face.last_corner[v] = 0, 1
    level.embedded_mask = embedded_mask = make_bit(u) | make_bit(v)
    face.start, face.length, face.vertex_mask, face.repeated_mask = 0, 2, embedded_mask, 0
    zero = as_int64(0)
    level.start, level.first_bridge, level.route = 2, 0, 0
    level.bridges_end = add_component_bridges(
        rows, block & ~embedded_mask, embedded_mask, zero, bridges, zero
    )
    for index in range(level.bridges_end):
        bridges[index].route_estimate = 1


@jit_inline
def _jump_back(levels: Records, depth: int, routes: Records, faces: Records) -> int:
    """Undo levels back to the deepest one in the conflict set; return its depth, or -1."""
    conflict_set = levels[depth].conflict_set
    for earlier in range(depth - 1, -1, -1):
        level = levels[earlier]
        route = routes[level.route - 1]
        faces[route.face].vertex_mask = level.old_vertex_mask
        faces[route.other_face].vertex_mask = level.other_vertex_mask
        if conflict_set & _make_level_bit(earlier) != 0:
            level.conflict_set |= conflict_set
            return earlier
    return -1


@jit_no_alloc
def has_embedding(
    rows: Ints,
    block: int,
    euler_genus: int,
    is_orientable: bool,
    levels: Records,
    bridges: Records,
    faces: Records,
    routes: Records,
    walks: Ints,
    failure_counts: Ints,
    remaining_steps: Ints,
) -> bool:
    """Return whether a 2-connected `block` embeds in the surface of `euler_genus`.

    The surface has `euler_genus // 2` handles if `is_orientable`, or else `euler_genus` crosscaps.
    The search counts down `remaining_steps[0]`, and returns False as soon as that is negative.
    """
    for vertex in range(len(rows)):
        failure_counts[vertex] = 0
    _embed_first_edge(rows, block, levels[0], bridges, faces[0], walks)
    levels[0].remaining_genus, levels[0].is_orientable = euler_genus, 1
    depth, is_new_level = as_int64(0), True
    while depth >= 0 and remaining_steps[0] >= 0:
        level = levels[depth]
        if is_new_level:
            remaining_steps[0] -= 1
            poll_interrupts()
            pending_bridges = bridges[level.first_bridge : level.bridges_end]
            current_faces = faces[: 2 * depth + 1]
            selected_index = select_most_constrained_bridge(pending_bridges, failure_counts)
            selected = pending_bridges[selected_index]
            attachments = selected.attachments
            level.conflict_set = -1 if level.remaining_genus > 0 else selected.conflict_set
            ends = _split_bridge(rows, level, depth, selected, bridges, current_faces, walks)
            level.routes_end = list_routes(
                walks, current_faces, ends, attachments, level, is_orientable, routes
            )
            is_new_level = False
        if level.route == level.routes_end:
            depth = _jump_back(levels, depth, routes, faces)
            continue
        if level.first_bridge == level.bridges_end:
            return True
        route = routes[level.route]
        level.route += 1
        first = routes[levels[0].routes_end]
        if depth == 1 and (route.face != first.face or route.corner != first.corner):
            # A mirror image: the two sides of the first cycle are symmetric.
            continue
        embed_path(walks, faces, level, route, 2 * depth + 1)
        blocked_index = _propagate_bridges(level, depth, route, bridges, faces)
        if blocked_index >= 0:
            level.conflict_set |= bridges[blocked_index].conflict_set
            u, v = get_lowest_two_vertices(bridges[blocked_index].attachments)
            failure_counts[u] += 1
            failure_counts[v] += 1
            continue
        old, other, newest = faces[route.face], faces[route.other_face], faces[2 * depth + 2]
        level.old_vertex_mask, level.other_vertex_mask = old.vertex_mask, other.vertex_mask
        old.vertex_mask = other.vertex_mask = 0
        depth, is_new_level = depth + 1, True
        next_level = levels[depth]
        next_level.start, next_level.route = newest.start + newest.length, level.routes_end
        next_level.first_bridge = level.bridges_end
        next_level.bridges_end = 2 * level.bridges_end - level.first_bridge
        next_level.embedded_mask = level.embedded_mask
        next_level.remaining_genus = level.remaining_genus - route.cost
        next_level.is_orientable = (
            0 if route.cost == CROSSCAP or route.is_twisted else level.is_orientable
        )
    return False
