"""`tsi`, `qsi`, `information_imbalance` and `rtd_lite`, against their definitions."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist, squareform
from scipy.stats import rankdata

import similis
from conftest import related_pair
from similis import Precomputed, compare, details
from test_neighbours import neighbour_lists

DATA = Path(__file__).parents[1] / "data"
FAMILIES = ("tsi", "qsi", "information_imbalance", "rtd_lite")
CASES = [
    case
    for case in json.loads((DATA / "newer_cases.json").read_text(encoding="utf-8"))
    if case["name"].startswith((*FAMILIES, "cka", "soft_matching"))
]
KINDS = {
    "continuous": lambda Z: Z,
    "integers": lambda Z: np.round(Z / 2),
    "repeated": lambda Z: Z[np.arange(len(Z)) // 2],
}
ignore_cautions = pytest.mark.filterwarnings("ignore::similis.MisleadingScoreWarning")


def squares(Z):
    return cdist(Z, Z, "sqeuclidean")


def cached_and_streamed(X, Y, name):
    """A grid caches a table of each input, and a single pair holds none."""
    return [similis.pairwise([X, Y], [Y, X], name).values[0, 0, 0], compare(X, Y, name)]


@ignore_cautions
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_recorded_values(case):
    with np.load(DATA / "newer_cases.npz") as arrays:
        value = compare(arrays[case["X"]], arrays[case["Y"]], case["name"])
    assert value == pytest.approx(case["value"], abs=case["tolerance"])
    assert similis.describe(case["name"]).name == case["name"]


def test_the_small_example(X, Y):
    names = ["soft_matching-mass=0.75", *FAMILIES]
    expected = [0.576649, 0.5, 0.466667, 0.722222, 0.356322]
    assert similis.pairwise([X], [Y], names).values.ravel() == pytest.approx(expected, abs=1e-6)


def triplet_terms(D, E):
    terms = []
    for i, rows in enumerate(zip(D, E, strict=True)):
        d, e = (np.sign(row[:, None] - row) for row in np.delete(rows, i, axis=1))
        terms.append((d == e)[np.triu_indices(len(d), 1)].mean())
    return np.array(terms)


def quadruplet_index(D, E):
    rows = np.array(list(itertools.permutations(range(len(D)), 4))).T
    d, e = (np.sign(M[rows[0], rows[1]] - M[rows[2], rows[3]]) for M in (D, E))
    return (d == e).mean()


@pytest.mark.parametrize("n", [3, 48, 49, 200])
@pytest.mark.parametrize("kind", KINDS)
def test_tsi_counts_triplets(kind, n):
    X, Y = related_pair(n, 40, 3)
    X, Y = KINDS[kind](X), KINDS[kind](Y[::-1])[::-1]
    terms = triplet_terms(squares(X), squares(Y))
    assert cached_and_streamed(X / 10, Y, "tsi") == pytest.approx([terms.mean()] * 2, abs=1e-14)
    found = details(X, Y, "tsi")
    np.testing.assert_allclose(found.samples, terms, atol=1e-14)
    assert (found.shares[:2].sum(), found.shares.sum()) == pytest.approx((found.score, 1))


@pytest.mark.parametrize("n", [4, 13])
@pytest.mark.parametrize("kind", KINDS)
def test_qsi_counts_quadruplets(kind, n):
    X, Y = map(KINDS[kind], related_pair(n, 5, 3))
    expected = quadruplet_index(squares(X), squares(Y))
    assert cached_and_streamed(X / 10, Y, "qsi") == pytest.approx([expected] * 2, abs=1e-14)


def poisson(Z):
    return cdist(*[(Z + 0.1) / 1.1] * 2, lambda a, b: np.mean((a - b) * np.log(a / b)))


@pytest.mark.parametrize("rdm", ["cosine", "correlation", "poisson"])
def test_the_indices_take_any_rdm(rdm):
    X, Y = map(abs, related_pair(11, 6, 5))
    D, E = (poisson(Z) if rdm == "poisson" else cdist(Z, Z, rdm) for Z in (X, Y))
    expected = pytest.approx([triplet_terms(D, E).mean(), quadruplet_index(D, E)], abs=1e-14)
    names = [f"tsi-rdm={rdm}", f"qsi-rdm={rdm}"]
    assert similis.pairwise([X], [Y], names).values.ravel() == expected
    negative = Precomputed(squareform(squareform(E, checks=False) - np.median(E)), kind="rdm")
    assert similis.pairwise([X], [negative], names).values.ravel() == expected


def test_rdms_of_one_order_have_one_name():
    assert similis.describe("tsi-rdm=gaussian").name == "tsi"
    assert similis.describe("qsi-rdm=mahalanobis").name == "qsi"


def imbalance_terms(X, Y, k, nearness):
    n = len(X)
    ranks = np.argsort(neighbour_lists(Y, n, nearness), axis=1) + 1
    return 2 / n * np.take_along_axis(ranks, neighbour_lists(X, k, nearness), 1).mean(axis=1)


@ignore_cautions
@pytest.mark.parametrize(("n", "k"), [(4, 3), (49, 1), (230, 20)])
@pytest.mark.parametrize("nearness", ["euclidean", "cosine", "inner_product"])
@pytest.mark.parametrize("kind", KINDS)
def test_imbalance_ranks_the_neighbours(kind, nearness, n, k):
    X, Y = (KINDS[kind](Z + 4) for Z in related_pair(n, 5, 33))
    name = f"information_imbalance-topk={k}-neighbors={nearness}"
    terms = imbalance_terms(X, Y, k, nearness)
    assert cached_and_streamed(X, Y / 10, name) == pytest.approx([terms.mean()] * 2, abs=1e-13)
    np.testing.assert_allclose(details(X, Y, name).samples, terms, atol=1e-13)
    assert compare(Y, Y.copy(), name) == pytest.approx((k + 1) / n)


def test_imbalance_sees_which_input_holds_more():
    X = np.random.default_rng(0).normal(size=(400, 3))
    assert compare(X, X[:, :1], "information_imbalance") < 0.3
    assert compare(X, X[:, :1], "information_imbalance-reverse") > 0.5


def test_imbalance_warns_when_ties_decide():
    X, Y = np.random.default_rng(0).integers(0, 2, (2, 300, 1))
    with pytest.warns(similis.MisleadingScoreWarning, match="many rows tie"):
        compare(X, Y, "information_imbalance")


@pytest.mark.parametrize("name", ["information_imbalance-topk=2", "mutual_knn-topk=3"])
def test_negative_entries_of_an_rdm_keep_their_order(name):
    X, Y = related_pair(30, 4, 4)
    D, E = squares(X), squares(Y)
    lowered = [Precomputed(M - 50 * (1 - np.eye(30)), kind="rdm") for M in (D, E)]
    assert compare(*lowered, name) == compare(X, Y, f"{name}-neighbors=euclidean")


def tree_length(D):
    """Prim's method."""
    nearest, left, total = D[0].copy(), np.arange(len(D)) > 0, 0
    while left.any():
        i = np.flatnonzero(left)[nearest[left].argmin()]
        total, left[i], nearest = total + nearest[i], False, np.minimum(nearest, D[i])
    return total


