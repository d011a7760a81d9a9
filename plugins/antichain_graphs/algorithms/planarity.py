"""The left-right planarity test of de Fraysseix and Rosenstiehl, in the form given by Brandes.

A depth-first search splits the edges into *branches*: the tree edge into vertex v is branch v, and
back edges are numbered from n up. A graph is planar if its back edges can be assigned to the left
and right of the tree without crossing. The *fringe* of a branch holds the back edges that leave it
for a lower height, as a stack of conflict pairs. A pair consists of two intervals (linked lists of
back edges) that must be on opposite sides.
"""

from collections.abc import Sequence

import numpy as np
from numba.extending import register_jitable

from antichain.plugin_api import Bools, Ints
from antichain_graphs.compiled.words import (
    WORD_BITS,
    clear_lowest_bit,
    count_trailing_zeros,
    jit,
    jit_no_alloc,
    make_bit,
)
from antichain_graphs.graph import Graph, GraphBatch, count_edges

NONE = -1

# Columns of the workspace, by vertex...
HEIGHT, FIRST_WORD, CURSOR, FIRST_BRANCH, FINISHED, SECOND_LOW = range(6)
# ...by branch: its source, its lowpoint, its fringe, its successor in a list...
SOURCE, LOW, FRINGE, NEXT = range(6, 10)
# ...by back edge, which also identifies a conflict pair: both intervals, and the stack links...
LEFT_TOP, LEFT_END, RIGHT_TOP, RIGHT_END, PAIR_BELOW, EDGE_BELOW = range(10, 16)
# ...by sorting key, and by word of a bit row.
BUCKET, VISITED = range(16, 18)


@register_jitable  # type: ignore[untyped-decorator]
def create_planarity_workspace(capacity: int) -> Ints:
    """Return a reusable workspace for `run_left_right_test` on up to `capacity` vertices."""
    return np.empty((4 * capacity + 1, VISITED + 1), dtype=np.int64)


@jit_no_alloc
def _enqueue_branch(workspace: Ints, branch: int, source: int, low: int, second_low: int) -> None:
    """Insert `branch` into its bucket by nesting depth, and update the lowpoints of `source`."""
    key = 2 * low + (second_low < workspace[source, HEIGHT])
    workspace[branch, NEXT] = workspace[key, BUCKET]
    workspace[key, BUCKET] = branch
    source_low = workspace[source, LOW]
    second_low = min(second_low, workspace[source, SECOND_LOW])
    workspace[source, SECOND_LOW] = (
        second_low if low == source_low else min(second_low, max(low, source_low))
    )
    workspace[source, LOW] = min(low, source_low)


@jit_no_alloc
def _visit_vertex(rows: Ints, workspace: Ints, vertex: int, parent: int, branch_count: int) -> int:
    """Visit `vertex` and number its back edges from `branch_count`. Return the new count."""
    height = 0 if parent == NONE else workspace[parent, HEIGHT] + 1
    workspace[vertex, HEIGHT], workspace[vertex, SOURCE] = height, parent
    workspace[vertex, LOW] = workspace[vertex, SECOND_LOW] = height - 1
    workspace[vertex, FIRST_BRANCH] = NONE
    # The search for children runs down from the row's last word that is in use to its first.
    workspace[vertex, FIRST_WORD], workspace[vertex, CURSOR] = rows.shape[1], 0
    workspace[vertex >> 6, VISITED] |= make_bit(vertex)
    for word in range(rows.shape[1]):
        if rows[vertex, word] == 0:
            continue
        workspace[vertex, FIRST_WORD], workspace[vertex, CURSOR] = (
            min(word, workspace[vertex, FIRST_WORD]),
            word,
        )
        ancestors = rows[vertex, word] & workspace[word, VISITED]
        ancestors &= ~make_bit(parent) if word == parent >> 6 else -1
        while ancestors != 0:
            low = workspace[word * WORD_BITS + count_trailing_zeros(ancestors), HEIGHT]
            ancestors = clear_lowest_bit(ancestors)
            workspace[branch_count, SOURCE], workspace[branch_count, LOW] = vertex, low
            workspace[branch_count, FRINGE] = workspace[branch_count, RIGHT_TOP] = branch_count
            workspace[branch_count, RIGHT_END] = branch_count
            workspace[branch_count, LEFT_TOP] = workspace[branch_count, PAIR_BELOW] = NONE
            workspace[branch_count, EDGE_BELOW] = NONE
            _enqueue_branch(workspace, branch_count, vertex, low, height)
            branch_count += 1
    return branch_count


