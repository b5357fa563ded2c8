"""How often the tests find what is not there, and the intervals cover what is. All is seeded."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist

import similis
from similis import rsa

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
CONDITIONS = 20
# Whether each generalises to new conditions.
EVALUATIONS = {
    "eval_fixed": False,
    "eval_bootstrap_rdm": False,
    "eval_bootstrap_pattern": True,
    "eval_bootstrap": True,
    "eval_dual_bootstrap": True,
}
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


def rdm_study(seed: int, subjects: int, new_conditions: bool) -> tuple[NDArray[Any], NDArray[Any]]:
    """The true model, two equally good ones and an unrelated one; and the subjects' RDMs.

    These nulls hold over the population of conditions, or else on the very conditions drawn. The
    noise is that of each subject's patterns, so entries that share a condition are dependent.
    """
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(3, CONDITIONS, 4))
    if not new_conditions:
        # This shift swaps the two models and keeps the truth, so their difference is unrelated.
        points[1] = np.roll(points[0], CONDITIONS // 2, axis=0)
    a, b, other = (pdist(own, "sqeuclidean") for own in points)
    patterns = np.hstack(list(points[:2])) + rng.normal(size=(subjects, CONDITIONS, 8))
    data = np.array([pdist(own, "sqeuclidean") for own in patterns])
    return np.array([a + b, a, b, other if new_conditions else a - b]), data


def rdm_false_positives(name: str, subjects: int) -> dict[str, list[float]]:
    """For each kind of test: against zero, between models, against the ceiling, and below it."""
    draws = {} if name == "eval_fixed" else {"N": 200}
    found: dict[str, list[list[bool]]] = {"t-test": [], "bootstrap" if draws else "ranksum": []}
    for run in range(RUNS):
        models, data = rdm_study(run, subjects, EVALUATIONS[name])
        result = getattr(rsa.inference, name)(
            models, data, method="corr", seed=run, threads=1, **draws
        )
        is_below = result.get_means()[0] < result.get_mean_ceiling()[0]
        for kind, rows in found.items():
            between, zero, ceiling = (p <= 0.05 for p in result.test_all(kind))
            rows.append([zero[3], between[1, 2], ceiling[0], ceiling[0] and is_below])
    return {kind: list(np.mean(rows, axis=0)) for kind, rows in found.items()}


def crossnobis_on_noise(runs: int, correlation: float, kept: float) -> list[str]:
    """With the precision of the training folds, and with that of all the measurements."""
    estimate = rsa.rdm.calc_rdm if kept == 1 else rsa.rdm.calc_rdm_unbalanced
    mixing = np.linalg.cholesky(correlation ** np.abs(np.subtract.outer(range(30), range(30))))
    means = []
    for seed in range(RUNS):
        rng = np.random.default_rng(seed)
        rows = np.sort(rng.permutation(4 * runs)[: round(4 * runs * kept)])
        data = rsa.data.Dataset(
            rng.normal(size=(len(rows), 30)) @ mixing.T,
            obs_descriptors={"stimulus": rows % 4, "run": rows // 4},
        )
        noises = ("shrinkage_diag", rsa.data.prec_from_measurements(data, "stimulus"))
        rdms = (estimate(data, "crossnobis", "stimulus", noise, "run") for noise in noises)
        means.append([np.nanmean(rdm.dissimilarities) for rdm in rdms])
    return [f"{np.mean(m):.3f} ± {np.std(m) / np.sqrt(RUNS):.3f}" for m in np.transpose(means)]


def print_shares(heads: list[str], shares: list[float]) -> None:
    print("|", " | ".join([*heads, *(f"{share:.1%}" for share in shares)]), "|", flush=True)


def report_measures() -> None:
    print(
        "\n| measure | one cell | grid | grid, corrected | covers a score | covers a difference |"
    )
    print("|---|---|---|---|---|---|")
    for name in MEASURES:
        print_shares([f"`{name}`"], false_positives(name) + coverage(name))


def report_rdms() -> None:
    print("\n| evaluation | subjects | test | zero | between models | ceiling | below it |")
    print("|---|---|---|---|---|---|---|")
    for name in EVALUATIONS:
        for subjects in (4, 20):
            for kind, shares in rdm_false_positives(name, subjects).items():
                print_shares([f"`{name}`", str(subjects), kind], shares)
    print("\n| runs | channels' correlation | rows kept | training folds | all measurements |")
    print("|---|---|---|---|---|")
    for runs, correlation, kept in [(5, 0, 1), (5, 0.8, 1), (3, 0.8, 1), (5, 0.8, 0.8)]:
        means = " | ".join(crossnobis_on_noise(runs, correlation, kept))
        print(f"| {runs} | {correlation} | {kept:.0%} | {means} |", flush=True)


def report() -> None:
    with warnings.catch_warnings(action="ignore"):
        report_measures()
        report_rdms()
