"""The core's steps of a permutation test, as blocks, checkpoints and workers use them."""

import pickle

import numpy as np
import pytest

import similis
from similis import _core

X, Y, Z = np.random.default_rng(0).normal(size=(3, 20, 4))
OPTIONS = _core.Options(1, _core.Precision.auto, 0, _core.Route.auto)
UNTESTABLE = "concentricity_difference"


def tally(rows, columns, measures, part=(0, 1)):
    observed = similis.pairwise(rows, columns, measures).values
    sides = (
        [(str(k), _core.Input(x, _core.Kind.features, False, False)) for k, x in enumerate(side)]
        for side in (rows, columns)
    )
    return _core.tally_permutations(*sides, measures, observed, 30, 0, part, OPTIONS, None)


def test_pickled_pieces_join_into_the_test_of_the_grid():
    measures = ["cka", UNTESTABLE]
    whole = _core.NullTally()
    for column, layer in enumerate((Y, Z)):
        for share in range(3):
            piece = pickle.loads(pickle.dumps(tally([X], [layer], measures, (share, 3))))
            whole.join(piece, measures, grid=(1, 2), block=(1, 1), at=(0, column))
    expected = similis.pairwise([X], [Y, Z], measures, permutations=30)
    test = _core.conclude_grid(measures, expected.values, whole)
    np.testing.assert_array_equal(test.p_values, expected.p_values)
    np.testing.assert_array_equal(test.corrected_p_values, expected.corrected_p_values)
    assert test.permutations == 30
    assert [(c.measure, c.cells.tolist(), c.kind) for c in test.causes] == [
        (1, [0, 1], _core.RemarkKind.untestable)
    ]


def test_a_pair_is_concluded_from_stored_arrays():
    found = tally([X], [X + Y], ["cka"])
    stored = _core.NullTally(
        found.reached(), found.defined(), found.extremes(), found.exact, found.rounding
    )
    score = similis.compare(X, X + Y)
    test = _core.conclude_pair("cka", score, stored, 0.1)
    threshold = np.sort([*test.null(), score])[27]
    assert (test.p_value, test.threshold, test.exact) == (1 / 31, threshold, False)
    assert test.calibrated == pytest.approx((score - threshold) / (1 - threshold))


def test_a_meaningless_test_is_refused():
    with pytest.raises(ValueError, match="alpha must lie between 0 and 1, not 1"):
        _core.check_pair_test("cka", 1)
    with pytest.raises(ValueError, match="means nothing"):
        _core.check_pair_test(UNTESTABLE, 0.05)
    with pytest.raises(ValueError, match="not that of these scores"):
        _core.conclude_pair("cka", 0.5, _core.NullTally(), 0.05)
