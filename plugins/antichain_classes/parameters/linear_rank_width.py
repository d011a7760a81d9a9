"""Linear rank-width: order the vertices so that no prefix has a cut-rank above k."""

from attrs import frozen

from antichain.plugin_api import Bools, Ints
from antichain_classes.base import BoundedClass
from antichain_classes.parameters.component_search import create_batch_search
from antichain_classes.parameters.cut_rank import compute_rank
from antichain_classes.search_support import NO, TABLE_FULL, YES, as_int64
from antichain_graphs import Graph
from antichain_graphs.compiled.hash_table import insert_key
from antichain_graphs.compiled.polling import poll_interrupts
from antichain_graphs.compiled.words import (
    WORD_BITS,
    clear_lowest_bit,
    count_trailing_zeros,
    jit_no_alloc,
    make_bit,
    popcount,
)
lazy from antichain_classes.large.twins import are_components_members

# Columns of a search level: the prefix, and the untried next vertices.
PREFIX, CHOICES = range(2)


@jit_no_alloc
def _extend_prefix(rows: Ints, component: int, prefix: int, k: int, basis: Ints) -> tuple[int, int]:
    """Add the vertices that do not raise the cut-rank of `prefix`, as submodularity allows.

    Return the new prefix and its cut-rank.
    """
    rank, remaining = compute_rank(rows, prefix, component & ~prefix, k, basis), component & ~prefix
    while remaining != 0 and prefix != 0:
        larger = prefix | make_bit(count_trailing_zeros(remaining))
        remaining = clear_lowest_bit(remaining)
        new_rank = compute_rank(rows, larger, component & ~larger, rank, basis)
        if new_rank <= rank:
            prefix, rank, remaining = larger, new_rank, component & ~larger
    return prefix, rank


@jit_no_alloc
def _search_layout(
    rows: Ints, component: int, k: int, visited: Ints, stamp: int, levels: Ints, basis: Ints
) -> int:
    """Search the prefixes of `component` depth first, each at most once; return the status."""
    depth, state_count, prefix = -1, 0, as_int64(0)
    while True:
        poll_interrupts()
        prefix, rank = _extend_prefix(rows, component, prefix, k, basis)
        rest = component & ~prefix
        if popcount(rest) <= k + 1:
            return YES
        # A further vertex raises the cut-rank by exactly 1.
        choices = 0
        if rank < k and insert_key(visited, stamp, prefix):
            state_count += 1
            if 2 * state_count > len(visited):
                return TABLE_FULL
            choices = rest
        # A prefix replaces an earlier one if no set between the two has a lower cut-rank.
        while depth > 0 and (
            rank == 1 or compute_rank(rows, levels[depth, PREFIX], rest, rank, basis) == rank
        ):
            depth -= 1
        depth += 1
        levels[depth, PREFIX], levels[depth, CHOICES] = prefix, choices
        while levels[depth, CHOICES] == 0:
            depth -= 1
            if depth < 0:
                return NO
        choices = levels[depth, CHOICES]
        levels[depth, CHOICES] = clear_lowest_bit(choices)
        prefix = levels[depth, PREFIX] | make_bit(count_trailing_zeros(choices))


_search_batch = create_batch_search(_search_layout, (WORD_BITS + 1, 2), (WORD_BITS,))


@frozen
class LinearRankWidth(BoundedClass):
    """Graphs of bounded linear rank-width. The class is closed under vertex-minors.

    Attributes:
        k: The maximum linear rank-width.
    """

    name = "linear-rank-width"

    def _test_small_graphs(self, rows: Ints, sizes: Ints) -> Bools:
        return self._run_search(_search_batch, rows, sizes)

    def _test_large_graph(self, graph: Graph) -> bool:
        if self.k == 0:
            return graph.edge_count == 0
        return are_components_members(self, graph, prunes_twins=False)
