"""Encoding models on simulated responses, whose true ceilings are known."""

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model, metrics, model_selection

import similis
from similis import encoding

NOISE = np.array([0.1, 0.5, 1, 2, 3])


def simulate(stimuli, repeats, noise=NOISE, columns=6):
    """Each target's signal is linear in the features, and has a variance of 1."""
    rng = np.random.default_rng(0)
    features = rng.normal(size=(stimuli, columns))
    weights = rng.normal(size=(columns, len(noise)))
    signal = features @ (weights / np.linalg.norm(weights, axis=0))
    return features, signal[:, None] + noise * rng.normal(size=(stimuli, repeats, len(noise)))


@pytest.mark.parametrize(("columns", "targets"), [(12, 530), (90, 20)])
@pytest.mark.parametrize("intercept", [True, False])
def test_each_target_takes_the_penalty_that_scikit_learn_gives_it(columns, targets, intercept):
    X, responses = simulate(60, 1, np.geomspace(0.3, 5, targets), columns)
    Y = responses[:, 0] + 1
    name = "ridge-lambda=loo_each-r2-cv=3folds" + ("" if intercept else "-no_intercept")
    found = similis.details(X, Y, name)
    model = linear_model.RidgeCV(
        10.0 ** np.arange(-8, 9), fit_intercept=intercept, alpha_per_target=True, gcv_mode="svd"
    )
    scores = []
    for chosen, (train, test) in zip(
        found.penalties, model_selection.KFold(3).split(X), strict=True
    ):
        predicted = model.fit(X[train], Y[train]).predict(X[test])
        scores.append(metrics.r2_score(Y[test], predicted, multioutput="raw_values"))
        # Among the least penalties, scikit-learn's rounding decides.
        np.testing.assert_allclose(chosen.clip(1e-3), model.alpha_.clip(1e-3))
    np.testing.assert_allclose(found.targets, np.mean(scores, 0), atol=1e-4)
    assert len(np.unique(found.penalties)) >= 3


def test_a_target_scores_as_it_would_alone():
    X, responses = simulate(50, 1)
    Y = responses[:, 0] * [1e-6, 1, 1e6, 1, 1]
    alone = [similis.compare(X, y[:, None], "ridge") for y in Y.T]
    together = similis.details(X, Y, "ridge-lambda=loo_each-pearsonr-cv=5folds")
    np.testing.assert_allclose(together.targets, alone, atol=1e-12)


def test_reliability_is_the_intraclass_correlation_of_the_mean():
    _, responses = simulate(30, 4, np.geomspace(0.1, 20, 70))
    between = 4 * responses.mean(1).var(0, ddof=1)
    expected = (1 - responses.var(1, ddof=1).mean(0) / between).clip(0)
    assert expected.min() == 0
    np.testing.assert_allclose(encoding.reliability(responses), expected, atol=1e-12)
    np.testing.assert_allclose(encoding.reliability(responses + 1e8), expected, atol=1e-6)


def test_reliability_with_unequal_repeats_finds_the_truth():
    _, responses = simulate(6000, 4)
    responses[::2, 1:] = np.nan
    truth = 1 / (1 + NOISE**2 * (1 + 1 / 4) / 2)
    np.testing.assert_allclose(encoding.reliability(responses), truth, atol=0.04)


@pytest.mark.parametrize(("statistic", "power"), [("pearsonr", 0.5), ("pearsonr2", 1), ("r2", 1)])
def test_the_true_model_reaches_the_ceiling_and_half_of_it_does_not(statistic, power):
    features, responses = simulate(5000, 3, NOISE[:4])
    name = f"ridge-lambda=loo_each-{statistic}-cv=5folds"
    result = encoding.evaluate(features, responses, name)
    np.testing.assert_allclose(result.ceilings, (1 + NOISE[:4] ** 2 / 3) ** -power, atol=0.03)
    np.testing.assert_allclose(result.normalised, 1, atol=0.06)
    assert result.normalised_score == pytest.approx(result.normalised.mean())
    assert result.score == pytest.approx(similis.compare(features, responses.mean(1), name))
    assert encoding.evaluate(features[:, :3], responses, name).normalised_score < 0.85


