"""How often the tests find what is not there, and the intervals cover what is. All is seeded."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

import similis

MEASURES = [
    "cka",
    "cka-hsic=song",
    "cka-kernel=rbf",
    "procrustes-distance=angular",
    "svcca",
    "rsa",
    "mutual_knn",
    "ridge-lambda=10-r2-cv=5folds",
]
ROWS, COLUMNS = 100, 10
RUNS = 1000
WEIGHTS = np.random.default_rng(0).normal(size=(3, 3, COLUMNS)) * np.reshape(
    [0.7, 0.7, 0.5], (3, 1, 1)
)


def layers(seed: int, rows: int = ROWS) -> list[NDArray[Any]]:
    """Three noisy views of one signal of rank 3."""
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=(rows, 3))
    return [signal @ weights + rng.normal(size=(rows, COLUMNS)) for weights in WEIGHTS]


def false_positives(name: str) -> list[float]:
    """Of one cell, of a grid of 3 × 3 as it is, and of that grid corrected."""
    found = []
    for run in range(RUNS):
        scores = similis.pairwise(
            layers(2 * run, 40), layers(2 * run + 1, 40), name, permutations=39, seed=run
        )
        assert scores.p_values is not None
        alone = scores.p_values <= 0.05
        found.append([alone.flat[0], alone.any(), scores.significant().any()])
    return list(np.mean(found, axis=0))


def coverage(name: str) -> list[float]:
    """Of a score and of a difference. The truth is the mean over many further samples."""
    samples = (layers(10**6 + run) for run in range(10 * RUNS))
    first, second = np.mean(
        [similis.pairwise([X, Z], [Y], name).values.ravel() for X, Y, Z in samples], axis=0
    )
    found = []
    for run in range(RUNS):
        X, Y, Z = layers(run)
        one, two = (
            similis.interval(X, Y, name, versus=v, resamples=100, seed=run) for v in (None, Z)
        )
        found.append([one.low <= first <= one.high, two.low <= first - second <= two.high])
    return list(np.mean(found, axis=0))


def report() -> None:
    print(
        "\n| measure | one cell | grid | grid, corrected | covers a score | covers a difference |"
    )
    print("|---|---|---|---|---|---|")
    for name in MEASURES:
        with warnings.catch_warnings(action="ignore"):
            shares = false_positives(name) + coverage(name)
        print(f"| `{name}` |", " | ".join(f"{share:.1%}" for share in shares), "|", flush=True)
