"""Runs the demo's comparison with whichever similis is installed, in an empty folder."""

import json
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import numpy as np

import similis

TRAINING = Path(__file__).parents[1] / "examples/train_digit_networks.py"
COMPARISON = "compare wide.npz deep.npz -m cka -m procrustes --out s.csv --plot s.png --json"


def plain_cka(x: np.ndarray, y: np.ndarray) -> float:
    x, y = x - x.mean(0), y - y.mean(0)
    norm = np.linalg.norm
    return float(norm(x.T @ y) ** 2 / (norm(x.T @ x) * norm(y.T @ y)))


def main() -> None:
    package = Path(similis.__file__).parent
    assert (package / "_core.pyi").exists()
    assert (package / "evidence/recorded.jsonl").exists()
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, TRAINING, folder], check=True)
        command = [f"{sysconfig.get_path('scripts')}/similis", *COMPARISON.split()]
        scores = json.loads(subprocess.check_output(command, cwd=folder))
        assert Path(folder, "s.png").stat().st_size > 0
        with np.load(f"{folder}/wide.npz") as wide, np.load(f"{folder}/deep.npz") as deep:
            expected = [[plain_cka(x, y) for y in deep.values()] for x in wide.values()]
    np.testing.assert_allclose(scores["values"][0], expected, atol=1e-5)
    print(f"similis {similis.__version__} ({similis.simd_level()}) works, Python {sys.version}")


if __name__ == "__main__":
    main()
