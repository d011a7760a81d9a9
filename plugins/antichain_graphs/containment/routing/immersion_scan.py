"""The bounded exact search for immersions in hosts of at most 64 vertices.

It assigns every pattern vertex first, pruned by the number of inner vertices that the paths need,
and then routes. If a path has a chord, it can trade its segment for that edge with whichever path
uses the edge. So adjacent images are joined directly, and only chordless paths are tried.
"""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np

from antichain.plugin_api import NO_MATCH, Bools, Budget, Ints
from antichain_graphs.compiled.row_edits import get_neighbourhood
from antichain_graphs.compiled.vertex_sets import find_reachable
from antichain_graphs.compiled.words import (
    WORD_BITS,
    clear_lowest_bit,
    count_trailing_zeros,
    jit_no_alloc,
    make_bit,
    make_low_mask,
    popcount,
)
from antichain_graphs.containment.engine import UNDECIDED
from antichain_graphs.containment.routing.network import (
    count_multiplicities,
    order_pattern_vertices,
)
from antichain_graphs.containment.routing.witness_reduction import Routing
from antichain_graphs.containment.subgraph_matching import (
    AFTER,
    BEFORE,
    CALL_STEPS,
    FOUND,
    NOT_FOUND,
    PAUSED,
    Relations,
)
from antichain_graphs.multigraph import Multigraph
from antichain_graphs.multigraph_batch import EDGES, VERTICES, MultigraphBatch

# Planes of a pattern's table, in the order of assignment. MULTIPLICITY has degrees on its diagonal.
MULTIPLICITY, RELATION = range(2)
# Rows of `host`, after the matrix of unused edges. SPARE is the unused, unreserved degree.
NEIGHBOURS, SPARE = WORD_BITS, WORD_BITS + 1
# Columns of `levels`, one row per pattern vertex. The masks are of host vertices: PASSABLE ones can
# be inner vertices of a path. The last two are upper bounds on the inner vertices still available.
IMAGE, DOMAIN, CANDIDATES, PREFERRED, PASSABLE, EDGE_SLACK, PARITY_SLACK = range(7)
# Columns of `frames`. Row i has the endpoints of path i, and step i of all the paths.
SOURCE, TARGET, PATH, VERTEX, OPTIONS, BLOCKED, NEXT_VERTEX, STEP_PASSABLE = range(8)
# Entries of `counters`.
STEP_BUDGET, FRAME_COUNT = range(2)


@jit_no_alloc
def _add_edges(host: Ints, u: int, v: int, count: int) -> None:
    """Add `count` edges uv to the matrix and the rows of `host`. `count` may be negative."""
    was_adjacent = host[u, v] > 0
    host[u, v] = host[v, u] = host[u, v] + count
    if was_adjacent != (host[u, v] > 0):
        host[NEIGHBOURS, u] ^= make_bit(v)
        host[NEIGHBOURS, v] ^= make_bit(u)


@jit_no_alloc
def _load_host(edges: Ints, n: int, min_degree: int, host: Ints) -> None:
    """Write `edges` to `host`, and suppress the vertices of degree below `min_degree` and 3."""
    one = int(np.int64(1))
    for u in range(n):
        host[NEIGHBOURS, u] = host[SPARE, u] = 0
        for v in range(n):
            host[u, v] = 0
    for index in range(len(edges)):
        _add_edges(host, edges[index, 0], edges[index, 1], one)
        host[SPARE, edges[index, 0]] += 1
        host[SPARE, edges[index, 1]] += 1
    pending = make_low_mask(n)
    while pending != 0:
        v, pending = count_trailing_zeros(pending), clear_lowest_bit(pending)
        if 0 < host[SPARE, v] < min(min_degree, 3):
            neighbours = host[NEIGHBOURS, v]
            u = count_trailing_zeros(neighbours)
            if popcount(neighbours) == 2:
                other = count_trailing_zeros(clear_lowest_bit(neighbours))
                _add_edges(host, v, other, -one)
                _add_edges(host, u, other, one)
            else:
                host[SPARE, u] -= host[u, v]
                pending |= neighbours
            _add_edges(host, u, v, -host[u, v])
            host[SPARE, v] = 0


