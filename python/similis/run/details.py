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
    """Score a pair as `compare` does, and keep what the measure found on the way.

    Under a name with `reverse`, the parts speak of X and Y after the swap.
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
