"""Tables of samples × features: delimited text, word vectors, Excel and Parquet."""

import contextlib
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.inputs.columns import split_columns, without_summaries
from similis.inputs.table import NoNumbersError, Table, TableOptions
from similis.io.files import PARQUET_SUFFIXES, reading
from similis.io.formats.listing import Found, Listing
from similis.io.tables.reading import list_tables


def _found(table: Table, options: TableOptions, is_typed: bool) -> dict[str, Found]:
    samples = without_summaries(split_columns(table, options))

    def found(values: NDArray[Any]) -> Found:
        return Found(
            values.shape,
            partial(np.asarray, values if is_typed else values.astype(np.float64, copy=False)),
            samples.labellings,
            samples.design,
            samples.features,
            tuple(samples.notes),
        )

    return {name: found(values) for name, values in samples.arrays.items()}


def list_table(path: Path, options: TableOptions) -> Listing:
    """An array for each sheet, or for each column of vectors if there are several."""
    listing: Listing = {}
    tables = list_tables(path, options)
    for sheet, read in tables.items():
        with (
            reading(f"the sheet {sheet!r} of {path}")
            if len(tables) > 1
            else contextlib.nullcontext()
        ):
            try:
                arrays = _found(read(), options, path.suffix.lower() in PARQUET_SUFFIXES)
            except NoNumbersError as error:
                listing[sheet] = str(error)
                continue
        prefix = f"{sheet}/" if len(tables) > 1 else ""
        listing |= {f"{prefix}{name}" if name else sheet: found for name, found in arrays.items()}
    return listing
