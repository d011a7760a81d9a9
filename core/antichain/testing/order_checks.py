"""Checks for an `Order`. Each capability is compared with the closure of `reductions`.

The checks of moves and extensions also apply to a domain.
"""

import inspect
import json
from annotationlib import Format
from collections.abc import Callable, Iterator, Sequence, Sized
from enum import Enum
from itertools import islice, product
from typing import Any, Literal, get_args, get_origin, get_protocol_members

import numpy as np

from antichain.budget import Budget
from antichain.capabilities import has_capability
from antichain.containment import NO_MATCH, find_first_contained
from antichain.equivalence import find_representatives
from antichain.errors import AntichainError
from antichain.options import OrderOptions
from antichain.protocols import Ints, SupportsEquivalents
from antichain.testing.fixtures import (
    SIZES,
    CheckContext,
    Downsets,
    SinglePatternClass,
    create_rng,
    require_condition,
)


def _select_patterns(context: CheckContext[Any]) -> list[Any]:
    return context.elements[: len(context.elements) // 2 + 1]


def _iterate_pairs(context: CheckContext[Any]) -> Iterator[tuple[Any, Any, str, str]]:
    for pattern, host in product(_select_patterns(context), context.elements):
        yield pattern, host, context.domain.encode(pattern), context.domain.encode(host)


def check_reductions_shrink(order: Any, context: CheckContext[Any]) -> None:
    domain, downsets = context.domain, Downsets(order)
    for element in context.elements:
        text, reductions = domain.encode(element), order.reductions(element)
        require_condition(
            isinstance(reductions, Sized), "`reductions` must return a sequence, such as a list"
        )
        require_condition(
            domain.encode(element) == text, f"`reductions` changed {text}; work on a copy"
        )
        context.require_valid(reductions, len(reductions), "`reductions`")
        for smaller in reductions:
            require_condition(
                domain.size(smaller) <= domain.size(element),
                f"the reduction {domain.encode(smaller)} of {text} is larger than it; "
                "no reduction may raise `size`",
            )
        require_condition(
            downsets.compute_key(element) not in downsets.compute_strict_downset(element),
            f"reductions lead from {text} back to itself; leave out steps that change nothing",
        )


def check_equivalents_agree(order: Any, context: CheckContext[Any]) -> None:
    domain, downsets = context.domain, Downsets(order)
    for element in context.elements:
        others = list(find_representatives(order, [element]))
        if has_capability(order, SupportsEquivalents[Any]):
            others += order.list_equivalents(element)
        for other in others:
            texts = f"{domain.encode(element)} and {domain.encode(other)} are equivalent"
            require_condition(
                downsets.compute_key(other) == downsets.compute_key(element),
                f"{texts}, but have different representatives; equivalence must be symmetric",
            )
            require_condition(
                Downsets(order).compute_strict_downset(other)
                == downsets.compute_strict_downset(element),
                f"{texts}, but their reductions lead to different classes; `reductions` must "
                "cover all that lies below any equivalent element",
            )


def check_containment_agrees(order: Any, context: CheckContext[Any]) -> None:
    downsets = Downsets(order)
    for pattern, host, pattern_text, host_text in _iterate_pairs(context):
        expected = downsets.is_contained(pattern, host)
        answers = {
            "embed": order.embed(pattern, host, Budget()) is not None,
            "screen": find_first_contained(order, [pattern], [host])[0] != NO_MATCH,
        }
        for method, answer in answers.items():
            require_condition(
                answer == expected,
                f"`{method}` {'finds' if answer else 'misses'} {pattern_text} in {host_text}, but "
                f"reductions {'do' if expected else 'do not'} lead there; make the two agree",
            )


def check_witnesses_verify(order: Any, context: CheckContext[Any]) -> None:
    downsets, last_witnesses = Downsets(order), {}
    for pattern, host, pattern_text, host_text in _iterate_pairs(context):
        if (witness := order.embed(pattern, host, Budget())) is not None:
            last_witnesses[pattern_text] = witness = json.loads(json.dumps(witness))
            require_condition(
                order.is_witness(pattern, host, witness),
                f"`is_witness` rejects {witness}, which `embed` gave for {pattern_text} in "
                f"{host_text}; they must share one format, also after a JSON round trip",
            )
        elif pattern_text in last_witnesses and not downsets.is_contained(pattern, host):
            require_condition(
                not order.is_witness(pattern, host, last_witnesses[pattern_text]),
                f"`is_witness` accepts {last_witnesses[pattern_text]} although {pattern_text} "
                f"is not in {host_text}; check the witness against the host",
            )


def check_descents_end_minimal(order: Any, context: CheckContext[Any]) -> None:
    downsets = Downsets(order)
    for pattern in _select_patterns(context):
        starts = [host for host in context.elements if downsets.is_contained(pattern, host)]
        before = context.encode_all(starts)
        ends = order.descend(starts, SinglePatternClass(downsets, pattern), create_rng())
        require_condition(
            context.encode_all(starts) == before, "`descend` changed its starts; work on copies"
        )
        context.require_valid(ends, len(starts), "`descend`")
        for start, end in zip(before, ends, strict=True):
            require_condition(
                downsets.compute_key(end) == downsets.compute_key(pattern),
                f"with {context.domain.encode(pattern)} as the only obstruction, the descent from "
                f"{start} ends at {context.domain.encode(end)}; keep a reduction only if it is a "
                "non-member, and stop only when none is",
            )


def check_steps_go_up(order: Any, context: CheckContext[Any]) -> None:
    downsets, starts = Downsets(order), _select_patterns(context) * 3
    larger = order.step_up(starts, create_rng())
    context.require_valid(larger, len(starts), "`step_up`")
    for start, end in zip(starts, larger, strict=True):
        require_condition(
            downsets.is_contained(start, end),
            f"`step_up` takes {context.domain.encode(start)} to {context.domain.encode(end)}, "
            "which is not above it; undo a reduction, or return the element itself",
        )


def check_steps_go_down(order: Any, context: CheckContext[Any]) -> None:
    starts, key = context.elements, context.domain.key
    smaller = order.step_down(starts, create_rng())
    context.require_valid(smaller, len(starts), "`step_down`")
    for start, end in zip(starts, smaller, strict=True):
        require_condition(
            key(end) in map(key, [start, *order.reductions(start)]),
            f"`step_down` takes {context.domain.encode(start)} to {context.domain.encode(end)}; "
            "return one of its reductions, or the element itself",
        )


def check_moves_are_reproducible(component: Any, context: CheckContext[Any]) -> None:
    _require_reproducible_moves(
        component.moves,
        lambda parents, moves: component.perturb(parents, parents[::-1], moves, create_rng()),
        context,
    )


def _require_reproducible_moves[T](
    names: Sequence[str],
    apply_moves: Callable[[Sequence[T], Ints], Sequence[T]],
    context: CheckContext[T],
) -> None:
    parents = context.elements
    before = context.encode_all(parents)
    for move_index, move in enumerate(names):
        once, repeated = (apply_moves(parents, np.full(len(parents), move_index)) for _ in range(2))
        context.require_valid(once, len(parents), f"the move {move!r}")
        require_condition(
            context.encode_all(parents) == before, f"the move {move!r} changed a parent; copy it"
        )
        require_condition(
            context.encode_all(once) == context.encode_all(repeated),
            f"the move {move!r} differs under one seed; draw only from the `rng` that is passed in",
        )


def check_enumeration_is_complete(order: Any, context: CheckContext[Any]) -> None:
    domain, max_count = context.domain, 20_000
    for size in {domain.size(element) for element in context.elements}:
        listed = list(islice(order.elements(size), max_count))
        require_condition(
            all(domain.size(element) == size for element in listed),
            f"`elements({size})` yields another size; it must use the measure of `size`",
        )
        keys = set(map(domain.key, listed))
        for element in context.sample_examples([size], 30) if len(listed) < max_count else ():
            require_condition(
                domain.key(element) in keys,
                f"`elements({size})` leaves out {domain.encode(element)}; list every element, or "
                "the claim 'exhausted' will be false",
            )


def check_extensions_are_complete(component: Any, context: CheckContext[Any]) -> None:
    """`component` is a domain, or an order, in which only extensions above their origin count."""
    domain, max_parent_count = context.domain, 100
    downsets = None if component is domain else Downsets(component)
    level = {domain.key(element): element for element in component.list_initial_elements()}
    sizes = set(map(domain.size, level.values()))
    require_condition(
        len(sizes) == 1, f"`list_initial_elements` gave the sizes {sizes}; give only the smallest"
    )
    (initial_size,) = sizes
    for size in SIZES:
        if size > initial_size:
            parents, level = level.values(), {}
            for parent in parents:
                for extension in component.list_extensions([parent]):
                    require_condition(
                        domain.size(extension) == size,
                        f"the extension {domain.encode(extension)} of {domain.encode(parent)} "
                        f"does not have size {size}; each must be larger by 1",
                    )
                    key = domain.key(extension)
                    if key not in level and (
                        downsets is None or downsets.is_contained(parent, extension)
                    ):
                        level[key] = extension
        for element in context.sample_examples([size], 30):
            require_condition(
                domain.key(element) in level,
                f"{domain.encode(element)} is not initial, and extends no element"
                f"{' below it' if downsets else ''}; list every element, or the claim 'exhausted' "
                "will be false",
            )
        if len(level) > max_parent_count:
            return


def check_batch_reductions_agree(order: Any, context: CheckContext[Any]) -> None:
    elements, key = context.elements, context.domain.key
    reductions, owner_indices = order.reduce_batch(elements)
    actual = list(zip(np.asarray(owner_indices).tolist(), map(key, reductions), strict=True))
    expected = [
        (index, key(reduction))
        for index, element in enumerate(elements)
        for reduction in order.reductions(element)
    ]
    require_condition(
        set(actual) == set(expected) and np.all(np.diff(owner_indices) >= 0),
        "`reduce_batch` and `reductions` differ; return the reductions of each element in turn, "
        "with the index of that element",
    )


def check_upward_moves_are_reproducible(domain: Any, context: CheckContext[Any]) -> None:
    _require_reproducible_moves(
        domain.upward_moves,
        lambda parents, moves: domain.apply_upward_moves(parents, moves, create_rng()),
        context,
    )


def check_frontier_covers(order: Any, context: CheckContext[Any]) -> None:
    domain, downsets, pattern = context.domain, Downsets(order), _select_patterns(context)[-1]
    survey = order.survey()
    for size in range(5):
        covered = set()
        for element in (item for batch in survey.frontier(size, [pattern]) for item in batch):
            require_condition(
                not downsets.is_contained(pattern, element),
                f"the frontier holds {domain.encode(element)}, which is above the obstruction "
                f"{domain.encode(pattern)}; yield only what the hypothesis accepts",
            )
            covered |= {downsets.compute_key(element), *downsets.compute_strict_downset(element)}
        for element in context.sample_examples([size], 30):
            require_condition(
                downsets.compute_key(element) in covered or downsets.is_contained(pattern, element),
                f"nothing in the frontier of size {size} is at or above {domain.encode(element)}; "
                "cover every accepted element, or the claim 'exhausted' will be false",
            )


def check_inference_is_sound(order: Any, context: CheckContext[Any]) -> None:
    downsets = Downsets(order)
    for pattern in _select_patterns(context):
        test, asked = (
            SinglePatternClass(downsets, pattern),
            context.elements[::-2] + context.elements,
        )
        inferring = order.infer(test)
        for element in asked:
            require_condition(
                inferring.members([element])[0] == test.members([element])[0],
                f"with {context.domain.encode(pattern)} as the only obstruction, `infer` is "
                f"wrong on {context.domain.encode(element)}; "
                "infer only below members and above non-members",
            )


def _get_constructor_parameters(target: Callable[..., object]) -> dict[str, inspect.Parameter]:
    """Return the named parameters of `target`: an attrs class, a dataclass or any callable."""
    try:
        signature = inspect.signature(target, annotation_format=Format.FORWARDREF)
    except ValueError:  # a built-in type
        return {}
    return {
        name: parameter
        for name, parameter in signature.parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }


def _list_alternative_values(value: object, annotation: object) -> Sequence[object]:
    if get_origin(annotation) is Literal:
        return [choice for choice in get_args(annotation) if choice != value]
    match value:
        case bool():
            return [not value]
        case Enum():
            return [member for member in type(value) if member is not value]
        case int():
            return [value + 1, value - 1, value + 2]
        case float():
            return [value / 2, value + 1]
        case str() | tuple() if value:
            return [value[:-1], value * 2]
    return []


def check_name_has_parameters(order: Any, context: CheckContext[Any]) -> None:
    """Vary each constructor parameter: results and run files identify an order by its name."""
    parameters = _get_constructor_parameters(type(order))
    values = {name: getattr(order, name) for name in parameters if name in dir(order)}
    # Options only tune the search, and results store the item names in a field of their own.
    exempt_names = {*get_protocol_members(OrderOptions), "items"}
    for name in sorted(values.keys() - exempt_names):
        for value in _list_alternative_values(values[name], parameters[name].annotation):
            try:
                variant = type(order)(**values | {name: value})
            except AntichainError, TypeError, ValueError:
                continue
            require_condition(
                variant.name != order.name or getattr(variant, name) == values[name],
                f"`name` is {order.name!r} for both {name}={values[name]!r} and {name}={value!r}; "
                "make `name` a property that returns the spec with every parameter",
            )
