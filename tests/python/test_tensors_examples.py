"""The examples that train with similis.tensors show what docs/tensors.md says of them."""

import runpy
from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch")


def run_example(name, folder):
    with torch.random.fork_rng():
        return runpy.run_path(str(Path(__file__).parents[2] / "examples" / name))["main"](folder)


def test_distillation_helps_the_student(tmp_path):
    pytest.importorskip("sklearn")
    alone, distilled = (h[-1] for h in run_example("distil_digits.py", tmp_path).values())
    assert distilled[0] > alone[0] + 0.05
    assert distilled[1] > 0.95 > alone[1]
    assert (tmp_path / "distillation.png").exists()


def test_cka_is_high_before_the_small_components_are_there(tmp_path):
    histories = run_example("optimise_noise.py", tmp_path)
    assert all(history[-1, 0] > 0.93 for history in histories.values())
    at_nine_tenths = {n: h[np.argmax(h[:, 0] >= 0.9), 1:].mean() for n, h in histories.items()}
    assert at_nine_tenths["cka"] < at_nine_tenths["procrustes-distance=angular"] - 0.3
    assert (tmp_path / "optimised_noise.png").exists()
