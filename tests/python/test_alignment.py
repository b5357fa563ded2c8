"""Shapes, canonical correlations and matchings: identities, other libraries and details."""

import numpy as np
import ot
import pytest
from scipy import linalg, optimize, spatial

import similis
from conftest import related_pair
from similis import compare, details

SHAPES = [(40, 7, 7), (60, 12, 5), (30, 4, 19), (15, 70, 40), (700, 130, 150)]
shapes = pytest.mark.parametrize("shape", SHAPES, ids=str)


def centred(X):
    return X - X.mean(0)


def unit_correlations(X, Y):
    return np.corrcoef(X.T, Y.T)[: X.shape[1], X.shape[1] :]


@pytest.mark.parametrize("change", [lambda X: X, lambda X: X * 1e10, lambda X: X + 100])
def test_check_values_in_single_precision(X, Y, change):
    X, Y = change(X).astype(np.float32), Y.astype(np.float32)
    assert compare(X, Y, "cca") == pytest.approx(0.778513, abs=1e-6)
    assert compare(X, Y, "procrustes-distance=angular") == pytest.approx(0.700464, abs=1e-6)


@shapes
@pytest.mark.parametrize(
    ("first", "second", "convert"),
    [
        ("procrustes", "rsa-rdm=squared_euclidean-compare=bures", float),
        ("bures_distance", "rsa-rdm=squared_euclidean-compare=bures_metric", np.sqrt),
        ("orthogonal_procrustes_centered_and_normalized", "nbs", lambda s: np.sqrt(2 - 2 * s)),
        ("shape_metric-alpha=0-dim=3", "svcca-dim=3", float),
        ("svcca-var=1", "cca", float),
        ("rsm_norm_difference", "rsa-rdm=euclidean-compare=euclidean", lambda d: d * np.sqrt(2)),
        ("linear_regression", "linear_regression-r2-targets=weighted-reverse", float),
    ],
)
@pytest.mark.filterwarnings("ignore::similis.TrivialScoreWarning")
def test_identities(shape, first, second, convert):
    X, Y = related_pair(*shape)
    assert compare(X, Y, first) == pytest.approx(convert(compare(X, Y, second)), rel=1e-7)


@pytest.mark.parametrize("shape", [s for s in SHAPES if s[0] > s[1]], ids=str)
def test_families_built_on_canonical_correlations(shape):
    X, Y = related_pair(*shape)
    _, p, q = shape
    rho = np.sort(np.cos(linalg.subspace_angles(centred(X), centred(Y))))[::-1]
    np.testing.assert_allclose(details(X, Y, "cca").correlations, rho, atol=1e-9)
    assert compare(X, Y, "cca") == pytest.approx(rho.mean())
    assert compare(X, Y, "shape_metric-alpha=0") == pytest.approx(rho.sum() / np.sqrt(p * q))
    assert compare(X, Y, "gulp-squared") == pytest.approx(p + q - 2 * rho @ rho)
    overlap = compare(X, Y, "eigenspace_overlap_score-prep=center")
    assert overlap == pytest.approx(rho @ rho / max(p, q))
    weighted = details(X, Y, "pwcca")
    assert weighted.score == pytest.approx(weighted.weights @ rho)


def test_procrustes_against_scipy():
    X, Y = related_pair(50, 8, 8)
    disparity = spatial.procrustes(X, Y)[2]
    assert compare(X, Y, "procrustes-distance=one_minus_squared_score") == pytest.approx(disparity)
    rotation = linalg.orthogonal_procrustes(centred(X), centred(Y))[0]
    np.testing.assert_allclose(details(X, Y, "procrustes").rotation, rotation, atol=1e-9)


@shapes
def test_the_rotation_attains_the_score(shape):
    X, Y = map(centred, related_pair(*shape))
    found = details(X, Y, "procrustes")
    assert np.vdot(X @ found.rotation, Y) / linalg.norm(X) / linalg.norm(Y) == pytest.approx(
        found.score
    )
    np.testing.assert_allclose(linalg.svdvals(found.rotation), 1)


