"""The protocols of the learner's components: domains, orders and membership tests.

Elements cross every boundary in batches. A batch is any `Sequence`; a domain that needs compiled
speed backs its batches with arrays (see `PackedBatch`). Optional attributes are in
`antichain.options`.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from typing import Protocol, Self, runtime_checkable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

type Bools = NDArray[np.bool_]
type Ints = NDArray[np.int64]
type Floats = NDArray[np.float64]
type Array = NDArray[np.generic]
type Cell = int | str | None
type Json = bool | int | float | str | Sequence[Json] | dict[str, Json] | None


@runtime_checkable
class Domain[T](Protocol):
    """A kind of element: graphs, bit strings, permutations."""

    @property
    def name(self) -> str:
        """The name that components list in their `domains`, such as "graph"."""

    def size(self, element: T, /) -> int:
        """Return the size of `element`, as in "exhausted to N". No reduction increases it."""

    def key(self, element: T, /) -> bytes:
        """Return bytes that `element` shares with exactly the elements equivalent to it."""

    def encode(self, element: T, /) -> str:
        """Return `element` as one line of text."""

    def decode(self, text: str, /) -> T:
        """Return the element that `text` encodes, or raise `ValueError`."""

    def examples(self, size: int, count: int, rng: Generator, /) -> Sequence[T]:
        """Return `count` varied elements of `size`, drawn with `rng`; none if there are none."""


@runtime_checkable
class Order[T](Protocol):
    """A well-founded partial order on a domain. See also `OrderOptions`."""

    @property
    def name(self) -> str:
        """The spec that builds it, with its parameters, such as "minor" or "bits:40"."""

    @property
    def domain(self) -> Domain[T]:
        """The elements that it orders."""

    def reductions(self, element: T, /) -> Sequence[T]:
        """Return elements strictly below `element`; everything below it is at or below one."""


@runtime_checkable
class Membership[T](Protocol):
    """The membership test of a class. See also `MembershipOptions`."""

    def members(self, elements: Sequence[T], /) -> Bools:
        """Return, for each of `elements`, whether it belongs to the class."""


class PackedBatch(Protocol):
    """A sequence of elements that is backed by arrays."""

    def take(self, indices: Ints, /) -> Self:
        """Return the elements at `indices`."""

    def concatenate(self, others: Sequence[Self], /) -> Self:
        """Return this batch followed by `others`."""


class SupportsPacking[T](Protocol):
    """A domain that has a `PackedBatch`."""

    def pack(self, elements: Sequence[T], /) -> Sequence[T]:
        """Return `elements` as a `PackedBatch`."""


class SupportsBatchKeys[T](Protocol):
    """A domain that computes the keys of a batch faster than one by one."""

    def keys(self, elements: Sequence[T], /) -> list[bytes]:
        """Return the `key` of each of `elements`."""


class SupportsBatchSizes[T](Protocol):
    """A domain that computes the sizes of a batch faster than one by one."""

    def sizes(self, elements: Sequence[T], /) -> Ints:
        """Return the `size` of each of `elements`."""


class SupportsView[T](Protocol):
    """A domain whose users know its elements by another type, such as `networkx.Graph`."""

    def view(self, element: T, /) -> object:
        """Return `element` as a new object, which a plain function may keep or modify."""


class SupportsAdoption[T](Protocol):
    """A domain that converts views to elements."""

    def adopt(self, value: object, /) -> T:
        """Return the element for `value`, an element or a view. Raise `InputError` otherwise."""


@runtime_checkable
class SupportsDescription[T](Protocol):
    """A domain that can describe an element to a person."""

    def describe(self, element: T, /) -> str:
        """Return the name of `element` if it has one ("K3,3"), or else a few words."""


class SupportsTable[T](Protocol):
    """A domain with columns of its own for a CSV report, in place of the default ones."""

    def compute_columns(
        self, elements: Sequence[T], numbers: Sequence[int], /
    ) -> Mapping[str, Sequence[Cell]]:
        """Return, by title, a cell for each of `elements`. A cell may cite the rows' `numbers`."""


