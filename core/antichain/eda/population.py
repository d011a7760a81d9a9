"""The EDA's state: the population, the generation that is being scored, and the score cache."""

import hashlib
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from attrs import define, field

from antichain.batches import compute_keys, concatenate_batches, pack_elements, take_elements
from antichain.modelling import Strategy
from antichain.protocols import Domain, Floats, Ints, Json

_NO_VALUES: Floats = np.empty(0)
_MAX_CACHED_SCORES = 500_000


def encode_elements[T](domain: Domain[T], elements: Sequence[T]) -> list[str]:
    """Return `elements` as strings for a saved state."""
    return [domain.encode(element) for element in elements]


def decode_elements[T](domain: Domain[T], texts: Sequence[str]) -> Sequence[T]:
    """Return the batch that `encode_elements` turned into `texts`."""
    return pack_elements(domain, [domain.decode(text) for text in texts])


def serialize_floats(values: Floats) -> list[str]:
    """Return `values` as strings, since JSON has no infinity."""
    return [repr(value) for value in values.tolist()]


@define
class Population[T]:
    """The survivors since the last restart, best first."""

    elements: Sequence[T] = ()
    values: Floats = _NO_VALUES
    ages: Ints = field(factory=lambda: np.empty(0, dtype=np.int64))
    # The number of scores since the restart: in total, and when `best_value` was reached.
    scored_count: int = 0
    scored_count_at_best: int = 0
    best_value: float = -np.inf

    def __len__(self) -> int:
        return len(self.values)

    def select_survivors(self, offspring: Sequence[T], values: Floats, strategy: Strategy) -> None:
        """Keep the best of parents and offspring. Offspring win ties, to cross plateaus."""
        candidates = concatenate_batches([offspring, self.elements]) if self else offspring
        ages = np.concatenate([np.zeros(len(values), dtype=np.int64), self.ages + len(values)])
        self.scored_count += len(values)
        values = np.concatenate([values, self.values])
        ranking = (-values).argsort(kind="stable")
        if strategy.lifetime is not None:
            ranking = ranking[ages[ranking] < strategy.lifetime]
        ranking = ranking[: strategy.population]
        self.elements, self.values = take_elements(candidates, ranking), values[ranking]
        self.ages = ages[ranking]
        if self.values[0] > self.best_value:
            self.best_value, self.scored_count_at_best = float(self.values[0]), self.scored_count

    def needs_restart(self, max_stall_calls: int, max_calls: int | None) -> bool:
        """Return whether the search has stalled, or has made `max_calls` calls.

        A stall lasts at least `max_stall_calls`, and as many calls as it took to reach the best.
        """
        is_stalled = self.scored_count - self.scored_count_at_best >= max(
            max_stall_calls, self.scored_count_at_best
        )
        return is_stalled or (max_calls is not None and self.scored_count >= max_calls)

    def get_state(self, domain: Domain[T]) -> Json:
        lists = [
            encode_elements(domain, self.elements),
            serialize_floats(self.values),
            self.ages.tolist(),
        ]
        return [*lists, self.scored_count, self.scored_count_at_best, repr(self.best_value)]

    @staticmethod
    def from_state(domain: Domain[T], state: Json) -> Population[T]:
        texts, values, ages, scored_count, scored_count_at_best, best_value = cast(
            "list[Any]", state
        )
        return Population(
            elements=decode_elements(domain, texts),
            values=np.array(values, np.float64),
            ages=np.array(ages, np.int64),
            scored_count=scored_count,
            scored_count_at_best=scored_count_at_best,
            best_value=float(best_value),
        )


