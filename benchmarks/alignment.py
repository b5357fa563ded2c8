"""Procrustes and the kinds of CCA, against the best few lines of NumPy and of PyTorch."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import similis
from harness import Peer, Workload, activations, gram_products

Matrix = NDArray[Any]
Tensor = Any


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


def torch_grid(
    reduce: Callable[[Tensor], Any],
    score: Callable[[Any, Any], Tensor],
    layers_a: list[Matrix],
    layers_b: list[Matrix],
) -> Matrix:
    """Each layer is centred and reduced once, in its own precision."""
    import torch

    a, b = (
        [reduce(x - x.mean(0)) for x in map(torch.from_numpy, layers)]
        for layers in (layers_a, layers_b)
    )
    return np.array([[float(score(x, y)) for y in b] for x in a])


def torch_measures() -> dict[str, tuple[Callable[[Tensor], Any], Callable[[Any, Any], Tensor]]]:
    from torch import linalg

    def whiten(x: Tensor) -> tuple[Tensor, Tensor]:
        triangle = linalg.cholesky(x.T @ x, upper=True)
        return linalg.solve_triangular(triangle, x, upper=True, left=False), triangle

    def leading(x: Tensor) -> Tensor:
        values, vectors = linalg.eigh(x.T @ x)
        kept = values.cumsum(0) >= 0.01 * values.sum()
        return x @ (vectors[:, kept] / values[kept].sqrt())

    def weighted(x: tuple[Tensor, Tensor], y: tuple[Tensor, Tensor]) -> Tensor:
        left, correlations, _ = linalg.svd(x[0].T @ y[0])
        weights = (left.T @ x[1]).abs().sum(1)
        return weights @ correlations / weights.sum()

    return {
        "procrustes": (lambda x: x / x.norm(), lambda x, y: linalg.svdvals(x.T @ y).sum()),
        "cca": (lambda x: whiten(x)[0], lambda x, y: linalg.svdvals(x.T @ y).mean()),
        "svcca": (leading, lambda x, y: linalg.svdvals(x.T @ y).mean()),
        "pwcca": (whiten, weighted),
    }


def alignment_of_layers() -> Iterator[Workload]:
    layers = activations(2000, 768, 8, np.float32)
    a, b = layers[:4], layers[4:]

    def ours(name: str) -> Matrix:
        return np.asarray(similis.pairwise(a, b, name).values[0])

    def products(whitens: bool) -> None:
        gram_products([layer.T for layer in layers if whitens])
        for x, y in itertools.product(a, b):
            x.T @ y

    for name, steps in torch_measures().items():
        whitens = name != "procrustes"
        yield Workload(
            f"{name}, 4 × 4 layers, 2000 × 768, float32",
            partial(ours, name),
            [
                Peer(
                    "careful PyTorch",
                    partial(torch_grid, *steps, a, b),
                    1.5 if whitens else 2,
                    1e-4,
                )
            ],
            repeats=4,
            limit=partial(products, whitens),
        )


WORKLOADS: list[Callable[[], Iterator[Workload]]] = [alignment, alignment_of_layers]
