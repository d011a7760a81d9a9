"""Graphs as Python, Sage and Mathematica print them. They are parsed by `ast`, and never run."""

import ast
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain
from typing import Any
from warnings import catch_warnings

import numpy as np
from attrs import evolve, frozen

from antichain.plugin_api import InputError, TextFile
from antichain_graphs.formats.raw_graph import RawGraph, build_raw_graph, peek_content

# `ast` needs several hundred bytes for each character.
MAX_LITERAL_LENGTH = 1 << 22

_SCALAR_TYPES = (int, float, str)
_LITERAL_START = re.compile(
    r"(?:\w+\s*=\s*)?(?:(?:[\w.]*(?:Graph|Edge\w*View|Edge)|array)[(\[]|[(\[{])"
)
_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|#.*|\(\*.*?\*\)")
_FOREIGN_TOKEN = re.compile(
    rf"{_STRING}|(?P<edge><->|\\\[UndirectedEdge\]|\uf3d4)|(?P<arc>->|\\\[DirectedEdge\]|\uf3d5)"
    r"|(?P<gap>(?<=[0-9.\]])\s+(?=[0-9\[]))"
)
_PYTHON_TOKENS = {"edge": "|", "arc": ">>", "gap": ","}
_WRAPPER = re.compile(r"(Multi)?Edge(Data)?View|array|(np\.)?(int|str_)[0-9]*|frozenset|Integer")
_IGNORED_KEYWORDS = {"multiedges", "loops", "name", "immutable", "sparse", "weighted", "dtype"}
_COLUMN_NAMES = {"source", "target", "from", "to", "nodes", "vertices", "edges"}


@frozen
class _Edge:
    """`u <-> v` or `u -> v` in Mathematica."""

    ends: tuple[Any, Any]
    is_directed: bool


@frozen
class _Constructor:
    """`Graph(...)` or `Graph[...]`."""

    arguments: list[Any]
    is_directed: bool


def detect(file: TextFile) -> bool:
    first = next(peek_content(file), "")
    # `(0,0) (0,1)` is an edge between two names.
    return bool(_LITERAL_START.match(first)) and not re.match(r"\([^()]*\)\s+\(", first)


def read(file: TextFile) -> Iterator[RawGraph]:
    """One graph for each literal, unless each is only an edge or a row of a matrix."""
    rows: list[Any] = []
    line, has_graphs = None, False
    for line_number, text in _split_statements(file):
        try:
            value = _parse_value(text)
            is_row = isinstance(value, _Edge) or (
                isinstance(value, list | tuple) and len(value) > 1 and _is_scalar(value[0])
            )
            if has_graphs if is_row else rows:
                raise InputError("whole graphs are mixed with single edges or rows")
            if is_row:
                line = line or line_number
                rows.append(value)
                continue
            has_graphs, raw_graphs = True, _convert_graphs(value)
        except InputError as error:
            raise file.error(line_number, error) from None
        yield from (
            evolve(raw_graph, source=file.name, line=line_number) for raw_graph in raw_graphs
        )
    if rows:
        try:
            raw_graph = _convert_graph(rows)
        except InputError as error:
            raise file.error(line, error) from None
        yield evolve(raw_graph, source=file.name, line=line)


def parse_graph(text: str) -> RawGraph:
    """The graph in one literal."""
    return _convert_graph(_parse_value(text))


def _split_statements(file: TextFile) -> Iterator[tuple[int, str]]:
    """A statement ends with a line that closes all brackets and has no trailing comma."""
    parts: list[str] = []
    first = depth = length = 0
    for line_number, line in file.lines():
        text = _STRING_OR_COMMENT.sub(lambda match: match[1] or "", line).strip()
        if not text:
            continue
        first = first if parts else line_number
        parts.append(text)
        length += len(text)
        code = _STRING_OR_COMMENT.sub("", text)
        depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        if (depth <= 0 and not text.endswith(",")) or length > MAX_LITERAL_LENGTH:
            yield first, " ".join(parts)
            parts, depth, length = [], 0, 0
    if parts:
        yield first, " ".join(parts)


