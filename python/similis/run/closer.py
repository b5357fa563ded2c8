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
    """Test whether A is closer to a target than B is.

    Both are scored on the same subsets of the rows, as in `interval`. Of several layers the
    closest counts, and the p-value allows for that choice.

    Args:
        a, b, target: Each is one input, or layers as `pairwise` takes them.
        measure, level, resamples, seed, controls, groups: As in `interval`, as are the others.

    Returns:
        A's closest score less B's, with its interval and the one-sided p-value.

    Raises:
        ValueError: The name or an input is invalid, or there are fewer than 5 rows or groups.

    Examples:
        >>> import numpy as np, similis
        >>> target, noise = np.random.default_rng(0).normal(size=(2, 100, 5))
        >>> similis.closer(target + noise / 2, target + 2 * noise, target).p_value < 0.001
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
