"""`antichain.optimize`: the validation of its arguments."""

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

from antichain.budget import Budget
from antichain.capabilities import get_options
from antichain.eda.confirmation import confirm_scores
from antichain.eda.resolution import (
    find_default_order,
    get_problem_space,
    resolve_kernel,
    resolve_sampler,
    resolve_space,
)
from antichain.eda.result import Optimum
from antichain.eda.search import SearchConfig
from antichain.eda.session import OptimizationSession, compute_identity
from antichain.eda.start import infer_sizes, read_start, validate_start
from antichain.errors import InputError
from antichain.evaluation.adapters import to_objective
from antichain.events import OptimizationProgress
from antichain.modelling import Kernel, Objective, Problem, Sampler, SamplerPlan, Space, Strategy
from antichain.options import ObjectiveOptions
from antichain.parallel.task_runner import open_task_runner
from antichain.protocols import Order
from antichain.registry.resolution import Test, resolve_order
from antichain.registry.specs import build_component, require_domain
from antichain.run_loop import run_session
from antichain.storage.database import FilePath
from antichain.storage.run_file import open_run

if TYPE_CHECKING:  # only to type the default order's result; the core never loads a plugin
    from antichain_graphs import Graph

_MAX_TOP = 10_000


class _OptimizeOptions[T](TypedDict, total=False):
    size: int | range | None
    vertices: int | range | None
    within: Test[T] | Sequence[Test[T]]
    start: object
    top: int | None
    minimize: bool
    kernel: Kernel[T] | str | None
    sampler: Sampler[T] | SamplerPlan[T] | str
    strategy: Strategy | None
    time: float | None
    calls: int | None
    target: float | None
    seed: int
    run: FilePath | None
    jobs: int | None
    scheduler: str | None
    on_progress: Callable[[OptimizationProgress], object] | None


@overload
def optimize[T](
    objective: Objective[T] | Callable[..., object] | str,
    *,
    order: Order[T],
    **options: Unpack[_OptimizeOptions[T]],
) -> Optimum[T]: ...
@overload
def optimize[T](  # type: ignore[overload-overlap]  # a Problem is an Objective too
    objective: Problem[T], *, order: str | None = None, **options: Unpack[_OptimizeOptions[T]]
) -> Optimum[T]: ...
@overload
def optimize(
    objective: Objective[Graph] | Callable[..., object], **options: Unpack[_OptimizeOptions[Graph]]
) -> Optimum[Graph]: ...
@overload
def optimize[T](
    objective: Objective[T] | Callable[..., object] | str,
    *,
    order: str | None = None,
    **options: Unpack[_OptimizeOptions[T]],
) -> Optimum[object]: ...
def optimize(
    objective: Objective[Any] | Callable[..., object] | str,
    *,
    order: Order[Any] | str | None = None,
    size: int | range | None = None,
    vertices: int | range | None = None,
    within: Test[Any] | Sequence[Test[Any]] = (),
    start: object = None,
    top: int | None = None,
    minimize: bool = False,
    kernel: Kernel[Any] | str | None = "default",
    sampler: Sampler[Any] | SamplerPlan[Any] | str = "default",
    strategy: Strategy | None = None,
    time: float | None = None,
    calls: int | None = None,
    target: float | None = None,
    seed: int = 0,
    run: FilePath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[OptimizationProgress], object] | None = None,
) -> Optimum[Any]:
    """Search for the element with the highest score, or the lowest.

    Without `time`, `calls` or `target` the search ends by itself. Ctrl-C ends it with the best so
    far. A faulty objective raises `FaultyTestError`, whose `result` holds the best so far.

    Args:
        objective: A function of one element (a `networkx.Graph` by default), an `Objective`, or
            the spec of a problem such as "golf:vertices=36,degree=3".
        order: An `Order` or its spec, which gives the domain and the meaning of "free-of:...".
            By default the subgraph order.
        size: The size of the elements, or a range of sizes.
        vertices: The same as `size`, which counts vertices for graphs.
        within: One or more classes. Only their common members are scored.
        start: Elements to score first and to continue from: any that `check` accepts, such as
            graphs, names and files. They must have an allowed size and lie in `within`. For
            graphs, `size` defaults to their sizes.
        top: The number of best inequivalent elements to return in `Optimum.top`.
        minimize: Whether lower scores are better.
        kernel: The kernel of the model, its spec, or None for no model.
        sampler: The sampler that makes candidates, or its spec.
        strategy: The sizes and rules of a generation, in place of the sampler's.
        time: The limit in seconds, without compilation.
        calls: The limit on calls to `objective`.
        target: Stop at this score.
        seed: The seed of every random choice.
        run: A file to save the run in, and to resume it from.
        jobs: The number of worker processes.
        scheduler: The address of a Dask scheduler to run on.
        on_progress: Called with an `OptimizationProgress`, at most ten times a second.

    >>> optimize(lambda g: g.number_of_edges(), size=8, within="free-of:K3", calls=200).value
    16.0

    Hasegawa and Handa, "Investigation of kernel functions in EDA-GK", GECCO 2018 Companion.
    """
    if seed < 0:
        raise InputError(f"seed must be 0 or more, not {seed}")
    if target is not None and math.isnan(target):
        raise InputError("the target must be a number, not NaN")
    if top is not None and (not isinstance(top, Integral) or not 1 <= int(top) <= _MAX_TOP):
        raise InputError(f"top must be an integer from 1 to {_MAX_TOP:,}, not {top!r}")
    if size is not None and vertices is not None:
        raise InputError("give size or vertices, not both")
    built = build_component("problem", objective) if isinstance(objective, str) else objective
    problem_space = get_problem_space(built)
    resolved_order = resolve_order(order) if order else find_default_order(problem_space)
    space = problem_space or Space(resolved_order.domain)
    space = resolve_space(
        space, resolved_order, vertices if size is None else size, within, not order
    )
    objective = to_objective(built, space.domain)
    require_domain(objective, space.domain)
    sampler = resolve_sampler(sampler, resolved_order)
    start_records = read_start(start, space.domain)
    space = infer_sizes(space, start_records, sampler)
    config = SearchConfig(
        objective=objective,
        space=space,
        sampler=sampler,
        kernel=resolve_kernel(kernel, sampler, resolved_order),
        strategy=strategy,
        minimize=minimize or get_options(objective, ObjectiveOptions).minimize,
        target=target,
        start=[record.element for record in start_records],
        top=int(top or 0),
    )
    budget = Budget(time, calls)
    validate_start(start_records, space, budget)

    def open_session(stack: ExitStack) -> OptimizationSession[Any]:
        task_runner = stack.enter_context(open_task_runner(config, budget, jobs, scheduler))
        file = None
        if run is not None:
            identity = compute_identity(config, seed, task_runner)
            file = stack.enter_context(open_run(run, identity))
            if not file.is_accepted:
                confirm_scores(file, space, config.score_batch, config.minimize, budget)
                file.accept_identity(identity)
        return OptimizationSession(config, seed, budget, task_runner, file)

    return run_session("optimize", open_session, budget, on_progress)
