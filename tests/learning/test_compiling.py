import os
import pty
import subprocess
import sys
from contextlib import suppress
from pkgutil import resolve_name

import numba
import pytest

from antichain.cli import precompilation
from antichain_graphs.compiled.words import jit_no_alloc

HEADER = "import numba\nfrom antichain.compiling.jit import compiler\njit = compiler(numba)\n"


def run_caller(directory, value, cache="cache", imports="from .callee import value"):
    """Return what `2 * value()` gives in a new process, and the number of cache hits."""
    package = directory / "package"
    package.mkdir(exist_ok=True)
    (package / "__init__.py").write_text("lazy from .callee import value")
    (package / "constants.py").write_text(f"VALUE = {value}")
    (package / "callee.py").write_text(
        f"{HEADER}from . import constants\n@jit()\ndef value():\n    return constants.VALUE\n"
    )
    (package / "caller.py").write_text(
        f"{HEADER}{imports}\n@jit()\ndef twice():\n    return 2 * value()\n"
    )
    code = "from package.caller import twice; print(twice(), len(twice.stats.cache_hits))"
    environment = {**os.environ, "ANTICHAIN_CACHE": str(directory / cache)}
    command = [sys.executable, "-Bc", code]
    return subprocess.check_output(command, cwd=directory, env=environment, text=True).split()


@pytest.mark.parametrize("imports", ["from .callee import value", "lazy from package import value"])
def test_the_cache_follows_callees_and_constants_in_other_files(tmp_path, imports):
    outputs = [run_caller(tmp_path, value, imports=imports) for value in (1, 1, 4)]
    assert outputs == [["2", "0"], ["2", "1"], ["8", "0"]]


def test_an_unusable_cache_only_costs_a_compilation(tmp_path):
    assert run_caller(tmp_path, 1, "package/caller.py/unwritable") == ["2", "0"]
    run_caller(tmp_path, 1)
    for entry in (tmp_path / "cache").glob("*/*"):
        entry.write_bytes(b"")
    assert [run_caller(tmp_path, 1) for _ in range(2)] == [["2", "0"], ["2", "1"]]


def test_processors_have_separate_entries(tmp_path, monkeypatch):
    run_caller(tmp_path, 1)
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    assert run_caller(tmp_path, 1) == ["2", "0"]
    assert len(list((tmp_path / "cache").glob("*/twice-*"))) == 2


def test_a_small_command_compiles_nothing(tmp_path):
    environment = {**os.environ, "ANTICHAIN_CACHE": str(tmp_path)}
    command = [sys.executable, "-m", "antichain", "contains", "K5", "petersen"]
    result = subprocess.run(command, env=environment, text=True, capture_output=True, check=True)
    assert (result.stdout.split()[0], result.stderr, list(tmp_path.iterdir())) == ("yes", "", [])


def test_compilation_shows_progress_on_a_terminal(tmp_path):
    (tmp_path / "main.py").write_text(
        f"{HEADER}from antichain.cli.progress import display_compilation\n"
        "@jit(_nrt=False)\ndef one():\n    return 1\n"
        "with display_compilation():\n    one()\n"
    )
    environment = {**os.environ, "ANTICHAIN_CACHE": str(tmp_path), "TERM": "xterm"}
    reader, terminal = pty.openpty()
    subprocess.run([sys.executable, tmp_path / "main.py"], env=environment, stderr=terminal)
    os.close(terminal)
    output = b""
    with open(reader, "rb", buffering=0) as file, suppress(OSError):  # Linux ends with EIO
        while chunk := file.read(1024):
            output += chunk
    assert b"Compiling: step 2" in output
    assert output.endswith(b"\r\x1b[K")


def test_staged_functions_are_cached_and_follow_their_callees(tmp_path):
    def run_program(increment):
        (tmp_path / "main.py").write_text(
            f"import logging\nlogging.basicConfig(level='INFO')\n{HEADER}"
            f"@jit(_nrt=False)\ndef add(value):\n    return value + {increment}\n"
            "@jit(_nrt=False)\ndef add_twice(value):\n    return add(add(value))\n"
            "print(add_twice(1), add(1), add_twice(0.5))"
        )
        environment = {**os.environ, "ANTICHAIN_CACHE": str(tmp_path)}
        command = [sys.executable, tmp_path / "main.py"]
        result = subprocess.run(command, env=environment, text=True, capture_output=True)
        return result.stdout.strip(), "Compiling" in result.stderr

    outputs = [run_program(increment) for increment in (1, 1, 4)]
    assert outputs == [("3 2 2.5", True), ("3 2 2.5", False), ("9 5 8.5", True)]


def test_code_that_needs_numba_s_loader_still_runs(capsys):
    @jit_no_alloc
    def print_value(value):
        print(value)

    @jit_no_alloc
    def print_quotient(dividend, divisor):
        print_value(dividend // divisor)

    print_quotient(7, 2)
    assert capsys.readouterr().out == "3\n"
    with pytest.raises(ZeroDivisionError):
        print_quotient(7, 0)


@pytest.mark.parametrize("command", ["learn", "optimize"])
def test_precompiled_functions_exist(command):
    """If this fails, run tests/benchmarks/record_precompilation.py."""
    specialisations = precompilation.read_specialisations(command)
    assert specialisations
    for function_name, signature in specialisations:
        types, _ = numba.core.sigutils.normalize_signature(signature)
        assert len(types) == resolve_name(function_name).py_func.__code__.co_argcount


def test_the_precompilation_worker_ends_with_the_command(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTICHAIN_CACHE", str(tmp_path))
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    workers, start_process = [], subprocess.Popen

    def start_worker(*arguments, **options):
        workers.append(start_process(*arguments, **options))
        return workers[-1]

    @jit_no_alloc
    def negate(value):
        return -value

    listed = precompilation.Specialisation(f"{__name__}:negate", "(int64,)")
    monkeypatch.setattr(precompilation, "read_specialisations", lambda _: [listed])
    monkeypatch.setattr(subprocess, "Popen", start_worker)
    with precompilation.precompile_in_background("learn"):
        assert workers == []
        assert (negate(1), negate(0.5)) == (-1, -0.5)
    assert [worker.returncode is not None for worker in workers] == [True]
