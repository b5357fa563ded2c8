"""Degenerate draws, own-data fits and subjects with several sessions."""

import json
import warnings
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import similis
from similis import rsa
from similis.rsa import inference

PEOPLE = ["BE", "KO", "SN", "TI"] * 2
NAMES = [f"hIT | {who} | Session: {1 + k // 4}" for k, who in enumerate(PEOPLE)]


def stacks(subjects=4):
    rng = np.random.default_rng(0)
    models = rng.random((2, 66))
    return models, models.sum(axis=0) + 0.5 * rng.normal(size=(subjects, 66))


def reasons(remarks):
    return "\n".join(remark.reason for remark in remarks)


@pytest.mark.parametrize("sessions", [1, 2])
@pytest.mark.parametrize(
    "evaluate",
    [inference.eval_bootstrap_rdm, inference.eval_bootstrap, inference.eval_dual_bootstrap],
)
def test_a_draw_of_one_subject_has_a_score_but_no_ceiling(evaluate, sessions):
    draws = [[0, 1, 2, 2], [1, 1, 1, 1], [3, 3, 0, 1], [0, 0, 0, 2]]
    result = evaluate(
        *stacks(4 * sessions), rdm_descriptor=PEOPLE[: 4 * sessions], subject_draws=draws
    )
    assert np.isnan(result.noise_ceiling).tolist() == [[False, True, False, False]] * 2
    assert np.isfinite(result.evaluations).all()
    assert np.isfinite(result.test_noise()).all()
    assert "1 of 4 draws have no noise ceiling" in reasons(result.cautions)


def test_one_subject_has_no_lower_ceiling():
    models, data = stacks(2)
    assert np.isnan(inference.boot_noise_ceiling(data[:1])[0])
    assert np.isnan(inference.boot_noise_ceiling(data, rdm_descriptor=["a", "a"])[0])
    for result in (
        inference.eval_fixed(models, data[:1]),
        inference.eval_bootstrap_pattern(models, data, N=20, rdm_descriptor=["a", "a"]),
        inference.eval_crossval(models, data[:1], k_rdm=1),
    ):
        assert np.isnan([result.get_mean_ceiling()[0], *result.test_noise()]).all()
        assert "undefined: one subject gives no lower noise ceiling" in result.summary()


@pytest.mark.parametrize("kind", ["t-test", "bootstrap"])
def test_draws_that_cannot_differ_give_no_test(kind):
    result = inference.eval_bootstrap_rdm(*stacks(2), N=50)
    assert np.isnan(result.test_noise(kind)).all()
    assert np.isfinite(result.test_zero(kind)).all()
    assert "of 2 subjects" in reasons(result.undefined)
    result = inference.bootstrap_crossval(*stacks(2), k_pattern=1, N=50, boot_type="rdm")
    assert np.isnan([result.test_zero(kind), result.get_sem()]).all()
    assert "lower k_rdm" in reasons(result.undefined)


def test_a_fit_that_is_scored_on_its_own_data():
    rng = np.random.default_rng(0)
    basis, data, other = rng.random((20, 66)), rng.normal(size=(6, 66)), rng.normal(size=(6, 66))
    for model in (rsa.model.ModelWeighted("w", basis), rsa.model.ModelSelect("w", basis)):
        theta = model.fit(data)
        for evaluate, arguments in [
            (inference.eval_dual_bootstrap, {"N": 10}),
            (inference.eval_crossval, {"k_pattern": 1, "k_rdm": 1}),
            (inference.eval_fixed, {"theta": theta}),
            (inference.eval_bootstrap, {"theta": [theta], "N": 10}),
        ]:
            with pytest.warns(similis.ScoreWarning, match="k_pattern=2 and k_rdm=2") as caught:
                remark = evaluate(model, data, **arguments).cautions[0]
            assert remark == ("cosine", "w", "", str(caught[0].message))
        with pytest.warns(similis.ScoreWarning, match="on the same data"):
            inference.permutation_test(model, data, theta, permutations=9)
        with warnings.catch_warnings(action="error"):
            inference.eval_fixed(model, other, theta)
            inference.eval_crossval(model, data, fitter=rsa.model.fit_select)
            by_subjects = inference.eval_dual_bootstrap(model, data, k_rdm=2, N=10)
        assert "give k_pattern=2" in reasons(by_subjects.cautions)


@pytest.mark.parametrize("by", ["name:2", PEOPLE])
def test_a_subjects_sessions_are_averaged(by):
    models, vectors = stacks(8)
    data = rsa.rdm.RDMs(vectors, rdm_descriptors={"name": NAMES})
    with warnings.catch_warnings(action="error"):
        result = inference.eval_fixed(models, data, method="corr", rdm_descriptor=by)
    scores = rsa.rdm.compare(models, data, "corr").reshape(2, 2, 4).mean(axis=1)
    assert result.dof == 3
    np.testing.assert_allclose(result.evaluations[0], scores)
    np.testing.assert_allclose(result.test_pairwise()[0, 1], stats.ttest_rel(*scores).pvalue)
    np.testing.assert_allclose(result.noise_ceiling, inference.boot_noise_ceiling(data, "corr", by))


