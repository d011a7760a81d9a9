"""The public base class that builds a compiled order on simple graphs from its operations."""

from collections.abc import Container, Sequence
from typing import ClassVar

from numpy.random import Generator

from antichain.plugin_api import FrontierEnumerator, InputError, Membership
from antichain_graphs.compiled.words import WORD_BITS
from antichain_graphs.domain import GraphDomain
from antichain_graphs.graph import Graph, GraphBatch
from antichain_graphs.orders.simple import descent, moves
from antichain_graphs.orders.simple.engines import ENGINES, OperationContainment
from antichain_graphs.orders.simple.enumeration import GraphFrontierEnumerator
from antichain_graphs.orders.simple.operations import Operation, Reductions
lazy from antichain_graphs.orders.simple.reduction_enumeration import ReductionFrontierEnumerator

_CONTAINMENT_METHODS = ("embed", "screen", "is_witness", "_create_engine")


class OperationOrder:
    """An order on simple graphs, with compiled reductions, descent, upward steps and exhaustion.

    A subclass sets `name` and `operations`. Unless it defines `embed`, it uses the containment
    engine of the built-in order with the same operations, or else the search over reductions.
    No graph reduces to the null graph.

    Attributes:
        name: The name of the order.
        operations: The operations that reduce a graph: any non-empty set.
        size_bound: The largest vertex count that the walk explores by default.
        size_limit: The largest vertex count that the walk can explore.
        quick_size: The vertex count that is exhausted by default.

    >>> class InducedTopologicalMinor(OperationOrder):
    ...     name = "induced-topological-minor"
    ...     operations = Operation.VERTEX_DELETION | Operation.SUPPRESSION
    >>> path = Graph(3, [(0, 1), (1, 2)])
    >>> [graph.edge_count for graph in InducedTopologicalMinor().reductions(path)]
    [1, 0, 1, 1, 1]
    """

    __slots__ = ()

    name: ClassVar[str]
    operations: ClassVar[Operation]
    size_bound: ClassVar[int] = 12
    size_limit: ClassVar[int] = WORD_BITS
    quick_size: ClassVar[int] = 7

    def __init_subclass__(cls, **kwargs: object) -> None:
        super().__init_subclass__(**kwargs)
        if not hasattr(cls, "operations"):  # an abstract subclass
            return
        if not isinstance(cls.operations, Operation) or not cls.operations:
            raise InputError(
                f"{cls.__name__}.operations must be one or more `Operation` flags joined by `|`, "
                f"not {cls.operations!r}"
            )
        if Operation.CONTRACTION in cls.operations:
            cls.operations |= Operation.SUPPRESSION
        # Capabilities are detected by attribute, so a class without an engine must lack these.
        has_engine = cls.operations in ENGINES
        if not any(getattr(cls, name, None) for name in _CONTAINMENT_METHODS) and has_engine:
            for name in _CONTAINMENT_METHODS:
                setattr(cls, name, getattr(OperationContainment, name))
        for name in () if has_engine else _CONTAINMENT_METHODS:
            if getattr(cls, name, None) is getattr(OperationContainment, name):
                setattr(cls, name, None)  # inherited from an order with other operations

    @property
    def domain(self) -> GraphDomain:
        return GraphDomain()

    @property
    def graded(self) -> bool:
        """Whether each graph lies above one with one vertex fewer."""
        return Operation.VERTEX_DELETION in self.operations

    def reductions(self, element: Graph, /) -> Sequence[Graph]:
        reductions = Reductions(element, self.operations)
        return reductions[:] if element.vertex_count <= WORD_BITS else reductions

    def descend(
        self, starts: Sequence[Graph], membership: Membership[Graph], rng: Generator, /
    ) -> Sequence[Graph]:
        return self.descend_to((), starts, membership, rng)

    def descend_to(
        self,
        known_keys: Container[bytes],
        starts: Sequence[Graph],
        membership: Membership[Graph],
        rng: Generator,
        /,
    ) -> Sequence[Graph]:
        return descent.descend_to_obstructions(
            GraphBatch.from_graphs(starts), int(self.operations), membership, rng, known_keys
        )

    def step_up(self, elements: Sequence[Graph], rng: Generator, /) -> Sequence[Graph]:
        return moves.step_up(GraphBatch.from_graphs(elements), int(self.operations), rng)

    def step_down(self, elements: Sequence[Graph], rng: Generator, /) -> Sequence[Graph]:
        return moves.step_down(GraphBatch.from_graphs(elements), int(self.operations), rng)

    def survey(self) -> FrontierEnumerator[Graph]:
        if Operation.VERTEX_DELETION in self.operations:
            return GraphFrontierEnumerator(self.operations)
        return ReductionFrontierEnumerator(self.operations)
