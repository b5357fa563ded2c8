"""Delimited text, as spreadsheets save it."""

import contextlib
import csv
import io
import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from similis.io.files import PathLike, replacing

DELIMITERS = ",\t;|"
_MOST_TITLE_LINES = 50
# A spreadsheet would run a cell that starts with one of these; a quote in front makes it text.
_ACTIVE = ("=", "+", "-", "@", "\t", "\r", " ", "'")
_MISSING = ("", "na", "n/a", "#n/a", "null")
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+(e[-+]?\d+)?", re.IGNORECASE)

Line = tuple[int, list[str]]


def as_text_cell(text: str) -> str:
    return "'" + text if text.startswith(_ACTIVE) else text


def from_text_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and as_text_cell(cell[1:]) == cell else cell


def _as_float(cell: str) -> float:
    text = cell.strip().replace("−", "-")
    if text.lower() in _MISSING:
        return math.nan
    if "_" in text:  # Python would read a label such as 1_2 as 12
        raise ValueError(text)
    return float(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)


def is_number(cell: str) -> bool:
    try:
        _as_float(cell)
    except ValueError:
        return False
    return True


def parse_number(cell: str, line: int) -> float:
    """An empty cell is NaN. A decimal comma is read as a point."""
    try:
        return _as_float(cell)
    except ValueError:
        raise ValueError(f"line {line} has {cell!r} where a number belongs") from None


def parse_numbers(cells: list[str], line: int) -> list[float]:
    if "_" not in "".join(cells):
        with contextlib.suppress(ValueError):
            return list(map(float, cells))  # much faster, and enough for most lines
    return [parse_number(cell, line) for cell in cells]


def read_text(path: Path) -> str:
    return path.read_bytes().decode("utf-8-sig")


def split_lines(text: str, delimiter: str) -> Iterator[Line]:
    """The numbered lines that are not empty."""
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    return ((reader.line_num, cells) for cells in reader if "".join(cells).strip())


def read_table(path: Path, starts_table: Callable[[list[str]], bool]) -> list[Line]:
    """The numbered lines from the first that `starts_table` accepts, without the empty ones.

    The delimiter is the one under which that line comes soonest. The result is empty if none does.
    """
    text = read_text(path)

    def start(delimiter: str) -> int:
        head = itertools.islice(split_lines(text, delimiter), _MOST_TITLE_LINES)
        return next((n for n, cells in head if starts_table(cells)), len(text) + 1)

    first, delimiter = min((start(delimiter), delimiter) for delimiter in DELIMITERS)
    return [line for line in split_lines(text, delimiter) if line[0] >= first]


def write_table(path: PathLike, lines: Iterable[Iterable[object]], delimiter: str = ",") -> None:
    """Whole or not at all. Text stays text in a spreadsheet, and NaN is an empty cell."""
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows(
            [as_text_cell(c) if isinstance(c, str) else "" if c != c else c for c in line]
            for line in lines
        )
