"""The estimation of distribution algorithm of Hasegawa and Handa, over any domain."""

import hashlib
import math
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from attrs import evolve
from numpy.random import Generator

from antichain.batches import pack_elements, take_elements
from antichain.capabilities import get_options, has_capability, validate_capabilities
from antichain.eda.models import DensityModel, SurrogateTrainer
from antichain.eda.population import (
    PendingGeneration,
    Population,
    ScoreCache,
    decode_elements,
    encode_elements,
)
from antichain.eda.rejections import RejectionCache
from antichain.eda.sample_check import SampleCheck
from antichain.errors import InputError
from antichain.modelling import (
    Adaptive,
    Kernel,
    Sampler,
    SamplerOptions,
    SamplerPlan,
    Space,
    Strategy,
    SupportsRestart,
)
from antichain.protocols import Floats, Json, Resumable
from antichain.registry.specs import require_domain

# After this many consecutive generations with no new candidate, the space counts as exhausted.
_MAX_EMPTY_GENERATIONS = 200
# After this many, a tested constraint counts as tight. A rejected candidate then counts as new the
# first time, up to these limits for one `ask`: before the first score, and after it.
_TIGHT_ATTEMPTS = 8
_MAX_INITIAL_REJECTIONS, _MAX_REJECTIONS = 20_000, 100_000
# The number of scored elements that are kept as parents for a tight constraint.
_RECENT_COUNT = 128


