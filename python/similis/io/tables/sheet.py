"""Delimited text as its lines, less the empty ones."""

import codecs
import csv
import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from similis.io.tables.numbers import is_number, is_vector

# Commas come late, because they are decimal marks wherever another delimiter is in use.
DELIMITERS = "\t;|,"
_NO_DELIMITER = "\x1f"
_CONTENT = re.compile(rb'[^\s;|,"]')
_SAMPLED_LINES = 8
_SAMPLED_BYTES = 2000


def read_lines(path: Path) -> list[bytes]:
    """They stay bytes, which is how pandas parses them."""
    return path.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)


def _split(text: str, delimiter: str, quoting: bool = True) -> list[str]:
    text = text.strip() if delimiter == " " else text.rstrip("\r\n")
    if quoting and '"' in text:
        return next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    return [cell for cell in text.split(" ") if cell] if delimiter == " " else text.split(delimiter)


def _is_filled(line: bytes) -> bool:
    """`""` is how a missing value is written in a table of one column."""
    return _CONTENT.search(line) is not None or line.strip() == b'""'


def _lower_end(items: Sequence[bytes]) -> Sequence[bytes]:
    """Some lines that are surely below any title and header."""
    return items[max(len(items) // 2, len(items) - _SAMPLED_LINES) :]


def _find_delimiter(lines: list[bytes], candidates: str) -> str:
    """Of those that split the lines, the one that leaves the largest share of numbers."""
    sample = _lower_end(list(filter(_is_filled, lines[-100:])) or list(filter(_is_filled, lines)))
    texts = [line[:_SAMPLED_BYTES].decode(errors="replace") for line in sample]

    def share_of_numbers(delimiter: str) -> float:
        split = [_split(text, delimiter) for text in texts]
        # Some of a list of labels may hold a comma, but a line of numbers that does is split.
        count = sum(len(cells) > 1 for cells in split)
        if count == 0 or (" " not in candidates and 2 * count <= len(split)):
            return -1
        filled = [cell for cells in split for cell in cells if cell.strip()]
        found = sum(is_number(cell) or is_vector(cell + "]") for cell in filled)
        return found / len(filled) if found or (filled and delimiter != " ") else -1

    shares = {delimiter: share_of_numbers(delimiter) for delimiter in candidates}
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= 0 else _NO_DELIMITER


def _are_quotes_literal(lines: list[bytes], delimiter: str) -> bool:
    """A quote that opens a cell of several lines would leave each of them short."""
    odd = [line for line in lines if b'"' in line and line.count(b'"') % 2]
    sample = _lower_end([line for line in lines[-100:] if line.strip()])
    counts = {line.count(delimiter.encode()) for line in (*odd, *sample)}
    return bool(odd) and len(counts) == 1 and counts != {0}


class Sheet:
    """A record is a line, or several if a quoted cell goes on.

    Attributes:
        line_numbers: Where each record starts, from 1.
        gaps: The lines within the table that have delimiters and nothing else.
    """

    def __init__(self, lines: list[bytes], delimiter: str) -> None:
        self.delimiter, self.quoting = delimiter, not _are_quotes_literal(lines, delimiter)
        self.records: list[bytes] = []
        self.line_numbers: list[int] = []
        self.gaps: list[int] = []
        for number, record in self._join_quoted(lines):
            if _is_filled(record):
                self.records.append(record)
                self.line_numbers.append(number)
            elif record.strip(b" \r\n"):
                self.gaps.append(number)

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

    def _join_quoted(self, lines: list[bytes]) -> Iterator[tuple[int, bytes]]:
        start = 0
        while start < len(lines):
            count = 1
            if self.quoting and b'"' in lines[start] and lines[start].count(b'"') % 2:
                rest = (lines[k].decode() for k in range(start, len(lines)))
                reader = csv.reader(rest, delimiter=self.delimiter, skipinitialspace=True)
                next(reader)
                count = reader.line_num
            yield start + 1, b"".join(lines[start : start + count])
            start += count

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
        mark = self.delimiter.encode()

        def width(k: int, record: bytes) -> int:
            if self.quoting and b'"' in record:
                parts = record.split(b'"')
                if len(parts) % 2 == 0 or self.delimiter == " ":
                    return len(self.raw_cells(k))
                record = b"".join(parts[::2])
            return len(record.split()) if self.delimiter == " " else record.count(mark) + 1

        return list(itertools.starmap(width, enumerate(self.records)))
