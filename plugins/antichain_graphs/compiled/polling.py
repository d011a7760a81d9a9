"""Lets Ctrl-C and the active time budget interrupt compiled code.

A poll counts its calls, reads the clock every few of them, and calls `check_active_budget` every
few milliseconds. Entering the interpreter also runs signal handlers and lets other threads take
the GIL. The code holds no process address, so it can be cached on disk.

numba does not release a function's arrays when an exception passes through it. A search with large
tables therefore takes them as arguments and is compiled with `_nrt=False`.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

_CHECK_INTERVAL_NANOSECONDS = 5_000_000


def _get_global_integer(module: Any, name: str) -> Any:
    """Return a private int64 variable that starts at 0. A data race only shifts a check."""
    if name not in module.globals:
        variable = ir.GlobalVariable(module, ir.IntType(64), name)
        variable.linkage, variable.initializer = "internal", ir.IntType(64)(0)
    return module.globals[name]


def _get_check_function(context: Any, module: Any) -> Any:
    """Return an LLVM function that runs the check if it is due, and is true if that raised."""
    if "antichain_check" in module.globals:
        return module.globals["antichain_check"]
    function = ir.Function(module, ir.FunctionType(ir.IntType(1), []), "antichain_check")
    function.linkage = "internal"
    function.attributes.add("noinline")
    function.attributes.add("cold")
    builder = ir.IRBuilder(function.append_basic_block())
    clock = builder.alloca(ir.IntType(64))
    clock_type = ir.FunctionType(ir.IntType(32), [clock.type])
    builder.call(cgutils.get_or_insert_function(module, clock_type, "PyTime_MonotonicRaw"), [clock])
    now, due = builder.load(clock), _get_global_integer(module, "antichain_check_due")
    with builder.if_then(builder.icmp_signed("<", now, builder.load(due))):
        builder.ret(cgutils.false_bit)
    builder.store(builder.add(now, now.type(_CHECK_INTERVAL_NANOSECONDS)), due)

    api = context.get_python_api(builder)
    gil_state = api.gil_ensure()  # a user's function may be compiled with nogil=True
    budget_module = api.import_module(context.insert_const_string(module, "antichain.budget"))
    with builder.if_then(cgutils.is_not_null(builder, budget_module)):
        api.decref(api.call_method(budget_module, "check_active_budget"))  # decref accepts NULL
        api.decref(budget_module)
    has_raised = cgutils.is_not_null(builder, api.err_occurred())
    api.gil_release(gil_state)
    builder.ret(has_raised)
    return function


def _make_poll(stride: int) -> Callable[[], None]:
    """Return an intrinsic that reads the clock once in `stride` calls, a power of two."""

    def emit_poll(context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        counter = _get_global_integer(builder.module, "antichain_poll_count")
        count = builder.add(builder.load(counter), ir.IntType(64)(1))
        builder.store(count, counter)
        is_due = cgutils.is_null(builder, builder.and_(count, count.type(stride - 1)))
        with cgutils.if_unlikely(builder, is_due):
            has_raised = builder.call(_get_check_function(context, builder.module), [])
            with cgutils.if_unlikely(builder, has_raised):
                context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    def resolve_type(_context: Any) -> Any:
        return numba.void(), emit_poll

    function = intrinsic(resolve_type)
    function.python_equivalent = lambda: None  # the interpreter has a step limit of its own
    return cast("Callable[[], None]", function)


# For compiled code only: call it in a long loop whose iterations take up to about 10 milliseconds.
poll_interrupts = _make_poll(32)
# For a loop whose iterations may take any time. It reads the clock at each call.
poll_interrupts_now = _make_poll(1)
