"""The group of each row, such as its run, from whatever a user gives for it."""

from typing import Any

import numpy as np

from similis.inputs.frames import describe_index, is_series
from similis.inputs.input import Input
from similis.inputs.labels import LabelledArray
from similis.inputs.matching import Side, Terms, pair, say_pairings
from similis.results.phrases import quote_some, spell_some


def in_order_of(rows: Side, values: Any, name: str) -> Any:
    """One value for each row. Values with labels of their own may be in any order, and more."""
    if is_series(values):
        labellings = describe_index(values.index).labellings
    elif isinstance(values, LabelledArray):
        labellings = values.labellings
    else:
        return values
    terms = Terms("rows", "", f"give {name} without labels to pair by position")
    found = pair(rows, Side(name, labellings), terms, may_drop=True)
    say_pairings([found])
    positions = found.positions
    if positions is None:
        return values
    if lacking := [rows.labellings[0].texts[row] for row in np.flatnonzero(positions < 0)]:
        raise ValueError(f"{name} has no value for {quote_some(lacking)} of {rows.name}")
    return np.asarray(values)[positions]


def number_labels(labels: Any, name: str) -> list[int]:
    """Labels of any type as 0, 1, …, in order of first appearance."""
    import pandas as pd

    shape = np.shape(labels)
    if len(shape) != 1 or shape[0] == 0:
        raise ValueError(f"{name} must hold one label for each row, but has shape {shape}")
    listed = labels.tolist() if np.ma.isMaskedArray(labels) else labels  # masked ones give None
    codes = pd.factorize(np.asarray(listed, dtype=object))[0]
    if codes.min() < 0:
        raise ValueError(f"{name} has no label for row {codes.argmin()}")
    return list(codes.tolist())


def group_numbers(groups: Any, first: Input) -> list[int] | None:
    """For the rows that `first` keeps. `groups` covers all its rows, or names its column."""
    if groups is None:
        return None
    if isinstance(groups, str):
        if groups not in first.design:
            known = spell_some(map(repr, first.design)) or "none"
            raise ValueError(f"{first} has no column {groups!r} to group by; it has {known}")
        groups = first.design[groups]
    numbers = number_labels(in_order_of(first.side, groups, "groups"), "groups")
    if first.rows is None:
        return numbers
    if len(numbers) != (count := first.whole_shape[0]):
        raise ValueError(f"groups needs a label for each of {count} rows, but has {len(numbers)}")
    return [numbers[row] for row in first.rows]
