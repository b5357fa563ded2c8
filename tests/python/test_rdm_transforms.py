"""Transforms, partial RDMs and simulation: against SciPy, NumPy and rsatoolbox."""

import numpy as np
import pytest
import rsatoolbox
from numpy.testing import assert_allclose, assert_array_equal
from rsatoolbox.rdm.combine import from_partials as their_from_partials
from rsatoolbox.rdm.combine import rescale as their_rescale
from rsatoolbox.rdm.pairs import pairs_by_percentile as their_pairs
from scipy.sparse.csgraph import csgraph_from_dense, shortest_path
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata

import similis
from similis import rsa
from similis.rsa.rdm import RDMs
from similis.rsa.simulation import make_dataset, make_design, make_signal


def gapped(rows=3, entries=45, share=0.2):
    rng = np.random.default_rng(0)
    return np.where(rng.random((rows, entries)) < share, np.nan, rng.random((rows, entries)))


@pytest.mark.parametrize("method", ["average", "min", "max", "dense", "ordinal"])
@pytest.mark.parametrize("entries", [1, 45, 435])
def test_ranks_are_scipys(method, entries):
    values = gapped(entries=entries).round(1)
    expected = rankdata(values, method, axis=1, nan_policy="omit")
    assert_array_equal(rsa.rdm.rank_transform(RDMs(values), method).dissimilarities, expected)


@pytest.mark.parametrize(("low", "up"), [(0, 1), (0.1, 0.8), (0.33, 0.34)])
def test_each_rdm_is_stretched_between_its_own_quantiles(low, up):
    values = gapped() * [[1], [10], [100]]
    least, most = np.nanquantile(values, [low, up], axis=1)[..., None]
    found = rsa.rdm.geotopological_transform(RDMs(values), low, up).dissimilarities
    assert_allclose(found, ((values - least) / (most - least)).clip(0, 1), atol=1e-12)


def test_transforms_are_rsatoolboxs_where_it_is_right():
    values = 5 + gapped(1, share=0)
    for call in (
        lambda m: m.minmax_transform,
        lambda m: lambda r: m.geotopological_transform(r, 0.2, 0.7),
    ):
        ours, theirs = (
            call(library.rdm)(library.rdm.RDMs(values.copy())) for library in (rsa, rsatoolbox)
        )
        assert_allclose(ours.dissimilarities, theirs.dissimilarities, atol=1e-12)
        assert ours.dissimilarity_measure == theirs.dissimilarity_measure


def test_geodesics_are_shortest_paths_that_keep_the_closest_pair():
    rdms = RDMs(gapped())
    found = rsa.rdm.geodesic_transform(rdms).dissimilarities
    for row, steps in zip(found, rsa.rdm.minmax_transform(rdms).get_matrices(), strict=True):
        paths = shortest_path(csgraph_from_dense(np.where(steps < 1, steps, np.inf), np.inf))
        assert_allclose(row, squareform(paths + 0 * steps, checks=False), atol=1e-15)
        assert np.nanmin(row) == 0
    with pytest.warns(similis.UndefinedWarning, match="2 pairs of conditions have no path"):
        assert rsa.rdm.geodesic_transform(RDMs([1, 2, 2])).dissimilarities.tolist() == [
            [0, np.inf, np.inf]
        ]


@pytest.mark.parametrize("method", ["evidence", "setsize", "simple"])
def test_rescaling_is_rsatoolboxs(method):
    values = gapped(4, share=0.3) * [[1], [3], [0.5], [2]]
    ours, theirs = (
        rsa.rdm.rescale(RDMs(values), method),
        their_rescale(rsatoolbox.rdm.RDMs(values), method),
    )
    assert_allclose(ours.dissimilarities, theirs.dissimilarities, rtol=1e-10)
    assert_allclose(
        ours.mean("rescalingWeights").dissimilarities,
        theirs.mean("rescalingWeights").dissimilarities,
    )


def test_partials_and_pairs_are_rsatoolboxs():
    parts = [
        rsatoolbox.rdm.RDMs(
            gapped(2, 6, 0) + k, "e", {"task": k}, None, {"conds": np.array(list(names))}
        )
        for k, names in enumerate(["dbca", "aefb"])
    ]
    for listed in (None, list("gfedcba")):
        ours, theirs = rsa.rdm.from_partials(parts, listed), their_from_partials(parts, listed)
        assert_array_equal(ours.dissimilarities, theirs.dissimilarities)
        assert ours.pattern_descriptors["conds"] == list(theirs.pattern_descriptors["conds"])
    rdm = rsatoolbox.rdm.RDMs(gapped(1, share=0), pattern_descriptors={"n": np.arange(10) * 2})
    assert rsa.rdm.pairs_by_percentile(rdm, 20, 70, n=6).equals(their_pairs(rdm, 20, 70, n=6))


