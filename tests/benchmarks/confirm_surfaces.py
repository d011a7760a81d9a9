"""Surface embeddings for `confirm.py`, by code that shares nothing with antichain.

Orientable genus is decided by Brinkmann's multi_genus. For crosscaps, a backtracking search adds
one path at a time to a cellular embedding, which is stored as the vertex sequences of its faces.
"""

import re
import subprocess
from importlib.resources import files

import numpy as np
from confirm_widths import count_bits, explore_component, pack_rows
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

# Rows of a search level. Face f is WALKS[STARTS[f] : STARTS[f + 1]], on the vertices MASKS[f].
WALKS, STARTS, MASKS, PATH = range(4)


@njit
def connect_components(matrices, graphs):
    """Join each component to vertex 0 by one edge, which changes no genus."""
    for index, rows in enumerate(graphs):
        remaining = (1 << len(rows)) - 1
        while remaining:
            root = trailing_zeros(remaining)
            remaining &= ~explore_component(rows, root, remaining)[0]
            matrices[index, 0, root] = matrices[index, root, 0] = root > 0
    return matrices


def encode_multicodes(matrices):
    count, size, _ = matrices.shape
    # In multicode, a graph is its size and, for each vertex but the last, higher neighbours and 0.
    upper = np.triu(connect_components(matrices.copy(), pack_rows(matrices)))[:, :-1] > 0
    is_written = np.concatenate([upper, np.ones((count, size - 1, 1), bool)], axis=2)
    symbols = np.array([*range(1, size + 1), 0] * (size - 1), np.uint8)
    return [bytes([size]) + symbols[mask].tobytes() for mask in is_written.reshape(count, -1)]


def run_multi_genus(k, codes):
    """Return whether each of `codes`, which have one vertex count, has genus at most `k`."""
    command = [files("graph_genus") / "bin" / "multi_genus", f"l{k}", "F"]
    process = subprocess.run(command, input=b"".join(codes), capture_output=True, check=True)
    counts = re.findall(rb"genus (?:larger than )?\d+: (\d+)", process.stderr)
    assert sum(map(int, counts)) == len(codes), process.stderr
    exceeding = set(re.findall(rb"(?:[^\0]*\0){%d}" % (codes[0][0] - 1), process.stdout))
    assert exceeding <= set(codes)
    return [code not in exceeding for code in codes]


def are_genus_at_most(k, matrices):
    return run_multi_genus(k, encode_multicodes(matrices))


@njit(_nrt=False)
def choose_path(unused, embedded, level, face_count, can_merge, distances):
    """Write to `level` a path of the most constrained bridge, and return its vertex count.

    Return 0 if no edge is unused, or -1 if a bridge fits no face and faces cannot be merged.
    """
    min_key, best_interior, best_attachments = 1 << 60, 0, 0
    pending = (1 << len(unused)) - 1
    while pending:
        vertex = trailing_zeros(pending)
        pending &= pending - 1
        is_embedded = embedded >> vertex & 1
        ends = unused[vertex] & embedded & pending if is_embedded else min(unused[vertex], 1)
        while ends:
            interior, attachments = 0, 1 << vertex | ends & -ends
            ends &= ends - 1
            if not is_embedded:
                interior, attachments = explore_component(unused, vertex, ~embedded)
                pending &= ~interior
            fitting_count = 0
            for face in range(face_count):
                fitting_count += attachments & ~level[MASKS, face] == 0
            if fitting_count == 0 and not can_merge:
                return -1
            key = 64 * fitting_count - count_bits(attachments)
            key += (1 << 20) * (attachments & attachments - 1 == 0)
            if key < min_key:
                min_key, best_interior, best_attachments = key, interior, attachments
    if not best_attachments:
        return 0
    path, source = level[PATH], trailing_zeros(best_attachments)
    path[0], targets = source, best_attachments & best_attachments - 1
    if not best_interior or not targets:
        path[1] = trailing_zeros(targets or unused[source] & best_interior)
        return 2
    # Breadth-first layers from the targets give a shortest path through the interior.
    length, layer, unreached = 0, targets, best_interior
    while not layer & unused[source] & best_interior:
        distances[length], length, neighbours = layer, length + 1, 0
        while layer:
            neighbours, layer = neighbours | unused[trailing_zeros(layer)], layer & layer - 1
        layer, unreached = neighbours & unreached, unreached & ~neighbours
    distances[length] = layer
    for index in range(length + 1):
        path[index + 1] = trailing_zeros(unused[path[index]] & distances[length - index])
    return length + 2


@njit(_nrt=False)
def append_walk(child, face, source, start, stop, position, count, step):
    """Append to `face` `count` vertices of the cyclic `source[start:stop]`, from `position`."""
    end, mask = child[STARTS, face + 1], child[MASKS, face]
    for _ in range(count):
        child[WALKS, end], end, mask = source[position], end + 1, mask | 1 << source[position]
        position += step
        position = start if position == stop else stop - 1 if position < start else position
    child[STARTS, face + 1], child[MASKS, face] = end, mask


@njit(_nrt=False)
def open_face(child, face):
    child[STARTS, face + 1], child[MASKS, face] = child[STARTS, face], 0


