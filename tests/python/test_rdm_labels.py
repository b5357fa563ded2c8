"""Conditions are matched by label in all of `rsa`, and come with the files that name them."""

import json
from pathlib import Path

import nibabel
import numpy as np
import pandas as pd
import pytest
import rsatoolbox
import scipy.io
from scipy.spatial.distance import pdist, squareform

import similis
from conftest import ANIMALS, SHUFFLE, notes
from similis import rsa

pytestmark = pytest.mark.usefixtures("in_empty_folder")
VECTORS = np.random.default_rng(0).uniform(0.5, 1.5, (4, 15)).round(3)
SQUARE = pd.DataFrame(squareform(VECTORS[0]), ANIMALS, ANIMALS)


def labelled(vectors=VECTORS, order=None, library=rsa, key="conds", labels=ANIMALS):
    rdms = library.rdm.RDMs(vectors.copy(), pattern_descriptors={key: labels})
    rdms.reorder(range(6) if order is None else order)
    return rdms


def weighted(rdms):
    return rsa.model.ModelWeighted("all", rdms[:2])


def appended(first, second):
    second = second.copy()
    second.append(first)
    return second.dissimilarities


CALLS = {
    "compare": rsa.rdm.compare,
    "whitened": lambda m, d: rsa.rdm.compare(m, d, "cosine_cov", np.arange(1, 7)),
    "eval_fixed": lambda m, d: rsa.inference.eval_fixed(m, d).evaluations,
    "bootstrap": lambda m, d: rsa.inference.eval_bootstrap(m, d, N=5).get_means(),
    "fitted": lambda m, d: rsa.inference.eval_crossval(weighted(m), d, k_pattern=1).get_means(),
    "permutations": lambda m, d: rsa.inference.permutation_test(m, d, permutations=9).null,
    "fit": lambda m, d: weighted(m).fit(d),
    "fit on some": lambda m, d: weighted(m).fit(
        d, pattern_idx=ANIMALS[:4], pattern_descriptor="conds"
    ),
    "concat": lambda m, d: rsa.rdm.concat(d, m).dissimilarities,
    "append": appended,
    "spheres": lambda m, d: rsa.searchlight.evaluate_models_searchlight(d, m),
}


@pytest.mark.parametrize("call", CALLS)
def test_every_function_matches_conditions(call):
    data = labelled(VECTORS**2)
    with notes() as said:
        expected = CALLS[call](labelled(), data)
    assert said == []
    with pytest.warns(similis.InputWarning, match="conditions are matched by label"):
        np.testing.assert_allclose(CALLS[call](labelled(order=SHUFFLE), data), expected)


@pytest.mark.parametrize(
    "other",
    [
        lambda: labelled(VECTORS[:1], SHUFFLE, rsatoolbox),
        lambda: labelled(VECTORS[:1], SHUFFLE, key="stimulus"),
        lambda: SQUARE.iloc[SHUFFLE, SHUFFLE],
        lambda: SQUARE.iloc[SHUFFLE],
        lambda: rsa.model.ModelFixed("m", SQUARE.iloc[SHUFFLE, SHUFFLE]).predict_rdm(),
    ],
)
def test_an_rdm_equals_itself_in_any_order(other):
    with pytest.warns(similis.InputWarning):
        assert rsa.rdm.compare(labelled(VECTORS[:1]), other(), "corr") == pytest.approx(1)


@pytest.mark.parametrize("labels", [ANIMALS, np.arange(6), np.arange(6) * 22.5])
def test_both_estimators_give_one_rdm(labels, X):
    data = rsa.data.Dataset(X[SHUFFLE], obs_descriptors={"angle": labels[SHUFFLE]})
    rdms = [f(data, descriptor="angle") for f in (rsa.rdm.calc_rdm, rsa.rdm.calc_rdm_unbalanced)]
    with pytest.warns(similis.InputWarning, match="matched by label"):
        assert rsa.rdm.compare(*rdms, "corr") == pytest.approx(1)


def test_numbers_under_other_names_are_no_labels():
    first, second = labelled(labels=np.arange(6)), labelled(key="size_rank", labels=SHUFFLE)
    np.testing.assert_allclose(np.diag(rsa.rdm.compare(first, second)), 1)


