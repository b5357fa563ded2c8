"""From a file of text, Excel or Parquet to its tables."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import pandas as pd

from similis.inputs.frames import table_of
from similis.inputs.table import Content, NoNumbersError, Table, TableOptions, find_name
from similis.io.files import EXCEL_SUFFIXES, PARQUET_SUFFIXES, extra
from similis.io.tables.body import parse_body
from similis.io.tables.headers import HeaderRule, above_numbers
from similis.io.tables.sheet import Sheet, read_lines
from similis.io.tables.word_vectors import read_word_vectors
from similis.results.phrases import option, quote_some


def _parse(sheet: Sheet, options: TableOptions, rule: HeaderRule, as_text: bool) -> Table:
    if not sheet.records:
        raise NoNumbersError("it is empty, so it holds no numbers")
    return parse_body(sheet, rule(sheet, options.header), options, as_text)


def _read_text(path: Path, options: TableOptions, rule: HeaderRule, as_text: bool) -> Table:
    lines = read_lines(path)
    if not as_text and not options.header and (table := read_word_vectors(lines)):
        return table
    return _parse(Sheet.of(lines, may_use_spaces=not as_text), options, rule, as_text)


def _read_workbook(path: Path, wanted: str | int | None) -> dict[str, Sheet]:
    """Cells go through text, with every digit, so that one set of rules reads every table."""
    extra("openpyxl", "excel", f"reading {path}")
    with pd.ExcelFile(path, engine="openpyxl") as book:
        names = [str(name) for name in book.sheet_names]
        if wanted is not None:
            if (position := find_name(wanted, names)) is None:
                raise ValueError(f"it has no sheet {wanted!r}; it has {quote_some(names, 12)}")
            names = [names[position]]
        frames = pd.read_excel(book, names, header=None, dtype=object, na_filter=False)
    texts = {str(k): v.to_csv(header=False, index=False) for k, v in frames.items() if v.size}
    return {k: Sheet(text.encode().splitlines(keepends=True), ",") for k, text in texts.items()}


def _read_parquet(path: Path) -> Table:
    parquet = extra("pyarrow.parquet", "parquet", f"reading {path}")
    arrow = extra("pyarrow", "parquet", f"reading {path}")
    # Only as bytes does Arrow take a name that is not UTF-8. A folder is a table in parts.
    frame = parquet.read_table(path if path.is_dir() else arrow.OSFile(bytes(path))).to_pandas()
    has_keys = any(frame.index.names) or frame.index.dtype.kind not in "iu"
    levels = frame.index.nlevels * has_keys
    table = table_of(frame.reset_index(allow_duplicates=True) if has_keys else frame)
    table.keys = range(levels)
    return table


def list_tables(
    path: Path, options: TableOptions, rule: HeaderRule = above_numbers, as_text: bool = False
) -> dict[str, Callable[[], Table]]:
    """One for each sheet of a workbook that has several; otherwise one, under the file's name.

    Args:
        as_text: Read every cell as text, and never take a space for the delimiter.
    """
    if path.suffix.lower() in PARQUET_SUFFIXES:
        return {path.stem: partial(_read_parquet, path)}
    if path.suffix.lower() not in EXCEL_SUFFIXES:
        return {path.stem: partial(_read_text, path, options, rule, as_text)}
    if not (sheets := _read_workbook(path, options.sheet)):
        raise NoNumbersError("it is empty, so it holds no numbers")
    is_alone = len(sheets) == 1 and options.sheet is None
    return {
        path.stem if is_alone else name: partial(_parse, sheet, options, rule, as_text)
        for name, sheet in sheets.items()
    }


def _has_numbers(read: Callable[[], Table]) -> bool:
    try:
        table = read()
    except ValueError as error:
        return not isinstance(error, NoNumbersError)
    return len(table.holding(Content.TEXT)) < len(table.headings) or bool(table.faults)


def read_table(
    path: Path, options: TableOptions, rule: HeaderRule = above_numbers, as_text: bool = False
) -> Table:
    """Where one table is needed. A workbook may also have sheets without numbers."""
    tables = {k: cache(read) for k, read in list_tables(path, options, rule, as_text).items()}
    usable = [name for name, read in tables.items() if len(tables) == 1 or _has_numbers(read)]
    if len(usable) != 1:
        choice = option("sheet", next(iter(usable or tables)))
        raise ValueError(f"it has the sheets {quote_some(tables, 12)}; choose one, as in {choice}")
    table = tables.pop(usable[0])()
    table.notes += [f"leaving out the sheet {name!r}, which holds no numbers" for name in tables]
    return table
