"""`device=` gives the Scores that the core does."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest

import similis
from conftest import ANIMALS, CKA, SHUFFLE, related_pair

torch = pytest.importorskip("torch")


@pytest.fixture
def no_core(monkeypatch):
    monkeypatch.delattr("similis.run.job.Job.open")


@pytest.mark.filterwarnings("ignore::similis.ScoreWarning")
def test_scores_with_their_remarks():
    x, y = related_pair(12, 3, 4)
    wide, other = np.random.default_rng(0).normal(size=(2, 12, 200))
    layers = {"x": x, "dead": 0 * x, "wide": wide}, {"y": y, "other": other, "zero": 0 * y}
    names = ["cka", "cca-reverse", "linear_CKA", "mutual_knn-topk=3"]
    found, expected = (similis.pairwise(*layers, names, device=d) for d in ("cpu", None))
    assert (found.measures, found.rows) == (expected.measures, expected.rows)
    np.testing.assert_allclose(found.values, expected.values, atol=1e-9)
    assert list(found.undefined) == list(expected.undefined)
    assert list(found.cautions) == list(expected.cautions) != []


def test_the_core_is_not_used(no_core, X, Y):
    frames = [pd.DataFrame(a, index=ANIMALS) for a in (X, Y)]
    assert similis.compare(frames[0], frames[1].iloc[SHUFFLE], device="cpu") == CKA
    assert similis.compare(X[::-1].astype(np.uint16), Y[::-1], device=torch.device("cpu")) == CKA
    shares = []
    similis.pairwise([X], [Y], ["cka", "cca"], device="cpu", progress=shares.append)
    assert shares == [0.5, 1]


def test_tensors_stay_where_they_are(no_core, monkeypatch, X, Y):
    monkeypatch.delattr("similis.inputs.input.Input.read")
    x, y = torch.tensor(X).bfloat16(), torch.tensor(Y).float().reshape(6, 2, 1)
    assert similis.compare(x, y, device="cpu") == CKA
    exact = similis.compare(x, y, device="cpu", precision="float64")
    assert exact == pytest.approx(similis.compare(X, Y), abs=1e-14)


def test_other_measures_fall_back_and_say_so_once():
    x, y = related_pair(20, 3, 4)
    names, groups = ["ensd", "cka", "ridge-lambda=1-r2-cv=2folds"], np.arange(20) % 4
    with warnings.catch_warnings(record=True, action="always") as caught:
        found = [similis.pairwise([x, y], None, names, groups=groups, device="cpu") for _ in "12"]
    assert [str(w.message) for w in caught] == [f"scored on the CPU, not on cpu: ensd, {names[2]}"]
    expected = similis.pairwise([x, y], None, names, groups=groups)
    np.testing.assert_allclose(found[0].values, expected.values)
    with pytest.warns(UserWarning, match="precomputed"):
        score = similis.compare(similis.Precomputed(x @ x.T, "kernel"), y, device="cpu")
    assert score == pytest.approx(similis.compare(x, y))


def test_errors_and_warnings_are_the_cores(X, Y):
    with pytest.warns(similis.UndefinedWarning, match="all rows are equal"):
        assert np.isnan(similis.compare(X, 0 * Y, device="cpu"))
    with pytest.raises(ValueError, match="same number"):
        similis.compare(X, Y[:5], device="cpu")
    with pytest.raises(ValueError, match="give no device"):
        similis.pairwise([X], [Y], permutations=9, device="cpu")
    for device in ("gpu", "cuda:99", "meta"):
        with pytest.raises(ValueError, match=f"cannot use the device '{device}'"):
            similis.compare(X, Y, device=device)
    X[2, 1] = np.nan
    with pytest.raises(ValueError, match="NaN at row 2, column 1"):
        similis.compare(X, Y, "procrustes", device="cpu")


def test_the_flag(cli, no_core, X, Y):
    np.save("x.npy", X)
    np.save("y.npy", Y)
    status, out, _ = cli("compare", "x.npy", "y.npy", "--device", "cpu", "--json")
    assert (status, np.ravel(json.loads(out)["values"]).tolist()) == (0, [CKA])
    assert cli("compare", "x.npy", "--device", "gpu")[0] == 2


@pytest.mark.filterwarnings("ignore:scored on the CPU")
def test_controls_reach_the_measures_that_stay_on_the_cpu():
    x, y, z = np.random.default_rng(0).normal(size=(3, 12, 4))
    names = ["cka-hsic=song", "partial_rsa"]
    found = similis.pairwise([x], [y], names, controls=[z], device="cpu")
    expected = similis.pairwise([x], [y], names, controls=[z])
    np.testing.assert_allclose(found.values, expected.values, atol=1e-7)
