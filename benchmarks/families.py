"""Neighbours against the best few lines of NumPy, and every family in one call."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import similis
from harness import Peer, Workload, activations

Matrix = NDArray[Any]


def numpy_mutual_knn(X: Matrix, Y: Matrix, k: int) -> float:
    def neighbours(Z: Matrix) -> Matrix:
        lists = []
        for start in range(0, len(Z), 1000):
            products = Z[start : start + 1000] @ Z.T
            np.fill_diagonal(products[:, start:], -np.inf)
            lists.append(np.argpartition(products, -k, axis=1)[:, -k:])
        return np.vstack(lists)

    return float((neighbours(X)[:, :, None] == neighbours(Y)[:, None, :]).sum() / (len(X) * k))


def mutual_knn() -> Iterator[Workload]:
    X, Y = activations(10_000, 384, 2, np.float32)
    yield Workload(
        "mutual kNN, k = 10, 10,000 × 384, float32, within 100 MB",
        lambda: similis.compare(X, Y, "mutual_knn", memory_limit="100MB"),
        [Peer("careful NumPy", lambda: numpy_mutual_knn(X, Y, 10), 2.5, 1e-4)],
    )


def every_family() -> Iterator[Workload]:
    layers = activations(500, 128, 24, np.float32)
    a, b = layers[:12], layers[12:]
    names = [family.examples[0] for family in similis.families() if not family.needs]
    yield Workload(
        '`measures="all"`, 12 × 12 layers, 500 × 128, float32',
        lambda: similis.pairwise(a, b, "all").values,
        [
            Peer(
                "similis, a call for each family",
                lambda: np.concatenate([similis.pairwise(a, b, n).values for n in names]),
                None,
                1e-4,
                2,
            )
        ],
        repeats=2,
    )


WORKLOADS: list[Callable[[], Iterator[Workload]]] = [mutual_knn, every_family]
