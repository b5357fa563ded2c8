"""Which points of a map touch, as a list of edges: a row with the two ends of each."""

import dataclasses
import functools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Sensors this close, in millimetres, share a site, as a magnetometer and its gradiometers do.
_SAME_SITE = 1.0
_REACH = 1.5  # so that the diagonals of a square grid count


@dataclasses.dataclass(frozen=True, eq=False)
class Graph:
    size: int
    edges: NDArray[np.intp]

    def among(self, points: NDArray[np.intp]) -> "Graph":
        """Of these distinct points, numbered in their order."""
        places = np.full(self.size, -1, np.intp)
        places[points] = np.arange(len(points))
        edges = places[self.edges]
        return Graph(len(points), edges[(edges >= 0).all(axis=1)])

    def to_sparse(self) -> Any:
        from scipy import sparse

        rows, columns = np.concatenate([self.edges, self.edges[:, ::-1]]).T
        shape = self.size, self.size
        return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape)


def unconnected(size: int) -> Graph:
    return Graph(size, np.empty((0, 2), np.intp))


def cross(outer: Graph, inner: Graph) -> Graph:
    """Of the pairs of their points, in C order. An edge moves along one of the two."""
    along_outer = outer.edges[:, None] * inner.size + np.arange(inner.size)[:, None]
    along_inner = np.arange(outer.size)[:, None, None] * inner.size + inner.edges
    edges = np.concatenate([along_outer.reshape(-1, 2), along_inner.reshape(-1, 2)])
    return Graph(outer.size * inner.size, edges)


def grid(shape: tuple[int, ...]) -> Graph:
    """Points touch if they are one step apart along one axis."""
    chains = (Graph(size, np.arange(size - 1)[:, None] + np.array([0, 1])) for size in shape)
    return functools.reduce(cross, chains, unconnected(1))


def mesh(vertices: int, triangles: NDArray[np.intp]) -> Graph:
    return Graph(vertices, triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))


def nearby(positions: NDArray[np.float64]) -> Graph:
    """Sensors touch within 1.5 times the distance from either one to its nearest other site."""
    from scipy.spatial.distance import cdist

    distances = cdist(positions, positions)
    nearest = distances.min(axis=1, initial=math.inf, where=distances > _SAME_SITE)
    touching = distances < _REACH * np.maximum.outer(nearest, nearest)
    return Graph(len(positions), np.argwhere(np.triu(touching, 1)))


def of_places(places: Mapping[str, NDArray[Any]]) -> Graph:
    """Of a table's rows: nearby sensors at one time, and successive times of a sensor or region."""
    count = len(next(iter(places.values())))
    _, firsts, sites = np.unique(
        places.get("sensor", places.get("region", np.zeros(count))),
        return_index=True,
        return_inverse=True,
    )
    times, steps = np.unique(places.get("time", np.zeros(count)), return_inverse=True)
    points = sites * len(times) + steps
    if len(np.unique(points)) < count:
        raise ValueError("a map must have one row for each place, but some places have several")
    space = unconnected(len(firsts))
    if places.keys() >= set("xyz"):
        space = nearby(np.column_stack([places[axis][firsts] for axis in "xyz"]))
    return cross(space, grid(times.shape)).among(points)


def of_matrix(matrix: Any) -> Graph:
    """Of a square matrix, dense or sparse. Either of two entries joins a pair."""
    from scipy import sparse

    if len(shape := np.shape(matrix)) != 2 or shape[0] != shape[1]:
        raise ValueError(f"an adjacency matrix must be square, but its shape is {shape}")
    return Graph(shape[0], np.column_stack(sparse.coo_array(matrix).nonzero()).astype(np.intp))
