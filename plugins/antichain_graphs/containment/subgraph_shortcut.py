"""Finds a pattern that is a subgraph at a subgraph's speed, under any order that includes them."""

from collections.abc import Callable

from antichain_graphs.containment.preprocessing.patterns import Pattern
from antichain_graphs.containment.routing.witness_reduction import Routing
from antichain_graphs.containment.scheduling import Search, run_with_shortcut
from antichain_graphs.containment.subgraph_matching import find_subgraph
from antichain_graphs.graph import Graph

# In a host of up to this many vertices, the orders' own exact searches find a subgraph quickly.
MAX_SMALL_HOST_VERTICES = 24
# A larger pattern gives the subgraph search a head start, since its other searches start slowly.
_MAX_SMALL_PATTERN_VERTICES = 16


def add_subgraph_shortcut[W](
    search: Search[W],
    pattern: Pattern,
    host: Graph,
    build_witness: Callable[[Graph, list[int]], W],
    *,
    induced: bool = False,
) -> Search[W]:
    """Interleave `search` with a search for `pattern` as a subgraph of `host`.

    `build_witness` converts the pattern and the images of its vertices to a witness of `search`.
    """

    def search_subgraph() -> Search[W]:
        images = yield from find_subgraph(pattern.relations, pattern.invariants, host, induced)
        return None if images is None else build_witness(pattern.graph, images)

    if host.vertex_count <= MAX_SMALL_HOST_VERTICES:
        return search
    head_start = max(pattern.size - _MAX_SMALL_PATTERN_VERTICES, 0)
    return run_with_shortcut(search_subgraph(), head_start, search)


def build_branch_sets(_pattern: Graph, images: list[int]) -> list[list[int]]:
    """Return the minor model with one of `images` in each branch set."""
    return [[image] for image in images]


def build_routing(pattern: Graph, images: list[int]) -> Routing:
    """Return the routing of `pattern` that joins `images` by single edges."""
    return Routing(images, [[images[a], images[b]] for a, b in pattern.edges.tolist()])
