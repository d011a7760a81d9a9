"""Runs a small job as Python, because compiling its functions would take far longer.

Only integer code is interpreted. Its source is rewritten to check each operation at which Python
and numba could differ. After any exception the call's writes are undone, and it is compiled.
"""

import ast
import linecache
from collections.abc import Callable, Iterable
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from antichain.compiling.checked_values import (
    NotInterpretableError,
    UndoLog,
    cast_integer,
    check_integer,
    check_shift,
    convert_result,
    convert_value,
    invert_integer,
    wrap_integer,
)

# What a call from Python costs beside its loops, in loop iterations.
_STEPS_PER_CALL = 20
_BUILTINS = {each.__name__: each for each in (bool, divmod, enumerate, len, max, min, range)} | {
    "int": cast_integer
}
_CASTS = {np.int64: int, np.bool_: bool}
_SUPPORTED_NODES = (
    *(ast.Assign, ast.Return, ast.Expr, ast.If, ast.Break, ast.Continue, ast.Pass),
    *(ast.Name, ast.Attribute, ast.Subscript, ast.Slice, ast.Tuple, ast.Call, ast.keyword),
    *(ast.IfExp, ast.BoolOp, ast.Compare, ast.boolop, ast.cmpop, ast.expr_context),
    *(ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod, ast.LShift, ast.RShift),
    *(ast.BitAnd, ast.BitOr, ast.BitXor, ast.Not, ast.USub, ast.Invert),
    *(ast.BinOp, ast.UnaryOp, ast.For, ast.While, ast.AugAssign),
)


class Interpreter:
    """Interprets calls until they have taken `step_limit` loop iterations in all."""

    def __init__(self, step_limit: int) -> None:
        self.remaining_steps = step_limit
        self._functions: dict[object, Callable[..., object]] = {}
        self._undo_log: UndoLog = []

    def call(self, dispatcher: Any, arguments: tuple[object, ...]) -> object:
        """Return the result of the compiled function `dispatcher` for `arguments`.

        Raises:
            NotInterpretableError: The call must be compiled. It has changed no array.
        """
        self.remaining_steps -= _STEPS_PER_CALL
        try:
            values = convert_value(arguments, self._undo_log)
            return convert_result(self._translate(dispatcher)(*values))
        except Exception as error:
            for array, index, value in reversed(self._undo_log):
                array[index] = value
            raise NotInterpretableError(str(error)) from error
        finally:
            self._undo_log.clear()

    def _count_step(self) -> None:
        self.remaining_steps -= 1
        if self.remaining_steps < 0:
            raise NotInterpretableError("the step limit is reached")

    def _translate(self, dispatcher: Any) -> Callable[..., object]:
        """Return `dispatcher` with checks. Each callee is translated too, even if never called."""
        if dispatcher not in self._functions:
            function = dispatcher.py_func
            if function.__closure__ or function.__defaults__ or dispatcher.locals:
                raise NotInterpretableError("closures, defaults and typed locals are unsupported")
            definition = _parse_definition(function)
            definition.body = _CheckInserter().visit_statements(definition.body)
            module = ast.fix_missing_locations(ast.Module([definition], []))
            namespace: dict[str, Any] = {
                "__builtins__": _BUILTINS,
                ".check_integer": check_integer,
                ".check_shift": check_shift,
                ".invert_integer": invert_integer,
                ".wrap_integer": wrap_integer,
                ".count_step": self._count_step,
            }
            attributes = _list_attributes(module)
            for name in attributes.keys() - {*namespace, *function.__code__.co_varnames}:
                if name in function.__globals__ or name not in _BUILTINS:
                    namespace[name] = self._convert_global(
                        function.__globals__[name], attributes[name]
                    )
            exec(compile(module, function.__code__.co_filename, "exec"), namespace)
            self._functions[dispatcher] = namespace[definition.name]
        return self._functions[dispatcher]

    def _convert_global(self, value: Any, attributes: Iterable[str] = ()) -> object:
        if isinstance(value, ModuleType):
            return SimpleNamespace({a: self._convert_global(getattr(value, a)) for a in attributes})
        if isinstance(value, type):
            return _CASTS[value]
        if hasattr(value, "python_equivalent"):  # an intrinsic
            return value.python_equivalent
        if hasattr(value, "py_func"):
            return self._translate(value)
        return convert_value(value, self._undo_log)


def _parse_definition(function: FunctionType) -> ast.FunctionDef:
    """Return the definition of a module-level `function`, without decorators and annotations."""
    code = function.__code__
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
    last_line = max(line or 0 for _, line, _, _ in code.co_positions()) - code.co_firstlineno
    # The definition ends before the next unindented statement.
    ends = (i for i, line in enumerate(lines) if i > last_line and not line[0].isspace())
    match ast.parse("".join(lines[: next(ends, None)])).body:
        case [ast.FunctionDef() as definition] if definition.name == code.co_name:
            definition.decorator_list, definition.returns = [], None
            for parameter in definition.args.args:
                parameter.annotation = None
            if ast.get_docstring(definition, clean=False) is not None:
                definition.body[0] = ast.Pass()
            return definition
    raise NotInterpretableError(f"the source of {code.co_name} is not available")


def _list_attributes(tree: ast.AST) -> dict[str, set[str]]:
    """Return the attributes that `tree` reads from each of its names."""
    attributes: dict[str, set[str]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            attributes.setdefault(node.id, set())
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            attributes.setdefault(node.value.id, set()).add(node.attr)
    return attributes


def _make_call(name: str, *arguments: ast.expr) -> ast.Call:
    # No identifier starts with a dot, so the function cannot shadow these names.
    return ast.Call(ast.Name(f".{name}"), list(arguments))


class _CheckInserter(ast.NodeTransformer):
    """Adds the checks to a function's body, and rejects any syntax that it does not know."""

    def visit_statements(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return [self.visit(statement) for statement in statements]

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if not isinstance(node, _SUPPORTED_NODES):
            raise NotInterpretableError(f"{type(node).__name__} is unsupported")
        return super().generic_visit(node)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if node.value is not None:
            convert_value(node.value, [])
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return (
            self.generic_visit(ast.Assign([node.target], node.value)) if node.value else ast.Pass()
        )

    def visit_For(self, node: ast.For | ast.While) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, ast.Expr(_make_call("count_step")))
        return node

    visit_While = visit_For

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Invert):
            return _make_call("invert_integer", node.operand)
        return _make_call("check_integer", node) if isinstance(node.op, ast.USub) else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.LShift | ast.RShift):
            node.right = _make_call("check_shift", node.right)
        if isinstance(node.op, ast.LShift):
            return _make_call("wrap_integer", node)
        can_overflow = isinstance(node.op, ast.Add | ast.Sub | ast.Mult | ast.FloorDiv)
        return _make_call("check_integer", node) if can_overflow else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        if isinstance(node.target, ast.Name):
            value = ast.BinOp(ast.Name(node.target.id), node.op, node.value)
            return self.generic_visit(ast.Assign([node.target], value))
        self.generic_visit(node)  # the array checks the result when it is stored
        if isinstance(node.op, ast.LShift | ast.RShift):
            node.value = _make_call("check_shift", node.value)
        return node
