"""Graphs that embed in a surface.

Orientable genus and Euler genus both add up over blocks. The non-orientable genus equals the Euler
genus if some block attains its Euler genus in a non-orientable surface, and otherwise exceeds it by
one (Stahl and Beineke, "Blocks and the nonorientable genus of graphs", 1977).
"""

import numpy as np
from attrs import frozen

from antichain.plugin_api import Bools, Ints
from antichain_classes.base import BoundedClass, GraphClass, get_word_rows
from antichain_classes.search_support import NO, UNDECIDED, YES, as_int64
from antichain_classes.topology.bridges import BRIDGE
from antichain_classes.topology.embedding_search import LEVEL, has_embedding
from antichain_classes.topology.faces import FACE, ROUTE, Records
from antichain_graphs import Graph, GraphBatch
from antichain_graphs.compiled.row_edits import get_neighbourhood
from antichain_graphs.compiled.vertex_sets import (
    count_induced_edges,
    eliminate_low_degree_vertices,
    list_blocks,
)
from antichain_graphs.compiled.words import (
    WORD_BITS,
    clear_lowest_bit,
    count_trailing_zeros,
    jit_no_alloc,
    make_low_mask,
    popcount,
)
lazy from antichain_classes.large.embeddings import (
    is_crosscap_at_most,
    is_genus_at_most,
    is_projective_planar,
)
lazy from antichain_classes.topology.hard_embeddings import is_hard_graph_embeddable

# A graph is preprocessed in Python if its search opens more levels than this: about 30 ms of work.
_STEP_LIMIT = 1 << 17


