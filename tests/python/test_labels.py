"""Rows are matched by label, wherever the labels come from and whichever function gets them."""

import json
import pickle
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.io
import xarray as xr

import similis
from conftest import ANIMALS, CKA, SHUFFLE, notes, plain_cka, related_pair
from similis import rsa

pytestmark = pytest.mark.usefixtures("in_empty_folder")
IDS = np.arange(101, 107)


def saved(suffix, write, **settings):
    def make(values, labels):
        path = f"{len(list(Path().iterdir()))}{suffix}"
        write(path, values, labels)
        return similis.load(path, **settings)

    return make


def write_hdf5(path, values, labels):
    with h5py.File(path, "w") as file:
        file["layers/fc"], file["meta/names"] = values, labels.astype("S")


def write_folder(path, values, labels):
    Path(path).mkdir()
    np.save(f"{path}/fc.npy", values)
    np.save(f"{path}/stimulus_ids.npy", labels)


def write_torch(path, values, labels):
    torch = pytest.importorskip("torch")
    torch.save({"fc": torch.tensor(values), "files": labels.tolist()}, path)


def coordinates(values, labels):
    return xr.DataArray(values, {"stimulus": labels}, ["stimulus", "unit"])


def numbered(labels):
    return IDS[np.searchsorted(ANIMALS, labels)]


