"""Rows that a spreadsheet's user has added to sum up the others."""

import re
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

_STATISTICS: dict[str, Sequence[Callable[..., Any]]] = {
    "(grand |sub)?(total|sum)s?|all": [np.nansum, np.nanmean],
    "(grand )?(mean|average|avg)": [np.nanmean],
    "median": [np.nanmedian],
    r"sd|std|stdev|std\.? ?dev\.?": [partial(np.nanstd, ddof=1), np.nanstd],
    "min(imum)?": [np.nanmin],
    "max(imum)?": [np.nanmax],
}
_NAME = re.compile(rf"(?:{'|'.join(_STATISTICS)}):?", re.IGNORECASE)
_EDGE = 8  # summaries stand at the top or the bottom
_FEWEST_UNNAMED = 5


def _agrees(row: NDArray[Any], statistic: NDArray[Any], tolerance: float) -> bool:
    filled = np.isfinite(row)
    errors = np.abs(row - statistic)[filled]
    return bool(filled.any() and errors.max() <= tolerance * np.abs(statistic[filled]).max())


def _is_confirmed(name: str, row: NDArray[Any], others: NDArray[Any]) -> bool:
    """The tolerance allows for numbers that were rounded for display."""
    with warnings.catch_warnings(action="ignore"):  # a column may be missing throughout
        return any(
            _agrees(row, function(others, axis=0), 0.01)
            for pattern, functions in _STATISTICS.items()
            if re.fullmatch(f"(?:{pattern}):?", name, re.IGNORECASE)
            for function in functions
        )


def _ends_with_sums(values: NDArray[Any]) -> bool:
    if len(values) < _FEWEST_UNNAMED or np.count_nonzero(values[-1]) < 2:
        return False
    with np.errstate(all="ignore"):
        return all(  # the first test is quick, and nearly always fails
            _agrees(part[-1], part[:-1].sum(axis=0, dtype=np.float64), 1e-6)
            for part in (values[:, :2], values)
        )


def find_summaries(
    values: NDArray[Any], names: Sequence[NDArray[Any]], what: str, notes: list[str]
) -> list[int]:
    """The rows whose name and values both say that they are summaries. Doubts go to `notes`.

    Args:
        names: Columns of text, in any of which a row may be named.
        what: "row", or "column" if the table has been transposed.
    """
    last = len(values) - 1
    edges = sorted({*range(min(_EDGE, last)), *range(max(0, last - _EDGE), last + 1)})
    named = {k: texts[k] for texts in names for k in edges if _NAME.fullmatch(texts[k])}
    found = []
    if named and len(values) - len(named) > 1:
        others = np.delete(values, list(named), 0).astype(np.float64)
        found = [k for k, name in named.items() if _is_confirmed(name, values[k], others)]
    notes += [f"leaving out the {what} {named[k]!r}, which sums up the others" for k in found]
    if what == "row" and last not in found and (last in named or _ends_with_sums(values)):
        name = f", {named.get(last) or names[0][last]!r}," if names else ""
        notes.append(f"the last row{name} is read as a sample; if it is a summary, remove it")
    return found
