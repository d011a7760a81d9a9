"""Turns an argument into elements, for every command and API function.

An argument is a file, `-`, a name such as `K5`, an encoded element, an element or its view, a
learned result (or its JSON or run file), or a list or iterator of any of these.

`lenient=True` lets a domain drop, with a warning, what it cannot represent: for graphs, loops and
parallel edges. Pass it where that cannot change the answer, as for the host of a pattern.

A result that names its items is read by those names, never by index.
"""

import io
import json
import os
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import groupby, islice
from typing import Protocol, cast

from attrs import frozen

from antichain.batches import concatenate_batches, get_item_names, pack_elements
from antichain.capabilities import get_options, has_capability, validate_capabilities
from antichain.errors import InputError
from antichain.formatting import format_location
from antichain.io.protocols import SourceOptions, SupportsResultJson
from antichain.io.result_json import (
    ObstructionList,
    Provenance,
    merge_lists,
    merge_provenances,
    parse_best_element,
    parse_obstruction_list,
    parse_provenance,
)
from antichain.io.text_file import FormatOption, TextFile, open_text
from antichain.protocols import Domain, Order, PackedBatch, SupportsAdoption
from antichain.storage.run_file import is_run_file, read_run


@frozen
class Record[T]:
    """An element, with the metadata of its source.

    Attributes:
        element: The element.
        names: The user's names for vertex 0, 1, ...; None if they are these indices.
        source: The name of the file.
        line: The line number in the file.
        text: The element as it was written, if that is one line.
    """

    element: T
    names: Sequence[Hashable] | None = None
    source: str = ""
    line: int | None = None
    text: str | None = None

    @property
    def location(self) -> str:
        """The file and line, for a message."""
        return format_location(self.source, self.line)


@frozen
class Chunk[T]:
    """Consecutive elements of one source, in the domain's packed batch.

    Attributes:
        elements: The batch.
        source: The name of the file.
        lines: If known, the `Record.line` of each element.
        texts: If known, the `Record.text` of each element.
        names: If known, the `Record.names` of each element.
    """

    elements: Sequence[T]
    source: str = ""
    lines: Sequence[int] | None = None
    texts: Sequence[str] | None = None
    names: Sequence[Sequence[Hashable] | None] | None = None

    def __len__(self) -> int:
        return len(self.elements)

    def get_record(self, index: int) -> Record[T]:
        """Return the element at `index`, with its metadata."""
        return Record(
            self.elements[index],
            names=self.names[index] if self.names else None,
            source=self.source,
            line=self.lines[index] if self.lines else None,
            text=self.texts[index] if self.texts else None,
        )


class SupportsFileReading[T](Protocol):
    """A domain with file formats. Any other is read as one encoded element per line."""

    def read_file(self, file: TextFile, allow_simplification: bool, /) -> Iterator[Chunk[T]]:
        """Yield the elements in `file`. With `allow_simplification`, drop unsupported parts."""


class SupportsValueReading[T](Protocol):
    """A domain that reads names and foreign objects. Any other uses `decode` and `adopt`."""

    def read_value(self, value: object, allow_simplification: bool, /) -> Record[T]:
        """Return the element for `value`, or raise `ValueError`. See also `read_file`."""


class FormattedPath(str):
    """A path, or `-`, that carries its `--format` to wherever it is opened."""

    format_option: FormatOption


def apply_format[S](source: S, format_name: str | None, *, is_fallback: bool = False) -> S:
    """Return `source` with each file in it marked with `format_name` and `is_fallback`."""
    if format_name is None:
        return source
    if is_file(source):
        path = FormattedPath(os.fspath(cast("str", source)))
        path.format_option = FormatOption(format_name, is_fallback)
        return cast("S", path)
    if isinstance(source, list | tuple | set | frozenset | Iterator):
        items = (apply_format(item, format_name, is_fallback=is_fallback) for item in source)
        return cast("S", items if isinstance(source, Iterator) else list(items))
    return source


