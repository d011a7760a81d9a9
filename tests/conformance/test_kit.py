import threading
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest
from attrs import frozen
from scipy.sparse import csr_array

from antichain import Factory, Guarantee, InputError, hookimpl
from antichain.modelling import Space
from antichain.registry.discovery import Registry, load_registry
from antichain.testing import ConformanceError, assert_conforms, check_registry, checks, findings
from antichain.testing.runner import CHECKS_BY_KIND, get_check_name
from antichain_bits import Bits, BitsDomain, BitsOrder, Dualize
from antichain_graphs.domain import GraphDomain
from antichain_graphs.orders.simple.orders import MinorOrder

ORDER = BitsOrder(6)
DOMAIN = ORDER.domain
SHARED_RNG = np.random.default_rng(0)


def replace_methods(component, **methods):
    """Return a copy of `component` with `methods` replaced."""
    attributes = {name: getattr(component, name) for name in dir(component) if name[0] != "_"}
    return SimpleNamespace(**attributes | methods)


def make_kernel(similarity, **methods):
    def compute_gram(rows, columns):
        return np.array([[similarity(a.mask, b.mask) for b in columns] for a in rows], dtype=float)

    return SimpleNamespace(gram=compute_gram, **methods)


def make_sampler(offspring):
    def sample_first(space, count, rng):
        return DOMAIN.examples(3, count, rng)

    return SimpleNamespace(first=sample_first, offspring=offspring)


def overwrite_parent(parents, model, rng):
    parents[0] = Bits(6, 0)
    return parents


def make_membership(function):
    return SimpleNamespace(members=lambda batch: np.array([function(e) for e in batch], dtype=bool))


def encode_degrees(graph):
    return np.sort(graph.degrees).tobytes()


class OverclaimingTeacher:
    guarantee = Guarantee(complete=True)

    def start(self, setting):
        return self

    def counterexample(self, hypothesis):
        return None


@dataclass(frozen=True)
class UnnamedWidthOrder:
    width: int
    name = "subsets"

    @property
    def domain(self):
        return BitsDomain(self.width)

    def reductions(self, element):
        return BitsOrder(self.width).reductions(element)


class NamedWidthOrder(UnnamedWidthOrder):
    @property
    def name(self):
        return f"subsets:{self.width}"


def compute_small_keys(graphs):
    return [GraphDomain().key(graph) if graph.vertex_count < 9 else b"" for graph in graphs]


def list_shifted(element):
    """Return a false equivalent: it has other reductions."""
    shifted = Bits(6, element.mask >> 3 | (element.mask & 7) << 3)
    return [shifted] if len(element.ones) > 1 else []


FAULTY = {
    "batch keys agree": replace_methods(GraphDomain(), keys=compute_small_keys),
    "batch sizes agree": replace_methods(
        DOMAIN, sizes=lambda batch: np.ones(len(batch), dtype=int)
    ),
    "name has parameters": UnnamedWidthOrder(6),
    "sampler respects sizes": make_sampler(lambda parents, *_: parents),
    "examples have their size": replace_methods(DOMAIN, size=lambda e: 1),
    "codec round trips": replace_methods(DOMAIN, decode=lambda text: DOMAIN.decode(text[::-1])),
    "codec rejects invalid text": replace_methods(DOMAIN, decode=lambda text: Bits(6, 0)),
    "keys are invariant": replace_methods(GraphDomain(), key=lambda graph: graph.rows.tobytes()),
    "keys are exact": replace_methods(
        MinorOrder(),
        domain=replace_methods(
            GraphDomain(), key=encode_degrees, keys=lambda graphs: [*map(encode_degrees, graphs)]
        ),
    ),
    "views round trip": replace_methods(DOMAIN, view=lambda e: frozenset()),
    "reductions shrink": replace_methods(ORDER, reductions=lambda e: [e, *ORDER.reductions(e)]),
    "equivalents agree": replace_methods(ORDER, list_equivalents=list_shifted),
    "containment agrees": replace_methods(
        ORDER, embed=lambda p, h, _: [] if p.mask <= h.mask else None
    ),
    "witnesses verify": replace_methods(ORDER, is_witness=lambda pattern, host, witness: True),
    "descents end minimal": replace_methods(ORDER, descend=lambda starts, test, rng: starts),
    "steps go up": replace_methods(ORDER, step_up=lambda batch, rng: [Bits(6, 1)] * len(batch)),
    "steps go down": replace_methods(ORDER, step_down=lambda batch, rng: [Bits(6, 1)] * len(batch)),
    "moves are reproducible": replace_methods(
        ORDER, moves=["any"], perturb=lambda batch, *_: DOMAIN.examples(3, len(batch), SHARED_RNG)
    ),
    "enumeration is complete": replace_methods(
        ORDER, elements=lambda size: list(ORDER.elements(size))[1:]
    ),
    "extensions are complete": replace_methods(
        GraphDomain(), list_extensions=lambda batch: GraphDomain().list_extensions(batch)[:1]
    ),
    "upward moves are reproducible": replace_methods(
        DOMAIN,
        upward_moves=["any"],
        apply_upward_moves=lambda batch, *_: DOMAIN.examples(3, len(batch), SHARED_RNG),
    ),
    "batch reductions agree": replace_methods(
        ORDER, reduce_batch=lambda batch: (batch, np.arange(len(batch)))
    ),
    "frontier covers": replace_methods(
        ORDER, survey=lambda: SimpleNamespace(frontier=lambda *_: iter(()))
    ),
    "inference is sound": replace_methods(
        ORDER, infer=lambda test: make_membership(lambda e: e.mask < 8)
    ),
    "answers are invariant": SimpleNamespace(members=lambda batch: np.arange(len(batch)) < 1),
    "class is closed": make_membership(lambda e: len(e.ones) % 2 == 0),
    "guarantees hold": OverclaimingTeacher(),
    "kernel is symmetric": make_kernel(lambda a, b: a <= b),
    "kernel is normalised": make_kernel(lambda a, b: (a & b).bit_count()),
    "kernel is semidefinite": make_kernel(lambda a, b: (a ^ b).bit_count() <= 2),
    "kernel is invariant": SimpleNamespace(gram=lambda a, b: np.eye(len(a), len(b))),
    "features agree": make_kernel(lambda a, b: a == b, features=lambda batch: csr_array([[1.0]])),
    "comparison agrees": make_kernel(
        lambda a, b: a == b, against=lambda *_: lambda batch: np.ones(len(batch))
    ),
    "sampler is reproducible": make_sampler(
        lambda parents, *_: DOMAIN.examples(3, len(parents), SHARED_RNG)
    ),
    "sampler mutates nothing": make_sampler(overwrite_parent),
    "scores are invariant": SimpleNamespace(
        space=Space(DOMAIN), scores=lambda batch: np.arange(len(batch), dtype=float)
    ),
    "survives pickling": make_kernel(lambda a, b: a == b, lock=threading.Lock()),
}


