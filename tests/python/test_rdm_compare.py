"""Comparisons of RDMs against plain implementations, SciPy and rsatoolbox."""

import importlib

import numpy as np
import pytest
import rsatoolbox
import scipy.stats
from scipy.spatial.distance import cdist, pdist, squareform

import oracle
import similis
from conftest import notes
from similis import _core
from similis.rsa import rdm

METHODS = [method.name for method in _core.comparison_methods()]
DISTANCES = ["bures_metric", "euclidean"]


def random_rdms(count, n, seed):
    rng = np.random.default_rng(seed)
    return np.stack([pdist(rng.normal(size=(n, n + 3)), "sqeuclidean") for _ in range(count)])


def cosines(x, y, solve=np.transpose):
    x_norms, y_norms = (np.sqrt(np.einsum("ij,ji->i", z, solve(z))) for z in (x, y))
    return x @ solve(y) / np.outer(x_norms, y_norms)


def centred(x):
    return x - x.mean(axis=1, keepdims=True)


@pytest.mark.parametrize(("k1", "k2", "n"), [(1, 1, 3), (5, 3, 9), (101, 50, 41), (2, 7, 260)])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint8])
def test_cosine_and_correlation(k1, k2, n, dtype):
    x, y = ((random_rdms(k, n, k + seed) * 20 / n).astype(dtype) for seed, k in enumerate((k1, k2)))
    a, b = x.astype(float), y.astype(float)
    for method, expected in (("cosine", cosines(a, b)), ("corr", cosines(centred(a), centred(b)))):
        table = rdm.compare(x, np.asfortranarray(y), method, threads=3)
        np.testing.assert_allclose(table, expected, atol=1e-12)
        np.testing.assert_array_equal(table, rdm.compare(x, y, method, threads=1))


@pytest.mark.parametrize("sigma", ["absent", "vector", "matrix", "singular"])
@pytest.mark.parametrize(
    ("n", "gaps"), [(4, "none"), (45, "none"), (12, "few"), (12, "condition"), (50, "most")]
)
def test_whitening_against_a_dense_v(sigma, n, gaps):
    rng = np.random.default_rng(n)
    root = rng.normal(size=(n, 2 * n))
    sigma_k = {
        "absent": None,
        "vector": rng.uniform(0.2, 5, n),
        "matrix": root @ root.T,
        "singular": np.cov(root - root.mean(axis=0)),
    }[sigma]
    i, j = np.triu_indices(n, 1)
    missing = {
        "none": i < 0,
        "few": rng.random(len(i)) < 0.1,
        "condition": (i == 3) | (j == 3) | (i + j == 9),
        "most": rng.random(len(i)) < 0.6,
    }[gaps]
    contrasts = (np.eye(n)[i] - np.eye(n)[j])[~missing]
    covariance = {"absent": np.eye(n), "vector": np.diag(np.atleast_1d(sigma_k))}.get(
        sigma, sigma_k
    )
    V = (contrasts @ covariance @ contrasts.T) ** 2
    x, y = random_rdms(2, n, 1), random_rdms(3, n, 2)
    a, b = x[:, ~missing], y[:, ~missing]
    x[1, missing] = y[:, missing] = np.nan
    for method, prepare in (("cosine_cov", np.asarray), ("corr_cov", centred)):
        expected = cosines(prepare(a), prepare(b), lambda z: np.linalg.solve(V, z.T))
        np.testing.assert_allclose(rdm.compare(x, y, method, sigma_k), expected, atol=1e-10)


@pytest.mark.parametrize("method", METHODS)
def test_sigma_k_changes_the_score_or_is_said_to_have_no_effect(method):
    x, y = (pdist(points, "sqeuclidean") for points in oracle.related_pair(6, 8, 9))
    with notes() as said:
        weighted = rdm.compare(x, y, method, np.arange(1.0, 7))
    is_ignored = weighted == rdm.compare(x, y, method)
    assert is_ignored == any(f"sigma_k has no effect on {method}" in note for note in said)


