"""The neighbour search, against sorting whole float64 matrices."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import similis
from conftest import related_pair
from similis import compare, details


def neighbour_lists(X, k, nearness):
    X = X.astype(float)
    if nearness == "euclidean":
        keys = cdist(X, X, "sqeuclidean")
    else:
        keys = -np.einsum("ik,jk->ij", X, X, optimize=False)
        keys = keys * abs(keys) / (X * X).sum(1) if nearness == "cosine" else keys
    np.fill_diagonal(keys, np.inf)
    return np.argsort(keys, axis=1, kind="stable")[:, :k]


def rank_terms(first, second):
    """They depend on the order within both lists."""
    terms = []
    for a, b in zip(first, second, strict=True):
        r, s = np.add(np.nonzero(a[:, None] == b), 1)
        harmonic = (1 / np.arange(1, len(r) + 1)).sum()
        terms.append((2 / ((1 + abs(r - s)) * (r + s))).sum() / max(harmonic, 1))
    return terms


KINDS = {
    "plain": lambda X: X,
    "float32": lambda X: X.astype(np.float32),
    "counts": lambda X: np.abs(X).round().astype(np.int8) + 1,
    "duplicates": lambda X: X[np.arange(len(X)) % 40],
    "offset": lambda X: X + 1e4,
    "clusters": lambda X: X[np.arange(len(X)) % 9] + 1e-4 * X,
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("nearness", ["inner_product", "cosine", "euclidean"])
@pytest.mark.parametrize(("n", "p", "k"), [(50, 3, 49), (450, 6, 7), (610, 200, 10)])
def test_lists_are_those_of_float64_with_ties_by_index(kind, nearness, n, p, k):
    X, Y = map(KINDS[kind], related_pair(n, p, p))
    expected = rank_terms(neighbour_lists(X, k, nearness), neighbour_lists(Y, k, nearness))
    name = f"rank_similarity-topk={k}-neighbors={nearness}"
    for options in ({"threads": 3}, {"threads": 1, "precision": "float64"}):
        np.testing.assert_allclose(details(X, Y, name, **options).samples, expected)


def test_cknna_of_all_neighbours_is_unbiased_cka():
    X, Y = related_pair(30, 8, 50)
    assert compare(X, Y, "cknna-topk=29") == pytest.approx(compare(X, Y, "cka-hsic=song"))


def test_precomputed_distances_give_the_euclidean_lists():
    X, Y = related_pair(60, 5, 9)
    given = [similis.Precomputed(cdist(Z, Z), "rdm") for Z in (X, Y)]
    assert compare(*given, "mutual_knn") == compare(X, Y, "mutual_knn-neighbors=euclidean")


def test_imd_takes_unequal_row_counts_and_its_estimate_is_near():
    X, Y = related_pair(300, 4, 9)[0], related_pair(211, 2, 2)[0]
    found = details(X, Y, "imd")
    graph = np.zeros((300, 300))
    np.put_along_axis(graph, neighbour_lists(X, 5, "euclidean"), 1, axis=1)
    graph = np.maximum(graph, graph.T)
    spectrum = 1 - np.linalg.eigvalsh(graph / np.sqrt(np.outer(*[graph.sum(0)] * 2)))
    trace = np.exp(-np.outer(found.times, spectrum)).mean(1)
    np.testing.assert_allclose(found.x_trace[:200], trace[:200], atol=1e-10)
    estimate = compare(X, Y, "imd-probes=100")
    assert 0 < abs(estimate - found.score) < 100 / np.sqrt(211 * 100)


def test_memory_is_linear_in_the_rows(peak_growth):
    value, growth = peak_growth(
        "X = np.random.default_rng(0).normal(size=(20_000, 8)); Y = X * 2",
        "similis.compare(X, Y, 'mutual_knn')",
    )
    assert value == 1
    assert growth < 40e6
