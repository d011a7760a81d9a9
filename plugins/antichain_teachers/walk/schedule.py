"""Shares the work among the local, the growth and the symmetric search.

Work is estimated from counts and sizes, never from the clock, so that runs repeat.
"""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from attrs import asdict, define

from antichain.plugin_api import Floats, Json

# The growth search gets at least this fraction of the local search's work.
_MIN_GROWTH_FRACTION = 0.1
# It starts after this many candidates, when the smallest obstructions are known.
_FIRST_GROWTH_CANDIDATE = 200
# The symmetric search's fraction of the local search's work: after a find, and in a long stall.
_SYMMETRIC_FRACTIONS = 0.05, 0.5
_SYMMETRIC_ROUND_WORK = 2_000
# With `within`, few samples are in that class, so that search gets this many times its fraction.
_CONFINED_SYMMETRIC_FACTOR = 3
# Below this many candidates for each obstruction, the visit counts support no estimate.
_MIN_CANDIDATES_PER_OBSTRUCTION = 50


@define
class SearchCounters:
    """How much each search has done, in all and up to the last new obstruction."""

    candidate_count: int = 0
    grown_count: int = 0
    walk_work: float = 0.0
    growth_work: float = 0.0
    symmetric_work: float = 0.0
    candidate_count_at_find: int = 0
    grown_count_at_find: int = 0
    walk_work_at_find: float = 0.0
    # Only a find of the growth search itself moves this one.
    growth_work_at_find: float = 0.0

    @property
    def stalled_candidate_count(self) -> int:
        return self.candidate_count - self.candidate_count_at_find

    @property
    def stalled_grown_count(self) -> int:
        return self.grown_count - self.grown_count_at_find

    def restart_stall(self) -> None:
        self.candidate_count_at_find = self.candidate_count
        self.grown_count_at_find = self.grown_count
        self.walk_work_at_find = self.walk_work

    def is_growth_due(self, obstruction_count: int) -> bool:
        """Return whether the growth search has gone without a find for less work than the walk.

        The walk's allowance rises with `obstruction_count`, since it has more parents to try.
        """
        allowance = float(np.clip(obstruction_count / 30, 1, 3))
        return self.candidate_count >= _FIRST_GROWTH_CANDIDATE and (
            self.growth_work < _MIN_GROWTH_FRACTION * self.walk_work
            or allowance * (self.growth_work - self.growth_work_at_find)
            < self.walk_work - self.walk_work_at_find
        )

    def add_symmetric_work(self, work: float, *, is_confined: bool) -> None:
        self.symmetric_work += work / (_CONFINED_SYMMETRIC_FACTOR if is_confined else 1)

    def is_symmetric_due(self) -> bool:
        """Return whether the symmetric search is behind its share, which rises during a stall."""
        stalled_fraction = self.stalled_candidate_count / max(1, self.candidate_count)
        share = np.interp(stalled_fraction, (0, 1), _SYMMETRIC_FRACTIONS)
        return bool(self.symmetric_work + _SYMMETRIC_ROUND_WORK < share * self.walk_work)

    def merge_copies(self, copies: Sequence[SearchCounters]) -> None:
        """Add what `copies` of these counters have counted since they were made."""
        self.candidate_count += sum(copy.candidate_count - self.candidate_count for copy in copies)
        self.grown_count += sum(copy.grown_count - self.grown_count for copy in copies)
        self.walk_work += sum(copy.walk_work - self.walk_work for copy in copies)
        self.growth_work += sum(copy.growth_work - self.growth_work for copy in copies)
        self.symmetric_work += sum(copy.symmetric_work - self.symmetric_work for copy in copies)
        self.growth_work_at_find = max(copy.growth_work_at_find for copy in copies)

    def to_json(self) -> Json:
        return asdict(self)

    @classmethod
    def from_json(cls, document: Json) -> SearchCounters:
        return cls(**cast("dict[str, Any]", document))


def estimate_missing(visit_counts: Floats, candidate_count: int) -> int | None:
    """Return Chao's bias-corrected lower estimate of the unseen obstructions, or None.

    `visit_counts` leaves out each obstruction's discovery. The estimate cannot see a family that
    the search never reaches, so it is never 0.
    """
    if candidate_count < _MIN_CANDIDATES_PER_OBSTRUCTION * len(visit_counts):
        return None
    singleton_count, doubleton_count = (int(np.sum(visit_counts == k)) for k in (0, 1))
    return round(singleton_count * (singleton_count - 1) / (2 * (doubleton_count + 1))) or None
