"""Finds a minor by a bounded exact search, then decomposition, then a portfolio on each part."""

from itertools import count

import numpy as np
from numpy.random import Generator

from antichain.plugin_api import Ints
from antichain_graphs.compiled.words import WORD_BITS
from antichain_graphs.containment.minor.contraction_search import (
    allocate_levels,
    resume_contraction,
    start_contraction,
)
from antichain_graphs.containment.minor.path_search import search_vertex_splits
from antichain_graphs.containment.minor.pruning import MEMO_WORDS
from antichain_graphs.containment.preprocessing.coarsening import coarsen_graph
from antichain_graphs.containment.preprocessing.decomposition import (
    SMALL_HOST_VERTICES,
    ReducedHost,
    decompose_host,
)
from antichain_graphs.containment.preprocessing.patterns import Pattern
from antichain_graphs.containment.preprocessing.vertex_cuts import NONE
from antichain_graphs.containment.routing.congestion_heuristic import negotiate_branch_sets
from antichain_graphs.containment.routing.network import (
    build_vertex_network,
    count_multiplicities,
    order_pattern_vertices,
)
from antichain_graphs.containment.scheduling import (
    Search,
    find_any,
    run_portfolio,
    run_with_fallback,
)
from antichain_graphs.containment.subgraph_matching import (
    CALL_STEPS,
    CONTROL,
    FOUND,
    PAUSED,
    SLICE_STEPS,
    STEP_BUDGET,
    allocate_match_workspace,
)
from antichain_graphs.graph import Graph

_BOUNDED_SEARCH_STEPS = 6_000
_MEMO_SLOTS = (1 << 10, 1 << 13, 1 << 16, 1 << 18)  # the memo grows with the running time
# Up to this many vertices the exact search is likely to end, and gets most of the time.
_EXACT_SEARCH_VERTICES = 24
_KURATOWSKI_EDGES = 10
_INITIAL_SLICES = 5

NO_MEMO = np.empty((0, MEMO_WORDS), dtype=np.int64)


def find_minor(pattern: Pattern, host: Graph) -> Search[Ints]:
    """Find branch sets: a pattern vertex, or NONE, for each vertex of `host`."""
    n, decomposed_search = host.vertex_count, _search_reduced_hosts(pattern, host)
    if n > _EXACT_SEARCH_VERTICES and (labels := _search_greedy(pattern, host, 0)) is not None:
        return labels
    if pattern.is_ruled_out(host):
        return None
    if n <= SMALL_HOST_VERTICES:
        return (yield from _search_exact(pattern, host))
    if n <= _EXACT_SEARCH_VERTICES:
        return (
            yield from run_with_fallback(
                _search_exact(pattern, host), _INITIAL_SLICES, decomposed_search
            )
        )
    if pattern.edge_count > _KURATOWSKI_EDGES:  # greedy contraction rarely finds a large pattern
        heuristic = _search_negotiated(pattern, host, np.random.default_rng(0))
        return (yield from run_with_fallback(heuristic, _INITIAL_SLICES, decomposed_search))
    return (yield from decomposed_search)


def _search_reduced_hosts(pattern: Pattern, host: Graph) -> Search[Ints]:
    rng = np.random.default_rng(1)
    reduced_hosts = yield from decompose_host(pattern, ReducedHost(host), 3, rng)
    return (
        yield from find_any(
            _search_reduced_host(pattern, reduced, rng) for reduced in reduced_hosts
        )
    )


def _search_reduced_host(pattern: Pattern, reduced: ReducedHost, rng: Generator) -> Search[Ints]:
    host = reduced.graph
    if host.vertex_count <= SMALL_HOST_VERTICES:
        search = _search_exact(pattern, host)
    elif host.vertex_count <= WORD_BITS:
        exact = _search_exact(pattern, host)
        search = run_with_fallback(exact, 1, _run_minor_portfolio(pattern, host, rng, exact))
    else:
        search = _run_minor_portfolio(pattern, host, rng)
    labels = yield from search
    return None if labels is None else reduced.lift_witness(labels)


