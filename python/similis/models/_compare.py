"""Comparing two models as they run."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from similis import _core
from similis.inputs.pieces import MemoryShare
from similis.models._batches import as_batch
from similis.models._layers import Layers
from similis.models._loaders import (
    as_batches,
    check_vocabularies,
    count_of,
    in_stored_order,
    paired,
    with_progress,
)
from similis.models._pooling import FeatureAxis, Pool, Pooling
from similis.models._recorder import Recorded, Recorder, rows_of
from similis.models._store import Store
from similis.results.scores import Scores
from similis.run.accumulator import Accumulator
from similis.run.compare import pairwise
from similis.run.diverged import Diverged, check_diverged
from similis.run.job import checked_names
from similis.run.options import Progress, RunOptions, check_count, reporter

# Until the rows are this many times the widths, keeping them is the smaller and the faster way.
_ROWS_PER_WIDTH = 8


def _worth_accumulating(recorders: list[Recorder], latest: list[Recorded], limit: int) -> bool:
    if any(recorder.may_widen(name) for recorder in recorders for name in recorder.pools):
        return False
    if any(places is not None for side in latest for _, places in side.values()):
        return False  # tokens and words have labels and groups
    widths = list(itertools.product(*([x.shape[1] for x, _ in side.values()] for side in latest)))
    if recorders[0].samples <= _ROWS_PER_WIDTH * max(map(sum, widths)):
        return False
    size = sum(itertools.starmap(_core.Accumulator.bytes, widths))
    return size < (limit or _core.default_memory_limit()) / 2


def _run_both(
    recorders: list[Recorder], pairs: Iterable[tuple[Any, Any]], is_shared: bool
) -> Iterator[list[Recorded]]:
    for number, given in enumerate(pairs):
        batches = [as_batch(batch, r.network) for batch, r in zip(given, recorders, strict=True)]
        if number == 0 and is_shared and batches[0].has_tokens:
            check_vocabularies(recorders[0].network, recorders[1].network)
        yield [recorder.run(batch) for recorder, batch in zip(recorders, batches, strict=True)]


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
    pool_a: Pool | None = None,
    pool_b: Pool | None = None,
    special_tokens: bool = True,
    feature_axis: FeatureAxis = None,
    diverged: Diverged = "error",
    threads: int | None = None,
    memory_limit: float | str | None = None,
    progress: Progress = None,
    **settings: Any,
) -> Scores:
    """Score the layers of one PyTorch model against those of another, in one pass over the data.

    The scores are those of `capture` for each model followed by `similis.pairwise`. With many
    samples, running sums take the place of the activations, if the measures allow that and no
    `settings` are given. Otherwise the activations are kept, on disk if need be.

    Args:
        model_a, model_b: Each a `torch.nn.Module`. It runs on the device that it is on.
        batches: A data loader, a list of batches or one tensor, as `capture` takes them.
        measures: One name or several.
        layers: One or more names from `list_layers`, or globs such as "h.*". The default is every
            block of every stage, and the normalisation after the last.
        layers_a, layers_b: The layers of one model, in place of `layers`.
        batches_b: The same samples in the same order, if the second model needs them in another
            form, such as its own tokenizer's ids. Otherwise both get each batch.
        pool: How a layer's positions (tokens, or places in an image) become rows: "flatten",
            "mean", "first" or "last"; "tokens" or "words", which make each of them a row; a
            function of the output, and of its mask if it takes two arguments; or a dict of these
            by layer. Padding never counts. The default is "mean" if the batch has a mask, and
            "flatten" if not.
        pool_a, pool_b: The pooling of one model, in place of `pool`.
        special_tokens: Whether tokens such as [CLS], or a vision transformer's class token, count.
        feature_axis: The axis of a layer's output that pooling keeps, or a dict by layer. By
            default a few trial passes find it.
        diverged: What a layer that holds NaN or infinity gives: an "error", or "nan" in its cells.
        threads: The most threads that compute the scores. The default is all usable cores.
        memory_limit: In bytes, or a text such as "2GB". Beyond a part of it, rows go to scratch
            files.
        progress: True for a bar, or a function that gets the share done.
        **settings: Further keywords of `similis.pairwise`, such as `permutations` or `groups`.
            `device` says where the scores are computed, and moves no model.

    Returns:
        The `Scores`, with a row for each layer of the first model and a column for each of the
        second.

    Raises:
        ValueError: A measure's name is invalid, or `capture` would refuse a layer or a batch. The
            two sets of batches differ in size or order. One tokenizer's ids would go to a model
            with another vocabulary. A layer holds NaN or infinity.
        MemoryLimitError: The scores cannot be computed within `memory_limit`.
        ImportError: PyTorch is not installed.

    Warns:
        ScoreWarning: Some scores are undefined, trivial or easy to misread.
        InputWarning: A loader shuffles, or nothing shows which axis has the features.

    Examples:
        >>> import similis, torch
        >>> from torch import nn
        >>> a = nn.Sequential(nn.Linear(4, 8), nn.ReLU())
        >>> b = nn.Sequential(nn.Linear(4, 6), nn.Tanh(), nn.Linear(6, 2))
        >>> scores = similis.models.compare(a, b, torch.randn(200, 4), "procrustes")
        >>> scores.rows, scores.columns, scores["procrustes"].shape
        (['0', '1'], ['0', '1', '2'], (2, 3))
    """
    names, limit = checked_names(measures), RunOptions(threads, memory_limit=memory_limit).limit
    check_diverged(diverged)
    recorders = [
        Recorder(
            model,
            layers if own is None else own,
            Pooling(pool if own_pool is None else own_pool, special_tokens, feature_axis),
            check_count(settings.get("seed", 0), "seed"),
        )
        for model, own, own_pool in ((model_a, layers_a, pool_a), (model_b, layers_b, pool_b))
    ]
    if batches_b is None or batches_b is batches:
        # Groups, one for each row, can only be meant in the data set's order.
        first = in_stored_order(batches) if "groups" in settings else as_batches(batches)
        pairs: Iterable[tuple[Any, Any]] = ((batch, batch) for batch in first)
    else:
        first = in_stored_order(batches)
        pairs = paired(first, in_stored_order(batches_b))
    share = MemoryShare.under(limit)
    stores = [Store(share), Store(share)]
    running: dict[str, Any] = {
        "threads": threads,
        "memory_limit": memory_limit,
        "diverged": diverged,
    }
    can_accumulate = not settings and all(k != "all" and _core.can_accumulate(k) for k in names)
    accumulator = None
    with reporter(progress) as report:
        halved = report and (lambda done: report(done / 2))
        reported = with_progress(pairs, count_of(first), halved)
        for found in _run_both(recorders, reported, batches_b is None):
            if accumulator is not None:
                accumulator.update(*map(rows_of, found))
                continue
            for store, side in zip(stores, found, strict=True):
                store.append(side)
            if can_accumulate and _worth_accumulating(recorders, found, limit):
                accumulator = Accumulator(names, **running).update(*(s.arrays() for s in stores))
        if accumulator is None:
            a, b = (store.finish(r.samples) for store, r in zip(stores, recorders, strict=True))
            rest = report and (lambda done: report((1 + done) / 2))
            scores = pairwise(a, b, names, progress=rest, **running, **settings)
        else:
            scores = accumulator.scores()
        if report:
            report(1)
    scores.origins = tuple(dict.fromkeys(recorder.origin() for recorder in recorders))
    return scores
