"""Weak-immersion containment."""

from collections.abc import Generator, Sequence
from functools import cached_property

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from antichain.plugin_api import Bools, Budget, Ints, Json
from antichain_graphs.compiled.words import WORD_BITS
from antichain_graphs.containment.engine import ScanResult
from antichain_graphs.containment.engines.topological_minor import (
    TopologicalMinorEngine,
    routing_to_json,
)
from antichain_graphs.containment.preprocessing.patterns import Patterns, check_pattern_size
from antichain_graphs.containment.routing.congestion_heuristic import negotiate_paths
from antichain_graphs.containment.routing.disjoint_paths import RoutingPlan, find_disjoint_paths
from antichain_graphs.containment.routing.immersion_scan import ImmersionScan
from antichain_graphs.containment.routing.network import (
    Network,
    build_edge_network,
    count_multiplicities,
    find_allowed_images,
)
from antichain_graphs.containment.routing.suppression import SuppressedHost
from antichain_graphs.containment.routing.witness_reduction import Routing
from antichain_graphs.containment.scheduling import (
    Search,
    run_portfolio,
    run_search,
    run_with_fallback,
)
from antichain_graphs.containment.subgraph_matching import AFTER, BEFORE, Relations
from antichain_graphs.containment.subgraph_shortcut import (
    MAX_SMALL_HOST_VERTICES,
    add_subgraph_shortcut,
    build_routing,
)
from antichain_graphs.graph import Graph
from antichain_graphs.multigraph import Multigraph
from antichain_graphs.multigraph_batch import MultigraphBatch

# On a small host the exact search usually ends before flows and heuristics are initialised.
_SMALL_HOST_EDGES, _INITIAL_SLICES = 40, 32
# The full search has a high fixed cost, so the scan gets this multiple of the usual step limit.
_SCAN_STEP_FACTOR = 4


class ImmersionEngine:
    """The engine for the immersion order."""

    # The scan seldom finds the large sparse patterns that are typical obstructions of this order.
    scan_finds_matches = False

    def __init__(self, patterns: Sequence[Multigraph]) -> None:
        self._patterns = list(patterns)
        check_pattern_size(max((pattern.vertex_count for pattern in self._patterns), default=0))
        self._plans: dict[int, RoutingPlan] = {}

    @cached_property
    def _relations(self) -> list[Relations]:
        return [_compute_symmetry_relations(pattern) for pattern in self._patterns]

    @cached_property
    def _scan(self) -> ImmersionScan:
        return ImmersionScan(self._patterns, self._relations)

    def scan_batch(
        self, hosts: Sequence[Multigraph], budget: Budget, step_limit: int
    ) -> ScanResult:
        found, ruled_out, images = self._scan.scan_batch(
            MultigraphBatch.from_graphs(hosts), budget, _SCAN_STEP_FACTOR * step_limit
        )

        def compute_witness(index: int) -> Json:
            pattern_index, host = int(found[index]), hosts[index]
            return routing_to_json(
                self._scan.build_routing(pattern_index, host, images[index])
                or run_search(self._find_routing(pattern_index, host), Budget())
            )

        return ScanResult(found, compute_witness, ruled_out)

    def search_pattern(self, pattern_index: int, host: Multigraph) -> Search[Json]:
        search = self._find_routing(pattern_index, host)
        if host.vertex_count > MAX_SMALL_HOST_VERTICES:
            pattern = self._patterns[pattern_index]
            simple_pattern = Graph(pattern.vertex_count, pattern.edges)
            if simple_pattern.edge_count == pattern.edge_count:
                simple_host = Graph(host.vertex_count, host.edges)
                search = add_subgraph_shortcut(
                    search, Patterns([simple_pattern])[0], simple_host, build_routing
                )
        return routing_to_json((yield from search))

    def _find_routing(self, pattern_index: int, host: Multigraph) -> Search[Routing]:
        pattern = self._patterns[pattern_index]
        slack = host.edge_count - pattern.edge_count
        if slack < 0 or pattern.vertex_count > host.vertex_count:
            return None
        if pattern_index not in self._plans:
            self._plans[pattern_index] = RoutingPlan(pattern, self._relations[pattern_index])
        plan, network = self._plans[pattern_index], build_edge_network(host)
        if (allowed := find_allowed_images(plan.degrees, network)) is None:
            return None
        exact = find_disjoint_paths(plan, network, allowed, slack)
        min_degree = int(plan.degrees.min(initial=3))
        if min_degree > 1 and network.degrees.min(initial=min_degree) < min_degree:
            return (
                yield from run_with_fallback(
                    exact, 1, self._route_suppressed(pattern_index, host, min_degree)
                )
            )
        fallback = _run_full_search(pattern, plan, host, network, allowed)
        slice_count = _INITIAL_SLICES if host.edge_count <= _SMALL_HOST_EDGES else 1
        return (yield from run_with_fallback(exact, slice_count, fallback))

    def _route_suppressed(
        self, pattern_index: int, host: Multigraph, min_degree: int
    ) -> Search[Routing]:
        suppressed = SuppressedHost(host, min_degree)
        routing = yield from self._find_routing(pattern_index, suppressed.graph)
        return None if routing is None else suppressed.lift_witness(routing)