@njit(_nrt=False)
def insert_path(level, child, face_count, length, f, i, g, j, is_twisted):
    """Join corner `i` of face `f` to corner `j` of `g` (-1 for a leaf). Return the face count."""
    walks, path, face, zero = level[WALKS], level[PATH], np.int64(0), np.int64(0)
    forward, backward = zero + 1, zero - 1
    child[STARTS, 0] = 0
    for other in range(face_count):
        if other != f and other != g:
            start, stop = level[STARTS, other], level[STARTS, other + 1]
            open_face(child, face)
            append_walk(child, face, walks, start, stop, start, stop - start, forward)
            face += 1
    start, stop, last = level[STARTS, f], level[STARTS, f + 1], length - 1
    step = backward if is_twisted else forward
    # Each piece omits its last vertex, which is the first of the next piece.
    count = (j - i) % (stop - start) if f == g else stop - start
    open_face(child, face)
    append_walk(child, face, walks, start, stop, i, count, forward)
    if f != g:
        append_walk(child, face, path, zero, length, zero, last, forward)
        if g >= 0:
            start, stop = level[STARTS, g], level[STARTS, g + 1]
            append_walk(child, face, walks, start, stop, j, stop - start, step)
    append_walk(child, face, path, zero, length, last, last, backward)
    if f == g and is_twisted:
        append_walk(child, face, walks, start, stop, i, stop - start - count, backward)
        append_walk(child, face, path, zero, length, last, last, backward)
    elif f == g:
        face += 1
        open_face(child, face)
        append_walk(child, face, walks, start, stop, j, stop - start - count, forward)
        append_walk(child, face, path, zero, length, zero, last, forward)
    return face + 1


@njit(_nrt=False)
def toggle_path(unused, path, length):
    for index in range(1, length):
        unused[path[index - 1]] ^= 1 << path[index]
        unused[path[index]] ^= 1 << path[index - 1]


@njit(_nrt=False)
def extend_embedding(unused, embedded, levels, depth, face_count, spare_genus, is_orientable):
    """Return whether the `unused` edges fit within `spare_genus` more crosscaps.

    While `is_orientable`, the faces are consistently oriented. A handle counts as two crosscaps,
    and needs a further one unless the embedding is non-orientable.
    """
    level, child = levels[depth], levels[depth + 1]
    length = choose_path(unused, embedded, level, face_count, spare_genus >= 2, child[PATH])
    if length <= 0:
        return length == 0
    path, source, target = level[PATH], level[PATH, 0], level[PATH, length - 1]
    is_leaf = not embedded >> target & 1
    for index in range(length):
        embedded |= 1 << path[index]
    toggle_path(unused, path, length)
    for cost in range(1 if is_leaf else min(spare_genus, 2) + 1):
        for f in range(face_count):
            for i in range(level[STARTS, f], level[STARTS, f + 1]):
                if level[WALKS, i] != source:
                    continue
                for g in range(face_count if cost == 2 else 1):
                    other = g if cost == 2 else f
                    for j in range(level[STARTS, other], level[STARTS, other + 1]):
                        if (cost == 2 and g == f) or not (
                            j == i if is_leaf else level[WALKS, j] == target
                        ):
                            continue
                        for twist in range(cost == 1, 1 + (cost > 0)):
                            stays_orientable = is_orientable and twist == 0
                            if stays_orientable and cost == spare_genus == 2:
                                continue
                            child_face_count = insert_path(
                                level, child, face_count, length,
                                f, i, -1 if is_leaf else other, j, twist == 1,
                            )  # fmt: skip
                            if extend_embedding(
                                unused, embedded, levels, depth + 1, child_face_count,
                                spare_genus - cost, stays_orientable,
                            ):  # fmt: skip
                                return True
    toggle_path(unused, path, length)
    return False


@njit
def has_embedding(k, rows, vertices, levels):
    """Return whether the subgraph on `vertices` embeds with `k` crosscaps."""
    unused, is_changed = np.zeros_like(rows), True
    while is_changed:  # vertices of degree 0 and 1 affect no embedding
        is_changed = False
        for v in range(len(rows)):
            unused[v] = rows[v] & vertices if vertices >> v & 1 else 0
            if vertices >> v & 1 and unused[v] & unused[v] - 1 == 0:
                vertices, is_changed = vertices & ~(1 << v), True
    if not vertices:
        return True
    source = np.int64(trailing_zeros(vertices))
    target, remaining = trailing_zeros(unused[source]), vertices
    while remaining:  # joining the components by bridges changes no genus
        root = trailing_zeros(remaining)
        remaining &= ~explore_component(unused, root, remaining)[0]
        if root != source:
            unused[root], unused[source] = unused[root] | 1 << source, unused[source] | 1 << root
    level, embedded, depth = levels[0], 1 << source | 1 << target, np.int64(0)
    level[WALKS, 0], level[WALKS, 1], level[MASKS, 0] = source, target, embedded
    level[STARTS, 0], level[STARTS, 1] = 0, 2
    toggle_path(unused, level[WALKS], depth + 2)
    return extend_embedding(unused, embedded, levels, depth, depth + 1, k, depth == 0)


def allocate_levels(matrices):
    bound = int(matrices.sum(axis=(-1, -2)).max()) // 2 + matrices.shape[-1] + 2
    return np.empty((bound, PATH + 1, 2 * bound), np.int64)


def are_crosscap_at_most(k, matrices):
    # The search is faster if the vertices of high degree come first.
    orders = np.argsort(-matrices.sum(axis=2, dtype=int), axis=1, kind="stable")
    indices = np.arange(len(matrices))[:, None, None]
    graphs = pack_rows(matrices[indices, orders[:, :, None], orders[:, None, :]])
    levels, vertices = allocate_levels(matrices), (1 << matrices.shape[1]) - 1
    return [has_embedding(k, rows, vertices, levels) for rows in graphs]
