"""How often, and how fast, the default search finds a whole known list.

    python tests/benchmarks/default_search.py [--seeds 10] [--first-seed 0] [--cap 60] [JOB ...]
    python tests/benchmarks/default_search.py --planted DRAW_SEED [--cap 60] [ORDER ...]
    python tests/benchmarks/default_search.py --estimates

A job has no budget unless it names one. The count and the cap only end the timing.
"""

import argparse
import time
from statistics import median

import networkx as nx
import numpy as np

import antichain
from antichain_classes import CompiledTest
from antichain_graphs import Graph, GraphDomain


@CompiledTest
def is_3_colourable(rows):
    """Backtrack over the vertices in an order that keeps each next to the earlier ones."""
    n = len(rows)
    order, weights = np.empty(n, np.int64), np.zeros(n, np.int64)
    for u in range(n):
        for v in range(n):
            weights[u] += rows[u] >> v & 1
    is_first = np.zeros(n, np.bool_)  # of its component, so that its colour is fixed
    for index in range(n):
        order[index] = np.argmax(weights)
        u = order[index]
        is_first[index], weights[u] = weights[u] < 64, -(1 << 20)
        for v in range(n):
            weights[v] += 64 * (rows[u] >> v & 1)
    colours, masks, index = np.full(n, -1), np.zeros(3, np.int64), 0
    while index < n:
        u = order[index]
        if colours[u] >= 0:
            if is_first[index]:
                return False
            masks[colours[u]] &= ~(1 << u)
        colour = colours[u] + 1
        while colour < 3 and masks[colour] & rows[u] != 0:
            colour += 1
        if colour < 3:
            masks[colour] |= 1 << u
            colours[u], index = colour, index + 1
        else:
            colours[u], index = -1, index - 1
    return True


def is_interval(graph):
    return nx.is_chordal(graph) and nx.is_at_free(graph)


INDUCED, TOPOLOGICAL = {"order": "induced-subgraph"}, {"order": "topological-minor"}
# The test, the count to reach, the largest size that counts, and the options.
JOBS = {
    "forest-pathwidth": ("intersection:forest+pathwidth:2", 11, 64, {}),
    "forest-treedepth": ("intersection:forest+treedepth:4", 137, 64, {}),
    "cubic-projective": ("intersection:max-degree:3+projective-plane", 7, 64, TOPOLOGICAL),
    "petersen": ("free-of:K3+petersen", 2, 64, {"order": "subgraph"}),
    "icosahedron": ("free-of:K5+K3,3+icosahedron", 3, 64, {}),
    "feedback": ("feedback-vertex-set:2", 27, 64, {}),
    "interval": (is_interval, 19, 10, INDUCED),
    "p5-free": (is_3_colourable, 12, 64, {**INDUCED, "within": "free-of:P5"}),
    "p6-free": (is_3_colourable, 80, 64, {**INDUCED, "within": "free-of:P6"}),
    "apex-outerplanar": ("apex:outerplanar", 57, 64, {}),
    "vertex-cover": ("vertex-cover:6", 260, 64, {}),
    "pathwidth": ("pathwidth:2", 110, 64, {}),
    "treedepth": ("treedepth:4", 1546, 64, {}),
    "apex": ("apex:planar", 396, 64, {"time": 120}),
    "treewidth": ("treewidth:4", 137, 64, {"time": 40}),
    "cubic-torus": ("genus:1", 206, 64, {**TOPOLOGICAL, "within": "max-degree:3", "time": 300}),
    "treedepth-subgraph": ("treedepth:4", 1718, 16, {"order": "subgraph", "time": 300}),
    "treedepth-induced": ("treedepth:4", 12204, 16, {**INDUCED, "time": 300}),
}
SMALL_PATTERNS = {
    "minor": "K4 K5 K3,3 K2,3 C5 K1,4 W4 K5-e C6 prism",
    "topological-minor": "K4 K5 K3,3 K2,3 C5 K1,4 W4 K1,5 K5-e prism",
    "subgraph": "K3 K4 C4 C5 K1,4 K2,3 K3,3 diamond K5 K1,5",
    "induced-subgraph": "K3 K4 C4 claw P4 P5 C5 2K2 diamond 3K1",
}


