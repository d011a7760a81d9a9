"""Tabulates the order in which `subdivision_search` routes the edges of each pattern."""

import numpy as np

from antichain.plugin_api import Ints
from antichain_graphs.compiled.row_edits import toggle_edge
from antichain_graphs.compiled.words import (
    WORD_BITS,
    count_trailing_zeros,
    jit_no_alloc,
    make_bit,
    make_low_mask,
    popcount,
)
from antichain_graphs.containment.preprocessing.patterns import Patterns
from antichain_graphs.containment.subgraph_matching import (
    AFTER,
    BEFORE,
    EDGE_COUNT,
    SCALARS,
    VERTEX_COUNT,
    Relations,
)

# Columns of `tasks`. SOURCE is WORD_BITS for the first vertex of a component.
SOURCE, TARGET, ASSIGNS_TARGET, IS_SINGLE_EDGE, TARGET_DEGREE = range(5)
# These describe the pattern before the task starts. The masks are of its vertices: those with an
# image and an unrouted edge, and those whose image must be lower or higher than the target's.
OPEN, LOWER, HIGHER, DEGREE_COUNTS, UNASSIGNED_COUNT = range(5, 10)
# Then two for each pattern vertex: its number of unrouted edges, and their assigned endpoints.
PENDING = 10

# Byte d of a packed word counts the vertices of degree above d. Its top bit detects a borrow.
_BYTE_ONES, BYTE_TOPS, _MAX_PACKED_DEGREE = 0x01010101010101, 0x80808080808080, 7


@jit_no_alloc
def pack_degree(degree: int) -> int:
    return _BYTE_ONES & make_low_mask(8 * min(degree, _MAX_PACKED_DEGREE))


@jit_no_alloc
def _fill_tasks(tasks: Ints, unrouted: Ints, k: int, relations: Relations) -> int:
    """Tabulate the tasks of a pattern of `k` vertices, and return their count.

    `unrouted` starts as its adjacency rows. Vertices are assigned in maximum adjacency order.
    """
    assigned = task_count = 0
    for _ in range(k):
        max_key = 0
        for c in range(k):
            key = popcount(unrouted[c] & assigned) << 14 | popcount(unrouted[c]) << 6 | 63 - c
            max_key = max_key if assigned & make_bit(c) else max(max_key, key)
        b = 63 - (max_key & 63)
        while not assigned & make_bit(b) or unrouted[b] & assigned != 0:
            task, sources = tasks[task_count], unrouted[b] & assigned
            task_count += 1
            task[SOURCE], task[TARGET] = count_trailing_zeros(sources), b
            task[TARGET_DEGREE] = 0 if assigned & make_bit(b) else popcount(unrouted[b])
            task[ASSIGNS_TARGET] = not assigned & make_bit(b)
            # An image of degree 1 or 2 can be moved next to its neighbour's image.
            task[IS_SINGLE_EDGE] = task[ASSIGNS_TARGET] and task[TARGET_DEGREE] <= 2
            for c in range(k):
                task[PENDING + 2 * c] = popcount(unrouted[c])
                task[PENDING + 2 * c + 1] = unrouted[c] & assigned
                if not assigned & make_bit(c):
                    task[DEGREE_COUNTS] += pack_degree(popcount(unrouted[c]))
                    task[UNASSIGNED_COUNT] += 1
                    continue
                task[OPEN] |= make_bit(c) if unrouted[c] != 0 else 0
                if not task[IS_SINGLE_EDGE]:
                    task[LOWER] |= make_bit(c) if relations[b, c] & AFTER else 0
                    task[HIGHER] |= make_bit(c) if relations[b, c] & BEFORE else 0
            assigned |= make_bit(b)
            if sources != 0:
                toggle_edge(unrouted, task[SOURCE], b)
    return task_count


@jit_no_alloc
def _tabulate_patterns(
    patterns: Ints, sizes: Ints, relations: Relations, rows: Ints, tasks: Ints, task_counts: Ints
) -> None:
    for index in range(len(sizes)):
        if sizes[index] <= WORD_BITS:
            for vertex in range(sizes[index]):
                rows[vertex] = patterns[index, vertex, 0]
            task_counts[index] = _fill_tasks(tasks[index], rows, sizes[index], relations[index])


def tabulate_tasks(patterns: Patterns) -> tuple[Ints, Ints]:
    """Return `tasks` for each of `patterns`, and the number of its rows that are in use."""
    batch = patterns.batch
    scalars = patterns.invariants[batch.sizes <= WORD_BITS, SCALARS]
    max_task_count = int((scalars[:, VERTEX_COUNT] + scalars[:, EDGE_COUNT]).max(initial=0))
    width = PENDING + 2 * min(batch.capacity, WORD_BITS)
    tasks = np.zeros((len(batch), max_task_count, width), dtype=np.int64)
    task_counts, rows = np.zeros(len(batch), dtype=np.int64), np.empty(WORD_BITS, dtype=np.int64)
    _tabulate_patterns(batch.rows, batch.sizes, patterns.relations, rows, tasks, task_counts)
    return tasks, task_counts
