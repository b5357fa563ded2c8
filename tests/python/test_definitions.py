"""Every name against its reference values, by each route and at each SIMD level."""

import json
import re
import warnings
from pathlib import Path

import numpy as np
import pytest

import similis

DATA = Path(__file__).parents[1] / "data"
PROBES = dict(np.load(Path(__file__).parents[2] / "catalog/probe_pairs.npz"))
LINES = map(json.loads, (DATA / "definitions.jsonl").read_text().splitlines())
DEFINITIONS = {line["name"]: line["probes"] for line in LINES}
# Rounding can split the ties of cosines, which moves their ranks, and move where pls stops.
ROUGH = re.compile(
    r"rdm=(cosine|correlation)-compare=(spearman|rho_a|kendall|tau_a)|^pls-(?!.*tol=0)"
)
ROUTES = ["auto", "features", "samples", "tiles"]
LEVELS = ["baseline", "neon"] if similis.simd_level() == "neon" else ["baseline", "avx2", "avx512"]


def check(name, probe, value):
    expected = DEFINITIONS[name][probe]
    expected = np.nan if expected is None else expected
    tolerance = 1e-5 if ROUGH.search(name) else 1e-7
    assert value == pytest.approx(expected, rel=tolerance, abs=tolerance, nan_ok=True), (
        name,
        probe,
    )


def check_all_in_one_grid(route):
    for probe in DEFINITIONS["ensd"]:
        with warnings.catch_warnings(action="ignore", category=similis.ScoreWarning):
            X, Y = PROBES[f"{probe}.X"], PROBES[f"{probe}.Y"]
            scores = similis.pairwise([X], [Y], DEFINITIONS, route=route)
        for name in DEFINITIONS:
            check(name, probe, scores[name].item())


@pytest.mark.filterwarnings("ignore::similis.ScoreWarning")
@pytest.mark.parametrize("name", DEFINITIONS)
def test_each_name_alone(name):
    assert similis.describe(name).name == name
    for probe in DEFINITIONS[name]:
        for route in ROUTES:
            X, Y = PROBES[f"{probe}.X"], PROBES[f"{probe}.Y"]
            check(name, probe, similis.compare(X, Y, name, route=route))


@pytest.mark.parametrize("level", LEVELS)
def test_all_names_together_at_each_simd_level(level, run_python):
    if LEVELS.index(level) > LEVELS.index(similis.simd_level()):
        pytest.skip(f"this processor lacks {level}")
    script = """
        import similis, test_definitions
        for route in test_definitions.ROUTES:
            test_definitions.check_all_in_one_grid(route)
        print(similis.simd_level())
    """
    assert run_python(script, SIMILIS_SIMD=level).strip() == level
