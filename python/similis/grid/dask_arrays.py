"""Dask arrays that are split by rows, reduced where their chunks lie."""

import itertools
import sys
from typing import Any

from similis import _core
from similis._arrays import as_matrix
from similis._options import make_options
from similis._warnings import convert_scores
from similis.grid.blocks import Block, assemble
from similis.grid.job import Job, Outcome

_FAN_IN = 4


def can_reduce(job: Job) -> bool:
    dask_array = sys.modules.get("dask.array")
    layers = job.rows + job.columns
    if dask_array is None or not all(
        isinstance(k.data, dask_array.Array) and k.rows is None and k.columns is None
        for k in layers
    ):
        return False
    widest = max(layer.shape[1] for layer in layers)
    fits = _core.Accumulator.bytes(widest, widest) < (
        job.settings.limit or _core.default_memory_limit()
    )
    return (
        fits
        and not job.permutations
        and all(name != "all" and _core.can_accumulate(name) for name in job.measures)
    )


def _summarise(measures: list[str], x: Any, y: Any) -> _core.Accumulator:
    accumulator = _core.Accumulator(measures)
    accumulator.update(as_matrix(x, "X").decoded(), as_matrix(y, "Y").decoded(), make_options(1))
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
        chunks = (
            a.rechunk((x.data.chunks[0], *a.shape[1:])).to_delayed().ravel()
            for a in (x.data, y.data)
        )
        parts = [delayed(_summarise)(job.measures, *pair) for pair in zip(*chunks, strict=True)]
        while len(parts) > 1:
            parts = [
                delayed(_merge)(*parts[k : k + _FAN_IN]) for k in range(0, len(parts), _FAN_IN)
            ]
        results[Block(i, j, 0)] = delayed(_finish)(parts[0], x.label, y.label)
    computed = delayed(list)(list(results.values())).compute(scheduler=client)
    return assemble(job, zip(results, computed, strict=True), mirror=False)