CSV = saved(".csv", lambda path, Z, k: pd.DataFrame(Z, k, ["u", "v"]).to_csv(path))
CARRIERS = {
    "index": pd.DataFrame,
    "categories": lambda Z, k: pd.DataFrame(Z, pd.CategoricalIndex(k)),
    "named numbers": lambda Z, k: pd.DataFrame(Z, pd.Index(numbered(k), name="stimulus")),
    "unnamed numbers": lambda Z, k: pd.DataFrame(Z, numbered(k)),
    "dates": lambda Z, k: pd.DataFrame(Z, pd.to_datetime(numbered(k), unit="D")),
    "two levels": lambda Z, k: pd.DataFrame(Z, [numbered(k) // 3, numbered(k) % 3]),
    "column": lambda Z, k: pd.DataFrame(Z).assign(word=k),
    "polars": lambda Z, k: pl.DataFrame(Z).with_columns(id=numbered(k)),
    "Representation": lambda Z, k: similis.Representation(pd.DataFrame(Z, k)),
    "pickled": lambda Z, k: pickle.loads(pickle.dumps(similis.Representation(pd.DataFrame(Z, k)))),
    "xarray": coordinates,
    "xarray of Dask": lambda Z, k: coordinates(Z, k).chunk(2),
    "xarray's other coordinates": lambda Z, k: xr.DataArray(Z, {"id": ("n", k)}, ["n", "p"]),
    "Dataset": lambda Z, k: rsa.data.Dataset(Z, obs_descriptors={"conds": k}),
    "csv": CSV,
    "its array": lambda Z, k: pickle.loads(pickle.dumps(*CSV(Z, k).values())).astype("f4").copy(),
    "transposed": saved(".csv", lambda p, Z, k: pd.DataFrame(Z, k).T.to_csv(p), transpose=True),
    "npz": saved(".npz", lambda path, Z, k: np.savez(path, fc=Z, ids=k)),
    "npz of numbers": saved(".npz", lambda path, Z, k: np.savez(path, fc=Z, ids=numbered(k))),
    "npz of bytes": saved(".npz", lambda path, Z, k: np.savez(path, fc=Z, w=k.astype("S"))),
    "hdf5": saved(".h5", write_hdf5),
    "characters": saved(".mat", lambda path, Z, k: scipy.io.savemat(path, {"X": Z, "names": k})),
    "cells": saved(".mat", lambda p, Z, k: scipy.io.savemat(p, {"X": Z, "s": k.astype(object)})),
    "folder": saved("", write_folder),
    "torch": saved(".pt", write_torch),
    "zarr": saved(
        ".zarr",
        lambda p, Z, k: coordinates(Z, k.astype(object)).rename("X").to_zarr(p, consolidated=False),
    ),
}


@pytest.mark.parametrize("kind", CARRIERS)
def test_labels_of_every_kind_are_matched_with_a_note(kind, X, Y):
    with notes() as said:
        x, y = CARRIERS[kind](X, ANIMALS), CARRIERS[kind](Y[SHUFFLE], ANIMALS[SHUFFLE])
        assert similis.compare(x, y) == CKA
        assert similis.pairwise(x, y).values.item() == CKA
    assert any("rows are matched by label" in note for note in said)


def catalog_function(id):
    return lambda x, y: similis.make(id)(x, y)


CALLS = {
    "details": lambda x, y: similis.details(x, y, "cka").score,
    "permutation_test": lambda x, y: similis.permutation_test(x, y, permutations=9).score,
    "interval": lambda x, y: similis.interval(x, y, resamples=5).score,
    "Accumulator": lambda x, y: similis.Accumulator().update(x, y).scores().values.item(),
    "checkpoint": lambda x, y: similis.pairwise(x, y, checkpoint="blocks").values.item(),
    "catalog": catalog_function("measure/netrep/cka-kernel=linear-hsic=gretton-score"),
    "steps": similis.wrap_measure(plain_cka, "center_columns"),
    "kernels": lambda x, y: similis.compare(
        *(similis.Precomputed(Z @ Z.T, "kernel") for Z in (x, y))
    ),
    "RDMs": lambda x, y: similis.compare(
        x, similis.Precomputed(rsa.rdm.calc_rdm(rsa.data.Dataset(y)), "rdm")
    ),
}


@pytest.mark.parametrize("call", CALLS)
def test_every_function_matches_labels(call, X, Y):
    with pytest.warns(similis.InputWarning, match="matched by label"):
        assert CALLS[call](pd.DataFrame(X, ANIMALS), pd.DataFrame(Y, ANIMALS).iloc[SHUFFLE]) == CKA


def test_a_series_is_one_labelled_feature(X, Y):
    with pytest.warns(similis.InputWarning):
        found = similis.compare(pd.DataFrame(X, ANIMALS), pd.Series(Y[:, 0], ANIMALS).iloc[SHUFFLE])
    assert found == pytest.approx(plain_cka(X, Y[:, :1]))


def test_named_columns_are_matched_where_their_order_matters(X, Y):
    x = pd.DataFrame(X, columns=["u", "v"])
    with notes() as said:
        assert similis.compare(x, x[["v", "u"]]) == pytest.approx(1)
    assert said == []
    with pytest.warns(similis.InputWarning, match="columns are matched by name"):
        assert similis.compare(x, x[["v", "u"]], "cosine") == pytest.approx(1)
    accumulator = pickle.loads(pickle.dumps(similis.Accumulator().update(x[:3], Y[:3])))
    with pytest.raises(ValueError, match="columns in different orders"):
        accumulator.merge(similis.Accumulator().update(x[["v", "u"]], Y))
    with pytest.warns(similis.InputWarning, match="than the first batch"):
        assert accumulator.update(x[["v", "u"]][3:], Y[3:]).scores().values.item() == CKA


def test_the_command_matches_vectors_of_ids(X, Y, cli):
    np.savez("a.npz", fc=X, ids=IDS)
    np.savez("b.npz", fc=Y[SHUFFLE], ids=IDS[SHUFFLE])
    _, out, err = cli("compare", "a.npz", "b.npz", "--json")
    assert json.loads(out)["values"] == [[[CKA]]]
    assert "note: a.npz: the vector 'ids' labels the rows" in err
    assert "0.7124" in cli("compare", "a.npz:fc", "b.npz:fc", "--labels", "none")[1]
    np.testing.assert_array_equal(similis.load("a.npz", labels="ids")["ids"], IDS)


def test_row_numbers_of_pandas_and_r_pair_by_position(X, Y, cli):
    pd.DataFrame(X).to_csv("pandas.csv")
    pd.DataFrame(Y, range(1, 7), ["V1", "V2"]).to_csv("r.csv", quoting=1)
    pd.DataFrame(Y, ANIMALS).to_csv("named.csv")
    pd.DataFrame(Y).iloc[SHUFFLE].to_csv("shuffled.csv")
    for other in ("r.csv", "named.csv", "shuffled.csv"):
        assert "0.5811" in cli("compare", "pandas.csv", other)[1]
    status, _, err = cli("compare", "r.csv", "shuffled.csv", "--drop-missing", "samples")
    assert (status, "--labels none" in err, "--drop-missing" in err) == (2, True, False)


def test_an_index_left_over_from_sorting_is_not_matched_but_pointed_out(X, Y):
    with pytest.warns(similis.InputWarning, match="paired by position.*rename_axis"):
        assert similis.compare(pd.DataFrame(X), pd.DataFrame(Y, SHUFFLE)) == CKA
    with notes() as said:
        assert similis.compare(pd.DataFrame(X), pd.DataFrame(Y, range(10, 22, 2))) == CKA
        assert similis.compare(pd.DataFrame(X, ANIMALS), pd.DataFrame(Y)) == CKA
    assert said == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (ANIMALS, np.char.upper(ANIMALS)),
        (ANIMALS, [f"images/{name}.png" for name in ANIMALS]),
        ([f"{name}é" for name in ANIMALS], [f"{name}e\u0301 " for name in ANIMALS]),
        ([f"{k:03d}" for k in range(5, 11)], pd.Index(range(5, 11), name="id")),
    ],
)
def test_labels_match_however_they_are_spelled(first, second, X, Y):
    with pytest.warns(similis.InputWarning):
        assert similis.compare(pd.DataFrame(X, first), pd.DataFrame(Y, second).iloc[SHUFFLE]) == CKA


