"""Regressions and their splits, against scikit-learn."""

import numpy as np
import pytest
from sklearn import (
    cross_decomposition,
    linear_model,
    metrics,
    model_selection,
    pipeline,
    preprocessing,
)

import similis
from conftest import related_pair
from similis import compare, details

MODELS = {
    "linear_regression-r2": lambda: linear_model.LinearRegression(),
    "ridge-lambda=3-r2": lambda: linear_model.Ridge(3),
    "ridge-lambda=3-r2-no_intercept": lambda: linear_model.Ridge(3, fit_intercept=False),
    "ridge-r2": lambda: linear_model.RidgeCV(10.0 ** np.arange(-8, 9)),
    "ridge-lambda=3-r2-scale=train": lambda: pipeline.make_pipeline(
        preprocessing.StandardScaler(), linear_model.Ridge(3)
    ),
    "pls-r2-components=3": lambda: cross_decomposition.PLSRegression(3, scale=False),
    "pls-r2-components=3-scale=train-scale_targets": lambda: cross_decomposition.PLSRegression(3),
}
SPLITTERS = {
    "cv=4folds": model_selection.KFold(4),
    "cv=3folds-seed=7": model_selection.KFold(3, shuffle=True, random_state=7),
    "cv=3splits-train=0.7": model_selection.StratifiedShuffleSplit(
        3, train_size=0.7, random_state=1
    ),
}


def scores_by_target(model, X, Y, splits):
    return [
        metrics.r2_score(
            Y[test], model.fit(X[train], Y[train]).predict(X[test]), multioutput="raw_values"
        )
        for train, test in splits
    ]


@pytest.mark.parametrize("shape", [(61, 6, 4), (90, 30, 11), (25, 80, 5)], ids=str)
@pytest.mark.parametrize("splitter", SPLITTERS)
@pytest.mark.parametrize("name", MODELS)
def test_against_scikit_learn(name, splitter, shape):
    X, Y = related_pair(*shape)
    splits = SPLITTERS[splitter].split(X, np.zeros(len(X)))
    expected = scores_by_target(MODELS[name](), X, Y, splits)
    found = details(X, Y, f"{name}-{splitter}")
    tolerance = 1e-5 if name.startswith("pls") else 1e-8
    np.testing.assert_allclose(found.targets, np.mean(expected, 0), atol=tolerance)
    np.testing.assert_allclose(found.splits, np.mean(expected, 1), atol=tolerance)
    assert found.score == pytest.approx(np.mean(expected), abs=tolerance)


@pytest.mark.parametrize("seed", range(12))
def test_the_bounds_never_rule_out_the_best_penalty(seed):
    rng = np.random.default_rng(seed)
    X, Y = related_pair(40, rng.integers(2, 70), 6, seed)
    X *= 10 ** rng.uniform(-1, 2) * rng.uniform(0.1, 3, size=(40, 1))
    expected = linear_model.RidgeCV(10.0 ** np.arange(-8, 9), gcv_mode="svd").fit(X, Y)
    found = details(X, Y, "ridge-r2")
    assert found.score == pytest.approx(expected.score(X, Y), abs=1e-6)


def test_a_fold_that_lowers_the_rank_is_refitted():
    X, Y = related_pair(24, 5, 3)
    X[6:, 0] = 0
    expected = scores_by_target(
        linear_model.LinearRegression(), X, Y, SPLITTERS["cv=4folds"].split(X)
    )
    assert compare(X, Y, "linear_regression-r2-cv=4folds") == pytest.approx(np.mean(expected))


def test_no_fold_separates_a_group():
    X, Y = related_pair(48, 6, 4)
    runs = np.array(["d", "b", "a", "c"])[np.arange(48) % 4]
    splits = model_selection.LeaveOneGroupOut().split(X, groups=runs)
    expected = np.mean(scores_by_target(linear_model.Ridge(3), X, Y, splits))
    name = "ridge-lambda=3-r2-cv=4folds"
    assert compare(X, Y, name, groups=runs) == pytest.approx(expected)
    assert similis.pairwise([X], [Y], name, groups=list(runs)).values == pytest.approx(expected)
    with pytest.warns(similis.UndefinedWarning, match="5 folds need as many groups"):
        assert np.isnan(compare(X, Y, "ridge", groups=runs))


@pytest.mark.parametrize(
    ("groups", "message"),
    [([1, 2], "has 2 while input 'X' has 6 rows"), ([1, 1, None, 2, 2, 2], "row 2"), ([], "shape")],
)
def test_bad_groups(X, Y, groups, message):
    with pytest.raises(ValueError, match=message):
        compare(X, Y, "ridge", groups=groups)


def test_pls_with_every_component_is_least_squares():
    X, Y = related_pair(40, 6, 9)
    assert compare(X, Y, "pls-r2-cv=4folds") == pytest.approx(
        compare(X, Y, "linear_regression-r2-cv=4folds")
    )


def test_wide_ridge_never_forms_its_weights(peak_growth):
    value, growth = peak_growth(
        "X, Y = np.random.default_rng(0).normal(size=(2, 100, 20_000))",
        "similis.compare(X, Y, 'ridge', threads=2)",
    )
    assert abs(value) < 0.05
    assert growth < 200e6  # the weights would take 3.2 GB
