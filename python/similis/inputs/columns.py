"""Which columns of a table are measurements, and which describe the rows.

What is certain is decided, and said. What could be either is asked: a file gets an error that names
the option which settles it, and a data frame, whose columns stay data, gets a note.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis.inputs.headings import Heading, kind_of
from similis.inputs.labels import (
    Design,
    Labellings,
    Labels,
    Trust,
    are_distinct,
    are_whole,
    counts_from,
    is_text,
    ranked,
)
from similis.inputs.summaries import find_summaries
from similis.inputs.table import Content, NoNumbersError, Table, TableOptions
from similis.results.phrases import option

_FEWEST_TO_JUDGE = 5  # so few numbers may count up by chance


class Samples(NamedTuple):
    """A table with roles. `arrays` has one array, under "", unless several columns hold vectors."""

    arrays: dict[str, NDArray[Any]]
    features: list[str] | None
    labellings: Labellings
    design: Design
    notes: list[str]


def _are_consecutive(values: NDArray[Any]) -> bool:
    """In any order."""
    is_enough = len(values) >= _FEWEST_TO_JUDGE or counts_from(values) is not None
    return is_enough and are_whole(values) and bool((np.diff(np.sort(values * 1.0)) == 1).all())


class _Roles:
    """Finds the columns of numbers that describe the rows, from their headings and their values."""

    def __init__(self, table: Table, ask: Callable[[int, str], None]) -> None:
        self._table, self._ask = table, ask
        self._kinds = {k: kind_of(table.headings[k]) for k in table.holding(Content.NUMBERS)}
        if 0 in self._kinds and table.has_header and not table.headings[0]:
            self._kinds[0] = Heading.SAMPLES  # pandas and R leave the labels' heading empty
        self._plain = [k for k, kind in self._kinds.items() if kind == Heading.OTHER]

    def _have_fractions(self, columns: list[int]) -> bool:
        values = self._table.numbers(columns[-20:])[:50] if columns else np.zeros(0)
        return not are_whole(values[np.isfinite(values)])

    def _describes_rows(self, column: int, kind: Heading) -> bool:
        values = self._table.values(column)
        values = values[~np.isnan(values)]  # a row of totals leaves such columns empty
        if not len(values):
            return kind != Heading.DOUBTFUL
        if not are_whole(values):
            return column == 0 and kind == Heading.SAMPLES  # such as a stimulus's contrast
        if kind == Heading.DOUBTFUL:
            if column == 0 and not _are_consecutive(values):
                self._ask(column, "could be labels or data")
            return _are_consecutive(values)
        # Among counts, a column such as "run" in the middle is one more word that was counted.
        is_inside = bool(self._plain) and self._plain[0] < column < self._plain[-1]
        return not is_inside or self._have_fractions(self._plain)

    def descriptive(self, is_frame: bool) -> list[int]:
        named = [(k, kind) for k, kind in self._kinds.items() if kind != Heading.OTHER]
        found = [k for k, kind in named if self._describes_rows(k, kind)]
        # What a user passes as an array is data, if it has nothing else.
        is_all = len(found) == len(self._kinds) and not self._table.holding(Content.VECTORS)
        return [] if is_all and (is_frame or len(found) == 1) else found

    def doubt_first_column(self, notes: list[str]) -> None:
        """In a table without labels, where they would stand."""
        if self._plain[:1] != [0] or len(self._plain) == 1:
            return
        values = self._table.values(0)
        if len(values) < 3 or not (are_whole(values) and are_distinct(values)):
            return
        if len(values) >= _FEWEST_TO_JUDGE and counts_from(values) is not None:
            self._ask(0, "counts the rows")
        elif (np.diff(values) == 1).all() or self._have_fractions(self._plain[1:]):
            notes.append(
                f"{self._table.spell([0])} is read as data, though it holds distinct whole "
                f"numbers; if they are labels, give {option('labels', self._table.name(0))}"
            )


def _labellings(table: Table, columns: list[int], trust: Trust) -> Labellings:
    found = []
    for column in columns:
        values, kind = table.values(column), kind_of(table.headings[column])
        if (values == "").all() if is_text(values) else np.isnan(values).all():
            continue
        is_first = column == 0 and kind != Heading.GROUPS
        is_named = kind.names_samples or kind == Heading.DOUBTFUL or column in table.keys
        is_distinct = are_distinct(values)
        if is_first or (is_named or is_distinct if is_text(values) else is_named and is_distinct):
            own = Trust.CERTAIN if is_text(values) else trust
            found.append(Labels(table.as_typed(column), own, table.headings[column]))
    return ranked(found)


def _key(table: Table, column: int) -> str:
    return table.headings[column] or f"column {column}"


def _design_values(table: Table, column: int) -> NDArray[Any]:
    values = table.values(column)
    return (
        values.astype(np.int64)
        if are_whole(values) and np.abs(values * 1.0).max(initial=0) < 2**63
        else values
    )


def _raise_faults(table: Table, settled: list[int]) -> None:
    """A few words in a column of numbers are mistakes, unless its heading makes it labels."""
    for column, fault in table.faults.items():
        is_unnamed_first = column == 0 and table.has_header and not table.headings[0]
        is_named = kind_of(table.headings[column]) not in (Heading.OTHER, Heading.DOUBTFUL)
        if column not in settled and not is_unnamed_first and not is_named:
            raise ValueError(fault)


def split_columns(table: Table, options: TableOptions, is_frame: bool = False) -> Samples:
    """Samples × features, with the labels and the design of the rows."""
    notes = list(table.notes)

    def ask(column: int, doubt: str) -> None:
        if options.labels is not None or options.columns is not None:
            return
        if not is_frame:
            raise ValueError(
                f"{table.spell([column])} {doubt}. If it holds labels, give "
                f"{option('labels', table.name(column))}; if data, {option('labels', False)}"
            )
        if table.has_header:
            notes.append(f"{table.spell([column])} {doubt}, and is read as data; see set_index")

    if len(options.label_columns) > 1:
        raise ValueError("labels names several columns, but the rows of an array have one label")
    chosen = [table.find(name) for name in options.label_columns]
    named = chosen + [table.find(name) for name in options.design if name in table.headings]
    wanted = [k for k in table.select(options.columns or ()) if k not in named]
    roles = _Roles(table, ask)
    found = {*table.holding(Content.TEXT), *table.keys, *roles.descriptive(is_frame), *named}
    aside = sorted(found.difference(wanted))
    vectors = [] if wanted else table.holding(Content.VECTORS)
    if not wanted:
        _raise_faults(table, named)
        wanted = vectors or [k for k in table.holding(Content.NUMBERS) if k not in found]
    if not wanted:
        raise NoNumbersError
    if options.labels is None:
        labellings = _labellings(table, aside, Trust.LIKELY if is_frame else Trust.CERTAIN)
        if labellings:
            first = next(k for k in aside if table.headings[k] == labellings[0].name)
            role = "numbers" if labellings[0].counts_from is not None else "labels"
            notes.append(f"{table.spell([first])} {role} the rows")
            named.append(first)
        elif not vectors and not is_frame:
            roles.doubt_first_column(notes)
    else:
        labellings = tuple(Labels(table.as_typed(k), name=table.headings[k]) for k in chosen)
    if vectors:
        aside = sorted({*aside, *table.holding(Content.NUMBERS)})
    if options.columns is None and (unused := [k for k in aside if k not in named]):
        remedy = "" if is_frame else "; columns= (--columns) names the measurements"
        notes.append(f"leaving out {table.spell(unused)}, as no measurement{remedy}")
    design = {_key(table, k): _design_values(table, k) for k in aside}
    if len(vectors) > 1:
        arrays = {_key(table, k): table.values(k) for k in vectors}
        return Samples(arrays, None, labellings, design, notes)
    values = table.numbers(wanted)
    has_names = table.has_header and values.shape[1] == len(wanted)
    features = [table.headings[k] for k in wanted] if has_names else None
    return Samples({"": values}, features, labellings, design, notes)


def without_summaries(samples: Samples, may_drop_columns: bool = True) -> Samples:
    """Less the rows and columns, such as a total, that summarise the others."""
    if "" not in samples.arrays:
        return samples
    values, features, notes = samples.arrays[""], samples.features, list(samples.notes)
    labellings, design = samples.labellings, samples.design
    texts = [k.values for k in labellings] + list(design.values())
    if rows := find_summaries(values, list(filter(is_text, texts)), "row", notes):
        values = np.delete(values, rows, 0)
        labellings = tuple(Labels(np.delete(k.values, rows), k.trust, k.name) for k in labellings)
        design = {name: np.delete(column, rows) for name, column in design.items()}
    names = [np.array(features, object)] if features and may_drop_columns else None
    if names and (columns := find_summaries(values.T, names, "column", notes)):
        values, features = np.delete(values, columns, 1), list(np.delete(names[0], columns))
    return Samples({"": values}, features, labellings, design, notes)