class SupportsWording[T](Protocol):
    """A domain with its own terms for the messages about a faulty test."""

    def describe_answer(self, element: T, is_member: bool, /) -> str:
        """Return a short clause that gives the answer `is_member` for `element`: "{a, b} fails"."""

    def describe_difference(self, lower: T, upper: T, /) -> str:
        """Return the change that turns `lower` into `upper`, which is above it: "adding {c}"."""


class SupportsLineFormat[T](Protocol):
    """A domain whose elements are printed, and sent to a command, in a form other than `encode`."""

    def line(self, element: T, /) -> str:
        """Return `element` as one line that `decode` reads."""


@runtime_checkable
class SupportsRelabelling[T](Protocol):
    """A domain in which one element has many labellings."""

    def relabel(self, element: T, rng: Generator, /) -> T:
        """Return an element equivalent to `element`, drawn with `rng`."""


class SupportsCanonicalForm[T](Protocol):
    """A domain with a preferred labelling, in which obstructions are reported."""

    def canonicalize(self, element: T, /) -> T:
        """Return the same element for `element` and for all that are equivalent to it."""


class SupportsWeight[T](Protocol):
    """A domain that ranks elements of one size, to choose the representative of a class."""

    def get_weight(self, element: T, /) -> int:
        """Return a measure of `element` that its key determines, such as an edge count."""


class SupportsEquivalents[T](Protocol):
    """A quasi-order: some elements of one size have different keys, yet lie below each other.

    Each class is reported once, by its element of least weight. The `reductions` of an element
    must cover, up to equivalence, all that lies strictly below its class.
    """

    def list_equivalents(self, element: T, /) -> Sequence[T]:
        """Return elements equivalent to `element`. Repeated steps must reach its whole class."""


class SupportsRepresentatives[T](Protocol):
    """A quasi-order that finds representatives faster than through `SupportsEquivalents`."""

    def find_representatives(self, elements: Sequence[T], /) -> Sequence[T]:
        """Return an equivalent of each of `elements`, the same one for all of a class."""


class Growth[T](Protocol):
    """A batch of random elements that grow in lock step, for as long as steps are accepted."""

    def propose_steps(self) -> Sequence[T]:
        """Return a changed version of each active element; none once all have finished."""

    def get_active_indices(self) -> Ints:
        """Return the index in the batch of each element of the last proposal."""

    def accept_steps(self, is_accepted: Bools, /) -> None:
        """Keep the last proposals where `is_accepted` is true, and undo the others."""

    def get_elements(self) -> Sequence[T]:
        """Return the current elements."""


class SupportsGrowth[T](Protocol):
    """A domain that can grow large elements of varied shapes, to test a hypothesis on."""

    @property
    def growth_shapes(self) -> Sequence[str]:
        """The names of the shapes. The search favours those with the highest reward."""

    def start_growth(
        self, shape_indices: Ints, size: int, max_size: int, rng: Generator, /
    ) -> Growth[T]:
        """Start one element for each of `shape_indices`, using `rng`.

        They grow to about `size`, or to `max_size` in a shape that is easy for most tests.
        """


class SupportsNeighbourhoods[T](Protocol):
    """A domain that lists all the elements near a given one, for the teacher `closure`."""

    @property
    def neighbourhoods(self) -> Sequence[Sequence[str]]:
        """For each neighbourhood, from the smallest, the names of the edits to apply in turn."""

    def list_edited(self, elements: Sequence[T], edit: str, /) -> Sequence[T]:
        """Return every result of applying `edit` once to one of `elements`."""

    def compute_signatures(self, elements: Sequence[T], /) -> Ints:
        """Return, for each of `elements`, a non-negative mask of its local features, or 0."""


class SupportsSymmetricSampling[T](Protocol):
    """A domain that samples elements with many automorphisms, as isolated obstructions have."""

    def sample_symmetric(self, references: Sequence[T], rng: Generator, /) -> Sequence[T]:
        """Return, drawn with `rng`, one of similar size and density for each of `references`."""