def test_the_keyword_chooses_the_descriptor_or_the_position():
    shuffled = labelled(order=SHUFFLE)
    np.testing.assert_array_equal(
        rsa.rdm.compare(labelled(), shuffled, labels=False),
        rsa.rdm.compare(VECTORS, shuffled.dissimilarities),
    )
    with pytest.raises(ValueError, match="no descriptor 'name'"):
        rsa.rdm.compare(labelled(), shuffled, labels="name")


def test_conditions_on_one_side_only():
    fewer = labelled().subset_pattern("conds", ANIMALS[1:])
    with pytest.raises(ValueError, match="rdm2 lacks 'ant'; drop_missing=True"):
        rsa.rdm.compare(labelled(), fewer)
    for pair in ((labelled(), fewer), (fewer, labelled())):
        with pytest.warns(similis.SkippedWarning, match="'ant'"):
            found = rsa.rdm.compare(*pair, drop_missing=True)
        np.testing.assert_allclose(found, rsa.rdm.compare(fewer, fewer))


def test_a_labelled_covariance_follows_the_conditions():
    sigma = np.diag(np.arange(1.0, 7)) + 0.3
    expected = rsa.rdm.compare(labelled(), labelled(), "corr_cov", sigma)
    frame = pd.DataFrame(sigma, ANIMALS, ANIMALS).iloc[SHUFFLE, SHUFFLE]
    with pytest.warns(similis.InputWarning, match="sigma_k has another order"):
        np.testing.assert_allclose(
            rsa.rdm.compare(labelled(), labelled(), "corr_cov", frame), expected
        )


def load(name, **settings):
    with notes() as said:
        rdms = rsa.rdm.load_rdm(name, **settings)
    return rdms.dissimilarities.tolist(), rdms.pattern_descriptors.get("condition"), " ".join(said)


I, J = np.triu_indices(6, 1)  # noqa: E741
PAIRS = pd.DataFrame({"item1": ANIMALS[I], "item2": ANIMALS[J], "distance": VECTORS[0]})
EVERY = SQUARE.rename_axis(index="from", columns="to").stack().rename("d").reset_index()
TABLES = {
    "pairs.csv": lambda path: PAIRS.to_csv(path, index=False),
    "numbered lines.csv": PAIRS.to_csv,
    "no header.tsv": lambda path: PAIRS.to_csv(path, sep="\t", index=False, header=False),
    "both orders.csv": lambda path: EVERY.to_csv(path, index=False),
    "lower.csv": lambda path: EVERY[EVERY["from"] > EVERY["to"]].to_csv(path, index=False),
    "more columns.csv": lambda path: PAIRS.assign(rt=0.5, who="me").to_csv(path, index=False),
    "to_df.csv": lambda path: labelled(VECTORS[:1]).to_df().to_csv(path),
    "European.csv": lambda path: PAIRS.to_csv(path, sep=";", decimal=",", index=False),
    "pairs.xlsx": PAIRS.to_excel,
    "pairs.parquet": PAIRS.to_parquet,
    "square.xlsx": SQUARE.to_excel,
    "square.parquet": SQUARE.to_parquet,
    "columns reversed.csv": SQUARE.iloc[:, ::-1].to_csv,
    "total.csv": pd.concat([SQUARE, SQUARE.agg(["mean"])]).to_csv,
    "meadows.mat": lambda path: scipy.io.savemat(path, {"rdmutv": VECTORS[:1], "stimuli": ANIMALS}),
    "named.npz": lambda path: np.savez(path, rdm=SQUARE, conditions=ANIMALS),
}


@pytest.mark.parametrize("name", TABLES)
def test_an_rdm_comes_with_its_conditions(name):
    TABLES[name](name)
    assert load(name)[:2] == (VECTORS[:1].tolist(), ANIMALS.tolist())


def test_a_workbook_may_have_a_sheet_of_prose_but_only_one_of_numbers():
    with pd.ExcelWriter("d.xlsx") as book:
        pd.DataFrame(["Rated in May"]).to_excel(book, sheet_name="Read me", index=False)
        SQUARE.to_excel(book, sheet_name="first")
    assert "leaving out the sheet 'Read me'" in load("d.xlsx")[2]
    with pd.ExcelWriter("d.xlsx", mode="a") as book:
        (2 * SQUARE).to_excel(book, sheet_name="second")
    with pytest.raises(ValueError, match="choose one, as in sheet='first'"):
        load("d.xlsx")
    assert load("d.xlsx", sheet="second")[0] == (2 * VECTORS[:1]).tolist()


