"""The fast paths against the definitions, over shapes, precisions, routes, threads and budgets."""

import functools

import numpy as np
import pytest

import oracle
import similis

KERNELS = {
    "linear": {},
    "(rbf-sigma=0.5)": {"kind": "rbf", "sigma": 0.5},
    "(rbf-threshold=2)": {"kind": "rbf", "threshold": 2},
    "(laplace-threshold=1-median=nonzero)": {"kind": "laplace", "threshold": 1, "nonzero": True},
    "distance": {"kind": "distance"},
    "max": {"kind": "max"},
}
ESTIMATORS = ["gretton", "lange", "song"]
ROUTES = ["features", "samples", "tiles"]
# Around the edges of a vector, a panel, a tile, a block of columns and a strip of them.
SHAPES = [(5, 2, 1), (17, 7, 33), (49, 129, 3), (193, 20, 257), (401, 9, 16), (23, 1100, 600)]


@functools.cache
def case(shape):
    X, Y = (Z.astype(np.float32) for Z in oracle.related_pair(*shape))
    expected = {
        f"cka-kernel={kernel}-hsic={estimator}": oracle.cka(X, Y, estimator, **options)
        for kernel, options in KERNELS.items()
        for estimator in ESTIMATORS
    }
    return X, Y, expected


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-11), (np.float32, 1e-5)])
@pytest.mark.parametrize("shape", SHAPES)
def test_cka(shape, dtype, tolerance, route):
    X, Y, expected = case(shape)
    scores = similis.pairwise([X.astype(dtype)], [Y.astype(dtype)], expected, route=route)
    assert scores.values.ravel() == pytest.approx(list(expected.values()), abs=tolerance)


def test_single_precision_is_used_unless_forbidden():
    X, Y, _ = case(SHAPES[3])
    exact = similis.compare(X.astype(float), Y.astype(float))
    assert similis.compare(X, Y, precision="float64") == exact
    assert similis.compare(X, Y) != exact


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_threads_and_storage_do_not_change_a_bit(dtype):
    X, Y = (Z.astype(dtype) for Z in oracle.related_pair(700, 1300, 40))
    names = [f"cka-kernel={kernel}-hsic=song" for kernel in KERNELS] + ["cka-batch=64"]
    first = similis.pairwise([X], [Y], names, route="tiles", threads=1).values
    for options in (
        {"route": "tiles", "threads": 3},
        {"route": "samples", "threads": 8},
    ):
        np.testing.assert_array_equal(similis.pairwise([X], [Y], names, **options).values, first)


@pytest.mark.parametrize("limit", ["3MB", "8MB", "20MB"])
def test_a_tight_budget_gives_the_same_scores(limit):
    X, Y = oracle.related_pair(450, 700, 600)
    names = ["cka", "cka-kernel=rbf-hsic=song", "cka-prep=zscore", "euclidean", "cka-batch=200"]
    tight = similis.pairwise([X], [Y], names, memory_limit=limit)
    np.testing.assert_allclose(tight.values, similis.pairwise([X], [Y], names).values, rtol=1e-11)


def test_tall_inputs_span_several_chunks_and_strips():
    X, Y = oracle.related_pair(2500, 1030, 12)
    names = [f"hsic-estimator={estimator}" for estimator in ESTIMATORS]
    by_route = [similis.pairwise([X], [Y], names, route=route).values for route in ROUTES]
    A, B = X - X.mean(axis=0), Y - Y.mean(axis=0)
    assert by_route[0][0].item() == pytest.approx(((A.T @ B) ** 2).sum() / 2499**2, rel=1e-12)
    np.testing.assert_allclose(by_route[0], by_route[2], rtol=1e-11)
    np.testing.assert_array_equal(by_route[1], by_route[2])


@pytest.mark.parametrize("route", ROUTES)
def test_a_grid_equals_its_pairs(route):
    layers = [oracle.related_pair(60, 3 + 2 * k, 1, seed=k % 3)[0] for k in range(11)]
    names = ["cka-hsic=song", "cka-kernel=rbf-distance=angular", "hsic-prep=zscore-reverse"]
    for rows, columns in ((layers[:6], layers[4:]), (layers, None)):
        scores = similis.pairwise(rows, columns, names, route=route)
        for name in names:
            expected = [[similis.compare(x, y.copy(), name) for y in columns or rows] for x in rows]
            np.testing.assert_allclose(scores[name], expected, rtol=1e-11, atol=1e-13)


