"""A Metropolis chain whose temperature follows an acceptance rate, so it needs no score scale."""

import math
from typing import Any, cast

import numpy as np
from attrs import define
from numpy.random import Generator

from antichain.plugin_api import Floats, Json
from antichain_graphs import Graph, GraphDomain

# The target rate falls by this factor from the first call to the last.
_COOLING_FACTOR = 10.0
# The largest relative rise of the temperature in one generation.
_ADAPTATION_RATE = 0.03


@define
class AnnealingChain:
    """The current graph of an annealing episode.

    Attributes:
        length: The number of calls in the episode.
        acceptance_rate: The fraction of worse children to accept at the start.
        rng: Decides on acceptance. The chain owns it, since `observe` is given none.
        graph: The parent of the next generation. It may have more vertices than those scored.
        value: The score of `graph`.
        temperature: In units of the score; 0 until a worse child has been seen.
        calls: The number of calls so far.
    """

    length: int
    acceptance_rate: float
    rng: Generator
    graph: Graph
    value: float = -math.inf
    temperature: float = 0.0
    calls: int = 0

    @staticmethod
    def sample_schedule(
        graph: Graph, is_refining: bool, orbit_count: int, run_calls: int, rng: Generator
    ) -> AnnealingChain:
        """Return a chain from `graph`, for `orbit_count` variables, after `run_calls` calls."""
        length = 1 + int(min(orbit_count * 2 ** rng.uniform(4, 7), run_calls / 8))
        chain_rng = np.random.default_rng(rng.integers(1 << 62))
        # A good graph has few slightly worse neighbours, so a high rate would destroy it.
        rate = 2 ** (rng.uniform(-13, -8) if is_refining else rng.uniform(-11, -4))
        return AnnealingChain(length, float(rate), chain_rng, graph)

    def select_child(self, values: Floats) -> int | None:
        """Return the index in `values` of the child that replaces `graph`, or None."""
        if not len(values):
            return None
        self.calls += len(values)
        if values[best_index := int(values.argmax())] > self.value or math.isinf(self.value):
            return best_index
        losses = self.value - values
        self._adapt_temperature(losses[(losses > 0) & (losses < math.inf)])
        thresholds = self.temperature * self.rng.standard_exponential(len(values))
        accepted_indices = np.flatnonzero(losses <= thresholds)
        return int(accepted_indices[0]) if len(accepted_indices) else None

    def _adapt_temperature(self, losses: Floats) -> None:
        if not len(losses):
            return
        target_rate = self.acceptance_rate / _COOLING_FACTOR ** min(self.calls / self.length, 1)
        self.temperature = self.temperature or float(losses.min()) / 8
        rate = float(np.exp(-np.minimum(losses / self.temperature, 100)).sum()) / len(losses)
        self.temperature *= math.exp(_ADAPTATION_RATE * max(1 - rate / target_rate, -10))

    def get_state(self) -> Json:
        text, rng_state = (
            GraphDomain().encode(self.graph),
            cast("Json", self.rng.bit_generator.state),
        )
        scalars = self.length, self.acceptance_rate, self.temperature, self.calls
        return [text, rng_state, repr(self.value), *scalars]

    @staticmethod
    def from_state(state: Json) -> AnnealingChain:
        text, rng_state, value, length, acceptance_rate, temperature, calls = cast(
            "list[Any]", state
        )
        graph, rng = GraphDomain().decode(text), np.random.default_rng(0)
        rng.bit_generator.state = rng_state
        return AnnealingChain(length, acceptance_rate, rng, graph, float(value), temperature, calls)
