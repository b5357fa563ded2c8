"""What the families that need repeats, time or controls declare, checked on all their variants."""

import itertools

import numpy as np
import pytest

import similis
from test_properties import CHANGES, HOSTILE, variants

pytestmark = pytest.mark.filterwarnings("ignore::similis.ScoreWarning")
MEASURES = [
    similis.describe(name)
    for family in similis.families()
    if family.needs
    for name in variants(family)
    if "transpose" not in name
]
EXAMPLES = [name for f in similis.families() if f.needs for name in f.examples]
SHAPES = {"controls": (12, 5), "repeats": (4, 3, 3), "time": (2, 9, 3)}


def on_units(change, X, *arguments):
    return change(X.reshape(-1, X.shape[-1]), *arguments).reshape(X.shape)


def scores_of(rows, columns, measure, control):
    controls = [control] if measure.needs == "controls" else None
    return similis.pairwise(rows, columns, measure.name, controls=controls)


@pytest.mark.parametrize("measure", MEASURES, ids=lambda measure: measure.name)
def test_declared_properties(measure):
    rng = np.random.default_rng(0)
    signal, control, *noises = rng.normal(size=(5, *SHAPES[measure.needs]))
    inputs = [abs(signal + k * noise + 1) for k, noise in zip((0, 0.3, 1), noises, strict=True)]
    control = abs(control)
    # Copies, so that the engine cannot get a cell from its mirror image.
    table = scores_of(inputs, [X.copy() for X in inputs], measure, control).values[0]
    assert np.isfinite(table).all()
    low, high = measure.range
    assert low <= table.min() <= table.max() <= high
    if measure.symmetric:
        np.testing.assert_allclose(table, table.T, atol=1e-8)
    if measure.metric:
        assert np.diag(table).max() <= 1e-8
        for i, j, k in itertools.permutations(range(3)):
            assert table[i, j] <= table[i, k] + table[k, j] + 1e-8
    order = slice(None, None, -1 if "-reverse" in measure.name else 1)
    for invariance in measure.invariances:
        x, y = [on_units(CHANGES[invariance], inputs[0], rng), inputs[1]][order]
        value = scores_of([x], [y], measure, control).values.item()
        assert value == pytest.approx(table[(0, 1)[order]], abs=1e-8), invariance
    turned = scores_of([inputs[0][::-1]], [inputs[1][::-1]], measure, control[::-1]).values.item()
    assert turned == pytest.approx(table[0, 1], abs=1e-8), "the order of the first axis"


@pytest.mark.parametrize("kind", HOSTILE)
@pytest.mark.parametrize("name", EXAMPLES)
def test_hostile_inputs_give_a_value_in_range_or_a_reason(name, kind):
    measure = similis.describe(name)
    arrays = np.random.default_rng(0).normal(size=(3, *SHAPES[measure.needs]))
    X, Y, control = map(HOSTILE[kind], arrays)
    ordinary = arrays[1][: len(X)]
    scores = scores_of([X], [X, Y, ordinary], measure, control)
    assert np.isnan(scores.values).sum() == len(scores.undefined)
    low, high = measure.range
    assert not ((scores.values < low) | (scores.values > high) | np.isinf(scores.values)).any()


@pytest.mark.parametrize("scale", [1e-200, 1e200])
@pytest.mark.parametrize("name", ["gaussian_shape_metric", "energy_shape_metric-signed_square"])
def test_a_distance_between_responses_grows_with_their_scale(name, scale):
    X, Y = np.random.default_rng(0).normal(size=(2, *SHAPES["repeats"]))
    for y in (Y, 0 * Y):
        found = similis.compare(X * scale, y * scale, name) / scale
        assert found == pytest.approx(similis.compare(X, y, name), 1e-9)


@pytest.mark.parametrize("name", ["gaussian_shape_metric-alpha=0", "dsa-distance=angular"])
def test_a_rotated_copy_is_found_in_many_dimensions(name):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5, 12, 30))
    assert similis.compare(X, on_units(CHANGES["rotation"], X, rng), name) < 1e-10
