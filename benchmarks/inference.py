"""Permutations against NumPy, and bootstraps and the searchlight against rsatoolbox."""

import contextlib
import io
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import rsatoolbox
from rsatoolbox.util import searchlight as their_searchlight
from scipy.spatial.distance import pdist

import similis
from harness import Peer, Workload, activations
from similis import rsa


def _quietly(run: Callable[[], Any]) -> Any:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        return run()


def permutations() -> Iterator[Workload]:
    """The sides draw different permutations, so they agree on the mean of the null."""
    X, Y = activations(1000, 768, 2, np.float32)
    orders = np.random.default_rng(0).permuted(np.tile(np.arange(1000), (999, 1)), axis=1)

    def gathered() -> float:
        K, L = (Z @ Z.T for Z in (X - X.mean(0), Y - Y.mean(0)))
        null = [np.vdot(K, L.take(order, 0).take(order, 1)) for order in orders]
        return float(np.mean(null) / np.linalg.norm(K) / np.linalg.norm(L))

    def cka(A: Any, B: Any) -> Any:
        A, B = A - A.mean(0), B - B.mean(0)
        return np.linalg.norm(A.T @ B) ** 2 / np.linalg.norm(A.T @ A) / np.linalg.norm(B.T @ B)

    yield Workload(
        "999 permutations of linear CKA, 1000 × 768, float32",
        lambda: similis.permutation_test(X, Y).null.mean(),
        [
            Peer("NumPy, cached kernels", gathered, 10, 1e-3, repeats=3),
            Peer(
                "NumPy, recomputing", lambda: np.mean([cka(X, Y[o]) for o in orders]), 50, 1e-3, 1
            ),
        ],
    )


def bootstrap() -> Iterator[Workload]:
    """rsatoolbox takes 100 draws, and its time is scaled. The sides agree on the mean scores."""
    vectors = np.stack(
        [pdist(layer, "sqeuclidean") for layer in activations(92, 64, 30, np.float64)]
    )
    data = rsatoolbox.rdm.RDMs(vectors[:20])
    models = [
        rsatoolbox.model.ModelFixed(str(k), rsatoolbox.rdm.RDMs(v[None]))
        for k, v in enumerate(vectors[20:])
    ]

    def means(library: Any, method: str, draws: int) -> Any:
        return _quietly(
            lambda: library.inference.eval_bootstrap(
                models, data, method=method, N=draws
            ).get_means()
        )

    for method, target in {"cosine": 50, "rho-a": 100}.items():
        yield Workload(
            f"`eval_bootstrap`, `{method}`, 1000 draws, 20 subjects, 10 models, 92 conditions",
            partial(means, rsa, method, 1000),
            [
                Peer(
                    "rsatoolbox", partial(means, rsatoolbox, method, 100), target, 0.03, 2, scale=10
                )
            ],
        )


def searchlight() -> Iterator[Workload]:
    rng = np.random.default_rng(0)
    data, mask, events = rng.normal(size=(32, 24**3)), np.ones((24, 24, 24), bool), np.arange(32)
    model = rng.random((1, 32 * 31 // 2))

    def theirs() -> Any:
        centers, neighbors = their_searchlight.get_volume_searchlight(mask, radius=3)
        rdms = their_searchlight.get_searchlight_RDMs(data, centers, neighbors, events)
        return rsatoolbox.rdm.compare(rsatoolbox.rdm.RDMs(model), rdms, "rho-a")

    yield Workload(
        "searchlight, 24³ voxels, radius 3, 32 conditions, `rho-a`",
        lambda: rsa.searchlight.score(data, mask, events, model, radius=3, compare="rho-a"),
        [Peer("rsatoolbox", partial(_quietly, theirs), 40, repeats=2)],
    )


WORKLOADS: list[Callable[[], Iterator[Workload]]] = [permutations, bootstrap, searchlight]
