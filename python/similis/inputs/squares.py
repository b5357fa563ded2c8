"""Matrices whose rows and columns are the same things: kernels, RDMs and covariances."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis.inputs import frames
from similis.inputs.adapter import as_input
from similis.inputs.columns import Samples, split_columns, without_summaries
from similis.inputs.labels import Labellings, Labels, Trust, as_column, ranked, samples_of
from similis.inputs.matching import Side, Terms, pair
from similis.inputs.pieces import MemoryShare
from similis.inputs.table import Content, Table, TableOptions
from similis.results.warnings import InputWarning, warn

_TERMS = Terms("its rows and columns", "", "give both the same labels")


class Square(NamedTuple):
    """`values` may have any shape, for the caller to check."""

    values: NDArray[Any]
    labellings: Labellings


def split_square(table: Table, options: TableOptions, is_frame: bool = False) -> Samples:
    """If the numbers make a square, a condition may be called "image" or "run" like any other."""
    numeric = table.holding(Content.NUMBERS)
    spare = len(numeric) - len(table.cells)
    if options.columns is None and options.labels is None and not table.faults:
        if spare == 0:
            options = TableOptions(columns=tuple(numeric))
        elif spare == 1 and table.headings[1:] == Labels(table.as_typed(0)).texts:
            options = TableOptions(labels=0, columns=tuple(numeric[1:]))
    samples = split_columns(table, options, is_frame)
    rows, columns = next(iter(samples.arrays.values())).shape
    return samples if rows == columns else without_summaries(samples)


def in_row_order(samples: Samples, notes: list[str]) -> Square:
    """With the columns in the order of the rows. Either may give the labels."""
    values = next(iter(samples.arrays.values()))
    if samples.features is None or values.shape[0] != values.shape[1]:
        return Square(values, samples.labellings)
    across = (Labels(as_column(samples.features), Trust.LIKELY),)
    if samples_of(samples.labellings) is None:
        return Square(values, across)
    # Programs shorten or mend headings, as R does, so only a full match counts.
    hint = (Labels(across[0].values, Trust.HINT),)
    found = pair(Side("its rows", samples.labellings[:1]), Side("its header", hint), _TERMS)
    if found.is_in_order:
        return Square(values, samples.labellings)
    notes.append("its rows and its columns are in different orders, and are matched by label")
    return Square(values[:, found.positions], samples.labellings)


def as_square(data: Any, name: str) -> Square:
    """`name` says in messages which input is meant."""
    if not frames.is_frame(data):
        given = as_input(data, name)
        return Square(np.asarray(given.source.read(name, MemoryShare())), given.labellings)
    frame = frames.as_pandas(data)
    samples = split_square(frames.table_of(frame), TableOptions(), is_frame=True)
    index = frames.describe_index(frame.index).labellings
    notes = samples.notes
    square = in_row_order(samples._replace(labellings=ranked([*index, *samples.labellings])), notes)
    for note in notes:
        warn(f"{name}: {note}", InputWarning)
    return Square(square.values[:, 0], ()) if frames.is_series(data) else square
