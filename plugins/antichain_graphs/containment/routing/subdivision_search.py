"""The exact search for subdivisions in hosts of at most 64 vertices, with vertex sets as words.

Each pattern edge is a task, routed by a chordless path as in `disjoint_paths`. Words make it
affordable to check at each task that the degrees of the remaining pattern still fit.
"""

from itertools import groupby
from operator import itemgetter

import numpy as np

from antichain.plugin_api import NO_MATCH, Bools, Budget, Ints
from antichain_graphs.compiled.row_edits import get_neighbourhood
from antichain_graphs.compiled.vertex_sets import eliminate_vertex, find_reachable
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
from antichain_graphs.containment.preprocessing.patterns import Patterns
from antichain_graphs.containment.routing.subdivision_tasks import (
    ASSIGNS_TARGET,
    BYTE_TOPS,
    DEGREE_COUNTS,
    HIGHER,
    IS_SINGLE_EDGE,
    LOWER,
    OPEN,
    PENDING,
    SOURCE,
    TARGET,
    TARGET_DEGREE,
    UNASSIGNED_COUNT,
    pack_degree,
    tabulate_tasks,
)
from antichain_graphs.containment.routing.witness_reduction import Routing
from antichain_graphs.containment.scheduling import Search
from antichain_graphs.containment.subgraph_matching import (
    CALL_STEPS,
    FOUND,
    MIN_DEGREE,
    NOT_FOUND,
    PAUSED,
    SCALARS,
    SLICE_STEPS,
    VERTEX_COUNT,
)
from antichain_graphs.graph import Graph, GraphBatch

# Columns of `frames`. A path may end at ENDS or continue at STEPS; it must avoid BLOCKED.
# VERTEX is the option that is being tried.
TASK, FREE, BLOCKED, ENDS, STEPS, TARGETS, VERTEX = range(7)
# Entries of `state`, after the image of each pattern vertex.
TOP, STEP_BUDGET = WORD_BITS, WORD_BITS + 1


@jit_no_alloc
def _reduce_host(host: Ints, n: int, min_degree: int, rows: Ints, labels: Ints) -> int:
    """Write `host` to `rows` by decreasing degree, and return the mask of the vertices to keep.

    The others are eliminated, since a pattern of `min_degree` cannot need them.
    """
    for u in range(n):
        key, labels[u] = popcount(host[u, 0]) * WORD_BITS - u, 0
        for v in range(n):
            labels[u] += popcount(host[v, 0]) * WORD_BITS - v > key
    for u in range(n):
        neighbours, rows[labels[u]] = host[u, 0], 0
        while neighbours != 0:
            rows[labels[u]] |= make_bit(labels[count_trailing_zeros(neighbours)])
            neighbours = clear_lowest_bit(neighbours)
    pending = free = make_low_mask(n)
    while pending != 0:
        vertex = count_trailing_zeros(pending)
        pending = clear_lowest_bit(pending)
        if popcount(rows[vertex]) < min(min_degree, 3):
            pending |= rows[vertex]
            free &= ~make_bit(vertex)
            eliminate_vertex(rows, vertex)
    return free


