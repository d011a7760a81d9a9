"""The list of checks, and the ways to run it on one component."""

import difflib
import pickle
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import cloudpickle
from attrs import field, frozen

from antichain.capabilities import has_capability
from antichain.containment import Certifying, Containing
from antichain.errors import InputError
from antichain.modelling import Problem, SupportsFeatures, SupportsReferenceComparison
from antichain.protocols import (
    Ascending,
    Descending,
    Domain,
    Enumerating,
    Extending,
    Order,
    Perturbing,
    SupportsBatchKeys,
    SupportsBatchReductions,
    SupportsBatchSizes,
    SupportsDownwardSteps,
    SupportsEquivalents,
    SupportsInference,
    SupportsRepresentatives,
    SupportsUpwardMoves,
    SupportsView,
    Surveying,
)
from antichain.registry.specs import require_domain
from antichain.testing import domain_checks, eda_checks, learner_checks, order_checks
from antichain.testing.fixtures import CheckContext, ConformanceError, Skip

type CheckFunction = Callable[[Any, CheckContext[Any]], Skip | None]


def check_survives_pickling(component: Any, context: CheckContext[Any]) -> None:
    try:
        pickle.loads(cloudpickle.dumps((component, context.elements)))
    except Exception as error:
        raise ConformanceError(
            f"it cannot be sent to a worker ({error}); keep only plain parameters in its fields"
        ) from error


# Each check is paired with the capability that it needs, or None if it always applies.
CHECKS_BY_KIND: dict[str, Sequence[tuple[Any, CheckFunction]]] = {
    "domain": (
        (None, domain_checks.check_examples_have_their_size),
        (None, domain_checks.check_codec_round_trips),
        (None, domain_checks.check_codec_rejects_invalid_text),
        (None, domain_checks.check_keys_are_invariant),
        (None, domain_checks.check_keys_are_exact),
        (SupportsBatchKeys, domain_checks.check_batch_keys_agree),
        (SupportsBatchSizes, domain_checks.check_batch_sizes_agree),
        (SupportsView, domain_checks.check_views_round_trip),
        (Perturbing, order_checks.check_moves_are_reproducible),
        (SupportsUpwardMoves, order_checks.check_upward_moves_are_reproducible),
        (Extending, order_checks.check_extensions_are_complete),
    ),
    "order": (
        (None, order_checks.check_reductions_shrink),
        (None, order_checks.check_name_has_parameters),
        (Containing, order_checks.check_containment_agrees),
        (Certifying, order_checks.check_witnesses_verify),
        (Descending, order_checks.check_descents_end_minimal),
        (SupportsEquivalents, order_checks.check_equivalents_agree),
        (SupportsRepresentatives, order_checks.check_equivalents_agree),
        (Ascending, order_checks.check_steps_go_up),
        (SupportsDownwardSteps, order_checks.check_steps_go_down),
        (Perturbing, order_checks.check_moves_are_reproducible),
        (Enumerating, order_checks.check_enumeration_is_complete),
        (Extending, order_checks.check_extensions_are_complete),
        (SupportsBatchReductions, order_checks.check_batch_reductions_agree),
        (Surveying, order_checks.check_frontier_covers),
        (SupportsInference, order_checks.check_inference_is_sound),
    ),
    "class": (
        (None, learner_checks.check_answers_are_invariant),
        (None, learner_checks.check_class_is_closed),
    ),
    "teacher": ((None, learner_checks.check_guarantees_hold),),
    "kernel": (
        (None, eda_checks.check_kernel_is_symmetric),
        (None, eda_checks.check_kernel_is_normalised),
        (None, eda_checks.check_kernel_is_semidefinite),
        (None, eda_checks.check_kernel_is_invariant),
        (SupportsFeatures, eda_checks.check_features_agree),
        (SupportsReferenceComparison, eda_checks.check_comparison_agrees),
    ),
    "sampler": (
        (None, eda_checks.check_sampler_is_reproducible),
        (None, eda_checks.check_sampler_mutates_nothing),
        (None, eda_checks.check_sampler_respects_sizes),
    ),
    "problem": ((None, eda_checks.check_scores_are_invariant),),
}

# The method that identifies each kind. A teacher and a sampler's plan both have only `start`.
_KIND_BY_METHOD = {
    "reductions": "order",
    "encode": "domain",
    "members": "class",
    "gram": "kernel",
    "offspring": "sampler",
    "scores": "problem",
}


@frozen
class Finding:
    """The outcome of one check.

    Attributes:
        subject: The name of the component.
        check: The name of the check.
        problem: Why it failed, or None.
        skipped: Why it did not run, or None.
    """

    subject: str
    check: str
    problem: str | None = None
    skipped: str | None = None


