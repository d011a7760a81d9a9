"""Builds initial graphs from dense graphs of the same and of neighbouring sizes.

An exceptionally good graph often exists at one size only, and the best graphs of nearby sizes are
obtained from it by deleting or adding vertices.
"""

from typing import Any, cast

import numpy as np
from numpy.random import Generator

from antichain.plugin_api import Ints, Json
from antichain_graphs import Graph
from antichain_search.adaptive.densification import densify_graph
from antichain_search.adaptive.group_sampler import GroupSampler
from antichain_search.adaptive.permutation_groups import make_trivial_group
from antichain_search.enforcement import Enforcement

_MAX_SIZE_DIFFERENCE = 6
# The work of a trial in Python, which is mostly drawing its group.
_TRIAL_OVERHEAD = 300_000
# Cumulative probabilities: continue the densest graph, resize that of a neighbour, reuse a group.
_CONTINUE_THRESHOLD, _RESIZE_THRESHOLD, _RETRY_THRESHOLD = 0.02, 0.25, 0.35


def list_neighbouring_sizes(size: int) -> range:
    """Return `size` and the vertex counts around it that are searched for initial graphs."""
    difference = min(_MAX_SIZE_DIFFERENCE, size // 6)
    return range(size - difference, size + difference + 1)


def _resize_graph(graph: Graph, size: int, rng: Generator) -> Graph:
    """Return `graph` with one vertex more or fewer, towards `size`. A low degree is deleted."""
    if graph.vertex_count < size:
        return Graph(graph.vertex_count + 1, graph.edges)
    vertex = int((graph.degrees + 0.25 * rng.gumbel(size=graph.vertex_count)).argmin())
    edges = graph.edges[(graph.edges != vertex).all(axis=1)]
    return Graph(graph.vertex_count - 1, edges - (edges > vertex))


class DenseGraphSearch:
    """Searches for dense graphs under random groups, and converts the densest to a given size."""

    def __init__(self, enforcement: Enforcement, group_sampler: GroupSampler) -> None:
        self._enforcement, self._group_sampler = enforcement, group_sampler
        # By size: the last graph with the most edges, and the same for the walks under a group.
        self._densest: dict[int, Graph] = {}
        self._best_trials: dict[int, tuple[int, Ints]] = {}
        self._work = self._max_work = 0

    def sample_graphs(self, size: int, max_work: int, rng: Generator) -> tuple[list[Graph], int]:
        """Return dense graphs on `size` vertices, and the work done: up to about 2 * `max_work`."""
        self._work, self._max_work = 0, max_work
        sizes = range(size, size + 1) if self._enforcement.host else list_neighbouring_sizes(size)
        graphs: list[Graph] = []
        while not graphs and self._work < max_work // 4:
            self._work += _TRIAL_OVERHEAD
            graph = self._run_trial(sizes, rng)
            # Near misses are converted too: they may be the better start for another size.
            if graph.edge_count + rng.geometric(0.6) > self._densest[graph.vertex_count].edge_count:
                graphs = self._convert_graph(graph, size, rng)
        return graphs, self._work

    def _run_trial(self, sizes: range, rng: Generator) -> Graph:
        size, draw = sizes[rng.integers(len(sizes))], rng.random()
        if draw < _CONTINUE_THRESHOLD and size in self._densest:
            graph, group = self._densest[size], make_trivial_group(size)
            return self._densify(graph, group, 200 * size, 2 ** rng.uniform(-2.5, -0.5), rng)
        if draw < _RESIZE_THRESHOLD:
            source_size = size + int(rng.choice([-1, 1]))
            if source_size in self._densest:
                return self._step_towards_size(self._densest[source_size], size, rng)
        if draw < _RETRY_THRESHOLD and size in self._best_trials:
            group = self._best_trials[size][1]
        else:
            group = self._group_sampler.sample_small_group(size, rng)
        step_count = 20 + int((size**2 / 2 / len(group)) ** 1.5 * 2 ** rng.uniform(-1.5, 1.5))
        graph = self._densify(Graph(size), group, step_count, 2 ** rng.uniform(-2, 0.3), rng)
        if graph.edge_count >= self._best_trials.get(size, (0,))[0]:
            self._best_trials[size] = graph.edge_count, group
        return graph

    def _convert_graph(self, graph: Graph, size: int, rng: Generator) -> list[Graph]:
        """Return `graph` converted to `size` vertices, and itself too if it has that many."""
        converted = self._step_towards_size(graph, size, rng)
        while converted.vertex_count != size:
            converted = self._step_towards_size(converted, size, rng)
        return [converted, graph] if graph.vertex_count == size else [converted]

    def _step_towards_size(self, graph: Graph, size: int, rng: Generator) -> Graph:
        """Add or delete a vertex unless `graph` has `size`, and walk briefly without symmetry."""
        step_count = graph.vertex_count * (16 if graph.vertex_count < size else 4)
        start = graph if graph.vertex_count == size else _resize_graph(graph, size, rng)
        group, temperature = make_trivial_group(start.vertex_count), rng.uniform(0.1, 0.6)
        max_work = self._max_work // _MAX_SIZE_DIFFERENCE
        return self._densify(start, group, step_count, temperature, rng, max_work)

    def _densify(
        self,
        start: Graph,
        group: Ints,
        step_count: int,
        temperature: float,
        rng: Generator,
        max_work: int | None = None,
    ) -> Graph:
        max_work = max_work or self._max_work
        graph, work = densify_graph(
            start, group, self._enforcement, step_count, max_work, float(temperature), rng
        )
        self._work += work
        if graph.edge_count >= self._densest.get(graph.vertex_count, graph).edge_count:
            self._densest[graph.vertex_count] = graph
        return graph

    def get_state(self) -> Json:
        domain = self._enforcement.unenforced.domain
        return [
            [domain.encode(graph) for graph in self._densest.values()],
            [[edge_count, group.tolist()] for edge_count, group in self._best_trials.values()],
        ]

    def set_state(self, state: Json, /) -> None:
        texts, trials = cast("list[Any]", state)
        graphs = map(self._enforcement.unenforced.domain.decode, texts)
        self._densest = {graph.vertex_count: graph for graph in graphs}
        self._best_trials = {
            len(group[0]): (edge_count, np.array(group, np.int64)) for edge_count, group in trials
        }
