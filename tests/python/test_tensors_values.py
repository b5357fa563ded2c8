"""similis.tensors gives the core's numbers. NumPy is its quickest library, and stands for all."""

import json

import numpy as np
import pytest

import similis
from conftest import related_pair
from similis import tensors
from similis.tensors import _tokens
from similis.tensors._libraries import library
from similis.tensors._support import Plan
from tensor_cases import (
    IS_EXHAUSTIVE,
    PROBE_NAMES,
    SAMPLE,
    SUPPORTED,
    assert_agree,
    core_scores,
    probe,
)

PRECISIONS = [(np.float64, 1e-7), (np.float32, 1e-4)]
EXAMPLES = [name for f in similis.families() for name in f.examples if tensors.supports(name)]
FURTHER = [
    "cka-kernel=(rbf-threshold=0.5-median=nonzero)-chord_score",
    "cka-kernel=distance-hsic=lange-batch=5-distance=one_minus_squared_score",
    "hsic-kernel=rbf-estimator=song-divisor=n_squared_minus_one",
    "procrustes-dim=2-pca=uncentered-uncentered-prep=unit_columns+center_rows",
    "shape_metric-alpha=0.5-uncentered-whiten=covariance-cv=3folds",
    "linear_regression-r2-cv=4folds-scale=train-no_intercept-reverse",
    "rsa-rdm=euclidean-compare=cosine_cov",
    "rsa-rdm=poisson-compare=tau_c",
    "rsa-rdm=squared_euclidean_normalized-compare=euclidean",
    "mutual_knn-topk=2-neighbors=cosine",
]


def check(first, second, names, tolerance=1e-7):
    found = tensors.pairwise(first, second, names)
    assert_agree(found, core_scores(first, second, names), names, tolerance)


@pytest.mark.parametrize(("dtype", "tolerance"), PRECISIONS)
@pytest.mark.parametrize("name", PROBE_NAMES)
def test_every_name_in_pytorch(name, dtype, tolerance):
    torch = pytest.importorskip("torch")
    x, y = probe(name, dtype)
    found = tensors.pairwise([torch.from_numpy(x)], [torch.from_numpy(y)], SUPPORTED)
    assert found.numpy().dtype == dtype
    assert_agree(found, core_scores([x], [y], SUPPORTED), SUPPORTED, tolerance)


@pytest.mark.parametrize(("dtype", "tolerance"), PRECISIONS)
@pytest.mark.parametrize("name", PROBE_NAMES if IS_EXHAUSTIVE else ["wide_unequal"])
def test_every_name_under_the_strict_standard(name, dtype, tolerance):
    """On a device that refuses to be copied to the host, or to meet an array of another."""
    xp = pytest.importorskip("array_api_strict")
    x, y = probe(name, dtype)
    first, second = ([xp.asarray(a, device=xp.Device("device1"))] for a in (x, y))
    found = tensors.pairwise(first, second, SUPPORTED).to_device(xp.Device("CPU_DEVICE"))
    assert_agree(np.from_dlpack(found), core_scores([x], [y], SUPPORTED), SUPPORTED, tolerance)


@pytest.mark.parametrize("widths", [(3, 5, 4), (30, 6, 45)], ids=["tall", "wide"])
def test_grids(widths):
    a, b = related_pair(24, *widths[:2])
    c, d = related_pair(24, widths[2], widths[0], seed=1)
    names = SAMPLE + FURTHER + EXAMPLES + ["procrustes-prep=transpose"]
    check([a, b, c], [d, a], list(dict.fromkeys(names)))
    check([a], [b, c], SAMPLE)
    assert_agree(tensors.pairwise({"a": a, "b": b}), core_scores([a, b], None, ["cka"]), ["cka"])


def test_strips_give_what_whole_matrices_do(monkeypatch):
    monkeypatch.setattr(library, "CPU_STRIP", 150)
    (a, b), (c, _) = related_pair(23, 30, 4), related_pair(23, 40, 1, seed=1)
    check([a, b], [c], SAMPLE + FURTHER)


