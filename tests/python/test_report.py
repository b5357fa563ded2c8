"""The report, in a real browser where there is one."""

import shutil
import subprocess

import numpy as np
import pytest

import similis

HOSTILE = "<img src=x onerror=\"document.title='broken'\">$\\frac{$"


@pytest.fixture
def page(cli, tmp_path):
    X, Y = np.random.default_rng(0).normal(size=(2, 20, 500))
    np.savez("a.npz", **{HOSTILE: X, "=1+1": X[:, :3], "dead": X * 0})
    np.savez("b.npz", near=X + Y, far=Y)
    measures = ["-m", "cka", "-m", "procrustes-distance=angular"]
    assert (
        cli("compare", "a.npz", "b.npz", *measures, "--permutations", 99, "--report", "r.html")[0]
        == 0
    )
    return tmp_path / "r.html"


def test_it_says_what_a_reader_needs(page):
    text = page.read_text(encoding="utf-8")
    for words in [
        "higher is closer",
        "lower is closer",
        "biased upwards",
        "as many features as samples",
        "closest in b.npz",
        "measures agree",
        "99 permutations",
        "HSIC(X, Y)",
        "Undefined",
    ]:
        assert words in text
    assert text.count("<img") == text.count('<img src="data:') == 2


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_browser_shows_names_as_text(page, tmp_path):
    command = [
        "chromium",
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
        page.as_uri(),
    ]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert "<title>Comparison of representations</title>" in shown
    assert "<td>&lt;img src=x onerror=" in shown


def test_a_notebook_gets_a_bounded_table(X):
    view = similis.pairwise({f"{HOSTILE}{k}": X for k in range(60)})._repr_html_()
    assert "<img" not in view
    assert view.count("<td>") < 400
