"""similis.tensors in JAX, where compiling takes a second for each name, so few are tried."""

import numpy as np
import pytest

from conftest import related_pair
from similis import tensors
from similis.tensors._libraries import library
from tensor_cases import (
    IS_EXHAUSTIVE,
    PROBE_NAMES,
    SUPPORTED,
    WITH_GRADIENTS,
    assert_agree,
    core_scores,
    probe,
)

jax = pytest.importorskip("jax")


def compiled(function, *arguments):
    """Without optimisation, which would take most of the time."""
    options = {"xla_backend_optimization_level": 0, "xla_llvm_disable_expensive_passes": True}
    return jax.jit(function, compiler_options=options)(*arguments)


@pytest.mark.skipif(not IS_EXHAUSTIVE, reason="SIMILIS_EXHAUSTIVE is not set")
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-7), (np.float32, 1e-4)])
@pytest.mark.parametrize("name", PROBE_NAMES)
def test_every_name(name, dtype, tolerance):
    x, y = probe(name, dtype)
    with jax.enable_x64(dtype == np.float64):
        found = tensors.pairwise([jax.numpy.asarray(x)], [y], SUPPORTED)
    assert_agree(found, core_scores([x], [y], SUPPORTED), SUPPORTED, tolerance)


def test_values_without_float64():
    names = ["cka-kernel=rbf", "cca", "linear_regression", "rsa", "mutual_knn"]
    x, y = probe("counts", np.float32)
    found = compiled(lambda x, y: tensors.pairwise([x], [y], names), x, y)
    assert found.dtype == np.float32
    assert_agree(found, core_scores([x], [y], names), names, 1e-4)


def test_gradients_under_jit_and_vmap_with_masks_and_strips(monkeypatch):
    monkeypatch.setattr(library, "CPU_STRIP", 70)
    names = WITH_GRADIENTS if IS_EXHAUSTIVE else ["cka-kernel=(rbf-sigma=3)", "procrustes"]
    (x, y), (step, _) = related_pair(13, 3, 3), related_pair(13, 3, 3, seed=1)
    mask = np.arange(13) != 4

    def total(x, mask):
        return tensors.pairwise([x], [y], names, mask=mask).sum()

    with jax.enable_x64():
        batch = np.stack([x, y, 0 * x]), np.stack([mask] * 3)
        values, gradients = map(np.asarray, compiled(jax.vmap(jax.value_and_grad(total)), *batch))
    slope = (total(x + 1e-6 * step, mask) - total(x - 1e-6 * step, mask)) / 2e-6
    assert values[0] == pytest.approx(total(x, mask), rel=1e-9)
    assert np.sum(gradients[0] * step) == pytest.approx(slope, rel=1e-5)
    assert np.isnan(values[2])
    assert np.isfinite(gradients).all()
