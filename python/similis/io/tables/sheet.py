"""Delimited text as its lines, less the empty ones."""

import codecs
import csv
import functools
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from similis.io.tables.numbers import is_number, is_vector

# Commas come late, because they are decimal marks wherever another delimiter is in use.
DELIMITERS = "\t;|,"
_NO_DELIMITER = "\x1f"
_CONTENT = re.compile(rb'[^\s;|,"]')
_FILLERS = b' \t\r\n;|,"`'
_QUOTE = ord('"')
_SAMPLED_LINES = 8
_SAMPLED_BYTES = 1000


def _count(line: bytes, byte: int) -> int:
    """NumPy is the quicker on long lines."""
    if len(line) < 3000:
        return line.count(byte)
    return int(np.count_nonzero(np.frombuffer(line, np.uint8) == byte))


def _has_bare_return(line: bytes) -> bool:
    """Excel for Mac has ended lines so."""
    return line.find(b"\r", 0, -2) >= 0


def read_lines(path: Path) -> list[bytes]:
    """They stay bytes, which is how pandas parses them."""
    with path.open("rb", buffering=2**20) as file:
        lines = file.readlines()
    lines[:1] = [line.removeprefix(codecs.BOM_UTF8) for line in lines[:1]]
    return b"".join(lines).splitlines(keepends=True) if any(map(_has_bare_return, lines)) else lines


def _split(text: str, delimiter: str, quoting: bool = True) -> list[str]:
    text = text.strip() if delimiter == " " else text.rstrip("\r\n")
    if quoting and '"' in text:
        return next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    return [cell for cell in text.split(" ") if cell] if delimiter == " " else text.split(delimiter)


def _is_filled(line: bytes) -> bool:
    """`""` is how a missing value is written in a table of one column."""
    if line.startswith(b"```"):  # from a table that was copied with its code fence
        return False
    return _CONTENT.search(line) is not None or line.strip() == b'""'