class SupportsItemNames(Protocol):
    """A domain of sets whose items can have names, or an order on such a domain."""

    def with_items(self, names: Sequence[str], /) -> Self:
        """Return the same component over the items `names`."""


class NamedItemDomain(SupportsItemNames, Protocol):
    """A domain that `SupportsItemNames`."""

    @property
    def items(self) -> Sequence[str]:
        """The names of the items; empty if they have none."""


class SupportsBatchReductions[T](Protocol):
    """An order that computes the reductions of a batch faster than one by one."""

    def reduce_batch(self, elements: Sequence[T], /) -> tuple[Sequence[T], Ints]:
        """Return the `reductions` of all `elements` in turn, and the element index of each."""


@runtime_checkable
class Descending[T](Protocol):
    """An order with a descent of its own, which never repeats a reduction that gave a member."""

    def descend(
        self, starts: Sequence[T], membership: Membership[T], rng: Generator, /
    ) -> Sequence[T]:
        """Return a minimal non-member of `membership` below each of `starts`, drawn with `rng`."""


class SupportsEarlyStopDescent[T](Protocol):
    """An order whose descents can stop as soon as they reach a known obstruction."""

    def descend_to(
        self,
        known: Container[bytes],
        starts: Sequence[T],
        membership: Membership[T],
        rng: Generator,
        /,
    ) -> Sequence[T]:
        """Like `descend(starts, membership, rng)`, but stop at an element with a `known` key."""


@runtime_checkable
class Ascending[T](Protocol):
    """An order that can step upward."""

    def step_up(self, elements: Sequence[T], rng: Generator, /) -> Sequence[T]:
        """Return, drawn with `rng`, an element just above each of `elements`, or else itself."""


class SupportsDownwardSteps[T](Protocol):
    """An order that draws one reduction of each element of a batch, without listing them all."""

    def step_down(self, elements: Sequence[T], rng: Generator, /) -> Sequence[T]:
        """Return, drawn with `rng`, a reduction of each of `elements`, or else itself."""


@runtime_checkable
class Perturbing[T](Protocol):
    """A domain or an order with moves from one obstruction to the neighbourhood of another.

    The moves of an order replace those of its domain.
    """

    @property
    def moves(self) -> Sequence[str]:
        """The names of the moves. The walk favours those with the highest reward."""

    def perturb(
        self, parents: Sequence[T], partners: Sequence[T], moves: Ints, rng: Generator, /
    ) -> Sequence[T]:
        """Apply `moves[i]` to `parents[i]`, using `rng`. A move may copy parts of `partners[i]`."""


class SupportsUpwardMoves[T](Protocol):
    """A domain with small enlargements, from which an order without `step_up` gets its steps.

    The walk uses the moves that lead upward in that order on a sample. No claim depends on them.
    """

    @property
    def upward_moves(self) -> Sequence[str]:
        """The names of the moves."""

    def apply_upward_moves(
        self, elements: Sequence[T], moves: Ints, rng: Generator, /
    ) -> Sequence[T]:
        """Apply `moves[i]`, an index into `upward_moves`, to `elements[i]`, using `rng`."""


class SupportsAuxiliaryOrders(Protocol):
    """A domain with orders whose fast descents can shorten the walk's descents in another order.

    The walk uses the first whose reductions lead downward in that order on a sample, and finishes
    each descent in that order. No claim depends on them.
    """

    def list_auxiliary_orders(self) -> Sequence[str]:
        """Return the specs of registered orders, each before any that it includes."""


class Extending[T](Protocol):
    """A domain or an order that builds the elements of each size from those of the previous size.

    In an order, it also promises that every element that is not initial extends an element below
    it. Exhaustion then extends only the elements that the hypothesis accepts. Under a quasi-order
    it extends one element of each class, so equivalent elements need equivalent extensions.
    """

    def list_initial_elements(self) -> Sequence[T]:
        """Return every element of the smallest size, up to equivalence."""

    def list_extensions(self, elements: Sequence[T], /) -> Sequence[T]:
        """Return the extensions of `elements`, which have one size; each is larger by 1.

        Every element that is not initial must extend some element. Repeats are allowed.
        """


