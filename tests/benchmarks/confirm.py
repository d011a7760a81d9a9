"""Confirm a list of minimal non-members with code that shares nothing with antichain.

    pip install networkx numba pynauty pycryptosat graph-genus \
        passagemath-graphs passagemath-planarity passagemath-cliquer
    python tests/benchmarks/confirm.py treewidth:4 obstructions.g6.gz --sample 1000

The classes are planar, outerplanar, pseudoforest, linkless, knotless-d4, projective-plane,
apex:CLASS, and with a bound K: genus, crosscap, treewidth, pathwidth, treedepth, branchwidth,
cutwidth, vertex-cover and feedback-vertex-set. Exit code 0 means that every graph is a non-member,
that every one-step reduction of it is a member, and that no two graphs are isomorphic. Otherwise it
prints the violations and exits with 1.
"""

import argparse
import gzip
import os
import random
import sys
from functools import partial
from itertools import batched, combinations, groupby
from pathlib import Path

import networkx as nx
import numpy as np
import pynauty
from confirm_knots import is_knotless_d4, is_linkless
from confirm_surfaces import are_crosscap_at_most, are_genus_at_most
from confirm_widths import (
    CUTWIDTH,
    PATHWIDTH,
    TREEWIDTH,
    are_treedepth_at_most,
    are_width_at_most,
    is_branchwidth_at_most,
)
from sage.all__sagemath_graphs import Graph

# A graph is its matrix of edge multiplicities. No class counts isolated vertices.
MAX_VERTEX_COUNT = 62
CHUNK_SIZE = 200


def list_edges(matrix):
    return np.argwhere(np.triu(matrix)).tolist()


def build_sage_graph(matrix):
    return Graph([range(len(matrix)), list_edges(matrix)], format="vertices_and_edges")


def is_planar(matrix):
    return build_sage_graph(matrix).is_planar()


def is_outerplanar(matrix):
    cone = np.pad(matrix, (0, 1), constant_values=1)
    cone[-1, -1] = 0
    return is_planar(cone)


def is_pseudoforest(matrix):
    graph = nx.from_numpy_array(matrix)
    return all(graph.subgraph(part).size() <= len(part) for part in nx.connected_components(graph))


def has_vertex_cover(k, matrix):
    return len(matrix) - build_sage_graph(np.triu(1 - matrix, 1)).clique_number() <= k


def is_forest_without(edges, deleted):
    parents = {}
    for u, v in edges:
        if u not in deleted and v not in deleted:
            while u in parents:
                u = parents[u]
            while v in parents:
                v = parents[v]
            if u == v:
                return False
            parents[u] = v
    return True


def sort_by_degree(matrix):
    return np.argsort(-matrix.sum(axis=1, dtype=int), kind="stable").tolist()


def has_feedback_vertex_set(k, matrix):
    edges, choices = list_edges(matrix), combinations(sort_by_degree(matrix), min(k, len(matrix)))
    return any(is_forest_without(edges, deleted) for deleted in choices)


def is_apex(test, matrix):
    subgraphs = (np.delete(np.delete(matrix, v, 0), v, 1) for v in sort_by_degree(matrix))
    return any(test(subgraph[np.newaxis])[0] for subgraph in subgraphs)


def vectorize_test(test):
    """Convert a test of one matrix, its last argument, to a test of an array of them."""
    return lambda *arguments: [test(*arguments[:-1], matrix) for matrix in arguments[-1]]


TESTS = {
    "planar": vectorize_test(is_planar),
    "outerplanar": vectorize_test(is_outerplanar),
    "pseudoforest": vectorize_test(is_pseudoforest),
    "linkless": vectorize_test(is_linkless),
    "knotless-d4": vectorize_test(is_knotless_d4),
    "projective-plane": partial(are_crosscap_at_most, 1),
}
BOUNDED_TESTS = {
    "genus": are_genus_at_most,
    "crosscap": are_crosscap_at_most,
    "treewidth": partial(are_width_at_most, TREEWIDTH),
    "pathwidth": partial(are_width_at_most, PATHWIDTH),
    "cutwidth": partial(are_width_at_most, CUTWIDTH),
    "treedepth": are_treedepth_at_most,
    "branchwidth": vectorize_test(is_branchwidth_at_most),
    "vertex-cover": vectorize_test(has_vertex_cover),
    "feedback-vertex-set": vectorize_test(has_feedback_vertex_set),
}


def create_batch_test(name):
    """Return a function from an array of matrices to their answers for the class `name`."""
    family, _, argument = name.partition(":")
    if name in TESTS:
        return TESTS[name]
    if family == "apex":
        return partial(vectorize_test(is_apex), create_batch_test(argument))
    if family in BOUNDED_TESTS and argument.isdecimal():
        return partial(BOUNDED_TESTS[family], int(argument))
    raise ValueError(f"no independent test for {name}")


def build_reductions(order, matrix):
    """Return `matrix` and then its one-step reductions, which keep their isolated vertices."""
    edges, degrees = np.argwhere(np.triu(matrix)), matrix.sum(axis=1)
    deletions = np.tile(matrix, (len(edges), 1, 1))
    add_edges(deletions, *edges.T, -1)
    if order == "immersion":  # lift the path u-v-w; a resulting loop is implied by a deletion
        u, v, w = np.nonzero(matrix[:, :, None] * matrix)
        u, v, w = u[u < w], v[u < w], w[u < w]
        others = np.tile(matrix, (len(u), 1, 1))
        for first, second, count in (u, v, -1), (v, w, -1), (u, w, 1):
            add_edges(others, first, second, count)
    else:
        is_contractible = (degrees[edges] == 2).any(axis=1) | (order == "minor")
        others, (u, v) = deletions[is_contractible], edges[is_contractible].T
        index = np.arange(len(others))
        others[index, u] = others[index, :, u] = others[index, u] | others[index, v]
        others[index, v] = others[index, :, v] = 0
    return np.concatenate([matrix[np.newaxis], deletions, others])