@pytest.mark.parametrize("index", [False, True])
def test_the_header_of_pandas_is_no_further_rdm(index):
    pd.DataFrame(VECTORS).to_csv("d.csv", index=index)
    assert load("d.csv")[0] == VECTORS.tolist()


def test_conditions_may_have_any_name():
    names = ["image", "run", "a", "b", "total", "id"]
    (SQUARE * 1000).round().set_axis(range(6)).set_axis(range(6), axis=1).to_csv("d.csv")
    assert load("d.csv")[1] == list("012345")
    whole = (SQUARE * 1000).round().set_axis(names).set_axis(names, axis=1)
    for index in (True, False):
        whole.to_csv("d.csv", index=index)
        assert load("d.csv")[:2] == ([squareform(whole).tolist()], names)


def test_pairs_of_numbers_subjects_and_gaps():
    pd.DataFrame({"i": I + 1, "j": J + 1, "d": VECTORS[0]}).to_csv(
        "d.csv", index=False, header=False
    )
    assert load("d.csv")[:2] == (VECTORS[:1].tolist(), list("123456"))
    both = pd.concat([PAIRS.assign(subject=k, distance=VECTORS[k]) for k in range(2)])
    both[:-1].to_csv("d.csv", index=False)
    vectors, _, said = load("d.csv")
    np.testing.assert_array_equal(np.ravel(vectors), [*VECTORS[:2].ravel()[:-1], np.nan])
    assert "an RDM for each value of the column 'subject'" in said
    assert "1 of its 30 pairs are missing" in said


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (pd.concat([PAIRS, PAIRS[:1].assign(distance=9)]), r"\('ant', 'bee'\) both"),
        (PAIRS.rename(columns={"distance": "similarity"}), "looks like similarities"),
        (PAIRS.rename(columns={"distance": "x"}).assign(z=0.5), "columns='x'"),
        (pd.concat([PAIRS[:1].replace("ant", "Ant"), PAIRS[1:]]), "both 'Ant' and 'ant'"),
        (EVERY.assign(d=1), "'ant' a distance of 1 from itself"),
    ],
)
def test_pairs_that_are_no_rdm(frame, cause):
    frame.to_csv("d.csv", index=False)
    with pytest.raises(ValueError, match=cause):
        rsa.rdm.load_rdm("d.csv")


def test_the_participants_of_a_meadows_file_are_matched():
    other = labelled(VECTORS[1:2], SHUFFLE).dissimilarities
    names = np.char.add(ANIMALS, ["_1.png"] + [".png"] * 5)
    variables = {"rdmutv_a": VECTORS[:1], "stimuli_a": names}
    scipy.io.savemat("m.mat", variables | {"rdmutv_b": other, "stimuli_b": names[SHUFFLE]})
    assert load("m.mat")[:2] == (VECTORS[:2].tolist(), names.tolist())


def test_the_commands_match_conditions(cli):
    SQUARE.to_csv("a.csv")
    labelled(VECTORS[[0, 0, 0]] * [[1], [2], [3]], SHUFFLE).save("b.h5")
    _, out, err = cli("rdm", "compare", "a.csv", "b.h5", "-m", "corr", "--json")
    assert json.loads(out)["values"] == [[[pytest.approx(1)] * 3]]
    assert "note: conditions are matched by label" in err
    assert json.loads(cli("rdm", "evaluate", "a.csv", "b.h5", "--json")[1])["score"] == [
        pytest.approx(1)
    ]
    assert "1.0000" not in cli("rdm", "compare", "a.csv", "b.h5", "--labels", "none")[1]


def estimated(cli, *arguments):
    status, out, err = cli("rdm", "calc", *arguments, "--json")
    assert status == 0, err
    return json.loads(out)


def test_calc_reads_a_table_as_compare_does(cli, X):
    frame = pd.DataFrame(X, pd.Index(range(101, 107), name="stimulus"), ["u", "v"])
    frame.to_csv("a.csv")
    frame.iloc[SHUFFLE].to_excel("b.xlsx")
    found = estimated(cli, "a.csv", "b.xlsx")
    assert found["rows"] == [str(k) for k in range(101, 107)]
    np.testing.assert_allclose(found["values"], [squareform(pdist(X, "sqeuclidean")) / 2] * 2)


