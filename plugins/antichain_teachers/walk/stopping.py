"""Decides when a search without a limit has gone on long enough with no find."""

from attrs import frozen

from antichain.plugin_api import SearchStatus, Setting
from antichain_teachers.walk.proposer import CandidateProposer
from antichain_teachers.walk.schedule import estimate_missing

# With `within`, most candidates fall outside that class, so the stall is this many times as long.
_WITHIN_DILUTION = 8
# The walk's stall grows with the list, up to this many obstructions.
_MAX_COUNTED_OBSTRUCTIONS = 90


@frozen
class _StallLengths:
    """How long each search goes without a find, for a test of some cost."""

    # The walk's candidates, in units: this many, and more for each obstruction.
    base_units: int
    # The grown elements, and those if the order's bound keeps the walk from the larger sizes.
    grown_count: int
    bounded_grown_count: int


_CHEAP = _StallLengths(10, 2_500, 40_000)
_COMPILED = _StallLengths(10, 15_000, 15_000)  # the prefilter needs few queries
_SLOW = _StallLengths(3, 2_500, 2_500)  # growth is the better use of its calls


@frozen
class StoppingRule[T]:
    """The stalls that end a run, scaled by `stall_factor`."""

    setting: Setting[T]
    proposer: CandidateProposer[T]
    stall_factor: float
    queries_every_candidate: bool

    def has_growth_stalled(self) -> bool:
        bound, lengths = self.proposer.size_bound, self._get_lengths()
        is_bounded = bound.value < bound.hard_limit
        min_count = lengths.bounded_grown_count if is_bounded else lengths.grown_count
        stalled_count = self.proposer.counters.stalled_grown_count
        return not self.proposer.can_grow or stalled_count > self.stall_factor * min_count

    def has_walk_stalled(self) -> bool:
        budget, counters = self.setting.budget, self.proposer.counters
        if budget.seconds is not None or (budget.limited and self._always_calls_test):
            return False
        stall_limit = max(self._get_min_stall(), 2 * counters.candidate_count_at_find)
        if budget.limited:  # the query limit is never reached if candidates need no query
            stall_limit = max(stall_limit, 10 * (budget.calls or 0))
        return counters.stalled_candidate_count > self.stall_factor * stall_limit

    def get_status(self, has_stopped: bool) -> SearchStatus | None:
        proposer, counters = self.proposer, self.proposer.counters
        if proposer.size_bound.looks_infinite(proposer.sizes):
            return SearchStatus("infinite")
        missing_count = estimate_missing(proposer.bandit.visit_counts, counters.candidate_count)
        # A stall counts if it is half of the run, and a fair part of one that would end it.
        stalled_count = counters.stalled_candidate_count
        if not has_stopped and stalled_count < counters.candidate_count_at_find:
            return SearchStatus("finding", missing_count)
        is_long = has_stopped or stalled_count >= self._get_min_stall() // 8
        return SearchStatus("stalled", missing_count) if is_long else None

    @property
    def _always_calls_test(self) -> bool:
        return self.setting.cheap and self.queries_every_candidate

    def _get_lengths(self) -> _StallLengths:
        if self.setting.cheap:
            return _CHEAP
        return _COMPILED if self.setting.compiled or not self.proposer.can_grow else _SLOW

    def _get_min_stall(self) -> int:
        # A prefiltered candidate explores less, so more of them are made.
        unit_count = min(len(self.proposer.sizes), _MAX_COUNTED_OBSTRUCTIONS)
        unit_count *= 1 if self.queries_every_candidate else 2
        if self._always_calls_test:  # a list of some length is likely to have rare entries
            unit_count = max(unit_count, min(5 * unit_count - 20, 290))
        unit_count += self._get_lengths().base_units
        dilution = 1 if self.setting.within is None else _WITHIN_DILUTION
        return dilution * (1_000 if self._always_calls_test else 600) * unit_count
