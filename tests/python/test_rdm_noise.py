"""Crossnobis with a precision that has not seen the test fold."""

import json
import warnings

import numpy as np
import pytest

import similis
from similis import rsa
from similis.rsa.data import Dataset, prec_from_measurements
from similis.rsa.rdm import calc_rdm, calc_rdm_unbalanced

METHODS = ["diag", "shrinkage_diag", "shrinkage_eye", "full"]


def dataset(values, rows=None):
    rows = np.arange(len(values)) if rows is None else np.asarray(rows)
    return Dataset(values, obs_descriptors={"stim": rows % 4, "run": rows // 4})


def crossnobis(data, noise="shrinkage_diag", estimate=calc_rdm, folds="run"):
    return estimate(data, "crossnobis", "stim", noise, folds).dissimilarities


def is_zero(samples):
    return abs(np.mean(samples)) < 3 * np.std(samples) / np.sqrt(len(samples))


@pytest.mark.parametrize("folds", ["run", None])
@pytest.mark.parametrize("estimate", [calc_rdm, calc_rdm_unbalanced])
@pytest.mark.parametrize("method", METHODS)
def test_each_fold_has_the_precision_of_the_others(method, estimate, folds):
    values = np.random.default_rng(0).normal(size=(5, 4, 6))
    first, second = np.triu_indices(4, 1)
    expected = np.zeros(6)
    for run, test in enumerate(values):
        training = np.delete(values, run, axis=0)
        precision = prec_from_measurements(dataset(np.vstack(training)), "stim", method=method)
        a, b = (patterns[first] - patterns[second] for patterns in (training.mean(0), test))
        expected += (a @ precision * b).mean(axis=1) / 5
    data = [dataset(np.vstack(values)), dataset(1e6 + 3 * np.vstack(values))]
    np.testing.assert_allclose(crossnobis(data, method, estimate, folds), [expected] * 2, atol=1e-8)


@pytest.mark.parametrize(("runs", "correlation"), [(5, 0), (5, 0.8), (3, 0.8)])
def test_noise_has_no_distance(runs, correlation):
    rng = np.random.default_rng(0)
    mixing = np.linalg.cholesky(correlation ** np.abs(np.subtract.outer(range(30), range(30))))
    data = [dataset(rng.normal(size=(4 * runs, 30)) @ mixing.T) for _ in range(400)]
    assert is_zero(crossnobis(data).mean(axis=1))
    with pytest.warns(similis.ScoreWarning, match="noise='shrinkage_diag'"):
        biased = crossnobis(data, prec_from_measurements(data, "stim"))
    assert not is_zero(biased.mean(axis=1))


def test_equal_conditions_have_no_distance_in_an_unbalanced_design():
    """Conditions 0 and 1 share no run, 0 and 2 share some, and only 3 differs."""
    rng = np.random.default_rng(0)
    runs = {0: [0, 1, 2], 1: [3, 4, 5, 6, 7], 2: [0, 1, 5, 6], 3: [0, 2, 3, 4, 7]}
    rows = np.array([4 * run + stim for stim, own in runs.items() for run in own])
    signal = 100 + np.outer(rows % 4 == 3, rng.normal(size=10))
    data = [
        dataset(signal + rng.normal(size=(17, 10)) + rng.normal(size=(8, 10))[rows // 4], rows)
        for _ in range(600)
    ]
    entries = crossnobis(data, estimate=calc_rdm_unbalanced)
    assert all(is_zero(entries[:, pair]) for pair in (0, 1, 3))
    assert entries[:, [2, 4, 5]].mean(axis=0).min() > 0.2


@pytest.mark.parametrize("estimate", [calc_rdm, calc_rdm_unbalanced])
def test_mahalanobis_estimates_from_all_rows(estimate):
    data = dataset(np.random.default_rng(0).normal(size=(12, 5)))
    named, given = (
        estimate(data, "mahalanobis", "stim", noise).dissimilarities
        for noise in ("shrinkage_diag", prec_from_measurements(data, "stim"))
    )
    np.testing.assert_allclose(named, given, atol=1e-12)


@pytest.mark.parametrize("estimate", [calc_rdm, calc_rdm_unbalanced])
def test_what_an_estimate_needs(estimate):
    values = np.random.default_rng(0).normal(size=(16, 5))
    with pytest.raises(ValueError, match="at least 3 folds, or repeats within each of 2"):
        crossnobis(dataset(values[:8]), estimate=estimate)
    assert np.isfinite(crossnobis(dataset(values, np.arange(16) % 8), estimate=estimate)).all()
    with pytest.raises(ValueError, match="not for correlation"):
        estimate(dataset(values), "correlation", "stim", "diag")
    with pytest.raises(ValueError, match="no way to estimate noise 'diagonal'"):
        crossnobis(dataset(values), "diagonal", estimate)
    values[3, 2] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        crossnobis(dataset(values), estimate=estimate)


def test_only_a_precision_from_the_same_rows_is_warned_of():
    values, other = np.random.default_rng(0).normal(size=(2, 20, 6))
    data = dataset(values)
    own = prec_from_measurements(data, "stim", method="diag", as_vector=True)
    for noise in (own.copy(), np.diag(own)):
        with pytest.warns(similis.ScoreWarning, match="biases every distance"):
            crossnobis(dataset(values[::-1], range(19, -1, -1)), noise, calc_rdm_unbalanced)
    with warnings.catch_warnings(action="error"):
        crossnobis(dataset(other), own)
        calc_rdm(data, "mahalanobis", "stim", own)


@pytest.mark.parametrize("flags", [[], ["--unbalanced"]])
def test_the_command(cli, flags):
    data = dataset(np.random.default_rng(0).normal(size=(12, 5)))
    np.savez("data.npz", IT=data.measurements, stim=np.arange(12) % 4)
    design = ["-m", "crossnobis", "--descriptor", "stim", "--noise", "diag", "--json"]
    found = json.loads(cli("rdm", "calc", "data.npz", *design, *flags)[1])["values"]
    np.testing.assert_allclose(found, rsa.rdm.RDMs(crossnobis(data, "diag")).get_matrices())
