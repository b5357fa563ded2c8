"""Sign flips against their definitions and against MNE, and the error rate without an effect."""

import itertools

import nibabel
import numpy as np
import pytest
from scipy import ndimage, sparse, stats

import similis
from similis.rsa.group import sign_flip_test

CORRECTIONS = ["max", "cluster", "tfce"]


def smooth_maps(subjects, shape, seed=0, effect=1.0):
    noise = np.random.default_rng(seed).normal(size=(subjects, *shape))
    maps = ndimage.gaussian_filter(noise, (0, *[1] * len(shape)), mode="wrap")
    maps[:, :2] += effect * maps.std()
    maps[:, -2:-1] -= effect * maps.std()
    return maps


def enhance(t, correction):
    """Of the positive side, on a grid."""
    if correction == "max":
        return t
    if correction == "cluster":
        labels, count = ndimage.label(t > 1.5)
        return np.r_[0, ndimage.sum(t, labels, range(1, count + 1))][labels]
    total = np.zeros(t.shape)
    for low, high in itertools.pairwise(np.unique(np.r_[0, t[t > 0]])):
        labels = ndimage.label(t > low)[0]
        total += (t > low) * np.sqrt(np.bincount(labels.ravel()))[labels] * (high**3 - low**3) / 3
    return total


def t_of(maps):
    return maps.mean(0) / maps.std(0, ddof=1) * np.sqrt(len(maps))


@pytest.mark.parametrize("correction", CORRECTIONS)
@pytest.mark.parametrize("alternative", ["greater", "less", "two-sided"])
def test_all_flips_give_the_definition(correction, alternative):
    maps = smooth_maps(6, (5, 4))
    sides = {"greater": [1], "less": [-1], "two-sided": [1, -1]}[alternative]

    def tested(values):
        return np.max([enhance(side * t_of(values), correction) for side in sides], axis=0)

    signs = itertools.product([1, -1], repeat=6)
    null = np.array([tested(maps * np.reshape(s, (6, 1, 1))).max() for s in signs])
    threshold = 1.5 if correction == "cluster" else None
    test = sign_flip_test(
        maps + 0.5, correction=correction, alternative=alternative, threshold=threshold, chance=0.5
    )
    assert test.exact
    np.testing.assert_allclose(np.sort(test.null), np.sort(null)[:: len(sides)], rtol=1e-9)
    np.testing.assert_allclose([test.t, test.means], [t_of(maps), maps.mean(0) + 0.5])
    np.testing.assert_allclose(np.abs(test.statistics), np.abs(tested(maps)), rtol=1e-9)
    np.testing.assert_allclose(test.p_values, (null >= tested(maps)[..., None]).mean(-1))


@pytest.mark.parametrize("correction", CORRECTIONS)
def test_mne_agrees_on_any_adjacency(correction):
    # MNE 1.8 squares TFCE's step in place of its threshold.
    mne = pytest.importorskip("mne", minversion="1.13" if correction == "tfce" else None)
    maps = smooth_maps(7, (40,), effect=2)
    adjacency = sparse.random_array((40, 40), density=0.04, rng=0) + sparse.eye_array(40, k=1)
    step = 0.4 * (correction == "tfce")
    test = sign_flip_test(
        maps, adjacency, correction=correction, alternative="two-sided", step=step
    )
    if correction == "max":
        t, p, _ = mne.stats.permutation_t_test(maps, 1000, verbose="error")
    else:
        t, clusters, p, _ = mne.stats.permutation_cluster_1samp_test(
            maps,
            {"start": 0, "step": step} if step else None,
            1000,
            adjacency=(adjacency + adjacency.T).tocoo(),
            verbose="error",
        )
    if correction == "cluster":
        theirs = {tuple(sorted(c[0])): own for c, own in zip(clusters, p, strict=True)}
        assert {tuple(c.points): c.p_value for c in test.clusters} == pytest.approx(theirs)
        assert [c.mass for c in test.clusters] == pytest.approx(
            [t[c.points].sum() for c in test.clusters]
        )
        assert test.threshold == pytest.approx(stats.t.isf(0.025, 6))
    else:
        np.testing.assert_allclose(np.abs(test.statistics), np.abs(t), rtol=1e-9)
        np.testing.assert_allclose(test.p_values, p)
    assert len(np.unique(test.p_values)) > 3


