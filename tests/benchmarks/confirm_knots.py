"""Linkless and D4-knotless embeddings for `confirm.py`, by code that shares nothing with antichain.

The vertices lie on a circle, and each edge passes over the later ones. Modulo 2, every embedding
differs from that one by clasps between disjoint edges, so a linking number is an affine form in the
clasps. CryptoMiniSat chooses the linking numbers, and each double-linked D4 adds a clause.
"""

import numpy as np
from confirm_surfaces import allocate_levels, has_embedding
from confirm_widths import count_bits, pack_rows
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros
from pycryptosat import Solver

# Columns of a table of cycles. A table of pairs has them twice.
VERTICES, EDGES = range(2)
MAX_EDGE_COUNT = 63
INITIAL_PAIR_COUNT, CLAUSES_PER_ROUND = 100, 1_000


@njit
def is_two_apex(rows, levels):
    degrees = np.array([count_bits(row) for row in rows])
    for u in range(len(rows)):
        for v in range(u):
            vertices = (1 << len(rows)) - 1 & ~(1 << u | 1 << v)
            edge_count = degrees.sum() // 2 - degrees[u] - degrees[v] + (rows[u] >> v & 1)
            is_sparse = edge_count <= max(3 * len(rows) - 12, 1)
            if is_sparse and has_embedding(np.int64(0), rows, vertices, levels):
                return True
    return len(rows) < 2


@njit
def list_cycles(rows, edge_bits, is_induced):
    """Return the cycles, or the induced ones, that leave three vertices for a disjoint cycle."""
    cycles = []
    paths = [(v, v, v, 1 << v, 0) for v in range(len(rows))]
    while paths:
        first, second, last, vertices, edges = paths.pop()
        if first < second < last and rows[last] >> first & 1:
            cycles.append((vertices, edges | edge_bits[last, first]))
        is_closed = second != last and rows[last] >> first & 1
        if count_bits(vertices) + 3 < len(rows) and not (is_induced and is_closed):
            for v in range(first + 1, len(rows)):
                has_chord = rows[v] & vertices & ~(1 << first | 1 << last)
                if (rows[last] & ~vertices) >> v & 1 and not (is_induced and has_chord):
                    path = vertices | 1 << v, edges | edge_bits[last, v]
                    paths.append((first, v if last == first else second, v, *path))
    return cycles


@njit
def list_disjoint_pairs(rows, edge_bits, is_induced):
    cycles = list_cycles(rows, edge_bits, is_induced)
    masks = np.empty(len(cycles), np.int64)
    pairs = []
    for index, first in enumerate(cycles):
        masks[index] = first[VERTICES]
        for other in range(index):
            if not masks[other] & first[VERTICES]:
                pairs.append((*first, *cycles[other]))
    table = np.empty((len(pairs), 4), np.int64)
    for index, pair in enumerate(pairs):
        for column in range(4):
            table[index, column] = pair[column]
    return table


@njit
def compute_linking_numbers(pairs, crossings):
    """`crossings[e]` is the mask of the edges that e passes over an odd number of times."""
    is_linked = np.zeros(len(pairs), np.bool_)
    for index in range(len(pairs)):
        edges, crossed = pairs[index, EDGES], 0
        while edges:
            crossed, edges = crossed ^ crossings[trailing_zeros(edges)], edges & edges - 1
        is_linked[index] = count_bits(crossed & pairs[index, 2 + EDGES]) & 1
    return is_linked


@njit(_nrt=False)
def has_disjoint_paths(rows, terminals, count, choices, free):
    """Continue path `count` - 1 at one of `choices`, then route the earlier ones, within `free`.

    Path i joins the sets `terminals[i, :2]`, and its inner vertices are in `terminals[i, 2]`.
    """
    choices &= free
    while choices:
        vertex, choices = trailing_zeros(choices), choices & choices - 1
        remaining, next_count, next_choices = free & ~(1 << vertex), count, rows[vertex]
        if not terminals[count - 1, 1] >> vertex & 1:
            next_choices &= terminals[count - 1, 1] | terminals[count - 1, 2]
        elif count == 1:
            return True
        else:
            next_count, next_choices = count - 1, terminals[count - 2, 0]
        if has_disjoint_paths(rows, terminals, next_count, next_choices, remaining):
            return True
    return False


@njit
def list_d4_minors(rows, pairs, max_count):
    """Return index pairs of `pairs` that contract to the opposite cycles of a D4.

    Each cycle of one pair meets each of the other in one path, or has a disjoint path to it.
    """
    minors, terminals = [], np.empty((4, 3), np.int64)
    for i in range(len(pairs)):
        first = pairs[i, 0] | pairs[i, 2]
        for j in range(i):
            second, count = pairs[j, 0] | pairs[j, 2], np.int64(0)
            for side in range(4):
                a, b = side & 2, side << 1 & 2
                shared = pairs[i, a] & pairs[j, b]
                if shared:
                    shared_edges = pairs[i, a + EDGES] & pairs[j, b + EDGES]
                    if count_bits(shared) != count_bits(shared_edges) + 1:
                        break
                else:
                    terminals[count, 0] = pairs[i, a] & ~second
                    terminals[count, 1] = pairs[j, b] & ~first
                    terminals[count, 2], count = ~(first | second), count + 1
            else:
                if count == 0 or has_disjoint_paths(
                    rows, terminals, count, terminals[count - 1, 0], np.int64(-1)
                ):
                    minors.append((i, j))
        if len(minors) >= max_count:
            break
    return minors


