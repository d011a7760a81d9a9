"""The live progress lines of a run and of compilation, which are shown only on a terminal."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TextIO

lazy from rich.console import Console
lazy from rich.live import Live
lazy from rich.text import Text

from antichain.compiling.jit import observe_compilation
from antichain.registry.hooks import hookimpl
lazy from antichain.events import Event, OptimizationProgress, Progress
lazy from antichain.registry.discovery import register_plugin, unregister_plugin


class ProgressDisplay:
    """A plugin that shows each progress event in `live`."""

    def __init__(self, live: Live) -> None:
        self.live = live

    @hookimpl
    def handle_event(self, event: Event) -> None:
        if isinstance(event, Progress | OptimizationProgress):
            self.live.update(Text(str(event)), refresh=True)


class _CompileDisplay:
    """Counts compilations on the current line of a terminal, and erases it between them."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._count = self._depth = 0

    def on_start(self, function_name: str) -> None:
        self._count += 1
        self._depth += 1
        self._replace_line(f"Compiling: step {self._count}")

    def on_end(self) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._replace_line("")

    def _replace_line(self, text: str) -> None:
        print(f"\r\x1b[K{text}", end="", file=self._stream, flush=True)


@contextmanager
def display_compilation() -> Iterator[None]:
    """Show the progress of compilation on stderr, if it is a terminal, until the context exits."""
    is_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    with observe_compilation(_CompileDisplay(sys.stderr)) if is_terminal else nullcontext():
        yield


@contextmanager
def display_progress() -> Iterator[None]:
    """Show the progress of runs on stderr, if it is a terminal, until the context exits."""
    if not sys.stderr.isatty():
        yield
        return
    console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
    with Live(console=console, auto_refresh=False, transient=True) as live:
        name = register_plugin(ProgressDisplay(live))
        try:
            yield
        finally:
            unregister_plugin(name)
