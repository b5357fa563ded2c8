"""Cross-validation over given sets, left-out draws, and results that are saved and loaded."""

import io
import pickle
from pathlib import Path

import numpy as np
import pytest
import rsatoolbox
from numpy.testing import assert_allclose, assert_array_equal
from rsatoolbox.util import inference_util as their_util

import similis
from similis import rsa
from similis.rsa import inference
from similis.rsa.util import inference_util

DATA = Path(__file__).parents[1] / "data"


def study(library=rsa, subjects=7):
    rng = np.random.default_rng(0)
    basis = rng.random((3, 91))
    kinds = {"kind": np.arange(14) % 4}
    data = library.rdm.RDMs(basis[0] + rng.random((subjects, 91)), pattern_descriptors=dict(kinds))
    rdms = library.rdm.RDMs(basis, pattern_descriptors=dict(kinds))
    return [
        library.model.ModelFixed("a", rdms[0]),
        library.model.ModelSelect("b", rdms[[1, 2]]),
    ], data


def fixed(library=rsa):
    return [
        library.model.ModelFixed(f"m{k}", rdm)
        for k, rdm in enumerate(np.random.default_rng(0).random((3, 91)))
    ]


@pytest.mark.parametrize(
    ("split", "by"),
    [
        (lambda i, d: i.sets_k_fold(d, 3, 4, random=False), "index"),
        (lambda i, d: i.sets_k_fold(d, random=False), "index"),
        (lambda i, d: i.sets_k_fold_rdm(d, 2, random=False), "index"),
        (lambda i, d: i.sets_leave_one_out_rdm(d), "index"),
        (lambda i, d: i.sets_k_fold_pattern(d, "kind", 2), "kind"),
        (lambda i, d: i.sets_of_k_pattern(d, "index", 4), "index"),
    ],
)
@pytest.mark.parametrize("method", ["cosine", "rho-a"])
def test_sets_and_their_scores_are_rsatoolboxs(split, by, method):
    results = []
    for library in (rsa, rsatoolbox):
        models, data = study(library)
        sets = split(library.inference, data)
        results.append(
            library.inference.crossval(models, data, *sets, method, pattern_descriptor=by)
        )
    ours, theirs = results
    assert_allclose(ours.evaluations, theirs.evaluations, atol=1e-12)
    assert_allclose(
        ours.noise_ceiling,
        theirs.noise_ceiling.reshape(2, -1).mean(axis=1),
        atol=2e-3 * (method == "rho-a"),
    )
    assert np.isnan(ours.test_zero("ranksum")).all()
    assert "folds are not independent" in ours.summary()


def test_subjects_that_are_not_held_out_give_no_lower_ceiling_of_their_own():
    models, data = study()
    sets = inference.sets_leave_one_out_pattern(data, "kind")
    bounds = [inference.boot_noise_ceiling(test) for test, _ in sets[1]]
    result = inference.crossval(models, data, *sets, pattern_descriptor="kind")
    assert_allclose(result.noise_ceiling, np.mean(bounds, axis=0))
    with pytest.raises(ValueError, match="give the pattern_descriptor that made the sets"):
        inference.crossval(models, data, *sets)
    with pytest.warns(similis.ScoreWarning, match="'b': fitted and scored on the same data"):
        inference.crossval(models, data, *inference.sets_k_fold(data, 1, 1))
    with pytest.warns(similis.UndefinedWarning):
        small = inference.crossval(models, data, *inference.sets_k_fold_pattern(data, k=7))
    assert "7 of 7 folds have no score" in small.summary()
    assert np.isnan(inference.cv_noise_ceiling(data, sets[2], sets[1], "bures", "kind")).all()


def test_random_sets_and_samples_have_what_they_say():
    models, data = study()
    for (train, trained), (test, tested), (ceil, _) in zip(
        *inference.sets_random(data, 2, 5, 3, seed=0), strict=True
    ):
        assert sorted(trained + tested) == list(range(14))
        assert sorted(train.rdm_descriptors["index"] + test.rdm_descriptors["index"]) == list(
            range(7)
        )
        assert (test.n_rdm, test.n_cond, ceil.n_rdm, ceil.n_cond) == (2, 5, 5, 5)
    sample, subjects, kinds = inference.bootstrap_sample(data, pattern_descriptor="kind", seed=0)
    assert sample == data[subjects].subsample_pattern("kind", kinds)
    sample, _ = inference.bootstrap_sample_pattern(data, seed=0)
    result = inference.crossval(models[0], sample, *inference.sets_k_fold_rdm(sample, 7))
    prediction = (
        models[0].predict_rdm().subsample_pattern("index", sample.pattern_descriptors["index"])
    )
    assert_allclose(result.get_means(), rsa.rdm.compare(prediction, sample).mean())


