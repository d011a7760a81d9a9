"""`contains` and `check`: search elements for a pattern, or for a list of obstructions."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, Literal, overload

import numpy as np
from attrs import field, frozen

from antichain.batches import take_elements
from antichain.budget import Budget
from antichain.containment import (
    NO_MATCH,
    Matcher,
    Matches,
    create_matcher,
    find_witness,
    validate_witness,
)
from antichain.errors import AntichainError, BudgetExhaustedError, InputError
from antichain.io.order_choice import choose_order
from antichain.io.sources import Chunk, Record, read_chunks, read_obstructions, read_one
from antichain.learner.result import Result
from antichain.protocols import Json, Order
from antichain.registry.discovery import Entry, load_registry
from antichain.registry.resolution import find_default_name, resolve_order
from antichain.teaching import Guarantee

# The order's JSON witness, with each vertex index replaced by the vertex's name.
type Witness = Hashable | Sequence[Witness] | Mapping[str, Witness]

# In `Matches.found`: the time limit for the element was reached.
UNKNOWN = -2

_TARGET_CHUNK_SECONDS = 0.1
_MAX_CHUNK_SIZE = 4096


@frozen
class Embedding[T]:
    """A `witness` that `pattern` is at or below `host` in `order`, for the hook `render_value`."""

    order: Order[T]
    pattern: T
    host: Record[T]
    witness: Json


@frozen
class Verdict:
    """Whether a host contains a pattern. `bool` of it raises `AntichainError` for "unknown".

    Attributes:
        answer: "yes", "no", or "unknown" if the time limit was reached.
        witness: For "yes", the proof, in the host's vertex names.
        pattern_names: The names of the pattern's vertices, if any, in the order of `witness`.
    """

    answer: Literal["yes", "no", "unknown"]
    witness: Witness = None
    pattern_names: Sequence[Hashable] | None = field(default=None, repr=False)
    _embedding: object = field(default=None, repr=False, eq=False)

    def _repr_html_(self) -> str | None:
        if self._embedding is None:
            return None
        return load_registry().render_value(self._embedding, "text/html")

    def __bool__(self) -> bool:
        if self.answer == "unknown":
            raise AntichainError("the time limit was reached, so `.answer` is unknown")
        return self.answer == "yes"


@frozen
class Outcome[T]:
    """The result of `check` for one element.

    Attributes:
        element: The element.
        answer: "obstructed", "clear", or "unknown" if the time limit was reached.
        member: Whether it is in the class. None for "unknown", and for "clear" beyond the
            guarantee of the list.
        obstruction: For "obstructed", the obstruction that it contains.
        witness: For "obstructed", the proof.
    """

    element: T
    answer: Literal["obstructed", "clear", "unknown"]
    member: bool | None
    obstruction: T | None = None
    witness: Witness = None


def contains[T](
    pattern: object, host: object, *, order: Order[T] | str | None = None, time: float | None = None
) -> Verdict:
    """Decide whether `pattern` is at or below `host`. A "yes" has a checked witness.

    Args:
        pattern: An element, a networkx graph, a name, an encoded string or a file.
        host: Likewise.
        order: An order or its spec; by default the default order of `learn`, the minor order.
        time: The time limit in seconds, after which the answer is "unknown". A "no" is exact.

    >>> contains("K5", "petersen").answer, contains("K6", "petersen").answer
    ('yes', 'no')
    """
    resolved_order = _resolve_order(order)
    domain = resolved_order.domain
    if isinstance(pattern, str) and isinstance(host, str) and pattern == host == "-":
        raise InputError("standard input can hold the pattern or the host, not both")
    pattern_record, host_record = (
        read_one(pattern, domain),
        read_one(host, domain, allow_simplification=True),
    )
    budget = Budget(time)
    try:
        witness = find_witness(resolved_order, pattern_record.element, host_record.element, budget)
    except BudgetExhaustedError:
        return Verdict("unknown")
    if witness is None:
        return Verdict("no")
    embedding = Embedding(resolved_order, pattern_record.element, host_record, witness)
    named_witness = _apply_vertex_names(witness, host_record.names)
    return Verdict("yes", named_witness, pattern_names=pattern_record.names, embedding=embedding)


@overload
def check[T](
    elements: object, against: object, *, order: Order[T], time: float | None = None
) -> Iterator[Outcome[T]]: ...
@overload
def check[T](
    elements: object, against: Result[T], *, order: str | None = None, time: float | None = None
) -> Iterator[Outcome[T]]: ...
@overload
def check(
    elements: object, against: object, *, order: str | None = None, time: float | None = None
) -> Iterator[Outcome[object]]: ...
def check(
    elements: object,
    against: object,
    *,
    order: Order[Any] | str | None = None,
    time: float | None = None,
) -> Iterator[Outcome[Any]]:
    """Search each of `elements` for obstructions, and yield the outcomes lazily.

    Args:
        elements: A file, an element in any form that `contains` takes, or an iterable of these.
        against: A list or file of obstructions, or a learned result or its JSON file, which
            supplies its order, items and guarantee. Several results must have the same order, and
            `Outcome.member` then refers to the intersection of their classes.
        order: An order or its spec; by default that of `against`, or else the minor order.
        time: The time limit in seconds for each element.

    >>> [outcome.answer for outcome in check(["petersen", "C7"], against=["K5", "K3,3"])]
    ['obstructed', 'clear']
    """
    checker: Checker[Any] = Checker(against, order, time)
    chunks = checker.match_chunks(elements)
    return (outcome for pair in chunks for outcome in checker.build_outcomes(*pair))


class Checker[T]:
    """Matches a stream of elements against a list of obstructions. See `check`."""

    def __init__(self, against: object, order: Order[T] | str | None, time: float | None) -> None:
        self._time_limit = Budget(time).seconds  # validates `time` before any input is read
        if isinstance(against, Iterator):  # it is read twice: for its order, then its elements
            against = list(against)
        self.order: Order[T] = choose_order(against, order)
        obstruction_list = read_obstructions(against, self.order.domain, allow_empty=False)
        obstruction_list.require_order(self.order.name)
        if not obstruction_list.is_closed:
            raise InputError(
                "the list was learned with --not-closed, so an element that contains one of its "
                "obstructions may still be a member; use `contains` to find them"
            )
        self.obstructions, guarantee = (
            list(obstruction_list.obstructions),
            obstruction_list.guarantee,
        )
        # A claim within a class says nothing of an element that may lie outside it.
        self.guarantee = Guarantee() if guarantee.within else guarantee
        self._matcher: Matcher[T] = create_matcher(self.order, obstruction_list.obstructions)

    def match_chunks(self, source: object) -> Iterator[tuple[Chunk[T], Matches]]:
        """Yield the chunks of `source` with their matches. Their size adapts to the search time."""
        size = 1
        for chunk in read_chunks(source, self.order.domain, allow_simplification=True):
            start = 0
            while start < len(chunk):
                subchunk, budget = _slice_chunk(chunk, start, size), Budget(self._time_limit)
                try:
                    matches = self._matcher(subchunk.elements, budget)
                except BudgetExhaustedError:
                    if len(subchunk) > 1:  # the time limit applies to each element
                        size = 1
                        continue
                    matches = Matches(np.array([UNKNOWN]), lambda _: None)
                is_fast = budget.elapsed < _TARGET_CHUNK_SECONDS
                size = min(2 * size, _MAX_CHUNK_SIZE) if is_fast else max(size // 4, 1)
                start += len(subchunk)
                yield subchunk, matches

    def build_outcomes(self, subchunk: Chunk[T], matches: Matches) -> Iterator[Outcome[T]]:
        """Yield the outcome for each element of `subchunk`, and validate each witness."""
        pattern_indices = matches.found.tolist()
        for index, (element, pattern_index) in enumerate(
            zip(subchunk.elements, pattern_indices, strict=True)
        ):
            if pattern_index == UNKNOWN:
                yield Outcome(element, "unknown", None)
            elif pattern_index == NO_MATCH:
                yield Outcome(element, "clear", self.is_guaranteed(element) or None)
            else:
                obstruction, witness = self.obstructions[pattern_index], matches.witness(index)
                validate_witness(self.order, obstruction, element, witness)
                named_witness = _apply_vertex_names(
                    witness, subchunk.names[index] if subchunk.names else None
                )
                yield Outcome(
                    element,
                    "obstructed",
                    member=False,
                    obstruction=obstruction,
                    witness=named_witness,
                )

    def is_guaranteed(self, element: T) -> bool:
        """Return whether the guarantee makes `element` a member if it is clear."""
        return self.guarantee.covers(self.order.domain.size(element))


def _slice_chunk[T](chunk: Chunk[T], start: int, size: int) -> Chunk[T]:
    if size >= len(chunk) and start == 0:
        return chunk
    span = slice(start, start + size)
    return Chunk(
        take_elements(chunk.elements, np.arange(start, min(start + size, len(chunk)))),
        source=chunk.source,
        lines=chunk.lines[span] if chunk.lines else None,
        texts=chunk.texts[span] if chunk.texts else None,
        names=chunk.names[span] if chunk.names else None,
    )


def _resolve_order[T](order: Order[T] | str | None) -> Order[T]:
    if order is None:
        order = find_default_name("order", "learn")
    if not isinstance(order, str):
        return resolve_order(order)
    return _build_cached_order(order, load_registry().entries.get(("order", order.split(":")[0])))


@cache
def _build_cached_order(spec: str, entry: Entry | None) -> Order[Any]:
    """`entry` is part of the cache key, because another plugin may later provide the name."""
    return resolve_order(spec)


def _apply_vertex_names(witness: Json, names: Sequence[Hashable] | None) -> Witness:
    if names is None or witness is None or isinstance(witness, bool | float | str):
        return witness
    if isinstance(witness, int):
        return names[witness]
    if isinstance(witness, dict):
        return {key: _apply_vertex_names(value, names) for key, value in witness.items()}
    return [
        names[subchunk] if type(subchunk) is int else _apply_vertex_names(subchunk, names)
        for subchunk in witness
    ]
