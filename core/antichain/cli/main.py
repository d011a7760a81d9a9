"""The `antichain` command.

Command modules import the rest of the package lazily, so that `--help` does not load numpy.
"""

import atexit
import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand, TyperOption

from antichain.cli import (
    check,
    compare,
    contains,
    convert,
    kernel,
    learn,
    optimize,
    plugins,
    report,
    verify,
)
from antichain.cli.output import ClosedPipeError, reserve_stdout
from antichain.cli.plugin_files import add_plugin_option
from antichain.cli.progress import display_compilation
from antichain.errors import AntichainError, is_interrupt
lazy from antichain.cli.precompilation import precompile_in_background
lazy from antichain.compiling.stages import interpret_small_calls
lazy from antichain.errors import format_user_frame
lazy from antichain.registry.discovery import load_registry
lazy from antichain.version import __version__

# About a third of a second. Compiling the functions of one command takes several seconds.
_INTERPRETED_STEP_LIMIT = 100_000
_GC_THRESHOLD = 50_000
_EXIT_ERROR = 2
_EXIT_INTERRUPTED = 130
_EXIT_CLOSED_PIPE = 141  # what a shell reports after SIGPIPE


def _exit_with_error(error: BaseException) -> NoReturn:
    """Print the cause of `error`, and exit with a code that is not an answer."""
    if is_interrupt(error):
        sys.exit(_EXIT_INTERRUPTED)
    if isinstance(error, ClosedPipeError):
        sys.exit(_EXIT_CLOSED_PIPE)
    cause = str(error)
    if not isinstance(error, AntichainError):
        cause = " ".join(f"{type(error).__name__}: {error}{format_user_frame(error)}".split())
    try:
        print(f"error: {cause}", file=sys.stderr, flush=True)
    except OSError, ValueError:
        sys.stderr = None
    sys.stdout = None  # a failed flush at exit would replace the exit code with 120
    sys.exit(_EXIT_ERROR)


@contextmanager
def _isolate_command() -> Iterator[None]:
    """Keep user code from writing to standard output and from choosing the exit code."""
    try:
        with reserve_stdout():
            yield
    except typer.Exit:
        raise
    except BaseException as error:  # Typer would exit with 1 on EOFError and BrokenPipeError
        _exit_with_error(error)


class _Command(TyperCommand):
    def invoke(self, ctx: Any) -> Any:
        """Run the command. A search always outgrows the interpreter, so it compiles at once."""
        with (
            display_compilation(),
            precompile_in_background(self.name)
            if self.name in ("learn", "optimize")
            else interpret_small_calls(_INTERPRETED_STEP_LIMIT),
        ):
            return super().invoke(ctx)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """List the registered formats, which loads the plugins only if help is requested."""
        for option in self.params:
            if isinstance(option, TyperOption) and option.name == "format_name" and option.help:
                names = ", ".join(load_registry().names("format"))
                option.help = option.help.replace("{formats}", names)
        super().format_help(ctx, formatter)


app = typer.Typer(
    help="Learn the minimal forbidden patterns of a class from its membership test.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    learn.run_learn,
    verify.run_verify,
    compare.run_compare,
    contains.run_contains,
    check.run_check,
    convert.run_convert,
    kernel.run_kernel,
    optimize.run_optimize,
    report.run_report,
    plugins.run_plugins,
):
    # `antichain plugins` lists the faults itself.
    callback = add_plugin_option(command, report_faults=command is not plugins.run_plugins)
    app.command(command.__name__.removeprefix("run_"), cls=_Command)(_isolate_command()(callback))


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"antichain {__version__}", flush=True)
        raise typer.Exit


@app.callback()
def _parse_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


class _StderrHandler(logging.Handler):
    """Looks up `sys.stderr` for each record, because the progress display replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


def _resend_interrupt(event: sys.UnraisableHookArgs) -> None:
    """Resend an interrupt that Python discarded in a destructor or in an LLVM callback."""
    if isinstance(event.exc_value, KeyboardInterrupt):
        threading.Timer(0.02, signal.raise_signal, [signal.SIGTERM]).start()
    else:
        sys.__unraisablehook__(event)


def main() -> None:
    """Run the command line, and exit with code 2 on any error."""
    # The matrices here are small, and idle BLAS threads would busy-wait during the search.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports create 200,000 long-lived objects. Do not scan them repeatedly, nor free them at exit.
    gc.set_threshold(_GC_THRESHOLD)
    atexit.register(gc.freeze)
    if sys.stderr is None:  # closed by the caller; the new file takes descriptor 2
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.unraisablehook = _resend_interrupt
    logger = logging.getLogger("antichain")
    logger.setLevel(logging.INFO)
    logger.handlers = [_StderrHandler()]
    logger.propagate = False
    try:
        app()
    except SystemExit as stop:
        if stop.code == 1 and isinstance(stop.__context__, BrokenPipeError):  # from --help
            sys.exit(_EXIT_CLOSED_PIPE)
        raise
    except Exception as error:
        _exit_with_error(error)
