"""Ties of the mathematics are ties of the ranks and lists, and nothing else is."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

import similis
from similis import rsa
from similis.rsa import searchlight
from test_neighbours import neighbour_lists, rank_terms

pytestmark = pytest.mark.filterwarnings("ignore::similis.ScoreWarning")


def sparse(shape=(50, 200), seed=0):
    return np.maximum(np.random.default_rng(seed).normal(size=shape) - 1.8, 0)


def counts(shape, seed=0, low=0, high=3):
    return np.random.default_rng(seed).integers(low, high, size=shape).astype(float)


@pytest.mark.parametrize("compare", ["spearman", "kendall"])
@pytest.mark.parametrize("rdm", ["cosine", "correlation", "squared_euclidean"])
@pytest.mark.parametrize(
    "X",
    [sparse(), sparse((300, 400)), counts((60, 30)) + 100, (sparse((40, 20_000)) > 0) * 1.0],
    ids=["sparse", "many rows", "counts", "wide binary"],
)
def test_a_layer_ranks_as_its_multiples_do(X, rdm, compare):
    order = np.random.default_rng(0).permutation(len(X))
    for Z in (X, X[order]):
        scores = similis.pairwise([Z], [3 * Z, Z / 7], f"rsa-rdm={rdm}-compare={compare}")
        np.testing.assert_allclose(scores.values, 1, rtol=0, atol=1e-13)


def exact_cosine_ranks(X):
    products = (X @ X.T).astype(int).tolist()
    keys = [
        Fraction(-products[i][j] * abs(products[i][j]), products[i][i] * products[j][j])
        for i, j in zip(*np.triu_indices(len(X), 1), strict=True)
    ]
    places = {key: place for place, key in enumerate(sorted(set(keys)))}
    return [places[key] for key in keys]


@pytest.mark.parametrize("rdm", ["cosine", "correlation"])
def test_ranks_are_those_of_rational_arithmetic(rdm):
    X, Y = counts((60, 14), 0), counts((60, 14), 1)
    centred = [14 * Z - Z.sum(1, keepdims=True) * (rdm == "correlation") for Z in (X, Y)]
    expected = stats.kendalltau(*map(exact_cosine_ranks, centred)).statistic
    found = similis.compare(X * 0.1, Y, f"rsa-rdm={rdm}-compare=kendall")
    assert found == pytest.approx(expected, abs=1e-13)


@pytest.mark.parametrize("estimate", [rsa.rdm.calc_rdm, rsa.rdm.calc_rdm_unbalanced])
@pytest.mark.parametrize("method", ["euclidean", "correlation", "crossnobis", "poisson"])
@pytest.mark.parametrize("conditions", [12, 70])
def test_estimated_rdms_keep_their_ties(estimate, method, conditions):
    X = counts((3 * conditions, 16), high=2)
    labels = {
        "condition": np.tile(np.arange(conditions), 3),
        "run": np.repeat([0, 1, 2], conditions),
    }
    folds = {"cv_descriptor": "run"} if method == "crossnobis" else {}
    rdms = [
        estimate(rsa.data.Dataset(Z, obs_descriptors=labels), method, "condition", **folds)
        for Z in (X, X[:, ::-1] * (1 if method == "poisson" else 0.7))
    ]
    assert rsa.rdm.compare(*rdms, "tau-b").item() == pytest.approx(1, abs=1e-13)


@pytest.mark.parametrize("method", ["euclidean", "correlation"])
def test_a_searchlight_keeps_its_ties(method):
    data, mask, events = counts((12, 4, 4, 4), high=2), np.ones((4, 4, 4)), np.arange(12)
    model = np.random.default_rng(1).random(66)
    first, second = (
        searchlight.score(data * c, mask, events, model, method=method, compare="tau-a")
        for c in (1, 0.7)
    )
    np.testing.assert_array_equal(first, second)
    centers, spheres = searchlight.get_volume_searchlight(mask, 2, 0.5, True)
    first, second = (
        searchlight.get_searchlight_RDMs(data.reshape(12, -1) * c, centers, spheres, events, method)
        for c in (1, 0.7)
    )
    np.testing.assert_allclose(np.diag(rsa.rdm.compare(first, second, "tau-b")), 1, atol=1e-13)


@pytest.mark.parametrize("nearness", ["inner_product", "cosine", "euclidean"])
@pytest.mark.parametrize(("n", "p", "k"), [(50, 12, 5), (450, 14, 7), (450, 300, 10)])
def test_rescaled_integers_have_the_lists_of_the_integers(nearness, n, p, k):
    X, Y = counts((n, p), 0, -1, 2), counts((n, p), 0, -1, 2)
    Y[:, :3] = 1
    expected = rank_terms(neighbour_lists(X, k, nearness), neighbour_lists(Y, k, nearness))
    name = f"rank_similarity-topk={k}-neighbors={nearness}"
    for options in ({"threads": 3}, {"threads": 1, "precision": "float64"}):
        found = similis.details(X * 0.1, Y / 7, name, **options).samples
        np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize("row", [0, 7])
def test_an_outlier_ties_none_of_the_other_rows(row):
    X, Y = np.random.default_rng(0).normal(size=(2, 40, 6))
    X[row] *= 1e7
    expected = stats.kendalltau(pdist(X), pdist(Y)).statistic
    assert similis.compare(X, Y, "rsa-rdm=euclidean-compare=kendall") == pytest.approx(expected)
    rdm = rsa.rdm.calc_rdm(rsa.data.Dataset(X), "euclidean").dissimilarities[0]
    np.testing.assert_allclose(rdm, pdist(X, "sqeuclidean") / 6, rtol=1e-9)
    X[row] *= 1e13
    others = np.arange(40) != row
    expected = rank_terms(*(neighbour_lists(Z, 5, "euclidean") for Z in (X, Y)))
    found = similis.details(X, Y, "rank_similarity-topk=5-neighbors=euclidean").samples
    np.testing.assert_allclose(found[others], np.array(expected)[others])


def test_given_dissimilarities_are_ranked_to_the_last_digit():
    steps = np.random.default_rng(0).permutation(190)
    crowded = 1 + steps * np.finfo(float).eps
    assert rsa.rdm.compare(crowded, steps, "tau-b").item() == 1


@pytest.mark.parametrize("rdm", ["correlation", "cosine", "euclidean"])
@pytest.mark.parametrize("compare", ["pearson", "spearman"])
def test_equidistant_rows_have_a_constant_rdm(rdm, compare):
    X, Y = np.eye(24) * 0.37, counts((24, 9))
    scores = similis.pairwise([X], [Y], f"rsa-rdm={rdm}-compare={compare}")
    assert np.isnan(scores.values).all()


@pytest.mark.parametrize("columns", [1, 8])
def test_parallel_rows_are_equal_at_length_one(columns):
    rng = np.random.default_rng(0)
    X = np.outer(rng.random(30) + 1, rng.random(columns))
    assert np.isnan(similis.pairwise([X], [counts((30, 9))], "cka-prep=unit_rows").values).all()
