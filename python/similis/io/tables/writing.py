"""Delimited text that a spreadsheet opens safely."""

import csv
from collections.abc import Iterable

from similis.inputs.names import readable_name
from similis.io.files import PathLike, replacing

# A spreadsheet would run a cell that starts with one of these; a quote in front makes it text.
_ACTIVE = ("=", "+", "-", "@", "\t", "\r", " ", "'")


def as_text_cell(text: str) -> str:
    return readable_name("'" + text if text.startswith(_ACTIVE) else text)


def from_text_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and as_text_cell(cell[1:]) == cell else cell


def write_table(path: PathLike, lines: Iterable[Iterable[object]], delimiter: str = ",") -> None:
    """Whole or not at all. Text stays text in a spreadsheet, and NaN is an empty cell."""
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows(
            [as_text_cell(c) if isinstance(c, str) else "" if c != c else c for c in line]
            for line in lines
        )
