"""Saves a search in a run file: its state periodically, and every expensive score at once."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen

from antichain.budget import Budget
from antichain.eda.result import Optimum, deserialize_history, serialize_history
from antichain.eda.search import ScoreFunction
from antichain.eda.top_list import TopList
from antichain.errors import InputError
from antichain.protocols import Domain, Floats, Json, Resumable
from antichain.storage.result_cache import decode_stored, load_or_compute
from antichain.storage.run_file import RunFile


@frozen
class SearchCheckpoint[T]:
    """After a crash, a search continues from its last state and finds later scores in `file`."""

    file: RunFile
    domain: Domain[T]

    def restore_search(self, search: Resumable, budget: Budget) -> None:
        """Put `search` and the clock of `budget` in their last saved state, if there is one."""
        budget.previous_seconds = (self.file.load_metadata("document") or {}).get("seconds", 0.0)
        if (state := self.file.load_metadata("search")) is not None:
            try:
                search.restore(state)
            except (KeyError, IndexError, TypeError, ValueError) as error:
                raise InputError(
                    f"{self.file.path} is damaged, or is from a run with another sampler: {error}"
                ) from error

    def restore_top_list(self, top_list: TopList[T], count: int, minimize: bool) -> None:
        """Fill `top_list` from the saved list, and from the stored scores for up to `count`."""
        if (state := self.file.load_metadata("top")) is not None:
            top_list.merge_state(state)
        # The saved list may be shorter. The file may hold an element under several labellings.
        answers = self.file.load_best_answers(2 * count, lowest=minimize)
        elements = decode_stored(self.domain, [key.decode() for key, _ in answers])
        top_list.add(elements, np.array([-value if minimize else value for _, value in answers]))

    def save_top_list(self, top_list: TopList[T]) -> None:
        """Store `top_list` for the next commit."""
        self.file.save_metadata("top", top_list.get_state())

    def merge_saved_best(self, result: Optimum[T]) -> Optimum[T]:
        """Return `result` with the saved best if that is better: the state may lag behind it."""
        if (saved := self.file.load_metadata("best")) is None:
            return result
        text, calls, history = saved[0], saved[1], tuple(deserialize_history(saved[2]))
        value = history[-1].value
        if not (value < result.value if result.minimize else value > result.value):
            return result
        best, calls = self.domain.decode(text), max(calls, result.calls)
        return evolve(result, best=best, value=value, calls=calls, history=history)

    def save_result(self, result: Optimum[T], search: Resumable | None) -> None:
        """Commit `result`, and the state of `search` if it is given."""
        best: Json = [
            self.domain.encode(result.best),
            result.calls,
            serialize_history(result.history),
        ]
        self.file.save_metadata("document", result.to_json())
        self.file.save_metadata("best", best)
        if search is not None:
            self.file.save_metadata("search", search.state())
        self.file.commit()

    def load_or_score(self, score_batch: ScoreFunction[T], elements: Sequence[T]) -> Floats:
        """Return the stored scores of `elements`, and those of `score_batch` for the others."""
        keys = [self.domain.encode(element).encode() for element in elements]
        values = load_or_compute(self.file, keys, elements, lambda batch: [score_batch(batch)])
        return np.array(values, dtype=np.float64)
