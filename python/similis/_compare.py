"""Scoring one pair, and grids of pairs."""

import math
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from similis import _core
from similis._options import (
    Precision,
    Progress,
    Route,
    check_count,
    make_options,
    reporter,
    with_groups,
)
from similis._representation import Representation, as_input
from similis._scores import Scores
from similis._significance import Tally, add_p_values
from similis._warnings import TrivialScoreWarning, UndefinedWarning, scores_from_core, warn_of_entry


def compare(
    X: Any,
    Y: Any,
    measure: str = "cka",
    *,
    groups: Any = None,
    threads: int | None = None,
    precision: Precision = "auto",
    memory_limit: float | str | None = None,
    route: Route = "auto",
    progress: Progress = None,
) -> float:
    """Score two representations of the same samples.

    Args:
        X, Y: Arrays with a row for each sample, or `Representation`s. Further axes are flattened.
        measure: A name, such as "cka-hsic=song", or an id of the catalog; `describe` explains one.
        groups: A label for each row, such as its run. No fold or split separates a group.
        threads: The default is SIMILIS_NUM_THREADS, else OMP_NUM_THREADS, else all usable cores.
        precision: "float64" keeps single-precision inputs from using float32 products.
        memory_limit: Bytes beyond the inputs, or a size such as "2GB".
        route: Overrides the planner's choice of "features", "samples" or "tiles".
        progress: True for a bar, or a function that gets the share done.

    Returns:
        The score, which carries no gradient. It is NaN, with an `UndefinedWarning`, if undefined.

    Raises:
        ValueError: The name or an input is invalid.
        MemoryLimitError: No plan fits into `memory_limit`.
    """
    options = make_options(threads, precision, memory_limit, route)
    if "/" in measure:
        warn_of_entry(_core.find_entry(measure, {}))
    if groups is not None:
        options = with_groups(options, groups)
    # For small matrices, each Python call on the way would be a tenth of the time.
    plain = type(X) is type(Y) is np.ndarray and not progress
    outcome = _core.compare_arrays(X, Y, measure, options) if plain else None
    if outcome is None:
        x = as_input(X, "X")
        with reporter(progress) as report:
            outcome = _core.compare(x, x if Y is X else as_input(Y, "Y"), measure, options, report)
    value, reason = outcome
    if reason:
        word = "undefined" if math.isnan(value) else "trivial"
        category = UndefinedWarning if math.isnan(value) else TrivialScoreWarning
        warnings.warn(f"{_core.describe(measure).name} is {word}: {reason}", category, stacklevel=2)
    return value


def _labelled(layers: Any) -> list[tuple[str, Any]]:
    if isinstance(layers, Mapping):
        labelled = [(str(label), data) for label, data in layers.items()]
    elif isinstance(layers, Representation) or getattr(layers, "ndim", 3) < 3:
        labelled = [("0", layers)]
    elif isinstance(layers, Iterable) and not isinstance(layers, str):
        labelled = [(str(position), data) for position, data in enumerate(layers)]
    else:
        raise ValueError(
            f"layers must be a list or a dict of arrays, not {type(layers).__name__}; "
            "similis.load reads a file"
        )
    if len({label for label, _ in labelled}) < len(labelled):
        raise ValueError("two layers have labels that are the same as text")
    return labelled


def checked_names(measures: str | Iterable[str]) -> list[str]:
    names = [measures] if isinstance(measures, str) else list(measures)
    for name in names:
        if "/" in name:
            warn_of_entry(_core.find_entry(name, {}))
    return [name if name == "all" else _core.describe(name).name for name in names]


def pairwise(
    layers_a: Any,
    layers_b: Any = None,
    measures: str | Iterable[str] = "cka",
    *,
    permutations: int = 0,
    seed: int = 0,
    groups: Any = None,
    threads: int | None = None,
    precision: Precision = "auto",
    memory_limit: float | str | None = None,
    route: Route = "auto",
    progress: Progress = None,
) -> Scores:
    """Score every layer of one set against every layer of another, under every measure.

    Each input is reduced once, and measures share their work. The keywords are those of `compare`.

    Args:
        layers_a, layers_b: Lists or dicts of arrays or `Representation`s; they give the rows and
            the columns of the result. Without `layers_b`, all pairs of `layers_a` are scored.
        measures: One name or several. "all" is one default of each family.
        permutations, seed: Add p-values from this many shuffles of the samples, as in
            `permutation_test`. All layers share each shuffle.

    Returns:
        The scores. An undefined one is NaN and is listed, with its reason, in `Scores.undefined`;
        there is one `UndefinedWarning` for all of them.
    """
    options = with_groups(make_options(threads, precision, memory_limit, route), groups)
    draws = check_count(permutations, "permutations"), check_count(seed, "seed")
    names = checked_names(measures)  # before any file is read
    first = _labelled(layers_a)
    second = first if layers_b is None or layers_b is layers_a else _labelled(layers_b)
    inputs: dict[int, _core.Input] = {}
    for label, data in first + second:
        if id(data) not in inputs:
            inputs[id(data)] = as_input(data, label)
    rows, columns = ([(label, inputs[id(data)]) for label, data in s] for s in (first, second))
    with reporter(progress) as report:
        scores = scores_from_core(
            _core.pairwise(rows, columns, names, options, None if permutations else report)
        )
        if permutations:
            observed = scores.values.ravel()
            tally = _core.tally_null(
                rows, columns, scores.measures, observed, *draws, (0, 1), options, report
            )
            add_p_values(scores, Tally(*tally))
    return scores
