"""Each rule, applied to a function and held against the engine's own value of the result."""

import numpy as np
import pytest

import similis
from conftest import plain_cka, related_pair
from similis import _core

SOURCES = [
    *(example for f in similis.families() if not f.needs for example in f.examples),
    *["cca-squared_score", "cka-distance=euclidean", "procrustes-distance=squared_euclidean"],
    *["shape_metric-alpha={alpha}-distance=angular", "cka-kernel=(rbf-sigma={sigma})-hsic=lange"],
    *["rsa-rdm=squared_euclidean-compare=cosine_cov", "rsa-rdm=euclidean-compare=cosine_cov"],
    *["rsa-rdm=squared_euclidean-compare=bures_metric", "cka-prep=zscore", "cca-reverse"],
]


@pytest.mark.filterwarnings("ignore::similis.ScoreWarning")
@pytest.mark.parametrize("source", SOURCES)
def test_every_derived_id_computes_its_name(register, source):
    X, Y = related_pair(40, 12, 7)
    register(
        f"measure/mine/{source}",
        lambda X, Y, **values: similis.compare(X, Y, source.format(**values)),
    )
    derived = similis.make("measure/mine/*")
    assert len(derived) > 2 or source not in ("cca-score", "cka-prep=zscore")
    for id, function in derived.items():
        values = {
            key: {"sigma": 4, "alpha": 0.3, "dim": 5}[key] for key in _core.open_placeholders(id)
        }
        expected = similis.compare(X, Y, id.split("/")[2].format(**values))
        assert function(X, Y, **values) == pytest.approx(expected, 1e-7, nan_ok=True), id


@pytest.mark.parametrize(
    "name",
    [
        "cka-distance=angular_normalized",
        "cka-chord_score",
        "cka-score-negative_log",
        "cka-distance=one_minus_squared_score",
        "cka-kernel=(laplace-threshold=0.5)-distance=euclidean",
        "cka-kernel=(rbf-sigma=3)-size=input-distance=euclidean",
        "distance_correlation",
    ],
)
def test_names_that_are_not_listed_are_derived_on_demand(register, name):
    X, Y = related_pair(30, 5, 4)
    register("measure/mine/cka", plain_cka)
    assert similis.compare(X, Y, f"measure/mine/{name}") == pytest.approx(
        similis.compare(X, Y, name), 1e-7
    )
    assert similis.describe(f"measure/mine/{name}").direction == similis.describe(name).direction


def test_the_closure_spans_families(register):
    register("measure/mine/shape_metric-alpha={alpha}-distance=angular", lambda X, Y, alpha: 0.0)
    names = {id.split("/")[2] for id in similis.match("measure/mine/*")}
    assert {"procrustes-distance=euclidean", "cca-score", "svcca-dim={dim}-score"} <= names
    with pytest.raises(ValueError, match="no id"):
        similis.make("measure/mine/cka")


def test_convert_goes_both_ways_between_all_scorings(X, Y):
    scorings = [
        t.spelling
        for t in similis.families()[0].tokens
        if "score" in t.spelling or t.spelling.startswith("distance=")
    ]
    values = {f"cka-{s}": similis.compare(X, Y, f"cka-{s}") for s in scorings}
    assert len(values) == 9
    for source, value in values.items():
        converted = [similis.convert(value, source, target, X, Y) for target in values]
        np.testing.assert_allclose(converted, list(values.values()), rtol=1e-12)
    assert similis.convert(0.8, "cka-score", "cka-distance=angular") == pytest.approx(
        np.arccos(0.8)
    )


@pytest.mark.parametrize(
    ("value", "source", "target", "reason"),
    [
        (0.8, "cka", "cka-hsic=song", r"differ in hsic \(gretton and song\)"),
        (0.8, "cka", "procrustes", "different families"),
        (0.8, "cka", "cka-distance=euclidean", "without the two inputs"),
        (0.8, "cka", "cka-kernel=rbf", "computed again"),
        (0.8, "cca", "cca-squared_score", "mean of squares"),
        (0.8, "nbs-cv=5folds", "nbs-cv=5folds-distance=angular", "mean over folds"),
        (0.8, "cka-hsic=song-distance=one_minus_squared_score", "cka-hsic=song", "lost the sign"),
        (1.2, "cka", "cka-distance=angular", "between 0 and 1"),
        (-0.2, "cka-hsic=song", "cka-hsic=song-negative_log", "no logarithm"),
    ],
)
def test_convert_says_why_not(value, source, target, reason):
    with pytest.raises(ValueError, match=reason):
        similis.convert(value, source, target)


def test_an_assumption_is_said():
    with pytest.warns(similis.CatalogWarning, match="same rank"):
        assert similis.convert(0.8, "shape_metric-alpha=0-score", "cca") == 0.8