class Diagram:
    """The circular diagram of a graph, and a linear system on the clasps that are added to it."""

    def __init__(self, matrix):
        self.rows, edges = pack_rows(matrix), np.argwhere(np.triu(matrix)).tolist()
        if len(edges) > MAX_EDGE_COUNT:
            raise ValueError(f"a graph has {len(edges)} edges; the limit is {MAX_EDGE_COUNT}")
        self._edge_bits = np.zeros(matrix.shape, np.int64)
        self._crossings = np.zeros(len(edges), np.int64)
        for e, (a, b) in enumerate(edges):
            self._edge_bits[a, b] = self._edge_bits[b, a] = 1 << e
            self._crossings[e] = sum(1 << f for f, (c, d) in enumerate(edges) if a < c < b < d)
        self.solver, self._variables = Solver(), {}
        # By leading bit: a sum of forms, and the mask of their variables. Bit 0 is the constant.
        self._basis = {}

    def list_pairs(self, is_induced):
        """Return the pairs of disjoint cycles, shortest first."""
        pairs = list_disjoint_pairs(self.rows, self._edge_bits, is_induced)
        return pairs[np.argsort(np.bitwise_count(pairs[:, 0] | pairs[:, 2]), kind="stable")]

    def get_variable(self, pair):
        """Return the solver's variable for the linking number of `pair`, adding it if new."""
        key = frozenset((pair[EDGES], pair[2 + EDGES]))
        if key not in self._variables:
            variable = self._variables[key] = len(self._variables) + 1
            first, second = map(list_bits, (pair[EDGES], pair[2 + EDGES]))
            form = sum(1 << 64 * max(e, f) + min(e, f) for e in first for f in second)
            constant = sum((int(self._crossings[e]) & pair[2 + EDGES]).bit_count() for e in first)
            variables = 1 << variable | constant & 1
            while row := self._basis.get(form.bit_length()):
                form, variables = form ^ row[0], variables ^ row[1]
            if form:
                self._basis[form.bit_length()] = form, variables
            else:
                self.solver.add_xor_clause(list_bits(variables & ~1), bool(variables & 1))
        return self._variables[key]

    def find_crossings(self):
        """Return the crossings of an embedding that satisfies the solver's clauses, or None."""
        is_satisfiable, model = self.solver.solve()
        if not is_satisfiable:
            return None
        values = 1 + sum(1 << variable for variable, value in enumerate(model) if value)
        clasps, crossings = 0, self._crossings.copy()
        for length, (form, variables) in sorted(self._basis.items()):
            if ((form & clasps).bit_count() + (variables & values).bit_count()) % 2:
                clasps |= 1 << length - 1
                e, f = divmod(length - 1, 64)
                crossings[e] ^= 1 << f
                crossings[f] ^= 1 << e
        return crossings


def list_bits(mask):
    bits = []
    while mask:
        bits.append(mask.bit_length() - 1)
        mask ^= 1 << bits[-1]
    return bits


def is_linkless(matrix):
    """Linkless graphs are those with only even linking numbers (Robertson, Seymour, Thomas)."""
    diagram = Diagram(matrix)
    for pair in diagram.list_pairs(False).tolist():
        diagram.solver.add_clause([-diagram.get_variable(pair)])
    return diagram.find_crossings() is not None


def is_knotless_d4(matrix):
    """A 2-apex graph is knotless. Otherwise exclude D4 minors until none is double-linked."""
    order = np.argsort(-matrix.sum(axis=1, dtype=int), kind="stable")
    matrix = matrix[order][:, order]
    if is_two_apex(pack_rows(matrix), allocate_levels(matrix)):
        return True
    diagram = Diagram(matrix)
    crossings = diagram.find_crossings()
    for is_induced in (True, False):
        pairs = diagram.list_pairs(is_induced)
        candidates = pairs[:INITIAL_PAIR_COUNT]
        if not is_induced:
            candidates = pairs[compute_linking_numbers(pairs, crossings)]
        while True:
            minors = list_d4_minors(diagram.rows, candidates, CLAUSES_PER_ROUND)
            if not minors:
                break
            variables = {
                index: diagram.get_variable(candidates[index].tolist())
                for index in np.unique(minors).tolist()
            }
            diagram.solver.add_clauses([[-variables[i], -variables[j]] for i, j in minors])
            if (crossings := diagram.find_crossings()) is None:
                return False
            candidates = pairs[compute_linking_numbers(pairs, crossings)]
    return True
