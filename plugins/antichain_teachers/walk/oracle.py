"""The walk: a local search from known obstructions, along the boundary of the class, to new ones.

It needs no containment test: a minimal non-member that is new is a counterexample by definition.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import ClassVar

import numpy as np
from attrs import field, frozen, validators
from numpy.random import Generator

from antichain.plugin_api import (
    Budget,
    BudgetExhaustedError,
    CountingMembership,
    Guarantee,
    Hypothesis,
    Json,
    SearchStatus,
    Setting,
    WorkerContext,
    confine_test,
    pack_elements,
    take_elements,
)
from antichain_teachers.auxiliary_descent import descend_to_any_obstruction
from antichain_teachers.boundary import (
    NO_KNOWN_OBSTRUCTION,
    ascend_to_non_members,
    find_known_obstructions,
    has_bounded_search,
    identify_obstructions,
)
from antichain_teachers.walk.growth_search import GrowthRound
from antichain_teachers.walk.proposer import CandidateProposer
from antichain_teachers.walk.stopping import StoppingRule
from antichain_teachers.walk.symmetric_search import can_search_symmetric, run_symmetric_round

# The cost of a descent, in upward steps.
_DESCENT_COST = 20
# The rounds of a cheap test grow with the list, up to this many candidates.
_MAX_ROUND_SIZE = 2_048
# The size bound may rise after this many candidates without a find.
_MIN_STALL_TO_RAISE = 2_000
# The queries that a worker makes between two merges, if the test is cheap.
_MIN_QUOTA, _MAX_QUOTA = 20_000, 400_000
# A prefiltered walk takes about this many times as long for each query.
_PREFILTER_SLOWDOWN = 40
# The first candidates are made by the coordinator, whose clock excludes compilation.
_WARM_UP_CANDIDATES = 100
# With an expensive test, a long walk looks for the most visited obstructions before it descends.
_PREFILTER_PATTERN_COUNT = 64
_PREFILTER_FROM_CANDIDATE = 300


@frozen
class WalkTeacher:
    """A bandit-guided local search: perturb an obstruction, ascend to a non-member, and descend.

    With a budget it runs until the limit. Without one it ends after a long stall.

    Args:
        max_size: The largest size to explore; by default the order's bound.
        patience: The factor by which to scale the stall that ends a run.
    """

    max_size: int | None = field(default=None, validator=validators.optional(validators.ge(1)))
    patience: float = field(default=1.0, validator=validators.gt(0.0))

    def start[T](self, setting: Setting[T], /) -> Walk[T]:
        return Walk(setting, CandidateProposer(setting.order, self.max_size), self.patience)


class Walk[T]:
    """The oracle. It works in rounds, each a batch of candidates in lock step."""

    minimal = True
    guarantee = Guarantee()
    records_premises = True  # it claims nothing, so it has none
    queries_every_candidate: ClassVar[bool] = True

    def __init__(
        self, setting: Setting[T], proposer: CandidateProposer[T], stall_factor: float = 1.0
    ) -> None:
        self.setting, self.proposer = setting, proposer
        self._stopping_rule = StoppingRule(
            setting, proposer, stall_factor, self.queries_every_candidate
        )
        self._pending: list[T] = []
        self._can_search_symmetric = setting.cheap and can_search_symmetric(setting.order)
        self._has_stalled = False
        self._seen_count = 0
        # The index in the proposer of each known obstruction's key.
        self._known: dict[bytes, int] = {}

    @property
    def size_bound(self) -> int:
        return self.proposer.size_bound.value

    def counterexample(self, hypothesis: Hypothesis[T], /) -> T | None:
        while not self._pending:
            self._add_new_obstructions(hypothesis)
            self.setting.checkpoint()
            self._raise_size_bound()
            rule = self._stopping_rule
            self._has_stalled = rule.has_walk_stalled() and rule.has_growth_stalled()
            if self._has_stalled:
                return None
            quota, known = self._get_worker_quota(), self._known
            found = self._run_worker_walks(known, quota) if quota else self.run_next_round(known)
            self._pending = list(found.values())[::-1]
        return self._pending.pop()

    def _add_new_obstructions(self, hypothesis: Hypothesis[T]) -> None:
        order, within = self.setting.order, self.setting.within
        added = pack_elements(order.domain, hypothesis.obstructions[self._seen_count :])
        keys = list(islice(reversed(hypothesis.positions), len(added)))[::-1]
        self._seen_count = len(hypothesis)
        indices = np.arange(len(added)) if within is None else np.flatnonzero(within.members(added))
        self._known |= {keys[index]: k for k, index in enumerate(indices, len(self._known))}
        self.proposer.add_obstructions(order, take_elements(added, indices))

    def get_status(self) -> SearchStatus | None:
        return self._stopping_rule.get_status(self._has_stalled)

    def run_next_round(self, known: Mapping[bytes, int]) -> dict[bytes, T]:
        """Run a round of the search that is due. Return the new obstructions by key."""
        proposer, counters = self.proposer, self.proposer.counters
        if self._can_search_symmetric and len(proposer.sizes) and counters.is_symmetric_due():
            return run_symmetric_round(self.setting, proposer, known)
        is_due = (
            counters.is_growth_due(len(proposer.sizes)) or self._stopping_rule.has_walk_stalled()
        )
        if not proposer.can_grow or not is_due:
            return self.run_round(known)
        uses_prefilter = not self.setting.cheap and self._has_bounded_search
        element_count = int(np.clip(counters.grown_count // 4, 16, 128))
        if self.setting.cheap:  # a round has a fixed cost for each step
            element_count = int(np.clip(counters.grown_count // 16, element_count, 512))
        return GrowthRound(self.setting, proposer, uses_prefilter).run_search(known, element_count)

    def _raise_size_bound(self) -> None:
        """Raise the size bound, if that is called for, once new obstructions have become rare."""
        proposer, counters = self.proposer, self.proposer.counters
        share = counters.candidate_count // max(1, len(proposer.sizes) // 4)
        min_stall = max(_MIN_STALL_TO_RAISE, share)
        is_saturated = counters.stalled_candidate_count > min_stall
        if is_saturated and proposer.size_bound.raise_if_needed(proposer.sizes):
            counters.restart_stall()

    def get_round_size(self, min_size: int, max_size: int) -> int:
        """Small rounds give a slow test's first results early; large ones amortise fixed costs."""
        if (worker_count := self.setting.query_runner.worker_count) > 1:
            min_size, max_size = 128 * worker_count, 2048 * worker_count  # each step is a barrier
        return int(np.clip(self.proposer.counters.candidate_count // 16, min_size, max_size))

    def run_round(self, known: Mapping[bytes, int]) -> dict[bytes, T]:
        """Process a batch of candidates. Return the obstructions that are not `known`, by key."""
        setting, proposer, order = self.setting, self.proposer, self.setting.order
        max_count = max(512, min(len(proposer.sizes) // 2, _MAX_ROUND_SIZE))
        count = self.get_round_size(32, max_count) if setting.cheap else self.get_round_size(8, 64)
        candidates = proposer.propose_candidates(order, count, setting.rng)
        max_steps = proposer.max_steps[candidates.arm_indices]
        indices, non_members, step_counts = ascend_to_non_members(
            setting, candidates.elements, max_steps, proposer.max_query_size
        )
        results = np.full(len(non_members), NO_KNOWN_OBSTRUCTION)
        is_long = proposer.counters.candidate_count >= _PREFILTER_FROM_CANDIDATE
        if not setting.cheap and is_long and self._has_bounded_search:
            patterns = proposer.get_most_visited_indices(_PREFILTER_PATTERN_COUNT)
            results = find_known_obstructions(setting, proposer.obstructions, patterns, non_members)
        unmatched = np.flatnonzero(results == NO_KNOWN_OBSTRUCTION)
        starts = take_elements(non_members, unmatched)
        minimal = descend_to_any_obstruction(setting, starts, known)
        results[unmatched], found = identify_obstructions(order, minimal, known)

        costs = step_counts.astype(np.float64) + 1
        costs[indices[unmatched]] += _DESCENT_COST
        proposer.record_results(candidates, indices, results, costs)
        return found

    @cached_property
    def _has_bounded_search(self) -> bool:
        return has_bounded_search(self.setting.order)

    def _get_worker_quota(self) -> int:
        """Return the queries for each worker to make by itself, or 0 to run one round here."""
        setting, candidate_count = self.setting, self.proposer.counters.candidate_count
        worker_count = setting.task_runner.worker_count
        if worker_count == 1 or not setting.cheap or candidate_count < _WARM_UP_CANDIDATES:
            return 0
        slowdown = 1 if self.queries_every_candidate else _PREFILTER_SLOWDOWN
        # A worker may use up to twice its quota, to finish a round.
        affordable = setting.budget.calls_left / (2 * worker_count)
        quota = min(max(8 * candidate_count, _MIN_QUOTA), _MAX_QUOTA) / slowdown
        return int(min(quota, affordable)) if affordable * slowdown >= _MIN_QUOTA else 0

    def _run_worker_walks(self, known: Mapping[bytes, int], quota: int) -> dict[bytes, T]:
        setting = self.setting
        results = setting.task_runner.run_replicas(
            _run_worker_walk, self.proposer, setting.rng, type(self), known, quota
        )
        self.proposer.merge_copies([proposer for _, proposer, _ in results])
        setting.budget.call_count += sum(query_count for *_, query_count in results)
        return {key: element for found, *_ in results for key, element in found.items()}

    def state(self) -> Json:
        return self.proposer.state()

    def restore(self, state: Json, /) -> None:
        self.proposer.restore(state)


def _run_worker_walk[T](
    context: WorkerContext[T],
    proposer: CandidateProposer[T],
    rng: Generator,
    walk_type: type[Walk[T]],
    known: Mapping[bytes, int],
    quota: int,
) -> tuple[dict[bytes, T], CandidateProposer[T], int]:
    budget = Budget(calls=2 * quota)
    membership = confine_test(CountingMembership(context.test.members, budget), context.within)
    setting = Setting(context.order, membership, rng, budget, cheap=True, within=context.within)
    walk = walk_type(setting, proposer)
    known, max_candidates = dict(known), proposer.counters.candidate_count + 2 * quota
    all_found: dict[bytes, T] = {}
    with suppress(BudgetExhaustedError):
        while budget.call_count < quota and proposer.counters.candidate_count < max_candidates:
            all_found |= (found := walk.run_next_round(known))
            known |= {key: index for index, key in enumerate(found, len(known))}
            proposer.add_obstructions(context.order, list(found.values()))
    return all_found, proposer, budget.call_count
