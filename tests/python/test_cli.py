import json
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

import similis
from similis.present.terminal import print_json


@pytest.fixture(autouse=True)
def _files(X, Y, tmp_path):
    np.savez(tmp_path / "a.npz", first=X, **{"\x1b[2Jdead": np.zeros((6, 2))}, step=7)
    np.save(tmp_path / "b.npy", Y)
    np.save(tmp_path / "short.npy", Y[:5])


def test_table(cli):
    status, out, err = cli("compare", "a.npz", "b.npy", "-m", "cka", "-m", "euclidean")
    assert status == 0
    assert "cka-kernel=linear-hsic=gretton-score (higher is closer)" in out
    assert "euclidean (lower is closer)" in out
    assert ["first", "0.5811"] in [line.split() for line in out.splitlines()]
    assert "undefined" in out
    assert "skipping 'step'" in err
    assert "all rows are equal" in err
    assert "\x1b" not in out + err


def test_json_file_and_plot(cli):
    status, out, _ = cli("compare", "a.npz", "b.npy", "--json", "--out", "s.csv", "--plot", "s.svg")
    result = json.loads(out)
    assert status == 0
    assert result["values"] == [[[pytest.approx(0.581134, abs=1e-6)], [None]]]
    assert (result["rows"][0], result["columns"]) == ("first", ["b"])
    assert similis.Scores.load("s.csv").measures == result["measures"]
    assert "<svg" in Path("s.svg").read_text()


def test_one_file_against_itself_with_a_caution(cli):
    np.savez("noise.npz", *np.random.default_rng(0).normal(size=(2, 20, 500)))
    status, out, err = cli("compare", "noise.npz")
    assert status == 0
    assert out.count("1.0000") == 2
    assert "caution" in err
    assert "hsic=song" in err


def test_pooling(cli, X):
    np.save("tokens.npy", np.stack([X + 1, X - 1, X], axis=2))
    _, out, _ = cli("compare", "tokens.npy", "b.npy", "--extra-axes=mean", "--feature-axis=1")
    assert "0.5811" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["compare", "missing.npz"], "missing.npz: No such file"),
        (["compare", "a.pkl"], "No such file"),
        (["compare", "b.npy", "short.npy"], "6 × 2 and input 'short' is 5 × 2"),
        (["compare", "b.npy", "-m", "ckaa"], "did you mean 'cka'"),
        (["compare", "b.npy", "--out", "s.xlsx"], ".csv, .tsv, .json"),
        (["compare", "b.npy", "--plot", "nowhere/s.png"], "no folder nowhere"),
        (["compare", "b.npy", "--memory-limit", "much"], "'much'"),
        (["explain", "cka-hsic=sng"], "did you mean 'song'"),
    ],
)
def test_bad_input_exits_with_2(cli, arguments, cause):
    status, out, err = cli(*arguments)
    assert (status, out) == (2, "")
    assert cause in err


def test_a_failed_run_exits_with_1(cli):
    np.save("big.npy", np.ones((50_000, 2)))
    status, _, err = cli("compare", "big.npy", "-m", "sparse_hsic", "--memory-limit", "10MB")
    assert status == 1
    assert "limit is 10 MB" in err


def test_list_and_explain(cli):
    names = [family.name for family in similis.families()]
    assert [family["name"] for family in json.loads(cli("list", "--json")[1])["families"]] == names
    assert "wreath_cka" in cli("list")[1]
    for name in names:
        assert cli("explain", name)[1].startswith(similis.describe(name).name)
    assert json.loads(cli("explain", "euclidean", "--json")[1])["range"] == [0, None]
    assert similis.__version__ in cli("--version")[1]


def test_a_progress_bar_goes_to_standard_error(X, Y, capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    similis.compare(X, Y, progress=True)
    out, err = capsys.readouterr()
    assert out == ""
    assert "100%" in err


def test_a_wide_table_is_cut_into_pages_on_a_terminal(cli, X, monkeypatch):
    np.savez("many.npz", **{f"layer{k}": X**k for k in range(1, 10)})
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    out = cli("compare", "many.npz")[1]
    assert max(map(len, out.splitlines())) <= 60
    assert out.count("layer9") == 3


@pytest.mark.parametrize(
    "line",
    [
        "--transpose XT.npy YT.npy",
        "XT.npy --transpose YT.npy",
        "XT.npy YT.npy --transpose",
        "XT.npy YT.npy --transpose -m cka",
        "--transpose -- XT.npy YT.npy",
        "--transpose both XT.npy YT.npy",
        "--transpose first XT.npy b.npy",
        "XT.npy --transpose=first b.npy",
        "b.npy XT.npy --transpose second",
    ],
)
def test_transpose_with_and_without_a_value(cli, X, Y, line):
    np.save("XT.npy", X.T)
    np.save("YT.npy", Y.T)
    status, out, err = cli("compare", *line.split())
    assert (status, "0.5811" in out) == (0, True), err


def test_after_two_hyphens_transpose_is_a_name(cli):
    assert cli("compare", "--", "--transpose")[2].startswith("error: --transpose: No such file")


def test_json_has_no_nan_or_infinity(capsys):
    print_json({"scores": (1.5, np.nan, np.float64("inf")), "peak": {"at": None}})
    assert capsys.readouterr().out == '{"scores": [1.5, null, null], "peak": {"at": null}}\n'


@pytest.mark.filterwarnings("default::similis.UndefinedWarning")
def test_calc_reads_its_events_once_and_says_once_what_is_undefined(cli, monkeypatch):
    from similis.cli import rdm_calc

    patterns = np.array([[1.0, 1, 1], [1, 2, 4], [3, 1, 2]])
    np.savez("two.npz", left=patterns, right=2 * patterns)
    Path("events.tsv").write_text("trial_type\nflat\ncat\ndog\n")
    reader = Mock(wraps=rdm_calc.read_columns)
    monkeypatch.setattr(rdm_calc, "read_columns", reader)
    flags = ["--events", "events.tsv", "--descriptor", "trial_type", "-m", "correlation"]
    status, out, err = cli("rdm", "calc", "two.npz", *flags)
    assert (status, out.count("lower is closer"), reader.call_count) == (0, 2, 1)
    assert err.count("undefined: a flat pattern has no correlation") == 1
