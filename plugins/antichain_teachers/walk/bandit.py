"""Chooses moves and parents from the rewards of earlier candidates.

New obstructions are too rare to serve as the only reward. A move that often reaches rarely visited
obstructions also reaches unknown ones, and those lie near them.
"""

from collections.abc import Sequence
from typing import cast

import numpy as np
from attrs import astuple, define
from numpy.random import Generator

from antichain.plugin_api import Bools, Floats, Ints, Json
from antichain_teachers.boundary import NO_KNOWN_OBSTRUCTION

# An arm's statistics decay by a factor of e over this many candidates.
_DECAY_CANDIDATE_COUNT = 20_000
_PRIOR_COST = 20.0
_VISIT_OFFSET = 0.01
# This reward is shared among the arms, so that those without any are tried for equal costs.
_PRIOR_REWARD = 0.3
_REWARD_DECAY_EXPONENT = 1.5


@define
class MoveBandit:
    """Statistics by arm (a way to make a candidate) and by obstruction."""

    arm_rewards: Floats
    arm_costs: Floats
    # The candidates made from each obstruction, and those that reached it from another parent.
    parent_counts: Floats
    visit_counts: Floats

    @classmethod
    def create_empty(cls, arm_count: int) -> MoveBandit:
        return cls(np.zeros(arm_count), np.zeros(arm_count), np.zeros(0), np.zeros(0))

    def resize_counts(self, obstruction_count: int) -> None:
        padding = (0, obstruction_count - len(self.parent_counts))
        self.parent_counts = np.pad(self.parent_counts, padding)
        self.visit_counts = np.pad(self.visit_counts, padding)

    def sample_arms(self, count: int, rng: Generator, uniform_fraction: float = 0.1) -> Ints:
        """Return `count` arm indices, favouring those with the highest reward per cost."""
        mean_rate = (self.arm_rewards.sum() + 1) / (self.arm_costs.sum() + 1)
        rewards = self.arm_rewards + _PRIOR_REWARD / len(self.arm_rewards)
        rates = (rewards + mean_rate * _PRIOR_COST) / (self.arm_costs + _PRIOR_COST)
        weights = rates**2
        probabilities = (1 - uniform_fraction) * weights / weights.sum()
        probabilities += uniform_fraction / len(weights)
        return rng.choice(len(weights), count, p=probabilities)

    def sample_parents(self, count: int, is_eligible: Bools, rng: Generator) -> Ints:
        """Return `count` obstruction indices, favouring those seldom used and seldom visited."""
        # The offset keeps an isolated obstruction, which is never visited, from taking every draw.
        visit_counts = self.visit_counts + 1 + _VISIT_OFFSET * self.visit_counts.mean()
        weights = is_eligible * (self.parent_counts + 8) ** -0.7 * visit_counts**-1.5
        return rng.choice(len(weights), count, p=weights / weights.sum())

    def record_costs(self, arm_indices: Ints, parent_indices: Ints, costs: Floats) -> None:
        decay = np.exp(-len(arm_indices) / _DECAY_CANDIDATE_COUNT)
        self.arm_rewards *= decay
        added_costs = np.bincount(arm_indices, costs, len(self.arm_costs))
        self.arm_costs = self.arm_costs * decay + added_costs
        np.add.at(self.parent_counts, parent_indices[parent_indices != NO_KNOWN_OBSTRUCTION], 1)

    def record_outcomes(
        self, arm_indices: Ints, parent_indices: Ints, result_indices: Ints
    ) -> Floats:
        """Update the statistics and return the reward of each candidate.

        `result_indices[i]` is the index of the obstruction that candidate i reached, or
        `NO_KNOWN_OBSTRUCTION`. The reward is 1 for `NO_KNOWN_OBSTRUCTION`, 0 for the candidate's
        parent, and otherwise decreases with the obstruction's visit count.
        """
        is_new = result_indices == NO_KNOWN_OBSTRUCTION
        is_other_known = ~is_new & (result_indices != parent_indices)
        visited = result_indices[is_other_known]
        np.add.at(self.visit_counts, visited, 1)
        rewards: Floats = is_new.astype(np.float64)
        rewards[is_other_known] = (1 + self.visit_counts[visited]) ** -_REWARD_DECAY_EXPONENT
        self.arm_rewards += np.bincount(arm_indices, rewards, len(self.arm_rewards))
        return rewards

    def merge_copies(self, copies: Sequence[MoveBandit]) -> None:
        """Add what `copies` of this bandit have recorded since they were made."""
        count = len(self.parent_counts)
        self.arm_rewards = np.mean([copy.arm_rewards for copy in copies], axis=0)
        self.arm_costs = np.mean([copy.arm_costs for copy in copies], axis=0)
        self.parent_counts += np.sum(
            [c.parent_counts[:count] - self.parent_counts for c in copies], 0
        )
        self.visit_counts += np.sum([c.visit_counts[:count] - self.visit_counts for c in copies], 0)

    def state(self) -> Json:
        return [array.tolist() for array in astuple(self)]

    def restore(self, state: Json, /) -> None:
        arrays = (np.array(values, np.float64) for values in cast("list[list[float]]", state))
        arm_rewards, arm_costs, self.parent_counts, self.visit_counts = arrays
        if len(arm_rewards) == len(self.arm_rewards):  # a run file may outlive the set of moves
            self.arm_rewards, self.arm_costs = arm_rewards, arm_costs
