"""A matrix of numbers in delimited text, with or without a title, a header and row labels."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis.io.tables import DELIMITERS, Line, is_number, parse_numbers, read_text, split_lines

_LABEL_HEADING = re.compile(
    r"(.*[ _.-])?(id|index|idx|name|label|number|no|nr)s?\.?|unnamed: 0|#|"
    r"(sample|subject|stimulus|stim|condition|trial|image|item|row|observation|sentence)(s|id)?",
    re.IGNORECASE,
)


class LabelledMatrix(NamedTuple):
    values: NDArray[np.float64]
    rows: list[str] | None
    columns: list[str] | None


def _is_text(cell: str) -> bool:
    return not is_number(cell)


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def _split(text: str) -> list[Line]:
    """Commas come late, because they are decimal marks wherever another delimiter is in use."""
    last = next((line for line in reversed(text.splitlines()) if any(map(str.isdigit, line))), None)
    if last is None:
        return []
    candidates = [d for d in (*DELIMITERS.replace(",", ""), ",", " ") if d in last.strip(" ")] or [
        ","
    ]
    numeric = (d for d in candidates if all(map(is_number, next(split_lines(last, d))[1][1:])))
    lines = list(split_lines(text, next(numeric, candidates[0])))
    # Columns that are empty throughout, at either edge, are only a spreadsheet's margins.
    used = [k for _, cells in lines for k, cell in enumerate(cells) if cell.strip()]
    return [(number, cells[min(used) : max(used) + 1]) for number, cells in lines]


def _holds_numbers(cells: list[str], width: int) -> bool:
    filled = _filled(cells if width == 1 else cells[1:])
    return 2 * sum(map(is_number, filled)) > len(filled) or (not filled and is_number(cells[0]))


def _is_numeric_header(line: Line, rest: list[Line], width: int) -> bool:
    corner, *labels = first = [cell.strip() for cell in line[1]]
    counts = [str(k) for k in range(width + 1)]
    if width < 3 or (is_number(corner) and corner):
        return width >= 3 and len(rest) == width and first in (counts[:-1], counts[1:])
    if labels != [cells[0].strip() for _, cells in rest]:
        return False
    # The first line and column of a symmetric matrix repeat each other, just as labels do.
    if not corner and not any(_filled(cells[k : k + 1]) for k, (_, cells) in enumerate(rest, 1)):
        return False
    if all(map(str.isdigit, labels)) and len(set(labels)) == len(labels):
        return True
    raise ValueError(f"line {line[0]} starts with {corner!r}: is it a header? Use text labels")


def _split_header(
    lines: list[Line], width: int, is_header: Callable[[Line, list[Line], int], bool]
) -> tuple[list[str] | None, list[Line]]:
    start = next((k for k, (_, cells) in enumerate(lines) if _holds_numbers(cells, width)), None)
    if start is None:
        raise ValueError("it holds no numbers")
    # The first line of a lower triangle may be a bare label, just like a title.
    if (
        start > 1
        and len(_filled(lines[start - 1][1])) == 1
        and lines[start - 1][1][0] in lines[start - 2][1]
    ):
        start -= 1
    if start > 0 and len(_filled(lines[start - 1][1])) >= max(1, width - 1):
        return lines[start - 1][1], lines[start:]
    if is_header(lines[start], lines[start + 1 :], width):
        return lines[start][1], lines[start + 1 :]
    return None, lines[start:]


def _has_labels(header: list[str] | None, firsts: list[str], width: int) -> bool:
    empty_corner = (
        header is not None and width > 1 and (len(header) < width or not header[0].strip())
    )
    return empty_corner or 2 * sum(map(_is_text, firsts)) > len(firsts)


def _parse(
    header: list[str] | None, body: list[Line], width: int, has_labels: bool, ragged: bool
) -> LabelledMatrix:
    if width == has_labels:
        raise ValueError("it holds no numbers")
    values = np.full((len(body), width - has_labels), np.nan)
    for row, (number, cells) in zip(values, body, strict=True):
        if len(cells) != width and not ragged:
            raise ValueError(f"line {number} has {len(cells)} cells, but the last line has {width}")
        row[: len(cells) - has_labels] = parse_numbers(cells[has_labels:], number)
    columns = None if header is None else [cell.strip() for cell in header[-values.shape[1] :]]
    return LabelledMatrix(
        values, [cells[0].strip() for _, cells in body] if has_labels else None, columns
    )


def read_labelled_matrix(path: Path) -> LabelledMatrix:
    """An empty cell is NaN. The short lines of a lower triangle are filled up with that."""
    lines = _split(read_text(path))
    width = len(lines[-1][1]) if lines else 0
    header, body = _split_header(lines, width, _is_numeric_header)
    firsts = [cells[0].strip() for _, cells in body]
    repeats_header = header is not None and firsts == [cell.strip() for cell in header[1:]]
    is_triangle = [len(cells) for _, cells in body] == list(range(width - len(body) + 1, width + 1))
    return _parse(
        header, body, width, repeats_header or _has_labels(header, firsts, width), is_triangle
    )


def _counts_up(cells: list[str]) -> bool:
    return cells[0] in ("0", "1") and cells == [str(int(cells[0]) + k) for k in range(len(cells))]


def _numbers_the_features(line: Line, rest: list[Line], width: int) -> bool:
    """As the header that pandas writes for an array."""
    corner, *labels = first = [cell.strip() for cell in line[1]]
    if not rest or not labels:
        return False
    if _is_text(corner) or not corner:
        has_text_below = 2 * sum(_is_text(cells[0]) for _, cells in rest) > len(rest)
        is_numbered = _counts_up(labels) and (len(labels) > 1 or labels == ["0"])
        return (
            bool(_LABEL_HEADING.fullmatch(corner))
            or (has_text_below and not corner)
            or (is_numbered and not corner)
            or (bool(corner) and not has_text_below)
        )
    if not _counts_up(first):
        return False
    if (
        any(re.search(r"\d[.,]\d", cell) for _, cells in rest[:5] for cell in cells)
        and corner == "0"
    ):
        return True
    if width > 3:
        raise ValueError(
            f"line {line[0]} counts up from {corner}: is it a header? Use text there, or remove it"
        )
    return False


def read_sample_table(path: Path) -> LabelledMatrix:
    """Samples × features. A column of numbers holds labels if its heading says so."""
    lines = _split(read_text(path))
    width = len(lines[-1][1]) if lines else 0
    header, body = _split_header(lines, width, _numbers_the_features)
    firsts = [cells[0].strip() for _, cells in body]
    is_named = header is not None and width > 1 and _LABEL_HEADING.fullmatch(header[0].strip())
    has_labels = bool(is_named) or _has_labels(header, firsts, width)
    table = _parse(header, body, width, has_labels, False)
    if not has_labels and width > 1 and len(body) > 4 and _counts_up(firsts):
        raise ValueError(
            "its first column counts the rows. If those are labels, head the column 'id'; if "
            "they are data, move it"
        )
    if second := [
        c
        for c in (table.columns or [])[:1]
        if has_labels and re.fullmatch(r"(.*[ _.-])?id|unnamed: 0", c, re.I)
    ]:
        raise ValueError(
            f"its column {second[0]!r} looks like a second column of labels; remove one"
        )
    return table
