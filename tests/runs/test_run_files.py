import os
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial

import pytest

import antichain
from antichain import InputError
from antichain.registry.specs import build_component
from antichain.storage.run_file import open_run, read_run
from antichain_graphs.orders.simple import incremental_frontier
from antichain_graphs.orders.simple.levels import split_into_chunks

LEARN = [sys.executable, "-m", "antichain", "learn"]


def strip_timings(result):
    document = result.to_json()
    costs = [queries for _, queries in document.pop("discoveries")]
    return {**document, "seconds": None}, costs


class ExpensiveTest:
    """A compiled class passed off as a slow test, which is interrupted at one of its calls."""

    def __init__(self, spec, order, interrupt_at=None):
        self.inner = build_component("class", spec, build_component("order", order))
        self.interrupt_at, self.calls = interrupt_at, 0

    def members(self, elements):
        if self.interrupt_at is not None and self.calls >= self.interrupt_at:
            raise KeyboardInterrupt
        self.calls += len(elements)
        return self.inner.members(elements)


class CheapTest(ExpensiveTest):
    cheap = True


@pytest.mark.parametrize("test_type", [ExpensiveTest, CheapTest])
@pytest.mark.parametrize(
    ("spec", "order", "teachers"),
    [
        ("pathwidth:2", "minor", ()),
        ("cutwidth:2", "immersion", ()),
        ("treedepth:3", "minor", ("pac", "walk")),
    ],
)
def test_an_interrupted_run_ends_as_the_whole_one_does(
    tmp_path, monkeypatch, test_type, spec, order, teachers
):
    monkeypatch.setattr("antichain.storage.checkpoint_timer.CHECKPOINT_INTERVAL", 0)
    monkeypatch.setattr("antichain.storage.checkpoint_timer.CHECKPOINT_INTERVAL_RATIO", 0)
    options = {"order": order, "teachers": teachers, "queries": 8000, "seed": 3}
    whole = antichain.learn(test_type(spec, order), run=tmp_path / "whole", **options)
    for calls in (20, 300, 2500):
        part = antichain.learn(test_type(spec, order, calls), run=tmp_path / "parts", **options)
        assert part.stop == "interrupted"
    resumed = antichain.learn(test_type(spec, order), run=tmp_path / "parts", **options)
    assert strip_timings(resumed) == strip_timings(whole)


def test_a_larger_budget_extends_a_run_and_repeats_few_calls(tmp_path):
    tests = [ExpensiveTest("pathwidth:2", "minor") for _ in range(3)]
    antichain.learn(tests[0], queries=3000, run=tmp_path / "run")
    extended = antichain.learn(tests[1], queries=5000, run=tmp_path / "run")
    assert 2000 < tests[1].calls < 2000 + 3000 // 2  # some are repeated to confirm the file
    assert strip_timings(extended) == strip_timings(
        antichain.learn(tests[2], queries=5000, run=tmp_path / "b")
    )


def test_an_exhausted_size_is_not_exhausted_again(tmp_path):
    first = antichain.learn("planar", exhaust=8, run=tmp_path / "run")
    second = antichain.learn("planar", exhaust=9, run=tmp_path / "run")
    assert (second.exhausted_to, len(second)) == (9, 2)
    assert second.membership_queries - first.membership_queries < 250


def test_the_work_inside_a_size_is_kept_until_the_size_is_done(tmp_path, monkeypatch):
    scan_parents, parent_counts = incremental_frontier.scan_parents, []

    def count_parents(*arguments):
        parent_counts.append(len(arguments[-1]))
        if len(parent_counts) == 30:
            raise KeyboardInterrupt
        return scan_parents(*arguments)

    monkeypatch.setattr(incremental_frontier, "scan_parents", count_parents)
    monkeypatch.setattr(
        incremental_frontier, "split_into_chunks", partial(split_into_chunks, max_count=100)
    )
    path = tmp_path / "run"
    assert antichain.learn("planar", exhaust=9, run=path).exhausted_to == 8
    halfway = path.stat().st_size
    resumed = antichain.learn("planar", exhaust=9, run=path)
    # There are 6,966 planar graphs on 8 vertices. Only the interrupted chunk is repeated, and the
    # two densest layers, since a single chunk is not saved.
    assert sum(parent_counts) == 6966 + parent_counts[29] + sum(parent_counts[:2])
    assert strip_timings(resumed) == strip_timings(antichain.learn("planar", exhaust=9))
    assert path.stat().st_size < halfway


def test_bits_resume_by_replay(tmp_path):
    def is_member(ones):
        return not any({first, first + 1, first + 3} <= ones for first in range(12))

    options = {"order": "bits:15", "run": tmp_path / "run"}
    assert not antichain.learn(is_member, queries=60, **options).complete
    resumed = antichain.learn(is_member, **options)
    assert (resumed.complete, len(resumed)) == (True, 12)


def assert_refused(path, cause, test="planar", **options):
    before = path.read_bytes()
    with pytest.raises(InputError, match=cause):
        antichain.learn(test, run=path, **options)
    assert path.read_bytes() == before


