"""Ridge and partial least squares, against scikit-learn and himalaya."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import similis
from harness import Peer, Workload, activations, gram_products

Matrix = NDArray[Any]


def cross_validate(model: Any, X: Matrix, Y: Matrix) -> float:
    """The mean correlation of a target with its prediction, over five folds."""
    from sklearn.model_selection import KFold

    scores = []
    for train, test in KFold(5).split(X):
        predicted = np.asarray(model.fit(X[train], Y[train]).predict(X[test]))
        a, b = predicted - predicted.mean(axis=0), Y[test] - Y[test].mean(axis=0)
        scores.append(((a * b).sum(0) / np.sqrt((a * a).sum(0) * (b * b).sum(0))).mean())
    return float(np.mean(scores))


def ridge() -> Iterator[Workload]:
    from sklearn.linear_model import RidgeCV

    X, Y = activations(2000, 768, 2, np.float64)
    Y = Y[:, :500].copy()
    model = RidgeCV(10.0 ** np.arange(-8, 9))
    yield Workload(
        "ridge, loo, 5 folds, 2000 × 768 to 2000 × 500",
        lambda: similis.compare(X, Y, "ridge"),
        [Peer("RidgeCV in a loop", lambda: cross_validate(model, X, Y), 3, repeats=3)],
    )


def fixed_ridge() -> Iterator[Workload]:
    """NumPy is himalaya's quickest back end on a processor; PyTorch takes ten times as long."""
    from himalaya.ridge import Ridge

    (X,), (Y,) = (activations(2000, columns, 1, np.float32) for columns in (768, 6000))
    weights = X.T @ Y
    model = Ridge(100, fit_intercept=True)
    yield Workload(
        "`ridge-lambda=100`, 5 folds, 2000 × 768 to 6,000 targets, float32",
        lambda: similis.compare(X, Y, "ridge-lambda=100-pearsonr-cv=5folds"),
        [Peer("himalaya", lambda: cross_validate(model, X, Y), 6, 1e-4, 2)],
        repeats=5,
        limit=lambda: (X.T @ Y, X @ weights),
    )


def pls() -> Iterator[Workload]:
    from sklearn.cross_decomposition import PLSRegression

    X, Y = activations(2000, 768, 2, np.float32)
    model = PLSRegression(25, scale=False)
    yield Workload(
        "`pls`, 25 components, 5 folds, 2000 × 768, float32",
        lambda: similis.compare(X, Y, "pls"),
        [Peer("scikit-learn", lambda: cross_validate(model, X, Y), 10, 1e-4, 1)],
        repeats=5,
        limit=lambda: (gram_products([X.T]), X.T @ Y),
    )


def ridge_permutations() -> Iterator[Workload]:
    X, Y = activations(500, 768, 2, np.float32)
    hat = X[:, :400].copy()

    def products() -> None:
        for _ in range(100):
            hat @ Y[:400]

    yield Workload(
        "99 permutations of `ridge`, 500 × 768, float32",
        lambda: similis.permutation_test(X, Y, "ridge", permutations=99).score,
        [Peer("similis, one score", lambda: similis.compare(X, Y, "ridge"), 1 / 20)],
        repeats=3,
        limit=products,
    )


WORKLOADS: list[Callable[[], Iterator[Workload]]] = [ridge, fixed_ridge, pls, ridge_permutations]
