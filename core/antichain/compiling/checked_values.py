"""Integers and arrays for the interpreter, which act as numba's do or raise an exception."""

import operator
from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

type UndoLog = list[tuple[Any, Any, Any]]


class NotInterpretableError(Exception):
    """The interpreter cannot guarantee the result that compiled code would give."""


def check_integer(value: int) -> int:
    """Return `value` if it fits in an int64. numba leaves signed overflow undefined."""
    if -0x8000_0000_0000_0000 <= value <= 0x7FFF_FFFF_FFFF_FFFF:
        return value
    raise NotInterpretableError(f"{value} overflows int64")


def wrap_integer(value: int) -> int:
    """Return the low 64 bits of `value` as a signed integer."""
    return (value + 0x8000_0000_0000_0000 & 0xFFFF_FFFF_FFFF_FFFF) - 0x8000_0000_0000_0000


def check_shift(count: int) -> int:
    """Return `count` if LLVM defines a shift by it."""
    if 0 <= count < 64:
        return count
    raise NotInterpretableError(f"a shift by {count} is undefined")


def invert_integer(value: int) -> int:
    """Return `~value`. For a bool or a byte, the result would depend on numba's static type."""
    if type(value) is int:
        return ~value
    raise NotInterpretableError(f"cannot invert {type(value).__name__}")


class _Byte(int):
    """An element of a uint8 array. numba computes in int64 only if the other operand is signed."""

    def __neg__(self) -> NoReturn:
        raise NotInterpretableError("cannot negate a byte")


def cast_integer(value: int) -> int:
    """Return numba's `int(value)`, which keeps a byte unsigned."""
    return value if type(value) is _Byte else int(value)


def _define_byte_operator(name: str) -> None:
    method = getattr(int, name)

    def apply_operator(self: _Byte, other: int) -> Any:
        # The left operand alone gives a shift its signedness.
        if type(other) is not int or name in ("__lshift__", "__rshift__"):
            raise NotInterpretableError(f"{name} is unsigned")
        return method(self, other)

    setattr(_Byte, name, apply_operator)


for _operation in ("add", "sub", "mul", "floordiv", "mod", "lshift", "rshift", "and", "or", "xor"):
    _define_byte_operator(f"__{_operation}__")
    _define_byte_operator(f"__r{_operation}__")


class CheckedArray:
    """An array whose elements are Python integers, and whose writes go to an undo log."""

    __slots__ = "_array", "_is_unsigned", "_undo_log", "_view", "shape", "size"

    def __init__(self, array: NDArray[Any], undo_log: UndoLog) -> None:
        self._array, self._view, self._undo_log = array, array.data, undo_log
        self._is_unsigned = array.dtype.kind == "u"
        self.shape, self.size = array.shape, array.size

    def __len__(self) -> int:
        return len(self._array)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if type(index) is not slice:
            try:
                return _Byte(self._view[index]) if self._is_unsigned else self._view[index]
            except NotImplementedError, TypeError:  # the index selects a subarray
                pass
        return CheckedArray(self._select(index), self._undo_log)

    def __setitem__(self, index: Any, value: int) -> None:
        previous = self[index]
        if type(previous) is CheckedArray:
            self._undo_log.append((previous._array, ..., previous._array.copy()))
            previous._array[...] = operator.index(value)
        else:
            self._view[index] = value  # raises ValueError where numba would truncate
            self._undo_log.append((self._view, index, previous))

    def _select(self, index: Any) -> NDArray[Any]:
        # numpy would take a bool or an array as a mask, and return a copy.
        parts = index if type(index) is tuple else (index,)
        return self._array[(*(p if type(p) is slice else operator.index(p) for p in parts), ...)]


def convert_value(value: object, undo_log: UndoLog) -> Any:
    """Return the interpreter's form of an argument or a constant."""
    match value:
        case bool() | np.bool_():
            return bool(value)
        case int() | np.signedinteger():
            return check_integer(int(value))
        case np.ndarray() if value.dtype.kind in "ib" or value.dtype == np.uint8:
            return CheckedArray(value, undo_log)
        case tuple():
            items = [convert_value(item, undo_log) for item in value]
            return getattr(type(value), "_make", tuple)(items)
    raise NotInterpretableError(f"{type(value).__name__} is not made of integers")


def convert_result(value: object) -> object:
    """Return what compiled code would pass to Python for `value`."""
    if type(value) is tuple:
        return tuple(map(convert_result, value))
    if value is None or type(value) in (bool, int):
        return value
    raise NotInterpretableError(f"cannot return {type(value).__name__}")
