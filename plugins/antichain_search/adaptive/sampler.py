"""The default sampler for graphs: adaptive operator selection, with restarts under symmetries."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar, cast

import numpy as np
from attrs import evolve, frozen
from numpy.random import Generator

from antichain.plugin_api import (
    Floats,
    InputError,
    Ints,
    Json,
    MembershipOptions,
    Model,
    Space,
    Strategy,
    get_options,
)
from antichain_graphs import Graph, GraphBatch, count_words
from antichain_graphs.compiled.random import create_rng_state
from antichain_search.adaptive import moves
from antichain_search.adaptive.annealing import AnnealingChain
from antichain_search.adaptive.group_sampler import GroupSampler
from antichain_search.adaptive.initial_population import repair_graphs, sample_graphs
from antichain_search.adaptive.neighbouring_sizes import DenseGraphSearch
from antichain_search.adaptive.permutation_groups import list_orbit_representatives
from antichain_search.adaptive.restarts import ANNEAL, DENSIFY, EXPLORE, REFINE, RestartScheduler
from antichain_search.adaptive.saturation import saturate_graph
from antichain_search.constrained_edits import (
    ACYCLIC,
    BIPARTITE,
    CONNECTED,
    DEGREE,
    EDGE_COUNT,
    NO_SQUARE,
    NO_TRIANGLE,
)
from antichain_search.enforcement import split_space

MAX_VERTICES = 500
_MOVE_COUNT = moves.FAILED + 1
# The fraction of moves that is drawn uniformly. The others use probability matching.
_EXPLORATION_RATE = 0.2
# The move statistics are halved whenever the total reward exceeds this, so old ones decay.
_DECAY_THRESHOLD = 60
# The work of `DenseGraphSearch` that is scheduled as one call, by whether the objective is cheap.
_WORK_PER_CALL = {True: 6_000, False: 30_000}
# The work that takes as long as a cheap call, including the move.
_WORK_PER_CHEAP_CALL = 12_000
# Limits one walk to a fraction of a second, because it cannot be interrupted.
_MAX_WALK_WORK = 250_000_000
_MAX_GIVEN_GRAPHS = 24


@frozen
class AdaptiveSampler:
    """Mutates graphs, and chooses each move in proportion to its recent success rate.

    Attributes:
        symmetry: Whether a restart may restrict the search to the graphs that are invariant under
            a random permutation group.
    """

    domains: ClassVar[tuple[str, ...]] = ("graph",)
    default: ClassVar[bool] = True
    default_kernel: ClassVar[str] = "profile"
    requires_sizes: ClassVar[bool] = True

    symmetry: bool = True

    def start(self, space: Space[Graph], cheap: bool, /) -> AdaptiveRun:
        return AdaptiveRun(space, cheap, self.symmetry)


class AdaptiveRun:
    """The state of an `AdaptiveSampler` during one run."""

    def __init__(self, space: Space[Graph], cheap: bool, symmetry: bool) -> None:
        if not space.sizes:
            raise InputError("specify how many vertices the graphs have, as in --size 16")
        if space.sizes[0] < 1 or space.sizes[-1] > MAX_VERTICES:
            raise InputError(f"the search takes graphs of 1 to {MAX_VERTICES} vertices")
        self._enforcement = enforcement = split_space(space)
        self._constraints, self._sizes = enforcement.constraints, enforcement.sizes
        self.unenforced = enforcement.unenforced
        self._cheap = cheap
        # Saturation by membership queries is expensive, so it is limited per generation.
        are_tests_cheap = all(
            get_options(membership, MembershipOptions).cheap
            for membership in self.unenforced.within
        )
        self._max_saturated_count = 8 if are_tests_cheap else 2
        group_sampler = GroupSampler(symmetry, enforcement.host)
        self._dense_search = DenseGraphSearch(enforcement, group_sampler)
        is_resizable = self._constraints[DEGREE] < 0 and not self.unenforced.within
        is_hereditary = self._constraints[EDGE_COUNT] < 0 and not self._constraints[CONNECTED]
        forbids_cycles = self._constraints[[NO_TRIANGLE, NO_SQUARE]].any()
        self._scheduler = RestartScheduler(
            self._sizes,
            group_sampler,
            cheap,
            can_densify=bool(is_resizable and forbids_cycles and not self._constraints[ACYCLIC]),
            can_enlarge=bool(is_resizable and is_hereditary and not enforcement.host),
        )
        self._chain: AnnealingChain | None = None
        self.internal_calls = 0
        # The rewards and attempts of each move, indexed first by whether the group is trivial.
        self._move_statistics = np.zeros((2, 2, _MOVE_COUNT))
        self._batch, self._moves = GraphBatch.create_empty(0, 0), np.empty(0, dtype=np.int64)
        # The last batch before vertices were deleted from it.
        self._full_batch = self._batch
        self._configure_episode()

    def _configure_episode(self) -> None:
        """Compute the sizes, the enabled moves and the strategy of the current episode."""
        episode, constraints = self._scheduler.episode, self._constraints
        self._pairs = list_orbit_representatives(episode.group)
        if host := self._enforcement.host:
            u, v = self._pairs.T
            self._pairs = self._pairs[host.rows[u, v >> 6] >> (v & 63) & 1 == 1]
        self._is_group_trivial = len(episode.group) == 1
        capacity = episode.group.shape[1]
        sizes = (
            self._sizes[self._sizes <= capacity] if self._is_group_trivial else np.array([capacity])
        )
        self._episode_sizes = sizes
        # Only consecutive sizes are reached by adding and removing vertices.
        can_resize = len(sizes) > 1 and sizes[1] - sizes[0] == 1
        can_saturate = bool(constraints[[BIPARTITE, NO_TRIANGLE, NO_SQUARE]].any())
        can_saturate = can_saturate and constraints[DEGREE] < 0 and not constraints[ACYCLIC]
        can_saturate = can_saturate and constraints[EDGE_COUNT] < 0
        self._bounds = np.array([sizes[0], capacity, can_saturate and not self.unenforced.within])
        is_enabled = np.ones(_MOVE_COUNT, dtype=np.bool_)
        is_enabled[[moves.ADD_VERTEX, moves.REMOVE_VERTEX]] = can_resize
        is_enabled[moves.RESATURATE] = can_saturate or bool(self.unenforced.within)
        is_enabled[moves.INSERT] = can_saturate
        is_enabled[moves.FAILED] = False
        if constraints[ACYCLIC] or constraints[DEGREE] >= 0:
            is_enabled[[moves.ADD, moves.CLOSE_CYCLE, moves.ADD_MANY, moves.ADD_STAR]] = False
        if constraints[EDGE_COUNT] >= 0:  # after the repair, these repeat REPLACE and REMOVE_MANY
            is_enabled[[moves.ADD, moves.REMOVE, moves.ADD_MANY, moves.RESATURATE]] = False
        if constraints[DEGREE] >= 0:
            is_enabled[[moves.REMOVE, moves.REMOVE_MANY, moves.REPLACE, moves.CLONE]] = False
            is_enabled[[moves.REWIRE, moves.SLIDE, moves.ATTACH]] = False
            is_enabled[moves.RESATURATE] = True
        self._uniform_weights = is_enabled / is_enabled.sum()
        self.strategy = self._create_strategy()

    def _create_strategy(self) -> Strategy:
        episode, orbit_count = self._scheduler.episode, len(self._pairs)
        offspring = min(128, max(32, orbit_count)) if self._cheap else 6
        lifetime = episode.lifetime_per_orbit * orbit_count
        if self._cheap and self._is_group_trivial:  # small generations cross wide plateaus faster
            offspring, lifetime = 32, max(32, lifetime / 4)
        stall_factor = (5 if episode.kind == EXPLORE else 16) if self._cheap else 2
        strategy = Strategy(
            population=4,
            selected=1,
            offspring=offspring,
            lifetime=None if math.isinf(episode.lifetime_per_orbit) else 1 + int(lifetime),
            patience=stall_factor * (orbit_count + 8),
            span=(4000 if self._cheap else 400) + self._scheduler.episode_start_calls // 100,
            screening=max(2, min(24, 1200 // episode.group.shape[1])),
        )
        if self._chain:
            length, offspring = self._chain.length, 128 if self._cheap else offspring
            return evolve(strategy, population=1, offspring=offspring, patience=length, span=length)
        return evolve(strategy, span=4 * offspring) if episode.kind == DENSIFY else strategy

    def first(self, space: Space[Graph], count: int, rng: Generator, /) -> GraphBatch:
        episode = self._scheduler.start_next_episode(rng)
        self._chain = None
        self._configure_episode()
        if episode.kind == DENSIFY:
            batch = self._sample_dense_graphs(rng)
        elif episode.best is not None:
            batch = GraphBatch.from_graphs([episode.best])
        else:
            sizes = rng.choice(self._episode_sizes, 24 if self._is_group_trivial else 8)
            batch = sample_graphs(sizes, episode.group, len(self._pairs), self._enforcement, rng)
        if episode.kind == ANNEAL and len(batch):
            self._chain = AnnealingChain.sample_schedule(
                batch[0], episode.best is not None, len(self._pairs), self._scheduler.calls, rng
            )
            self.strategy = self._create_strategy()
        return self._record_batch(batch, np.full(len(batch), moves.FAILED))

    def restart_from(self, graphs: Sequence[Graph], /) -> GraphBatch:
        self._scheduler.start_given_episode()
        self._chain = None
        self._configure_episode()
        batch = self._enforcement.relabel_for_host(graphs)
        return self._record_batch(batch, np.full(len(batch), moves.FAILED))

    def _sample_dense_graphs(self, rng: Generator) -> GraphBatch:
        size, work_per_call = int(rng.choice(self._sizes)), _WORK_PER_CALL[self._cheap]
        max_work = min(self._scheduler.calls * work_per_call // 8, _MAX_WALK_WORK)
        graphs, work = self._dense_search.sample_graphs(size, max_work, rng)
        self._scheduler.record_calls(work // work_per_call)
        self.internal_calls += work // _WORK_PER_CHEAP_CALL
        batch = _resize_batch(GraphBatch.from_graphs(graphs), size)
        repair_graphs(batch, self._enforcement, rng)
        return batch.take(np.flatnonzero(batch.sizes))

    def _record_batch(self, batch: GraphBatch, move_indices: Ints) -> GraphBatch:
        """Keep `batch` for `observe`, and return it without any vertices above the largest size."""
        self._full_batch, self._moves = batch, move_indices
        if batch.capacity > self._sizes[-1]:
            batch = _take_induced_subgraphs(batch, int(self._sizes[-1]))
        self._batch = batch
        return batch

    def offspring(
        self, parents: Sequence[Graph], model: Model[Graph], rng: Generator, /
    ) -> GraphBatch:
        group, move_indices = self._scheduler.episode.group, self._sample_moves(len(parents), rng)
        if self._chain:
            parents = GraphBatch.from_graphs([self._chain.graph]).take(0 * move_indices)
        source = _resize_batch(GraphBatch.from_graphs(parents), group.shape[1])
        workspace = self._enforcement.allocate_workspace(source)
        children = GraphBatch(source.rows.copy(), source.sizes.copy())
        moves.mutate_batch(
            source.rows,
            children.rows,
            children.sizes,
            move_indices,
            group,
            self._constraints,
            workspace,
            len(self._pairs),
            self._bounds,
            create_rng_state(rng),
        )
        if self.unenforced.within and self._constraints[DEGREE] < 0:
            for index in np.flatnonzero(move_indices == moves.RESATURATE).tolist():
                child = saturate_graph(
                    children[index],
                    source[index],
                    group,
                    self._pairs,
                    self._constraints,
                    workspace,
                    self.unenforced,
                    rng,
                )
                children.rows[index, : len(child), : child.shape[1]] = child
        return self._record_batch(children, move_indices)

    def _sample_moves(self, count: int, rng: Generator) -> Ints:
        """Draw `count` moves by probability matching, and count them as attempts."""
        rewards, attempts = self._move_statistics[int(self._is_group_trivial)]
        rates = (rewards + 0.5) / (attempts + 0.5 * (attempts.sum() + 1) / (rewards.sum() + 1))
        weights = self._uniform_weights * rates
        weights = (1 - _EXPLORATION_RATE) * weights / weights.sum()
        cumulative = (weights + _EXPLORATION_RATE * self._uniform_weights).cumsum()
        move_indices: Ints = cumulative.searchsorted(rng.random(count) * cumulative[-1], "right")
        if self.unenforced.within:
            saturating = np.flatnonzero(move_indices == moves.RESATURATE)
            move_indices[saturating[self._max_saturated_count :]] = moves.SWAP
        attempts += np.bincount(move_indices, minlength=_MOVE_COUNT)
        return move_indices

    def observe(self, indices: Ints, values: Floats, parent_values: Floats, /) -> None:
        self._scheduler.record_calls(len(values))
        episode, best_index = self._scheduler.episode, int(values.argmax())
        if episode.kind == REFINE and episode.best is None:
            for index in np.argsort(-values, kind="stable")[:_MAX_GIVEN_GRAPHS].tolist():
                self._scheduler.add_given_graph(
                    self._batch[int(indices[index])], float(values[index])
                )
        if chain := self._chain:
            if parent_values[0] > -math.inf:
                parent_values = np.full(len(values), chain.value)
            self._advance_chain(chain, indices, values)
        if values[best_index] >= episode.value:
            episode.best = self._batch[int(indices[best_index])]
            episode.value = float(values[best_index])
        # A neutral move earns a small reward, so such moves dominate when nothing improves.
        rewards = (values > parent_values) + 0.02 * (values == parent_values)
        rewards[best_index] *= 3
        statistics = self._move_statistics[int(self._is_group_trivial)]
        move_rewards = np.bincount(self._moves[indices], rewards, _MOVE_COUNT)
        statistics[0, : moves.FAILED] += move_rewards[: moves.FAILED]
        if statistics[0].sum() > _DECAY_THRESHOLD:
            statistics /= 2

    def _advance_chain(self, chain: AnnealingChain, indices: Ints, values: Floats) -> None:
        # A failed move gives a copy of the parent, which must not count as an accepted child.
        is_child = (self._moves[indices] != moves.FAILED) | (chain.value == -math.inf)
        indices, values = indices[is_child], values[is_child]
        if (index := chain.select_child(values)) is not None:
            chain.graph, chain.value = self._full_batch[int(indices[index])], float(values[index])

    def state(self) -> Json:
        texts = [self.unenforced.domain.encode(graph) for graph in self._full_batch]
        return [
            self._scheduler.get_state(),
            self._move_statistics.tolist(),
            texts,
            self._moves.tolist(),
            {
                "chain": self._chain.get_state() if self._chain else None,
                "dense_search": self._dense_search.get_state(),
                "internal_calls": self.internal_calls,
            },
        ]

    def restore(self, state: Json, /) -> None:
        scheduler_state, statistics, texts, move_indices, *rest = cast("list[Any]", state)
        self._scheduler.set_state(scheduler_state)
        self._move_statistics = np.array(statistics)
        graphs = GraphBatch.from_graphs([self.unenforced.domain.decode(text) for text in texts])
        self._record_batch(graphs, np.array(move_indices, dtype=np.int64))
        for saved in rest:  # a stored run may lack this entry
            self._chain = saved["chain"] and AnnealingChain.from_state(saved["chain"])
            self._dense_search.set_state(saved["dense_search"])
            self.internal_calls = saved["internal_calls"]
        self._configure_episode()


def _resize_batch(batch: GraphBatch, capacity: int) -> GraphBatch:
    """Return `batch` with its rows padded or truncated to `capacity` vertices."""
    if batch.capacity == capacity:
        return batch
    rows = GraphBatch.create_empty(len(batch), capacity).rows
    copied_rows = batch.rows[:, :capacity, : count_words(capacity)]
    rows[:, : copied_rows.shape[1], : copied_rows.shape[2]] = copied_rows
    return GraphBatch(rows, batch.sizes)


def _take_induced_subgraphs(batch: GraphBatch, size: int) -> GraphBatch:
    """Return the subgraphs of `batch` on the first `size` vertices."""
    rows = _resize_batch(batch, size).rows
    rows[:, :, -1] &= np.int64(-1 if size % 64 == 0 else (1 << size % 64) - 1)
    return GraphBatch(rows, np.minimum(batch.sizes, size))
