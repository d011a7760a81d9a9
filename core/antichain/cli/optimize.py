"""`antichain optimize`."""

import json
import re
from typing import Annotated, Any

from typer import Argument, Option

from antichain.cli import options
from antichain.cli.exit_handling import run_and_report
from antichain.cli.output import print_result
from antichain.errors import InputError
lazy from antichain.eda.api import optimize
lazy from antichain.eda.result import Optimum
lazy from antichain.formatting import format_line
lazy from antichain.registry.user_code import load_code


def run_optimize(
    problem: Annotated[
        str | None, Argument(metavar="[PROBLEM]", help="A problem such as wagner or c4-free:30.")
    ] = None,
    objective: Annotated[
        str | None, Option(metavar="CODE", help="FILE.py:FUNCTION or MODULE:FUNCTION.")
    ] = None,
    vertices: Annotated[
        str | None,
        Option(
            "--vertices",
            "--size",
            metavar="N",
            help="A number or range (10-16); for bits, of ones.",
        ),
    ] = None,
    within: Annotated[
        list[str] | None, Option(metavar="CLASS", help="Score only members of this class; repeat.")
    ] = None,
    start: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Start from the graphs in this file, or a name; repeat."),
    ] = None,
    top: Annotated[
        int | None, Option(metavar="K", help="Print the K best distinct graphs, best first.")
    ] = None,
    minimize: Annotated[bool, Option("--minimize", help="Lower is better.")] = False,
    order: Annotated[
        str | None,
        Option(metavar="NAME", help="The domain, and what free-of means.  [default: subgraph]"),
    ] = None,
    items: options.Items = None,
    kernel: Annotated[str, Option(metavar="NAME", help="The model's kernel, or none.")] = "default",
    sampler: Annotated[
        str, Option(metavar="NAME", help="The generator of candidates.")
    ] = "default",
    time: Annotated[float | None, Option(metavar="S", help="Search for S seconds.")] = None,
    calls: Annotated[int | None, Option(metavar="N", help="Call the objective N times.")] = None,
    target: Annotated[float | None, Option(metavar="X", help="Stop at this value.")] = None,
    seed: options.Seed = 0,
    run: options.RunPath = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    as_json: options.AsJson = False,
) -> None:
    """Search for the graph with the best score."""
    if (problem is None) == (objective is None):
        raise InputError("give exactly one of PROBLEM and --objective")

    def run_search() -> Optimum[Any]:
        objective_or_spec: Any = problem if objective is None else load_code(objective)
        resolved_order: Any = options.resolve_order_options(order, items) if items else order
        return optimize(
            objective_or_spec,
            order=resolved_order,
            vertices=None if vertices is None else _parse_sizes(vertices),
            within=within or (),
            start=start or None,
            top=top,
            minimize=minimize,
            kernel=kernel,
            sampler=sampler,
            time=time,
            calls=calls,
            target=target,
            seed=seed,
            run=run,
            jobs=jobs,
            scheduler=scheduler,
        )

    run_and_report(run_search, lambda result: _print_document(result, as_json), run)


def _parse_sizes(text: str) -> range:
    if not (bounds := re.fullmatch(r"(\d{1,9})(?:(?:-|\.\.|:)(\d{1,9}))?", text.strip())):
        raise InputError(f"--vertices takes a number or a range such as 10-16, not {text!r}")
    return range(int(bounds[1]), int(bounds[2] or bounds[1]) + 1)


def _print_document(result: Optimum[Any], as_json: bool) -> None:
    if as_json:
        print_result(json.dumps(result.to_json()))
    else:
        elements = result.top or (result.best,)
        print_result(*(format_line(result.domain, element) for element in elements), sep="\n")
