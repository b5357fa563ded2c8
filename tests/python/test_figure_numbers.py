"""The numbers behind figures: weighted maps, Isomap, t-SNE and corrected p-values."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import pdist, squareform
from scipy.stats import false_discovery_control

from similis import _core


def cloud(count, dimensions, seed=0):
    return np.random.default_rng(seed).normal(size=(count, dimensions))


def test_corrections_match_scipy_and_do_not_count_nan():
    p = np.random.default_rng(0).random(40) ** 4
    p[5:8] = p[4]
    with_gaps = np.insert(p, [0, 9], np.nan)
    for kind, expected in {
        "fdr": false_discovery_control(p),
        "bonferroni": np.minimum(40 * p, 1),
        "none": p,
    }.items():
        found = _core.correct_p_values(with_gaps, _core.Correction[kind])
        np.testing.assert_allclose(found, np.insert(expected, [0, 9], np.nan), rtol=1e-14)
    with pytest.raises(ValueError, match="between 0 and 1"):
        _core.correct_p_values(np.array([1.5]), _core.Correction.fdr)


@pytest.mark.parametrize("count", [1, 2, 3, 25])
def test_equal_weights_give_the_plain_map(count):
    distances = squareform(pdist(cloud(count, 4)))
    plain = _core.embed(distances, 2)
    weighted = _core.embed_weighted(distances, np.full((count, count), 7.0), 2)
    np.testing.assert_allclose(pdist(weighted.points), pdist(plain.points), atol=1e-6)
    assert weighted.stress == pytest.approx(plain.stress, abs=1e-9)


def test_a_weighted_map_is_a_minimum_of_the_weighted_stress():
    distances = pdist(cloud(15, 5))
    weights = distances**-4

    def stress(points):
        misses = pdist(points.reshape(-1, 2)) - distances
        return np.sqrt(weights @ misses**2 / (weights @ distances**2))

    found = _core.embed_weighted(squareform(distances), squareform(weights), 2)
    assert found.stress == pytest.approx(stress(found.points), rel=1e-9)
    assert found.stress == pytest.approx(minimize(stress, found.points.ravel()).fun, rel=1e-5)
    assert found.stress < 0.9 * stress(_core.embed(squareform(distances), 2).points)


@pytest.mark.parametrize("unit", [1, 1e-120, 1e120])
def test_a_map_recovers_the_distances_that_are_missing(unit):
    distances = pdist(cloud(30, 2))
    known = np.random.default_rng(1).random(len(distances)) < 0.6
    given = squareform(np.where(known, unit * distances, np.nan))
    found = _core.embed_weighted(given, squareform(known / unit), 2)
    np.testing.assert_allclose(pdist(found.points / unit), distances, atol=1e-6)


def test_weights_that_cannot_make_a_map_are_refused():
    distances = squareform(pdist(cloud(4, 2)))
    for weights, cause in [
        (squareform([1.0, 0, 0, 0, 0, 1]), "linked to the rest"),
        (np.zeros((4, 4)), "linked to the rest"),
        (-np.ones((4, 4)), "finite weights ≥ 0"),
        (np.ones((3, 3)), "4 × 4 weights"),
    ]:
        with pytest.raises(ValueError, match=cause):
            _core.embed_weighted(distances, weights, 2)


@pytest.mark.filterwarnings("ignore")  # scikit-learn's, at groups that it has to link
@pytest.mark.parametrize("gap", [0, 50])
def test_isomap_matches_scikit_learn(gap):
    manifold = pytest.importorskip("sklearn.manifold")
    points = cloud(40, 3)
    points[:15, 0] += gap
    expected = manifold.Isomap(n_neighbors=5, eigen_solver="dense").fit_transform(points)
    found = _core.isomap(squareform(pdist(points)), 2, 5)
    np.testing.assert_allclose(pdist(found), pdist(expected), atol=1e-9)


def test_tsne_is_as_good_as_scikit_learns_by_its_own_divergence():
    manifold = pytest.importorskip("sklearn.manifold")
    from sklearn.manifold._t_sne import _joint_probabilities, _kl_divergence

    points = cloud(45, 6) + 3 * np.repeat(cloud(3, 6, seed=1), 15, axis=0)
    distances = squareform(pdist(points))
    affinities = _joint_probabilities(distances**2, 10, False)
    theirs = manifold.TSNE(perplexity=10, method="exact", random_state=0).fit(points)
    found = _core.tsne(distances, 10)
    divergence, slope = _kl_divergence(found.ravel(), affinities, 1, 45, 2)
    assert divergence < 1.1 * theirs.kl_divergence_
    assert abs(slope).max() < 1e-3
    np.testing.assert_array_equal(found, _core.tsne(distances * 2.0**100, 10))


@pytest.mark.parametrize("count", [3, 4, 12])
def test_maps_of_few_and_of_equal_items_are_finite(count):
    for vector in (pdist(cloud(count, 3)), *np.outer([0, 1], np.ones(count * (count - 1) // 2))):
        assert np.isfinite(_core.tsne(squareform(vector), 30)).all()
        assert np.isfinite(_core.isomap(squareform(vector), 2, 5)).all()