def read_chunks[T](
    source: object, domain: Domain[T], *, allow_simplification: bool = False
) -> Iterator[Chunk[T]]:
    """Yield the elements of `source` in non-empty batches. Files stream in constant memory."""
    if is_file(source):
        with open_source(source) as file:
            yield from read_file_chunks(file, domain, allow_simplification=allow_simplification)
    elif (obstructions := get_options(source, SourceOptions).obstructions) is not None:
        if read_provenance(source).items:
            obstructions = read_obstructions(source, domain).obstructions
        yield from read_chunks(
            list(obstructions), domain, allow_simplification=allow_simplification
        )
    elif has_capability(source, PackedBatch):
        if elements := cast("Sequence[T]", source):
            yield Chunk(elements)
    elif _is_collection(source, domain):
        for is_stored, items in groupby(cast("Iterable[object]", source), _is_stored_list):
            if is_stored:
                for item in items:
                    yield from read_chunks(item, domain, allow_simplification=allow_simplification)
            while records := [
                _read_value(item, domain, allow_simplification) for item in islice(items, 256)
            ]:
                elements = pack_elements(domain, [record.element for record in records])
                yield Chunk(elements, names=[record.names for record in records])
    else:
        record = _read_value(source, domain, allow_simplification)
        yield Chunk(pack_elements(domain, [record.element]), record.source, names=[record.names])


def read_records[T](
    source: object, domain: Domain[T], *, allow_simplification: bool = False
) -> Iterator[Record[T]]:
    """Yield the elements of `source` in `domain` one at a time, with their metadata."""
    for chunk in read_chunks(source, domain, allow_simplification=allow_simplification):
        yield from map(chunk.get_record, range(len(chunk)))


def read_all[T](
    source: object, domain: Domain[T], *, allow_simplification: bool = False
) -> Sequence[T]:
    """Return all elements of `source` in `domain`, as one batch."""
    return _concatenate_chunks(
        read_chunks(source, domain, allow_simplification=allow_simplification), domain
    )


def read_one[T](
    source: object, domain: Domain[T], *, allow_simplification: bool = False
) -> Record[T]:
    """Return the only element of `source`. Raise `InputError` if it has none or several."""
    if not is_file(source):
        return _read_value(source, domain, allow_simplification)
    records = list(
        islice(read_records(source, domain, allow_simplification=allow_simplification), 2)
    )
    if not records:
        raise InputError(f"{'standard input' if source == '-' else source} holds no {domain.name}")
    if len(records) > 1:
        raise InputError(
            f"{records[1].location}: a second {domain.name}, where exactly one is expected"
        )
    return records[0]


def read_obstructions[T](
    source: object, domain: Domain[T], *, allow_empty: bool = True
) -> ObstructionList[T]:
    """Return the elements of `source`, with a guarantee and an order if it is learned results.

    Without `allow_empty`, a file with no element is refused unless it is a learned result.
    """
    if is_file(source):
        with open_source(source) as file:
            if file.document and "obstructions" in file.document:
                return parse_obstruction_list(file.document, domain, file.name)
            chunks = list(read_file_chunks(file, domain))
            if not allow_empty and not any(_has_content(chunk, domain) for chunk in chunks):
                raise file.error(
                    None,
                    "it lists no obstruction (it is empty, or has only comments or a header); "
                    "for a class without obstructions, give the --json output of learn",
                )
            return ObstructionList(_concatenate_chunks(chunks, domain))
    if not is_result(source) and _is_collection(source, domain):
        lists: list[ObstructionList[T]] = []
        for is_stored, parts in groupby(cast("Iterable[object]", source), _is_stored_list):
            if is_stored:
                lists += (read_obstructions(p, domain, allow_empty=allow_empty) for p in parts)
            else:
                lists.append(ObstructionList(read_all(parts, domain)))
        return merge_lists(lists, domain)
    provenance = read_provenance(source)
    if provenance.items and has_capability(source, SupportsResultJson):
        return parse_obstruction_list(source.to_json(), domain, "the result")
    if provenance.items:
        raise InputError(f"{type(source).__name__} has named items, but lacks `to_json`")
    options, elements = get_options(source, SourceOptions), read_all(source, domain)
    return ObstructionList(elements, options.guarantee, provenance.order, options.is_closed)


