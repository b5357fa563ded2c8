import csv
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import oracle
import similis

DATA = Path(__file__).parents[1] / "data"
LABELS = ["=1+1", "'quoted", 'a,"b";\tc', "$\\frac{", "couche é\n2", "007", " -x"]


@pytest.fixture
def scores():
    layers = {label: oracle.related_pair(12, 90, 1, seed)[0] for seed, label in enumerate(LABELS)}
    columns = {"dead": np.ones((12, 2)), "noise": np.random.default_rng(0).normal(size=(12, 90))}
    with pytest.warns(similis.UndefinedWarning):
        return similis.pairwise(layers, columns, ["cka", "euclidean", "linear_CKA"])


def assert_same(loaded, scores):
    np.testing.assert_array_equal(loaded.values, scores.values)
    for field in ("measures", "rows", "columns", "undefined", "cautions"):
        assert getattr(loaded, field) == getattr(scores, field)


def test_scores_by_any_spelling_and_as_a_frame(scores):
    assert scores.values.shape == (2, 7, 2)
    np.testing.assert_array_equal(scores["cka-hsic=gretton"], scores.values[0])
    with pytest.raises(KeyError, match="ensd was not computed"):
        scores["ensd"]
    line = scores.to_frame().iloc[-1].tolist()
    assert line == ["euclidean", LABELS[-1], "noise", scores.values[-1, -1, -1]]


@pytest.mark.parametrize("name", ["s.csv", "s.TSV", "s.json"])
def test_saved_scores_come_back_whole(scores, tmp_path, name):
    assert scores.undefined
    assert scores.cautions
    scores.save(tmp_path / name)
    assert_same(similis.Scores.load(tmp_path / name), scores)
    assert similis.__version__ in (tmp_path / name).read_text()
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_format_1_opens(suffix):
    scores = similis.Scores.load(DATA / f"scores_format_1.{suffix}")
    assert (scores.rows, scores.columns) == (["=x", "dead"], ["y"])
    np.testing.assert_allclose(scores["cka"], [[0.581134], [np.nan]], atol=1e-6)
    assert [remark.row for remark in scores.undefined] == ["dead"]


def test_labels_stay_text_in_a_spreadsheet(scores, tmp_path):
    scores.save(tmp_path / "s.csv")
    table = pd.read_csv(tmp_path / "s.csv", dtype={"row": str})
    assert not table["row"].str.strip().str.startswith(("=", "+", "-", "@")).any()
    assert table["value"].dtype == float


def test_scores_as_a_spreadsheet_saves_them(scores, tmp_path):
    path = tmp_path / "s.csv"
    scores.save(path)
    with path.open(newline="") as stream:
        header, *lines = csv.reader(stream)
    lines = [[*cells[:3], cells[3].replace(".", ","), *cells[4:]] for cells in lines]
    with path.open("w", newline="", encoding="utf-8-sig") as stream:
        title = [["My scores, final"], [], [cell.upper() for cell in header]]
        csv.writer(stream, delimiter=";").writerows([*title, *lines, [""] * 8])
    assert_same(similis.Scores.load(path), scores)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n", "header"),
        ("measure,row,column,value\ncka,a,b,high\n", "line 2 has 'high'"),
        ("measure,row,column,value\ncka,a,b\n", "line 2 has 3 cells"),
        ("measure,row,column,value\ncka,a,b,0,5\n", "line 2 has 5 cells"),
        ("measure,row,column,value\ncka,a,b,1\ncka,a,b,1\n", "line 3 repeats"),
        ("measure,row,column,value\ncka,a,b,1\ncka,c,d,1\n", "no line for"),
        ("measure,row,column,value,format\ncka,a,b,1,2\n", "format 2 is newer"),
    ],
)
def test_damaged_scores(tmp_path, text, cause):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(ValueError, match=f"s.csv: .*{cause}"):
        similis.Scores.load(tmp_path / "s.csv")


def test_a_failed_save_leaves_the_old_file(scores, tmp_path):
    path = tmp_path / "s.csv"
    path.write_text("old")
    scores.rows.pop()
    with pytest.raises(ValueError, match="zip"):
        scores.save(path)
    assert [p.read_text() for p in tmp_path.iterdir()] == ["old"]


def test_json_has_null_for_undefined(scores, tmp_path):
    scores.save(tmp_path / "s.json")
    assert json.loads((tmp_path / "s.json").read_text())["values"][0][0][0] is None


def test_a_plot_says_which_way_is_closer(scores, tmp_path):
    figure = scores.plot(tmp_path / "s.png")
    assert (tmp_path / "s.png").read_bytes().startswith(b"\x89PNG")
    legends = [axes.get_ylabel() for axes in figure.axes[2:]]
    assert legends == ["higher is closer; grey is undefined", "lower is closer"]
    assert figure.axes[0].get_yticklabels()[3].get_text() == LABELS[3]


def test_arrays_load_in_stored_order(X, Y, tmp_path):
    np.savez_compressed(tmp_path / "layers.npz", b10=X, a2=np.asfortranarray(Y))
    np.save(tmp_path / "one.npy", np.asfortranarray(X))
    layers, one = similis.load(tmp_path / "layers.npz"), similis.load(tmp_path / "one.npy")
    scores = similis.pairwise(layers, one)
    assert (scores.rows, scores.columns) == (["b10", "a2"], ["one"])
    assert scores.values.ravel() == pytest.approx([1, 0.581134], abs=1e-6)
    with pytest.raises(KeyError, match="it has b10, a2"):
        layers["c"]


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize(("name", "save"), [("p.npy", np.save), ("p.npz", np.savez)])
def test_no_code_runs_from_a_file(tmp_path, name, save):
    save(tmp_path / name, np.array([Trap(tmp_path / "sprung")]))
    with pytest.raises(ValueError, match=f"{name}.*[oO]bject"):
        dict(similis.load(tmp_path / name))
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(("name", "save"), [("d.npy", np.save), ("d.npz", np.savez)])
@pytest.mark.parametrize("kept", [0, 20, 300])
def test_a_truncated_file_is_named(tmp_path, name, save, kept):
    path = tmp_path / name
    save(path, np.ones((50, 5)))
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(ValueError, match=re.escape(f"cannot read {path}")):
        dict(similis.load(path))
