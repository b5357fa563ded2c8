"""Comparisons and movies of RDMs, against rsatoolbox and mne-rsa."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import mne_rsa
import numpy as np
import rsatoolbox
from numpy.typing import NDArray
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


def rdm_movie() -> Iterator[Workload]:
    recording = np.stack(activations(92, 306, 300, np.float32), axis=2)
    models = _stacks(10, 1, 92)[0].dissimilarities

    def time_course(library: Any) -> NDArray[np.float64]:
        data = library.data.TemporalDataset(recording, obs_descriptors={"image": np.arange(92)})
        movie = library.rdm.calc_rdm_movie(data, "correlation", "image")
        return np.asarray(library.rdm.compare(movie, models, "rho-a"))

    def with_mne_rsa() -> NDArray[np.float64]:
        rdms = (mne_rsa.compute_rdm(recording[:, :, time]) for time in range(300))
        return np.asarray(mne_rsa.rsa(rdms, list(models), "spearman"))  # rho-a, as nothing ties

    yield Workload(
        "an RDM for each of 300 time points, 92 conditions and 306 sensors; `rho-a` with 10 models",
        partial(time_course, rsa),
        [
            Peer("rsatoolbox", partial(time_course, rsatoolbox), 30, tolerance=1e-5, repeats=3),
            Peer("mne-rsa", with_mne_rsa, 30, repeats=3),
        ],
    )


WORKLOADS: list[Callable[[], Iterator[Workload]]] = [
    rdm_cosines,
    rdm_rho,
    rdm_tau,
    rdm_sigma,
    rdm_movie,
]
