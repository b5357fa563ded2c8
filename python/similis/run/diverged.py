"""Layers that hold NaN or infinity, as after a training run has diverged."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from similis._core import RemarkKind
from similis.inputs.arrays import decoded
from similis.inputs.input import Input
from similis.inputs.pieces import MemoryShare, tiles
from similis.results.remarks import Cause, Reason
from similis.results.scores import Scores
from similis.run.job import Job, Outcome

Diverged = Literal["error", "nan"]


def check_diverged(diverged: Diverged) -> None:
    if diverged not in get_args(Diverged):
        raise ValueError(f"diverged must be one of {get_args(Diverged)}, not {diverged!r}")


def is_finite(matrix: NDArray[Any], piece: int) -> bool:
    return all(np.isfinite(decoded(matrix[tile])).all() for tile in tiles(matrix.shape, piece))


def diverged_causes(
    measures: Sequence[str], rows: Mapping[str, bool], columns: Mapping[str, bool]
) -> list[Cause]:
    """Each side says of its layers whether they have diverged."""
    cells = np.arange(len(rows) * len(columns), dtype=np.uint32).reshape(len(rows), -1)
    found: dict[str, NDArray[np.bool_]] = {}
    for side, axis in ((rows, 0), (columns, 1)):
        for k, name in enumerate(side):
            if side[name]:
                found.setdefault(name, np.zeros(cells.shape, bool)).swapaxes(0, axis)[k] = True
    causes, said = [], np.zeros(cells.shape, bool)
    for name, own in found.items():
        text = f"input '{name}' has diverged: it holds NaN or infinity"
        if (new := cells[own & ~said]).size:
            causes += [Cause(m, Reason.of(text, RemarkKind.undefined), new) for m in measures]
        said |= own
    return causes


def _has_diverged(given: Input, memory_limit: int) -> bool:
    share = MemoryShare.under(memory_limit)
    return not is_finite(given.read(share), share.piece)


def around_diverged(job: Job, score: Callable[[Job], Outcome]) -> Outcome:
    """Scores the other layers, and leaves NaN in the rows and columns of those that diverged."""
    distinct = {given.identity: given for given in job.inputs}
    bad = {key: _has_diverged(given, job.options.limit) for key, given in distinct.items()}
    if not any(bad.values()):
        return score(job)
    down, across = (
        [k for k, given in enumerate(side) if not bad[given.identity]]
        for side in (job.rows, job.columns)
    )
    rows, columns = (
        {given.name: bad[given.identity] for given in side} for side in (job.rows, job.columns)
    )
    if not (down and across):
        if "all" in job.measures:
            raise ValueError("every layer of one side has diverged, so there is nothing to score")
        measures = list(dict.fromkeys(job.measures))
        values = np.full((len(measures), len(rows), len(columns)), np.nan)
        scores = Scores(values, measures, list(rows), list(columns))
        return Outcome(scores, diverged_causes(measures, rows, columns))
    kept = {"rows": [job.rows[k] for k in down], "columns": [job.columns[k] for k in across]}
    part, causes, _ = score(dataclasses.replace(job, **kept))  # type: ignore[arg-type]
    cells = np.add.outer(np.multiply(down, len(columns)), across).ravel().astype(np.uint32)
    arrays: dict[str, Any] = {}
    for name, array in vars(part).items():
        if isinstance(array, np.ndarray):
            arrays[name] = np.full((len(array), len(rows), len(columns)), np.nan)
            arrays[name].reshape(len(array), -1)[:, cells] = array.reshape(len(array), -1)
    return Outcome(
        dataclasses.replace(part, rows=list(rows), columns=list(columns), **arrays),
        [cause._replace(cells=cells[cause.cells]) for cause in causes]
        + diverged_causes(part.measures, rows, columns),
    )
