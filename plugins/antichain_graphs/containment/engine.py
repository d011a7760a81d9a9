"""The protocols between `GraphMatcher` and the containment engine of an order."""

from collections.abc import Sequence
from typing import Protocol

from attrs import frozen

from antichain.plugin_api import Bools, Budget, Json, Matches
from antichain_graphs.containment.scheduling import Search

# The value of `ScanResult.found` for a host that needs a full search.
UNDECIDED = -2


@frozen(eq=False)
class ScanResult(Matches):
    """The result of a bounded search, in which `found` may also be `UNDECIDED`.

    Attributes:
        ruled_out: `ruled_out[h, p]` is true if host h is proved not to contain pattern p.
            None if the engine does not record this.
    """

    ruled_out: Bools | None = None


class Engine[G](Protocol):
    """Searches hosts for a fixed list of patterns under one order."""

    def search_pattern(self, pattern_index: int, host: G, /) -> Search[Json]:
        """Return a resumable search for a witness that `host` contains the pattern."""


class SupportsScan[G](Protocol):
    """An `Engine` that can run a bounded search over a whole batch in compiled code."""

    # Whether the scan finds patterns reliably enough to serve the learner as a bounded search.
    scan_finds_matches: bool

    def scan_batch(self, hosts: Sequence[G], budget: Budget, step_limit: int, /) -> ScanResult:
        """Search each pair of host and pattern for at most `step_limit` steps."""
