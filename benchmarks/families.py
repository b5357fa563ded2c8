"""Alignment, neighbours and regression, against the best few lines of NumPy and scikit-learn."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import similis
from harness import Peer, Workload, activations

Matrix = NDArray[Any]


def nuclear_norms(reduced: list[Matrix]) -> Matrix:
    """‖AᵀB‖_* for each pair of different inputs, in the order of np.triu_indices."""
    pairs = itertools.combinations(reduced, 2)
    return np.array([np.linalg.svd(a.T @ b, compute_uv=False).sum() for a, b in pairs])


def numpy_procrustes(layers: list[Matrix]) -> Matrix:
    centred = (layer - layer.mean(axis=0) for layer in layers)
    return nuclear_norms([layer / np.linalg.norm(layer) for layer in centred])


def numpy_cca(layers: list[Matrix], share: float) -> Matrix:
    """Each basis comes from the eigenvectors of the covariance."""

    def basis(layer: Matrix) -> Matrix:
        centred = layer - layer.mean(axis=0)
        values, vectors = np.linalg.eigh(centred.T @ centred)
        kept = np.cumsum(values) >= (1 - share) * values.sum()
        return np.asarray(centred @ (vectors[:, kept] / np.sqrt(values[kept])))

    bases = [basis(layer) for layer in layers]
    ranks = [min(a.shape[1], b.shape[1]) for a, b in itertools.combinations(bases, 2)]
    return np.asarray(nuclear_norms(bases) / ranks)


def numpy_mutual_knn(X: Matrix, Y: Matrix, k: int) -> float:
    def neighbours(Z: Matrix) -> Matrix:
        lists = []
        for start in range(0, len(Z), 1000):
            products = Z[start : start + 1000] @ Z.T
            np.fill_diagonal(products[:, start:], -np.inf)
            lists.append(np.argpartition(products, -k, axis=1)[:, -k:])
        return np.vstack(lists)

    return float((neighbours(X)[:, :, None] == neighbours(Y)[:, None, :]).sum() / (len(X) * k))


def ridge_cv_loop(X: Matrix, Y: Matrix) -> float:
    from sklearn.linear_model import RidgeCV
    from sklearn.model_selection import KFold

    scores = []
    for train, test in KFold(5).split(X):
        predicted = RidgeCV(10.0 ** np.arange(-8, 9)).fit(X[train], Y[train]).predict(X[test])
        a, b = predicted - predicted.mean(axis=0), Y[test] - Y[test].mean(axis=0)
        scores.append(((a * b).sum(0) / np.sqrt((a * a).sum(0) * (b * b).sum(0))).mean())
    return float(np.mean(scores))


def alignment() -> Iterator[Workload]:
    layers = activations(2000, 256, 16, np.float64)

    def workload(name: str, peer: Callable[[], Matrix]) -> Workload:
        return Workload(
            f"{name}, all pairs of 16 inputs, 2000 × 256, float64",
            lambda: similis.pairwise(layers, measures=name).values[0][np.triu_indices(16, 1)],
            [Peer("careful NumPy", peer, 1.7)],
        )

    yield workload("procrustes", lambda: numpy_procrustes(layers))
    yield workload("cca", lambda: numpy_cca(layers, 1))
    yield workload("svcca", lambda: numpy_cca(layers, 0.99))


def mutual_knn() -> Iterator[Workload]:
    X, Y = activations(10_000, 384, 2, np.float32)
    yield Workload(
        "mutual kNN, k = 10, 10,000 × 384, float32, within 100 MB",
        lambda: similis.compare(X, Y, "mutual_knn", memory_limit="100MB"),
        [Peer("careful NumPy", lambda: numpy_mutual_knn(X, Y, 10), 2.5, 1e-4)],
    )


def ridge() -> Iterator[Workload]:
    X, Y = activations(2000, 768, 2, np.float64)
    Y = Y[:, :500].copy()
    yield Workload(
        "ridge, loo, 5 folds, 2000 × 768 to 2000 × 500",
        lambda: similis.compare(X, Y, "ridge"),
        [Peer("RidgeCV in a loop", lambda: ridge_cv_loop(X, Y), 3, repeats=3)],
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


WORKLOADS: list[Callable[[], Iterator[Workload]]] = [alignment, mutual_knn, ridge, every_family]