@define
class PendingGeneration[T]:
    """The candidates of one generation, and the scores of a prefix of them."""

    elements: Sequence[T]
    parent_values: Floats
    # The index of each candidate in the sampler's batch, or -1 if it is not from the sampler.
    indices: Ints
    values: Floats = _NO_VALUES

    @staticmethod
    def from_candidates(candidates: Sequence[T], parent_values: Floats) -> PendingGeneration[T]:
        return PendingGeneration(candidates, parent_values, np.arange(len(parent_values)))

    def __len__(self) -> int:
        return len(self.indices)

    def take_candidates(self, kept_indices: Ints) -> PendingGeneration[T]:
        return PendingGeneration(
            take_elements(self.elements, kept_indices),
            self.parent_values[kept_indices],
            self.indices[kept_indices],
        )

    def get_unscored(self) -> Sequence[T]:
        return self.elements[len(self.values) :] if len(self.values) else self.elements

    def add_scores(self, values: Floats) -> bool:
        """Append `values` to the scores, and return whether every candidate has one."""
        self.values = np.concatenate([self.values, values])
        return len(self.values) == len(self)

    def get_state(self, domain: Domain[T]) -> Json:
        texts = encode_elements(domain, self.elements)
        return [
            texts,
            serialize_floats(self.parent_values),
            self.indices.tolist(),
            serialize_floats(self.values),
        ]

    @staticmethod
    def from_state(domain: Domain[T], state: Json) -> PendingGeneration[T]:
        texts, parents, indices, values = cast("list[Any]", state)
        return PendingGeneration(
            elements=decode_elements(domain, texts),
            parent_values=np.array(parents, np.float64),
            indices=np.array(indices, np.int64),
            values=np.array(values, np.float64),
        )


class ScoreCache[T]:
    """Maps the digest of an element's key to its score. When full, it evicts the older half."""

    def __init__(self, domain: Domain[T]) -> None:
        self._domain = domain
        self._values: dict[str, float] = {}
        self._reserved: dict[str, None] = {}  # an ordered set

    def __contains__(self, digest: str) -> bool:
        return digest in self._values

    def compute_digests(self, elements: Sequence[T]) -> list[str]:
        """Return a string for each of `elements`, which is equal for equivalent ones."""
        keys = compute_keys(self._domain, elements)
        return [hashlib.blake2b(key, digest_size=12).hexdigest() for key in keys]

    def look_up_scores(self, elements: Sequence[T]) -> tuple[Ints, Floats]:
        """Return the indices of the `elements` that have a cached score, and those scores."""
        values = np.array(
            [self._values.get(digest, np.nan) for digest in self.compute_digests(elements)]
        )
        cached_indices = np.flatnonzero(~np.isnan(values))
        return cached_indices, values[cached_indices]

    def reserve_unscored(self, elements: Sequence[T], count: int) -> list[int]:
        """Reserve up to `count` distinct, uncached `elements`, and return their indices."""
        new_indices: list[int] = []
        start = 0
        while start < len(elements) and len(new_indices) < count:
            stop = start + max(count - len(new_indices), start // 2)  # a key can be expensive
            for index, digest in enumerate(self.compute_digests(elements[start:stop]), start):
                if len(new_indices) < count and not (digest in self or digest in self._reserved):
                    self._reserved[digest] = None
                    new_indices.append(index)
            start = stop
        return new_indices

    def clear_reservations(self) -> None:
        """Discard the reservations of the previous generation."""
        self._reserved = {}

    def store_reserved_scores(self, values: Floats) -> None:
        """Store `values` as the scores of the reserved elements."""
        if len(self._values) >= _MAX_CACHED_SCORES:
            self._values = dict(list(self._values.items())[_MAX_CACHED_SCORES // 2 :])
        self._values.update(zip(self._reserved, values.tolist(), strict=True))

    def get_state(self) -> Json:
        values = [repr(value) for value in self._values.values()]
        return [list(self._values), values, list(self._reserved)]

    def set_state(self, state: Json, /) -> None:
        digests, values, reserved = cast("list[list[str]]", state)
        self._values = dict(zip(digests, map(float, values), strict=True))
        self._reserved = dict.fromkeys(reserved)
