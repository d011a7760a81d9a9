"""One search of the EDA: ask, score, tell, and the stopping rule."""

import math
from collections.abc import Callable, Sequence
from typing import Any, cast

from attrs import evolve, frozen
from numpy.random import Generator

from antichain.budget import Budget
from antichain.capabilities import get_options
from antichain.compiling.jit import get_time_excluding_compilation
from antichain.eda.algorithm import Eda
from antichain.eda.result import Improvement, Stop, deserialize_history, serialize_history
from antichain.eda.top_list import TopList
from antichain.errors import FaultyTestError
from antichain.evaluation.adapters import FunctionObjective, call_objective
from antichain.formatting import format_element
from antichain.modelling import (
    Kernel,
    Objective,
    Sampler,
    SamplerOptions,
    SamplerPlan,
    Space,
    Strategy,
)
from antichain.options import ObjectiveOptions
from antichain.protocols import Floats, Json

# Without a budget, a run ends when its best value has stood for this many calls, and for as many
# as it took to find.
_MIN_STALL_CALLS = 20_000
_MIN_STALL_CALLS_IF_CHEAP = 1_000_000
# After this many calls the surrogate screens fewer candidates, unless scoring dominates the time.
_FULL_SCREENING_CALLS = 5_000
_DOMINANT_TIME_FRACTION = 0.6

type ScoreFunction[T] = Callable[[Sequence[T]], Floats]


@frozen(kw_only=True)
class SearchConfig[T]:
    """All that defines a search but its seed and its budget. It is the context of its tasks."""

    objective: Objective[T]
    space: Space[T]
    sampler: Sampler[T] | SamplerPlan[T]
    kernel: Kernel[T] | None
    strategy: Strategy | None
    minimize: bool
    target: float | None
    start: Sequence[T] = ()
    # The length of the list of best elements; 0 for none.
    top: int = 0

    @property
    def sign(self) -> float:
        """The factor that makes higher values better."""
        return -1.0 if self.minimize else 1.0

    @property
    def is_cheap(self) -> bool:
        return get_options(self.objective, ObjectiveOptions).cheap

    def score_batch(self, elements: Sequence[T], /) -> Floats:
        return call_objective(self.objective, elements)


class Search[T]:
    """One `Eda` for `config`, whose generations give each of `worker_count` workers a call."""

    def __init__(
        self,
        config: SearchConfig[T],
        rng: Generator,
        budget: Budget,
        score_batch: ScoreFunction[T],
        worker_count: int = 1,
    ) -> None:
        self._config, self._budget, self._score_batch = config, budget, score_batch
        self._is_cheap = config.is_cheap
        space = evolve(config.space, on_check=budget.check)
        self._eda = Eda(
            space,
            config.sampler,
            config.kernel,
            rng,
            config.strategy,
            self._is_cheap,
            worker_count,
            config.start,
        )
        self._eda.is_time_limited = budget.seconds is not None
        self.top_list = TopList(space.domain, config.top)
        # A plain function may be slow, and gains nothing from a batch.
        is_unbatched = isinstance(config.objective, FunctionObjective) and worker_count == 1
        self._batch_limit = 1 if is_unbatched else math.inf
        self._scoring_seconds = 0.0
        self._internal_calls_at_best = 0
        self.history: list[Improvement] = []
        self.is_state_consistent = True

    @property
    def best(self) -> T | None:
        return self._eda.best

    @property
    def calls(self) -> int:
        return self._eda.calls

    def run_step(self) -> Stop | None:
        """Score one batch, or return the stop reason. May raise `BudgetExhaustedError`."""
        if stop := self._get_stop_reason():
            return stop
        self._budget.check()
        self._eda.effort, self.is_state_consistent = self._get_screening_effort(), False
        elements = self._budget.call_interruptibly(self._eda.ask)
        self.is_state_consistent = True
        if not len(elements):
            return "exhausted"
        if len(elements) > (batch_limit := min(self._batch_limit, self._budget.calls_left)):
            elements = elements[: int(batch_limit)]
        values = self._config.sign * self._score_timed(elements)
        if math.isnan(values[index := int(values.argmax())]):  # the first NaN, if there is any
            if index:
                self._record_values(elements, values[:index])
            name = format_element(self._config.space.domain, elements[index])
            raise FaultyTestError(f"the objective gave NaN for {name}", (elements[index],))
        self._record_values(elements, values)
        return None

    def _score_timed(self, elements: Sequence[T]) -> Floats:
        start_time = get_time_excluding_compilation()
        if self.history:
            values = self._budget.call_interruptibly(self._score_batch, elements)
        else:  # aborting the first batch would leave the run without a result
            values = self._score_batch(elements)
        self._scoring_seconds += get_time_excluding_compilation() - start_time
        return values

    def _record_values(self, elements: Sequence[T], values: Floats) -> None:
        self.is_state_consistent, previous_calls, sign = False, self.calls, self._config.sign
        self.top_list.add(elements, values)
        self._eda.tell(values)
        self._budget.call_count = self.calls
        best_value = sign * self.history[-1].value if self.history else None
        if best_value is None or self._eda.best_value > best_value:
            self._internal_calls_at_best = self._get_internal_calls()
            for call, value in enumerate(values.tolist(), previous_calls + 1):
                if best_value is None or value > best_value:
                    best_value = value
                    self.history.append(Improvement(call, sign * value))
        self.is_state_consistent = True

    def _get_stop_reason(self) -> Stop | None:
        found_at, target = self.history[-1].calls if self.history else 0, self._config.target
        if found_at and target is not None and self._eda.best_value >= self._config.sign * target:
            return "target"
        if self._budget.limited:
            return "calls" if self._budget.calls_left <= 0 else None
        min_stall = _MIN_STALL_CALLS_IF_CHEAP if self._is_cheap else _MIN_STALL_CALLS
        found_at += self._internal_calls_at_best
        stall = self.calls + self._get_internal_calls() - found_at
        return "stagnant" if stall >= max(min_stall, found_at) else None

    def _get_internal_calls(self) -> int:
        return (
            get_options(self._eda.sampler, SamplerOptions).internal_calls if self._is_cheap else 0
        )

    def _get_screening_effort(self) -> float:
        """Return the fraction of screening to do. The clock has a say only under a time limit."""
        budget = self._budget
        dominant_seconds = _DOMINANT_TIME_FRACTION * (budget.elapsed - budget.previous_seconds)
        if budget.seconds is not None and self._scoring_seconds > dominant_seconds:
            return 1.0
        return _FULL_SCREENING_CALLS / max(self.calls, _FULL_SCREENING_CALLS)

    def state(self) -> Json:
        return {
            "eda": self._eda.state(),
            "history": serialize_history(self.history),
            "internal_calls_at_best": self._internal_calls_at_best,
        }

    def restore(self, state: Json, /) -> None:
        saved = cast("dict[str, Any]", state)
        self._eda.restore(saved["eda"])
        self.history = deserialize_history(saved["history"])
        self._internal_calls_at_best = saved.get("internal_calls_at_best", 0)
        self._budget.call_count = self.calls
