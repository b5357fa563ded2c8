"""Whole studies, from simulated recordings to a corrected group map, in Python and by command."""

import json
from pathlib import Path

import nibabel
import numpy as np
import pandas as pd
import pytest
from scipy import ndimage
from scipy.spatial.distance import pdist, squareform

from similis import rsa
from similis.io.map_tables import read_map_table, write_map_table
from similis.rsa import searchlight
from similis.rsa.group import sign_flip_test
from test_neighbourhoods import eeg_epochs, gifti_surface, gifti_values, sheet

SUBJECTS = 9
NAMES = list("abcdefgh")
EVENTS, RUNS = NAMES * 4, np.repeat(range(4), 8)
FEATURES = np.random.default_rng(0).normal(size=(8, 2))
MODELS = rsa.rdm.RDMs(
    [pdist(FEATURES, "sqeuclidean"), np.random.default_rng(1).random(28)],
    rdm_descriptors={"name": ["planted", "unrelated"]},
    pattern_descriptors={"name": NAMES},
)
CROSSNOBIS = {"method": "crossnobis", "noise": "shrinkage_diag"}
FLAGS = "models.h5 --method crossnobis --noise shrinkage_diag"


def recording(planted, seed):
    """Smooth noise, and where `planted` says so a linear code of the features."""
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(32, *planted.shape))
    code = np.tensordot(np.tile(FEATURES, (4, 1)), rng.normal(size=(2, *planted.shape)), 1)
    return ndimage.uniform_filter1d(noise, 2) + 0.6 * code * planted


def assert_recovered(where, p_values, planted):
    """It is found at its own centres. Beyond its reach, a cluster takes in a little noise."""
    is_found = np.ravel(p_values) <= 0.05
    assert is_found[planted.ravel()[where.centres]].mean() > 0.9
    assert is_found[[not planted.ravel()[columns].any() for columns in where]].mean() < 0.05


@pytest.fixture
def run(cli):
    MODELS.save("models.h5")
    pd.DataFrame({"trial_type": EVENTS, "run": RUNS}).to_csv("events.tsv", sep="\t", index=False)

    def run(command):
        status, out, err = cli("rdm", *command.split())
        assert status == 0, err
        return json.loads(out) if "--json" in command else out

    return run


def test_fmri_in_a_volume(run):
    planted, inside = np.zeros((2, 8, 7, 5), bool)
    planted[1:4, 1:4, 1:3] = inside[:7] = True
    mask = nibabel.Nifti1Image(inside.astype("u1"), np.diag([2, 2, 3, 1]))
    mask.to_filename("mask.nii")
    where, maps = searchlight.spheres(mask, 3.5, unit="mm", threshold=0.5), []
    for s in range(SUBJECTS):
        image = nibabel.Nifti1Image(np.moveaxis(recording(planted, s), 0, 3), mask.affine)
        maps.append(searchlight.score(image, where, EVENTS, MODELS, folds=RUNS, **CROSSNOBIS))
        image.to_filename("betas.nii")
        run(
            f"searchlight betas.nii mask.nii events.tsv {FLAGS} --folds events.tsv:run "
            f"--radius 3.5 --unit mm --threshold 0.5 --out s{s}.nii.gz"
        )
    test = sign_flip_test(np.array(maps)[:, 0], where, correction="tfce")
    assert_recovered(where, test.p_values, planted)
    printed = run("group s*.nii.gz --model 0 --correction tfce --out group.nii --json")
    assert printed["significant"] == (test.p_values <= 0.05).sum()
    expected = where.to_image([test.means, test.t, test.statistics, test.p_values])
    written = nibabel.load("group.nii")
    np.testing.assert_allclose(written.get_fdata(), expected.get_fdata(), rtol=1e-4, atol=1e-5)
    np.testing.assert_array_equal(written.affine, mask.affine)


