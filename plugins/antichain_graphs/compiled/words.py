"""The `jit` decorators, and intrinsics on 64-bit words for compiled code.

Words are int64, not uint64, because numba promotes uint64 and int64 operands to float64. Bit 63 is
the sign: compare a mask with 0 by `!=`, and iterate with `clear_lowest_bit`, never with `>>`.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba.extending import intrinsic

from antichain.plugin_api import compiler

jit = compiler(numba)
# For a function that allocates nothing: it skips the reference counting of its array arguments.
jit_no_alloc = jit(_nrt=False)

WORD_BITS = 64
_ALL_BITS, _SIGN_BIT = (1 << 64) - 1, 1 << 63
# The output function of SplitMix64 (Steele, Lea and Flood): an increment, then (shift, factor).
_HASH_INCREMENT = 0x9E3779B97F4A7C15
_HASH_ROUNDS = (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)


def _make_intrinsic(
    emit: Callable[[Any, Any], Any], evaluate: Callable[[int], int]
) -> Callable[[int], int]:
    """Return an inlined int64 -> int64 function, callable from compiled code only.

    `evaluate` is the same function on unsigned Python integers, for the interpreter.
    """

    def resolve_type(_context: Any, word: Any) -> Any:
        return numba.int64(numba.int64), lambda _c, builder, _s, values: emit(builder, values[0])

    function = intrinsic(resolve_type)
    function.python_equivalent = lambda word: (
        (evaluate(word & _ALL_BITS) + _SIGN_BIT & _ALL_BITS) - _SIGN_BIT
    )
    return cast("Callable[[int], int]", function)


def _emit_low_mask(builder: Any, count: Any) -> Any:
    all_ones = count.type(-1)
    partial = builder.not_(builder.shl(all_ones, builder.and_(count, count.type(63))))
    is_full = builder.icmp_signed(">=", count, count.type(WORD_BITS))
    return builder.select(is_full, all_ones, partial)


def _emit_hash(builder: Any, word: Any) -> Any:
    word = builder.add(word, word.type(_HASH_INCREMENT))
    for shift, factor in _HASH_ROUNDS:
        word = builder.xor(word, builder.lshr(word, word.type(shift)))
        word = builder.mul(word, word.type(factor))
    return word


def _evaluate_hash(word: int) -> int:
    word = word + _HASH_INCREMENT & _ALL_BITS
    for shift, factor in _HASH_ROUNDS:
        word = (word ^ word >> shift) * factor & _ALL_BITS
    return word


# The number of set bits.
popcount = _make_intrinsic(lambda b, word: b.ctpop(word), int.bit_count)
# The index of the lowest set bit, or 64 for 0.
count_trailing_zeros = _make_intrinsic(
    lambda b, word: b.cttz(word, ir.IntType(1)(0)),
    lambda word: (~word & word - 1 & _ALL_BITS).bit_count(),
)
# The word with its lowest set bit cleared.
clear_lowest_bit = _make_intrinsic(
    lambda b, word: b.and_(word, b.sub(word, word.type(1))), lambda word: word & word - 1
)
# 1 << (index % 64).
make_bit = _make_intrinsic(
    lambda b, index: b.shl(index.type(1), b.and_(index, index.type(63))),
    lambda index: 1 << (index & 63),
)
# (1 << count) - 1, for a count from 0 to 64.
make_low_mask = _make_intrinsic(
    _emit_low_mask,
    lambda count: _ALL_BITS if WORD_BITS <= count < _SIGN_BIT else (1 << (count & 63)) - 1,
)
# A bijective hash. Combine its values with ^, or with + after `>> 16`:
# numba leaves signed overflow undefined.
hash_word = _make_intrinsic(_emit_hash, _evaluate_hash)
