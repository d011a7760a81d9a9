"""Chooses the order under which a list of elements is read."""

from typing import cast

from antichain.batches import get_item_names
from antichain.capabilities import get_options, has_capability
from antichain.io.protocols import SourceOptions
from antichain.io.sources import is_result, read_provenance
from antichain.protocols import Order, SupportsItemNames
from antichain.registry.resolution import find_default_name, resolve_order


def choose_order[T](source: object, given: Order[T] | str | None = None) -> Order[T]:
    """Return the order for `source`: `given`, or else that of `source`, or else the default.

    An order without item names takes those of `source`.
    """
    provenance = read_provenance(source)
    # The order object of a result has priority over its spec, since it may not be registered.
    parts = source if isinstance(source, list | tuple) else [source]
    results = (part for part in parts if is_result(part) and read_provenance(part) == provenance)
    result_order = cast("Order[T] | None", get_options(next(results, None), SourceOptions).order)
    order: Order[T] = resolve_order(
        given or result_order or provenance.order or find_default_name("order", "learn")
    )
    lacks_names = provenance.items and not get_item_names(order.domain)
    if lacks_names and has_capability(order, SupportsItemNames):
        return order.with_items(provenance.items)
    return order
