"""Estimates the CPU time of exhausting 12 vertices in the minor order, from random samples.

python tests/benchmarks/exhaustion_estimate.py CLASS OBSTRUCTIONS.g6
"""

import sys
import time
from itertools import combinations
from pathlib import Path

import numpy as np

from antichain.io.sources import read_all
from antichain.registry.specs import build_component
from antichain_graphs import MinorOrder
from antichain_graphs.algorithms.graph_set import CanonicalGraphSet
from antichain_graphs.orders.simple import levels, mask_tables
from antichain_graphs.orders.simple.enumeration import to_batch
from antichain_graphs.orders.simple.extension_tables import (
    TableIndex,
    list_reduction_steps,
    select_masks,
)
from antichain_graphs.orders.simple.incremental_frontier import scan_parents
from antichain_graphs.orders.simple.small_forms import compute_forms, split_off_vertex

GRAPH_COUNTS = {10: 12_005_168, 11: 1_018_997_864, 12: 165_091_172_592}
COUNT_SAMPLE_SIZE, TIME_SAMPLE_SIZE = 40_000, 100
ORDER, RNG = MinorOrder(), np.random.default_rng(0)
TEST = build_component("class", sys.argv[1], ORDER)


def sample_graphs(n):
    """Return uniform labelled graphs. Most are asymmetric, so the classes are nearly uniform."""
    upper = np.triu(RNG.random((COUNT_SAMPLE_SIZE, n, n)) < 0.5, 1)
    return (upper | upper.transpose(0, 2, 1)) @ (1 << np.arange(n))


def are_members(graphs):
    return TEST.members(to_batch(graphs))


def has_edge(graphs, u, v):
    return graphs[:, u] >> v & 1 == 1


def contract_edge(graphs, u, v):
    graphs = graphs | (graphs >> v & 1) << u
    graphs[:, u] = (graphs[:, u] | graphs[:, v]) & ~(1 << u)
    return split_off_vertex(graphs, v)[0]


def list_distinct(parts):
    return CanonicalGraphSet.from_forms(compute_forms(np.concatenate(parts))).graphs


def list_smaller_reductions(graphs):
    n = graphs.shape[1]
    parts = [contract_edge(graphs[has_edge(graphs, *e)], *e) for e in combinations(range(n), 2)]
    return list_distinct(parts + [split_off_vertex(graphs, u)[0] for u in range(n)])


def list_edge_neighbours(graphs, adds_edge):
    parts = []
    for u, v in combinations(range(graphs.shape[1]), 2):
        parts.append(part := graphs[has_edge(graphs, u, v) != adds_edge])
        part[:, u] ^= 1 << v
        part[:, v] ^= 1 << u
    return list_distinct(parts)


def measure_seconds(task, *arguments):
    start_time = time.process_time()
    task(*arguments)
    return time.process_time() - start_time


def build_level(size):
    """Return the level of `size`, without excluding the obstructions of the next size."""
    obstructions = read_all(Path(sys.argv[2]), ORDER.domain)
    enumerator = ORDER.survey()
    list(enumerator._advance_level(size, [g for g in obstructions if g.vertex_count <= size]))
    return enumerator._level


def report_stage(name, count, seconds_each):
    hours = count * seconds_each / 3600
    print(
        f"{name}: {count:.2g} graphs at {seconds_each * 1e6:.0f} us, {hours:.2f} CPU h", flush=True
    )


counts, samples = {}, {}
for n in (10, 11):
    graphs = sample_graphs(n)[: COUNT_SAMPLE_SIZE // 4]
    members = graphs[are_members(graphs)]
    counts[n] = GRAPH_COUNTS[n] * len(members) / len(graphs)
    samples[n] = compute_forms(members[:TIME_SAMPLE_SIZE])
layer_share = np.bincount(np.bitwise_count(members).sum(axis=1, dtype=int)).max() / len(members)
print(f"largest layer on 11 vertices: {counts[11] * layer_share:.2g} graphs")

graphs = sample_graphs(12)
graphs = graphs[~are_members(graphs)]
for edge in combinations(range(12), 2):
    is_kept = ~has_edge(graphs, *edge)
    is_kept[~is_kept] = are_members(contract_edge(graphs[~is_kept], *edge))
    graphs = graphs[is_kept]
rejected_count = GRAPH_COUNTS[12] * len(graphs) / COUNT_SAMPLE_SIZE
print(f"locally accepted non-members on 12 vertices: {rejected_count:.2g} ({len(graphs)} sampled)")

# Only the tables that the samples read are built. They omit obstructions above 9 vertices.
table_arguments = list_reduction_steps(ORDER.operations, 10), *build_level(9).index


def build_index(graphs):
    return TableIndex.from_forms(graphs, levels.build_tables(*table_arguments, graphs))


graphs, sparser = samples[10], build_index(list_edge_neighbours(samples[10], adds_edge=False))
seconds = measure_seconds(levels.build_tables, *table_arguments, graphs)
tables = build_index(graphs).tables
seconds += measure_seconds(levels.find_rejected_supergraphs, *sparser, graphs, tables)
tables &= mask_tables.create_min_degree_tables(graphs)
seconds += measure_seconds(levels.list_extensions, graphs, tables)
report_stage("tables and extensions on 10 vertices", counts[10], seconds / len(graphs))

graphs, denser = samples[11], list_edge_neighbours(samples[11], adds_edge=True)
denser = denser[are_members(denser)]
smaller = build_index(list_distinct([list_smaller_reductions(each) for each in (graphs, denser)]))
steps, tables = (
    list_reduction_steps(ORDER.operations, 11),
    mask_tables.create_min_degree_tables(denser),
)
denser = TableIndex.from_forms(denser, select_masks(steps, smaller, denser, tables))
scan_arguments = list_reduction_steps(ORDER.operations, 11, adds_edges=True), *smaller, *denser
scan_parents(*scan_arguments, graphs[:1])  # fills the caches of the helper tables
report_stage(
    "scan on 11 vertices",
    counts[11],
    measure_seconds(scan_parents, *scan_arguments, graphs) / len(graphs),
)