@jit_no_alloc
def _route_paths(host: Ints, path_count: int, passable: int, frames: Ints, counters: Ints) -> bool:
    """Join the endpoints in `frames`. On failure, restore `host` unless the budget is exhausted."""
    rows, one, top, path, blocked = host[NEIGHBOURS], int(np.int64(1)), -1, 0, 0
    vertex = frames[0, SOURCE]
    while path < path_count:
        top += 1
        target = make_bit(frames[path, TARGET])
        options = rows[vertex] & target
        if options == 0:
            options = rows[vertex] & passable & ~blocked
            blocked |= rows[vertex] | make_bit(vertex)
            region = find_reachable(rows, target, passable & ~blocked | target)
            options &= get_neighbourhood(rows, region)
        frames[top, PATH], frames[top, VERTEX], frames[top, OPTIONS] = path, vertex, options
        frames[top, BLOCKED], frames[top, STEP_PASSABLE] = blocked, passable
        counters[STEP_BUDGET] -= 3
        while frames[top, OPTIONS] == 0:
            top -= 1
            if top < 0 or counters[STEP_BUDGET] <= 0:
                return False
            vertex = frames[top, NEXT_VERTEX]
            _add_edges(host, frames[top, VERTEX], vertex, one)
            host[SPARE, vertex] += 2 * (vertex != frames[frames[top, PATH], TARGET])
        vertex = frames[top, NEXT_VERTEX] = count_trailing_zeros(frames[top, OPTIONS])
        frames[top, OPTIONS] = clear_lowest_bit(frames[top, OPTIONS])
        path, blocked, passable = (
            frames[top, PATH],
            frames[top, BLOCKED],
            frames[top, STEP_PASSABLE],
        )
        _add_edges(host, frames[top, VERTEX], vertex, -one)
        if vertex == frames[path, TARGET]:
            path, vertex, blocked = path + 1, frames[path + 1, SOURCE], 0
        else:
            host[SPARE, vertex] -= 2
            passable &= ~make_bit(vertex) if host[SPARE, vertex] < 2 else -1
    counters[FRAME_COUNT] = top + 1
    return True


@jit_no_alloc
def _route_assignment(
    pattern: Ints, k: int, host: Ints, levels: Ints, frames: Ints, counters: Ints
) -> bool:
    """Return whether the images in `levels` can be joined, as `_route_paths` does."""
    path_count = 0
    counters[STEP_BUDGET] -= k * k // 4
    for b in range(k):
        u = levels[b, IMAGE]
        host[SPARE, u] -= pattern[MULTIPLICITY, b, b]
        for a in range(b):
            v, count = levels[a, IMAGE], pattern[MULTIPLICITY, b, a]
            for _ in range(count - host[u, v]):
                frames[path_count, SOURCE], frames[path_count, TARGET] = u, v
                path_count += 1
            _add_edges(host, u, v, -count)  # a negative entry is an absent edge
    if _route_paths(host, path_count, levels[k, PASSABLE], frames, counters):
        return True
    for b in range(k):
        host[SPARE, levels[b, IMAGE]] += pattern[MULTIPLICITY, b, b]
        for a in range(b):
            _add_edges(host, levels[b, IMAGE], levels[a, IMAGE], pattern[MULTIPLICITY, b, a])
    return False


@jit_no_alloc
def _start_assignment(pattern: Ints, k: int, host: Ints, n: int, levels: Ints) -> bool:
    """Initialise `levels`, and return whether the degrees of `pattern` fit those of `host`."""
    degree_surplus = pair_surplus = passable = 0
    for v in range(n):
        degree_surplus += host[SPARE, v]
        pair_surplus += host[SPARE, v] >> 1
        passable |= make_bit(v) if host[SPARE, v] >= 2 else 0
    for b in range(k):
        degree, domain, required_count = pattern[MULTIPLICITY, b, b], 0, 0
        degree_surplus, pair_surplus = degree_surplus - degree, pair_surplus - (degree >> 1)
        for v in range(n):
            domain |= make_bit(v) if host[SPARE, v] >= degree else 0
        for a in range(k):
            required_count += pattern[MULTIPLICITY, a, a] >= degree
        levels[b, DOMAIN] &= domain
        if popcount(domain) < required_count:
            return False
    levels[0, CANDIDATES] = levels[0, PREFERRED] = levels[0, DOMAIN]
    levels[0, PASSABLE] = passable
    levels[0, EDGE_SLACK], levels[0, PARITY_SLACK] = degree_surplus >> 1, pair_surplus
    return True