@jit_no_alloc
def _find_targets(task: Ints, rows: Ints, images: Ints, free: int) -> int:
    """Return the vertices at which `task` may end: none if the rest of the pattern cannot fit."""
    usable, remaining = free, task[OPEN]
    while remaining != 0:
        a = count_trailing_zeros(remaining)
        remaining = clear_lowest_bit(remaining)
        usable |= make_bit(images[a])
        exits, neighbours = free, task[PENDING + 2 * a + 1]
        while neighbours != 0:
            exits |= make_bit(images[count_trailing_zeros(neighbours)])
            neighbours = clear_lowest_bit(neighbours)
        if popcount(rows[images[a]] & exits) < task[PENDING + 2 * a]:
            return 0
    if not task[ASSIGNS_TARGET]:
        return make_bit(images[task[TARGET]])
    if popcount(free) < task[UNASSIGNED_COUNT]:
        return 0
    targets, degree_counts, remaining = 0, BYTE_TOPS, free
    while remaining != 0:
        vertex = count_trailing_zeros(remaining)
        remaining = clear_lowest_bit(remaining)
        degree = popcount(rows[vertex] & usable)
        degree_counts += pack_degree(degree)
        targets |= make_bit(vertex) if degree >= task[TARGET_DEGREE] else 0
    if (degree_counts - task[DEGREE_COUNTS]) & BYTE_TOPS != BYTE_TOPS:
        return 0
    slack = popcount(free) - task[UNASSIGNED_COUNT]
    neighbours = task[PENDING + 2 * task[TARGET] + 1]
    remaining = task[LOWER] | task[HIGHER] | neighbours
    while remaining != 0:
        a = count_trailing_zeros(remaining)
        remaining = clear_lowest_bit(remaining)
        if task[LOWER] & make_bit(a):
            targets &= ~make_low_mask(images[a])
        if task[HIGHER] & make_bit(a):
            targets &= make_low_mask(images[a])
        if neighbours & make_bit(a):
            adjacent = rows[images[a]] & free
            targets &= find_reachable(rows, adjacent, free) if slack else adjacent
    return targets


@jit_no_alloc
def _open_frame(frame: Ints, task: Ints, rows: Ints, neighbours: int) -> None:
    """List the options of a path whose last vertex has the `neighbours`."""
    allowed = ~frame[BLOCKED]
    frame[ENDS], frame[STEPS] = neighbours & allowed & frame[TARGETS], 0
    frame[BLOCKED] |= neighbours
    targets = frame[TARGETS] & ~frame[BLOCKED]
    if targets != 0 and not task[IS_SINGLE_EDGE] and popcount(frame[FREE]) > task[UNASSIGNED_COUNT]:
        # Only a vertex from which a chordless path reaches a target is worth a step.
        region = find_reachable(rows, targets, frame[FREE] & ~frame[BLOCKED] | targets)
        frame[STEPS] = neighbours & allowed & frame[FREE] & get_neighbourhood(rows, region)


@jit_no_alloc
def _start_search(tasks: Ints, rows: Ints, free: int, frames: Ints, state: Ints) -> None:
    state[TOP] = frames[0, TASK] = frames[0, BLOCKED] = 0
    frames[0, FREE], frames[0, TARGETS] = free, _find_targets(tasks[0], rows, state, free)
    _open_frame(frames[0], tasks[0], rows, free)


@jit_no_alloc
def _resume_search(tasks: Ints, task_count: int, rows: Ints, frames: Ints, state: Ints) -> int:
    """Search until `state[STEP_BUDGET]` is exhausted, and return the status."""
    while state[STEP_BUDGET] > 0:
        while frames[state[TOP], ENDS] | frames[state[TOP], STEPS] == 0:
            state[TOP] -= 1
            if state[TOP] < 0:
                return NOT_FOUND
        parent, frame = frames[state[TOP]], frames[state[TOP] + 1]
        is_end = parent[ENDS] != 0
        column = ENDS if is_end else STEPS
        vertex = parent[VERTEX] = count_trailing_zeros(parent[column])
        parent[column] = clear_lowest_bit(parent[column])
        frame[TASK], frame[FREE] = parent[TASK] + is_end, parent[FREE] & ~make_bit(vertex)
        if frame[TASK] == task_count:
            state[tasks[parent[TASK], TARGET]] = vertex
            return FOUND
        task, neighbours = tasks[frame[TASK]], rows[vertex]
        frame[BLOCKED], frame[TARGETS] = parent[BLOCKED], parent[TARGETS]
        if is_end:
            state[tasks[parent[TASK], TARGET]] = vertex
            frame[BLOCKED], frame[TARGETS] = 0, _find_targets(task, rows, state, frame[FREE])
            neighbours = frame[FREE] if task[SOURCE] == WORD_BITS else rows[state[task[SOURCE]]]
        _open_frame(frame, task, rows, neighbours)
        state[TOP] += 1
        state[STEP_BUDGET] -= 2 + popcount(frame[FREE]) // 4
    return PAUSED


