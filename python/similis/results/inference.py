"""The outcomes of a permutation test and of an interval."""

import dataclasses

import numpy as np
from numpy.typing import NDArray

from similis.results.remarks import Remarked


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class PermutationTest(Remarked):
    """What `permutation_test` returns: a score beside the scores of shuffled samples.

    Attributes:
        measure: The canonical name of the measure.
        score: The score of the data as they are.
        p_value: (1 + the shuffles that are at least as close) / (1 + all shuffles). If `exact`,
            it is their plain share.
        calibrated: How far the score lies beyond `threshold`, or 0 if it does not. It is a share
            of the way from there to the best possible score. If the measure has no best score, it
            is in the measure's own unit.
        threshold: The score that must be beaten for significance at the level alpha.
        exact: Whether every possible order of the rows was taken.
        null: The score of each shuffle, which shows what chance gives.
        undefined: A `Remark` with the reason, if a score is NaN.
        cautions: A `Remark` for each reason why the result is easy to misread.

    Examples:
        >>> import numpy as np, similis
        >>> X, noise = np.random.default_rng(0).normal(size=(2, 50, 10))
        >>> test = similis.permutation_test(X, X + noise, permutations=199)
        >>> test.null.shape, test.p_value
        ((199,), 0.005)
        >>> round(float(test.null.mean()), 2), round(test.threshold, 2), round(test.score, 2)
        (0.16, 0.2, 0.61)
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
    """What `interval` returns: a score, or a difference of two, with its confidence interval.

    Attributes:
        measure: The canonical name of the measure.
        score: The score on all rows. With `versus`, it is X's score minus that of `versus`.
        low, high: The ends of the interval.
        level: Its confidence, such as 0.95.
        standard_error: The estimated standard deviation of `score` over new sets of samples.
        dropped: How many subsets had no score, and were left out.
        p_value: With `versus`, the one-sided p-value for "X is the closer one". Otherwise None.
        undefined: A `Remark` with the reason, if a score is NaN.
        cautions: A `Remark` for each reason why the result is easy to misread.

    Examples:
        Four times the samples give about half the error:

        >>> import numpy as np, similis
        >>> X, noise = np.random.default_rng(0).normal(size=(2, 400, 5))
        >>> few, many = (similis.interval(X[:n], (X + noise)[:n]) for n in (100, 400))
        >>> round(many.standard_error / few.standard_error, 1)
        0.5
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
    """What `closer` returns: the difference between two models' scores against a target.

    It has all the attributes of an `Interval`. Its `score` is A's closest score minus B's. So if A
    is closer, that is positive for a similarity and negative for a distance. Its `p_value` is for
    "A is closer" in both cases.

    Attributes:
        closest_a, closest_b: For each model, the name of its closest layer, the name of the
            target's layer that this is closest to, and their score.

    Examples:
        >>> import numpy as np, similis
        >>> target, noise = np.random.default_rng(0).normal(size=(2, 30, 4))
        >>> found = similis.closer({"far": noise, "near": target + noise}, noise, target)
        >>> found.closest_a[:2]
        ('near', 'target')
        >>> found.score == found.closest_a[2] - found.closest_b[2]
        True
    """

    closest_a: tuple[str, str, float]
    closest_b: tuple[str, str, float]
