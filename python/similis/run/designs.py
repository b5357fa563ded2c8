"""Measures that read the same inputs in different ways: a job for each way, and one result."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from similis import _core
from similis.inputs.input import Input, RowDesign
from similis.inputs.runs import evident_runs
from similis.results.from_core import attach_remarks
from similis.results.scores import Scores
from similis.results.warnings import SkippedWarning, warn
from similis.run.job import Outcome, design_of
from similis.run.options import make_options

# "all" takes a family that reads repeats or time only if it needs no more multiplications: about
# two seconds of them.
_MOST_OPERATIONS_IN_ALL = 5e10


def _defaults_for(design: RowDesign, rows: list[Input], columns: list[Input]) -> list[str]:
    """Those that "all" stands for among the families that need this design."""
    found = evident_runs(rows + columns, design)
    if not found:
        return []
    names = [family.examples[0] for family in _core.families() if family.needs == design]
    shapes = [runs.matrix.shape for runs in found]
    plans = _core.plan(shapes[: len(rows)], shapes[len(rows) :], names, make_options())
    slow = [p.measure for p in plans if p.refusal or p.operations > _MOST_OPERATIONS_IN_ALL]
    if slow:
        warn(
            f"'all' leaves out {' and '.join(slow)}, as too slow for these inputs; "
            "a measure that is named is always computed",
            SkippedWarning,
        )
    return [name for name in names if name not in slow]


def split_by_design(
    names: list[str], rows: list[Input], columns: list[Input]
) -> dict[RowDesign | None, list[str]]:
    """The measures that read rows as samples (None), as repeats and as time, if any do."""
    split: dict[RowDesign | None, list[str]] = {None: [], "repeats": [], "time": []}
    for name in names:
        split[design_of(name)].append(name)
    for design, own in split.items():
        if design and "all" in names:
            own += _defaults_for(design, rows, columns)
    return {design: own for design, own in split.items() if own}


def deliver_joined(outcomes: Sequence[Outcome], names: list[str]) -> Scores:
    """The outcomes of one grid under different measures, in the order in which `names` asks."""
    if len(outcomes) == 1:
        return outcomes[0].deliver()
    concluded = [outcome.conclude() for outcome in outcomes]
    first = concluded[0].scores
    measures = [name for part in concluded for name in part.scores.measures]
    places = [names.index(name if name in names else "all") for name in measures]
    order = np.argsort(places, kind="stable")
    arrays: dict[str, Any] = {
        field: np.concatenate([getattr(part.scores, field) for part in concluded])[order]
        for field, value in vars(first).items()
        if isinstance(value, np.ndarray)
    }
    scores = dataclasses.replace(first, measures=[measures[k] for k in order], **arrays)
    return attach_remarks(scores, [cause for part in concluded for cause in part.causes])
