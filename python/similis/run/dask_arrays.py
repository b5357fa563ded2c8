"""Dask arrays that are split by rows, reduced where their chunks lie."""

import itertools
import sys
from typing import Any

from similis import _core
from similis.inputs.adapter import as_matrix
from similis.inputs.input import Input
from similis.results.from_core import convert_scores
from similis.run.blocks import Block, assemble
from similis.run.job import Job, Outcome
from similis.run.options import make_options

_FAN_IN = 4


def _dask_array(given: Input) -> Any:
    """The Dask array that the input is, if it is one and is used as it lies."""
    library, data = sys.modules.get("dask.array"), getattr(given.source, "data", None)
    is_as_it_lies = given.is_whole and given.extra_axes == "flatten"
    return data if library and is_as_it_lies and isinstance(data, library.Array) else None


def can_reduce(job: Job) -> bool:
    if job.controls or any(_dask_array(given) is None for given in job.inputs):
        return False
    widest = max(given.shape[1] for given in job.inputs)
    fits = _core.Accumulator.bytes(widest, widest) < (
        job.options.limit or _core.default_memory_limit()
    )
    return (
        fits
        and not job.permutations
        and all(name != "all" and _core.can_accumulate(name) for name in job.measures)
    )


def _summarise(measures: list[str], x: Any, y: Any) -> _core.Accumulator:
    accumulator = _core.Accumulator(measures)
    accumulator.update(as_matrix(x, "X"), as_matrix(y, "Y"), make_options(1))
    return accumulator


def _merge(*parts: _core.Accumulator) -> _core.Accumulator:
    total = _core.Accumulator(parts[0].measures)  # a task must leave its arguments as they are
    for part in parts:
        total.merge(part, make_options(1))
    return total


def _finish(accumulator: _core.Accumulator, row: str, column: str) -> Outcome:
    return Outcome(*convert_scores(accumulator.scores(row, column, make_options(1))))


def reduce_grid(job: Job, client: Any) -> Outcome:
    from dask import delayed

    results = {}
    for (i, x), (j, y) in itertools.product(enumerate(job.rows), enumerate(job.columns)):
        if x.shape[0] != y.shape[0]:
            raise ValueError(
                f"the inputs need the same number of rows, but {x} has {x.shape[0]} and {y} "
                f"has {y.shape[0]}"
            )
        arrays = _dask_array(x), _dask_array(y)
        chunks = (
            a.rechunk((arrays[0].chunks[0], *a.shape[1:])).to_delayed().ravel() for a in arrays
        )
        parts = [delayed(_summarise)(job.measures, *pair) for pair in zip(*chunks, strict=True)]
        while len(parts) > 1:
            parts = [
                delayed(_merge)(*parts[k : k + _FAN_IN]) for k in range(0, len(parts), _FAN_IN)
            ]
        results[Block(i, j, 0)] = delayed(_finish)(parts[0], x.name, y.name)
    computed = delayed(list)(list(results.values())).compute(scheduler=client)
    return assemble(job, zip(results, computed, strict=True), mirror=False)
