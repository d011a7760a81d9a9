"""One run of the optimiser: the search, its workers and its run file."""

from functools import partial
from typing import cast

import numpy as np
from attrs import evolve

from antichain.budget import Budget
from antichain.eda.checkpoint import SearchCheckpoint
from antichain.eda.multistart import MultistartSearch
from antichain.eda.result import Optimum, Stop
from antichain.eda.search import ScoreFunction, Search, SearchConfig
from antichain.errors import AntichainError, InputError
from antichain.events import OptimizationProgress
from antichain.parallel.task_runner import ParallelTaskRunner
from antichain.protocols import TaskRunner
from antichain.registry.fingerprint import compute_fingerprint
from antichain.storage.checkpoint_timer import CheckpointTimer
from antichain.storage.run_file import RunFile


def compute_identity[T](
    config: SearchConfig[T], seed: int, task_runner: TaskRunner
) -> dict[str, str]:
    """Return what a run file must match for `config` and `seed` to resume it."""
    is_multistart = isinstance(task_runner, ParallelTaskRunner) and config.is_cheap
    settings = config.sampler, config.kernel, config.strategy, seed
    return {
        "command": "optimize",
        "objective": compute_fingerprint((config.objective, config.minimize)).text,
        "space": compute_fingerprint(config.space).text,
        "sampler, kernel or seed": compute_fingerprint(settings).text,
        "--jobs, which a cheap objective must keep": (
            str(task_runner.worker_count) if is_multistart else "none"
        ),
    }


class OptimizationSession[T]:
    """The `Session` of `optimize`."""

    def __init__(
        self,
        config: SearchConfig[T],
        seed: int,
        budget: Budget,
        task_runner: TaskRunner,
        file: RunFile | None,
    ) -> None:
        self._config, self._budget, self._timer = config, budget, CheckpointTimer()
        self._checkpoint = SearchCheckpoint(file, config.space.domain) if file else None
        self._search: Search[T] | MultistartSearch[T]
        if isinstance(task_runner, ParallelTaskRunner) and config.is_cheap:
            self._search = MultistartSearch(config, seed, budget, task_runner.pool)
        else:
            score = cast(
                "ScoreFunction[T]", partial(task_runner.map_batch, SearchConfig.score_batch)
            )
            if self._checkpoint and not config.is_cheap:
                score = partial(self._checkpoint.load_or_score, score)
            rng = np.random.default_rng(seed)
            self._search = Search(config, rng, budget, score, task_runner.worker_count)
        if self._checkpoint:
            self._checkpoint.restore_search(self._search, budget)
            if config.top:
                self._checkpoint.restore_top_list(
                    self._search.top_list, config.top, config.minimize
                )
        self._partial_result: Optimum[T] | None = None

    def run_search(self) -> Stop:
        while (stop := self._search.run_step()) is None:
            if self._checkpoint:
                self._timer.save_if_due(partial(self._save_result, "running"))
        return stop

    def get_progress(self) -> OptimizationProgress:
        history = self._search.history
        value, found_at = (history[-1].value, history[-1].calls) if history else (None, 0)
        return OptimizationProgress(value, found_at, self._search.calls, self._budget.elapsed)

    def finish_run(self, stop: Stop) -> Optimum[T]:
        if result := self._save_result(stop):
            return result
        if stop == "interrupted":
            raise KeyboardInterrupt
        classes = " and ".join(f"{each!r:.80}" for each in self._config.space.within)
        if not classes or stop == "calls":
            raise InputError("the budget ran out before anything was scored")
        suffix = " in the time" if stop == "time" else ""
        raise InputError(
            f"found nothing of the given size within {classes}: the constraints have no "
            f"solution, or too few for the sampler to hit one{suffix}"
        )

    def save_failure(self, error: AntichainError) -> None:
        self._partial_result = self._save_result("fault")

    def get_partial_result(self, error: AntichainError) -> Optimum[T] | None:
        return self._partial_result

    def _save_result(self, stop: Stop) -> Optimum[T] | None:
        """Return the result, after saving it in any run file; None if nothing was scored."""
        search, history = self._search, tuple(self._search.history)
        if search.best is None or not history:
            return None
        result = Optimum(
            best=search.best,
            value=history[-1].value,
            calls=search.calls,
            history=history,
            stop=stop,
            seconds=self._budget.elapsed,
            minimize=self._config.minimize,
            domain=self._config.space.domain,
        )
        if self._checkpoint:
            result = self._checkpoint.merge_saved_best(result)
        sign = self._config.sign
        entries = search.top_list.list_entries(result.best, sign * result.value)
        result = evolve(
            result,
            top=tuple(element for element, _ in entries),
            top_values=tuple(sign * value for _, value in entries),
        )
        if self._checkpoint:
            if entries:
                self._checkpoint.save_top_list(search.top_list)
            self._checkpoint.save_result(result, search if search.is_state_consistent else None)
        return result