@jit_no_alloc
def _scan_pairs(
    tasks: Ints, task_counts: Ints, invariants: Ints, hosts: Ints, sizes: Ints, frames: Ints,
    rows: Ints, state: Ints, found: Ints, ruled_out: Bools, pair_index: int, step_limit: int,
) -> int:  # fmt: skip
    """Scan each (host, pattern) pair from `pair_index`. Return the next pair's index."""
    step_budget = CALL_STEPS
    while pair_index < len(sizes) * len(tasks) and step_budget > 0:
        host, index = divmod(pair_index, len(tasks))
        pair_index += 1
        k, n = invariants[index, SCALARS, VERTEX_COUNT], sizes[host]
        step_budget -= 1 + n
        if found[host] >= 0 or ruled_out[host, index]:
            continue
        status = NOT_FOUND if n < k else PAUSED
        if 0 < k <= n <= WORD_BITS:
            free = _reduce_host(hosts[host], n, invariants[index, SCALARS, MIN_DEGREE], rows, state)
            _start_search(tasks[index], rows, free, frames, state)
            state[STEP_BUDGET] = step_limit
            status = _resume_search(tasks[index], task_counts[index], rows, frames, state)
            step_budget -= step_limit - state[STEP_BUDGET]
        ruled_out[host, index] = status == NOT_FOUND
        if status != NOT_FOUND:
            found[host] = index if status == FOUND else UNDECIDED
    return pair_index


class SubdivisionSearch:
    """Searches hosts for subdivisions of `patterns`."""

    def __init__(self, patterns: Patterns) -> None:
        self._invariants = patterns.invariants
        self._tasks, self._task_counts = tabulate_tasks(patterns)

    def scan_batch(
        self, hosts: GraphBatch, ruled_out: Bools, budget: Budget, step_limit: int
    ) -> Ints:
        """Return `ScanResult.found`. Skip the pairs in `ruled_out`, and add to them."""
        found = np.full(len(hosts), NO_MATCH)
        inputs = self._tasks, self._task_counts, self._invariants, hosts.rows, hosts.sizes
        workspace, pair_index = self._allocate_workspace(), 0
        while pair_index < ruled_out.size:
            budget.check()
            pair_index = _scan_pairs(*inputs, *workspace, found, ruled_out, pair_index, step_limit)
        return found

    def find_routing(self, pattern_index: int, host: Graph) -> Search[Routing]:
        """Find a pattern of at least one vertex in a `host` of at most 64 that is not smaller."""
        tasks, task_count = self._tasks[pattern_index], int(self._task_counts[pattern_index])
        frames, rows, state = self._allocate_workspace()
        free = _reduce_host(host.rows, host.vertex_count, 0, rows, state)
        vertices = np.argsort(state[: host.vertex_count])
        _start_search(tasks, rows, free, frames, state)
        state[STEP_BUDGET] = SLICE_STEPS
        while (status := _resume_search(tasks, task_count, rows, frames, state)) == PAUSED:
            yield
            state[STEP_BUDGET] = SLICE_STEPS
        if status == NOT_FOUND:
            return None
        images = vertices[state[: self._invariants[pattern_index, SCALARS, VERTEX_COUNT]]].tolist()
        stack = frames[: state[TOP] + 1]
        steps = zip(stack[:, TASK].tolist(), vertices[stack[:, VERTEX]].tolist(), strict=True)
        paths = [
            [images[source], *(vertex for _, vertex in path)]
            for task_index, path in groupby(steps, itemgetter(0))
            if (source := tasks[task_index, SOURCE]) != WORD_BITS
        ]
        return Routing(images, paths)

    def _allocate_workspace(self) -> tuple[Ints, Ints, Ints]:
        """Return uninitialised `frames`, `rows` and `state`."""
        frames = np.empty((self._tasks.shape[1] + WORD_BITS + 1, VERTEX + 1), dtype=np.int64)
        return frames, np.empty(WORD_BITS, np.int64), np.empty(STEP_BUDGET + 1, np.int64)
