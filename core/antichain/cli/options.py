"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal, cast

from typer import Argument, Option

from antichain.errors import InputError
lazy from antichain.capabilities import has_capability, validate_capabilities
lazy from antichain.evaluation.command import CommandTest
lazy from antichain.evaluation.exec_test import ExecTest
lazy from antichain.io.item_names import build_item_order
lazy from antichain.io.order_choice import choose_order
lazy from antichain.io.protocols import SupportsConversion
lazy from antichain.protocols import Membership, Order
lazy from antichain.registry.resolution import find_default_name, resolve_test
lazy from antichain.registry.specs import build_component
lazy from antichain.registry.user_code import load_code

ClassSpec = Annotated[
    str | None, Argument(metavar="[CLASS]", help="A class such as planar or treewidth:3.")
]
TestCode = Annotated[
    str | None, Option("--test", metavar="CODE", help="FILE.py:FUNCTION or MODULE:FUNCTION.")
]
Command = Annotated[
    str | None,
    Option("--command", metavar="CMD", help="A program that answers 1 or 0 for each line."),
]
ExecCommand = Annotated[
    str | None,
    Option(
        "--exec",
        metavar="CMD",
        help="A program run for each element, given as {}. Exit 0: member; 125: cannot tell.",
    ),
]
Timeout = Annotated[
    float | None,
    Option(metavar="S", help="For each answer.  [default: 60 for --command, none for --exec]"),
]
OnTimeout = Annotated[
    Literal["cannot-tell", "fail"] | None,
    Option(help="What a timeout of --exec means.  [default: cannot-tell]"),
]
ShowOutput = Annotated[
    bool, Option("--show-output", help="Copy the output of each failing --exec call to stderr.")
]
Negate = Annotated[bool, Option("--negate", help="The test answers true for non-members.")]
OrderSpec = Annotated[
    str | None, Option("--order", metavar="NAME", help="The partial order.  [default: minor]")
]
Items = Annotated[
    Path | None,
    Option(metavar="FILE", help="Names for the bits: one per line, or those of a result."),
]
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same run.")]
RunPath = Annotated[
    Path | None, Option("--run", metavar="FILE", help="Save the run in this file, or resume it.")
]
Jobs = Annotated[int | None, Option(metavar="N", help="The number of worker processes.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


InputFormat = Annotated[
    str | None,
    Option(
        "--format",
        metavar="NAME",
        help="The format of the graph files: {formats}.  [default: detected]",
    ),
]


def build_file_domain() -> SupportsConversion:
    """Return the domain that `--format` and `antichain convert` apply to."""
    name = find_default_name("domain", "files")
    domain: object = build_component("domain", name)
    validate_capabilities(domain, SupportsConversion)
    if not has_capability(domain, SupportsConversion):
        raise InputError(f"the domain {name!r} has no file formats")
    return domain


def resolve_format_name(name: str) -> str:
    """Return the canonical name for the value `name` of `--format`, or raise `InputError`."""
    return build_file_domain().get_format(name).name


def resolve_order_options(
    spec: str | None, items: Path | None, source: object = None
) -> Order[Any]:
    """Return the order of `--order` and `--items`. Without them, `source` supplies the defaults."""
    return choose_order(source, spec) if items is None else build_item_order(spec, str(items))


def resolve_test_options(
    spec: str | None,
    code: str | None,
    command: str | None,
    exec_command: str | None,
    order: Order[Any],
    *,
    timeout: float | None,
    on_timeout: Literal["cannot-tell", "fail"] | None,
    show_output: bool,
) -> Membership[Any]:
    """Return the test that CLASS, `--test`, `--command` or `--exec` names."""
    if [spec, code, command, exec_command].count(None) != 3:
        raise InputError("give exactly one of CLASS, --test, --command and --exec")
    if exec_command is not None:
        if on_timeout and timeout is None:
            raise InputError("--on-timeout needs --timeout")
        on_timeout = on_timeout or "cannot-tell"
        return ExecTest(
            exec_command, order.domain, timeout, on_timeout=on_timeout, show_output=show_output
        )
    if on_timeout or show_output:
        raise InputError("--on-timeout and --show-output need --exec")
    if command is not None:
        return CommandTest(command, order.domain, 60 if timeout is None else timeout)
    if code is not None:
        return resolve_test(cast("Membership[Any]", load_code(code)), order)
    return resolve_test(str(spec), order)
