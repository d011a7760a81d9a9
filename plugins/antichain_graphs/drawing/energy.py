"""The energy of a layout, and its minimisation by stress majorisation and simulated annealing.

Edges are about one unit long. The energy adds up how far distances are from those in the graph,
how close vertices come to other vertices and to edges, and the crossings.
"""

import math
from typing import NamedTuple

import numpy as np

from antichain.plugin_api import Floats, Ints
from antichain_graphs.compiled.random import sample_integer
from antichain_graphs.compiled.words import jit_no_alloc

# Closer than this to an edge or to another vertex, a vertex is penalised.
_MIN_EDGE_DISTANCE = 0.42
_MIN_VERTEX_DISTANCE = 0.75
_MOVES_PER_SWEEP = 4


class GraphArrays(NamedTuple):
    """A connected graph. Vertex v's neighbours are `neighbours[starts[v] : starts[v + 1]]`."""

    edges: Ints
    starts: Ints
    neighbours: Ints
    distances: Ints


@jit_no_alloc
def fill_distances(starts: Ints, neighbours: Ints, distances: Ints, queue: Ints) -> None:
    """Search breadth first from each vertex, in a matrix that holds -1 throughout."""
    for source in range(len(distances)):
        distances[source, source], queue[0] = 0, source
        head, tail = 0, 1
        while head < tail:
            vertex = queue[head]
            head += 1
            for index in range(starts[vertex], starts[vertex + 1]):
                if distances[source, neighbours[index]] < 0:
                    distances[source, neighbours[index]] = distances[source, vertex] + 1
                    queue[tail] = neighbours[index]
                    tail += 1


@jit_no_alloc
def _compute_proximity_penalty(distance: float, min_distance: float) -> float:
    return (
        0.25 * (min_distance / (distance + 0.01) - min_distance / (min_distance + 0.01)) ** 2
        if distance < min_distance
        else 0.0
    )


@jit_no_alloc
def _compute_signed_area(points: Floats, a: int, b: int, c: int) -> float:
    """Twice the signed area of the triangle."""
    x, y = points[a, 0], points[a, 1]
    area: float = (points[b, 0] - x) * (points[c, 1] - y) - (points[b, 1] - y) * (points[c, 0] - x)
    return area


@jit_no_alloc
def _compute_edge_distance(points: Floats, a: int, b: int, vertex: int) -> float:
    """The distance from a vertex to the edge ab if it is beside it, and else infinity."""
    dx, dy = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
    x, y = points[vertex, 0] - points[a, 0], points[vertex, 1] - points[a, 1]
    squared_length = dx * dx + dy * dy
    # Exactly false for the edge's own ends.
    projects_onto_edge = 0 < x * dx + y * dy < squared_length
    return abs(dx * y - dy * x) / math.sqrt(squared_length) if projects_onto_edge else math.inf


@jit_no_alloc
def _edges_cross(points: Floats, u: int, v: int, a: int, b: int) -> bool:
    # With a shared end, one of the areas is exactly zero.
    return (
        _compute_signed_area(points, u, v, a) * _compute_signed_area(points, u, v, b) < 0
        and _compute_signed_area(points, a, b, u) * _compute_signed_area(points, a, b, v) < 0
    )


@jit_no_alloc
def _compute_vertex_energy(
    graph_arrays: GraphArrays,
    points: Floats,
    vertex: int,
    orbits: Ints,
    crossing_cost: float,
    max_energy: float,
) -> float:
    """Return the energy of `vertex`, or any value above `max_energy` if it exceeds that.

    Each term is split evenly among those of its vertices that move with this one: its orbit.
    """
    edges, orbit, total = graph_arrays.edges, orbits[vertex], 0.0
    for u in range(len(points)):
        if u != vertex:
            dx, dy = points[u, 0] - points[vertex, 0], points[u, 1] - points[vertex, 1]
            distance = math.sqrt(dx * dx + dy * dy)
            stress = (distance / graph_arrays.distances[vertex, u] - 1) ** 2
            total += (stress + _compute_proximity_penalty(distance, _MIN_VERTEX_DISTANCE)) / (
                1 + (orbits[u] == orbit)
            )
    if total > max_energy:
        return total
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        distance = _compute_edge_distance(points, a, b, vertex)
        if distance < _MIN_EDGE_DISTANCE:
            total += _compute_proximity_penalty(distance, _MIN_EDGE_DISTANCE) / (
                1 + (orbits[a] == orbit) + (orbits[b] == orbit)
            )
    for index in range(graph_arrays.starts[vertex], graph_arrays.starts[vertex + 1]):
        if total > max_energy:
            break
        u = graph_arrays.neighbours[index]
        for w in range(len(points)):
            distance = _compute_edge_distance(points, vertex, u, w)
            if distance < _MIN_EDGE_DISTANCE:
                total += _compute_proximity_penalty(distance, _MIN_EDGE_DISTANCE) / (
                    1 + (orbits[u] == orbit) + (orbits[w] == orbit)
                )
        for edge in range(len(edges)):
            a, b = edges[edge, 0], edges[edge, 1]
            if _edges_cross(points, vertex, u, a, b):
                total += crossing_cost / (
                    1 + (orbits[u] == orbit) + (orbits[a] == orbit) + (orbits[b] == orbit)
                )
    return total


