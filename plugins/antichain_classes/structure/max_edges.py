"""A bounded number of edges, in simple graphs and multigraphs alike."""

from collections.abc import Sequence

from attrs import frozen

from antichain.plugin_api import Bools
from antichain_classes.base import ImmersionClass
from antichain_graphs import EDGES, Graph, Multigraph, MultigraphBatch


@frozen
class MaxEdges(ImmersionClass):
    """Graphs and multigraphs with a bounded number of edges.

    Attributes:
        k: The maximum number of edges, counting parallel edges.
    """

    def members(self, elements: Sequence[Graph] | Sequence[Multigraph], /) -> Bools:
        return MultigraphBatch.from_graphs(elements).counts[:, EDGES] <= self.k