@jit_no_alloc
def _assign_vertex(pattern: Ints, k: int, host: Ints, levels: Ints, b: int) -> bool:
    """Fill the level after `b`, which has an image. Return False if the paths cannot fit."""
    v, degree = levels[b, IMAGE], pattern[MULTIPLICITY, b, b]
    passable = levels[b, PASSABLE] & (~make_bit(v) if host[SPARE, v] - degree < 2 else -1)
    inner_count = 0
    for a in range(b):
        u = levels[a, IMAGE]
        has_common_neighbour = host[NEIGHBOURS, u] & host[NEIGHBOURS, v] & passable != 0
        inner_count += max(pattern[MULTIPLICITY, b, a] - host[u, v], 0) * (2 - has_common_neighbour)
    edge_slack = levels[b, EDGE_SLACK] - inner_count
    parity_slack = levels[b, PARITY_SLACK] - inner_count - (degree & ~host[SPARE, v] & 1)
    if min(edge_slack, parity_slack) < 0:
        return False
    b += 1
    levels[b, PASSABLE] = passable
    levels[b, EDGE_SLACK], levels[b, PARITY_SLACK] = edge_slack, parity_slack
    candidates, preferred = levels[b, DOMAIN], -1
    for a in range(b if b < k else 0):
        u, relation = levels[a, IMAGE], pattern[RELATION, b, a]
        candidates &= ~make_bit(u)
        candidates &= make_low_mask(u) if relation & BEFORE else -1
        candidates &= ~make_low_mask(u) if relation & AFTER else -1
        preferred &= host[NEIGHBOURS, u] if pattern[MULTIPLICITY, b, a] else -1
    levels[b, CANDIDATES], levels[b, PREFERRED] = candidates, preferred
    return True


@jit_no_alloc
def _search_pair(
    pattern: Ints, k: int, edges: Ints, n: int, min_degree: int, host: Ints, levels: Ints,
    frames: Ints, counters: Ints,
) -> int:  # fmt: skip
    """Search for images within `levels[:, DOMAIN]`. Return PAUSED if the budget is exhausted."""
    _load_host(edges, n, min_degree, host)
    b = int(np.int64(0 if _start_assignment(pattern, k, host, n, levels) else -1))
    while b >= 0 and counters[STEP_BUDGET] > 0:
        if b == k:
            if _route_assignment(pattern, k, host, levels, frames, counters):
                return FOUND
            b -= 1
        elif levels[b, CANDIDATES] == 0:
            b -= 1
        else:
            preferred = levels[b, CANDIDATES] & levels[b, PREFERRED]
            v = count_trailing_zeros(preferred if preferred != 0 else levels[b, CANDIDATES])
            levels[b, IMAGE], levels[b, CANDIDATES] = v, levels[b, CANDIDATES] & ~make_bit(v)
            counters[STEP_BUDGET] -= 1 + b // 8
            b += _assign_vertex(pattern, k, host, levels, b)
    return NOT_FOUND if counters[STEP_BUDGET] > 0 else PAUSED


@jit_no_alloc
def _scan_pairs(
    patterns: Ints, pattern_counts: Ints, min_degrees: Ints, edges: Ints, counts: Ints, host: Ints,
    levels: Ints, frames: Ints, counters: Ints, found: Ints, images: Ints, ruled_out: Bools,
    pair_index: int, step_limit: int,
) -> int:  # fmt: skip
    """Scan each (host, pattern) pair from `pair_index`. Return the next pair's index."""
    step_budget = CALL_STEPS
    while pair_index < ruled_out.size and step_budget > 0:
        host_index, index = divmod(pair_index, len(patterns))
        pair_index += 1
        if found[host_index] >= 0:
            continue
        k, n = pattern_counts[index, VERTICES], counts[host_index, VERTICES]
        edge_count, counters[STEP_BUDGET] = counts[host_index, EDGES], step_limit
        status = PAUSED if k <= n and pattern_counts[index, EDGES] <= edge_count else NOT_FOUND
        if status == PAUSED and n <= WORD_BITS:
            for b in range(k):
                levels[b, DOMAIN] = -1
            status = _search_pair(
                patterns[index], k, edges[host_index, :edge_count], n, min_degrees[index], host,
                levels, frames, counters,
            )  # fmt: skip
        step_budget -= n + edge_count + step_limit - counters[STEP_BUDGET]
        ruled_out[host_index, index] = status == NOT_FOUND
        if status != NOT_FOUND:
            found[host_index] = index if status == FOUND else UNDECIDED
        for b in range(k if status == FOUND else 0):
            images[host_index, b] = levels[b, IMAGE]
    return pair_index


