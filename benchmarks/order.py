"""The median width, and the measures of order and topology, against careful NumPy and SciPy."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import squareform
from scipy.stats import kendalltau

import similis
from harness import Peer, Workload, activations

Matrix = NDArray[Any]


def median_width() -> Iterator[Workload]:
    for rows, columns, repeats in [(10_000, 256, 3), (50_000, 128, 1)]:
        X, Y = activations(rows, columns, 2, np.float32)
        sigma = np.sqrt(np.median(_squares(X[:2000])))
        fixed = partial(similis.compare, X, Y, f"cka-kernel=(rbf-sigma={sigma})")
        yield Workload(
            f"`cka-kernel=rbf`, {rows:,} × {columns}, float32",
            partial(similis.compare, X, Y, "cka-kernel=rbf"),
            # The width is only near both medians, so the score is only near ours.
            [Peer("similis, a fixed width", fixed, 1 / 2.2, tolerance=0.01)],
            repeats,
        )


def _squares(Z: Matrix) -> Matrix:
    """In float64, since float32 would reorder close distances."""
    centred = Z - Z.mean(axis=0, dtype=np.float64)
    products = centred @ centred.T
    norms = products.diagonal()
    return np.asarray(norms[:, None] + norms - 2 * products)


def scipy_index(X: Matrix, Y: Matrix, quadruplets: bool) -> float:
    """Without ties, the share of agreeing pairs is (1 + τ)/2."""
    n = len(X)
    D, E = _squares(X), _squares(Y)
    rows = (M[~np.eye(n, dtype=bool)].reshape(n, -1) for M in (D, E))
    triplets = (1 + np.mean([kendalltau(d, e).statistic for d, e in zip(*rows, strict=True)])) / 2
    if not quadruplets:
        return float(triplets)
    pairs = (1 + kendalltau(*(squareform(M, checks=False) for M in (D, E))).statistic) / 2
    return float((pairs * (n + 1) - 4 * triplets) / (n - 3))


def numpy_imbalance(X: Matrix, Y: Matrix) -> float:
    D, E = _squares(X), _squares(Y)
    np.fill_diagonal(D, np.inf)
    reached = np.take_along_axis(E, D.argmin(axis=1)[:, None], axis=1)
    return float(2 * (reached > E).sum() / len(X) ** 2)  # a row's own 0 makes ranks start at 1


def _tree_length(D: Matrix) -> float:
    nearest, joined = D[0].copy(), np.zeros(len(D))
    row, total = 0, 0.0
    for _ in range(len(D) - 1):
        nearest[row] = joined[row] = np.inf
        row = int(nearest.argmin())
        total += nearest[row]
        np.minimum(nearest, D[row] + joined, out=nearest)
    return total


def numpy_rtd_lite(X: Matrix, Y: Matrix) -> float:
    D, E = (M / np.quantile(M, 0.9) for M in (np.sqrt(_squares(X)), np.sqrt(_squares(Y))))
    return (_tree_length(D) + _tree_length(E)) / 2 - _tree_length(np.minimum(D, E))


def order_measures() -> Iterator[Workload]:
    X, Y = activations(1000, 256, 2, np.float32)
    peers = {
        "tsi": [Peer("careful SciPy", partial(scipy_index, X, Y, False), 5, repeats=3)],
        "qsi": [Peer("careful SciPy", partial(scipy_index, X, Y, True), 5, repeats=3)],
        "information_imbalance": [Peer("careful NumPy", partial(numpy_imbalance, X, Y))],
        "rtd_lite": [Peer("careful NumPy", partial(numpy_rtd_lite, X, Y))],
    }
    for name, others in peers.items():
        yield Workload(
            f"`{name}`, 1000 × 256, float32", partial(similis.compare, X, Y, name), others
        )


WORKLOADS: list[Callable[[], Iterator[Workload]]] = [median_width, order_measures]
