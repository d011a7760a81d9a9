"""The result of `optimize`."""

import math
from collections.abc import Sequence
from typing import Literal, cast

import attrs
from attrs import frozen

from antichain.batches import get_item_names
from antichain.events import OptimizationProgress
from antichain.protocols import Domain, Json
from antichain.registry.discovery import load_registry

type Stop = Literal[
    "target", "calls", "time", "stagnant", "exhausted", "interrupted", "fault", "running"
]
_STOP_DESCRIPTIONS: dict[Stop, str] = {
    "target": "the target was reached",
    "calls": "the call limit was reached",
    "time": "the time limit was reached",
    "stagnant": "it had long stopped improving",
    "exhausted": "no new candidate was found",
    "interrupted": "it was interrupted",
    "fault": "of an error",
}


@frozen
class Improvement:
    """A new best value, and the call that found it."""

    calls: int
    value: float


@frozen
class Optimum[T]:
    """The best element that a search scored. Nothing says that no better one exists.

    Attributes:
        best: The element.
        value: Its score.
        calls: The number of calls to the objective.
        history: Each improvement of the best score.
        stop: Why the search ended.
        seconds: The time spent, without compilation.
        minimize: Whether lower scores are better.
        domain: The domain of `best`.
        top: With the option `top`, the best inequivalent elements that were scored, `best` first.
        top_values: Their scores.
    """

    best: T
    value: float
    calls: int
    history: tuple[Improvement, ...]
    stop: Stop
    seconds: float
    minimize: bool
    domain: Domain[T]
    top: tuple[T, ...] = ()
    top_values: tuple[float, ...] = ()

    def summary(self) -> str:
        """Return one line on the best score and on why the search ended."""
        progress = OptimizationProgress(
            self.value, self.history[-1].calls, self.calls, self.seconds
        )
        summary = f"{progress}. The search ended because {_STOP_DESCRIPTIONS[self.stop]}."
        if math.isfinite(self.value):
            return summary
        if (self.value > 0) == self.minimize:
            return f"{summary} Every candidate scored {self.value}, so this one is no better."
        return (
            f"{summary} Nothing can beat {self.value}; if it was meant to reject a candidate, "
            f"return {-self.value}, or keep such candidates out with --within."
        )

    def to_json(self) -> dict[str, Json]:
        """What `--json` prints. JSON has no infinity, so an infinite value is null."""
        document: dict[str, Json] = {
            "best": self.domain.encode(self.best),
            "value": _to_json_number(self.value),
            "calls": self.calls,
            "history": [[step.calls, _to_json_number(step.value)] for step in self.history],
            "stop": self.stop,
            "seconds": round(self.seconds, 3),
            "minimize": self.minimize,
            "domain": _format_domain_spec(self.domain),
        }
        if self.top:
            document["top"] = [self.domain.encode(element) for element in self.top]
            document["top_values"] = [_to_json_number(value) for value in self.top_values]
        if items := get_item_names(self.domain):
            document["items"] = list(items)
        return document

    def _repr_html_(self) -> str | None:
        return load_registry().render_value(self, "text/html")


def _format_domain_spec[T](domain: Domain[T]) -> str:
    """The spec that builds a domain: its name, and its first parameter if it has one."""
    domain_type: type = type(domain)
    fields = attrs.fields(domain_type)[:1] if attrs.has(domain_type) else ()
    return ":".join([domain.name, *(str(getattr(domain, field.name)) for field in fields)])


def _to_json_number(value: float) -> float | None:
    return value if math.isfinite(value) else None


def serialize_history(history: Sequence[Improvement]) -> Json:
    """Return `history` with its values as text, since JSON has no infinity."""
    return [[step.calls, repr(step.value)] for step in history]


def deserialize_history(serialized: Json) -> list[Improvement]:
    """The inverse of `serialize_history`."""
    return [
        Improvement(calls, float(value))
        for calls, value in cast("list[tuple[int, str]]", serialized)
    ]