def degenerate_inputs():
    x, y = related_pair(12, 4, 3)
    single = np.zeros((12, 2))
    single[0, 0] = 1
    return {
        "constant": np.full((12, 3), 0.1),
        "zero": np.zeros((12, 3)),
        "one row differs": single,
        "dead and repeated units": np.c_[x, np.zeros(12), x[:, 0]],
        "repeated rows": np.r_[x[:6], x[:6]],
        "mostly equal rows": np.r_[x[:2], np.ones((10, 4))],
        "binary": (x > 1).astype(float),
        "tiny": 1e-100 * x,
        "huge": 1e50 * x,
    }, y


@pytest.mark.parametrize("kind", degenerate_inputs()[0])
def test_degenerate_inputs(kind):
    inputs, y = degenerate_inputs()
    check([inputs[kind], y], [y], SAMPLE)
    check([y], [inputs[kind]], SAMPLE)


@pytest.mark.parametrize("rows", [1, 2, 3, 4])
def test_too_few_rows(rows):
    x, y = related_pair(rows, 2, 3)
    check([x], [y], SAMPLE)


@pytest.mark.parametrize("change", [lambda x: x * 1e10, lambda x: x * 1e-20, lambda x: x + 100])
def test_single_precision_survives_scales_and_offsets(change, X, Y):
    x, y = change(X.astype(np.float32)), Y.astype(np.float32)
    names = ["cka", "cka-hsic=song", "cca", "procrustes-distance=angular"]
    expected = [0.581134, 0.562722, 0.778513, 0.700464]
    assert [tensors.compare(x, y, name) for name in names] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("sigma", [0.02, 1, 2, 1e3, 1e6])
@pytest.mark.parametrize("estimator", ["gretton", "lange", "song"])
def test_narrow_and_wide_kernels_in_single_precision(sigma, estimator, X, Y):
    x, y = X.astype(np.float32), Y.astype(np.float32)
    check([x], [y], [f"cka-kernel=(rbf-sigma={sigma})-hsic={estimator}"], 1e-4)


@pytest.mark.parametrize("width", [6, 80])
def test_one_long_row_in_single_precision(width):
    x, y = (a.astype(np.float32) for a in related_pair(60, width, width))
    x[3] *= 300
    check([x], [y], [*SAMPLE, "cka-hsic=song", "hsic-estimator=song", "cka-hsic=lange"], 1e-4)


def test_ties_in_sparse_data_are_exact():
    sparse = np.maximum(np.random.default_rng(0).normal(size=(50, 200)) - 1.8, 0)
    for name in ("rsa-rdm=cosine-compare=spearman", "mutual_knn-neighbors=cosine"):
        assert tensors.compare(sparse, 3 * sparse, name) == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("shape", [(64, 4, 6), (6, 40, 9), (2, 1, 1)])
def test_the_short_cut_for_small_pairs(shape):
    x, y = related_pair(*shape)
    assert tensors.compare(x, y) == pytest.approx(tensors.pairwise([x], [y]).item(), abs=1e-14)
    assert np.isnan(tensors.compare(x, 0 * y + 0.1))


@pytest.mark.parametrize("kept", [0, 1, 3, 14, 17, 20])
@pytest.mark.parametrize("width", [4, 25])
def test_a_mask_is_as_good_as_leaving_rows_out(kept, width):
    x, y = related_pair(20, width, 5)
    mask = np.random.default_rng(0).permutation(20) < kept
    names = SAMPLE + FURTHER
    expected = np.full((len(names), 1, 1), np.nan)
    if kept:
        expected = core_scores([x[mask]], [y[mask]], names)
    x[~mask], y[~mask] = np.nan, np.inf
    assert_agree(tensors.pairwise([x], [y], names, mask=mask), expected, names)


def test_the_axes_of_a_mask_are_the_rows():
    x, y = related_pair(12, 4, 6)
    mask = np.array([[1, 1, 1, 0], [1, 1, 0, 0], [1, 1, 1, 1]])
    found = tensors.compare(x.reshape(3, 4, 4), y.reshape(3, 4, 2, 3), mask=mask)
    assert found == pytest.approx(similis.compare(x[mask.ravel() > 0], y[mask.ravel() > 0]))
    assert tensors.compare(x, y.reshape(12, 2, 3)) == pytest.approx(similis.compare(x, y))
    assert tensors.compare(x[:, 0], y) == pytest.approx(similis.compare(x[:, :1], y))


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_an_entry_that_is_not_finite_is_never_hidden(bad):
    x, y = related_pair(12, 4, 3)
    x[5, 1] = bad
    with np.errstate(all="ignore"):
        assert np.isnan(tensors.pairwise([x, y], [y, x], SAMPLE)[:, [0, 1], [0, 1]]).all()
        losses = {n: tensors.loss(x, y, n) for n in SAMPLE[:4] + SAMPLE[5:20]}
    assert [name for name, loss in losses.items() if not np.isnan(loss)] == []


