"""Results go to standard output, and everything else to standard error."""

import json
import math
import shutil
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from rich.cells import cell_len

from similis.inputs.names import readable_name


def printable(text: str) -> str:
    """Labels come from files, and must not be able to steer the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in readable_name(text))


def tell(kind: str, message: str) -> None:
    print(f"{kind}:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def _for_json(value: Any) -> Any:
    if isinstance(value, dict) or hasattr(value, "_asdict"):
        fields = value if isinstance(value, dict) else value._asdict()
        return {key: _for_json(item) for key, item in fields.items()}
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else list(map(_for_json, value))


def print_json(fields: dict[str, Any]) -> None:
    """JSON has neither NaN nor infinity, so those become null. Named tuples become objects."""
    print(json.dumps(_for_json(fields)))


def print_columns(lines: list[list[str]], *, numeric: bool = False, indent: str = "") -> None:
    """Never cuts a cell, however narrow the terminal. Numeric columns align right."""
    lines = [[printable(cell) for cell in line] for line in lines]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [
            gap + cell if numeric and k > 0 else cell + gap
            for k, (cell, gap) in enumerate(zip(line, gaps, strict=True))
        ]
        print(indent + "  ".join(cells).rstrip())


def _pages(lines: list[list[str]]) -> Iterator[slice]:
    """Runs of columns that fit a terminal beside the row labels. A pipe takes all at once."""
    limit = shutil.get_terminal_size().columns if sys.stdout.isatty() else math.inf
    widths = [2 + max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    start = 1
    for end in range(2, len(widths)):
        if widths[0] + sum(widths[start : end + 1]) > limit:
            yield slice(start, end)
            start = end
    yield slice(start, None)


def print_table(
    title: str,
    values: Iterable[Iterable[float]],
    rows: list[str],
    columns: list[str],
    ends: Iterable[Iterable[float]] | None = None,
    *,
    are_p_values: bool = False,
) -> None:
    """With `ends`, each cell is a range from its value to its end."""
    largest = max((abs(x) for line in values for x in line if math.isfinite(x)), default=0)
    style = ".4f" if are_p_values or largest == 0 or 0.001 <= largest < 1e5 else ".3e"

    def spell(*cell: float) -> str:
        if are_p_values and cell[0] < 0.0001:
            return "<0.0001"
        return "undefined" if math.isnan(cell[0]) else " to ".join(format(x, style) for x in cell)

    tables = [values] if ends is None else [values, ends]
    body = [[label, *map(spell, *line)] for label, *line in zip(rows, *tables, strict=True)]
    print(printable(title))
    lines = [["", *columns], *body]
    for k, page in enumerate(_pages(lines)):
        print(end="\n" if k else "")
        print_columns([[line[0], *line[page]] for line in lines], numeric=True)
