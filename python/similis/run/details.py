"""Scoring a pair, and keeping what the measure found on the way."""

from typing import Any

import numpy as np

from similis import _core
from similis.inputs.alignment import DropMissing
from similis.results.details import Details
from similis.results.from_core import scores_from_core
from similis.run.compare import pair_job
from similis.run.options import Precision, RunOptions


def details(
    X: Any,
    Y: Any,
    measure: str,
    *,
    controls: Any = None,
    groups: Any = None,
    drop_missing: DropMissing = None,
    threads: int | None = None,
    precision: Precision = "auto",
    memory_limit: float | str | None = None,
) -> Details:
    """Score a pair, and keep what the measure found on the way.

    A score is one number, but many measures find more: the canonical correlations of `cca`, the
    rotation of `procrustes`, or how well `ridge` predicts each column of Y. Print the result to see
    which parts a measure has. Some, such as plain `cka`, have none.

    Args:
        X, Y: Arrays, tensors, data frames or `Representation` objects, with a row for each
            sample, as `compare` takes them.
        measure: The name of a measure. If it has the token `reverse`, which swaps X and Y, the
            parts speak of them after the swap.
        controls: For `partial_rsa` and `regression_rsa`, a list or dict of further models of the
            same samples. Each is an input, a `Precomputed` RDM, or `RDMs`.
        groups: A label for each row, such as its run, or the name of X's column that has them.
            A cross-validated measure then never trains and tests on rows of one group.
        drop_missing: "samples" leaves out the rows that hold NaN, or whose label some input lacks.
            "features" leaves out the columns that hold NaN. By default these are errors.
        threads: The most threads to use. The default is SIMILIS_NUM_THREADS, else
            OMP_NUM_THREADS, else all usable cores.
        precision: With "auto", float32 and narrower inputs are multiplied in float32 where the
            score stays within 1e-5. "float64" forbids that.
        memory_limit: The most memory to use beyond the inputs, in bytes or as a size such as
            "2GB". The default is half of what is available.

    Returns:
        The `Details`: the score that `compare` gives, and its parts as arrays.

    Raises:
        ValueError: The name or a keyword is wrong, or the measure cannot take an input.
        MemoryLimitError: The measure cannot be computed within `memory_limit`.

    Warns:
        UndefinedWarning: A score is NaN, as for an input whose rows are all equal.
        TrivialScoreWarning: Any data of these shapes would give a score.
        InputWarning: Rows were reordered or left out, or a column was taken as labels.

    Examples:
        X and Y share two of their four directions, which the mean correlation does not show:

        >>> import numpy as np, similis
        >>> data = np.random.default_rng(0).normal(size=(500, 6))
        >>> found = similis.details(data[:, :4], data[:, 2:], "cca")
        >>> round(found.score, 1), found.correlations.round(1)
        (0.5, array([1. , 1. , 0.1, 0. ]))
    """
    options = RunOptions(threads, precision, memory_limit)
    job = pair_job(X, Y, measure, options, groups, drop_missing, controls)
    x, y = job.open()
    result = _core.details(x, y, job.measures[0], job.core_options())
    scores = scores_from_core(result.scores)
    parts = result.parts
    return Details(
        scores.measures[0],
        scores.values.item(),
        {
            part.name: part.values().astype(np.intp) if part.integers else part.values()
            for part in parts
        },
        {part.name: part.meaning for part in parts},
        undefined=scores.undefined,
        cautions=scores.cautions,
    )
