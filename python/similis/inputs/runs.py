"""Finding the runs of an input's rows: the repeats of each stimulus, or the steps of each trial."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis.inputs.groups import number_labels
from similis.inputs.headings import names_recordings, role_of
from similis.inputs.input import Input, RowDesign
from similis.inputs.labels import (
    Labellings,
    Labels,
    are_distinct,
    as_column,
    is_text,
    twins_note,
)
from similis.inputs.matching import Positions
from similis.inputs.roles import headings_of, how_to_name, take_column
from similis.results.phrases import quote_some

AXES = {"repeats": "stimuli × repeats × units", "time": "trials × time × units"}


class FoundRuns(NamedTuple):
    """An input as a matrix with a column for each unit, and how its rows belong together.

    Attributes:
        rows: Those of each run, in order.
        labellings: Of the runs.
        notes: What was decided on the way, for the user.
    """

    matrix: Input
    rows: list[Positions]
    labellings: Labellings = ()
    notes: tuple[str, ...] = ()


def unfolded(given: Input) -> Input | None:
    """The input with the axes that it came with, if those are more than two and still apart."""
    source = given.source.unfolded or given.source
    if len(source.shape) < 3 or given.extra_axes == "mean":
        return None
    if source is not given.source:
        given = dataclasses.replace(given, source=source, feature_axis=-1)
    return given


def _from_axes(given: Input, design: RowDesign) -> FoundRuns:
    if len(given.source.shape) > 3:
        raise ValueError(f"{given} must be {AXES[design]}, but has shape {given.source.shape}")
    matrix = dataclasses.replace(given, extra_axes="samples")
    count = given.source.shape[0]
    each = matrix.shape[0] // max(count, 1)
    labellings = tuple(  # `with_axes` may have made ant/0, ant/1 and so on of the label ant
        old
        if len(old.values) == count
        else Labels(as_column(text.rpartition("/")[0] for text in old.texts[::each]))
        for old in given.labellings
    )
    return FoundRuns(matrix, list(np.arange(count * each).reshape(count, each)), labellings)


def _numbered(values: NDArray[Any], name: str, given: Input) -> Positions:
    """From 0, in order of first appearance."""
    gapped = np.ma.masked_array(values, values == "") if is_text(values) else values
    return np.array(number_labels(gapped, f"the column {name!r} of {given}"))


def _rows_of_each(numbers: Positions, order: Positions) -> list[Positions]:
    """`order` sorts the numbers, or at least brings equal ones together."""
    return np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)


def _only(names: list[str], role: str, given: Input) -> str:
    if len(names) > 1:
        raise ValueError(
            f"any of the columns {quote_some(names)} of {given} could be the {role}; "
            f"choose with {how_to_name(role)}"
        )
    return names[0]


def _stimulus_headings(given: Input) -> list[str]:
    """The columns that by their names could say which rows are repeats."""
    names = headings_of(given, "stimulus")
    return [k for k in names if k not in given.design or not are_distinct(given.design[k])]


def _by_stimulus(given: Input) -> FoundRuns:
    names = _stimulus_headings(given)
    labels = next(iter(given.labellings), None)
    if (
        labels
        and names != ["stimulus"]
        and not (role_of(labels.name) or are_distinct(labels.values))
    ):
        given = dataclasses.replace(given, design={**given.design, labels.name: labels.values})
        names.append(labels.name)
    if not names:
        raise ValueError(
            f"{given} has no repeats. Give it as {AXES['repeats']}, or as rows with a column "
            f"'stimulus' in which each value comes several times; {how_to_name('stimulus')} "
            "names another"
        )
    name = _only(names, "stimulus", given)
    given, values = take_column(given, name)
    numbers = _numbered(values, name, given)
    rows = _rows_of_each(numbers, np.argsort(numbers if is_text(values) else values, kind="stable"))
    stimuli = values[[run[0] for run in rows]]
    said = f"rows with the same {repr(name) if name else 'label'} are repeats of one stimulus"
    notes = (said, *twins_note(stimuli))
    return FoundRuns(given, rows, (Labels(stimuli, name="stimulus"),), notes)


def _check_steps(steps: NDArray[Any], rows: list[Positions], name: str, given: Input) -> None:
    """A step that is missing or comes twice would pass for one like any other."""
    before = np.concatenate([run[:-1] for run in rows])
    after = np.concatenate([run[1:] for run in rows])
    gaps = steps[after].astype(np.float64) - steps[before]
    if not len(gaps):
        return
    usual = np.median(gaps)
    if len(odd := np.flatnonzero(~(abs(gaps - usual) < usual / 2))):
        raise ValueError(
            f"the steps of a trial must be evenly spaced, but in the column {name!r} of {given} "
            f"{steps[before[odd[0]]]:g} is followed by {steps[after[odd[0]]]:g}; give each "
            f"unbroken stretch a trial of its own, with {how_to_name('trial')}"
        )


def _by_trial(given: Input) -> FoundRuns:
    """A trial also ends where a recording does, since each may number its trials anew."""
    names = [*headings_of(given, "trial"), *filter(names_recordings, given.design)]
    numbers = np.zeros(given.shape[0], np.intp)
    for name in names:
        given, values = take_column(given, name)
        both = numbers * len(numbers) + _numbered(values, name, given)
        numbers = np.unique(both, return_inverse=True)[1]
    notes = (f"rows with the same {quote_some(names)} are one trial",) * bool(names)
    clocks = [
        k
        for k in headings_of(given, "step")
        if k not in given.design or not is_text(given.design[k])
    ]
    if not clocks:
        notes += ("the steps are taken in the order of the rows",) * bool(given.design)
        return FoundRuns(given, _rows_of_each(numbers, np.arange(len(numbers))), notes=notes)
    name = _only(clocks, "step", given)
    given, steps = take_column(given, name)
    rows = _rows_of_each(numbers, np.lexsort((steps, numbers)))
    _check_steps(steps, rows, name, given)
    return FoundRuns(given, rows, notes=(*notes, f"the column {name!r} orders the steps"))


def find_runs(given: Input, design: RowDesign) -> FoundRuns:
    """From its three axes, or else from its columns. Without either, a matrix is one trial."""
    if given.source.kind != "features":
        raise ValueError(
            f"{given} must be {AXES[design]}, but is a precomputed {given.source.kind}"
        )
    if whole := unfolded(given):
        return _from_axes(whole, design)
    return _by_stimulus(given) if design == "repeats" else _by_trial(given)


def _declares(given: Input, design: RowDesign) -> bool:
    headings = _stimulus_headings(given) if design == "repeats" else headings_of(given, "step")
    return bool(headings or unfolded(given))


def evident_runs(inputs: list[Input], design: RowDesign) -> list[FoundRuns]:
    """Those of each input, if all have this design by their axes or headings, and enough of it."""
    if not all(_declares(given, design) for given in inputs):
        return []
    try:
        found = [find_runs(given, design) for given in inputs]
    except ValueError:  # such as a column "time" of reaction times
        return []
    if design == "time":
        suffice = all(k.matrix.shape[0] - len(k.rows) >= k.matrix.shape[1] for k in found)
    else:
        stimuli = {frozenset(k.labellings[0].texts) for k in found if k.labellings}
        suffice = len(stimuli) <= 1 and len({len(k.rows) for k in found}) == 1
    return found if suffice and all(len(run) > 1 for k in found for run in k.rows) else []
