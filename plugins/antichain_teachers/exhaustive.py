"""Proves that no obstruction is missing up to a size."""

from collections.abc import Generator, Iterator
from typing import cast

import numpy as np
from attrs import field, frozen, validators

from antichain.plugin_api import (
    EnumeratorOptions,
    Guarantee,
    Hypothesis,
    InputError,
    Json,
    OrderOptions,
    Setting,
    SupportsCostEstimate,
    SupportsTaskRunner,
    descend_batch,
    get_options,
    has_capability,
    take_elements,
)
from antichain_teachers.enumeration import can_enumerate, create_enumerator
from antichain_teachers.size_bounds import EmptySizeDetector, get_reachable_bound

# Unless a size is given, exhaustion passes the order's `quick_size` only while the last frontier
# and the estimated cost of the next size are within these limits.
_MAX_CHEAP_FRONTIER, _MAX_EXPENSIVE_FRONTIER = 30_000, 300
# It stops even below `quick_size` after a frontier of this many elements, if the test is expensive.
_LARGE_FRONTIER = 2_000
_MAX_ESTIMATED_SECONDS = 1.0


@frozen
class ExhaustiveTeacher:
    """Queries the maximal elements of each size that the hypothesis accepts.

    If they are members, so is all that lies below them.

    Args:
        size: The size to reach; by default as far as is quick.
    """

    size: int | None = field(default=None, validator=validators.optional(validators.ge(0)))

    def start[T](self, setting: Setting[T], /) -> ExhaustiveOracle[T]:
        return ExhaustiveOracle(
            setting, get_reachable_bound(setting) if self.size is None else self.size
        )


class ExhaustiveOracle[T]:
    """One run of `ExhaustiveTeacher`."""

    minimal = True
    records_premises = True

    def __init__(self, setting: Setting[T], size: int | None) -> None:
        order, established_size = setting.order, setting.established.exhausted_to
        self._setting, self._is_default_size = setting, size is None
        self._target_size = get_options(order, OrderOptions).quick_size if size is None else size
        self._exhausted_size = -1 if established_size is None else established_size
        self._counterexamples: Iterator[T] | None = None
        self._detector = EmptySizeDetector(order)
        if self._is_default_size and not can_enumerate(order):
            self._target_size = -1
            return
        self._enumerator = enumerator = create_enumerator(order)
        max_size = get_options(enumerator, EnumeratorOptions).max_size
        if max_size is not None and self._target_size > max_size:
            raise InputError(f"{order.name} can be exhausted to size {max_size} at most")
        if has_capability(enumerator, SupportsTaskRunner):
            enumerator.set_task_runner(setting.task_runner)

    @property
    def guarantee(self) -> Guarantee:
        size = self._exhausted_size if self._exhausted_size >= 0 else None
        return Guarantee(exhausted_to=size).apply_size_bound(self._detector.bound)

    def counterexample(self, hypothesis: Hypothesis[T], /) -> T | None:
        self._counterexamples = self._counterexamples or self._exhaust_sizes(hypothesis)
        return next(self._counterexamples, None)

    def _exhaust_sizes(self, hypothesis: Hypothesis[T]) -> Iterator[T]:
        while self._exhausted_size < self._target_size:
            self._setting.checkpoint()
            previous_count = len(hypothesis)
            frontier_count = yield from self._scan_frontier(self._exhausted_size + 1, hypothesis)
            if len(hypothesis) == previous_count:
                self._exhausted_size += 1
                if self._is_default_size:
                    self._update_target_size(frontier_count)
                if self._exhausted_size == self._target_size:
                    self._setting.task_runner.delete_saved_chunks()

    def _update_target_size(self, frontier_count: int) -> None:
        """Stop after a large frontier. At the target, go on if the next size is cheap."""
        size, enumerator = self._exhausted_size, self._enumerator
        max_frontier = _MAX_CHEAP_FRONTIER if self._setting.cheap else _MAX_EXPENSIVE_FRONTIER
        if frontier_count > max(max_frontier, _LARGE_FRONTIER):
            self._target_size = size
        elif (
            size == self._target_size != get_options(enumerator, EnumeratorOptions).max_size
            and frontier_count <= max_frontier
            and has_capability(enumerator, SupportsCostEstimate)
            and enumerator.estimate_cost(size + 1) <= _MAX_ESTIMATED_SECONDS
        ):
            self._target_size += 1

    def _scan_frontier(self, size: int, hypothesis: Hypothesis[T]) -> Generator[T, None, int]:
        """Yield new obstructions from the frontier of `size`; return how many elements it saw.

        The pass ends early once most non-members descend to obstructions that are known by then.
        """
        setting, previous_count, seen_count, repeat_count = self._setting, len(hypothesis), 0, 0
        frontier = self._enumerator.frontier(size, list(hypothesis.obstructions))
        for batch in self._detector.observe_frontier(size, frontier):
            setting.budget.check()
            slice_size, seen_count = self._get_slice_size(seen_count), seen_count + len(batch)
            for start in range(0, len(batch), slice_size):
                elements = batch[start : start + slice_size]
                non_member_indices = np.flatnonzero(~setting.membership.members(elements))
                if not len(non_member_indices):
                    if len(hypothesis) == previous_count:
                        setting.record_premises(elements)  # any other pass is repeated
                    continue
                for group in np.array_split(non_member_indices, 1 if setting.cheap else 4):
                    starts, known = take_elements(elements, group), hypothesis.positions
                    for end in descend_batch(
                        setting.order, starts, setting.membership, setting.rng, known
                    ):
                        if end not in hypothesis:
                            yield end
                        elif len(hypothesis) == previous_count:
                            raise _make_enumerator_error(setting, end)
                        else:
                            repeat_count += 1
                    # A new pass costs time in proportion to the frontier; a descent costs queries.
                    if repeat_count > seen_count // (1 if setting.cheap else 32):
                        return seen_count
        return seen_count

    def _get_slice_size(self, seen_count: int) -> int:
        """Return how many elements to query at once. With workers, each slice is a barrier."""
        if self._setting.cheap:
            return 512
        worker_count = self._setting.task_runner.worker_count
        return 16 if worker_count == 1 else max(16 * worker_count, seen_count // 4)

    def state(self) -> Json:
        return [self._exhausted_size, self._target_size]

    def restore(self, state: Json, /) -> None:
        self._exhausted_size, self._target_size = cast("list[int]", state)


def _make_enumerator_error[T](setting: Setting[T], obstruction: T) -> InputError:
    return InputError(
        f"the survey of {setting.order.name} accepted an element above the obstruction "
        f"{setting.order.domain.encode(obstruction)}: it disagrees with the order's reductions"
    )
