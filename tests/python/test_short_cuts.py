"""The quick routes of alignment and regression, against a few obvious lines in float64."""

from functools import partial

import numpy as np
import pytest
from scipy import linalg

import similis
from conftest import related_pair
from similis import compare, details

TOLERANCES = {np.float32: 1e-5, np.float64: 1e-9}
dtypes = pytest.mark.parametrize("dtype", TOLERANCES, ids=lambda dtype: dtype.__name__)


def centred(X):
    return X - X.mean(0, dtype=float)


def basis(X, share=1.0):
    left, values, _ = linalg.svd(centred(X), full_matrices=False)
    rank = np.sum(values > 1e-12 * values[0])
    held = np.cumsum(values**2) / np.sum(values**2)
    return left[:, : rank if share == 1 else 1 + np.sum(held <= share)]


def procrustes(X, Y):
    X, Y = centred(X), centred(Y)
    return linalg.svdvals(X.T @ Y).sum() / linalg.norm(X) / linalg.norm(Y)


def pwcca(X, Y):
    left, correlations, _ = linalg.svd(basis(X).T @ basis(Y), full_matrices=False)
    weights = np.abs((basis(X) @ left).T @ centred(X)).sum(1)
    return weights @ correlations / weights.sum()


ALIGNMENTS = {
    "procrustes": procrustes,
    "procrustes-distance=angular": lambda X, Y: np.arccos(procrustes(X, Y)),
    "cca": lambda X, Y: linalg.svdvals(basis(X).T @ basis(Y)).mean(),
    "cca-squared_score": lambda X, Y: np.mean(linalg.svdvals(basis(X).T @ basis(Y)) ** 2),
    "svcca-var=0.9": lambda X, Y: linalg.svdvals(basis(X, 0.9).T @ basis(Y, 0.9)).mean(),
    "pwcca": pwcca,
}


def decaying(X, decades):
    mixing = linalg.qr(np.random.default_rng(1).normal(size=2 * X.shape[1:]))[0]
    return X * np.logspace(0, -decades, X.shape[1]) @ mixing


def with_outlier(X):
    return np.vstack([300 * X[:1], X[1:]])


def with_rare_units(X):
    """Columns that are dead, or alive in the first rows alone."""
    X = X.copy()
    X[:, 3] = 0.25
    X[5:, [0, 7]] = 0
    return X