def test_fmri_on_a_surface(run):
    vertices, triangles = sheet()
    planted = (vertices[:, :2] < 5).all(axis=1)
    gifti_surface(vertices, triangles).to_filename("lh.surf.gii")
    where, maps = searchlight.patches("lh.surf.gii", 5), []
    for s in range(SUBJECTS):
        gifti_values(recording(planted, s)).to_filename("betas.func.gii")
        maps.append(searchlight.score("betas.func.gii", where, EVENTS, MODELS, **CROSSNOBIS)[0])
        run(f"searchlight betas.func.gii lh.surf.gii events.tsv {FLAGS} --radius 5 --out s{s}.gii")
    test = sign_flip_test(maps, where, correction="cluster", threshold=4)
    assert_recovered(where, test.p_values, planted)
    run(
        "group s*.gii --model planted --correction cluster --threshold 4 --surface lh.surf.gii "
        "--out group.gii"
    )
    written = nibabel.load("group.gii")
    assert [array.meta["Name"] for array in written.darrays] == ["mean", "t", "statistic", "p"]
    np.testing.assert_allclose(written.darrays[3].data, test.p_values)


def meg_epochs(planted, seed):
    epochs = eeg_epochs(recording(planted, seed) * 1e-13, EVENTS, pd.DataFrame({"run": RUNS}))
    return epochs.set_channel_types(dict.fromkeys(epochs.ch_names, "mag"), verbose="error")


def test_meg_over_sensors_and_time(run):
    planted = np.zeros((16, 12), bool)
    planted[[0, 1, 4, 5], 5:8] = True
    where, maps = searchlight.sensors(meg_epochs(planted, 0), 35, 0.02), []
    for s in range(SUBJECTS):
        epochs = meg_epochs(planted, s)
        maps.append(searchlight.score(epochs, where, None, MODELS, folds="run", **CROSSNOBIS))
        epochs.save("s-epo.fif", fmt="double", overwrite=True, verbose="error")
        printed = run(
            f"searchlight s-epo.fif sensors event_id {FLAGS} --folds run --radius 35 "
            f"--window 0.02 --out s{s}.csv --json"
        )
        assert printed["maps"][0]["highest"] == pytest.approx(maps[-1][0].max())
    test = sign_flip_test(where.to_map(maps)[:, 0], where, correction="cluster", threshold=4)
    assert_recovered(where, test.p_values, planted)
    printed = run(
        "group s*.csv --model planted --correction cluster --threshold 4 --out g.tsv --json"
    )
    assert [c["mass"] for c in printed["clusters"]] == pytest.approx(
        [c.mass for c in test.clusters]
    )
    table = pd.read_csv("g.tsv", sep="\t")
    assert table["sensor"].tolist() == where.places["sensor"].tolist()
    np.testing.assert_allclose(table["p"], test.p_values.ravel())
    printed = run("searchlight s-epo.fif time event_id models.h5 --out time.csv --json")
    assert 0.025 < printed["maps"][0]["at"]["time"] < 0.055


@pytest.mark.parametrize(
    "where",
    [
        searchlight.spheres(np.ones((3, 3, 2)), 1.1),
        searchlight.sensors([[0, 0], [30, 0], [60, 0]], 35, 2, times=range(6)),
    ],
    ids=["fmri", "meg"],
)
def test_without_an_effect_the_family_wise_error_is_five_in_a_hundred(where):
    """Each of 400 studies draws its subjects from 600."""
    nothing = np.zeros(where.shape)
    maps = [
        searchlight.score(recording(nothing, s), where, EVENTS, MODELS[0], **CROSSNOBIS)[0]
        for s in range(600)
    ]
    rng = np.random.default_rng(0)
    studies = [rng.choice(maps, SUBJECTS, replace=False) for _ in range(400)]
    for correction in ("max", "cluster", "tfce"):
        tests = (sign_flip_test(s, where, correction=correction, permutations=99) for s in studies)
        assert 0.02 <= np.mean([test.p_values.min() <= 0.05 for test in tests]) <= 0.085


