"""The decorator for compiled functions, and a clock that excludes compilation.

The core does not depend on numba: a plugin hands the module to `compiler`.
"""

import logging
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from functools import cache
from types import ModuleType
from typing import Any, Protocol, cast

lazy from antichain.compiling.cache import CompileCache, get_cache_directory
lazy from antichain.compiling.stages import StagedCompiler

logger = logging.getLogger("antichain")


class Jit(Protocol):
    """`numba.njit` with a disk cache that is never stale. Write it with parentheses."""

    def __call__[F: Callable[..., object]](
        self, *signature: object, **options: object
    ) -> Callable[[F], F]: ...


class CompileObserver(Protocol):
    """Is told when each compilation starts and ends. Those of callees are nested."""

    def on_start(self, function_name: str) -> None: ...

    def on_end(self) -> None: ...


_observers: ContextVar[tuple[CompileObserver, ...]] = ContextVar("observers", default=())


def observe_compilation(observer: CompileObserver) -> AbstractContextManager[object]:
    """Return a context in which `observer` is called. It gets names as "module:function"."""
    return _observers.set((*_observers.get(), observer))


class _CompileTimer:
    """Adds up the time during which numba holds its compiler lock."""

    def __init__(self) -> None:
        self.total = 0.0
        self._depth = 0
        self._start_time = 0.0

    def on_start(self, _event: object) -> None:
        if self._depth == 0:
            self._start_time = time.monotonic()
        self._depth += 1

    def on_end(self, _event: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            self.total += time.monotonic() - self._start_time


_timer = _CompileTimer()


def get_time_excluding_compilation() -> float:
    """A monotonic clock, in seconds, that stands still while numba compiles."""
    return time.monotonic() - _timer.total


@cache
def _log_compilation() -> None:
    logger.info("Compiling; the compiled code is cached in %s.", get_cache_directory())


def _report_start(event: Any) -> None:
    _log_compilation()
    function = event.data["dispatcher"].py_func
    for observer in _observers.get():
        observer.on_start(f"{function.__module__}:{function.__name__}")


def _report_end(_event: object) -> None:
    for observer in _observers.get():
        observer.on_end()


@cache
def compiler(numba: ModuleType) -> Jit:
    """Return `numba.njit` of the module `numba`, with the disk cache and the compile clock."""
    events = numba.core.event
    for kind, start, end in (
        ("numba:compiler_lock", _timer.on_start, _timer.on_end),
        ("numba:compile", _report_start, _report_end),
    ):
        methods = {"on_start": staticmethod(start), "on_end": staticmethod(end)}
        events.register(kind, type("Listener", (events.Listener,), methods)())

    def jit[F: Callable[..., object]](*signature: object, **options: object) -> Callable[[F], F]:
        def compile_function(function: F) -> F:
            compiled = numba.njit(**{"no_cfunc_wrapper": True, **options})(function)
            if compiled is not function:  # NUMBA_DISABLE_JIT returns the function itself
                compiled._cache = CompileCache(numba, compiled)
                # Reference counts need numba's own passes, and fastmath results depend on them.
                if options.get("_nrt") is False and not (signature or options.get("fastmath")):
                    StagedCompiler(numba, compiled, compiled._cache)
                # Left alone, numba compiles a callee again for each constant that it is passed.
                get_template, unliteral = compiled.get_call_template, numba.types.unliteral
                compiled.get_call_template = lambda arguments, keywords: get_template(
                    tuple(map(unliteral, arguments)),
                    {name: unliteral(kind) for name, kind in keywords.items()},
                )
                for types in signature:
                    compiled.compile(types)
                    compiled.disable_compile()
            return cast("F", compiled)

        return compile_function

    return jit
