"""Inputs on which other tools overflow, cancel, clip or give up."""

import numpy as np
import pytest

import oracle
import similis

ROUTES = ["features", "samples", "tiles"]
ESTIMATORS = ["gretton", "lange", "song"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cka", 0.581134),
        ("cka-hsic=song", 0.562722),
        ("cka-hsic=lange", 0.524752),
        ("cka-kernel=(rbf-sigma=1)", 0.985885),
        ("cka-kernel=(rbf-sigma=2)", 0.849482),
        ("cka-kernel=(rbf-sigma=1000)", 0.581136),
        ("cka-kernel=(rbf-sigma=1e300)", 0.581134),
        ("cka-kernel=(rbf-sigma=1e-300)", 1),
        ("cka-kernel=rbf", 0.732521),
        ("hsic", 15.822222),
        ("hsic-estimator=song", 9.3),
        ("hsic-divisor=n_squared", 15.822222 * 25 / 36),
        ("hsic-divisor=n_squared_minus_one", 15.822222 * 25 / 35),
        ("wreath_cka", 0.640363),
        ("distance_correlation", 0.904092),
        ("ensd", 1.080219),
        ("euclidean", 39.560081),
        ("cka-distance=one_minus_squared_score", 1 - 0.581134**2),
        ("cka-chord_score", 1 - np.sqrt(2 - 2 * 0.581134) / 2),
    ],
)
def test_check_values(X, Y, name, expected):
    assert similis.compare(X, Y, name) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("dtype", "scale", "offset"),
    [
        (np.float32, 1e10, 0),
        (np.float32, 1e-30, 0),
        (np.float32, 1, 100),
        (np.float32, 1, 1e7),
        (np.float64, 1e250, 0),
        (np.float64, 1e-300, 0),
        (np.float64, 1, 1e15),
    ],
)
def test_scale_and_offset(X, Y, dtype, scale, offset, route):
    names = ["cka", "cka-hsic=song", "cka-kernel=rbf", "distance_correlation", "ensd"]
    moved = (X * scale + offset).astype(dtype)
    scores = similis.pairwise([moved], [Y.astype(dtype)], names, route=route)
    expected = [0.581134, 0.562722, 0.732521, 0.904092, 1.080219]
    assert scores.values.ravel() == pytest.approx(expected, abs=2e-6)


def test_a_true_negative_is_kept(X, Y):
    shifted = Y[[4, 5, 0, 1, 2, 3]]
    assert similis.compare(X, shifted, "cka-hsic=song") == pytest.approx(-0.504567, abs=1e-6)
    with pytest.warns(similis.UndefinedWarning, match="no logarithm"):
        assert np.isnan(similis.compare(X, shifted, "cka-hsic=song-score-negative_log"))


@pytest.mark.parametrize(
    ("rows", "name", "needed"),
    [(3, "cka-hsic=song", 4), (1, "cka", 2), (3, "hsic-divisor=n_over_n_minus_three", 4)],
)
def test_too_few_rows(X, Y, rows, name, needed):
    with pytest.warns(similis.UndefinedWarning, match=f"at least {needed} rows"):
        assert np.isnan(similis.compare(X[:rows], Y[:rows], name))


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_dead_layer_spoils_only_its_own_cells(X, Y, dtype, route):
    layers = {"live": X, "dead": np.zeros((6, 3)), "spike": np.eye(6, 1)}
    layers = {name: layer.astype(dtype) for name, layer in layers.items()}
    names = ["cka", "cka-hsic=song", "hsic", "distance_correlation"]
    with pytest.warns(similis.UndefinedWarning, match="3 of 12") as caught:
        scores = similis.pairwise(layers, {"y": Y.astype(dtype)}, names, route=route)
    assert len(caught) == 1
    np.testing.assert_allclose(scores["cka"].ravel(), [0.581134, np.nan, 0.073524], atol=1e-6)
    np.testing.assert_allclose(scores[names[1]].ravel(), [0.562722, np.nan, np.nan], atol=1e-6)
    assert scores["hsic"][1, 0] == scores["distance_correlation"][1, 0] == 0
    assert [remark.row for remark in scores.undefined] == ["dead", "dead", "spike"]
    assert all(f"'{remark.row}'" in remark.reason for remark in scores.undefined)


@pytest.mark.parametrize("kernel", ["linear", "rbf", "(laplace-sigma=0.001)", "distance"])
@pytest.mark.parametrize("n", [5, 250])
def test_equidistant_rows_have_no_unbiased_score(kernel, n):
    Y = oracle.related_pair(n, 3, 3)[0]
    with pytest.warns(similis.UndefinedWarning, match="'X'.*equally far apart"):
        similis.compare(np.eye(n) * 0.7, Y, f"cka-kernel={kernel}-hsic=song")