def measure_run(test, expected_count, max_size, options, seed, max_seconds):
    """Return the number found, the processor seconds, and the result."""
    start, sizes = time.process_time(), []
    if "time" in options:  # the budget counts processor seconds, which a busy machine cannot use up
        max_seconds, options = options["time"], {**options, "time": 10**6}

    def stop_if_finished(_):
        is_whole = sum(size <= max_size for size in sizes) >= expected_count
        if is_whole or time.process_time() - start > max_seconds:
            raise KeyboardInterrupt

    result = antichain.learn(
        test,
        seed=seed,
        on_found=lambda graph: sizes.append(graph.vertex_count),
        on_progress=stop_if_finished,
        **options,
    )
    return sum(size <= max_size for size in sizes), time.process_time() - start, result


def sample_large_pattern(order, small, rng):
    """Return a random connected graph that does not contain `small`."""

    def is_free(graph):
        return antichain.contains(small, graph, order=order).answer == "no"

    is_induced = order == "induced-subgraph"
    size = int(rng.integers(8, 11) if is_induced else rng.integers(10, 13))
    while True:
        graph, density = nx.empty_graph(1 if is_induced else size), rng.uniform(0.25, 0.7)
        edge_count, pairs = rng.integers(size + 1, 3 * size), list(nx.non_edges(graph))
        while len(graph) < size:
            larger = nx.union(graph, nx.empty_graph([len(graph)]))
            larger.add_edges_from((u, len(graph)) for u in graph if rng.random() < density)
            graph = larger if is_free(larger) else graph
        for index in rng.permutation(len(pairs)):
            graph.add_edge(*pairs[index])
            if graph.number_of_edges() > edge_count or not is_free(graph):
                graph.remove_edge(*pairs[index])
        if nx.is_connected(graph):
            return GraphDomain().encode(Graph.from_networkx(graph))


def print_row(name, expected_count, runs):
    counts, seconds, results = zip(*runs, strict=True)
    misses = [
        (count, result.stop, result.estimated_missing)
        for count, result in zip(counts, results, strict=True)
        if count < expected_count
    ]
    print(
        f"{name}: {len(runs) - len(misses)} of {len(runs)} reach {expected_count}, median "
        f"{median(seconds):.1f} s (max {max(seconds):.1f}), "
        f"{median(result.membership_queries for result in results):,.0f} queries; "
        f"(found, stop, estimate) of the others: {misses}",
        flush=True,
    )


def print_estimates():
    for name in ("apex-outerplanar", "vertex-cover", "pathwidth", "treedepth"):
        spec, total = JOBS[name][:2]
        for query_count in (100_000, 300_000, 900_000):
            result = antichain.learn(spec, queries=query_count)
            print(spec, query_count, total - len(result), result.estimated_missing, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--cap", type=float, default=300, help="processor seconds for a run")
    parser.add_argument("--planted", type=int, metavar="DRAW_SEED")
    parser.add_argument("--estimates", action="store_true", help="missing and estimated counts")
    arguments = parser.parse_args()
    if arguments.estimates:
        print_estimates()
        return
    if arguments.planted is None:
        for name in arguments.names or JOBS:
            seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
            runs = [measure_run(*JOBS[name], seed, arguments.cap) for seed in seeds]
            print_row(name, JOBS[name][1], runs)
        return
    for order in arguments.names or SMALL_PATTERNS:
        rng = np.random.default_rng(arguments.planted)
        specs = [
            f"free-of:{small}+{sample_large_pattern(order, small, rng)}"
            for small in SMALL_PATTERNS[order].split()
        ]
        runs = [measure_run(spec, 2, 64, {"order": order}, 0, arguments.cap) for spec in specs]
        print_row(order, 2, runs)
        print("  missed:", [spec for spec, run in zip(specs, runs, strict=True) if run[0] < 2])


if __name__ == "__main__":
    main()
