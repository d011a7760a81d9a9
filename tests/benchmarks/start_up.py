"""Times whole commands from an empty compile cache, and again from the cache that they leave.

python tests/benchmarks/start_up.py [--baseline OTHER_ENVIRONMENT/bin/antichain] [COMMAND...]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COMMANDS = {
    "learn": "learn --test networkx:is_planar",
    "contains": "contains K5 petersen",
    "check": "check petersen K4 grid4x4 --against obstructions.g6",
    "optimize": "optimize --objective networkx:number_of_edges --vertices 10 --calls 200",
    "report": "report obstructions.g6 -o report.html",
    "convert": "convert obstructions.g6 --to sparse6",
    "large-check": "check many.g6 --against obstructions.g6",
}


def time_command(executable, command, directory, environment):
    """Return the wall-clock seconds of one run."""
    start_time = time.perf_counter()
    result = subprocess.run(
        [executable, *command.split()], cwd=directory, env=environment, capture_output=True
    )
    if result.returncode > 1:  # 1 is the answer no
        sys.exit(f"{command} failed: {result.stderr.decode()}")
    return time.perf_counter() - start_time


def time_cold_and_warm(executable, command, environment, warm_count):
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "obstructions.g6").write_text("D~{\nEFz_\n")
        Path(directory, "many.g6").write_text("IheA@GUAo\nOh`HGcG@GC_H?G?C_@G?H\n" * 2000)
        environment = {**environment, "ANTICHAIN_CACHE": str(Path(directory, "cache"))}
        cold, *warm = (
            time_command(executable, command, directory, environment) for _ in range(1 + warm_count)
        )
    return f"cold {cold:.2f} s" + (f", warm {statistics.median(warm):.2f} s" if warm else "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=COMMANDS, metavar="COMMAND")
    parser.add_argument("--baseline", help="the executable of another release")
    parser.add_argument("--warm", type=int, default=5, help="the number of warm runs")
    arguments = parser.parse_args()
    targets = {"current": (Path(sys.executable).with_name("antichain"), os.environ)}
    if arguments.baseline:
        targets["baseline"] = arguments.baseline, {**os.environ, "PYTHONPATH": ""}
    for name in arguments.names or COMMANDS:
        for label, (executable, environment) in targets.items():
            times = time_cold_and_warm(executable, COMMANDS[name], environment, arguments.warm)
            print(f"{name}, {label}: {times}", flush=True)


if __name__ == "__main__":
    main()