@pytest.mark.parametrize("correction", CORRECTIONS)
def test_the_family_wise_error_is_five_in_a_hundred(correction):
    errors = [
        sign_flip_test(maps, correction=correction, permutations=99, seed=seed).p_values.min()
        <= 0.05
        for seed, maps in enumerate(smooth_maps(12_000, (5, 6), effect=0).reshape(-1, 12, 5, 6))
    ]
    assert 0.03 < np.mean(errors) < 0.07  # three standard errors


@pytest.mark.parametrize("correction", CORRECTIONS)
def test_flips_follow_from_the_seed_alone(correction):
    maps = smooth_maps(70, (9, 11), effect=0.3)
    settings = {"correction": correction, "permutations": 301}
    one, three = (sign_flip_test(maps, threads=threads, **settings) for threads in (1, 3))
    np.testing.assert_array_equal(one.null, three.null)
    assert not one.exact
    assert one.p_values.min() >= 1 / 302
    assert not np.array_equal(one.null, sign_flip_test(maps, seed=1, **settings).null)
    for scale in (1e-200, 1e200):
        scaled = sign_flip_test(maps * scale, **settings)
        np.testing.assert_array_equal(scaled.p_values, one.p_values)


def test_a_point_that_is_left_out_parts_clusters():
    maps = np.random.default_rng(0).normal(size=(8, 8)) + 3
    maps[0, 2], maps[:, 5], maps[:, 7] = np.nan, 0, np.nan
    with pytest.warns(similis.UndefinedWarning, match="^1 points are left out, since only some"):
        test = sign_flip_test(maps, correction="cluster")
    assert sorted(c.points.tolist() for c in test.clusters) == [[0, 1], [3, 4], [6]]
    assert np.flatnonzero(np.isnan(test.p_values)).tolist() == [2, 5, 7]


def test_flips_that_make_all_values_equal_stay_finite():
    maps = np.random.default_rng(0).choice([-1, 1], (6, 12))
    maps[:2] = [[1], [-1]]
    test = sign_flip_test(maps, correction="tfce", step=0.1)
    assert np.isfinite([*test.null, *test.statistics]).all()


def test_images_are_maps():
    maps = smooth_maps(6, (4, 3, 5))
    whole = nibabel.Nifti1Image(np.moveaxis(maps, 0, 3), np.eye(4))
    expected = sign_flip_test(maps, correction="tfce").p_values
    for given in (whole, nibabel.four_to_three(whole)):
        np.testing.assert_array_equal(sign_flip_test(given, correction="tfce").p_values, expected)
    with pytest.raises(ValueError, match="must hold one map, but it holds 6"):
        sign_flip_test([whole, whole])


def test_a_test_that_cannot_fail_or_cannot_succeed_says_so():
    maps = smooth_maps(8, (30,), effect=0)
    with pytest.warns(similis.ScoreWarning, match="may not be their chance level"):
        sign_flip_test(maps**2)
    with pytest.warns(similis.ScoreWarning, match=r"4 subjects, no p-value can be below 0\.0625"):
        sign_flip_test(maps[:4])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"maps": np.ones((1, 5))}, "at least 2 subjects"),
        ({"maps": np.ones(5)}, "subjects × points"),
        ({"maps": [np.ones(5), np.ones(4)]}, "differ in shape"),
        ({"maps": [[1, 2], [2, np.inf]]}, "subject 1 is infinite at point 1"),
        ({"maps": np.zeros((5, 5))}, "no point can be tested"),
        ({"adjacency": np.eye(4)}, "adjacency is of 4 points"),
        ({"adjacency": np.ones((5, 2))}, "must be square"),
        ({"correction": "fdr"}, "correction must be one of"),
        ({"threshold": 2}, "only with the correction 'cluster'"),
        ({"step": 0.1}, "only with the correction 'tfce'"),
        ({"correction": "cluster", "threshold": -2}, "at least 0"),
        ({"permutations": 0}, "at least 1"),
    ],
)
def test_bad_input_is_refused(settings, cause):
    with pytest.raises(ValueError, match=cause):
        sign_flip_test(**{"maps": smooth_maps(6, (5,))} | settings)


def test_filled_maps_are_not_taken_for_several_models():
    where = similis.rsa.searchlight.spheres(np.pad(np.ones((4, 4, 4)), 1))
    scores = np.random.default_rng(0).normal(size=(6, len(where)))
    with pytest.raises(ValueError, match="before to_map"):
        sign_flip_test(where.to_map(scores), where)
