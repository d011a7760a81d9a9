"""Cooperative scheduling of searches, which are generators that yield about once per millisecond.

The interval between two yields is a *time slice*. It is measured in steps, not seconds, so an
answer and its witness do not depend on the machine.
"""

from collections import deque
from collections.abc import Generator, Iterable
from itertools import count, islice

from antichain.plugin_api import Budget

# Returns a witness, or None after proving that none exists.
# A heuristic is a search that never returns None.
type Search[W] = Generator[None, None, W | None]

# Bounds the memory that `find_any` uses.
_MAX_ACTIVE_SEARCHES = 64


def run_search[W](search: Search[W], budget: Budget) -> W | None:
    """Run `search` to completion. Raise `BudgetExhaustedError` if `budget` is exhausted first."""
    while True:
        budget.check()
        try:
            next(search)
        except StopIteration as stop:
            result: W | None = stop.value
            return result


def run_portfolio[W](*searches: Search[W]) -> Search[W]:
    """Interleave `searches` for the same problem, and return the first result."""
    while True:
        for search in searches:
            try:
                next(search)
            except StopIteration as stop:
                result: W | None = stop.value
                return result
            yield


def run_with_fallback[W](search: Search[W], slice_count: int, fallback: Search[W]) -> Search[W]:
    """Run `search` for `slice_count` time slices, then `fallback`, which starts lazily."""
    for _ in range(slice_count):
        try:
            next(search)
        except StopIteration as stop:
            result: W | None = stop.value
            return result
        yield
    return (yield from fallback)


def run_with_shortcut[W](shortcut: Search[W], head_start: int, search: Search[W]) -> Search[W]:
    """Run `search`, interleaved with a `shortcut` whose None proves nothing.

    `shortcut` runs alone for `head_start` time slices, and then gets one slice in three.
    """
    for index in count(-head_start):
        is_shortcut = index < 0 or index % 3 == 2
        try:
            next(shortcut if is_shortcut else search)
        except StopIteration as stop:
            result: W | None = stop.value
            if result is not None or not is_shortcut:
                return result
            break
        yield
    return (yield from search)


def find_any[W](searches: Iterable[Search[W]]) -> Search[W]:
    """Interleave `searches` for different problems, and return the first witness or None."""
    pending = iter(searches)
    active = deque(islice(pending, _MAX_ACTIVE_SEARCHES))
    while active:
        search = active.popleft()
        try:
            next(search)
            active.append(search)
        except StopIteration as stop:
            result: W | None = stop.value
            if result is not None:
                return result
            active.extend(islice(pending, 1))
        yield
    return None
