"""Repeats and time as three axes, as rows with a design, and in files."""

import pickle

import numpy as np
import pandas as pd
import pytest

import similis
from conftest import ANIMALS, SHUFFLE, notes

pytestmark = pytest.mark.filterwarnings("ignore::similis.ScoreWarning")
GAUSSIAN = "gaussian_shape_metric-alpha=1-starts=4"
SPECTRA = "dsa_wasserstein-delays=2"
A, B = (np.random.default_rng(k).normal(size=(6, 7 + k, 3 - k)) for k in (0, 1))


def as_rows(X, first, second, labels=ANIMALS):
    """A row for each repeat or step, in a random order."""
    frame = pd.DataFrame(X.reshape(-1, X.shape[2])).add_prefix("unit")
    frame.insert(0, first, np.repeat(labels, X.shape[1]))
    frame.insert(1, second, np.tile(np.arange(X.shape[1]), len(X)))
    return frame.sample(frac=1, random_state=X.size).reset_index(drop=True)


def expected(name):
    return pytest.approx(similis.compare(A, B, name))


@pytest.mark.parametrize("labels", [ANIMALS, np.array(SHUFFLE)], ids=["words", "numbers"])
@pytest.mark.parametrize("wrap", [lambda X: X, similis.Representation], ids=["frame", "kept"])
def test_rows_in_any_order(wrap, labels):
    x, y = (wrap(as_rows(X, "stimulus", "repeat", labels)) for X in (A, B))
    assert similis.compare(x, y, GAUSSIAN) == expected(GAUSSIAN)
    x, y = (wrap(as_rows(X, "trial", "time", labels)) for X in (A, B))
    with notes() as said:
        assert similis.compare(x, y, SPECTRA) == expected(SPECTRA)
    assert "the column 'time' orders the steps" in said


def test_a_design_beside_an_array():
    rows = A.reshape(-1, 3)
    x = similis.Representation(rows, design={"stimulus": np.arange(6).repeat(7)})
    with pytest.warns(similis.InputWarning, match="paired by position"):
        assert similis.compare(x, B, GAUSSIAN) == expected(GAUSSIAN)
    x = similis.Representation(rows, design={"trial": np.arange(6).repeat(7)})
    assert similis.compare(x, B, SPECTRA) == expected(SPECTRA)
    x = similis.Representation(as_rows(A, "walk", "n"), design={"trial": "walk", "step": "n"})
    assert similis.compare(x, B, SPECTRA) == expected(SPECTRA)
    x = similis.rsa.data.Dataset(rows, obs_descriptors={"conds": ANIMALS.repeat(7)})
    assert similis.compare(x, as_rows(B, "image", "run"), GAUSSIAN) == expected(GAUSSIAN)


@pytest.mark.parametrize("extra_axes", ["flatten", "samples"])
@pytest.mark.parametrize("name", [GAUSSIAN, SPECTRA])
def test_a_representation_keeps_its_three_axes(name, extra_axes):
    x = similis.Representation(A.transpose(0, 2, 1), extra_axes=extra_axes, feature_axis=1)
    for kept in (x, x, pickle.loads(pickle.dumps(x)), similis.Representation(x)):
        assert similis.compare(kept, B, name) == expected(name)


def test_missing_repeats_and_steps():
    holed = A.copy()
    holed[0, 3, 1] = holed[2, 5:] = np.nan
    with pytest.raises(ValueError, match="holds NaN"):
        similis.compare(holed, B, GAUSSIAN)
    ragged = as_rows(holed, "stimulus", "repeat", np.arange(6)).dropna()
    assert similis.compare(holed, B, GAUSSIAN, drop_missing="samples") == pytest.approx(
        similis.compare(ragged, B, GAUSSIAN)
    )
    stretches = [A[0, :3], A[0, 4:], A[1], A[2, :5], *A[3:]]
    trials = np.repeat(range(7), list(map(len, stretches)))
    cut = similis.Representation(np.vstack(stretches), design={"trial": trials})
    assert similis.compare(holed, B, SPECTRA, drop_missing="samples") == pytest.approx(
        similis.compare(cut, B, SPECTRA)
    )
    assert similis.compare(holed[:2], B, SPECTRA, drop_missing="features") == pytest.approx(
        similis.compare(A[:2, :, ::2], B, SPECTRA)
    )


def test_stimuli_that_one_side_lacks():
    x, y = as_rows(A, "stimulus", "repeat"), as_rows(B[1:], "stimulus", "repeat", ANIMALS[1:])
    with pytest.raises(ValueError, match="lacks 'ant'"):
        similis.compare(x, y, GAUSSIAN)
    assert similis.compare(x, y, GAUSSIAN, drop_missing="samples") == pytest.approx(
        similis.compare(A[1:], B[1:], GAUSSIAN)
    )


def test_groups_follow_the_stimuli():
    x, y = (as_rows(X, "stimulus", "repeat") for X in (A, B))
    x["category"] = x["stimulus"] < "d"
    assert len(similis.permutation_test(x, y, GAUSSIAN, groups="category").null) == 36
    with pytest.raises(ValueError, match="must be in one group"):
        similis.permutation_test(x, y, GAUSSIAN, groups="repeat")


