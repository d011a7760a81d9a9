"""Induced-minor and contraction containment."""

from collections.abc import Sequence
from functools import cached_property
from itertools import count

import numpy as np

from antichain.plugin_api import NO_MATCH, Bools, Budget, Ints, Json
from antichain_graphs.compiled.words import jit_no_alloc
from antichain_graphs.containment.engine import UNDECIDED, ScanResult
from antichain_graphs.containment.induced_minor_search import (
    BRANCH,
    DEPTH,
    FOUND,
    NOT_FOUND,
    STACK_FULL,
    STEP_BUDGET,
    allocate_workspace,
    resume_search,
    start_search,
)
from antichain_graphs.containment.preprocessing.patterns import Patterns, check_pattern_size
from antichain_graphs.containment.scheduling import (
    Search,
    run_portfolio,
    run_search,
    run_with_fallback,
)
from antichain_graphs.containment.subgraph_matching import CALL_STEPS, SLICE_STEPS
from antichain_graphs.containment.subgraph_shortcut import add_subgraph_shortcut, build_branch_sets
from antichain_graphs.containment.witness_checks import (
    count_edge_list_components,
    is_induced_minor_model,
)
from antichain_graphs.graph import Graph, GraphBatch, count_edges
lazy from antichain_graphs.containment.minor.portfolio import find_minor

type BranchSets = list[list[int]]

# The exact search runs alone for this many time slices, which decides most small cases.
_INITIAL_SLICES = 4


@jit_no_alloc
def _has_enough_pairs(pattern: Ints, host_size: int, host_edge_count: int) -> bool:
    """Return whether the host has as many vertices, edges and non-edges as `pattern`."""
    k, edge_count = len(pattern), count_edges(pattern)
    extra_pair_count = (host_size * (host_size - 1) - k * (k - 1)) // 2
    return k <= host_size and edge_count <= host_edge_count <= edge_count + extra_pair_count


@jit_no_alloc
def _scan_pairs(
    patterns: Ints, pattern_sizes: Ints, hosts: Ints, host_sizes: Ints, spanning: bool,
    stack: Ints, scratch: Ints, control: Ints, found: Ints, ruled_out: Bools, pair_index: int,
    step_limit: int,
) -> int:  # fmt: skip
    """Scan each (host, pattern) pair from `pair_index`. Return the next pair's index."""
    step_budget = CALL_STEPS
    while pair_index < ruled_out.size and step_budget > 0:
        host_index, pattern_index = divmod(pair_index, len(patterns))
        pair_index += 1
        if found[host_index] >= 0:
            continue
        pattern = patterns[pattern_index, : pattern_sizes[pattern_index]]
        host = hosts[host_index, : host_sizes[host_index]]
        status, control[STEP_BUDGET] = NOT_FOUND, step_limit
        if _has_enough_pairs(pattern, len(host), count_edges(host)):
            start_search(len(pattern), len(host), stack, control)
            status = resume_search(pattern, host, spanning, stack, scratch, control)
        step_budget -= 1 + host.size + step_limit - control[STEP_BUDGET]
        if status == NOT_FOUND:
            ruled_out[host_index, pattern_index] = True
        else:
            found[host_index] = pattern_index if status == FOUND else UNDECIDED
    return pair_index


class InducedMinorEngine:
    """The engine for induced minors and, if `spanning`, for contractions."""

    scan_finds_matches = True

    def __init__(self, patterns: Sequence[Graph], spanning: bool) -> None:
        self._patterns, self._spanning = GraphBatch.from_graphs(patterns), spanning
        check_pattern_size(self._patterns.capacity)

    @cached_property
    def _minor_patterns(self) -> Patterns:
        return Patterns(self._patterns)

    def scan_batch(self, hosts: Sequence[Graph], budget: Budget, step_limit: int) -> ScanResult:
        batch, patterns = GraphBatch.from_graphs(hosts), self._patterns
        found = np.full(len(batch), NO_MATCH)
        ruled_out = np.zeros((len(batch), len(patterns)), dtype=np.bool_)
        graphs = patterns.rows, patterns.sizes, batch.rows, batch.sizes
        workspace = allocate_workspace(patterns.capacity, batch.rows.shape[2])
        pair_index = 0
        while pair_index < ruled_out.size:
            budget.check()
            pair_index = _scan_pairs(
                *graphs, self._spanning, *workspace, found, ruled_out, pair_index, step_limit
            )

        def compute_witness(index: int) -> Json:
            """Repeat the short search, since most callers need no witness."""
            search = _search_exact(patterns[int(found[index])], batch[index], self._spanning)
            return run_search(search, Budget())

        return ScanResult(found, compute_witness, ruled_out)

    def search_pattern(self, pattern_index: int, host: Graph) -> Search[Json]:
        pattern = self._patterns[pattern_index]
        if not _has_enough_pairs(pattern.rows, host.vertex_count, host.edge_count) or (
            self._spanning and _count_components(pattern) != _count_components(host)
        ):
            return None
        exact = _search_exact(pattern, host, self._spanning)
        portfolio = run_portfolio(
            self._search_as_minor(pattern_index, host, exact),
            _search_with_restarts(pattern, host, self._spanning),
            exact,
        )
        if not self._spanning:
            portfolio = add_subgraph_shortcut(
                portfolio,
                self._minor_patterns[pattern_index],
                host,
                build_branch_sets,
                induced=True,
            )
        return (yield from run_with_fallback(exact, _INITIAL_SLICES, portfolio))

    def _search_as_minor(
        self, pattern_index: int, host: Graph, fallback: Search[BranchSets]
    ) -> Search[BranchSets]:
        """Run the minor search, which decides a complete pattern and can rule out any other."""
        pattern = self._minor_patterns[pattern_index]
        if (labels := (yield from find_minor(pattern, host))) is None:
            return None
        if self._spanning:
            labels = _extend_labels(labels, host)
        branch_sets = [np.flatnonzero(labels == label).tolist() for label in range(pattern.size)]
        if is_induced_minor_model(pattern.graph, host, branch_sets, self._spanning):
            return branch_sets
        return (yield from fallback)


