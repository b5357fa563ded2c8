"""Whether a score beats chance, and how far it could move with other samples."""

import dataclasses
import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis._compare import pair_job
from similis._layers import as_layer
from similis._options import Precision, Progress, Settings, check_count, reporter
from similis._warnings import UndefinedWarning, scores_from_core
from similis.grid.job import Job, checked_names
from similis.grid.run import run


@dataclasses.dataclass(frozen=True, eq=False)
class PermutationTest:
    """A score beside those of shuffled samples.

    Attributes:
        p_value: (1 + the draws that are as close) / (1 + the draws). If `exact`, their plain share.
        calibrated: How far the score lies beyond `threshold`, or 0. It is a share of the way to
            the best possible value if there is one, and otherwise in the measure's own unit.
        threshold: The critical value at level alpha.
        exact: Whether `null` holds every permutation that exists.
    """

    measure: str
    score: float
    p_value: float
    calibrated: float
    threshold: float
    exact: bool
    null: NDArray[np.float64] = dataclasses.field(repr=False)


@dataclasses.dataclass(frozen=True)
class Interval:
    """A score, or a difference of two, with its confidence interval.

    Attributes:
        dropped: The subsets on which there was no value.
    """

    measure: str
    score: float
    low: float
    high: float
    level: float
    standard_error: float
    dropped: int


def permutation_test(
    X: Any,
    Y: Any,
    measure: str = "cka",
    *,
    permutations: int = 999,
    seed: int = 0,
    alpha: float = 0.05,
    groups: Any = None,
    threads: int | None = None,
    precision: Precision = "auto",
    memory_limit: float | str | None = None,
    progress: Progress = None,
    client: Any = None,
) -> PermutationTest:
    """Test whether X and Y are closer than they are with the rows of Y shuffled.

    Args:
        permutations: If no more exist than this, all are taken.
        alpha: The level of `threshold` and `calibrated`.
        groups: A label for each row. Rows are shuffled only within their group.
        client: A dask.distributed client, whose workers then share the permutations.

    Raises:
        ValueError: The measure ignores how rows are paired, so the test would mean nothing.
    """
    count, seed = check_count(permutations, "permutations", 1), check_count(seed, "seed")
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must lie between 0 and 1, not {alpha}")
    job = pair_job(X, Y, measure, Settings(threads, precision, memory_limit), groups)
    (name,) = job.measures
    if reason := _core.why_untestable(name):
        raise ValueError(f"{name}: {reason}")
    with reporter(progress) as report:
        outcome = run(dataclasses.replace(job, permutations=count, seed=seed), report, client)
    scores, tally = outcome.deliver(), outcome.tally
    assert tally is not None
    assert scores.p_values is not None
    score, null = scores.values.item(), tally.extremes[0]
    threshold, calibrated = _core.calibrate(name, score, null, tally.exact, tally.rounding, alpha)
    return PermutationTest(
        name, score, scores.p_values.item(), calibrated, threshold, tally.exact, null
    )


def interval(
    X: Any,
    Y: Any,
    measure: str = "cka",
    *,
    versus: Any = None,
    level: float = 0.95,
    resamples: int = 200,
    seed: int = 0,
    groups: Any = None,
    threads: int | None = None,
    precision: Precision = "auto",
    memory_limit: float | str | None = None,
    progress: Progress = None,
) -> Interval:
    """A confidence interval for the score that this many samples give on average.

    It comes from subsets of four fifths of the rows, in which no row repeats. It removes no bias.

    Args:
        versus: A second model. The result is then for score(X, Y) − score(versus, Y).
        groups: A label for each row. Whole groups are drawn, for rows that are not independent.
    """
    draws = check_count(resamples, "resamples", 2), check_count(seed, "seed")
    (name,) = checked_names(measure)
    models = [as_layer("X", X)] + ([] if versus is None else [as_layer("versus", versus)])
    job = Job.of(
        models, [as_layer("Y", Y)], [name], Settings(threads, precision, memory_limit), groups, None
    )
    x, *rivals, y = job.open()
    with reporter(progress) as report:
        found = _core.interval(
            x, y, name, next(iter(rivals), None), *draws, level, job.settings.for_core(), report
        )
    scores_from_core(found.scores)
    if found.dropped and not math.isnan(found.score):
        message = f"{name} is undefined on {found.dropped} of {resamples} subsets of the rows"
        warnings.warn(message, UndefinedWarning, stacklevel=2)
    return Interval(
        name, found.score, found.low, found.high, level, found.standard_error, found.dropped
    )
