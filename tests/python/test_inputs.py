import pickle

import numpy as np
import pytest
import scipy.sparse
from scipy.spatial.distance import pdist, squareform

import oracle
import similis
from similis.run.options import parse_bytes

CKA = pytest.approx(0.581134, abs=1e-6)


@pytest.mark.parametrize("dtype", [*"bBhHiIlLqQefdg", ">f4", ">i8"])
def test_every_numeric_type(X, Y, dtype):
    assert similis.compare(X.astype(dtype), Y.astype(dtype)) == CKA


def test_booleans_and_the_extremes_of_small_types(X, Y):
    half = np.array([6e-8, -6e-8, 0, 65504, -3.5, 1e-4], dtype=np.float16)
    for values in (X > 2, (X * 40).astype(np.uint8), (X * 42 - 128).astype(np.int8), half):
        assert similis.compare(values, values.astype(float), "cosine-distance=euclidean") == 0


class ArrayOnly:
    def __init__(self, array):
        self.__array__ = array.__array__


class DlpackOnly:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def packed_field(X):
    records = np.zeros(X.shape, dtype=[("pad", "u1"), ("value", "f8")])
    records["value"] = X
    return records["value"]


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
        lambda X: np.repeat(X, 2, axis=1)[:, ::2],
        lambda X: np.broadcast_to(X[:, :, None], (*X.shape, 3)),
        np.ndarray.tolist,
        packed_field,
        ArrayOnly,
        DlpackOnly,
        similis.Representation,
        lambda X: pickle.loads(pickle.dumps(similis.Representation(X))),
    ],
)
def test_every_layout_and_container(X, Y, form):
    assert similis.compare(form(X), Y) == CKA
    assert similis.pairwise([form(X)], [Y]).values.item() == CKA


def test_inputs_are_never_changed():
    X, Y = oracle.related_pair(20, 4, 4)
    before = X.copy()
    Y.flags.writeable = False
    similis.pairwise(
        [X], [Y], [name for f in similis.families() if not f.needs for name in f.examples]
    )
    np.testing.assert_array_equal(X, before)


def test_a_representation_copies_unless_it_borrows(X, Y):
    copied, borrowed = similis.Representation(X), similis.Representation(X, borrow=True)
    X[:] = Y
    assert similis.compare(copied, Y) == CKA
    assert similis.compare(borrowed, Y) == pytest.approx(1)


def test_further_axes():
    maps, target = np.random.default_rng(0).normal(size=(2, 8, 3, 4, 5))

    def score(**options):
        return similis.compare(*(similis.Representation(Z, **options) for Z in (maps, target)))

    assert score() == pytest.approx(oracle.cka(maps.reshape(8, -1), target.reshape(8, -1)))
    pooled = (Z.mean(axis=(2, 3)) for Z in (maps, target))
    assert score(extra_axes="mean", feature_axis=1) == pytest.approx(oracle.cka(*pooled))
    tokens = (Z.reshape(-1, 5) for Z in (maps, target))
    assert score(extra_axes="samples") == pytest.approx(oracle.cka(*tokens))
    with pytest.raises(ValueError, match="feature axis cannot be 0"):
        score(extra_axes="mean", feature_axis=0)


@pytest.mark.parametrize(
    "name",
    [
        "cka",
        "cka-hsic=lange-distance=euclidean",
        "cka-hsic=song-batch=50",
        "cka-kernel=rbf",
        "hsic-kernel=(laplace-sigma=1)-estimator=song",
        "distance_correlation",
        "ensd",
    ],
)
def test_a_precomputed_matrix_stands_for_its_rows(name):
    X, Y = oracle.related_pair(210, 5, 7)
    squares = pdist(X, "sqeuclidean")
    for matrix, kind in ((X @ X.T, "kernel"), (squareform(squares), "rdm"), (squares, "rdm")):
        value = similis.compare(similis.Precomputed(matrix, kind), Y, name)
        assert value == pytest.approx(similis.compare(X, Y, name), rel=1e-10)


def test_any_kernel_can_be_precomputed():
    X, Y = oracle.related_pair(40, 30, 30)
    K, L = (oracle.kernel(Z, "rbf", sigma=0.05).astype(float) for Z in (X, Y))
    value = similis.compare(*(similis.Precomputed(M, "kernel") for M in (K, L)), "cka-hsic=song")
    assert value == pytest.approx(oracle.cka(X, Y, "song", kind="rbf", sigma=0.05), abs=1e-10)


def spoiled(value, dtype=float):
    X = np.ones((6, 2), dtype=dtype)
    X[4, 1] = value
    return X


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (spoiled(np.nan), "'Y' holds NaN at row 4, column 1"),
        (spoiled(np.nan, np.float16), "'Y' holds NaN at row 4, column 1"),
        (spoiled(-np.inf, np.float32), "'Y' holds -inf at row 4, column 1"),
        (spoiled(1e305), "at most 1e290"),
        (np.ones((5, 2)), "'X' is 6 × 2 and input 'Y' is 5 × 2"),
        (np.ones((6, 0)), "'Y' is empty"),
        (np.ones((0, 2, 2)), "'Y' is empty"),
        (np.ones((6, 2), dtype=complex), "real numbers, but is an array of complex128"),
        ("layers.npz", "real numbers, but is str"),
        ({"a": 1}, "real numbers, but is dict"),
        (3.0, "a single number"),
        ([[1, 2], [3]], "'Y' is not an array"),
        (np.ma.masked_invalid(spoiled(np.nan)), "masked"),
        (scipy.sparse.eye(6), "sparse"),
        (similis.Precomputed(np.tri(6), "kernel"), "must be symmetric"),
        (similis.Precomputed(np.eye(6), "rdm"), "diagonal must be 0"),
    ],
)
def test_invalid_input(X, bad, message):
    with pytest.raises(ValueError, match=message):
        similis.compare(X, bad)


@pytest.mark.parametrize("name", ["cka-kernel=max", "cka-prep=center", "euclidean"])
def test_some_measures_need_more_than_an_rdm(X, name):
    with pytest.raises(ValueError, match="'Y' is a precomputed RDM"):
        similis.compare(X, similis.Precomputed(pdist(X), "rdm"), name)


def test_layers_of_one_name_are_told_apart(X):
    with pytest.raises(ValueError, match="'fc' of the second set holds NaN"):
        similis.pairwise({"fc": X}, {"fc": spoiled(np.nan)})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threads": 0}, "threads"),
        ({"precision": "float32"}, "precision"),
        ({"route": "fast"}, "route"),
        ({"memory_limit": "lots"}, "memory limit"),
        ({"memory_limit": -1}, "memory limit"),
        ({"measures": []}, "no measure"),
        ({"layers_b": []}, "empty"),
        ({"layers_b": "layers.npz"}, "similis.load"),
    ],
)
def test_invalid_options(X, options, message):
    with pytest.raises(ValueError, match=message):
        similis.pairwise([X], **options)


@pytest.mark.parametrize(
    ("size", "count"), [("300MB", 3e8), ("1.5 gb", 1.5e9), ("2GiB", 2**31), ("4G", 4e9), (2e9, 2e9)]
)
def test_sizes(size, count):
    assert parse_bytes(size) == count


def test_errors_say_what_to_do_about_a_path_or_a_vector_that_is_no_rdm(X):
    with pytest.raises(ValueError, match=r"similis\.load reads a file"):
        similis.compare("a.npy", X)
    with pytest.raises(ValueError, match="each pair of n samples, but this one has 4"):
        similis.Precomputed([1, 2, 3, 4], "rdm")
