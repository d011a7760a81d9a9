"""Random permutation groups. A search among graphs invariant under one has far fewer variables.

A group is an array of all its permutations, one per row.
"""

from functools import cache
from typing import cast

import numpy as np
from numpy.random import Generator

from antichain.plugin_api import Ints
from antichain_search.adaptive.small_groups import generate_subgroup, list_groups

MAX_ORDER = 64
_SUBGROUP_ATTEMPTS = 8


def make_trivial_group(size: int) -> Ints:
    """Return the group that contains only the identity on `size` points."""
    return np.arange(size, dtype=np.int64)[None, :].copy()


def _sample_multiplication_table(order: int, rng: Generator) -> Ints:
    """Return a random semidirect product of two cyclic groups; at least half are cyclic."""
    divisors = [k for k in range(2, order // 2 + 1) if order % k == 0]
    outer = int(rng.choice(divisors)) if divisors and rng.random() < 0.5 else 1
    inner = order // outer
    multiplier = int(rng.choice([r for r in range(1, inner) if pow(r, outer, inner) == 1]))
    b, a = np.divmod(np.arange(order), inner)
    powers = np.array([pow(multiplier, k, inner) for k in range(outer)])
    table: Ints = (b[:, None] + b) % outer * inner + (a[:, None] + powers[b, None] * a) % inner
    return table


def _compute_coset_action(table: Ints, generators: Ints) -> Ints:
    """Return the action of the group `table` on the cosets of the subgroup from `generators`."""
    subgroup = generate_subgroup(table, generators)
    representatives, cosets = np.unique(table[:, subgroup].min(axis=1), return_inverse=True)
    action: Ints = cosets[table[:, representatives]]
    return action


def sample_metacyclic_group(size: int, rng: Generator) -> Ints:
    """Return a random group on `size` points, at least 2. Most of its orbits are regular."""
    max_order = min(size, MAX_ORDER)
    orders = np.arange(2, max_order + 1)
    # Prefer orders with a small remainder. A search under a large group is short, so
    # each order of magnitude gets about the same time.
    weights = (1.0 + size % orders) ** -0.7
    order = int(rng.choice(orders, p=weights / weights.sum()))
    table = _sample_multiplication_table(order, rng)
    orbits = [table] * max(size // order - int(rng.geometric(0.6)) + 1, 0)
    remaining_count = size - order * len(orbits)
    while remaining_count:
        actions = [_compute_coset_action(table, rng.integers(order, size=k)) for k in (1, 1, 2)]
        feasible_actions = [action for action in actions if action.shape[1] <= remaining_count]
        orbits.append(
            max(feasible_actions, key=np.size, default=np.zeros((order, 1), dtype=np.int64))
        )
        remaining_count -= orbits[-1].shape[1]
    starts = np.cumsum([0, *(orbit.shape[1] for orbit in orbits)])
    action = np.hstack([orbit + start for orbit, start in zip(orbits, starts, strict=False)])
    return np.ascontiguousarray(np.unique(action, axis=0), dtype=np.int64)


def sample_cyclic_subgroup(group: Ints, rng: Generator) -> Ints:
    """Return the subgroup that a random element of `group` generates."""
    return cast("Ints", _generate_group([group[rng.integers(len(group))]], len(group)))


def list_orbit_representatives(group: Ints) -> Ints:
    """Return one pair u < v from each orbit of vertex pairs under `group`, one per row."""
    size = group.shape[1]
    u, v = np.triu_indices(size, 1)
    for permutation in group:
        a, b = permutation[u], permutation[v]
        is_representative = u * size + v <= np.minimum(a, b) * size + np.maximum(a, b)
        u, v = u[is_representative], v[is_representative]
    return np.stack([u, v], axis=1).astype(np.int64)


@cache
def _list_transitive_actions(order: int, group_index: int) -> tuple[list[Ints], Ints]:
    """Return coset actions of a group of `list_groups`, and the fixed point counts of each."""
    table, rng = list_groups(order)[group_index], np.random.default_rng(order)
    generator_sets = [rng.integers(order, size=count) for count in (0, *(1, 1, 2) * 8, 3, 4)]
    actions = {}
    for action in (
        np.zeros((order, 1), dtype=np.int64),
        *(_compute_coset_action(table, generators) for generators in generator_sets),
    ):
        actions[tuple((action == action[0]).sum(axis=1).tolist())] = action
    return list(actions.values()), np.array(list(actions))


def sample_action(order: int, size: int, rng: Generator) -> Ints | None:
    """Return a random group with `order` elements on `size` points, or None if the draw fails.

    Any small group may be drawn. If all orbits are regular, the invariant graphs are the voltage
    graphs over the group. No element but the identity fixes over 2 * sqrt(`size`) points.
    """
    group_index = int(rng.integers(len(list_groups(order))))
    actions, fixed_counts = _list_transitive_actions(order, group_index)
    for _ in range(3):
        # Entry 0, for the identity, counts the points.
        remaining_counts = np.full(order, min(size - 1, int(2 * size**0.5)))
        remaining_counts[0] = size
        weights, orbits = fixed_counts[:, 0] ** rng.uniform(1, 4), []
        while (cumulative := (weights * (fixed_counts <= remaining_counts).all(1)).cumsum())[-1]:
            index = cumulative.searchsorted(rng.random() * cumulative[-1], "right")
            orbits.append(actions[index] + size - remaining_counts[0])
            remaining_counts -= fixed_counts[index]
        if not remaining_counts[0]:
            return np.ascontiguousarray(np.hstack(orbits))
    return None


def _generate_group(generators: list[Ints], max_order: int) -> Ints | None:
    """Return the group that `generators` generate, or None if it has over `max_order` elements."""
    elements = [np.arange(len(generators[0]))]
    visited = {elements[0].tobytes()}
    for element in elements:  # grows as a breadth-first queue
        for generator in generators:
            if (product := generator[element]).tobytes() not in visited:
                visited.add(product.tobytes())
                elements.append(product)
        if len(elements) > max_order:
            return None
    return np.array(elements, dtype=np.int64)


def sample_subgroup(generators: Ints, size: int, max_order: int, rng: Generator) -> Ints:
    """Return a random subgroup, of order up to `max_order`, of a group on `size` points.

    The group is given by `generators`, and may be too large to list.
    """
    group, element = make_trivial_group(size), np.arange(size)
    chosen: list[Ints] = []
    for _ in range(_SUBGROUP_ATTEMPTS if len(generators) else 0):
        if 2 * len(group) > max_order:
            break
        for index in rng.integers(len(generators), size=16 + rng.integers(2)):
            element = generators[index][element]
        # A power of a random element often has a low order, although the element has not.
        power = element
        for _ in range(rng.choice([0, 0, 1, 2, 3, 5])):
            power = element[power]
        if (larger := _generate_group([*chosen, power], max_order)) is not None:
            group, chosen = larger, [*chosen, power]
    return group