def _parse_value(text: str) -> Any:
    if len(text) > MAX_LITERAL_LENGTH:
        raise InputError(f"a literal may have at most {MAX_LITERAL_LENGTH:,} characters")
    text = re.sub(r"^\w+\s*=\s*", "", text.strip()).removesuffix(";")
    code = _FOREIGN_TOKEN.sub(
        lambda match: _PYTHON_TOKENS.get(match.lastgroup or "", match[0]), text
    )
    try:
        with catch_warnings(action="ignore"):  # they concern escapes in strings
            return _evaluate_node(ast.parse(code, mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError, TypeError) as error:
        raise InputError(
            f"{text!r:.60} is not a valid literal ({getattr(error, 'msg', error)}); "
            "if the brackets belong to vertex names, pass --format edgelist"
        ) from None


def _evaluate_node(node: ast.expr) -> Any:
    """Braces without keys give a list, as in Mathematica, and a symbol gives its name."""
    match node:
        case ast.Constant() if node.value is not Ellipsis:
            return node.value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
            return -value
        case ast.Name(name):
            return name
        case ast.Tuple(items):
            return tuple(map(_evaluate_node, items))
        case ast.List(items) | ast.Set(items):
            return list(map(_evaluate_node, items))
        case ast.Dict(keys, values) if None not in keys:
            result = {
                _evaluate_node(k): _evaluate_node(v) for k, v in zip(keys, values, strict=True) if k
            }
            if len(result) < len(keys):
                raise InputError("a key is repeated in the dictionary")
            return result
        case ast.BinOp(left, ast.BitOr() | ast.RShift() as operator, right):
            return _Edge(
                (_evaluate_node(left), _evaluate_node(right)), isinstance(operator, ast.RShift)
            )
        case ast.Subscript(ast.Name("UndirectedEdge" | "DirectedEdge" as name), ast.Tuple([u, v])):
            return _Edge((_evaluate_node(u), _evaluate_node(v)), name == "DirectedEdge")
        case ast.Subscript(ast.Name("Graph"), index):
            items = index.elts if isinstance(index, ast.Tuple) else [index]
            # Options such as `VertexLabels -> "Name"` concern the drawing.
            return _Constructor(
                [_evaluate_node(i) for i in items if not isinstance(i, ast.BinOp)], False
            )
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [argument], keywords) if all(
            keyword.arg in _IGNORED_KEYWORDS for keyword in keywords
        ):
            if name in ("Graph", "MultiGraph", "DiGraph", "MultiDiGraph"):
                return _Constructor([_evaluate_node(argument)], "Di" in name)
            if _WRAPPER.fullmatch(name):
                return _evaluate_node(argument)
    raise InputError(f"{ast.unparse(node)!r:.60} is not part of a graph literal")


def _is_scalar(value: Any) -> bool:
    return isinstance(value, _SCALAR_TYPES)


def _convert_graphs(value: Any) -> list[RawGraph]:
    """One graph, or each in a list of graphs."""
    if isinstance(value, tuple) and [type(item) for item in value] == [tuple, tuple]:
        raise InputError("two tuples may be two edges or the ends of one; enclose the edges in [ ]")

    def is_graph(item: Any) -> bool:
        return isinstance(item, dict | _Constructor) or (
            isinstance(item, list) and not any(map(_is_scalar, item))
        )

    if not (isinstance(value, list | tuple) and value and all(map(is_graph, value))):
        return [_convert_graph(value)]
    if all(isinstance(item, list) and len(item) == 2 for item in value):
        raise InputError("each item may be a graph or an edge; write one graph on each line")
    return list(map(_convert_graph, value))


def _convert_graph(value: Any) -> RawGraph:
    match value:
        case _Constructor([argument], is_directed):
            raw_graph = _convert_graph(argument)
            return (
                evolve(raw_graph, directed=True, allows_both_directions=False)
                if is_directed
                else raw_graph
            )
        case _Constructor([list() as vertices, list() as edges]):
            return _convert_edges(edges, vertices)
        case dict():
            return _convert_neighbours(value)
        case [list() as vertices, list() as edges] if not any(map(_is_scalar, edges)):
            return _convert_edges(edges, vertices)
        case [*rows] if len(rows) > 2 and all(_is_matrix_row(row, len(rows)) for row in rows):
            arcs = np.argwhere(np.array(rows))
            is_directed = bool((arcs[:, 0] != arcs[:, 1]).any())
            return RawGraph(len(rows), arcs, directed=is_directed, allows_both_directions=True)
        case [*edges]:
            return _convert_edges(edges)
    raise InputError(f"expected edges, a dictionary of neighbours or a matrix, not {value!r:.60}")


