"""The example that optimises noise shows what docs/tensors.md says of it."""

import runpy
from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch")


def test_cka_is_high_before_the_small_components_are_there(tmp_path):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/optimise_noise.py"))
    with torch.random.fork_rng():
        histories = example["main"](tmp_path)
    assert all(history[-1, 0] > 0.93 for history in histories.values())
    at_nine_tenths = {n: h[np.argmax(h[:, 0] >= 0.9), 1:].mean() for n, h in histories.items()}
    assert at_nine_tenths["cka"] < at_nine_tenths["procrustes-distance=angular"] - 0.3
    assert (tmp_path / "optimised_noise.png").exists()
