"""Compares two lists of elements up to equivalence."""

from collections.abc import Sequence
from typing import Any, overload

from attrs import frozen

from antichain.batches import get_item_names, take_elements
from antichain.equivalence import compute_class_keys, is_quasi_order
from antichain.errors import InputError
from antichain.io.order_choice import choose_order
from antichain.io.result_json import Provenance
from antichain.io.sources import read_obstructions, read_provenance
from antichain.protocols import Json, Order
from antichain.registry.resolution import resolve_order


@frozen
class Comparison[T]:
    """Two lists, split into three. Each part keeps its source's sequence, and has no duplicates.

    Attributes:
        order: The order that defines equivalence.
        common: The elements of the first list that have an equivalent in the second.
        only_first: The other elements of the first list.
        only_second: The elements of the second list that have no equivalent in the first.
    """

    order: Order[T]
    common: Sequence[T]
    only_first: Sequence[T]
    only_second: Sequence[T]

    def to_json(self) -> dict[str, Json]:
        """Return the document that `antichain compare --json` prints."""
        encode = self.order.domain.encode
        document: dict[str, Json] = {
            "common": list(map(encode, self.common)),
            "only_first": list(map(encode, self.only_first)),
            "only_second": list(map(encode, self.only_second)),
        }
        if items := get_item_names(self.order.domain):
            document["items"] = list(items)
        return document


@overload
def compare[T](first: object, second: object, *, order: Order[T]) -> Comparison[T]: ...
@overload
def compare(first: object, second: object, *, order: str | None = None) -> Comparison[object]: ...
def compare(
    first: object, second: object, *, order: Order[Any] | str | None = None
) -> Comparison[Any]:
    """Return what two lists share and where they differ, up to equivalence (graph isomorphism).

    Args:
        first: A file, a run file, a result or a list.
        second: The same kinds of source.
        order: An `Order` or its spec; by default that of a result, or else the minor order.

    >>> comparison = compare(["K4", "C4"], ["K2,2", "K5", "K6"])
    >>> len(comparison.common), len(comparison.only_first), len(comparison.only_second)
    (1, 1, 2)
    """
    if all(isinstance(source, str) and source == "-" for source in (first, second)):
        raise InputError("only one of the two lists can be standard input")
    resolved_order = _choose_common_order(first, second, order)
    (first_elements, first_indices), (second_elements, second_indices) = (
        _read_indexed(source, resolved_order, is_order_given=order is not None)
        for source in (first, second)
    )
    return Comparison(
        resolved_order,
        take_elements(first_elements, [i for k, i in first_indices.items() if k in second_indices]),
        take_elements(first_elements, _list_unmatched(first_indices, second_indices)),
        take_elements(second_elements, _list_unmatched(second_indices, first_indices)),
    )


def _choose_common_order[T](
    first: object, second: object, given: Order[T] | str | None
) -> Order[T]:
    """Return `given`, or else the order of a result. Named items are those of both lists."""
    sources = [source for source in (first, second) if read_provenance(source).order]
    if named_sources := [source for source in sources if read_provenance(source).items]:
        parts = [s if isinstance(s, list | tuple) else [s] for s in named_sources]
        return choose_order([part for each in parts for part in each], given)
    return choose_order(sources[0] if sources else None, given)


def _read_indexed[T](
    source: object, order: Order[T], *, is_order_given: bool
) -> tuple[Sequence[T], dict[bytes, int]]:
    """Return the elements of `source`, and the index of the first element with each key."""
    if not is_order_given:
        _require_same_equivalence(read_provenance(source), order)
    listing = read_obstructions(source, order.domain)
    if not is_order_given:  # a pipe names its order only once it is read
        _require_same_equivalence(Provenance(listing.order, get_item_names(order.domain)), order)
    indices: dict[bytes, int] = {}
    for index, key in enumerate(compute_class_keys(order, listing.obstructions)):
        indices.setdefault(key, index)
    return listing.obstructions, indices


def _require_same_equivalence[T](provenance: Provenance, order: Order[T]) -> None:
    """Raise `InputError` if the order in `provenance` has another equivalence than `order`."""
    if provenance.items or provenance.order is None or provenance.order == order.name:
        return
    other_order: Order[Any] = resolve_order(provenance.order)
    if other_order.domain != order.domain or is_quasi_order(other_order) or is_quasi_order(order):
        raise InputError(
            f"a list was learned under {provenance.order}, whose elements or equivalence differ "
            f"from those of {order.name}; select one with --order"
        )


def _list_unmatched(indices: dict[bytes, int], other_indices: dict[bytes, int]) -> list[int]:
    return [index for key, index in indices.items() if key not in other_indices]