def test_unreliable_and_constant_targets_are_left_out():
    features, responses = simulate(400, 2, np.array([0.5, 1, 2, 100, 1]))
    responses[..., 4] = 0.1
    result = encoding.evaluate(features, responses, "pls-pearsonr-cv=4folds-targets=median")
    assert np.isnan(result.normalised).tolist() == [False, False, False, True, True]
    assert np.isnan(result.reliabilities[4])
    assert result.normalised_score == np.nanmedian(result.normalised)
    assert result.penalties is None
    assert "over 3 of 5 targets" in repr(result)
    with pytest.warns(similis.UndefinedWarning, match="no target has a reliability of 0.99"):
        assert np.isnan(
            encoding.evaluate(features, responses, least_reliability=0.99).normalised_score
        )


def test_an_undefined_fit_keeps_its_ceilings_and_its_reason():
    features, responses = simulate(4, 2)
    with pytest.warns(similis.UndefinedWarning, match="5 folds need as many rows"):
        result = encoding.evaluate(features, responses)
    assert np.isnan([result.score, result.normalised_score, *result.targets]).all()
    assert len(result.undefined) == 1
    np.testing.assert_array_equal(result.reliabilities, encoding.reliability(responses))


def test_trials_in_any_order_and_by_label():
    features, responses = simulate(40, 3)
    expected = encoding.evaluate(features, responses)
    order = np.random.default_rng(1).permutation(120)
    trials, rows = responses.reshape(120, -1)[order], np.arange(40).repeat(3)[order]
    names, numbers = np.array([f"image{k}" for k in range(40)]), np.arange(40)[::-1]
    for given, stimuli in [
        (features, rows),
        (pd.DataFrame(features, names), names[rows]),
        (pd.DataFrame(features, numbers), numbers[rows]),
    ]:
        found = encoding.evaluate(given, trials, stimuli=stimuli)
        np.testing.assert_allclose(found.normalised, expected.normalised)
        np.testing.assert_allclose(encoding.reliability(trials, stimuli), expected.reliabilities)


def test_labelled_stimuli_are_matched():
    xarray = pytest.importorskip("xarray")
    features, responses = simulate(40, 2)
    names = [f"image{k}" for k in range(40)]
    labelled = xarray.DataArray(responses, {"stimulus": names}, ["stimulus", "repeat", "voxel"])
    found = encoding.evaluate(pd.DataFrame(features, names), labelled[::-1])
    np.testing.assert_allclose(found.normalised, encoding.evaluate(features, responses).normalised)


FEATURES, RESPONSES = simulate(10, 2)
TRIALS, ROWS = RESPONSES.reshape(20, -1), np.arange(10).repeat(2)


@pytest.mark.parametrize(
    ("responses", "keywords", "message"),
    [
        (RESPONSES[:, 0], {}, "stimuli × repeats × targets"),
        (RESPONSES, {"stimuli": ROWS}, "stimuli is given"),
        (RESPONSES[:, :1], {}, "needs repeats"),
        (RESPONSES[:9], {}, "features and responses need the same number of stimuli"),
        (RESPONSES * np.inf, {}, "target 0 has -?inf for stimulus 0"),
        (TRIALS, {"stimuli": ROWS[:19]}, "each of 20 trials, but has 19"),
        (TRIALS, {"stimuli": ROWS + 1}, "no row for the stimuli '10'"),
        (TRIALS, {"stimuli": ROWS.astype(str)}, "row numbers"),
        (TRIALS[2:], {"stimuli": ROWS[2:]}, "no response to stimulus 0"),
        (RESPONSES, {"least_reliability": 2}, "between 0 and 1"),
        (RESPONSES, {"measure": "cka"}, "no regression"),
        (RESPONSES, {"measure": "versa"}, "single targets"),
        (RESPONSES, {"measure": "ridge-r2"}, "add cv=5folds"),
        (RESPONSES, {"measure": "ridge-r2-cv=2folds-reverse"}, "remove reverse"),
        (RESPONSES, {"measure": "ridge-r2-cv=2folds-prep=zscore"}, "scale=train"),
    ],
)
def test_bad_input(responses, keywords, message):
    with pytest.raises(ValueError, match=message):
        encoding.evaluate(FEATURES, responses, **keywords)
