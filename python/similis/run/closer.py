"""Which of two models is closer to a target."""

import math
from typing import Any

from similis import _core
from similis.inputs.adapter import as_inputs
from similis.inputs.controls import as_controls
from similis.inputs.input import Input
from similis.results.from_core import scores_from_core
from similis.results.inference import Contrast
from similis.results.remarks import Remark
from similis.run.job import Job, checked_name
from similis.run.options import Precision, Progress, RunOptions, check_count, reporter


def _layers(given: Any, name: str) -> list[Input]:
    """An array is one layer, whatever its axes."""
    return as_inputs({name: given} if hasattr(given, "shape") else given)


def closer(
    a: Any,
    b: Any,
    target: Any,
    measure: str = "cka",
    *,
    level: float = 0.95,
    resamples: int = 200,
    seed: int = 0,
    controls: Any = None,
    groups: Any = None,
    threads: int | None = None,
    precision: Precision = "auto",
    memory_limit: float | str | None = None,
    progress: Progress = None,
) -> Contrast:
    """Test whether model A is closer to a target than model B is.

    Both models are scored on the same random subsets of the rows, as in `interval`, and their
    difference gets a t-test. That is more sensitive than asking whether two intervals overlap.

    If a model has several layers, its closest one counts. The p-value allows for that choice, and
    the interval does not. The finding holds for other samples like these. It says nothing of other
    training runs or subjects.

    Args:
        a, b: The two models. Each is one input, or a dict or list of layers as `pairwise` takes.
        target: What they should resemble, such as a brain area. It may have several layers too.
        measure: The name of a similarity or a distance.
        level: The confidence of the interval, between 0 and 1.
        resamples: How many subsets to draw. Each costs about as much as scoring once.
        seed: Fixes the subsets, so that a call can be repeated.
        controls: For `partial_rsa` and `regression_rsa`, a list or dict of further models of the
            same samples. Each is an input, a `Precomputed` RDM, or `RDMs`.
        groups: A label for each row, such as its subject. Whole groups are then drawn. Give it
            whenever rows are not independent, or the interval may be too narrow.
        threads: The most threads to use. The default is SIMILIS_NUM_THREADS, else
            OMP_NUM_THREADS, else all usable cores.
        precision: With "auto", float32 and narrower inputs are multiplied in float32 where the
            score stays within 1e-5. "float64" forbids that.
        memory_limit: The most memory to use beyond the inputs, in bytes or as a size such as
            "2GB". The default is half of what is available.
        progress: True for a bar, or a function that gets the share done, from 0 to 1.

    Returns:
        A `Contrast`: A's closest score minus B's, with its interval and the one-sided p-value.
        That is small if A is closer, whichever way the measure's numbers point.

    Raises:
        ValueError: The name, a keyword or an input is invalid, the inputs differ in their numbers
            of rows, or there are fewer than 5 rows or groups.
        MemoryLimitError: The measure cannot be computed within `memory_limit`.

    Warns:
        UndefinedWarning: A score is NaN, as for an input whose rows are all equal.
        TrivialScoreWarning: Any data of these shapes would give a score.
        InputWarning: Rows were reordered or left out, or a column was taken as labels.

    Examples:
        >>> import numpy as np, similis
        >>> target, noise = np.random.default_rng(0).normal(size=(2, 100, 5))
        >>> good, poor = target + noise / 2, target + 2 * noise
        >>> found = similis.closer(good, poor, target)
        >>> round(found.score, 2), found.p_value < 0.001
        (0.57, True)

        A large p-value does not say that two models are equal. Here B is the closer one:

        >>> similis.closer(poor, good, target).p_value > 0.999
        True
    """
    draws = check_count(resamples, "resamples", 2), check_count(seed, "seed"), level
    name = checked_name(measure)
    ours, theirs = _layers(a, "A"), _layers(b, "B")
    options = RunOptions(threads, precision, memory_limit)
    targets = _layers(target, "target")
    job = Job.of(ours + theirs, targets, [name], options, groups, controls=as_controls(controls))
    rows, columns = job.sides()
    with reporter(progress) as report:
        sides = rows[: len(ours)], rows[len(ours) :], columns
        found = _core.closer(*sides, name, *draws, job.core_options(), report)
    scores = scores_from_core(found.scores)
    first, second = (
        (scores.rows[cell // len(columns)], scores.columns[cell % len(columns)])
        for cell in (found.first_cell, found.second_cell)
    )
    if found.dropped and not math.isnan(found.score):
        message = f"{found.dropped} of {resamples} subsets of the rows have no score"
        scores.cautions.append(Remark(name, *first, message))
    return Contrast(
        name,
        found.score,
        found.low,
        found.high,
        level,
        found.standard_error,
        found.dropped,
        found.p_value,
        closest_a=(*first, float(scores.values.flat[found.first_cell])),
        closest_b=(*second, float(scores.values.flat[found.second_cell])),
        undefined=scores.undefined,
        cautions=scores.cautions,
    )
