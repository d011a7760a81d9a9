"""CPU time and peak memory of exhaustion. Run twice: the first run compiles.

python tests/benchmarks/exhaustion.py [CASE ...] [--baseline COMMAND]

COMMAND starts another version of antichain, which runs each case straight after this one.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryFile

CLASSES = ("planar", "treewidth:4", "apex:planar", "genus:1")
CASES = {name: f"{name} --teacher exhaustive --exhaust 10" for name in CLASSES} | {
    "bits": "--test commands_inputs.py:has_no_aligned_triple --order bits:3000 --exhaust 2",
    "pathwidth:2": "pathwidth:2 --exhaust 12",
}


def run_case(command, arguments):
    """Print the cost of one run. Return its CPU seconds, and its obstructions as sorted lines."""
    with TemporaryFile("w+") as output, TemporaryFile("w+") as log:
        process = subprocess.Popen(
            [*command, "learn", *arguments.split(), "--seed=0"],
            cwd=Path(__file__).parent,
            stdout=output,
            stderr=log,
        )
        _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        log.seek(0)
        lines, summary = sorted(output), log.read()
    assert status == 0, summary
    cpu_seconds = usage.ru_utime + usage.ru_stime
    query_count = re.search(r"([\d,]+) membership", summary)[1]
    print(
        f"  {cpu_seconds:.1f} CPU s, {usage.ru_maxrss / 1024:.0f} MB, {len(lines)} obstructions, "
        f"{query_count} queries",
        flush=True,
    )
    return cpu_seconds, lines


parser = argparse.ArgumentParser()
parser.add_argument("cases", nargs="*", choices=CASES)
parser.add_argument("--baseline", type=shlex.split)
options = parser.parse_args()
for name in options.cases or CASES:
    print(name)
    seconds, lines = run_case([sys.executable, "-m", "antichain"], CASES[name])
    if options.baseline:
        baseline_seconds, baseline_lines = run_case(options.baseline, CASES[name])
        comparison = "the same list" if lines == baseline_lines else "another list"
        print(f"  {baseline_seconds / seconds:.1f} times as fast, with {comparison}")
