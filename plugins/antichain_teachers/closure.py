"""Searches whole neighbourhoods of the known obstructions, where the walk samples them."""

import logging
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
from attrs import define, field, frozen, validators

from antichain.plugin_api import (
    Guarantee,
    Hypothesis,
    InputError,
    Ints,
    Json,
    OrderOptions,
    Setting,
    SupportsDownwardSteps,
    SupportsNeighbourhoods,
    compute_keys,
    get_options,
    has_capability,
    pack_elements,
    take_elements,
)
from antichain_teachers.auxiliary_descent import descend_to_any_obstruction
from antichain_teachers.boundary import (
    drop_non_minimal,
    find_allowed_indices,
    identify_obstructions,
)

logger = logging.getLogger("antichain")

# The input of each edit is sliced to give about this many elements.
_CHEAP_BATCH_SIZE, _BATCH_SIZE = 100_000, 500
# A set of visited keys is cleared past this many.
_MAX_VISITED_COUNT = 2_000_000
# The signature filter is used once its estimated loss of obstructions is below this fraction.
_MAX_FILTER_LOSS = 0.002
# Beside that filter, a non-member is dropped unless this many random reductions are all members.
_PROBE_COUNT = 16


@frozen
class ClosureTeacher:
    """Descends from each non-member in the neighbourhoods of each obstruction, until none is new.

    It extends a list that `known` or an earlier teacher has started.

    Args:
        depth: How many of the domain's neighbourhoods to use, from the smallest; by default all.
    """

    depth: int | None = field(default=None, validator=validators.optional(validators.ge(1)))

    def start[T](self, setting: Setting[T], /) -> ClosureOracle[T]:
        domain = setting.order.domain
        if not has_capability(domain, SupportsNeighbourhoods[T]):
            raise InputError(
                f"the teacher closure needs neighbourhoods, and the {domain.name} domain has none"
            )
        return ClosureOracle(setting, domain, domain.neighbourhoods[: self.depth])


@define
class _Stage:
    """One edit of a neighbourhood."""

    edit: str
    input_count: int = 1
    visited_keys: set[bytes] = field(factory=set)


class _SignatureFilter:
    """Counts the obstructions that have each signature bit."""

    def __init__(self) -> None:
        self._obstruction_count, self._counts = 0, np.zeros(63, np.int64)

    def add_signatures(self, signatures: Ints) -> None:
        self._obstruction_count += len(signatures)
        self._counts += (signatures[:, None] >> np.arange(len(self._counts)) & 1).sum(axis=0)

    def get_rejected_mask(self) -> int:
        """Return the bits that no obstruction has, or 0 while more are likely to appear."""
        # Good and Turing: the bits that were seen once estimate the rate of new ones.
        if np.sum(self._counts == 1) + 1 > _MAX_FILTER_LOSS * self._obstruction_count:
            return 0
        return int(np.sum(1 << np.flatnonzero(self._counts == 0)))