def _lower_end(items: Sequence[bytes]) -> Sequence[bytes]:
    """Some lines that are surely below any title and header."""
    return items[max(len(items) // 2, len(items) - _SAMPLED_LINES) :]


def _find_delimiter(lines: list[bytes], candidates: str) -> str:
    """Of those that split the lines, the one that leaves the largest share of numbers.

    A comma or a space may lie within a number or a label, so any other goes first.
    """
    sample = _lower_end(list(filter(_is_filled, lines[-100:])) or list(filter(_is_filled, lines)))
    texts = [line[:_SAMPLED_BYTES].decode(errors="replace") for line in sample]
    top = next(filter(_is_filled, lines), b"").decode(errors="replace")
    has_commas_throughout = {line.count(b",") for line in sample} == {top.count(",")} != {0}
    if has_commas_throughout and "|" not in top:  # so the bars lie within labels
        candidates = candidates.replace("|", "")

    def share_of_numbers(delimiter: str) -> float:
        split = [_split(text, delimiter) for text in texts]
        # Some of a list of labels may hold a comma, but a line of numbers that does is split.
        count = sum(len(cells) > 1 for cells in split)
        if count == 0 or (" " not in candidates and 2 * count <= len(split)):
            return -1
        filled = [cell for cells in split for cell in cells if cell.strip()]
        found = sum(is_number(cell) or is_vector(cell + "]") for cell in filled)
        if not found:
            return 0 if filled and delimiter != " " else -1
        is_sure = delimiter not in ", " and len(set(map(len, split))) == 1
        return is_sure + found / len(filled)

    shares = {delimiter: share_of_numbers(delimiter) for delimiter in candidates}
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= 0 else _NO_DELIMITER


def _are_quotes_literal(lines: list[bytes], odd: list[bytes], delimiter: str) -> bool:
    """A quote that opens a cell of several lines would leave each of them short."""
    sample = _lower_end([line for line in lines[-100:] if line.strip()])
    counts = {line.count(delimiter.encode()) for line in (*odd, *sample)}
    return bool(odd) and len(counts) == 1 and counts != {0}


class Sheet:
    """A record is a line, or several if a quoted cell goes on.

    Attributes:
        line_numbers: Where each record starts, from 1.
        quoted: The records that hold a quote.
        gaps: The lines within the table that have delimiters and nothing else.
    """

    def __init__(self, lines: list[bytes], delimiter: str) -> None:
        quoted = [k for k, line in enumerate(lines) if _QUOTE in line]
        unclosed = [k for k in quoted if _count(lines[k], _QUOTE) % 2]
        self.delimiter = delimiter
        self.quoting = not _are_quotes_literal(lines, [lines[k] for k in unclosed], delimiter)
        if self.quoting and unclosed:
            lines = self._join_quoted(lines, unclosed)
        # The first byte settles nearly every line.
        empty = {k for k, line in enumerate(lines) if line[:1] in _FILLERS and not _is_filled(line)}
        self.line_numbers = [k + 1 for k in range(len(lines)) if k not in empty]
        self.records = [lines[number - 1] for number in self.line_numbers]
        self.quoted = [k for k, r in enumerate(self.records) if _QUOTE in r] if quoted else []
        self.gaps = [k + 1 for k in sorted(empty) if lines[k].strip(b" \r\n")]

    @classmethod
    def of(cls, lines: list[bytes], may_use_spaces: bool) -> "Sheet":
        sheet = cls(lines, _find_delimiter(lines, DELIMITERS + " " * may_use_spaces))
        return cls(lines, _NO_DELIMITER) if sheet._is_column_of_decimal_commas() else sheet

    def _is_column_of_decimal_commas(self) -> bool:
        """Only a heading without a comma tells it from two columns."""
        if self.delimiter != "," or len(self.records) < 2 or b"," in self.records[0]:
            return False
        firsts = [record.partition(b",")[0] for record in self.records[1:4]]
        is_numbered = firsts in ([b"0", b"1", b"2"], [b"1", b"2", b"3"])
        rest = (record.decode() for record in self.records[1:])
        return not is_numbered and not is_number(self.text(0)) and all(map(is_number, rest))

    def _join_quoted(self, lines: list[bytes], unclosed: list[int]) -> list[bytes]:
        """The lines that continue a record are left empty, so that all keep their numbers."""
        lines = list(lines)
        for start in (k for k in unclosed if lines[k]):
            rest = (lines[k].decode() for k in range(start, len(lines)))
            reader = csv.reader(rest, delimiter=self.delimiter, skipinitialspace=True)
            next(reader)
            end = start + reader.line_num
            lines[start:end] = [b"".join(lines[start:end]), *[b""] * (end - start - 1)]
        return lines

    def text(self, k: int) -> str:
        return self.records[k].decode().strip()

    def raw_cells(self, k: int) -> list[str]:
        return _split(self.records[k].decode(), self.delimiter, self.quoting)

    def cells(self, k: int, most: int | None = None) -> list[str]:
        """Less the empty columns on the left, and any spaces around a cell."""
        return [cell.strip() for cell in self.raw_cells(k)[self.margin :][:most]]

    @property
    def lower_end(self) -> range:
        return range(len(self.records) - len(_lower_end(self.records)), len(self.records))

    @functools.cached_property
    def margin(self) -> int:
        """How many columns on the left are empty, titles apart."""
        sampled = {*range(min(_SAMPLED_LINES, len(self.records))), *self.lower_end}
        filled = [[bool(cell.strip()) for cell in self.raw_cells(k)[:50]] for k in sorted(sampled)]
        rows = [cells for cells in filled if sum(cells) > 1] or filled
        return min((cells.index(True) for cells in rows if any(cells)), default=0)

    @functools.cached_property
    def widths(self) -> list[int]:
        """How many cells each record has."""
        mark = ord(self.delimiter)
        if self.delimiter == " ":
            widths = [len(record.split()) for record in self.records]
        else:
            widths = [_count(record, mark) + 1 for record in self.records]
        for k in self.quoted if self.quoting else ():
            parts = self.records[k].split(b'"')
            if len(parts) % 2 == 0 or self.delimiter == " ":
                widths[k] = len(self.raw_cells(k))
            else:
                widths[k] -= sum(inside.count(mark) for inside in parts[1::2])
        return widths
