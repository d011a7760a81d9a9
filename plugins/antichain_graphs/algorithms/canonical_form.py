"""Canonical forms, exact keys and automorphisms."""

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import coo_array, csr_array, eye_array
lazy from scipy.sparse.csgraph import connected_components

from antichain.plugin_api import Ints
from antichain_graphs.algorithms.canonical_labelling import (
    CELL,
    TWIN,
    WEIGHT,
    create_labelling_workspace,
    label_canonically,
)
from antichain_graphs.compiled.row_edits import set_edge
from antichain_graphs.compiled.words import jit_no_alloc
from antichain_graphs.graph import Graph, GraphBatch, list_edges
from antichain_graphs.multigraph_batch import EDGES, VERTICES, MultigraphBatch

# Above this many vertices, components are labelled separately: isomorphic ones deepen the search.
_MAX_UNSPLIT_SIZE = 128
# Limits on the balls whose sizes colour a regular graph.
_MAX_BALL_RADIUS, _MAX_BALL_STEPS = 5, 20_000_000


def _run_labelling(vertex_count: int, edges: Ints, colours: Ints | None) -> tuple[Ints, Ints]:
    workspace, generators = create_labelling_workspace(vertex_count)
    if colours is not None:
        workspace[WEIGHT, :vertex_count] = colours
    pairs = np.array(edges, dtype=np.int64, order="C").reshape(-1, 2)
    generator_count = label_canonically(workspace, generators, vertex_count, pairs, len(pairs))
    return workspace[:, :vertex_count], generators[:generator_count]


def _compute_initial_colours(edges: Ints, colours: Ints) -> Ints:
    """Return `colours`, or the ball sizes for a large regular graph with one colour.

    Refinement splits no cell of such a graph, so the search would branch on every vertex.
    """
    size = len(colours)
    if (
        size <= _MAX_UNSPLIT_SIZE
        or np.ptp(colours)
        or np.ptp(np.bincount(edges.ravel(), minlength=size))
    ):
        return colours
    arcs = csr_array((np.ones(len(edges), np.bool_), (edges[:, 0], edges[:, 1])), (size, size))
    balls = step = arcs + arcs.T + eye_array(size, dtype=np.bool_)
    for _ in range(_MAX_BALL_RADIUS):
        if np.ptp(np.diff(balls.indptr)) or balls.nnz * step.nnz > _MAX_BALL_STEPS * size:
            break
        balls = balls @ step
    return np.diff(balls.indptr).astype(np.int64)


def _encode_edges(edges: Ints, vertex_count: int) -> Ints:
    """Return the sorted codes `u * vertex_count + v` of `edges`, where u <= v."""
    tails, heads = edges.T
    codes: Ints = np.minimum(tails, heads) * vertex_count + np.maximum(tails, heads)
    return np.sort(codes)


def compute_canonical_labelling(
    vertex_count: int, edges: Ints, colours: Ints | None = None
) -> Ints:
    """Return a new label for each vertex, such that isomorphic graphs become equal.

    Args:
        vertex_count: The number of vertices.
        edges: An (m, 2) array, which may have parallel edges.
        colours: An integer per vertex that isomorphisms must preserve.
    """
    if vertex_count <= _MAX_UNSPLIT_SIZE:
        return np.array(_run_labelling(vertex_count, edges, colours)[0][CELL])
    edges = np.asarray(edges, dtype=np.int64).reshape(-1, 2)
    colours = np.zeros(vertex_count, dtype=np.int64) if colours is None else np.asarray(colours)
    matrix = coo_array((np.ones(len(edges)), (edges[:, 0], edges[:, 1])), (vertex_count,) * 2)
    count, component = connected_components(matrix, directed=False)
    if count == 1:
        colours = _compute_initial_colours(edges, colours)
        return np.array(_run_labelling(vertex_count, edges, colours)[0][CELL])

    def group_by_component(component_indices: NDArray[np.int32]) -> list[Ints]:
        boundaries = np.bincount(component_indices, minlength=count).cumsum()
        return np.split(np.argsort(component_indices, kind="stable"), boundaries[:-1])

    labels = np.empty(vertex_count, dtype=np.int64)
    forms = []
    for vertices, edge_indices in zip(
        group_by_component(component), group_by_component(component[edges[:, 0]]), strict=True
    ):
        local_edges = np.searchsorted(vertices, edges[edge_indices])
        initial_colours = _compute_initial_colours(local_edges, colours[vertices])
        labels[vertices] = _run_labelling(len(vertices), local_edges, initial_colours)[0][CELL]
        codes = _encode_edges(labels[edges[edge_indices]], vertex_count)
        forms.append(((np.sort(colours[vertices]).tobytes(), codes.tobytes()), vertices))
    offset = 0
    for _, vertices in sorted(forms, key=lambda form: form[0]):
        labels[vertices] += offset
        offset += len(vertices)
    return labels


