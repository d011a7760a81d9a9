"""Grows random graphs of varied shapes, for as long as their steps are accepted."""

import numpy as np
from numpy.random import Generator

from antichain.plugin_api import Bools, Ints
from antichain_graphs.compiled.random import create_rng_state
from antichain_graphs.graph import GraphBatch
from antichain_graphs.growth.steps import (
    DISTANCE_TWO,
    FIXED_COUNT,
    FLIP_PERCENT,
    ISOLATED,
    LOW_DEGREE,
    OPPOSITE_PARITY,
    PERIOD,
    TARGET_SIZE,
    TWIN,
    UNIFORM,
    apply_growth_steps,
)

SHAPES = (
    "tree",
    "sparse",
    "dense",
    "maximal",
    "regular",
    "twins",
    "cyclic",
    "symmetric",
    "symmetric-sparse",
)

# Many tests are exponential in the cycle rank, so only sparse graphs may be large.
_MAX_TREE_SIZE, _MAX_SPARSE_SIZE = 56, 32
_MAXIMAL_SIZES = range(10, 17)
_MIN_SIZE = 7
_MAX_CONSECUTIVE_REJECTIONS = 8
_MAX_STEPS_PER_PROPOSAL = 8
_MAX_PROPOSALS = 80


def _sample_parameters(shape: str, size: int, max_size: int, rng: Generator) -> tuple[int, ...]:
    """Return a row of `parameters`, then the most edges and the most consecutive rejections."""

    def choose_value(*values: int) -> int:
        return values[int(rng.random() * len(values))]

    def sample_size(upper_bound: int) -> int:
        upper_bound = min(upper_bound, max_size)
        # The larger of two draws: a large graph contains far more patterns.
        return int(rng.integers(min(_MIN_SIZE, upper_bound), upper_bound + 1, size=2).max())

    any_rule = choose_value(UNIFORM, LOW_DEGREE, DISTANCE_TWO, OPPOSITE_PARITY)
    n, period, fixed_count, flip_percent = sample_size(size), 1, 0, choose_value(0, 0, 30)
    max_edges, max_rejections = n * n, _MAX_CONSECUTIVE_REJECTIONS
    match shape:
        case "tree":
            n = sample_size(_MAX_TREE_SIZE)
            degree, rule, max_edges = 1, choose_value(UNIFORM, UNIFORM, LOW_DEGREE), n + 4
            flip_percent = 0
        case "sparse":
            n = sample_size(max(size, _MAX_SPARSE_SIZE))
            degree, rule, max_edges = choose_value(2, 3), any_rule, 3 * n // 2 + 4
        case "dense":
            degree, rule = choose_value(ISOLATED, 1, n // 2, n), any_rule
        case "maximal":  # only a slightly larger graph is dense enough for a dense pattern
            n = min(size, choose_value(*_MAXIMAL_SIZES))
            degree, rule = ISOLATED, choose_value(UNIFORM, UNIFORM, DISTANCE_TWO)
            flip_percent, max_rejections = 0, n * n
        case "regular":
            degree, rule = choose_value(ISOLATED, 1), LOW_DEGREE
        case "twins":
            degree, rule, flip_percent = TWIN, UNIFORM, choose_value(0, 30, 60)
        case "cyclic":  # few graphs have so much symmetry, so random flips reach most of them
            fixed_count = min(choose_value(0, 0, 0, 1), n - 1)
            period = max(1, (n - fixed_count) // choose_value(1, 1, 2, 3))
            degree, rule, flip_percent = ISOLATED, UNIFORM, choose_value(30, 60)
        case _:
            fixed_count = min(choose_value(0, 0, 0, 1, 2, 3), n - 1)
            block_count = choose_value(1, 2, 2, 3, 3, 4, 5, 6, 8)
            period = min(max(2, (n - fixed_count) // block_count), n - fixed_count)
            degree, rule = ISOLATED, choose_value(UNIFORM, LOW_DEGREE)
            if shape == "symmetric-sparse":
                period = min(choose_value(2, 2, 3, 3, 4), period)
                degree, rule = choose_value(1, 2, 3, TWIN), any_rule
    return n, period, fixed_count, degree, rule, flip_percent, max_edges, max_rejections


class GraphGrowth:
    """The `Growth` of one graph for each of `shape_indices`, in lock step.

    A dense graph grows to at most `size` vertices, and a sparse one to at most `max_size`.
    """

    def __init__(self, shape_indices: Ints, size: int, max_size: int, rng: Generator) -> None:
        rows = [_sample_parameters(SHAPES[index], size, max_size, rng) for index in shape_indices]
        table = np.array(rows, dtype=np.int64)
        self._parameters = np.ascontiguousarray(table[:, :-2])
        self._max_edges, self._max_rejections = table[:, -2:].T
        self._rng, self._proposal_count = rng, 0
        self._rows = np.zeros((len(table), table[:, TARGET_SIZE].max()), dtype=np.int64)
        # The edges that were rejected by themselves, in a graph that only gains edges.
        self._rejected_rows = np.zeros_like(self._rows)
        self._sizes = table[:, FIXED_COUNT] + table[:, PERIOD]
        self._max_steps = np.full(len(table), _MAX_STEPS_PER_PROPOSAL // 2)
        self._rejection_counts = np.zeros(len(table), dtype=np.int64)
        self._active = np.arange(len(table))
        self._proposals, self._is_single_step = self.get_elements(), np.zeros(0, dtype=np.bool_)

    def propose_steps(self) -> GraphBatch:
        edge_counts = np.bitwise_count(self._rows.view(np.uint64)).sum(axis=1) // 2
        is_active = self._rejection_counts < self._max_rejections
        is_active &= edge_counts < self._max_edges
        is_active &= self._proposal_count < np.maximum(_MAX_PROPOSALS, self._max_rejections)
        self._active = active = np.flatnonzero(is_active)
        self._proposal_count += 1
        rows, sizes = self._rows[active], self._sizes[active]
        step_counts = 1 + (self._rng.random(len(active)) * self._max_steps[active]).astype(np.int64)
        rng_state = create_rng_state(self._rng)
        rejected, parameters = self._rejected_rows[active], self._parameters[active]
        apply_growth_steps(rows, sizes, rejected, parameters, step_counts, rng_state)
        self._is_single_step = step_counts == 1
        self._proposals = GraphBatch(rows[:, :, None], sizes)
        return self._proposals

    def get_active_indices(self) -> Ints:
        return self._active

    def accept_steps(self, is_accepted: Bools, /) -> None:
        active, rows, sizes = self._active, self._proposals.rows[:, :, 0], self._proposals.sizes
        is_changed = (sizes != self._sizes[active]) | (rows != self._rows[active]).any(axis=1)
        is_accepted = is_accepted & is_changed
        is_final = ~is_accepted & self._is_single_step & (sizes == self._sizes[active])
        is_final &= self._parameters[active, FLIP_PERCENT] == 0
        self._rejected_rows[active[is_final]] |= rows[is_final]
        self._max_rejections[active[is_final & ~is_changed]] = 0  # no edge is left to try
        self._rows[active[is_accepted]] = rows[is_accepted]
        self._sizes[active[is_accepted]] = sizes[is_accepted]
        max_steps = self._max_steps[active]
        self._max_steps[active] = np.clip(
            np.where(is_accepted, max_steps + 2, max_steps // 2), 1, _MAX_STEPS_PER_PROPOSAL
        )
        self._rejection_counts[active] = np.where(
            is_accepted, 0, self._rejection_counts[active] + 1
        )

    def get_elements(self) -> GraphBatch:
        return GraphBatch(self._rows[:, :, None].copy(), self._sizes.copy())
