"""Whether a score beats chance, and how far it could move with other samples."""

import dataclasses
import math
from typing import Any

from similis import _core
from similis.inputs.adapter import as_input
from similis.inputs.controls import as_controls
from similis.results.from_core import attach_remarks, scores_from_core
from similis.results.inference import Interval, PermutationTest
from similis.results.remarks import Remark
from similis.results.warnings import UndefinedWarning, warn
from similis.run.compare import pair_job
from similis.run.dispatch import run
from similis.run.job import Job, checked_name
from similis.run.options import Precision, Progress, RunOptions, check_count, reporter


def permutation_test(
    X: Any,
    Y: Any,
    measure: str = "cka",
    *,
    permutations: int = 999,
    seed: int = 0,
    alpha: float = 0.05,
    controls: Any = None,
    groups: Any = None,
    threads: int | None = None,
    precision: Precision = "auto",
    memory_limit: float | str | None = None,
    progress: Progress = None,
    client: Any = None,
) -> PermutationTest:
    """Test whether X and Y are closer than they are with the rows of Y shuffled.

    A measure of repeats has whole stimuli shuffled.

    Args:
        permutations: If no more exist than this, all are taken.
        alpha: The level of `threshold` and `calibrated`.
        controls: As in `compare`. The test then asks whether X adds anything to them, and shuffles
            only what they leave of Y.
        groups: A label for each row. Rows are shuffled only within their group.
        client: A dask.distributed client, whose workers then share the permutations.

    Raises:
        ValueError: The measure ignores how rows are paired, so the test would mean nothing.
    """
    count, seed = check_count(permutations, "permutations", 1), check_count(seed, "seed")
    options = RunOptions(threads, precision, memory_limit)
    job = pair_job(X, Y, measure, options, groups, controls=controls)
    (name,) = job.measures
    _core.check_pair_test(name, alpha)
    with reporter(progress) as report:
        outcome = run(dataclasses.replace(job, permutations=count, seed=seed), report, client)
    scores = attach_remarks(outcome.scores, outcome.causes)
    assert outcome.tally is not None
    score = scores.values.item()
    test = _core.conclude_pair(name, score, outcome.tally, alpha)
    return PermutationTest(
        name,
        score,
        test.p_value,
        test.calibrated,
        test.threshold,
        test.exact,
        test.null(),
        undefined=scores.undefined,
        cautions=scores.cautions,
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
    controls: Any = None,
    groups: Any = None,
    threads: int | None = None,
    precision: Precision = "auto",
    memory_limit: float | str | None = None,
    progress: Progress = None,
) -> Interval:
    """A confidence interval for the score that this many samples give on average.

    It comes from subsets of four fifths of the rows, in which no row repeats. It removes no bias.
    A measure of repeats or time has whole stimuli or trials drawn.

    Args:
        versus: A second model. The result is then for score(X, Y) − score(versus, Y), with a
            caution if shuffled rows would give much of that difference too.
        controls: As in `compare`.
        groups: A label for each row. Whole groups are drawn, for rows that are not independent.
    """
    draws = check_count(resamples, "resamples", 2), check_count(seed, "seed")
    name = checked_name(measure)
    models = [as_input(X, "X")] + ([] if versus is None else [as_input(versus, "versus")])
    options = RunOptions(threads, precision, memory_limit)
    job = Job.of(models, [as_input(Y, "Y")], [name], options, groups, None, as_controls(controls))
    x, *rivals, y = job.open()
    with reporter(progress) as report:
        found = _core.interval(
            x, y, name, next(iter(rivals), None), *draws, level, job.core_options(), report
        )
    scores = scores_from_core(found.scores)
    if found.dropped and not math.isnan(found.score):
        message = f"{name} is undefined on {found.dropped} of {resamples} subsets of the rows"
        warn(message, UndefinedWarning)
        scores.cautions.append(Remark(name, "X", "Y", message))
    return Interval(
        name,
        found.score,
        found.low,
        found.high,
        level,
        found.standard_error,
        found.dropped,
        None if versus is None else found.p_value,
        undefined=scores.undefined,
        cautions=scores.cautions,
    )
