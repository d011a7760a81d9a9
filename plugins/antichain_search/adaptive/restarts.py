"""Chooses each restart: its kind, its permutation group and the graph that it continues from."""

import math
from typing import Any, cast

import numpy as np
from attrs import define, evolve
from numpy.random import Generator

from antichain.plugin_api import Ints, Json
from antichain_graphs import Graph, GraphDomain
from antichain_search.adaptive.group_sampler import GroupSampler
from antichain_search.adaptive.neighbouring_sizes import list_neighbouring_sizes
from antichain_search.adaptive.permutation_groups import make_trivial_group, sample_cyclic_subgroup

(
    EXPLORE,  # random graphs under a new group
    RETRY,  # random graphs under a group that scored well
    REFINE,  # a good graph under a subgroup
    ANNEAL,  # any of those three, with a Metropolis chain
    DENSIFY,  # dense graphs that are derived from neighbouring sizes
) = range(_KIND_COUNT := 5)
# The scheduling weight of each kind of episode, before any bonus, and the call at which it starts.
_BASE_WEIGHTS, _START_CALLS = (1.0, 0.4, 0.5, 0.3, 0.3), (0, 0, 0, 20_000, 3_000)
_CHEAP_BASE_WEIGHTS, _CHEAP_START_CALLS = (1.0, 0.4, 1.2, 1.0, 0.5), (0, 0, 0, 500_000, 100_000)
# A late kind gains this weight while its best score reaches that of this rank in the elite.
# ANNEAL must also beat DENSIFY.
_COMPETITIVE_WEIGHTS, _COMPETITIVE_RANK = {ANNEAL: 2.0, DENSIFY: 64.0}, 5
_INFEASIBLE_CALLS = 400
_MAX_ELITE_COUNT = 24


@define
class Episode:
    """The search between two restarts."""

    kind: int
    group: Ints
    # An element's lifetime in calls, per orbit of pairs. A short one allows worsening moves.
    lifetime_per_orbit: float
    best: Graph | None = None
    value: float = -math.inf

    def get_state(self) -> Json:
        text = None if self.best is None else GraphDomain().encode(self.best)
        return [self.kind, self.group.tolist(), self.lifetime_per_orbit, text, repr(self.value)]

    @staticmethod
    def from_state(state: Json) -> Episode:
        kind, group, lifetime_per_orbit, text, value = cast("list[Any]", state)
        best = text and GraphDomain().decode(text)
        group = np.array(group, dtype=np.int64)
        return Episode(kind, group, lifetime_per_orbit, best=best, value=float(value))


def _insert_ranked(episode: Episode, episodes: list[Episode]) -> list[Episode]:
    """Return the best of `episode` and `episodes`, best first."""
    # At most two entries per value, so that one local optimum cannot fill the list.
    ranked = sorted([episode, *episodes], key=lambda other: -other.value)
    return [
        other
        for index, other in enumerate(ranked)
        if index < 2 or not math.isclose(ranked[index - 2].value, other.value, abs_tol=1e-12)
    ][:_MAX_ELITE_COUNT]


def _sample_ranked(episodes: list[Episode], exponent: float, rng: Generator) -> Episode:
    return episodes[int(len(episodes) * rng.random() ** exponent)]


