"""The lines below a header, as typed columns."""

import csv
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from similis.inputs.frames import stack_vectors
from similis.inputs.headings import Heading, kind_of
from similis.inputs.labels import are_distinct, are_whole
from similis.inputs.table import NoNumbersError, Table, TableOptions, find_name
from similis.io.tables import numbers
from similis.io.tables.headers import Header, numeric_columns
from similis.io.tables.parsing import parse_records
from similis.io.tables.sheet import Sheet
from similis.results.phrases import option, quote_some, spell_some


def _has_labels_in_front(sheet: Sheet, start: int) -> bool:
    """R writes no heading above them, and puts them in quotes."""
    firsts = [sheet.cells(k, 1)[0] for k in range(start, min(len(sheet.records), start + 50))]
    if sheet.records[start].startswith(b'"') or not all(map(numbers.is_number, firsts)):
        return True
    values = np.array(list(map(numbers.to_number, firsts)))
    if sheet.widths[start] == 2:  # one heading looks like a title, so it needs more evidence
        return len(values) > 1 and bool((np.diff(values) == 1).all())
    return are_whole(values) and are_distinct(values)


def _headings(sheet: Sheet, header: Header, width: int) -> list[str] | None:
    """None if there is no header, or that line turns out to be a title."""
    if header.record is None:
        return None
    cells = [cell.strip() for cell in sheet.raw_cells(header.record)]
    if cells[0].startswith("# ") or (cells[0] == "#" and len(cells) > width):  # np.savetxt's
        cells[:1] = filter(None, [cells[0][2:]])
    lines = [sheet.raw_cells(k) for k in sheet.lower_end if k >= header.start]
    filled = max((k for line in lines for k, cell in enumerate(line, 1) if cell.strip()), default=0)
    if len(cells) >= filled or len(set(sheet.widths[header.start :])) > 1:
        return cells
    is_shifted = len(cells) == filled - 1 and _has_labels_in_front(sheet, header.start)
    return ["", *cells] if is_shifted else None


def _check_widths(sheet: Sheet, start: int, used: int, headings: list[str] | None) -> None:
    """Only the lines of a lower triangle may be short."""
    widths = np.minimum(sheet.widths[start:], used)
    if len(widths) > 2 and np.all(np.diff(widths) == 1):
        return
    expected = np.bincount(widths).argmax() if headings is None else min(len(headings), used)
    for k in np.flatnonzero(widths != expected)[:1]:
        other = "other lines have" if headings is None else "the header has"
        number = sheet.line_numbers[start + k]
        raise ValueError(f"line {number} has {widths[k]} cells, but {other} {expected}")


def _decimal_mark(marks: set[str], delimiter: str) -> str | None:
    """Semicolons are used where commas are decimal marks."""
    return next(iter(marks)) if len(marks) == 1 else "," if delimiter == ";" else None