@jit_no_alloc
def _orient_edges(rows: Ints, size: int, workspace: Ints) -> int:
    """Run the depth-first search. Return the number of vertices in the post-order `FINISHED`.

    Each vertex's branches are then sorted by nesting depth, outermost first.
    """
    for word in range(rows.shape[1]):
        workspace[word, VISITED] = 0
    for key in range(2 * size):
        workspace[key, BUCKET] = NONE
    branch_count, finished_count = size, 0
    for root in range(size):
        if workspace[root >> 6, VISITED] & make_bit(root) != 0 or (
            rows.shape[1] == 1 and rows[root, 0] == 0
        ):
            continue
        vertex, child = NONE, root
        while child != NONE:
            branch_count = _visit_vertex(rows, workspace, child, vertex, branch_count)
            vertex, child = child, NONE
            while vertex != NONE and child == NONE:
                word = workspace[vertex, CURSOR]
                unvisited_mask = rows[vertex, word] & ~workspace[word, VISITED]
                if unvisited_mask != 0:
                    child = word * WORD_BITS + count_trailing_zeros(unvisited_mask)
                elif word > workspace[vertex, FIRST_WORD]:
                    word -= 1
                    while rows[vertex, word] == 0:
                        word -= 1
                    workspace[vertex, CURSOR] = word
                else:
                    workspace[finished_count, FINISHED] = vertex
                    finished_count += 1
                    parent, low = workspace[vertex, SOURCE], workspace[vertex, LOW]
                    if parent != NONE and low < workspace[parent, HEIGHT]:
                        _enqueue_branch(
                            workspace, vertex, parent, low, workspace[vertex, SECOND_LOW]
                        )
                    vertex = parent
    for key in range(2 * size - 1, -1, -1):
        branch = workspace[key, BUCKET]
        while branch != NONE:
            source, next_branch = workspace[branch, SOURCE], workspace[branch, NEXT]
            workspace[branch, NEXT] = workspace[source, FIRST_BRANCH]
            workspace[source, FIRST_BRANCH] = branch
            branch = next_branch
    return finished_count


@jit_no_alloc
def _append_interval(workspace: Ints, top: int, end: int, pair: int, side: int) -> tuple[int, int]:
    """Return the interval from `top` to `end`, extended by the interval at `side` of `pair`."""
    if workspace[pair, side] == NONE:
        return top, end
    if top == NONE:
        return workspace[pair, side], workspace[pair, side + 1]
    workspace[end, EDGE_BELOW] = workspace[pair, side]
    return top, workspace[pair, side + 1]


@jit_no_alloc
def _add_constraints(workspace: Ints, vertex: int, branch: int) -> bool:
    """Merge the fringe of `branch` into that of `vertex`. Return False on a conflict."""
    low, pair = workspace[branch, LOW], workspace[branch, FRINGE]
    merged = pair
    left = left_end = right = right_end = int(np.int64(NONE))
    while pair != NONE:  # all of the branch goes to one side
        if workspace[pair, LEFT_TOP] != NONE and workspace[pair, RIGHT_TOP] != NONE:
            return False
        side = RIGHT_TOP if workspace[pair, LEFT_TOP] == NONE else LEFT_TOP
        if workspace[workspace[pair, side + 1], LOW] > workspace[vertex, LOW]:
            right, right_end = _append_interval(workspace, right, right_end, pair, side)
        pair = workspace[pair, PAIR_BELOW]
    pair = workspace[vertex, FRINGE]
    while pair != NONE:  # intervals that return above its lowpoint go to the other side
        on_left = (
            workspace[pair, LEFT_TOP] != NONE and workspace[workspace[pair, LEFT_TOP], LOW] > low
        )
        on_right = (
            workspace[pair, RIGHT_TOP] != NONE and workspace[workspace[pair, RIGHT_TOP], LOW] > low
        )
        if on_left == on_right:
            if on_left:
                return False
            break
        side = LEFT_TOP if on_left else RIGHT_TOP
        left, left_end = _append_interval(workspace, left, left_end, pair, side)
        right, right_end = _append_interval(
            workspace, right, right_end, pair, LEFT_TOP + RIGHT_TOP - side
        )
        pair = workspace[pair, PAIR_BELOW]
    if left != NONE or right != NONE:
        workspace[merged, LEFT_TOP], workspace[merged, LEFT_END] = left, left_end
        workspace[merged, RIGHT_TOP], workspace[merged, RIGHT_END] = right, right_end
        workspace[merged, PAIR_BELOW] = pair
        workspace[vertex, FRINGE] = merged
    return True