@pytest.mark.parametrize("n", [8, 300])
def test_whitened_cosine_is_linear_cka(n):
    X, Y = oracle.related_pair(n, 5, 9)
    x, y = pdist(X, "sqeuclidean"), pdist(Y, "sqeuclidean")
    for sigma_k in (None, np.ones(n), np.eye(n)):
        value = rdm.compare(x, y, "cosine_cov", sigma_k).item()
        assert value == pytest.approx(oracle.cka(X, Y), abs=1e-12)


VALUES = {
    "distinct": lambda rng, m: rng.normal(size=m),
    "categories": lambda rng, m: np.arange(m) * 7 % 3 * rng.choice([-1.0, 1.0], m),
    "some ties": lambda rng, m: rng.normal(size=m).round(3),
    "outliers": lambda rng, m: np.append(1 + 1e-13 * rng.normal(size=m - 2), [1e300, -1e30]),
    "many scales": lambda rng, m: 10 ** rng.uniform(-150, 150, m),
}


@pytest.mark.parametrize("n", [5, 12, 46, 182, 300, 730])
@pytest.mark.parametrize("kind", VALUES)
def test_rank_methods_against_scipy(kind, n):
    rng = np.random.default_rng(n)
    m = n * (n - 1) // 2
    x = VALUES[kind](rng, m)
    ranks = scipy.stats.rankdata(x)
    np.testing.assert_array_equal(rdm.rank_transform(rdm.RDMs(x)).get_vectors()[0], ranks)
    for y in (ranks + m * rng.normal(size=m), (ranks // 2 + rng.integers(0, m, m)) // (m // 3)):
        products = centred(ranks[None]) @ centred(scipy.stats.rankdata(y)[None]).T
        tau_b = scipy.stats.kendalltau(x, y).statistic
        untied = [
            1 - (c * (c - 1.0)).sum() / (m * (m - 1.0))
            for c in (np.unique(z, return_counts=True)[1] for z in (x, y))
        ]
        expected = {
            "spearman": scipy.stats.spearmanr(x, y).statistic,
            "rho-a": 12 * products.item() / (m**3 - m),
            "tau-a": tau_b * np.sqrt(untied[0] * untied[1]),
            "tau-b": tau_b,
            "tau-c": scipy.stats.kendalltau(x, y, variant="c").statistic,
        }
        for method, value in expected.items():
            assert rdm.compare(x, y, method).item() == pytest.approx(value, abs=1e-12), method


@pytest.mark.parametrize(
    ("function", "tolerance"),
    [
        ("compare_cosine", 1e-12),
        ("compare_correlation", 1e-12),
        ("compare_spearman", 1e-12),
        ("compare_rho_a", 1e-12),
        ("compare_kendall_tau", 1e-12),
        ("compare_kendall_tau_a", 1e-12),
        ("compare_cosine_cov_weighted", 1e-12),
        ("compare_correlation_cov_weighted", 1e-12),
        ("compare_bures_similarity", 1e-6),
        ("compare_bures_metric", 1e-6),
        ("compare_neg_riemannian_distance", 1e-5),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_against_rsatoolbox_on_its_own_objects(function, tolerance, seed):
    theirs = getattr(importlib.import_module("rsatoolbox.rdm.compare"), function)
    x, y = (rsatoolbox.rdm.RDMs(random_rdms(k, 6 + 4 * seed, seed + k).round(1)) for k in (2, 4))
    if "riemann" not in function:
        x, y = (
            z.subsample_pattern("index", [0, 1, 2, 3, 5] + [1] * ("bures" not in function))
            for z in (x, y)
        )
    assert getattr(rdm, function)(x, y) == pytest.approx(theirs(x, y), rel=tolerance, abs=tolerance)


@pytest.mark.parametrize(
    ("method", "expected"),
    [("tau-a", 0.6), ("kendall", 0.774597), ("spearman", 0.878310), ("rho_a", 0.771429)],
)
def test_tie_conventions(method, expected):
    value = rdm.compare([1, 2, 3, 4, 5, 6], [0, 0, 0, 1, 1, 1], method)
    assert value.item() == pytest.approx(expected, abs=1e-6)


def test_missing_entries_shift_nothing():
    x, y = [2, np.nan, 5, 1, 4, 3], [np.nan, 1, 5, 2, 4, 3]
    with pytest.raises(ValueError, match="only the second misses that of conditions 0 and 1"):
        rdm.compare(x, y, "corr")
    assert rdm.compare(x, y, "corr", drop_missing=True).item() == pytest.approx(0.982708, abs=1e-6)
    ranks = rdm.rank_transform(rdm.RDMs([0.3, np.nan, 0.1, 0.3, np.nan, 0.9]))
    np.testing.assert_array_equal(ranks.dissimilarities, [[2.5, np.nan, 1, 2.5, np.nan, 4]])


@pytest.mark.parametrize("method", [m for m in METHODS if m not in DISTANCES])
def test_a_degenerate_rdm_affects_only_its_own_cells(method):
    x, y = random_rdms(2, 10, 1), random_rdms(3, 10, 2)
    expected = rdm.compare(x, y, method)
    y[1] = 0 if method.startswith(("cosine", "bures", "neg")) else 0.1
    expected[:, 1] = np.nan if method in ("tau-b", "tau-c", "bures", "neg_riem_dist") else 0
    with pytest.warns(similis.UndefinedWarning, match="RDM 1 of rdm2"):
        np.testing.assert_allclose(rdm.compare(x, y, method), expected, atol=1e-14)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_scale_costs_no_digits(method, scale):
    x, y = random_rdms(2, 7, 1), random_rdms(2, 7, 2)
    table = rdm.compare(x * scale, y * scale, method) / (scale if method in DISTANCES else 1)
    np.testing.assert_allclose(table, rdm.compare(x, y, method), rtol=1e-10)


def test_the_euclidean_distance_leaves_out_gaps_and_takes_a_zero_rdm():
    x, y = random_rdms(3, 7, 1), random_rdms(2, 7, 2)
    x[1] = 0
    expected = cdist(x[:, 1:], y[:, 1:])
    x[:, 0] = y[:, 0] = np.nan
    for scale in (1, 1e-200):
        table = rdm.compare(x * scale, y * scale, "euclidean")
        np.testing.assert_allclose(table / scale, expected, rtol=1e-13)


def test_an_offset_costs_a_correlation_no_digits():
    x, y = random_rdms(2, 30, 1).round(), random_rdms(2, 30, 2)
    for method in ("corr", "corr_cov"):
        np.testing.assert_allclose(
            rdm.compare(x + 1e14, y, method), rdm.compare(x, y, method), atol=1e-13
        )


SIX = np.arange(1.0, 7)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((squareform(random_rdms(1, 10, 0)[0]),) * 2, r"D\[None\]"),
        ((SIX, np.ones(7)), "lies between 6"),
        ((SIX, np.ones(10)), "have 4 and the second 5"),
        ((SIX, [1, 2, np.inf, 4, 5, 6]), "infinite at entry 2"),
        ((SIX * np.nan, SIX * np.nan), "every entry is missing"),
        ((SIX, np.ones((0, 6))), "no RDM"),
        ((SIX, SIX, "spearmen"), "did you mean 'spearman'"),
        ((SIX, SIX, "cosine_cov", np.ones(3)), "4 variances"),
        ((SIX, SIX, "cosine_cov", [1, 1, 0, 1]), "positive"),
        ((SIX, SIX, "cosine_cov", np.tri(4)), "symmetric"),
        ((SIX, SIX, "cosine_cov", np.ones((4, 4))), "every contrast"),
    ],
)
def test_invalid_input(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        rdm.compare(*arguments)


def test_similarities_get_a_message():
    similarities = np.corrcoef(np.random.default_rng(0).normal(size=(10, 20)))
    for given in (similarities, similarities[None]):
        with pytest.warns(UserWarning, match="looks like similarities"):
            rdm.compare(given, given)


def test_cosine_needs_no_more_memory_for_more_rdms(peak_growth):
    setup = """
        from similis.rsa.rdm import compare
        x = np.random.default_rng(0).random((1200, 300 * 299 // 2), dtype='float32')
    """
    shape, growth = peak_growth(setup, "compare(x, x[:10], threads=2).shape[0]")
    assert shape == 1200
    assert growth < 10e6