@pytest.mark.parametrize("method", ["corr", "tau-a"])
def test_left_out_scores_follow_their_definition(method):
    models, data = study()
    rng = np.random.default_rng(1)
    subjects, conditions = rng.integers(7, size=(5, 7)), rng.integers(14, size=(5, 14))
    subjects[0] = range(7)
    scores, n_rdm, n_pattern = inference.bootstrap_testset(
        models, data, method, subject_draws=subjects, condition_draws=conditions
    )
    assert np.isnan(scores[0]).all()
    for k in range(1, 5):
        rows, kept = np.setdiff1d(range(7), subjects[k]), np.setdiff1d(range(14), conditions[k])
        assert (n_rdm[k], n_pattern[k]) == (len(rows), len(kept))
        theta = models[1].fit(
            data[subjects[k]].subsample_pattern("index", conditions[k]), method, conditions[k]
        )
        predicted, test = (
            own.subset_pattern("index", kept) for own in (models[1].predict_rdm(theta), data[rows])
        )
        assert_allclose(scores[k, 1], rsa.rdm.compare(predicted, test, method).mean())
    assert (inference.bootstrap_testset_rdm(models, data, N=20)[1] < 7).all()
    assert (
        inference.bootstrap_testset_pattern(models, data, N=20, pattern_descriptor="kind")[1] < 4
    ).all()


def test_random_test_sets_estimate_what_folds_do():
    models, data = study(subjects=12)
    folded = inference.bootstrap_crossval(models, data, "corr", N=300)
    quick = inference.eval_dual_bootstrap_random(models, data, "corr", N=300, n_pattern=5, n_rdm=4)
    assert_allclose(quick.get_means(), folded.get_means(), atol=0.04)
    plain = inference.bootstrap_crossval(
        models, data, "corr", N=300, use_correction=False, verbose=-1
    )
    with pytest.raises(ValueError, match="a test set needs 3 conditions"):
        inference.eval_dual_bootstrap_random(models, data, n_pattern=2)
    assert (plain.model_var > folded.model_var).all()
    assert_allclose(plain.model_var, np.nanvar(plain.evaluations, axis=0, ddof=1) * 12 / 11)


def assert_same_statistics(ours, theirs):
    for name in (
        "get_means",
        "get_sem",
        "test_pairwise",
        "test_zero",
        "test_noise",
        "get_errorbars",
    ):
        assert_allclose(getattr(ours, name)(), getattr(theirs, name)(), rtol=1e-7, atol=1e-15)
    assert_allclose(ours.get_errorbars("ci99"), theirs.get_errorbars("ci99"), rtol=1e-7)


EVALUATIONS = [
    "eval_fixed",
    "eval_bootstrap",
    "eval_bootstrap_rdm",
    "eval_bootstrap_pattern",
    "eval_dual_bootstrap",
]


def evaluated(library, name):
    draws = {} if name == "eval_fixed" else {"N": 12}
    return getattr(library.inference, name)(fixed(library), study(library, 16)[1], **draws)


@pytest.mark.parametrize("name", EVALUATIONS)
def test_each_library_opens_the_others_result(name):
    np.random.seed(0)  # noqa: NPY002
    ours, theirs = evaluated(rsa, name), evaluated(rsatoolbox, name)
    theirs.save(file := io.BytesIO())
    assert_same_statistics(inference.load_results(file), theirs)
    ours.save(file := io.BytesIO())
    assert_same_statistics(ours, rsatoolbox.inference.load_results(file, "hdf5"))
    for copy in (inference.load_results(file), pickle.loads(pickle.dumps(ours))):
        assert (copy.summary(), copy.cautions, copy.n_rdm) == (ours.summary(), ours.cautions, 16)
        other = "ranksum" if name == "eval_fixed" else "bootstrap"
        for a, b in zip(copy.test_all(other), ours.test_all(other), strict=True):
            assert_array_equal(a, b)
        assert_array_equal(copy.models[2].predict(), ours.models[2].predict())


def test_a_result_of_format_1_opens():
    stored = inference.load_results(DATA / "result_format_1.hdf5")
    assert stored.summary() == inference.eval_fixed(fixed(), study(subjects=4)[1]).summary()
    assert stored.cautions
    with pytest.raises(ValueError, match="it has no 'evaluations'"):
        inference.load_results(DATA / "rdms_format_1.hdf5")


@pytest.mark.parametrize("name", ["eval_bootstrap_rdm", "eval_crossval"])
def test_a_result_with_few_or_no_variances_is_saved(name):
    result = getattr(inference, name)(fixed()[0], study(subjects=2)[1])
    result.save(file := io.BytesIO())
    assert inference.load_results(file).summary() == result.summary()


def test_the_tests_of_plain_arrays_are_rsatoolboxs():
    rng = np.random.default_rng(0)
    scores, variances = rng.normal(0.1, 0.3, (40, 3, 9)), rng.random(3) / 100
    covariances = np.stack([np.cov(rng.normal(size=(5, 30))) * scale for scale in (2, 1, 0.7)])
    for name, *arguments in [
        ("t_tests", scores, variances, 5),
        ("t_test_0", scores, variances, 5),
        ("t_test_nc", scores, variances, 0.3, 5),
        ("bootstrap_pair_tests", scores),
        ("ranksum_pair_test", scores),
        ("ranksum_value_test", scores, 0.1),
    ]:
        assert_allclose(
            getattr(inference_util, name)(*arguments),
            getattr(their_util, name)(*arguments),
            err_msg=name,
        )
    for arguments in [
        (covariances,),
        (covariances, True, 5, 9),
        (covariances[0], False, 5),
        (variances, False),
    ]:
        for a, b in zip(
            inference_util.extract_variances(*arguments),
            their_util.extract_variances(*arguments),
            strict=True,
        ):
            assert_allclose(a, b)
