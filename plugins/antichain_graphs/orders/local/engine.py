"""Containment: a depth-first search over reductions, which visits each graph once.

A pattern of k vertices omits one of any k + 1 vertices of a host, so the search branches on that
many. It tries first the reductions that keep the most structure.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from antichain.plugin_api import InputError, Ints, Json
from antichain_graphs.algorithms.canonical_form import (
    compute_canonical_keys,
    compute_canonical_labelling,
)
from antichain_graphs.compiled.words import (
    WORD_BITS,
    count_trailing_zeros,
    hash_word,
    jit_no_alloc,
    make_bit,
    popcount,
)
from antichain_graphs.containment.scheduling import Search
from antichain_graphs.graph import Graph, GraphBatch
from antichain_graphs.orders.local.operations import (
    COMPLEMENT,
    IDENTITY,
    PIVOT,
    find_partner,
    reduce_graphs,
)
from antichain_graphs.orders.local.representatives import minimize_graphs, require_supported_size

MAX_HOST_SIZE = 1024
# The most keys that a search, or the memory of failed searches, holds.
_MAX_KEY_COUNT = 1_000_000
# The invariant takes 2**n steps, so a larger graph has only its size as its invariant.
_MAX_INVARIANT_SIZE = 20
# The columns of a graph's summary. A redundant vertex is isolated, pendant or a twin.
_SCORE, _ISOLATED_VERTEX, _REDUNDANT_VERTEX, _INVARIANT = range(4)
_NO_VERTEX = -1

type _Reduction = tuple[int, int]  # an operation and a vertex


@jit_no_alloc
def _compute_invariant(rows: Ints, size: int) -> int:
    """Hash, over all vertex sets, the size of the set together with its odd neighbourhood."""
    invariant = subset = odd_neighbours = 0
    for count in range(1, 1 << size if size <= _MAX_INVARIANT_SIZE else 0):
        vertex = count_trailing_zeros(count)
        subset ^= make_bit(vertex)
        odd_neighbours ^= rows[vertex, 0]
        invariant += hash_word(popcount(subset | odd_neighbours)) >> 24
    return invariant


@jit_no_alloc
def _summarize_all(graphs: Ints, sizes: Ints, pattern_size: int, summaries: Ints) -> None:
    for index in range(len(sizes)):
        rows, size, score = graphs[index], sizes[index], 0
        for vertex in range(size):
            degree = 0
            for word in range(rows.shape[1]):
                degree += popcount(rows[vertex, word])
            is_redundant = degree < 2
            for other in range(vertex if size <= WORD_BITS else 0):
                pair = make_bit(vertex) | make_bit(other)
                is_redundant |= (rows[vertex, 0] ^ rows[other, 0]) & ~pair == 0
            if degree == 0:
                summaries[index, _ISOLATED_VERTEX] = vertex
            if is_redundant:
                summaries[index, _REDUNDANT_VERTEX] = vertex
            else:
                score += size + min(degree, size - degree)
        summaries[index, _SCORE] = score
        if size == pattern_size:
            summaries[index, _INVARIANT] = _compute_invariant(rows, size)


def _summarize_graphs(graphs: GraphBatch, pattern_size: int) -> list[list[int]]:
    summaries = np.full((len(graphs), _INVARIANT + 1), _NO_VERTEX, dtype=np.int64)
    _summarize_all(graphs.rows, graphs.sizes, pattern_size, summaries)
    rows: list[list[int]] = summaries.tolist()
    return rows


def _reduce_graph(graph: GraphBatch, reductions: Sequence[_Reduction]) -> GraphBatch:
    operations, vertices = np.array(reductions, dtype=np.int64).T.copy()
    return reduce_graphs(graph, np.zeros_like(vertices), operations, vertices)


def _encode_step(operation: int, vertex: int, partner: int, labels: Sequence[int]) -> list[Json]:
    """Return the step in the format of a witness, in a list that is empty if it does nothing."""
    if operation == PIVOT and partner != vertex:
        return [["pivot", labels[vertex], labels[partner]]]
    return [["complement", labels[vertex]]] if operation == COMPLEMENT else []


class _PatternSearch:
    """Searches hosts for one pattern, and remembers the graphs that do not contain it."""

    def __init__(
        self,
        pattern: Graph,
        operation_count: int,
        find_representatives: Callable[[GraphBatch], GraphBatch],
    ) -> None:
        require_supported_size(pattern.vertex_count)
        self._pattern, self._size = GraphBatch.from_graphs([pattern]), pattern.vertex_count
        self._operation_count, self._find_representatives = operation_count, find_representatives
        self._clear_keys: set[bytes] = set()

    @cached_property
    def _summary(self) -> list[int]:
        return _summarize_graphs(self._pattern, self._size)[0]

    @cached_property
    def _representative(self) -> Graph:
        return self._find_representatives(self._pattern)[0]

    def search_host(self, host: Graph) -> Search[Json]:
        size, root = host.vertex_count, GraphBatch.from_graphs([host])
        if size < self._size:
            return None
        if self._size == 0:
            return {"vertices": [], "steps": [["delete", vertex] for vertex in range(size)]}
        if size > MAX_HOST_SIZE:
            raise InputError(
                f"under vertex-minor and pivot-minor, a host may have at most {MAX_HOST_SIZE:,} "
                f"vertices, not {size:,}"
            )
        graph, summary = root, _summarize_graphs(root, self._size)[0]
        seen_keys: set[bytes] = set()
        stack: list[tuple[GraphBatch, Iterator[tuple[_Reduction, list[int]]]]] = []
        path: list[_Reduction] = []
        while True:
            if graph.sizes[0] > self._size:
                stack.append((graph, iter(self._list_children(graph, summary, seen_keys))))
            elif self._is_equivalent(graph, summary):
                return self._build_witness(root, path)
            while stack and (child := next(stack[-1][1], None)) is None:
                stack.pop()
            if not stack or child is None:
                if len(self._clear_keys) < _MAX_KEY_COUNT:
                    self._clear_keys |= seen_keys
                return None
            yield
            reduction, summary = child
            path[len(stack) - 1 :] = [reduction]
            graph = _reduce_graph(stack[-1][0], [reduction])
            if graph.sizes[0] % WORD_BITS == 0:
                graph = graph.concatenate([])

    def _is_equivalent(self, graph: GraphBatch, summary: list[int]) -> bool:
        return (
            summary[_INVARIANT] == self._summary[_INVARIANT]
            and self._find_representatives(graph)[0] == self._representative
        )

    def _list_reductions(self, graph: GraphBatch, summary: list[int]) -> list[_Reduction]:
        # If the pattern has no vertex of one of these kinds, it needs none of the host's.
        for column in (_ISOLATED_VERTEX, _REDUNDANT_VERTEX):
            if self._summary[column] == _NO_VERTEX and summary[column] != _NO_VERTEX:
                return [(IDENTITY, summary[column])]
        vertices = np.argsort(graph[0].degrees, kind="stable")[: self._size + 1].tolist()
        return [(op, vertex) for vertex in vertices for op in range(self._operation_count)]

    def _list_children(
        self, graph: GraphBatch, summary: list[int], seen_keys: set[bytes]
    ) -> list[tuple[_Reduction, list[int]]]:
        """Return the reductions of `graph` that are worth a visit, best first, with summaries."""
        reductions = self._list_reductions(graph, summary)
        children = _reduce_graph(graph, reductions)
        summaries = _summarize_graphs(children, self._size)
        indices = sorted(range(len(children)), key=lambda index: -summaries[index][_SCORE])
        if children.sizes[0] == self._size:
            indices = [i for i in indices if summaries[i][_INVARIANT] == self._summary[_INVARIANT]]
        if indices and children.sizes[0] <= WORD_BITS:
            if len(seen_keys) > _MAX_KEY_COUNT:
                seen_keys.clear()
            keys, new_indices = compute_canonical_keys(children.take(np.array(indices))), []
            for index, key in zip(indices, keys, strict=True):
                if key not in seen_keys and key not in self._clear_keys:
                    seen_keys.add(key)
                    new_indices.append(index)
            indices = new_indices
        return [(reductions[index], summaries[index]) for index in indices]

    def _build_witness(self, graph: GraphBatch, path: Sequence[_Reduction]) -> Json:
        labels = list(range(graph.sizes[0]))
        steps: list[Json] = []
        for operation, vertex in path:
            steps += _encode_step(operation, vertex, find_partner(graph.rows[0], vertex), labels)
            steps.append(["delete", labels[vertex]])
            labels[vertex] = labels[-1]
            labels.pop()
            graph = _reduce_graph(graph, [(operation, vertex)])
        pair = graph.concatenate([self._pattern])
        paths = np.zeros((2, 0, 3), dtype=np.int64)
        if len(set(compute_canonical_keys(pair))) > 1:
            # Go to the common representative, then undo the pattern's steps to it.
            pair, paths = minimize_graphs(pair, self._operation_count)
        host_labels, pattern_labels = (
            compute_canonical_labelling(self._size, each.edges) for each in pair
        )
        images = [labels[vertex] for vertex in np.argsort(host_labels)[pattern_labels]]
        for step_rows, step_labels in ((paths[0], labels), (paths[1, ::-1], images)):
            for operation, vertex, partner in step_rows.tolist():
                steps += _encode_step(operation, vertex, partner, step_labels)
        return {"vertices": images, "steps": steps}


class LocalMinorEngine:
    """The `Engine` for `patterns` of the order with `operation_count` and its representatives."""

    def __init__(
        self,
        patterns: Sequence[Graph],
        operation_count: int,
        find_representatives: Callable[[GraphBatch], GraphBatch],
    ) -> None:
        self._searches = [
            _PatternSearch(pattern, operation_count, find_representatives) for pattern in patterns
        ]

    def search_pattern(self, pattern_index: int, host: Graph, /) -> Search[Json]:
        return self._searches[pattern_index].search_host(host)
