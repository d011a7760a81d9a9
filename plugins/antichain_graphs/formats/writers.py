"""Writes graphs as graph6, sparse6, edge lists, CSV, DIMACS, PACE, GraphML and DOT."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal, cast, get_args
lazy from xml.sax.saxutils import quoteattr

import numpy as np

from antichain.plugin_api import (
    Chunk,
    Domain,
    InputError,
    Record,
    TextFile,
    escape_name,
    read_chunks,
)
from antichain_graphs.compiled.words import WORD_BITS
from antichain_graphs.formats import graph6
from antichain_graphs.formats.detection import parse_file, parse_value
from antichain_graphs.formats.graph_names import format_counts
from antichain_graphs.formats.raw_graph import RawGraph, WarningReporter
from antichain_graphs.graph import Graph, GraphBatch
from antichain_graphs.multigraph_batch import EDGES, MultigraphBatch

Format = Literal["graph6", "sparse6", "edgelist", "csv", "tsv", "dimacs", "pace", "graphml", "dot"]

_SYNONYMS = {
    "g6": "graph6",
    "s6": "sparse6",
    "edges": "edgelist",
    "col": "dimacs",
    "clq": "dimacs",
    "gr": "pace",
    "gv": "dot",
}
_GRAPHML_HEADER = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
)


class _RawGraphReader:
    """The reading methods of a domain, which keep loops, parallel edges and directions."""

    name = "graph"

    def decode(self, text: str, /) -> Graph | RawGraph:
        return graph6.decode_line(text)

    def read_value(self, value: object, allow_simplification: bool, /) -> Record[Graph | RawGraph]:
        return Record(parse_value(value))

    def read_file(
        self, file: TextFile, allow_simplification: bool, /
    ) -> Iterator[Chunk[Graph] | Chunk[RawGraph]]:
        return (part if isinstance(part, Chunk) else Chunk([part]) for part in parse_file(file))


def _are_small_graphs(elements: Sequence[object]) -> bool:
    """Return whether batching wastes no memory: a batch pads each graph to its largest."""
    return all(isinstance(each, Graph) and each.vertex_count <= WORD_BITS for each in elements)


def _read_parts(source: object) -> Iterator[GraphBatch | RawGraph]:
    for chunk in read_chunks(source, cast("Domain[Graph | RawGraph]", _RawGraphReader())):
        if isinstance(chunk.elements, GraphBatch):
            yield chunk.elements
        elif _are_small_graphs(chunk.elements):
            yield GraphBatch.from_graphs(cast("Sequence[Graph]", chunk.elements))
        else:
            yield from map(RawGraph.from_graph, chunk.elements)


def get_output_format(name: str) -> Format:
    """The format with this name or extension."""
    key = re.sub(r"[-_.]", "", name.lower())
    if (key := _SYNONYMS.get(key, key)) not in get_args(Format):
        raise InputError(f"cannot write {name!r}; choose from {', '.join(get_args(Format))}")
    return cast("Format", key)


def convert_graphs(source: object, to: Format, simplify: bool = False) -> Iterator[str]:
    """The text of the source's graphs in the format `to`, as a stream of strings.

    Loops and parallel edges stay, unless `simplify` drops them along with directions.
    """
    reporter, keeps_all_edges = WarningReporter(), to != "graph6" and not simplify
    parts = (
        part.apply_edge_rules(
            reporter,
            keep_loops=keeps_all_edges,
            keep_parallel_edges=keeps_all_edges,
            allow_simplification=simplify,
            drop_directions=simplify,
        )
        if isinstance(part, RawGraph)
        else part
        for part in _read_parts(source)
    )
    if to in ("graph6", "sparse6"):
        return map(_format_graph6 if to == "graph6" else _format_sparse6, parts)
    raw_graphs = (
        raw_graph
        for part in parts
        for raw_graph in ([part] if isinstance(part, RawGraph) else map(RawGraph.from_graph, part))
    )
    if to == "graphml":
        return _format_graphml(raw_graphs)
    if to in ("csv", "tsv"):
        return _format_table(raw_graphs, "," if to == "csv" else "\t")
    write = {
        "edgelist": _format_edge_list,
        "dimacs": _format_dimacs,
        "pace": _format_pace,
        "dot": _format_dot,
    }[to]
    return (write(raw_graph, number) for number, raw_graph in enumerate(raw_graphs, 1))


def _format_graph6(part: GraphBatch | RawGraph) -> str:
    if isinstance(part, RawGraph):
        part = GraphBatch.from_graphs([Graph(part.vertex_count, part.edges)])
    return graph6.encode_graph6_lines(part)


def _format_sparse6(part: GraphBatch | RawGraph) -> str:
    if isinstance(part, RawGraph):
        return graph6.encode_sparse6_line(part.vertex_count, part.edges)
    edge_batch = MultigraphBatch.from_graphs(part)
    is_present = np.arange(edge_batch.max_edge_count) < edge_batch.counts[:, EDGES, None]
    edges = (
        edge_batch.edges[:, : edge_batch.max_edge_count]
        .reshape(-1, 2)
        .compress(is_present.ravel(), axis=0)
    )
    return graph6.encode_sparse6_lines(part.sizes, edge_batch.counts[:, EDGES], edges)


def _format_names(raw_graph: RawGraph, quote: Callable[[str], str]) -> list[str]:
    names = [str(name) for name in raw_graph.names or range(raw_graph.vertex_count)]
    for name in names:
        if name != name.strip() or not re.fullmatch(
            r"[^\x00-\x1f\ud800-\udfff\ufffe\uffff]+", name
        ):
            raise InputError(f"the vertex name {name!r:.60} cannot be written; graph6 needs none")
    if len(set(names)) < len(names):
        raise InputError("two vertices have names with the same text; graph6 needs none")
    return [quote(name) for name in names]


def _format_edge_lines(raw_graph: RawGraph, names: Sequence[str], template: str) -> str:
    # Parallel edges that ran both ways would read back as one edge, listed from both ends.
    pairs = np.sort(raw_graph.edges).tolist()
    return "".join(template.format(names[u], names[v]) for u, v in pairs)


def _quote_name(name: str) -> str:
    is_unquoted = re.fullmatch(r"-?\w[\w.-]*", name)
    return name if is_unquoted else '"' + name.replace('"', '""') + '"'


def _format_isolated_lines(raw_graph: RawGraph, names: Sequence[str], template: str) -> str:
    isolated = np.setdiff1d(np.arange(raw_graph.vertex_count), raw_graph.edges)
    return "".join(template.format(names[vertex]) for vertex in isolated.tolist())


def _format_edge_list(raw_graph: RawGraph, number: int) -> str:
    names = _format_names(raw_graph, _quote_name)
    return (
        f"# graph {number}: {format_counts(raw_graph.vertex_count, len(raw_graph.edges))}\n"
        + _format_edge_lines(raw_graph, names, "{} {}\n")
        + _format_isolated_lines(raw_graph, names, "{}\n")
    )


def _format_table(raw_graphs: Iterator[RawGraph], separator: str) -> Iterator[str]:
    """One graph as rows under a header. An isolated vertex has an empty target."""
    first_graphs = list(islice(raw_graphs, 2))
    if len(first_graphs) > 1:
        raise InputError("a CSV or TSV file holds one graph; write several as .edges or .s6")
    for raw_graph in first_graphs:
        if raw_graph.vertex_count == 0:
            raise InputError("a CSV or TSV file needs a vertex; write this graph as .edges or .s6")
        names = _format_names(raw_graph, lambda name: _quote_name(escape_name(name)))
        header = f"source{separator}target\n"
        rows = _format_edge_lines(raw_graph, names, f"{{}}{separator}{{}}\n")
        # An edge between vertices named source and target must not read as a repeated header.
        rows = re.sub(f"(?m)^{header}", f"target{separator}source\n", rows)
        yield header + rows + _format_isolated_lines(raw_graph, names, f"{{}}{separator}\n")


def _format_numbered(raw_graph: RawGraph, problem: str, template: str) -> str:
    numbers = [str(vertex + 1) for vertex in range(raw_graph.vertex_count)]
    edges = _format_edge_lines(raw_graph, numbers, template)
    return f"p {problem} {raw_graph.vertex_count} {len(raw_graph.edges)}\n{edges}"


def _format_dimacs(raw_graph: RawGraph, _number: int) -> str:
    return _format_numbered(raw_graph, "edge", "e {} {}\n")


def _format_pace(raw_graph: RawGraph, _number: int) -> str:
    return _format_numbered(raw_graph, "tw", "{} {}\n")


def _format_dot_id(name: str) -> str:
    """In a quoted ID only the quotation mark is escaped, and backslashes stay as they are."""
    if not re.search(r'(?<!\\)(\\\\)*\\("|$)', name):
        return '"' + name.replace('"', r"\"") + '"'
    # An unpaired backslash would escape the quotation mark after it. An HTML string has no escapes.
    if "<" in name or ">" in name:
        raise InputError(f"DOT has no ID for the vertex name {name!r:.60}; GraphML has")
    return f"<{name}>"


def _format_dot_label(name: str) -> str:
    """The attribute list that displays the name: a label interprets backslashes and entities."""
    label = name.replace("\\", r"\\").replace("&", "&amp;")
    return "" if label == name else ' [label="' + label.replace('"', r"\"") + '"]'


def _format_dot(raw_graph: RawGraph, number: int) -> str:
    ids, labels = (
        _format_names(raw_graph, _format_dot_id),
        _format_names(raw_graph, _format_dot_label),
    )
    vertices = "".join(f"  {node}{label};\n" for node, label in zip(ids, labels, strict=True))
    edges = _format_edge_lines(raw_graph, ids, "  {} -- {};\n")
    return f"graph G{number} {{\n{vertices}{edges}}}\n"


def _format_graphml(raw_graphs: Iterable[RawGraph]) -> Iterator[str]:
    # Written here because networkx's writer holds a whole document of graphs in memory.
    header = _GRAPHML_HEADER
    for raw_graph in raw_graphs:
        names = _format_names(raw_graph, quoteattr)
        yield (
            f'{header}  <graph edgedefault="undirected">\n'
            + "".join(f"    <node id={name}/>\n" for name in names)
            + _format_edge_lines(raw_graph, names, "    <edge source={} target={}/>\n")
            + "  </graph>\n"
        )
        header = ""
    yield f"{header}</graphml>\n"
