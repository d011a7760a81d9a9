"""The domains of simple graphs and of multigraphs."""

from collections.abc import Hashable, Iterator, Sequence
from typing import ClassVar

import numpy as np
from attrs import frozen
from numpy.random import Generator

from antichain.plugin_api import Cell, Chunk, Figure, Floats, Ints, Json, Record, TextFile
from antichain_graphs.algorithms.canonical_form import (
    canonicalize_batch,
    compute_canonical_keys,
    compute_canonical_labelling,
    compute_multigraph_keys,
)
from antichain_graphs.compiled.random import create_rng_state, sample_integer
from antichain_graphs.compiled.row_edits import set_edge
from antichain_graphs.compiled.words import WORD_BITS, jit_no_alloc
from antichain_graphs.formats import graph6
from antichain_graphs.formats import graph_names as names
from antichain_graphs.formats.detection import GraphFormat, get_format, parse_file, parse_value
from antichain_graphs.formats.raw_graph import RawGraph, WarningReporter, check_size
from antichain_graphs.formats.writers import convert_graphs, get_output_format
from antichain_graphs.graph import Graph, GraphBatch
from antichain_graphs.growth.shapes import SHAPES, GraphGrowth
from antichain_graphs.moves import multigraph as multigraph_moves
from antichain_graphs.moves import simple as simple_moves
from antichain_graphs.moves.extensions import list_graph_extensions, list_multigraph_extensions
from antichain_graphs.multigraph import Multigraph
from antichain_graphs.multigraph_batch import MultigraphBatch
from antichain_graphs.networkx_edges import NetworkxGraph, NetworkxMultigraph
from antichain_graphs.networkx_view import build_deferred_graph
lazy from antichain_graphs.algorithms.invariants import compute_invariant_columns
lazy from antichain_graphs.drawing.rendering import draw_graphs, draw_witness
lazy from antichain_graphs.moves.neighbourhoods import (
    NEIGHBOURHOODS,
    compute_signatures,
    list_edited,
)

_PROBABILITY_SCALE = 1 << 30
# Edges per vertex from which a view defers its edge attributes.
_MIN_DENSE_EDGES = 16


@jit_no_alloc
def _sample_edges(rows: Ints, densities: Floats, rng_state: Ints) -> None:
    for graph in range(len(rows)):
        threshold = densities[graph] * _PROBABILITY_SCALE
        for v in range(rows.shape[1]):
            for u in range(v):
                if sample_integer(rng_state, _PROBABILITY_SCALE) < threshold:
                    set_edge(rows[graph], u, v)


class _DrawingMixin:
    """Implements `Drawing` and `WitnessDrawing`. The layout code is imported on first use."""

    __slots__ = ()

    def draw(self, elements: Sequence[Graph] | Sequence[Multigraph], /) -> list[Figure]:
        return draw_graphs(elements)

    def draw_witness(
        self,
        pattern: Graph | Multigraph,
        host: Graph | Multigraph,
        witness: Json,
        vertex_names: Sequence[Hashable] | None,
        /,
    ) -> Figure:
        return draw_witness(pattern, host, witness, vertex_names)