class ClosureOracle[T]:
    """One run of `ClosureTeacher`. A neighbourhood waits until the smaller ones are finished."""

    minimal = True
    guarantee = Guarantee()
    records_premises = True  # it claims nothing, so it has none

    def __init__(
        self,
        setting: Setting[T],
        domain: SupportsNeighbourhoods[T],
        neighbourhoods: Sequence[Sequence[str]],
    ) -> None:
        self._setting, self._domain = setting, domain
        self._batch_size = _CHEAP_BATCH_SIZE if setting.cheap else _BATCH_SIZE
        self._stages = [[_Stage(edit) for edit in edits] for edits in neighbourhoods]
        # By neighbourhood: the obstructions that are finished, and those in its next round.
        self._finished_counts, self._parent_counts = (
            [0] * len(self._stages),
            [1] * len(self._stages),
        )
        self._filter, self._seen_count = _SignatureFilter(), 0
        self._counterexamples: Iterator[T] | None = None

    def counterexample(self, hypothesis: Hypothesis[T], /) -> T | None:
        self._counterexamples = self._counterexamples or self._search(hypothesis)
        return next(self._counterexamples, None)

    def _search(self, hypothesis: Hypothesis[T]) -> Iterator[T]:
        if not len(hypothesis):
            logger.warning(
                "The teacher closure has no obstruction to start from. Give it --known, or put "
                "--teacher exhaustive or --teacher walk before it."
            )
        while min(self._finished_counts) < len(hypothesis):
            self._setting.checkpoint()
            added = hypothesis.obstructions[self._seen_count :]
            self._filter.add_signatures(self._domain.compute_signatures(self._take_allowed(added)))
            self._seen_count = len(hypothesis)
            level = next(k for k, n in enumerate(self._finished_counts) if n < len(hypothesis))
            start, neighbour_count = self._finished_counts[level], 0
            parents = hypothesis.obstructions[start : start + self._parent_counts[level]]
            # The first neighbourhood is not filtered, so that it can reach new signatures.
            rejected_mask = self._filter.get_rejected_mask() if level else 0
            allowed, stages = self._take_allowed(parents), self._stages[level]
            for neighbours in self._generate_batches(allowed, stages, rejected_mask):
                neighbour_count += len(neighbours)
                yield from self._descend_from_non_members(
                    neighbours, hypothesis, uses_probes=rejected_mask != 0
                )
            self._finished_counts[level] += len(parents)
            self._parent_counts[level] = self._scale_input_count(len(parents), neighbour_count)

    def _scale_input_count(self, input_count: int, output_count: int) -> int:
        scaled_count = input_count * self._batch_size // max(1, output_count)
        return int(np.clip(scaled_count, 1, 2 * input_count))

    def _generate_batches(
        self, elements: Sequence[T], stages: Sequence[_Stage], rejected_mask: int
    ) -> Iterator[Sequence[T]]:
        """Yield the unvisited results of applying the edits of `stages` in turn to `elements`."""
        stage, *later_stages = stages
        while len(elements):
            self._setting.budget.check()
            inputs, elements = elements[: stage.input_count], elements[stage.input_count :]
            edited = self._domain.list_edited(inputs, stage.edit)
            if len(inputs) == stage.input_count:
                stage.input_count = self._scale_input_count(len(inputs), len(edited))
            if later_stages:
                edited = self._take_unvisited(edited, stage.visited_keys)
                yield from self._generate_batches(edited, later_stages, rejected_mask)
            else:
                is_kept = self._domain.compute_signatures(edited) & rejected_mask == 0
                edited = take_elements(edited, np.flatnonzero(is_kept))
                yield self._take_unvisited(edited, stage.visited_keys)

    def _take_allowed(self, elements: Sequence[T]) -> Sequence[T]:
        order, within = self._setting.order, self._setting.within
        elements = pack_elements(order.domain, elements)
        max_size = get_options(order, OrderOptions).size_bound
        return take_elements(elements, find_allowed_indices(order, within, elements, max_size))

    def _take_unvisited(self, elements: Sequence[T], visited_keys: set[bytes]) -> Sequence[T]:
        keys = compute_keys(self._setting.order.domain, elements)
        indices = {key: index for index, key in enumerate(keys) if key not in visited_keys}
        if len(visited_keys) > _MAX_VISITED_COUNT:
            visited_keys.clear()
        visited_keys.update(indices)
        return take_elements(elements, list(indices.values()))

    def _descend_from_non_members(
        self, elements: Sequence[T], hypothesis: Hypothesis[T], *, uses_probes: bool
    ) -> Iterator[T]:
        setting, order = self._setting, self._setting.order
        elements = self._take_allowed(elements)
        starts = take_elements(elements, np.flatnonzero(~setting.membership.members(elements)))
        if uses_probes and has_capability(order, SupportsDownwardSteps[T]):
            members = setting.membership.members
            starts = drop_non_minimal(order, members, starts, _PROBE_COUNT, setting.rng)
        minimal = descend_to_any_obstruction(setting, starts, hypothesis.positions)
        yield from identify_obstructions(order, minimal, hypothesis.positions)[1].values()

    def state(self) -> Json:
        return [[*self._finished_counts], [*self._parent_counts]]

    def restore(self, state: Json, /) -> None:
        self._finished_counts, self._parent_counts = cast("list[list[int]]", state)
