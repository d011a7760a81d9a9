"""Splits a search space into what the sampler enforces in its moves and what must be tested."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen

from antichain.plugin_api import InputError, Ints, Membership, Space, has_capability
from antichain_graphs import Graph, GraphBatch, GraphDomain
from antichain_search.constrained_edits import (
    ACYCLIC,
    BIPARTITE,
    CONNECTED,
    DEGREE,
    EDGE_COUNT,
    NO_SQUARE,
    NO_TRIANGLE,
)
from antichain_search.constraints import (
    ConstraintClass,
    SupportsForbiddenPatterns,
    allocate_workspace,
    evaluate_constraints,
    make_constraints,
)
from antichain_search.subgraph_of import SubgraphOf


@frozen(eq=False)
class Enforcement:
    """The parts of a search space.

    Attributes:
        constraints: The array that the compiled edits take.
        host_class: If not None, every edge is an edge of its host, under the same labels.
        sizes: The vertex counts that the constraints allow.
        unenforced: The space, with only the classes that need tests.
    """

    constraints: Ints
    host_class: SubgraphOf | None
    sizes: Ints
    unenforced: Space[Graph]

    @property
    def host(self) -> Graph | None:
        return self.host_class.host if self.host_class else None

    def allocate_workspace(self, batch: GraphBatch) -> Ints:
        """Return the `workspace` for compiled edits of `batch`."""
        return allocate_workspace(batch, self.host)

    def relabel_for_host(self, graphs: Sequence[Graph]) -> GraphBatch:
        """Return `graphs`, which are members of the space, in the labels of the host, if any."""
        if host_class := self.host_class:
            graphs = [
                Graph(graph.vertex_count, np.array(host_class.find_embedding(graph))[graph.edges])
                for graph in graphs
            ]
        return GraphBatch.from_graphs(graphs)


def split_space(space: Space[Graph]) -> Enforcement:
    """Return the parts of `space`. Raise `InputError` if its constraints contradict each other."""
    constraints, host_class, unenforced = make_constraints(), None, []
    sizes = list(space.sizes or ())
    for membership in space.within:
        if isinstance(membership, SubgraphOf):
            sizes = _limit_to_host(sizes, membership.host)
    for membership in space.within:
        # A smaller graph may use any vertices of the host, so only spanning subgraphs are enforced.
        if (
            isinstance(membership, SubgraphOf)
            and not host_class
            and sizes == [membership.host.vertex_count]
        ):
            host_class = membership
            continue
        class_constraints, is_exact = _extract_constraints(membership)
        for index, conflict in (
            (DEGREE, "is both {}- and {}-regular"),
            (EDGE_COUNT, "has both {} and {} edges"),
        ):
            values = class_constraints[index], constraints[index]
            if min(values) >= 0 and values[0] != values[1]:
                raise InputError(f"no graph {conflict.format(*values)}")
        constraints = np.maximum(constraints, class_constraints)
        if not is_exact:
            unenforced.append(membership)
    sizes = _limit_to_degree(sizes, int(constraints[DEGREE]))
    sizes = _limit_to_edge_count(sizes, constraints, host_class.host if host_class else None)
    return Enforcement(
        constraints, host_class, np.array(sizes, np.int64), evolve(space, within=tuple(unenforced))
    )


def _extract_constraints(membership: Membership[Graph]) -> tuple[Ints, bool]:
    """Return constraints that every member satisfies, and whether they define the class."""
    if isinstance(membership, ConstraintClass):
        return membership.constraints, True
    if isinstance(membership, SubgraphOf):
        inherited_flags = [
            flag
            for flag in (BIPARTITE, NO_TRIANGLE, NO_SQUARE)
            if evaluate_constraints([membership.host], make_constraints(flag))[0]
        ]
        return make_constraints(*inherited_flags), False
    if not has_capability(membership, SupportsForbiddenPatterns):
        return make_constraints(), False
    forbidden = membership.get_forbidden_patterns()
    if list(forbidden) != ["subgraph"]:
        return make_constraints(), False
    cycles = [Graph(size, [(v, (v + 1) % size) for v in range(size)]) for size in (3, 4)]
    flags = dict(zip(GraphDomain().keys(cycles), (NO_TRIANGLE, NO_SQUARE), strict=True))
    keys = set(GraphDomain().keys(forbidden["subgraph"]))
    return make_constraints(*(flags[key] for key in keys & flags.keys())), keys <= flags.keys()


def _format_sizes(sizes: list[int]) -> str:
    return f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 2 else " or ".join(map(str, sizes))


def _limit_to_host(sizes: list[int], host: Graph) -> list[int]:
    if sizes[0] > host.vertex_count:
        raise InputError(
            f"the host of subgraph-of has {host.vertex_count} vertices, so no subgraph has "
            f"{_format_sizes(sizes)}"
        )
    return [size for size in sizes if size <= host.vertex_count]


def _limit_to_degree(sizes: list[int], degree: int) -> list[int]:
    feasible_sizes = [
        size for size in sizes if degree < 0 or (degree < size and degree * size % 2 == 0)
    ]
    if not feasible_sizes:
        raise InputError(
            f"no {degree}-regular graph has {_format_sizes(sizes)} vertices: it needs more "
            "vertices than its degree, and an even number of them if the degree is odd"
        )
    return feasible_sizes


def _limit_to_edge_count(sizes: list[int], constraints: Ints, host: Graph | None) -> list[int]:
    def compute_bounds(size: int) -> tuple[int, int]:
        lower = size - 1 if constraints[CONNECTED] else 0
        upper = size * (size - 1) // 2 if host is None else host.edge_count
        if constraints[BIPARTITE] or constraints[NO_TRIANGLE]:
            upper = min(upper, size * size // 4)
        if constraints[ACYCLIC]:
            upper = min(upper, size - 1)
        if (degree := int(constraints[DEGREE])) >= 0:
            lower = upper = degree * size // 2
        return lower, upper

    if (edge_count := int(constraints[EDGE_COUNT])) < 0:
        return sizes
    bounds = {size: compute_bounds(size) for size in sizes}
    feasible_sizes = [size for size in sizes if bounds[size][0] <= edge_count <= bounds[size][1]]
    if not feasible_sizes:
        raise InputError(
            f"no graph on {_format_sizes(sizes)} vertices within the constraints has {edge_count} "
            f"edges: they have at least {bounds[sizes[0]][0]} and at most {bounds[sizes[-1]][1]}"
        )
    return feasible_sizes
