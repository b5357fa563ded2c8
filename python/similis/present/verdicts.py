"""Which of an evaluation's tests pass, once they are corrected for their number."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.present.pair_marks import Mask, Outcomes
from similis.rsa.inference import Result

CORRECTION_NAMES = {"none": "uncorrected", "fdr": "FDR", "bonferroni": "Bonferroni"}


class Verdicts(NamedTuple):
    """In the order of the bars. None stands for tests that the evaluation does not have."""

    above_zero: Mask | None
    below_ceiling: Mask | None
    pairs: Outcomes | None


def closeness(result: Result) -> int:
    """1 if higher scores are closer, and -1 if lower ones are."""
    try:
        return 1 if _core.describe_method(result.method).direction == "higher" else -1
    except ValueError:  # scores from elsewhere may have any method; the axis says how they are read
        return 1


def corrected(p_values: Any, correction: str) -> NDArray[np.float64]:
    if correction not in CORRECTION_NAMES:
        raise ValueError(f"the correction is 'fdr', 'bonferroni' or 'none', not {correction!r}")
    values = np.ascontiguousarray(p_values, dtype=np.float64)
    return _core.correct_p_values(values, _core.Correction[correction])


def judge(
    result: Result,
    order: NDArray[np.intp],
    test_type: str,
    alpha: float,
    model_correction: str,
    pair_correction: str,
) -> Verdicts:
    """Some tests are two-sided, so a mark also needs the score to be on the side it claims."""
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must lie between 0 and 1, not {alpha}")
    pairwise, zero, noise = result.test_all(test_type)
    sign = closeness(result)
    merits = sign * result.get_means()[order]

    def passing(p_values: Any, side: Mask) -> Mask | None:
        levels = corrected(p_values, model_correction)[order]
        return None if np.isnan(levels).all() else (levels <= alpha) & side

    upper = np.triu_indices(len(order), 1)
    levels = np.full((len(order),) * 2, np.nan)
    levels[upper] = levels.T[upper] = corrected(
        pairwise[np.ix_(order, order)][upper], pair_correction
    )
    differ = levels <= alpha
    pairs = Outcomes(differ, levels > alpha, differ & (merits[:, None] > merits))
    return Verdicts(
        passing(zero, merits > 0) if sign > 0 else None,  # any distance is above 0
        passing(noise, merits < sign * result.get_mean_ceiling()[0]),
        None if np.isnan(levels).all() else pairs,
    )
