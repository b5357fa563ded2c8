"""Scoring one pair, and grids of pairs."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from similis import _core
from similis.inputs.adapter import as_input, as_inputs
from similis.inputs.alignment import DropMissing
from similis.inputs.controls import as_controls
from similis.inputs.input import Input
from similis.io.files import PathLike
from similis.results.from_core import warn_of_bare_score
from similis.results.scores import Scores
from similis.results.warnings import warn_of_entry
from similis.run import dask_arrays
from similis.run.designs import deliver_joined, split_by_design
from similis.run.dispatch import run
from similis.run.diverged import Diverged
from similis.run.grid import Extras, score_grid
from similis.run.job import Job, checked_name, checked_names, design_of
from similis.run.options import (
    Precision,
    Progress,
    Route,
    RunOptions,
    check_count,
    make_options,
    reporter,
    share_of,
)


def pair_job(
    X: Any,
    Y: Any,
    measure: str,
    options: RunOptions,
    groups: Any,
    drop_missing: DropMissing = None,
    controls: Any = None,
) -> Job:
    names = [checked_name(measure)]
    x, y = as_input(X, "X"), as_input(Y, "Y")
    return Job.of([x], [y], names, options, groups, drop_missing, as_controls(controls))


def compare(
    X: Any,
    Y: Any,
    measure: str = "cka",
    *,
    controls: Any = None,
    groups: Any = None,
    drop_missing: DropMissing = None,
    threads: int | None = None,
    precision: Precision = "auto",
    memory_limit: float | str | None = None,
    route: Route = "auto",
    progress: Progress = None,
    device: Any = None,
) -> float:
    """Score two representations of the same samples.

    Args:
        X, Y: Arrays, data frames or `Representation`s with a row for each sample. Further axes are
            flattened, except that a measure of repeats or time reads stimuli × repeats × units or
            trials × time × units. If both have labels for their rows, rows are matched by label.
        measure: A name, such as "cka-hsic=song", or an id of the catalog; `describe` explains one.
        controls: For partial and regression RSA, a list or dict of further models of the same
            samples: each an input like X, a `Precomputed` RDM, or `RDMs`.
        groups: A label for each row, such as its run, or the column of X that has them. No fold or
            split separates a group.
        drop_missing: Leave out the "samples" or the "features" that hold NaN.
        threads: The default is SIMILIS_NUM_THREADS, else OMP_NUM_THREADS, else all usable cores.
        precision: "float64" keeps single-precision inputs from using float32 products.
        memory_limit: Bytes beyond the inputs, or a size such as "2GB".
        route: Overrides the planner's choice of "features", "samples" or "tiles".
        progress: True for a bar, or a function that gets the share done.
        device: A PyTorch device, such as "cuda", for the measures that `similis.tensors` has.

    Returns:
        The score, which carries no gradient. It is NaN, with an `UndefinedWarning`, if undefined.
        One that is largely bias, or that a few rows or features decide, comes with a
        `MisleadingScoreWarning`, once for each measure and cause.

    Raises:
        ValueError: The name or an input is invalid.
        MemoryLimitError: No plan fits into `memory_limit`.
    """
    if type(measure) is not str:
        measure = checked_name(measure)
    # For small matrices, each Python call on the way would be a tenth of the time.
    outcome = None
    if (
        type(X) is type(Y) is np.ndarray
        and controls is groups is drop_missing is device is None
        and not progress
    ):
        if "/" in measure:
            warn_of_entry(_core.find_entry(measure, {}))
        outcome = _core.compare_arrays(
            X, Y, measure, make_options(threads, precision, memory_limit, route)
        )
    if outcome is None:
        options = RunOptions(threads, precision, memory_limit, route, device=device)
        job = pair_job(X, Y, measure, options, groups, drop_missing, controls)
        if device is not None or dask_arrays.can_reduce(job):
            scores, reduced, _ = run(job)
            for cause in reduced:
                warn_of_bare_score(measure, cause.reason.kind, cause.reason)
            return float(scores.values.item())
        x, y = job.open()
        with reporter(progress) as report:
            outcome = _core.compare(x, y, job.measures[0], job.core_options(), report)
    value, causes = outcome
    for found in causes:
        warn_of_bare_score(measure, found.kind, found.text)
    return value


def _sides(layers_a: Any, layers_b: Any, names: list[str]) -> tuple[list[Input], list[Input]]:
    def side(layers: Any) -> list[Input]:
        is_one = len(getattr(layers, "shape", ())) == 3 and all(map(design_of, names))
        return as_inputs([layers] if is_one else layers)

    listed = layers_b if isinstance(layers_b, list | tuple) else [layers_b]
    if listed and all(isinstance(item, str) for item in listed):
        raise ValueError(
            f"layers_b must be a list or a dict of arrays, not {layers_b!r:.80}; give the names of "
            "measures as measures=, and read a file with similis.load"
        )
    first = side(layers_a)
    return first, first if layers_b is None or layers_b is layers_a else side(layers_b)


def pairwise(
    layers_a: Any,
    layers_b: Any = None,
    measures: str | Iterable[str] = "cka",
    *,
    permutations: int = 0,
    seed: int = 0,
    controls: Any = None,
    groups: Any = None,
    drop_missing: DropMissing = None,
    threads: int | None = None,
    precision: Precision = "auto",
    memory_limit: float | str | None = None,
    route: Route = "auto",
    progress: Progress = None,
    checkpoint: PathLike | None = None,
    client: Any = None,
    device: Any = None,
    resamples: int = 0,
    level: float = 0.95,
    diverged: Diverged = "error",
) -> Scores:
    """Score every layer of one set against every layer of another, under every measure.

    Each input is reduced once, and measures share their work. Other keywords are as in `compare`.

    Args:
        layers_a, layers_b: Lists or dicts of arrays or `Representation`s, or what `load` returns;
            they give the rows and the columns of the result. Without `layers_b`, all pairs of
            `layers_a` are scored.
        measures: One name or several. "all" is one default of each family that suits the inputs.
        permutations, seed: Add p-values from this many shuffles of the samples, as in
            `permutation_test`. All layers share each shuffle.
        checkpoint: A folder that keeps the finished blocks, so that the same call resumes.
        client: A dask.distributed client, whose workers then do the work.
        resamples, level: Add confidence intervals from this many subsets of the samples, such as
            200, as in `interval`. All layers share each subset. They are computed in this process.
        diverged: With "nan", a layer that holds NaN or infinity has NaN for its scores.

    Returns:
        The scores. An undefined one is NaN and is listed, with its reason, in `Scores.undefined`;
        there is one `UndefinedWarning` for all of them.
    """
    count, seed = check_count(permutations, "permutations"), check_count(seed, "seed")
    names = checked_names(measures)  # before any file is read
    options = RunOptions(threads, precision, memory_limit, route, device=device)
    sides = _sides(layers_a, layers_b, names)
    split, outcomes = split_by_design(names, *sides), []
    jobs = [
        Job.of(
            *sides,
            own,
            options,
            groups if not design or count or resamples else None,  # runs have groups for draws
            drop_missing,
            () if k else as_controls(controls),
        )
        for k, (design, own) in enumerate(split.items())
    ]
    with reporter(progress) as report:
        for k, (design, job) in enumerate(zip(split, jobs, strict=True)):
            folder = Path(checkpoint, design) if k and checkpoint and design else checkpoint
            drawn = dataclasses.replace(job, permutations=count, seed=seed)
            extras = Extras(resamples, level, diverged, client, folder)
            share = share_of(report, k / len(jobs), (k + 1) / len(jobs))
            outcomes.append(score_grid(drawn, share, extras))
    return deliver_joined(outcomes, names)


def plan(
    layers_a: Any,
    layers_b: Any = None,
    measures: str | Iterable[str] = "cka",
    *,
    controls: Any = None,
    memory_limit: float | str | None = None,
) -> list[_core.Plan]:
    """For each measure, the route, memory and rough cost of `pairwise`. No array is read."""
    names = checked_names(measures)
    sides, options = _sides(layers_a, layers_b, names), RunOptions(memory_limit=memory_limit)
    jobs = (
        Job.of(*sides, own, options)
        if design
        else Job(*sides, own, options, controls=as_controls(controls))
        for design, own in split_by_design(names, *sides).items()
    )
    return [planned for job in jobs for planned in job.plan()]
