"""What `align` does for samples, for inputs whose rows are repeats or steps in time."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from similis.inputs.alignment import DropMissing, align, check_drop_missing, has_nan, match_rows
from similis.inputs.groups import group_numbers
from similis.inputs.input import ArraySource, Input, RowDesign, Runs
from similis.inputs.labels import is_text
from similis.inputs.matching import Positions
from similis.inputs.runs import FoundRuns, find_runs, unfolded
from similis.results.phrases import quote_some
from similis.results.warnings import InputWarning, SkippedWarning, warn


def _with_a_row_for_each_run(found: FoundRuns) -> Input:
    """It holds no numbers, and serves to match and group the runs as rows are."""
    source = ArraySource(np.empty((len(found.rows), 0)))
    source.place = found.matrix.source.place
    return Input(found.matrix.name, source, found.matrix.identity, found.labellings)


def _match_stimuli(found: list[FoundRuns], may_drop: bool) -> list[FoundRuns]:
    listed = [runs for runs in found if runs.labellings and not unfolded(runs.matrix)]
    if listed and not all(runs.labellings for runs in found):
        labels = listed[0].labellings[0]
        order = "first appearance" if is_text(labels.values) else "their numbers"
        warn(
            f"stimuli are paired by position, since not all inputs name them; those of "
            f"{listed[0].matrix} are in order of {order}: {quote_some(labels.texts)}",
            InputWarning,
        )
    matched = match_rows(list(map(_with_a_row_for_each_run, found)), may_drop)
    return [
        runs if kept.rows is None else runs._replace(rows=[runs.rows[k] for k in kept.rows])
        for runs, kept in zip(found, matched, strict=True)
    ]


def _without_gaps(found: FoundRuns, design: RowDesign, memory_limit: int) -> FoundRuns:
    """Repeats are unpaired, so each input loses only its own. A gap cuts a trial in two."""
    gaps = has_nan(found.matrix, 0, memory_limit)
    if not gaps.any():
        return found
    warn(
        f"dropping {gaps.sum()} of the {len(gaps)} {'steps' if design == 'time' else 'repeats'} "
        f"of {found.matrix}, which hold NaN" + "; a trial ends at each gap" * (design == "time"),
        SkippedWarning,
    )
    if design == "repeats":
        return found._replace(rows=[run[~gaps[run]] for run in found.rows])
    pieces = (piece for run in found.rows for piece in np.split(run, np.flatnonzero(gaps[run])))
    return found._replace(rows=[kept for piece in pieces if len(kept := piece[~gaps[piece]])])


def _groups_of_runs(groups: Any, found: FoundRuns) -> list[int] | None:
    """`groups` has a label for each entry along the input's first axis."""
    if groups is None:
        return None
    given, rows = found.matrix, found.matrix.shape[0]
    numbers = np.array(group_numbers(groups, given))
    if len(numbers) == given.source.shape[0]:
        numbers = numbers.repeat(rows // len(numbers))
    if len(numbers) != rows:
        raise ValueError(
            f"groups needs {given.source.shape[0]} labels for {given}, but has {len(numbers)}"
        )
    if any(len(set(numbers[run])) != 1 for run in found.rows):
        raise ValueError(f"all rows of a stimulus or trial of {given} must be in one group")
    return [int(numbers[run[0]]) for run in found.rows]


def _in_runs(found: FoundRuns, design: RowDesign) -> Input:
    order: Positions = np.concatenate([np.empty(0, np.intp), *found.rows])
    is_plain = design == "time" and len(found.rows) == 1  # as any matrix is one trial
    runs = None if is_plain else Runs(design, tuple(map(len, found.rows)))
    return dataclasses.replace(found.matrix.keeping(order), runs=runs)


def arrange(
    inputs: Sequence[Input],
    design: RowDesign,
    *,
    groups: Any = None,
    drop_missing: DropMissing = None,
    memory_limit: int = 0,
) -> tuple[list[Input], list[int] | None]:
    """Each input with its rows in runs, and the group of each run of the first.

    Stimuli are matched by label, and take the order of the first input. Trials are not paired.
    """
    check_drop_missing(drop_missing)
    found = [find_runs(given, design) for given in {k.identity: k for k in inputs}.values()]
    for note in dict.fromkeys(note for runs in found for note in runs.notes):
        warn(note, InputWarning)
    if design == "repeats":
        found = _match_stimuli(found, drop_missing == "samples")
    if drop_missing == "samples":
        found = [_without_gaps(runs, design, memory_limit) for runs in found]
    arranged = [_in_runs(runs, design) for runs in found]
    if drop_missing == "features":
        arranged = align(
            arranged, by_label=False, drop_missing=drop_missing, memory_limit=memory_limit
        )
    changed = {given.identity: given for given in arranged}
    named = [dataclasses.replace(changed[given.identity], name=given.name) for given in inputs]
    return named, _groups_of_runs(groups, found[0])
