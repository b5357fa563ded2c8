"""Naming conventions, and the paper's results."""

import csv
import re

import numpy as np
import pytest

from conftest import plain_cka
from similis import conventions
from similis.study import Study
from similis.study._results import audit

PAPER = {
    "standardized": (12, 0.3, 2.328e-6),
    "no kernel": (6, 0.15, 0.007884),
    "no hsic": (4, 0.1, 0.05),
    "no scoring": (6, 0.15, 0.7458),
    "none of the three": (1, 0.025, 0.5248),
    "unique": (40, 1, 0),
}


def test_the_command_reproduces_the_table_on_a_page_that_needs_no_other_file(cli, tmp_path):
    assert cli("study")[0] == 0
    with (tmp_path / "study/conventions.csv").open() as stream:
        table = {line[0]: tuple(map(float, line[1:])) for line in list(csv.reader(stream))[1:]}
    for title, expected in PAPER.items():
        assert table[title] == pytest.approx(expected, rel=3e-4)
    assert table["random"] == pytest.approx((12, 0.3, 0.52), rel=0.3)
    page = (tmp_path / "study/index.html").read_text(encoding="utf-8")
    assert re.findall(r'(?:src|href)="(.{10})', page) == ["data:image"] * 7


def test_the_audit_finds_no_ambiguous_name_of_ours():
    found = audit()
    counts = [
        (len(s), sum(len(name.packages_by_meaning) > 1 for name in s))
        for s in (found.own, found.with_derived)
    ]
    assert counts == [(25, 15), (77, 60)]
    assert (found.our_names, found.our_splits) == (276, {})


def test_refining_splits_off_a_regulariser_and_merges_equal_names():
    split = Study().refinement.split
    assert [len(groups) for groups in split.values()] == [2, 2]
    assert all("rbf" in name and "song" in name for name in split)
    found = conventions.collect(["measure/*/nbs-score", "measure/netrep/procrustes-score"])
    assert conventions.refine(
        [i for i in found if i.package != "repsim"], lambda i: i.published_name
    ).merge == [["nbs-score", "procrustes-score"]]


def test_a_users_measure_is_run_and_studied(cli, register, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import similis\n"
        "similis.register('measure/<b>$/cka-kernel=linear-hsic=song-score', "
        "lambda X, Y: similis.compare(X, Y))"
    )
    assert (
        cli("study", "measure/*/cka-kernel=linear-hsic=song-score", "--register", "mine.py")[0] == 0
    )
    page = (tmp_path / "study/index.html").read_text(encoding="utf-8")
    assert "against &lt;b&gt;$" in page
    assert "<b>" not in page


def test_any_convention_on_any_data(register):
    pairs = conventions.synthetic_pairs(2, 3, rows=4000, columns=3, seed=1)
    np.testing.assert_allclose(pairs[0][0].var(axis=0), [10, 1, 0.1], rtol=0.1)
    np.testing.assert_allclose([(Y - X).std() for X, Y in pairs], [0, 5, 10] * 2, rtol=0.05)
    register("mine/a", plain_cka)
    register("mine/b", lambda X, Y: plain_cka(X, Y) + 0.1)
    found = conventions.collect("mine/*", pairs=pairs)
    assessed = conventions.assess(found, {"mine/a": "cka", "mine/b": "cka"})
    assert (assessed.complexity, assessed.error) == pytest.approx((0.5, 0.01))


@pytest.mark.parametrize("judge", [conventions.assess, conventions.refine])
def test_the_letters_of_a_title_are_no_convention(judge):
    six = Study().implementations[:6]
    with pytest.raises(ValueError, match="not the text 'unique'"):
        judge(six, "unique")
    with pytest.raises(ValueError, match="no implementation"):
        judge([], [])
