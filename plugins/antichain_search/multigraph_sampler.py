"""The default sampler for multigraphs."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from attrs import frozen
from numpy.random import Generator

from antichain.plugin_api import InputError, Ints, Model, Space
from antichain_graphs import Multigraph
from antichain_search.adaptive.sampler import MAX_VERTICES


def _sample_edges(size: int, count: int, rng: Generator) -> Ints:
    if size < 2:
        return np.empty((0, 2), dtype=np.int64)
    tails = rng.integers(size, size=count)
    return np.stack([tails, (tails + rng.integers(1, size, size=count)) % size], axis=1)


@frozen
class MultigraphSampler:
    """Adds, removes, doubles or moves a few edges. A child has as many vertices as its parent."""

    domains: ClassVar[tuple[str, ...]] = ("multigraph",)
    default: ClassVar[bool] = True
    default_kernel: ClassVar[str] = "weisfeiler-lehman"
    requires_sizes: ClassVar[bool] = True

    def first(self, space: Space[Multigraph], count: int, rng: Generator, /) -> list[Multigraph]:
        if not space.sizes or space.sizes[0] < 1 or space.sizes[-1] > MAX_VERTICES:
            raise InputError(f"specify how many vertices, from 1 to {MAX_VERTICES}, as in --size 8")
        return [
            Multigraph(size, _sample_edges(size, int(size ** rng.uniform(0, 2)) - 1, rng))
            for size in rng.choice(space.sizes, count).tolist()
        ]

    def offspring(
        self, parents: Sequence[Multigraph], model: Model[Multigraph], rng: Generator, /
    ) -> list[Multigraph]:
        return [self._mutate_graph(parent, rng) for parent in parents]

    def _mutate_graph(self, parent: Multigraph, rng: Generator) -> Multigraph:
        edges, count = rng.permutation(parent.edges), int(rng.geometric(0.6))
        new_edges = _sample_edges(parent.vertex_count, count, rng)
        choices = [
            (edges, new_edges),
            (edges[count:],),
            (edges, edges[:count]),
            (edges[count:], new_edges),
        ]
        return Multigraph(parent.vertex_count, np.concatenate(choices[rng.integers(len(choices))]))