@runtime_checkable
class Enumerating[T](Protocol):
    """An order that can list every element of a size."""

    def elements(self, size: int, /) -> Iterable[T]:
        """Yield every element of `size`, up to equivalence. Repeats are allowed."""


class FrontierEnumerator[T](Protocol):
    """Enumerates, size by size, what a hypothesis accepts. See also `EnumeratorOptions`."""

    def frontier(self, size: int, obstructions: Sequence[T], /) -> Iterator[Sequence[T]]:
        """Yield accepted elements, such that every accepted one of `size` is at or below one.

        An element is accepted if it is above none of `obstructions`. Those of smaller sizes are
        final. A batch, which may be empty, must be yielded every fraction of a second.
        """


@runtime_checkable
class Surveying[T](Protocol):
    """An order that exhausts a size faster than by listing all of it."""

    def survey(self) -> FrontierEnumerator[T]:
        """Return a new enumerator."""


@runtime_checkable
class SupportsInference[T](Protocol):
    """An order that can quickly derive answers from earlier ones."""

    def infer(self, membership: Membership[T], /) -> Membership[T]:
        """Return a wrapper that passes only undetermined queries on to `membership`."""


class SupportsConclusion[T](Protocol):
    """An order that can restate a result, for example as a formula."""

    def conclusion(self, obstructions: Sequence[T], maximal_members: Sequence[T] | None, /) -> str:
        """Return text for the summary, from `obstructions` and any `maximal_members`."""


class SupportsOrderCheck(Protocol):
    """A class with an `Order` parameter, whose meaning may need that order to be explicit."""

    def require_stated_order(self) -> None:
        """Raise `InputError` if a command's default order is not good enough."""


class SupportsSubprocesses(Protocol):
    """A test that starts processes."""

    def kill_subprocesses(self) -> None:
        """Kill them. This may be called from another thread, during a query."""


@runtime_checkable
class Resumable(Protocol):
    """An oracle or a sampler whose progress a run file can store."""

    def state(self) -> Json:
        """Return all that is needed to continue from here."""

    def restore(self, state: Json, /) -> None:
        """Continue from `state`, which an earlier `state()` returned."""


class TaskRunner(Protocol):
    """Runs tasks for an oracle, in this process or on workers. A task must be importable by name.

    The `context` that a task receives is a `WorkerContext`.
    """

    @property
    def worker_count(self) -> int:
        """The number of tasks that run at once: 1 without workers."""

    def map_batch[T](
        self, task: Callable[..., object], elements: Sequence[T], *arguments: object
    ) -> Array:
        """Run `task(context, shard, *arguments)` on shards of `elements`; return all its values."""

    def map_chunks(
        self,
        task: Callable[..., Array],
        shared: tuple[Array | int, ...],
        chunks: Sequence[tuple[Array | int, ...]],
    ) -> Iterator[Array]:
        """Yield `task(*shared, *chunk)` for each of `chunks`. A run file keeps the results.

        The task must not modify its arguments.
        """

    def delete_saved_chunks(self) -> None:
        """Delete the results of `map_chunks` from the run file."""

    def run_replicas[R](
        self, task: Callable[..., R], state: object, rng: Generator, *arguments: object
    ) -> list[R]:
        """Return `task(context, state, rng, *arguments)` from each worker.

        A worker gets a copy of `state` and a generator seeded from `rng`.
        """


class SupportsCostEstimate(Protocol):
    """A `FrontierEnumerator` that can predict its work, so that exhaustion goes on while cheap."""

    def estimate_cost(self, size: int, /) -> float:
        """Return roughly the seconds that `size` will take, from counts and not from the clock."""


class SupportsTaskRunner(Protocol):
    """A `FrontierEnumerator` whose work can run on workers, and be stored in a run file."""

    def set_task_runner(self, task_runner: TaskRunner, /) -> None:
        """Do all further work through `task_runner`."""
