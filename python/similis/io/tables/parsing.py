"""Records to a data frame, by pandas on several threads."""

import io
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pandas as pd

from similis import _core
from similis.io.tables.numbers import MISSING

# With less in a part, setting up its columns takes longer than parsing them.
_LEAST_PART_ROWS = 1000
_LEAST_PART_BYTES = 4_000_000

# Before 3.1, pandas rounds the last digits unless it is told not to.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_EXACTLY: dict[str, Any] = {} if _IS_EXACT else {"float_precision": "round_trip"}


class _Joined(io.RawIOBase):
    """Records as one stream, without a second copy of the file."""

    def __init__(self, records: Sequence[bytes]) -> None:
        step = max(1, 2**18 // len(records[0]))
        self._parts = (b"".join(records[k : k + step]) for k in range(0, len(records), step))
        self._left = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(next(self._parts, b""))
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        return size


def _parts(records: Sequence[bytes]) -> list[Sequence[bytes]]:
    most = min(len(records) // _LEAST_PART_ROWS, sum(map(len, records)) // _LEAST_PART_BYTES)
    size = -(-len(records) // max(1, min(most, _core.default_thread_count())))
    return [records[start : start + size] for start in range(0, len(records), size)]


def parse_records(
    records: Sequence[bytes], width: int, delimiter: str, as_typed: set[int], **settings: Any
) -> pd.DataFrame:
    """A row for each record. A column is numbers throughout, or else strings that need stripping.

    Args:
        as_typed: Columns to keep as strings, whatever they hold.
        settings: For `pandas.read_csv`.
    """

    def parse(part: Sequence[bytes]) -> pd.DataFrame:
        frame: pd.DataFrame = pd.read_csv(
            io.BufferedReader(_Joined(part)),
            sep=r"\s+" if delimiter == " " else delimiter,
            names=list(range(width)),
            index_col=False,
            keep_default_na=False,
            na_values=sorted(MISSING),
            converters=dict.fromkeys(as_typed, "{} ".format),  # or the label NA would be missing
            **_EXACTLY,
            **settings,
        )
        return frame

    first, *others = _parts(records)
    with (
        warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning),
        ThreadPoolExecutor(len(others) or 1) as pool,
    ):
        parsed = pool.map(parse, others)
        frame = pd.concat([parse(first), *parsed], ignore_index=True) if others else parse(first)
    if mixed := {k for k, kind in enumerate(frame.dtypes) if kind.kind not in "biuf"} - as_typed:
        return parse_records(records, width, delimiter, as_typed | mixed, **settings)
    if len(frame) != len(records):
        raise ValueError(f"its quotes leave {len(frame)} rows of {len(records)} lines")
    return frame
