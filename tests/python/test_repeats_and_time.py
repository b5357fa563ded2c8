"""The values of the shape metrics and of DSA, their searches, and what they are for."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.spatial.distance import cdist, pdist

import similis

pytestmark = pytest.mark.filterwarnings("ignore::similis.MisleadingScoreWarning")
DATA = Path(__file__).parents[1] / "data"
CASES = [
    case
    for case in json.loads((DATA / "newer_cases.json").read_bytes())
    if "shape_metric" in case["name"] or case["name"].startswith("dsa")
]


def padded(X, width):
    return np.pad(X, [(0, 0)] * (X.ndim - 1) + [(0, width - X.shape[-1])])


def plain_gaussian(X, Y, Q, alpha):
    terms = []
    for x, y in zip(padded(X, len(Q)), padded(Y, len(Q)) @ Q, strict=True):
        F, G = ((z - z.mean(0)) / np.sqrt(len(z) - 1) for z in (x, y))
        bures = (F**2).sum() + (G**2).sum() - 2 * np.linalg.norm(F @ G.T, "nuc")
        terms.append(alpha * ((x.mean(0) - y.mean(0)) ** 2).sum() + (2 - alpha) * bures)
    return np.sqrt(np.mean(terms))


def plain_energy(X, Y, Q):
    pairs = zip(padded(X, len(Q)), padded(Y, len(Q)) @ Q, strict=True)
    return np.mean([cdist(x, y).mean() - (pdist(x).mean() + pdist(y).mean()) / 2 for x, y in pairs])


def plain_operator(X, delays, lag, rank):
    reach = (delays - 1) * lag
    H = np.concatenate([X[:, reach - k * lag : X.shape[1] - k * lag] for k in range(delays)], 2)
    U = np.linalg.svd(H.reshape(-1, H.shape[2]), full_matrices=False)[0][:, :rank]
    Z = U.reshape(len(X), -1, rank)
    return np.linalg.lstsq(Z[:, :-1].reshape(-1, rank), Z[:, 1:].reshape(-1, rank))[0].T


def simulate(A, trials, steps, rng):
    X = rng.normal(size=(trials, steps, len(A)))
    for t in range(1, steps):
        X[:, t] = X[:, t - 1] @ A.T + X[:, t] * 0.3
    return X


def turning(angle):
    return 0.95 * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['name']} {case['X']}")
def test_reference_values(case):
    with np.load(DATA / "newer_cases.npz") as arrays:
        found = similis.compare(arrays[case["X"]], arrays[case["Y"]], case["name"])
    assert similis.describe(case["name"]).name == case["name"]
    assert found == pytest.approx(case["value"], abs=case["tolerance"])


@pytest.mark.parametrize(
    ("name", "shape", "expected"),
    [
        ("dsa-delays=2-rank=3-distance=angular", (6, 2), 0.323564),
        ("dsa_wasserstein-delays=2-rank=3", (6, 2), 0.320370),
        ("gaussian_shape_metric-alpha=0.5", (2, 3, 2), 0.579269),
        ("energy_shape_metric-signed_square", (2, 3, 2), -0.660639),
    ],
)
def test_small_values(X, Y, name, shape, expected):
    found = similis.compare(X.reshape(shape), Y.reshape(shape), name)
    assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "shapes",
    [
        ((6, 9, 4), (6, 9, 4)),
        ((5, 3, 6), (5, 8, 2)),
        ((5, 8, 2), (5, 3, 6)),
        ((3, 2, 30), (3, 3, 20)),
        ((1, 70, 3), (1, 5, 3)),
        ((2, 18, 13), (2, 11, 13)),
        ((4, 4, 1), (4, 2, 1)),
    ],
    ids=str,
)
def test_the_rotation_reproduces_the_value_and_none_near_it_is_better(shapes):
    rng = np.random.default_rng(0)
    X, Y = (rng.normal(size=shape) * rng.uniform(0.1, 2, shape[2]) + 1 for shape in shapes)
    for name, plain in [
        ("gaussian_shape_metric-alpha=0.3", lambda Q: plain_gaussian(X, Y, Q, 0.3)),
        ("gaussian_shape_metric-alpha=2", lambda Q: plain_gaussian(X, Y, Q, 2)),
        ("energy_shape_metric-signed_square", lambda Q: plain_energy(X, Y, Q)),
    ]:
        found = similis.details(X, Y, name)
        Q = found.rotation
        np.testing.assert_allclose(Q @ Q.T, np.eye(len(Q)), atol=1e-12)
        assert plain(Q) == pytest.approx(found.score, abs=1e-11)
        left, _, right = np.linalg.svd(Q + 1e-3 * rng.normal(size=(5, *Q.shape)))
        assert min(map(plain, left @ right)) >= found.score - 1e-12
        mean = found.stimuli.mean() if "energy" in name else np.sqrt((found.stimuli**2).mean())
        assert mean == pytest.approx(found.score)


def test_the_details_of_dsa_reproduce_its_value():
    rng = np.random.default_rng(0)
    X, Y = simulate(turning(0.4), 4, 30, rng), rng.normal(size=(3, 25, 3)).cumsum(1)
    for x, y in ((X, Y), (Y, X)):
        found = similis.details(x, y, "dsa-delays=2-lag=3-distance=euclidean")
        A, B, Q = found.x_operator, found.y_operator, found.rotation
        assert np.linalg.norm(A - Q @ B @ Q.T) == pytest.approx(found.score)
    assert abs(B[:4, :4]) == pytest.approx(abs(plain_operator(X, 2, 3, 4)))
    found = similis.details(X, Y, "dsa_wasserstein-delays=3-rank=5-squared")
    a, b = (values @ [1, 1j] for values in (found.x_eigenvalues, found.y_eigenvalues))
    assert np.sort(a) == pytest.approx(np.sort(np.linalg.eigvals(plain_operator(X, 3, 1, 5))))
    assert (found.plan * abs(a[:, None] - b) ** 2).sum() == pytest.approx(found.score)


@pytest.mark.parametrize("name", ["gaussian_shape_metric-alpha=0", "energy_shape_metric", "dsa"])
def test_a_search_is_seeded_and_ignores_the_threads(name):
    X, Y = np.random.default_rng(1).normal(size=(2, 4, 12, 5)) * [[[[1]]], [[[3]]]]
    one, three = (similis.details(X, Y, name, threads=threads) for threads in (1, 3))
    np.testing.assert_array_equal(one.starts, three.starts)
    assert len(one.starts) > 32
    assert one.score == (max if name == "dsa" else min)(one.starts)
    assert not np.array_equal(similis.details(X, Y, name + "-seed=1").starts, one.starts)


def test_a_search_says_if_its_starts_disagree_and_reports_progress():
    X, Y = np.random.default_rng(0).normal(size=(2, 4, 30, 12))
    (caution,) = similis.details(X, Y, "dsa-starts=2").cautions
    assert "only one start" in caution.reason
    assert not similis.details(X[..., :2], Y[..., :2], "dsa").cautions

    def stop(done):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        similis.compare(X, Y, "dsa-starts=100000", progress=stop)


def test_the_gaussian_metric_tells_apart_two_systems_with_equal_means():
    rng = np.random.default_rng(0)
    means = 3 * rng.normal(size=(8, 1, 3))
    rotation = np.linalg.qr(rng.normal(size=(3, 3)))[0]

    def system(spreads):
        noise = rng.normal(size=(8, 200, 3)) * spreads
        return means + noise - noise.mean(axis=1, keepdims=True)

    X, twin, other = system([2, 0.2, 0.2]), system([2, 0.2, 0.2]), system([0.2, 2, 0.2])
    names = ["gaussian_shape_metric-alpha=2", "gaussian_shape_metric", "energy_shape_metric"]
    by_means, *by_noise = similis.pairwise([X], [twin @ rotation, other @ rotation], names).values
    assert by_means.max() < 1e-12
    for ((same, different),) in by_noise:
        assert different > 5 * same
        assert different > 0.3


def test_dsa_tells_apart_two_systems_with_the_same_geometry():
    """They visit the very same states, but one takes four steps at a time."""
    rng = np.random.default_rng(0)
    slow = block_diag(turning(0.2), turning(0.4))
    X = simulate(slow, 10, 61, rng)
    fast = X[:, np.arange(61) * 4 % 61]
    twin = simulate(slow, 7, 80, rng) @ rng.normal(size=(4, 4))
    clouds = (Z.reshape(-1, 4) for Z in (X, fast))
    np.testing.assert_allclose(*map(np.sort, map(pdist, clouds)))
    names = ["dsa-distance=angular", "dsa_wasserstein"]
    for ((same, different),) in similis.pairwise([X], [twin, fast], names).values:
        assert different > 5 * same


@pytest.mark.parametrize(
    ("name", "X", "reason"),
    [
        ("energy_shape_metric", np.ones((3, 1, 2)), "stimulus 0 .* has 1"),
        ("dsa-delays=4-lag=3", np.ones((3, 10, 2)), "at least 11 steps"),
        ("dsa-delays=4000000000-lag=4000000000", np.ones((3, 10, 2)), "a trial needs at least"),
        ("dsa_wasserstein", np.zeros((3, 10, 2)), "no dynamics"),
        ("dsa_wasserstein", np.eye(6).reshape(3, 2, 6), "give a lower rank="),
        ("dsa", np.array([1.0, 0, 0, 0]), "its operator is zero"),
    ],
)
def test_undefined_cases(name, X, reason):
    with pytest.warns(similis.UndefinedWarning, match=reason):
        assert np.isnan(similis.compare(X, np.random.default_rng(0).normal(size=(3, 20, 2)), name))


@pytest.mark.parametrize("name", ["gaussian_shape_metric", "energy_shape_metric", "dsa"])
def test_what_cannot_fit_is_refused_at_once(name):
    X = np.broadcast_to(1.0, (100, 50, 2000))
    with pytest.raises(similis.MemoryLimitError, match="a search over rotations"):
        similis.compare(X, X, name, memory_limit="200MB")


def test_tests_and_intervals_take_whole_stimuli_and_trials():
    rng = np.random.default_rng(0)
    means = 2 * rng.normal(size=(10, 1, 2))
    X, Y = means + rng.normal(size=(10, 3, 2)), means + rng.normal(size=(10, 5, 2))
    name = "gaussian_shape_metric-starts=2"
    test = similis.permutation_test(X[:3], Y[:3], name)
    orders = ([0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0])
    expected = [similis.compare(X[:3], Y[order], name) for order in orders]
    assert np.sort(test.null) == pytest.approx(np.sort(expected))
    assert similis.permutation_test(X, Y, name, permutations=19).p_value == 0.05
    assert len(similis.permutation_test(X[:4], Y[:4], name, groups=[0, 0, 1, 1]).null) == 4
    for measure in (name, "dsa_wasserstein"):
        found = similis.interval(X, Y, measure, resamples=10)
        assert found.low < found.score < found.high
    with pytest.raises(ValueError, match="means nothing"):
        similis.permutation_test(X, Y, "dsa")
    with pytest.raises(ValueError, match="a matrix is only one"):
        similis.interval(X.reshape(-1, 2), X.reshape(-1, 2), "dsa")
    with pytest.raises(ValueError, match="at least 5 stimuli"):
        similis.interval(X[:4], Y[:4], name)


@pytest.mark.filterwarnings("ignore::similis.UndefinedWarning")
def test_identify_knows_the_measures_of_one_trial():
    name = "dsa_wasserstein-delays=1-squared"
    assert similis.identify(lambda X, Y: similis.compare(X, Y, name))[0].name == name
