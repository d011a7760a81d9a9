"""Times every command and function, in every order, at three sizes, and writes a CSV file.

python tests/benchmarks/commands.py [PATTERN] [--limit SECONDS] [--output CSV]

Each case is a whole process, start-up included, in CPU seconds. `N` stands for the size.
Run it twice: the first run fills the compile cache.
"""

import argparse
import contextlib
import csv
import os
import re
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import commands_inputs as inputs

RESULTS = Path(__file__).parents[2] / "docs/benchmarks/commands.csv"
GRAPH_ORDERS = ("minor", "topological-minor", "subgraph", "induced-subgraph", "immersion")
BUILT_IN = ("branchwidth:3", "feedback-vertex-set:2", "cactus", "split", "carving-width:3")
PYTHON_TESTS = (*["has_at_most_two_cycles"] * 3, "is_cograph", "has_at_most_five_edges")
HOST_SIZES, STREAM_SIZES = (20, 2_000, 20_000), (100, 20_000, 200_000)
OPTIMIZE = "optimize --objective user_code.py:compute_irregularity"

# A command, or Python code after ">>>", with its sizes. `<name>` is that input at the size.
CASES = {}
for order, built_in, python_test in zip(GRAPH_ORDERS, BUILT_IN, PYTHON_TESTS, strict=True):
    CASES |= {
        f"learn {built_in} --order {order} --queries N": (1_000, 200_000, 2_000_000),
        f"learn --test user_code.py:{python_test} --order {order} --queries N": (
            100,
            2_000,
            20_000,
        ),
        f"learn {built_in} --order {order} --exhaust N": (5, 8, 9),
        f"contains K4 <host> --order {order} --time 20": HOST_SIZES,
        f"contains petersen <host> --order {order} --time 20": HOST_SIZES,
        f"check <stream> --against K5+K3,3 --order {order}": STREAM_SIZES,
        f"check <stream> --against K4 --json --order {order}": (100, 2_000, 20_000),
    }
CASES |= {
    "learn --test user_code.py:has_no_aligned_triple --order bits:N --queries 5000": (
        10,
        300,
        3_000,
    ),
    "learn --test user_code.py:has_no_aligned_triple --order bits:N --exhaust 2": (10, 300, 3_000),
    "learn --test user_code.py:has_no_aligned_triple --order bits:N": (10, 35, 45),
    "learn branchwidth:3 --teacher pac:epsilon=N": (0.1, 0.001, 0.0001),
    "learn branchwidth:3 --teacher eda --queries N": (100, 2_000, 20_000),
    "check <strings> --against <triples:300> --order bits:60": STREAM_SIZES,
    "verify <cycles> forest --order subgraph": (10, 100, 300),
    "verify <cycles> --test networkx:is_forest --order subgraph": (10, 40, 100),
    "verify <stream> planar": STREAM_SIZES,
    "verify <triples> --test user_code.py:has_no_aligned_triple --order bits:60": (
        10,
        1_000,
        10_000,
    ),
    **{
        f"convert <stream> --to {to}": STREAM_SIZES
        for to in ("sparse6", "edgelist", "dimacs", "dot")
    },
    "convert <stream> --to graphml": (100, 2_000, 20_000),
    **{
        f"convert <host:{kind}> --to sparse6": HOST_SIZES
        for kind in ("g6", "edges", "col", "graphml")
    },
    **{
        f"kernel {kernel} {graphs}": sizes
        for kernel in ("shortest-path", "weisfeiler-lehman", "graphlet", "mix:0.8")
        for graphs, sizes in (("<stream>", (10, 300, 3_000)), ("<host> K5", HOST_SIZES))
    },
    "kernel profile <stream>": (10, 300, 3_000),
    "kernel profile <host> K5": (20, 200, 2_000),
    "kernel hamming <strings> --domain bits:60": (10, 300, 3_000),
    f"{OPTIMIZE} --vertices 16 --calls N": (100, 3_000, 30_000),
    **{
        f"{OPTIMIZE} --vertices N --calls 100 {within}".strip(): (12, 50, 500)
        for within in (
            "",
            *(f"--within {name}" for name in ("connected", "tree", "bipartite", "regular:4")),
            *(f"--within {name}" for name in ("free-of:C4", "free-of:K4", "planar", "cactus")),
            "--within user_code.py:has_at_most_two_cycles",
            "--kernel weisfeiler-lehman",
            "--order immersion",
        )
    },
    "optimize --objective user_code.py:sum_sines --order bits:N --calls 1000": (10, 1_000, 10_000),
    **{f"optimize {name}:N --calls 5000": (12, 50, 500) for name in ("c4-free", "girth-5")},
    "optimize golf:N,degree=4 --calls 20000": (12, 50, 500),
    "optimize wagner:N --calls 300": (12, 50, 500),
    **{f"report <stream> -o out.{kind}": (10, 200, 2_000) for kind in ("html", "png", "tex")},
    "report <stream> -o out.svg --order immersion": (10, 200, 2_000),
    "report <triples> -o out.html --order bits:60": (10, 1_000, 10_000),
    "report <host> -o out.svg": (20, 400, 4_000),
    "report <host> --pattern K4 -o out.svg": (20, 400, 4_000),
    ">>> list(graphs.read_networkx('<stream>'))": STREAM_SIZES,
    ">>> graphs.write_graphs(graphs.read_graphs('<stream>'), 'out.g6')": STREAM_SIZES,
    ">>> graphs.Graph.from_networkx(graphs.read_graph('<host>').to_networkx())": HOST_SIZES,
    ">>> graphs.GraphDomain().key(graphs.read_graph('<host>'))": HOST_SIZES,
    ">>> list(antichain.check(map(networkx.cycle_graph, [9] * N), against='K4'))": STREAM_SIZES,
    ">>> antichain.contains('K4', networkx.wheel_graph(N))": HOST_SIZES,
    ">>> classes.Planar().members(list(graphs.read_graphs('<stream>')))": STREAM_SIZES,
    **{
        f">>> classes.{test}.members([graphs.read_graph('<host>')])": HOST_SIZES
        for test in ("Treewidth(3)", "Genus(1)", "Apex(classes.Planar())", "Linkless()")
    },
}
LIST_SIZES = (100, 2_000, 20_000)
CASES |= {
    "compare <stream> <stream:gz>": STREAM_SIZES,
    "compare <stream> <stream:gz> --order immersion": LIST_SIZES,
    "compare <stream> <stream:gz> --order vertex-minor": (10, 100, 1_000),
    ">>> antichain.compare(list(graphs.read_networkx('<stream>')), '<stream>')": LIST_SIZES,
    "report <stream> -o out.csv": LIST_SIZES,
    **{f"verify <stream> {name}": LIST_SIZES for name in ("crosscap:2", "knotless-d4")},
    "verify <stream> rank-width:2 --order vertex-minor": (10, 100, 1_000),
    **{
        f"convert <layout:{name}>": LIST_SIZES
        for name in ("upper_triangle", "literal", "table", "matrix", "multi_code")
    },
    "learn --test user_code.py:is_within_quota --order vectors:N+N+N": (5, 30, 100),
    "learn --test user_code.py:has_no_aligned_triple --order bits:N --repeats 5": (10, 20, 30),
    "learn --test user_code.py:has_no_aligned_triple --order bits:N --not-closed --limit 5": (
        30,
        300,
        3_000,
    ),
    **{
        f"check <stream> --against C5 --order {order}": sizes
        for order, sizes in (
            ("vertex-minor", (10, 100, 1_000)),
            ("pivot-minor", (10, 100, 1_000)),
            ("induced-minor", LIST_SIZES),
            ("contraction", LIST_SIZES),
        )
    },
    **{
        f"contains C5 <host> --order {order} --time 5": sizes
        for order, sizes in (("vertex-minor", (10, 20, 60)), ("induced-minor", HOST_SIZES))
    },
    **{
        f"learn {name} --queries N": (1_000, 10_000, 50_000)
        for name in ("crosscap:2", "circle --order pivot-minor", "split --order induced-minor")
    },
    "learn vertex-cover:N": (1, 2, 3),
    "learn cactus --size-bound N": (5, 9, 12),
    **{
        f">>> classes.{test}.members([graphs.read_graph('<host>')])": HOST_SIZES
        for test in ("Crosscap(2)", "KnotlessD4()")
    },
    f"{OPTIMIZE} --vertices N --calls 100 --within free-of:<learned:treewidth:3>": (12, 20, 50),
    f"{OPTIMIZE} --vertices N --calls 100 --within free-of:<learned:linkless>": (12, 20, 50),
}
PRELUDE = "import antichain, networkx, antichain_graphs as graphs, antichain_classes as classes; "