@shapes
@pytest.mark.parametrize("ties", [False, True])
def test_assignment_against_scipy_and_transport_against_pot(shape, ties):
    X, Y = related_pair(*shape)
    if ties:
        X, Y = (
            np.sign(X - np.median(X, 0))[:, np.arange(X.shape[1]) // 2],
            np.sign(Y - np.median(Y, 0)),
        )
    R = unit_correlations(X, Y)
    best = R[optimize.linear_sum_assignment(R, maximize=True)].mean()
    found = details(X, Y, "hard_correlation_match")
    matched = np.flatnonzero(found.matching >= 0)
    assert found.score == pytest.approx(best, abs=1e-10)
    assert R[matched, found.matching[matched]].mean() == pytest.approx(best, abs=1e-10)

    C = centred(X).T @ centred(Y)
    total = C[optimize.linear_sum_assignment(C, maximize=True)].sum()
    sizes = linalg.norm(centred(X)) * linalg.norm(centred(Y))
    assert compare(X, Y, "permutation_metric") == pytest.approx(total / sizes, abs=1e-10)

    soft = details(X, Y, "soft_matching")
    assert soft.score == pytest.approx(1 - ot.emd2([], [], 1 - R), abs=1e-10)
    np.testing.assert_allclose(soft.plan.sum(1), 1 / len(R))
    assert np.vdot(soft.plan, R) == pytest.approx(soft.score)
    both_ways = compare(X, Y, "best_unit-pearsonr") + compare(Y, X, "best_unit-pearsonr")
    assert compare(X, Y, "soft_correlation_match") == pytest.approx(both_ways / 2)


@pytest.mark.parametrize(
    "name",
    ["procrustes", "shape_metric-alpha=0.3", "shape_metric-alpha=0", "cca", "permutation_metric"],
)
def test_a_tiny_angle_keeps_its_digits(name):
    X, noise = related_pair(50, 6, 6)
    angles = [compare(X, X + size * noise, f"{name}-distance=angular") for size in (1e-5, 1e-10)]
    assert angles[1] == pytest.approx(angles[0] * 1e-5, rel=1e-3)


def test_dead_and_duplicated_columns_add_no_correlation():
    X, Y = related_pair(40, 5, 7)
    padded = np.hstack([X, X[:, :2] * 3, np.full((40, 2), 1e6 + 0.1)])
    for name in ("cca", "gulp", "shape_metric-alpha=0", "linear_regression-r2"):
        assert compare(padded, Y, name) == pytest.approx(compare(X, Y, name))


def test_an_ill_conditioned_input_keeps_its_small_directions():
    X, Y = related_pair(80, 10, 10)
    mixing = np.linalg.qr(Y[:10])[0]
    squeezed = centred(X) * np.logspace(0, -9, 10) @ mixing
    assert compare(squeezed, Y, "cca") == pytest.approx(compare(X, Y, "cca"), abs=1e-6)


@pytest.mark.parametrize(
    "name", ["cca", "svcca-var=1", "shape_metric-alpha=0", "linear_regression", "max_match"]
)
def test_a_match_that_the_rank_forces_is_pointed_out(name):
    X, Y = np.random.default_rng(0).normal(size=(2, 10, 50))
    with pytest.warns(similis.TrivialScoreWarning, match="any data of that rank"):
        assert compare(X, Y, name) == pytest.approx(1)
    with pytest.warns(similis.TrivialScoreWarning, match="1 of 1 scores are trivial"):
        assert len(similis.pairwise([X], [Y], name).cautions) == 1


def test_details_name_their_parts(X, Y):
    found = details(X, Y, "cca")
    assert "correlations (2,): the canonical correlations" in repr(found)
    with pytest.raises(AttributeError, match=r"no 'rotation'; it has \['correlations'"):
        _ = found.rotation
    with pytest.warns(similis.UndefinedWarning):
        assert details(X * 0, Y, "cca").parts == {}
