"""Uses a second core to compile what a search is likely to call, while the command compiles too.

A built-in package lists such functions in `precompile.tsv`, in the order of their first call. The
worker takes them in reverse, and the two processes meet in the compile cache. The list only
affects speed: a wrong line wastes the worker's time, and a missing one is compiled on demand.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple
lazy from importlib.resources import files
lazy from pkgutil import resolve_name

from antichain.compiling.jit import observe_compilation
lazy from antichain.registry.discovery import get_builtin_packages

FILE_NAME = "precompile.tsv"


class Specialisation(NamedTuple):
    """A function as "module:name", and its argument types in numba's notation."""

    function_name: str
    signature: str


def read_specialisations(command: str) -> list[Specialisation]:
    """Return what the built-in packages list for `command`."""
    paths = [files(package) / FILE_NAME for package in sorted(get_builtin_packages())]
    lines = [line for path in paths if path.is_file() for line in path.read_text().splitlines()]
    rows = [line.split("\t") for line in lines]
    return [Specialisation(*fields) for name, *fields in rows if name == command]


class _WorkerStarter:
    """Starts the worker when a listed function is missing from the cache."""

    def __init__(self, command: str) -> None:
        self._command = command
        self.worker: subprocess.Popen[bytes] | None = None

    def on_start(self, function_name: str) -> None:
        if self.worker is None and function_name in dict(read_specialisations(self._command)):
            with suppress(OSError):
                self.worker = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__, self._command],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )

    def on_end(self) -> None:
        pass


@contextmanager
def precompile_in_background(command: str) -> Iterator[None]:
    """Compile for `command` in a second process if that is needed, until the context exits."""
    if (os.process_cpu_count() or 1) < 2:
        yield
        return
    starter = _WorkerStarter(command)
    try:
        with observe_compilation(starter):
            yield
    finally:
        if starter.worker is not None:
            with starter.worker:
                starter.worker.kill()


def _exit_with_parent() -> None:
    os.read(0, 1)  # returns when the pipe is closed
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    for function_name, signature in reversed(read_specialisations(sys.argv[1])):
        with suppress(Exception):  # an outdated line
            resolve_name(function_name).compile(signature)
