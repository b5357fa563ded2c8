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
    """Score how alike two representations of the same samples are.

    A representation is a matrix with a row for each sample, such as an image, and a column for each
    feature, such as a neuron. Row i of X and row i of Y belong to the same sample. For most
    measures the two may have different numbers of columns. To score many layers or measures, use
    `pairwise`, which shares their work.

    Args:
        X, Y: Arrays, tensors, data frames, or `Representation` or `Precomputed` objects. If both
            have labels for their rows, rows are matched by label. Axes beyond the second are
            flattened, except that a measure of repeats reads stimuli × repeats × units, and a
            measure of time reads trials × time × units.
        measure: The name of a measure, such as "cka-hsic=song" or "procrustes", or an id of the
            catalog. `describe` explains a name, and `families` lists what there is.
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
        route: How kernel measures are computed: "features", "samples" or "tiles". "auto" takes
            the cheapest. This changes time and memory, not the measure.
        progress: True for a bar, or a function that gets the share done, from 0 to 1.
        device: A PyTorch device, such as "cuda", for the measures that `similis.tensors` has.
            The others run on the CPU, with a warning.

    Returns:
        The score, or NaN if it is undefined. Higher is closer for a similarity, and lower for a
        distance; `describe` says which a measure is. The score carries no gradient.

    Raises:
        ValueError: The name or a keyword is wrong, or the measure cannot take an input. That
            includes unequal numbers of rows, labels that do not match, NaN and infinity.
        MemoryLimitError: The measure cannot be computed within `memory_limit`.
        MemoryError: The inputs do not fit on `device`.

    Warns:
        UndefinedWarning: The score is NaN, as for an input whose rows are all equal.
        TrivialScoreWarning: Any data of these shapes would give this score.
        MisleadingScoreWarning: The score is largely bias, or a few rows or features decide it.
            This is given once for each measure and cause.
        InputWarning: Rows were reordered or left out, or a column was taken as labels.
        CatalogWarning: An id of the catalog does not compute what it suggests.

    Examples:
        CKA ignores a rotation of the features, but not a loss of information:

        >>> import numpy as np, similis
        >>> rng = np.random.default_rng(0)
        >>> X = rng.normal(size=(100, 8))  # 100 samples of 8 features
        >>> rotation, _ = np.linalg.qr(rng.normal(size=(8, 8)))
        >>> round(similis.compare(X, X @ rotation), 2)
        1.0
        >>> round(similis.compare(X, X[:, :2]), 2)
        0.39

        A name chooses another measure. This one is an angle in radians, so lower is closer:

        >>> round(similis.compare(X, X[:, :2], "procrustes-distance=angular"), 2)
        1.1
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
    """Score every layer of one set against every layer of another, under one measure or many.

    Use it to compare two networks layer by layer, or a network with several brain areas. It is
    faster than a loop over `compare`, since what a measure needs of a layer is computed only once.
    It can also add p-values and confidence intervals to all scores.

    Args:
        layers_a: The layers that give the result's rows. They come as a dict from names to
            inputs, a list, or what `load` returns. An input is anything that `compare` takes.
        layers_b: Those that give its columns. By default `layers_a` is scored against itself.
        measures: One name or several. "all" is one default of each family that suits the inputs.
        permutations: Add p-values from this many shuffles of the samples, such as 999. All
            layers share each shuffle. `permutation_test` explains the test.
        seed: Fixes the shuffles and the subsets, so that a call can be repeated.
        controls: For `partial_rsa` and `regression_rsa`, a list or dict of further models of the
            same samples. Each is an input, a `Precomputed` RDM, or `RDMs`.
        groups: A label for each row, such as its run, or the name of the first layer's column
            that has them. Folds and subsets keep a group whole, and shuffles stay within it.
        drop_missing: "samples" leaves out the rows that hold NaN, or whose label some input lacks.
            "features" leaves out the columns that hold NaN. By default these are errors.
        threads: The most threads to use. The default is SIMILIS_NUM_THREADS, else
            OMP_NUM_THREADS, else all usable cores.
        precision: With "auto", float32 and narrower inputs are multiplied in float32 where the
            score stays within 1e-5. "float64" forbids that.
        memory_limit: The most memory to use beyond the inputs, in bytes or as a size such as
            "2GB". The default is half of what is available.
        route: How kernel measures are computed: "features", "samples" or "tiles". "auto" takes
            the cheapest. This changes time and memory, not the measure.
        progress: True for a bar, or a function that gets the share done, from 0 to 1.
        checkpoint: A folder in which finished parts of the grid are kept. After an interruption,
            the same call computes only the rest.
        client: A dask.distributed client, whose workers then do the work.
        device: A PyTorch device, such as "cuda", for the measures that `similis.tensors` has.
            The others run on the CPU, with a warning.
        resamples: Add confidence intervals from this many subsets of the samples, such as 200.
            All layers share each subset. `interval` explains the method. The subsets are scored
            on this machine's CPU, and a checkpoint does not keep them.
        level: The confidence of those intervals, between 0 and 1.
        diverged: What to do with a layer that holds NaN or infinity. "error" refuses it. "nan"
            gives it NaN for its scores, and scores the other layers.

    Returns:
        The `Scores`, whose `values` have the shape (measures, layers of a, layers of b). Its
        `undefined` gives the reason for each NaN, and its `cautions` list scores that may mislead.

    Raises:
        ValueError: A name or a keyword is wrong, or a measure cannot take an input, as with
            unequal numbers of rows. Also if `checkpoint` holds other work, if `device` is given
            with `permutations`, `checkpoint` or `client`, or if `resamples` has fewer than 5
            rows or groups to draw from.
        MemoryLimitError: A measure cannot be computed within `memory_limit`.
        MemoryError: The inputs do not fit on `device`.
        OSError: The checkpoint cannot be written, or the cluster keeps losing its workers.

    Warns:
        UndefinedWarning: Some scores are NaN. There is one warning for all of them.
        TrivialScoreWarning: Any data of these shapes would give some of the scores.
        InputWarning: Rows were reordered or left out, or an array of three axes was read as a
            stack of layers.

    Examples:
        >>> import numpy as np, similis
        >>> signal, noise, other = np.random.default_rng(0).normal(size=(3, 100, 8))
        >>> model = {"early": signal + 2 * noise, "late": signal + noise / 2}
        >>> brain = {"V1": other, "IT": signal}
        >>> scores = similis.pairwise(model, brain, ["cka", "rsa"], permutations=99)
        >>> scores.rows, scores.columns
        (['early', 'late'], ['V1', 'IT'])
        >>> scores["cka"].round(2)
        array([[0.08, 0.3 ],
               [0.09, 0.83]])
        >>> scores.significant()[0].tolist()  # under the first measure, only IT beats chance
        [[False, True], [False, True]]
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
    """Estimate the memory and work that `pairwise` would need, without running it.

    Only the shapes of the inputs are used, so a plan for huge files is made at once. `pairwise` may
    still refuse the inputs, as for NaN or unequal numbers of rows.

    Args:
        layers_a: The layers that give the result's rows. They come as a dict from names to
            inputs, a list, or what `load` returns. An input is anything that `compare` takes.
        layers_b: Those that give its columns. By default `layers_a` is scored against itself.
        measures: One name or several. "all" is one default of each family that suits the inputs.
        controls: For `partial_rsa` and `regression_rsa`, a list or dict of further models of the
            same samples. Each is an input, a `Precomputed` RDM, or `RDMs`.
        memory_limit: The limit to plan for, in bytes or as a size such as "2GB". The default is
            half of the available memory.

    Returns:
        A list with a plan for each measure. A plan has these attributes:

        - ``measure``: the measure's canonical name.
        - ``route``: how the most demanding pair would be computed, in words.
        - ``bytes``: the least memory that this pair needs beyond the inputs. More may be faster.
        - ``operations``: about how many multiplications the whole grid takes. Work that pairs
          share is counted for each of them, so a grid usually takes less.
        - ``refusal``: why the measure does not fit into `memory_limit`, or "" if it fits.

    Raises:
        ValueError: A name or the limit is wrong, or there are no layers. A measure that does not
            fit raises nothing here; see its ``refusal``.

    Examples:
        >>> import numpy as np, similis
        >>> tall = np.broadcast_to(0.0, (1_000_000, 1024))  # has a shape, but takes no memory
        >>> cka, rsa = similis.plan([tall], measures=["cka", "rsa"], memory_limit="1GB")
        >>> cka.route, round(cka.bytes / 1e6), cka.refusal
        ('products of columns', 16, '')
        >>> rsa.route, bool(rsa.refusal)  # a distance for every two rows is too much
        ('whole RDMs', True)
    """
    names = checked_names(measures)
    sides, options = _sides(layers_a, layers_b, names), RunOptions(memory_limit=memory_limit)
    jobs = (
        Job.of(*sides, own, options)
        if design
        else Job(*sides, own, options, controls=as_controls(controls))
        for design, own in split_by_design(names, *sides).items()
    )
    return [planned for job in jobs for planned in job.plan()]
