"""Simulated annealing and tabu search, on the optimiser's own compiled moves and constraints.

Both start from the best of the same 24 random graphs as the optimiser, and pay nothing for a graph
that is isomorphic to one they have scored.
"""

import math
from itertools import product

import numpy as np

from antichain_graphs.algorithms.canonical_form import compute_canonical_keys
from antichain_graphs.compiled.random import create_rng_state
from antichain_graphs.graph import GraphBatch
from antichain_search.adaptive import moves
from antichain_search.adaptive.initial_population import sample_graphs
from antichain_search.adaptive.permutation_groups import (
    list_orbit_representatives,
    make_trivial_group,
)
from antichain_search.constrained_edits import DEGREE
from antichain_search.constraints import allocate_workspace
from antichain_search.enforcement import split_space

MOVE_SETS = {
    "flips": [moves.ADD, moves.REMOVE],
    "mixed": [moves.ADD, moves.REMOVE, moves.REPLACE, moves.REWIRE, moves.SWAP],
}


class SearchState:
    def __init__(self, task, calls, move_set, seed):
        self.task, self.calls, self.moves = task, calls, np.array(MOVE_SETS[move_set])
        self.rng = np.random.default_rng(seed)
        self.rng_state = create_rng_state(self.rng)
        self.enforcement = split_space(task.space)
        self.constraints, self.space = self.enforcement.constraints, self.enforcement.unenforced
        if self.constraints[DEGREE] >= 0:
            self.moves = np.array([moves.SWAP])
        self.size = task.space.sizes[0]
        self.group = make_trivial_group(self.size)
        self.pairs = list_orbit_representatives(self.group)
        self.values, self.lookup_count = {}, 0

    @property
    def progress(self):
        """From 0 to 1. Cache hits also count, so a search that only revisits graphs terminates."""
        return max(len(self.values) / self.calls, self.lookup_count / (5 * self.calls))

    def sample_start(self):
        sizes = np.full(24, self.size)
        graphs = sample_graphs(sizes, self.group, len(self.pairs), self.enforcement, self.rng)
        graphs = graphs.take(np.flatnonzero(self.space.allows(graphs)))
        values = self.score_graphs(graphs, compute_canonical_keys(graphs))
        return graphs.take(np.array([np.argmax(values)])), max(values)

    def sample_neighbours(self, graph, count):
        parents = graph.take(np.zeros(count, dtype=np.int64))
        children = GraphBatch(parents.rows.copy(), parents.sizes.copy())
        move_indices = self.moves[self.rng.integers(len(self.moves), size=count)]
        bounds = np.array([self.size, self.size, 0])
        context = (
            self.group,
            self.constraints,
            allocate_workspace(parents),
            len(self.pairs),
            bounds,
            self.rng_state,
        )
        moves.mutate_batch(parents.rows, children.rows, children.sizes, move_indices, *context)
        children = children.take(np.flatnonzero(move_indices != moves.FAILED))
        children = children.take(np.flatnonzero(self.space.allows(children)))
        self.lookup_count += 0.01
        return children, compute_canonical_keys(children)

    def score_graphs(self, graphs, keys):
        self.lookup_count += len(keys)
        new_indices = {key: index for index, key in enumerate(keys) if key not in self.values}
        new_indices = dict(list(new_indices.items())[: self.calls - len(self.values)])
        if new_indices:
            scores = self.task.scores(graphs.take(np.array(list(new_indices.values()))))
            self.values.update(zip(new_indices, scores.tolist(), strict=True))
        return [self.values.get(key, -math.inf) for key in keys]


def run_annealing(task, calls, seed, move_set, temperature):
    """Cools tenfold from `temperature` times the median loss of the latest proposals."""
    search = SearchState(task, calls, move_set, seed)
    graph, value = search.sample_start()
    losses = [0.0]
    while search.progress < 1:
        children, keys = search.sample_neighbours(graph, 3)
        median_loss = sorted(losses[-63:])[len(losses[-63:]) // 2]
        for index, key in enumerate(keys):
            child = children[index : index + 1]
            loss = value - search.score_graphs(child, [key])[0]
            if 1e-9 < loss < math.inf:
                losses.append(loss)
            if (
                loss
                <= temperature * median_loss * 0.1**search.progress * search.rng.exponential()
                + 1e-9
            ):
                graph, value = child, search.values[key]
                break
    return max(search.values.values())


def run_tabu_search(task, calls, seed, move_set, sample_size):
    """Moves to the best of a sample of neighbours that is not among the last 100 graphs visited.

    The sample is drawn five at a time, and ends early at an improvement.
    """
    search = SearchState(task, calls, move_set, seed)
    graph, value = search.sample_start()
    visited = []
    while search.progress < 1:
        best = (-math.inf, graph, None)
        for _ in range(sample_size // 5):
            children, keys = search.sample_neighbours(graph, 5)
            for index, score in enumerate(search.score_graphs(children, keys)):
                if score > best[0] and keys[index] not in visited:
                    best = (score, children[index : index + 1], keys[index])
            if best[0] > value:
                break
        if best[2] is not None:
            value, graph, visited = best[0], best[1], [*visited[-99:], best[2]]
    return max(search.values.values())


GRIDS = {
    run_annealing: list(product(MOVE_SETS, (0.03, 0.15, 0.6))),
    run_tabu_search: list(product(MOVE_SETS, (15, 50, 150))),
}


def run_tuned(method, task, calls, seeds):
    """The setting that does best on three separate tuning seeds, and its values on `seeds`."""
    is_regular = split_space(task.space).constraints[DEGREE] >= 0  # then only swaps apply
    setting = max(
        [setting for setting in GRIDS[method] if setting[0] == "mixed" or not is_regular],
        key=lambda setting: sum(method(task, calls, 1000 + seed, *setting) for seed in range(3)),
    )
    return setting, [method(task, calls, seed, *setting) for seed in seeds]