def test_a_zero_median_width():
    X, Y = oracle.related_pair(12, 3, 3)
    X[:10] = X[0]
    with pytest.warns(similis.UndefinedWarning, match="'X'.*median=nonzero"):
        assert np.isnan(similis.compare(X, Y, "cka-kernel=rbf"))
    with pytest.warns(similis.UndefinedWarning, match="'Y'.*batch that starts at row 0"):
        similis.compare(Y, X[[0, 1, 2, 3, 4, 10] * 2], "cka-kernel=rbf-batch=6")
    expected = oracle.cka(X, Y, kind="rbf", threshold=1, nonzero=True)
    assert similis.compare(X, Y, "cka-kernel=(rbf-median=nonzero)") == pytest.approx(expected)
    assert similis.compare(np.ones((12, 2)), Y, "hsic-kernel=rbf") == 0


def test_bias_earns_a_caution():
    X, Y = np.random.default_rng(0).normal(size=(2, 20, 500))
    scores = similis.pairwise([X], [X, Y], ["cka", "cka-hsic=song"])
    assert scores["cka"][0, 1] > 0.95
    assert abs(scores["cka-hsic=song"][0, 1]) < 0.15
    (caution,) = scores.cautions
    assert (caution.measure, caution.column) == (scores.measures[0], "1")
    assert "hsic=song" in caution.reason


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("kind", ["rbf", "laplace"])
@pytest.mark.parametrize("sigma", [0.006, 0.05, 0.2, 30, 1000])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-9), (np.float32, 1e-5)])
def test_very_narrow_and_very_wide_kernels(estimator, kind, sigma, dtype, tolerance):
    X = oracle.related_pair(70, 40, 1)[0].astype(dtype)
    Y = (X + 0.002 * np.random.default_rng(1).normal(size=X.shape)).astype(dtype)
    value = similis.compare(X, Y, f"cka-kernel=({kind}-sigma={sigma})-hsic={estimator}")
    assert value == pytest.approx(
        oracle.cka(X, Y, estimator, kind=kind, sigma=sigma), abs=tolerance
    )


def test_hsic_of_a_narrow_kernel_keeps_its_scale():
    X = oracle.related_pair(30, 40, 1)[0]
    expected = float(oracle.hsic(X, X, "song", kind="rbf", sigma=0.022))
    assert 0 < expected < 1e-100
    value = similis.compare(X, X, "hsic-kernel=(rbf-sigma=0.022)-estimator=song")
    assert value == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(("dtype", "noise"), [(np.float64, 1e-9), (np.float32, 1e-4)])
def test_small_angles_keep_their_digits(route, estimator, kernel, dtype, noise):
    X = oracle.related_pair(210, 6, 1)[0].astype(dtype)
    Y = (X + noise * np.random.default_rng(1).normal(size=X.shape)).astype(dtype)
    name = f"cka-kernel={kernel}-hsic={estimator}-distance=angular"
    expected = oracle.cka_angle(X, Y, estimator, kind=kernel, threshold=1)
    assert similis.compare(X, Y, name, route=route) == pytest.approx(expected, rel=1e-6, abs=0)
    assert similis.compare(X, X.copy(), name, route=route) < 1e-14


@pytest.mark.parametrize("route", ROUTES)
def test_small_distances_keep_their_digits(route):
    X = oracle.related_pair(210, 6, 1)[0]
    Y = X + 1e-8 * np.random.default_rng(1).normal(size=X.shape)
    difference = oracle.kernel(X, "uncentred") - oracle.kernel(Y, "uncentred")
    assert similis.compare(X, Y, "euclidean", route=route) == pytest.approx(
        float(np.sqrt((difference**2).sum())), rel=1e-6
    )
    assert similis.compare(X, Y, "cosine-distance=euclidean") == pytest.approx(
        np.linalg.norm(X - Y), rel=1e-6
    )
    assert similis.compare(X, X.copy(), "cka-batch=50-distance=angular", route=route) < 1e-14


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-9), (np.float32, 1e-5)])
def test_an_outlier_does_not_cancel_the_unbiased_score(route, dtype, tolerance):
    X, Y = (Z.astype(dtype) for Z in oracle.related_pair(60, 5, 4))
    X[7] *= 1e6
    value = similis.compare(X, Y, "cka-hsic=song", route=route)
    assert value == pytest.approx(oracle.cka(X, Y, "song"), abs=tolerance)


@pytest.mark.parametrize("kind", ["rbf", "laplace"])
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-10), (np.float32, 1e-5)])
def test_tight_clusters_far_apart(kind, dtype, tolerance):
    X, Y = oracle.related_pair(90, 8, 8)
    X, Y = ((Z + 3000 * (np.arange(90) % 3)[:, None]).astype(dtype) for Z in (X, Y))
    value = similis.compare(X, Y, f"cka-kernel=({kind}-sigma=0.5)-hsic=song")
    assert value == pytest.approx(oracle.cka(X, Y, "song", kind=kind, sigma=0.5), abs=tolerance)


def test_a_value_beyond_float64_is_undefined(X, Y):
    with pytest.warns(similis.UndefinedWarning, match="range of float64"):
        assert np.isnan(similis.compare(X * 1e200, Y * 1e200, "hsic"))
