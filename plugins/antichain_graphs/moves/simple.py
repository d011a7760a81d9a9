"""Random moves of simple graphs, independent of the order and the class."""

import numpy as np
from numpy.random import Generator

from antichain.plugin_api import Bools, Ints
from antichain_graphs.compiled.random import create_rng_state, sample_integer
from antichain_graphs.compiled.row_edits import sample_vertex
from antichain_graphs.compiled.words import (
    WORD_BITS,
    jit_no_alloc,
    make_bit,
)
from antichain_graphs.graph import GraphBatch
from antichain_graphs.moves.mutations import (
    ADD_CHORD,
    ADD_EDGE,
    ADD_VERTEX,
    BRIDGE,
    CLONE,
    CONTRACT_EDGE,
    DELETE_EDGE,
    DELETE_VERTEX,
    DETACH,
    IDENTIFY,
    SLIDE,
    SPLIT,
    STAR_TO_CLIQUE,
    STRETCH,
    SUBDIVIDE,
    SWITCH,
    TRIANGLE_TO_STAR,
    TWIST,
    apply_edit,
)
from antichain_graphs.moves.recombination import glue_subgraphs, graft_subgraph
from antichain_graphs.moves.symmetric import MAX_DEGREE, sample_symmetric_graph

# A move is a sequence of nearby edits. Each entry is (edit, min repeats, max repeats).
_EDIT_SEQUENCES = {
    "split-delete": [(SPLIT, 1, 1), (DELETE_EDGE, 1, 1)],
    "splits-deletes": [(SPLIT, 1, 3), (DELETE_EDGE, 1, 3)],
    "split-contract": [(SPLIT, 1, 2), (CONTRACT_EDGE, 1, 2)],
    "splits": [(SPLIT, 1, 3)],
    "add-delete": [(ADD_EDGE, 1, 2), (DELETE_EDGE, 1, 2)],
    "toggle": [(DELETE_EDGE, 0, 1), (ADD_EDGE, 0, 2), (DELETE_EDGE, 0, 1)],
    "add-contract": [(ADD_EDGE, 1, 3), (CONTRACT_EDGE, 1, 2)],
    "chord-contract": [(CONTRACT_EDGE, 1, 1), (ADD_CHORD, 1, 2)],
    "subdivide-delete": [(SUBDIVIDE, 1, 2), (ADD_CHORD, 0, 1), (DELETE_EDGE, 1, 1)],
    "new-vertex": [(ADD_VERTEX, 1, 2), (DELETE_EDGE, 1, 2)],
    "replace-vertex": [(ADD_VERTEX, 1, 2), (DELETE_VERTEX, 1, 1)],
    "delta-y": [(TRIANGLE_TO_STAR, 1, 2)],
    "y-delta": [(STAR_TO_CLIQUE, 1, 1), (TRIANGLE_TO_STAR, 0, 1)],
    "slide": [(SLIDE, 1, 2)],
    "switch": [(SWITCH, 1, 1)],
    "detach": [(DETACH, 1, 2), (ADD_CHORD, 0, 2)],
    "reattach": [(DETACH, 1, 1), (IDENTIFY, 1, 1)],
    "identify": [(IDENTIFY, 1, 1)],
    "clone": [(CLONE, 1, 1), (DELETE_EDGE, 0, 2)],
    "swap-for-clone": [(CLONE, 1, 1), (DELETE_VERTEX, 1, 1)],
    "bridge": [(BRIDGE, 1, 1), (DELETE_EDGE, 0, 1)],
    "bridge-switch": [(BRIDGE, 1, 2), (SWITCH, 1, 2)],
    "stretch": [(STRETCH, 1, 1)],
    "twist": [(TWIST, 1, 1)],
}
MOVES = (*_EDIT_SEQUENCES, "graft", "glue", "mirror", "symmetrise")
GRAFT, GLUE, MIRROR, SYMMETRISE = range(len(_EDIT_SEQUENCES), len(MOVES))
_EDIT_TABLE = np.array(
    [[*steps, *[(0, 0, 0)] * (3 - len(steps))] for steps in _EDIT_SEQUENCES.values()]
)
UPWARD_MOVES = ("add-edge", "add-chord", "split", "subdivide", "add-vertex", "clone")
_UPWARD_EDITS = np.array([ADD_EDGE, ADD_CHORD, SPLIT, SUBDIVIDE, ADD_VERTEX, CLONE])


