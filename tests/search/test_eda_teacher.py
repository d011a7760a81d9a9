import numpy as np
import pytest

from antichain.errors import InputError
from antichain.io.sources import read_all
from antichain.learner.api import learn, verify
from antichain.plugin_api import WorkerContext
from antichain.registry.specs import build_component
from antichain_classes import BatchedTest
from antichain_search import ProfileKernel
from antichain_teachers.boundary import has_bounded_search
from antichain_teachers.walk.prefiltered_oracle import _ascend_until_obstructed
from antichain_teachers.walk.proposer import CandidateProposer
from antichain_teachers.walk.surrogate_proposer import EdaTeacher


@pytest.mark.parametrize("teacher", ["eda", "eda:weisfeiler-lehman", "eda:shortest-path"])
def test_learns_a_graph_class(teacher):
    result = learn("vertex-cover:3", teachers=[teacher], queries=60_000, limit=8)
    assert len(result.obstructions) == 8


def test_learns_multigraphs_and_bits():
    result = learn("max-degree:3", order="immersion", teachers=["eda"], queries=20_000, limit=5)
    assert len(result.obstructions) == 5
    result = learn(lambda ones: len(ones) < 3, order="bits:7", teachers=["eda:hamming"], limit=35)
    assert len(result.obstructions) == 35


def test_a_kernel_of_another_domain_is_refused():
    with pytest.raises(InputError, match="graph domain"):
        learn(lambda ones: len(ones) < 3, order="bits:7", teachers=[EdaTeacher(ProfileKernel())])


def make_expensive_test(spec):
    return BatchedTest(build_component("class", spec, build_component("order", "minor")).members)


def test_the_default_teachers_make_fewer_queries_to_an_expensive_test():
    test, options = make_expensive_test("apex:outerplanar"), {"limit": 40, "queries": 50_000}
    default, walk = learn(test, **options), learn(test, teachers=["exhaustive", "walk"], **options)
    assert len(default) == len(walk) == 40
    assert default.membership_queries < walk.membership_queries
    assert verify(default, test) == []


@pytest.mark.parametrize(
    ("order", "expected"),
    [("minor", True), ("induced-subgraph", True), ("topological-minor", True), ("bits:9", False)],
)
def test_the_prefilter_needs_a_bounded_search(order, expected):
    assert has_bounded_search(build_component("order", order)) == expected


def test_the_prefilter_passes_only_elements_without_a_known_obstruction():
    order = build_component("order", "minor")
    proposer = CandidateProposer(order, max_size=8)
    proposer.add_obstructions(order, read_all(["K4"], order.domain))
    test, rng = build_component("class", "treewidth:2", order), np.random.default_rng(0)
    ascents = _ascend_until_obstructed(WorkerContext(order, test), proposer, rng, 300)
    assert test.members(ascents.tops).all()
    assert 0 < len(ascents.tops) < 300
    assert (ascents.result_indices == 0).any()


def test_a_query_budget_ends_a_run_with_no_remaining_queries():
    assert len(learn("free-of:K1", teachers=["eda"], queries=500)) == 1


@pytest.mark.parametrize("test", ["vertex-cover:4", make_expensive_test("vertex-cover:4")])
def test_the_prefiltered_walk_is_deterministic_with_workers(test):
    first, second = (learn(test, teachers=["eda"], jobs=2, queries=5000, limit=17) for _ in "ab")
    assert (len(first), list(first)) == (17, list(second))
