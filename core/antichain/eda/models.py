"""The EDA's kernel models: a density estimate, and a surrogate of the objective."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
from attrs import frozen

from antichain.batches import concatenate_batches
from antichain.capabilities import has_capability
from antichain.eda.population import decode_elements, encode_elements, serialize_floats
from antichain.modelling import Kernel, SupportsMeasurements, SupportsReferenceComparison
from antichain.protocols import Domain, Floats, Json

# No surrogate is fitted to fewer scores than this.
_MIN_TRAINING_COUNT = 12


def _create_weighted_similarity[T](
    kernel: Kernel[T], references: Sequence[T], weights: Floats
) -> Callable[[Sequence[T]], Floats]:
    if has_capability(kernel, SupportsReferenceComparison[T]):
        return kernel.against(references, weights)
    return lambda candidates: kernel.gram(candidates, references) @ weights


class DensityModel[T]:
    """The model of Hasegawa and Handa: a candidate's mean similarity to the selected elements.

    Args:
        kernel: The similarity. If it is None, every candidate gets 0.
        selected: The elements selected as parents, best first.
    """

    def __init__(self, kernel: Kernel[T] | None, selected: Sequence[T]) -> None:
        self.kernel = kernel
        self.selected = selected
        self._compute_density: Callable[[Sequence[T]], Floats] | None = None

    def __call__(self, candidates: Sequence[T], /) -> Floats:
        if self.kernel is None:
            return np.zeros(len(candidates))
        if self._compute_density is None:
            weights = np.full(len(self.selected), 1 / len(self.selected))
            self._compute_density = _create_weighted_similarity(self.kernel, self.selected, weights)
        return self._compute_density(candidates)


@frozen
class Surrogate[T]:
    """A model that predicts the objective, up to an increasing transformation."""

    kernel: Kernel[T]
    selected: Sequence[T]
    predict: Callable[[Sequence[T]], Floats]

    def __call__(self, candidates: Sequence[T], /) -> Floats:
        return self.predict(candidates)


class SurrogateTrainer[T]:
    """Fits a `Surrogate` to a sliding window of scores, by kernel ridge regression.

    Args:
        kernel: The similarity. If it is None, `fit` returns None.
        domain: Encodes the training elements in a saved state.
        window: The number of most recent scores that are kept.
        ridge: The regularisation strength. Noisier scores need a larger value.
    """

    def __init__(
        self, kernel: Kernel[T] | None, domain: Domain[T], window: int = 150, ridge: float = 0.01
    ) -> None:
        self._kernel, self._domain, self._window, self._ridge = kernel, domain, window, ridge
        self._measure = (
            kernel.measurements if has_capability(kernel, SupportsMeasurements[T]) else None
        )
        self._elements: Sequence[T] = ()
        self._values: Floats = np.empty(0)
        # The measurements of all but the last `_unmeasured_count` elements.
        self._measurements: Floats | None = None
        self._unmeasured_count = 0

    def add(self, elements: Sequence[T], values: Floats) -> None:
        """Add `elements` with their scores `values`, and drop those that leave the window."""
        if self._kernel is not None:
            all_elements = (
                concatenate_batches([self._elements, elements]) if len(self._values) else elements
            )
            self._elements = all_elements[-self._window :]
            self._values = np.concatenate([self._values, values])[-self._window :]
            self._unmeasured_count += len(values)

    def fit(self, selected: Sequence[T]) -> Surrogate[T] | None:
        """Return the model for the parents `selected`, or None if scores are too few or equal."""
        if self._kernel is None or len(self._values) < _MIN_TRAINING_COUNT:
            return None
        if (targets := _standardize_scores(self._values)) is None:
            return None
        if self._measure is None:
            weights = _solve_ridge(
                self._kernel.gram(self._elements, self._elements), targets, self._ridge
            )
            predict = _create_weighted_similarity(self._kernel, self._elements, weights)
            return Surrogate(self._kernel, selected, predict)
        measure = self._measure
        if self._unmeasured_count:
            rows = measure(self._elements[-self._unmeasured_count :])
            self._measurements = (
                rows if self._measurements is None else np.concatenate([self._measurements, rows])
            )
            self._measurements, self._unmeasured_count = self._measurements[-self._window :], 0
        assert self._measurements is not None
        regression = _fit_regression(self._measurements, targets, self._ridge)
        return Surrogate(self._kernel, selected, lambda batch: regression(measure(batch)))

    def state(self) -> Json:
        return [encode_elements(self._domain, self._elements), serialize_floats(self._values)]

    def restore(self, state: Json, /) -> None:
        texts, values = cast("list[list[str]]", state)
        self._elements, self._values = (
            decode_elements(self._domain, texts),
            np.array(values, np.float64),
        )
        self._measurements, self._unmeasured_count = None, len(values)


def _standardize_scores(values: Floats) -> Floats | None:
    """Return `values` with low outliers clipped, at mean 0 and variance 1; None if constant."""
    finite = np.sort(values[np.isfinite(values)])
    if not len(finite) or finite[0] == finite[-1]:
        return None
    median, maximum = finite[len(finite) // 2], finite[-1]
    clip_radius = 3 * (maximum - median) or maximum - finite[finite < maximum][-1]
    clipped = (np.clip(values, median - clip_radius, maximum) - maximum) / clip_radius
    return np.asarray((clipped - clipped.mean()) / clipped.std())


def _solve_ridge(gram: Floats, targets: Floats, ridge: float) -> Floats:
    ridge = ridge * (gram.diagonal().mean() - gram.mean()) + 1e-9
    return np.asarray(np.linalg.solve(gram + ridge * np.eye(len(gram)), targets), np.float64)


def _fit_regression(rows: Floats, targets: Floats, ridge: float) -> Callable[[Floats], Floats]:
    """Fit ridge regression with a linear plus Gaussian kernel to the standardised `rows`."""
    centre, deviation = rows.mean(axis=0), rows.std(axis=0)
    scale = np.where(deviation > 1e-9, 1 / np.maximum(deviation, 1e-9), 0) / np.sqrt(rows.shape[1])
    training_points = (rows - centre) * scale

    def compute_similarity(points: Floats) -> Floats:
        products: Floats = points @ training_points.T
        exponents = products - (points**2).sum(axis=1)[:, None] / 2
        exponents -= (training_points**2).sum(axis=1) / 2
        products += np.exp(exponents, out=exponents)  # in place, since the matrices are large
        return products

    weights = _solve_ridge(compute_similarity(training_points), targets, ridge)
    return lambda new_rows: compute_similarity((new_rows - centre) * scale) @ weights