def _count_components(graph: Graph) -> int:
    return count_edge_list_components(range(graph.vertex_count), graph.edges.tolist())


def _search_exact(pattern: Graph, host: Graph, spanning: bool) -> Search[BranchSets]:
    pattern_rows, host_rows = pattern.rows, host.rows
    stack, scratch, control = allocate_workspace(len(pattern_rows), host_rows.shape[1])
    start_search(len(pattern_rows), len(host_rows), stack, control)
    while True:
        control[STEP_BUDGET] = SLICE_STEPS
        status = resume_search(pattern_rows, host_rows, spanning, stack, scratch, control)
        if status == NOT_FOUND:
            return None
        if status == FOUND:
            masks = stack[control[DEPTH], BRANCH, : len(pattern_rows)]
            bits = np.unpackbits(masks.astype("<i8").view(np.uint8), axis=1, bitorder="little")
            return [np.flatnonzero(row).tolist() for row in bits]
        if status == STACK_FULL:
            stack = np.concatenate([stack, stack])
        yield


def _list_neighbours(graph: Graph) -> list[list[int]]:
    neighbours: list[list[int]] = [[] for _ in range(graph.vertex_count)]
    for u, v in graph.edges.tolist():
        neighbours[u].append(v)
        neighbours[v].append(u)
    return neighbours


def _extend_labels(labels: Ints, host: Graph) -> Ints:
    """Return `labels` after each unlabelled (negative) vertex has joined a nearest branch set."""
    labels, neighbours = labels.copy(), _list_neighbours(host)
    queue = np.flatnonzero(labels >= 0).tolist()
    for u in queue:
        for v in neighbours[u]:
            if labels[v] < 0:
                labels[v] = labels[u]
                queue.append(v)
    return labels


def _search_with_restarts(pattern: Graph, host: Graph, spanning: bool) -> Search[BranchSets]:
    """Run short searches on relabelled hosts. Unless `spanning`, use only a part of `host`."""
    rng, neighbours, edges = np.random.default_rng(0), _list_neighbours(host), host.edges
    for attempt in count(1):
        scale = attempt & -attempt  # each power of two gets an equal share of the time
        size = host.vertex_count if spanning else 4 * pattern.vertex_count * scale
        vertices = rng.permutation(_sample_ball(neighbours, size, rng))
        indices = np.full(host.vertex_count, -1)
        indices[vertices] = np.arange(len(vertices))
        mapped_edges = indices[edges]
        part = Graph(len(vertices), mapped_edges[(mapped_edges >= 0).all(axis=1)])
        search = _search_exact(pattern, part, spanning)
        if branch_sets := (yield from run_with_fallback(search, scale, _skip_search())):
            return [sorted(vertices[branch].tolist()) for branch in branch_sets]
        yield
    return None


def _skip_search() -> Search[BranchSets]:
    yield
    return None


def _sample_ball(neighbours: list[list[int]], size: int, rng: np.random.Generator) -> list[int]:
    """Return the first `size` vertices of breadth-first searches from random vertices."""
    if size >= len(neighbours):
        return list(range(len(neighbours)))
    vertices: list[int] = []
    seen, queue_index = set[int](), 0
    while len(vertices) < size:
        if queue_index < len(vertices):
            candidates, queue_index = neighbours[vertices[queue_index]], queue_index + 1
        else:
            candidates = [int(rng.integers(len(neighbours)))]
        vertices += [vertex for vertex in candidates if vertex not in seen]
        seen.update(candidates)
    return vertices[:size]
