"""Comparisons of RDMs, against rsatoolbox."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import rsatoolbox
from scipy.spatial.distance import pdist

from harness import Peer, Workload, activations
from similis import rsa

SHAPES = [(1000, 10, 92), (10, 10, 1000)]
FEW_AND_LARGE = [(6, 4, 900)]


def _stacks(first: int, second: int, conditions: int) -> tuple[rsatoolbox.rdm.RDMs, ...]:
    layers = activations(conditions, 64, first + second, np.float64)
    vectors = np.stack([pdist(layer, "sqeuclidean") for layer in layers])
    return rsatoolbox.rdm.RDMs(vectors[:first]), rsatoolbox.rdm.RDMs(vectors[first:])


def _comparisons(
    methods: list[str],
    target: float,
    peer_repeats: int,
    shapes: list[tuple[int, int, int]] = SHAPES,
) -> Iterator[Workload]:
    for first, second, conditions in shapes:
        a, b = _stacks(first, second, conditions)
        for method in methods:
            theirs = partial(rsatoolbox.rdm.compare, a, b, method)
            yield Workload(
                f"`{method}`, {first} × {second} RDMs of {conditions} conditions",
                partial(rsa.rdm.compare, a, b, method),
                [Peer("rsatoolbox", theirs, target, repeats=peer_repeats)],
            )


def rdm_cosines() -> Iterator[Workload]:
    return _comparisons(["cosine", "corr", "cosine_cov"], 8, 7)


def rdm_rho() -> Iterator[Workload]:
    yield from _comparisons(["rho-a"], 12, 3)
    yield from _comparisons(["rho-a"], 20, 3, FEW_AND_LARGE)


def rdm_tau() -> Iterator[Workload]:
    yield from _comparisons(["tau-a"], 35, 2)
    yield from _comparisons(["tau-a"], 45, 2, FEW_AND_LARGE)


def rdm_sigma() -> Iterator[Workload]:
    a, b = _stacks(20, 10, 92)
    sigma_k = np.cov(np.random.default_rng(0).normal(size=(92, 400)))
    theirs = partial(rsatoolbox.rdm.compare, a, b, "cosine_cov", sigma_k)
    yield Workload(
        "`cosine_cov` with a matrix `sigma_k`, 20 × 10 RDMs of 92 conditions",
        partial(rsa.rdm.compare, a, b, "cosine_cov", sigma_k),
        [Peer("rsatoolbox", theirs, 1000, tolerance=1e-4, repeats=1)],  # its solver stops early
    )


WORKLOADS: list[Callable[[], Iterator[Workload]]] = [rdm_cosines, rdm_rho, rdm_tau, rdm_sigma]