@pytest.mark.parametrize("nonzero", [False, True])
@pytest.mark.parametrize("n", [1100, 1101])
@pytest.mark.parametrize("data", ["continuous", "ties", "two_scales"])
def test_median_of_more_distances_than_are_stored(data, n, nonzero):
    rng = np.random.default_rng(0)
    X = {
        "continuous": rng.normal(size=(n, 3)),
        "ties": rng.integers(0, 2, size=(n, 2)).astype(float),
        "two_scales": rng.normal(size=(n, 2)) * np.where(np.arange(n) % 9, 1, 1e7)[:, None],
    }[data]
    squares = oracle.squared_distances(X)
    sigma = np.sqrt(np.median(squares[squares > 0] if nonzero else squares))
    by_median = f"hsic-kernel=(rbf-median={'nonzero' if nonzero else 'all'})"
    expected = similis.compare(X, X, f"hsic-kernel=(rbf-sigma={sigma})")
    for limit in (None, "2MB"):
        value = similis.compare(X, X, by_median, memory_limit=limit)
        assert value == pytest.approx(expected, rel=1e-9 if data == "two_scales" else 1e-12)


@pytest.mark.parametrize(
    ("n", "cuts"), [(64, [32]), (66, [32]), (67, [32]), (68, [32, 64]), (20, []), (35, [])]
)
@pytest.mark.parametrize("kernel", ["linear", "(rbf-threshold=2)"])
def test_minibatches(n, cuts, kernel):
    X, Y = oracle.related_pair(n, 5, 7)
    expected = oracle.minibatch_cka(X, Y, np.split(np.arange(n), cuts), **KERNELS[kernel])
    value = similis.compare(X, Y, f"cka-kernel={kernel}-hsic=song-batch=32")
    assert value == pytest.approx(expected, abs=1e-12)


def test_a_constant_batch_adds_nothing():
    X, Y = oracle.related_pair(24, 5, 7)
    X[8:16] = 1
    batches = np.split(np.arange(24), 3)
    assert similis.compare(X, Y, "cka-hsic=song-batch=8") == pytest.approx(
        oracle.minibatch_cka(X, Y, batches), abs=1e-12
    )
    assert similis.compare(X, Y, "hsic-estimator=song-batch=8") == pytest.approx(
        float(np.mean([oracle.hsic(X[rows], Y[rows], "song") for rows in batches])), rel=1e-12
    )


@pytest.mark.parametrize("k", [2, 30, 210, 500])
@pytest.mark.parametrize("kernel", KERNELS)
def test_sparse_hsic(kernel, k):
    # Small integers tie, and 256 rows keep their means exact.
    X, Y = np.random.default_rng(0).integers(0, 4, size=(2, 256, 6))
    expected = oracle.sparse_hsic(X, Y, k, **(KERNELS[kernel] or {"kind": "uncentred"}))
    value = similis.compare(X, Y, f"sparse_hsic-kernel={kernel}-topk={k}")
    assert value == pytest.approx(expected, rel=1e-10)


def test_sparse_hsic_that_keeps_everything_is_hsic():
    X, Y = oracle.related_pair(50, 4, 6)
    value = similis.compare(X + 100, Y + 100, "sparse_hsic-topk=50")
    assert value == pytest.approx(similis.compare(X, Y, "hsic"), rel=1e-7)


def test_cosine_of_entries():
    X, Y = oracle.related_pair(300, 520, 270)
    A, B = np.triu(X, 1), np.triu(np.pad(Y, ((0, 0), (0, 250))), 1)
    assert similis.compare(X, Y, "cosine-entries=upper") == pytest.approx(
        (A * B).sum() / np.linalg.norm(A) / np.linalg.norm(B), rel=1e-12
    )
    assert similis.compare(X, X[::-1], "cosine-distance=euclidean") == pytest.approx(
        np.linalg.norm(X - X[::-1]), rel=1e-12
    )


PREPS = {
    "center": lambda Z: Z - Z.mean(axis=0),
    "center_rows": lambda Z: Z - Z.mean(axis=1, keepdims=True),
    "zscore": lambda Z: (Z - Z.mean(axis=0)) / np.where(Z.any(axis=0), Z.std(axis=0), 1),
    "unit_rows": lambda Z: Z / np.linalg.norm(Z, axis=1, keepdims=True).clip(1e-300),
    "unit_columns": lambda Z: Z / np.linalg.norm(Z, axis=0).clip(1e-300),
    "unit_norm": lambda Z: Z / np.linalg.norm(Z),
    "transpose": lambda Z: Z.T,
}


@pytest.mark.parametrize("steps", [*PREPS, "center+transpose+unit_rows", "unit_rows+zscore"])
def test_prep(steps):
    X, Y = oracle.related_pair(1100, 300, 300)
    X[3] = X[:, 5] = 0
    A, B = (functools.reduce(lambda Z, s: PREPS[s](Z), steps.split("+"), Z) for Z in (X, Y))
    value = similis.compare(X, Y, f"cosine-prep={steps}-distance=euclidean")
    assert value == pytest.approx(np.linalg.norm(A - B), rel=1e-12)