def read_provenance(source: object) -> Provenance:
    """Return the order and items of `source`: results or their files. A pipe is not read."""
    if isinstance(source, list | tuple):
        return merge_provenances(
            [read_provenance(part) for part in source if _is_stored_list(part)]
        )
    if isinstance(source, TextFile):
        return parse_provenance(source.document or {}, source.name)
    if is_result(source):
        order = get_options(source, SourceOptions).order
        if isinstance(order, Order):
            return Provenance(order.name, tuple(get_item_names(order.domain)))
        return Provenance(order if isinstance(order, str) else None)
    if isinstance(source, str | os.PathLike) and os.path.isfile(source):
        with open_source(source) as file:
            return read_provenance(file)
    return Provenance()


def read_file_chunks[T](
    file: TextFile, domain: Domain[T], *, allow_simplification: bool = False
) -> Iterator[Chunk[T]]:
    """Yield the elements of `domain` in the open `file`."""
    validate_capabilities(domain, SupportsFileReading, SupportsValueReading)
    document = file.document or {}
    if "obstructions" in document:
        if elements := parse_obstruction_list(document, domain, file.name).obstructions:
            yield Chunk(elements, file.name)
    elif "best" in document:
        yield Chunk(parse_best_element(document, domain, file.name), file.name)
    elif has_capability(domain, SupportsFileReading[T]):
        yield from domain.read_file(file, allow_simplification)
    elif file.format_option:
        raise file.error(None, f"--format applies to graphs, not to the domain {domain.name}")
    else:
        yield from _read_encoded_lines(file, domain)


def open_source(source: object) -> AbstractContextManager[TextFile]:
    """Open the file `source` as text. A run file is read as the JSON of its result."""
    path = os.fspath(cast("str", source))
    if is_run_file(path):
        return nullcontext(TextFile(path, io.BytesIO(json.dumps(read_run(path)).encode())))
    return open_text(path, source.format_option if isinstance(source, FormattedPath) else None)


def is_file(source: object) -> bool:
    """Return whether `source` names a file or standard input."""
    if isinstance(source, FormattedPath):
        return True
    if isinstance(source, str):
        return source == "-" or (os.path.exists(source) and not os.path.isdir(source))
    return isinstance(source, os.PathLike)


def _is_stored_list(source: object) -> bool:
    """Return whether `source` is a file or a learned result."""
    return is_file(source) or is_result(source)


def is_result(source: object) -> bool:
    """Return whether `source` is a learned result in memory."""
    return get_options(source, SourceOptions).obstructions is not None


def _has_content[T](chunk: Chunk[T], domain: Domain[T]) -> bool:
    """Return False for the empty element that a header alone describes."""
    return bool(chunk.texts) or any(map(domain.size, chunk.elements))


def _read_encoded_lines[T](file: TextFile, domain: Domain[T]) -> Iterator[Chunk[T]]:
    for first, block in file.blocks():
        elements, numbers, texts = [], [], []
        for number, text in enumerate(map(str.strip, block), first):
            if text:
                try:
                    elements.append(domain.decode(text))
                except ValueError as error:
                    raise file.error(number, error) from None
                numbers.append(number)
                texts.append(text)
        if elements:
            yield Chunk(pack_elements(domain, elements), file.name, numbers, texts)


def _read_value[T](value: object, domain: Domain[T], allow_simplification: bool) -> Record[T]:
    try:
        if has_capability(domain, SupportsValueReading[T]):
            return domain.read_value(value, allow_simplification)
        if isinstance(value, str):
            return Record(domain.decode(value.strip()), text=value.strip())
        return Record(
            domain.adopt(value) if has_capability(domain, SupportsAdoption[T]) else cast("T", value)
        )
    except ValueError as error:
        if not isinstance(value, str):
            raise
        if re.search(r"/|\.\w+$", value):
            raise InputError(f"there is no file {value:.200}") from None
        raise InputError(f"{value!r:.80} is not a file, and {error}") from None


def _is_collection[T](source: object, domain: Domain[T]) -> bool:
    if not isinstance(source, tuple | set | frozenset):
        return isinstance(source, list | Iterator)
    # In some domains a tuple or a set is one element.
    try:
        domain.decode(domain.encode(_read_value(source, domain, False).element))
    except ValueError, TypeError, AttributeError:
        return True
    return False


def _concatenate_chunks[T](chunks: Iterable[Chunk[T]], domain: Domain[T]) -> Sequence[T]:
    return pack_elements(domain, concatenate_batches([chunk.elements for chunk in chunks]))
