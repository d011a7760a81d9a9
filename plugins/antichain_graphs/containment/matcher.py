"""Runs the containment engine of a graph order over batches of hosts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np

from antichain.plugin_api import NO_MATCH, Budget, Ints, Json, Matcher, Matches, has_capability
from antichain_graphs.containment.engine import UNDECIDED, Engine, ScanResult, SupportsScan
from antichain_graphs.containment.scheduling import Search, find_any, run_search

# The step limit of a scan for one pair of host and pattern. A step takes about 10 ns.
_SCAN_STEPS = 6_000
# A bounded search for more patterns than this shares their steps, down to a minimum for each.
# With a long list, a few hundred steps find 95% of the matches in a sixth of the time.
_FULL_EFFORT_PATTERN_COUNT, _MIN_SCAN_STEPS = 64, 400


class GraphContainment[G](ABC):
    """Implements `Containing` and `Screening` for an order that provides an engine."""

    __slots__ = ()

    @abstractmethod
    def _create_engine(self, patterns: Sequence[G]) -> Engine[G]:
        """Return the order's engine for `patterns`."""

    def embed(self, pattern: G, host: G, budget: Budget, /) -> Json:
        """Return a witness that `host` contains `pattern`, or None if it does not."""
        matches = self.screen([pattern])([host], budget)
        return None if matches.found[0] == NO_MATCH else matches.witness(0)

    def screen(self, patterns: Sequence[G], /) -> Matcher[G]:
        """Return a matcher that searches batches of hosts for `patterns`."""
        engine = self._create_engine(patterns)
        is_bounded = has_capability(engine, SupportsScan[G]) and engine.scan_finds_matches
        return (BoundedGraphMatcher if is_bounded else GraphMatcher)(engine, len(patterns))


class GraphMatcher[G]:
    """Scans a batch with `engine`, then runs a full search on each undecided host."""

    def __init__(self, engine: Engine[G], pattern_count: int) -> None:
        self._engine, self._pattern_count = engine, pattern_count

    def __call__(self, hosts: Sequence[G], budget: Budget, /) -> Matches:
        scan = self._run_scan(hosts, budget, _SCAN_STEPS)
        found = scan.found
        witnesses: dict[int, Json] = {}
        for index in (found == UNDECIDED).nonzero()[0].tolist():
            host = hosts[index]
            pattern_indices: Iterable[int] = range(self._pattern_count)
            if scan.ruled_out is not None:
                pattern_indices = np.flatnonzero(~scan.ruled_out[index]).tolist()
            searches = (self._search_with_index(candidate, host) for candidate in pattern_indices)
            result = run_search(find_any(searches), budget)
            found[index], witnesses[index] = result or (NO_MATCH, None)
        return Matches(
            found, lambda index: witnesses[index] if index in witnesses else scan.witness(index)
        )

    def _run_scan(self, hosts: Sequence[G], budget: Budget, step_limit: int) -> ScanResult:
        if has_capability(self._engine, SupportsScan[G]):
            return self._engine.scan_batch(hosts, budget, step_limit)
        return ScanResult(np.full(len(hosts), UNDECIDED), lambda _: None)

    def _search_with_index(self, pattern_index: int, host: G) -> Search[tuple[int, Json]]:
        witness = yield from self._engine.search_pattern(pattern_index, host)
        return None if witness is None else (pattern_index, witness)


class BoundedGraphMatcher[G](GraphMatcher[G]):
    """The matcher of an engine whose scan can find patterns: it `SupportsBoundedSearch`."""

    def search_bounded(self, hosts: Sequence[G], effort: int = 1, /) -> Ints:
        """Scan with `effort` times the step limit. `NO_MATCH` includes the undecided hosts."""
        share = _FULL_EFFORT_PATTERN_COUNT / max(self._pattern_count, _FULL_EFFORT_PATTERN_COUNT)
        step_limit = effort * max(int(share * _SCAN_STEPS), _MIN_SCAN_STEPS)
        return np.maximum(self._run_scan(hosts, Budget(), step_limit).found, NO_MATCH)