def _is_matrix_row(row: Any, size: int) -> bool:
    return isinstance(row, list | tuple) and len(row) == size and all(x in (0, 1) for x in row)


def _convert_vertex(value: Any) -> Hashable:
    if isinstance(value, _SCALAR_TYPES):
        return value
    if not isinstance(value, tuple):
        raise InputError(f"expected a vertex, not {value!r:.60}")
    return tuple(map(_convert_vertex, value))


def _convert_edges(items: Sequence[Any], vertices: Sequence[Any] = ()) -> RawGraph:
    labels: list[Any] = []
    pairs, is_directed = [], False
    for item in items:
        if isinstance(item, _Edge):
            ends = [tuple(end) if isinstance(end, list) else end for end in item.ends]
            is_directed |= item.is_directed
        elif isinstance(item, list | tuple) and len(item) in (2, 3):
            ends = list(item[:2])
            labels += item[2:]
        else:
            raise InputError(f"expected an edge as a pair of vertices, not {item!r:.60}")
        pairs.append((_convert_vertex(ends[0]), _convert_vertex(ends[1])))
    if len(labels) not in (0, len(pairs)):
        raise InputError("the items are neither all pairs nor all triples, so they are not edges")
    if _is_neighbour_table(items) or (labels and _are_vertex_triples(items)):
        raise InputError(
            "the items may be edges, faces or neighbour lists; write edges as pairs (u, v), "
            "or neighbours as a dictionary"
        )
    declared = [_convert_vertex(tuple(v) if isinstance(v, list) else v) for v in vertices]
    raw_graph = build_raw_graph(pairs, declared)
    has_weights = any(label not in (None, 1, {}) for label in labels)
    warnings = ("edge weights are ignored",) if has_weights else ()
    return evolve(raw_graph, directed=is_directed, warnings=warnings, allows_both_directions=True)


def _is_neighbour_table(items: Sequence[Any]) -> bool:
    """Whether list i holds the neighbours of vertex i, counted from 0 or from 1."""
    if len(items) < 4 or not all(isinstance(i, list) and all(map(_is_scalar, i)) for i in items):
        return False
    tables = ({(u, v) for u, row in enumerate(items, base) for v in row} for base in (0, 1))
    return any(all(u != v and (v, u) in arcs for u, v in arcs) for arcs in tables)


def _are_vertex_triples(items: Sequence[Any]) -> bool:
    """Whether the third entries are as likely to be vertices as weights."""
    if not all(isinstance(item[2], int | str) and item[2] not in item[:2] for item in items):
        return False
    return not {item[2] for item in items}.isdisjoint(end for item in items for end in item[:2])


def _are_column_names(keys: Sequence[Any], heads: set[Hashable]) -> bool:
    return all(isinstance(key, str) for key in keys) and (
        any(key.lower() in _COLUMN_NAMES for key in keys) or all(type(h) is int for h in heads)
    )


def _convert_neighbours(table: dict[Any, Any]) -> RawGraph:
    """As in Sage and networkx, an edge may be listed from one end or from both."""
    arcs: Counter[tuple[Hashable, Hashable]] = Counter()
    has_weights = False
    for vertex, neighbours in table.items():
        if not isinstance(neighbours, list | tuple | dict):
            raise InputError(f"expected the neighbours of {vertex!r:.60}, not {neighbours!r:.60}")
        arcs.update((_convert_vertex(vertex), _convert_vertex(other)) for other in neighbours)
        for data in neighbours.values() if isinstance(neighbours, dict) else ():
            if isinstance(data, list) or (isinstance(data, dict) and 0 in data):
                raise InputError(
                    "write a multigraph as a list of edges, not as nested dictionaries"
                )
            has_weights |= data not in (None, 1, {})
    heads = {head for _, head in arcs}
    if heads and heads.isdisjoint(table) and _are_column_names(list(table), heads):
        raise InputError("the keys are column names, not vertices; write the edges as pairs")
    edges: dict[frozenset[Hashable], list[tuple[Hashable, Hashable]]] = {}
    for arc, count in arcs.items():
        edges[frozenset(arc)] = [arc] * max(count, arcs[arc[::-1]])
    raw_graph = build_raw_graph(list(chain.from_iterable(edges.values())), list(table))
    return evolve(raw_graph, warnings=("edge weights are ignored",) if has_weights else ())
