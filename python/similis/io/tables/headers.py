"""Rules that find a table's header, and the line at which its body starts."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from similis.inputs.headings import kind_of, plain
from similis.inputs.table import NoNumbersError
from similis.io.tables.numbers import is_number, is_vector, resembles_number, to_number
from similis.io.tables.sheet import Sheet
from similis.results.phrases import option

MOST_TITLE_LINES = 50
_SAMPLED_CELLS = 200
_FRACTION = re.compile(r"\d[.,]\d")


class Header(NamedTuple):
    """Positions among the records. All others above `start` are left out."""

    record: int | None
    start: int
    note: str = ""


# From a sheet, and whether the user says that it has a header.
HeaderRule = Callable[[Sheet, bool | None], Header]


class _Counts(NamedTuple):
    """Of one line's cells in the columns of numbers."""

    numbers: int
    words: int

    @property
    def is_data(self) -> bool:
        return self.numbers >= max(1, self.words)


def _is_numeric(cell: str) -> bool:
    return is_number(cell) or is_vector(cell)


def numeric_columns(sheet: Sheet) -> list[bool]:
    """For the first columns, whether their lower cells are mostly numbers or empty."""
    sample = [sheet.cells(k, _SAMPLED_CELLS) for k in sheet.lower_end]
    columns = [[c[k] for c in sample if c[k:] and c[k]] for k in range(max(map(len, sample)))]
    return [2 * sum(_is_numeric(c) or resembles_number(c) for c in k) >= len(k) for k in columns]


def _count(cells: list[str], numeric: list[bool]) -> _Counts:
    filled = [cell for cell, counts in zip(cells, numeric, strict=False) if cell and counts]
    numbers = sum(map(_is_numeric, filled))
    return _Counts(numbers, len(filled) - numbers)


def _is_units(cells: list[str], counts: _Counts) -> bool:
    """Or the line on which pandas names the index below a header of several lines."""
    names_index = counts == (0, 0) and kind_of(cells[0]).names_samples
    has_words = counts.numbers == 0 and counts.words > 0
    return names_index or (has_words and not any(map(resembles_number, cells)))


def _text_header(sheet: Sheet, numeric: list[bool]) -> Header:
    """The fullest line of words above the first full line of numbers, if there is one."""
    lines: list[tuple[list[str], _Counts]] = []
    for k in range(min(MOST_TITLE_LINES, len(sheet.records))):
        cells = sheet.cells(k, _SAMPLED_CELLS)
        lines.append((cells, _count(cells, numeric)))
        if lines[-1][1].is_data and 2 * lines[-1][1].numbers > sum(numeric):
            break

    def fullness(k: int) -> int:
        cells, counts = lines[k]
        # R leaves out the heading of the labels, so that the others stand one column early.
        words = max(
            counts.words, _count(cells, numeric[1:]).words * (len(cells) == len(numeric) - 1)
        )
        is_dirty_data = k > 0 and lines[k - 1][1].words > 0 and any(map(resembles_number, cells))
        is_header = not counts.is_data and 2 * words >= sum(numeric) and not is_dirty_data
        return len(set(filter(None, cells))) if is_header and words else 0

    best = max(reversed(range(len(lines))), key=fullness)
    if fullness(best):
        below = range(best + 1, len(lines))
        return Header(best, next((k for k in below if not _is_units(*lines[k])), len(lines)))
    if (start := next((k for k, (_, counts) in enumerate(lines) if counts.is_data), None)) is None:
        raise NoNumbersError
    return Header(None, start)


def _doubt(sheet: Sheet, k: int, sign: str) -> str:
    return (
        f"line {sheet.line_numbers[k]} {sign}: is it a header? Say so with "
        f"{option('header', True)} or {option('header', False)}"
    )


def _step_of(cells: list[str]) -> float | None:
    """If they are evenly spaced numbers."""
    steps = np.diff([to_number(c) if is_number(c) else np.nan for c in cells])
    is_even = len(steps) and steps[0] != 0 and np.allclose(steps, steps[0], rtol=1e-3, atol=0)
    return float(steps[0]) if is_even else None


def _rises(cells: list[str]) -> bool:
    return all(map(is_number, cells)) and bool((np.diff(list(map(to_number, cells))) > 0).all())


def _counts_up(cells: list[str]) -> bool:
    return cells[0] in ("0", "1") and cells == [str(int(cells[0]) + k) for k in range(len(cells))]


def _heads_labels(sheet: Sheet, k: int, has_text_labels: bool, is_square: bool) -> bool:
    """For a line of numbers whose first cell is none."""
    corner, *rest = sheet.cells(k, _SAMPLED_CELLS)
    below = range(k + 1, min(len(sheet.records), k + 1 + len(rest)))
    if rest == [sheet.cells(j, 1)[0] for j in below]:
        # The first line and column of a symmetric matrix repeat each other, just as labels do.
        diagonal = [sheet.cells(j, _SAMPLED_CELLS)[j - k :][:1] for j in below[:10]]
        if not corner and not any(cell for cells in diagonal for cell in cells):
            return False
        if all(map(str.isdigit, rest)) and len(set(rest)) == len(rest):
            return True
        if is_square and not corner:
            raise ValueError(_doubt(sheet, k, "starts with an empty cell"))
    if corner:
        if kind_of(corner).names_samples or has_text_labels:
            return kind_of(corner).names_samples
        # Times or wavelengths rise. Otherwise the corner is more likely a mistyped number.
        return _rises(rest) and not resembles_number(corner) and corner[0].isalpha()
    return has_text_labels or (_counts_up(rest) and (len(rest) > 1 or rest == ["0"]))


