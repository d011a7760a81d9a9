"""The two samplers of Hasegawa and Handa, "Investigation of Kernel Functions in EDA-GK" (2018)."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from attrs import field, frozen, validators
from numpy.random import Generator
from numpy.typing import NDArray

from antichain.plugin_api import PAPER, DensityModel, InputError, Ints, Model, Space, Strategy
from antichain_graphs import Graph, GraphBatch
from antichain_kernels.incremental import create_deferred_state, create_state
from antichain_search.eda_gk.moves import (
    FLIP,
    NON_EDGE,
    PAIR,
    PROGRESS_DTYPE,
    SamplingParameters,
    advance_children,
    flip_random_pairs,
)

_PROBABILITY_VALIDATORS = [validators.ge(0.0), validators.le(1.0)]
_COUNT_VALIDATORS = [validators.ge(1), validators.le(1000)]
_PROPOSAL_KINDS = {"non-edge": NON_EDGE, "pair": PAIR, "flip": FLIP}
# With more proposals per child, one compiled call would delay SIGINT for too long.
_MAX_INCREMENTAL_PROPOSALS = 20_000


def sample_random_graph(size: int, density: float, rng: Generator) -> Graph:
    """Return an Erdos-Renyi graph on `size` vertices with the edge probability `density`."""
    return Graph(size, np.argwhere(np.triu(rng.random((size, size)) < density, 1)))


class _RandomInitialisation:
    """Samples an initial population of Erdos-Renyi graphs with the edge probability `density`."""

    domains: ClassVar[tuple[str, ...]] = ("graph",)
    strategy: ClassVar[Strategy] = PAPER
    requires_sizes: ClassVar[bool] = True

    density: float

    def first(self, space: Space[Graph], count: int, rng: Generator, /) -> GraphBatch:
        if not space.sizes:
            raise InputError(f"{type(self).__name__} needs a number of vertices")
        sizes = rng.choice(space.sizes, count).tolist()
        return GraphBatch.from_graphs(
            [sample_random_graph(size, self.density, rng) for size in sizes]
        )


@frozen
class FlipSampler(_RandomInitialisation):
    """The paper's baseline: flips random vertex pairs, and uses no kernel.

    Attributes:
        flips: The number of pairs to flip in each child.
        density: The edge probability of the initial population.
    """

    default_kernel: ClassVar[None] = None

    flips: int = field(default=3, validator=_COUNT_VALIDATORS)
    density: float = field(default=0.5, validator=_PROBABILITY_VALIDATORS)

    def offspring(
        self, parents: Sequence[Graph], model: Model[Graph], rng: Generator, /
    ) -> GraphBatch:
        children, rng_states = _copy_parents(parents, rng)
        flip_random_pairs(children.rows, children.sizes, self.flips, rng_states)
        return children


@frozen
class PaperSampler(_RandomInitialisation):
    """Deletes random edges, then proposes new ones and accepts those that increase the density.

    Hasegawa and Handa, "Investigation of Kernel Functions in EDA-GK", GECCO 2018 Companion.

    Attributes:
        share: The fraction of the edges that an iteration deletes; at least one edge.
        iterations: The number of iterations per child.
        proposals: The number of proposals per deleted edge.
        luck: The probability of accepting a proposal that does not increase the density. With no
            kernel, it is 0.5.
        propose: "non-edge" proposes a random non-edge. "pair" proposes a random pair, and skips
            it if it is an edge. With "flip", an iteration deletes nothing and proposes to flip
            one pair.
        density: The edge probability of the initial population.
    """

    default_kernel: ClassVar[str] = "mix:0.8"

    share: float = field(default=0.0, validator=_PROBABILITY_VALIDATORS)
    iterations: int = field(default=3, validator=_COUNT_VALIDATORS)
    proposals: int = field(default=2, validator=_COUNT_VALIDATORS)
    luck: float = field(default=0.01, validator=_PROBABILITY_VALIDATORS)
    propose: Literal["non-edge", "pair", "flip"] = field(
        default="non-edge", validator=validators.in_(tuple(_PROPOSAL_KINDS))
    )
    density: float = field(default=0.5, validator=_PROBABILITY_VALIDATORS)

    def offspring(
        self, parents: Sequence[Graph], model: Model[Graph], rng: Generator, /
    ) -> GraphBatch:
        children, rng_states = _copy_parents(parents, rng)
        parameters = SamplingParameters(
            iteration_count=self.iterations,
            deletion_fraction=float(self.share),
            proposals_per_deletion=self.proposals,
            acceptance_probability=0.5 if model.kernel is None else float(self.luck),
            proposal_kind=_PROPOSAL_KINDS[self.propose],
        )
        states = self._create_kernel_state(model, children)
        rows, sizes = children.rows, children.sizes
        progress = np.zeros(len(children), PROGRESS_DTYPE)
        while advance_children(states, parameters, rows, sizes, rng_states, progress):
            # Copied because a kernel may keep the batch, and `rows` will change.
            progress["new_density"] = model(GraphBatch(rows.copy(), sizes))
        return children

    def _create_kernel_state(self, model: Model[Graph], children: GraphBatch) -> NDArray[np.void]:
        max_deletions = 1 + self.share * children.capacity**2 / 2
        max_proposals = self.iterations * self.proposals * max_deletions
        # Only a `DensityModel` is the mean kernel value that a state computes.
        if isinstance(model, DensityModel) and max_proposals <= _MAX_INCREMENTAL_PROPOSALS:
            return create_state(model.kernel, GraphBatch.from_graphs(model.selected), children)
        return create_deferred_state()


def _copy_parents(parents: Sequence[Graph], rng: Generator) -> tuple[GraphBatch, Ints]:
    """Return a mutable copy of `parents`, and a random generator state for each graph."""
    batch = GraphBatch.from_graphs(parents)
    rng_states = (rng.random((len(batch), 1)) * 2.0**62).astype(np.int64)
    return GraphBatch(batch.rows.copy(), batch.sizes), rng_states
