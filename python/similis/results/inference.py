"""The outcomes of a permutation test and of an interval."""

import dataclasses

import numpy as np
from numpy.typing import NDArray

from similis.results.remarks import Remarked


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class PermutationTest(Remarked):
    """A score beside those of shuffled samples.

    Attributes:
        p_value: (1 + the draws that are as close) / (1 + the draws). If `exact`, their plain share.
        calibrated: How far the score lies beyond `threshold`, or 0. It is a share of the way to
            the best possible value if there is one, and otherwise in the measure's own unit.
        threshold: The critical value at level alpha.
        exact: Whether `null` holds every permutation that exists.
        undefined, cautions: As in `Scores`.
    """

    measure: str
    score: float
    p_value: float
    calibrated: float
    threshold: float
    exact: bool
    null: NDArray[np.float64] = dataclasses.field(repr=False)


@dataclasses.dataclass(frozen=True, repr=False)
class Interval(Remarked):
    """A score, or a difference of two, with its confidence interval.

    Attributes:
        dropped: The subsets on which there was no value.
        p_value: With `versus`, one-sided, for "X is closer to Y than `versus` is"; else None.
        undefined, cautions: As in `Scores`, for X and any `versus` against Y.
    """

    measure: str
    score: float
    low: float
    high: float
    level: float
    standard_error: float
    dropped: int
    p_value: float | None = None


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class Contrast(Interval):
    """What `closer` gives: A's closest score less B's, and the p-value for "A is closer".

    Attributes:
        closest_a, closest_b: Each model's closest layer, that of the target, and their score.

    Examples:
        >>> import numpy as np, similis
        >>> x, y = np.random.default_rng(0).normal(size=(2, 30, 4))
        >>> similis.closer({"far": y, "near": x + y}, y, x).closest_a[:2]
        ('near', 'target')
    """

    closest_a: tuple[str, str, float]
    closest_b: tuple[str, str, float]
