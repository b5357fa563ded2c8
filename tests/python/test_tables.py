"""Tables of samples as people save them, and missing values."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import similis
from conftest import CKA, notes, plain_cka, related_pair

pytestmark = pytest.mark.usefixtures("in_empty_folder")

X, Y = (Z.round(2) for Z in related_pair(7, 3, 2))
NAMES = list("gbcdefa")
LABELLED = pd.DataFrame(X, NAMES, ["u", "v", "w"])
MESSY = {
    "header": pd.DataFrame(X, columns=["u", "v", "w"]).to_csv(index=False),
    "pandas' default": pd.DataFrame(X).to_csv(),
    "pandas' default header": pd.DataFrame(X).to_csv(index=False),
    "labels": LABELLED.to_csv(),
    "labels without a header": LABELLED.to_csv(header=False),
    "pandas without a corner": pd.DataFrame(X, NAMES).to_csv(index_label=False, sep=" "),
    "spaces and a title": "My results\n\n" + pd.DataFrame(X).to_csv(index=False, sep=" "),
    "R": LABELLED.to_csv(index_label=False, quoting=2),
    "numbers as labels": pd.DataFrame(X, range(107, 100, -1), ["u", "v", "w"]).to_csv(
        index_label="Sample ID"
    ),
    "numbers as headings": pd.DataFrame(X, NAMES, [400, 410, 420]).to_csv(index_label="stimulus"),
    "European": "\ufeffMy data\r\n\r\n"
    + LABELLED.to_csv(sep=";", decimal=",", lineterminator="\n").replace("\n", "\r\n;;;\r\n"),
    "tabs and a title": "Run 3, 2024\n" + LABELLED.to_csv(sep="\t") + "\n\n",
}


def load_text(tmp_path, text, name="t.csv", **settings):
    (tmp_path / name).write_bytes(text.encode())
    return similis.load(tmp_path / name, **settings)[name[:-4]]


@pytest.mark.parametrize("kind", MESSY)
def test_a_messy_table_gives_the_clean_one(tmp_path, kind):
    np.testing.assert_array_equal(load_text(tmp_path, MESSY[kind]), X)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (pd.DataFrame(X).to_csv(header=False), "counts the rows"),
        (pd.DataFrame(X.repeat(2, 1), columns=range(1, 7)).to_csv(index=False), "is it a header"),
        (LABELLED.to_csv().replace(f"{X[2, 1]}", "cat"), "line 4 has 'cat' where a number belongs"),
        ("a,b\n1,2\n3\n4,5\n", "line 3 has 1 cells"),
        ("only words\n", "no numbers"),
    ],
)
def test_an_ambiguous_table_names_the_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        load_text(tmp_path, text)


def test_missing_values_are_dropped_only_on_request(cli):
    holed = X.copy()
    holed[2, 1] = np.nan
    np.save("X.npy", holed)
    np.save("Y.npy", Y)
    assert "--drop-missing" in cli("compare", "X.npy", "Y.npy")[2]
    expected = {
        "samples": plain_cka(np.delete(X, 2, 0), np.delete(Y, 2, 0)),
        "features": plain_cka(X[:, ::2], Y),
    }
    for axis, value in expected.items():
        _, out, err = cli("compare", "X.npy", "Y.npy", "--drop-missing", axis)
        assert f"{value:.4f}" in out
        assert err.startswith("note: dropping 1 of")


def read(text, name="t.csv", **settings):
    """The one array of a text, its labels, and all that was said about it."""
    Path(name).write_bytes(text.encode())
    with notes() as said:
        (array,) = similis.load(name, **settings).values()
    return np.asarray(array), getattr(array, "samples", None), " ".join(said)


WITH_IDS = LABELLED.rename_axis("stimulus").reset_index()
SAID = {
    "labels last": (WITH_IDS.iloc[:, ::-1].iloc[:, [2, 1, 0, 3]].to_csv(index=False), "'stimulus'"),
    "labels inside": (WITH_IDS.iloc[:, [1, 0, 2, 3]].to_csv(index=False), "'stimulus' labels"),
    "row numbers and labels": (WITH_IDS.to_csv(), "leaving out the column at position 0"),
    "remarks": (LABELLED.assign(remarks="checked").to_csv(), "leaving out the column 'remarks'"),
    "a run": (LABELLED.assign(Run=[1, 1, 1, 2, 2, 2, 2]).to_csv(), "the column 'Run'"),
    "a class": (LABELLED.assign(label=[0, 1] * 3 + [0]).to_csv(), "the column 'label'"),
    "a title": ("Pilot,,,\n,,,\n" + LABELLED.to_csv(), "'Pilot' above the table"),
    "a title with a number": ("Subjects,12\n" + LABELLED.to_csv(), "'Subjects,12' above"),
    "units": (LABELLED.to_csv().replace("w\n", "w\n,Hz,Hz,Hz\n"), "'Hz,Hz,Hz' above"),
    "a total": (pd.concat([LABELLED, LABELLED.agg(["sum"])]).to_csv(), "row 'sum', which sums up"),
    "a total of some": (
        pd.concat([LABELLED.assign(run=1), LABELLED.agg(["sum"])]).to_csv(),
        "the column 'run'",
    ),
    "a rounded mean and SD": (
        pd.concat([LABELLED, LABELLED.agg(["mean", "std"]).round(3)]).to_csv(),
        "the row 'std'",
    ),
    "a column of totals": (LABELLED.assign(Total=X.sum(1)).to_csv(), "the column 'Total'"),
    "a margin": (",,,,\n" + "".join(f",{k}\n" for k in LABELLED.to_csv().splitlines()), "labels"),
    "vectors": (pd.DataFrame({"id": NAMES, "v": X.tolist(), "score": 0.5}).to_csv(), "'score'"),
    "printed arrays": (pd.DataFrame({"id": NAMES, "v": list(X)}).to_csv(index=False), "'id'"),
}


@pytest.mark.parametrize("kind", SAID)
def test_what_is_taken_as_labels_or_left_out_is_said(kind):
    text, note = SAID[kind]
    values, labels, said = read(text)
    np.testing.assert_array_equal(values, X)
    assert (labels, note in said) == (NAMES, True), said


def test_nothing_is_said_of_a_plain_table_or_of_what_the_user_has_settled():
    assert read(LABELLED.to_csv(index=False))[2] == ""
    text = WITH_IDS.assign(age=9.5, kind="x").to_csv(index=False)
    for columns in (["u", "v", "w"], "[uvw]", [1, 2, 3]):
        values, labels, said = read(text, labels="Stimulus", columns=columns)
        assert (values.tolist(), labels, said) == (X.tolist(), NAMES, "")
    assert read(text, labels=False, columns="[uvw]")[1:] == (None, "")
    with pytest.raises(ValueError, match="no column 'stim'; it has 'stimulus', 'u'"):
        read(text, labels="stim")
    with pytest.raises(ValueError, match="the column 'kind' holds text"):
        read(text, columns=["u", "kind"])


def test_a_heading_alone_does_not_make_data_labels(X, Y):
    frame = pd.DataFrame(X, columns=["selectivity_index", "rate"])
    assert similis.compare(read((frame + 0.25).to_csv(index=False))[0], Y) == CKA
    with pytest.raises(ValueError, match=r"labels='selectivity_index'.*labels=False"):
        read(frame.to_csv(index=False))
    assert similis.compare(read(frame.to_csv(index=False), labels=False)[0], Y) == CKA
    assert read(frame.to_csv(index=False), labels=0)[1] == [f"{k}.0" for k in "120436"]
    with pytest.warns(similis.InputWarning, match="is read as data"):
        assert similis.compare(frame, Y) == CKA


def test_counted_words_are_features_whatever_they_mean():
    counts = pd.DataFrame(X.round().astype(int), NAMES, ["apple", "run", "zoo"])
    np.testing.assert_array_equal(read(counts.to_csv())[0], counts)


def test_a_header_of_numbers_is_asked_about():
    text = pd.DataFrame(X.repeat(2, 1), columns=np.arange(6) / 10 - 0.1).to_csv(index=False)
    with pytest.raises(ValueError, match=r"evenly spaced.*header=True \(--header\)"):
        read(text)
    np.testing.assert_array_equal(read(text, header=True)[0], X.repeat(2, 1))
    assert len(read(text, header=False)[0]) == len(X) + 1


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ('a,b\n"1,200.5",2\n−3.5,"4,000"\n', [[1200.5, 2], [-3.5, 4000]]),
        ("a;b\n1.200,5;2\n0,25;4.000\n", [[1200.5, 2], [0.25, 4000]]),
        ("a;b\n1\u00a0200,5;2\n1,250;4\n", [[1200.5, 2], [1.25, 4]]),
        ("rate\n1,5\n2\n3,25\n", [[1.5], [2], [3.25]]),
        ("a,b\nTrue,2\nFalse,4\n", [[1, 2], [0, 4]]),
        ("# a b\n1.5 2\n3 4\n", [[1.5, 2], [3, 4]]),
        ("My data\n1.5,2\n3,4\n", [[1.5, 2], [3, 4]]),
        ("id,a,b\nx,,\ny,1,2\nz,3,NA\n", [[np.nan, np.nan], [1, 2], [3, np.nan]]),
        ("a\n0.000000000000000001234\n0.1234567890123456\n", [[1.234e-18], [0.1234567890123456]]),
    ],
)
def test_numbers_as_they_are_written(text, values):
    np.testing.assert_array_equal(read(text)[0], values)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a\tb\n1,200\t2\n3\t4\n5\t6\n", "line 2 has '1,200', whose comma could mark"),
        ("id,a\nx,about 1.5\ny,2\nz,3\n", "line 2 has 'about 1.5'"),
        ("id,a\nx,１．５\ny,2\nz,3\n", "line 2 has '１．５'"),
        ("id,a,b\nx,5%,1\ny,6%,2\n", "line 2 has '5%'"),
        ("animal,400,450,520,600\ncat,.5,1.5,2.5,0.5\ndog,1.5,2,0.5,1.5\n", "is it a header"),
        ("#DIV/0!,1,2\n3,4,5\n6,7,8\n", "line 1 has '#DIV/0!'"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cells"),
        ('id,v\nx,"[1. 2. ... 9.]"\ny,"[3. 4. ... 9.]"\n', "shortened"),
        ('id,v\nx,"[1, 2]"\ny,"[3]"\n', "2 numbers in row 0, but 1 in row 1"),
        ("a,b\n1,2\n3,4\nTotal,6\n", "'Total'"),
    ],
)
def test_numbers_that_cannot_be_read_are_named(text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


@pytest.mark.parametrize("ending", ["6", "6.5", "NA", "True", '"6,5"', ' "6.5"'])
def test_a_table_that_is_parsed_in_parts_is_that_of_one_part(ending, monkeypatch):
    text = "id,a,b\n" + "".join(f"s{k},{k / 4},{k % 3}\n" for k in range(11)) + f"NA,0.5,{ending}\n"
    values, labels, _ = read(text)
    monkeypatch.setattr("similis.io.tables.parsing._LEAST_PART_ROWS", 2)
    monkeypatch.setattr("similis.io.tables.parsing._LEAST_PART_BYTES", 1)
    monkeypatch.setenv("SIMILIS_NUM_THREADS", "3")
    np.testing.assert_array_equal(read(text)[0], values)
    assert (read(text)[1], labels[-1], values.shape) == (labels, "NA", (12, 2))


def test_a_doubtful_last_row_is_kept_and_named():
    total = pd.DataFrame([X.sum(0)], ["Summe"], LABELLED.columns)
    for extra, name in ((total, "Summe"), ((total + 3).set_axis(["Total"]), "Total")):
        values, _, said = read(pd.concat([LABELLED, extra]).to_csv())
        assert (len(values), f"the last row, {name!r}, is read as a sample" in said) == (8, True)


TOKENS = ["the", '"', ",", "nan", ". . .", '"a"', "NA"]


@pytest.mark.parametrize(
    ("name", "first", "end"),
    [("glove.txt", "", ""), ("w.txt", "7 3\n", ""), ("f.vec", "7 3\n", " ")],
)
def test_word_vectors(name, first, end):
    lines = [f"{k} {' '.join(map(str, row))}{end}\n" for k, row in zip(TOKENS, X, strict=True)]
    values, labels, _ = read(first + "".join(lines), name)
    assert (values.tolist(), labels) == (X.tolist(), TOKENS)
    with pytest.raises(ValueError, match="promises 7 words, but 6" if first else "line 7 has 2"):
        read(first + "".join(lines[:-1]) + ("" if first else "cut 1.5 2.5"), name)


def test_quotes_as_labels_between_tabs_swallow_no_rows():
    labels = ["a", '"', "b", "c", '"x', "d", "e"]
    text = "".join("\t".join([k, *map(str, row)]) + "\n" for k, row in zip(labels, X, strict=True))
    assert read(text, "t.tsv")[1] == labels


def test_workbooks(cli):
    with pd.ExcelWriter("units.xlsx") as book:
        pd.DataFrame(["Recorded in May"]).to_excel(book, sheet_name="about", index=False)
        WITH_IDS.to_excel(book, sheet_name="V1", index=False, startrow=2, startcol=1)
        pd.DataFrame(Y, NAMES).sort_index().to_excel(book, sheet_name="IT")
    with pytest.warns(similis.InputWarning) as said:
        file = similis.load("units.xlsx")
    assert (list(file), "skipping 'about'" in str(said[0].message)) == (["V1", "IT"], True)
    with pytest.raises(ValueError, match=r"sheet='V1' \(--sheet V1\)"):
        similis.compare(file, Y)
    one = similis.load("units.xlsx", sheet="v1", labels="stimulus")["V1"]
    assert (one.tolist(), one.samples) == (X.tolist(), NAMES)
    out = cli("compare", "units.xlsx", "units.xlsx", "--sheet", "V1", "--sheet", "IT")[1]
    assert f"{plain_cka(X, Y):.4f}" in out
    assert "it has no sheet 'MT'" in cli("compare", "units.xlsx", "--sheet", "MT")[2]


@pytest.mark.parametrize(
    "frame",
    [
        LABELLED,
        WITH_IDS,
        WITH_IDS.astype({"stimulus": "category"}),
        pd.DataFrame({"embedding": list(X), "text": NAMES, "score": 0.5}),
    ],
)
def test_parquet(frame):
    frame.to_parquet("t.parquet")
    with pytest.warns(similis.InputWarning):
        array = similis.load("t.parquet")["t"]
    assert (array.tolist(), array.samples) == (X.tolist(), NAMES)


def test_each_column_of_vectors_is_an_array():
    pd.DataFrame({"id": NAMES, "conv": list(X), "fc": list(Y)}).to_parquet("t.parquet")
    file = similis.load("t.parquet", labels="id")
    assert {name: array.tolist() for name, array in file.items()} == {
        "conv": X.tolist(),
        "fc": Y.tolist(),
    }


@pytest.mark.parametrize(
    ("name", "module"), [("t.xlsx", "openpyxl"), ("t.parquet", "pyarrow.parquet")]
)
def test_the_extra_for_a_table_is_named(name, module, monkeypatch):
    Path(name).touch()
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=r"pip install 'similis\[(excel|parquet)\]'"):
        similis.load(name)


def test_a_folder_of_tables_gives_each_note_once():
    Path("run").mkdir()
    for k in range(4):
        LABELLED.to_csv(f"run/layer{k}.csv")
    Path("run/README.txt").write_text("Four layers of a network\n")
    with notes() as said:
        assert len(similis.load("run")) == 4
    assert len(said) == 2
    assert "'README' (it holds no numbers)" in said[0]
    assert said[1].startswith("layer0.csv, layer1.csv and 2 more: ")