def add_edges(matrices, first, second, count):
    """Add `count` edges between `first[i]` and `second[i]` to matrix i."""
    matrices[np.arange(len(matrices)), first, second] += count
    matrices[np.arange(len(matrices)), second, first] += count


def read_lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        lines = (line.strip().rpartition("<<")[2] for line in file if not line.startswith("#"))
        return [line for line in lines if line]


def parse_matrix(line):
    """Return the matrix of a line of graph6 or sparse6."""
    size = ord(line.removeprefix(":")[0]) - 63
    if not 2 <= size <= MAX_VERTEX_COUNT:
        raise ValueError(f"{line} does not have 2 to {MAX_VERTEX_COUNT} vertices")
    if line.startswith(":"):
        return nx.to_numpy_array(nx.from_sparse6_bytes(line.encode()), range(size), dtype=np.int16)
    digits = np.frombuffer(line[1:].encode(), np.uint8) - 63
    bits = np.unpackbits(digits[:, None], axis=1)[:, 2:].ravel()
    matrix = np.zeros((size, size), np.int16)
    matrix[np.tri(size, k=-1, dtype=bool)] = bits[: size * (size - 1) // 2]
    return matrix + matrix.T


def compute_certificate(matrix):
    """Return nauty's certificate. A multigraph's parallel edges become vertices of a new colour."""
    size, neighbours, colours = len(matrix), {}, []
    for u, v in list_edges(matrix):
        neighbours.setdefault(u, []).append(v)
    vertex_count = size
    if matrix.max() > 1:
        for u, v in list_edges(matrix):
            for _ in range(matrix[u, v] - 1):
                neighbours[vertex_count], vertex_count = [u, v], vertex_count + 1
        colours = [set(range(size)), set(range(size, vertex_count))]
    graph = pynauty.Graph(vertex_count, adjacency_dict=neighbours, vertex_coloring=colours)
    return size, pynauty.certificate(graph)


def find_violations(test, order, graphs):
    """Yield a message for each (line, matrix) in `graphs` that is not a minimal non-member."""
    for _, group in groupby(sorted(graphs, key=get_size), get_size):
        for chunk in batched(group, CHUNK_SIZE):  # noqa: B911 - Python 3.12 has no `strict`
            families = [build_reductions(order, matrix) for _, matrix in chunk]
            ends = np.cumsum(list(map(len, families)))
            answers = np.split(np.asarray(test(np.concatenate(families))), ends[:-1])
            for (line, matrix), is_member in zip(chunk, answers, strict=True):
                if is_member[0]:
                    yield f"{line} is a member"
                elif not (is_member[1:].all() and matrix.any(axis=1).all()):
                    yield f"{line} is not minimal"


def get_size(graph):
    return len(graph[1])


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("name", metavar="CLASS")
    parser.add_argument("file", type=Path, help="graph6 or sparse6, gzipped if named *.gz")
    parser.add_argument(
        "--order",
        choices=["minor", "topological-minor", "immersion"],
        help="default: immersion for cutwidth, and otherwise minor",
    )
    parser.add_argument(
        "--confirmed",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="skip the graphs that are isomorphic to one in FILE; may repeat",
    )
    parser.add_argument("--sample", type=int, metavar="N", help="test N of the remaining graphs")
    parser.add_argument("--seed", type=int, default=0, help="the seed of the sample")
    arguments = parser.parse_args()
    is_cutwidth = arguments.name.startswith("cutwidth:")
    arguments.order = arguments.order or ("immersion" if is_cutwidth else "minor")
    if arguments.order == "immersion" and not is_cutwidth:
        parser.error("only cutwidth is supported under immersion")
    if arguments.sample is not None and arguments.sample < 1:
        parser.error("--sample must be at least 1")
    return arguments


def confirm_list(arguments):
    """Print the violations and a summary. Return the exit code."""
    test, lines = create_batch_test(arguments.name), read_lines(arguments.file)
    confirmed = {
        compute_certificate(parse_matrix(line))
        for path in arguments.confirmed
        for line in read_lines(path)
    }
    first_lines, graphs, violation_count = {}, [], 0
    for line in lines:
        matrix = parse_matrix(line)
        if matrix.trace() or (arguments.order != "immersion" and matrix.max() > 1):
            raise ValueError(f"{line} has a loop, or parallel edges under {arguments.order}")
        if (certificate := compute_certificate(matrix)) in first_lines:
            print(f"{line} is isomorphic to {first_lines[certificate]}", flush=True)
            violation_count += 1
        elif certificate not in confirmed:
            graphs.append((line, matrix))
        first_lines.setdefault(certificate, line)
    if arguments.sample is not None:
        graphs = random.Random(arguments.seed).sample(graphs, min(arguments.sample, len(graphs)))
    for violation in find_violations(test, arguments.order, graphs):
        print(violation, flush=True)
        violation_count += 1
    print(
        f"{len(lines):,} graphs, {len(confirmed & first_lines.keys()):,} already confirmed, "
        f"{len(graphs):,} tested, {violation_count:,} violations, {sum(os.times()[:4]):.1f} CPU s"
    )
    return 1 if violation_count or not lines else 0


def main():
    try:
        return confirm_list(parse_arguments())
    except (OSError, EOFError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