def test_the_wrong_file_is_refused_untouched(tmp_path):
    path = tmp_path / "run"
    antichain.learn("planar", exhaust=6, run=path)
    assert_refused(path, "another test", "outerplanar")
    assert_refused(path, "another test", negate=True)
    assert_refused(path, "another order", order="subgraph")
    whole = path.read_bytes()
    for damaged in (
        whole[:5000],
        whole[:4096] + b"\xff" * (len(whole) - 4096),
        b"x",
        b"D~{\n" * 99,
    ):
        path.write_bytes(damaged)
        assert_refused(path, "damaged")
    for pragma, cause in (
        ("user_version = 99", "newer format"),
        ("application_id = 0", "not a run"),
    ):
        path.write_bytes(whole)
        with closing(sqlite3.connect(path)) as database:
            database.execute(f"PRAGMA {pragma}")
        assert_refused(path, cause)


def test_a_file_in_use_is_refused(tmp_path):
    path = tmp_path / "run"
    with open_run(path, {"command": "learn"}):
        other = subprocess.run([*LEARN, "planar", "--run", path], capture_output=True, text=True)
    assert other.returncode == 2
    assert "in use by another process" in other.stderr


def test_an_edited_test_inherits_nothing(tmp_path):
    code, path = tmp_path / "mine.py", tmp_path / "run"
    command = [*LEARN, "--test", f"{code}:test", "--exhaust", "5", "--run", path]
    outcomes = []
    for limit in (3, 3, 10):
        code.write_text(f"LIMITS = [{limit}]\ndef test(g): return len(g) < LIMITS[0]")
        outcomes.append(subprocess.run(command, capture_output=True, text=True))
    assert [outcome.returncode for outcome in outcomes] == [0, 0, 2]
    assert "another test" in outcomes[2].stderr


def test_a_test_whose_data_changed_is_caught(tmp_path):
    limits = [3]

    def test(graph):
        return len(graph) < limits[0]

    antichain.learn(test, exhaust=5, run=tmp_path / "run")
    limits[0] = 4
    with pytest.raises(InputError, match="has changed"):
        antichain.learn(test, exhaust=5, run=tmp_path / "run")


def start_learning(*arguments, **options):
    command = [*LEARN, "treedepth:4", "--time", "100", *arguments]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, **options)


def test_nothing_printed_is_lost_to_a_kill(tmp_path):
    for count in (5, 300):
        with start_learning("--run", tmp_path / "run") as process:
            printed = [process.stdout.readline().strip() for _ in range(count)]
            process.kill()
            printed += process.stdout.read().split()
        assert set(printed) <= set(read_run(tmp_path / "run")["obstructions"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_gives_what_was_found(number):
    # A background job inherits an ignored SIGINT.
    with start_learning(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        process.stdout.readline()
        process.send_signal(number)
        _, summary = process.communicate()
    assert process.returncode == 130
    assert "Guarantee:" in summary
    assert "--run FILE" in summary


def test_a_full_disk_is_named_and_the_file_still_opens(tmp_path):
    antichain.learn("treedepth:4", limit=200)  # so that there is nothing left to compile

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    with start_learning("--run", tmp_path / "run", preexec_fn=limit_file_size) as process:
        printed, message = process.communicate()
    assert process.returncode == 2
    assert "If the disk is full" in message
    assert set() < set(printed.split()) <= set(read_run(tmp_path / "run")["obstructions"])


def test_reading_the_live_file_does_not_release_its_lock(tmp_path):
    path, outcomes = tmp_path / "run", []
    query = f"import sqlite3; sqlite3.connect({str(path)!r}, timeout=0).execute('VACUUM')"

    def read_and_compete(_):
        path.read_bytes()
        for command in ([*LEARN, "planar", "--run", path], [sys.executable, "-c", query]):
            outcomes.append(subprocess.run(command, capture_output=True, text=True).stderr)

    antichain.learn("planar", limit=1, run=path, on_found=read_and_compete)
    assert "in use by another process" in outcomes[0]
    assert "database is locked" in outcomes[1]
    assert read_run(path)["obstructions"] == ["D~{"]


def test_a_read_only_file_is_read_but_not_resumed(tmp_path):
    directory = tmp_path / "read-only"
    directory.mkdir()
    antichain.learn("planar", exhaust=6, run=directory / "run")
    (directory / "run").chmod(0o444)
    directory.chmod(0o555)
    # The superuser ignores permissions unless these capabilities are dropped.
    prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    read, resumed = (
        subprocess.run(
            [*prefix, *LEARN[:-1], *arguments, directory / "run"], capture_output=True, text=True
        )
        for arguments in (["convert"], ["learn", "planar", "--run"])
    )
    directory.chmod(0o755)
    assert read.stdout.split() == ["D~{", "EFz_"]
    assert resumed.returncode == 2
    assert "Permission denied" in resumed.stderr
