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
    r"""Test whether X and Y are closer than chance would make them.

    Unrelated data seldom score 0, so a score alone proves little. This test shuffles the rows of Y,
    which breaks their pairing with those of X, and scores the pair again. If b of K shuffles come
    out at least as close as the real score, the one-sided p-value is

    .. math:: p = \frac{1 + b}{1 + K}.

    A measure of repeats has whole stimuli shuffled.

    Args:
        X, Y: Arrays, tensors, data frames or `Representation` objects, with a row for each
            sample, as `compare` takes them.
        measure: The name of a similarity or a distance.
        permutations: The number of shuffles, K. If no more orders of the rows exist than this,
            each is taken once, and p is the plain share of them that are as close.
        seed: Fixes the shuffles, so that a call can be repeated.
        alpha: The significance level for the result's `threshold` and `calibrated`.
        controls: For `partial_rsa` and `regression_rsa`, a list or dict of further models. The
            test then asks whether X adds anything to them, and shuffles only what they leave of Y.
        groups: A label for each row, such as its run. Rows are shuffled only within their group.
        threads: The most threads to use. The default is SIMILIS_NUM_THREADS, else
            OMP_NUM_THREADS, else all usable cores.
        precision: With "auto", float32 and narrower inputs are multiplied in float32 where the
            score stays within 1e-5. "float64" forbids that.
        memory_limit: The most memory to use beyond the inputs, in bytes or as a size such as
            "2GB". The default is half of what is available.
        progress: True for a bar, or a function that gets the share done, from 0 to 1.
        client: A dask.distributed client, whose workers then share the shuffles.

    Returns:
        A `PermutationTest`, with the score, the p-value and the scores of the shuffles.

    Raises:
        ValueError: The name, a keyword or an input is invalid, or the measure has no such test.
            One that ignores how the rows are paired, such as `imd`, has none.
        MemoryLimitError: The measure cannot be computed within `memory_limit`.

    Warns:
        UndefinedWarning: A score is NaN, as for an input whose rows are all equal.
        TrivialScoreWarning: Any data of these shapes would give a score.
        InputWarning: Rows were reordered or left out, or a column was taken as labels.

    Examples:
        With many features, unrelated inputs get a high CKA. The test is not fooled:

        >>> import numpy as np, similis
        >>> X, noise = np.random.default_rng(0).normal(size=(2, 40, 300))
        >>> test = similis.permutation_test(X, noise, "cka")
        >>> round(test.score, 2), test.p_value > 0.05
        (0.88, True)
        >>> similis.permutation_test(X, X + noise, "cka").p_value
        0.001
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
    r"""Give a score its confidence interval, to show how far it could move with other samples.

    The pair is scored again on random subsets of four fifths of the rows, in which no row repeats.
    If a subset has m of the n rows, and the subsets' scores have the variance v, the standard error
    is that of the delete-d jackknife:

    .. math:: \mathrm{SE} = \sqrt{\frac{m}{n - m} \, v}.

    The interval is the score ± SE times a quantile of Student's t, cut off at the measure's range.
    It covers the score that n samples give on average, so it removes no bias. It is unreliable near
    chance and near the ends of the range. A measure of repeats or time has whole stimuli or trials
    drawn.

    Args:
        X, Y: Arrays, tensors, data frames or `Representation` objects, with a row for each
            sample, as `compare` takes them.
        measure: The name of a measure.
        versus: A second model, to set against X. The result is then for the difference
            score(X, Y) − score(versus, Y). It has a p-value for "X is the closer one", and a
            caution if shuffled rows would give much of that difference too.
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
        An `Interval`, with the score on all rows, the interval's ends and the standard error.

    Raises:
        ValueError: The name, a keyword or an input is invalid, the inputs differ in their numbers
            of rows, or there are fewer than 5 rows or groups.
        MemoryLimitError: The measure cannot be computed within `memory_limit`.

    Warns:
        UndefinedWarning: The score is NaN on all rows, or on some subsets, which are left out.
        TrivialScoreWarning: Any data of these shapes would give a score.
        InputWarning: Rows were reordered or left out, or a column was taken as labels.

    Examples:
        >>> import numpy as np, similis
        >>> brain, noise, more = np.random.default_rng(0).normal(size=(3, 100, 10))
        >>> found = similis.interval(brain + noise, brain, "cka-hsic=song")
        >>> round(found.low, 2), round(found.score, 2), round(found.high, 2)
        (0.45, 0.51, 0.57)

        The interval of its lead over a noisier model lies above 0:

        >>> similis.interval(brain + noise, brain, "cka-hsic=song", versus=brain + 3 * more).low > 0
        True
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
