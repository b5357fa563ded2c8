"""Tables of samples as people save them, labels, and missing values."""

import numpy as np
import pandas as pd
import pytest

import similis
from conftest import plain_cka, related_pair

X, Y = (Z.round(2) for Z in related_pair(7, 3, 2))
NAMES = list("gbcdefa")
LABELLED = pd.DataFrame(X, NAMES, ["u", "v", "w"])
MESSY = {
    "header": pd.DataFrame(X, columns=["u", "v", "w"]).to_csv(index=False),
    "pandas' default": pd.DataFrame(X).to_csv(),
    "pandas' default header": pd.DataFrame(X).to_csv(index=False),
    "labels": LABELLED.to_csv(),
    "labels without a header": LABELLED.to_csv(header=False),
    "R": LABELLED.to_csv(index_label=False, quoting=2),
    "numbers as labels": pd.DataFrame(X, range(107, 100, -1), ["u", "v", "w"]).to_csv(
        index_label="Sample ID"
    ),
    "numbers as headings": pd.DataFrame(X, NAMES, [400, 410, 420]).to_csv(index_label="stimulus"),
    "European": "\ufeffMy data\r\n\r\n"
    + LABELLED.to_csv(sep=";", decimal=",", lineterminator="\r\n;;;\r\n"),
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
        (LABELLED.assign(kind="cat").to_csv(), "'cat' where a number belongs"),
        ("a,b\n1,2\n3\n4,5\n", "line 3 has 1 cells"),
        ("only words\n", "no numbers"),
    ],
)
def test_an_ambiguous_table_names_the_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        load_text(tmp_path, text)


def test_rows_are_matched_by_label(tmp_path):
    other = pd.DataFrame(Y, NAMES).sort_index()
    a, b = load_text(tmp_path, LABELLED.to_csv()), load_text(tmp_path, other.to_csv(), "b.csv")
    (tmp_path / "c.csv").write_text(other.T.to_csv())
    turned = similis.load(tmp_path / "c.csv", transpose=True)
    found = [
        similis.compare(a, b),
        similis.compare(LABELLED, other),
        similis.pairwise([a], turned).values.item(),
        similis.details(a, b, "cka").score,
        similis.permutation_test(a, b).score,
    ]
    assert found == pytest.approx([plain_cka(X, Y)] * 5)
    assert a[::-1].samples is None


def test_missing_and_repeated_labels_are_reported():
    other = pd.DataFrame(Y, NAMES)
    with pytest.raises(ValueError, match="input 'Y' lacks 'g'"):
        similis.compare(LABELLED, other[1:])
    with pytest.raises(ValueError, match="input 'Y' repeats 'b'"):
        similis.compare(LABELLED, other.rename({"c": "b"}))
    with pytest.warns(similis.SkippedWarning, match="'g'"):
        assert similis.compare(LABELLED, other[:0:-1], drop_missing="samples") == pytest.approx(
            plain_cka(X[1:], Y[1:])
        )
    assert similis.compare(LABELLED, other[1:], "magnitude_difference") == similis.compare(
        X, Y[1:], "magnitude_difference"
    )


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
