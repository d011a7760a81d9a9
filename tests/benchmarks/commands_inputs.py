"""The functions and files that `commands.py` runs on. None of them was used in tuning."""

import gzip
import json
import random
from functools import cache
from pathlib import Path

import networkx as nx
import numpy as np

# Lazy, because the timed commands import this file as user code.
lazy import antichain
lazy import antichain_graphs


def has_at_most_two_cycles(graph):
    return graph.number_of_edges() - len(graph) + nx.number_connected_components(graph) <= 2


def is_cograph(graph):
    if len(graph) < 4:
        return True
    parts = list(nx.connected_components(graph))
    parts = parts if len(parts) > 1 else list(nx.connected_components(nx.complement(graph)))
    return len(parts) > 1 and all(is_cograph(graph.subgraph(part).copy()) for part in parts)


def has_at_most_five_edges(graph):
    return graph.number_of_edges() <= 5


def has_no_aligned_triple(ones):
    return not any(index % 5 == 0 and {index + 1, index + 2} <= ones for index in ones)


def is_within_quota(vector):
    return vector[0] * vector[1] + 7 * vector[2] < 150


def compute_irregularity(graph):
    return sum(abs(graph.degree[u] - graph.degree[v]) for u, v in graph.edges())


def sum_sines(ones):
    return sum(np.sin(index) for index in ones)


def _write_graphs(name, graphs):
    antichain_graphs.write_graphs(graphs, path := Path(name))
    return path


@cache
def write_stream(count, compression=None):
    """Write `count` random graphs on 7 to 16 vertices. With `compression`, gzip half of them."""
    if compression:
        lines = write_stream(count).read_bytes().splitlines(keepends=True)
        (path := Path(f"half-{count}.g6.gz")).write_bytes(gzip.compress(b"".join(lines[::2])))
        return path
    rng = random.Random(count)
    graphs = [nx.gnm_random_graph(n := rng.randint(7, 16), n + 5, rng) for _ in range(2000)]
    lines = _write_graphs("some.g6", graphs).read_text().splitlines(keepends=True)
    (path := Path(f"stream-{count}.g6")).write_text("".join(rng.choices(lines, k=count)))
    return path


def encode_upper_triangle(matrix):
    digits = matrix[np.triu_indices(len(matrix), 1)]
    return f"{len(matrix)} {''.join(map(str, digits))}\n".encode()


def encode_literal(matrix):
    return f"{dict(enumerate(np.flatnonzero(row).tolist() for row in matrix))}\n".encode()


def encode_table(matrix):
    return f'{len(matrix)},"{[*map(tuple, np.argwhere(np.triu(matrix)).tolist())]}"\n'.encode()


def encode_matrix(matrix):
    return "".join(" ".join(map(str, row)) + "\n" for row in [*matrix.tolist(), []]).encode()


def encode_multi_code(matrix):
    rows = ([*np.flatnonzero(row) + 1, 0] for row in np.triu(matrix)[:-1])
    return bytes([len(matrix), *(entry for row in rows for entry in row)])


@cache
def write_layout(count, name):
    """Write `count` random graphs on 12 vertices with the function `encode_NAME`."""
    upper = np.triu(np.random.default_rng(count).random((count, 12, 12)) < 0.3, 1).astype(int)
    header = {"table": b"order,edges\n", "multi_code": b">>multi_code<<"}.get(name, b"")
    records = map(globals()[f"encode_{name}"], upper + upper.transpose(0, 2, 1))
    (path := Path(f"{name}-{count}.txt")).write_bytes(header + b"".join(records))
    return path


@cache
def write_learned(name):
    """Write the JSON of the minor obstructions of the class `name`."""
    result = antichain.learn(name, queries=20_000)
    (path := Path(f"{name.replace(':', '-')}.json")).write_text(json.dumps(result.to_json()))
    return path


@cache
def write_host(size, extension="s6"):
    """Write one small-world graph on `size` vertices."""
    graph = nx.connected_watts_strogatz_graph(size, 4, 0.2, seed=size)
    return _write_graphs(f"host-{size}.{extension}", [graph])


@cache
def write_cycles(count):
    """Write the cycles up to length `count`: the subgraph obstructions of forests."""
    return _write_graphs(f"cycles-{count}.s6", [nx.cycle_graph(n) for n in range(3, count + 1)])


@cache
def write_strings(count, width=60):
    """Write `count` random bit strings."""
    bits = np.random.default_rng(count).random((count, width)) < 0.3
    lines = np.column_stack([bits + ord("0"), np.full(count, ord("\n"))]).astype(np.uint8)
    (path := Path(f"strings-{count}.txt")).write_bytes(lines.tobytes())
    return path


@cache
def write_triples(count, width=60):
    """Write `count` strings with three ones."""
    rng = random.Random(count)
    sets = [rng.sample(range(width), 3) for _ in range(count)]
    lines = ["".join(str(int(index in ones)) for index in range(width)) + "\n" for ones in sets]
    (path := Path(f"triples-{count}.txt")).write_text("".join(dict.fromkeys(lines)))
    return path
