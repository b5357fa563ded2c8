"""similis.tensors under PyTorch's compiler, `vmap`, autocast and TF32, and on other devices."""

import warnings

import numpy as np
import pytest

from conftest import related_pair
from similis import tensors
from similis.tensors._libraries import library
from tensor_cases import (
    IS_EXHAUSTIVE,
    SAMPLE,
    WITH_GRADIENTS,
    assert_agree,
    core_scores,
    float32_products,
    leaves,
)

torch = pytest.importorskip("torch")


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_half_precision_and_autocast_compute_in_float32(dtype):
    x, y = leaves(*related_pair(20, 5, 4), dtype=dtype)
    with torch.autocast("cpu", dtype):
        scores = tensors.pairwise([x], [y], WITH_GRADIENTS)
        loss = tensors.loss(x.float(), y.float())
    expected = core_scores([x.detach()], [y.detach()], WITH_GRADIENTS)
    assert scores.dtype == loss.dtype == torch.float32
    assert_agree(scores.detach(), expected, WITH_GRADIENTS, 1e-4)
    assert loss.item() == pytest.approx(1 - expected[0].item(), abs=1e-6)
    scores.sum().backward()
    assert x.grad.dtype == dtype
    assert x.grad.isfinite().all()


class ShortProducts(torch.overrides.TorchFunctionMode):
    """Cuts the factors of every float32 product to the 10 bits of TF32."""

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        if function.__name__ in ("matmul", "__matmul__") and arguments[0].dtype == torch.float32:
            arguments = [(a.view(torch.int32) & -(2**13)).view(torch.float32) for a in arguments]
        return function(*arguments, **keywords or {})


def test_tf32_costs_no_accuracy():
    x, y = (a.astype(np.float32) for a in related_pair(40, 8, 6))
    names = ["procrustes", "cka-kernel=(rbf-sigma=1)-hsic=song", "hsic", "distance_correlation"]

    def error():
        with ShortProducts():
            found = tensors.pairwise([torch.tensor(x)], [torch.tensor(y)], names).numpy()
        return np.abs(found / core_scores([x], [y], names) - 1).max()

    assert error() > 5e-4
    with float32_products(torch.backends.mkldnn, "tf32"):
        assert error() < 5e-5


@pytest.mark.parametrize("strip", [library.ACCELERATOR_STRIP, 70])
def test_nothing_leaves_the_device(strip, monkeypatch):
    """A meta tensor has no values to copy or branch on, and refuses to meet one of the CPU."""
    monkeypatch.setattr(library, "ACCELERATOR_STRIP", strip)
    x, y = (torch.empty(12, width, device="meta", requires_grad=True) for width in (14, 3))
    names = [name for name in SAMPLE if strip > 70 or "kernel" in name or "knn" in name]
    mask = torch.empty(12, dtype=torch.bool, device="meta")
    scores = [
        tensors.pairwise([x], [y], names, mask=mask).sum(),
        tensors.compare(x, y, "ridge-lambda=1-r2-cv=2splits-train=0.5"),
    ]
    assert {g.device.type for g in torch.autograd.grad(sum(scores), (x, y))} == {"meta"}
    with pytest.raises(
        ValueError, match="x is a torch Tensor on meta and y is a torch Tensor on cpu"
    ):
        tensors.compare(x, torch.zeros(12, 3))


@pytest.mark.parametrize("strip", [library.CPU_STRIP, 70])
def test_vmap(strip, monkeypatch):
    monkeypatch.setattr(library, "CPU_STRIP", strip)
    names = [name for name in SAMPLE if strip > 70 or "rbf" in name or "cknna" in name]
    xs, y = related_pair(12, 8, 3)
    xs, y = torch.tensor(xs).reshape(12, 2, 4).transpose(0, 1), torch.tensor(y)
    masks = torch.arange(12) != torch.tensor([[0], [5]])

    def total(x, mask):
        scores = tensors.pairwise([x], [y], names, mask=mask)
        return scores.sum(), scores

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*(performance drop|non-contiguous)")
        found = torch.vmap(torch.func.grad(total, has_aux=True))(xs, masks)
    x = xs[1].clone().requires_grad_()
    expected, scores = total(x, masks[1])
    torch.testing.assert_close(
        [found[0][1], found[1][1]], [*torch.autograd.grad(expected, x), scores]
    )


@pytest.mark.filterwarnings("error:Dynamo detected")
def test_compiling_whole_graphs():
    names = SAMPLE if IS_EXHAUSTIVE else ["cka-kernel=(rbf-sigma=2)", "svcca"]

    def total(x, y, mask):
        scores = tensors.pairwise([x], [y], names, mask=mask)
        return scores.sum() + tensors.loss(x, y)

    compiled = torch.compile(
        total, fullgraph=True, backend="aot_eager" if IS_EXHAUSTIVE else "eager"
    )
    inputs, mask = leaves(*related_pair(12, 4, 3)), torch.arange(12) > 1
    found, expected = (f(*inputs, mask) for f in (compiled, total))
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(v, inputs) for v in (found, expected)))


def test_the_backward_pass_holds_no_kernel(monkeypatch):
    monkeypatch.setattr(library, "CPU_STRIP", 20_000)
    sizes = []

    def note(saved):
        sizes.append(saved.numel())
        return saved

    for shape, name in [
        ((300, 3, 2), "cka-kernel=rbf"),
        ((5, 300, 200), "pwcca"),
        ((300, 3, 2), "cca"),
    ]:
        with torch.autograd.graph.saved_tensors_hooks(note, lambda saved: saved):
            tensors.loss(*leaves(*related_pair(*shape)), name)
    assert max(sizes) <= 5 * 300
