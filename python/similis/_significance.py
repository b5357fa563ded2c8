"""The p-values of a grid."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis._scores import Remark, Scores


class Tally(NamedTuple):
    """What the permutations of a grid leave; see NullTally in the C++ interface."""

    reached: NDArray[np.float64]
    defined: NDArray[np.float64]
    extremes: NDArray[np.float64]
    exact: bool
    rounding: float


def add_p_values(scores: Scores, tally: Tally) -> None:
    reached, defined, extremes = (array.ravel() for array in tally[:3])
    found = _core.p_values(
        scores.measures, scores.values.ravel(), reached, defined, extremes, *tally[3:]
    )
    scores.p_values, scores.corrected_p_values = (p.reshape(scores.values.shape) for p in found)
    scores.permutations = tally.extremes.shape[1]
    for name, values in zip(scores.measures, scores.values, strict=True):
        if reason := _core.why_untestable(name):
            cells = np.argwhere(~np.isnan(values))
            scores.cautions += [
                Remark(name, scores.rows[i], scores.columns[j], reason) for i, j in cells
            ]
