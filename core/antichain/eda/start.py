"""Reads and validates the elements that a search starts from."""

from collections.abc import Sequence

from attrs import evolve

from antichain.budget import Budget
from antichain.capabilities import get_options, has_capability
from antichain.errors import BudgetExhaustedError, InputError
from antichain.formatting import format_element
from antichain.io.sources import Record, read_records
from antichain.modelling import SamplerOptions, Space, SupportsDefaultSize
from antichain.protocols import Domain
from antichain.registry.discovery import load_registry
from antichain.registry.fingerprint import iter_fields


def read_start[T](source: object, domain: Domain[T]) -> list[Record[T]]:
    """Return the elements of `source`, or none if it is None."""
    if source is None:
        return []
    if not (records := list(read_records(source, domain))):
        raise InputError(f"start is empty: it must hold at least one {domain.name}")
    return records


def infer_sizes[T](space: Space[T], start: Sequence[Record[T]], sampler: object) -> Space[T]:
    """Return `space`. If it has no sizes, it takes that of a class or else those of `start`."""
    if space.sizes is not None:
        return space
    sizes = [
        membership.get_default_size()
        for membership in space.within
        if has_capability(membership, SupportsDefaultSize)
    ]
    if sizes:
        return evolve(space, sizes=range(min(sizes), min(sizes) + 1))
    if start and get_options(sampler, SamplerOptions).requires_sizes:
        sizes = space.get_sizes([record.element for record in start])
        return evolve(space, sizes=range(min(sizes), max(sizes) + 1))
    return space


def validate_start[T](start: Sequence[Record[T]], space: Space[T], budget: Budget) -> None:
    """Raise `InputError` for the first of `start` that is not in `space`."""
    if not start:
        return
    elements = [record.element for record in start]

    def create_error(index: int, reason: str) -> InputError:
        prefix = f"{start[index].location}: " if start[index].source else ""
        name = format_element(space.domain, elements[index])
        return InputError(f"{prefix}the start element {name} {reason}")

    if sizes := space.sizes:
        expected = f"size {sizes[0]}" if len(sizes) == 1 else f"sizes {sizes[0]} to {sizes[-1]}"
        expected += f" in steps of {sizes.step}" if sizes.step > 1 else ""
        for index, size in enumerate(space.get_sizes(elements)):
            if size not in sizes:
                raise create_error(index, f"has size {size}, but the search is for {expected}")
    for membership in space.within:
        name = _describe_class(membership)
        try:
            allowed = budget.call_interruptibly(
                evolve(space, within=(membership,)).allows, elements
            )
        except BudgetExhaustedError:
            raise InputError(f"the time ran out while testing start against {name}") from None
        if not allowed.all():
            raise create_error(int(allowed.argmin()), f"violates the constraint {name}")


def _describe_class(membership: object) -> str:
    """Return the spec of a registered class with its simple arguments, or a function's name."""
    values = [value for _, value, _ in iter_fields(membership)]
    if entry := load_registry().find_entry_of(type(membership)):
        arguments = values[0] if values and isinstance(values[0], tuple) else values[:1]
        texts = [str(argument) for argument in arguments if isinstance(argument, int | str)]
        return f"{entry.factory.name}:{'+'.join(texts)}".removesuffix(":")
    names = [value.__name__ for value in values if hasattr(value, "__name__")]
    return names[0] if names else f"{membership!r:.80}"