class Eda[T]:
    """A maximiser with an ask-and-tell interface: score what `ask` returns, and call `tell`.

    The algorithm is the estimation of distribution algorithm with graph kernels (EDA-GK) of
    Hasegawa and Handa, with optional surrogate screening and restarts.

    Args:
        space: The elements that may be scored.
        sampler: Generates the candidates.
        kernel: The similarity on which the model is built; None disables the model.
        rng: The source of all randomness.
        strategy: Overrides the sampler's `Strategy`.
        cheap: A score costs less than a key, so scores are neither cached nor predicted.
        worker_count: The number of concurrent calls, to which the sampler's strategy is scaled.
        start: Elements of `space` to score first, as the initial population. After `restore`, they
            are used again only if they differ from those of the saved search.

    Attributes:
        best: The element with the highest score, or None before the first `tell`.
        best_value: The score of `best`.
        calls: The number of scores received.
        effort: The fraction of `Strategy.screening` that is carried out.
        is_time_limited: Set it if `space.on_check` ends the search. `ask` then keeps looking under
            a tight constraint for as long as it finds candidates that it has not tested.

    >>> from antichain_graphs import GraphDomain
    >>> from antichain_search import AdaptiveSampler
    >>> space = Space(GraphDomain(), sizes=range(4, 5))
    >>> eda = Eda(space, AdaptiveSampler(), kernel=None, rng=np.random.default_rng(0))
    >>> while graphs := eda.ask():
    ...     eda.tell([graph.edge_count for graph in graphs])
    >>> eda.best_value, eda.calls
    (6.0, 11)
    """

    def __init__(
        self,
        space: Space[T],
        sampler: Sampler[T] | SamplerPlan[T],
        kernel: Kernel[T] | None,
        rng: Generator,
        strategy: Strategy | None = None,
        cheap: bool = False,
        worker_count: int = 1,
        start: Sequence[T] = (),
    ) -> None:
        for component in (sampler, kernel, *space.within):
            require_domain(component, space.domain)
        self.space, self.kernel, self.rng = space, kernel, rng
        self.sampler: Sampler[T] = (
            sampler.start(space, cheap) if has_capability(sampler, SamplerPlan[T]) else sampler
        )
        validate_capabilities(self.sampler, Adaptive, SupportsRestart)
        self._sample_check = SampleCheck(space, sampler)
        self.best: T | None = None
        self.best_value = -math.inf
        self.calls = 0
        self.effort, self.is_time_limited = 1.0, False
        self.population: Population[T] = Population()
        self._given_strategy, self._cheap, self._worker_count = strategy, cheap, worker_count
        self._adaptive = self.sampler if has_capability(self.sampler, Adaptive[T]) else None
        self._unenforced_space = self._adaptive.unenforced if self._adaptive else space
        self._trainer = SurrogateTrainer(kernel, space.domain)
        self._score_cache = ScoreCache(space.domain)
        self._pending: PendingGeneration[T] | None = None
        self._rejections = RejectionCache(self._unenforced_space, self._score_cache)
        self._recent_elements: list[T] = []
        self._is_tight = False
        self._start, start_text = list(start), "\n".join(encode_elements(space.domain, start))
        self._start_digest = hashlib.blake2b(start_text.encode(), digest_size=12).hexdigest()
        self._used_start_digest: str | None = None
        self._update_strategy()

    def ask(self) -> Sequence[T]:
        """Return the candidates to score next, or an empty batch if no new one can be found."""
        attempt = last_new_attempt = 0
        rejections = self._rejections
        max_cost = rejections.cost + (_MAX_REJECTIONS if self.calls else _MAX_INITIAL_REJECTIONS)
        while not self._pending:
            is_over_limit = rejections.cost > max_cost and not self.is_time_limited
            if attempt - (0 if is_over_limit else last_new_attempt) >= _MAX_EMPTY_GENERATIONS:
                return []
            self.space.on_check()
            previous_cost = rejections.cost
            self._pending = self._sample_generation(attempt)
            attempt += 1
            if rejections.cost > previous_cost:
                last_new_attempt = attempt
        return self._pending.get_unscored()

    def tell(self, values: Floats | Sequence[float]) -> None:
        """Record `values`, the scores of the batch that `ask` returned or of a prefix of it."""
        generation, values = self._pending, np.asarray(values, dtype=np.float64)
        if (
            not generation
            or values.ndim != 1
            or not 0 < len(values) <= len(generation) - len(generation.values)
        ):
            raise InputError("tell() takes one value for each element that ask() returned")
        best_index = int(values.argmax())  # argmax returns the first NaN, if there is one
        if math.isnan(values[best_index]):
            raise InputError("a score must be a number, not NaN")
        if values[best_index] > self.best_value or self.best is None:
            self.best, self.best_value = (
                generation.elements[len(generation.values) + best_index],
                float(values[best_index]),
            )
        self.calls += len(values)
        if generation.add_scores(values):
            self._pending = None
            self._record_generation(generation)
            self.population.select_survivors(generation.elements, generation.values, self.strategy)

    def _sample_generation(self, attempt: int) -> PendingGeneration[T]:
        """Return the candidates of generation number `attempt` in a row without a new one."""
        self._is_tight = attempt >= _TIGHT_ATTEMPTS and bool(self._unenforced_space.within)
        if self._start and self._used_start_digest != self._start_digest:
            return self._begin_from_start()
        if self._is_tight and attempt % 4 == 2 and self._recent_elements:
            return self._sample_distant_offspring()
        # Every fourth consecutive attempt restarts: the population has no new neighbours.
        if self.strategy.patience and (
            attempt % 4 == 3
            or self.population.needs_restart(self.strategy.patience, self.strategy.span)
        ):
            self.population = Population()
        if self.population:
            return self._sample_offspring()
        return self._begin_population(
            self.sampler.first(self.space, self.strategy.population, self.rng)
        )

    def _restart_from(self, elements: Sequence[T]) -> Sequence[T]:
        self.population = Population()
        elements = pack_elements(self.space.domain, elements)
        if has_capability(self.sampler, SupportsRestart[T]):
            return self.sampler.restart_from(elements)
        self.sampler.first(self.space, 1, self.rng)  # it may validate the space or reset a state
        return elements

    def _begin_from_start(self) -> PendingGeneration[T]:
        generation = self._begin_population(self._restart_from(self._start))
        self._used_start_digest = self._start_digest
        if not has_capability(self.sampler, SupportsRestart[T]):
            generation.indices = np.full(len(generation), -1)
        return generation

    def _sample_distant_offspring(self) -> PendingGeneration[T]:
        """Apply several moves to recent elements, and test only the last, to cross non-members."""
        selected = self._restart_from(self._recent_elements)
        model = DensityModel(self.kernel, selected)
        candidates = take_elements(selected, self.rng.integers(len(selected), size=_RECENT_COUNT))
        for _ in range(self.rng.geometric(0.4)):
            candidates = self.sampler.offspring(candidates, model, self.rng)
        return self._begin_population(candidates, self.strategy.offspring)

    def _begin_population(
        self, candidates: Sequence[T], max_count: int | None = None
    ) -> PendingGeneration[T]:
        self._sample_check.check_batch(candidates)
        self._update_strategy()
        if self.strategy.distinct and len(candidates):
            # A restart may sample an element that already has a score.
            cached_indices, values = self._score_cache.look_up_scores(candidates)
            if len(cached_indices):
                self.population.select_survivors(
                    take_elements(candidates, cached_indices), values, self.strategy
                )
        return self._filter_candidates(
            PendingGeneration.from_candidates(candidates, np.full(len(candidates), -np.inf)),
            max_count or len(candidates),
        )

    def _sample_offspring(self) -> PendingGeneration[T]:
        strategy = self.strategy
        selected = self.population.elements[: strategy.selected]
        screening = max(round((strategy.screening or 1) * self.effort), 1)
        surrogate = self._trainer.fit(selected) if screening > 1 and not self._is_tight else None
        model = surrogate or DensityModel(self.kernel, selected)
        count = strategy.offspring * (screening if surrogate or self._is_tight else 1)
        parents = (self.rng.random(count) * len(selected)).astype(np.int64)
        candidates = self.sampler.offspring(take_elements(selected, parents), model, self.rng)
        self._sample_check.check_batch(candidates)
        generation = PendingGeneration.from_candidates(candidates, self.population.values[parents])
        if surrogate:
            # Drop the low-ranked candidates, even if the others are all cached or not allowed.
            ranking = np.argsort(-surrogate(candidates), kind="stable")
            generation = generation.take_candidates(
                ranking[: max(count // 3, 4 * strategy.offspring)]
            )
        return self._filter_candidates(generation, strategy.offspring)

    def _filter_candidates(
        self, generation: PendingGeneration[T], count: int
    ) -> PendingGeneration[T]:
        """Return the first `count` candidates that are in the space and need a score."""
        if not self._unenforced_space.within and not self.strategy.distinct:
            return (
                generation
                if len(generation) <= count
                else generation.take_candidates(np.arange(count))
            )
        kept_indices: list[int] = []
        self._score_cache.clear_reservations()
        start = 0
        while start < len(generation) and len(kept_indices) < count:
            indices = np.arange(start, min(2 * start + 2 * count, len(generation)))
            start += len(indices)
            if self._unenforced_space.within:
                select = (
                    self._rejections.select_usable
                    if self._is_tight
                    else self._unenforced_space.allows
                )
                indices = indices[select(take_elements(generation.elements, indices))]
            if self.strategy.distinct:
                new_indices = self._score_cache.reserve_unscored(
                    take_elements(generation.elements, indices), count - len(kept_indices)
                )
                indices = indices[new_indices]
            kept_indices += indices.tolist()
        return generation.take_candidates(np.array(kept_indices[:count], dtype=np.int64))

    def _record_generation(self, generation: PendingGeneration[T]) -> None:
        if self.strategy.distinct:
            self._score_cache.store_reserved_scores(generation.values)
        if self.strategy.screening:
            self._trainer.add(generation.elements, generation.values)
        if self._unenforced_space.within:
            recent_elements = [*self._recent_elements, *generation.elements[-_RECENT_COUNT:]]
            self._recent_elements = recent_elements[-_RECENT_COUNT:]
        if self._adaptive and generation.indices[0] >= 0:
            self._adaptive.observe(generation.indices, generation.values, generation.parent_values)

    def _update_strategy(self) -> None:
        sampler_strategy = get_options(self.sampler, SamplerOptions).strategy or Strategy()
        strategy = self._given_strategy or sampler_strategy.scale_to_workers(self._worker_count)
        self.strategy: Strategy = (
            evolve(strategy, screening=None, distinct=False) if self._cheap else strategy
        )

    def state(self) -> Json:
        """Return the state as JSON. It is complete even in the middle of a generation."""
        domain = self.space.domain
        return {
            "best": encode_elements(domain, [] if self.best is None else [self.best]),
            "best_value": repr(self.best_value),
            "calls": self.calls,
            "rng": cast("Json", self.rng.bit_generator.state),
            "population": self.population.get_state(domain),
            "brood": self._pending.get_state(domain) if self._pending else None,
            "evidence": self._trainer.state(),
            "recent": encode_elements(domain, self._recent_elements),
            "start": self._used_start_digest,
            "memory": self._score_cache.get_state(),
            "sampler": self.sampler.state() if has_capability(self.sampler, Resumable) else None,
        }

    def restore(self, state: Json, /) -> None:
        """Continue from `state`, which an earlier `state()` returned."""
        saved, domain = cast("dict[str, Any]", state), self.space.domain
        self.best = next(iter(decode_elements(domain, saved["best"])), None)
        self.best_value, self.calls = float(saved["best_value"]), saved["calls"]
        self.rng.bit_generator.state = saved["rng"]
        self.population = Population.from_state(domain, saved["population"])
        self._pending = saved["brood"] and PendingGeneration.from_state(domain, saved["brood"])
        self._trainer.restore(saved["evidence"])
        # A stored run may lack these two entries.
        self._recent_elements = list(decode_elements(domain, saved.get("recent", saved["best"])))
        self._used_start_digest = saved.get("start")
        self._score_cache.set_state(saved["memory"])
        if has_capability(self.sampler, Resumable):
            self.sampler.restore(saved["sampler"])
        self._update_strategy()
