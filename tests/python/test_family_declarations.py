"""What follows from a family's declarations, and the rules that keep its knowledge in its file."""

import collections
import re
from pathlib import Path

import numpy as np
import pytest

import similis
from conftest import related_pair

pytestmark = pytest.mark.filterwarnings("ignore::similis.ScoreWarning")
SOURCE = Path(__file__).parents[2] / "src"
EXAMPLES = [name for family in similis.families() for name in family.examples]
# Each of these reads the number of rows, the means or the kernel's diagonal in a way of its own.
VARIANTS = [
    "ensd",
    "euclidean",
    "cka-epsilon=3",
    "cka-hsic=song-epsilon=3-reverse",
    "cka-hsic=lange-distance=euclidean",
    "hsic-estimator=song",
    "hsic-estimator=lange-divisor=n_squared",
    "hsic-divisor=n_over_n_minus_three",
    "gulp-lambda=0.1-squared",
    "pls_svd",
    "pwcca-weights=unwhitened",
    "procrustes-uncentered-distance=euclidean",
    "svcca-dim=3-pca=uncentered",
    "shape_metric-alpha=0.4-whiten=covariance-size=whitened-distance=euclidean",
    "shape_metric-alpha=0.4-whiten=covariance-dim=4-pca=uncentered-size=padded-distance=euclidean",
    "ridge-lambda=200-r2-scale=train",
    "ridge-lambda=200-r2-scale=each-no_intercept",
    "linear_regression-r2-scale=train",
    "linear_regression-pearsonr-no_intercept",
    "pls-r2-components=3-scale=train-scale_targets",
    "best_unit-pearsonr",
    "correlation-pairs=all-targets=median",
    "magnitude_difference",
    "soft_matching",
    "rsa-rdm=squared_euclidean-compare=cosine_cov",
    "rsa-rdm=squared_euclidean_normalized-compare=bures_metric",
]
ACCUMULATED = [*filter(similis._core.can_accumulate, EXAMPLES), *VARIANTS]


def accumulate(X, Y, measures):
    accumulator = similis.Accumulator(measures)
    for x, y in zip(np.array_split(X, 7), np.array_split(Y, 7), strict=True):
        accumulator.update(x, y)
    return accumulator.scores()


@pytest.mark.parametrize("degenerate", [False, True])
@pytest.mark.parametrize("name", dict.fromkeys(ACCUMULATED))
def test_an_accumulator_agrees_with_compare(name, degenerate):
    X, Y = related_pair(5000, 8, 8)
    X += np.linspace(0, 3, len(X))[:, None]
    if degenerate:
        X[:, 5], X[:, 6], X[:, 7], Y[:, 0] = X[:, 0] - 2 * X[:, 1], 0, 2.5, 1
    assert accumulate(X, Y, name).values.item() == pytest.approx(
        similis.compare(X, Y, name), rel=1e-9, abs=1e-12
    )


@pytest.mark.parametrize("scale", [1e-120, 1e120])
def test_unbiased_cka_accumulates_at_any_scale(scale):
    X, Y = related_pair(2100, 5, 4)
    assert accumulate(X * scale, Y * scale, "cka-hsic=song").values.item() == pytest.approx(
        similis.compare(X, Y, "cka-hsic=song"), rel=1e-10
    )


def test_remarks_stay_with_their_measures():
    names = ["cosine", "cka", "euclidean", "ensd"]
    scores = accumulate(np.ones((2100, 3)), related_pair(2100, 2, 2)[0], names)
    assert np.isnan(scores.values.ravel()).tolist() == [True, True, False, True]
    assert [remark.measure for remark in scores.undefined] == [
        similis.describe(name).name for name in ("cosine", "cka", "ensd")
    ]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("distance_correlation", "for its kernel matrix"),
        ("mutual_knn", "to find their neighbours"),
        ("cca-prep=unit_rows", "for prep"),
        ("cka-batch=16", "themselves\\. "),
        ("procrustes-cv=3folds", "themselves\\. "),
        ("linear_regression-rdm_kendall", "themselves\\. "),
    ],
)
def test_an_accumulator_says_what_a_measure_needs(name, reason):
    with pytest.raises(ValueError, match=reason):
        similis.Accumulator(name)


def test_what_can_be_accumulated_can_be_streamed():
    X, Y = related_pair(60_000, 12, 9)
    names = ["gulp", "pwcca", "eigenspace_overlap_score", "ridge-lambda=900-r2-scale=train"]
    assert all("streamed" in p.route for p in similis.plan([X], [Y], names, memory_limit="3MB"))
    np.testing.assert_allclose(
        similis.pairwise([X], [Y], names, memory_limit="3MB").values,
        similis.pairwise([X], [Y], names).values,
        1e-10,
    )


def test_no_other_layer_names_a_family():
    words = "|".join(family.name for family in similis.families())
    found = [
        f"{path.name}: {match.group()}"
        for folder in ("naming", "catalog", "engine", "identification")
        for path in (SOURCE / folder).glob("*pp")
        if path.name != "records.cpp"  # its "hsic" is a kind of id in the catalog's file
        for match in re.finditer(rf'"({words})["-].*', path.read_text())
    ]
    assert not found


def private_names(text):
    """Those declared in unnamed namespaces, where clang-format starts each in the first column."""
    outer = re.search(r"^namespace (similis\S*) \{", text, re.M)
    for block in re.findall(r"^namespace \{$(.*?)^\}  // namespace$", text, re.M | re.S):
        for line in re.findall(r"^(?!template|using \w+::)[\w\[].*", block, re.M):
            if match := re.search(r"(\w+)(?:\(| final| : | \{| =|;)", line):
                yield f"{outer.group(1)}::{match.group(1)}", line


def test_private_names_do_not_collide():
    """Files are compiled together, where a function could silently overload another file's."""
    files = collections.defaultdict(set)
    lines = collections.defaultdict(set)
    for path in SOURCE.rglob("*.cpp"):
        for name, line in private_names(path.read_text()):
            files[name].add(path.name)
            lines[name].add(line)
    assert files["similis::Ensd"] == {"ensd.cpp"}
    repeated_aliases = {
        name for name, found in lines.items() if len(found) == 1 and min(found).startswith("using")
    }
    clashes = {
        n: found for n, found in files.items() if len(found) > 1 and n not in repeated_aliases
    }
    assert not clashes