def _allocate_workspace(edge_count: int) -> tuple[Ints, Ints, Ints, Ints]:
    """Return uninitialised `host`, `levels`, `frames` and `counters`."""
    return (
        np.empty((SPARE + 1, WORD_BITS), dtype=np.int64),
        np.empty((WORD_BITS + 1, PARITY_SLACK + 1), dtype=np.int64),
        np.empty((edge_count + 1, STEP_PASSABLE + 1), dtype=np.int64),
        np.empty(FRAME_COUNT + 1, dtype=np.int64),
    )


class ImmersionScan:
    """The tables of `patterns`, whose symmetry is broken by `relations`, one for each."""

    def __init__(self, patterns: Sequence[Multigraph], relations: Sequence[Relations]) -> None:
        self._counts = MultigraphBatch.from_graphs(patterns).counts
        width = min(int(self._counts[:, VERTICES].max(initial=0)), WORD_BITS)
        self._tables = np.zeros((len(patterns), RELATION + 1, width, width), dtype=np.int64)
        self._min_degrees = np.zeros(len(patterns), dtype=np.int64)
        self._orders: dict[int, list[int]] = {}
        for index, pattern in enumerate(patterns):
            if (k := pattern.vertex_count) <= WORD_BITS:
                counts, degrees = count_multiplicities(pattern), pattern.degrees
                order = self._orders[index] = order_pattern_vertices(counts)
                planes = np.stack([counts + np.diag(degrees), relations[index][:k, :k]])
                self._tables[index, :, :k, :k] = planes[:, order][:, :, order]
                self._min_degrees[index] = degrees.min(initial=3)

    def scan_batch(
        self, hosts: MultigraphBatch, budget: Budget, step_limit: int
    ) -> tuple[Ints, Bools, Ints]:
        """Return `found` and `ruled_out` of a `ScanResult`, and the images for `build_routing`."""
        found = np.full(len(hosts), NO_MATCH)
        images = np.empty((len(hosts), self._tables.shape[2]), dtype=np.int64)
        ruled_out = np.zeros((len(hosts), len(self._tables)), dtype=np.bool_)
        inputs = self._tables, self._counts, self._min_degrees, hosts.edges, hosts.counts
        workspace, pair_index = _allocate_workspace(hosts.max_edge_count), 0
        while pair_index < ruled_out.size:
            budget.check()
            pair_index = _scan_pairs(
                *inputs, *workspace, found, images, ruled_out, pair_index, step_limit
            )
        return found, ruled_out, images

    def build_routing(self, index: int, host: Multigraph, images: Ints) -> Routing | None:
        """Join the `images` of pattern `index` in `host`. Return None at the step limit."""
        table, order = self._tables[index], self._orders[index]
        k, workspace = len(order), _allocate_workspace(host.edge_count)
        _, levels, frames, counters = workspace
        levels[:k, DOMAIN], counters[STEP_BUDGET] = 1 << images[:k], CALL_STEPS
        if _search_pair(table, k, host.edges, host.vertex_count, 0, *workspace) != FOUND:
            return None
        steps = frames[: counters[FRAME_COUNT], [PATH, NEXT_VERTEX]].tolist()
        paths = [
            [int(frames[path, SOURCE]), *(vertex for _, vertex in group)]
            for path, group in groupby(steps, itemgetter(0))
        ]
        routed = [(path[0], path[-1]) for path in paths]
        vertices, multiplicities = images[:k].tolist(), table[MULTIPLICITY].tolist()
        for b, u in enumerate(vertices):
            for v, count in zip(vertices[:b], multiplicities[b], strict=False):
                paths += [[u, v] for _ in range(count and count - routed.count((u, v)))]
        return Routing([vertex for _, vertex in sorted(zip(order, vertices, strict=True))], paths)
