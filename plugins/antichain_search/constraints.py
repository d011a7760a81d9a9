"""The graph classes that the sampler enforces in its moves. Other classes are only tested."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Protocol

import numpy as np
from attrs import field, frozen, validators

from antichain.plugin_api import Bools, Ints
from antichain_graphs import Graph, GraphBatch, count_edges
from antichain_graphs.compiled.row_edits import has_edge
from antichain_graphs.compiled.words import jit_no_alloc
from antichain_search.constrained_edits import (
    ACYCLIC,
    BIPARTITE,
    CONNECTED,
    CONSTRAINT_COUNT,
    DEGREE,
    EDGE_COUNT,
    HOST,
    NO_SQUARE,
    NO_TRIANGLE,
    find_short_cycle,
    get_degree,
    search_component,
)


class SupportsForbiddenPatterns(Protocol):
    """A graph class that is defined by forbidden patterns, which a sampler may enforce directly."""

    def get_forbidden_patterns(self) -> Mapping[str, Sequence[Graph]]:
        """Return the forbidden graphs, keyed by the name of their order, such as "subgraph"."""


def make_constraints(*flags: int, degree: int = -1, edge_count: int = -1) -> Ints:
    """Return the array that compiled code takes, with `flags` set. `np.maximum` combines two."""
    constraints = np.zeros(CONSTRAINT_COUNT, dtype=np.int64)
    constraints[list(flags)], constraints[[DEGREE, EDGE_COUNT]] = 1, (degree, edge_count)
    return constraints


@jit_no_alloc
def _satisfies_constraints(rows: Ints, constraints: Ints, workspace: Ints) -> bool:
    for u in range(len(rows)):
        if constraints[DEGREE] >= 0 and get_degree(rows, u) != constraints[DEGREE]:
            return False
        # If the graph must be connected, one search covers it.
        if (u == 0 and constraints[CONNECTED]) or (
            constraints[BIPARTITE] and not constraints[CONNECTED]
        ):
            vertex_count, edge_count, has_odd_cycle = search_component(rows, workspace, u)
            if (constraints[CONNECTED] and vertex_count < len(rows)) or (
                constraints[BIPARTITE] and has_odd_cycle
            ):
                return False
            if constraints[ACYCLIC] and edge_count >= vertex_count:
                return False
        for v in range(u if constraints[NO_TRIANGLE] or constraints[NO_SQUARE] else 0):
            if has_edge(rows, u, v) and find_short_cycle(rows, constraints, u, v) >= 0:
                return False
    if constraints[EDGE_COUNT] >= 0 and count_edges(rows) != constraints[EDGE_COUNT]:
        return False
    return len(rows) > 0 or not constraints[CONNECTED]


@jit_no_alloc
def _test_batch(
    graphs: Ints, sizes: Ints, constraints: Ints, workspace: Ints, answers: Bools
) -> None:
    for index in range(len(sizes)):
        answers[index] = _satisfies_constraints(
            graphs[index, : sizes[index]], constraints, workspace
        )


@frozen
class ConstraintClass:
    """A graph class that is defined by a `constraints` array."""

    domains: ClassVar[tuple[str, ...]] = ("graph",)
    cheap: ClassVar[bool] = True

    @property
    def constraints(self) -> Ints:
        return make_constraints()

    def members(self, graphs: Sequence[Graph], /) -> Bools:
        return evaluate_constraints(graphs, self.constraints)


def evaluate_constraints(graphs: Sequence[Graph], constraints: Ints) -> Bools:
    """Return, for each of `graphs`, whether it satisfies `constraints`."""
    batch = GraphBatch.from_graphs(graphs)
    answers = np.empty(len(batch), dtype=np.bool_)
    _test_batch(batch.rows, batch.sizes, constraints, allocate_workspace(batch), answers)
    return answers


def allocate_workspace(batch: GraphBatch, host: Graph | None = None) -> Ints:
    """Return the `workspace` for compiled edits of `batch` that add only edges of `host`."""
    masks = np.empty((HOST, batch.rows.shape[2]), dtype=np.int64)
    return masks if host is None else np.concatenate([masks, host.rows])


@frozen
class Connected(ConstraintClass):
    """The connected graphs. Not closed under any order, so only for `within`."""

    closed: ClassVar[bool] = False

    @property
    def constraints(self) -> Ints:
        return make_constraints(CONNECTED)


@frozen
class Tree(ConstraintClass):
    """The trees. Not closed under any order, so only for `within`."""

    closed: ClassVar[bool] = False

    @property
    def constraints(self) -> Ints:
        return make_constraints(CONNECTED, ACYCLIC)


@frozen
class Bipartite(ConstraintClass):
    """The graphs with no odd cycle."""

    @property
    def constraints(self) -> Ints:
        return make_constraints(BIPARTITE)


@frozen
class Regular(ConstraintClass):
    """The regular graphs. Not closed under any order, so only for `within`.

    Attributes:
        degree: The degree of every vertex.
    """

    closed: ClassVar[bool] = False

    degree: int = field(validator=[validators.ge(0), validators.le(20_000)])

    @property
    def constraints(self) -> Ints:
        return make_constraints(degree=self.degree)


@frozen
class NoShortCycles(ConstraintClass):
    """The graphs with no 4-cycle and, if `triangles` is false, no triangle."""

    triangles: bool = True

    @property
    def constraints(self) -> Ints:
        return (
            make_constraints(NO_SQUARE)
            if self.triangles
            else make_constraints(NO_SQUARE, NO_TRIANGLE)
        )


@frozen
class EdgeCount(ConstraintClass):
    """The graphs with a given number of edges. Not closed under any order, so only for `within`.

    Attributes:
        count: The exact number of edges.
    """

    closed: ClassVar[bool] = False

    count: int = field(validator=[validators.ge(0), validators.le(200_000_000)])

    @property
    def constraints(self) -> Ints:
        return make_constraints(edge_count=self.count)
