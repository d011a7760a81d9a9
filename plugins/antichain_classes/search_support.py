"""Status codes and compiler helpers that the compiled membership tests share."""

from collections.abc import Callable
from typing import cast

import numpy as np

from antichain_graphs.compiled.words import jit

# A search returns TABLE_FULL when it exceeds its capacity, and is then rerun with a larger one.
NO, YES, TABLE_FULL = range(3)
# The status of a graph that a shortcut or a bounded search has left to another method.
UNDECIDED = -1

# Erases the literal type of a constant, for which numba would compile each callee once more.
as_int64 = cast("Callable[[int], int]", np.int64)

# For inner-loop functions with several array arguments, whose call overhead exceeds their work.
jit_inline = jit(_nrt=False, forceinline=True)
