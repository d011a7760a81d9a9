"""Generates small abstract groups as multiplication tables, in which element 0 is the identity.

Every solvable group is a cyclic extension of a normal subgroup of prime index, so the groups of
one order are built from those of its divisors. A5 is the only non-solvable starting point.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, permutations

import numpy as np
from numpy.random import Generator

from antichain.plugin_api import Ints

# For each order and prime index: the normal subgroups that are extended, and how often each is.
_MAX_BASE_COUNT = 16
_EXTENSION_COUNT = 16
_AUTOMORPHISM_ATTEMPTS = 128


def generate_subgroup(table: Ints, generators: Ints) -> Ints:
    """Return the sorted elements of the subgroup of `table` that `generators` generate."""
    is_member = np.zeros(len(table), dtype=np.bool_)
    is_member[0] = is_member[generators] = True
    while True:
        subgroup = np.flatnonzero(is_member)
        is_member[table[subgroup[:, None], subgroup]] = True
        if is_member.sum() == len(subgroup):
            return subgroup


def _compute_element_orders(table: Ints) -> Ints:
    elements = np.arange(len(table))
    powers, orders = elements, np.ones(len(table), dtype=np.int64)
    while powers.any():
        orders += powers != 0
        powers = np.where(powers != 0, table[powers, elements], 0)
    return orders


def _compute_invariant(table: Ints) -> bytes:
    """Return a value that is equal for isomorphic groups, and differs for most other pairs."""
    squares = table.diagonal()
    root_counts = np.bincount(squares, minlength=len(table))
    commutes = table == table.T
    colours = (_compute_element_orders(table) * 257 + commutes.sum(axis=1)) * 257 + root_counts
    refined: Ints = colours * 65_537 + colours[squares] + commutes @ colours**2
    return np.sort(refined).tobytes()


def _sample_automorphisms(table: Ints, rng: Generator) -> Ints:
    """Return the identity, and those random maps of generators that extend to automorphisms."""
    orders = _compute_element_orders(table)
    images = np.zeros((len(table), _AUTOMORPHISM_ATTEMPTS), dtype=np.int64)
    generators: list[int] = []
    reached = [0]
    while len(reached) < len(table):
        generators.append(generator := int(rng.choice(np.setdiff1d(range(len(table)), reached))))
        images[generator] = rng.choice(np.flatnonzero(orders == orders[generator]), len(images.T))
        reached.append(generator)
        for element in reached:  # grows as a breadth-first queue
            for factor in generators:
                if (product := int(table[element, factor])) not in reached:
                    images[product] = table[images[element], images[factor]]
                    reached.append(product)
    is_automorphism = images[1:].all(axis=0)
    for factor in generators:
        is_automorphism &= (images[table[:, factor]] == table[images, images[factor]]).all(axis=0)
    return np.vstack([np.arange(len(table)), images.T[is_automorphism]])


def _sample_extensions(base: Ints, index: int, rng: Generator) -> Iterator[Ints]:
    """Yield groups in which `base` is normal, with a cyclic quotient of order `index`.

    A new generator t acts on `base` as an automorphism a, and t ** index is an element z of `base`.
    That defines a group exactly if a fixes z, and a ** index is conjugation by z.
    """
    elements = np.arange(len(base))
    conjugations = base[base, base.argmin(axis=1)[:, None]]
    maps = _sample_automorphisms(base, rng)
    # The squares and cubes include automorphisms of small order, which are otherwise rare.
    squares = np.take_along_axis(maps, maps, axis=1)
    maps = np.vstack([maps, squares, np.take_along_axis(maps, squares, axis=1)])
    maps = np.unique(maps, axis=0)  # the identity stays first
    powers = [np.tile(elements, (len(maps), 1))]
    for _ in range(index):
        powers.append(np.take_along_axis(maps, powers[-1], axis=1))
    is_valid = (maps == elements) & (powers.pop()[:, None] == conjugations).all(axis=2)
    exponents, members = np.divmod(np.arange(index * len(base)), len(base))
    carries, exponent_sums = np.divmod(exponents[:, None] + exponents, index)
    all_powers = np.array(powers)
    split_choices = rng.permutation(np.flatnonzero(is_valid[:, 0]))[: _EXTENSION_COUNT // 2]
    choices = rng.permutation(np.argwhere(is_valid & (elements != 0)))[: _EXTENSION_COUNT // 2]
    for map_index, z in [(0, 0), *((choice, 0) for choice in split_choices), *choices]:
        products = base[members[:, None], all_powers[exponents[:, None], map_index, members]]
        yield exponent_sums * len(base) + base[products, carries * z]


def _build_alternating_group(degree: int) -> Ints:
    elements = np.array(
        [
            permutation
            for permutation in permutations(range(degree))
            if sum(a > b for a, b in combinations(permutation, 2)) % 2 == 0
        ]
    )
    weights = degree ** np.arange(degree)[::-1]
    table: Ints = np.searchsorted(elements @ weights, elements[:, elements] @ weights)
    return table


@cache
def list_groups(order: int) -> list[Ints]:
    """Return pairwise non-isomorphic groups with `order` elements: most of those that exist.

    >>> [len(list_groups(order)) for order in (6, 8, 12)]
    [2, 5, 5]
    """
    if order == 1:
        return [np.zeros((1, 1), dtype=np.int64)]
    rng = np.random.default_rng(order)
    tables = [_build_alternating_group(5)] if order == 60 else []
    for index in range(2, order + 1):
        if order % index == 0 and all(index % divisor for divisor in range(2, index)):
            bases = list_groups(order // index)
            for base_index in rng.permutation(len(bases))[:_MAX_BASE_COUNT]:
                tables += _sample_extensions(bases[base_index], index, rng)
    return list({_compute_invariant(table): table for table in tables}.values())
