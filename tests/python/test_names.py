import contextlib
import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import similis

LINEAR = "cka-kernel=linear-hsic=gretton"


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("cka", f"{LINEAR}-score"),
        ("cka-distance=angular-hsic=song", "cka-kernel=linear-hsic=song-distance=angular"),
        ("cka-negative_log-score", f"{LINEAR}-score-negative_log"),
        ("cka-reverse-prep=center+zscore", f"{LINEAR}-prep=center+zscore-reverse-score"),
        ("cka-kernel=(linear)-epsilon=0.0", f"{LINEAR}-score"),
        ("cka-epsilon=1.0E-06", f"{LINEAR}-epsilon=1e-6-score"),
        ("cka-size=input-distance=euclidean", f"{LINEAR}-distance=euclidean"),
        ("cka-kernel=max-size=input", "cka-kernel=max-hsic=gretton-score"),
        ("hsic-kernel=rbf", "hsic-kernel=(rbf-threshold=1)-estimator=gretton"),
        ("hsic-kernel=(rbf-sigma={sigma})", "hsic-kernel=(rbf-sigma=1)-estimator=gretton"),
        ("hsic-kernel=(rbf-sigma=1e+3)", "hsic-kernel=(rbf-sigma=1000)-estimator=gretton"),
        (
            "hsic-kernel=(laplace-median=nonzero-threshold=.50)",
            "hsic-kernel=(laplace-threshold=0.5-median=nonzero)-estimator=gretton",
        ),
        ("sparse_hsic", "sparse_hsic-kernel=linear-topk=500"),
        ("sparse_hsic-topk={topk}", "sparse_hsic-kernel=linear-topk=10"),
        ("cosine-score-entries=all", "cosine"),
        ("linear_CKA-distance=angular", f"{LINEAR}-distance=angular"),
        ("feature_space_linear_cka", f"{LINEAR}-score"),
        ("feature_space_linear_cka-debiased_True", "cka-kernel=linear-hsic=song-score"),
        ("ensd-distance=angular_normalized", f"{LINEAR}-distance=angular_normalized"),
        ("wreath_cka", "cka-kernel=max-hsic=song-prep=center+unit_columns-score"),
        ("zero_diagonal-cosine", "cosine-entries=upper"),
    ],
)
def test_canonical_spelling(typed, canonical):
    assert similis.describe(typed).name == canonical
    assert similis.describe(canonical).name == canonical


@pytest.mark.parametrize(
    ("typed", "fault", "advice"),
    [
        ("CKA", "CKA", "did you mean 'cka'?"),
        ("cka-hsci=song", "hsci=song", "did you mean 'hsic=song'?"),
        ("cka-hsic=sogn", "hsic=sogn", "did you mean 'song'?"),
        ("cka-hsic=unbiased", "hsic=unbiased", "gretton, lange, song"),
        ("cka-distance=angulr", "distance=angulr", "'distance=angular'"),
        ("cka-song", "song", "write hsic=song"),
        ("cka-kernel=rbf-sigma=2", "sigma=2", "kernel=(rbf-sigma=2)"),
        ("cka-distance=one-minus-score", "distance=one", "'cka-distance=one_minus_score'"),
        ("cka-distance=angular-normalized", "normalized", "'cka-distance=angular_normalized'"),
        ("distance-correlation", "distance", "'distance_correlation'"),
        ("cka-hsic=song-hsic=lange", "hsic=lange", "twice"),
        ("cka-score-distance=angular", "distance=angular", "one scoring"),
        ("cka-kernel=(rbf-sigma=-1)", "sigma=-1", "a number > 0"),
        ("cka-kernel=(rbf-sigma=nan)", "sigma=nan", "a number > 0"),
        ("cka-kernel=(rbf-sigma=1e999)", "sigma=1e999", "a number > 0"),
        ("cka-kernel=(rbf-sigma=1-threshold=2)", "threshold=2", "not both"),
        ("cka-kernel=(rbf-sigma=1-median=nonzero)", "median=nonzero", "goes with threshold"),
        ("cka-batch=4.5", "batch=4.5", "an integer ≥ 4"),
        ("cka-batch=1e30", "batch=1e30", "at most"),
        ("cka-batch=8-distance=euclidean", "batch=8", "Euclidean"),
        ("cka-batch", "batch", "needs a value"),
        ("cka-reverse=1", "reverse=1", "takes no value"),
        ("cka-prep=center+centre", "prep=center+centre", "'center'"),
        ("cka-batch={size}", "size", "no default"),
        ("hsic-score", "score", "no token 'score'"),
        ("cka hsic=song", " ", "expected '-'"),
        ("cka-kernel=(rbf", "", "expected ')'"),
        ("", "", "expected a word"),
    ],
)
def test_a_wrong_name_points_at_its_fault(typed, fault, advice):
    with pytest.raises(ValueError, match=re.escape(advice)) as error:
        similis.describe(typed)
    _, shown, marks = str(error.value).split("\n")
    assert shown[marks.index("^") : len(marks)] == fault


def test_limits():
    with pytest.raises(ValueError, match="512 characters at most"):
        similis.describe("cka" + "-score" * 10**6)
    with pytest.raises(ValueError, match="nest 4 deep at most"):
        similis.describe("cka" + "-a=(b" * 60 + ")" * 60)


PIECES = ["-", "=", "(", ")", "+", "{", "}", "1e-3", "7", "rbf", "-kernel=", "-sigma=", "é", "\0"]
PIECES += ["-" + token.spelling.replace("…", "5") for token in similis.families()[0].tokens]


@settings(max_examples=500)
@given(st.sampled_from(similis.families()), st.lists(st.sampled_from(PIECES), max_size=4))
def test_any_text_is_refused_or_has_a_stable_spelling(family, pieces):
    name = family.name
    with contextlib.suppress(ValueError):
        name = similis.describe(family.name + "".join(pieces)).name
    canonical = similis.describe(name).name
    assert similis.describe(canonical).name == canonical


@pytest.mark.parametrize(
    ("name", "bounds", "direction", "metric"),
    [
        ("cka", (0, 1), "higher", False),
        ("cka-hsic=song", (-1, 1), "higher", False),
        ("cka-distance=angular", (0, math.pi / 2), "lower", True),
        ("cka-kernel=max-distance=angular", (0, math.pi), "lower", True),
        ("cka-epsilon=1-distance=angular", (0, math.pi / 2), "lower", False),
        ("cka-hsic=lange-distance=one_minus_score", (0, 2), "lower", False),
        ("euclidean", (0, math.inf), "lower", True),
    ],
)
def test_description(name, bounds, direction, metric):
    measure = similis.describe(name)
    assert measure.range == pytest.approx(bounds)
    assert (measure.direction, measure.metric) == (direction, metric)
