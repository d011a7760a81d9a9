"""Independent searches, one for each worker, for an objective too cheap to send elements to.

A replica's progress depends on its seed alone, however it is cut into time slices. Calls are
numbered as if the replicas took turns, so the result does not depend on timing.
"""

import math
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, cast

import numpy as np
from attrs import evolve, frozen

from antichain.budget import Budget
from antichain.eda.result import Improvement, Stop, deserialize_history, serialize_history
from antichain.eda.search import Search, SearchConfig
from antichain.eda.top_list import TopList
from antichain.errors import AntichainError, BudgetExhaustedError
from antichain.parallel.worker_pool import WorkerPool, wait_for_result
from antichain.protocols import Json

# An interruption loses at most one time slice.
_TIME_SLICE_SECONDS = 0.5


@frozen
class _Replica:
    """The state of one search after a time slice. Its best element is encoded."""

    state: Json = None
    calls: int = 0
    best: str | None = None
    history: Sequence[Improvement] = ()
    stop: Stop | None = None
    error: AntichainError | None = None
    # The state of the `TopList` of the last time slice alone.
    top_state: Json = None


def _run_time_slice[T](
    config: SearchConfig[T],
    replica: _Replica,
    seed: list[int],
    seconds: float | None,
    calls: int | None,
) -> _Replica:
    budget = Budget(seconds, calls)
    search = Search(config, np.random.default_rng(seed), budget, config.score_batch)
    if replica.state is not None:
        search.restore(replica.state)
    stop: Stop | None = None
    failure = None
    try:
        while stop is None and budget.elapsed < _TIME_SLICE_SECONDS:
            stop = search.run_step()
    except BudgetExhaustedError:
        pass  # the coordinator's clock decides
    except AntichainError as error:
        failure = error
    best = None if search.best is None else config.space.domain.encode(search.best)
    state = search.state() if search.is_state_consistent else replica.state
    return _Replica(
        state, search.calls, best, search.history, stop, failure, search.top_list.get_state()
    )


class MultistartSearch[T]:
    """One replica of the search for `config` on each worker of `pool`, reported as one search."""

    is_state_consistent = True

    def __init__(
        self, config: SearchConfig[T], seed: int, budget: Budget, pool: WorkerPool
    ) -> None:
        self._config, self._seed, self._budget, self._pool = config, seed, budget, pool
        self._replicas = [_Replica()] * pool.worker_count
        self._running: dict[Future[_Replica], int] = {}
        self._is_compiled = False
        self.top_list = TopList(config.space.domain, config.top)

    @property
    def calls(self) -> int:
        return sum(replica.calls for replica in self._replicas)

    @property
    def best(self) -> T | None:
        improvements = self._merge_improvements()
        text = self._replicas[improvements[-1][1]].best if improvements else None
        return None if text is None else self._config.space.domain.decode(text)

    @property
    def history(self) -> list[Improvement]:
        calls = np.array([replica.calls for replica in self._replicas])
        indices = np.arange(len(calls))
        return [
            evolve(step, calls=int(np.minimum(calls, step.calls - (indices > index)).sum()))
            for step, index in self._merge_improvements()
        ]

    def run_step(self) -> Stop | None:
        """Start a time slice for each idle replica, and collect those that have finished."""
        budget = self._budget
        budget.on_check()
        seconds = None if budget.seconds is None else budget.seconds - budget.elapsed
        # A time slice ends in time by itself. Waiting for it keeps what it found.
        if seconds is None or seconds > 0:
            if not self._is_compiled:  # compile here, where the clock stops, while workers start
                self._is_compiled = True
                arguments = self._get_slice_arguments(0, seconds)
                self._store_replica(0, _run_time_slice(self._config, *arguments))
                return None
            self._submit_idle_replicas(seconds)
        elif not self._running or (self.calls and seconds < -_TIME_SLICE_SECONDS):
            raise BudgetExhaustedError("time")
        if not self._running:
            stops = {replica.stop for replica in self._replicas}
            priority: tuple[Stop, ...] = ("target", "calls", "stagnant")
            return next((stop for stop in priority if stop in stops), "exhausted")
        for future in wait(self._running, 0.1, FIRST_COMPLETED).done:
            self._store_replica(self._running.pop(future), wait_for_result(future, Budget()))
        return None

    def _find_first_at_target(self) -> tuple[float, int]:
        """Return the fewest calls with which a replica reached the target, and its index."""
        finished = [
            (r.calls, index) for index, r in enumerate(self._replicas) if r.stop == "target"
        ]
        return min(finished, default=(math.inf, -1))

    def _merge_improvements(self) -> list[tuple[Improvement, int]]:
        """Return the improvements on the best of all replicas, each with its replica's index."""
        sign, target = self._config.sign, cast("float", self._config.target)
        _, first_index = self._find_first_at_target()
        steps = [(step, index) for index, r in enumerate(self._replicas) for step in r.history]
        merged: list[tuple[Improvement, int]] = []
        for step, index in sorted(steps, key=lambda pair: (pair[0].calls, pair[1])):
            is_late = first_index not in (-1, index) and sign * step.value >= sign * target
            if not is_late and (not merged or sign * step.value > sign * merged[-1][0].value):
                merged.append((step, index))
        return merged

    def _store_replica(self, index: int, replica: _Replica) -> None:
        self._replicas[index] = replica
        self.top_list.merge_state(replica.top_state)
        if replica.error:
            raise replica.error

    def _submit_idle_replicas(self, seconds: float | None) -> None:
        running_indices, (min_calls, _) = set(self._running.values()), self._find_first_at_target()
        for index, replica in enumerate(self._replicas):
            # One that lags may still reach the target with fewer calls.
            if index not in running_indices and replica.stop is None and replica.calls < min_calls:
                arguments = self._get_slice_arguments(index, seconds)
                self._running[self._pool.submit(_run_time_slice, *arguments)] = index

    def _get_slice_arguments(
        self, index: int, seconds: float | None
    ) -> tuple[_Replica, list[int], float | None, int | None]:
        total_calls = self._budget.calls
        calls = None if total_calls is None else len(range(index, total_calls, len(self._replicas)))
        return self._replicas[index], [self._seed, index], seconds, calls

    def state(self) -> Json:
        return [[r.state, r.calls, r.best, serialize_history(r.history)] for r in self._replicas]

    def restore(self, state: Json, /) -> None:
        self._replicas = [
            _Replica(replica_state, calls, best, deserialize_history(history))
            for replica_state, calls, best, history in cast("list[Any]", state)
        ]
