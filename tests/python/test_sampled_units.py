"""`cka-hsic=chun`, and soft matching of a part of the units."""

import numpy as np
import pytest
from scipy.optimize import linprog

import similis
from conftest import related_pair
from similis import compare, details


def chun(X, Y, same_units):
    n = len(X)

    def h(A, B):
        a, b = (A * A).sum(1), (B * B).sum(1)
        return ((A.T @ B) ** 2).sum() - a @ b * n / (n - 2) + a.sum() * b.sum() / (n - 1) / (n - 2)

    def c(A, B):
        p = A.shape[1]
        return (h(A, B) - sum(h(A[:, [j]], B[:, [j]]) for j in range(p))) / (p * (p - 1))

    X, Y = (Z - Z.mean(0) for Z in (X.astype(float), Y.astype(float)))
    cross = c(X, Y) if same_units else h(X, Y) / (X.shape[1] * Y.shape[1])
    return cross / np.sqrt(c(X, X) * c(Y, Y))


def test_the_small_example(X, Y):
    A, B = np.hstack([X, X + Y]), np.hstack([Y, X + Y])
    assert compare(A, B, "cka-hsic=chun") == pytest.approx(5.970238, abs=1e-6)
    assert compare(A, B, "cka-hsic=chun-same_units") == pytest.approx(1.091231, abs=1e-6)
    assert compare(A, A.copy(), "cka-hsic=chun-same_units") == pytest.approx(1)


@pytest.mark.parametrize("same_units", [False, True])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("n", "p"), [(1100, 7), (30, 300)])
def test_chun_follows_its_definition(n, p, dtype, same_units):
    X, Y = (Z.astype(dtype) for Z in related_pair(n, p, p if same_units else p + 2))
    X[:, 1] = 3  # a dead unit counts
    name = "cka-hsic=chun" + "-same_units" * same_units
    expected = pytest.approx(chun(X, Y, same_units), rel=1e-10)
    assert compare(X, Y, name) == expected
    assert compare(X.astype(float) * 1e140, Y.astype(float) * 1e-140, name) == expected


def test_chun_stays_near_the_population_as_neurons_are_dropped():
    rng = np.random.default_rng(0)
    shared, first, second = rng.normal(size=(3, 200, 15))
    X, Y = (np.hstack([shared, own]) @ rng.normal(size=(30, 3000)) for own in (first, second))
    population = compare(X, Y, "cka-hsic=song")
    for neurons, most_of_song in [(300, 0.95), (60, 0.7), (20, 0.45)]:
        samples = [np.split(Z, 3000 // neurons, axis=1)[:50] for Z in (X, Y)]
        corrected, plain = similis.pairwise(*samples, ["cka-hsic=chun", "cka-hsic=song"]).values
        assert corrected.mean() == pytest.approx(population, rel=0.05)
        assert plain.mean() < most_of_song * population


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        ("cka-hsic=chun", lambda Y: Y[:, :1], "'Y': .*at least 2 columns"),
        ("cka-hsic=chun", lambda Y: Y * [1, 0, 0, 0], "'Y': .*not positive"),
        ("cka-hsic=chun", lambda Y: np.linalg.qr(Y - Y.mean(0))[0], "'Y': .*not positive"),
        ("cka-hsic=chun", np.ones_like, "'Y': .*is 0"),
        ("cka-hsic=chun-same_units", lambda Y: Y[:, :3], "there are 4 and 3"),
    ],
)
def test_chun_undefined(name, change, reason):
    X, Y = related_pair(40, 4, 4)
    with pytest.warns(similis.UndefinedWarning, match=reason):
        assert np.isnan(compare(X, change(Y), name))


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("cka-hsic=chun-kernel=rbf", "needs kernel=linear"),
        ("cka-hsic=chun-distance=angular", "only its score"),
        ("cka-hsic=chun-batch=8", "cannot go with batch"),
        ("cka-hsic=chun-epsilon=1", "cannot go with epsilon"),
        ("cka-same_units", "goes with hsic=chun"),
        ("hsic-estimator=chun", "cannot be 'chun'"),
        ("soft_matching-mass=0", "mass must be"),
    ],
)
def test_names_that_are_refused(name, reason):
    with pytest.raises(ValueError, match=reason):
        similis.describe(name)


def partial_transport(R, mass):
    p, q = R.shape
    sums = np.vstack([np.kron(np.eye(p), np.ones(q)), np.kron(np.ones(p), np.eye(q))])
    limits = [1 / p] * p + [1 / q] * q
    return -linprog(-R.ravel(), sums, limits, np.ones((1, p * q)), [mass]).fun


@pytest.mark.parametrize("mass", [0.01, 0.25, 1 / 3, 0.999])
@pytest.mark.parametrize(("p", "q"), [(1, 1), (1, 4), (8, 8), (12, 5), (6, 21)])
@pytest.mark.parametrize("sign", [1, -1])
def test_partial_matching_solves_its_linear_program(sign, p, q, mass):
    X, Y = related_pair(30, p, q)
    X, Y = X + 5 * np.arange(30)[:, None] / 30, Y + sign * np.arange(30)[:, None]
    R = np.corrcoef(X.T, Y.T)[:p, p:]
    T = partial_transport(R, mass)
    names = [f"soft_matching-mass={mass}-report={r}" for r in ("total", "mean", "one_minus_cost")]
    values = similis.pairwise([X], [Y], names).values.ravel()
    assert values == pytest.approx([T, T / mass, 1 - mass + T], abs=1e-9)
    plan = details(X, Y, names[0]).plan
    assert (plan.sum(), (plan * R).sum()) == pytest.approx((mass, T), abs=1e-10)
    assert max(p * plan.sum(1).max(), q * plan.sum(0).max()) <= 1 + 1e-12


def test_the_least_and_the_greatest_mass():
    X, Y = related_pair(30, 5, 7)
    best = np.corrcoef(X.T, Y.T)[:5, 5:].max()
    assert compare(X, Y, "soft_matching-mass=1e-300-report=mean") == pytest.approx(best)
    nearly = compare(X, Y, "soft_matching-mass=0.9999999999999999")
    assert nearly == pytest.approx(compare(X, Y, "soft_matching"), abs=1e-12)
    assert similis.describe("soft_matching-mass=1-report=mean").name == "soft_matching"


def test_partial_matching_leaves_out_units_without_a_partner():
    shared, first, second = np.random.default_rng(0).normal(size=(3, 200, 10))
    X, Y = np.hstack([shared, first]), np.hstack([second, shared])
    assert compare(X, Y, "soft_matching") < 0.6
    assert compare(X, Y, "soft_matching-mass=0.5-report=mean") == pytest.approx(1)
