"""Evaluations, against RDMs that are really resampled, SciPy and rsatoolbox."""

import functools
import json
import pickle

import nibabel
import numpy as np
import pytest
import rsatoolbox
from scipy import optimize, stats
from scipy.spatial.distance import pdist

import similis
from similis import rsa
from similis.rsa import inference, searchlight

pytestmark = pytest.mark.filterwarnings("ignore::similis.UndefinedWarning")
METHODS = [
    "cosine",
    "corr",
    "cosine_cov",
    "corr_cov",
    "spearman",
    "rho-a",
    "tau-a",
    "tau-b",
    "tau-c",
]


def stacks(conditions=12, subjects=6, models=3, seed=0):
    rng = np.random.default_rng(seed)
    basis = np.array([pdist(rng.normal(size=(conditions, 4))) for _ in range(models)])
    return basis, basis[0] + 0.5 * basis[1] + 0.5 * rng.normal(size=(subjects, basis.shape[1]))


@pytest.mark.parametrize("gap", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_a_draw_is_the_resampled_rdm(method, gap):
    models, data = (rsa.rdm.RDMs(stack.round(1)) for stack in stacks())
    if gap:
        models.dissimilarities[:, 3] = data.dissimilarities[:, 3] = np.nan
    rng = np.random.default_rng(1)
    subjects, conditions = rng.integers(6, size=(3, 6)), rng.integers(12, size=(3, 12))
    result = inference.eval_bootstrap(
        models, data, method=method, subject_draws=subjects, condition_draws=conditions
    )
    for draw, (who, which) in enumerate(zip(subjects, conditions, strict=True)):
        sample = data.subsample("index", who).subsample_pattern("index", which)
        table = rsa.rdm.compare(models.subsample_pattern("index", which), sample, method)
        np.testing.assert_allclose(result.evaluations[draw], table.mean(1), atol=1e-12)
        np.testing.assert_allclose(
            result.noise_ceiling[:, draw], inference.boot_noise_ceiling(sample, method), atol=1e-12
        )


@pytest.mark.parametrize("subjects", [2, 9, 70])
def test_the_tests_are_scipys(subjects):
    result = inference.eval_fixed(*stacks(subjects=subjects), method="corr")
    a, b, _ = scores = result.evaluations[0]
    np.testing.assert_allclose(
        result.test_zero(), stats.ttest_1samp(scores.T, 0, alternative="greater").pvalue, 1e-9
    )
    assert result.test_pairwise()[0, 1] == pytest.approx(stats.ttest_rel(a, b).pvalue, 1e-9)
    np.testing.assert_allclose(result.test_zero("ranksum"), stats.wilcoxon(scores.T).pvalue, 1e-9)
    np.testing.assert_allclose(
        result.get_ci(0.9)[:, 0], stats.ttest_1samp(a, 0).confidence_interval(0.9)
    )


def test_bootstrap_tests_count_draws():
    result = pickle.loads(pickle.dumps(inference.eval_bootstrap(*stacks(), method="corr", N=200)))
    pairwise, zero, noise = result.test_all("bootstrap")
    scores = result.evaluations
    np.testing.assert_allclose(zero, np.minimum(1, ((scores <= 0).sum(0) + 1) / 200))
    np.testing.assert_allclose(
        noise, np.minimum(1, ((result.noise_ceiling[0] <= scores.T).sum(1) + 1) / 200)
    )
    lost = np.mean(scores[:, 1] < scores[:, 2])
    assert pairwise[1, 2] == pytest.approx((1 + 2 * 199 * min(lost, 1 - lost)) / 200)
    with pytest.raises(ValueError, match="'t-test' or 'bootstrap'"):
        result.test_zero("ranksum")


@pytest.mark.parametrize("evaluate", [inference.eval_bootstrap, inference.eval_dual_bootstrap])
def test_degenerate_draws_are_dropped_and_counted(evaluate):
    results = [evaluate(*stacks(conditions=5), method="corr", threads=t) for t in (1, 3)]
    assert results[0].dropped == np.isnan(results[0].evaluations[:, 0]).sum() > 50
    assert np.isfinite(
        [results[0].get_means(), results[0].get_sem(), results[0].test_noise()]
    ).all()
    assert f"{results[0].dropped} of 1000 draws were dropped" in str(results[0])
    np.testing.assert_array_equal(results[0].evaluations, results[1].evaluations)


@pytest.mark.parametrize("method", ["corr", "tau-a", "cosine_cov", "bures_metric"])
def test_more_permutations_than_exist(method):
    models, data = stacks(conditions=5)
    test = inference.permutation_test(models, data, method=method, permutations=10_000)
    assert (test.exact, test.null.shape) == (True, (120, 3))
    np.testing.assert_allclose(test.observed, rsa.rdm.compare(models, data, method).mean(1))
    sign = -1 if method == "bures_metric" else 1
    np.testing.assert_allclose(
        test.p_values, (sign * (test.null - test.observed) >= -1e-10).mean(0)
    )


def test_a_model_is_permuted_before_it_is_masked():
    models, data = stacks(conditions=6)
    data[:, 2] = np.nan
    order, sigma = [3, 0, 5, 1, 4, 2], np.arange(1.0, 7)
    permuted = rsa.rdm.RDMs(models)
    permuted.reorder(order)
    test = inference.permutation_test(
        models, data, method="corr_cov", permutations=[order], sigma_k=sigma
    )
    np.testing.assert_allclose(
        test.null[0], rsa.rdm.compare(permuted, data, "corr_cov", sigma, drop_missing=True).mean(1)
    )


def test_nonnegative_weights_are_scipys():
    for seed in range(20):
        basis, data = stacks(conditions=7, models=10, seed=seed)
        expected = optimize.nnls(basis.T, inference.pool_rdm(data).dissimilarities[0])[0]
        np.testing.assert_allclose(
            rsa.model.fit_regress_nn(rsa.model.ModelWeighted("w", basis), data, normalize=False),
            expected,
            atol=1e-9,
        )


def test_cross_validation_takes_away_what_a_model_gains_by_overfitting():
    basis, data = stacks(conditions=18, models=30)
    models = [
        rsa.model.ModelWeighted("true", basis[:2]),
        rsa.model.ModelWeighted("noise", basis[2:]),
        rsa.model.ModelSelect("select", basis),
    ]
    assert models[2].fit(data, "corr") == 0
    in_sample = inference.eval_fixed(
        models, data, [m.fit(data, "corr") for m in models], "corr"
    ).get_means()
    ridge = functools.partial(rsa.model.fit_regress, ridge_weight=1)
    held_out = inference.eval_crossval(
        models, data, "corr", [None, ridge, None], n_cv=20
    ).get_means()
    assert in_sample[1] > 0.4
    assert abs(held_out[1]) < 0.15
    np.testing.assert_allclose(held_out[[0, 2]], in_sample[[0, 2]], atol=0.04)
    booted = inference.eval_dual_bootstrap(
        models[0], data, "corr", rsa.model.fit_regress_nn, 2, 2, N=100
    )
    assert booted.get_ci()[0, 0] < in_sample[0] < booted.get_ci()[1, 0]
    assert 0 < booted.get_sem()[0] < 0.1


def test_rsatoolboxs_own_objects_are_taken():
    basis, data = stacks()
    models = [
        rsatoolbox.model.ModelFixed("a", basis[0]),
        rsatoolbox.model.ModelWeighted("b", basis),
    ]
    ours, theirs = (
        library.inference.eval_fixed(
            models, rsatoolbox.rdm.RDMs(data), [None, np.array([1, 2, 0])], "corr"
        )
        for library in (rsa, rsatoolbox)
    )
    np.testing.assert_allclose(ours.evaluations, theirs.evaluations)
    np.testing.assert_allclose(ours.noise_ceiling, theirs.noise_ceiling)


def test_an_argument_of_another_evaluation_is_explained():
    with pytest.raises(TypeError, match="no argument 'theta', since it fits"):
        inference.eval_dual_bootstrap(*stacks(), theta=None)
    with pytest.raises(TypeError, match="method must name a comparison"):
        inference.eval_dual_bootstrap(*stacks(), None)


def test_refusals():
    basis, data = stacks()
    twice = rsa.model.ModelWeighted("w", basis[[0, 0]])
    for call, cause in [
        (lambda: rsa.model.fit_regress(twice, data), "ridge_weight"),
        (lambda: inference.eval_bootstrap(basis, data, method="bures"), "cannot be resampled"),
        (lambda: inference.eval_bootstrap_rdm(basis, data[:1]), "one subject"),
        (lambda: inference.eval_crossval(basis, data, k_pattern=5), "a fold needs 3"),
        (lambda: inference.eval_crossval(twice, data, fitter="ridge"), "must be a function"),
        (lambda: inference.eval_fixed(basis[:, :55], data), "11 and the second 12"),
        (lambda: inference.eval_fixed(basis, data, "corr"), "write method='corr'"),
        (lambda: inference.permutation_test(twice, data, "corr"), "write method='corr'"),
        (lambda: inference.eval_fixed([twice, twice], data, 1), "each of the 2 models, but is 1"),
        (lambda: inference.eval_fixed({"a": basis[0]}, data), "a list and not a dict"),
        (lambda: inference.eval_fixed([twice, basis[0]], data), "but ndarray is none"),
        (lambda: rsa.model.fit_select(basis, data), "but ndarray is none"),
        (lambda: rsa.model.ModelFamily(basis), "but ndarray is none"),
        (lambda: rsa.model.ModelFixed(basis[0]), "a name and then an RDM"),
        (lambda: rsa.model.ModelSelect("s", basis).predict([0, 1]), "the position of one RDM"),
        (lambda: rsa.util.inference_util.t_test_nc([0.3], [0.1], 0.5), "draws × models"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
    assert np.isnan(inference.eval_fixed(basis, data, method="bures").noise_ceiling).all()
    assert np.isnan(inference.eval_fixed(basis, data[:1]).get_sem()).all()


@pytest.mark.parametrize("method", ["correlation", "euclidean", "crossnobis", "poisson"])
@pytest.mark.parametrize("conditions", [3, 27])
def test_each_sphere_is_calc_rdm(method, conditions):
    rng = np.random.default_rng(0)
    events = np.tile(np.arange(conditions)[::-1], 2)
    data, mask = rng.random((len(events), 60)) + 1e4, rng.random((3, 4, 5)) > 0.2
    centers, spheres = searchlight.get_volume_searchlight(mask, 1.5, 0.5, True)
    rdms = searchlight.get_searchlight_RDMs(data, centers, spheres, events, method)
    for rdm, sphere in zip(rdms.dissimilarities, spheres, strict=True):
        dataset = rsa.data.Dataset(data[:, sphere], obs_descriptors={"events": events})
        np.testing.assert_allclose(
            rdm, rsa.rdm.calc_rdm(dataset, method, "events").dissimilarities[0], atol=1e-10
        )


@pytest.mark.parametrize("method", ["correlation", "euclidean"])
def test_a_constant_region_costs_only_its_own_centres(method):
    data = np.random.default_rng(0).normal(size=(6, 8, 8, 8))
    data[:, :4, :4, :4] = 0.1
    data[2, 7, 7, 7] = np.nan
    with pytest.warns(similis.UndefinedWarning, match="35 of 512 centres"):
        scores = searchlight.score(
            data, np.ones((8, 8, 8)), range(6), stacks(6)[0], method=method, compare="rho-a"
        )
    assert np.isnan(scores).sum() == 3 * 35


def test_the_commands(cli):
    basis, data = stacks()
    np.save("models.npy", basis)
    np.save("data.npy", data)
    arguments = ["rdm", "evaluate", "models.npy", "data.npy", "-m", "corr", "--bootstrap", "dual"]
    assert "noise ceiling" in cli(*arguments, "--plot", "bars.png", "--out", "bars.csv")[1]
    assert (
        json.loads(cli(*arguments, "--json")[1])["sem"]
        == inference.eval_dual_bootstrap(basis, data, "corr").get_sem().tolist()
    )

    volumes, affine = np.random.default_rng(0).normal(size=(4, 5, 6, 12)), np.diag([2.0, 2, 3, 1])
    mask = np.ones((4, 5, 6))
    mask[0] = 0
    nibabel.save(nibabel.Nifti1Image(volumes, affine), "data.nii.gz")
    nibabel.save(nibabel.Nifti1Image(mask, affine), "mask.nii")
    np.savetxt("events.txt", np.arange(1, 13), "%d")
    assert (
        cli(
            "rdm",
            "searchlight",
            "data.nii.gz",
            "mask.nii",
            "events.txt",
            "models.npy",
            "--out",
            "map.nii.gz",
        )[0]
        == 0
    )
    written = nibabel.load("map.nii.gz")
    np.testing.assert_array_equal(written.affine, affine)
    expected = searchlight.score(np.moveaxis(volumes, 3, 0), mask, range(12), basis)
    np.testing.assert_allclose(
        written.get_fdata().reshape(-1, 3)[searchlight.get_centers(mask)].T, expected, 1e-6
    )
    status, _, err = cli(
        "rdm", "searchlight", "mask.nii", "mask.nii", "events.txt", "models.npy", "--out", "m.nii"
    )
    assert (status, "must have 4 axes" in err) == (2, True)
