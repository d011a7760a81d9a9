"""Adjacency matrices, with or without labels on their rows and columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

import numpy as np
from attrs import frozen

from antichain.plugin_api import Floats, InputError, TextFile
from antichain_graphs.formats.raw_graph import (
    SHOWG_TITLE,
    RawGraph,
    check_size,
    peek_content,
    read_content,
)
from antichain_graphs.formats.readers import dialect
from antichain_graphs.formats.readers.dialect import Line, Row

_BOOLEANS = {"true": "1", "false": "0", "": "0"}
# The column names that R and pandas generate for a matrix without any.
_DEFAULT_LABEL = re.compile(r"[VX]?([0-9]+)|\[,([0-9]+)\]")


@frozen
class _Layout:
    has_header: bool
    has_row_labels: bool


_UNLABELLED = _Layout(False, False)
_LAYOUTS = (_UNLABELLED, _Layout(True, True), _Layout(True, False), _Layout(False, True))


def detect(file: TextFile) -> bool:
    """Whether the first rows are those of a matrix, and not of edges with weights."""
    return _find_layout(file) is not None


def read(file: TextFile) -> Iterator[RawGraph]:
    """Square matrices, one after another."""
    layout = _find_layout(file)
    if layout is None:
        sample = _sample_rows(file)
        layout = next((each for each in _LAYOUTS if _parse_sample(sample, each).size), _UNLABELLED)
    rows = _split_rows(file, chain.from_iterable(read_content(file)))
    for first in rows:
        header = first[1] if layout.has_header else None
        row = next(rows, None) if layout.has_header else first
        if row is None:
            raise file.error(first[0], "no matrix follows this header")
        size = len(row[1]) - layout.has_row_labels
        body = chain([row], islice(rows, max(size - 1, 0)))
        yield _build_graph(file, first[0], size, body, header, layout)


def _split_rows(file: TextFile, lines: Iterable[Line]) -> Iterator[Row]:
    content = dialect.drop_titles(line for line in lines if not SHOWG_TITLE.fullmatch(line[1]))
    first_lines = list(islice(content, 2))
    # A line with the vertex count, which may precede a matrix, has no separator.
    first = next((text for _, text in first_lines if not text.isdigit()), "")
    unquoted = re.sub(r'"[^"]*"|\[,', "", first)
    separator = next(
        (candidate for candidate in "\t;," if candidate in unquoted), dialect.WHITESPACE
    )
    rows = chain(dialect.split_rows(file, chain(first_lines, content), separator), [(0, [""])])
    for (line_number, cells), (_, next_cells) in pairwise(rows):
        if cells == [str(len(next_cells) if len(next_cells) > 1 else len(next_cells[0]))]:
            continue
        if len(cells) == 1 and not cells[0].strip("01"):
            cells = list(cells[0])
        elif first.endswith(separator) and not cells[-1]:
            cells.pop()
        yield line_number, cells


def _parse_entries(cells: Sequence[str]) -> Floats:
    try:
        entries = np.array(cells, dtype=np.float64)
    except ValueError:
        entries = np.array([_BOOLEANS.get(cell.lower(), cell) for cell in cells], dtype=np.float64)
    if np.count_nonzero(np.isfinite(entries)) < len(entries):  # faster than `all` on a short row
        raise InputError("a matrix entry is not a finite number")
    return entries


def _sample_rows(file: TextFile) -> list[list[str]]:
    try:
        return [row for _, row in islice(_split_rows(file, enumerate(peek_content(file))), 5)]
    except InputError:
        return []


def _parse_sample(sample: Sequence[list[str]], layout: _Layout) -> Floats:
    """The first rows of the matrix under `layout`; empty if they do not fit it."""
    rows = [row[layout.has_row_labels :] for row in sample[layout.has_header :]]
    if not (size := len(rows[0]) if rows else 0):
        return np.empty((0, 0))
    labels = sample[0][-size:] if layout.has_header else range(size)
    row_labels = [row[0] for row in sample[layout.has_header :][:size] if layout.has_row_labels]
    are_distinct = len(set(labels)) == size and len(set(row_labels)) == len(row_labels)
    is_corner_empty = layout == _UNLABELLED and not rows[0][0]
    try:
        if are_distinct and len(rows) >= min(size, 4) and not is_corner_empty:
            return np.array([_parse_entries(row) for row in rows[: min(size, 4)]])
    except ValueError:
        pass
    return np.empty((0, 0))


def _find_layout(file: TextFile) -> _Layout | None:
    sample = _sample_rows(file)
    for layout in _LAYOUTS:
        entries = _parse_sample(sample, layout)
        corner, size = entries[:, : len(entries)], entries.shape[1]
        is_undirected = (corner == corner.T).all() and not corner.diagonal().any()
        is_binary = np.isin(entries, (0, 1)).all()
        row_labels = [row[0] for row in sample[1:]] if layout == _Layout(True, True) else []
        is_labelled = size > 1 and row_labels[:size] == sample[0][-size:][:4]
        # Two or three columns of other numbers are as likely to be edges.
        if (size > 2 and is_binary) or (is_undirected and (size > 3 or is_labelled)):
            return layout
    return None


def _build_graph(
    file: TextFile,
    first: int,
    size: int,
    rows: Iterable[Row],
    header: Sequence[str] | None,
    layout: _Layout,
) -> RawGraph:
    head_arrays, weight_arrays, row_lines, labels, edge_count = [], [], [], [], 0
    for vertex, (line_number, cells) in enumerate(rows):
        try:
            entries = _parse_entries(cells[layout.has_row_labels :])
            edge_count += int(np.count_nonzero(entries[vertex:]))
            check_size(size, edge_count)
        except ValueError as error:
            raise file.error(line_number, error) from None
        if len(entries) != size:
            raise file.error(line_number, f"this row has {len(entries)} entries, the first {size}")
        head_arrays.append(entries.nonzero()[0])
        weight_arrays.append(entries[head_arrays[-1]])
        row_lines.append(line_number)
        labels += cells[: layout.has_row_labels]
    if len(row_lines) != size or not size:
        raise file.error(first, f"the matrix has {size} columns but {len(row_lines)} rows")
    tails = np.arange(size).repeat(list(map(len, head_arrays)))
    edges = np.column_stack([tails, np.concatenate(head_arrays)])
    has_weights = (np.concatenate(weight_arrays) != 1).any()
    columns = list(header[-size:]) if header else []
    names = labels or columns
    if len(set(names)) != len(names) or (header and len(columns) != size):
        raise file.error(first, f"the matrix needs {size} distinct labels")
    if labels and set(columns) == set(labels):
        indices = {label: index for index, label in enumerate(labels)}
        edges[:, 1] = np.array([indices[label] for label in columns])[edges[:, 1]]
    elif labels and not all(map(_is_same_label, columns, labels, strict=False)):
        raise file.error(first, "the rows and the columns of the matrix have different labels")
    return RawGraph(
        size,
        edges,
        names or None,
        directed=bool((edges[:, 0] != edges[:, 1]).any()),
        warnings=("edge weights are ignored",) if has_weights else (),
        allows_both_directions=True,
        source=file.name,
        line=first,
        edge_lines=np.array(row_lines)[tails].tolist(),
    )


def _is_same_label(column: str, row: str) -> bool:
    """R replaces punctuation in a column name by dots; a row may have only its index."""
    return bool(_DEFAULT_LABEL.fullmatch(column) or row.isdigit()) or (
        column == re.sub(r"\W", ".", row)
    )
