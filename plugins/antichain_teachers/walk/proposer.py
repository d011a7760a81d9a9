"""Generates the walk's candidates: perturbed known obstructions, and random elements."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any, Self, cast

import numpy as np
from attrs import frozen
from numpy.random import Generator

from antichain.plugin_api import (
    Floats,
    Ints,
    Json,
    Order,
    SupportsGrowth,
    compute_sizes,
    concatenate_batches,
    has_capability,
    pack_elements,
    take_elements,
)
from antichain_teachers.boundary import NO_KNOWN_OBSTRUCTION
from antichain_teachers.walk.bandit import MoveBandit
from antichain_teachers.walk.growth_limit import GrowthLimit
from antichain_teachers.walk.moves import apply_moves, get_move_names
from antichain_teachers.walk.schedule import SearchCounters
from antichain_teachers.walk.size_bound import SizeBound

# Each move gives two arms: one drops a candidate that is a member, and one ascends from it. The
# last arm restarts from a random element.
_MOVE_ASCENT_STEPS = np.array([0, 6])
_RESTART_ASCENT_STEPS = 16
_MIN_GROWTH_SIZE, _MAX_GROWTH_SIZE, _GROWN_PER_SIZE = 12, 22, 100


@frozen
class CandidateBatch[T]:
    """Elements, each with the arm that made it and its parent (or `NO_KNOWN_OBSTRUCTION`)."""

    elements: Sequence[T]
    arm_indices: Ints
    parent_indices: Ints

    def take(self, indices: Ints) -> CandidateBatch[T]:
        elements = take_elements(self.elements, indices)
        return CandidateBatch(elements, self.arm_indices[indices], self.parent_indices[indices])

    @staticmethod
    def from_parts(parts: Sequence[CandidateBatch[T]]) -> CandidateBatch[T]:
        return CandidateBatch(
            concatenate_batches([part.elements for part in parts]),
            np.concatenate([part.arm_indices for part in parts]),
            np.concatenate([part.parent_indices for part in parts]),
        )


class CandidateProposer[T]:
    """The known obstructions and the bandit over them. Each worker gets a copy."""

    def __init__(self, order: Order[T], max_size: int | None) -> None:
        self.size_bound = SizeBound(order, max_size)
        self.obstructions: Sequence[T] = pack_elements(order.domain, [])
        self.sizes = np.zeros(0, dtype=np.int64)
        move_steps = np.tile(_MOVE_ASCENT_STEPS, len(get_move_names(order)))
        # The most upward steps that a candidate of each arm may take.
        self.max_steps = np.append(move_steps, _RESTART_ASCENT_STEPS)
        self.bandit = MoveBandit.create_empty(len(self.max_steps))
        self.counters, self.growth_limit = SearchCounters(), GrowthLimit()
        domain = order.domain
        shapes = domain.growth_shapes if has_capability(domain, SupportsGrowth[T]) else ()
        self.growth_bandit, self.can_grow = MoveBandit.create_empty(len(shapes)), len(shapes) > 0

    def add_obstructions(self, order: Order[T], obstructions: Sequence[T]) -> None:
        if obstructions:
            added = pack_elements(order.domain, obstructions)
            self.obstructions = concatenate_batches([self.obstructions, added])
            self.sizes = compute_sizes(order.domain, self.obstructions)
            if len(self.obstructions) > len(self.bandit.parent_counts):
                self.bandit.resize_counts(len(self.obstructions))
                self.growth_bandit.resize_counts(len(self.obstructions))
                self.counters.restart_stall()

    def propose_candidates(self, order: Order[T], count: int, rng: Generator) -> CandidateBatch[T]:
        """Return about `count` candidates."""
        restart_arm, is_eligible = len(self.max_steps) - 1, self.sizes <= self.size_bound.value
        arms = parent_indices = np.zeros(0, dtype=np.int64)
        parts = []
        if is_eligible.any() and restart_arm:
            arms = self.bandit.sample_arms(count, rng)
            arms = arms[arms != restart_arm]
            parent_indices = self.bandit.sample_parents(len(arms), is_eligible, rng)
            parents = take_elements(self.obstructions, parent_indices)
            partner_indices = rng.choice(np.flatnonzero(is_eligible), len(arms))
            partners = take_elements(self.obstructions, partner_indices)
            parts.append(
                apply_moves(order, parents, partners, arms // len(_MOVE_ASCENT_STEPS), rng)
            )
        max_size = min(self.size_bound.value, self._get_reference_size() + 2)
        sizes = rng.integers(max_size, size=count - len(arms)) + 1
        for size, size_count in zip(*np.unique(sizes, return_counts=True), strict=True):
            examples = order.domain.examples(int(size), int(size_count), rng)
            parts.append(pack_elements(order.domain, examples))
        elements = concatenate_batches(parts)
        padding = (0, len(elements) - len(arms))
        return CandidateBatch(
            elements,
            np.pad(arms, padding, constant_values=restart_arm),
            np.pad(parent_indices, padding, constant_values=NO_KNOWN_OBSTRUCTION),
        )

    def _get_reference_size(self) -> int:
        """Return the size of the largest obstruction, or a growing size if none is known."""
        if len(self.sizes):
            return int(self.sizes.max())
        return min(8 + self.counters.candidate_count // 16, self.size_bound.value)

    @property
    def max_query_size(self) -> int:
        """The largest size to ask about: many tests take exponential time."""
        size = self._get_reference_size()
        return min(self.size_bound.value, size + max(4, size // 2))

    def get_growth_sizes(self) -> tuple[int, int]:
        """Return the size to which dense elements may grow, and that for any element."""
        bound = self.size_bound
        max_size = bound.value if bound.looks_infinite(self.sizes) else bound.hard_limit
        max_size = min(max_size, max(self.growth_limit.value, self.max_query_size))
        # It rises slowly, so that a test is not asked hard questions before the easy ones.
        size = _MIN_GROWTH_SIZE + self.counters.grown_count // _GROWN_PER_SIZE
        size = max(min(size, _MAX_GROWTH_SIZE), self.max_query_size)
        return min(size, max_size), min(3 * size, max_size)

    def estimate_costs(self, order: Order[T], elements: Sequence[T]) -> Floats:
        """Return the cost of a query about each of `elements`, relative to one of size 10."""
        costs: Floats = np.maximum(compute_sizes(order.domain, elements) / 10, 1.0) ** 2
        return costs

    def get_most_visited_indices(self, count: int) -> Ints:
        """Return the indices of the `count` most visited obstructions."""
        ranking = np.argsort(-self.bandit.visit_counts, kind="stable")
        return ranking[:count]

    def record_results(
        self, candidates: CandidateBatch[T], indices: Ints, result_indices: Ints, costs: Floats
    ) -> Floats:
        """Record that `candidates` at `indices` reached `result_indices`; return all rewards."""
        arms, parents = candidates.arm_indices, candidates.parent_indices
        self.bandit.record_costs(arms, parents, costs)
        self.counters.candidate_count += len(costs)
        self.counters.walk_work += costs.sum() * max(self._get_reference_size() / 10, 1.0) ** 2 / 2
        rewards = np.zeros(len(costs))
        rewards[indices] = self.bandit.record_outcomes(
            arms[indices], parents[indices], result_indices
        )
        return rewards

    def record_growth(self, shapes: Ints, costs: Floats, owners: Ints, results: Ints) -> None:
        """Record the `costs` of grown elements, of which those at `owners` reached `results`."""
        no_parents = np.full(len(shapes), NO_KNOWN_OBSTRUCTION)
        self.growth_bandit.record_costs(shapes, no_parents, costs)
        self.growth_bandit.record_outcomes(shapes[owners], no_parents[owners], results)
        self.counters.growth_work += costs.sum()
        self.counters.grown_count += len(shapes)
        if (results == NO_KNOWN_OBSTRUCTION).any():
            self.counters.growth_work_at_find = self.counters.growth_work

    def merge_copies(self, copies: Sequence[Self]) -> None:
        """Add what `copies` of this proposer have recorded since they were made."""
        self.bandit.merge_copies([copy.bandit for copy in copies])
        self.growth_bandit.merge_copies([copy.growth_bandit for copy in copies])
        self.counters.merge_copies([copy.counters for copy in copies])
        self.growth_limit = min((copy.growth_limit for copy in copies), key=attrgetter("value"))

    def state(self) -> Json:
        return {
            "counters": self.counters.to_json(),
            "bandit": self.bandit.state(),
            "growth_bandit": self.growth_bandit.state(),
            "growth_limit": self.growth_limit.value,
            "size_bound": self.size_bound.state(),
        }

    def restore(self, state: Json, /) -> None:
        saved = cast("dict[str, Any]", state)
        self.counters = SearchCounters.from_json(saved["counters"])
        self.bandit.restore(saved["bandit"])
        self.growth_bandit.restore(saved["growth_bandit"])
        self.growth_limit.value = saved["growth_limit"]
        self.size_bound.restore(saved["size_bound"])