@pytest.mark.parametrize(
    ("X", "name", "message"),
    [
        (A[:, 0], GAUSSIAN, "has no repeats"),
        (A[:5], GAUSSIAN, "pairs stimuli, .* has 5 and .* has 6"),
        (A[..., None], SPECTRA, "must be trials × time × units"),
        (A, SPECTRA + "-prep=transpose", "cannot transpose"),
        (similis.Precomputed(np.eye(6), "kernel"), GAUSSIAN, "is a precomputed kernel"),
        (as_rows(A, "image", "condition"), GAUSSIAN, "could be the stimulus; choose with design="),
        (as_rows(A, "trial", "step").query("step != 3"), SPECTRA, "2 is followed by 4"),
        (as_rows(A, "walk", "step"), SPECTRA, "0 is followed by 0"),
    ],
)
def test_refusals(X, name, message):
    with pytest.raises(ValueError, match=message):
        similis.compare(X, B, name)


def test_two_plain_matrices_have_no_repeats(X, Y):
    with pytest.raises(ValueError, match="needs stimuli × repeats × units"):
        similis.compare(X, Y, GAUSSIAN)


def test_one_grid_reads_its_inputs_in_each_measures_way(tmp_path):
    names = [SPECTRA, "cka", GAUSSIAN, "procrustes"]
    for checkpoint in (None, tmp_path, tmp_path):
        scores = similis.pairwise([A], [B, A], names, permutations=9, checkpoint=checkpoint)
        assert scores.measures == [similis.describe(name).name for name in names]
        assert list(scores.values[:, 0, 0]) == list(map(expected, names))
        assert np.isnan(scores.p_values[:, 0, 0]).tolist() == [True, False, False, False]
    test = similis.permutation_test(A, B, GAUSSIAN, permutations=9)
    assert scores.p_values[2, 0, 0] == test.p_value
    assert len(similis.plan([A], [B], names)) == 4
    assert similis.pairwise(A, B, SPECTRA).values.item() == expected(SPECTRA)


def test_all_takes_what_the_inputs_can_serve_quickly():
    def needs(*layers):
        return {similis.describe(p.measure).needs for p in similis.plan(layers, None, "all")}

    assert needs(A, B) == {"", "repeats", "time"}
    assert needs(A, B[:, 0]) == needs(A[:, :1]) == {""}
    assert needs(as_rows(A, "stimulus", "repeat")) == {"", "repeats"}
    assert needs(as_rows(A, "trial", "step")) == {"", "time"}
    assert needs(as_rows(A, "walk", "time")) == {""}
    with pytest.warns(similis.SkippedWarning, match="'all' leaves out"):
        assert needs(np.broadcast_to(1.0, (1000, 197, 768))) == {""}
    assert similis.pairwise([A], [B], "all")["dsa_wasserstein"] == expected("dsa_wasserstein")


def test_on_a_cluster():
    distributed = pytest.importorskip("distributed")
    settings = {"processes": False, "n_workers": 1, "dashboard_address": None}
    names, controls = [SPECTRA, "partial_rsa", GAUSSIAN], [A[:, 0] ** 2]
    layers = [similis.Representation(A), B]
    local = similis.pairwise(layers, None, names, controls=controls)
    with distributed.Client(**settings) as client:
        remote = similis.pairwise(layers, None, names, controls=controls, client=client)
    np.testing.assert_allclose(remote.values, local.values, atol=1e-12)


def test_files_on_the_command_line(cli):
    np.savez("axes.npz", b=B[SHUFFLE], stimulus=ANIMALS[SHUFFLE])
    as_rows(A, "stimulus", "repeat").to_csv("repeats.csv", index=False)
    as_rows(A, "word", "repeat").to_csv("words.csv", index=False)
    as_rows(A, "trial", "step").to_csv("steps.csv", index=False)
    as_rows(A, "walk", "n").to_csv("walks.csv", index=False)
    steps = as_rows(A, "trial", "step", np.arange(6))
    np.savez(
        "steps.npz", a=steps.iloc[:, 2:], trial=steps["trial"], step=steps["step"], run=np.ones(42)
    )
    for file, name, *flags in [
        ("repeats.csv", GAUSSIAN),
        ("words.csv", GAUSSIAN, "--design", "stimulus=word"),
        ("steps.csv", SPECTRA),
        ("steps.npz", SPECTRA),
        ("walks.csv", SPECTRA, "--design", "trial=walk", "--design", "step=n"),
    ]:
        status, out, errors = cli("compare", file, "axes.npz", "-m", name, *flags)
        assert status == 0, errors
        assert out.split()[-1] == f"{similis.compare(A, B, name):.4f}", file
    assert list(similis.load("steps.npz")) == ["a"]
    for flag, message in [("word", "ROLE=COLUMN"), ("stim=word", "keys among"), ("step=x", "'x'")]:
        status, _, errors = cli("compare", "words.csv", "-m", GAUSSIAN, "--design", flag)
        assert (status, message in errors) == (2, True)