def _run_minor_portfolio(
    pattern: Pattern, host: Graph, rng: Generator, *others: Search[Ints]
) -> Search[Ints]:
    searches = [
        _search_negotiated(pattern, host, rng),
        _repeat_greedy_search(pattern, host),
        *others,
    ]
    searches.append(search_vertex_splits(pattern, host))
    if pattern.edge_count > _KURATOWSKI_EDGES or pattern.connectivity < 3:
        return (yield from run_portfolio(*searches))
    sparsified_search = _search_sparsified(pattern, host, rng)
    return (
        yield from run_with_fallback(
            sparsified_search, host.vertex_count // 4, run_portfolio(sparsified_search, *searches)
        )
    )


def _search_negotiated(pattern: Pattern, host: Graph, rng: Generator) -> Search[Ints]:
    counts = count_multiplicities(pattern.graph)
    return negotiate_branch_sets(
        counts, order_pattern_vertices(counts), build_vertex_network(host), rng
    )


def _search_exact(
    pattern: Pattern, host: Graph, step_budget: int = SLICE_STEPS // 4
) -> Search[Ints]:
    n = host.vertex_count
    levels, labels, memo = allocate_levels(n), np.empty(n, dtype=np.int64), NO_MEMO
    domains, state = allocate_match_workspace(pattern.size, 1)
    start_contraction(host.rows, n, levels, state)
    for slice_index in count():
        if (slots := _MEMO_SLOTS[min(slice_index // 2, len(_MEMO_SLOTS) - 1)]) > len(memo):
            memo = np.zeros((slots, MEMO_WORDS), dtype=np.int64)
        state[CONTROL, STEP_BUDGET] = step_budget
        status = resume_contraction(
            pattern.relations, pattern.invariants, levels, memo, domains, state, labels
        )
        if status != PAUSED:
            break
        yield
        step_budget = min(
            2 * step_budget, CALL_STEPS if n <= _EXACT_SEARCH_VERTICES else SLICE_STEPS
        )
    return labels if status == FOUND else None


def _search_bounded(pattern: Pattern, host: Graph) -> Ints | None:
    """Return branch sets if the exact search finds them in `_BOUNDED_SEARCH_STEPS` steps."""
    if pattern.size <= host.vertex_count <= WORD_BITS:
        try:
            next(_search_exact(pattern, host, _BOUNDED_SEARCH_STEPS))
        except StopIteration as stop:
            labels: Ints | None = stop.value
            return labels
    return None


def _search_greedy(pattern: Pattern, host: Graph, seed: int) -> Ints | None:
    """Contract `host` to a small dense minor, and run the bounded search on that."""
    if pattern.size > WORD_BITS:
        return None
    minor, owners, _ = coarsen_graph(host, min(pattern.size + 6, WORD_BITS), seed)
    labels = _search_bounded(pattern, minor)
    return None if labels is None else np.append(labels, NONE)[owners]


def _repeat_greedy_search(pattern: Pattern, host: Graph) -> Search[Ints]:
    seed = 1
    while (labels := _search_greedy(pattern, host, seed)) is None:
        seed += 1
        yield
    return labels


def _search_sparsified(pattern: Pattern, host: Graph, rng: Generator) -> Search[Ints]:
    """Delete random edges while some reduced host is not ruled out, and search the remainder.

    For K4, K5 and K3,3, a large reduced host that is not ruled out contains the minor (Wagner's
    theorems), so this search converges to a model.
    """
    reduced, fraction = ReducedHost(host), 0.5
    while (labels := _search_bounded(pattern, reduced.graph)) is None:
        reduced_hosts = yield from decompose_host(
            pattern, reduced.sparsify_edges(fraction, rng), 3, rng
        )
        for candidate in reduced_hosts:
            if (labels := _search_bounded(pattern, candidate.graph)) is not None:
                return candidate.lift_witness(labels)
        if reduced_hosts and reduced_hosts[-1].graph.vertex_count > SMALL_HOST_VERTICES:
            reduced, fraction = reduced_hosts[-1], min(0.5, 1.5 * fraction)
        elif (fraction := 0.7 * fraction) * reduced.graph.edge_count < 0.5:
            reduced, fraction = ReducedHost(host), 0.5
    return reduced.lift_witness(labels)
