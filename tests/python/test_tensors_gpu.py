"""similis.tensors on a CUDA device; `make gpu` runs these."""

import numpy as np
import pytest

import similis
from conftest import related_pair
from similis import tensors
from tensor_cases import (
    PROBE_NAMES,
    SAMPLE,
    SUPPORTED,
    WITH_GRADIENTS,
    assert_agree,
    core_scores,
    float32_products,
    leaves,
    probe,
)

torch = pytest.importorskip("torch")
if not torch.cuda.is_available():
    pytest.skip("PyTorch finds no CUDA device", allow_module_level=True)

DEVICE = "cuda"


@pytest.mark.parametrize(
    ("dtype", "products", "tolerance"),
    [(np.float64, "ieee", 1e-7), (np.float32, "ieee", 1e-4), (np.float32, "tf32", 1e-4)],
)
@pytest.mark.parametrize("name", PROBE_NAMES)
def test_every_name(name, dtype, products, tolerance):
    x, y = probe(name, dtype)
    with (
        float32_products(torch.backends.cuda, products),
        torch.no_grad(),
        torch.autocast(DEVICE, torch.bfloat16),
    ):
        found = tensors.pairwise(leaves(x, device=DEVICE), leaves(y, device=DEVICE), SUPPORTED)
    assert found.device.type == DEVICE
    assert_agree(found.cpu(), core_scores([x], [y], SUPPORTED), SUPPORTED, tolerance)


@pytest.mark.parametrize("name", WITH_GRADIENTS)
def test_gradients_are_those_of_the_cpu(name):
    found = []
    for device in (DEVICE, "cpu"):
        inputs = leaves(*related_pair(40, 6, 50), device=device)
        score = tensors.compare(*inputs, name, mask=torch.arange(40, device=device) > 2)
        found.append([gradient.cpu() for gradient in torch.autograd.grad(score, inputs)])
    torch.testing.assert_close(*found)


@pytest.mark.parametrize("name", ["cka", "cka-kernel=rbf-hsic=song", "rsa-compare=corr_cov"])
def test_a_step_never_waits_for_the_host(name):
    inputs, mask = (
        leaves(*related_pair(5000, 16, 8), device=DEVICE),
        torch.arange(5000, device=DEVICE) > 9,
    )
    torch.cuda.set_sync_debug_mode("error")
    try:
        tensors.loss(*inputs, name, mask=mask).backward()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert inputs[0].grad.isfinite().all()


def test_a_large_kernel_is_never_held():
    inputs = leaves(*related_pair(50_000, 16, 8), dtype=torch.float32, device=DEVICE)
    torch.cuda.reset_peak_memory_stats()
    tensors.loss(*inputs, "cka-kernel=rbf").backward()
    assert torch.cuda.max_memory_allocated() < 50_000**2  # a quarter of one kernel


@pytest.mark.parametrize("name", ["cka", "cka-kernel=rbf", "procrustes-distance=angular"])
def test_compiling(name):
    inputs = leaves(*related_pair(100, 16, 8), device=DEVICE)
    compiled = torch.compile(tensors.loss, fullgraph=True)
    found, expected = (
        torch.autograd.grad(f(*inputs, name), inputs) for f in (compiled, tensors.loss)
    )
    torch.testing.assert_close(found, expected)


def test_the_device_keyword():
    layers = related_pair(5000, 16, 8)
    found = similis.pairwise(layers, None, SAMPLE, device=DEVICE)
    assert_agree(found.values, core_scores(layers, None, SAMPLE), SAMPLE)