def compute_energy(graph_arrays: GraphArrays, points: Floats, crossing_cost: float) -> float:
    """Return the total energy, with `crossing_cost` for each crossing."""
    return _sum_energies(graph_arrays, points, np.zeros(len(points), dtype=np.int64), crossing_cost)


@jit_no_alloc
def _sum_energies(
    graph_arrays: GraphArrays, points: Floats, orbits: Ints, crossing_cost: float
) -> float:
    total = 0.0
    for vertex in range(len(points)):
        total += _compute_vertex_energy(
            graph_arrays, points, vertex, orbits, crossing_cost, math.inf
        )
    return total


@jit_no_alloc
def count_crossings(edges: Ints, points: Floats) -> int:
    """The pairs of edges that cross."""
    count = 0
    for i in range(len(edges)):
        for j in range(i):
            count += _edges_cross(points, edges[i, 0], edges[i, 1], edges[j, 0], edges[j, 1])
    return count


@jit_no_alloc
def compute_clearance(edges: Ints, points: Floats) -> float:
    """The least distance from a vertex to an edge beside it, or half that to another vertex."""
    min_distance = math.inf
    for v in range(len(points)):
        for u in range(v):
            dx, dy = points[u, 0] - points[v, 0], points[u, 1] - points[v, 1]
            min_distance = min(min_distance, math.sqrt(dx * dx + dy * dy) / 2)
        for edge in range(len(edges)):
            min_distance = min(
                min_distance, _compute_edge_distance(points, edges[edge, 0], edges[edge, 1], v)
            )
    return min_distance


@jit_no_alloc
def _move_orbit(
    points: Floats, permutations: Ints, matrices: Floats, vertex: int, x: float, y: float
) -> None:
    """Put a vertex as near to a point as the symmetry allows, and its images with it."""
    mean_x = mean_y = count = 0.0
    for g in range(len(permutations)):
        if permutations[g, vertex] == vertex:
            mean_x += matrices[g, 0, 0] * x + matrices[g, 0, 1] * y
            mean_y += matrices[g, 1, 0] * x + matrices[g, 1, 1] * y
            count += 1
    for g in range(len(permutations)):
        for axis in range(2):
            image = matrices[g, axis, 0] * mean_x + matrices[g, axis, 1] * mean_y
            points[permutations[g, vertex], axis] = image / count


@jit_no_alloc
def minimize_stress(
    distances: Ints, points: Floats, permutations: Ints, matrices: Floats, sweep_count: int
) -> None:
    """Make the points symmetric, and their distances like the graph's (stress majorisation)."""
    for _ in range(sweep_count):
        for v in range(len(points)):
            x = y = weights = 0.0
            for u in range(len(points)):
                if u != v:
                    dx, dy = points[v, 0] - points[u, 0], points[v, 1] - points[u, 1]
                    stretch = distances[v, u] / (math.sqrt(dx * dx + dy * dy) + 1e-9)
                    weight = 1 / distances[v, u] ** 2
                    x += weight * (points[u, 0] + stretch * dx)
                    y += weight * (points[u, 1] + stretch * dy)
                    weights += weight
            _move_orbit(points, permutations, matrices, v, x / weights, y / weights)


@jit_no_alloc
def _sample_uniform(rng_state: Ints) -> float:
    return (sample_integer(rng_state, 1 << 30) + 0.5) / (1 << 30)


@jit_no_alloc
def anneal_layout(
    graph_arrays: GraphArrays,
    points: Floats,
    permutations: Ints,
    matrices: Floats,
    crossing_cost: float,
    schedule: Floats,
    orbits: Ints,
    rng_state: Ints,
) -> None:
    """Move whole orbits at random, in a sweep for each (step, temperature) of the schedule.

    `orbits` holds the least vertex of each vertex's orbit.
    """
    for sweep in range(len(schedule)):
        step, temperature = schedule[sweep, 0], schedule[sweep, 1]
        for vertex in range(len(points)):
            if orbits[vertex] != vertex:
                continue
            vertex_energy = _compute_vertex_energy(
                graph_arrays, points, vertex, orbits, crossing_cost, math.inf
            )
            for _ in range(_MOVES_PER_SWEEP):
                x, y = points[vertex, 0], points[vertex, 1]
                radius, angle = (
                    step * _sample_uniform(rng_state),
                    2 * math.pi * _sample_uniform(rng_state),
                )
                dx, dy = radius * math.cos(angle), radius * math.sin(angle)
                _move_orbit(points, permutations, matrices, vertex, x + dx, y + dy)
                max_energy = vertex_energy - temperature * math.log(_sample_uniform(rng_state))
                new_energy = _compute_vertex_energy(
                    graph_arrays, points, vertex, orbits, crossing_cost, max_energy
                )
                if new_energy <= max_energy:
                    vertex_energy = new_energy
                else:
                    _move_orbit(points, permutations, matrices, vertex, x, y)