def test_calc_takes_descriptors_from_columns_or_events(cli):
    values = np.random.default_rng(0).normal(size=(12, 4))
    design = pd.DataFrame({"trial_type": np.tile(ANIMALS[:4], 3), "scan": np.arange(12) // 4})
    data = rsa.data.Dataset(values, obs_descriptors=dict(design))
    expected = rsa.rdm.calc_rdm(data, "crossnobis", "trial_type", cv_descriptor="scan")
    pd.DataFrame(values, columns=list("abcd")).join(design).to_csv("all.csv", index=False)
    np.save("betas.npy", values)
    design.assign(onset=np.arange(12) * 2.5, duration="n/a").to_csv("e.tsv", sep="\t", index=False)
    flags = ["-m", "crossnobis", "--descriptor", "trial_type", "--cv-descriptor", "scan"]
    for files in (["all.csv"], ["betas.npy", "--events", "e.tsv"]):
        np.testing.assert_allclose(
            estimated(cli, *files, *flags)["values"], expected.get_matrices()
        )
    with notes():
        loaded = rsa.data.load_dataset("all.csv", columns="[abcd]")
    assert loaded.measurements.tolist() == values.tolist()
    assert list(loaded.obs_descriptors["trial_type"]) == design["trial_type"].tolist()


EVENTS = [f"cond{k}" for k in range(1, 13)]
VOLUMES = np.random.default_rng(0).normal(size=(12, 3, 3, 3))
MODEL = pdist(np.random.default_rng(1).normal(size=(12, 2)))
MASK = np.ones((3, 3, 3))


def test_a_searchlight_matches_its_model_by_name():
    with notes():
        expected = rsa.searchlight.score(VOLUMES, MASK, range(12), MODEL)
    named = rsa.rdm.RDMs(MODEL, pattern_descriptors={"name": EVENTS})
    with pytest.warns(similis.InputWarning, match="matched by label"):
        np.testing.assert_allclose(rsa.searchlight.score(VOLUMES, MASK, EVENTS, named), expected)
    with pytest.warns(similis.InputWarning, match="in the order 'cond1', 'cond10', 'cond11'"):
        rsa.searchlight.score(VOLUMES, MASK, EVENTS, MODEL)
    with pytest.raises(ValueError, match="lacks 'fox' and the list of events lacks 'cond12'"):
        rsa.searchlight.score(VOLUMES, MASK, [*EVENTS[:-1], "fox"], named)


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
def test_the_searchlight_command_reads_bids_events_and_keeps_the_space(kind, cli):
    image = kind(np.moveaxis(VOLUMES, 0, 3), np.diag([2.0, 2, 2, 1]), dtype="i2")
    image.set_sform(image.affine, "mni"), image.set_qform(image.affine, "scanner")
    image.header.set_xyzt_units("mm", "sec"), image.header.set_intent("t test", (9,))
    nibabel.save(image, "betas.nii")
    nibabel.save(kind(MASK, image.affine), "mask.nii")
    lines = [f"{2 * k}\t1.5\t{name}\tn/a\n" for k, name in enumerate(EVENTS)]
    Path("events.tsv").write_text("onset\tduration\ttrial_type\tresponse_time\n" + "".join(lines))
    pd.DataFrame(squareform(MODEL), EVENTS, EVENTS).to_csv("model.csv")
    status, _, err = cli(
        *[
            "rdm",
            "searchlight",
            "betas.nii",
            "mask.nii",
            "events.tsv",
            "model.csv",
            "--out",
            "m.nii",
        ]
    )
    assert status == 0, err
    written, data = nibabel.load("m.nii"), np.moveaxis(nibabel.load("betas.nii").get_fdata(), 3, 0)
    with notes():
        expected = rsa.searchlight.score(data, MASK, range(12), MODEL)
    np.testing.assert_allclose(written.get_fdata().reshape(1, -1), expected, atol=1e-6)
    header = written.header
    assert (header["sform_code"], header["qform_code"], header["intent_code"]) == (4, 1, 0)
    assert (type(written), header.get_xyzt_units()[0]) == (kind, "mm")