@frozen
class GraphDomain(_DrawingMixin):
    """Simple graphs up to isomorphism. The size of a graph is its vertex count.

    >>> domain = GraphDomain()
    >>> domain.key(Graph(3, [(0, 1)])) == domain.key(Graph(3, [(1, 2)]))
    True
    """

    name: ClassVar[str] = "graph"
    moves: ClassVar[Sequence[str]] = simple_moves.MOVES
    upward_moves: ClassVar[Sequence[str]] = simple_moves.UPWARD_MOVES

    def size(self, element: Graph, /) -> int:
        return element.vertex_count

    def sizes(self, elements: Sequence[Graph], /) -> Ints:
        return GraphBatch.from_graphs(elements).sizes

    def get_weight(self, element: Graph, /) -> int:
        return element.edge_count

    def key(self, element: Graph, /) -> bytes:
        return self.keys([element])[0]

    def keys(self, elements: Sequence[Graph], /) -> list[bytes]:
        return compute_canonical_keys(GraphBatch.from_graphs(elements))

    def pack(self, elements: Sequence[Graph], /) -> GraphBatch:
        return GraphBatch.from_graphs(elements)

    def canonicalize(self, element: Graph, /) -> Graph:
        """Return the canonical form of `element`, which is equal for isomorphic graphs."""
        return canonicalize_batch(GraphBatch.from_graphs([element]))[0]

    def relabel(self, element: Graph, rng: Generator, /) -> Graph:
        return Graph(element.vertex_count, rng.permutation(element.vertex_count)[element.edges])

    def encode(self, element: Graph, /) -> str:
        return graph6.encode_graph6_lines(GraphBatch.from_graphs([element]))[:-1]

    def decode(self, text: str, /) -> Graph:
        parsed = graph6.decode_line(text)
        return parsed if isinstance(parsed, Graph) else parsed.to_graph(WarningReporter())

    def examples(self, size: int, count: int, rng: Generator, /) -> GraphBatch:
        """Sample graphs: half with a uniform density, half with a log-uniform mean degree."""
        if size < 1:
            return GraphBatch.create_empty(0, 0)
        check_size(size)
        # The range exceeds 1, so that the complete graph occurs at every size.
        uniform_densities = rng.uniform(0, 1.05, count)
        densities = np.where(
            rng.random(count) < 0.5, uniform_densities, float(size) ** (uniform_densities - 1)
        )
        batch = GraphBatch.create_empty(count, size)
        batch.sizes[:] = size
        _sample_edges(batch.rows, densities, create_rng_state(rng))
        return batch

    @property
    def growth_shapes(self) -> Sequence[str]:
        return SHAPES

    def start_growth(
        self, shape_indices: Ints, size: int, max_size: int, rng: Generator, /
    ) -> GraphGrowth:
        return GraphGrowth(shape_indices, min(size, WORD_BITS), max_size, rng)

    @property
    def neighbourhoods(self) -> Sequence[Sequence[str]]:
        return NEIGHBOURHOODS

    def list_edited(self, elements: Sequence[Graph], edit: str, /) -> GraphBatch:
        return list_edited(self.pack(elements), edit)

    def compute_signatures(self, elements: Sequence[Graph], /) -> Ints:
        return compute_signatures(self.pack(elements))

    def sample_symmetric(self, references: Sequence[Graph], rng: Generator, /) -> GraphBatch:
        batch = self.pack(references)
        moves = np.full(len(batch), simple_moves.SYMMETRISE)
        return simple_moves.apply_moves(batch, batch, moves, rng)

    def describe(self, element: Graph, /) -> str:
        return names.describe_graph(element)

    def perturb(
        self, parents: Sequence[Graph], partners: Sequence[Graph], moves: Ints, rng: Generator, /
    ) -> GraphBatch:
        return simple_moves.apply_moves(self.pack(parents), self.pack(partners), moves, rng)

    def apply_upward_moves(
        self, elements: Sequence[Graph], moves: Ints, rng: Generator, /
    ) -> GraphBatch:
        return simple_moves.apply_upward_moves(self.pack(elements), moves, rng)

    def compute_columns(
        self, elements: Sequence[Graph], numbers: Sequence[int], /
    ) -> dict[str, Sequence[Cell]]:
        """Return the columns of a CSV report on `elements`, whose rows have `numbers`."""
        invariants = compute_invariant_columns(MultigraphBatch.from_graphs(elements), numbers)
        return {"graph6": list(map(self.encode, elements)), **invariants}

    def list_auxiliary_orders(self) -> Sequence[str]:
        return (
            "minor",
            "topological-minor",
            "induced-minor",
            "subgraph",
            "induced-subgraph",
            "contraction",
        )

    def list_initial_elements(self) -> list[Graph]:
        return [Graph(1)]

    def list_extensions(self, elements: Sequence[Graph], /) -> GraphBatch:
        return list_graph_extensions(self.pack(elements))

    def view(self, element: Graph, /) -> NetworkxGraph[int]:
        size = element.vertex_count
        if size > WORD_BITS and element.edge_count >= size * max(_MIN_DENSE_EDGES, size // 64):
            return build_deferred_graph(element.rows)
        return element.to_networkx()

    def adopt(self, value: object, /) -> Graph:
        return self.read_value(value, False).element

    def read_value(self, value: object, allow_simplification: bool, /) -> Record[Graph]:
        parsed = parse_value(value)
        if isinstance(parsed, Graph):
            return Record(parsed)
        return Record(parsed.to_graph(WarningReporter(), allow_simplification), parsed.names)

    def read_file(self, file: TextFile, allow_simplification: bool, /) -> Iterator[Chunk[Graph]]:
        reporter = WarningReporter()
        for part in parse_file(file):
            if isinstance(part, RawGraph):
                yield part.create_chunk(
                    GraphBatch.from_graphs([part.to_graph(reporter, allow_simplification)])
                )
            else:
                yield part

    def get_format(self, name: str, /) -> GraphFormat:
        """The input format that `--format` names."""
        return get_format(name)

    def convert(self, source: object, to: str, simplify: bool, /) -> Iterator[str]:
        """Yield the text of `source` in the format `to`, for `antichain convert`."""
        return convert_graphs(source, get_output_format(to), simplify)


@frozen
class MultigraphDomain(_DrawingMixin):
    """Loopless multigraphs up to isomorphism.

    The size is the edge count, or half the vertex count if that is greater. The second term keeps
    the number of multigraphs of each size finite despite isolated vertices.
    """

    name: ClassVar[str] = "multigraph"
    moves: ClassVar[Sequence[str]] = multigraph_moves.MOVES
    upward_moves: ClassVar[Sequence[str]] = ("undo-lift-or-deletion",)

    def size(self, element: Multigraph, /) -> int:
        return max(element.edge_count, -(-element.vertex_count // 2))

    def sizes(self, elements: Sequence[Multigraph], /) -> Ints:
        return MultigraphBatch.from_graphs(elements).sizes

    def get_search_sizes(self, elements: Sequence[Multigraph], /) -> list[int]:
        """Return the vertex count of each of `elements`: what `optimize` takes as a size."""
        return [element.vertex_count for element in elements]

    def key(self, element: Multigraph, /) -> bytes:
        return self.keys([element])[0]

    def keys(self, elements: Sequence[Multigraph], /) -> list[bytes]:
        return compute_multigraph_keys(MultigraphBatch.from_graphs(elements))

    def pack(self, elements: Sequence[Multigraph], /) -> MultigraphBatch:
        return MultigraphBatch.from_graphs(elements)

    def canonicalize(self, element: Multigraph, /) -> Multigraph:
        """Return the canonical form of `element`, which is equal for isomorphic multigraphs."""
        count, edges = element.vertex_count, element.edges
        return Multigraph(count, compute_canonical_labelling(count, edges)[edges])

    def relabel(self, element: Multigraph, rng: Generator, /) -> Multigraph:
        count = element.vertex_count
        return Multigraph(count, rng.permutation(count)[element.edges])

    def encode(self, element: Multigraph, /) -> str:
        return graph6.encode_sparse6_line(element.vertex_count, element.edges)[:-1]

    def decode(self, text: str, /) -> Multigraph:
        return RawGraph.from_graph(graph6.decode_line(text)).to_multigraph(WarningReporter())

    def examples(self, size: int, count: int, rng: Generator, /) -> list[Multigraph]:
        """Random multigraphs with `size` edges, on a log-uniform number of vertices."""
        if size < 1:
            return []
        examples = []
        for vertex_count in np.rint(2 * float(2 * size) ** rng.random(count)).astype(int).tolist():
            tails = rng.integers(vertex_count, size=size)
            heads = (tails + rng.integers(1, vertex_count, size=size)) % vertex_count
            used_vertices, edges = np.unique(np.stack([tails, heads], axis=1), return_inverse=True)
            examples.append(Multigraph(len(used_vertices), edges))
        return examples

    def describe(self, element: Multigraph, /) -> str:
        return names.describe_graph(element)

    def perturb(
        self,
        parents: Sequence[Multigraph],
        partners: Sequence[Multigraph],
        moves: Ints,
        rng: Generator,
        /,
    ) -> MultigraphBatch:
        return multigraph_moves.apply_moves(self.pack(parents), self.pack(partners), moves, rng)

    def apply_upward_moves(
        self, elements: Sequence[Multigraph], moves: Ints, rng: Generator, /
    ) -> MultigraphBatch:
        return multigraph_moves.step_up(self.pack(elements), rng)

    def compute_columns(
        self, elements: Sequence[Multigraph], numbers: Sequence[int], /
    ) -> dict[str, Sequence[Cell]]:
        """Return the columns of a CSV report on `elements`, whose rows have `numbers`."""
        invariants = compute_invariant_columns(MultigraphBatch.from_graphs(elements), numbers)
        return {"sparse6": list(map(self.encode, elements)), **invariants}

    def list_auxiliary_orders(self) -> Sequence[str]:
        return ("immersion",)

    def list_initial_elements(self) -> list[Multigraph]:
        return [Multigraph(1), Multigraph(2), Multigraph(2, [(0, 1)])]

    def list_extensions(self, elements: Sequence[Multigraph], /) -> MultigraphBatch:
        return list_multigraph_extensions(self.pack(elements))

    def view(self, element: Multigraph, /) -> NetworkxMultigraph[int]:
        return element.to_networkx()

    def adopt(self, value: object, /) -> Multigraph:
        return self.read_value(value, False).element

    def read_value(self, value: object, allow_simplification: bool, /) -> Record[Multigraph]:
        if isinstance(value, Multigraph):
            return Record(value)
        listing = RawGraph.from_graph(parse_value(value))
        return Record(listing.to_multigraph(WarningReporter(), allow_simplification), listing.names)

    def read_file(
        self, file: TextFile, allow_simplification: bool, /
    ) -> Iterator[Chunk[Multigraph]]:
        reporter = WarningReporter()
        for part in parse_file(file):
            if isinstance(part, RawGraph):
                yield part.create_chunk(
                    self.pack([part.to_multigraph(reporter, allow_simplification)])
                )
            else:
                yield Chunk(
                    MultigraphBatch.from_graphs(part.elements), part.source, part.lines, part.texts
                )