def test_a_permutation_survives_the_matching_of_labels():
    rdms = RDMs(gapped(1, share=0), pattern_descriptors={"name": list("abcdefghij")})
    shuffled = rsa.rdm.permute_rdms(rdms, seed=1)
    order = shuffled.pattern_descriptors["index"]
    theirs = rsatoolbox.rdm.rdms.permute_rdms(
        rsatoolbox.rdm.RDMs(rdms.dissimilarities), np.array(order)
    )
    assert_array_equal(shuffled.dissimilarities, theirs.dissimilarities)
    assert rsa.rdm.compare(shuffled, rdms, "corr")[0, 0] < 0.5
    assert rsa.rdm.inverse_permute_rdms(shuffled) == rdms


LINE = rsa.model.ModelFixed("line", pdist([[0, 0], [1, 0], [3, 1], [0, 2]], "sqeuclidean"))


def test_simulated_rdms_are_the_models():
    conditions, runs = make_design(4, 3)
    assert_array_equal([conditions, runs], rsatoolbox.simulation.make_design(4, 3))
    exact = make_dataset(
        LINE, None, conditions, 2, 2, signal=3, noise=0, use_exact_signal=True, seed=0
    )
    assert_allclose(
        rsa.rdm.calc_rdm(exact, descriptor="cond_vec").dissimilarities, 3 * LINE.rdm[[0, 0]]
    )
    assert not np.allclose(exact[0].measurements, exact[1].measurements)
    same = make_dataset(LINE, None, np.eye(4), n_sim=2, noise=0, use_same_signal=True, seed=0)
    assert same[0] == same[1]
    noisy = make_dataset(LINE, None, conditions, 200, 100, noise=4, seed=0)
    found = rsa.rdm.calc_rdm(noisy, "crossnobis", "cond_vec").mean().dissimilarities
    assert_allclose(found, LINE.rdm, atol=0.3)


def test_simulated_covariances_are_those_asked_for():
    channels, trials = np.array([[1, 0.8], [0.8, 4]]), np.eye(4) + 0.5
    data = make_dataset(LINE, None, range(4), 2, 4000, 0, 2, None, channels, trials, seed=0)
    values = np.stack([one.measurements.ravel() for one in data])
    assert_allclose(np.cov(values.T), 2 * np.kron(trials, channels), rtol=0.1, atol=0.25)
    lower = np.linalg.cholesky(channels)
    for factor in (lower, lower.T):
        assert_allclose(
            np.cov(make_signal(np.eye(300), 2, chol_channel=factor, seed=0).T), channels, rtol=0.3
        )


def test_single_draws_follow_their_seed_or_else_numpys_state():
    def draws(**seed):
        rdms = RDMs(gapped(6, share=0))
        return [
            make_signal(np.eye(2), 3, **seed).tolist(),
            rsa.rdm.permute_rdms(rdms, **seed).descriptors["p_inv"].tolist(),
            rsa.inference.bootstrap_sample(rdms, **seed)[2].tolist(),
            [values for _, values in rsa.inference.sets_k_fold(rdms, **seed)[1]],
        ]

    assert draws(seed=3) == draws(seed=3)
    np.random.seed(0)  # noqa: NPY002
    first, second = draws(), draws()
    assert all(a != b for a, b in zip(first, second, strict=True))
    np.random.seed(0)  # noqa: NPY002
    assert draws() == first


def test_a_geometry_that_no_points_have_earns_a_warning():
    with pytest.warns(similis.ScoreWarning, match="no patterns have this geometry"):
        make_dataset(rsa.model.ModelFixed("far", [1, 1, 100]), None, range(3))


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: rsa.rdm.rank_transform(RDMs([1]), "mean"), "way to rank ties"),
        (lambda: rsa.rdm.geotopological_transform(RDMs([1]), 20, 80), "quantiles must rise"),
        (lambda: rsa.rdm.minmax_transform(RDMs([1, 2, np.inf])), "infinite"),
        (lambda: rsa.rdm.rescale([1, 2, 3], "size"), "setsize"),
        (
            lambda: rsa.rdm.from_partials([RDMs([1], pattern_descriptors={"conds": [1, 1]})]),
            "repeats",
        ),
        (lambda: rsa.rdm.from_partials([RDMs([1])], [0, 2], "index"), "all_patterns lacks '1'"),
        (lambda: rsa.rdm.pairs_by_percentile([1, 2, 3], index=7), "0 have index=7"),
        (lambda: make_dataset(LINE, None, range(3)), "4 conditions, but cond_vec 3"),
        (lambda: make_dataset(LINE, None, range(4), 1, use_exact_signal=True), "rank 2"),
        (
            lambda: make_dataset(LINE, None, range(4), 2, noise_cov_channel=[[1, 2], [2, 1]]),
            "negative",
        ),
        (lambda: make_signal([[1, 0], [1, 1]], 5), "not symmetric"),
    ],
)
def test_mistakes(mistake, cause):
    with pytest.raises(ValueError, match=cause):
        mistake()


@pytest.mark.parametrize("kind", ["rank", "sqrt", "positive", "minmax", "geodesic"])
def test_a_transform_takes_an_array(kind):
    transform = getattr(rsa.rdm, f"{kind}_transform")
    assert transform([2, 3, 6]) == transform(rsa.rdm.RDMs([2, 3, 6]))
