"""`antichain.learn` and `antichain.verify`: the validation of their arguments."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Never, TypedDict, Unpack, overload

from antichain.budget import Budget
from antichain.capabilities import get_options
from antichain.errors import InputError
from antichain.evaluation.external_command import ExternalCommand
from antichain.evaluation.verification import Flaw, find_flaws
from antichain.events import Progress
from antichain.io.order_choice import choose_order
from antichain.io.sources import read_all
from antichain.learner.config import LearnerConfig
from antichain.learner.not_closed import NotClosedSampling
from antichain.learner.result import Result
from antichain.learner.session import LearnerSession
from antichain.learner.size_bounds import create_asserted_bound, get_declared_bound
from antichain.learner.teacher_selection import select_teachers
from antichain.options import MembershipOptions
from antichain.parallel.task_runner import open_task_runner
from antichain.protocols import Membership, Order
from antichain.registry.component_names import format_component
from antichain.registry.resolution import Test, find_default_name, resolve_order, resolve_test
from antichain.run_loop import run_session
from antichain.storage.database import FilePath
from antichain.storage.run_file import open_run
from antichain.teaching import GenericTeacherPlan, TeacherPlan

if TYPE_CHECKING:  # only to type the default order's result; the core never loads a plugin
    from antichain_graphs import Graph


class _LearnOptions(TypedDict, total=False):
    negate: bool
    within: Test[Never] | Sequence[Test[Never]]
    exhaust: int | None
    size_bound: int | None
    known: object
    start: object
    repeats: int | None
    not_closed: bool
    time: float | None
    queries: int | None
    limit: int | None
    seed: int
    run: FilePath | None
    jobs: int | None
    scheduler: str | None
    on_progress: Callable[[Progress], object] | None


@overload
def learn(
    test: Test[Graph],
    *,
    teachers: Sequence[TeacherPlan[Graph] | GenericTeacherPlan | str] = (),
    on_found: Callable[[Graph], object] | None = None,
    **options: Unpack[_LearnOptions],
) -> Result[Graph]: ...
@overload  # mypy cannot infer T from the next signature if a teacher's `start` is generic
def learn[T](
    test: Test[T],
    *,
    order: Order[T],
    teachers: Sequence[GenericTeacherPlan | str] = (),
    on_found: Callable[[T], object] | None = None,
    **options: Unpack[_LearnOptions],
) -> Result[T]: ...
@overload
def learn[T](
    test: Test[T],
    *,
    order: Order[T],
    teachers: Sequence[TeacherPlan[T] | GenericTeacherPlan | str] = (),
    on_found: Callable[[T], object] | None = None,
    **options: Unpack[_LearnOptions],
) -> Result[T]: ...
@overload
def learn[T](
    test: Test[T],
    *,
    order: str,
    teachers: Sequence[TeacherPlan[T] | GenericTeacherPlan | str] = (),
    on_found: Callable[[object], object] | None = None,
    **options: Unpack[_LearnOptions],
) -> Result[object]: ...
def learn(
    test: Test[Any],
    *,
    order: Order[Any] | str | None = None,
    negate: bool = False,
    within: Test[Any] | Sequence[Test[Any]] = (),
    teachers: Sequence[TeacherPlan[Any] | GenericTeacherPlan | str] = (),
    exhaust: int | None = None,
    size_bound: int | None = None,
    known: object = (),
    start: object = (),
    repeats: int | None = None,
    not_closed: bool = False,
    time: float | None = None,
    queries: int | None = None,
    limit: int | None = None,
    seed: int = 0,
    run: FilePath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_found: Callable[[Any], object] | None = None,
    on_progress: Callable[[Progress], object] | None = None,
) -> Result[Any]:
    """Find the minimal non-members of a class that is closed downward in an order.

    Without `time`, `queries` or `limit` the search ends by itself. Ctrl-C ends it with what was
    found. A faulty test raises `FaultyTestError`, whose `result` holds what was found.

    Args:
        test: A function that says whether its argument is a member, a `Membership`, or a spec
            such as "treewidth:3". A function may return `CANNOT_TELL`.
        order: An `Order` or its spec; by default the minor order on graphs.
        negate: Whether `test` answers true for non-members.
        within: One or more closed classes. Only obstructions that belong to them are sought, and
            `test` is asked only about their members.
        teachers: The equivalence oracles to consult in sequence, in place of the default ones.
        exhaust: Prove that no obstruction up to this size is missing.
        size_bound: Assert that no obstruction is larger, so that exhausting this size earns
            `complete`. It is the default of `exhaust`, unless `teachers` are given.
        known: Obstructions to check and to start from: a file, a result or a list.
        start: Non-members, minimal or not, to descend from first: a file, a result or a list.
        repeats: The most calls for one element of a flaky `test`.
        not_closed: Do not assume that the class is closed. The result lists non-members whose
            reductions are members, and claims nothing of that list.
        time: The limit in seconds, without compilation.
        queries: The limit on calls to `test`.
        limit: Stop at this many obstructions.
        seed: The seed of every random choice.
        run: A file to save the run in, and to resume it from.
        jobs: The number of worker processes.
        scheduler: The address of a Dask scheduler to run on.
        on_found: Called with each obstruction, once it is checked and saved.
        on_progress: Called with a `Progress`, at most ten times a second.

    >>> import networkx
    >>> result = learn(networkx.is_forest)
    >>> [graph.edge_count for graph in result.obstructions]
    [3]

    Shawe-Taylor, Domingo, Bodlaender and Abello, "Learning minor closed graph classes with
    membership and equivalence queries", NeuroCOLT report NC-TR-94-014, 1995.
    """
    order = resolve_order(choose_order(known, order or find_default_name("order", "learn")))
    membership = resolve_test(test, order, negate)
    for name, value, minimum in (("limit", limit, 1), ("seed", seed, 0), ("exhaust", exhaust, 0)):
        if value is not None and value < minimum:
            raise InputError(f"{name} must be {minimum} or more, not {value}")
    asserted_bound = create_asserted_bound(size_bound)
    if repeats is not None and repeats < 2:
        raise InputError(f"repeats must be 2 or more, not {repeats}")
    if not_closed and (teachers or exhaust is not None or size_bound is not None):
        raise InputError("--not-closed excludes --teacher, --exhaust and --size-bound")
    config: LearnerConfig[Any] = LearnerConfig(
        order=order,
        test=membership,
        within=[_resolve_closed_class(each, order) for each in _to_sequence(within)],
        teachers=[NotClosedSampling()]
        if not_closed
        else select_teachers(
            order, teachers, exhaust, (time, queries) != (None, None), size_bound=size_bound
        ),
        declared_bound=None if not_closed else get_declared_bound(membership, order),
        asserted_bound=asserted_bound,
        known=_read_elements(known, order),
        starts=_read_elements(start, order),
        repeats=repeats,
        is_closed=not not_closed,
        seed=seed,
        jobs=jobs,
        limit=limit,
        on_found=on_found,
    )
    budget = Budget(time, queries)

    def open_session(stack: ExitStack) -> LearnerSession[Any]:
        if isinstance(test, ExternalCommand):
            stack.callback(test.close)
        file = None
        if run is not None:
            file = stack.enter_context(open_run(run, config.compute_identity()[0]))
        context = config.create_context()
        task_runner = stack.enter_context(open_task_runner(context, budget, jobs, scheduler))
        return LearnerSession(config, budget, task_runner, file)

    return run_session("learn", open_session, budget, on_progress)


def _read_elements[T](source: object, order: Order[T]) -> Sequence[T]:
    return [] if isinstance(source, tuple) and not source else read_all(source, order.domain)


def _to_sequence(within: Any) -> Sequence[Any]:
    return within if isinstance(within, list | tuple) else [within]


def _resolve_closed_class[T](test: Test[T], order: Order[T]) -> Membership[T]:
    membership = resolve_test(test, order)
    if not get_options(membership, MembershipOptions).closed:
        raise InputError(f"within needs a closed class, and {format_component(membership)} is not")
    return membership


@overload
def verify[T](
    obstructions: object, test: Test[T], *, order: Order[T], negate: bool = False
) -> list[Flaw[T]]: ...
@overload
def verify[T](
    obstructions: object, test: Test[T], *, order: str | None = None, negate: bool = False
) -> list[Flaw[object]]: ...
def verify(
    obstructions: object,
    test: Test[Any],
    *,
    order: Order[Any] | str | None = None,
    negate: bool = False,
) -> list[Flaw[Any]]:
    """Return the entries of a list that are not obstructions, by the definition alone.

    An empty answer does not mean that the list is complete.

    Args:
        obstructions: A file, a result or a list.
        test: The class, as for `learn`.
        order: An `Order` or its spec; by default that of a result, or else the minor order.
        negate: Whether `test` answers true for non-members.

    >>> [flaw.reason for flaw in verify(["K5", "K4"], "planar")]
    ['is a member']
    """
    order = resolve_order(choose_order(obstructions, order))
    elements = read_all(obstructions, order.domain)
    return find_flaws(order, elements, resolve_test(test, order, negate))