@jit_no_alloc
def _compute_euler_genus_bound(rows: Ints, block: int, edge_count: int) -> int:
    """Return the lower bound from Euler's formula: a face has 3 edges, or 4 without triangles."""
    min_face_length, remaining = 4, block
    while remaining != 0 and min_face_length == 4:
        neighbours = rows[count_trailing_zeros(remaining)] & block
        min_face_length = 3 if get_neighbourhood(rows, neighbours) & neighbours != 0 else 4
        remaining = clear_lowest_bit(remaining)
    return max(0, 2 - popcount(block) + edge_count - 2 * edge_count // min_face_length)


@jit_no_alloc
def _test_batch(
    graphs: Ints,
    sizes: Ints,
    euler_genus: int,
    is_orientable: bool,
    step_limit: int,
    levels: Records,
    bridges: Records,
    faces: Records,
    routes: Records,
    walks: Ints,
    stack: Ints,
    workspace: Ints,
    statuses: Ints,
) -> None:
    step = 2 if is_orientable else 1
    blocks, failure_counts, remaining_steps = workspace[0], workspace[1], workspace[2]
    for index in range(len(sizes)):
        rows, remaining_steps[0] = graphs[index, : sizes[index]], step_limit
        active_mask = eliminate_low_degree_vertices(rows, make_low_mask(sizes[index]), as_int64(2))
        count = 0
        for block_index in range(list_blocks(rows, active_mask, stack, blocks)):
            if count_induced_edges(rows, blocks[block_index]) >= 9:  # smaller ones are planar
                blocks[count] = blocks[block_index]
                if popcount(blocks[count]) > popcount(blocks[0]):
                    blocks[0], blocks[count] = blocks[count], blocks[0]
                count += 1
        remaining_genus, has_crosscap = euler_genus, False
        while count > 0 and remaining_genus >= 0:
            count -= 1
            block = blocks[count]
            edge_count = count_induced_edges(rows, block)
            block_genus = _compute_euler_genus_bound(rows, block, edge_count)
            block_genus += block_genus % step
            # The largest block is last and may use all remaining genus; the others use their
            # minimum.
            block_genus = max(block_genus, remaining_genus) if count == 0 else block_genus
            is_block_orientable = is_orientable
            while block_genus <= remaining_genus and not has_embedding(
                rows,
                block,
                block_genus,
                is_block_orientable,
                levels,
                bridges,
                faces,
                routes,
                walks,
                failure_counts,
                remaining_steps,
            ):
                # A block may use handles alone, if another block can supply the crosscap.
                allows_handles = block_genus % 2 == 0 < block_genus and (count > 0 or has_crosscap)
                if allows_handles and not is_block_orientable:
                    is_block_orientable = True
                else:
                    block_genus, is_block_orientable = block_genus + step, is_orientable
            has_crosscap |= block_genus > 0 and not is_block_orientable
            remaining_genus -= block_genus
        needs_crosscap = not (is_orientable or has_crosscap or euler_genus == 0)
        status = YES if remaining_genus >= (1 if needs_crosscap else 0) else NO
        statuses[index] = UNDECIDED if remaining_steps[0] < 0 else status


def _compute_statuses(
    rows: Ints, sizes: Ints, euler_genus: int, is_orientable: bool, step_limit: int
) -> Ints:
    size = rows.shape[1]
    # A block with more edges is rejected by Euler's bound before the search.
    edge_count = min(3 * (size + euler_genus), size * size // 2) + 2
    statuses = np.empty(len(sizes), dtype=np.int64)
    _test_batch(
        rows.copy(),
        sizes,
        euler_genus,
        is_orientable,
        step_limit,
        levels=np.empty(edge_count, dtype=LEVEL),
        bridges=np.empty(edge_count * edge_count, dtype=BRIDGE),
        faces=np.empty(2 * edge_count + 1, dtype=FACE),
        routes=np.empty(edge_count * size * size * (1 if is_orientable else 2), dtype=ROUTE),
        walks=np.empty(3 * edge_count * edge_count, dtype=np.int64),
        stack=np.empty((WORD_BITS, 3), dtype=np.int64),
        workspace=np.empty((3, WORD_BITS), dtype=np.int64),
        statuses=statuses,
    )
    return statuses


def _are_embeddable(rows: Ints, sizes: Ints, euler_genus: int, *, is_orientable: bool) -> Bools:
    def run_search(graph: Graph, step_limit: int) -> int:
        batch = GraphBatch.from_graphs([graph])
        arguments = get_word_rows(batch), batch.sizes, euler_genus, is_orientable, step_limit
        return int(_compute_statuses(*arguments)[0])

    statuses = _compute_statuses(rows, sizes, euler_genus, is_orientable, _STEP_LIMIT)
    answers: Bools = statuses == YES
    for index in np.flatnonzero(statuses == UNDECIDED).tolist():
        graph = Graph.from_rows(rows[index, : sizes[index], None])
        answers[index] = is_hard_graph_embeddable(graph, run_search, _STEP_LIMIT)
    return answers


@frozen
class Genus(BoundedClass):
    """Graphs of bounded orientable genus.

    Attributes:
        k: The number of handles of the surface. `Genus(1)` is the torus.
    """

    name = "genus"

    @property
    def cheap(self) -> bool:
        return self.k <= 1

    def _test_small_graphs(self, rows: Ints, sizes: Ints) -> Bools:
        return _are_embeddable(rows, sizes, 2 * self._capped_k, is_orientable=True)

    def _test_large_graph(self, graph: Graph) -> bool:
        return is_genus_at_most(self, graph)


@frozen
class Crosscap(BoundedClass):
    """Graphs of bounded non-orientable genus.

    Attributes:
        k: The number of crosscaps of the surface. `Crosscap(0)` is the sphere, `Crosscap(1)` the
            projective plane and `Crosscap(2)` the Klein bottle.
    """

    name = "crosscap"

    @property
    def cheap(self) -> bool:
        return self.k <= 2

    def _test_small_graphs(self, rows: Ints, sizes: Ints) -> Bools:
        return _are_embeddable(rows, sizes, self._capped_k, is_orientable=False)

    def _test_large_graph(self, graph: Graph) -> bool:
        return is_crosscap_at_most(self, Genus(self.k), graph)


@frozen
class ProjectivePlane(GraphClass):
    """Graphs that embed in the projective plane."""

    name = "projective-plane"

    def _test_small_graphs(self, rows: Ints, sizes: Ints) -> Bools:
        return _are_embeddable(rows, sizes, 1, is_orientable=False)

    def _test_large_graph(self, graph: Graph) -> bool:
        return is_projective_planar(self, graph)