class RestartScheduler:
    """Allocates calls to the kinds of episode by stride scheduling.

    The kind with the lowest virtual time runs next. A kind that improves on the best score gets a
    bonus weight, which decays. ANNEAL and DENSIFY pay off only in longer runs, so they start late.

    Args:
        sizes: The allowed vertex counts.
        group_sampler: Draws the new groups.
        cheap: The objective's option.
        can_densify: Whether the constraints allow DENSIFY.
        can_enlarge: Whether ANNEAL may search larger graphs, and score induced subgraphs of them.
    """

    def __init__(
        self,
        sizes: Ints,
        group_sampler: GroupSampler,
        cheap: bool,
        can_densify: bool,
        can_enlarge: bool,
    ) -> None:
        self._base_weights = np.array(_CHEAP_BASE_WEIGHTS if cheap else _BASE_WEIGHTS)
        self._start_calls = np.array(_CHEAP_START_CALLS if cheap else _START_CALLS, np.float64)
        if not can_densify:
            self._start_calls[DENSIFY] = math.inf
        self._sizes, self._group_sampler, self._can_enlarge = sizes, group_sampler, can_enlarge
        self._trivial_group = make_trivial_group(int(sizes[-1]))
        self.episode = Episode(EXPLORE, self._trivial_group, math.inf)
        # The best episodes, and the best of those that began with random graphs. The second list
        # keeps families of graphs that score well only after refinement.
        self._elite: list[Episode] = []
        self._unrefined_elite: list[Episode] = []
        self._is_refining = False
        self._virtual_times, self._bonus_weights = np.zeros((2, _KIND_COUNT))
        self._best_values = np.full(_KIND_COUNT, -math.inf)
        # The calls in total, and before the current episode: 0 until the first has started.
        self.calls, self.episode_start_calls = 1, 0

    def record_calls(self, calls: int) -> None:
        """Advance the virtual time of the current episode's kind by `calls` over its weight."""
        kind = self.episode.kind
        weight = self._base_weights[kind] + self._bonus_weights[kind]
        if kind >= ANNEAL and self._elite:
            competitor = self._elite[min(_COMPETITIVE_RANK, len(self._elite) - 1)]
            value = max(self._best_values[kind], self.episode.value)
            if value >= competitor.value and (
                kind == DENSIFY or value > self._best_values[DENSIFY]
            ):
                weight += _COMPETITIVE_WEIGHTS[kind]
        self._virtual_times[kind] += calls / weight
        self.calls += calls
        # A bonus decays with the cube of the run's length.
        self._bonus_weights *= (1 - calls / self.calls) ** 3

    def start_given_episode(self) -> None:
        """End the current episode, and start one without symmetry from graphs that are given."""
        self._finish_episode()
        self.episode, self._is_refining = Episode(REFINE, self._trivial_group, math.inf), True

    def add_given_graph(self, graph: Graph, value: float) -> None:
        """Make `graph`, whose score is `value`, available to later episodes."""
        self._elite = _insert_ranked(evolve(self.episode, best=graph, value=value), self._elite)

    def start_next_episode(self, rng: Generator) -> Episode:
        """End the current episode and return the next. The first one uses the trivial group."""
        is_first = not self.episode_start_calls
        self._finish_episode()
        if not is_first:
            self.episode = self._sample_episode(self._select_kind(), rng)
            self._is_refining = self.episode.best is not None
        return self.episode

    def _finish_episode(self) -> None:
        if self.episode_start_calls:
            self._update_elite(self.episode)
            self.record_calls(20)  # so that an episode with nothing to score also has a cost
        self.episode_start_calls = self.calls

    def _select_kind(self) -> int:
        if not self._elite:  # perhaps only the densest graphs have the required edge count
            is_due = self.calls > _INFEASIBLE_CALLS and self.episode.kind == EXPLORE
            return DENSIFY if is_due and self._start_calls[DENSIFY] < math.inf else EXPLORE
        is_waiting = self.calls < self._start_calls
        kind = int(np.where(is_waiting, math.inf, self._virtual_times).argmin())
        self._virtual_times[is_waiting] = self._virtual_times[kind]
        return kind

    def _sample_episode(self, kind: int, rng: Generator) -> Episode:
        lifetime_per_orbit = float(2 ** rng.uniform(-1, 4))
        if kind == EXPLORE:
            return Episode(kind, self._sample_exploration_group(rng), lifetime_per_orbit)
        if kind == RETRY:
            return Episode(kind, _sample_ranked(self._elite, 2, rng).group, lifetime_per_orbit)
        if kind == REFINE:
            # While refinement keeps improving, it concentrates on the best episode.
            template = _sample_ranked(self._elite, 3 + 4 * self._bonus_weights[REFINE], rng)
            group = self._sample_subgroup(template.group, 0.15, rng)
            return evolve(template, kind=kind, group=group, lifetime_per_orbit=lifetime_per_orbit)
        if kind == DENSIFY:
            return Episode(kind, self._trivial_group, math.inf)
        return self._sample_annealing_episode(rng)

    def _sample_exploration_group(self, rng: Generator) -> Ints:
        size = int(rng.choice(self._sizes))
        if size < 2 or not self._group_sampler.symmetric or rng.random() < 0.5 / size:
            return self._trivial_group
        is_metacyclic = self.calls < self._start_calls[ANNEAL] or rng.random() < 0.5
        return self._normalize_group(
            self._group_sampler.sample_large_group(size, is_metacyclic, rng)
        )

    def _sample_annealing_episode(self, rng: Generator) -> Episode:
        draw, unrefined = rng.random(), self._unrefined_elite or self._elite
        if draw < 0.12:
            template = _sample_ranked(unrefined if draw < 0.07 else self._elite, 2, rng)
            group = self._sample_subgroup(template.group, 0.6, rng)
            return evolve(template, kind=ANNEAL, group=group)
        if draw < 0.35:
            return Episode(ANNEAL, _sample_ranked(unrefined, 2, rng).group, math.inf)
        size = int(rng.choice(self._sizes))
        if self._can_enlarge and draw < 0.6:
            size = int(
                rng.integers(self._sizes[-1], list_neighbouring_sizes(int(self._sizes[-1])).stop)
            )
        group = self._normalize_group(self._group_sampler.sample_small_group(size, rng))
        if group.shape[1] > self._sizes[-1]:  # the last vertices are deleted, so mix the orbits
            labels = rng.permutation(size)
            group = np.ascontiguousarray(labels.argsort()[group[:, labels]])
        return Episode(ANNEAL, group, math.inf)

    def _normalize_group(self, group: Ints) -> Ints:
        """Return `group`, but a trivial one on the largest size, since it serves every size."""
        return self._trivial_group if len(group) == 1 else group

    def _sample_subgroup(self, group: Ints, trivial_probability: float, rng: Generator) -> Ints:
        group = sample_cyclic_subgroup(group, rng) if rng.random() < 0.7 else group
        is_trivial = len(group) == 1 or rng.random() < trivial_probability
        return self._trivial_group if is_trivial else group

    def _update_elite(self, episode: Episode) -> None:
        if episode.best is None:
            return
        if episode.group.shape[1] > self._sizes[-1]:  # the scored subgraph has lost the symmetry
            episode.group = self._trivial_group
        self._best_values[episode.kind] = max(self._best_values[episode.kind], episode.value)
        if self._elite and episode.value > self._elite[0].value:
            self._bonus_weights[episode.kind] += 3
        if not self._is_refining:
            self._update_unrefined_elite(evolve(episode))
        tied_episodes = [other for other in self._elite if other.value == episode.value]
        if self._is_refining and tied_episodes:
            self._bonus_weights[episode.kind] *= 0.7
            for other in tied_episodes:
                if np.array_equal(other.group, episode.group):
                    other.best = episode.best  # continue from the latest graph on the plateau
            return
        self._elite = _insert_ranked(episode, self._elite)

    def _update_unrefined_elite(self, episode: Episode) -> None:
        """Keep one entry for each group, so that retrying a group cannot displace the others."""
        others = []
        for other in self._unrefined_elite:
            if not np.array_equal(other.group, episode.group):
                others.append(other)
            elif other.value > episode.value:
                return
        self._unrefined_elite = _insert_ranked(episode, others)

    def get_state(self) -> Json:
        return [
            [episode.get_state() for episode in (self.episode, *self._elite)],
            self._virtual_times.tolist(),
            self._bonus_weights.tolist(),
            self.episode_start_calls,
            self.calls,
            {
                "unrefined_elite": [episode.get_state() for episode in self._unrefined_elite],
                "is_refining": self._is_refining,
                "best_values": [repr(value) for value in self._best_values.tolist()],
            },
        ]

    def set_state(self, state: Json, /) -> None:
        episodes, times, bonus_weights, self.episode_start_calls, self.calls, *rest = cast(
            "list[Any]", state
        )
        self.episode, *self._elite = map(Episode.from_state, episodes)
        # A stored run may have only the first three kinds, and no last entry.
        self._virtual_times[:], self._bonus_weights[:] = min(times), 0
        self._virtual_times[: len(times)], self._bonus_weights[: len(times)] = times, bonus_weights
        saved = rest[0] if rest else {}
        self._unrefined_elite = list(map(Episode.from_state, saved.get("unrefined_elite", ())))
        self._is_refining = saved.get("is_refining", self.episode.kind == REFINE)
        self._best_values[:] = np.array(saved.get("best_values", -math.inf), np.float64)