def _numeric_header(sheet: Sheet, k: int, has_text_labels: bool, is_square: bool) -> Header:
    """A line of numbers may be a header too, as that which pandas writes for an array is."""
    first = sheet.cells(k, _SAMPLED_CELLS)
    as_data = Header(None, k)
    as_header = Header(k, k + 1, f"line {sheet.line_numbers[k]} is read as the header")
    if (below := len(sheet.records) - k - 1) == 0:
        return as_data
    if set(sheet.widths[k + 1 :]) == {sheet.widths[k] + 1} and (
        has_text_labels or _counts_up(first)
    ):
        return as_header  # without a cell above the labels
    if len(first) > 1 and not (first[0] and is_number(first[0])):
        if _heads_labels(sheet, k, has_text_labels, is_square):
            return as_header
        first = first[1:]
    rows = range(k + 1, k + 1 + min(5, below))
    following = [sheet.cells(j, _SAMPLED_CELLS)[-len(first) :] for j in rows]
    fractions = np.mean([bool(_FRACTION.search(cell)) for cells in following for cell in cells])
    counts_up = _counts_up(first) and not has_text_labels
    is_pandas = counts_up and fractions > 0 and first[0] == "0" and len(first) > 1
    are_whole = all(map(str.isdigit, first))
    if is_square:
        spare = below + 1 - len(sheet.cells(k))  # the lines that a square matrix would not have
        is_numbered = spare == 1 and below >= 3 and are_whole and _step_of(first)
        return as_header if is_numbered or (is_pandas and spare != 0) else as_data
    if is_pandas:
        return as_header
    if counts_up:
        doubt = _doubt(sheet, k, f"counts up from {first[0]}")
        if len(first) > 3:
            raise ValueError(doubt)
        return as_data._replace(note=f"read as data, but {doubt}" if first[0] == "0" else "")
    if len(first) > 4 and _step_of(first) and not any(map(_step_of, following)):
        raise ValueError(_doubt(sheet, k, "holds evenly spaced numbers"))
    if len(first) > 3 and are_whole and fractions > 0.5 and _rises(first):
        raise ValueError(_doubt(sheet, k, "holds rising whole numbers above fractions"))
    return as_data


def _may_be_title(sheet: Sheet, header: Header) -> bool:
    """Above a narrow table a title looks like a header, but an empty line sets it apart."""
    numbers = sheet.line_numbers[header.start - 1 : header.start + 2]
    is_narrow = sheet.widths[header.start] <= 2 or sheet.delimiter == " "
    return is_narrow and np.diff(numbers).tolist() in ([2, 1], [3, 1])


def above_numbers(sheet: Sheet, stated: bool | None, is_square: bool = False) -> Header:
    """For samples × features; with `is_square`, for a matrix that may be an RDM."""
    numeric = numeric_columns(sheet)
    if not any(numeric):
        raise NoNumbersError
    found = _text_header(sheet, numeric)
    if stated is False:
        return Header(None, found.start)
    if found.record is None:
        if stated:
            return Header(found.start, found.start + 1)
        return _numeric_header(sheet, found.start, not numeric[0], is_square)
    if stated or found.start == len(sheet.records) or not _may_be_title(sheet, found):
        return found
    below = _numeric_header(sheet, found.start, not numeric[0], is_square)
    return found._replace(note=below.note) if below.record is None else below


def above_square(sheet: Sheet, stated: bool | None) -> Header:
    return above_numbers(sheet, stated, is_square=True)


def above_labels(sheet: Sheet, _stated: bool | None, count: int, names: Collection[str]) -> Header:
    """For a table that may be text throughout, and should have `count` rows.

    Args:
        names: The headings that the wanted column often has.
    """
    records, numeric = range(len(sheet.records)), numeric_columns(sheet)
    lines = [sheet.cells(k) for k in records]
    width, spare = sum(map(bool, lines[-1])), len(lines) - count

    def is_header(k: int) -> bool:
        if sum(map(bool, lines[k])) < width - 1 or lines[k] in lines[k + 1 :]:
            return False
        counts = _count(lines[k], numeric)
        is_above_numbers = (
            counts.words > counts.numbers
            and k + 1 in records
            and not _count(lines[k + 1], numeric).words
        )
        is_known = any(plain(cell) in names for cell in lines[k]) or (
            width > 1 and any(kind_of(cell).names_samples for cell in lines[k])
        )
        return is_above_numbers or is_known

    found = [k for k in records[: min(MOST_TITLE_LINES, max(spare, 1) + 2)] if is_header(k)]
    if found:
        best = max(reversed(found), key=lambda k: len(set(filter(None, lines[k]))))
        return Header(best, found[-1] + 1 if found[-1] + 1 == spare else best + 1)
    # A line that does not recur could also be a group of its own, but not among repeated ones.
    rest = set(map(tuple, lines[spare:]))
    if 0 < spare <= 3 and len(rest) < count and not rest & set(map(tuple, lines[:spare])):
        return Header(spare - 1, spare, f"{sheet.text(spare - 1)!r} is read as a heading")
    return Header(None, 0)
