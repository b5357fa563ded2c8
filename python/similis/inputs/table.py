"""A table whose columns have types, but no roles yet. Files and data frames both end here."""

from __future__ import annotations

import dataclasses
import enum
import fnmatch
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from similis.inputs.headings import plain
from similis.results.phrases import quote_some, spell_some

if TYPE_CHECKING:
    import pandas as pd

ColumnName = str | int


@dataclasses.dataclass(frozen=True)
class TableOptions:
    """What a user has settled about a table; see `similis.load`. None leaves it to the reader.

    Attributes:
        design: Further columns that describe the rows, if the table has them.
    """

    labels: ColumnName | tuple[ColumnName, ...] | None = None
    header: bool | None = None
    columns: tuple[ColumnName, ...] | None = None
    sheet: ColumnName | None = None
    design: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, labels: Any = None, header: Any = None, columns: Any = None, sheet: Any = None
    ) -> TableOptions:
        if header is not None and not isinstance(header, bool):
            raise ValueError(f"header must be True, False or None, not {header!r}")
        listed = [columns] if isinstance(columns, str | int) else columns
        return cls(
            tuple(labels) if isinstance(labels, list) else 0 if labels is True else labels,
            header,
            None if listed is None else tuple(listed),
            sheet,
        )

    @property
    def label_columns(self) -> tuple[ColumnName, ...]:
        if self.labels is None or self.labels is False:
            return ()
        return self.labels if isinstance(self.labels, tuple) else (self.labels,)


class Content(enum.Enum):
    NUMBERS = enum.auto()
    TEXT = enum.auto()
    VECTORS = enum.auto()


class NoNumbersError(ValueError):
    """A table is text throughout."""

    def __init__(self, message: str = "it holds no numbers") -> None:
        super().__init__(message)


def find_name(name: ColumnName, names: Sequence[str]) -> int | None:
    """The position of a name in any letter case. A number that is no name is a position."""
    if isinstance(name, str):
        for spell in (str, plain):
            if (wanted := spell(name)) in (known := [spell(k) for k in names]):
                return known.index(wanted)
    is_position = str(name).isdecimal() and int(name) < len(names)
    return int(name) if is_position else None


@dataclasses.dataclass(eq=False)
class Table:
    """Columns are known by their position.

    Attributes:
        headings: Empty strings if there is no header.
        others: The columns that hold no plain numbers: strings, or a vector in each row.
        spellings: For columns of numbers that may be labels, the cells as they were typed.
        faults: For columns that are numbers but for a few cells, what is wrong with the first.
        keys: The columns that the file itself marks as labels.
        notes: What has been left out so far.
    """

    cells: pd.DataFrame
    headings: list[str]
    others: dict[int, NDArray[Any]] = dataclasses.field(default_factory=dict)
    spellings: dict[int, NDArray[Any]] = dataclasses.field(default_factory=dict)
    faults: dict[int, str] = dataclasses.field(default_factory=dict)
    keys: Sequence[int] = ()
    notes: list[str] = dataclasses.field(default_factory=list)

    @property
    def has_header(self) -> bool:
        return any(self.headings)

    def content(self, column: int) -> Content:
        if column not in self.others:
            return Content.NUMBERS
        return Content.TEXT if self.others[column].ndim == 1 else Content.VECTORS

    def holding(self, content: Content) -> list[int]:
        return [k for k in range(len(self.headings)) if self.content(k) == content]

    def name(self, column: int) -> ColumnName:
        """What an option calls it."""
        return self.headings[column] or column

    def spell(self, columns: Iterable[int]) -> str:
        names = [self.name(column) for column in columns]
        spelled = [repr(k) if isinstance(k, str) else f"at position {k}" for k in names]
        return f"the column{'s' * (len(names) > 1)} {spell_some(spelled, 5)}"

    def values(self, column: int) -> NDArray[Any]:
        return self.others[column] if column in self.others else self.numbers([column])[:, 0]

    def as_typed(self, column: int) -> NDArray[Any]:
        return self.spellings[column] if column in self.spellings else self.values(column)

    def numbers(self, columns: Sequence[int]) -> NDArray[Any]:
        """Side by side, without a copy if these are all of a frame of one type."""
        if any(column in self.others for column in columns):
            return np.column_stack([self._as_numbers(column) for column in columns])
        is_all = list(columns) == list(range(len(self.headings)))
        part = self.cells if is_all else self.cells.iloc[:, list(columns)]
        kinds = set(part.dtypes)
        if len(kinds) == 1 and isinstance(kinds.pop(), np.dtype):
            return part.to_numpy()
        return part.to_numpy(np.float64, na_value=np.nan)

    def _as_numbers(self, column: int) -> NDArray[Any]:
        if self.content(column) == Content.TEXT:
            cell = quote_some(filter(None, self.others[column][:3]))
            raise ValueError(self.faults.get(column, f"{self.spell([column])} holds text: {cell}"))
        return self.values(column)

    def find(self, name: ColumnName) -> int:
        column = find_name(name, self.headings)
        if column is None:
            known = quote_some(self.headings, 12) if self.has_header else "no header"
            raise ValueError(f"it has no column {name!r}; it has {known}")
        return column

    def select(self, names: Iterable[ColumnName]) -> list[int]:
        """A glob stands for the columns of numbers that fit it."""
        places = {heading: k for k, heading in reversed(list(enumerate(self.headings)))}
        found: list[int] = []
        for name in names:
            if isinstance(name, str) and name in places:
                found.append(places[name])
                continue
            is_glob = isinstance(name, str) and any(sign in name for sign in "*?[")
            fitting = [
                k
                for k in (range(len(self.headings)) if is_glob else ())
                if self.content(k) != Content.TEXT or k in self.faults
                if fnmatch.fnmatchcase(self.headings[k], str(name))
            ]
            found += fitting or [self.find(name)]
        return list(dict.fromkeys(found))
