"""Kernel measures, against the best few lines of NumPy and against ckatorch."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import similis
from harness import Peer, Workload, activations, gram_products

Matrix = NDArray[Any]


def numpy_linear_grid(layers_a: list[Matrix], layers_b: list[Matrix]) -> Matrix:
    """One Gram matrix for each layer, and all pairs in one product."""

    def grams(layers: list[Matrix]) -> tuple[Matrix, Matrix]:
        n = len(layers[0])
        stack = np.empty((len(layers), n, n), layers[0].dtype)
        for layer, gram in zip(layers, stack, strict=True):
            centred = layer - layer.mean(axis=0)
            np.matmul(centred, centred.T, out=gram)
        flat = stack.reshape(len(layers), -1)
        return flat, np.sqrt([row @ row for row in flat])

    (a, a_norms), (b, b_norms) = grams(layers_a), grams(layers_b)
    return np.asarray(a @ b.T / np.outer(a_norms, b_norms))


def numpy_rbf_song(X: Matrix, Y: Matrix, sigma: float) -> float:
    """Two n × n matrices, each built and centred in place."""

    def centred_kernel(Z: Matrix) -> Matrix:
        n = len(Z)
        Z = (Z - Z.mean(axis=0)) / sigma
        K: Matrix = Z @ Z.T
        half_norms = K.diagonal() / 2
        K -= half_norms
        K -= half_norms[:, None]
        np.exp(K, out=K)
        np.fill_diagonal(K, 0)
        sums = K @ np.ones(n, K.dtype)
        shifts = sums / (n - 2) - sums.sum() / (2 * (n - 1) * (n - 2))
        K -= shifts
        K -= shifts[:, None]
        np.fill_diagonal(K, 0)
        return K.ravel()

    A, B = centred_kernel(X), centred_kernel(Y)
    return float(A @ B / np.sqrt((A @ A) * (B @ B)))


def numpy_linear_pair(X: Matrix, Y: Matrix) -> float:
    X, Y = X - X.mean(axis=0), Y - Y.mean(axis=0)
    xy, xx, yy = (X.T @ Y).ravel(), (X.T @ X).ravel(), (Y.T @ Y).ravel()
    return float(xy @ xy / ((xx @ xx) * (yy @ yy)) ** 0.5)


def ckatorch_pair(X: Matrix, Y: Matrix) -> float:
    import torch
    from ckatorch import cka_base

    return float(cka_base(torch.from_numpy(X), torch.from_numpy(Y)))


def linear_grid() -> Iterator[Workload]:
    layers = activations(2000, 768, 24, np.float32)
    a, b = layers[:12], layers[12:]
    yield Workload(
        "linear CKA, 12 × 12 layers, 2000 × 768, float32",
        lambda: similis.pairwise(a, b)["cka"],
        [
            Peer("careful NumPy", lambda: numpy_linear_grid(a, b), 1.5, 1e-3),
            Peer(
                "ckatorch",
                lambda: [ckatorch_pair(a[0], y) for y in b],
                tolerance=1e-3,
                repeats=1,
                scale=12,
                part=0,
            ),
        ],
        limit=lambda: gram_products(layers),
        limit_target=1.15,
    )


def rbf_pair() -> Iterator[Workload]:
    X, Y = activations(8000, 256, 2, np.float32)
    name = "cka-kernel=(rbf-sigma=16)-hsic=song"
    yield Workload(
        "RBF CKA, song, 8000 × 256, float32, within 100 MB",
        lambda: similis.compare(X, Y, name, memory_limit="100MB"),
        [Peer("careful NumPy", lambda: numpy_rbf_song(X, Y, 16), 2.5, 1e-3)],
    )


def twelve_variants() -> Iterator[Workload]:
    layers = activations(2000, 768, 24, np.float32)
    a, b = layers[:12], layers[12:]
    tokens = (
        ["linear", "(rbf-sigma=16)"],
        ["gretton", "song", "lange"],
        ["score", "distance=angular"],
    )
    names = [f"cka-kernel={k}-hsic={e}-{s}" for k, e, s in itertools.product(*tokens)]
    yield Workload(
        "the 12 CKA variants, the same layers",
        lambda: similis.pairwise(a, b, names)["cka"],
        [Peer("similis, linear CKA alone", lambda: similis.pairwise(a, b)["cka"], 1 / 2.5)],
    )


def small_pair() -> Iterator[Workload]:
    X, Y = activations(40, 20, 2, np.float64)
    yield Workload(
        "linear CKA, 40 × 20: the cost of a call",
        lambda: similis.compare(X, Y),
        [Peer("careful NumPy", lambda: numpy_linear_pair(X, Y), 2)],
        calls=5000,
    )


def linear_pair() -> Iterator[Workload]:
    X, Y = activations(2000, 768, 2, np.float32)
    yield Workload(
        "linear CKA, one pair, 2000 × 768, float32",
        lambda: similis.compare(X, Y),
        [
            Peer("careful NumPy", lambda: numpy_linear_pair(X, Y), tolerance=1e-3),
            Peer("ckatorch", lambda: ckatorch_pair(X, Y), tolerance=1e-3, repeats=3),
        ],
        limit=lambda: (gram_products([X.T, Y.T]), X.T @ Y),
    )


def tall_pair() -> Iterator[Workload]:
    X, Y = activations(200_000, 64, 2, np.float32)
    yield Workload(
        "linear CKA, one pair, 200,000 × 64, float32",
        lambda: similis.compare(X, Y),
        [Peer("careful NumPy", lambda: numpy_linear_pair(X, Y), tolerance=1e-3)],
    )


WORKLOADS: list[Callable[[], Iterator[Workload]]] = [
    linear_grid,
    rbf_pair,
    twelve_variants,
    small_pair,
    linear_pair,
    tall_pair,
]