def _is_words(cells: NDArray[Any]) -> bool:
    """Judged from some of the cells, so that a long column of labels costs little."""
    sample = list(filter(None, cells[:: max(1, len(cells) // 100)]))
    return bool(sample) and not any(
        numbers.is_number(cell) or numbers.resembles_number(cell) for cell in sample
    )


def _parse_cells(cells: NDArray[Any], mark: str | None) -> tuple[NDArray[Any], dict[int, str]]:
    """The numbers, and by row what is wrong with those that are none."""
    if (values := numbers.to_numbers(cells, mark)) is not None:
        return values, {}
    values, wrong = np.empty(len(cells)), {}
    for row, cell in enumerate(cells):
        try:
            values[row] = numbers.to_number(cell, mark)
        except numbers.AmbiguousNumberError:
            wrong[row] = ", whose comma could mark decimals or thousands; write it without one"
        except ValueError:
            wrong[row] = " where a number belongs"
    return values, wrong


def _type_column(table: Table, column: int, lines: Sequence[int], mark: str | None) -> None:
    """For a column that pandas has left as strings."""
    cells = table.others[column]
    if (filled := list(filter(None, cells))) and all(map(numbers.is_vector, filled)):
        vectors = [numbers.to_vector(cell) if cell else None for cell in cells]
        table.others[column] = stack_vectors(vectors, table.headings[column])
        return
    if _is_words(cells):
        return
    values, wrong = _parse_cells(cells, mark)
    if not wrong:
        table.cells.isetitem(column, values)
        table.spellings[column] = table.others.pop(column)
        return
    may_be_ornate = column > 0 or table.has_header
    words = sum(not (may_be_ornate and numbers.resembles_number(cells[row])) for row in wrong)
    if 2 * words <= len(filled):
        row, fault = next(iter(wrong.items()))
        remedy = f"; if that line is a header, give {option('header', True)}"
        is_doubtful = row == 0 and not table.has_header
        table.faults[column] = f"line {lines[row]} has {cells[row]!r}{fault}{remedy * is_doubtful}"


def _strings(column: "pd.Series[Any]") -> NDArray[Any]:
    """macOS stores an accent as a character of its own, and other systems do not."""
    cells = list(map(str.strip, column.to_numpy(object, na_value="")))
    if not all(map(str.isascii, cells)):
        cells = [unicodedata.normalize("NFC", cell) for cell in cells]
    return np.array(cells, object)


def _keep_as_typed(sheet: Sheet, headings: list[str], options: TableOptions) -> set[int]:
    """The columns that may be labels, in which 007 and NA are not numbers."""
    chosen = (find_name(name, headings) for name in options.label_columns)
    return {
        sheet.margin,
        *(k for k in chosen if k is not None),
        *(k for k, numeric in enumerate(numeric_columns(sheet), sheet.margin) if not numeric),
        *(k for k, heading in enumerate(headings) if heading and kind_of(heading) != Heading.OTHER),
    }


def _notes(sheet: Sheet, header: Header, has_header: bool) -> list[str]:
    notes = [header.note] if header.note else []
    if above := [k for k in range(header.start) if k != header.record or not has_header]:
        texts = quote_some((sheet.text(k).strip(sheet.delimiter) for k in above), 3)
        notes.append(f"leaving out {texts} above the table")
    first, last = sheet.line_numbers[header.start], sheet.line_numbers[-1]
    if gaps := [str(number) for number in sheet.gaps if first < number < last]:
        notes.append(f"leaving out the empty row at line {spell_some(gaps, 5)}")
    return notes


def parse_body(sheet: Sheet, header: Header, options: TableOptions, as_text: bool) -> Table:
    """The short lines of a lower triangle are filled up with NaN."""
    start = header.start
    if start >= len(sheet.records):
        raise NoNumbersError("it holds no numbers below its header")
    width = max(sheet.widths[start:])
    given = _headings(sheet, header, width)
    width = max(width, len(given or ()))
    headings = [*(given or ()), *[""] * width][:width]
    sampled = [cell for k in sheet.lower_end for cell in sheet.cells(k, 200)]
    has_commas = numbers.marks_in(sampled) == {","} and sheet.delimiter != ","
    as_typed = range(width) if as_text else _keep_as_typed(sheet, headings, options)
    cells = parse_records(
        sheet.records[start:],
        width,
        sheet.delimiter,
        {k for k in as_typed if k < width},
        # It halves pandas' speed, and matters only where a quote follows a space.
        skipinitialspace=any(b' "' in sheet.records[k] for k in sheet.quoted),
        quoting=csv.QUOTE_MINIMAL if sheet.quoting else csv.QUOTE_NONE,
        decimal="," if has_commas else ".",
    )
    others = {
        k: _strings(cells[k]) for k, dtype in enumerate(cells.dtypes) if dtype.kind not in "biuf"
    }

    def is_used(k: int) -> bool:
        return bool(headings[k] or (any(others[k]) if k in others else cells[k].notna().any()))

    first = next((k for k in range(sheet.margin) if is_used(k)), sheet.margin)
    end = 1 + next((k for k in reversed(range(width)) if is_used(k)), first)
    _check_widths(sheet, start, end, given)
    table = Table(
        cells.iloc[:, first:end],
        headings[first:end],
        {k - first: strings for k, strings in others.items() if first <= k < end},
        notes=_notes(sheet, header, given is not None),
    )
    if not as_text:
        marks = numbers.marks_in([*sampled, *(c for k in table.others.values() for c in k[:1000])])
        for column in list(table.others):
            mark = _decimal_mark(marks, sheet.delimiter)
            _type_column(table, column, sheet.line_numbers[start:], mark)
    return table
