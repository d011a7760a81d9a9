"""The frontier of bit strings, against the list of all strings of one size."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import antichain
from antichain_bits import covering
from antichain_bits.bits import Bits, build_mask

WIDTH = 14


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.frozensets(st.integers(0, WIDTH - 1), min_size=1, max_size=6), max_size=12, unique=True
    ),
    st.sampled_from([1, 100]),
)
def test_each_pass_covers_exactly_the_accepted_strings(sets, max_direct_count):
    enumerator = covering.CoveringEnumerator(WIDTH)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(covering, "_MAX_DIRECT_QUERY_COUNT", max_direct_count)
        for size, count in [(0, 0), (1, 1), (2, 1), (2, 4), (2, 6), (3, 6), (3, 12), (3, 12)]:
            obstructions = [Bits.of(WIDTH, ones) for ones in sets[:count]]
            cover = [
                bits.mask for batch in enumerator.frontier(size, obstructions) for bits in batch
            ]
            assert not any(each.mask & ~mask == 0 for each in obstructions for mask in cover)
            for small in map(build_mask, combinations(range(WIDTH), size)):
                is_accepted = all(each.mask & ~small for each in obstructions)
                assert any(small & ~mask == 0 for mask in cover) == is_accepted


def test_many_larger_obstructions_are_mostly_avoided():
    def is_member(ones):
        has_triple = any(i % 5 == 0 and {i + 1, i + 2} <= ones for i in ones)
        return not (has_triple or {4, 998} <= ones)

    result = antichain.learn(is_member, order="bits:1000", exhaust=2, seed=0)
    assert (result.exhausted_to, result.obstructions[0].ones) == (2, (4, 998))
    assert len(result) < 100  # of 201
    assert result.membership_queries < 4000
