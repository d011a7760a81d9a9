import gc
import os
import sys
import tempfile
from contextlib import nullcontext

import pytest
from attrs import frozen
from hypothesis import settings

from antichain.cli.main import main

# As in main(). Idle BLAS threads would busy-wait, on a core that another test worker needs.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(50_000)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@frozen
class CommandResult:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command line in this process."""

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["antichain", *map(str, arguments)])
        monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)  # main() sets its own
        # Test the compiled code, whatever the cache holds. test_interpreter.py compares the two.
        monkeypatch.setattr("antichain.cli.main._INTERPRETED_STEP_LIMIT", 0)
        monkeypatch.setattr("antichain.cli.main.precompile_in_background", nullcontext)
        # main() writes results to descriptor 1, and leaves it and sys.stdout redirected.
        streams, descriptor = (sys.stdout, sys.stderr), os.dup(1)
        with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as results:
            os.dup2(results.fileno(), 1)
            try:
                with pytest.raises(SystemExit) as stop:
                    main()
            finally:
                sys.stdout, sys.stderr = streams
                os.dup2(descriptor, 1)
                os.close(descriptor)
            results.seek(0)
            help_text, errors = capsys.readouterr()
            return CommandResult(stop.value.code or 0, help_text + results.read(), errors)

    return run_command