def compute_automorphisms(vertex_count: int, edges: Ints, colours: Ints | None = None) -> Ints:
    """Return generators of the automorphism group, one permutation per row.

    The arguments are those of `compute_canonical_labelling`.
    """
    workspace, generators = _run_labelling(vertex_count, edges, colours)
    twins = np.flatnonzero(workspace[TWIN] != np.arange(vertex_count))
    transpositions = np.tile(np.arange(vertex_count), (len(twins), 1))
    transpositions[np.arange(len(twins)), twins] = workspace[TWIN, twins]
    transpositions[np.arange(len(twins)), workspace[TWIN, twins]] = twins
    return np.concatenate([generators, transpositions])


@jit_no_alloc
def _label_rows(workspace: Ints, generators: Ints, edges: Ints, rows: Ints) -> int:
    """Label the graph with (n, words) `rows`. Write its edges to `edges`; return their count."""
    for vertex in range(len(rows)):
        workspace[WEIGHT, vertex] = 0
    edge_count = list_edges(rows, edges)
    label_canonically(workspace, generators, len(rows), edges, edge_count)
    return edge_count


def create_labelling_buffers(capacity: int) -> tuple[Ints, Ints, Ints]:
    """Return `workspace`, `generators` and `edges` for graphs of up to `capacity` vertices."""
    return (
        *create_labelling_workspace(capacity),
        np.empty((capacity * capacity // 2, 2), dtype=np.int64),
    )


@jit_no_alloc
def _relabel_all(
    workspace: Ints, generators: Ints, edges: Ints, rows: Ints, sizes: Ints, canonical: Ints
) -> None:
    for index in range(len(sizes)):
        if sizes[index] <= _MAX_UNSPLIT_SIZE:
            for edge in range(
                _label_rows(workspace, generators, edges, rows[index, : sizes[index]])
            ):
                u, v = workspace[CELL, edges[edge, 0]], workspace[CELL, edges[edge, 1]]
                set_edge(canonical[index], u, v)


def canonicalize_batch(batch: GraphBatch) -> GraphBatch:
    """Return the canonical form of each graph in `batch`."""
    rows = np.zeros_like(batch.rows)
    _relabel_all(
        *create_labelling_buffers(min(batch.capacity, _MAX_UNSPLIT_SIZE)),
        batch.rows,
        batch.sizes,
        rows,
    )
    if batch.capacity > _MAX_UNSPLIT_SIZE:
        for index in np.flatnonzero(batch.sizes > _MAX_UNSPLIT_SIZE).tolist():
            size, edges = int(batch.sizes[index]), batch[index].edges
            form = Graph(size, compute_canonical_labelling(size, edges)[edges]).rows
            rows[index, :size, : form.shape[1]] = form
    return GraphBatch(rows, batch.sizes)


@jit_no_alloc
def _pack_triangles(edges: Ints, rows: Ints, sizes: Ints, packed: NDArray[np.uint8]) -> None:
    for index in range(len(sizes)):
        packed[index, 0], packed[index, 1] = sizes[index] & 255, sizes[index] >> 8
        for edge in range(list_edges(rows[index, : sizes[index]], edges)):
            position = 16 + edges[edge, 1] * (edges[edge, 1] - 1) // 2 + edges[edge, 0]
            packed[index, position >> 3] |= 1 << (position & 7)


def compute_canonical_keys(batch: GraphBatch) -> list[bytes]:
    """Return a key for each graph in `batch`. Keys are equal exactly for isomorphic graphs.

    >>> batch = GraphBatch.from_graphs([Graph(3, [(0, 1)]), Graph(3, [(1, 2)])])
    >>> keys = compute_canonical_keys(batch)
    >>> keys[0] == keys[1]
    True
    """
    if batch.capacity > _MAX_UNSPLIT_SIZE:
        small_mask = batch.sizes <= _MAX_UNSPLIT_SIZE
        small_keys = iter(
            compute_canonical_keys(batch.take(np.flatnonzero(small_mask)).concatenate([]))
        )
        return [
            next(small_keys) if is_small else _compute_large_key(batch[index])
            for index, is_small in enumerate(small_mask)
        ]
    pairs = batch.capacity * (batch.capacity - 1) // 2
    packed = np.zeros((len(batch), 3 + pairs // 8), dtype=np.uint8)
    edges = np.empty((pairs, 2), dtype=np.int64)
    _pack_triangles(edges, canonicalize_batch(batch).rows, batch.sizes, packed)
    # numpy drops trailing zero bytes, so a key does not depend on its batch's capacity.
    keys: list[bytes] = packed.view(f"S{packed.shape[1]}").ravel().tolist()
    return keys


def _compute_large_key(graph: Graph) -> bytes:
    """Encode the vertex count and the canonical edge list: large graphs are usually sparse."""
    size, edges = graph.vertex_count, graph.edges
    codes = _encode_edges(compute_canonical_labelling(size, edges)[edges], size)
    return size.to_bytes(2, "little") + codes.astype("<u4").tobytes()


@jit_no_alloc
def _encode_canonical_edges(
    workspace: Ints, generators: Ints, edges: Ints, counts: Ints, codes: Ints
) -> None:
    for index in range(len(counts)):
        n, m = counts[index, VERTICES], counts[index, EDGES]
        if 0 < n <= _MAX_UNSPLIT_SIZE:
            for vertex in range(n):
                workspace[WEIGHT, vertex] = 0
            label_canonically(workspace, generators, n, edges[index], m)
            for edge in range(m):
                u, v = (
                    workspace[CELL, edges[index, edge, 0]],
                    workspace[CELL, edges[index, edge, 1]],
                )
                codes[index, edge] = max(u, v) << 16 | min(u, v)


def compute_multigraph_keys(batch: MultigraphBatch) -> list[bytes]:
    """Return a key for each multigraph in `batch`, equal exactly for isomorphic ones."""
    codes = np.zeros((len(batch), batch.max_edge_count), dtype=np.int64)
    _encode_canonical_edges(
        *create_labelling_workspace(min(batch.max_vertex_count, _MAX_UNSPLIT_SIZE)),
        batch.edges,
        batch.counts,
        codes,
    )
    for index in np.flatnonzero(batch.counts[:, VERTICES] > _MAX_UNSPLIT_SIZE).tolist():
        graph = batch[index]
        relabelled_edges = compute_canonical_labelling(graph.vertex_count, graph.edges)[graph.edges]
        codes[index, : len(relabelled_edges)] = relabelled_edges.max(
            axis=1
        ) << 16 | relabelled_edges.min(axis=1)
    codes.sort(axis=1)
    packed = np.empty((len(batch), 1 + codes.shape[1]), dtype="<u4")
    packed[:, 0], packed[:, 1:] = batch.counts[:, VERTICES], codes[:, ::-1]
    # No code is 0 and numpy drops trailing zero bytes, so a key does not depend on its batch.
    keys: list[bytes] = packed.view(f"S{4 * packed.shape[1]}").ravel().tolist()
    return keys