def test_every_check_has_a_faulty_plugin():
    names = {get_check_name(check) for pairs in CHECKS_BY_KIND.values() for _, check in pairs}
    assert set(FAULTY) == names | {"survives pickling"}


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_plugin_fails_and_is_told_what_to_change(name):
    component = FAULTY[name]
    kind = "teacher" if isinstance(component, OverclaimingTeacher) else None
    on = None if hasattr(component, "encode") else ORDER
    (check,) = (check for check in checks(component, on, kind=kind) if check.name == name)
    with pytest.raises(ConformanceError, match=r"[;:] \S"):
        check.run()


def test_all_problems_are_listed_and_exceptions_count():
    broken = replace_methods(ORDER, step_up=lambda *_: 1 / 0, descend=lambda starts, *_: starts)
    with pytest.raises(ConformanceError, match=r"(?s)descents end minimal.*ZeroDivisionError"):
        assert_conforms(broken)


def test_sound_components_pass_as_a_function():
    assert_conforms(Dualize(), ORDER, kind="teacher")
    assert [finding.problem for finding in findings(BitsDomain(4, "abcd"))] == [None] * len(
        checks(DOMAIN)
    )


@pytest.mark.parametrize(("first_size", "method"), [(4, "first"), (None, "offspring")])
def test_a_sampler_that_leaves_the_sizes_fails(first_size, method):
    component = SimpleNamespace(
        first=lambda space, count, rng: DOMAIN.examples(first_size or space.sizes[0], count, rng),
        offspring=lambda parents, model, rng: DOMAIN.examples(4, len(parents), rng),
    )
    (finding,) = (f for f in findings(component, ORDER) if f.check == "sampler respects sizes")
    assert finding.problem.startswith(f"`{method}` returned")


def test_dataclass_components_and_formats_are_checked():
    class Plugin:
        @hookimpl
        def register_orders(self):
            return [Factory("named", NamedWidthOrder), Factory("unnamed", UnnamedWidthOrder)]

        @hookimpl
        def register_formats(self):
            return [Factory("absent", "no_such_module:Format")]

    registry = Registry()
    registry.load("third-party", Plugin)
    results = list(check_registry(registry))
    assert not any(finding.skipped for finding in results)
    assert {(finding.subject, finding.check) for finding in results if finding.problem} == {
        ("order unnamed", "name has parameters"),
        ("format absent", "builds"),
    }


def test_missing_context_is_refused():
    with pytest.raises(InputError, match="pass an order or a domain"):
        checks(FAULTY["kernel is symmetric"])
    with pytest.raises(InputError, match="`kind` must be"):
        checks(Dualize(), ORDER)


@frozen
class AsymmetricKernel:
    def gram(self, rows, columns):
        return FAULTY["kernel is symmetric"].gram(rows, columns)


@frozen
class PathKernel:
    path: str


class ThirdPartyPlugin:
    @hookimpl
    def register_orders(self):
        return [Factory("subsets", BitsOrder)]

    @hookimpl
    def register_kernels(self):
        targets = {
            "asymmetric": AsymmetricKernel,
            "absent": "no_such_module:K",
            "opaque": PathKernel,
        }
        return [Factory(name, target) for name, target in targets.items()]


def test_a_registry_is_checked_entry_by_entry():
    registry = Registry()
    registry.load("third-party", ThirdPartyPlugin)
    found = list(check_registry(registry))
    assert {f.subject for f in found if f.problem} == {"kernel asymmetric on bits", "kernel absent"}
    (opaque,) = (f for f in found if "opaque" in f.subject)
    assert "`example_arguments` to give its path" in opaque.skipped


def test_a_check_with_nothing_to_try_is_skipped_and_says_why():
    finding, _ = findings(replace_methods(Dualize(), domains=()), MinorOrder(), kind="teacher")
    assert (finding.problem, finding.skipped) == (
        None,
        "dualize needs the order bits or vectors, not minor",
    )


def test_every_built_in_passes():
    found = list(check_registry(load_registry()))
    assert [finding for finding in found if finding.problem] == []
    assert [f.subject for f in found if f.skipped and f.check == "builds"] == ["teacher exact"]
    assert {"order immersion", "kernel mix on graph", "teacher walk on bits"} <= {
        finding.subject for finding in found
    }