CHANGES = {
    "plain": lambda X: X,
    "offset": lambda X: X + 1000,
    "tiny": lambda X: X * 1e-25,
    "binary": lambda X: (X > 2).astype(float),
    "decaying": lambda X: decaying(X, 2),
    "ill conditioned": lambda X: decaying(X, 5),
    "column scales": lambda X: X * np.logspace(0, -4, X.shape[1]),
    "duplicates": lambda X: X[:, np.arange(X.shape[1]) // 2],
    "outlier": with_outlier,
    "rare units": with_rare_units,
}


def changed_pair(change, dtype, *shape):
    return [CHANGES[change](Z).astype(dtype) for Z in related_pair(*shape)]


def check_alignments(X, Y):
    found = similis.pairwise([X], [Y], ALIGNMENTS).values.ravel()
    expected = [slow(X, Y) for slow in ALIGNMENTS.values()]
    np.testing.assert_allclose(found, expected, rtol=0, atol=TOLERANCES[X.dtype.type])


@dtypes
@pytest.mark.parametrize("widths", [(32, 32), (33, 47), (49, 34), (35, 101), (130, 129)], ids=str)
def test_alignments_of_any_widths(widths, dtype):
    check_alignments(*changed_pair("plain", dtype, 300, *widths))


@dtypes
@pytest.mark.parametrize("change", CHANGES)
def test_alignments_of_hard_inputs(change, dtype):
    check_alignments(*changed_pair(change, dtype, 250, 45, 52))


@pytest.mark.parametrize("name", [*ALIGNMENTS, "pls_svd", "ridge-lambda=3-r2-cv=4folds"])
def test_float32_is_used_unless_it_is_forbidden(name):
    X, Y = changed_pair("plain", np.float32, 300, 40, 40)
    exact = compare(X.astype(float), Y.astype(float), name)
    assert 0 < abs(compare(X, Y, name) - exact) < 1e-5
    assert compare(X, Y, name, precision="float64") == exact
    assert compare(X, Y.astype(float), name) == exact


@pytest.mark.parametrize("family", ["procrustes", "cca", "svcca-dim=20", "pwcca"])
def test_a_small_angle_is_taken_in_float64(family):
    X, noise = related_pair(200, 40, 40)
    X, Y = X.astype(np.float32), (X + 1e-4 * noise).astype(np.float32)
    name = f"{family}-distance=angular"
    assert compare(X, Y, name) == pytest.approx(compare(X, Y, name, precision="float64"), rel=1e-9)


def test_tied_correlations_are_weighed_in_float64():
    X, Y = changed_pair("plain", np.float32, 200, 40, 40)
    Y[:, :10] = X[:, :10]
    assert compare(X, Y, "pwcca") == pytest.approx(details(X, Y, "pwcca").score, abs=1e-9)


def test_a_matrix_beyond_the_cache():
    """The products of these inputs have known singular values."""
    values = np.linspace(1, 2, 1290)
    X = np.diag(values) - 2 * np.outer(np.ones(1290), values) / 1290
    found = compare(X.astype(np.float32), np.eye(1290, dtype=np.float32), "procrustes-uncentered")
    assert found == pytest.approx(values.mean() / np.sqrt(np.mean(values**2)), abs=1e-6)


@pytest.mark.parametrize("decades", [0, 2, 4, 6, 8, 20])
def test_float64_keeps_eleven_digits(decades):
    X, Y = (decaying(Z, decades) for Z in related_pair(150, 60, 70))
    assert compare(X, Y, "procrustes") == pytest.approx(procrustes(X, Y), rel=1e-11, abs=0)


def ridge(penalty):
    def fit(A, B):
        left, values, right = linalg.svd(A, full_matrices=False)
        kept = values > 1e-12 * values[0]
        return right[kept].T * (values / (values**2 + penalty + ~kept))[kept] @ left[:, kept].T @ B

    return fit


def pls(A, B):
    """Eight components, with the training rows deflated explicitly."""
    floor = 1e-12 * linalg.norm(A) * linalg.norm(B)
    found = []
    for _ in range(8):
        C = A.T @ B
        weight = C[:, np.argmax(linalg.norm(C, axis=0) > floor)]
        weight = weight / linalg.norm(weight)
        for _ in range(499):
            last, weight = weight, C @ (C.T @ weight)
            weight /= linalg.norm(weight)
            if np.sum((weight - last) ** 2) < 1e-6:
                break
        t = A @ weight
        found.append((weight, A.T @ t / (t @ t), B.T @ t / (t @ t)))
        A = A - np.outer(t, found[-1][1])
    weights, loadings, coefficients = map(np.array, zip(*found, strict=True))
    return weights.T @ linalg.solve(loadings @ weights.T, coefficients)


def held_out_correlations(fit, X, Y):
    X, Y = X.astype(float), Y.astype(float)
    scores = []
    for test in np.array_split(np.arange(len(X)), 4):
        A, B = np.delete(X, test, 0), np.delete(Y, test, 0)
        P, T = centred(X[test]) @ fit(centred(A), centred(B)), centred(Y[test])
        lengths = linalg.norm(P, axis=0) * linalg.norm(T, axis=0)
        scores.append((P * T).sum(0) / np.where(lengths > 0, lengths, np.nan))
    return np.ma.masked_invalid(scores).mean(0).filled(np.nan)


REGRESSIONS = {
    "ridge-lambda=3-pearsonr": ridge(3),
    "ridge-lambda=1e30-pearsonr": ridge(1e30),
    "linear_regression-pearsonr": ridge(0),
    "pls-pearsonr-components=8": pls,
}


def check_regression(name, X, Y):
    found = details(X, Y, f"{name}-cv=4folds").targets
    tolerance = 1e-5 if X.dtype == np.float32 and "pls" not in name else 1e-7
    expected = held_out_correlations(REGRESSIONS[name], X, Y)
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)


@dtypes
@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", REGRESSIONS)
def test_regressions_of_hard_inputs(name, change, dtype):
    check_regression(name, *changed_pair(change, dtype, 160, 37, 200))