@frozen
class Check:
    """One check of one component.

    Attributes:
        subject: The name of the component.
        name: The name of the check.
        run: Runs the check, and raises `ConformanceError` if it fails.
    """

    subject: str
    name: str
    run: Callable[[], object] = field(repr=False)

    def __str__(self) -> str:
        return f"{self.subject}: {self.name}"

    def run_to_finding(self) -> Finding:
        """Run the check, and return any exception as the `problem` of the finding."""
        try:
            outcome = self.run()
        except ConformanceError as error:
            problem = str(error)
        except (Exception, SystemExit) as error:
            problem = f"it raised {type(error).__name__}: {error}"
        else:
            skipped = outcome.reason if isinstance(outcome, Skip) else None
            return Finding(self.subject, self.name, skipped=skipped)
        return Finding(self.subject, self.name, problem)


def _describe_unknown_kind(component: object, kind: str | None) -> str:
    subject = type(component).__name__
    if kind or "start" in dir(component):
        return f"say what {subject} is: `kind` must be one of {', '.join(CHECKS_BY_KIND)}"
    for method, method_kind in _KIND_BY_METHOD.items():
        if close := difflib.get_close_matches(method, dir(component), n=1, cutoff=0.8):
            return (
                f"{subject} has `{close[0]}`, but every {method_kind} needs `{method}`; "
                "is it misspelt?"
            )
    marks = ", ".join(
        f"`{method}` ({method_kind})" for method, method_kind in _KIND_BY_METHOD.items()
    )
    return f"{subject} has none of the methods that make a component: {marks}, or `start`"


def get_check_name(function: CheckFunction) -> str:
    """Return the name under which `function` is reported."""
    return function.__name__.removeprefix("check_").replace("_", " ")


def select_checks(
    kind: str, subject: str, component: object, context: CheckContext[Any]
) -> list[Check]:
    """Return the checks of `kind` that apply to `component`."""
    return [
        Check(subject, get_check_name(function), partial(function, component, context))
        for capability, function in (*CHECKS_BY_KIND[kind], (None, check_survives_pickling))
        if capability is None or has_capability(component, capability)
    ]


def checks[T](
    component: object, on: Order[T] | Domain[T] | None = None, *, kind: str | None = None
) -> list[Check]:
    """Return the checks for `component`; for an order, those for its domain too.

    Args:
        component: A domain, order, class, teacher, kernel, sampler or problem.
        on: The order or the domain to check it on. Domains, orders and problems need none.
        kind: "teacher" or "sampler", for a component whose only method is `start`.
    """
    subject = type(component).__name__
    # One method identifies the kind, so that an incomplete component fails its checks.
    kinds = (value for method, value in _KIND_BY_METHOD.items() if method in dir(component))
    kind = kind or next(kinds, None)
    if kind not in CHECKS_BY_KIND:
        raise InputError(_describe_unknown_kind(component, kind))
    target: Any = component if kind == "order" else on or component
    if isinstance(target, Problem):
        target = target.space.domain
    is_order = "reductions" in dir(target)
    context = CheckContext(target.domain, [target]) if is_order else CheckContext(target)
    if "encode" not in dir(context.domain) or (kind in ("class", "teacher") and not is_order):
        expected = "an order" if kind in ("class", "teacher") else "an order or a domain"
        raise InputError(f"to check the {kind} {subject}, pass {expected} as `on`")
    require_domain(component, context.domain)
    component_checks = select_checks(kind, subject, component, context)
    if kind != "order":
        return component_checks
    return (
        select_checks("domain", type(context.domain).__name__, context.domain, context)
        + component_checks
    )


def findings[T](
    component: object, on: Order[T] | Domain[T] | None = None, *, kind: str | None = None
) -> list[Finding]:
    """Run `checks(component, on, kind=kind)`, and return the outcome of each."""
    return [check.run_to_finding() for check in checks(component, on, kind=kind)]


def assert_conforms[T](
    component: object, on: Order[T] | Domain[T] | None = None, *, kind: str | None = None
) -> None:
    """Run `checks(component, on, kind=kind)`, and raise `ConformanceError` with every failure.

    >>> from antichain_bits import BitsOrder, HammingKernel
    >>> assert_conforms(HammingKernel(), on=BitsOrder(6))
    """
    if failures := [found for found in findings(component, on, kind=kind) if found.problem]:
        raise ConformanceError("\n".join(f"{f.subject}: {f.check}: {f.problem}" for f in failures))
