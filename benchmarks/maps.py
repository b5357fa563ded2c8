"""A searchlight with noise of its own against rsatoolbox, and a cluster test against MNE."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import rsatoolbox
from scipy import ndimage

from harness import Peer, Workload
from similis import rsa


def crossnobis_searchlight() -> Iterator[Workload]:
    """rsatoolbox takes every 101st sphere, and its time is scaled.

    The noise is smooth, since white noise would shrink to a diagonal that needs no solving.
    """
    runs, conditions, side = 6, 16, 24
    rng = np.random.default_rng(0)
    volumes = rng.normal(size=(runs * conditions, side, side, side))
    data = ndimage.gaussian_filter(volumes, (0, 1, 1, 1)).reshape(len(volumes), -1)
    mask, events = np.ones((side, side, side), bool), np.tile(np.arange(conditions), runs)
    model = rng.random((1, conditions * (conditions - 1) // 2))
    sampled = rsa.searchlight.get_volume_searchlight(mask, 3)[1][::101]
    halves = {"events": events[: 2 * conditions], "half": np.repeat([0, 1], conditions)}

    def fold_rdm(patterns: Any, run: int) -> Any:
        training = np.delete(patterns, run, axis=0)
        means = training.mean(axis=0)
        residuals = (training - means).reshape(-1, means.shape[1])
        noise = rsatoolbox.data.noise.prec_from_residuals(residuals, len(residuals) - conditions)
        both = rsatoolbox.data.Dataset(np.r_[means, patterns[run]], obs_descriptors=halves)
        return rsatoolbox.rdm.calc_rdm_crossnobis(both, "events", noise, "half").dissimilarities[0]

    def theirs() -> Any:
        spheres = (data[:, voxels].reshape(runs, conditions, -1) for voxels in sampled)
        rdms = [np.mean([fold_rdm(s, run) for run in range(runs)], axis=0) for s in spheres]
        return rsatoolbox.rdm.compare(model, np.array(rdms), "corr")

    yield Workload(
        "crossnobis searchlight with each sphere's noise, 24³ voxels, radius 3, "
        f"{conditions} conditions, {runs} runs",
        lambda: rsa.searchlight.score(
            data, mask, events, model, radius=3, method="crossnobis", noise="shrinkage_diag"
        )[:, ::101],
        [Peer("rsatoolbox in a loop", theirs, 20, repeats=2, scale=mask.size / len(sampled))],
        repeats=3,
    )


def cluster_test() -> Iterator[Workload]:
    """The sides draw different flips, so their p-values agree as far as 10,000 flips can."""
    import mne

    noise = np.random.default_rng(0).normal(size=(20, 300))
    maps = ndimage.gaussian_filter1d(noise, 3)
    maps[:, 100:140] += 0.2

    def ours() -> Any:
        test = rsa.group.sign_flip_test(
            maps, correction="cluster", alternative="two-sided", permutations=10_000
        )
        return sorted([c.points[0], len(c.points), c.p_value] for c in test.clusters)

    def theirs() -> Any:
        _, clusters, p_values, _ = mne.stats.permutation_cluster_1samp_test(
            maps, n_permutations=10_000, rng=0, n_jobs=1, verbose="error"
        )
        return sorted([c[0], len(c), p] for (c,), p in zip(clusters, p_values, strict=True))

    yield Workload(
        "cluster test over 300 times, 20 subjects, 10,000 sign flips",
        ours,
        [Peer("MNE", theirs, 10, 0.025, repeats=2)],
    )


WORKLOADS: list[Callable[[], Iterator[Workload]]] = [crossnobis_searchlight, cluster_test]
