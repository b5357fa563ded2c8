"""Numbers as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MISSING = ("", "NA", "N/A", "#N/A", "NaN", "null", "<NA>")
MISSING = frozenset(spell(word) for word in _MISSING for spell in (str, str.lower, str.upper))
_TRUTHS = {"true": 1.0, "false": 0.0}

# For each decimal mark, a number that has it and may have the other mark between its thousands.
_WITH_MARK = {
    mark: re.compile(
        rf"[-+]?(\d*|\d{{1,3}}(\{other}\d{{3}})+)\{mark}\d+(e[-+]?\d+)?|[-+]?\d{{1,3}}(\{other}\d{{3}}){{2,}}",
        re.I,
    )
    for mark, other in (".,", ",.")
}
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")  # 1,234 and 1.234 each have two readings
_ORNATE = re.compile(
    r"#[A-Z/0]+[!?]|(\w+ )?[(<>~$€£]? ?[-+]?\d+([.,]\d+)+ ?[-%)]?( \w+)?|\(\d+\)|\d+%"
)


class AmbiguousNumberError(ValueError):
    pass


def _cleaned(cell: str) -> str:
    return cell.strip().replace("−", "-").replace("\u00a0", "").replace("\u202f", "")


def marks_in(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    marked = [_cleaned(cell) for cell in cells if "." in cell or "," in cell]
    return {
        mark
        for mark, number in _WITH_MARK.items()
        if any(number.fullmatch(cell) and not _EITHER.fullmatch(cell) for cell in marked)
    }


def to_number(cell: str, mark: str | None = ",") -> float:
    """An empty cell is NaN. `mark` is the table's decimal mark, if that is known."""
    text = _cleaned(cell)
    if text in MISSING:
        return math.nan
    if "_" in text:  # Python would read a label such as 1_2 as 12
        raise ValueError(text)
    if either := _EITHER.fullmatch(text):
        if mark is None and either[1] == ",":
            raise AmbiguousNumberError(text)
        return float(text.replace(either[1], "." if mark in (either[1], None) else ""))
    if "," in text:
        for decimal, other in (".,", ",."):
            if _WITH_MARK[decimal].fullmatch(text):
                return float(text.replace(other, "").replace(decimal, "."))
    return _TRUTHS[text.lower()] if text.lower() in _TRUTHS else float(text)


def is_number(cell: str) -> bool:
    if cell.lstrip("-").replace(".", "", 1).isdecimal() and not cell.startswith("--"):
        return True
    try:
        to_number(cell)
    except ValueError:
        return False
    return True


def to_numbers(cells: NDArray[Any], mark: str | None) -> NDArray[np.float64] | None:
    """All at once, if they are all written as Python would; otherwise None."""
    if mark == "," or "_" in "".join(cells):
        return None
    try:
        return cells.astype(np.float64)
    except ValueError:
        return None


def is_vector(cell: str) -> bool:
    """A list or an array, as Python prints it."""
    return cell.startswith("[") and cell.endswith("]") and is_number(_entries(cell[:80])[0])


def _entries(cell: str) -> list[str]:
    return re.split(r"[\s,;]+", cell.strip("[] \n"))


def to_vector(cell: str) -> NDArray[np.float64]:
    if "..." in cell:
        raise ValueError("a vector that was shortened with '...' when it was printed")
    return np.array(_entries(cell), np.float64)


def resembles_number(cell: str) -> bool:
    """Such as 12%, (3.5), "about 1.2" and #DIV/0!, which are mistakes rather than labels."""
    return _ORNATE.fullmatch(unicodedata.normalize("NFKC", cell)) is not None
