"""The protocols of the optimiser's components: kernels, samplers and objectives.

A kernel needs one method, a sampler two and an objective one. The other protocols are optional.
"""

import math
from collections.abc import Callable, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from attrs import asdict, evolve, field, frozen
from numpy.random import Generator
lazy from scipy.sparse import csr_array

from antichain.batches import compute_sizes, take_elements
from antichain.capabilities import has_capability
from antichain.errors import InputError, translate_user_errors
from antichain.formatting import format_element
from antichain.protocols import Bools, Domain, Floats, Ints, Membership


@runtime_checkable
class Kernel[T](Protocol):
    """A positive semidefinite similarity, normalised so that k(x, x) = 1."""

    def gram(self, rows: Sequence[T], columns: Sequence[T], /) -> Floats:
        """Return the matrix of similarities between `rows` and `columns`."""


@runtime_checkable
class SupportsFeatures[T](Protocol):
    """A kernel that is the dot product of explicit features."""

    def features(self, elements: Sequence[T], /) -> csr_array[np.float64]:
        """Return a unit-length row for each of `elements`, with the same columns in every call."""


@runtime_checkable
class SupportsReferenceComparison[T](Protocol):
    """A kernel that compares with fixed references faster than by a Gram matrix."""

    def against(
        self, references: Sequence[T], weights: Floats | None = None, /
    ) -> Callable[[Sequence[T]], Floats]:
        """Return a function that sums each element's similarities to `references`.

        The sum is weighted by `weights`. None gives the mean.
        """


@runtime_checkable
class SupportsMeasurements[T](Protocol):
    """A kernel over a few real-valued features, which the surrogate model may rescale."""

    def measurements(self, elements: Sequence[T], /) -> Floats:
        """Return a row for each of `elements`, of the same length in every call."""


@runtime_checkable
class Objective[T](Protocol):
    """The function to optimise. See also `ObjectiveOptions`.

    Equivalent elements must have the same score, because only one of them is scored.
    """

    def scores(self, elements: Sequence[T], /) -> Floats:
        """Return the score of each of `elements`."""


class SupportsSearchSizes[T](Protocol):
    """A domain whose `Space.sizes` are in another unit than its `size`, such as vertices."""

    def get_search_sizes(self, elements: Sequence[T], /) -> list[int]:
        """Return the size of each of `elements`, in the unit of `Space.sizes`."""


class SupportsDefaultSize(Protocol):
    """A class that implies the size of a search within it, as a host graph does."""

    def get_default_size(self) -> int:
        """Return the size to search, in the unit of `Space.sizes`, if the user gives none."""


def _do_nothing() -> None:
    pass


@frozen
class Space[T]:
    """The search space: the elements that may be scored.

    The EDA skips candidates outside `within`, and raises `FaultyTestError` if the sampler returns
    one outside `domain` or `sizes`.

    Attributes:
        domain: The kind of element.
        sizes: The allowed sizes; None allows all. The unit is vertices for graphs and multigraphs,
            and otherwise the domain's `size`, such as the number of ones in a bit string.
        within: The classes to which every scored element belongs.
        on_check: Called before each query to a class, so that it can enforce a time limit.

    >>> from antichain_graphs import Graph, GraphDomain
    >>> from antichain_search import Connected
    >>> space = Space(GraphDomain(), sizes=range(2, 3), within=(Connected(),))
    >>> space.allows([Graph(2), Graph(2, [(0, 1)])]).tolist()
    [False, True]
    """

    domain: Domain[T]
    sizes: range | None = None
    within: tuple[Membership[T], ...] = ()
    on_check: Callable[[], None] = field(default=_do_nothing, eq=False, repr=False)

    def get_sizes(self, elements: Sequence[T], /) -> list[int]:
        """Return the size of each of `elements`, in the unit of `sizes`."""
        if has_capability(self.domain, SupportsSearchSizes[T]):
            return list(self.domain.get_search_sizes(elements))
        sizes: list[int] = compute_sizes(self.domain, elements).tolist()
        return sizes

    def allows(self, elements: Sequence[T], /) -> Bools:
        """Return, for each of `elements`, whether it belongs to every class of `within`.

        Raise `FaultyTestError` if a class raises an exception or calls `sys.exit`.
        """
        allowed = np.ones(len(elements), dtype=np.bool_)
        for membership in self.within:
            if (allowed_indices := np.flatnonzero(allowed)).size:
                self.on_check()
                batch = take_elements(elements, allowed_indices)
                allowed[allowed_indices] = self._query_class(membership, batch)
        return allowed

    def _query_class(self, membership: Membership[T], batch: Sequence[T]) -> Bools:
        def describe_batch() -> str:
            first = format_element(self.domain, batch[0])
            return first if len(batch) == 1 else f"a batch of {len(batch)} that starts with {first}"

        role = f"`within` class {type(membership).__name__}"
        with translate_user_errors(role, describe_batch, batch):
            return membership.members(batch)


