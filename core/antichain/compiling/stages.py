"""Makes a numba dispatcher compile in two stages: `units`, then `entry_points`."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import Any

from antichain.compiling.cache import CompileCache
from antichain.compiling.entry_points import compile_entry_point, load_entry_point
from antichain.compiling.units import Unit, UnitLibrary, compile_unit
lazy from antichain.compiling.checked_values import NotInterpretableError
lazy from antichain.compiling.interpreter import Interpreter

type ArgumentTypes = tuple[Any, ...]

_interpreter: ContextVar[Interpreter | None] = ContextVar("interpreter", default=None)


@contextmanager
def interpret_small_calls(step_limit: int) -> Iterator[None]:
    """Interpret calls whose code is not in the cache, for `step_limit` loop iterations in all."""
    with _interpreter.set(Interpreter(step_limit)):
        yield


class StagedCompiler:
    """Replaces the methods through which Python and compiled callers reach `dispatcher`.

    A specialisation that cannot be a unit is left to numba's own methods.
    """

    def __init__(self, numba: Any, dispatcher: Any, cache: CompileCache) -> None:
        self._numba, self._dispatcher, self._cache = numba, dispatcher, cache
        self._units: dict[ArgumentTypes, Unit | None] = {}
        self._templates: dict[ArgumentTypes, Any] = {}
        self._uncached: set[ArgumentTypes] = set()
        dispatcher._compile_for_args = self.resolve_call
        dispatcher.compile = self.compile
        dispatcher.get_call_template = self.get_call_template
        dispatcher.get_overload = self.get_overload

    def resolve_call(self, *arguments: object) -> Any:
        """Return the function to call with `arguments`, for whose types no code is loaded."""
        dispatcher, interpreter = self._dispatcher, _interpreter.get()
        if interpreter is not None and interpreter.remaining_steps > 0:
            types = tuple(map(dispatcher.typeof_pyval, arguments))
            # The lock also stops the clock of a time budget, as it does for compilation.
            with self._numba.core.compiler_lock.global_compiler_lock:
                if types in self._uncached or not self._cache.has_entry("entry", types):
                    self._uncached.add(types)
                    with suppress(NotInterpretableError):
                        result = interpreter.call(dispatcher, arguments)
                        return lambda *_: result
        return type(dispatcher)._compile_for_args(dispatcher, *arguments)

    def compile(self, signature: Any) -> Any:
        """Return the function that Python calls for `signature`."""
        numba, dispatcher = self._numba, self._dispatcher
        types, return_type = numba.core.sigutils.normalize_signature(signature)
        with numba.core.compiler_lock.global_compiler_lock:
            if types not in dispatcher.overloads and return_type is None:
                build = partial(self._compile_entry_point, types)
                if entry_point := self._cache.load_or_build("entry", types, build):
                    result = load_entry_point(numba, dispatcher.targetctx, entry_point)
                    dispatcher.add_overload(result)
            return type(dispatcher).compile(dispatcher, signature)

    def get_call_template(self, arguments: ArgumentTypes, keywords: dict[str, Any]) -> Any:
        """Return how a compiled caller types a call."""
        dispatcher = self._dispatcher
        python_signature, types = dispatcher._compiler.fold_argument_types(arguments, keywords)
        if types not in self._templates:
            if (unit := self._get_unit(types)) is None:
                return type(dispatcher).get_call_template(dispatcher, arguments, keywords)
            library = UnitLibrary(self._numba, dispatcher.targetctx.codegen(), unit.bitcode)
            dispatcher.targetctx.insert_user_function(unit, unit.descriptor, [library])
            self._templates[types] = self._numba.core.typing.make_concrete_template(
                dispatcher.__name__, key=dispatcher.__name__, signatures=[unit.signature]
            )
        return self._templates[types], python_signature, types, {}

    def get_overload(self, signature: Any) -> Any:
        """Return the key under which lowering finds the code to call."""
        types, _ = self._numba.core.sigutils.normalize_signature(signature)
        if types in self._templates:
            return self._units[types]
        return type(self._dispatcher).get_overload(self._dispatcher, signature)

    def _get_unit(self, types: ArgumentTypes) -> Unit | None:
        if types not in self._units:
            build = partial(self._compile_unit, types)
            self._units[types] = self._cache.load_or_build("unit", types, build)
        return self._units[types]

    def _compile_unit(self, types: ArgumentTypes) -> Unit | None:
        dispatcher = self._dispatcher
        with self._announce(types), dispatcher._compiling_counter:
            return compile_unit(self._numba, dispatcher, types, self._cache.compute_key(types))

    def _compile_entry_point(self, types: ArgumentTypes) -> Any:
        with self._announce(types), _pause_garbage_collection():
            unit = self._get_unit(types)
            return unit and compile_entry_point(self._numba, self._dispatcher, unit)

    def _announce(self, types: ArgumentTypes) -> Any:
        details = {"dispatcher": self._dispatcher, "args": types, "return_type": None}
        return self._numba.core.event.trigger_event("numba:compile", data=details)


@contextmanager
def _pause_garbage_collection() -> Iterator[None]:
    """Postpone collections, which would traverse the compiler's live objects many times."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
