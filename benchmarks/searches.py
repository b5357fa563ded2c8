"""The measures that search for a rotation. Our value must be at least as close as the peer's."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

import similis
from harness import Peer, Workload

Array = NDArray[np.float64]


def responses(rank: int) -> list[Array]:
    """Two of 100 stimuli × 40 repeats × 20 units: a shared signal of this rank, plus noise."""
    rng = np.random.default_rng(0)
    signal = rng.normal(size=(100, 1, rank)) / np.sqrt(rank)
    return [signal @ rng.normal(size=(rank, 20)) + rng.normal(size=(100, 40, 20)) for _ in range(2)]


def trajectories() -> list[Array]:
    """Two noisy linear systems, each as 20 trials × 100 steps × 10 units."""
    rng = np.random.default_rng(0)
    systems = list(rng.normal(size=(2, 20, 100, 10)))
    for states in systems:
        step = rng.normal(size=(10, 10))
        step *= 0.95 / abs(np.linalg.eigvals(step)).max()
        for t in range(1, 100):
            states[:, t] += states[:, t - 1] @ step
    return systems


def _polar(matrices: Array) -> Array:
    left, _, right = np.linalg.svd(matrices)
    return np.asarray(left @ right)


def numpy_gaussian(X: Array, Y: Array) -> float:
    """The usual alternation at α = 1, from the one start that aligns the means."""
    means = [Z.mean(axis=1) for Z in (X, Y)]
    F, G = (
        np.linalg.qr((Z - Z.mean(axis=1, keepdims=True)) / np.sqrt(Z.shape[1] - 1)).R
        for Z in (X, Y)
    )
    total, cross = sum((part**2).sum() for part in (*means, F, G)), means[1].T @ means[0]
    Q, previous = _polar(cross), np.inf
    while True:
        matched = _polar(G @ Q @ F.mT) @ F
        pull = cross + np.tensordot(G, matched, axes=([0, 1], [0, 1]))
        distance = float(np.sqrt((total - 2 * (pull * Q).sum()) / len(X)))
        if previous - distance < 1e-9:
            return distance
        Q, previous = _polar(pull), distance


def authors_dsa(X: Array, Y: Array) -> float:
    from DSA import DSA

    return float(DSA(X, Y, score_method="angular", n_delays=5, rank=10).fit_score())


def as_good(title: str, pair: list[Array], name: str, peer: Peer) -> Workload:
    """The peer's value counts as ours if it is farther, so that only a closer one disagrees."""

    def ours() -> float:
        return float(similis.pairwise(pair[:1], pair[1:], name).values.item())

    value = ours()
    bounded = Peer(peer.name, lambda: min(peer.run(), value), peer.target, 1e-6, repeats=1)
    return Workload(title, ours, [bounded], repeats=3)


def searches() -> Iterator[Workload]:
    # Where the means fix the whole rotation, one start is enough and takes few steps.
    for rank, target in ((5, 10), (32, None)):
        pair = responses(rank)
        yield as_good(
            f"`gaussian_shape_metric`, 34 starts, 100 × 40 × 20, means of rank {min(rank, 20)}",
            pair,
            "gaussian_shape_metric",
            Peer("NumPy, one start", partial(numpy_gaussian, *pair), target),
        )
    pair = trajectories()
    yield as_good(
        "`dsa`, 33 starts, 20 × 100 × 10, rank 10",
        pair,
        "dsa-delays=5-rank=10-distance=angular",
        Peer("DSA", partial(authors_dsa, *pair), 10),
    )


WORKLOADS: list[Callable[[], Iterator[Workload]]] = [searches]
