"""The built-in `GraphFormat` components. `plugin.py` registers them in order of detection."""

import re
from collections.abc import Callable
from itertools import islice

from attrs import make_class

from antichain.plugin_api import TextFile
from antichain_graphs.formats import graph6
from antichain_graphs.formats.protocol import GraphFormat, ParsedGraphs
from antichain_graphs.formats.raw_graph import peek_content
from antichain_graphs.formats.readers import (
    adjacency_list,
    adjacency_matrix,
    binary_codes,
    counted_edges,
    dimacs,
    graph_table,
    literal,
    markup,
    names,
    upper_triangle,
)
from antichain_graphs.formats.readers.edge_list import parser, unsupported_formats

_EDGE_LIST_SUFFIXES = ".edges .edgelist .csv .tsv"


def _detect_never(file: TextFile) -> bool:
    return False


def _detect_graph6(file: TextFile) -> bool:
    # Decided by one line, so that a slow pipe is not kept waiting for more.
    first = next(peek_content(file), "")
    if file.suffix in (".csv", ".tsv") and first.isalpha():
        return False
    return bool(graph6.HEADER.match(first)) or (graph6.is_line(first) and not names.is_name(first))


def _detect_broken_graph6(file: TextFile) -> bool:
    """A single column of words cannot be an edge list; graph6 gives the more precise error."""
    sample = list(islice(peek_content(file), 20))
    is_one_column = not any(re.search(r"[\s,;]|[0-9]\|", text[1:]) for text in sample)
    return bool(sample) and is_one_column and not sample[0].isdigit()


def _detect_graphml(file: TextFile) -> bool:
    return bool(re.match(r"<(\?xml|graphml|!)", next(peek_content(file), "")))


def _detect_gml(file: TextFile) -> bool:
    return bool(re.search(r"(?m)^graph\s*\[", "\n".join(islice(peek_content(file), 20))))


def _detect_node_link(file: TextFile) -> bool:
    return not {"nodes", "links"}.isdisjoint(file.document or ())


def _read_edge_list(file: TextFile) -> ParsedGraphs:
    """Read an edge list. Every undetected file arrives here, so rule out other formats first."""
    if parser.is_declared_edge_list(file):
        # KONECT and Matrix Market files are often named .edges, and say so in a comment.
        if file.format_option is None and next(file.peek(), "").startswith("%"):
            unsupported_formats.check_supported(file)
        return parser.read(file)
    unsupported_formats.check_supported(file)
    if file.suffix not in _EDGE_LIST_SUFFIXES.split() and _detect_broken_graph6(file):
        return graph6.read(file)
    return parser.read(file)


def _define_format(
    name: str,
    suffixes: str,
    detect: Callable[[TextFile], bool],
    read: Callable[[TextFile], ParsedGraphs],
    **options: bool,
) -> type[GraphFormat]:
    """Return a component class. `suffixes` is space-separated; see `GraphFormatOptions`."""
    members: dict[str, object] = {
        "detect": staticmethod(detect),
        "read": staticmethod(read),
        **options,
    }
    members |= {"name": name, "suffixes": tuple(suffixes.split())}
    return make_class("BuiltinFormat", [], class_body=members, frozen=True)


PlanarCodeFormat = _define_format(
    "planar_code",
    ".pc .plc",
    binary_codes.detect_planar_code,
    binary_codes.read_planar_code,
    has_signature=True,
    is_binary=True,
)
MultiCodeFormat = _define_format(
    "multi_code",
    ".mc",
    binary_codes.detect_multi_code,
    binary_codes.read_multi_code,
    is_binary=True,
)
EdgeListFormat = _define_format(
    "edgelist", _EDGE_LIST_SUFFIXES, parser.is_converter_output, _read_edge_list
)
Graph6Format = _define_format(
    "graph6",
    ".g6 .s6 .d6 .sparse6 .graph6 .digraph6",
    _detect_graph6,
    graph6.read,
    has_signature=True,
)
UpperTriangleFormat = _define_format(
    "upper-triangle", "", upper_triangle.detect, upper_triangle.read
)
NodeLinkFormat = _define_format(
    "node-link", ".json", _detect_node_link, markup.read_node_link, has_signature=True
)
GraphmlFormat = _define_format(
    "graphml", ".graphml", _detect_graphml, markup.read_graphml, has_signature=True
)
DimacsFormat = _define_format(
    "dimacs", ".col .clq .dimacs .gr", dimacs.detect, dimacs.read, has_signature=True
)
GmlFormat = _define_format("gml", ".gml", _detect_gml, markup.read_gml, has_signature=True)
NamesFormat = _define_format("names", "", names.detect, names.read)
CountedEdgesFormat = _define_format(
    "counted-edges", "", counted_edges.detect_showg_edges, counted_edges.read_counted_edges
)
MatrixFormat = _define_format("matrix", ".mat", adjacency_matrix.detect, adjacency_matrix.read)
LiteralFormat = _define_format("literal", "", literal.detect, literal.read)
AdjacencyListFormat = _define_format(
    "adjacency-list", ".lst", adjacency_list.detect, adjacency_list.read_lists
)
TableFormat = _define_format("table", "", graph_table.detect, graph_table.read)
AdjlistFormat = _define_format("adjlist", ".adjlist", _detect_never, adjacency_list.read_adjlist)
MetisFormat = _define_format("metis", ".metis", _detect_never, counted_edges.read_metis)