def write_input(placeholder, size):
    """Write the input file for a `<name>` or `<name:argument>` placeholder, and return its path."""
    name, _, argument = placeholder.partition(":")
    arguments = [int(argument)] if argument.isdigit() else [size, *filter(None, [argument])]
    if name == "learned":
        arguments = [argument]
    return str(getattr(inputs, f"write_{name}")(*arguments))


def measure_case(case, size, cpu_limit):
    """Run `case` at `size` in a new process, and return its CSV row."""
    text = re.sub(r"\bN\b", str(size), case)
    text = re.sub(r"<([\w:]+)>", lambda match: write_input(match[1], size), text)
    is_python = text.startswith(">>>")
    arguments = ["-c", PRELUDE + text[4:]] if is_python else ["-m", "antichain", *shlex.split(text)]
    process = subprocess.Popen(
        [sys.executable, *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (cpu_limit, cpu_limit)),
    )
    _, wait_status, usage = os.wait4(process.pid, 0)
    # Exit code 1 is a negative answer from a command, but an exception from Python code.
    statuses = {0: "ok", 1: "failed" if is_python else "ok", 2: "refused", 3: "unknown"}
    return {
        "case": case,
        "size": size,
        "cpu_seconds": f"{usage.ru_utime + usage.ru_stime:.1f}",
        "status": statuses.get(os.waitstatus_to_exitcode(wait_status), "timeout"),
        "peak_mb": usage.ru_maxrss // 1024,
        "python": "{}.{}".format(*sys.version_info),
    }


def update_csv(path, new_row):
    """Add `new_row` to the CSV file at `path`, replacing any row of the same case and size."""
    old_rows = csv.DictReader(path.read_text().splitlines()) if path.exists() else []
    rows = {(row["case"], str(row["size"])): row for row in [*old_rows, new_row]}
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(new_row), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="regular expression to select cases")
    parser.add_argument("--limit", type=int, default=30, help="CPU seconds per process")
    parser.add_argument("--largest", action="store_true", help="run only the largest size")
    parser.add_argument("--output", type=Path, default=RESULTS, help="the CSV file to update")
    arguments = parser.parse_args()
    output_path = arguments.output.resolve()
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        shutil.copy(inputs.__file__, "user_code.py")
        for case in filter(re.compile(arguments.pattern).search, CASES):
            for size in CASES[case][-1 if arguments.largest else 0 :]:
                row = measure_case(case, size, arguments.limit)
                update_csv(output_path, row)
                print(*row.values(), sep="\t", flush=True)


if __name__ == "__main__":
    main()
