"""Counts the pairs of vertices at each distance, by growing all balls at once as bit sets."""

import numpy as np

from antichain.plugin_api import Ints
from antichain_graphs import GraphBatch
from antichain_graphs.compiled.words import (
    WORD_BITS,
    clear_lowest_bit,
    count_trailing_zeros,
    jit_no_alloc,
    make_bit,
    make_low_mask,
    popcount,
)

# Above this degree, it pays to stop merging balls once a word is full.
_MAX_SPARSE_DEGREE = 16


def allocate_distance_workspaces(batch: GraphBatch) -> tuple[Ints, Ints, Ints]:
    """Return `balls`, `neighbours` and `counts` for `count_distances` on the graphs of `batch`."""
    _, capacity, words = batch.rows.shape
    return (
        np.empty((2, words, capacity), dtype=np.int64),
        np.empty((capacity, capacity + 1), dtype=np.int64),
        np.empty(capacity + 1, dtype=np.int64),
    )


@jit_no_alloc
def count_distances(rows: Ints, balls: Ints, neighbours: Ints, counts: Ints) -> int:
    """Store the number of ordered pairs at each distance in `counts`; return the largest distance.

    Pairs in different components are not counted. `balls[distance & 1, :, u]` is left as the
    component of u. Row u of `neighbours` receives the degree of u, and then its neighbours.
    """
    size, words = rows.shape
    total = size
    for u in range(size):
        degree = 0
        for word in range(words):
            remaining_mask = rows[u, word]
            balls[0, word, u] = make_bit(u) if word == u >> 6 else 0
            balls[1, word, u] = balls[0, word, u] | remaining_mask
            while remaining_mask != 0:
                degree += 1
                neighbours[u, degree] = word * WORD_BITS + count_trailing_zeros(remaining_mask)
                remaining_mask = clear_lowest_bit(remaining_mask)
        neighbours[u, 0], total = degree, total + degree
    distance, reached_pair_count = 0, size
    while total > reached_pair_count:
        distance += 1
        counts[distance], reached_pair_count = total - reached_pair_count, total
        if total == size * size:
            break
        total = 0
        for word in range(words):
            old, new = balls[distance & 1, word], balls[1 - (distance & 1), word]
            full_mask = make_low_mask(max(size - word * WORD_BITS, 0))
            for u in range(size):
                ball, degree = old[u], neighbours[u, 0]
                for index in range(1, degree + 1):
                    # An unsigned index spares numba the check for a negative one.
                    ball |= old[np.uint64(neighbours[u, index])]
                    if degree > _MAX_SPARSE_DEGREE and ball == full_mask:
                        break
                new[u] = ball
                total += popcount(ball)
    return distance
