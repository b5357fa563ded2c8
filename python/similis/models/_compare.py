"""Comparing two models as they run."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from similis import _core
from similis.inputs.adapter import as_inputs
from similis.inputs.pieces import MemoryShare
from similis.models._capture import Layers, Recorder, Rows, Store, as_batches
from similis.models._pooling import Pool
from similis.results.from_core import convert_scores
from similis.results.scores import Scores
from similis.run.blocks import Block, assemble
from similis.run.compare import pairwise
from similis.run.job import Job, Outcome, checked_names
from similis.run.options import RunOptions

# Until the rows are this many times the widths, keeping them is the smaller and the faster way.
_ROWS_PER_WIDTH = 8


def _worth_accumulating(a: Rows, b: Rows, count: int, limit: int) -> bool:
    widths = list(
        itertools.product(*([rows.shape[1] for rows in side.values()] for side in (a, b)))
    )
    fits = (
        sum(itertools.starmap(_core.Accumulator.bytes, widths))
        < (limit or _core.default_memory_limit()) / 2
    )
    return fits and count > _ROWS_PER_WIDTH * max(map(sum, widths))


def _accumulate(
    first: tuple[Rows, Rows],
    rest: Iterator[tuple[Rows, Rows]],
    measures: list[str],
    running: RunOptions,
) -> Scores:
    job = Job(as_inputs(first[0]), as_inputs(first[1]), measures, running)
    options = running.for_core()
    cells = {
        (Block(i, j, 0), x, y): _core.Accumulator(measures)
        for (i, x), (j, y) in itertools.product(*map(enumerate, first))
    }
    for a, b in itertools.chain([first], rest):
        for (_, x, y), accumulator in cells.items():
            accumulator.update(a[x], b[y], options)
    outcomes = (
        (block, Outcome(*convert_scores(accumulator.scores(x, y, options))))
        for (block, x, y), accumulator in cells.items()
    )
    return assemble(job, outcomes, mirror=False).deliver()


def compare(
    model_a: Any,
    model_b: Any,
    batches: Any,
    measures: str | Iterable[str] = "cka",
    *,
    layers: Layers = None,
    layers_a: Layers = None,
    layers_b: Layers = None,
    batches_b: Any = None,
    pool: Pool | None = None,
    feature_axis: int | None = None,
    threads: int | None = None,
    memory_limit: float | str | None = None,
    **settings: Any,
) -> Scores:
    """Score the layers of one model against those of another, in one pass over the batches.

    Many samples go through accumulators if the measures allow that and those fit. Otherwise the
    activations are kept, on disk if need be. The arguments are those of `capture` and `pairwise`.

    Args:
        layers, layers_a, layers_b: Those of both models, or of one.
        batches_b: The same samples in the same order, if the second model needs them in another
            form. Otherwise both get each batch, so a loader may shuffle.
    """
    names, running = checked_names(measures), RunOptions(threads, memory_limit=memory_limit)
    recorders = [
        Recorder(model, layers if own is None else own, pool, feature_axis)
        for model, own in ((model_a, layers_a), (model_b, layers_b))
    ]
    pairs = (
        ((batch, batch) for batch in as_batches(batches))
        if batches_b is None
        else zip(as_batches(batches), as_batches(batches_b), strict=True)
    )
    recorded = ((recorders[0].run(a), recorders[1].run(b)) for a, b in pairs)
    share = MemoryShare.under(running.limit)
    stores = [Store(recorder.names, share) for recorder in recorders]
    can_accumulate = not settings and all(
        name != "all" and _core.can_accumulate(name) for name in names
    )
    for a, b in recorded:
        stores[0].append(a)
        stores[1].append(b)
        if can_accumulate and _worth_accumulating(a, b, stores[0].count, running.limit):
            return _accumulate((stores[0].finish(), stores[1].finish()), recorded, names, running)
    return pairwise(
        stores[0].finish(),
        stores[1].finish(),
        names,
        threads=threads,
        memory_limit=memory_limit,
        **settings,
    )