@pytest.fixture
def atlas_files(run):
    atlas = np.repeat([1, 2, 0], 16).reshape(3, 4, 4)
    nibabel.Nifti1Image(atlas.astype("i2"), np.eye(4)).to_filename("atlas.nii")
    for s in range(SUBJECTS):
        volumes = np.moveaxis(recording(atlas == 2, s), 0, 3)
        nibabel.Nifti1Image(volumes, np.eye(4)).to_filename(f"betas{s}.nii")
    return "atlas.nii events.tsv models.h5"


def test_regions_with_controls_and_a_partition(run, atlas_files):
    for s in range(SUBJECTS):
        run(f"searchlight betas{s}.nii {atlas_files} --atlas --method mahalanobis --out s{s}.csv")
    printed = run("group s*.csv --model planted --minus unrelated --json")
    assert (printed["significant"], printed["peak"]["at"]) == (1, {"region": "2"})
    arguments = "betas0.nii", searchlight.regions("atlas.nii"), EVENTS
    run(f"searchlight betas0.nii {atlas_files} --atlas --partition --out parts.csv")
    parts = searchlight.partition_variance(*arguments, MODELS)
    shared = pd.read_csv("parts.csv")["planted & unrelated"]
    np.testing.assert_allclose(shared, parts["planted", "unrelated"])
    control = rsa.rdm.RDMs(pdist(FEATURES[:, :1]), pattern_descriptors={"name": NAMES})
    pd.DataFrame(squareform(control.dissimilarities[0]), NAMES, NAMES).to_csv("control.csv")
    out = run(f"searchlight betas0.nii {atlas_files} --atlas --controls control.csv --out p.nii")
    assert "highest corr with controls" in out
    partial = searchlight.score(*arguments, MODELS, controls=control)
    np.testing.assert_allclose(nibabel.load("p.nii").get_fdata()[:2, 0, 0].T, partial, atol=1e-6)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("searchlight betas0.nii @ --atlas --radius 3 --out m.nii", "--radius does not shape"),
        ("searchlight betas0.nii @ --window 1 --out m.nii", "--window does not shape spheres"),
        ("searchlight betas0.nii @ --unit mm --out m.nii", "need a --radius in millimetres"),
        ("searchlight betas0.nii @ --out m.csv", "must end in .nii"),
        ("searchlight betas0.nii @ --atlas --out events.tsv", "would overwrite"),
        ("searchlight s-epo.fif @ --out m.csv", "the word 'sensors' or 'time'"),
        ("group betas0.nii betas1.nii", "choose one with --model"),
        ("group betas*.nii betas1.nii --model 0", "given twice"),
        ("group betas*.nii --model 0 --out betas1.nii", "would overwrite"),
        ("group betas0.nii", "at least 2 subjects"),
        ("group a.csv b.csv", "the same places"),
        ("group a.csv new.csv", "newer than this similis reads"),
    ],
)
def test_commands_refuse_what_they_would_misread(cli, atlas_files, command, cause):
    tables = {"a": "time,r\n0,1\n", "b": "time,r\n1,2\n", "new": "time,r,format\n0,1,2\n"}
    for name, text in tables.items():
        Path(f"{name}.csv").write_text(text, encoding="utf-8")
    status, out, err = cli("rdm", *command.replace("@", atlas_files).split())
    assert (status, out) == (2, "")
    assert cause in err


def test_names_and_gaps_survive_a_table(tmp_path):
    places = {"region": np.array(["007", "1e3", "NA", "=1+1", "a, b"])}
    maps = np.array([[0.1, np.nan, -1e-20, 2, 3], [np.nan] * 5, [1, 2, 3, 4, 5]])
    for rows in (slice(None), slice(2)):
        some = {"region": places["region"][rows]}
        write_map_table(tmp_path / "m.csv", some, ["time", "-x", "1"], maps[:, rows])
        table = read_map_table(tmp_path / "m.csv")
        assert list(table.maps) == ["time (model)", "-x", "1"]
        np.testing.assert_array_equal(table.places["region"], some["region"])
        np.testing.assert_allclose(list(table.maps.values()), maps[:, rows], rtol=1e-14)