@pytest.mark.parametrize(("n", "quantile"), [(6, 1), (50, 0.37), (200, 0.9), (420, 0.2)])
@pytest.mark.parametrize("kind", [*KINDS, "line"])
def test_rtd_lite_compares_spanning_trees(kind, n, quantile):
    X, Y = map(KINDS.get(kind, lambda Z: Z[:, :1]), related_pair(n, 120, 3))
    D, E = (M / np.quantile(M, quantile) for M in (cdist(X, X), cdist(Y, Y)))
    M = np.minimum(D, E)
    expected = [tree_length(D) - tree_length(M), tree_length(E) - tree_length(M)]
    name = f"rtd_lite-quantile={quantile}"
    found = details(X, Y, name)
    assert found.divergences == pytest.approx(expected, abs=1e-9)
    assert M[tuple(found.edges.T)] == pytest.approx(found.lengths[2], abs=1e-10)
    assert found.score == pytest.approx(np.mean(expected), abs=1e-9)
    assert compare(X, Y, name, memory_limit="1.5MB") == found.score
    kernel = Precomputed(X @ X.T, kind="kernel")
    assert compare(kernel, Y, f"{name}-directed") == pytest.approx(expected[0], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "layer", "reason"),
    [
        ("tsi", np.eye(2), "at least 3 rows"),
        ("qsi", np.eye(3), "at least 4 rows"),
        ("tsi-rdm=cosine", np.eye(5, 3), "'Y': row 3 is zero"),
        ("information_imbalance-topk=5", np.eye(5), "at least 6 rows"),
        ("information_imbalance", np.ones((5, 2)), "'Y': all its rows are equal"),
        ("information_imbalance-neighbors=cosine", np.eye(5, 3), "'Y': .*row 3"),
        ("rtd_lite", np.eye(40, 1), "'Y': the 0.9 quantile"),
    ],
)
def test_undefined(name, layer, reason):
    with pytest.warns(similis.UndefinedWarning, match=reason):
        assert np.isnan(compare(related_pair(len(layer), 3, 1)[0], layer, name))


