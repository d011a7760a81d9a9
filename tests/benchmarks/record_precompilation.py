"""Rewrites each package's `precompile.tsv` from the compiled calls of two typical commands."""

import inspect
from collections import defaultdict
from contextlib import suppress
from importlib.resources import files

import networkx as nx
import numba

import antichain
from antichain.cli.precompilation import FILE_NAME

JOBS = {
    "learn": lambda: antichain.learn(nx.is_planar),
    "optimize": lambda: antichain.optimize(nx.number_of_edges, vertices=10, calls=200),
}


def record_calls(job):
    """Return the function and the argument types of each compiled call, once and in order."""
    dispatcher_type, calls = numba.core.registry.CPUDispatcher, {}
    call = dispatcher_type.__call__

    def record_call(dispatcher, *arguments, **keywords):
        arguments = inspect.signature(dispatcher.py_func).bind(*arguments, **keywords).args
        calls[dispatcher, tuple(map(dispatcher.typeof_pyval, arguments))] = None
        return call(dispatcher, *arguments)

    dispatcher_type.__call__ = record_call
    job()
    dispatcher_type.__call__ = call
    return list(calls)


def main():
    lines_by_package = defaultdict(list)
    for command, job in JOBS.items():
        for function, types in record_calls(job):
            with suppress(NameError, SyntaxError):  # a named tuple has no notation
                numba.core.sigutils.normalize_signature(repr(types))
                line = f"{command}\t{function.__module__}:{function.__name__}\t{types!r}\n"
                lines_by_package[function.__module__.partition(".")[0]].append(line)
    for package, lines in lines_by_package.items():
        (files(package) / FILE_NAME).write_text("".join(lines))


if __name__ == "__main__":
    main()
