"""The class that a list of forbidden patterns defines."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, overload

import numpy as np
from attrs import field, frozen

from antichain.plugin_api import (
    NO_MATCH,
    Bools,
    Budget,
    InputError,
    Matcher,
    Membership,
    Order,
    build_component,
    check_active_budget,
    compute_keys,
    concatenate_batches,
    create_matcher,
    is_file,
    read_obstructions,
    read_provenance,
)
from antichain_classes.subclass_filter import SubclassFilter
from antichain_graphs import Graph, MinorOrder, TopologicalMinorOrder

_MINOR_ORDER: Order[Any] = MinorOrder()


@frozen
class _Unmatched[T]:
    """The elements in which `matcher` finds no pattern."""

    matcher: Matcher[T]

    def members(self, elements: Sequence[T], /) -> Bools:
        matches = self.matcher(elements, Budget(on_check=check_active_budget))
        is_free: Bools = matches.found == NO_MATCH
        return is_free


def _create_membership(order: Order[Any], patterns: Sequence[Any]) -> Membership[Any]:
    # A subclass of these orders may have other operations.
    if type(order) is MinorOrder or type(order) is TopologicalMinorOrder:
        return SubclassFilter(order, patterns)
    return _Unmatched(create_matcher(order, patterns))


def _normalize_sources(patterns: object) -> tuple[Any, ...]:
    return tuple(patterns) if isinstance(patterns, list | tuple | Iterator) else (patterns,)


@frozen(init=False)
class FreeOf[T]:
    """The graphs that contain none of the patterns under an order.

    Attributes:
        patterns: Graph names, graphs, files of graphs or learned results. A learned result, or its
            JSON file, keeps the order that it was learned under, and its items are matched by name.
        order: The containment order of the other patterns.

    >>> FreeOf(["K3"]).members([Graph(4, [(0, 1), (1, 2), (2, 3), (3, 0)])]).tolist()
    [False]
    """

    patterns: tuple[str, ...] = field(converter=_normalize_sources)
    order: Order[T] = _MINOR_ORDER
    # Built on construction, so that an invalid file is rejected early and workers read no file.
    _memberships: list[Membership[Any]] = field(init=False, factory=list, eq=False, repr=False)
    _patterns_by_order: dict[str, Sequence[T]] = field(
        init=False, factory=dict, eq=False, repr=False
    )

    example_arguments: ClassVar[str] = "K4"

    # The overloads let a type checker infer `Graph` from the default order.
    @overload
    def __init__(self: FreeOf[Graph], patterns: object) -> None: ...
    @overload
    def __init__(self, patterns: object, order: Order[T]) -> None: ...
    def __init__(self, patterns: object, order: Order[T] = _MINOR_ORDER) -> None:
        self.__attrs_init__(patterns, order)

    def __attrs_post_init__(self) -> None:
        sources_by_order: dict[str, list[str]] = {}
        for source in self.patterns:
            provenance = read_provenance(source)
            # Sets of named items are mapped to this order's items, whatever their count.
            name = self.order.name if provenance.items else provenance.order or self.order.name
            sources_by_order.setdefault(name, []).append(source)
        for name, sources in sources_by_order.items():
            order = self.order if name == self.order.name else build_component("order", name)
            if order.domain.name != self.order.domain.name:
                raise InputError(
                    f"patterns learned under {name} belong to the {order.domain.name} domain, "
                    f"not to the {self.order.domain.name} domain"
                )
            obstruction_lists = (
                read_obstructions(source, self.order.domain, allow_empty=False)
                for source in sources
            )
            patterns = concatenate_batches([parsed.obstructions for parsed in obstruction_lists])
            self._patterns_by_order[name] = patterns
            self._memberships.append(_create_membership(order, patterns))

    def get_forbidden_patterns(self) -> Mapping[str, Sequence[T]]:
        """Return the patterns by order name, so that a sampler can avoid them by construction."""
        return self._patterns_by_order

    def require_stated_order(self) -> None:
        """Raise `InputError` for a pattern file that states no order, if `order` is a default."""
        for source in self.patterns if self.order.domain.name == "graph" else ():
            if is_file(source) and read_provenance(source).order is None:
                raise InputError(
                    f"{source} does not say under which order its graphs are forbidden. Write "
                    f"free-of:{source},order=minor (which learn and check assume), or another "
                    f"order such as {self.order.name}"
                )

    @property
    def domains(self) -> tuple[str]:
        return (self.order.domain.name,)

    @property
    def fingerprint(self) -> tuple[object, ...]:
        """The keys of the patterns, since a pattern file may be edited between runs."""
        keys = (
            compute_keys(self.order.domain, patterns)
            for patterns in self._patterns_by_order.values()
        )
        return tuple(zip(self._patterns_by_order, map(frozenset, keys), strict=True))

    @property
    def compiled(self) -> bool:
        return self.order.name in ("minor", "topological-minor")

    @property
    def cheap(self) -> bool:
        return self.order.name in ("subgraph", "induced-subgraph")

    def members(self, elements: Sequence[T], /) -> Bools:
        """Return, for each of `elements`, whether it contains no pattern."""
        is_free = np.ones(len(elements), dtype=np.bool_)
        for membership in self._memberships:
            is_free &= membership.members(elements)
        return is_free
