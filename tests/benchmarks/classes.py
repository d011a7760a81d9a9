"""Time the built-in classes on the learner's queries, and compare them with other tools.

    python tests/benchmarks/classes.py [--peers PYTHON] [CLASS ...]

PYTHON is an interpreter with the packages that confirm.py lists, passagemath-tdlib,
passagemath-glpk and passagemath-polyhedra. Each peer answers a random sample
of the same queries, and every answer that differs from antichain's is counted.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import rustworkx

import antichain
from antichain.registry.specs import build_component
from antichain_classes import CompiledTest, Planar
from antichain_graphs import Graph, GraphBatch, GraphDomain, MinorOrder

CLASSES = [
    "planar",
    "outerplanar",
    "forest",
    "pseudoforest",
    "cactus",
    "treewidth:4",
    "pathwidth:2",
    "treedepth:4",
    "branchwidth:4",
    "vertex-cover:7",
    "feedback-vertex-set:3",
    "linkless",
    "projective-plane",
    "genus:1",
    "apex:outerplanar",
    "apex:planar",
]


class RecordingMembership:
    cheap = True

    def __init__(self, test):
        self.test, self.batches = test, []

    def members(self, graphs):
        self.batches.append(GraphBatch.from_graphs(graphs))
        return self.test.members(self.batches[-1])


def measure_seconds(function):
    """Return the median duration of three calls of `function`."""
    times = []
    for _ in range(3):
        started = time.perf_counter()
        function()
        times.append(time.perf_counter() - started)
    return float(np.median(times))


def run_planarg(graphs):
    """Return the answers of nauty's planarg and its seconds per graph, including start-up."""
    program = shutil.which("nauty-planarg") or shutil.which("planarg")
    if not program:
        return None
    lines = [GraphDomain().encode(graph) for graph in graphs]
    text = "".join(f"{line}\n" for line in lines)
    duration = measure_seconds(
        lambda: subprocess.run(
            [program, "-uq"], input=text, text=True, check=True, capture_output=True
        )
    )
    planar_process = subprocess.run(
        [program, "-q"], input=text, text=True, capture_output=True, check=True
    )
    planar = set(planar_process.stdout.split())
    return {
        "tool": "planarg",
        "seconds_per_graph": duration / len(lines),
        "answers": [x in planar for x in lines],
    }


def query_peer(python, spec, graphs):
    if spec == "planar":
        return run_planarg(graphs)
    script = Path(__file__).with_name("classes_peers.py")
    edges = json.dumps([graph.edges.tolist() for graph in graphs])
    process = subprocess.run(
        [python, script, spec], input=edges, text=True, stdout=subprocess.PIPE, check=True
    )
    return json.loads(process.stdout)


def benchmark_class(spec, queries, peers):
    recorder = RecordingMembership(test := build_component("class", spec))
    antichain.learn(recorder, order=MinorOrder(), queries=queries)
    queried_graphs = recorder.batches[0].concatenate(recorder.batches[1:])
    seconds_per_graph = measure_seconds(
        lambda: [test.members(batch) for batch in recorder.batches]
    ) / len(queried_graphs)
    row = f"| `{spec}` | {queried_graphs.sizes.mean():.0f} | {seconds_per_graph * 1e6:.2f} |"
    sample_size = 20_000 if spec in ("planar", "genus:1") else 2_000
    sample = queried_graphs.take(
        np.random.default_rng(0).permutation(len(queried_graphs))[:sample_size]
    )
    if peers and (peer := query_peer(peers, spec, sample)):
        peer_answers = np.array(peer["answers"])
        mismatch_count = (test.members(sample)[: len(peer_answers)] != peer_answers).sum()
        row += f" {peer['tool']} | {peer['seconds_per_graph'] * 1e6:,.1f} |"
        row += f" {len(peer_answers):,} | {mismatch_count} |"
    print(row, flush=True)


@CompiledTest
def has_no_triangle(rows):
    for u in range(len(rows)):
        for v in range(u):
            if rows[u] >> v & 1 and rows[u] & rows[v]:
                return False
    return True


def benchmark_compiled_test_and_grids():
    batch = GraphBatch.from_graphs(
        [Graph(12, nx.gnm_random_graph(12, 12, s).edges) for s in range(500)]
    )
    seconds = measure_seconds(partial(has_no_triangle.members, batch))
    print(f"CompiledTest: {seconds / len(batch) * 1e6:.2f} us")
    for side in (32, 141):
        grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side))
        grid_batch = GraphBatch.from_graphs([Graph(len(grid), grid.edges)])
        rustworkx_graph = rustworkx.networkx_converter(grid)
        seconds = measure_seconds(partial(Planar().members, grid_batch))
        peer_seconds = measure_seconds(partial(rustworkx.is_planar, rustworkx_graph))
        print(
            f"planar, grid of {len(grid):,} vertices: "
            f"{seconds * 1e3:.2f} ms, rustworkx {peer_seconds * 1e3:.2f} ms"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("classes", nargs="*", default=CLASSES)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--queries", type=int, default=100_000)
    arguments = parser.parse_args()
    print("| Class | Mean vertices | us | Peer | Peer's us | Compared | Differ |")
    for spec in arguments.classes:
        benchmark_class(spec, arguments.queries, arguments.peers)
    benchmark_compiled_test_and_grids()


if __name__ == "__main__":
    sys.exit(main())
