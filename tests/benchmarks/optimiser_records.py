"""Times the default search to known counterexamples and records.

    python tests/benchmarks/optimiser_records.py [PATTERN] [--seeds N] [--first-seed N]
        [--time-fraction X]

The conjectures are given as plain functions of a networkx graph. Seconds are CPU time. A run ends
at the best known value, which the search does not otherwise use.
"""

import argparse
import math
import re
import sys
import time
from functools import partial
from statistics import median

import networkx as nx
import numpy as np

from antichain.eda.api import optimize


def score_wagner(graph):
    radius = np.linalg.eigvalsh(nx.to_numpy_array(graph))[-1]
    matching = len(nx.max_weight_matching(graph, maxcardinality=True))
    return math.sqrt(len(graph) - 1) + 1 - radius - matching


BOUNDS = {
    2: lambda d, m: 2 * m**2 / d,
    3: lambda d, m: m**2 / d + m,
    17: lambda d, m: (5 * d**4 + 11 * m**4) ** 0.25,
    29: lambda d, m: np.sqrt(m**2 + 3 * m**3 / d),
    31: lambda d, m: 4 * m**2 / (m + d),
}


def score_laplacian_bound(number, graph):
    adjacency = nx.to_numpy_array(graph)
    d = adjacency.sum(axis=1)
    m = adjacency @ d / d
    if number == 36:
        bound = max(2 * (m[u] ** 2 + m[v] ** 2) / (d[u] + d[v]) for u, v in graph.edges)
    else:
        bound = BOUNDS[number](d, m).max()
    return np.linalg.eigvalsh(np.diag(d) - adjacency)[-1] - bound


def make_conjecture_case(function, vertices, seconds):
    return function, {"vertices": vertices, "within": "connected", "target": 1e-6}, seconds


CASES = {"Wagner's 2.1": make_conjecture_case(score_wagner, 19, 10)}
for number, size in {2: 12, 3: 12, 17: 12, 29: 10, 31: 12, 36: 10}.items():
    CASES[f"Laplacian {number}"] = make_conjecture_case(
        partial(score_laplacian_bound, number), size, 60
    )
for spec, target in {
    "c4-free:20": 46,
    "c4-free:25": 63,
    "c4-free:30": 85,
    "c4-free:33": 96,
    "c4-free:36": 110,
    "c4-free:40": 127,
    "girth-5:20": 41,
    "girth-5:30": 76,
    "girth-5:40": 120,
    "girth-5:50": 175,
    "ramsey:17,clique=3,independent=6": 0,
    "ramsey:17,clique=4,independent=4": 0,
    "ramsey:22,clique=3,independent=7": 0,
    "golf:36,degree=3": 4_001_932,
    "golf:40,degree=5": 3_001_740,
    "golf:64,degree=8": 3_003_884,
    "golf:96,degree=3": 6_019_482,
}.items():
    CASES[spec] = spec, {"target": target}, 120 if spec.startswith("golf") else 60
for name, first_size, targets in (
    ("c4-free", 41, (132, 137, 142, 148, 154, 157, 163, 168, 174)),
    ("girth-5", 54, (185, 189, 193, 197, 202, 207, 212, 216, 220, 224, 230)),
):
    for size, target in enumerate(targets, first_size):
        CASES[f"{name}:{size}"] = f"{name}:{size}", {"target": target}, 120
for dimension, target in {6: 132, 7: 304}.items():
    settings = {"target": target, "within": f"subgraph-of:Q{dimension}"}
    CASES[f"C4-free subgraph of Q{dimension}"] = f"c4-free:{2**dimension}", settings, 120


class CpuTimeLimitReached(KeyboardInterrupt):
    """Ends a search as Ctrl-C would, when its CPU time exceeds the limit."""


def time_search(objective, settings, seconds, seed):
    started = time.process_time()

    def check_time_limit(_):
        if time.process_time() - started > seconds:
            raise CpuTimeLimitReached

    result = optimize(objective, calls=10**12, seed=seed, on_progress=check_time_limit, **settings)
    return time.process_time() - started if result.stop == "target" else math.inf, result


def benchmark_records(pattern, seeds, time_fraction):
    print("| Problem | Reached | Median seconds | Median calls | Median value |")
    print("|---" * 5 + "|")
    for name, (objective, settings, limit) in CASES.items():
        if re.search(pattern, name):
            optimize(objective, calls=100, **settings)
            runs = [time_search(objective, settings, limit * time_fraction, seed) for seed in seeds]
            seconds = median(seconds for seconds, _ in runs)
            cells = [
                f"`{name}`" if objective == name else name,
                f"{sum(result.stop == 'target' for _, result in runs)} of {len(seeds)}",
                f"{seconds:.2f}" if seconds < math.inf else f"over {limit * time_fraction:g}",
                f"{median(result.calls for _, result in runs):,.0f}",
                f"{median(round(result.value, 4) for _, result in runs):.8g}",
            ]
            print("| " + " | ".join(cells) + " |", flush=True)
            for _, result in runs:
                gain = (result.value - settings["target"]) * (-1 if result.minimize else 1)
                if gain >= 1:
                    print(f"{name} beaten: {result.to_json()}", file=sys.stderr)


def benchmark_hidden_targets(pattern, seeds):
    for density in (0.1, 0.3, 0.5, 0.7, 0.9):
        if re.search(pattern, name := f"hidden-target:{density}"):
            specs = [f"{name},instance={seed % 5}" for seed in range(seeds)]
            values = [optimize(s, calls=500_000, seed=seed).value for seed, s in enumerate(specs)]
            value_range = f"{min(values):.3f} to {max(values):.3f}"
            print(f"{name}: median {median(values):.3f}, from {value_range}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only names that match this")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument(
        "--time-fraction", type=float, default=1, help="of each problem's time limit"
    )
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    benchmark_records(arguments.pattern, seeds, arguments.time_fraction)
    benchmark_hidden_targets(arguments.pattern, arguments.seeds)
