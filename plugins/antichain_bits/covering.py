"""Covers all the small accepted strings with a few large ones.

The coordinates are partitioned at random into blocks. A string with k ones lies in the union of k
blocks, a *region*. A region with no obstruction is one query; any other gets a greedy cover.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched, combinations

import numpy as np

from antichain_bits.bits import Bits, build_mask
from antichain_bits.hitting_sets.iterator import HittingSetIterator
from antichain_bits.hitting_sets.set_family import SetFamily

# Up to this many strings of one size are queried directly, without a cover.
_MAX_DIRECT_QUERY_COUNT = 10_000
_DIRECT_BATCH_SIZE = 256
# Large regions contain obstructions above the size, each of which costs a descent; small ones are
# many. A new partition has this many regions for each such obstruction, which balances the costs.
_REGIONS_PER_OBSTRUCTION = 16
# A new partition discards the answers so far, so it must have this many times as many regions.
_MIN_REGION_GROWTH = 8


class CoveringEnumerator:
    """The `FrontierEnumerator` for strings of `width` bits."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._size = -1
        self._block_count = 0
        # For each region with obstructions: how many it had in the last pass, and its cover then.
        self._covers: dict[int, tuple[int, list[Bits]]] = {}

    def frontier(self, size: int, obstructions: Sequence[Bits], /) -> Iterator[Sequence[Bits]]:
        """Yield accepted strings that cover each accepted string with `size` ones."""
        masks = [obstruction.mask for obstruction in obstructions]
        if math.comb(self._width, size) <= _MAX_DIRECT_QUERY_COUNT:
            yield from self._list_accepted(size, masks)
            return
        self._update_block_count(size, sum(mask.bit_count() > size for mask in masks))
        for region, contained_masks in self._list_regions(obstructions):
            if not contained_masks:
                yield [Bits(self._width, region)]
                continue
            obstruction_count, cover = self._covers.get(region, (0, []))
            if obstruction_count == len(contained_masks):
                yield cover
                continue
            cover = []
            for batch in self._cover_region(region, contained_masks):
                cover += batch
                yield batch
            self._covers[region] = len(contained_masks), cover

    def _create_family(self, masks: Sequence[int]) -> SetFamily:
        family = SetFamily(self._width)
        for mask in masks:
            family.add(mask)
        return family

    def _list_accepted(self, size: int, masks: Sequence[int]) -> Iterator[list[Bits]]:
        full_mask, forbidden = (1 << self._width) - 1, self._create_family(masks)
        candidates = map(build_mask, combinations(range(self._width), size))
        for batch in batched(candidates, _DIRECT_BATCH_SIZE, strict=False):
            yield [
                Bits(self._width, mask)
                for mask in batch
                if not (masks and forbidden.has_disjoint_set(full_mask ^ mask))
            ]

    def _update_block_count(self, size: int, larger_obstruction_count: int) -> None:
        region_count = _REGIONS_PER_OBSTRUCTION * larger_obstruction_count
        if size != self._size or region_count > _MIN_REGION_GROWTH * math.comb(
            self._block_count, size
        ):
            self._size, self._block_count, self._covers = size, size, {}
            while (
                self._block_count < self._width
                and math.comb(self._block_count, size) < region_count
            ):
                self._block_count += 1

    def _list_regions(self, obstructions: Sequence[Bits]) -> Iterator[tuple[int, list[int]]]:
        """Yield the mask of each region, and the masks of the `obstructions` that it contains."""
        rng = np.random.default_rng([self._size, self._block_count])
        block_indices = (rng.permutation(self._width) % self._block_count).tolist()
        block_masks = [0] * self._block_count
        for coordinate, block in enumerate(block_indices):
            block_masks[block] |= 1 << coordinate
        masks_by_block = defaultdict[int, list[int]](list)  # by the block of the highest one
        for obstruction in obstructions:
            if not obstruction.mask:
                return
            masks_by_block[block_indices[obstruction.mask.bit_length() - 1]].append(
                obstruction.mask
            )
        for blocks in combinations(range(self._block_count), self._size):
            region = sum(block_masks[block] for block in blocks)
            yield region, [m for block in blocks for m in masks_by_block[block] if m & region == m]

    def _cover_region(self, region: int, masks: Sequence[int]) -> Iterator[list[Bits]]:
        """Grow each small accepted string in `region` that no earlier batch covers."""
        full_mask, rng = (1 << self._width) - 1, np.random.default_rng(self._size)
        forbidden, covered = self._create_family(masks), SetFamily(self._width)
        uncovered = HittingSetIterator(covered, self._size)
        while not uncovered.is_finished:
            small_set = uncovered.find_next()
            if small_set is None:
                yield []
            elif forbidden.has_disjoint_set(full_mask ^ small_set):
                uncovered.advance_cursor()
            else:
                removed = forbidden.sample_minimal_hitting_set(region ^ small_set, rng)
                covered.add(removed)
                yield [Bits(self._width, region ^ removed)]