@jit_no_alloc
def _trim_back_edges(workspace: Ints, vertex: int) -> None:
    """Remove the back edges that end at the parent of `vertex` from its fringe."""
    height, pair = workspace[vertex, HEIGHT] - 1, workspace[vertex, FRINGE]
    while pair != NONE:
        for side in (LEFT_TOP, RIGHT_TOP):
            while workspace[pair, side] != NONE and workspace[workspace[pair, side], LOW] == height:
                workspace[pair, side] = workspace[workspace[pair, side], EDGE_BELOW]
        if workspace[pair, LEFT_TOP] != NONE or workspace[pair, RIGHT_TOP] != NONE:
            break
        pair = workspace[pair, PAIR_BELOW]
    workspace[vertex, FRINGE] = pair


@jit_no_alloc
def run_left_right_test(rows: Ints, size: int, workspace: Ints) -> bool:
    """Return whether the first `size` of the (capacity, words) `rows` form a planar graph.

    Runs in linear time without allocating. `workspace` is from `create_planarity_workspace`.
    """
    edges = count_edges(rows[:size])
    if edges < 9 or edges > 3 * size - 6:
        return edges < 9
    for index in range(_orient_edges(rows, size, workspace)):
        vertex = workspace[index, FINISHED]
        branch = workspace[vertex, FIRST_BRANCH]
        if branch == NONE:
            continue
        workspace[vertex, FRINGE] = workspace[branch, FRINGE]
        while workspace[branch, NEXT] != NONE:
            branch = workspace[branch, NEXT]
            if not _add_constraints(workspace, vertex, branch):
                return False
        _trim_back_edges(workspace, vertex)
    return True


@jit()
def is_planar_rows(rows: Ints) -> bool:
    """Return whether a graph is planar. Callable from compiled code, such as a `CompiledTest`.

    Args:
        rows: One int64 per vertex, at most 64, in which bit v of `rows[u]` is the edge uv.

    >>> is_planar_rows(np.array([0b11110, 0b11101, 0b11011, 0b10111, 0b01111]))  # K5
    False
    """
    size = len(rows)
    if size > WORD_BITS:
        raise ValueError("is_planar_rows takes at most 64 rows")
    return run_left_right_test(rows.copy().reshape(size, 1), size, create_planarity_workspace(size))


@jit_no_alloc
def _test_batch(rows: Ints, sizes: Ints, workspace: Ints, answers: Bools) -> None:
    for index in range(len(sizes)):
        answers[index] = run_left_right_test(rows[index], sizes[index], workspace)


def are_planar(graphs: Sequence[Graph]) -> Bools:
    """Return whether each of `graphs` is planar."""
    batch = GraphBatch.from_graphs(graphs)
    answers = np.empty(len(batch), dtype=np.bool_)
    _test_batch(batch.rows, batch.sizes, create_planarity_workspace(batch.capacity), answers)
    return answers


def is_planar(graph: Graph) -> bool:
    """Return whether `graph` is planar.

    >>> is_planar(Graph(6, [(u, v) for u in range(3) for v in range(3, 6)]))
    False
    """
    return bool(are_planar([graph])[0])


def is_outerplanar(graph: Graph) -> bool:
    """Return whether `graph` is outerplanar: planar after adding a universal vertex."""
    size = graph.vertex_count
    if graph.edge_count > 2 * size:
        return False
    cone, rows = GraphBatch.create_empty(1, size + 1), graph.rows
    cone.rows[0, :size, : rows.shape[1]], cone.sizes[0] = rows, size + 1
    cone.rows[0, :size, size // WORD_BITS] |= np.int64(1) << (size % WORD_BITS)
    cone.rows[0, size, : size // WORD_BITS] = -1
    cone.rows[0, size, size // WORD_BITS] = (1 << size % WORD_BITS) - 1
    return bool(are_planar(cone)[0])
