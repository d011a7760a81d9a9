"""The vertex-minor and pivot-minor quasi-orders. Neither reduces a graph to the null graph."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

import numpy as np
from attrs import frozen
from numpy.random import Generator

from antichain.plugin_api import Budget, Ints, Json, Matcher, Matches, Membership
from antichain_graphs.compiled.words import WORD_BITS
from antichain_graphs.containment.engine import Engine
from antichain_graphs.containment.matcher import GraphContainment
from antichain_graphs.domain import GraphDomain
from antichain_graphs.graph import Graph, GraphBatch
from antichain_graphs.orders.local import moves
from antichain_graphs.orders.local.descent import descend_to_obstructions
from antichain_graphs.orders.local.operations import COMPLEMENT, PIVOT, list_reductions
from antichain_graphs.orders.local.representatives import RepresentativeCache
from antichain_graphs.orders.local.witness import is_step_sequence
lazy from antichain_graphs.orders.local.engine import LocalMinorEngine

_MOVES = (*moves.MOVES, *GraphDomain.moves)
# Above this size, the search for a pattern's representative may outlast a time slice.
_MAX_QUICK_PATTERN_SIZE = 12


def _match_interruptibly(
    matcher: Matcher[Graph], hosts: Sequence[Graph], budget: Budget, /
) -> Matches:
    return budget.call_interruptibly(matcher, hosts, budget)


class _LocalMinorOrder(GraphContainment[Graph]):
    name: ClassVar[str]
    quick_size: ClassVar[int]
    _operation_count: ClassVar[int]
    _cache: ClassVar[RepresentativeCache]
    domain: ClassVar[GraphDomain] = GraphDomain()
    moves: ClassVar[Sequence[str]] = _MOVES
    size_bound: ClassVar[int] = 24
    size_limit: ClassVar[int] = WORD_BITS
    graded: ClassVar[bool] = True

    def reductions(self, element: Graph, /) -> GraphBatch:
        return self.reduce_batch([element])[0]

    def reduce_batch(self, elements: Sequence[Graph], /) -> tuple[GraphBatch, Ints]:
        return list_reductions(GraphBatch.from_graphs(elements), self._operation_count)

    def find_representatives(self, elements: Sequence[Graph], /) -> GraphBatch:
        return self._cache.find_representatives(GraphBatch.from_graphs(elements))

    def list_initial_elements(self) -> Sequence[Graph]:
        return self.domain.list_initial_elements()

    def list_extensions(self, elements: Sequence[Graph], /) -> GraphBatch:
        return self.domain.list_extensions(elements)

    def descend(
        self, starts: Sequence[Graph], membership: Membership[Graph], rng: Generator, /
    ) -> GraphBatch:
        return descend_to_obstructions(
            GraphBatch.from_graphs(starts), self._operation_count, membership, rng
        )

    def step_up(self, elements: Sequence[Graph], rng: Generator, /) -> GraphBatch:
        return moves.step_up(GraphBatch.from_graphs(elements), self._operation_count, rng)

    def perturb(
        self,
        parents: Sequence[Graph],
        partners: Sequence[Graph],
        move_indices: Ints,
        rng: Generator,
        /,
    ) -> GraphBatch:
        graphs, donors = (
            moves.sample_equivalents(GraphBatch.from_graphs(batch), self._operation_count, rng)
            for batch in (parents, partners)
        )
        order_indices = np.flatnonzero(move_indices < len(moves.MOVES))
        domain_indices = np.flatnonzero(move_indices >= len(moves.MOVES))
        exchanged = moves.apply_moves(
            graphs.take(order_indices), move_indices[order_indices], self._operation_count, rng
        )
        edited = self.domain.perturb(
            graphs.take(domain_indices),
            donors.take(domain_indices),
            move_indices[domain_indices] - len(moves.MOVES),
            rng,
        )
        return exchanged.concatenate([edited]).take(
            np.argsort(np.concatenate([order_indices, domain_indices]))
        )

    def screen(self, patterns: Sequence[Graph], /) -> Matcher[Graph]:
        matcher = super().screen(patterns)
        if all(pattern.vertex_count <= _MAX_QUICK_PATTERN_SIZE for pattern in patterns):
            return matcher
        return partial(_match_interruptibly, matcher)

    def is_witness(self, pattern: Graph, host: Graph, witness: Json, /) -> bool:
        return is_step_sequence(pattern, host, witness, self._operation_count > COMPLEMENT)

    def _create_engine(self, patterns: Sequence[Graph]) -> Engine[Graph]:
        return LocalMinorEngine(patterns, self._operation_count, self.find_representatives)


@frozen
class VertexMinorOrder(_LocalMinorOrder):
    """H is a vertex-minor of G if local complementations and vertex deletions turn G into H.

    A local complementation toggles every pair of neighbours of one vertex. It is its own inverse,
    so the graphs that it connects are equivalent.

    >>> triangle = Graph(3, [(0, 1), (1, 2), (0, 2)])
    >>> VertexMinorOrder().find_representatives([triangle])[0].edge_count
    2
    """

    name = "vertex-minor"
    quick_size = 8
    _operation_count = COMPLEMENT + 1
    _cache = RepresentativeCache(_operation_count)


@frozen
class PivotMinorOrder(_LocalMinorOrder):
    """H is a pivot-minor of G if pivots and vertex deletions turn G into H.

    A pivot on the edge uv is the local complementations at u, v and u. The graphs that pivots
    connect are equivalent.
    """

    name = "pivot-minor"
    quick_size = 7
    _operation_count = PIVOT + 1
    _cache = RepresentativeCache(_operation_count)