@runtime_checkable
class Problem[T](Protocol):
    """An objective with its own search space, as named by `optimize PROBLEM`.

    It is maximised unless it sets `minimize = True`: see `ObjectiveOptions`.
    """

    @property
    def space(self) -> Space[T]:
        """The search space."""

    def scores(self, elements: Sequence[T], /) -> Floats:
        """Return the score of each of `elements`."""


class Model[T](Protocol):
    """The model that the EDA estimates from a generation. It is evaluated lazily."""

    @property
    def kernel(self) -> Kernel[T] | None:
        """The run's kernel. If it is None, the model returns 0 for every candidate."""

    @property
    def selected(self) -> Sequence[T]:
        """The elements selected as parents, best first."""

    def __call__(self, candidates: Sequence[T], /) -> Floats:
        """Return the model's value for each of `candidates`; higher is better."""


@runtime_checkable
class Sampler[T](Protocol):
    """Generates the candidates that the EDA scores. See also `SamplerOptions`."""

    def first(self, space: Space[T], count: int, rng: Generator, /) -> Sequence[T]:
        """Return an initial population of about `count` elements of `space`, drawn with `rng`.

        Raise `InputError` if `space` is not supported.
        """

    def offspring(self, parents: Sequence[T], model: Model[T], rng: Generator, /) -> Sequence[T]:
        """Return one child of each of `parents`, drawn with `rng`.

        The parents are sampled from `model.selected` with replacement.
        """


@runtime_checkable
class Adaptive[T](Sampler[T], Protocol):
    """A sampler that adapts during one run. Its `strategy` is read again after each `first`."""

    @property
    def unenforced(self) -> Space[T]:
        """The space, with only those classes of `within` that the sampler does not enforce."""

    def observe(self, indices: Ints, values: Floats, parent_values: Floats, /) -> None:
        """Record the scores `values` of the elements at `indices` in the last sampled batch.

        Higher is better. `parent_values` holds the parents' scores, or -inf for no parent.
        """


class SupportsRestart[T](Protocol):
    """A sampler with a state for each restart, which must know if the EDA supplies the parents."""

    def restart_from(self, elements: Sequence[T], /) -> Sequence[T]:
        """Restart from `elements` of the space, in place of `first`.

        Return them, or equivalent elements in the same order. That is the last sampled batch.
        """


@runtime_checkable
class SamplerPlan[T](Protocol):
    """A factory of `Adaptive` samplers, which is accepted wherever a `Sampler` is."""

    def start(self, space: Space[T], cheap: bool, /) -> Adaptive[T]:
        """Return the sampler for one run on `space`. `cheap` is the objective's option."""


@frozen
class Strategy:
    """The selection, survival and restart parameters. `PAPER` has those of Hasegawa and Handa.

    Attributes:
        population: The number of elements that survive a generation.
        selected: The number of best survivors that become parents.
        offspring: The number of candidates scored in a generation.
        lifetime: The number of calls for which an element may survive. None is no limit, as in a
            (mu + lambda) evolution strategy.
        patience: The minimum number of calls without improvement before a restart. None disables
            restarts.
        span: The maximum number of calls between two restarts. None is no limit.
        screening: The number of candidates that the surrogate model ranks for each one scored.
            None disables the surrogate, and leaves the paper's density model.
        distinct: Whether to skip candidates that are equivalent to one already scored.
    """

    population: int = 8
    selected: int = 2
    offspring: int = 8
    lifetime: int | None = None
    patience: int | None = 500
    span: int | None = None
    screening: int | None = 16
    distinct: bool = True

    def __attrs_post_init__(self) -> None:
        for name, value in asdict(self).items():
            if name != "distinct" and value is not None and value < 1:
                raise InputError(f"a strategy's {name} must be at least 1, not {value}")

    def scale_to_workers(self, worker_count: int) -> Strategy:
        """Round `offspring` up to a multiple of `worker_count`, and scale the call limits alike."""
        offspring = worker_count * math.ceil(self.offspring / worker_count)
        if offspring == self.offspring:
            return self
        limits = {
            name: calls * offspring // self.offspring
            for name, calls in asdict(self).items()
            if name in ("lifetime", "patience", "span") and calls
        }
        return evolve(self, offspring=offspring, **limits)


class SamplerOptions(Protocol):
    """The optional attributes of a `Sampler` or a `SamplerPlan`. Read them with `get_options`.

    Attributes:
        strategy: The `Strategy` to use when the user gives none; None means `Strategy()`.
        default_kernel: The spec of the kernel to use when the user names none. None means no
            kernel, and "default" the default kernel of the domain.
        requires_sizes: Whether `Space.sizes` must be set. If the user gives none, the sizes of the
            start elements are used.
        internal_calls: The work that the sampler has done without the objective, in units of one
            cheap call. A search with a cheap objective counts it to decide that it is stagnant.
    """

    strategy: Strategy | None = None
    default_kernel: str | None = "default"
    requires_sizes: bool = False
    internal_calls: int = 0


PAPER = Strategy(
    population=100, selected=50, offspring=100, patience=None, screening=None, distinct=False
)