def test_missing_and_repeated_labels_are_reported(X, Y):
    x, y = pd.DataFrame(X, ANIMALS), pd.DataFrame(Y, ANIMALS)
    for other, cause in (
        (y[1:], "input 'Y' lacks 'ant'; drop_missing='samples'"),
        (y.rename({"fox": "foxes"}), "input 'Y' lacks 'fox' and input 'X' lacks 'foxes'"),
        (y.rename({"cat": "bee"}), "input 'Y' repeats 'bee'"),
        (y.set_axis(list("uvwxyz")), "no label is shared.*labels=False"),
    ):
        with pytest.raises(ValueError, match=cause):
            similis.compare(x, other)
    with notes() as said:
        found = similis.compare(x, y[:0:-1], drop_missing="samples")
    assert found == pytest.approx(plain_cka(X[1:], Y[1:]))
    assert "dropping the samples that some inputs lack: 'ant'" in said
    name = "magnitude_difference"  # which pairs no rows
    assert similis.compare(x, y[1:], name) == similis.compare(X, Y[1:], name)


def test_vectors_that_share_no_label_pair_by_position_with_a_note(X, Y):
    np.savez("a.npz", fc=X, ids=ANIMALS)
    np.savez("b.npz", fc=Y, ids=list("uvwxyz"))
    with notes() as said:
        assert similis.compare(similis.load("a.npz"), similis.load("b.npz")) == CKA
    assert "paired by position, since no label is shared" in said[-1]


def test_an_input_without_labels_needs_the_others_in_one_order(X, Y):
    x, y = pd.DataFrame(X, ANIMALS), pd.DataFrame(Y, ANIMALS).iloc[SHUFFLE]
    with notes(), pytest.raises(ValueError, match="input 'bare' has none"):
        similis.pairwise({"bare": X, "x": x, "y": y})


