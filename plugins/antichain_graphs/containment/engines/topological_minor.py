"""Topological-minor containment."""

from collections.abc import Sequence
from functools import cached_property
from typing import cast

import numpy as np

from antichain.plugin_api import NO_MATCH, Bools, Budget, Json
from antichain_graphs.compiled.words import WORD_BITS
from antichain_graphs.containment.engine import UNDECIDED, ScanResult
from antichain_graphs.containment.engines.minor import MinorEngine
from antichain_graphs.containment.minor.portfolio import find_minor
from antichain_graphs.containment.preprocessing.decomposition import (
    SMALL_HOST_VERTICES,
    ReducedHost,
    decompose_host,
)
from antichain_graphs.containment.preprocessing.patterns import Patterns
from antichain_graphs.containment.routing.congestion_heuristic import negotiate_paths
from antichain_graphs.containment.routing.disjoint_paths import RoutingPlan, find_disjoint_paths
from antichain_graphs.containment.routing.network import build_vertex_network, find_allowed_images
from antichain_graphs.containment.routing.subdivision_search import SubdivisionSearch
from antichain_graphs.containment.routing.witness_reduction import (
    Routing,
    extract_subdivision,
    lift_subdivision,
)
from antichain_graphs.containment.scheduling import (
    Search,
    find_any,
    run_portfolio,
    run_search,
    run_with_fallback,
)
from antichain_graphs.containment.subgraph_shortcut import add_subgraph_shortcut, build_routing
from antichain_graphs.graph import Graph, GraphBatch

_LONG_SCAN_FACTOR = 8


def routing_to_json(routing: Routing | None) -> Json:
    """Return `routing` as a JSON witness, or None for None."""
    return None if routing is None else {"vertices": routing.vertices, "paths": routing.paths}


class TopologicalMinorEngine:
    """The engine for the topological-minor order."""

    scan_finds_matches = True

    def __init__(self, patterns: Sequence[Graph]) -> None:
        self._patterns = Patterns(patterns)
        self._minors = MinorEngine(patterns)
        self._plans: dict[int, RoutingPlan] = {}

    @cached_property
    def _subdivisions(self) -> SubdivisionSearch:
        return SubdivisionSearch(self._patterns)

    def scan_batch(self, hosts: Sequence[Graph], budget: Budget, step_limit: int) -> ScanResult:
        """Search briefly for subdivisions, then for minors, then for longer where one is found."""
        batch = GraphBatch.from_graphs(hosts)
        ruled_out = np.zeros((len(batch), len(self._patterns)), dtype=np.bool_)
        found = self._subdivisions.scan_batch(batch, ruled_out, budget, step_limit // 4)
        if len(indices := np.flatnonzero(found == UNDECIDED)):
            minors = self._minors.scan_batch(batch.take(indices), budget, step_limit)
            ruled_out[indices] |= cast("Bools", minors.ruled_out)
            found[indices[ruled_out[indices].all(axis=1)]] = NO_MATCH
            for index in np.unique(minors.found[minors.found >= 0]).tolist():
                if self._patterns[index].is_subcubic:
                    found[indices[minors.found == index]] = index
            indices = indices[(found[indices] == UNDECIDED) & (minors.found >= 0)]
            excluded = ruled_out[indices]
            found[indices] = self._subdivisions.scan_batch(
                batch.take(indices), excluded, budget, _LONG_SCAN_FACTOR * step_limit
            )
            ruled_out[indices] = excluded

        # Most callers need no witness, so it is computed on demand.
        def compute_witness(index: int) -> Json:
            return run_search(self.search_pattern(int(found[index]), batch[index]), Budget())

        return ScanResult(found, compute_witness, ruled_out)

    def search_pattern(self, pattern_index: int, host: Graph) -> Search[Json]:
        search, pattern = self.find_routing(pattern_index, host), self._patterns[pattern_index]
        search = add_subgraph_shortcut(search, pattern, host, build_routing)
        return routing_to_json((yield from search))

    def find_routing(self, pattern_index: int, host: Graph) -> Search[Routing]:
        """Find a subdivision in `host` of the pattern at `pattern_index`."""
        pattern = self._patterns[pattern_index]
        if pattern.size > host.vertex_count or pattern.edge_count > host.edge_count:
            return None
        slice_count = 4 if host.vertex_count <= SMALL_HOST_VERTICES else 1
        return (
            yield from run_with_fallback(
                self._search_exact(pattern_index, host),
                slice_count,
                self._search_reduced_hosts(pattern_index, host),
            )
        )

    def _get_plan(self, pattern_index: int) -> RoutingPlan:
        if pattern_index not in self._plans:
            pattern = self._patterns[pattern_index]
            self._plans[pattern_index] = RoutingPlan(pattern.graph, pattern.relations)
        return self._plans[pattern_index]

    def _search_exact(self, pattern_index: int, host: Graph) -> Search[Routing]:
        if 0 < self._patterns[pattern_index].size <= host.vertex_count <= WORD_BITS:
            return (yield from self._subdivisions.find_routing(pattern_index, host))
        plan, network = self._get_plan(pattern_index), build_vertex_network(host)
        if (allowed := find_allowed_images(plan.degrees, network)) is None:
            return None
        slack = host.vertex_count - len(plan.degrees)
        return (yield from find_disjoint_paths(plan, network, allowed, slack))

    def _search_reduced_hosts(self, pattern_index: int, host: Graph) -> Search[Routing]:
        pattern = self._patterns[pattern_index]
        if pattern.is_subcubic:
            labels = yield from find_minor(pattern, host)
            return None if labels is None else extract_subdivision(pattern.graph, host, labels)
        plan, rng = self._get_plan(pattern_index), np.random.default_rng(0)

        def search_unless_minor_free(graph: Graph, exact: Search[Routing]) -> Search[Routing]:
            return None if (yield from find_minor(pattern, graph)) is None else (yield from exact)

        def search_reduced_host(reduced: ReducedHost) -> Search[Routing]:
            graph, network = reduced.graph, build_vertex_network(reduced.graph)
            if (allowed := find_allowed_images(plan.degrees, network)) is None:
                return None
            heuristic = negotiate_paths(plan.edges, plan.order, network, allowed, rng)
            exact = self._search_exact(pattern_index, graph)
            routing = yield from run_portfolio(
                heuristic, exact, search_unless_minor_free(graph, exact)
            )
            return None if routing is None else lift_subdivision(routing, reduced, host)

        reduced_hosts = yield from decompose_host(pattern, ReducedHost(host), 2, rng)
        return (yield from find_any(map(search_reduced_host, reduced_hosts)))
