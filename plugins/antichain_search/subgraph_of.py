"""The class of the subgraphs of a host graph."""

from collections.abc import Sequence
from typing import ClassVar, cast

import numpy as np
from attrs import field, frozen

from antichain.plugin_api import NO_MATCH, Bools, Budget, check_active_budget, create_matcher
from antichain_graphs import Graph
lazy from antichain_graphs import SubgraphOrder, read_graph


def _read_host(source: object) -> Graph:
    return read_graph(source)


@frozen
class SubgraphOf:
    """The graphs that are isomorphic to a subgraph of a host, not necessarily an induced one.

    Attributes:
        host: A graph, a name such as "Q6", or a file with one graph.

    >>> SubgraphOf("Q3").members([read_graph("C6"), read_graph("K3")]).tolist()
    [True, False]
    """

    host: Graph = field(converter=_read_host, repr=lambda host: f"<{host.vertex_count} vertices>")

    domains: ClassVar[tuple[str, ...]] = ("graph",)
    example_arguments: ClassVar[str] = "Q3"

    def get_default_size(self) -> int:
        """Return the vertex count of the host, which `optimize` uses if it is given no size."""
        return self.host.vertex_count

    def members(self, graphs: Sequence[Graph], /) -> Bools:
        return np.array([self.find_embedding(graph) is not None for graph in graphs], np.bool_)

    def find_embedding(self, graph: Graph) -> list[int] | None:
        """Return the host vertex of each vertex of `graph`, or None if it is not a subgraph."""
        rows = graph.rows
        if len(rows) > self.host.vertex_count:
            return None
        if not (rows & ~self.host.rows[: len(rows), : rows.shape[1]]).any():
            return list(range(len(rows)))
        matcher = create_matcher(SubgraphOrder(), [graph])
        matches = matcher([self.host], Budget(on_check=check_active_budget))
        return None if matches.found[0] == NO_MATCH else cast("list[int]", matches.witness(0))
