"""Opens the workers of a run: processes here, or those of a Dask cluster."""

import io
import multiprocessing
import os
import signal
import sys
import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import wait
from typing import Any

from antichain.errors import AntichainError, InputError
from antichain.parallel.cluster import get_user_import_paths, open_cluster
from antichain.parallel.pickling import pickle_by_value
from antichain.parallel.worker_pool import WorkerPool

MAX_JOBS = 1024
_MAX_WINDOWS_JOBS = 61  # the limit of ProcessPoolExecutor


def _block_interrupts(is_blocked: bool) -> None:
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(
            signal.SIG_BLOCK if is_blocked else signal.SIG_UNBLOCK, [signal.SIGINT]
        )


def _exit_with_parent(sentinel: int) -> None:
    wait([sentinel])
    os._exit(1)


def _initialize_worker() -> None:
    """In a worker: leave Ctrl-C to the coordinator, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _block_interrupts(False)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)  # a killed worker flushes nothing
    parent = multiprocessing.parent_process()
    assert parent is not None
    threading.Thread(target=_exit_with_parent, args=[parent.sentinel], daemon=True).start()


@contextmanager
def _open_process_pool(jobs: int) -> Iterator[Executor]:
    if sys.platform == "win32" and jobs > _MAX_WINDOWS_JOBS:
        raise InputError(
            f"jobs must be at most {_MAX_WINDOWS_JOBS} on Windows, not {jobs}; "
            "use --scheduler for more"
        )
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _initialize_worker)
    # Functions travel by value, so workers need not run the user's script again, guarded or not.
    script = sys.modules["__main__"]
    sys.modules["__main__"] = type(script)("__main__")
    try:
        try:
            _block_interrupts(True)  # a worker inherits this, until it is ready to ignore them
            for _ in range(jobs):
                pool.submit(int)  # each starts a process
        finally:
            sys.modules["__main__"] = script
            _block_interrupts(False)
        yield pool
    finally:
        # With its own ends of the pipes open, the pool would wait for ever on a half-sent message.
        pipes: Any = pool
        with pipes._shutdown_lock:  # a broken pool's thread closes the reader under this lock
            pipes._call_queue._reader.close()
            pipes._result_queue._writer.close()
        pool.kill_workers()  # a long compiled call must not hold up the end of the run


@contextmanager
def open_worker_pool(
    context: object, jobs: int | None = None, scheduler: str | None = None
) -> Iterator[WorkerPool]:
    """Yield the workers of one run, whose tasks receive `context`.

    With a scheduler, `jobs` is how many workers to keep busy; by default, those it has now.
    """
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"jobs must be from 1 to {MAX_JOBS}, not {jobs}")
    try:
        pickled_context = pickle_by_value(context)
    except Exception as error:
        raise AntichainError(f"the function cannot be sent to workers: {error}") from error
    run_id = uuid.uuid4().hex
    with ExitStack() as stack:
        if scheduler is None:
            assert jobs is not None
            yield WorkerPool(
                stack.enter_context(_open_process_pool(jobs)), jobs, run_id, pickled_context
            )
        else:
            executor, count = stack.enter_context(open_cluster(scheduler, run_id, jobs))
            yield WorkerPool(executor, count, run_id, pickled_context, get_user_import_paths())