def test_losses(X, Y):
    assert tensors.loss(X, Y) == pytest.approx(1 - 0.581134, abs=1e-6)
    assert tensors.loss(X, Y, "procrustes-distance=angular") == pytest.approx(0.700464, abs=1e-6)
    assert (
        tensors.loss(X, 0 * Y, "cka-distance=angular")
        == tensors.loss(X[:3], Y[:3], "cka-hsic=song")
        == 1
    )
    with pytest.raises(ValueError, match=r"has no gradient.*Train with cka"):
        tensors.loss(X, Y, "mutual_knn")
    with pytest.raises(ValueError, match="grows without bound"):
        tensors.loss(X, Y, "hsic")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: tensors.compare(x, x[:5]), "x has 6 and y has 5"),
        (lambda x: tensors.compare(x.tolist(), x), "not list"),
        (lambda x: tensors.compare(x, x[:, :0]), "must have rows and columns"),
        (lambda x: tensors.compare(x * 1j, x * 1j), "real numbers"),
        (lambda x: tensors.compare(x, x, mask=[True] * 5), r"it is \(5,\) and x is \(6, 2\)"),
        (lambda x: tensors.compare(x, x, "cka-prep=transpose", mask=[1] * 6), "cannot go with"),
        (lambda x: tensors.compare(x, x, "procrustes-cv=2folds-seed=1", mask=[1] * 6), "a seed"),
        (lambda x: tensors.compare(x, x, "cka-hsic=sogn"), "song"),
        (lambda x: tensors.compare(x, x, ["cka"]), "a measure is a name"),
        (lambda x: tensors.pairwise(x.reshape(3, 2, 2)), r"write \[array\]"),
        (lambda x: tensors.pairwise([x], []), "layers_b is empty"),
        (lambda x: tensors.compare(x, x, "soft_matching"), "by a search.*Near it are procrustes"),
        (lambda x: tensors.compare(x, x, "ridge"), "lambda=loo.*ridge-lambda=1-pearsonr-cv=5folds"),
        (lambda x: tensors.compare(x, x, "rsa-compare=bures"), "compare=bures.*compare=cosine"),
    ],
)
def test_refusals(call, message, X):
    with pytest.raises(ValueError, match=message):
        call(X)


@pytest.mark.parametrize(
    "name", ["cka", "svcca", "procrustes", "linear_regression", "rsa", "cknna"]
)
def test_what_the_core_may_learn_is_refused(name):
    parsed = _tokens.parse(name)
    new = [
        _tokens.Token("weighting", "new", 0, ("new",), False),
        _tokens.Token("new_flag", "new_flag", 0, (), False),
        _tokens.Token("prep", "center+new", 0, ("center", "new"), False),
        *(t._replace(words=("new",), is_default=False) for t in parsed.tokens if t.text != t.key),
    ]
    for token in new:
        with pytest.raises(_tokens.UnsupportedTokenError):
            Plan(parsed._replace(tokens=(*parsed.tokens, token)))


def test_support_is_shown(cli, register):
    shown = {name: str(similis.describe(name).tensors) for name in ("cka", "cknna", "imd")}
    assert shown == {"cka": "values and gradients", "cknna": "values", "imd": "no"}
    assert "values and gradients" in cli("explain", "procrustes")[1]
    told = json.loads(cli("explain", "rsa", "--json")[1])["tensors"]
    assert (told["values"], told["gradients"]) == (True, False)
    register("mine/score")(lambda X, Y: 0.0)
    assert "registered function" in tensors.supports("mine/score").reason


def test_no_library_is_imported(run_python):
    script = """
        import sys, similis
        similis.describe("cka").tensors
        print({"torch", "jax"} & set(sys.modules))
    """
    assert run_python(script).strip() == "set()"
