"""A label for each sample, from a file of its own: its group, its fold or its condition."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.inputs.headings import plain
from similis.inputs.labels import (
    LabelledArray,
    as_column,
    as_text,
    is_text,
    labels_among,
    twins_note,
)
from similis.inputs.table import Content, Table, TableOptions
from similis.io.arrays import say_notes
from similis.io.entries import Listed, split_key
from similis.io.files import TABLE_SUFFIXES, reading
from similis.io.formats import READERS, format_of, list_file
from similis.io.formats.listing import is_vector
from similis.io.row_vectors import read_vector
from similis.io.tables.headers import above_labels
from similis.io.tables.numbers import is_number, to_number
from similis.io.tables.reading import read_table
from similis.results.phrases import quote_some

# The headings that each kind of column often has, best first. BIDS names conditions trial_type.
CONDITIONS = (
    "trial type",
    "condition",
    "conditions",
    "cond",
    "stimulus",
    "event",
    "events",
    "label",
)
GROUPS = ("group", "groups", "fold", "folds", "run", "runs", "session", "block", "subject")

_NO_VALUE = ("", "n/a", "nan")  # BIDS writes n/a

Columns = dict[str, NDArray[Any]]


def _with_numbers(values: NDArray[Any]) -> NDArray[Any]:
    """Numbers as numbers, so that 10 sorts after 9, unless that would merge two labels."""
    texts = set(values.tolist())
    if not is_text(values) or not all(map(is_number, texts)):
        return values
    numbers = {text: to_number(text) for text in texts}
    if len(set(numbers.values())) < len(texts):
        return values
    return as_column(int(v) if (v := numbers[text]).is_integer() else v for text in values)


def _columns_of(table: Table) -> Columns:
    usable = (k for k in range(len(table.headings)) if table.content(k) != Content.VECTORS)
    return {str(table.name(k)): table.values(k) for k in usable}


def read_columns(path: Path, count: int, names: tuple[str, ...]) -> Columns:
    """The columns of a table, or the vectors of any other file, that should have `count` rows."""
    if format_of(path) in READERS and format_of(path) not in TABLE_SUFFIXES:
        listing = list_file(path, TableOptions())
        columns = {
            key: read_vector(Listed(path, key, entry))
            for key, entry in listing.items()
            if not isinstance(entry, str) and is_vector(entry.shape)
        }
    else:
        with reading(path):
            rule = partial(above_labels, count=count, names=names)
            table = read_table(path, TableOptions(), rule, as_text=True)
        say_notes((path, note) for note in table.notes)
        columns = _columns_of(table)
    return {name: _with_numbers(values) for name, values in columns.items()}


def _choose(columns: Columns, key: str | None, names: tuple[str, ...], path: Path) -> list[str]:
    """One column, or all if there is no header to choose by."""
    by_heading = {plain(name): name for name in reversed(columns)}
    if key is not None:
        if key not in columns and plain(key) not in by_heading:
            raise ValueError(f"it has no column {key!r}; it has {quote_some(columns, 12)}")
        return [key if key in columns else by_heading[plain(key)]]
    if len(columns) == 1:
        return list(columns)
    keys = {labels.name for labels in labels_among(columns)} | {"onset", "duration"}
    known = [by_heading[name] for name in names if name in by_heading]
    # Conditions have an order of preference, whereas runs and sessions are equally good groups.
    fitting = (known[:1] if names is CONDITIONS else known) or [k for k in columns if k not in keys]
    if len(fitting) != 1 and all(map(str.isdigit, columns)):
        say_notes([(path, "each whole line is a label; FILE:COLUMN chooses a column, from 0")])
        return list(columns)
    if len(fitting) != 1:
        raise ValueError(
            f"it has the columns {quote_some(columns, 12)}; choose one, as in "
            f"{path.name}:{next(iter(fitting or columns), 'NAME')}"
        )
    say_notes([(path, f"using the column {fitting[0]!r}; FILE:COLUMN chooses another")])
    return fitting


def read_labels(source: str, count: int, names: tuple[str, ...]) -> NDArray[Any]:
    """One column of FILE or FILE:COLUMN. It is labelled if another column names the samples.

    Args:
        names: `CONDITIONS` or `GROUPS`.
    """
    _, (path, *_), key = split_key(source)
    columns = read_columns(path, count, names)
    with reading(path):
        if not columns:
            raise ValueError("it holds no vector of labels")
        values, *more = [columns.pop(name) for name in _choose(columns, key, names, path)]
        if more:
            values = as_column(
                ", ".join(map(as_text, line)) for line in zip(values, *more, strict=True)
            )
        say_notes((path, note) for note in twins_note(values))
        gaps = np.isin(values, _NO_VALUE) if is_text(values) else np.isnan(values)
        if gaps.any():
            raise ValueError(f"row {gaps.argmax() + 1} of its {len(values)} has no label")
        labellings = labels_among(columns, hints=False)
        if len(values) < count or (len(values) > count and not labellings):
            remedy = f"; if the first is a heading, make it {names[1]!r}"
            raise ValueError(
                f"it has {len(values)} labels, but there are {count} samples"
                + remedy * (len(values) == count + 1)
            )
    return LabelledArray.of(values, labellings, {})