def _run_full_search(
    pattern: Multigraph, plan: RoutingPlan, host: Multigraph, network: Network, allowed: Bools
) -> Search[Routing]:
    if (
        network.degrees.max() <= 3
        and plan.degrees.min() >= 2
        and count_multiplicities(pattern).max() < 2
    ):
        # Paths that share no edge cannot cross at a vertex of degree 3.
        simple = [Graph(graph.vertex_count, graph.edges) for graph in (pattern, host)]
        return (yield from TopologicalMinorEngine(simple[:1]).find_routing(0, simple[1]))
    heuristic = negotiate_paths(plan.edges, plan.order, network, allowed, np.random.default_rng(0))
    return (
        yield from run_portfolio(
            heuristic, _search_with_edge_cuts(pattern, plan, host, network, allowed)
        )
    )


def _search_with_edge_cuts(
    pattern: Multigraph, plan: RoutingPlan, host: Multigraph, network: Network, allowed: Bools
) -> Search[Routing]:
    """Run the exact search, requiring images to have the edge connectivity of their vertices."""
    max_paths = int(plan.degrees.max())
    pattern_classes = yield from _compute_connectivity_classes(
        pattern, np.arange(pattern.vertex_count), max_paths
    )
    host_classes = yield from _compute_connectivity_classes(
        host, np.flatnonzero(allowed.any(axis=0)), max_paths
    )
    allowed = allowed.copy()
    for pattern_row, host_row in zip(pattern_classes, host_classes, strict=True):
        allowed[:, : len(host_row)] &= (
            np.bincount(pattern_row)[pattern_row, None] <= np.bincount(host_row)[host_row]
        )
    if not allowed.any(axis=1).all():
        return None
    connectivity = sum(row[:, None] == row for row in pattern_classes[1:]) + np.zeros_like(
        plan.pairs[0]
    )
    slack = host.edge_count - pattern.edge_count
    return (
        yield from find_disjoint_paths(plan, network, allowed, slack, (connectivity, host_classes))
    )


def _compute_connectivity_classes(
    graph: Multigraph, terminals: Ints, max_paths: int
) -> Generator[None, None, Ints]:
    """Label `terminals` in row j by j-edge-connected class, with Gusfield's algorithm."""
    n, arcs = graph.vertex_count, np.concatenate([graph.edges, graph.edges[:, ::-1]])
    capacities = csr_array((np.ones(len(arcs), dtype=np.int32), arcs.T.astype(np.int32)), (n, n))
    classes, parents = np.tile(np.arange(n), (max_paths + 1, 1)), np.full(n, terminals[0])
    classes[0] = 0
    for vertex in terminals[1:].tolist():
        parent = int(parents[vertex])
        flow = maximum_flow(capacities, vertex, parent)
        classes[: flow.flow_value + 1, vertex] = classes[: flow.flow_value + 1, parent]
        residual = csr_array(capacities - flow.flow)
        residual.eliminate_zeros()
        side = breadth_first_order(residual, vertex, return_predecessors=False)
        parents[side[parents[side] == parent]] = vertex
        yield
    return classes


def _compute_symmetry_relations(pattern: Multigraph) -> Relations:
    """Return symmetry-breaking constraints on the images of `pattern`, at least for its twins."""
    counts = count_multiplicities(pattern)
    if 0 < len(counts) <= WORD_BITS and counts.max() < 2:
        simple_relations: Relations = Patterns([Graph(len(counts), pattern.edges)]).relations[0]
        return simple_relations
    relations = np.zeros(counts.shape, dtype=np.int8)
    for a, row in enumerate(counts):
        # The rows of twins differ only in the two entries for the edges between them.
        twins = np.flatnonzero((counts != row).sum(axis=1) == 2 * (row > 0))
        relations[a, twins] = np.where(twins > a, BEFORE, AFTER)
    return relations