def test_tokens_of_labelled_samples_stay_with_them():
    tokens = np.random.default_rng(0).normal(size=(6, 4, 3))
    np.savez("a.npz", h=tokens, ids=ANIMALS)
    np.savez("b.npz", h=tokens[SHUFFLE], ids=ANIMALS[SHUFFLE])
    with notes():
        files = [similis.load(name, extra_axes="samples") for name in ("a.npz", "b.npz")]
        assert similis.compare(*files) == pytest.approx(1)


RIDGE = "ridge-lambda=1-r2-cv=3folds"
NAMES, RUNS = [f"s{k}" for k in range(12)], np.arange(12) // 4
TABLE = pd.DataFrame({"stimulus": NAMES, "run": RUNS})
MIXED = np.random.default_rng(0).permutation(12)
GROUP_FILES = {
    "plain.txt": "".join(f"{run}\n" for run in RUNS),
    "words.txt": "".join(f"day {run}, morning\n" for run in RUNS),
    "headed.csv": "Pilot\n\nscan\n" + "".join(f"{run}\n" for run in RUNS),
    "bars.csv": "name,run\n" + "".join(f"IT | {k} | x,r{run}\n" for k, run in enumerate(RUNS)),
    "pandas.csv": pd.Series(RUNS, name="run").to_csv(),
    "table.csv": TABLE.iloc[MIXED].to_csv(index=False),
    "more.tsv": pd.concat([TABLE, TABLE[:1].assign(stimulus="z")]).to_csv(sep="\t", index=False),
    "chosen.csv:Scan": TABLE.rename(columns={"run": "scan"}).assign(fold=1).to_csv(index=False),
}


@pytest.mark.parametrize("source", GROUP_FILES)
def test_groups_from_a_file(source, cli):
    X, Y = related_pair(12, 3, 2)
    pd.DataFrame(X, NAMES).to_csv("x.csv")
    np.save("y.npy", Y)
    Path(source.partition(":")[0]).write_text(GROUP_FILES[source])
    _, out, err = cli("compare", "x.csv", "y.npy", "-m", RIDGE, "--groups", source, "--json")
    expected = similis.compare(X, Y, RIDGE, groups=RUNS)
    assert out, err
    assert json.loads(out)["values"] == [[[pytest.approx(expected)]]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TABLE.assign(session=1).to_csv(index=False), "choose one, as in g.csv:"),
        ("run\n" + "1\n2\n" * 5 + "3\n", "11 labels, but there are 12"),
        (TABLE.replace({"s3": "other"}).to_csv(index=False), "no value for 's3'"),
    ],
)
def test_groups_that_do_not_fit_name_the_cause(text, cause, cli):
    pd.DataFrame(related_pair(12, 3, 2)[0], NAMES).to_csv("x.csv")
    Path("g.csv").write_text(text)
    status, _, err = cli("compare", "x.csv", "-m", RIDGE, "--groups", "g.csv")
    assert (status, cause in err) == (2, True), err


def test_groups_that_look_mistyped_are_pointed_out(cli):
    np.save("x.npy", related_pair(12, 3, 2)[0])
    Path("g.txt").write_text("Early\n" + "early\n" * 3 + "mid\n" * 4 + "late\n" * 4)
    err = cli("compare", "x.npy", "-m", RIDGE, "--groups", "g.txt")[2]
    assert "'Early' and 'early' are read as two labels" in err


def test_groups_follow_labels_or_name_a_column():
    X, Y = related_pair(12, 3, 2)
    expected = pytest.approx(similis.compare(X, Y, RIDGE, groups=RUNS))
    frame = pd.DataFrame(X, NAMES)
    with notes():
        assert (
            similis.compare(frame, Y, RIDGE, groups=pd.Series(RUNS, NAMES).iloc[MIXED]) == expected
        )
        assert similis.compare(frame.assign(run=RUNS), Y, RIDGE, groups="run") == expected
    with pytest.raises(ValueError, match="no column 'run'"):
        similis.compare(frame, Y, RIDGE, groups="run")