@jit_no_alloc
def _perturb_all(
    graphs: Ints, sizes: Ints, donors: Ints, donor_sizes: Ints, moves: Ints, edit_table: Ints,
    workspace: Ints, rng_state: Ints,
) -> None:  # fmt: skip
    for index in range(len(sizes)):
        rows, n, move = graphs[index], sizes[index], moves[index]
        if move == GLUE:
            n = glue_subgraphs(rows, n, donors[index], donor_sizes[index], rng_state)
        elif move == SYMMETRISE:
            n = sample_symmetric_graph(rows, n, workspace, rng_state)
        elif move >= GRAFT:
            n = graft_subgraph(
                rows, n, donors[index], donor_sizes[index], move == MIRROR, rng_state
            )
        else:
            focus_mask, is_local = 0, sample_integer(rng_state, 3) != 0
            for step in range(edit_table.shape[1]):
                min_repeats, max_repeats = edit_table[move, step, 1], edit_table[move, step, 2]
                for _ in range(
                    min_repeats + sample_integer(rng_state, max_repeats - min_repeats + 1)
                ):
                    vertex = sample_vertex(rows, n, rng_state, focus_mask)
                    n = apply_edit(rows, n, edit_table[move, step, 0], vertex, rng_state)
                    if is_local:
                        focus_mask |= make_bit(vertex)
        sizes[index] = n


@jit_no_alloc
def _edit_all(graphs: Ints, sizes: Ints, edits: Ints, rng_state: Ints) -> None:
    for index in range(len(sizes)):
        vertex = sample_integer(rng_state, sizes[index])
        sizes[index] = apply_edit(graphs[index], sizes[index], edits[index], vertex, rng_state)


def copy_padded_rows(batch: GraphBatch, extra_capacity: int) -> tuple[Ints, Ints]:
    """Return the one-word rows of `batch` with `extra_capacity` unused vertices, and its sizes."""
    rows = np.zeros(
        (len(batch), min(WORD_BITS, int(batch.sizes.max(initial=0)) + extra_capacity)), np.int64
    )
    width = min(rows.shape[1], batch.capacity)
    rows[:, :width] = batch.rows[:, :width, 0]
    return rows, batch.sizes.copy()


def apply_moves(
    parents: GraphBatch, partners: GraphBatch, moves: Ints, rng: Generator
) -> GraphBatch:
    """Apply `MOVES[moves[i]]` to `parents[i]`, if it and `partners[i]` have valid sizes."""
    if not (is_valid := _has_valid_size(parents) & _has_valid_size(partners)).all():
        indices = np.flatnonzero(is_valid)
        changed = apply_moves(parents.take(indices), partners.take(indices), moves[indices], rng)
        return _replace_graphs(parents, indices, changed)
    rows, sizes = copy_padded_rows(parents, max(5, parents.capacity, partners.capacity))
    donors, donor_sizes = copy_padded_rows(
        GraphBatch(rows[:, :, None], sizes).concatenate([partners]), 0
    )
    donor_indices = np.arange(len(parents)) + len(parents) * (moves != MIRROR)
    _perturb_all(
        rows,
        sizes,
        donors[donor_indices],
        donor_sizes[donor_indices],
        moves,
        _EDIT_TABLE,
        np.empty((MAX_DEGREE + 1, WORD_BITS), dtype=np.int64),
        create_rng_state(rng),
    )
    return GraphBatch(rows[:, :, None], sizes).concatenate([])


def apply_upward_moves(graphs: GraphBatch, moves: Ints, rng: Generator) -> GraphBatch:
    """Apply `UPWARD_MOVES[moves[i]]` to `graphs[i]`, or keep a graph that has no valid size."""
    if not (is_valid := _has_valid_size(graphs)).all():
        indices = np.flatnonzero(is_valid)
        changed = apply_upward_moves(graphs.take(indices), moves[indices], rng)
        return _replace_graphs(graphs, indices, changed)
    rows, sizes = copy_padded_rows(graphs, 1)
    _edit_all(rows, sizes, _UPWARD_EDITS[moves], create_rng_state(rng))
    return GraphBatch(rows[:, :, None], sizes)


def _has_valid_size(graphs: GraphBatch) -> Bools:
    """The compiled edits need a vertex to start from, and one-word rows."""
    return (graphs.sizes > 0) & (graphs.sizes <= WORD_BITS)


def _replace_graphs(graphs: GraphBatch, indices: Ints, replacements: GraphBatch) -> GraphBatch:
    sources = np.arange(len(graphs))
    sources[indices] = len(graphs) + np.arange(len(indices))
    return graphs.concatenate([replacements]).take(sources)