@dtypes
@pytest.mark.parametrize("name", REGRESSIONS)
def test_hard_targets_of_an_easy_input(name, dtype):
    X, Y = related_pair(160, 37, 40)
    Y = with_rare_units(Y)
    Y[:, 10] *= 1e-30
    Y[0, 11] = 1e8
    Y[:40, 12] += 1e5
    check_regression(name, X.astype(dtype), Y.astype(dtype))


def test_pls_of_a_wide_input():
    check_regression("pls-pearsonr-components=8", *related_pair(60, 90, 70))


@dtypes
@pytest.mark.parametrize(
    "tokens",
    [
        "r2-cv=3splits-train=0.7",
        "r2-cv=4folds-seed=3-targets=weighted",
        "pearsonr2-cv=4folds-pooled-targets=median",
        "r2-cv=4folds-no_intercept",
    ],
)
def test_strips_of_targets_change_no_statistic(tokens, dtype):
    """Dead columns make X too wide for the quick route, and change no prediction."""
    X, Y = changed_pair("plain", dtype, 120, 35, 401)
    name = f"ridge-lambda=3-{tokens}"
    quick, slow = (details(Z, Y, name) for Z in (X, np.pad(X, [(0, 0), (0, 90)])))
    assert compare(X, Y, name) == quick.score
    for part in ("splits", "targets"):
        np.testing.assert_allclose(quick[part], slow[part], rtol=0, atol=TOLERANCES[dtype])


@pytest.mark.parametrize("columns", [40, 100])
@pytest.mark.parametrize(
    "name", ["ridge", "ridge-r2-cv=3folds-no_intercept", "ridge-r2-scale=train", "cca", "pwcca"]
)
@pytest.mark.filterwarnings("ignore::similis.TrivialScoreWarning")
def test_the_draws_are_the_scores_of_shuffled_rows(name, columns):
    """With two groups of two rows and all others alone, there are four permutations."""
    X, Y = related_pair(70, columns, 64)
    groups = np.r_[0, 0, 1, 1, 2:68]
    swaps = [[0, 1, 2, 3], [1, 0, 2, 3], [0, 1, 3, 2], [1, 0, 3, 2]]
    expected = [compare(X, Y[np.r_[swap, 4:70]], name, groups=groups) for swap in swaps]
    null = similis.permutation_test(X, Y, name, groups=groups).null
    np.testing.assert_allclose(np.sort(null), np.sort(expected), rtol=0, atol=1e-9)


def test_draws_choose_the_penalties_that_they_would_without_the_matrices():
    """Those do not fit into 16 MB. Large groups keep some signal, so the penalties vary."""
    X, Y = related_pair(70, 40, 64)
    order = np.argsort(X[:, 0])
    test = partial(similis.permutation_test, X[order], Y[order], "ridge", permutations=19)
    groups = np.arange(70) // 7
    quick, slow = (test(groups=groups, memory_limit=limit).null for limit in ("1GB", "16MB"))
    assert 0 < np.abs(quick - slow).max() < 1e-12


@dtypes
def test_threads_change_no_bits(dtype):
    X, Y = changed_pair("plain", dtype, 1100, 50, 210)
    names = [*ALIGNMENTS, *(f"{name}-cv=4folds" for name in REGRESSIONS)]
    one, three = (similis.pairwise([X], [Y], names, threads=k).values for k in (1, 3))
    np.testing.assert_array_equal(one, three)


@pytest.mark.parametrize("level", ["baseline", "avx2"])
def test_every_instruction_set(run_python, level):
    if similis.simd_level() in ("baseline", level) or not similis.simd_level().startswith("avx"):
        pytest.skip("the other tests run at this level, or the processor lacks it")
    script = """
        import test_short_cuts as cuts
        for dtype in cuts.TOLERANCES:
            cuts.check_alignments(*cuts.changed_pair("plain", dtype, 200, 45, 52))
            for name in cuts.REGRESSIONS:
                cuts.check_regression(name, *cuts.changed_pair("plain", dtype, 160, 37, 50))
        print(cuts.similis.simd_level())
    """
    assert run_python(script, SIMILIS_SIMD=level).strip() == level