@ignore_cautions
@pytest.mark.parametrize("kind", ["continuous", "integers"])
@pytest.mark.parametrize(
    "name", [*FAMILIES, "rsa-compare=kendall-rdm=euclidean", "cka-hsic=chun-same_units"]
)
def test_a_null_holds_the_score_of_every_order(name, kind):
    signal = np.outer([0, 5, 2, 9, 4], [1, 2, 1])
    X, Y = (KINDS[kind](Z + signal) for Z in np.random.default_rng(1).normal(size=(2, 5, 3)))
    expected = [compare(X, Y[list(order)], name) for order in itertools.permutations(range(5))]
    null = similis.permutation_test(X, Y, name).null
    np.testing.assert_allclose(np.sort(null), np.sort(expected), atol=1e-9)


@pytest.mark.parametrize("name", ["tsi", "information_imbalance", "rtd_lite"])
def test_no_table_of_all_pairs_is_needed_and_threads_change_nothing(name):
    X, Y = related_pair(1100, 4, 3)
    assert compare(X, Y, name, memory_limit="2MB") == compare(X, Y, name, threads=3)


def test_qsi_is_refused_at_once_if_it_cannot_fit():
    with pytest.raises(similis.MemoryLimitError, match="qsi, by whole RDMs"):
        compare(*np.zeros((2, 20_000, 1)), "qsi", memory_limit="1GB")


@pytest.mark.parametrize(
    "name",
    [
        "tsi-rdm=cosine",
        "qsi",
        "information_imbalance-reverse",
        "rtd_lite",
        "cka-hsic=chun-same_units",
        "soft_matching-mass=0.5",
    ],
)
@pytest.mark.filterwarnings("ignore::similis.ScoreWarning")
def test_identify_knows_them(name):
    found = similis.identify(lambda X, Y: compare(X, Y, name))
    assert found[0].name == similis.describe(name).name


def test_ranks_take_twenty_bytes_an_entry():
    X, Y = related_pair(900, 4, 4)
    x, y = (rankdata(squareform(squares(Z))) for Z in (X, Y))
    name = "rsa-rdm=euclidean-compare=spearman"
    value = compare(X, Y, name, memory_limit=22 * len(x))
    assert value == pytest.approx(np.corrcoef(x, y)[0, 1], abs=1e-12)
