"""Gradients of similis.tensors in PyTorch."""

from functools import partial

import numpy as np
import pytest

from conftest import related_pair
from similis import tensors
from similis.tensors._libraries import library
from tensor_cases import (
    IS_EXHAUSTIVE,
    SUPPORTED,
    WITH_GRADIENTS,
    assert_agree,
    leaves,
)

torch = pytest.importorskip("torch")

DIFFERENTIABLE = [name for name in SUPPORTED if tensors.supports(name).gradients]


def gradients(function, *inputs):
    return torch.autograd.grad(function(*inputs), inputs)


def check_slopes(names, x, y, directions=None, mask=None):
    """Against central differences along one direction, which needs one backward pass a name."""
    rng = np.random.default_rng(1)
    dx, dy = directions or (rng.normal(size=x.shape), rng.normal(size=y.shape))
    ahead, behind = (
        tensors.pairwise([x + h * dx], [y + h * dy], names, mask=mask) for h in (1e-6, -1e-6)
    )
    slopes = []
    for name in names:
        score = partial(tensors.compare, measure=name, mask=mask)
        gx, gy = gradients(score, *leaves(x, y))
        slopes.append(np.sum(gx.numpy() * dx) + np.sum(gy.numpy() * dy))
    assert_agree(slopes, np.nan_to_num(ahead - behind) / 2e-6, names, 1e-5)


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_gradcheck(name):
    x, y = (np.abs(a) / 3 for a in related_pair(30, 5, 5 if "transpose" in name else 4))
    score = partial(tensors.compare, measure=name)
    assert score(*leaves(x, y)).isfinite()
    with torch.random.fork_rng():
        torch.manual_seed(0)
        assert torch.autograd.gradcheck(score, leaves(x, y), fast_mode=not IS_EXHAUSTIVE)


@pytest.mark.parametrize("shape", [(14, 5, 4), (9, 14, 20), (9, 14, 3), (9, 6, 5)])
def test_slopes_by_each_route(shape):
    """In the last shape, three canonical correlations are 1."""
    check_slopes(WITH_GRADIENTS, *related_pair(*shape))


def test_slopes_with_a_mask():
    x, y = related_pair(18, 5, 4)
    mask = np.arange(18) % 5 != 0
    x[~mask] = np.nan
    check_slopes(WITH_GRADIENTS, x, y, mask=mask)


def test_slopes_through_strips(monkeypatch):
    monkeypatch.setattr(library, "CPU_STRIP", 70)
    names = [name for name in WITH_GRADIENTS if name.startswith(("cka", "hsic", "dist", "rsa"))]
    check_slopes(names, *related_pair(13, 15, 20))


def test_slopes_at_repeated_singular_values():
    x, y = related_pair(14, 4, 4)
    x = np.linalg.qr(x - x.mean(0))[0]
    check_slopes(
        [name for name in WITH_GRADIENTS if "dim=" not in name and "var=" not in name], x, y
    )


def test_slopes_with_dead_units():
    """A unit that woke would raise the rank, and with it some scores would jump."""
    x, y = related_pair(14, 5, 4)
    dx, dy = related_pair(14, 5, 4, seed=1)
    x[:, 2] = 0
    check_slopes(["cka", "procrustes", "procrustes-distance=angular", "ridge-lambda=1-r2"], x, y)
    dx[:, 2] = 0
    check_slopes([name for name in WITH_GRADIENTS if "max" not in name], x, y, (dx, dy))


def test_slopes_with_repeated_rows():
    """Their pairs tie at the median. A plain distance has a kink at 0, so then they move as one."""
    (x, y), (dx, dy) = related_pair(14, 5, 4), related_pair(14, 5, 4, seed=1)
    x[7], y[7] = x[3], y[3]
    check_slopes(["cka-kernel=rbf", "cka-kernel=rbf-hsic=song", "rsa-compare=cosine"], x, y)
    dx[7], dy[7] = dx[3], dy[3]
    check_slopes(WITH_GRADIENTS, x, y, (dx, dy))


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32])
@pytest.mark.parametrize("width", [4, 20])
def test_equal_inputs_are_at_rest(width, dtype):
    x, _ = related_pair(12, width, 1)
    for name in WITH_GRADIENTS:
        if name.startswith(("hsic", "ridge")) or "epsilon" in name or "cv=" in name:
            continue  # they have no closest value, or do not reach it here
        inputs = leaves(x, x, dtype=dtype)
        loss = tensors.loss(*inputs, name)
        assert 0 <= loss < 1e-5, name
        assert torch.cat(torch.autograd.grad(loss, inputs)).abs().max() < 1e-5, name


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32])
@pytest.mark.parametrize("kind", ["constant", "no rows count", "three rows"])
def test_an_undefined_score_poisons_nothing(kind, dtype):
    x, y = related_pair(3 if kind == "three rows" else 12, 4, 3)
    x = 0 * x + 0.1 if kind == "constant" else x
    mask = torch.zeros(12) if kind == "no rows count" else None
    for name in WITH_GRADIENTS:
        inputs = leaves(x, y, dtype=dtype)
        score = tensors.compare(*inputs, name, mask=mask)
        found = torch.cat(torch.autograd.grad(score.square(), inputs), dim=1)
        assert found.isfinite().all(), name
        assert not (score.isnan() and found.any()), name


@pytest.mark.parametrize("strip", [library.CPU_STRIP, 40])
def test_second_derivatives_are_right_or_nan(strip, monkeypatch):
    monkeypatch.setattr(library, "CPU_STRIP", strip)
    inputs = leaves(*related_pair(8, 3, 2))
    for name in ("cka", "cka-kernel=rbf-hsic=song", "rsa-compare=pearson"):
        score = partial(tensors.compare, measure=name)
        assert torch.autograd.gradgradcheck(score, inputs, fast_mode=True)
    (first,) = torch.autograd.grad(tensors.loss(*inputs, "cca"), inputs[0], create_graph=True)
    assert torch.autograd.grad(first.square().sum(), inputs[0])[0].isnan().all()


@pytest.mark.parametrize("shape", [(30, 4, 5), (6, 20, 30)])
def test_the_quicker_backward_pass_of_large_products(shape, monkeypatch):
    monkeypatch.setattr("similis.tensors._libraries.pytorch._WORTH_A_FUNCTION", 0)
    inputs, score = leaves(*related_pair(*shape)), partial(tensors.compare, measure="cka-hsic=song")
    assert torch.autograd.gradcheck(score, inputs, fast_mode=True, check_batched_grad=True)
    assert torch.autograd.gradgradcheck(score, inputs, fast_mode=True)