@pytest.mark.parametrize(
    ("descriptors", "advice"),
    [
        ({"name": NAMES}, "name:2"),
        ({"name": [f"sub-{k // 4}_ses-{k % 4}" for k in range(8)]}, "name:1"),
        ({"run": [1, 2, 3, 4] * 2, "subj": [1] * 8}, "subj"),
        ({"session": [1, 2] * 4}, "SUBJECTS"),
        ({"subject": range(8), "sex": ["f", "m"] * 4}, None),
        ({"name": [f"{'patient' if k < 4 else 'control'}_{k}" for k in range(8)]}, None),
    ],
)
def test_a_descriptor_that_repeats_earns_a_caution(descriptors, advice):
    models, vectors = stacks(8)
    with warnings.catch_warnings(record=True, action="always") as caught:
        result = inference.eval_fixed(models, rsa.rdm.RDMs(vectors, rdm_descriptors=descriptors))
    assert len(caught) == (advice is not None)
    assert (f"rdm_descriptor={advice!r}" in reasons(result.cautions)) == (advice is not None)


@pytest.mark.parametrize(
    ("evaluate", "enough", "reason"),
    [
        (inference.eval_fixed, 6, "cannot reach p = 0.05"),
        (inference.eval_bootstrap_rdm, 20, "too confident"),
        (inference.eval_dual_bootstrap, 20, "conservative"),
    ],
)
def test_few_subjects_earn_a_caution(evaluate, enough, reason):
    assert reason in evaluate(*stacks(enough - 1)).summary()
    assert reason not in evaluate(*stacks(enough)).summary()


def test_a_model_above_the_lower_ceiling_is_not_taken_for_a_poor_one():
    models, data = stacks(3)
    result = inference.eval_fixed([models[0] - models[1], models.sum(axis=0)], data, method="corr")
    assert (result.test_noise() < 0.05).all()
    assert [r.row for r in result.cautions if "above the lower" in r.reason] == ["1"]


def test_an_undefined_model_is_named():
    models, data = stacks()
    listed = [rsa.model.ModelFixed("good", models[0]), rsa.model.ModelFixed("flat", np.ones(66))]
    with pytest.warns(similis.UndefinedWarning, match="flat"):
        result = inference.eval_fixed(listed, data, method="tau-b")
    assert [remark[:3] for remark in result.undefined] == [("tau-b", "flat", "")]


@pytest.mark.parametrize("bootstrap", [[], ["--bootstrap", "subjects", "--draws", "50"]])
def test_the_command_groups_sessions(cli, bootstrap):
    models, vectors = stacks(8)
    np.save("models.npy", models)
    rsa.rdm.RDMs(vectors, rdm_descriptors={"name": NAMES}).save("data.hdf5")
    Path("people.txt").write_text("\n".join(PEOPLE))
    lines = sorted(f"{name}\t{who}" for name, who in zip(NAMES, PEOPLE, strict=True))
    Path("people.tsv").write_text("\n".join(["name\tsubject", *lines]))
    command = ["rdm", "evaluate", "models.npy", "data.hdf5", *bootstrap]
    _, out, err = cli(*command, "--json")
    assert json.loads(out)["dof"] == 7
    assert f"caution: {json.loads(out)['cautions'][0]['reason']}" in err
    assert err.count("--rdm-descriptor name:2") == 1
    found = [
        json.loads(cli(*command, "--json", "--rdm-descriptor", by)[1])
        for by in ("name:2", ",".join(PEOPLE), "people.txt", "people.tsv", "people.tsv:subject")
    ]
    assert found[0]["dof"] == 3
    assert all(other == found[0] for other in found)
    for by, cause in [("name:4", "3 fields"), ("a,b", "8 RDMs, but 2"), ("who", "'name'")]:
        status, _, err = cli(*command, "--rdm-descriptor", by)
        assert (status, cause in err) == (2, True)


def test_the_92_images(real_data):
    models, data = (rsa.rdm.load_rdm(real_data / f"92_{n}RDMs.mat") for n in ("model", "brain"))
    assert inference.eval_fixed(models, data, rdm_descriptor="name:2").dof == 3
    result = inference.eval_bootstrap_rdm(models, data, method="rho-a", rdm_descriptor="name:2")
    assert result.test_noise()[5] == pytest.approx(0.015, abs=0.003)  # 0.083 with lone subjects
